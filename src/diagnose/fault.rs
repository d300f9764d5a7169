//! One place where something is wrong.

use std::ops::Range;

use super::cause::{Cause, Reach};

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

    /// What its repair writes, unless that is a transcoding.
    pub fn replacement(&self) -> Option<&str> {
        match self.repair.as_ref()? {
            Repair::Replace(replacement) | Repair::Nested(replacement) => Some(replacement),
            Repair::Transcode => None,
        }
    }
}
