use std::fs;

use super::*;
use crate::tui::driver::{Driver, file};

#[test]
fn files_are_listed_worst_first_and_checked_again_after_a_visit() {
    let folder = tempfile::tempdir().unwrap();
    let contents: [(&str, &[u8]); 5] = [
        ("clean.txt", "café\n".as_bytes()),
        ("picture.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\0\x01"),
        ("warned.txt", "pass\u{200b}word\n".as_bytes()),
        ("latin.txt", b"Gr\xfc\xdfe aus K\xf6ln\n"),
        ("lost.csv", "a,b\nM\u{fffd}ller,K\u{fffd}ln\n".as_bytes()),
    ];
    let mut subjects = Vec::new();
    for (name, bytes) in contents {
        fs::write(folder.path().join(name), bytes).unwrap();
        subjects.push(file(&folder.path().join(name)));
    }
    let list = FileList::open(
        "exports".into(),
        Box::new(|take| subjects.into_iter().try_for_each(take)),
        2,
    );
    let mut driver = Driver::of(list).sized(80, 10);
    insta::assert_snapshot!(driver.shows("3 with findings").screen());
    let mut driver = driver.sized(80, 24);
    driver
        .press("j Enter")
        .shows("this is windows-1252")
        .press("x Backspace")
        .shows("unsaved")
        .press("n u");
    driver
        .press("R W ↓ Enter y Backspace")
        .shows("2 with findings")
        .press("Enter")
        .shows("latin.txt");
    assert!(driver.press("q").is_closed());
}
