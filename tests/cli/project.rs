//! In a repository: `.mojiscope.toml`, ignore comments and the baseline.

use crate::{Folder, encoded};

const GARBLED: &[u8] = "un cafÃ©\n".as_bytes();
const LATIN: &[u8] = b"Gr\xfc\xdfe aus K\xf6ln\n";

#[test]
fn the_stored_configuration_ignores_allows_and_names_encodings() {
    let folder = Folder::with(&[
        (
            ".mojiscope.toml",
            include_bytes!("../stored/mojiscope-1.toml"),
        ),
        ("fixtures/deep/a.txt", &[GARBLED, LATIN].concat()),
        ("src/a.txt", GARBLED),
        ("src/b.md", "pass\u{200b}word\n".as_bytes()),
        ("src/b.txt", "pass\u{200b}word\n".as_bytes()),
        ("legacy/a.dat", &encoded("a\tb\n1\t日\n", "shift_jis")),
    ]);
    let found = ["./src/a.txt mojibake null", "./src/b.txt invisible null"];
    assert_eq!(
        folder
            .run("check --format json .")
            .findings("path code field_name"),
        found
    );
    assert_eq!(
        folder
            .shell("cd fixtures/deep && mojiscope check a.txt ../deep . \"$PWD\"")
            .status,
        0
    );
    assert_eq!(folder.run("check --no-config fixtures").status, 1);
    let kept = folder.run("fix --all --invalid replace fixtures/deep/a.txt");
    assert_eq!((kept.status, kept.out), (0, [GARBLED, LATIN].concat()));
    assert_eq!(folder.run("fix legacy/a.dat").text(), "a\tb\n1\t日\n");
}

#[test]
fn a_mistake_in_the_configuration_is_one_error_with_its_line() {
    for (text, message) in [
        (
            "[[rule]]\nignor = []",
            ".mojiscope.toml:2: `ignor` is no key; did you mean `ignore`?",
        ),
        ("[[rules]]", ":1: `rules` is no key; did you mean `rule`?"),
        (
            "[[rule]]\n\nignore = [\"mojibak\"]",
            ":3: `mojibak` is no code; did you mean `mojibake`?",
        ),
        (
            "\u{feff}[[rule]]\r\nallow = [\"nbsp\"]",
            ":2: `nbsp` is no character",
        ),
        ("[[rule]]\npaths = \"a\"", ":2: invalid type"),
    ] {
        let run = Folder::with(&[
            (".mojiscope.toml", text.as_bytes()),
            ("a", b"a"),
            ("b", b"b"),
        ])
        .run("check .");
        assert!(
            run.status == 2 && run.err.contains(message) && run.err.lines().count() == 1,
            "{}",
            run.err
        );
    }
}

#[test]
fn a_comment_covers_its_line_and_the_next_and_what_it_covers_is_not_repaired() {
    let comment = |words: &str| format!("# mojiscope: {words}\n").into_bytes();
    for (words, lines) in [
        ("ignore", &["3"][..]),
        ("ignore mojibake, bom -- a fixture", &["3"]),
        ("ignore invisible", &["2"]),
        ("ignore-file", &[]),
        ("ignore mojibak", &["1", "2"]),
    ] {
        let folder = Folder::with(&[("a.py", &[&comment(words), GARBLED, GARBLED].concat())]);
        assert_eq!(
            folder.run("check --format json a.py").findings("line"),
            lines,
            "{words}"
        );
    }
    let fixed = |bytes: &[u8]| crate::run("fix --as text", bytes).out;
    assert_eq!(
        fixed(&[&comment("ignore"), GARBLED, GARBLED].concat()),
        [&comment("ignore"), GARBLED, "un café\n".as_bytes()].concat()
    );
    assert_eq!(
        fixed(&[&comment("ignore"), LATIN, LATIN].concat()),
        [&comment("ignore"), LATIN, "Grüße aus Köln\n".as_bytes()].concat()
    );
    let twice = "# mojiscope: ignore mojibake\nA = 'un cafÃ©'\nB = 'un cafÃ©'\n";
    assert_eq!(
        fixed(twice.as_bytes()),
        twice.replace("B = 'un cafÃ©'", "B = 'un café'").as_bytes()
    );
    // However the blocks are cut.
    assert_eq!(
        crate::run(
            "check --as code",
            [&comment("ignore"), GARBLED].concat().repeat(60_000)
        )
        .status,
        0
    );
    assert_eq!(
        crate::run(
            "check --as csv",
            [b"a,b\n1,mojiscope: ignore-file\n2,", GARBLED].concat()
        )
        .status,
        1
    );
}

fn project() -> Folder {
    Folder::with(&[
        ("src/a.txt", "one\nun cafÃ©\npass\u{200b}word\n".as_bytes()),
        ("src/latin.txt", LATIN),
        ("src/cafÃ©.txt", b"a"),
    ])
}

#[test]
fn the_stored_baseline_survives_moved_lines_and_lets_new_faults_through() {
    let folder = project();
    std::fs::write(
        folder.path("baseline.json"),
        include_bytes!("../stored/baseline-1.json"),
    )
    .unwrap();
    let new_faults = |edit: &str| {
        folder
            .shell(&format!(
                "{edit}; cd src; mojiscope check --format json --baseline ../baseline.json ."
            ))
            .findings("line code")
    };
    assert_eq!(new_faults("true"), [""; 0]);
    assert_eq!(
        new_faults("(echo new; tac src/a.txt | sed 's/^/  /') > b; mv b src/a.txt"),
        [""; 0]
    );
    assert_eq!(new_faults("echo 'un cafÃ©' >> src/a.txt"), ["5 mojibake"]);
    assert_eq!(
        new_faults("sed -i '$d; 3s/un/le/' src/a.txt"),
        ["3 mojibake"]
    );
}

#[test]
fn a_written_baseline_makes_the_check_pass() {
    let folder = project();
    assert_eq!(
        folder.run("check . --write-baseline baseline.json").status,
        0
    );
    assert_eq!(folder.run("check baseline.json").status, 0);
    assert_eq!(
        folder.read("baseline.json"),
        include_bytes!("../stored/baseline-1.json")
    );
    let run = folder.run("check . --summary --baseline baseline.json");
    assert_eq!(
        (run.status, run.text()),
        (
            0,
            "clean: nothing wrong in 4 files; 4 places in the baseline\n"
        )
    );
    folder.shell("sed -i 's/\"version\": 1/\"version\": 2/' baseline.json");
    assert!(
        folder
            .run("check . --baseline baseline.json")
            .err
            .contains("has version 2")
    );
}
