use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use crate::decode::Encoding;
use crate::diagnose::Policy;
use crate::testing::seeded;
use crate::tui::driver::{Driver, file};
use crate::unicode::escape::hex;

fn opened(name: &str, bytes: &[u8]) -> (tempfile::TempDir, PathBuf, Driver) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    fs::write(&path, bytes).unwrap();
    let driver = Driver::on_file(&path);
    (folder, path, driver)
}

/// What `W` writes to a new file beside `path`.
fn written(driver: &mut Driver, path: &Path) -> Vec<u8> {
    let new = path.with_extension("new");
    driver
        .press("W Ctrl-u")
        .enter(new.to_str().unwrap())
        .shows("Wrote");
    let bytes = fs::read(&new).unwrap();
    fs::remove_file(new).unwrap();
    bytes
}

#[test]
fn any_run_of_edits_undos_and_writes_equals_the_same_on_a_vector() {
    seeded(12, |random| {
        let mut plain: Vec<u8> = (0..random.usize(1..300))
            .map(|_| random.u8(b' '..b'~'))
            .collect();
        let (_folder, path, _) = opened("a.txt", &plain);
        // With one byte to each sequence, the test knows what the cursor is on.
        let policy = Policy::default().encoding(Encoding::named("IBM437"));
        let mut driver =
            Driver::of(super::Inspector::open(file(&path).read_with(policy), None).unwrap());
        let mut past: Vec<Vec<u8>> = Vec::new();
        let mut future = Vec::new();
        for step in 0..40 {
            let start = random.usize(..plain.len().max(1));
            let end = plain.len().min(start + random.usize(1..20));
            let typed: Vec<u8> = (0..random.usize(1..6)).map(|_| random.u8(..)).collect();
            let choice = random.u8(..if step == 0 { 3 } else { 8 });
            if choice < 3 {
                past.push(plain.clone());
                future.clear();
                driver.press(":").enter(&start.to_string());
            }
            match choice {
                1 | 2 if !plain.is_empty() => {
                    driver.press("v :").enter(&(end - 1).to_string());
                    if choice == 1 {
                        driver.press("x");
                        plain.drain(start..end);
                    } else {
                        driver.press("c").enter(&format!("hex:{}", hex(&typed)));
                        plain.splice(start..end, typed);
                    }
                }
                0..3 => {
                    driver.press("i").enter(&format!("hex:{}", hex(&typed)));
                    plain.splice(start..start, typed);
                }
                3 | 4 => {
                    driver.press("u");
                    future.extend(
                        past.pop()
                            .map(|earlier| std::mem::replace(&mut plain, earlier)),
                    );
                }
                5 => {
                    driver.press("Ctrl-r");
                    past.extend(
                        future
                            .pop()
                            .map(|later| std::mem::replace(&mut plain, later)),
                    );
                }
                6 => assert_eq!(written(&mut driver, &path), plain),
                _ => {
                    driver.press("W ↓ Enter y").shows("Wrote");
                    assert_eq!(fs::read(&path).unwrap(), plain);
                }
            }
        }
        assert_eq!(written(&mut driver, &path), plain);
    });
}

#[test]
fn identical_words_are_one_edit_and_other_words_are_left() {
    let rows = "1,M\u{fffd}ller,K\u{fffd}ln,M\u{fffd}llers,caf\u{c3}\u{a9}\n".repeat(40_000);
    let (_folder, path, mut driver) = opened("a.csv", format!("id,a,b,c,d\n{rows}").as_bytes());
    driver
        .press("c")
        .paste("ü")
        .shows("Mü")
        .press("Enter")
        .shows("is in 39,999 more places");
    driver
        .press("a")
        .shows("Changed 40,000 places")
        .shows("40,000 edits");
    let mended = format!("id,a,b,c,d\n{}", rows.replace("M\u{fffd}ller,", "Müller,"));
    assert!(written(&mut driver, &path) == mended.as_bytes());
    driver
        .press("u")
        .lacks("edits")
        .press("u")
        .shows("nothing to undo")
        .press("Ctrl-r")
        .shows("40,000 edits");
}

#[test]
fn findings_follow_the_typing_and_escape_leaves_no_trace() {
    let mut driver = Driver::inspecting("Herr M\u{fffd}ller\n".as_bytes());
    driver
        .shows("1 error")
        .press("2 c")
        .paste("Müller")
        .shows("Herr Müller")
        .shows("clean");
    driver.press("Esc").shows("1 error").press("q");
    assert!(driver.is_closed());
}

#[test]
fn text_is_written_in_the_regions_own_encoding() {
    let latin = b"Gr\xfc\xdfe aus M\xfcnchen und K\xf6ln\n";
    let far = [&latin[..], &b"plain\n".repeat(100_000), b"x"].concat();
    let wide = |text: &str| Encoding::UTF_16LE.encode(text).unwrap();
    let jis = |text: &str| Encoding::named("ISO-2022-JP").encode(text).unwrap();
    for (name, before, keys, typed, after) in [
        (
            "a.txt",
            latin.to_vec(),
            "c",
            "U+00E4",
            [b"Gr\xe4", &latin[3..]].concat(),
        ),
        (
            "a.txt",
            far.clone(),
            "G c",
            "é",
            [&far[..far.len() - 1], b"\xe9"].concat(),
        ),
        (
            "a.txt",
            wide("\u{feff}ab\n"),
            "g l A",
            "🐄",
            wide("\u{feff}a🐄b\n"),
        ),
        (
            "a.txt",
            jis("日本語の文章です\n"),
            "g l l c",
            "a東",
            jis("日a東語の文章です\n"),
        ),
        (
            "a.json",
            br#"{"a":"M\ufffdller"}"#.to_vec(),
            "c",
            "ü",
            br#"{"a":"M\u00fcller"}"#.to_vec(),
        ),
        (
            "a.json",
            br#"{"a":"Herr M\u00c3\u00bcller in K\u00c3\u00b6ln"}"#.to_vec(),
            "c",
            "ü\"",
            br#"{"a":"Herr M\u00fc\"ller in K\u00c3\u00b6ln"}"#.to_vec(),
        ),
        ("a.txt", Vec::new(), "i", "é", "é".into()),
    ] {
        let (_folder, path, mut driver) = opened(name, &before);
        driver.press(keys).enter(typed);
        assert!(written(&mut driver, &path) == after, "{typed}");
    }
    Driver::inspecting(latin)
        .press("c")
        .enter("東")
        .shows("windows-1252 has no U+6771")
        .press("Esc")
        .lacks("1 edit");
}

