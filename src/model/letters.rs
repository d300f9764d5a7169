//! The cost of one word in each language of its family.

use fearless_simd::prelude::*;
use fearless_simd::{u8x32, u32x16};

use super::format::{EDGE, Family, LANES, SLOT_COUNT, key};

static MODEL: &[u8] = include_bytes!("../../assets/model/model.bin");
static SLOTS: &[[u8; 8]] = MODEL.as_chunks().0;

/// A letter that no training text holds, in bits.
const UNSEEN_LETTER: u32 = 27;
/// Vowel points and accents that the training text mostly leaves out.
const OPTIONAL_MARK: u32 = 9;

/// A number for each of [`LANES`] languages.
pub type Lanes<S> = [u32x16<S>; 2];

pub struct Word<S: Simd> {
    simd: S,
    /// `None` until it has a letter.
    pub family: Option<Family>,
    pub has_non_ascii: bool,
    costs: Lanes<S>,
    /// Whole bits that are the same in every language.
    shared: u32,
    history: [char; 2],
    capitals: u32,
    /// The rows of the last two letters and of the last one, if they were looked up. The next letter backs off by them.
    bigram: Option<Option<usize>>,
    unigram: Option<Option<usize>>,
}

#[inline(always)]
fn row(family: Family, gram: [char; 3]) -> Option<usize> {
    let (mut slot, fingerprint) = key(family, gram);
    loop {
        let entry = u64::from_le_bytes(SLOTS[slot]);
        match entry as u32 {
            0 => return None,
            found if found == fingerprint => return Some((entry >> 32) as usize),
            _ => slot = (slot + 1) % SLOT_COUNT,
        }
    }
}

impl<S: Simd> Word<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self {
            simd,
            family: None,
            has_non_ascii: false,
            costs: [u32x16::splat(simd, 0); 2],
            shared: 0,
            history: ['\0', EDGE],
            capitals: 0,
            bigram: None,
            unigram: None,
        }
    }

    #[inline(always)]
    pub fn push(&mut self, family: Family, letter: char, upper: bool) {
        self.family = Some(family);
        let previous = self.history[1];
        let plain = letter.is_ascii() && previous.is_ascii();
        self.shared += match (upper, self.capitals) {
            (true, 0) if previous == EDGE => 2,
            (true, 0) if plain => 7,
            (true, 0) => 11,
            (true, 1) => 2,
            // `ß` has no everyday capital.
            (false, 2..) if !plain && letter != 'ß' => 9,
            (false, 2..) => 5,
            _ => 0,
        };
        self.capitals = if upper { self.capitals + 1 } else { 0 };
        self.has_non_ascii |= !letter.is_ascii();
        self.predict(family, letter);
    }

    #[inline(always)]
    pub fn push_mark(&mut self, family: Family, mark: char) {
        self.has_non_ascii = true;
        match (family, mark) {
            (Family::Arabic, '\u{64b}'..='\u{652}') | (Family::Cjk, '\u{3099}' | '\u{309a}') => {
                self.shared += OPTIONAL_MARK
            }
            _ => self.predict(family, mark),
        }
    }

    #[inline(always)]
    fn predict(&mut self, family: Family, c: char) {
        let [a, b] = self.history;
        self.history = [b, c];
        let known_bigram = self.bigram.take();
        let known_unigram = self.unigram.take();
        if a != '\0' && family != Family::Cjk {
            if let Some(costs) = row(family, [a, b, c]) {
                return self.add(costs);
            }
            self.back_off(family, known_bigram, ['\0', a, b]);
        }
        if let Some(costs) = *self.bigram.insert(row(family, ['\0', b, c])) {
            return self.add(costs);
        }
        self.back_off(family, known_unigram, ['\0', '\0', b]);
        match *self.unigram.insert(row(family, ['\0', '\0', c])) {
            Some(costs) => self.add(costs),
            None => self.shared += UNSEEN_LETTER,
        }
    }

    #[inline(always)]
    fn back_off(&mut self, family: Family, known: Option<Option<usize>>, context: [char; 3]) {
        if let Some(costs) = known.unwrap_or_else(|| row(family, context)) {
            self.add(costs + family.languages().len());
        }
    }

    /// Adds every lane, which is quicker than adding only the family's; the others are never read.
    #[inline(always)]
    fn add(&mut self, row: usize) {
        let (low, high) = u8x32::from_slice(self.simd, &MODEL[row..row + LANES]).widen();
        let (low, high) = low.combine(high).widen();
        self.costs = [self.costs[0] + low, self.costs[1] + high];
    }

    /// The cost in each language, and the cost that they share, in eighths of a bit.
    #[inline(always)]
    pub fn finish(&mut self, family: Family) -> (Lanes<S>, u32) {
        self.predict(family, EDGE);
        (self.costs, 8 * self.shared)
    }
}
