//! Files that nobody damaged for the test.

use std::collections::HashSet;
use std::fs;
use std::hash::{BuildHasher, RandomState};
use std::path::PathBuf;

use anyhow::Result;

use crate::Tally;
use crate::codec::Codec;
use crate::labels::{Answer, answer_for, essence};
use crate::packages::files_under;
use crate::tool::Tool;

pub fn score(tool: &Tool, packages: &[PathBuf], tally: &mut Tally) -> Result<()> {
    let hasher = RandomState::new();
    let mut seen = HashSet::new();
    for package in packages {
        let root = package.parent().unwrap_or(package);
        let flagged = tool.check(package)?;
        let mut paths = Vec::new();
        let mut answers = Vec::new();
        for path in files_under(package)? {
            let bytes = fs::read(&path)?;
            let Some(answer) = answer_for(path.strip_prefix(root)?, &bytes) else {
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
            if !bytes.is_ascii() || matches!(answer, Answer::Legacy(_)) {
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
