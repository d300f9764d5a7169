//! The best account of one piece of text: the chain that makes it most plausible, and what that saves.

use super::chain::{Chain, Step};
use super::page::Page;
use super::undo::{Undone, original_bytes};
use super::{gate, shape};
use crate::decode::Encoding;
use crate::diagnose::encoding::Ranking;
use crate::model::{self, Bits};
use crate::text::condense;

/// The most text that is scored; a longer piece is judged by its start.
const SCORED: usize = 600;
/// ASCII that is kept around each non-ASCII word, to show the language.
const CONTEXT: usize = 20;
/// The most texts that one search tries.
const MOST_TRIED: usize = 48;
/// The prior of a step that repeats the one after it.
const REPEAT: Bits = 1.0;
const IN_PART: Bits = 5.0;
const GUESS: Bits = 2.0;
pub const LEGACY_PRIOR: Bits = 14.0;

#[derive(Clone, Debug)]
pub struct Account {
    pub chain: Chain,
    pub undone: Undone,
    /// The bits that the undone text saves.
    pub saving: Bits,
    /// The bits that the chain costs to believe, where nothing else in the file speaks for it.
    pub prior: Bits,
    /// The bits that the shape of the text speaks against it, whatever else the file shows.
    pub doubt: Bits,
}

impl Account {
    pub fn gain(&self) -> Bits {
        self.saving - self.prior - self.doubt
    }
}

pub fn cost(text: &str) -> Bits {
    let mut words = Vec::with_capacity(text.len().min(SCORED) + 1);
    condense(text.as_bytes(), CONTEXT, usize::MAX / 4, &mut words);
    model::cost(&words)
}

/// The start of `text`, up to a space where there is one, so that a long piece costs no more than a short one.
pub fn scored_part(text: &str) -> &str {
    let start = crate::text::first_non_ascii(text.as_bytes()).unwrap_or(0);
    let start = text[..start]
        .rfind(' ')
        .unwrap_or(0)
        .max(start.saturating_sub(40));
    let end = text.floor_char_boundary(start + SCORED);
    if end == text.len() {
        return &text[start..];
    }
    let space = text[start..end]
        .rfind(' ')
        .filter(|&space| space > SCORED / 2);
    &text[start..space.map_or(end, |space| start + space)]
}

/// Whether a search may leave some of a text's non-ASCII characters as they are.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extent {
    Whole,
    /// Only windows-1252, whose mojibake looks like nothing else, may explain part of a text.
    Part,
}

/// Every account of `text` as misread UTF-8, the best first. Layers need not each improve on the last.
pub fn accounts(text: &str, extent: Extent) -> Vec<Account> {
    let start = Account {
        chain: Chain::default(),
        undone: Undone {
            text: text.into(),
            ..Undone::default()
        },
        saving: 0.0,
        prior: 0.0,
        doubt: 0.0,
    };
    let mut tried = vec![start];
    let mut next = 0;
    while next < tried.len() && tried.len() < MOST_TRIED {
        let outer = tried[next].clone();
        let may_be_part = extent == Extent::Part || next > 0;
        let whole = gate::pages(outer.undone.text.as_bytes());
        let western = (may_be_part && !whole.has(Page::WESTERN)).then_some(Page::WESTERN);
        let steps = western
            .into_iter()
            .chain(whole.iter())
            .map(|page| (Encoding::UTF_8, page));
        // C1 controls are what Latin-1 makes of the pages that have characters there.
        let has_c1 = may_be_part && shape::has_stray_c1(&outer.undone.text);
        let with_c1 = [Encoding::WINDOWS_1252, Encoding::named("macintosh")]
            .into_iter()
            .take(if next == 0 && shape::touches_a_letter(text) {
                2
            } else {
                1
            })
            .filter(|_| has_c1);
        for (written, page) in steps.chain(with_c1.map(|written| (written, Page::WESTERN))) {
            let Some(inner) = Undone::of(&outer.undone.text, written, page) else {
                continue;
            };
            let is_allowed = inner.left_over == 0 || may_be_part && page == Page::WESTERN;
            if let Some(account) = outer.deepen(inner, written, page).filter(|_| is_allowed) {
                match tried
                    .iter_mut()
                    .find(|known| known.undone.text == account.undone.text)
                {
                    Some(known) if known.prior + known.doubt > account.prior + account.doubt => {
                        *known = account
                    }
                    Some(_) => {}
                    None => tried.push(account),
                }
            }
        }
        next += 1;
    }
    tried.remove(0);
    if !tried.is_empty() {
        let before = cost(text);
        tried
            .iter_mut()
            .for_each(|account| account.saving = before - cost(&account.undone.text));
        tried.sort_by(|a, b| b.gain().total_cmp(&a.gain()));
    }
    tried
}

impl Account {
    /// This account with one more step undone.
    fn deepen(&self, inner: Undone, written: Encoding, page: Page) -> Option<Self> {
        let step = Step {
            written,
            read_as: shape::reader(&self.undone.text, written, page),
        };
        let repeats = self
            .chain
            .steps()
            .next()
            .is_some_and(|outer| Page::of(outer.read_as) == Some(page));
        let prior = if repeats {
            REPEAT
        } else {
            Page::of(written).unwrap_or(page).prior()
        };
        let partial = if inner.left_over > 0 { IN_PART } else { 0.0 };
        let shape = if written == Encoding::UTF_8 {
            shape::doubt(&self.undone.text, &inner, page)
        } else {
            0.0
        };
        let doubt = self.doubt + shape + GUESS * inner.guessed as Bits;
        Some(Self {
            chain: self.chain.after(step)?,
            undone: self.undone.then(inner),
            saving: 0.0,
            prior: self.prior + prior + partial,
            doubt,
        })
    }
}

/// The accounts of `text` as a legacy encoding read as windows-1252 or Latin-1, the best first, and the best one's lead.
pub fn legacy_accounts(text: &str) -> (Vec<Account>, Bits) {
    let Some(bytes) = original_bytes(text, Page::WESTERN).filter(|bytes| !bytes.is_ascii()) else {
        return (Vec::new(), 0.0);
    };
    let mut sample = Vec::new();
    condense(&bytes, 0, 4 * SCORED, &mut sample);
    let ranking = Ranking::legacy(&sample, |_| 0.0);
    let before = cost(text);
    let account = |reading: &crate::diagnose::encoding::Reading| {
        legacy_account(text, reading.encoding, before)
    };
    (
        ranking
            .readings()
            .iter()
            .take(4)
            .filter_map(account)
            .collect(),
        ranking.lead(),
    )
}

pub fn legacy_account(text: &str, written: Encoding, cost_before: Bits) -> Option<Account> {
    let undone = Undone::of(text, written, Page::WESTERN)?;
    let chain = Step {
        written,
        read_as: shape::reader(text, written, Page::WESTERN),
    }
    .into();
    Some(Account {
        chain,
        saving: cost_before - cost(&undone.text),
        undone,
        prior: LEGACY_PRIOR,
        doubt: 0.0,
    })
}
