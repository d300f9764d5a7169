//! The vector pass over one block: validity, counts, and the places worth a closer look.
//!
//! It is written once, for 64 bytes at a time, and compiled for each instruction set; the best one that the
//! processor has is chosen at run time. It never stops at a fault, so damaged input is as quick as clean.

mod ascii_set;
mod coverage;
mod marks;
mod patterns;
mod search;
mod spellings;
mod suspects;
mod validity;
mod window;

pub use ascii_set::AsciiSet;
pub use coverage::{Coverage, Line, coverage};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};
pub use marks::Marks;
use marks::for_each_occupied;
pub use search::{HighBytes, for_each_of, marked_lines};
pub use spellings::spellings;
use window::{CHUNK, STRIPE, Stripes};

/// What may stand before a [field opener](Sweep::field_openers).
const FIELD_ENDS: AsciiSet = AsciiSet::EMPTY.with_controls().with(b"\",;|");
/// The suspects within ASCII. A block may be nothing else, so they do not go through the patterns one by one.
const CONTROLS: AsciiSet = AsciiSet::EMPTY
    .with_controls()
    .with(b"\x7f")
    .without(b"\t\n\r");
/// Most stripes have none of these, and are not searched for them.
const UNUSUAL: AsciiSet = CONTROLS.with(b"\r\\");

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Depth {
    /// Only what reading the text needs.
    Validity,
    /// Also what the rules need.
    Suspects,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Sweep {
    pub line_feeds: usize,
    /// The first byte of each malformed UTF-8 sequence.
    pub malformed: Marks,
    /// Whether there is a NUL or an escape, with which valid UTF-8 may yet be UTF-16, UTF-32 or ISO-2022-JP.
    pub has_nul_or_escape: bool,
    pub is_ascii: bool,

    // The rest is filled at `Depth::Suspects` only.
    /// Whether there is a `\u`, behind which a fault may hide.
    pub has_unicode_escape: bool,
    pub carriage_returns: usize,
    pub crlf_pairs: usize,
    /// The first byte of each character that a rule may object to.
    pub suspects: Marks,
    /// The first byte of each character that may be, or be next to, Western mojibake.
    pub garbled: Marks,
    /// The first non-ASCII byte after each control, quote or usual separator of fields.
    pub field_openers: Marks,
}

pub fn sweep(bytes: &[u8], depth: Depth) -> Sweep {
    sweep_with(Level::new(), bytes, depth)
}

fn sweep_with(level: Level, bytes: &[u8], depth: Depth) -> Sweep {
    match depth {
        Depth::Validity => dispatch!(level, simd => pass::<_, false>(simd, bytes)),
        Depth::Suspects => dispatch!(level, simd => pass::<_, true>(simd, bytes)),
    }
}

/// When a stripe takes the quick test of validity. It is guessed from the stripes before, and only speed depends on it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum QuickTest {
    AtOnce,
    UnlessAscii,
    /// In legacy text every stripe fails it, so only some take it.
    PresumedFailed,
}

#[inline(always)]
fn pass<S: Simd, const SUSPECTS: bool>(simd: S, bytes: &[u8]) -> Sweep {
    let mut stripes = Stripes::new(bytes);
    let zero = u8x64::splat(simd, 0);
    let mut sweep = Sweep {
        is_ascii: true,
        ..Sweep::default()
    };
    let marked = if SUSPECTS { stripes.count() } else { 0 };
    let [mut suspects, mut candidates, mut field_openers] =
        [(); 3].map(|()| vec![[0; STRIPE]; marked]);
    let mut faulty = Vec::new();
    let mut seeking_opener = true;
    let mut follows_ascii = true;
    for number in 0..stripes.count() {
        let stripe = stripes.get(number);
        // These live for one stripe only, so that they stay in registers.
        let mut least = !zero;
        // A sequence that the last stripe left open shows its error in this one.
        let mut most = stripe.window(simd, 0).at(-3);
        let mut unusual = zero;
        let mut errors = zero;
        let mut feeds = 0;
        let test = if SUSPECTS || follows_ascii {
            QuickTest::UnlessAscii
        } else if number % 8 != 0 && faulty.ends_with(&[number.wrapping_sub(2), number - 1]) {
            QuickTest::PresumedFailed
        } else {
            QuickTest::AtOnce
        };
        for chunk in 0..stripe.chunks {
            let window = stripe.window(simd, chunk);
            let here = window.at(0);
            feeds += window.is(0, b'\n').count_ones() as usize;
            most |= here;
            if SUSPECTS {
                unusual |= UNUSUAL.among(simd, here);
                // Adding a field's end to the ASCII around it carries a bit to the next non-ASCII byte.
                let high = window.at_least(0, 0x80);
                let sum;
                (sum, seeking_opener) =
                    (!high).carrying_add(FIELD_ENDS.lanes(simd, here), seeking_opener);
                field_openers[number][chunk % STRIPE] = sum & high;
            } else {
                least = least.min(here).min(here ^ 0x1b);
                if test == QuickTest::AtOnce {
                    errors |= validity::errors(window);
                }
            }
        }
        sweep.line_feeds += feeds;
        if unusual.simd_ne(0).any_true() {
            for chunk in 0..stripe.chunks {
                let window = stripe.window(simd, chunk);
                let here = window.at(0);
                let returns = window.is(0, b'\r');
                least = least.min(here).min(here ^ 0x1b);
                sweep.carriage_returns += returns.count_ones() as usize;
                sweep.crlf_pairs += (returns & window.is(1, b'\n')).count_ones() as usize;
                sweep.has_unicode_escape |= window.is(0, b'\\') & window.is(1, b'u') != 0;
                suspects[number][chunk % STRIPE] = CONTROLS.lanes(simd, here);
            }
        }
        sweep.has_nul_or_escape |= least.simd_eq(0).any_true();
        let is_ascii = !most.simd_ge(0x80).any_true();
        sweep.is_ascii &= is_ascii;
        follows_ascii = is_ascii;
        if !is_ascii && test == QuickTest::UnlessAscii {
            for chunk in 0..stripe.chunks {
                let window = stripe.window(simd, chunk);
                errors |= validity::errors(window);
                if SUSPECTS {
                    candidates[number][chunk % STRIPE] = suspects::PATTERNS.sift(window);
                }
            }
        }
        if test == QuickTest::PresumedFailed || errors.simd_ne(0).any_true() {
            faulty.push(number);
        }
    }
    let mut suspects = suspects.into_flattened();
    let mut garbled = candidates.into_flattened();
    for_each_occupied(&mut garbled, |index, garbled| {
        let found;
        [found, *garbled] = suspects::PATTERNS.confirm(bytes, index * CHUNK, *garbled);
        suspects[index] |= found;
    });
    Sweep {
        malformed: find_malformed(simd, bytes, &faulty),
        suspects: Marks::new(suspects),
        garbled: Marks::new(garbled),
        field_openers: Marks::new(field_openers.into_flattened()),
        ..sweep
    }
}

