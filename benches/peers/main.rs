//! Times every feature through each interface, beside its peers, and prints the ratios.
//!
//! `cargo bench --bench peers -- [--mib 1024] [--text FOLDER] [WORD...]` runs the rows whose names hold a WORD.
//! Peers are taken from `PATH`; a row whose peer is missing shows only our own figures.

mod awkward;
mod corpus;
mod inspector;
#[path = "../../tests/common/pty.rs"]
mod pty;
mod tables;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use clap::Parser;
use corpus::Corpus;

/// `MOJISCOPE` names another build to time.
static BINARY: LazyLock<String> =
    LazyLock::new(|| std::env::var("MOJISCOPE").unwrap_or(env!("CARGO_BIN_EXE_mojiscope").into()));
const KINDS: [&str; 11] = [
    "mixed", "english", "russian", "chinese", "emoji", "cp1252", "gbk", "utf-16", "garbled",
    "random", "one-line",
];

const PLSFIX: &str = "python3 -c 'import sys, plsfix
for line in open(sys.argv[1]): sys.stdout.write(plsfix.fix_text(line))' $F";
const CHARDET: &str = "python3 -c 'import sys, pathlib, chardet
for path in pathlib.Path(sys.argv[1]).rglob(\"*.txt\"): print(chardet.detect(path.read_bytes()))' $F";

/// A job: its name, its inputs, what part of the full size they are, our command, the peer's, and the target ratio.
type Row = (
    &'static str,
    &'static [&'static str],
    usize,
    &'static str,
    &'static str,
    f64,
);

