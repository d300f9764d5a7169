//! One block to its faults.
//!
//! Faults do not pile up on one cause, because the work goes in three stages, each reading what the last one made:
//!
//! 1. [`Decoded`] settles the encoding of each region and gives the block's *text*.
//! 2. Byte accidents and mojibake are undone, which gives the *draft*.
//! 3. The other rules read the draft.

mod cause;
mod code;
mod decoded;
mod draft;
pub mod encoding;
mod format;
pub mod mojibake;
mod policy;
mod rules;
pub mod syntax;
pub mod text;
mod verdict;

use std::ops::Range;
use std::sync::Arc;

pub use cause::{Accident, Cause, Loss, Reach};
pub use code::{Code, Codes, Severity};
pub use decoded::{Cursor, Decoded};
pub use draft::Draft;
pub use policy::{Assumption, Policy};
pub use rules::{Ending, Endings, Forms};
pub use verdict::{Verdict, WholeFile};

use crate::kernel::{self, Depth, Marks};
use crate::source::Block;

/// What a rule reports: a range of the text that it read, and what should stand there if there is one right answer.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Spot {
    range: Range<usize>,
    cause: Cause,
    replacement: Option<String>,
}

/// One place where something is wrong. Neighbouring faults with one cause make one finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// Where it lies in the text.
    pub text: Range<usize>,
    /// Where it lies in the draft.
    pub draft: Range<usize>,
    pub cause: Cause,
    pub repair: Option<Repair>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Repair {
    /// Write its region as UTF-8.
    Transcode,
    /// The draft holds the repair already.
    Drafted,
    Replace(String),
}

impl Fault {
    /// Whether something is still wrong once its repair is applied.
    pub fn outlives_repair(&self) -> bool {
        self.repair.is_none() || matches!(self.cause, Cause::Mojibake { lossy: true, .. })
    }
}

pub struct Diagnosis {
    pub decoded: Decoded,
    pub draft: Draft,
    /// In order. Plain malformed sequences are not among them: a block may hold too many to list.
    explained: Vec<Fault>,
    malformed: Marks,
}

impl Diagnosis {
    pub fn new(block: &Arc<Block>, verdict: &Verdict) -> Self {
        let decoded = Decoded::new(block, verdict);
        let policy = &verdict.policy;
        let text = decoded.text();
        let sweep = &decoded.sweep;
        let is_text = verdict.obstacle.is_none();
        let judges_text = is_text && policy.judges_text();

        let mut undone = if judges_text {
            mojibake::find(&decoded, verdict)
        } else {
            Vec::new()
        };
        let is_valid = std::cell::LazyCell::new(|| sweep.malformed.is_empty());
        let is_in_text = |spot: &Spot| *is_valid || !format::is_amid_binary(text, spot.range.start);
        undone.retain(is_in_text);
        let mut malformed = if policy.codes.has(Code::Malformed) {
            sweep.malformed.clone()
        } else {
            Marks::default()
        };
        if is_text && policy.codes != Codes::NONE && !policy.lists_sequences_only() {
            let mut accidents = rules::accidents(text, &sweep.malformed);
            accidents.retain(is_in_text);
            accidents
                .iter()
                .for_each(|accident| malformed.remove(accident.range.clone()));
            undone.extend(accidents);
        }
        let (draft, mut faults) = Draft::new(text, undone);

        let mut spots = Vec::new();
        if judges_text {
            let redone = draft
                .is_changed()
                .then(|| kernel::sweep(draft.text(text), Depth::Suspects));
            spots = rules::on_text(
                draft.text(text),
                redone.as_ref().unwrap_or(sweep),
                &decoded,
                &draft,
                verdict,
            );
        }
        if is_text && block.offset == 0 {
            spots.extend(encoding::declaration::check(draft.text(text), verdict));
        }
        faults.extend(spots.into_iter().map(|spot| draft.fault(spot)));
        faults.extend(encoding::faults(&decoded, &draft));
        faults.retain(|fault| policy.codes.has(fault.cause.code()));
        faults.sort_by_key(|fault| (fault.text.start, fault.cause.code()));
        Self {
            decoded,
            draft,
            explained: faults,
            malformed,
        }
    }

    /// The text with accidents and mojibake undone.
    pub fn drafted(&self) -> &[u8] {
        self.draft.text(self.decoded.text())
    }

    /// The faults but for plain malformed sequences, and the number of those.
    pub fn explained(&self) -> (&[Fault], usize) {
        (&self.explained, self.malformed.count())
    }

    /// Every fault, in order.
    pub fn faults(&self) -> impl Iterator<Item = Fault> {
        self.faults_from(0)
    }

    /// The faults that end after the place `start`, in order.
    pub fn faults_from(&self, start: usize) -> impl Iterator<Item = Fault> {
        let mut explained = self
            .explained
            .iter()
            .filter(move |fault| fault.text.end > start)
            .peekable();
        let mut marks = self.malformed.from(start).peekable();
        let mut cursor = self.decoded.cursor();
        std::iter::from_fn(move || {
            if let Some(fault) =
                explained.next_if(|fault| marks.peek().is_none_or(|&mark| fault.text.start <= mark))
            {
                return Some(fault.clone());
            }
            self.malformed_at(marks.next()?, &mut cursor)
        })
    }

    fn malformed_at(&self, at: usize, cursor: &mut Cursor) -> Option<Fault> {
        let text = at..at + crate::decode::utf8::first(&self.decoded.text()[at..]).0;
        Some(Fault {
            draft: self.draft.range_of(&text),
            text,
            cause: Cause::Malformed(cursor.sequence(at)?),
            repair: None,
        })
    }

    /// The first plain malformed sequence at or after the place `start`.
    pub fn malformed_from(&self, start: usize) -> Option<Fault> {
        self.malformed_at(
            self.malformed.from(start).next()?,
            &mut self.decoded.cursor(),
        )
    }

    /// The last plain malformed sequence before the place `end`.
    pub fn malformed_before(&self, end: usize) -> Option<Fault> {
        self.malformed_at(self.malformed.last_before(end)?, &mut self.decoded.cursor())
    }

    pub fn has_malformed_in(&self, range: Range<usize>) -> bool {
        self.malformed
            .from(range.start)
            .next()
            .is_some_and(|at| at < range.end)
    }

    /// What `fault` becomes when repaired.
    pub fn repaired<'a>(&'a self, fault: &'a Fault) -> Option<&'a [u8]> {
        Some(match fault.repair.as_ref()? {
            Repair::Replace(replacement) => replacement.as_bytes(),
            Repair::Transcode | Repair::Drafted => &self.drafted()[fault.draft.clone()],
        })
    }
}
