//! Decides which lines to repair. Each line speaks for itself first; then the file speaks for the doubtful ones.

use super::chain::Chain;
use super::page::Page;
use super::search::{self, Account, Extent};
use super::support::Support;
use super::undo::{Undone, is_only_remains, original_bytes};
use super::{Line, gate, shape, valid_lines};
use crate::decode::Encoding;
use crate::diagnose::encoding::SURE_LEAD;
use crate::format::FieldEnds;
use crate::kernel::Sweep;
use crate::model::Bits;

/// What a line must gain to be repaired when nothing else is known.
const ALONE: Bits = 2.0;
/// A line that gains this much is evidence for its chain, and is repaired however much correct text surrounds it.
const CLEAR: Bits = 16.0;
/// What a line must save under a chain that the file has established.
const ESTABLISHED: Bits = -1.0;
/// After this many clear lines, a chain that plainly fits a whole line needs no scoring.
const TRUSTED: u32 = 4;
/// The most lines of a block that are pooled to find a legacy encoding.
const MOST_POOLED: usize = 16;
pub struct Undoing<'a> {
    pub start: usize,
    pub garbled: &'a str,
    /// The same as `garbled` if nothing of it can be brought back.
    pub repaired: String,
    pub chain: Chain,
    pub lossy: bool,
}

impl<'a> Undoing<'a> {
    pub(super) fn new(line: &Line<'a>, chain: Chain, undone: Undone) -> Self {
        Self {
            start: line.start,
            garbled: line.text,
            chain,
            lossy: undone.lost > 0,
            repaired: undone.text,
        }
    }
}

pub struct Judge<'a> {
    text: &'a [u8],
    sweep: &'a Sweep,
    field_ends: FieldEnds,
    support: Support,
    undoings: Vec<Undoing<'a>>,
    doubtful: Vec<(Line<'a>, Vec<Account>)>,
    /// Lines that may be a legacy encoding read as Latin-1. Bits of those spell UTF-8 by chance, so they wait.
    unnatural: Vec<Line<'a>>,
}

impl<'a> Judge<'a> {
    pub fn new(text: &'a [u8], sweep: &'a Sweep, field_ends: FieldEnds) -> Self {
        Self {
            text,
            sweep,
            field_ends,
            support: Support::default(),
            undoings: Vec::new(),
            doubtful: Vec::new(),
            unnatural: Vec::new(),
        }
    }