#[rustfmt::skip]
const ROWS: &[Row] = &[
    ("validate", &["mixed"], 1, "$M check -e utf-8 --only malformed $F", "isutf8 $F", 8.0),
    ("validate", &["mixed", "english", "russian", "chinese"], 1, "$M check -e utf-8 --only malformed $F", "bare reads", 0.5),
    ("list faults", &["sparse-faults"], 1, "$M check -e utf-8 --only malformed $F", "rg -axvn '.*' $F", 20.0),
    ("count faults", &["cp1252"], 1, "$M check -e utf-8 --only malformed --summary $F", "rg -axvc '.*' $F", 8.0),
    ("every rule", &["mixed"], 1, "$M check --summary $F", "isutf8 $F", 2.0),
    ("every rule", &["articles"], 1, "$M check $F", "isutf8 $F", 4.0),
    ("table", &["articles.csv", "articles.jsonl"], 1, "$M check $F", "duckdb", 2.0),
    ("unpack", &["articles.zst"], 1, "$M check $F", "zstd -dc $F | isutf8", 1.0),
    ("unpack", &["articles.bz2"], 8, "$M check $F", "lbzip2 -dc $F | isutf8", 1.0),
    ("unpack", &["articles.gz"], 1, "$M check $F", "igzip -dc $F | isutf8", 1.0),
    ("transcode", &["cp1252"], 2, "$M fix $F", "iconv -f cp1252 -t utf-8 $F", 2.0),
    ("transcode", &["gbk"], 2, "$M fix $F", "iconv -f gbk -t utf-8 $F", 2.0),
    ("find -c", &["mixed", "russian"], 1, "$M find -c файл $F", "rg -c файл $F", 1.2),
    ("find -c", &["english"], 1, "$M find -c library $F", "rg -c library $F", 1.2),
    ("fix", &["tenth-garbled"], 4, "$M fix $F", PLSFIX, 4.0),
    ("convert", &["utf-16"], 2, "$M convert -f utf-16le $F", "iconv -f utf-16le -t utf-8 $F", 3.0),
    ("convert", &["cp1252"], 2, "$M convert -f cp1252 $F", "iconv -f cp1252 -t utf-8 $F", 3.0),
    ("split", &["mixed"], 1, "$M split --size 100M --prefix $S/ $F", "split -b 100M $F $S/", 1.0),
    ("diff", &["mixed"], 1, "$M diff $F $F", "", 0.0),
    ("dump", &["mixed"], 8, "$M dump $F", "xxd $F", 3.0),
    ("dump colour", &["mixed"], 8, "$M dump --color always $F", "xxd -R always $F", 3.0),
    ("dump --chars", &["mixed"], 64, "$M dump --chars $F", "uniname $F", 15.0),
    ("stats", &["mixed", "english", "russian", "chinese"], 1, "$M stats $F", "wc -m $F", 3.0),
    ("detect folder", &["legacy-tree"], 1, "$M detect --format json $F", CHARDET, 2.0),
    ("detect folder", &["legacy-tree"], 1, "$M detect --format json $F", "chardetng", 2.0),
    ("check folder", &["source-tree"], 1, "$M check $F", r"rg '[\x{202A}-\x{202E}\x{2066}-\x{2069}]' $F", 1.0),
    ("pipe validate", &["mixed"], 1, "cat $F | $M check -e utf-8 --only malformed", "cat $F | isutf8", 0.0),
    ("pipe fix", &["tenth-garbled"], 4, "cat $F | $M fix", "", 0.0),
    ("pipe convert", &["utf-16"], 2, "cat $F | $M convert", "cat $F | iconv -f utf-16le -t utf-8", 0.0),
    ("pipe stats", &["mixed"], 4, "cat $F | $M stats", "cat $F | wc -m", 0.0),
    ("pipe find", &["mixed"], 1, "cat $F | $M find -c файл", "cat $F | rg -c файл", 0.0),
    ("pipe dump", &["mixed"], 8, "cat $F | $M dump", "cat $F | xxd", 0.0),
    ("triage --summary", &["articles.csv", "tenth-garbled"], 1, "$M check --summary $F", "", 0.0),
    ("triage --write-baseline", &["articles.csv"], 1, "$M check --write-baseline $S/known.json $F", "", 0.0),
    ("triage fix", &["articles.csv", "articles.jsonl"], 1, "$M fix $F", "", 0.0),
    ("triage --column", &["articles.csv", "articles.jsonl"], 1, "$M fix --column text $F", "", 0.0),
    ("triage --rejects", &["articles.csv", "articles.jsonl"], 1, "$M fix --rejects $S/rejects $F", "", 0.0),
    ("triage --log", &["articles.csv", "tenth-garbled"], 1, "$M fix --log $S/log $F", "", 0.0),
    ("triage --as sql", &["articles"], 1, "$M fix --as sql $F", "", 0.0),
    ("triage pipe", &["articles.csv", "articles.jsonl"], 1, "cat $F | $M check", "", 0.0),
    ("triage --line-buffered", &["articles"], 1, "cat $F | $M check --line-buffered", "", 0.0),
    ("triage folder", &["legacy-tree"], 1, "$M fix $F -o $S/out", "", 0.0),
    ("any check", &KINDS, 4, "$M check --summary --ignore binary $F", "", 0.0),
    ("any fix", &KINDS, 4, "$M fix $F", "", 0.0),
    ("any detect", &KINDS, 4, "$M detect $F", "", 0.0),
    ("any stats", &KINDS, 4, "$M stats $F", "", 0.0),
    ("cliff check", &awkward::KINDS, 16, "$M check --ignore binary --max 5 $F", "", 0.0),
    ("cliff fix", &awkward::KINDS, 16, "$M fix $F", "", 0.0),
    ("cliff find", &awkward::KINDS, 16, "$M find the $F", "", 0.0),
    ("any dump", &KINDS, 8, "$M dump $F", "", 0.0),
];

const SMALL: [&str; 14] = [
    "dump",
    "dump --chars",
    "check",
    "check --summary --as csv",
    "check --as json",
    "fix --rejects /dev/null --as csv",
    "fix --log /dev/null",
    "detect",
    "stats",
    "find a",
    "fix",
    "convert",
    "split --plan --size 99",
    "diff --text a",
];

