//! How many lines of a text clearly went through each chain.

use super::chain::Chain;
use super::page::Page;

#[derive(Clone, Debug, Default)]
pub struct Support(Vec<(Chain, u32)>);

impl Support {
    pub(super) fn add(&mut self, chain: Chain, lines: u32) {
        match self.0.iter_mut().find(|(known, _)| *known == chain) {
            Some((_, count)) => *count += lines,
            None => self.0.push((chain, lines)),
        }
    }

    pub(super) fn merge(&mut self, other: &Self) {
        other
            .0
            .iter()
            .for_each(|&(chain, lines)| self.add(chain, lines));
    }

    /// The lines whose last wrong decoding was the same as `chain`'s.
    pub(super) fn of(&self, chain: Chain) -> u32 {
        let last = |chain: Chain| {
            chain
                .steps()
                .next_back()
                .map(|step| (step.written, Page::of(step.read_as)))
        };
        self.0
            .iter()
            .filter(|(known, _)| last(*known) == last(chain))
            .map(|(_, count)| count)
            .sum()
    }

    /// The chains that at least this many lines went through.
    pub(super) fn chains(&self, least: u32) -> impl Iterator<Item = Chain> {
        self.0
            .iter()
            .filter(move |(_, count)| *count >= least)
            .map(|(chain, _)| *chain)
    }
}
