//! `check`: its rules, its formats, and its walk through folders.

use serde_json::json;

use crate::{Folder, encoded, findings, gzip, run};

#[test]
fn each_rule_names_its_place() {
    for (input, expected) in [
        ("a\nb\u{202e}c", "2:2 invisible"),
        ("tag\u{e0041}\u{e0042}", "1:4 invisible"),
        ("John\u{a0}Smith", "1:5 invisible"),
        ("a\u{200d}b", "1:2 invisible"),
        ("go to pаypal", "1:8 lookalike"),
        ("Ошибкa", "1:6 lookalike"),
        ("print(“hi”)", "1:7 lookalike"),
        ("café cafe\u{301}", "1:9 normalization"),
        ("a\nb\r\nc\r\nd\ne\n", "2:2 line-ending"),
        ("one\u{85}two\u{85}three", "1:4 line-ending"),
        ("a\rb\r\u{200b}", "3:1 invisible"),
        ("fÃ?r alle", "1:2 lost-data"),
        (
            "<?xml version='1.0' encoding='latin1'?><a>é</a>",
            "1:31 declaration",
        ),
    ] {
        assert_eq!(
            findings("", input).first().map(String::as_str),
            Some(expected),
            "{input}"
        );
    }
}

#[test]
fn correct_text_is_left_in_peace() {
    for input in [
        "\x1b[1;31merror\x1b[0m: 50%\r100%\n",
        "🏴󠁧󠁢󠁳󠁣󠁴󠁿 1️⃣ 👨🏽‍🚀 ❤️‍🔥",
        "שלום\u{200f} (hello)\u{200e}",
        "v\u{a0}Praze je 5\u{a0}km řeky",
        "cafe\u{301} re\u{301}sume\u{301}",
        "ภาษา\u{200b}ไทย",
        "10 μs, 5 kΩ, αx + βy",
        "printf(\"\\nПривет %sмир\");",
        "./one\0./two\0./three\0",
        "Est-il installé ? Où?",
        "id\x01name\n1\x01a\n2\x01b\n",
        "<?xml version='1.0' encoding='latin1'?><a/>",
    ] {
        assert_eq!(findings("", input), [""; 0], "{input:?}");
    }
}

#[test]
fn one_bad_byte_is_not_another_encoding() {
    assert_eq!(
        findings(
            "",
            ["Привет, ".as_bytes(), b"\xff", "мир\n".as_bytes()].concat()
        ),
        ["1:9 malformed"]
    );
    assert_eq!(findings("", b"plain \xff text\n"), ["1:7 malformed"]);
    assert_eq!(
        findings("", ["Grüße\n".as_bytes(), b"abc\x80def\n"].concat()),
        ["2:4 malformed"]
    );
}

#[test]
fn one_fault_is_one_finding_unless_every_sequence_is_asked_for() {
    let input = encoded("Grüße\nplain\nschön\n", "cp1252");
    assert_eq!(findings("", &input), ["1:3 wrong-encoding"]);
    assert_eq!(
        findings("-e utf-8 --only malformed", &input),
        ["1:3 malformed", "1:4 malformed", "3:4 malformed"]
    );
    assert_eq!(findings("-e cp1252", &input), [""; 0]);
    assert_eq!(findings("", "ï¿½"), ["1:1 mojibake", "1:1 lost-data"]);
}

#[test]
fn json_has_the_documented_fields() {
    let rows = run(
        "check --format json",
        "{\"a\": 1, \"name\": \"un cafÃ©\"}\n",
    )
    .rows();
    let finding = json!({
        "type": "finding", "path": "<stdin>", "offset": 24, "length": 4, "line": 1, "column": 25, "code": "mojibake", "severity": "error",
        "message": "UTF-8 read as windows-1252", "bytes": "c3 83 c2 a9", "repair": "café", "key": "name",
        "pointer": "/name", "places": 1,
    });
    assert_eq!(rows[0], finding);
    assert_eq!(
        (&rows[1]["type"], &rows[1]["files"], &rows[1]["counts"]),
        (&json!("summary"), &json!(1), &json!({"mojibake": 1}))
    );
}

