//! A finding, with its excerpt and preview, and the counts of them.

use std::ops::Range;
use std::sync::Arc;

use super::{Extent, FieldName};
use crate::decode::utf8;
use crate::diagnose::text::line_near;
use crate::diagnose::{Cause, Code, Decoded, Diagnosis, Fault, Repair, Severity, Verdict};
use crate::source::Block;

pub(super) const BYTES_SHOWN: usize = 64;
const PREVIEW: usize = 80;

/// One thing that is wrong with a text: where, why, and what a repair would make of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Where it starts, in bytes from 0.
    pub offset: u64,
    /// Its length in bytes.
    pub length: u64,
    /// The line that it starts on, from 1.
    pub line: u64,
    /// Its column in code points, from 1.
    pub column: u64,
    /// A preview of the repaired text, if there is a repair.
    pub repair: Option<String>,
    pub(crate) cause: Cause,
    pub(crate) bytes: Vec<u8>,
    /// How many faults it merges, and the line of the last.
    pub(crate) spread: (u64, u64),
    pub(crate) field: Option<FieldName>,
    pub(crate) excerpt: Option<Excerpt>,
}

/// The line of a finding's first fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Excerpt {
    pub text: Vec<u8>,
    pub marked: Range<usize>,
    /// The source's bytes for the marked part.
    pub bytes: Vec<u8>,
}

impl Finding {
    /// Its kind.
    pub fn code(&self) -> Code {
        self.cause.code()
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        self.cause.severity()
    }

    /// Its cause, in plain words.
    pub fn message(&self) -> String {
        let (places, last_line) = self.spread;
        let extent = match self.cause {
            Cause::Lost(_) => String::new(),
            Cause::Invisible(_) if places > 1 => {
                format!(" (the first of {places} hidden characters in a row)")
            }
            _ if last_line > self.line => format!(" (lines {} to {last_line})", self.line),
            _ => String::new(),
        };
        format!("{}{extent}", self.cause)
    }

    /// A finding about all of a source.
    pub(super) fn about_source(cause: Cause, head: &Block, length: u64) -> Self {
        let bytes = head.bytes()[..head
            .bytes()
            .len()
            .min(length.min(BYTES_SHOWN as u64) as usize)]
            .to_vec();
        Self {
            offset: 0,
            length,
            line: 1,
            column: 1,
            repair: None,
            cause,
            bytes,
            spread: (1, 1),
            field: None,
            excerpt: None,
        }
    }
}

impl Excerpt {
    /// The line around the start of `span`, which is a range of the text.
    pub fn around(decoded: &Decoded, span: &Range<usize>) -> Self {
        let text = decoded.text();
        let line = line_near(decoded.text(), span.start, 200);
        // A span that is the line's ending must show.
        let to = if span.start < line.end {
            utf8::start_of(text, line.end)
        } else {
            span.end.min(span.start + 3)
        };
        let from = utf8::start_of(text, line.start);
        let marked = span.start..span.end.min(to);
        let bytes = decoded
            .source(decoded.cursor().offsets(marked.clone()))
            .to_vec();
        Self {
            text: text[from..to].to_vec(),
            marked: marked.start - from..marked.end - from,
            bytes,
        }
    }
}

/// What a fault becomes, with the rest of its words so that it can be read.
pub fn preview(diagnosis: &Diagnosis, fault: &Fault) -> Option<String> {
    let text = diagnosis.drafted();
    let Range { start, end } = fault.draft.clone();
    let is_word = |byte: &&u8| byte.is_ascii_alphanumeric();
    let repaired = match fault.repair.as_ref()? {
        Repair::Replace(replacement) => return Some(replacement.clone()),
        _ => {
            &text[start
                - text[..start]
                    .iter()
                    .rev()
                    .take(24)
                    .take_while(is_word)
                    .count()
                ..end + text[end..].iter().take(24).take_while(is_word).count()]
        }
    };
    let repaired = String::from_utf8_lossy(&repaired[..repaired.len().min(4 * PREVIEW + 4)]);
    let unmarked = repaired.trim_start_matches('\u{feff}');
    let first_line = if fault.repair == Some(Repair::Transcode) {
        unmarked.trim_start().split(['\r', '\n']).next()?
    } else {
        &repaired
    };
    Some(first_line.chars().take(PREVIEW).collect())
}

/// A block's diagnosis, as a worker hands it on.
pub struct Checked {
    pub diagnosis: Diagnosis,
    pub extent: Extent,
}

impl Checked {
    pub fn new(block: &Arc<Block>, verdict: &Verdict) -> Self {
        let diagnosis = Diagnosis::new(block, verdict);
        Self {
            extent: Extent::with_records(&diagnosis.decoded, verdict),
            diagnosis,
        }
    }
}

/// How many findings there are of each code and severity.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counts {
    by_code: [u64; Code::ALL.len()],
    by_severity: [u64; 3],
}

impl Counts {
    pub fn add(&mut self, code: Code, severity: Severity, count: u64) {
        self.by_code[code as usize] += count;
        self.by_severity[severity as usize] += count;
    }

    pub fn merge(&mut self, other: &Self) {
        self.by_code
            .iter_mut()
            .zip(other.by_code)
            .for_each(|(count, more)| *count += more);
        self.by_severity
            .iter_mut()
            .zip(other.by_severity)
            .for_each(|(count, more)| *count += more);
    }

    pub fn at(&self, severity: Severity) -> u64 {
        self.by_severity[severity as usize]
    }

    /// Errors and warnings.
    pub fn problems(&self) -> u64 {
        self.at(Severity::Error) + self.at(Severity::Warning)
    }

    /// The codes that occur, with their counts.
    pub fn iter(&self) -> impl Iterator<Item = (Code, u64)> {
        Code::ALL
            .into_iter()
            .zip(self.by_code)
            .filter(|&(_, count)| count > 0)
    }
}
