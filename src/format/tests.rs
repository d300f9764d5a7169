//! The labels of every format.

use super::*;

fn labels(text: &str) -> Vec<Label> {
    sniff(text.as_bytes()).labels(text.as_bytes(), &Block::whole(text.into()))
}

#[test]
fn each_format_declares_in_its_own_way() {
    for (text, names) in [
        (
            "\u{feff}<?xml version=\"1.0\" encoding='Shift_JIS'?>",
            "Shift_JIS",
        ),
        ("<?xml version=\"1.0\"?><a encoding=\"base64\"/>", ""),
        (
            "<?xml version='1.0' encoding='gbk'?><html><meta charset=gb2312>",
            "gbk gb2312",
        ),
        (
            "<!doctype html>\n<meta name=a><META CHARSET=koi8-r>",
            "koi8-r",
        ),
        (
            "---\na: b\n---\n<meta http-equiv=\"Content-Type\" content=\"text/html; charset=gb2312\">",
            "gb2312",
        ),
        (
            "<meta name=a content=\"why charset=latin1\"><!-- <meta charset=gbk> --><meta charset=utf-8>",
            "utf-8",
        ),
        ("@charset \"iso-8859-15\";", "iso-8859-15"),
        ("#!/usr/bin/python\n# -*- coding: latin-1 -*-\n", "latin-1"),
        (
            "\n# This file uses the following encoding: cp1252.\nimport os\n",
            "cp1252",
        ),
        ("#!/usr/bin/python\nimport os\n# coding: latin-1\n", ""),
        (
            "# Notes\nUse <meta charset=latin1> or coding: latin-1\n",
            "",
        ),
        ("# input encoding: cp1252\n", ""),
        ("#!/bin/sh\n# coding: latin-1\n", ""),
        (
            ";; -*- mode: lisp; coding: iso-latin-1-unix -*-\n",
            "iso-latin-1",
        ),
        (
            "text\n% Local Variables:\n% coding: koi8-r\n% End:\n",
            "koi8-r",
        ),
        (
            "scriptencoding cp1250\n\" vim: set fenc=cp1250:\n",
            "cp1250 cp1250",
        ),
        (
            "msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=ISO-8859-2\\n\"\n",
            "ISO-8859-2",
        ),
        (
            "msgid \"\"\nmsgstr \"Content-Type: text/plain; charset=CHARSET\\n\"\n",
            "",
        ),
        (
            "%\\usepackage[cp866]{inputenc}\n\\usepackage[cp1251,koi8-r]{inputenc}\n",
            "koi8-r",
        ),
        ("SET ISO8859-7\n", "ISO8859-7"),
        (
            "SET client_encoding = 'WIN1251';\nINSERT INTO t VALUES ('SET NAMES gbk');\n",
            "WIN1251",
        ),
        (
            "/*!40101 SET NAMES latin1 */;\n/*!40101 SET character_set_client = @saved */;\n",
            "latin1",
        ),
        (
            "Content-Type: text/plain;\n charset=\"koi8-r\"\n\né\n--b\nContent-Type: text/plain; charset=gbk\n\n=E9\n",
            "koi8-r",
        ),
        (
            "BEGIN:VCARD\nN;CHARSET=latin1:é\nFN;CHARSET=gbk;ENCODING=QUOTED-PRINTABLE:=E9\n",
            "latin1",
        ),
    ] {
        let found = labels(text);
        assert!(found.iter().all(|label| label.encoding.is_some()), "{text}");
        let found: Vec<String> = found.into_iter().map(|label| label.name).collect();
        assert_eq!(found.join(" "), names, "{text}");
    }
}

#[test]
fn a_new_name_is_one_that_the_labels_reader_knows() {
    for (text, charset, name) in [
        (
            "<?xml version='1.0' encoding='UTF-8'?>",
            "cp932",
            Some("MS932"),
        ),
        ("<meta charset=utf-8>", "cp949", Some("euc-kr")),
        ("# coding: utf-8\n", "windows-874", Some("cp874")),
        ("# coding: utf-8\n", "utf-16", None),
        ("SET client_encoding = 'UTF8';", "cp949", Some("UHC")),
        (
            "SET NAMES latin1 COLLATE latin1_bin;",
            "utf-8",
            Some("utf8mb4"),
        ),
        ("\\usepackage[utf8]{inputenc}", "gbk", None),
    ] {
        let respelt = labels(text)[0].respelt(charset.parse().unwrap());
        assert_eq!(respelt.as_deref(), name, "{text}");
    }
}
