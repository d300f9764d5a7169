//! How plausible a text is, as a cost in bits: the fewer, the more like something that a person wrote.
//!
//! Words are priced by letter n-grams in each language at once, and everything else by a table of symbols. Every
//! diagnosis compares the costs of two readings of the same bytes, so only differences matter.

mod format;
mod letters;
mod memo;
mod symbols;

use fearless_simd::{Level, dispatch};
pub use format::Family;
use format::{Kind, LANES, LANGUAGES};
use letters::Word;
pub use memo::remembered;

use crate::decode::{Malformed, Value, utf8};

pub type Bits = f32;

/// The most languages in a family other than the Latin one.
const FEW_LANES: usize = 8;
/// A word from another language costs this much more than it would there.
const LOAN_WORD: i32 = 8 * 8;
/// English turns up in every language's files.
const ENGLISH_WORD: i32 = 4 * 8;
/// What it costs to read a language in an encoding that was not made for it.
const FOREIGN_ENCODING: i32 = 10 * 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Language(u8);

impl Language {
    pub fn name(self) -> &'static str {
        LANGUAGES[usize::from(self.0)].1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Languages(u64);

impl Languages {
    pub const ALL: Self = Self(u64::MAX);

    /// The languages with these space-separated codes.
    pub fn of(codes: &str) -> Self {
        let index = |code| {
            LANGUAGES
                .iter()
                .position(|(known, ..)| *known == code)
                .expect("a language of the model")
        };
        Self(codes.split(' ').fold(0, |set, code| set | 1 << index(code)))
    }
}

/// The cost of a text in every language, in eighths of a bit.
#[derive(Clone)]
pub struct Score {
    /// The cost in a language that none of the words belong to.
    ceiling: u32,
    /// For each language, and then zeros, so that any family fills whole vectors.
    savings: [i32; LANGUAGES.len().next_multiple_of(LANES)],
}

/// The cost of `text` in the language that suits it best. `text` is UTF-8, and may be malformed.
pub fn cost(text: &[u8]) -> Bits {
    Score::of(text).best(Languages::ALL).0
}

/// As [`Score::least`], for a few words that may well be asked about again.
pub fn least_cost(words: &[u8]) -> Bits {
    remembered(words, || Score::of(words).least())
}

/// The family of `c`, if it is a letter.
pub fn family(c: char) -> Option<Family> {
    if let Kind::Letter { family, .. } = memo::kind(c) {
        Some(family)
    } else {
        None
    }
}

impl Default for Score {
    fn default() -> Self {
        Self {
            ceiling: 0,
            savings: [0; _],
        }
    }
}

impl Score {
    /// Takes in more text of the same language.
    #[inline]
    pub fn add(&mut self, other: &Self) {
        self.ceiling += other.ceiling;
        for (saving, more) in self.savings.iter_mut().zip(&other.savings) {
            *saving += more;
        }
    }

    /// The cost in the language that suits it best, as if that language were known beforehand.
    pub fn least(&self) -> Bits {
        let saving = dispatch!(Level::new(), _simd => self.savings.into_iter().fold(0, i32::max));
        (self.ceiling as i32 - saving) as Bits / 8.0
    }

    pub fn of(text: &[u8]) -> Self {
        // The loops over languages become vector code, as wide as the processor has it.
        dispatch!(Level::new(), _simd => Self::of_each_character(text))
    }

    #[inline(always)]
    fn of_each_character(mut text: &[u8]) -> Self {
        let mut score = Self::default();
        let mut word = Word::default();
        let mut before = '\n';
        let mut after_fault = false;
        while !text.is_empty() {
            let (length, value) = utf8::first(text);
            let (bytes, rest) = text.split_at(length);
            text = rest;
            let Value::Char(c) = value else {
                score.end(&mut word);
                score.ceiling += 8 * fault_cost(bytes, value, after_fault);
                before = ' ';
                after_fault = true;
                continue;
            };
            match (memo::kind(c), word.family) {
                (
                    Kind::Letter {
                        family,
                        folded,
                        upper,
                    },
                    left,
                ) => {
                    if let Some(left) = left.filter(|&left| left != family) {
                        score.ceiling += 8 * script_change_cost((left, before), (family, c));
                        score.end(&mut word);
                    }
                    word.push(family, folded, upper);
                }
                (Kind::Mark, Some(family)) => word.push_mark(family, c),
                (_, left) => {
                    score.end(&mut word);
                    score.ceiling += 8 * symbols::cost(c, (before, left), text);
                }
            }
            before = c;
            after_fault = false;
        }
        score.end(&mut word);
        score
    }