#[test]
fn the_repaired_text_shows_at_the_same_place_and_can_be_edited_there() {
    let text = format!(
        "{}un cafÃ© pour M\u{fffd}ller\n",
        "crÃ¨me brÃ»lÃ©e\n".repeat(60_000)
    );
    let (_folder, path, mut driver) = opened("a.txt", text.as_bytes());
    driver
        .press("2 G b b b b b")
        .shows("REPLACEMENT CHARACTER")
        .shows("line 60,001, column 16");
    driver
        .press("R")
        .shows("un café pour")
        .shows("line 60,001, column 15")
        .shows("1 error");
    driver
        .press("h l c")
        .enter("ü")
        .shows("un café pour Müller")
        .shows("as repaired");
    assert!(
        written(&mut driver, &path)
            == format!("{}un café pour Müller\n", "crème brûlée\n".repeat(60_000)).as_bytes()
    );
    driver.press("R").shows("un cafÃ© pour Müller");
}

#[test]
fn ticks_and_edits_are_one_history() {
    let (_folder, path, mut driver) =
        opened("a.txt", "un cafÃ©\na\u{200b}b\nc\u{200b}d\n".as_bytes());
    driver.press("r j j Space Esc g i").enter("Voilà ");
    assert_eq!(
        written(&mut driver, &path),
        "Voilà un café\na\u{200b}b\ncd\n".as_bytes()
    );
    driver
        .press("u u")
        .shows("Undid a choice of repairs")
        .press("r")
        .shows("[ ] 3 of 3");
}

#[test]
fn in_place_is_confirmed_and_keeps_a_backup() {
    let (_folder, path, mut driver) = opened("a.txt", b"Gr\xfc\xdfe aus K\xf6ln\n");
    driver
        .press("W ↓ Enter")
        .shows("Replace a.txt in place?")
        .press("n");
    assert_eq!(fs::read(&path).unwrap(), b"Gr\xfc\xdfe aus K\xf6ln\n");
    driver
        .press("Enter y")
        .shows("the original is a.txt.orig")
        .shows("clean");
    assert_eq!(fs::read_to_string(&path).unwrap(), "Grüße aus Köln\n");
    assert_eq!(
        fs::read(path.with_extension("txt.orig")).unwrap(),
        b"Gr\xfc\xdfe aus K\xf6ln\n"
    );
}

#[test]
fn quitting_asks_only_while_something_is_unwritten() {
    let (_folder, path, mut driver) = opened("a.txt", b"abc");
    driver
        .press("x q")
        .shows("unsaved changes")
        .press("q n")
        .lacks("unsaved");
    written(&mut driver, &path);
    assert!(driver.press("q").is_closed());
    assert!(Driver::inspecting(b"abc").press("x q y").is_closed());
    assert!(Driver::inspecting(b"abc").press("x u q").is_closed());
}

#[test]
fn a_file_that_changes_is_reloaded_and_never_written_from_stale_bytes() {
    let replace = |path: &Path, text: &str| {
        fs::write(path.with_extension("tmp"), text).unwrap();
        fs::rename(path.with_extension("tmp"), path).unwrap();
    };
    let rewrite = |path: &Path, text: &str| fs::write(path, text).unwrap();
    for change in [replace, rewrite] {
        let (_folder, path, mut driver) = opened("a.txt", b"first\n");
        change(&path, "the second\n");
        driver.press("2").shows("the second").press("x");
        change(&path, "and the third\n");
        driver
            .shows("has changed on disk")
            .press("n W Enter")
            .shows("has changed on disk");
        assert!(!path.with_extension("fixed.txt").exists());
        driver
            .press("y")
            .shows("and the third")
            .press("x W ↓ Enter");
        change(&path, "at last, the fourth\n");
        driver.press("y").shows("has changed on disk");
        assert_eq!(fs::read_to_string(&path).unwrap(), "at last, the fourth\n");
    }
}

#[test]
fn a_log_that_grows_is_followed_and_keeps_its_edits() {
    let (_folder, path, mut driver) = opened("a.log", b"one\n");
    let append = |text: &str| {
        fs::File::options()
            .append(true)
            .open(&path)
            .unwrap()
            .write_all(text.as_bytes())
            .unwrap()
    };
    driver.press("F");
    append("two\n");
    driver
        .shows("following")
        .shows("line 2, column 4")
        .press("g x")
        .lacks("following");
    append("three\n");
    driver.shows("It has grown").press("n");
    append("four\n");
    assert_eq!(written(&mut driver, &path), b"ne\ntwo\nthree\nfour\n");
}
