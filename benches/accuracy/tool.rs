//! The program under test, run as a user runs it.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::thread;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

/// Reads pairs of paths from a file, and writes the first of each, repaired, to the second.
const PEER: &str = r#"
import sys, chardet, ftfy
names = open(sys.argv[1], encoding="utf-8").read().splitlines()
for source, target in zip(names[::2], names[1::2]):
    data = open(source, "rb").read()
    try:
        text = data.decode()
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        encoding = chardet.detect(data)["encoding"]
        text = encoding and data.decode(encoding, "replace")
    if text is not None:
        data = "\n".join(map(ftfy.fix_encoding, text.split("\n"))).encode("utf-8", "replace")
    open(target, "wb").write(data)
"#;

pub enum Tool {
    Mojiscope(PathBuf),
    /// chardet followed by ftfy's `fix_encoding`.
    Peer,
}

impl Tool {
    /// What it makes of each file, in order.
    pub fn fix(&self, files: &[PathBuf]) -> Result<Vec<Vec<u8>>> {
        let share = files.len().div_ceil(thread::available_parallelism()?.get());
        thread::scope(|scope| {
            let work = |part| {
                scope.spawn(move || match self {
                    Self::Mojiscope(binary) => fix_with_mojiscope(binary, part),
                    Self::Peer => fix_with_peer(part),
                })
            };
            let workers: Vec<_> = files.chunks(share.max(1)).map(work).collect();
            let mut outputs = Vec::new();
            for worker in workers {
                outputs.extend(worker.join().expect("a worker panicked")?);
            }
            Ok(outputs)
        })
    }

    /// For each file under `folder` that has an error or a warning, the worse of the two. The peer does not check.
    pub fn check(&self, folder: &Path) -> Result<Option<HashMap<PathBuf, &'static str>>> {
        let Self::Mojiscope(binary) = self else {
            return Ok(None);
        };
        let arguments = ["check", "--no-ignore", "--format", "json"];
        let done = Command::new(binary).args(arguments).arg(folder).output()?;
        ensure!(
            matches!(done.status.code(), Some(0 | 1)),
            "check failed on {folder:?}"
        );
        let mut worst = HashMap::new();
        for row in serde_json::Deserializer::from_slice(&done.stdout).into_iter::<Value>() {
            let row = row?;
            let path = PathBuf::from(row["path"].as_str().unwrap_or_default());
            if row["severity"] == "error" {
                worst.insert(path, "error");
            } else if row["severity"] == "warning" {
                worst.entry(path).or_insert("warning");
            }
        }
        Ok(Some(worst))
    }
}

fn fix_with_mojiscope(binary: &Path, files: &[PathBuf]) -> Result<Vec<Vec<u8>>> {
    let fix = |file: &PathBuf| {
        let mut command = Command::new(binary);
        let done = command
            .arg("fix")
            .arg(file)
            .stderr(Stdio::null())
            .output()?;
        ensure!(
            matches!(done.status.code(), Some(0 | 1)),
            "fix failed on {file:?}"
        );
        Ok(done.stdout)
    };
    files.iter().map(fix).collect()
}

fn fix_with_peer(files: &[PathBuf]) -> Result<Vec<Vec<u8>>> {
    let scratch = tempfile::tempdir()?;
    let target = |number: usize| scratch.path().join(number.to_string());
    let mut list = String::new();
    for (number, file) in files.iter().enumerate() {
        list += &format!("{}\n{}\n", file.display(), target(number).display());
    }
    let list_path = scratch.path().join("list");
    fs::write(&list_path, list)?;
    let status = Command::new("python3")
        .args(["-c", PEER])
        .arg(list_path)
        .status()?;
    ensure!(status.success(), "the peer failed");
    let read = |number| fs::read(target(number)).context("the peer wrote nothing");
    (0..files.len()).map(read).collect()
}
