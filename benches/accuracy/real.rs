//! Files that nobody damaged for the test.
//!
//! `labels.tsv` gives the encoding of each file that is not UTF-8, with the evidence; `read` there means
//! model-labelled from a few of its lines. `other` is an encoding that mojiscope lacks, and `damaged` a file with real
//! or quoted mojibake, which is not scored. Without a label, valid UTF-8 and known binary formats must stay as they are.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::{Path, PathBuf};

use anyhow::Result;

use crate::Tally;
use crate::codec::Codec;
use crate::packages::files_under;
use crate::tool::Tool;

const BINARY: [&str; 13] = [
    "bcmap", "bmp", "elc", "gif", "ico", "jpg", "mo", "pbm", "png", "psf", "psfu", "pyc", "tfm",
];

#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Utf8,
    Binary,
    Unsupported,
    Legacy(&'static str),
}

pub fn score(tool: &Tool, packages: &[PathBuf], tally: &mut Tally) -> Result<()> {
    let rows = include_str!("labels.tsv").lines().skip(1);
    let labels: HashMap<&Path, &str> = rows
        .filter_map(|row| {
            let mut fields = row.split('\t');
            Some((Path::new(fields.next()?), fields.next()?))
        })
        .collect();
    let hasher = RandomState::new();
    let mut seen = HashSet::new();
    for package in packages {
        let root = package.parent().unwrap_or(package);
        let flagged = tool.check(package)?;
        let mut paths = Vec::new();
        let mut answers = Vec::new();
        for path in files_under(package)? {
            let bytes = fs::read(&path)?;
            let label = labels.get(path.strip_prefix(root)?).copied();
            let Some(answer) = answer_for(&path, &bytes, label) else {
                continue;
            };
            if !seen.insert(hasher.hash_one(&bytes)) {
                continue;
            }
            if let (Answer::Utf8, Some(flagged)) = (answer, &flagged) {
                let outcome = flagged.get(&path).copied().unwrap_or("right");
                tally.add("real: check on UTF-8 and ASCII", outcome, || {
                    path.display().to_string()
                });
            }
            if !bytes.is_ascii() || label.is_some() {
                paths.push(path);
                answers.push(answer);
            }
        }
        for ((path, answer), fixed) in paths.iter().zip(answers).zip(tool.fix(&paths)?) {
            let row = match answer {
                Answer::Utf8 => "real: UTF-8",
                Answer::Binary => "real: binary",
                Answer::Unsupported => "real: an encoding that mojiscope lacks",
                Answer::Legacy(_) => "real: legacy",
            };
            let outcome = outcome(&fs::read(path)?, &fixed, answer);
            tally.add(row, outcome, || path.display().to_string());
        }
    }
    Ok(())
}

fn answer_for(path: &Path, bytes: &[u8], label: Option<&'static str>) -> Option<Answer> {
    let extension = path.extension().unwrap_or_default();
    let is_binary = BINARY.iter().any(|known| extension == *known) || bytes.starts_with(&[0; 3]);
    match label {
        Some("damaged") => None,
        Some("other") => Some(Answer::Unsupported),
        Some(encoding) => Some(Answer::Legacy(encoding)),
        None if is_binary => Some(Answer::Binary),
        None => str::from_utf8(bytes).is_ok().then_some(Answer::Utf8),
    }
}

fn outcome(bytes: &[u8], fixed: &[u8], answer: Answer) -> &'static str {
    let Answer::Legacy(label) = answer else {
        return if fixed == bytes { "right" } else { "wrong" };
    };
    let right = Codec::named(label).decode(bytes).map(|text| essence(&text));
    if fixed == bytes {
        "declined"
    } else if right.is_some() && str::from_utf8(fixed).ok().map(essence) == right {
        "right"
    } else {
        "wrong"
    }
}

/// The lines without their ASCII, so that a rewritten label makes no difference.
fn essence(text: &str) -> String {
    text.replace(|c: char| c.is_ascii() && c != '\n' || c == '\u{feff}', "")
}
