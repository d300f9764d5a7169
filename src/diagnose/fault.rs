//! One place where something is wrong.

use std::ops::Range;

use super::cause::{Cause, Reach};
use super::code::Code;

/// A range of a text with its cause. Neighbouring faults with one cause make one finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub range: Range<usize>,
    pub cause: Cause,
    /// `None` unless there is one right answer.
    pub repair: Option<Repair>,
    pub reach: Reach,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Repair {
    /// Write its region as UTF-8.
    Transcode,
    Replace(String),
    /// It lies in what another repair writes, and takes this replacement once that one is made.
    Nested(String),
}

impl Fault {
    pub fn new(range: Range<usize>, cause: Cause, replacement: Option<String>) -> Self {
        Self {
            range,
            reach: cause.reach(),
            cause,
            repair: replacement.map(Repair::Replace),
        }
    }

    /// The parts of it that are wrong. The ASCII within garbled or foreign text is as it should be.
    pub fn bad_parts<'a>(&self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let Range { start: mut at, end } = self.range;
        let is_all_ascii = text[at..end].is_ascii();
        if matches!(self.cause, Cause::WrongEncoding(encoding) if !encoding.keeps_ascii()) {
            // No byte is worse than another.
            at = end;
        }
        let is_bad = move |byte: &&u8| is_all_ascii || !byte.is_ascii();
        let is_of_a_region = self.cause.code() == Code::WrongEncoding;
        std::iter::from_fn(move || {
            if is_all_ascii && is_of_a_region {
                return None;
            }
            let start = at + text[at..end].iter().position(|byte| is_bad(&byte))?;
            at = start + text[start..end].iter().take_while(is_bad).count();
            Some(start..at)
        })
    }

    /// What its repair writes, unless that is a transcoding.
    pub fn replacement(&self) -> Option<&str> {
        match self.repair.as_ref()? {
            Repair::Replace(replacement) | Repair::Nested(replacement) => Some(replacement),
            Repair::Transcode => None,
        }
    }
}