#[test]
fn text_and_github_formats() {
    let input = "id;city\n1;K\u{200b}öln\n";
    let cause =
        "U+200B ZERO WIDTH SPACE is invisible, but breaks matches; in record 2, column \"city\"";
    assert_eq!(
        run("check", input).text(),
        format!("<stdin>:2:4: warning[invisible]: {cause}\n")
    );
    assert_eq!(
        run("check --format github", input).text(),
        format!("::warning file=<stdin>,line=2,col=4,title=invisible::{cause}\n")
    );
}

#[test]
fn flags_choose_what_is_listed_and_the_status() {
    let input = "\u{feff}a\u{200b}\nb\u{200b}\n";
    let outcome = |flags: &str| {
        let run = run(&format!("check {flags}"), input);
        (run.status, run.text().lines().count())
    };
    assert_eq!(
        ["-", "--max 2", "-q", "-l", "--only bom", "--ignore bom"].map(outcome),
        [(1, 3), (1, 2), (1, 0), (1, 1), (0, 1), (1, 2)]
    );
    let summary = run("check --summary", input);
    assert!(
        summary
            .text()
            .starts_with("2 warnings, 1 note in 1 file\n  2 invisible\n  1 bom\n\n")
    );
}

#[test]
fn patterns_are_named() {
    let chunked: String = "東京"
        .repeat(5000)
        .as_bytes()
        .chunks(4096)
        .map(String::from_utf8_lossy)
        .collect();
    assert!(
        run("check --summary", chunked)
            .text()
            .contains("all lie at multiples of 4096 bytes")
    );
    let row = |text: &str| [b"7,", &text.as_bytes()[..11], b",x\n"].concat();
    let cut = [
        b"id,title,end\n".to_vec(),
        row("привет мир"),
        row("до  свидания"),
        row("хорошая погода"),
    ]
    .concat();
    let summary = run("check --summary", cut);
    assert!(
        summary.text().contains("all end a field of 11 bytes")
            && summary.text().contains("all lie in column \"title\""),
        "{}",
        summary.text()
    );
}

#[test]
fn folders_are_walked_and_what_is_left_out_is_counted() {
    let bad = "a\u{200b}".as_bytes();
    let files: [(&str, &[u8]); 6] = [
        (".gitignore", b"build\n"),
        ("build/x", bad),
        (".hidden", bad),
        ("b/c.gz", &gzip(bad)),
        ("logo.png", b"\x89PNG\r\n\x1a\n\0\0"),
        (".git/config", bad),
    ];
    let folder = Folder::with(&files);
    assert_eq!(
        folder.run("check -l .").text().replace('\\', "/"),
        "./.hidden\n./b/c.gz\n"
    );
    assert!(
        folder
            .run("check .")
            .err
            .contains("1 binary file skipped; 1 path ignored")
    );
    assert_eq!(
        folder.run("check -l --no-ignore .").text().lines().count(),
        3
    );
    assert!(
        folder
            .run("check logo.png")
            .text()
            .contains("error[binary]: this is a png file")
    );
    let run = folder.run("check missing .hidden");
    assert!(run.status == 2 && run.err.contains("missing") && run.text().contains(".hidden:1:2"));
}

#[test]
fn a_cut_archive_reports_what_was_read_and_where_it_broke() {
    let archive = gzip(
        format!(
            "a\u{200b}\n{}",
            (0..9000)
                .map(|number| format!("{number}\n"))
                .collect::<String>()
        )
        .as_bytes(),
    );
    let run = run("check", &archive[..archive.len() / 2]);
    assert!(
        run.status == 2
            && run.text().contains("1:2: warning[invisible]")
            && run.err.contains("the gzip data breaks at its byte"),
        "{}",
        run.err
    );
}

