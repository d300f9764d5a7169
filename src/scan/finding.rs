//! A finding, with its excerpt and preview, and the counts of them.

use std::ops::Range;

use super::{Extent, Turn};
use crate::decode::utf8;
use crate::diagnose::search::Chain;
use crate::diagnose::{Cause, Code, Decoded, Diagnosis, Fault, Repair, Severity};
use crate::format::{Field, State};
use crate::source::Block;
use crate::text::line_near;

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
    pub(crate) places: u64,
    /// Its faults lie all over, with sound text between them.
    pub(crate) is_habit: bool,
    /// It is in the name of the source, not in its contents.
    pub(crate) is_in_name: bool,
    /// The line of the last fault that it stands for.
    pub(crate) last_line: u64,
    pub(crate) field: Option<Field>,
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

    /// Why it is a fault.
    pub fn cause(&self) -> &Cause {
        &self.cause
    }

    /// For mojibake, the wrong decodings that made it.
    pub fn chain(&self) -> Option<Chain> {
        match self.cause {
            Cause::Mojibake { chain, .. } | Cause::ProbableMojibake { chain, .. } => Some(chain),
            _ => None,
        }
    }

    /// The cell or the JSON value that it starts in.
    pub fn field(&self) -> Option<&Field> {
        self.field.as_ref()
    }

    /// How many faults it stands for. Neighbours with one cause make one finding.
    pub fn places(&self) -> u64 {
        self.places
    }

    /// Its cause, in plain words.
    pub fn message(&self) -> String {
        let Self {
            places, last_line, ..
        } = *self;
        let extent = match self.cause {
            _ if self.is_habit && places > 1 => {
                format!(" ({places} times, up to line {last_line})")
            }
            Cause::Lost(_) => String::new(),
            Cause::Invisible(_) if places > 1 => {
                format!(" (the first of {places} hidden characters in a row)")
            }
            _ if last_line > self.line => format!(" (lines {} to {last_line})", self.line),
            _ => String::new(),
        };
        let place = if self.is_in_name { "in its name: " } else { "" };
        format!("{place}{}{extent}", self.cause)
    }

    /// A finding about all of a source.
    pub(crate) fn about_source(cause: Cause, head: &Block, length: u64) -> Self {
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
            places: 1,
            is_habit: false,
            is_in_name: false,
            last_line: 1,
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

/// What a fault becomes. Text is shown with the rest of its words, so that it can be read.
pub fn preview(diagnosis: &Diagnosis, fault: &Fault) -> Option<String> {
    let repair = fault.kind.repair.as_ref()?;
    let is_text = matches!(
        fault.kind.cause,
        Cause::Mojibake { .. } | Cause::Accident(_)
    );
    if !is_text && let Some(replacement) = fault.kind.replacement() {
        return Some(replacement.into());
    }
    let text = diagnosis.decoded.text();
    let Range { start, end } = fault.range();
    let is_word = |byte: &&u8| byte.is_ascii_alphanumeric();
    let from = start
        - text[..start]
            .iter()
            .rev()
            .take(24)
            .take_while(is_word)
            .count();
    let to = end + text[end..].iter().take(24).take_while(is_word).count();
    let repaired = diagnosis.drafted(
        from..if is_text {
            to
        } else {
            to.min(from + 64 * PREVIEW)
        },
    );
    let repaired = String::from_utf8_lossy(&repaired[..repaired.len().min(4 * PREVIEW + 4)]);
    let shown = match repair {
        Repair::Transcode => repaired
            .trim_start_matches('\u{feff}')
            .trim_start()
            .split(['\r', '\n'])
            .next()?,
        _ => &repaired,
    };
    Some(shown.chars().take(PREVIEW).collect())
}

/// A block's diagnosis, as a worker hands it on.
pub struct Checked {
    pub diagnosis: Diagnosis,
    pub extent: Extent,
    /// The state that the next block starts in.
    pub exit: State,
}

impl Checked {
    pub fn new(turn: &Turn) -> Self {
        let (decoded, exit) = turn.decode_with_fields();
        let extent = Extent::of(&decoded, turn.verdict);
        let diagnosis = Diagnosis::new(decoded, turn.verdict);
        turn.weigh(&diagnosis);
        Self {
            diagnosis,
            extent,
            exit,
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

    pub fn total(&self) -> u64 {
        self.by_severity.iter().sum()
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
