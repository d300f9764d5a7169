//! The format of a source whose name does not tell, from its start.

use super::{Format, code, gettext, hunspell, json, mail, markup, properties, sql, tex};
use crate::text::without_bom;

/// Tables are not told from plain text here: that takes decoded text, which in turn takes the format's label.
pub fn sniff(opening: &[u8]) -> Format {
    let opening = without_bom(opening);
    if let Some(format) = code::by_shebang(opening).or_else(|| markup::sniff(opening)) {
        return format;
    }
    type Test = fn(&[u8]) -> bool;
    let tests: [(Test, Format); 10] = [
        (json::is_json, Format::Json),
        (sql::is_sql, Format::Sql),
        (gettext::is_catalog, Format::Gettext),
        (mail::is_mail, Format::Mail),
        (tex::is_tex, Format::Tex),
        (hunspell::is_affix_file, Format::Hunspell),
        (code::is_vim_script, Format::Vim),
        (code::is_python, Format::Python),
        (properties::is_properties, Format::Properties),
        (code::is_config, Format::Config),
    ];
    let found = tests.into_iter().find(|(test, _)| test(opening));
    found.map_or(Format::Text, |(_, format)| format)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_format_is_known_by_its_start() {
        for (text, format) in [
            ("[1,\"a\"]", Format::Json),
            ("\"caf\\u00e9\"\n", Format::Json),
            ("{“a”: 1}", Format::Json),
            ("[section]\nkey = value\n", Format::Config),
            ("[2024-01-01 10:00] started\n", Format::Text),
            ("\"a\",\"b\"\n1,2\n", Format::Text),
            ("-- dump\nINSERT INTO t VALUES (1,'a');\n", Format::Sql),
            ("Create a table first.\n", Format::Text),
            ("---\ntitle: a\n---\n<html>", Format::Html),
            ("# a catalog\nmsgid \"\"\n", Format::Gettext),
            (
                "From: a@example.org\nContent-Type: text/plain\n\nHi",
                Format::Mail,
            ),
            ("% a\n\\documentclass{article}\n", Format::Tex),
            ("# affixes\nSET ISO8859-2\n", Format::Hunspell),
            ("\" menu\nscriptencoding latin1\n", Format::Vim),
            (
                "# This file uses the encoding: latin-1\nprint(1)\n",
                Format::Python,
            ),
            ("#!/usr/bin/env bash\n", Format::Shell),
            ("#![allow(unused)]\n", Format::Text),
            ("title=Caf\\u00e9\n", Format::Properties),
            ("port: 8080\n", Format::Config),
            ("Attention : ceci est un essai.\n", Format::Text),
        ] {
            assert_eq!(sniff(text.as_bytes()), format, "{text}");
        }
    }
}
