//! The one decision: whether the search's best hypothesis is right.
//!
//! It asks whether the text has that kind of damage at all, against "none of these", and then whether this hypothesis is
//! the right one of its kind. Each is a logistic regression over the same named features, and the answer is the product
//! of the two chances. `assets/weights/generate.rs` fits the weights on real files: correct ones, labelled legacy ones,
//! and real text with damage put into it.

#![allow(missing_docs)]

mod account;
mod reading;
mod scale;
mod shape;

use std::sync::OnceLock;

use foldhash::HashMap;

pub use account::{Surroundings, of_account};
pub use reading::{of_bytes, of_misreading};
pub use shape::{has_capital_inside_word, has_control, share_in_order};

/// What is asked. Each has weights of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Question {
    /// Are these bytes in this legacy encoding?
    Encoding,
    /// Is this place misread UTF-8?
    MisreadUtf8,
    /// Are these places misread legacy text?
    MisreadLegacy,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Answer {
    No,
    /// Worth telling, but not worth acting on.
    Probable,
    Sure,
}

#[derive(Clone, Debug)]
pub struct Features {
    pub question: Question,
    pub values: Vec<(&'static str, f32)>,
}

/// The weights for the kind and for the hypothesis.
type Weights = [f32; 2];

/// The weights of the features that have these `names`.
fn weights_of(question: Question, names: impl Iterator<Item = &'static str>) -> Vec<Weights> {
    let weights = |row: &'static str| {
        let row = row.strip_prefix(question.name())?.strip_prefix('\t')?;
        let [feature, kind, best] = row.split('\t').collect::<Vec<_>>()[..] else {
            return None;
        };
        Some((feature, [kind.parse().ok()?, best.parse().ok()?]))
    };
    let rows = include_str!("../../../assets/weights/weights.tsv").lines();
    let by_name: HashMap<&str, Weights> = rows.filter_map(weights).collect();
    names
        .map(|name| by_name.get(name).copied().unwrap_or_default())
        .collect()
}

impl Question {
    pub fn name(self) -> &'static str {
        ["encoding", "misread UTF-8", "misread legacy"][self as usize]
    }

    /// Changing correct text is worse than misreading what is already broken, so it takes a better chance.
    pub fn answer(self, chance: f32) -> Answer {
        let sure = if self == Self::Encoding { 0.8 } else { 0.9 };
        match chance {
            _ if chance >= sure => Answer::Sure,
            0.5.. => Answer::Probable,
            _ => Answer::No,
        }
    }
}

impl Features {
    /// The chance that the hypothesis is right, from 0 to 1.
    pub fn chance(&self) -> f32 {
        self.chances().iter().product()
    }

    /// The chance that the text is of the kind, and that the hypothesis is then the right one.
    pub fn chances(&self) -> [f32; 2] {
        let mut log_odds = [0.0; 2];
        for (_, terms) in self.terms() {
            log_odds = [log_odds[0] + terms[0], log_odds[1] + terms[1]];
        }
        log_odds.map(|sum: f32| 1.0 / (1.0 + (-sum).exp()))
    }

    /// What each feature adds to the two log odds.
    pub fn terms(&self) -> impl Iterator<Item = (&'static str, [f32; 2])> {
        /// Each question always has the same features, in the same order.
        static WEIGHTS: [OnceLock<Vec<Weights>>; 3] = [const { OnceLock::new() }; _];
        let names = self.values.iter().map(|&(name, _)| name);
        let weights =
            WEIGHTS[self.question as usize].get_or_init(|| weights_of(self.question, names));
        let features = self.values.iter().zip(weights);
        features.map(|(&(name, value), weights)| (name, weights.map(|weight| weight * value)))
    }

    pub fn answer(&self) -> Answer {
        self.question.answer(self.chance())
    }
}
