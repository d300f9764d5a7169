//! Files are replaced whole or not at all.

use std::io::Write;
use std::process::{Command, Stdio};

use crate::{BINARY, Folder, gzip};

const GARBLED: &[u8] = "un cafÃ©\n".as_bytes();
const REPAIRED: &[u8] = "un café\n".as_bytes();

#[test]
fn in_place_keeps_the_mode_the_link_and_every_backup() {
    let folder = Folder::with(&[("a", GARBLED), ("a.orig", b"earlier"), ("clean", REPAIRED)]);
    let run = folder.shell(
        "chmod 640 a; ln -s a link; mojiscope fix --in-place link clean; stat -c '%a %F' a link",
    );
    assert_eq!(run.text(), "640 regular file\n777 symbolic link\n");
    assert_eq!(folder.names(), ["a", "a.orig", "a.orig.1", "clean", "link"]);
    assert_eq!(
        ["a", "a.orig", "a.orig.1"].map(|name| folder.read(name)),
        [REPAIRED, b"earlier", GARBLED]
    );
}

#[test]
fn an_output_that_is_the_input_counts_as_in_place() {
    let folder = Folder::with(&[("a", GARBLED), ("b", GARBLED), ("c", GARBLED)]);
    folder.shell(
        "mojiscope fix a -o ./a; mojiscope fix -o b < b; mojiscope fix --in-place --no-backup c",
    );
    assert_eq!(folder.names(), ["a", "a.orig", "b", "b.orig", "c"]);
    assert_eq!(["a", "b", "c"].map(|name| folder.read(name)), [REPAIRED; 3]);
}

#[test]
fn an_output_that_is_standard_output_is_appended_to() {
    let folder = Folder::with(&[("a", GARBLED), ("log", b"earlier\n")]);
    folder.shell("mojiscope fix a -o /dev/stdout >> log");
    assert_eq!(folder.read("log"), [b"earlier\n", REPAIRED].concat());
}

#[test]
fn a_copy_of_a_private_file_is_private() {
    let folder = Folder::with(&[("a", GARBLED)]);
    let script = "chmod 600 a; mojiscope fix a -o b; mojiscope convert a -o c; mojiscope split a --size 99; stat -c %a b c a.000";
    assert_eq!(folder.shell(script).text(), "600\n600\n600\n");
}

#[test]
fn archives_and_binary_files_are_not_changed_in_place() {
    let folder = Folder::with(&[("a", &gzip(GARBLED)), ("b.png", b"\x89PNG\r\n\x1a\n\0\0")]);
    let run = folder.run("fix --in-place a b.png");
    assert!(
        run.status == 2 && run.err.contains("gzip archive") && run.err.contains("png file"),
        "{}",
        run.err
    );
    assert_eq!((folder.names().len(), folder.read("a")), (2, gzip(GARBLED)));
}

#[test]
fn a_write_that_fails_leaves_the_original_and_nothing_else() {
    let folder = Folder::with(&[("a", &GARBLED.repeat(50_000))]);
    for command in [
        "fix --in-place a",
        "convert a -t utf-16 -o b",
        "split a --size 200k",
    ] {
        let run = folder.shell(&format!("trap '' XFSZ; ulimit -f 100; mojiscope {command}"));
        assert!(
            run.status == 2 && run.err.contains("too large"),
            "{}",
            run.err
        );
        assert_eq!(
            (folder.names(), folder.read("a")),
            (vec!["a".into()], GARBLED.repeat(50_000))
        );
    }
    assert_eq!(folder.shell("mojiscope fix a > /dev/full").status, 2);
}

