//! A pasted string, peeled down to its text: how it came to look so, and what cures that.
//!
//! | Part | Its one job |
//! | --- | --- |
//! | `layer` | A step, and what lies under it |
//! | `decoding`, `search` | The likeliest steps, from the rows of `wrapper` and of `diagnose::search` |
//! | `message`, `fragment` | What a program's error says about some bytes, and what so few bytes may be |
//! | `loss`, `route` | The steps from an expected text to the one that came, lossy ones included |
//! | `cures`, `code` | What stops the damage, and the lines that undo it |

mod code;
mod cures;
mod decoding;
mod fragment;
mod layer;
mod loss;
mod message;
mod route;
mod search;

use std::sync::Arc;

pub use code::{Language, Snippet};
pub use cures::{Cure, Damage};
pub use fragment::guesses;
pub use layer::{Layer, Peel};
pub use message::{ErrorMessage, Unit};
pub use route::Route;

use crate::decode::Encoding;
use crate::diagnose::{Cause, Code, Codes, Decoded, Diagnosis, Loss, Policy, Verdict};
use crate::format::Format;
use crate::source::Block;
use crate::wrapper::Content;

/// The most bytes that are explained. More are a file, which `check` and `fix` read.
pub const LONGEST: usize = 1 << 20;

/// How a string came to look as it does.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The string, without the line ending that a pipe or a paste adds.
    pub given: Content,
    /// Each step that was undone, from the outermost in. There is none if the string is plain text.
    pub layers: Vec<Layer>,
    /// Other accounts that are nearly as likely, each of which ends in another text.
    pub alternatives: Vec<Vec<Layer>>,
    /// What is still wrong with the text, such as a character that was lost.
    pub remaining: Vec<Cause>,
    pub(crate) error: Option<ErrorMessage>,
}

impl Explanation {
    pub(crate) fn of(given: &[u8]) -> Self {
        let given = match str::from_utf8(given) {
            Ok(text) => Content::Text(text.trim_end_matches(['\r', '\n']).into()),
            Err(_) => Content::Bytes(given.into()),
        };
        Self::of_content(given)
    }

    pub(crate) fn of_content(given: Content) -> Self {
        let error = match &given {
            Content::Text(text) => ErrorMessage::parse(text),
            Content::Bytes(_) => None,
        };
        let mut accounts = match &error {
            Some(error) => error.accounts(),
            None => search::accounts(&given),
        }
        .into_iter();
        let mut explanation = Self {
            layers: accounts.next().unwrap_or_default(),
            alternatives: accounts.collect(),
            given,
            remaining: Vec::new(),
            error,
        };
        if let (None, Content::Text(text)) = (&explanation.error, explanation.innermost()) {
            explanation.remaining = remaining_in(text);
        }
        explanation
    }

    /// What lies under all the layers.
    pub fn innermost(&self) -> &Content {
        self.layers
            .last()
            .map_or(&self.given, |layer| &layer.content)
    }

    /// The text under all the layers, unless those end in bytes that are no text.
    pub fn text(&self) -> Option<&str> {
        match self.innermost() {
            _ if self.error.is_some() && self.layers.is_empty() => None,
            Content::Text(text) => Some(text),
            Content::Bytes(_) => None,
        }
    }

    /// The kinds of damage that it shows, each once.
    pub(crate) fn damage(&self) -> Vec<Damage> {
        if let Some(error) = &self.error {
            return error.damage().into_iter().collect();
        }
        // The wrong decodings come first, since a wrapper is often meant.
        let (wrappers, others): (Vec<_>, Vec<_>) = self
            .layers
            .iter()
            .enumerate()
            .partition(|(_, layer)| matches!(layer.peel, Peel::Unwrap(_)));
        let is_in_the_value =
            |&(index, layer): &(usize, &Layer)| index > 0 || !layer.is_a_display();
        let all = others
            .into_iter()
            .filter_map(|(_, layer)| layer.damage())
            .chain(self.remaining.iter().filter_map(Damage::of_cause))
            .chain(
                wrappers
                    .into_iter()
                    .filter(is_in_the_value)
                    .filter_map(|(_, layer)| layer.damage()),
            );
        let mut distinct = Vec::new();
        for damage in all {
            if !distinct.contains(&damage) {
                distinct.push(damage);
            }
        }
        distinct
    }

    /// The usual culprits of its damage, each with the setting that cures it.
    pub fn cures(&self) -> Vec<&'static Cure> {
        let mut cures: Vec<&Cure> = Vec::new();
        for cure in self.damage().into_iter().flat_map(Damage::cures) {
            if !cures.contains(&cure) {
                cures.push(cure);
            }
        }
        cures
    }

    /// The lines of code that undo these very steps, in the languages that can.
    pub fn snippets(&self) -> Vec<Snippet> {
        if self.error.is_some() {
            return Vec::new();
        }
        code::snippets(&self.given, &self.layers)
    }
}

/// What the rules find in `text`, each cause once.
fn remaining_in(text: &str) -> Vec<Cause> {
    const MOST: usize = 5;
    let codes = Codes::of(&[
        Code::LostData,
        Code::Invisible,
        Code::Lookalike,
        Code::Normalization,
        Code::Bom,
    ]);
    let policy = Policy {
        codes,
        ..Policy::default()
    }
    .encoding(Encoding::UTF_8)
    .format(Format::Text);
    let block = Arc::new(Block::whole(text.into()));
    let verdict = Verdict::new(Arc::clone(&block), policy);
    let diagnosis = Diagnosis::new(Decoded::new(&block, &verdict), &verdict);
    let mut causes: Vec<Cause> = Vec::new();
    let found = diagnosis
        .faults()
        .map(|fault| fault.kind.cause.clone())
        .filter(|cause| codes.has(cause.code()));
    for cause in found.chain(losses_in(text)) {
        if causes.len() < MOST && !causes.contains(&cause) {
            causes.push(cause);
        }
    }
    causes
}

/// The signs of loss that are too weak for a file's rules, and enough in a string that somebody doubts.
fn losses_in(text: &str) -> Vec<Cause> {
    let is_amid_letters = |word: &str| {
        let word = word.trim_matches(|c: char| c.is_ascii_punctuation());
        word.contains('?') && word.chars().all(|c| c == '?' || c.is_alphabetic())
    };
    let is_all_marks = |word: &str| word.len() >= 3 && word.bytes().all(|byte| byte == b'?');
    let mut causes = Vec::new();
    if text.split_whitespace().any(is_amid_letters)
        || !text.is_empty() && text.split_whitespace().all(is_all_marks) && text.contains('?')
    {
        causes.push(Cause::Lost(Loss::Letters));
    }
    let halves = crate::format::Escapes::lone_surrogates(text.as_bytes());
    causes.extend(halves.first().map(|&(_, unit)| Cause::LoneSurrogate(unit)));
    causes
}

#[cfg(test)]
mod tests;
