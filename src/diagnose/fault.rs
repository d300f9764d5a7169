//! One place where something is wrong.

use std::hash::BuildHasher;
use std::ops::Range;
use std::sync::Arc;

use foldhash::fast::FixedState;

use super::cause::{Cause, Reach};
use super::code::Code;
use crate::edit::ChangeSet;
use crate::format::Escapes;
use crate::text::first_non_ascii;

/// A range of a text with its cause. Neighbouring faults with one cause make one finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    /// A block may have a fault in every byte, so each is small, and like faults share their kind.
    start: u32,
    end: u32,
    pub kind: Arc<Kind>,
}

/// What is wrong, wherever that is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kind {
    pub cause: Cause,
    /// `None` unless there is one right answer.
    pub repair: Option<Repair>,
    pub reach: Reach,
}

/// Makes faults that share their kind with a recent one where they can.
#[derive(Default)]
pub struct Kinds {
    /// By hash. Most blocks have no fault, and leave it empty.
    recent: Vec<Option<Arc<Kind>>>,
    /// The slot of the last one, which is the likeliest to come next.
    last: usize,
}

impl Kinds {
    const SLOTS: usize = 512;

    #[inline]
    pub fn fault(&mut self, range: Range<usize>, cause: Cause, replacement: Option<&str>) -> Fault {
        // Byte by byte, since `memcmp` is very slow for the empty string's address on some processors.
        let is_same = |kind: &Kind| {
            kind.cause == cause
                && match (&kind.repair, replacement) {
                    (Some(Repair::Replace(known)), Some(new)) => known.bytes().eq(new.bytes()),
                    (known, new) => known.is_none() && new.is_none(),
                }
        };
        let kind = self.find(&cause, replacement, is_same).unwrap_or_else(|| {
            let repair = replacement.map(|replacement| Repair::Replace(replacement.into()));
            self.keep(Kind::new(cause, repair))
        });
        Fault::of_kind(range, kind)
    }

    pub fn set_repair(&mut self, fault: &mut Fault, repair: Repair) {
        if fault.kind.repair.as_ref() == Some(&repair) {
            return;
        }
        let wanted = Kind {
            cause: fault.kind.cause.clone(),
            repair: Some(repair),
            reach: fault.kind.reach,
        };
        let known = self.find(&wanted.cause, wanted.replacement(), |kind| *kind == wanted);
        fault.kind = known.unwrap_or_else(|| self.keep(wanted));
    }

    /// A recent kind that `is_same` accepts. Either way, the slot for such a kind becomes the last one.
    #[inline]
    fn find(
        &mut self,
        cause: &Cause,
        replacement: Option<&str>,
        is_same: impl Fn(&Kind) -> bool,
    ) -> Option<Arc<Kind>> {
        let in_last_slot = |kinds: &Self| {
            let kind = kinds.recent.get(kinds.last)?.as_ref()?;
            is_same(kind).then(|| Arc::clone(kind))
        };
        in_last_slot(self).or_else(|| {
            self.last = FixedState::default().hash_one((cause, replacement)) as usize % Self::SLOTS;
            in_last_slot(self)
        })
    }

    /// Keeps the `kind` that [`Self::find`] has just missed.
    fn keep(&mut self, kind: Kind) -> Arc<Kind> {
        self.recent.resize(Self::SLOTS, None);
        Arc::clone(self.recent[self.last].insert(Arc::new(kind)))
    }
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
        let repair = replacement.map(Repair::Replace);
        Self::of_kind(range, Arc::new(Kind::new(cause, repair)))
    }

    #[inline]
    pub fn of_kind(range: Range<usize>, kind: Arc<Kind>) -> Self {
        let place = |at: usize| u32::try_from(at).expect("a block is far shorter than 4 GiB");
        Self {
            start: place(range.start),
            end: place(range.end),
            kind,
        }
    }

    #[inline]
    pub fn start(&self) -> usize {
        self.start as usize
    }

    #[inline]
    pub fn end(&self) -> usize {
        self.end as usize
    }

    #[inline]
    pub fn range(&self) -> Range<usize> {
        self.start()..self.end()
    }

    pub fn move_to(&mut self, range: Range<usize>) {
        *self = Self::of_kind(range, Arc::clone(&self.kind));
    }

    /// The parts of it that are wrong. The ASCII within garbled or foreign text is as it should be.
    pub fn bad_parts<'a>(&self, text: &'a [u8]) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let Range { start: mut at, end } = self.range();
        let mut in_ascii = Vec::new();
        match self.kind.cause {
            // No byte is worse than another.
            Cause::WrongEncoding(encoding) if !encoding.keeps_ascii() => at = end,
            _ if self.kind.cause.code() == Code::WrongEncoding || !text[at..end].is_ascii() => {}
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
        let Range { start, end } = self.range();
        let mut runs = ChangeSet::default();
        if self.kind.cause.code() != Code::Escaped {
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
}

impl Kind {
    pub fn new(cause: Cause, repair: Option<Repair>) -> Self {
        Self {
            reach: cause.reach(),
            cause,
            repair,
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

/// Adds `more` to `faults`, in whichever list is longer. It may take megabytes, and is not copied.
pub fn append(faults: &mut Vec<Fault>, mut more: Vec<Fault>) {
    if more.len() > faults.len() {
        more.splice(..0, faults.drain(..));
        *faults = more;
    } else {
        faults.append(&mut more);
    }
}
