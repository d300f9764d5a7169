//! Repairs and writes that would do harm, and are not made.

use std::os::unix::fs::PermissionsExt;

use crate::{Folder, encoded, gzip, run, utf16le};

const GARBLED: &[u8] = "un cafÃ© crÃ¨me\n".as_bytes();

#[test]
fn a_baseline_replaces_only_a_baseline() {
    let folder = Folder::with(&[("a.txt", b"precious\n"), ("b.txt", GARBLED)]);
    assert_eq!(folder.run("check --write-baseline a.txt b.txt").status, 2);
    assert_eq!(folder.read("a.txt"), b"precious\n");
    for _ in 0..2 {
        assert_eq!(
            folder.run("check --write-baseline known.json b.txt").status,
            0
        );
    }
}

#[test]
fn a_log_of_several_files_is_private_and_takes_no_other_name() {
    let folder = Folder::with(&[("d/a.txt", GARBLED), ("d/b.txt", GARBLED)]);
    assert_eq!(folder.run("fix d -o out --log log.jsonl").status, 0);
    let mode = folder
        .path("log.jsonl")
        .metadata()
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o600);
    assert_eq!(folder.run("fix d -o out --log out/a.txt").status, 2);
    assert_eq!(
        folder
            .run("fix d/a.txt --in-place --log d/a.txt.orig")
            .status,
        2
    );
    assert_eq!(folder.read("d/a.txt"), GARBLED);
}

#[test]
fn a_file_in_an_output_folder_stays_the_kind_that_it_was() {
    let empty_zip = [&b"PK\x05\x06"[..], &[0; 18]].concat();
    let folder = Folder::with(&[
        ("d/a.svgz", &gzip(GARBLED)),
        ("d/plain.gz", b"text\n"),
        ("d/a.docx", &empty_zip),
    ]);
    assert_eq!(folder.run("fix d -o out").status, 0);
    assert_eq!(
        folder.shell("gzip -dc < out/a.svgz").text(),
        "un café crème\n"
    );
    assert_eq!(folder.read("out/plain.gz"), b"text\n");
    assert_eq!(folder.read("out/a.docx"), empty_zip);
    folder.run("fix d -e utf-16le -o wide");
    assert_eq!(folder.read("wide/a.docx"), empty_zip);
}

#[test]
fn a_walk_counts_the_links_and_backups_that_it_leaves_out() {
    let folder = Folder::with(&[("d/a.txt", GARBLED), ("d/lone.orig", b"text\n")]);
    std::os::unix::fs::symlink("a.txt", folder.path("d/link")).unwrap();
    assert!(
        folder
            .run("fix d --in-place")
            .err
            .contains("1 link not followed")
    );
    let checked = folder.run("check d");
    assert_eq!(checked.status, 0);
    assert!(
        checked.err.contains("in 2 files; 1 path ignored"),
        "{}",
        checked.err
    );
    assert_eq!(folder.run("find -c --no-ignore Ã© d").status, 0);
}

#[test]
fn lines_are_not_rejected_out_of_one_document() {
    let json = "[\n{\"a\": \"ok\"},\n{\"a\": \"K\u{fffd}ln\"}\n]\n";
    let folder = Folder::with(&[("a.json", json.as_bytes())]);
    assert_eq!(
        folder.run("fix a.json -o b.json --rejects c.json").status,
        2
    );
    assert_eq!(folder.names(), ["a.json"]);
}

#[test]
fn diff_and_split_follow_the_configuration() {
    let folder = Folder::with(&[
        (
            ".mojiscope.toml",
            b"[[rule]]\npaths = ['a.txt']\nencoding = 'utf-16le'\n",
        ),
        ("a.txt", &utf16le("一二三")),
        ("b.txt", "一二三".as_bytes()),
    ]);
    assert_eq!(
        folder.run("split a.txt --size 3 --plan").text(),
        "0 2\n2 2\n4 2\n"
    );
    assert!(folder.run("diff a.txt b.txt").text().contains("UTF-16LE"));
}

#[test]
fn a_program_that_looks_for_mojibake_keeps_it() {
    let cleaner =
        "FIXES = {\n    \"â€™\": \"'\",\n    \"â€“\": \"-\",\n}\ns = s.replace('Ã©', 'e')\n";
    assert_eq!(run("fix --as python", cleaner).text(), cleaner);
    let damaged = "DASH = \"â€“\"\nTITLE = \"GrÃ¼ÃŸe aus KÃ¶ln\"\n";
    assert_eq!(
        run("fix --as python", damaged).text(),
        "DASH = \"–\"\nTITLE = \"Grüße aus Köln\"\n"
    );
}

#[test]
fn a_repair_makes_no_key_twice() {
    let twins = "{\"grÃ¶ÃŸe\":1,\"größe\":2}\n";
    let fixed = run("fix --as json", twins);
    assert_eq!((fixed.text(), fixed.status), (twins, 1));
    for apart in [
        "{\"grÃ¶ÃŸe\":1}\n{\"größe\":2}\n",
        "[{\"grÃ¶ÃŸe\":1},{\"größe\":2}]\n",
    ] {
        assert_eq!(
            run("fix --as json", apart).text(),
            apart.replace("Ã¶ÃŸ", "öß")
        );
    }
}

#[test]
fn a_windows_script_keeps_the_encoding_that_windows_reads() {
    let line = "echo \"Größe für die Prüfung\"\r\n";
    let wide = utf16le(&format!("\u{feff}{line}"));
    let narrow = encoded(line, "windows-1252");
    let folder = Folder::with(&[("a.ps1", &wide), ("b.ps1", &narrow), ("c.BAT", &narrow)]);
    for name in folder.names() {
        let fixed = folder.run(&format!("fix {name}"));
        assert_eq!((fixed.out, fixed.status), (folder.read(&name), 1), "{name}");
        assert_eq!(folder.run(&format!("fix --as text {name}")).text(), line);
        assert_eq!(
            folder.run(&format!("convert --bom add {name}")).text(),
            format!("\u{feff}{line}")
        );
    }
}

#[test]
fn every_separator_parts_fields() {
    let table = "id\x1fcity\x1fname\n2\x1fМосква\x1fРђСЂС…РёРІ РґР°РЅРЅС‹С…\n";
    assert!(
        run("fix --as csv", table)
            .text()
            .ends_with("\x1fМосква\x1fАрхив данных\n")
    );
    let stated = "sep=:\na:b\nx&#58;y:2\n";
    assert_eq!(run("fix --as csv --also escaped", stated).text(), stated);
    assert_eq!(
        run("check --as csv --format json", stated).findings("field_name"),
        ["a"]
    );
}

#[test]
fn what_looks_harmless_and_is_not_is_said() {
    assert_eq!(run("check", "\u{feff}#!/bin/sh\n").status, 1);
    assert!(
        run("stats", b"D\xfcsseldorf und K\xf6ln\n")
            .text()
            .contains("windows-1252")
    );
    assert!(
        run(r"explain C:\build\x64\Release", "")
            .text()
            .contains("plain text")
    );
}
