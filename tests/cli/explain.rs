//! `explain`, and what the other commands took from it.

use std::path::Path;

use crate::{BINARY, Folder, Run, fields_of, run, run_program};

const PYTHON: &str = "UnicodeDecodeError: 'utf-8' codec can't decode byte 0x92 in position";

fn mojiscope(folder: &Path, arguments: &[&str]) -> Run {
    run_program(BINARY, folder, arguments, b"")
}

/// The offset, the line and the column that `message` leads to in a file of `contents`.
fn place(message: &str, contents: &[u8]) -> String {
    let folder = Folder::with(&[("a.txt", contents)]);
    let found = mojiscope(
        &folder.path(""),
        &["explain", "--format", "json", message, "a.txt"],
    );
    assert_eq!(found.status, 0, "{}", found.text());
    fields_of(&found.rows()[0]["place"], "offset line column")
}

#[test]
fn each_layer_is_shown_and_then_the_cures() {
    let text = run("explain", "caf%C3%83%C2%A9\n");
    let ladder = "caf%C3%83%C2%A9\n  ↓ percent escapes\n63 61 66 c3 83 c2 a9\n  ↓ valid UTF-8\ncafÃ©\n  ↓ UTF-8 read as windows-1252\ncafé\n\n";
    assert!(text.text().starts_with(ladder), "{}", text.text());
    for cure in [
        "Excel",
        "requests",
        "MySQL",
        "client_encoding",
        "charset",
        "To undo it",
    ] {
        assert!(text.text().contains(cure), "{cure}");
    }
    let record = run("explain --format json", "caf%C3%83%C2%A9")
        .rows()
        .remove(0);
    assert_eq!(
        (&record["text"], &record["steps"][2]["undo"]),
        (&"café".into(), &"windows-1252".into())
    );
    assert!(record["cures"][0]["remedy"].is_string() && record["alternatives"].is_array());
}

#[test]
fn what_is_pasted_stays_text() {
    let shown = run(
        "explain",
        r"\u001b[2J\u202e\n::error::x ##[group] caf\u00e9",
    );
    assert!(!shown.text().contains(['\x1b', '\u{202e}']) && !shown.text().contains("##["));
    assert!(shown.text().lines().all(|line| !line.starts_with("::")));
    let long = run("explain", vec![b'a'; (1 << 20) + 1]);
    assert!(long.status == 2 && long.err.contains("1 MiB"));
}

#[test]
fn a_position_in_a_buffer_or_a_line_leads_to_the_real_byte() {
    let mut contents = "naïve → café\n".repeat(20_000).into_bytes();
    let first = contents.len() + 2;
    contents.extend(b"it\x92s\nno, it isn\x92t\n");
    assert_eq!(
        place(
            &format!("{PYTHON} {}: invalid start byte", first % 8192),
            &contents
        ),
        format!("{first} 20001 3")
    );
    assert_eq!(
        place(&format!("{PYTHON} 10: invalid start byte"), &contents),
        format!("{} 20002 11", first + 13)
    );
    let postgres =
        "ERROR:  invalid byte sequence for encoding \"UTF8\": 0x92\nCONTEXT:  COPY t, line 20002";
    assert_eq!(
        place(postgres, &contents),
        format!("{} 20002 11", first + 13)
    );
    assert_eq!(
        place(
            "java.nio.charset.MalformedInputException: Input length = 1",
            &contents
        ),
        format!("{first} 20001 3")
    );
}

#[test]
fn other_programs_count_in_other_ways() {
    let json = "[\"😀é\",\n\"a\tb\"]".as_bytes();
    assert_eq!(
        place(
            "SyntaxError: Bad control character in string literal in JSON at position 10",
            json
        ),
        "13 2 3"
    );
    assert_eq!(
        place(
            r"Incorrect string value: '\xF0\x9F\x98\x80\xC3\xA9' for column 'a' at row 1",
            json
        ),
        "2 1 3"
    );
    assert_eq!(
        place(
            "'charmap' codec can't decode byte 0x9d in position 6: character maps to <undefined>",
            "“a”".as_bytes()
        ),
        "6 1 3"
    );
    assert_eq!(
        place("iconv: illegal input sequence at position 2", json),
        "2 1 3"
    );
    let folder = Folder::with(&[("a.txt", b"fine\n")]);
    let message = format!("{PYTHON} 2");
    assert_eq!(
        mojiscope(&folder.path(""), &["explain", &message, "a.txt"]).status,
        1
    );
    assert_eq!(
        mojiscope(&folder.path(""), &["explain", "two", "words"]).status,
        2
    );
}