    #[inline(always)]
    fn end(&mut self, word: &mut Word) {
        match word.family {
            None => return,
            Some(Family::Latin) => self.add_word::<LANES>(word, Family::Latin),
            Some(family) => self.add_word::<FEW_LANES>(word, family),
        }
        *word = Word::default();
    }

    #[inline(always)]
    fn add_word<const WIDTH: usize>(&mut self, word: &mut Word, family: Family) {
        let languages = family.languages();
        let is_ascii = !word.has_non_ascii;
        let (all_lanes, shared) = word.finish(family);
        let mut costs = [0; WIDTH];
        let mut least = i32::MAX;
        for lane in 0..WIDTH {
            costs[lane] = if lane < languages.len() {
                all_lanes[lane]
            } else {
                i32::MAX
            };
            least = least.min(costs[lane]);
        }
        let mut ceiling = least + LOAN_WORD;
        if is_ascii {
            ceiling = ceiling.min(costs[0] + ENGLISH_WORD);
        }
        self.ceiling += ceiling as u32 + shared;
        let savings = &mut self.savings[languages.start..][..WIDTH];
        for lane in 0..WIDTH {
            savings[lane] += (ceiling - costs[lane]).max(0);
        }
    }

    /// The least cost and its language, in an encoding that was made for `native`.
    pub fn best(&self, native: Languages) -> (Bits, Language) {
        let mut best = (i32::MAX, 0);
        for (index, (_, _, prior)) in LANGUAGES.iter().enumerate() {
            let foreign = if native.0 >> index & 1 == 0 {
                FOREIGN_ENCODING
            } else {
                0
            };
            let extra = 8 * i32::from(*prior) + foreign - self.savings[index];
            if extra < best.0 {
                best = (extra, index as u8);
            }
        }
        (
            (self.ceiling as i32 + best.0) as Bits / 8.0,
            Language(best.1),
        )
    }
}

fn script_change_cost(left: (Family, char), right: (Family, char)) -> u32 {
    let unspaced = |family| matches!(family, Family::Cjk | Family::Thai);
    match (left.1.is_ascii(), right.1.is_ascii()) {
        (true, _) if unspaced(right.0) => 5,
        (_, true) if unspaced(left.0) => 5,
        _ => 14,
    }
}

/// What is left of real UTF-8 costs less than a byte out of nowhere, and noise costs about what it holds.
fn fault_cost(bytes: &[u8], value: Value, after_fault: bool) -> u32 {
    let Value::Malformed(malformation) = value else {
        return 0;
    };
    match (malformation.kind, bytes) {
        (Malformed::Surrogate, _) | (_, [0xc0, 0x80]) => 8,
        _ if after_fault => 9 * bytes.len() as u32,
        (Malformed::Truncated, [0xe0..=0xed | 0xef, _] | [0xf0, 0x9f, ..]) => 17,
        (Malformed::Truncated, [0xc2..=0xc5 | 0xd0 | 0xd1]) => 17,
        (Malformed::Overlong, _) => 18,
        // The bytes that filler, erased storage and a mangled BOM leave.
        (_, [0xfe | 0xff]) => 14,
        _ => 13 + 9 * bytes.len() as u32,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn real_text_costs_less_than_its_misreadings() {
        for (real, misread) in [
            ("Grüße aus Köln", "GrÃ¼ÃŸe aus KÃ¶ln"),
            ("привет, мир", "РТЙЧЕФ, НЙТ"),
            ("żółta łódź", "¿ó³ta ³ódŸ"),
            ("保存设置", "淇濆瓨璁剧疆"),
            ("the caller’s buffer", "the callerís buffer"),
        ] {
            assert!(
                cost(real.as_bytes()) + 5.0 < cost(misread.as_bytes()),
                "{real}"
            );
        }
    }

    #[test]
    fn every_family_fits_its_lanes() {
        for family in format::FAMILIES {
            let most = if family == Family::Latin {
                LANES
            } else {
                FEW_LANES
            };
            assert!(family.languages().len() <= most, "{family:?}");
        }
    }

    #[test]
    fn the_language_is_named() {
        for (text, name) in [
            ("Příliš žluťoučký kůň", "Czech"),
            ("Це українська мова", "Ukrainian"),
            ("これは本です", "Japanese"),
        ] {
            assert_eq!(
                Score::of(text.as_bytes()).best(Languages::ALL).1.name(),
                name
            );
        }
    }
}
