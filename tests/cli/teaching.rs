//! What a teacher prepares without a terminal.

use crate::{Folder, run};

#[test]
fn the_working_goes_both_ways_and_past_an_error() {
    for (query, lines) in [
        (
            "🐄",
            &[
                "f0 9f 90 84",
                "0x1F404 - 0x10000 = 0x0F404",
                "0xD800 + 0x03D = d83d",
            ][..],
        ),
        ("Hi", &["U+0048", "U+0069"]),
        (
            "hex:c3a9",
            &["110 00011  10 101001", "00011 101001 = U+00E9"],
        ),
        (
            "0xe2 0x82 0x21",
            &[
                "80 to bf must come next, but 21 does",
                "write U+FFFD, and start afresh at 21",
                "U+0021",
            ],
        ),
        (
            "-e utf-16be hex:d83ddc04",
            &["0xDC04 - 0xDC00 = 0x004", "U+1F404"],
        ),
    ] {
        for format in ["text", "markdown", "svg", "json"] {
            let printed = run(&format!("char --steps --format {format} {query}"), "");
            assert!(
                lines.iter().all(|line| printed.text().contains(line)),
                "{}{}",
                printed.text(),
                printed.err
            );
        }
    }
    for refused in [
        "char --steps -e koi8-r я",
        "char --steps U+0100..U+01FF",
        "learn --sheet 0",
        "learn --answers",
        "learn 4.9",
    ] {
        assert_eq!(run(refused, "").status, 2, "{refused}");
    }
}

#[test]
fn a_sheet_and_its_key_come_from_one_seed() {
    let sheet = run("learn --sheet 12 --seed 3", "");
    let key = run("learn --sheet 12 --seed 3 --answers", "");
    let last = sheet.text().lines().last().unwrap();
    assert!(
        last.starts_with("12. ") && key.text().contains(last) && !sheet.text().contains("Answer")
    );
    assert_ne!(
        run("learn --sheet 12 --seed 4", "").text().lines().last(),
        Some(last)
    );
}

#[test]
fn a_teachers_file_is_listed_or_its_mistake_named() {
    let lessons = include_str!("../stored/lessons-1.toml");
    let wrong = lessons.replace("size €", "size");
    let folder = Folder::with(&[
        ("good.toml", lessons.as_bytes()),
        ("bad.toml", wrong.as_bytes()),
        ("old.toml", b"\n# caf\xe9"),
    ]);
    assert_eq!(folder.run("learn good.toml").text(), " 1  The euro sign\n");
    assert!(
        folder
            .run("learn bad.toml")
            .err
            .starts_with("mojiscope: bad.toml:14: `size` is no fact")
    );
    assert!(
        folder
            .run("learn old.toml")
            .err
            .starts_with("mojiscope: old.toml:2: this is not UTF-8")
    );
}

#[test]
#[cfg(target_os = "linux")]
fn progress_outlives_the_program_until_it_is_reset() {
    let folder = Folder::with(&[]);
    let state = format!("XDG_STATE_HOME={}", folder.path("").display());
    let learn = |what: &str| {
        crate::pty::Session::start("env", &[&state, crate::BINARY, "learn", what], (64, 18))
    };
    let mut session = learn("7");
    session.wait_for("Answer");
    session.send("\\uD83D\\uDC04\r");
    session.wait_for("Right.");
    learn("7").wait_for("step 2 of 2");
    assert!(
        folder
            .shell(&format!("{state} mojiscope learn --reset"))
            .err
            .contains("progress.json.orig")
    );
    learn("7").wait_for("step 1 of 2");
}
