//! The real binary in a pseudo-terminal.

use std::io::Write;
use std::process::Command;

use crate::pty::Session;
use crate::{BINARY, Folder};

const SIZE: (u16, u16) = (80, 24);

fn signal(name: &str, session: &Session) {
    assert!(
        Command::new("bash")
            .args(["-c", &format!("kill -{name} {}", session.id())])
            .status()
            .unwrap()
            .success()
    );
}

#[track_caller]
fn assert_restored(session: &mut Session) {
    let modes = format!("{:?}", session.terminal.get_termios().unwrap().local_flags);
    assert!(modes.contains("ICANON"), "{modes}");
    let screen = session.screen();
    assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
    assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
}

fn sample() -> Session {
    let mut session = Session::start(BINARY, &[], SIZE);
    session.wait_for("sample.csv");
    session
}

#[test]
fn keys_and_resizing_work_and_quitting_restores_the_terminal() {
    let mut session = sample();
    session.wait_for("error[wrong-encoding]");
    session.send("]");
    session.wait_for("read as windows-1252 is Ã©");
    session.resize(160, 50);
    session.wait_for("Decomposes to");
    session.send("yh");
    session.wait_for_bytes(b"\x1b]52;c;YzMgODM=");
    session.send("q");
    assert!(session.finish().success());
    assert_restored(&mut session);
}

#[test]
fn a_signal_restores_the_terminal() {
    let mut session = sample();
    signal("TERM", &session);
    assert!(session.finish().signal().is_some());
    assert_restored(&mut session);
}

#[test]
fn ctrl_z_gives_the_terminal_back_until_the_program_goes_on() {
    let mut session = sample();
    session.send("\x1a");
    session.wait_for_bytes(b"\x1b[?25h");
    while !std::fs::read_to_string(format!("/proc/{}/stat", session.id()))
        .unwrap()
        .contains(") T ")
    {
        std::thread::yield_now();
    }
    assert_restored(&mut session);
    signal("CONT", &session);
    session.wait_for("sample.csv");
    session.send("q");
    assert!(session.finish().success());
}

#[test]
fn a_pipe_shows_as_it_arrives_while_keys_work() {
    let folder = Folder::with(&[]);
    folder.shell("mkfifo fifo");
    let fifo = folder.path("fifo");
    for script in [
        format!("{BINARY} '{}'", fifo.display()),
        format!("cat '{}' | {BINARY}", fifo.display()),
    ] {
        let mut session = Session::start("bash", &["-c", &script], SIZE);
        session.wait_for("Waiting for the first byte");
        let mut writer = std::fs::File::options().write(true).open(&fifo).unwrap();
        writer.write_all(b"a\xe6\x9d").unwrap();
        session.wait_for("61[e6-9d]");
        session.send("l");
        writer.write_all(b"\xb1").unwrap();
        session.wait_for("CJK UNIFIED IDEOGRAPH-6771");
        drop(writer);
        session.wait_for("clean");
        session.send("q");
        assert!(session.finish().success());
    }
}

#[test]
fn no_byte_of_a_file_or_its_name_reaches_the_terminal() {
    let name = "\x1b]0;title\x07\u{202e}";
    let folder = Folder::with(&[(name, "\x1b]0;title\x07\u{9b}2J\u{202e}".as_bytes())]);
    let mut session = Session::start(BINARY, &[folder.path(name).to_str().unwrap()], SIZE);
    for (keys, sign) in [
        ("", "warning"),
        ("\t", "glyph │"),
        ("\t", "ESCAPE"),
        ("f", "Findings"),
        ("qr", "Repairs"),
        ("qe", "Readings"),
    ] {
        session.send(keys);
        session.wait_for(sign);
    }
    let written = String::from_utf8(session.written.clone()).unwrap();
    // The program's own question for the terminal's background.
    let written = written.replacen("\x1b]11;?\x1b\\", "", 1);
    assert!(!written.contains("\x1b]") && !written.contains(['\x07', '\u{9b}', '\u{202e}']));
}

#[test]
fn no_color_leaves_only_emphasis() {
    let mut session = Session::start("env", &["NO_COLOR=1", BINARY], SIZE);
    session.wait_for("5 errors");
    let screen = session.screen();
    let cells =
        || (0..24).flat_map(|row| (0..80).filter_map(move |column| screen.cell(row, column)));
    assert!(
        cells().all(|cell| cell.fgcolor() == vt100::Color::Default)
            && cells().any(vt100::Cell::inverse)
    );
}

#[test]
fn check_at_a_terminal_explains_a_few_and_counts_the_rest() {
    let folder = Folder::with(&[("a", "the p\u{430}ssword\n".repeat(1000).as_bytes())]);
    let mut session = Session::start(
        BINARY,
        &["check", folder.path("a").to_str().unwrap()],
        (200, 60),
    );
    assert_eq!(session.finish().exit_code(), 1);
    let screen = session.screen().contents();
    for part in [
        " 1 │ the pаssword",
        "   │      ^ d0 b0",
        "--also lookalike",
        "1,000 warnings in 1 file",
        "995 not shown",
    ] {
        assert!(screen.contains(part), "{part}:\n{screen}");
    }
}

