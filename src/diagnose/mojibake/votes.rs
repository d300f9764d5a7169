//! The votes that the places of a text cast for chains of misread UTF-8.

use crate::diagnose::decision::{self, Surroundings};
use crate::diagnose::search::{Account, Chain, Undone, gate};
use crate::model::Bits;

/// A place whose best account gains this much votes for that account's last step.
pub const CLEAR: Bits = 8.0;
/// With this many votes, a chain that plainly fits a place needs no scoring there.
pub const ENOUGH_VOTES: usize = 16;

#[derive(Default)]
pub struct Votes(pub Vec<(Chain, usize)>);

impl Votes {
    pub fn add(&mut self, chain: Chain, count: usize) {
        match self.0.iter_mut().find(|(known, _)| *known == chain) {
            Some((_, votes)) => *votes += count,
            None => self.0.push((chain, count)),
        }
    }

    pub fn for_chain(&self, chain: Chain) -> usize {
        self.0
            .iter()
            .find(|(known, _)| *known == chain)
            .map_or(0, |&(_, votes)| votes)
    }

    pub fn for_last_step_of(&self, chain: Chain) -> usize {
        self.0
            .iter()
            .filter(|(known, _)| known.last() == chain.last())
            .map(|(_, votes)| votes)
            .sum()
    }

    /// What a chain with enough votes makes of `text`, if it fits so well that chance is out of the question.
    pub fn plain_fit(&self, text: &str) -> Option<(Chain, Undone)> {
        self.0
            .iter()
            .filter(|(_, votes)| *votes >= ENOUGH_VOTES)
            .find_map(|&(chain, _)| {
                let undone = chain.undo(text)?;
                let is_unmistakable = has_unmistakable_sign(text, chain);
                // The sign speaks for the last step only. Beneath that, a guess can make up a letter.
                let may_be_inexact = is_unmistakable && chain.steps().count() == 1;
                if undone.left_over > 0 || !undone.is_exact() && !may_be_inexact {
                    return None;
                }
                let least = if chain.steps().all(|step| step.read_as.is_single_byte()) {
                    3
                } else {
                    6
                };
                let is_plain = undone.restored >= least
                    || is_unmistakable
                    || chain.is_western() && decision::has_capital_inside_word(text);
                (is_plain && gate::pages(undone.text.as_bytes()).is_empty())
                    .then_some((chain, undone))
            })
    }
}

/// Whether it has what a Western `chain` makes of the start of a quote or a dash, which no language writes.
fn has_unmistakable_sign(text: &str, chain: Chain) -> bool {
    chain.is_western() && text.contains("â€")
}

/// Whether `text` surely has this account, with no witness at all. Only such places let others go unscored.
pub fn is_proof(account: &Account, text: &str) -> bool {
    let chance = || decision::of_account(text, account, 12.0, &Surroundings::alone(text)).chance();
    has_unmistakable_sign(text, account.chain) || account.undone.restored >= 3 && chance() > 0.999
}

/// The vote that a place with these accounts casts.
pub fn vote(accounts: &[Account]) -> Option<Chain> {
    let is_clear =
        |best: &&Account| best.gain() >= CLEAR && best.undone.left_over <= best.undone.restored;
    accounts.first().filter(is_clear).map(|best| best.chain)
}