#[test]
#[cfg(target_os = "linux")]
fn odd_things_in_a_folder_neither_stall_nor_act() {
    let folder = Folder::with(&[]);
    let script = r"mkfifo fifo; ln -s loop loop; ln -s . self; ln -s /dev/zero zero
        for name in $'\xff\e[2J' '::error::x' $'a\n##[group]'; do printf 'a\xe2\x80\x8b' > $name; done; mojiscope check . ::error::x";
    let run = folder.shell(&script.replace("> $name", "> \"$name\""));
    let names: Vec<&str> = run
        .text()
        .lines()
        .filter_map(|line| Some(line.split_once(":1:2")?.0))
        .collect();
    assert_eq!(
        (run.status, names),
        (
            1,
            vec![
                "./::error::x",
                r"./a␊#\#[group]",
                "./‹ff›␛[2J",
                r":\:error::x"
            ]
        )
    );
}

#[test]
#[cfg(unix)]
fn ignore_files_stop_at_a_repository_and_spare_what_it_tracks() {
    let bad = "a\u{200b}".as_bytes();
    let folder = Folder::with(&[
        (".gitignore", b"*\n!repo\n*.txt\n"),
        ("repo/.gitignore", b"*.log\nbuild\n"),
        ("repo/a.txt", bad),
        ("repo/build/tracked", bad),
        ("repo/build/untracked", bad),
        ("repo/sub/b.txt", bad),
        ("repo/sub/tracked.log", bad),
        ("repo/sub/untracked.log", bad),
    ]);
    folder.shell("cd repo; git init -q; git add -f build/tracked sub/tracked.log");
    let listed = "repo/a.txt\nrepo/build/tracked\nrepo/sub/b.txt\nrepo/sub/tracked.log\n";
    assert_eq!(folder.run("check -l repo").text(), listed);
    assert_eq!(folder.run("check -l .").text().replace("./", ""), listed);
    assert_eq!(
        folder.run("check -l repo/sub").text(),
        "repo/sub/b.txt\nrepo/sub/tracked.log\n"
    );
}

#[test]
fn a_character_that_is_used_throughout_is_one_finding_with_a_count() {
    let speech = "We shall\u{a0}overcome, and\u{200b} soon.\n".repeat(40_000);
    let rows = run("check --format json", &speech).rows();
    let places: Vec<_> = rows
        .iter()
        .filter_map(|row| row["places"].as_u64())
        .collect();
    assert_eq!(places, [40_000, 40_000]);
    assert_eq!(
        findings("", "one\u{200b}word\nand another\u{200b}word\n").len(),
        2
    );
}

#[test]
fn a_character_that_is_only_mentioned_is_no_finding() {
    for text in [
        "let separator = \"\u{a0}\";\n",
        "A decoder writes U+FFFD, or \u{fffd}, there.\n",
        "255\t173\tAD\t\u{ad}\tSOFT HYPHEN\n",
        "the last line\r\n\x1a",
        "\x02Usage:\x02 load \x1ffile\x1f\n",
    ] {
        assert_eq!(findings("", text), [""; 0], "{text:?}");
    }
    assert_eq!(
        findings("--as csv", "id,name\n1,\"\u{fffd}\"\n"),
        ["2:4 lost-data"]
    );
}

#[test]
fn a_lost_apostrophe_is_told_from_a_real_letter() {
    assert_eq!(
        findings("", "It works, but itâs not the same\n"),
        ["1:17 lost-data"]
    );
    assert_eq!(
        findings("", "Murâd\nLe mât est tombé, quel dégât\n"),
        [""; 0]
    );
}

#[test]
fn a_no_break_space_in_markup_is_a_fault_only_within_a_tag() {
    assert_eq!(
        findings("--as html", "<span\u{a0}id=x>Dragonfly\u{a0}BSD</span>\n"),
        ["1:6 invisible"]
    );
}
