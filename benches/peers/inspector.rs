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
    session.discard();
    let started = Instant::now();
    session.send(key);
    session.wait_for_bytes(b"offset ");
    session.wait_for_bytes(END_OF_FRAME);
    started.elapsed()
}

fn keys(session: &mut Session, keys: &[&str]) -> String {
    let mut times: Vec<Duration> = keys
        .iter()
        .cycle()
        .take(400)
        .map(|key| press(session, key))
        .collect();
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
        let mut session = Session::start(BINARY, &[path.to_str().unwrap()], (200, 50));
        session.wait_for_bytes(END_OF_FRAME);
        session
    };
    println!("\n| Inspector at 200x50 | Measured | Target |\n| --- | --- | --- |");
    let ours = first_frame(BINARY, &sparse, END_OF_FRAME);
    let less = first_frame("less", &sparse, b"sparse");
    println!(
        "| First frame, 100 GiB | {}; `less` {} | twice `less` |",
        milliseconds(ours),
        milliseconds(less)
    );
    let mut session = open(&sparse);
    println!(
        "| Keys during a scan | {} | 16 ms at the 99th |",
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
        std::thread::sleep(Duration::from_secs(1));
        for view in ["hex", "text"] {
            println!(
                "| Keys, {kind}, {view} view | {} | 2 ms |",
                keys(&mut session, &moves)
            );
            session.send("\t");
            std::thread::sleep(Duration::from_millis(50));
        }
    }
}
