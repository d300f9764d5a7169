//! The accounts of one place as misread UTF-8: the chains that fit it, and what undoing each saves.

use super::chain::{Chain, Step};
use super::gate::{self, Pages};
use super::mishap::Mishap;
use super::page::Page;
use super::undo::Undone;
use crate::decode::Encoding;
use crate::model::{self, Bits};
use crate::text::{condense, first_non_ascii};

/// The most text that is scored; a longer place is judged by its start.
const SCORED: usize = 1200;
/// ASCII that is kept around each non-ASCII word, to show the language.
const CONTEXT: usize = 20;
const MOST_TRIED: usize = 96;
/// The prior of a step that repeats the one after it.
pub(super) const REPEAT: Bits = 2.0;
/// Of a step that leaves some characters unexplained.
const IN_PART: Bits = 5.0;
const TWO_DECODERS: Bits = 12.0;
const GUESS: Bits = 2.0;
const LOSS: Bits = 6.0;

/// Mac Roman and windows-1252, taken for each other. Such a step only carries the text on, and need not improve it.
const CARRIERS: [(Page, Page); 2] = [(Page::MAC, Page::WESTERN), (Page::WESTERN, Page::MAC)];

#[derive(Clone, Debug, Default)]
pub struct Account {
    pub chain: Chain,
    pub undone: Undone,
    /// The bits that the undone text saves.
    pub saving: Bits,
    /// The bits that the chain costs to believe.
    pub prior: Bits,
}

impl Account {
    pub fn gain(&self) -> Bits {
        self.saving
            - self.prior
            - GUESS * self.undone.guessed.min(3) as Bits
            - LOSS * self.undone.lost.min(3) as Bits
    }

    /// This account with one more step undone.
    fn deepen(&self, written: Option<Page>, page: Page, mishap: Option<Mishap>) -> Option<Self> {
        let step = Step::seen_in(
            &self.undone.text,
            written.map_or(Encoding::UTF_8, Page::encoding),
            page,
        );
        let inner = Undone::of(&self.undone.text, step, mishap)?;
        let outer = self.chain.steps().next();
        let repeats = outer.is_some_and(|outer| {
            outer.written == step.written && Page::of(outer.read_as) == Some(page)
        });
        let mut prior = match written {
            _ if repeats => REPEAT,
            Some(written) => page.prior_for(written),
            None => page.prior_for_utf8(),
        };
        prior +=
            mishap.map_or(0.0, Mishap::prior) + if inner.left_over > 0 { IN_PART } else { 0.0 };
        // One decoder is either Latin-1 or windows-1252.
        let beyond_latin_1 = |c: char| c > 'ÿ' && page.origin(c).is_some();
        if step.read_as == Encoding::LATIN_1
            && written.is_none()
            && self.undone.text.contains(beyond_latin_1)
        {
            prior += TWO_DECODERS;
        }
        let mut chain = self.chain.after(step)?;
        chain.mishap = chain.mishap.or(mishap);
        Some(Self {
            chain,
            undone: self.undone.then(inner),
            saving: 0.0,
            prior: self.prior + prior,
        })
    }

    /// The accounts that go one step further.
    fn children(&self, carriers: &[(Page, Page)]) -> Vec<Self> {
        let text = &self.undone.text;
        let outer = self.chain.steps().next();
        let is_carried = outer.is_some_and(|outer| outer.written != Encoding::UTF_8);
        // Each of its leads is a letter from `À` to `ÿ`, or has a combining accent once it is decomposed.
        let may_be_western = memchr::memchr2(0xc3, 0xcc, text.as_bytes()).is_some();
        // Only Western mojibake looks enough like nothing else to explain part of a text.
        let pages = match gate::pages(text.as_bytes()) {
            whole if is_carried => whole.shared_with(Pages::WESTERN),
            whole if may_be_western => whole.with(Pages::WESTERN),
            whole => whole,
        };
        let fits = |child: &Self| {
            let Undone {
                left_over,
                restored,
                ..
            } = child.undone;
            let is_western = child
                .chain
                .steps()
                .next()
                .is_some_and(|step| Page::of(step.read_as) == Some(Page::WESTERN));
            8 * left_over <= restored || is_western && !is_carried
        };
        let mut children: Vec<Self> = pages
            .iter()
            .filter_map(|page| self.deepen(None, page, None))
            .filter(fits)
            .collect();
        if outer.is_none()
            && may_be_western
            && !children
                .iter()
                .any(|child| child.undone.is_exact() && child.chain.is_western())
        {
            let mishaps = Mishap::all().filter(|mishap| mishap.may_have_made(text));
            let changed =
                mishaps.filter_map(|mishap| self.deepen(None, Page::WESTERN, Some(mishap)));
            children.extend(changed.filter(|child| child.undone.guessed > 0));
        }
        // A carrier is never followed by its own reverse.
        let carriers = carriers.iter().filter(|(written, _)| {
            !is_carried || outer.is_some_and(|outer| outer.written == written.encoding())
        });
        children
            .extend(carriers.filter_map(|&(written, page)| self.deepen(Some(written), page, None)));
        children
    }
}

