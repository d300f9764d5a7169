//! Which bytes of a text fit UTF-8 and which do not, and where its lines and words end.

use std::hint::black_box;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::window::{STRIPE, Stripes};
use super::{Marks, validity};

pub struct Coverage {
    /// Each byte beyond ASCII.
    pub high: Marks,
    /// Each byte of each well-formed character beyond ASCII.
    pub well_formed: Marks,
    /// The other bytes beyond ASCII.
    pub broken: Marks,
    /// Each CR and LF.
    pub line_ends: Marks,
    /// The bytes that part words in every encoding, since they cannot be the end of a multi-byte character.
    pub gaps: Marks,
    /// The gap after each word that has well-formed characters and no broken byte.
    pub after_valid_words: Marks,
}

pub fn coverage(bytes: &[u8]) -> Coverage {
    dispatch!(Level::new(), simd => pass(simd, bytes))
}

#[inline(always)]
fn pass<S: Simd>(simd: S, bytes: &[u8]) -> Coverage {
    let mut stripes = Stripes::new(bytes);
    let [
        mut high,
        mut well_formed,
        mut line_ends,
        mut gaps,
        mut after_valid_words,
    ] = [(); 5].map(|()| vec![0; stripes.chunks()]);
    // The bytes of a character that started in the chunk before.
    let mut carried = 0;
    let mut word_has_valid = false;
    let mut word_has_broken = false;
    for number in 0..stripes.count() {
        let stripe = stripes.get(number);
        for chunk in 0..stripe.chunks {
            let w = stripe.window(simd, chunk);
            let leads = u128::from(validity::good_leads(w));
            let of_three = leads & u128::from(w.at_least(0, 0xe0));
            let of_four = leads & u128::from(w.at_least(0, 0xf0));
            let covered = carried | leads | leads << 1 | of_three << 2 | of_four << 3;
            carried = covered >> 64;
            let valid = covered as u64;
            let pipes = w.is(0, b'|') & w.below(-1, 0x80);
            // For AVX2, the compiler otherwise carries these to their stores byte by byte.
            let [beyond_ascii, endings, words] = black_box([
                w.at_least(0, 0x80),
                w.is(0, b'\n') | w.is(0, b'\r'),
                !(w.below(0, 0x30) | w.within(0, b':', b'?') | pipes),
            ]);
            // Adding some of a word's bytes to all of them carries one bit to the gap after it.
            let (after_valid, after_broken);
            (after_valid, word_has_valid) = words.carrying_add(valid, word_has_valid);
            (after_broken, word_has_broken) =
                words.carrying_add(beyond_ascii & !valid, word_has_broken);

            let index = number * STRIPE + chunk;
            high[index] = beyond_ascii;
            well_formed[index] = valid;
            line_ends[index] = endings;
            gaps[index] = !words;
            after_valid_words[index] = !words & after_valid & !after_broken;
        }
    }
    let broken = high
        .iter()
        .zip(&well_formed)
        .map(|(high, valid)| high & !valid)
        .collect();
    Coverage {
        high: Marks::new(high),
        well_formed: Marks::new(well_formed),
        broken: Marks::new(broken),
        line_ends: Marks::new(line_ends),
        gaps: Marks::new(gaps),
        after_valid_words: Marks::new(after_valid_words),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{awkward_bytes, seeded};

    #[test]
    fn it_agrees_with_the_standard_library() {
        seeded(200, |random| {
            let bytes = awkward_bytes(random, 900);
            let mut is_valid = Vec::new();
            for chunk in bytes.utf8_chunks() {
                is_valid.extend(chunk.valid().bytes().map(|_| true));
                is_valid.extend(chunk.invalid().iter().map(|_| false));
            }
            let found = coverage(&bytes);
            let high = || (0..bytes.len()).filter(|&at| !bytes[at].is_ascii());
            assert!(
                high()
                    .filter(|&at| is_valid[at])
                    .eq(found.well_formed.iter())
            );
            assert!(high().filter(|&at| !is_valid[at]).eq(found.broken.iter()));

            let mut word_start = 0;
            for gap in found.gaps.iter().filter(|&gap| gap <= bytes.len()) {
                let word = &bytes[word_start..gap];
                let is_valid = !word.is_ascii() && str::from_utf8(word).is_ok();
                assert_eq!(
                    found.after_valid_words.count_in(gap..gap + 1),
                    usize::from(is_valid)
                );
                word_start = gap + 1;
            }

            let end = random.usize(..=bytes.len());
            let start = random.usize(..=end);
            let before_end = || found.broken.iter().filter(|&at| at < end);
            assert_eq!(found.broken.last_before(end), before_end().last());
            assert_eq!(
                found.broken.count_in(start..end),
                before_end().filter(|&at| at >= start).count()
            );
        });
    }
}