#[test]
fn ctrl_z_stops_all_of_a_pipeline() {
    let folder = Folder::with(&[("log", b"a line\n")]);
    let mut shell = Session::start("bash", &["--norc", "-i"], SIZE);
    shell.send(&format!(
        "tail -f '{}' | {BINARY}\n",
        folder.path("log").display()
    ));
    shell.wait_for("LATIN SMALL LETTER A");
    shell.send("\x1a");
    shell.wait_for("Stopped");
    shell.send("fg\n");
    shell.wait_for("LATIN SMALL LETTER A");
}

#[test]
fn a_dumb_terminal_gets_a_dump() {
    let command = ["TERM=dumb", "CI=1", BINARY, "--text", "é"];
    let mut session = Session::start("env", &command, SIZE);
    assert!(session.finish().success());
    assert!(!session.written.contains(&0x1b) && session.screen().contents().contains("c3"));
}

fn open(folder: &Folder, argument: &str) -> Session {
    Session::start(BINARY, &[folder.path(argument).to_str().unwrap()], SIZE)
}

#[test]
fn keys_typed_ahead_mend_every_place_and_replace_the_file() {
    let table = format!("id,name\n{}", "1,M\u{fffd}ller\n".repeat(400));
    let folder = Folder::with(&[("a.csv", table.as_bytes())]);
    let mut session = open(&folder, "a.csv");
    session.wait_for("1 of 400");
    session.send("3cü\raW\x1b[B\ryq");
    assert!(session.finish().success());
    assert_eq!(
        folder.read("a.csv"),
        table.replace('\u{fffd}', "ü").as_bytes()
    );
    assert_eq!(folder.read("a.csv.orig"), table.as_bytes());
}

#[test]
fn ctrl_c_asks_once_before_it_loses_an_edit() {
    let mut session = sample();
    session.send("x\x03");
    session.wait_for("unsaved changes");
    session.send("\x03");
    assert!(session.finish().success());
    assert_restored(&mut session);
}

#[test]
fn a_folder_is_a_list_and_backspace_returns_to_it() {
    let folder = Folder::with(&[
        ("clean.txt", b"fine\n"),
        ("garbled.txt", "un cafÃ©\n".as_bytes()),
    ]);
    let mut session = open(&folder, "");
    session.wait_for("1 with findings");
    session.send("\r2R");
    session.wait_for("1 un café");
    session.send("\x7f");
    session.wait_for("clean.txt");
    session.send("q");
    assert!(session.finish().success());
}

#[test]
fn a_place_after_the_path_opens_there_unless_a_file_has_that_name() {
    let folder = Folder::with(&[("a", b"one\ntwo\n"), ("a:1", b"1\n2\n3\n")]);
    open(&folder, "a:2:3").wait_for("offset 6 (0x6)");
    open(&folder, "a:1").wait_for("DIGIT ONE");
    open(&folder, "a:1:3:").wait_for("DIGIT THREE");
}

#[test]
fn the_editor_gets_the_keys_and_the_line_and_its_change_is_read() {
    let name = "-$(touch hit).txt";
    let script = b"printf 'new text? '; read -r text; echo \"$1 $text\" > \"$2\"";
    let folder = Folder::with(&[(name, b"one\ntwo\n"), ("editor", script)]);
    let editor = format!("EDITOR=sh {}", folder.path("editor").display());
    let mut session = Session::start(
        "env",
        &[&editor, BINARY, folder.path(name).to_str().unwrap()],
        SIZE,
    );
    session.wait_for("offset 0");
    session.send("2jE");
    session.wait_for("new text?");
    session.send("quit\r");
    session.wait_for("+2 quit");
    session.wait_for("was read again");
}

#[test]
fn a_growing_log_is_followed() {
    let folder = Folder::with(&[("log", b"one\n")]);
    let mut session = open(&folder, "log");
    session.wait_for("offset 0");
    session.send("2F");
    session.wait_for("following");
    folder.shell("seq 1000 >> log");
    session.wait_for("line 1,001");
}

#[test]
fn the_colours_follow_the_terminals_answer_about_its_background() {
    use vt100::Color::{Default, Idx};
    let colours_of_the_count = |session: &mut Session| {
        let cell = session.screen().cell(0, 60).unwrap();
        (cell.fgcolor(), cell.bgcolor())
    };
    for (answer, expected) in [
        ("\x1b]11;rgb:ffff/ffff/ffff\x1b\\", (Idx(124), Default)),
        ("\x1b]11;rgb:1e/1e/1e\x07", (Idx(210), Default)),
        ("", (Idx(210), Idx(234))),
    ] {
        let mut session = sample();
        session.send(answer);
        session.send("]");
        session.wait_for("2 of 7");
        session.wait_until_that("the palette", |session| {
            colours_of_the_count(session) == expected
        });
        // No letter of the answer has acted as a key.
        assert!(session.screen().contents().contains("offset 105"));
    }
}