/// Only the stripes that failed the quick test are searched for their faults.
#[inline(always)]
fn find_malformed<S: Simd>(simd: S, bytes: &[u8], faulty: &[usize]) -> Marks {
    let mut stripes = Stripes::new(bytes);
    let mut words = vec![
        0;
        if faulty.is_empty() {
            0
        } else {
            stripes.chunks()
        }
    ];
    for &number in faulty {
        // An error shows up to three bytes after the sequence that it belongs to, so perhaps in the next stripe.
        let first = (number * STRIPE).saturating_sub(1);
        for (number, first_chunk) in [(first / STRIPE, first % STRIPE), (number, 0)]
            .into_iter()
            .skip(usize::from(number == 0))
        {
            let stripe = stripes.get(number);
            for chunk in first_chunk..stripe.chunks {
                let index = number * STRIPE + chunk;
                words[index] =
                    validity::malformed(stripe.window(simd, chunk), bytes, index * CHUNK);
            }
        }
    }
    Marks::new(words)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decode::{Encoding, sequences};
    use crate::testing::{awkward_bytes, seeded};

    fn levels() -> Vec<Level> {
        let best = Level::new();
        #[cfg(target_arch = "x86_64")]
        let others = [
            best.as_sse4_2().map(Level::Sse4_2),
            best.as_avx2().map(Level::Avx2),
        ];
        #[cfg(not(target_arch = "x86_64"))]
        let others = [None];
        others
            .into_iter()
            .flatten()
            .chain([Level::baseline(), best])
            .collect()
    }

    #[test]
    fn every_instruction_set_agrees_with_the_plain_decoder() {
        seeded(600, |random| {
            // Clean padding moves the damage across chunk and stripe edges.
            let padding = "é".repeat(random.usize(990..1040)) + &"a".repeat(random.usize(..2));
            let pieces = [4, 200][random.usize(..2)];
            let bytes = [padding.as_bytes(), &awkward_bytes(random, pieces)].concat();
            let bytes = &bytes[if random.bool() { 0 } else { padding.len() }..];
            let faults = sequences(bytes, Encoding::UTF_8)
                .filter(|sequence| sequence.malformation().is_some());
            let faults: Vec<usize> = faults.map(|sequence| sequence.offset as usize).collect();
            let after_break = |&at: &usize| {
                bytes[..at]
                    .iter()
                    .rev()
                    .take_while(|&&byte| byte >= b' ' && !b"\",;|".contains(&byte))
                    .all(u8::is_ascii)
            };
            let openers: Vec<usize> = (0..bytes.len())
                .filter(|&at| bytes[at] >= 0x80)
                .filter(after_break)
                .collect();
            let reference = sweep_with(Level::baseline(), bytes, Depth::Suspects);
            assert_eq!(
                reference.malformed.iter().collect::<Vec<_>>(),
                faults,
                "{bytes:x?}"
            );
            assert_eq!(reference.field_openers.iter().collect::<Vec<_>>(), openers);
            assert_eq!(
                reference.line_feeds,
                bytes.iter().filter(|&&byte| byte == b'\n').count()
            );
            assert_eq!(
                reference.crlf_pairs,
                bytes.windows(2).filter(|pair| pair == b"\r\n").count()
            );
            assert_eq!(
                reference.has_nul_or_escape,
                bytes.contains(&0) || bytes.contains(&0x1b)
            );
            for level in levels() {
                assert_eq!(
                    sweep_with(level, bytes, Depth::Suspects),
                    reference,
                    "{level:?}"
                );
                assert_eq!(
                    sweep_with(level, bytes, Depth::Validity).malformed,
                    reference.malformed,
                    "{level:?}"
                );
            }
        });
    }

    #[test]
    fn faults_are_found_where_damaged_and_clean_stretches_take_turns() {
        seeded(40, |random| {
            let mut bytes = Vec::new();
            for _ in 0..4 {
                let pieces = random.usize(..3000);
                bytes.extend(awkward_bytes(random, pieces));
                let clean = ["é€", "plain"][random.usize(..2)];
                bytes.extend(clean.repeat(random.usize(..2000)).bytes());
            }
            let faults = sequences(&bytes, Encoding::UTF_8)
                .filter(|sequence| sequence.malformation().is_some())
                .map(|sequence| sequence.offset as usize);
            assert!(faults.eq(sweep(&bytes, Depth::Validity).malformed.iter()));
        });
    }
}
