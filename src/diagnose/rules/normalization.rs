//! Composed and decomposed forms in one file. Either form alone is correct text.

use std::cell::OnceCell;

use super::Suspect;
use crate::decode::utf8;
use crate::diagnose::cause::Cause;
use crate::diagnose::fault::Fault;
use crate::diagnose::verdict::Verdict;
use crate::text::{Forms, decomposed_at, first_composed};
use crate::unicode::normalize::combines;

pub struct Mixing<'a> {
    text: &'a [u8],
    verdict: &'a Verdict,
    is_whole: bool,
    composed_here: OnceCell<Option<usize>>,
    decomposed_here: bool,
}

impl<'a> Mixing<'a> {
    pub fn new(text: &'a [u8], is_whole: bool, verdict: &'a Verdict) -> Self {
        Self {
            text,
            verdict,
            is_whole,
            composed_here: OnceCell::new(),
            decomposed_here: false,
        }
    }

    fn composed_here(&self) -> Option<usize> {
        *self.composed_here.get_or_init(|| first_composed(self.text))
    }

    #[inline]
    pub fn judge(&mut self, suspect: &Suspect) -> Option<Fault> {
        if !combines(suspect.c) {
            return None;
        }
        if self.decomposed_here && !self.has_composed() {
            return None;
        }
        let (range, composed) = decomposed_at(self.text, suspect.at)?;
        self.decomposed_here = true;
        let cause = Cause::Normalization { decomposed: true };
        self.has_composed()
            .then(|| suspect.fault_over(range, cause, Some(&composed)))
    }

    fn has_composed(&self) -> bool {
        !self.is_whole && self.verdict.forms().composed || self.composed_here().is_some()
    }

    /// The blocks that hold the decomposed text could not know, so the mixing is reported where it shows.
    pub fn composed_after_a_decomposed_start(&self) -> Option<Fault> {
        let only_decomposed = Forms {
            composed: false,
            decomposed: true,
        };
        if self.is_whole || self.decomposed_here || self.verdict.forms() != only_decomposed {
            return None;
        }
        let at = self.composed_here()?;
        let range = at..at + utf8::first(&self.text[at..]).0;
        Some(Fault::new(
            range,
            Cause::Normalization { decomposed: false },
            None,
        ))
    }
}
