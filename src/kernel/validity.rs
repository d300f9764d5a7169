//! UTF-8 validity: a quick test for any error, and the exact starts of the malformed sequences.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64};

use super::window::Window;
use crate::decode::utf8;

// The quick test is Keiser and Lemire's ("Validating UTF-8 in less than one instruction per byte", 2021). Each bit is
// one kind of bad pair of bytes, and is set in all three nibble tables for just the pairs of that kind.
const SHORT: u8 = 1;
const STRAY: u8 = 1 << 1;
const OVERLONG_3: u8 = 1 << 2;
const LARGE: u8 = 1 << 3;
const SURROGATE: u8 = 1 << 4;
const OVERLONG_2: u8 = 1 << 5;
/// `f0` or `f5` and up, then `80` to `8f`: overlong or too large.
const FOUR_THEN_8X: u8 = 1 << 6;
/// Not an error where a lead two or three bytes back announces it.
const TWO_CONTINUATIONS: u8 = 1 << 7;

const ANY: u8 = SHORT | STRAY | TWO_CONTINUATIONS;
const BEYOND: u8 = ANY | LARGE | FOUR_THEN_8X;
const CONTINUATION: u8 = STRAY | OVERLONG_2 | TWO_CONTINUATIONS;

#[rustfmt::skip]
const FIRST_HIGH: [u8; 16] = [
    STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY, STRAY,
    TWO_CONTINUATIONS, TWO_CONTINUATIONS, TWO_CONTINUATIONS, TWO_CONTINUATIONS,
    SHORT | OVERLONG_2, SHORT, SHORT | OVERLONG_3 | SURROGATE, SHORT | LARGE | FOUR_THEN_8X,
];
#[rustfmt::skip]
const FIRST_LOW: [u8; 16] = [
    ANY | OVERLONG_2 | OVERLONG_3 | FOUR_THEN_8X, ANY | OVERLONG_2, ANY, ANY, ANY | LARGE, BEYOND, BEYOND, BEYOND,
    BEYOND, BEYOND, BEYOND, BEYOND, BEYOND, BEYOND | SURROGATE, BEYOND, BEYOND,
];
#[rustfmt::skip]
const SECOND_HIGH: [u8; 16] = [
    SHORT, SHORT, SHORT, SHORT, SHORT, SHORT, SHORT, SHORT,
    CONTINUATION | OVERLONG_3 | FOUR_THEN_8X, CONTINUATION | OVERLONG_3 | LARGE,
    CONTINUATION | SURROGATE | LARGE, CONTINUATION | SURROGATE | LARGE,
    SHORT, SHORT, SHORT, SHORT,
];

#[inline(always)]
pub fn look_up<S: Simd>(simd: S, table: [u8; 16], nibbles: u8x64<S>) -> u8x64<S> {
    u8x64::block_splat(u8x16::load_array(simd, table)).swizzle_dyn_within_blocks(nibbles)
}

/// The kinds of bad pair that each lane has.
#[inline(always)]
fn bad_pairs<S: Simd>(simd: S, first: u8x64<S>, second: u8x64<S>) -> u8x64<S> {
    look_up(simd, FIRST_HIGH, first >> 4)
        & look_up(simd, FIRST_LOW, first & 15)
        & look_up(simd, SECOND_HIGH, second >> 4)
}

/// Not zero in each lane where a malformed sequence shows.
#[inline(always)]
pub fn errors<S: Simd>(window: Window<S>) -> u8x64<S> {
    let pairs = bad_pairs(window.simd, window.at(-1), window.at(0));
    let announced =
        window.at(-2).saturating_sub(0xe0 - 0x80) | window.at(-3).saturating_sub(0xf0 - 0x80);
    pairs ^ (announced & TWO_CONTINUATIONS)
}

/// Not zero in each lane that has a lead from `least` up, and no continuation `distance` after it.
#[inline(always)]
fn lacks_continuation<S: Simd>(w: Window<S>, least: u8, distance: isize) -> u8x64<S> {
    let is_other = (w.at(distance) & 0xc0) ^ 0x80;
    is_other.min(w.at(0).saturating_sub(least - 1))
}

/// One bit for each malformed sequence that starts in the window, which lies at `start` of `bytes`.
#[inline(always)]
pub fn malformed<S: Simd>(w: Window<S>, bytes: &[u8], start: usize) -> u64 {
    let flaws = bad_pairs(w.simd, w.at(0), w.at(1))
        | lacks_continuation(w, 0xe0, 2)
        | lacks_continuation(w, 0xf0, 3);
    let bad_leads = w.at_least(0, 0xc0) & !flaws.simd_eq(0).to_bitmask();

    let here = w.within(0, 0x80, 0xbf);
    let back_one = w.within(-1, 0x80, 0xbf);
    let back_two = w.within(-2, 0x80, 0xbf);
    let claimed = w.within(-1, 0xc0, 0xf7)
        | back_one & (w.within(-2, 0xe0, 0xf7) | back_two & w.within(-3, 0xf0, 0xf7));
    let mut strays = here & !claimed;

    // The old five- and six-byte forms reach past the window. Their four or five continuations all look stray.
    let is_old_lead = |byte: &&u8| matches!(byte, 0xf8..=0xfd);
    let just_before = &bytes[start.saturating_sub(5)..start];
    let has_one_before = just_before.iter().filter(is_old_lead).count() > 0;
    let old_leads = w.within(0, 0xf8, 0xfd);
    let within_reach = (1..=5).fold(0b1_1111 * u64::from(has_one_before), |reach, distance| {
        reach | old_leads << distance
    });
    // What lies past the chunk is taken for continuations.
    let one = !(!here >> 1);
    let two = one & !(!here >> 2);
    let in_a_row = back_one & back_two | back_one & one | two;
    let mut doubtful = strays & in_a_row & within_reach;
    while doubtful != 0 {
        let lane = doubtful.trailing_zeros() as usize;
        doubtful &= doubtful - 1;
        if utf8::start_of(bytes, start + lane) != start + lane {
            strays &= !(1 << lane);
        }
    }
    bad_leads | strays
}
