//! Composed and decomposed forms in one file. Either form alone is correct text.

use std::cell::OnceCell;

use super::Suspect;
use crate::decode::utf8;
use crate::diagnose::text::first_non_ascii;
use crate::diagnose::{Cause, Spot, Verdict};
use crate::kernel::{self, Depth};
use crate::unicode::normalize::{Form, combines};

/// Which forms a text has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Forms {
    composed: bool,
    decomposed: bool,
}

impl Forms {
    pub fn of(text: &[u8]) -> Self {
        let sweep = kernel::sweep(text, Depth::Suspects);
        Self {
            composed: first_composed(text).is_some(),
            decomposed: sweep
                .suspects
                .iter()
                .any(|at| decomposed(text, at).is_some()),
        }
    }

    pub fn merge(&mut self, other: Self) {
        *self = Self {
            composed: self.composed || other.composed,
            decomposed: self.decomposed || other.decomposed,
        };
    }
}

/// The letter and marks whose first mark is at `at`, and their composed form, if that differs.
fn decomposed(text: &[u8], at: usize) -> Option<(std::ops::Range<usize>, String)> {
    let marks = utf8::chars_from(text, at)
        .take(8)
        .take_while(|&c| combines(c));
    let letter = marks
        .clone()
        .next()
        .and_then(|_| utf8::chars_before(text, at).next())
        .filter(|&c| !combines(c))?;
    let cluster: String = [letter].into_iter().chain(marks).collect();
    let start = at - letter.len_utf8();
    let composed = Form::Nfc.apply(&cluster);
    (composed.chars().count() < cluster.chars().count())
        .then(|| (start..start + cluster.len(), composed.into_owned()))
}

fn first_composed(text: &[u8]) -> Option<usize> {
    let mut at = 0;
    loop {
        at += first_non_ascii(&text[at..])?;
        let may_compose = |c: &char| matches!(c, '\u{c0}'..='\u{4ff}' | '\u{1e00}'..='\u{1fff}' | '\u{304c}'..='\u{30fe}' | '\u{ac00}'..='\u{d7a3}');
        if utf8::char_at(text, at)
            .filter(may_compose)
            .is_some_and(|c| {
                Form::Nfd
                    .apply(c.encode_utf8(&mut [0; 4]))
                    .chars()
                    .nth(1)
                    .is_some()
            })
        {
            return Some(at);
        }
        at += utf8::first(&text[at..]).0;
    }
}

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
    pub fn judge(&mut self, suspect: Suspect) -> Option<Spot> {
        let (range, composed) =
            combines(suspect.c).then(|| decomposed(self.text, suspect.at))??;
        self.decomposed_here = true;
        let is_mixed =
            !self.is_whole && self.verdict.forms().composed || self.composed_here().is_some();
        is_mixed.then_some(Spot {
            range,
            cause: Cause::Normalization { decomposed: true },
            replacement: Some(composed),
        })
    }

    /// The blocks that hold the decomposed text could not know, so the mixing is reported where it shows.
    pub fn composed_after_a_decomposed_start(&self) -> Option<Spot> {
        let starts_decomposed = || {
            self.verdict.forms()
                == Forms {
                    composed: false,
                    decomposed: true,
                }
        };
        let at = (!self.is_whole && !self.decomposed_here && starts_decomposed())
            .then(|| self.composed_here())??;
        Some(Spot {
            range: at..at + utf8::first(&self.text[at..]).0,
            cause: Cause::Normalization { decomposed: false },
            replacement: None,
        })
    }
}