#[test]
fn a_kill_during_a_write_leaves_the_old_output_and_nothing_else() {
    let folder = Folder::with(&[("out", b"old")]);
    let mut child = Command::new(BINARY)
        .args(["fix", "-o"])
        .arg(folder.path("out"))
        .stdin(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .as_mut()
        .unwrap()
        .write_all(&REPAIRED.repeat(500_000))
        .unwrap();
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(
        (folder.names(), folder.read("out")),
        (vec!["out".into()], b"old".into())
    );
}

#[test]
fn a_file_that_changes_meanwhile_is_left_alone() {
    // Opening the FIFO holds `fix` up between its first look at the file and its reading of it.
    let folder = Folder::with(&[("a", GARBLED)]);
    let script = "mkfifo rejects; mojiscope fix --in-place a --rejects rejects &
        while kill -0 $! && ! ls -l /proc/$!/fd 2> /dev/null | grep -q \"$PWD\"; do sleep 0.01; done
        echo more >> a; timeout 30 cat rejects; wait $!";
    let run = folder.shell(script);
    assert!(
        run.status == 2 && run.err.contains("changed while it was being read"),
        "{}",
        run.err
    );
    assert_eq!(folder.read("a"), [GARBLED, b"more\n"].concat());
}

#[test]
fn a_closed_pipe_ends_quietly_even_on_endless_input() {
    for command in [
        "dump",
        "dump --chars",
        "fix",
        "convert -t utf-16",
        "find y",
        "check -e utf-8",
    ] {
        let run = Folder::with(&[]).shell(&format!(
            "yes $'p\\xd0\\xb0yment' | mojiscope {command} | head -c 1; exit ${{PIPESTATUS[1]}}"
        ));
        assert!(
            run.status <= 1 && !run.err.contains("mojiscope"),
            "{command}: {}",
            run.err
        );
    }
}

const TABLE: &str = "id,name\n1,a\u{fffd}\n2,b\n";

#[test]
#[ignore = "needs setfacl and setfattr, on a file system that has both"]
fn access_lists_and_attributes_are_kept_and_none_is_gained() {
    let folder = Folder::with(&[("listed", GARBLED), ("plain", GARBLED)]);
    let script = "set -e; chmod 600 listed; chmod 640 plain; setfacl -m u:daemon:rw listed; setfattr -n user.from -v x listed
        setfacl -d -m u:bin:rw .; getfacl -c listed plain listed plain > before
        mojiscope fix listed -o listed.new; mojiscope fix plain -o plain.new; mojiscope fix --in-place listed plain
        getfacl -c listed plain listed.new plain.new > after; getfattr --only-values -n user.from listed";
    assert_eq!(folder.shell(script).text(), "x");
    assert_eq!(folder.read("listed"), REPAIRED);
    assert_eq!(
        String::from_utf8(folder.read("after")),
        String::from_utf8(folder.read("before"))
    );
}

#[test]
fn hard_links_are_not_parted() {
    let folder = Folder::with(&[("a", GARBLED)]);
    let run = folder.shell("ln a b; mojiscope fix --in-place a");
    assert!(
        run.status == 2 && run.err.contains("hard links"),
        "{}",
        run.err
    );
    assert_eq!(folder.shell("stat -c %h a; ls").text(), "2\na\nb\n");
}

#[test]
fn a_later_run_never_loses_earlier_rejects() {
    let folder = Folder::with(&[("a.csv", TABLE.as_bytes())]);
    folder.run("fix a.csv --in-place --no-backup --rejects bad");
    let first = folder.read("bad");
    assert!(first.ends_with("1,a\u{fffd}\n".as_bytes()));
    folder.run("fix a.csv --in-place --no-backup --rejects bad");
    assert_eq!(folder.read("bad"), first);
    folder.shell("printf '3,c\\xef\\xbf\\xbd\\n' >> a.csv; mojiscope fix a.csv --rejects bad");
    assert_eq!(folder.read("bad.orig"), first);
    assert!(folder.read("bad").ends_with("3,c\u{fffd}\n".as_bytes()));
}

#[test]
fn rejects_have_a_place_of_their_own() {
    let folder = Folder::with(&[("a.csv", TABLE.as_bytes())]);
    for clash in [
        "--rejects o > o",
        "--rejects -",
        "--rejects - -o o > o",
        "--rejects ./o -o o",
    ] {
        assert_eq!(
            folder.shell(&format!("mojiscope fix a.csv {clash}")).status,
            2,
            "{clash}"
        );
    }
    assert!(
        folder
            .run("fix a.csv -o o --rejects -")
            .text()
            .ends_with("1,a\u{fffd}\n")
    );
    assert_eq!(folder.names(), ["a.csv", "o"]);
}

#[test]
fn nothing_is_appended_to_the_input() {
    let folder = Folder::with(&[("a", GARBLED)]);
    for command in [
        "fix a",
        "fix < a",
        "fix a -o /dev/stdout",
        "convert a",
        "dump a",
    ] {
        let run = folder.shell(&format!("mojiscope {command} >> a"));
        assert!(
            run.status == 2 && run.err.contains("also the output"),
            "{command}: {}",
            run.err
        );
        assert_eq!(folder.read("a"), GARBLED);
    }
}

#[test]
fn an_output_is_compressed_as_its_name_says() {
    let folder = Folder::with(&[("a", GARBLED)]);
    for (extension, name) in [
        ("gz", "gzip"),
        ("zst", "zstd"),
        ("xz", "xz"),
        ("bz2", "bzip2"),
    ] {
        folder.run(&format!("fix a -o b.{extension}"));
        assert!(
            folder
                .run(&format!("check b.{extension}"))
                .text()
                .contains(name)
        );
        assert_eq!(folder.run(&format!("convert b.{extension}")).out, REPAIRED);
    }
    assert_eq!(folder.shell("gzip -dc b.gz").out, REPAIRED);
}

#[test]
fn an_interrupted_split_leaves_no_pieces() {
    let folder = Folder::with(&[("a", &REPAIRED.repeat(20_000))]);
    let script = "mojiscope split a --size 9 &
        until compgen -G '.tmp*' > /dev/null || ! kill -0 $!; do :; done; kill -TERM $!; wait $!";
    assert_eq!(folder.shell(script).status, 143);
    assert_eq!(folder.names(), ["a"]);
}
