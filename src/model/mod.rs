//! How plausible a text is, as a cost in bits: the fewer, the more like something that a person wrote.
//!
//! Words are priced by letter n-grams in each language at once, and everything else by a table of symbols. Every
//! diagnosis compares the costs of two readings of the same bytes, so only differences matter.

mod blank;
mod format;
mod letters;
mod memo;
mod symbols;

pub use blank::Blank;
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u32x16};
pub use format::Family;
use format::{Kind, LANGUAGES};
use letters::Word;
pub use memo::remembered;

use crate::decode::{Malformed, Value, utf8};

pub type Bits = f32;

/// The languages in one vector. The Latin family fills two, and each other family fits one.
const VECTOR: usize = 16;
const LANE_NUMBERS: [u32; VECTOR] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
/// A word from another language costs this much more than it would there.
const LOAN_WORD: u32 = 8 * 8;
/// English turns up in every language's files.
const ENGLISH_WORD: u32 = 4 * 8;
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
    savings: [u32; LANGUAGES.len().next_multiple_of(VECTOR) + VECTOR],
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
        dispatch!(Level::new(), simd => {
            for start in (0..LANGUAGES.len()).step_by(VECTOR) {
                self.save(simd, start, other.savings_from(simd, start));
            }
        });
    }

    #[inline(always)]
    fn savings_from<S: Simd>(&self, simd: S, language: usize) -> u32x16<S> {
        u32x16::from_slice(simd, &self.savings[language..language + VECTOR])
    }

    /// Adds `more` to the savings from `language` on.
    #[inline(always)]
    fn save<S: Simd>(&mut self, simd: S, language: usize, more: u32x16<S>) {
        let sum = self.savings_from(simd, language) + more;
        sum.store_slice(&mut self.savings[language..language + VECTOR]);
    }

    /// The cost in the language that suits it best, as if that language were known beforehand.
    pub fn least(&self) -> Bits {
        let saving = dispatch!(Level::new(), simd => {
            let mut most = u32x16::splat(simd, 0);
            for start in (0..LANGUAGES.len()).step_by(VECTOR) {
                most = most.max(self.savings_from(simd, start));
            }
            most.reduce_max()
        });
        (self.ceiling as i32 - saving as i32) as Bits / 8.0
    }

    pub fn of(text: &[u8]) -> Self {
        dispatch!(Level::new(), simd => Self::of_each_character(simd, text))
    }

    #[inline(always)]
    fn of_each_character<S: Simd>(simd: S, mut text: &[u8]) -> Self {
        let mut score = Self::default();
        let mut word = Word::new(simd);
        let mut before = '\n';
        let mut after_fault = false;
        while !text.is_empty() {
            let (length, value) = utf8::first(text);
            let (bytes, rest) = text.split_at(length);
            text = rest;
            let Value::Char(c) = value else {
                score.end(simd, &mut word);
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
                        score.end(simd, &mut word);
                    }
                    word.push(family, folded, upper);
                }
                (Kind::Mark, Some(family)) => word.push_mark(family, c),
                (_, left) => {
                    score.end(simd, &mut word);
                    score.ceiling += 8 * symbols::cost(c, (before, left), text);
                }
            }
            before = c;
            after_fault = false;
        }
        score.end(simd, &mut word);
        score
    }

    #[inline(always)]
    fn end<S: Simd>(&mut self, simd: S, word: &mut Word<S>) {
        let Some(family) = word.family else { return };
        let languages = family.languages();
        let is_ascii = !word.has_non_ascii;
        let ([mut first, mut second], shared) = word.finish(family);
        if family != Family::Latin {
            second = u32x16::splat(simd, u32::MAX);
            let is_its_own = u32x16::load_array(simd, LANE_NUMBERS).simd_lt(languages.len() as u32);
            first = is_its_own.select(first, second);
        }
        let mut ceiling = first.min(second).reduce_min() + LOAN_WORD;
        if is_ascii {
            ceiling = ceiling.min(first[0] + ENGLISH_WORD);
        }
        self.ceiling += ceiling + shared;
        let ceilings = u32x16::splat(simd, ceiling);
        self.save(simd, languages.start, ceilings - first.min(ceilings));
        if family == Family::Latin {
            self.save(simd, VECTOR, ceilings - second.min(ceilings));
        }
        *word = Word::new(simd);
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
            let extra = 8 * i32::from(*prior) + foreign - self.savings[index] as i32;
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
        assert_eq!(Family::Latin.languages(), 0..2 * VECTOR);
        for family in &format::FAMILIES[1..] {
            assert!(family.languages().len() <= VECTOR, "{family:?}");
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
