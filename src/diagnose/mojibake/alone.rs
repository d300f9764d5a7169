//! One string with no source around it, such as a selection or a pasted value.

use super::legacy::strangeness;
use crate::diagnose::decision::{self, Surroundings};
use crate::diagnose::search::{self, Account, Misreading, Sample};
use crate::kernel::{Depth, sweep};
use crate::model::Bits;

/// Every way to read `text` as mojibake, the likeliest first, doubtful ones included.
pub fn accounts(text: &str) -> Vec<Account> {
    let text = search::scored_part(text);
    let mut all = search::accounts(text);
    let misreadings = search::misreadings(&Sample::of([text.as_bytes()]));
    all.extend(
        misreadings
            .iter()
            .filter_map(|misreading| account_of(misreading, text)),
    );
    all.sort_by(|a, b| b.gain().total_cmp(&a.gain()));
    all
}

fn account_of(misreading: &Misreading, text: &str) -> Option<Account> {
    let prior = misreading.readings[0].prior;
    Some(Account {
        chain: misreading.chain,
        saving: misreading.gain() + prior,
        undone: misreading.chain.undo(text)?,
        prior,
    })
}

/// How far the one at `index` is ahead of the best of the others. `ranked` has the best first.
fn lead_of<T>(ranked: &[T], index: usize, gain: fn(&T) -> Bits) -> Bits {
    let rival = ranked.get(usize::from(index == 0));
    rival.map_or(Bits::INFINITY, |rival| {
        (gain(&ranked[index]) - gain(rival)).max(0.0)
    })
}

/// The best few accounts of `text` as misread UTF-8, each with the chance that it is right.
pub fn as_misread_utf8(text: &str, most: usize) -> Vec<(Account, f32)> {
    let text = search::scored_part(text);
    let mut all = search::accounts(text);
    // The decision is fitted on text that shows a sign of mojibake. Without one, guesses can spell anything.
    if sweep(text.as_bytes(), Depth::Suspects).garbled.is_empty() {
        all.retain(|account| account.undone.restored > 0);
    }
    let judge = |(index, account): (usize, &Account)| {
        let lead = lead_of(&all, index, Account::gain);
        let features = decision::of_account(text, account, lead, &Surroundings::alone(text));
        (account.clone(), features.chance())
    };
    all.iter().enumerate().take(most).map(judge).collect()
}

/// The same for misread legacy text. Text that is like a language has none.
pub fn as_misread_legacy(text: &str, most: usize) -> Vec<(Account, f32)> {
    let text = search::scored_part(text);
    if strangeness(text) <= 0.0 {
        return Vec::new();
    }
    let mut all = search::misreadings(&Sample::of([text.as_bytes()]));
    all.dedup_by(|a, b| a.readings[0].words == b.readings[0].words);
    let judge = |(index, misreading): (usize, &Misreading)| {
        let lead = lead_of(&all, index, Misreading::gain);
        let features = decision::of_misreading(misreading, lead, [1; 3], text);
        Some((account_of(misreading, text)?, features.chance()))
    };
    all.iter()
        .enumerate()
        .take(most)
        .filter_map(judge)
        .collect()
}
