//! One place where something is wrong.

use std::ops::Range;

use super::cause::{Cause, Reach};
use super::code::Code;
use crate::edit::ChangeSet;
use crate::format::Escapes;
use crate::text::first_non_ascii;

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
        let mut in_ascii = Vec::new();
        match self.cause {
            // No byte is worse than another.
            Cause::WrongEncoding(encoding) if !encoding.keeps_ascii() => at = end,
            _ if self.cause.code() == Code::WrongEncoding || !text[at..end].is_ascii() => {}
            _ => in_ascii = self.escapes_in(text),
        }
        let non_ascii = std::iter::from_fn(move || {
            let start = at + first_non_ascii(&text[at..end])?;
            at = start
                + text[start..end]
                    .iter()
                    .take_while(|byte| !byte.is_ascii())
                    .count();
            Some(start..at)
        });
        in_ascii.into_iter().chain(non_ascii)
    }

    /// The runs of escapes that spell a fault which is all ASCII, or else all of it.
    fn escapes_in(&self, text: &[u8]) -> Vec<Range<usize>> {
        let Range { start, end } = self.range;
        let mut runs = ChangeSet::default();
        if self.cause.code() != Code::Escaped {
            let first_that_fits = [Escapes::Json, Escapes::Entities, Escapes::Percent]
                .into_iter()
                .map(|escapes| escapes.changes(&text[start..end]))
                .find(|changes| !changes.is_empty());
            for (range, _) in first_that_fits.unwrap_or_default().iter() {
                runs.replace_on(range, b"");
            }
        }
        if runs.is_empty() {
            return Vec::from_iter((start < end).then_some(start..end));
        }
        runs.iter()
            .map(|(run, _)| start + run.start..start + run.end)
            .collect()
    }

    /// What its repair writes, unless that is a transcoding.
    pub fn replacement(&self) -> Option<&str> {
        match self.repair.as_ref()? {
            Repair::Replace(replacement) | Repair::Nested(replacement) => Some(replacement),
            Repair::Transcode => None,
        }
    }
}