    pub fn run<'s>(
        mut self,
        lines: impl Iterator<Item = Line<'a>>,
        head_support: impl Fn() -> Option<&'s Support>,
    ) -> (Vec<Undoing<'a>>, Support) {
        for line in lines {
            if !line.text.is_ascii() && !self.by_trusted_chain(&line) {
                self.hear(line);
            }
        }
        let legacy = self.legacy_chain();
        if !self.doubtful.is_empty() || !self.unnatural.is_empty() {
            head_support()
                .into_iter()
                .for_each(|head| self.support.merge(head));
        }
        if let Some(chain) = legacy.or_else(|| self.support.chains(2).find(Chain::starts_as_legacy))
        {
            self.apply_legacy(chain);
        }
        std::mem::take(&mut self.unnatural)
            .into_iter()
            .for_each(|line| self.hear_in_parts(line, true));
        self.settle_doubts();
        self.search_for_remains();
        (self.undoings, self.support)
    }

    fn accept(&mut self, line: &Line<'a>, account: &Account) {
        let is_whole = search::scored_part(line.text).len() == line.text.len();
        let undone = if is_whole {
            Some(account.undone.clone())
        } else {
            account.chain.undo(line.text)
        };
        // Only the start of a long line was judged, so the rest must fit too.
        let fitting = undone.filter(|undone| undone.left_over == 0 || account.chain.is_western());
        self.undoings
            .extend(fitting.map(|undone| Undoing::new(line, account.chain, undone)));
    }

    fn by_trusted_chain(&mut self, line: &Line<'a>) -> bool {
        let fitting = self.support.chains(TRUSTED).find_map(|chain| {
            let least = if chain.steps().all(|step| step.read_as.is_single_byte()) {
                3
            } else {
                6
            };
            let undone = chain
                .undo(line.text)
                .filter(|undone| undone.left_over + undone.lost + undone.guessed == 0)?;
            let is_plain = undone.restored >= least || shape::has_capital_inside_word(line.text);
            let is_last_layer = gate::pages(undone.text.as_bytes()).is_empty()
                && !shape::has_stray_c1(&undone.text);
            (is_plain && is_last_layer).then(|| Undoing::new(line, chain, undone))
        });
        fitting.map(|undoing| self.undoings.push(undoing)).is_some()
    }

    fn hear(&mut self, line: Line<'a>) {
        let accounts = search::accounts(search::scored_part(line.text), Extent::Whole);
        if !line.is_marked || accounts.first().is_some_and(|best| best.gain() >= ALONE) {
            self.file(line, accounts);
        } else if shape::is_unnatural_latin(line.text) {
            self.unnatural.push(line);
        } else {
            self.hear_in_parts(line, false);
        }
    }

    /// Looks for damage in part of a line, word by word.
    fn hear_in_parts(&mut self, line: Line<'a>, is_unnatural: bool) {
        let mut previous = 'a';
        let field_ends = self.field_ends;
        // A space after a non-ASCII character may be one of its bytes.
        let ends_part = |c: char| {
            std::mem::replace(&mut previous, c).is_ascii() && c == ' ' || field_ends.has(c)
        };
        let mut marks = self.sweep.garbled.from(line.start).peekable();
        let is_marked = |part: &Line| {
            while marks.next_if(|&mark| mark < part.start).is_some() {}
            marks
                .peek()
                .is_some_and(|&mark| mark < part.start + part.text.len())
        };
        let western = |part: &Line| {
            let mut accounts = search::accounts(search::scored_part(part.text), Extent::Part);
            accounts.retain(|account| {
                account.chain.is_western()
                    && account.undone.left_over <= 1 + account.undone.restored
            });
            // A table of replacements, or a text about mojibake, has the right form beside the garbled one.
            let is_shown_beside = |account: &Account| {
                let repaired: String = account
                    .undone
                    .text
                    .chars()
                    .filter(|c| !c.is_ascii())
                    .collect();
                line.text.len() < 4096
                    && line
                        .text
                        .split(|c: char| c.is_ascii() && !c.is_ascii_alphabetic())
                        .any(|word| word == repaired)
            };
            accounts
                .retain(|account| shape::touches_a_letter(part.text) || !is_shown_beside(account));
            accounts
        };
        let heard: Vec<_> = line
            .parts(ends_part)
            .filter(is_marked)
            .map(|part| (western(&part), part))
            .collect();
        let convinces = |accounts: &[Account]| {
            accounts
                .first()
                .is_some_and(|best| best.gain() >= ALONE && best.chain.has_utf8())
        };
        let has_damaged_part = heard.iter().any(|(accounts, _)| convinces(accounts));
        let is_in_doubt = has_damaged_part || shape::has_stray_c1(line.text);
        if is_unnatural && is_in_doubt && reads_as_legacy(&line) {
            return;
        }
        if has_damaged_part {
            return heard
                .into_iter()
                .for_each(|(accounts, part)| self.file(part, accounts));
        }
        // C1 controls have one cause in all of a line.
        let mut whole = search::accounts(search::scored_part(line.text), Extent::Part);
        let is_plausible = |account: &Account| {
            !is_unnatural || account.chain.has_utf8() || shape::reads_as_words(&account.undone.text)
        };
        whole.retain(|account| account.undone.left_over == 0 && is_plausible(account));
        if whole.is_empty() && !is_unnatural {
            heard
                .into_iter()
                .for_each(|(accounts, part)| self.file(part, accounts))
        } else {
            self.file(line, whole)
        }
    }

    /// Repairs `line` now if its best account is clear, and otherwise keeps it for later.
    fn file(&mut self, line: Line<'a>, accounts: Vec<Account>) {
        match accounts.first() {
            // C1 controls are also what a legacy encoding read as Latin-1 leaves, so those wait until that is ruled out.
            Some(best) if best.gain() >= CLEAR && best.chain.has_utf8() => {
                self.support.add(best.chain, 1);
                self.accept(&line, best);
            }
            Some(_)
                if accounts
                    .iter()
                    .any(|account| account.saving - account.doubt >= ESTABLISHED) =>
            {
                self.doubtful.push((line, accounts))
            }
            _ => {}
        }
    }

    /// The legacy encoding that the unnatural lines were in. Alphabet tables and font samples are unnatural too, so
    /// it takes real words, on more than one line unless C1 controls prove that something is wrong.
    fn legacy_chain(&mut self) -> Option<Chain> {
        let candidates = self
            .unnatural
            .iter()
            .take(4 * MOST_POOLED)
            .filter(|line| reads_as_legacy(line));
        let mut lines: Vec<&str> = candidates
            .take(MOST_POOLED)
            .map(|line| search::scored_part(line.text))
            .collect();
        lines.sort_unstable();
        lines.dedup();
        let pooled = lines.join("\n");
        let (accounts, lead) = search::legacy_accounts(&pooled);
        let best = accounts
            .into_iter()
            .next()
            .filter(|best| best.chain.starts_as_legacy())?;
        let is_supported =
            lines.len() >= 2 || best.gain() >= 8.0 * CLEAR && shape::has_stray_c1(&pooled);
        (lead >= SURE_LEAD && best.gain() >= 2.0 * CLEAR && is_supported).then(|| {
            self.support.add(best.chain, lines.len() as u32);
            best.chain
        })
    }

    fn apply_legacy(&mut self, chain: Chain) {
        let written = chain
            .steps()
            .next()
            .map_or(Encoding::WINDOWS_1252, |step| step.written);
        // A line that spells UTF-8 by chance is outvoted by the lines around it, unless others spell it too.
        let support = &self.support;
        self.undoings.retain(|undoing| {
            support.of(undoing.chain) > 2
                || undoing.garbled.len() > 24
                || chain.undo(undoing.garbled).is_none()
        });
        for line in self
            .unjudged_lines()
            .into_iter()
            .filter(|line| original_bytes(line.text, Page::WESTERN).is_some())
        {
            let part = search::scored_part(line.text);
            if let Some(account) = search::legacy_account(part, written, search::cost(part))
                .filter(|account| account.saving >= 0.0)
            {
                self.accept(&line, &Account { chain, ..account });
            }
        }
        self.undoings.sort_by_key(|undoing| undoing.start);
        let undoings = &self.undoings;
        self.doubtful.retain(|(line, _)| !overlaps(undoings, line));
        self.unnatural.retain(|line| !overlaps(undoings, line));
    }

    fn settle_doubts(&mut self) {
        let doubtful = std::mem::take(&mut self.doubtful);
        // Weak lines that agree are evidence too, if they differ from each other.
        let mut weak: Vec<_> = doubtful
            .iter()
            .filter(|(_, accounts)| accounts[0].gain() >= ALONE)
            .map(|(line, accounts)| (line.text, accounts[0].chain))
            .collect();
        weak.sort_unstable_by_key(|&(text, _)| text);
        weak.dedup();
        let mut agreeing = Support::default();
        weak.iter().for_each(|&(_, chain)| agreeing.add(chain, 1));
        // The more of a file's non-ASCII lines are correct, the less likely it is that a lone odd one is not.
        let lines = if doubtful.is_empty() {
            0
        } else {
            self.sweep.line_openers.count()
        };
        let correct = lines.saturating_sub(self.undoings.len() + doubtful.len());
        let needed_alone = (ALONE + 4.0 * (1.0 + correct as Bits).log2()).min(CLEAR);
        for (line, accounts) in &doubtful {
            let margin = |account: &Account| {
                let lines_for = self.support.of(account.chain)
                    + agreeing.of(account.chain).saturating_sub(1) / 2;
                // A few damaged lines among thousands say little about one more.
                let rarity = (lines as Bits / (8.0 * lines_for as Bits)).log2().max(0.0)
                    + if lines_for == 1 { 3.0 } else { 0.0 };
                let is_new_depth = account.chain.steps().count() > 1
                    && self.support.chains(1).all(|chain| chain != account.chain);
                let needed =
                    ESTABLISHED + 2.0 * rarity + if is_new_depth { account.prior } else { 0.0 };
                (account.saving - account.doubt - needed).max(account.gain() - needed_alone)
            };
            if let Some(best) = accounts
                .iter()
                .filter(|account| margin(account) >= 0.0)
                .max_by(|a, b| margin(a).total_cmp(&margin(b)))
            {
                self.accept(line, best);
            }
        }
    }

    /// The gate stops at a lost byte and looks only at a line's start. Once a chain other than the Western one is
    /// established, the other lines are tried under it field by field.
    fn search_for_remains(&mut self) {
        let Some(chain) = self.support.chains(2).find(|chain| !chain.is_western()) else {
            return;
        };
        let page = chain
            .steps()
            .next_back()
            .and_then(|step| Page::of(step.read_as));
        let field_ends = self.field_ends;
        for field in self
            .unjudged_lines()
            .iter()
            .flat_map(|line| line.parts(|c| field_ends.has(c)))
        {
            let is_clear =
                |undone: &Undone| search::cost(field.text) - search::cost(&undone.text) >= CLEAR;
            let remains = || {
                page.filter(|&page| is_only_remains(field.text, page))
                    .map(|_| Undone {
                        text: field.text.into(),
                        lost: 1,
                        ..Undone::default()
                    })
            };
            let undone = chain
                .undo(field.text)
                .filter(|undone| undone.left_over == 0 && is_clear(undone))
                .or_else(remains);
            self.undoings
                .extend(undone.map(|undone| Undoing::new(&field, chain, undone)));
        }
    }

    fn unjudged_lines(&mut self) -> Vec<Line<'a>> {
        self.undoings.sort_by_key(|undoing| undoing.start);
        valid_lines(self.text, 0..self.text.len())
            .filter(|line| !overlaps(&self.undoings, line))
            .collect()
    }
}

/// Whether `line` by itself reads better as words of a legacy encoding.
fn reads_as_legacy(line: &Line) -> bool {
    let (accounts, _) = search::legacy_accounts(search::scored_part(line.text));
    accounts.first().is_some_and(|best| {
        best.chain.starts_as_legacy()
            && best.gain() > 0.0
            && shape::reads_as_words(&best.undone.text)
    })
}

/// Whether one of `undoings`, which are in order, touches `line`.
fn overlaps(undoings: &[Undoing], line: &Line) -> bool {
    let next =
        undoings.partition_point(|undoing| undoing.start + undoing.garbled.len() <= line.start);
    undoings
        .get(next)
        .is_some_and(|undoing| undoing.start < line.start + line.text.len())
}
