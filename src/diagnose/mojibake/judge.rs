//! Decides which lines to repair. Each line speaks for itself first; then the file speaks for the doubtful ones.

use super::chain::{Chain, Step};
use super::page::Page;
use super::search::{self, Account, Extent};
use super::undo::original_bytes;
use super::{Line, escaped, gate, valid_lines};
use crate::decode::Encoding;
use crate::kernel::Survey;
use crate::model::Bits;

/// What a line must gain to be repaired when nothing else is known.
const ALONE: Bits = 2.0;
/// A line that gains this much is evidence for its chain, and is repaired however much correct text surrounds it.
const CLEAR: Bits = 16.0;
/// What a line must save under a chain that the file has established.
const ESTABLISHED: Bits = -1.0;
/// After this many clear lines, a chain that fits a whole line needs no scoring.
const TRUSTED: u32 = 4;
/// The most lines of a block that are pooled to find a legacy encoding.
const MOST_POOLED: usize = 24;

/// How many lines clearly went through each chain.
#[derive(Clone, Debug, Default)]
pub struct Support(Vec<(Chain, u32)>);

impl Support {
    fn add(&mut self, chain: Chain, lines: u32) {
        match self.0.iter_mut().find(|(known, _)| *known == chain) {
            Some((_, count)) => *count += lines,
            None => self.0.push((chain, lines)),
        }
    }

    /// The lines whose last wrong decoding was the same as `chain`'s.
    fn of(&self, chain: Chain) -> u32 {
        let last = |chain: Chain| chain.steps().next_back().map(|step| (step.written, Page::of(step.read_as)));
        self.0.iter().filter(|(known, _)| last(*known) == last(chain)).map(|(_, count)| count).sum()
    }

    fn chains(&self, least: u32) -> impl Iterator<Item = Chain> {
        self.0.iter().filter(move |(_, count)| *count >= least).map(|(chain, _)| *chain)
    }
}

pub struct Verdict<'a> {
    pub start: usize,
    pub garbled: &'a str,
    pub repaired: String,
    pub chain: Chain,
    pub lossy: bool,
}

pub struct Judge<'a> {
    text: &'a [u8],
    survey: &'a Survey,
    support: Support,
    verdicts: Vec<Verdict<'a>>,
    doubtful: Vec<(Line<'a>, Vec<Account>)>,
    /// Lines that may be a legacy encoding read as Latin-1.
    unnatural: Vec<Line<'a>>,
}

impl<'a> Judge<'a> {
    pub fn new(text: &'a [u8], survey: &'a Survey) -> Self {
        Self {
            text,
            survey,
            support: Support::default(),
            verdicts: Vec::new(),
            doubtful: Vec::new(),
            unnatural: Vec::new(),
        }
    }

