//! A damaged dataset: the report, repairs under control, names, and live input.

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::{BINARY, Folder, encoded, fields_of, gzip, run};

/// Every tenth name is garbled, and the cities of records 20,001 to 20,050 are in windows-1252.
fn orders() -> Vec<u8> {
    let mut table = b"id,name,city,note\n".to_vec();
    for record in 2..=30_001 {
        let name = if record % 10 == 0 {
            "MÃ¼ller"
        } else {
            "Smith"
        };
        let city: &[u8] = if (20_001..=20_050).contains(&record) {
            b"D\xfcsseldorf"
        } else {
            b"Leeds"
        };
        let note = if record == 7 {
            "K\u{fffd}ln, M\u{fffd}nchen"
        } else {
            "two\nlines"
        };
        table.extend(
            [
                format!("{record},{name},").as_bytes(),
                city,
                format!(",\"{note}\"\n").as_bytes(),
            ]
            .concat(),
        );
    }
    table
}

#[test]
fn the_summary_counts_each_column_and_sees_a_run() {
    let folder = Folder::with(&[("orders.csv", &orders())]);
    let groups = folder
        .run("check --summary --format json orders.csv")
        .groups("field_name code places records total_records run example repair");
    let expected = [
        "name mojibake 3000 3000 30000 null MÃ¼ller Müller",
        r#"city wrong-encoding 50 50 30000 {"first":20001,"last":20050} D‹fc›sseldorf Düsseldorf"#,
        "note lost-data 2 1 30000 null K\u{fffd}ln null",
    ];
    assert_eq!(groups, expected);
    assert!(
        folder
            .run("check --summary orders.csv")
            .text()
            .contains("50 of 30,000 records, in one run: records 20,001 to 20,050; `fix` mends it")
    );
}

#[test]
fn empty_rows_are_no_records_and_utf16_is_in_no_column() {
    let groups = |input: &[u8]| {
        crate::run("check --summary --format json", input)
            .groups("field_name code records total_records")
    };
    assert_eq!(
        groups("{\"a\":\"un cafÃ©\"}\n\n".as_bytes()),
        ["a mojibake 1 1"]
    );
    assert_eq!(
        groups(&crate::utf16le("\u{feff}one line\nand a second\n")),
        ["null wrong-encoding 2 2"]
    );
}

#[test]
fn a_report_on_many_files_is_short_and_its_markdown_is_inert() {
    let folder = Folder::with(&[("worst|<b>.csv", "a,@b`\n1,cafÃ©\n2,cafÃ©\n".as_bytes())]);
    folder.shell("for n in $(seq 500); do echo 'un cafÃ©' > $n.txt; done");
    assert!(folder.run("check --summary .").text().lines().count() < 60);
    let markdown = folder.run("check --format markdown .");
    let rows: Vec<&str> = markdown.text().lines().collect();
    assert!(
        rows[4].starts_with("| `./worst\\|<b>.csv` | `` @b` `` | mojibake (error)"),
        "{}",
        rows[4]
    );
    assert!(rows.last().unwrap().starts_with("And 486 more groups"));
}