#[derive(Parser)]
struct Arguments {
    /// The size of the largest inputs
    #[arg(long, default_value = "1024")]
    mib: usize,
    /// A folder of real text, one file a language, to use instead of shuffled words
    #[arg(long)]
    text: Option<PathBuf>,
    words: Vec<String>,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

fn best_of(runs: usize, mut run: impl FnMut() -> Duration) -> Duration {
    (0..runs).map(|_| run()).min().unwrap()
}

/// The time of a shell command and its peak memory in MiB, or `None` if it could not run.
fn measure(command: &str, input: &Path, scratch: &Path) -> Option<(Duration, f64)> {
    let words: Vec<String> = match command.contains(['|', '<', '\'']) {
        true => ["bash", "-c", command].map(String::from).into(),
        false => command
            .split(' ')
            .map(|word| {
                word.replace("$M", &BINARY)
                    .replace("$F", input.to_str().unwrap())
                    .replace("$S", scratch.to_str().unwrap())
            })
            .collect(),
    };
    let run = |wrapper: &[&str]| {
        let _ = fs::remove_dir_all(scratch);
        fs::create_dir_all(scratch).unwrap();
        let all: Vec<&str> = wrapper
            .iter()
            .copied()
            .chain(words.iter().map(String::as_str))
            .collect();
        let mut process = Command::new(all[0]);
        process
            .args(&all[1..])
            .env("LC_ALL", "C.UTF-8")
            .env("M", &*BINARY)
            .env("F", input)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        let started = Instant::now();
        // Python ends with 1 when a module is missing, and xxd when a flag is; the others do when they find something.
        let may_find = !command.starts_with("python") && !command.starts_with("xxd");
        let status = process.status().ok()?.code()?;
        (status <= i32::from(may_find)).then(|| started.elapsed())
    };
    let report = scratch.with_extension("memory");
    let first = run(&["time", "-q", "-f", "%M", "-o", report.to_str().unwrap()])?;
    let repeats = [(1, 5), (5, 2)]
        .into_iter()
        .find(|&(seconds, _)| first.as_secs() < seconds)
        .map_or(0, |(_, repeats)| repeats);
    let time = (0..repeats)
        .filter_map(|_| run(&[]))
        .fold(first, Duration::min);
    Some((
        time,
        fs::read_to_string(report)
            .unwrap()
            .trim()
            .parse::<f64>()
            .unwrap()
            / 1024.0,
    ))
}

/// Positioned reads on every core and no work: the machine's limit.
fn bare_reads(path: &Path) -> Duration {
    let size = fs::metadata(path).unwrap().len();
    let threads = std::thread::available_parallelism().unwrap().get();
    let read = |first: usize| {
        let mut file = File::open(path).unwrap();
        let mut buffer = vec![0; 256 << 10];
        for offset in (0..size).step_by(buffer.len()).skip(first).step_by(threads) {
            io::Seek::seek(&mut file, io::SeekFrom::Start(offset))
                .and_then(|_| io::Read::read(&mut file, &mut buffer))
                .unwrap();
        }
    };
    best_of(5, || {
        timed(|| {
            std::thread::scope(|scope| {
                (0..threads).for_each(|first| drop(scope.spawn(move || read(first))))
            })
        })
    })
}

/// The library, on each file in a folder of folders.
fn chardetng_on(root: &Path) -> Duration {
    let entries = |folder: &Path| {
        fs::read_dir(folder)
            .unwrap()
            .map(|entry| entry.unwrap().path())
    };
    let detect = |path: PathBuf| {
        let mut detector = chardetng::EncodingDetector::new(chardetng::Iso2022JpDetection::Allow);
        detector.feed(&fs::read(path).unwrap(), true);
        std::hint::black_box(detector.guess(None, chardetng::Utf8Detection::Allow));
    };
    best_of(3, || {
        timed(|| {
            entries(root)
                .flat_map(|folder| entries(&folder))
                .for_each(detect)
        })
    })
}

fn timed(work: impl FnOnce()) -> Duration {
    let started = Instant::now();
    work();
    started.elapsed()
}

fn speed(path: &Path, time: Duration) -> String {
    let size = fs::metadata(path)
        .ok()
        .filter(fs::Metadata::is_file)
        .map(|file| file.len() as f64);
    size.map_or(format!("{:.0} ms", 1e3 * time.as_secs_f64()), |size| {
        format!("{:.0} MB/s", size / time.as_secs_f64() / 1e6)
    })
}

fn main() {
    let arguments = Arguments::parse();
    let corpus = Corpus::new(arguments.text.as_deref());
    let size = arguments.mib << 20;
    let is_wanted = |name: &str| {
        arguments.words.is_empty()
            || arguments
                .words
                .iter()
                .any(|word| name.contains(word.as_str()))
    };
    println!(
        "| Job | Input | mojiscope | Peak MiB | Peer | Its speed | Ratio | Target |\n|{}",
        " --- |".repeat(8)
    );
    for &(name, kinds, part, ours, peer, target) in ROWS {
        for &kind in kinds
            .iter()
            .filter(|kind| is_wanted(&format!("{name} {kind}")))
        {
            let input = match kind {
                "legacy-tree" => corpus.tree(&["cp1252", "cp1251", "gbk"], 4_000),
                "source-tree" => corpus.tree(&["code"], 20_000),
                _ => corpus
                    .packed(kind, size / part)
                    .unwrap_or_else(|| corpus.file(kind, size / part)),
            };
            let (time, memory) = measure(ours, &input, &corpus.scratch()).expect(ours);
            let theirs = match peer {
                "bare reads" => Some(bare_reads(&input)),
                "chardetng" => Some(chardetng_on(&input)),
                "duckdb" => tables::duckdb_on(&input),
                _ => measure(peer, &input, &corpus.scratch()).map(|(time, _)| time),
            };
            let beside = theirs.map_or(" | | |".into(), |theirs| {
                let ratio = theirs.as_secs_f64() / time.as_secs_f64();
                let named = [
                    "plsfix",
                    "chardetng",
                    "chardet",
                    "bare reads",
                    "zstd",
                    "lbzip2",
                    "igzip",
                ]
                .into_iter()
                .find(|name| peer.contains(name));
                let program = named
                    .or(peer
                        .rsplit("| ")
                        .next()
                        .and_then(|last| last.split(' ').next()))
                    .unwrap();
                let verdict = if target == 0.0 {
                    String::new()
                } else {
                    format!("{target}x{}", if ratio < target { ", missed" } else { "" })
                };
                format!(
                    "{program} | {} | {ratio:.2}x | {verdict}",
                    speed(&input, theirs)
                )
            });
            println!(
                "| {name} | {kind} | {} | {memory:.0} | {beside} |",
                speed(&input, time)
            );
        }
    }
    if is_wanted("library") {
        library(&corpus.file("tenth-garbled", size / 4));
    }
    if is_wanted("start-up") {
        start_up(&corpus);
    }
    if is_wanted("containers") {
        tables::report(&corpus, size);
    }
    if is_wanted("inspector") {
        inspector::report(&corpus, size);
    }
}

fn library(path: &Path) {
    let bytes = fs::read(path).unwrap();
    let options = mojiscope::Options::default();
    let calls: [(&str, &dyn Fn()); 5] = [
        ("sequences", &|| {
            _ = std::hint::black_box(
                mojiscope::sequences(&bytes, mojiscope::Encoding::UTF_8)
                    .filter_map(|next| next.char())
                    .max(),
            )
        }),
        ("check", &|| {
            mojiscope::check(&bytes[..], &options, drop).unwrap()
        }),
        ("detect", &|| drop(mojiscope::detect(&bytes[..]).unwrap())),
        ("fix", &|| {
            drop(mojiscope::fix(&bytes[..], io::sink(), &options).unwrap())
        }),
        ("Chunks", &|| {
            mojiscope::Chunks::new(&bytes[..], mojiscope::Encoding::UTF_8, 1 << 16)
                .unwrap()
                .for_each(|chunk| drop(std::hint::black_box(chunk)))
        }),
    ];
    for (name, call) in calls {
        println!(
            "| library `{name}` | tenth-garbled | {} | | | | | |",
            speed(path, best_of(3, || timed(call)))
        );
    }
}

fn start_up(corpus: &Corpus) {
    let run = |arguments: &str, file: Option<&Path>| {
        let mut command = Command::new(&*BINARY);
        command
            .args(arguments.split(' '))
            .args(file)
            .stdout(Stdio::null())
            .stderr(Stdio::null());
        1e3 * best_of(9, || timed(|| drop(command.status()))).as_secs_f64()
    };
    println!(
        "\n| On 1 KB, start-up included | Mixed text | Slowest input | Target |\n| --- | --- | --- | --- |"
    );
    for arguments in SMALL {
        let times = KINDS.map(|kind| (run(arguments, Some(&corpus.file(kind, 1000))), kind));
        let (slowest, kind) = times
            .into_iter()
            .max_by(|a, b| a.0.total_cmp(&b.0))
            .unwrap();
        println!(
            "| `{arguments}` | {:.1} ms | {slowest:.1} ms, {kind} | 5 ms |",
            times[0].0
        );
    }
    println!(
        "| `char é` and `char left arrow` | {:.1} ms | {:.1} ms | 20 ms |",
        run("char é", None),
        run("char left arrow", None)
    );
}
