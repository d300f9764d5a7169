//! The right answer for each real file.
//!
//! `labels.tsv` gives the encoding of each file that is not UTF-8, with the evidence; `read` there means
//! model-labelled from a few of its lines. `other` is an encoding that mojiscope lacks, and `damaged` a file with real
//! or quoted mojibake, which is not scored. Without a label, valid UTF-8 and known binary formats must stay as they are.

use std::collections::HashMap;
use std::path::Path;
use std::sync::LazyLock;

const BINARY: [&str; 13] = [
    "bcmap", "bmp", "elc", "gif", "ico", "jpg", "mo", "pbm", "png", "psf", "psfu", "pyc", "tfm",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    Utf8,
    Binary,
    Unsupported,
    Legacy(&'static str),
}

static LABELS: LazyLock<HashMap<&Path, &str>> = LazyLock::new(|| {
    let label = |row: &'static str| {
        let mut fields = row.split('\t');
        Some((Path::new(fields.next()?), fields.next()?))
    };
    include_str!("labels.tsv")
        .lines()
        .skip(1)
        .filter_map(label)
        .collect()
});

/// `path` starts with its package's folder.
pub fn answer_for(path: &Path, bytes: &[u8]) -> Option<Answer> {
    let extension = path.extension().unwrap_or_default();
    let is_binary = BINARY.iter().any(|known| extension == *known) || bytes.starts_with(&[0; 3]);
    match LABELS.get(path).copied() {
        Some("damaged") => None,
        Some("other") => Some(Answer::Unsupported),
        Some(encoding) => Some(Answer::Legacy(encoding)),
        None if is_binary => Some(Answer::Binary),
        None => str::from_utf8(bytes).is_ok().then_some(Answer::Utf8),
    }
}

/// The lines without their ASCII, so that a rewritten label makes no difference.
pub fn essence(text: &str) -> String {
    text.replace(|c: char| c.is_ascii() && c != '\n' || c == '\u{feff}', "")
}
