//! The ASCII patterns that may spell another character, or stand for a lost one. Each may match too much.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::Marks;
use super::window::{STRIPE, Stripes, Window};

/// The first byte of each escape, such as `&rsquo;`, `\xe2`, `%C3`, `=C3`, `u00e9`, `<U+`, `_x00` and `+AO0`, and each
/// question mark before a letter or another. It is a pass of its own, since source code needs none of it. In JSON,
/// `\u` is the format's own, and is not marked.
pub fn spellings(bytes: &[u8], is_json: bool) -> Marks {
    dispatch!(Level::new(), simd => pass(simd, bytes, is_json))
}

#[inline(always)]
fn pass<S: Simd>(simd: S, bytes: &[u8], is_json: bool) -> Marks {
    // A mask and not a branch, across which the compiler carries vectors byte by byte for AVX2.
    let where_json = if is_json { u64::MAX } else { 0 };
    let mut stripes = Stripes::new(bytes);
    let mut words = vec![0; stripes.count() * STRIPE];
    for (number, words) in words.as_chunks_mut::<STRIPE>().0.iter_mut().enumerate() {
        let stripe = stripes.get(number);
        for (chunk, word) in words.iter_mut().enumerate().take(stripe.chunks) {
            let window = stripe.window(simd, chunk);
            let own_escapes = window.is(-1, b'\\') & !window.is(-2, b'\\');
            *word = find(window) & !(own_escapes & where_json);
        }
    }
    Marks::new(words)
}

#[inline(always)]
fn find<S: Simd>(w: Window<S>) -> u64 {
    let entity_or_loss = (w.is(0, b'&') | w.is(0, b'?')) & (w.at_least(1, b'?') | w.is(1, b'#'));
    let bytes_in_hex = (w.is(0, b'%') | w.is(0, b'=')) & w.at(0).simd_eq(w.at(3)).to_bitmask();
    let hex_after_x = (w.is(0, b'\\') | w.is(0, b'_')) & w.is(1, b'x');
    let code_point = w.is(0, b'u') & w.within(1, b'0', b'9') | w.is(0, b'<') & w.is(2, b'+');
    let base64 = w.is(0, b'+') & w.within(1, b'A', b'Z');
    entity_or_loss | bytes_in_hex | hex_after_x | code_point | base64
}