impl Step {
    /// The step that left `garbled`. Only Latin-1 leaves the C1 controls that windows-1252 has characters for.
    pub(crate) fn seen_in(garbled: &str, written: Encoding, page: Page) -> Self {
        let only_latin_1 = |c: char| {
            matches!(c, '\u{80}'..='\u{9f}')
                && !matches!(c, '\u{81}' | '\u{8d}' | '\u{8f}' | '\u{90}' | '\u{9d}')
        };
        let is_latin_1 = page == Page::WESTERN
            && (written == Encoding::WINDOWS_1252 || garbled.contains(only_latin_1));
        Self {
            written,
            read_as: if is_latin_1 {
                Encoding::LATIN_1
            } else {
                page.encoding()
            },
        }
    }
}

/// The cost of the words of `text` that are not ASCII, and of a few around each.
pub fn cost(text: &str) -> Bits {
    let mut words = Vec::with_capacity(text.len().min(SCORED) + 1);
    condense(text.as_bytes(), CONTEXT, usize::MAX / 4, &mut words);
    model::cost(&words)
}

/// The start of `text`, up to a space where there is one, so that a long place costs no more than a short one.
pub fn scored_part(text: &str) -> &str {
    let first = first_non_ascii(text.as_bytes()).unwrap_or(0);
    let start = first.saturating_sub(2 * CONTEXT);
    let end = text.floor_char_boundary(start + SCORED);
    if end == text.len() {
        return &text[start..];
    }
    let space = text[start..end]
        .rfind(' ')
        .filter(|&space| space > SCORED / 2);
    &text[start..space.map_or(end, |space| start + space)]
}

/// Every text that undoing steps can make of `text`, each by its cheapest chain. Layers need not each improve on the last.
pub fn unscored(text: &str) -> Vec<Account> {
    unscored_with(text, &CARRIERS)
}

fn unscored_with(text: &str, first_carriers: &[(Page, Page)]) -> Vec<Account> {
    let mut tried = vec![Account {
        undone: Undone {
            text: text.into(),
            ..Undone::default()
        },
        ..Account::default()
    }];
    let mut next = 0;
    while next < tried.len() && tried.len() < MOST_TRIED {
        let carriers = if next == 0 { first_carriers } else { &CARRIERS };
        for child in tried[next].children(carriers) {
            match tried
                .iter_mut()
                .find(|known| known.undone.text == child.undone.text)
            {
                Some(known) if known.prior > child.prior => *known = child,
                Some(_) => {}
                None => tried.push(child),
            }
        }
        next += 1;
    }
    tried.split_off(1)
}

/// Every account of `text` as misread UTF-8, the best first.
pub fn accounts(text: &str) -> Vec<Account> {
    // A carrier only respells the text, and UTF-8 must then get through the gate.
    let carriers: &[_] = if gate::fails_however_spelt(text) {
        &[]
    } else {
        &CARRIERS
    };
    let mut accounts = unscored_with(text, carriers);
    accounts.retain(|account| account.chain.starts_as_utf8());
    // A block keeps these for each of its places.
    accounts.shrink_to_fit();
    if !accounts.is_empty() {
        let before = cost(text);
        for account in &mut accounts {
            account.saving = before - cost(&account.undone.text);
        }
        accounts.sort_by(|a, b| b.gain().total_cmp(&a.gain()));
    }
    accounts
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_account_has_the_right_chain() {
        let six_times = "latin1,latin1,latin1,latin1,latin1,latin1"
            .parse::<Chain>()
            .unwrap()
            .garble("São Paulo")
            .unwrap();
        for (garbled, text, steps) in [
            ("GrÃ¼ÃŸe", "Grüße", 1),
            ("РђСЂС…РёРІ", "Архив", 1),
            ("淇濆瓨璁剧疆", "保存设置", 1),
            ("InformaÌ¤Ì£o geral", "Informação geral", 2),
            ("Weäó»re open", "We’re open", 3),
            (&six_times, "São Paulo", 6),
        ] {
            let best = accounts(garbled).remove(0);
            assert_eq!(
                (best.undone.text.as_str(), best.chain.steps().count()),
                (text, steps)
            );
        }
    }
}