#[test]
fn only_the_chosen_repairs_and_columns_change() {
    let before = orders();
    let folder = Folder::with(&[("orders.csv", &before)]);
    let replaced = |bytes: &[u8], old: &[u8], new: &str| {
        regex::bytes::Regex::new(&format!("(?-u){}", old.escape_ascii()))
            .unwrap()
            .replace_all(bytes, new.as_bytes())
            .into_owned()
    };
    let names_mended = replaced(&before, "Ã¼".as_bytes(), "ü");
    let cities_mended = replaced(&before, b"\xfc", "ü");
    for (flags, after) in [
        ("--only mojibake", &names_mended),
        ("--column name", &names_mended),
        ("--column 3 --invalid replace", &cities_mended),
        ("--column note", &before),
    ] {
        assert!(
            folder.run(&format!("fix orders.csv {flags}")).out == *after,
            "{flags}"
        );
    }
    assert!(
        folder
            .run("fix orders.csv --column nmae")
            .err
            .contains("no column `nmae`; the columns are id, name, city, note")
    );
    let legacy = crate::run(
        "fix --as csv --column a",
        b"a,b\nGr\xfc\xdfe,K\xf6ln\nM\xfcnchen,sch\xf6n\n",
    );
    assert_eq!(
        (legacy.status, legacy.out),
        (
            1,
            b"a,b\nGr\xc3\xbc\xc3\x9fe,K\xf6ln\nM\xc3\xbcnchen,sch\xf6n\n".into()
        )
    );
    let json = crate::run(
        "fix --column text",
        r#"{"a":[{"text":"un cafÃ©"}],"b":"un cafÃ©"}"#,
    );
    assert_eq!(json.text(), r#"{"a":[{"text":"un café"}],"b":"un cafÃ©"}"#);
}

#[test]
fn files_that_are_repaired_side_by_side_come_out_as_one_by_one() {
    let texts = [
        "un cafÃ©\n".into(),
        encoded("Привет, мир и все его жители\n", "windows-1251"),
        "un cafÃ©\n".repeat(20_000).into_bytes(),
        b"plain\n".to_vec(),
    ];
    let names: Vec<String> = (10..50).map(|number| format!("in/{number}")).collect();
    let contents = texts.iter().map(Vec::as_slice).cycle();
    let files: Vec<(&str, &[u8])> = names.iter().map(String::as_str).zip(contents).collect();
    let folder = Folder::with(&files);
    let [alone, together] =
        [1, 4].map(|threads| folder.run(&format!("fix in -o {threads} --threads {threads}")));
    assert_eq!(alone.err, together.err);
    for (name, text) in files {
        assert_eq!(
            folder.read(&name.replace("in", "4")),
            run("fix", text).out,
            "{name}"
        );
    }
}

#[test]
fn a_folder_is_repaired_into_another_or_in_place_with_a_log() {
    let garbled = "id,name\n1,un cafÃ©\n".as_bytes();
    let picture = b"\x89PNG\r\n\x1a\n\0\0\xff";
    let folder = Folder::with(&[
        ("in/a.csv", garbled),
        ("in/sub/b.csv.gz", &gzip(garbled)),
        ("in/c.png", picture),
        ("in/d.txt", b"Gr\xfc\xdfe aus K\xf6ln\n"),
    ]);
    let run = folder.run("fix in -o out --log log --invalid replace");
    assert!(
        run.status == 0 && run.err.contains("3 of 3 files changed"),
        "{}",
        run.err
    );
    assert_eq!(
        folder
            .shell("gzip -dc out/sub/b.csv.gz | cmp - out/a.csv && cat out/a.csv")
            .text(),
        "id,name\n1,un café\n"
    );
    assert_eq!(folder.read("out/c.png"), picture);
    let log: Vec<String> = folder
        .shell("cat log")
        .rows()
        .iter()
        .map(|row| fields_of(row, "path offset line record field_name code before after"))
        .collect();
    let expected = [
        "in/a.csv 16 2 2 name mojibake Ã© é",
        r"in/d.txt 0 1 null null wrong-encoding Gr\xfc\xdfe aus K\xf6ln Grüße aus Köln",
        "in/sub/b.csv.gz 16 2 2 name mojibake Ã© é",
    ];
    assert_eq!(log, expected);
    assert!(
        folder
            .run("fix in -o in/out")
            .err
            .contains("must lie outside the input")
    );
    for _ in 0..2 {
        assert_eq!(folder.run("fix in --in-place").status, 0);
    }
    assert_eq!(
        folder.shell("diff -rq in out | sort").text(),
        "Only in in/sub: b.csv.gz.orig\nOnly in in: a.csv.orig\nOnly in in: d.txt.orig\n"
    );
    assert_eq!(folder.read("in/a.csv.orig"), garbled);
}

#[test]
fn names_are_checked_and_repaired_but_never_over_another_file() {
    let folder = Folder::with(&[
        ("d/RÃ©sumÃ©s/cafÃ©.txt", b"a"),
        ("d/MÃ¼ller.txt", b"garbled"),
        ("d/Müller.txt", b"sound"),
        ("d/caf\u{e9}", b"a"),
        ("d/cafe\u{301}", b"a"),
        ("d/invoice\u{202e}fdp.exe", b"\x89PNG\r\n\x1a\n\0\0"),
        ("d/東京/Привет.txt", b"a"),
    ]);
    folder.shell(r"echo a > d/$'Gr\xfc\xdfe aus K\xf6ln.txt'");
    let expected = [
        "d/Gr‹fc›‹df›e aus K‹f6›ln.txt wrong-encoding",
        "d/MÃ¼ller.txt mojibake",
        "d/RÃ©sumÃ©s mojibake",
        "d/RÃ©sumÃ©s/cafÃ©.txt mojibake",
        "d/caf\u{e9} normalization",
        "d/invoice\u{202e}fdp.exe invisible",
    ];
    assert_eq!(
        folder.run("check --format json d").findings("path code"),
        expected
    );
    folder.shell("tar --sort=name -cf a.tar d");
    assert_eq!(
        folder
            .run("check --format json a.tar")
            .findings("path code"),
        expected.map(|line| format!("a.tar!{line}"))
    );
    assert_eq!(folder.run("fix --names d").text().lines().count(), 3);
    assert!(folder.path("d/RÃ©sumÃ©s").exists());
    let run = folder.run("fix --names --in-place d");
    assert!(
        run.status == 1 && run.err.contains("d/Müller.txt exists"),
        "{}",
        run.err
    );
    assert!(
        folder.path("d/Résumés/café.txt").exists() && folder.path("d/Grüße aus Köln.txt").exists()
    );
    assert_eq!(folder.read("d/Müller.txt"), b"sound");
}

#[test]
fn a_live_pipe_is_answered_line_by_line() {
    let lines: [&[u8]; 4] = [
        "un cafÃ©\n".as_bytes(),
        "la crÃ¨me\n".as_bytes(),
        b"Gr\xfc\xdfe aus M\xfcnchen\n",
        b"f\xfcr\n",
    ];
    for (command, answers) in [
        (
            "check",
            [
                ":1:7: error[mojibake]",
                ":2:6: error[mojibake]",
                ":3:3: error[wrong-encoding]",
                ":4:2: error[wrong-encoding]: this is windows-1252",
            ],
        ),
        ("fix", ["un café", "la crème", "Grüße aus München", "für"]),
    ] {
        // `timeout` ends a run that holds its answer back, which the empty answer then shows.
        let mut child = Command::new("timeout")
            .args(["30", BINARY, command, "--line-buffered"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .spawn()
            .unwrap();
        let mut input = child.stdin.take().unwrap();
        let mut output = BufReader::new(child.stdout.take().unwrap());
        for (line, expected) in lines.into_iter().zip(answers) {
            input.write_all(line).unwrap();
            let mut answer = String::new();
            output.read_line(&mut answer).unwrap();
            assert!(answer.contains(expected), "{answer}");
        }
        drop(input);
        assert_eq!(
            child.wait().unwrap().code(),
            Some(i32::from(command == "check"))
        );
    }
    let table = orders();
    assert!(
        crate::run("fix --as csv --line-buffered", &table).out
            == crate::run("fix --as csv", &table).out
    );
}
