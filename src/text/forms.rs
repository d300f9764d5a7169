//! Composed and decomposed letters in a text.

use std::ops::Range;

use super::first_non_ascii;
use crate::decode::utf8;
use crate::kernel::{self, Depth};
use crate::unicode::normalize::{Form, combines, with_one_mark};

/// Which forms a text has.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Forms {
    pub composed: bool,
    pub decomposed: bool,
}

impl Forms {
    pub fn of(text: &[u8]) -> Self {
        let sweep = kernel::sweep(text, Depth::Suspects);
        Self {
            composed: first_composed(text).is_some(),
            decomposed: sweep
                .suspects
                .iter()
                .any(|at| decomposed_at(text, at).is_some()),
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
pub fn decomposed_at(text: &[u8], at: usize) -> Option<(Range<usize>, String)> {
    let marks = utf8::chars_from(text, at)
        .take(8)
        .take_while(|&c| combines(c));
    let first_mark = marks.clone().next()?;
    let letter = utf8::chars_before(text, at)
        .next()
        .filter(|&c| !combines(c))?;
    let start = at - letter.len_utf8();
    if letter.is_ascii() && marks.clone().nth(1).is_none() {
        let composed = with_one_mark(letter, first_mark)?;
        return Some((start..at + first_mark.len_utf8(), composed.into()));
    }
    let cluster: String = [letter].into_iter().chain(marks).collect();
    let composed = Form::Nfc.apply(&cluster);
    (composed.chars().count() < cluster.chars().count())
        .then(|| (start..start + cluster.len(), composed.into_owned()))
}

pub fn first_composed(text: &[u8]) -> Option<usize> {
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
