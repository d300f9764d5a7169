//! `check` on containers: its speed beside DuckDB's, and its memory at one size and at ten times that.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::corpus::Corpus;
use crate::measure;

fn python(arguments: &[&str]) -> Option<String> {
    let output = Command::new("python3")
        .args(["-c", include_str!("tables.py")])
        .args(arguments)
        .output()
        .ok()?;
    output
        .status
        .success()
        .then(|| String::from_utf8_lossy(&output.stdout).trim().into())
}

/// Puts `times` copies of `text` into the container at `path`.
fn write(kind: &str, path: &Path, text: &Path, times: usize) -> Option<()> {
    let [path, text] = [path, text].map(|path| path.to_str().unwrap());
    if kind != "tar.zst" {
        return python(&[kind, path, text, &times.to_string()]).map(drop);
    }
    let mut archive = tar::Builder::new(
        zstd::Encoder::new(fs::File::create(path).ok()?, 1)
            .ok()?
            .auto_finish(),
    );
    (0..times).try_for_each(|number| {
        archive
            .append_path_with_name(text, format!("{number}.txt"))
            .ok()
    })
}

/// The time that DuckDB takes to read the column `text`, without its start-up.
pub fn duckdb_on(path: &Path) -> Option<Duration> {
    let time = |_| {
        python(&["duckdb", path.to_str()?])?
            .parse()
            .ok()
            .map(Duration::from_secs_f64)
    };
    (0..3).filter_map(time).min()
}

pub fn report(corpus: &Corpus, size: usize) {
    let text = corpus.file("mixed", size / 10);
    let length = text.metadata().unwrap().len() as f64;
    println!(
        "\n| `check` on | Text | Time | Peak MiB | DuckDB | Ratio |\n| --- | --- | --- | --- | --- | --- |"
    );
    for kind in ["parquet", "db", "tar.zst"] {
        for times in [1, 10] {
            let folder = tempfile::tempdir().unwrap();
            let path = folder.path().join(format!("a.{kind}"));
            let measured = write(kind, &path, &text, times)
                .and_then(|()| measure("$M check $F", &path, &corpus.scratch()));
            let Some((time, memory)) = measured else {
                println!("| {kind} | needs Python with pyarrow and duckdb | | | | |");
                break;
            };
            let theirs = if kind == "parquet" {
                duckdb_on(&path)
            } else {
                None
            };
            let seconds = time.as_secs_f64();
            let beside = theirs
                .map(|theirs| theirs.as_secs_f64())
                .map_or("|".into(), |theirs| {
                    format!("{theirs:.2} s | {:.2}x", theirs / seconds)
                });
            println!(
                "| {kind} | {:.0} MiB | {seconds:.2} s | {memory:.0} | {beside} |",
                length * times as f64 / f64::from(1 << 20)
            );
        }
    }
}