#[test]
fn at_takes_an_error_message() {
    let folder = Folder::with(&[("a.txt", &[&[b'a'; 8200][..], b"\x92s\n"].concat())]);
    let dump = mojiscope(&folder.path(""), &["a.txt", "--at", &format!("{PYTHON} 8")]);
    assert!(dump.text().contains("2008"), "{}", dump.text());
}

#[test]
fn bytes_from_a_message_are_looked_up_and_found() {
    assert!(run("char 0x92", "").text().contains("’   in windows-1252"));
    assert!(
        run("char 0xe2 0x80 0x99", "")
            .text()
            .contains("is valid UTF-8")
    );
    let folder = Folder::with(&[("a.txt", b"\xe2\x86\x92\ncaf\xe9 it\x92s\nthe text 0x92\n")]);
    let lines = |query: &str| {
        let found = mojiscope(
            &folder.path(""),
            &["find", "--format", "json", query, "a.txt"],
        );
        found
            .rows()
            .iter()
            .map(|row| fields_of(row, "line column"))
            .collect::<Vec<_>>()
    };
    assert_eq!(lines("0xe9 0x20"), ["2 4"]);
    assert_eq!(lines("0x92"), ["2 8", "3 10"]);
}

#[test]
fn diff_blames_the_less_plausible_side() {
    for (arguments, verdict) in [
        ("--text Müller --text M³ller", "A became B"),
        ("--text M³ller --text Müller", "B became A"),
        ("--text Müller --text M?ller", "such as ASCII's"),
        ("--text Łódź --text Lodz", "accents"),
        ("--text abc --text aBC", "only in case"),
        ("--text abc --text abc\n", "only in white space"),
    ] {
        let record = run(&format!("diff --format json {arguments}"), "")
            .rows()
            .remove(0);
        assert!(
            record["verdict"].as_str().unwrap().contains(verdict),
            "{record}"
        );
    }
    let folder = Folder::with(&[
        ("a", "1,Zoë,Köln\n2,東京都港区\n".as_bytes()),
        ("b", &"1,Zo?,K&ouml;ln\n2,東京都港区".as_bytes()[..28]),
    ]);
    let record = folder.run("diff --format json a b").rows().remove(0);
    let verdict = record["verdict"].as_str().unwrap();
    assert!(
        ["wrote ?", "HTML entities", "a cut at a limit"]
            .iter()
            .all(|step| verdict.contains(step)),
        "{verdict}"
    );
}

#[test]
fn check_names_the_culprits_once_for_each_cause() {
    let folder = Folder::with(&[
        ("a.txt", "un cafÃ©\n".as_bytes()),
        ("b.txt", "la crÃ¨me\n".as_bytes()),
    ]);
    assert_eq!(
        folder
            .run("check a.txt b.txt")
            .err
            .matches("Usual causes of")
            .count(),
        1
    );
    assert!(
        run("check --text caf%C3%A9", "")
            .err
            .contains("mojiscope explain 'caf%C3%A9'")
    );
}

#[test]
#[cfg(unix)]
#[ignore = "needs xxd, hexdump and od"]
fn the_rows_of_real_tools_are_read() {
    let text = format!("Grüße | aus: Köln  {}  it\\s\n\t東京!", "-".repeat(70));
    let folder = Folder::with(&[("a", text.as_bytes())]);
    for tool in [
        "xxd",
        "xxd -g1",
        "xxd -b",
        "xxd -p",
        "xxd -i",
        "xxd -u -c 8",
        "hexdump",
        "hexdump -C",
        "hexdump -b",
        "hexdump -c",
        "od",
        "od -c",
        "od -b",
        "od -x",
        "od -tx1z",
        "od -tu1",
        "od -tx1c",
        "od -Ax -tx1",
        "od -Ad -tx1",
        "od -An -v -tx1",
        "cat -v",
        "base64",
    ] {
        let found = folder.shell(&format!(
            "LC_ALL=C {tool} a | mojiscope explain --format json"
        ));
        assert_eq!(found.rows()[0]["text"], text, "{tool}");
    }
    let given = folder.shell("mojiscope convert -f utf-8 --hex \"$(xxd a)\"");
    assert_eq!(given.text(), text);
}