    pub fn run<'s>(
        mut self,
        lines: impl Iterator<Item = Line<'a>>,
        head_support: impl Fn() -> Option<&'s Support>,
        is_json: impl Fn() -> bool,
    ) -> (Vec<Verdict<'a>>, Support) {
        for line in lines {
            if line.is_marked && line.text.contains("\\u00") && (is_json() || line.text.contains("\":")) {
                self.hear_escapes(&line);
            }
            if !line.text.is_ascii() && !self.by_trusted_chain(&line) {
                self.hear(line);
            }
        }
        let legacy = self.legacy_chain();
        if !self.doubtful.is_empty() || !self.unnatural.is_empty() {
            head_support()
                .into_iter()
                .flat_map(|head| &head.0)
                .for_each(|&(chain, lines)| self.support.add(chain, lines));
        }
        let is_legacy = |chain: &Chain| {
            chain.steps().all(|step| ![Encoding::UTF_8, Encoding::WINDOWS_1252].contains(&step.written))
        };
        if let Some(chain) = legacy.or_else(|| self.support.chains(2).find(is_legacy)) {
            self.apply_legacy(chain);
        }
        self.settle_doubts();
        self.search_for_remains();
        (self.verdicts, self.support)
    }

    fn accept(&mut self, line: &Line<'a>, account: &Account) {
        let undone = if search::scored_part(line.text).len() == line.text.len() {
            Some(account.undone.clone())
        } else {
            account.chain.undo(line.text)
        };
        // Only the start of a long line was judged, so the rest must fit too.
        if let Some(undone) =
            undone.filter(|undone| undone.left_over == 0 || account.chain.steps().all(super::is_western))
        {
            self.verdicts.push(Verdict {
                start: line.start,
                garbled: line.text,
                chain: account.chain,
                lossy: undone.lost > 0,
                repaired: undone.text,
            });
        }
    }

    fn by_trusted_chain(&mut self, line: &Line<'a>) -> bool {
        let fitting = self.support.chains(TRUSTED).find_map(|chain| {
            let is_multi_byte = chain.steps().any(|step| !step.read_as.is_single_byte());
            let undone = chain.undo(line.text).filter(|undone| undone.left_over + undone.lost + undone.guessed == 0)?;
            let is_plain = undone.restored >= if is_multi_byte { 6 } else { 3 }
                || super::shape::has_capital_inside_word(line.text);
            let is_last_layer =
                gate::pages(undone.text.as_bytes()).is_empty() && !super::shape::has_stray_c1(&undone.text);
            (is_plain && is_last_layer).then_some((chain, undone.text))
        });
        fitting
            .map(|(chain, repaired)| {
                self.verdicts.push(Verdict { start: line.start, garbled: line.text, chain, lossy: false, repaired })
            })
            .is_some()
    }

    fn hear(&mut self, line: Line<'a>) {
        let accounts = search::accounts(search::scored_part(line.text), Extent::Whole);
        let is_clear = accounts.first().is_some_and(|best| best.gain() >= CLEAR);
        if is_clear || !line.is_marked || accounts.first().is_some_and(|best| best.gain() >= ALONE) {
            return self.file(line, accounts);
        }
        if self.unnatural.len() < MOST_POOLED && super::shape::is_unnatural_latin(line.text) {
            self.unnatural.push(line.clone());
        }
        // The damage may lie in part of the line. A space after a non-ASCII character may be one of its bytes.
        let (mut start, mut previous, mut parts) = (line.start, 'a', Vec::new());
        let ends_part =
            |c: char| std::mem::replace(&mut previous, c).is_ascii() && c == ' ' || matches!(c, ',' | ';' | '\t' | '"');
        for text in line.text.split_inclusive(ends_part) {
            parts.extend((!text.is_ascii()).then_some(Line { start, text, is_marked: true }));
            start += text.len();
        }
        let before = self.verdicts.len();
        let heard: Vec<_> = parts
            .into_iter()
            .map(|part| (search::accounts(search::scored_part(part.text), Extent::Part), part))
            .collect();
        let western = |accounts: Vec<Account>| {
            accounts.into_iter().filter(|account| account.chain.steps().all(super::is_western)).collect::<Vec<_>>()
        };
        let heard: Vec<_> = heard.into_iter().map(|(accounts, part)| (part, western(accounts))).collect();
        if heard.iter().any(|(_, accounts)| accounts.first().is_some_and(|best| best.gain() >= ALONE))
            || accounts.is_empty()
        {
            heard.into_iter().for_each(|(part, accounts)| self.file(part, accounts));
        } else if self.verdicts.len() == before {
            self.file(line, accounts);
        }
    }

    /// Repairs `line` now if its best account is clear, and otherwise keeps it for later.
    fn file(&mut self, line: Line<'a>, accounts: Vec<Account>) {
        match accounts.first() {
            // C1 controls are also what a legacy encoding read as Latin-1 leaves, so those wait until that is ruled out.
            Some(best) if best.gain() >= CLEAR && best.chain.steps().any(|step| step.written == Encoding::UTF_8) => {
                self.support.add(best.chain, 1);
                self.accept(&line, best);
            }
            Some(_) if accounts.iter().any(|account| account.saving - account.doubt >= ESTABLISHED) => {
                self.doubtful.push((line, accounts))
            }
            _ => {}
        }
    }

    fn hear_escapes(&mut self, line: &Line<'a>) {
        let mut start = line.start;
        for string in line.text.split_inclusive('"') {
            let body = string.strip_suffix("\\\"").unwrap_or(string);
            if let Some(plain) = escaped::unescape(body) {
                let is_sure = |account: &Account| {
                    account.gain() >= ALONE
                        || self.support.of(account.chain) > 0 && account.saving - account.doubt >= ESTABLISHED
                };
                let best =
                    search::accounts(search::scored_part(&plain), Extent::Whole).into_iter().next().filter(is_sure);
                if let Some((chain, undone)) = best.and_then(|best| Some((best.chain, best.chain.undo(&plain)?))) {
                    self.support.add(chain, 1);
                    let repaired = escaped::escape_like(&undone.text, body);
                    self.verdicts.push(Verdict { start, garbled: body, chain, lossy: undone.lost > 0, repaired });
                }
            }
            start += string.len();
        }
    }

    /// The legacy encoding that the unnatural lines were in. Alphabet tables and font samples are unnatural too, so
    /// it takes real words, on more than one line unless C1 controls prove that something is wrong.
    fn legacy_chain(&mut self) -> Option<Chain> {
        let is_garbled = |line: &&Line| {
            let part = search::scored_part(line.text);
            search::legacy_accounts(part)
                .0
                .first()
                .is_some_and(|best| best.gain() > 0.0 && super::shape::reads_as_words(&best.undone.text))
        };
        let mut lines: Vec<&str> =
            self.unnatural.iter().filter(is_garbled).map(|line| search::scored_part(line.text)).collect();
        lines.sort_unstable();
        lines.dedup();
        let pooled = lines.join("\n");
        let (accounts, lead) = search::legacy_accounts(&pooled);
        let best = accounts
            .into_iter()
            .next()
            .filter(|best| best.chain.steps().all(|step| step.written != Encoding::WINDOWS_1252))?;
        let is_sure = lead >= crate::diagnose::encoding::SURE_LEAD
            && best.gain() >= 2.0 * CLEAR
            && (lines.len() >= 2 || best.gain() >= 8.0 * CLEAR && super::shape::has_stray_c1(&pooled));
        is_sure.then(|| self.support.add(best.chain, lines.len() as u32)).map(|()| best.chain)
    }

    fn apply_legacy(&mut self, chain: Chain) {
        let Some(Step { written, .. }) = chain.steps().next() else { return };
        for line in self.unjudged_lines().into_iter().filter(|line| original_bytes(line.text, Page::WESTERN).is_some())
        {
            let part = search::scored_part(line.text);
            if let Some(account) =
                search::legacy_account(part, written, search::cost(part)).filter(|account| account.saving >= 0.0)
            {
                self.accept(&line, &Account { chain, ..account });
            }
        }
        self.verdicts.sort_by_key(|verdict| verdict.start);
        let verdicts = &self.verdicts;
        self.doubtful.retain(|(line, _)| !overlaps(verdicts, line));
    }

    fn settle_doubts(&mut self) {
        if self.doubtful.is_empty() {
            return;
        }
        // Weak lines that agree are evidence too, if they differ from each other.
        let mut weak: Vec<(Chain, &str)> = self
            .doubtful
            .iter()
            .filter(|(_, accounts)| accounts[0].gain() >= ALONE)
            .map(|(line, accounts)| (accounts[0].chain, line.text))
            .collect();
        weak.sort_unstable_by_key(|&(_, text)| text);
        weak.dedup();
        let mut agreeing = Support::default();
        weak.iter().for_each(|&(chain, _)| agreeing.add(chain, 1));
        // The more of a file's non-ASCII lines are correct, the less likely it is that a lone odd one is not.
        let lines = self.survey.line_openers.count();
        let correct = lines.saturating_sub(self.verdicts.len() + self.doubtful.len());
        let needed = (ALONE + 4.0 * (1.0 + correct as Bits).log2()).min(CLEAR);
        for (line, accounts) in std::mem::take(&mut self.doubtful) {
            let margin = |account: &Account| {
                let lines_for = self.support.of(account.chain) + agreeing.of(account.chain).saturating_sub(1) / 2;
                // A few damaged lines among thousands say little about one more.
                let rarity = (lines as Bits / (8.0 * lines_for as Bits)).log2().max(0.0)
                    + if lines_for == 1 { 3.0 } else { 0.0 };
                let established = account.saving
                    - account.doubt
                    - ESTABLISHED
                    - 2.0 * rarity
                    - if account.chain.steps().count() > 1 && self.support.chains(1).all(|chain| chain != account.chain)
                    {
                        account.prior
                    } else {
                        0.0
                    };
                established.max(account.gain() - needed)
            };
            if let Some(best) =
                accounts.iter().filter(|account| margin(account) >= 0.0).max_by(|a, b| margin(a).total_cmp(&margin(b)))
            {
                self.accept(&line, best);
            }
        }
    }

    /// The gate stops at a lost byte and looks only at a line's start. Once a chain other than the Western one is
    /// established, the other lines are tried under it field by field.
    fn search_for_remains(&mut self) {
        let Some(chain) = self.support.chains(2).find(|chain| !chain.steps().all(super::is_western)) else { return };
        for line in self.unjudged_lines() {
            let mut start = line.start;
            for text in line.text.split_inclusive([',', ';', '\t', '"']) {
                let fits = chain.undo(text).filter(|undone| undone.left_over == 0 && text.len() < 2048);
                if let Some(undone) = fits.filter(|undone| search::cost(text) - search::cost(&undone.text) >= CLEAR) {
                    self.verdicts.push(Verdict {
                        start,
                        garbled: text,
                        chain,
                        lossy: undone.lost > 0,
                        repaired: undone.text,
                    });
                }
                start += text.len();
            }
        }
    }

    fn unjudged_lines(&mut self) -> Vec<Line<'a>> {
        self.verdicts.sort_by_key(|verdict| verdict.start);
        valid_lines(self.text, 0..self.text.len()).filter(|line| !overlaps(&self.verdicts, line)).collect()
    }
}

/// Whether one of `verdicts`, which are in order, touches `line`.
fn overlaps(verdicts: &[Verdict], line: &Line) -> bool {
    let next = verdicts.partition_point(|verdict| verdict.start + verdict.garbled.len() <= line.start);
    verdicts.get(next).is_some_and(|verdict| verdict.start < line.start + line.text.len())
}
