//! Many short patterns of bytes, all sought at once.
//!
//! A sieve of vector lookups lets through the few places where some pattern may start, and a table then says which do.
//! Both are made from the patterns at compile time.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::validity::look_up;
use super::window::{PADDING, Window};

/// A pattern spans the byte before its place, and this many from there on.
const LENGTH: usize = 5;
/// The sieve looks at the byte before a place and at three from there on.
const SIEVED: usize = 4;

/// The bytes that may stand at each position, from the byte before the place on. Any byte may follow the last.
pub struct Pattern(pub &'static [[bool; 256]]);

/// `pattern!(b' ' => 0xe2, 0x80, 0x90..=0x95)` matches a dash that follows a space.
macro_rules! pattern {
    ($before:pat => $($byte:pat),+) => {
        $crate::kernel::patterns::Pattern(&[pattern!(@set $before), $(pattern!(@set $byte)),+])
    };
    (@set $bytes:pat) => { const {
        let mut set = [false; 256];
        let mut byte = 0;
        while byte < set.len() {
            set[byte] = matches!(byte as u8, $bytes);
            byte += 1;
        }
        set
    }};
}
pub(super) use pattern;

/// A set of patterns, each with a bit for its kind. The sieve has eight buckets for each of its `LAYERS`.
pub struct Patterns<const LAYERS: usize> {
    /// For each position and each byte, the patterns that allow it there.
    allowed: [[u64; 256]; 1 + LENGTH],
    /// For each position, its high and its low nibble: the buckets that allow each value.
    sieve: [[[[u8; 16]; 2]; SIEVED]; LAYERS],
    /// The patterns of each kind.
    kinds: [u64; 2],
}

impl<const LAYERS: usize> Patterns<LAYERS> {
    /// Each pattern comes with its kind, which is 0 or 1. The sieve lets through any mixture of the nibbles of one
    /// bucket's patterns, so those should be alike or rare.
    pub const fn new(buckets: &[&[(usize, Pattern)]]) -> Self {
        let mut patterns = Self {
            allowed: [[0; _]; _],
            sieve: [[[[0; _]; _]; _]; _],
            kinds: [0; _],
        };
        let mut number = 0;
        let mut bucket = 0;
        while bucket < buckets.len() {
            let mut rest = buckets[bucket];
            while let [(kind, pattern), others @ ..] = rest {
                patterns.add(pattern, number, bucket);
                patterns.kinds[*kind] |= 1 << number;
                number += 1;
                rest = others;
            }
            bucket += 1;
        }
        patterns
    }

    const fn add(&mut self, pattern: &Pattern, number: usize, bucket: usize) {
        let mut position = 0;
        while position <= LENGTH {
            let mut byte = 0;
            while byte < 256 {
                if position >= pattern.0.len() || pattern.0[position][byte] {
                    self.allowed[position][byte] |= 1 << number;
                    if position < SIEVED {
                        let [high, low] = &mut self.sieve[bucket / 8][position];
                        high[byte >> 4] |= 1 << (bucket % 8);
                        low[byte & 15] |= 1 << (bucket % 8);
                    }
                }
                byte += 1;
            }
            position += 1;
        }
    }

    /// The lanes where some pattern may start.
    #[inline(always)]
    pub fn sift<S: Simd>(&self, window: Window<S>) -> u64 {
        let simd = window.simd;
        let mut passed = u8x64::splat(simd, 0);
        for [before, own @ ..] in &self.sieve {
            // The high nibble is enough to tell the byte before for ASCII or for a letter.
            let mut buckets = u8x64::splat(simd, u8::MAX);
            if before[0] != [u8::MAX; 16] {
                buckets = look_up(simd, before[0], window.at(-1) >> 4);
            }
            for (distance, &[high, low]) in own.iter().enumerate() {
                let bytes = window.at(distance as isize);
                buckets &= look_up(simd, high, bytes >> 4) & look_up(simd, low, bytes & 15);
            }
            passed |= buckets;
        }
        !passed.simd_eq(0).to_bitmask()
    }

    /// Of the `lanes` of the chunk at `start` of `bytes`, those where a pattern of each kind starts.
    #[inline]
    pub fn confirm(&self, bytes: &[u8], start: usize, mut lanes: u64) -> [u64; 2] {
        let mut found = [0; 2];
        while lanes != 0 {
            let lane = lanes.trailing_zeros();
            lanes &= lanes - 1;
            let matching = self.matching(bytes, start + lane as usize);
            for (found, kind) in found.iter_mut().zip(self.kinds) {
                *found |= u64::from(matching & kind != 0) << lane;
            }
        }
        found
    }

    #[inline(always)]
    fn matching(&self, bytes: &[u8], at: usize) -> u64 {
        let first = at.wrapping_sub(1);
        let span: [u8; 1 + LENGTH] = match bytes.get(first..).and_then(<[u8]>::first_chunk) {
            Some(span) => *span,
            None => std::array::from_fn(|position| {
                *bytes.get(first.wrapping_add(position)).unwrap_or(&PADDING)
            }),
        };
        let positions = self.allowed.iter().zip(span);
        positions.fold(u64::MAX, |matching, (allowed, byte)| {
            matching & allowed[usize::from(byte)]
        })
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;
    use crate::kernel::window::{CHUNK, Stripes};
    use crate::testing::seeded;

    #[test]
    fn it_finds_what_a_plain_walk_finds() {
        static PATTERNS: Patterns<1> = Patterns::new(&[
            &[
                (0, pattern!(_ => 0xe2, 0x80)),
                (1, pattern!(b'a'..=b'z' => 0xd1, _, _, _, b'a')),
            ],
            &[(1, pattern!(0..0x80 => b'a' | 0x80))],
        ]);
        seeded(200, |random| {
            let bytes: Vec<u8> = (0..random.usize(..300))
                .map(|_| b"\xe2\x80\xd1a "[random.usize(..5)])
                .collect();
            let padded = [&[PADDING], &bytes[..], &[PADDING; LENGTH]].concat();
            let mut stripes = Stripes::new(&bytes);
            let stripe = stripes.get(0);
            for at in 0..bytes.len() {
                let expected = [
                    matches!(padded[at..], [_, 0xe2, 0x80, ..]),
                    matches!(
                        padded[at..],
                        [b'a', 0xd1, _, _, _, b'a', ..] | [..0x80, b'a' | 0x80, ..]
                    ),
                ];
                let (chunk, lane) = (at / CHUNK, at % CHUNK);
                let lanes =
                    dispatch!(Level::new(), simd => PATTERNS.sift(stripe.window(simd, chunk)));
                let found = PATTERNS.confirm(&bytes, chunk * CHUNK, lanes);
                assert_eq!(found.map(|lanes| lanes >> lane & 1 == 1), expected);
            }
        });
    }
}
