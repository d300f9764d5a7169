//! Which bytes of a text fit UTF-8 and which do not, and where its lines and words end.

use std::hint::black_box;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::Marks;
use super::window::{CHUNK, STRIPE, Stripes};

pub struct Coverage {
    /// Each byte beyond ASCII.
    pub high: Marks,
    /// Each byte of each well-formed character beyond ASCII.
    pub well_formed: Marks,
    /// The other bytes beyond ASCII.
    pub broken: Marks,
    /// Each CR and LF.
    line_ends: Marks,
    /// The bytes that part words in every encoding, since they cannot be the end of a multi-byte character.
    pub gaps: Marks,
    /// The gap after each word that has well-formed characters and no broken byte.
    after_valid_words: Marks,
    length: usize,
}

/// A line without its ending, and how its bytes beyond ASCII fit UTF-8.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    pub range: Range<usize>,
    pub well_formed: usize,
    pub broken: usize,
    /// Some word of it has well-formed characters and no broken byte.
    pub has_valid_word: bool,
}

impl Coverage {
    /// Calls `visit` with each line that is not ASCII, in order.
    #[inline]
    pub fn for_each_line(&self, mut visit: impl FnMut(Line)) {
        // The dispatch gives it the instruction that counts bits.
        dispatch!(Level::new(), _simd => {
            let mut line = Line::default();
            let last = self.length / CHUNK;
            for index in 0..=last {
                let end_of_text = u64::from(index == last) << (self.length % CHUNK);
                let mut ends = self.line_ends.word(index) | end_of_text;
                let mut unread = u64::MAX;
                loop {
                    // Up to the next ending and with it, or all of them if there is none.
                    let lanes = unread & (ends ^ ends.wrapping_sub(1));
                    line.well_formed += (self.well_formed.word(index) & lanes).count_ones() as usize;
                    line.broken += (self.broken.word(index) & lanes).count_ones() as usize;
                    line.has_valid_word |= self.after_valid_words.word(index) & lanes != 0;
                    if ends == 0 {
                        break;
                    }
                    let end = index * CHUNK + ends.trailing_zeros() as usize;
                    line.range.end = end;
                    if line.well_formed + line.broken > 0 {
                        visit(line);
                    }
                    line = Line::default();
                    line.range.start = end + 1;
                    unread &= !lanes;
                    ends &= ends - 1;
                }
            }
        })
    }
}

/// `malformed` is from a sweep of `bytes`.
pub fn coverage(bytes: &[u8], malformed: &Marks) -> Coverage {
    dispatch!(Level::new(), simd => pass(simd, bytes, malformed))
}

#[inline(always)]
fn pass<S: Simd>(simd: S, bytes: &[u8], malformed: &Marks) -> Coverage {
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
            let index = number * STRIPE + chunk;
            let leads = u128::from(w.at_least(0, 0xc0) & !malformed.word(index));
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
        length: bytes.len(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::{Depth, sweep};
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
            let found = coverage(&bytes, &sweep(&bytes, Depth::Validity).malformed);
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

            let mut lines = Vec::new();
            found.for_each_line(|line| lines.push(line));
            let expected = bytes.split(|byte| b"\r\n".contains(byte));
            let texts = lines.iter().map(|line| &bytes[line.range.clone()]);
            assert!(texts.eq(expected.filter(|line| !line.is_ascii())));
            for line in lines {
                let Range { start, end } = line.range;
                assert_eq!(line.well_formed, found.well_formed.count_in(start..end));
                assert_eq!(line.broken, found.broken.count_in(start..end));
                let valid_words = found.after_valid_words.count_in(start..end + 1);
                assert_eq!(line.has_valid_word, valid_words > 0);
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
