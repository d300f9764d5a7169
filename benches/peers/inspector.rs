//! The real inspector in a pseudo-terminal: the first frame, and the time from a key to the end of its frame.

use std::path::Path;
use std::time::{Duration, Instant};

use crate::corpus::Corpus;
use crate::pty::Session;
use crate::{BINARY, best_of};

/// The inspector ends each frame with this.
const END_OF_FRAME: &[u8] = b"\x1b[?2026l";

fn milliseconds(time: Duration) -> String {
    format!("{:.2} ms", 1e3 * time.as_secs_f64())
}

fn first_frame(program: &str, path: &Path, end: &[u8]) -> Duration {
    best_of(15, || {
        let started = Instant::now();
        let mut session = Session::start(program, &[path.to_str().unwrap()], (200, 50));
        session.wait_for_bytes(end);
        started.elapsed()
    })
}

/// The time until the frame that shows the cursor somewhere new. Frames of the scan's progress do not count.
fn press(session: &mut Session, key: &str) -> Duration {
    press_until(session, key, b"(0x")
}

fn press_until(session: &mut Session, key: &str, sign: &[u8]) -> Duration {
    // Even a held key repeats more slowly than this.
    std::thread::sleep(Duration::from_millis(10));
    session.discard();
    let started = Instant::now();
    session.send(key);
    session.wait_for_bytes(sign);
    session.wait_for_bytes(END_OF_FRAME);
    started.elapsed()
}

fn keys(session: &mut Session, keys: &[&str]) -> String {
    percentiles(keys.iter().cycle().take(400).map(|key| press(session, key)))
}

fn percentiles(times: impl Iterator<Item = Duration>) -> String {
    let mut times: Vec<Duration> = times.collect();
    times.sort();
    format!(
        "median {}, 99th percentile {}",
        milliseconds(times[200]),
        milliseconds(times[396])
    )
}

pub fn report(corpus: &Corpus, size: usize) {
    let sparse = corpus.sparse();
    let moves = ["l", "j", "\x06", "w", "j", "k", "\x04"];
    let open = |path: &Path| {
        let mut session = Session::start(&BINARY, &[path.to_str().unwrap()], (200, 50));
        session.wait_for_bytes(END_OF_FRAME);
        session
    };
    println!("\n| Inspector at 200x50 | Measured | Target |\n| --- | --- | --- |");
    let ours = first_frame(&BINARY, &sparse, END_OF_FRAME);
    let less = first_frame("less", &sparse, b"sparse");
    println!(
        "| First frame, 100 GiB | {}; `less` {} | twice `less` |",
        milliseconds(ours),
        milliseconds(less)
    );
    let mut session = open(&sparse);
    println!(
        "| Keys during a scan | {} | 8 ms at the 99th |",
        keys(&mut session, &moves)
    );
    println!(
        "| `G`, 100 GiB | {} | at once |",
        milliseconds(press(&mut session, "G"))
    );
    let started = Instant::now();
    session.wait_for_bytes_within(b"line ", Duration::from_secs(600));
    let status =
        std::fs::read_to_string(format!("/proc/{}/status", session.id())).unwrap_or_default();
    let peak = status.lines().find_map(|line| {
        line.strip_prefix("VmHWM:")?
            .trim()
            .strip_suffix(" kB")?
            .parse::<f64>()
            .ok()
    });
    println!(
        "| Peak memory, after the whole scan ({:.0} s) | {:.1} MiB | 32 MiB |",
        started.elapsed().as_secs_f64(),
        peak.unwrap_or(f64::NAN) / 1024.0
    );
    for kind in ["mixed", "cp1252", "utf-16", "garbled", "random"] {
        let mut session = open(&corpus.file(kind, size / 64));
        for (key, view) in [("1", "hex"), ("2", "text"), ("4", "sequence")] {
            settle(&mut session, key);
            println!(
                "| Keys, {kind}, {view} view | {} | 2 ms |",
                keys(&mut session, &moves)
            );
        }
    }
    report_on_work(&moves);
}

/// Presses `keys`, and waits for the scan that they may start.
fn settle(session: &mut Session, keys: &str) {
    session.send(keys);
    std::thread::sleep(Duration::from_millis(300));
    session.wait_until_that("the end of the scan", |session| {
        session.discard();
        !session.screen().contents().contains("scanning")
    });
}

/// The table, a file under 100,000 edits, and a list of 100,000 files.
fn report_on_work(moves: &[&str]) {
    const COUNT: usize = 100_000;
    let folder = tempfile::tempdir().unwrap();
    let table = folder.path().join("orders.csv");
    let cities = ["München", "東京", "São Paulo", "Москва", "Leeds", "القاهرة"];
    let mut text = String::from("id,customer,city,note\n");
    for id in 0..3 * COUNT {
        let customer = ["M\u{fffd}ller", "García", "Smith"][id % 3];
        text += &format!(
            "{id},{customer},{},\"order {}, paid\"\n",
            cities[id * 7 % 11 % 6],
            id * 7919 % 10_007
        );
    }
    std::fs::write(&table, text).unwrap();
    let mut session = Session::start(&BINARY, &[table.to_str().unwrap()], (200, 50));
    settle(&mut session, "");
    session.send("cü\r");
    session.wait_for("more places");
    let row = |name: &str, session: &mut Session, first: &str, moves: &[&str]| {
        settle(session, first);
        println!("| Keys, {name} | {} | 2 ms |", keys(session, moves));
    };
    let in_table = ["h", "j", "\x06", "l", "j", "k", "\x04"];
    row("100,000 edits, hex view", &mut session, "a", moves);
    row("100,000 edits, text view", &mut session, "2", moves);
    row("100,000 edits, table view", &mut session, "3", &in_table);
    row(
        "table view, only damaged records",
        &mut session,
        "ud",
        &in_table,
    );
    row(
        "`]` and `[` among 100,000 findings",
        &mut session,
        "1",
        &["]", "]", "["],
    );

    let files = folder.path().join("files");
    for number in 0..COUNT {
        let inner = files.join(format!("{:03}", number / 1000));
        std::fs::create_dir_all(&inner).unwrap();
        std::fs::write(
            inner.join(format!("{number}.txt")),
            format!("{number} {}\n", cities[number % 6]),
        )
        .unwrap();
    }
    let mut session = Session::start(&BINARY, &[files.to_str().unwrap()], (200, 50));
    session.wait_for("100,000 files");
    let in_list = |session: &mut Session| {
        percentiles(["j", "\x06", "j", "k"].iter().cycle().take(400).map(|key| {
            // The name of a file is in each frame that a key causes.
            press_until(session, key, b".txt")
        }))
    };
    println!(
        "| Keys in a list of 100,000 files, during its scan | {} | 8 ms |",
        in_list(&mut session)
    );
    session.wait_until_that("the last file", |session| {
        !session.screen().contents().contains("to check")
    });
    println!(
        "| Keys in a list of 100,000 files | {} | 2 ms |",
        in_list(&mut session)
    );
}
