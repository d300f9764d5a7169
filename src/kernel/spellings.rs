//! The ASCII patterns that may spell another character, or stand for a lost one. Each may match too much.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::marks::{Marks, for_each_occupied};
use super::patterns::{Patterns, pattern};
use super::window::{CHUNK, STRIPE, Stripes};

#[rustfmt::skip]
static PATTERNS: Patterns<1> = Patterns::new(&[
    &[(0, pattern!(_ => b'&', b'#' | b'?'..))],
    &[(0, pattern!(_ => b'?', b'#' | b'?'..))],
    // The first of two bytes in hex, which is beyond ASCII.
    &[(0, pattern!(_ => b'%', b'8'..=b'9' | b'A'..=b'F' | b'a'..=b'f', b'0'..=b'9' | b'A'..=b'F' | b'a'..=b'f', b'%'))],
    &[(0, pattern!(_ => b'=', b'8'..=b'9' | b'A'..=b'F' | b'a'..=b'f', b'0'..=b'9' | b'A'..=b'F' | b'a'..=b'f', b'='))],
    &[(0, pattern!(_ => b'\\' | b'_', b'x'))],
    &[(0, pattern!(_ => b'u', b'0'..=b'9'))],
    &[(0, pattern!(_ => b'<', _, b'+'))],
    &[(0, pattern!(_ => b'+', b'A'..=b'Z'))],
]);

/// The first byte of each escape, such as `&rsquo;`, `\xe2`, `%C3`, `=C3`, `u00e9`, `<U+`, `_x00` and `+AO0`, and each
/// question mark before a letter or another. It is a pass of its own, since source code needs none of it. In JSON,
/// `\u` is the format's own, and is not marked.
pub fn spellings(bytes: &[u8], is_json: bool) -> Marks {
    dispatch!(Level::new(), simd => pass(simd, bytes, is_json))
}

#[inline(always)]
fn pass<S: Simd>(simd: S, bytes: &[u8], is_json: bool) -> Marks {
    let mut stripes = Stripes::new(bytes);
    let mut words = vec![0; stripes.count() * STRIPE];
    for (number, words) in words.as_chunks_mut::<STRIPE>().0.iter_mut().enumerate() {
        let stripe = stripes.get(number);
        for (chunk, word) in words.iter_mut().enumerate().take(stripe.chunks) {
            let window = stripe.window(simd, chunk);
            *word = PATTERNS.sift(window);
            if is_json && *word != 0 {
                *word &= !(window.is(0, b'u') & window.is(-1, b'\\') & !window.is(-2, b'\\'));
            }
        }
    }
    for_each_occupied(&mut words, |index, word| {
        [*word, _] = PATTERNS.confirm(bytes, index * CHUNK, *word);
    });
    Marks::new(words)
}
