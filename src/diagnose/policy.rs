//! What the user has said about a source.

use std::fmt;
use std::ops::Range;
use std::str::FromStr;

use super::code::{Code, Codes};
use super::search::Chain;
use crate::decode::{Encoding, UnknownEncoding};
use crate::format::{Format, hindrance_by_name};
use crate::source::{Input, Table};

/// How to read a source, and what to look for in it. The default detects everything and looks for every fault.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Policy {
    pub(crate) assumption: Assumption,
    /// `None` leaves it to the source's name, or else to its start.
    pub(crate) format: Option<Format>,
    /// The findings to look for.
    pub(crate) codes: Codes,
    /// Mojibake to undo wherever it can be undone, however doubtful, within these offsets.
    pub(crate) undo: Vec<(Range<u64>, Chain)>,
    /// The codes that are neither reported nor repaired, and the characters that are never a fault.
    pub(crate) ignored: Codes,
    pub(crate) allowed: Vec<char>,
    pub(crate) table: Option<Table>,
    /// Why its name says that it must keep its encoding.
    pub(crate) hindrance: Option<&'static str>,
    /// A stream's lines are answered as they come.
    pub(crate) is_live: bool,
    /// `None` for all cores.
    pub(crate) threads: Option<usize>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Assumption {
    #[default]
    Detect,
    Exactly(Encoding),
    /// `utf-16` or `utf-32` with no byte order: a byte order mark decides, and without one it is this.
    ByBom(Encoding),
    /// A mixed file: UTF-8 where that fits, and this encoding for the rest.
    Utf8Or(Encoding),
}

impl Default for Policy {
    fn default() -> Self {
        Self {
            assumption: Assumption::Detect,
            format: None,
            codes: Codes::ALL,
            undo: Vec::new(),
            ignored: Codes::NONE,
            allowed: Vec::new(),
            table: None,
            hindrance: None,
            is_live: false,
            threads: None,
        }
    }
}

impl Policy {
    /// Reads in this encoding instead of detecting it.
    pub fn encoding(self, encoding: Encoding) -> Self {
        Self {
            assumption: Assumption::Exactly(encoding),
            ..self
        }
    }

    /// Reads in this format, whatever the source's name and start suggest.
    pub fn format(self, format: Format) -> Self {
        Self {
            format: Some(format),
            ..self
        }
    }

    /// Looks only for findings with these codes.
    pub fn only(self, codes: &[Code]) -> Self {
        Self {
            codes: Codes::of(codes),
            ..self
        }
    }

    /// Undoes this mojibake wherever it fits, however doubtful.
    pub fn undo(mut self, chain: Chain) -> Self {
        self.undo.push((0..u64::MAX, chain));
        self
    }

    /// Uses this many threads instead of all cores.
    pub fn threads(self, threads: usize) -> Self {
        Self {
            threads: Some(threads.max(1)),
            ..self
        }
    }

    /// With what `input` tells of its own format, unless that has been named.
    pub(crate) fn for_input(mut self, input: &Input) -> Self {
        // A conversion is to an encoding that the user has chosen.
        if self.format.is_none() && self.codes.has(Code::WrongEncoding) {
            self.hindrance = self
                .hindrance
                .or(input.path.as_deref().and_then(hindrance_by_name));
        }
        let by_name = input.path.as_deref().and_then(Format::of_path);
        self.format = self.format.or(input.table.map(|_| Format::Csv)).or(by_name);
        self.table = self
            .table
            .or(input.table)
            .filter(|_| self.format == Some(Format::Csv));
        self
    }

    /// Whether the job is to list each malformed sequence, with no guess at how it came about.
    pub(super) fn lists_sequences_only(&self) -> bool {
        matches!(self.assumption, Assumption::Exactly(_)) && self.codes == Code::Malformed.into()
    }

    /// Whether any rule that reads well-formed text is wanted.
    pub(super) fn judges_text(&self) -> bool {
        let about_bytes = [
            Code::Malformed,
            Code::WrongEncoding,
            Code::Declaration,
            Code::Compressed,
            Code::Binary,
        ];
        self.codes.without(Codes::of(&about_bytes)) != Codes::NONE
    }
}

impl fmt::Display for Assumption {
    /// As `-e` takes it.
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Detect => f.write_str("detected"),
            Self::Exactly(encoding) => write!(
                f,
                "{encoding}{}",
                if encoding.has_stray_cr() { "-CRLF" } else { "" }
            ),
            Self::ByBom(encoding) => write!(f, "UTF-{}", 8 * encoding.unit()),
            Self::Utf8Or(encoding) => write!(f, "utf-8+{encoding}"),
        }
    }
}

impl FromStr for Assumption {
    type Err = UnknownEncoding;

    fn from_str(text: &str) -> Result<Self, UnknownEncoding> {
        match text.split_once('+') {
            Some((first, rest)) if first.parse() == Ok(Encoding::UTF_8) => {
                rest.parse().map(Self::Utf8Or)
            }
            _ => {
                let encoding: Encoding = text.parse()?;
                let names_no_order = encoding.is_wide()
                    && ["16", "32", "2", "4"]
                        .iter()
                        .any(|width| text.ends_with(width));
                Ok(if names_no_order {
                    Self::ByBom(encoding)
                } else {
                    Self::Exactly(encoding)
                })
            }
        }
    }
}
