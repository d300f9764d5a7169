//! A chunk of 64 bytes with its neighbours, so that each lane can see the bytes before and after its own.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

pub const CHUNK: usize = 64;
/// The chunks that are taken at once. Their fixed size spares the inner loops every bounds check.
pub const STRIPE: usize = 32;
const BEHIND: usize = 3;
const AHEAD: usize = 4;
const STRIPE_SIZE: usize = BEHIND + STRIPE * CHUNK + AHEAD;
/// Stands for the bytes beyond either end. It matches no pattern, and cuts short a sequence that the text cuts short.
pub const PADDING: u8 = b'.';

#[derive(Clone, Copy)]
pub struct Window<'a, S> {
    pub simd: S,
    bytes: &'a [u8],
}

impl<S: Simd> Window<'_, S> {
    /// For each lane, the byte `distance` after it.
    #[inline(always)]
    pub fn at(self, distance: isize) -> u8x64<S> {
        u8x64::from_slice(
            self.simd,
            &self.bytes[BEHIND.wrapping_add_signed(distance)..][..CHUNK],
        )
    }

    /// A bit for each lane where the byte `distance` after is from `first` to `last`.
    ///
    /// Patterns are made of these bits and not of vector masks, which the compiler takes apart byte by byte for AVX2.
    #[inline(always)]
    pub fn within(self, distance: isize, first: u8, last: u8) -> u64 {
        (self.at(distance) - first)
            .simd_le(last - first)
            .to_bitmask()
    }

    #[inline(always)]
    pub fn is(self, distance: isize, byte: u8) -> u64 {
        self.at(distance).simd_eq(byte).to_bitmask()
    }

    #[inline(always)]
    pub fn at_least(self, distance: isize, byte: u8) -> u64 {
        self.at(distance).simd_ge(byte).to_bitmask()
    }

    #[inline(always)]
    pub fn below(self, distance: isize, byte: u8) -> u64 {
        !self.at_least(distance, byte)
    }
}

/// The stripes of a text. Those at its ends are padded copies; the rest are read in place.
pub struct Stripes<'a> {
    bytes: &'a [u8],
    padded: [u8; STRIPE_SIZE],
}

pub struct Stripe<'a> {
    bytes: &'a [u8; STRIPE_SIZE],
    /// How many of its chunks the text reaches.
    pub chunks: usize,
}

impl<'a> Stripes<'a> {
    #[inline(always)]
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes,
            padded: [PADDING; _],
        }
    }

    /// The last chunk always holds some padding.
    #[inline(always)]
    pub fn chunks(&self) -> usize {
        self.bytes.len() / CHUNK + 1
    }

    #[inline(always)]
    pub fn count(&self) -> usize {
        self.chunks().div_ceil(STRIPE)
    }

    #[inline(always)]
    pub fn get(&mut self, number: usize) -> Stripe<'_> {
        let start = number * STRIPE * CHUNK;
        let chunks = STRIPE.min(self.chunks() - number * STRIPE);
        if let Some(bytes) = self
            .bytes
            .get(start.wrapping_sub(BEHIND)..)
            .and_then(<[u8]>::first_chunk)
        {
            return Stripe { bytes, chunks };
        }
        let part = &self.bytes
            [start.saturating_sub(BEHIND)..self.bytes.len().min(start + STRIPE * CHUNK + AHEAD)];
        self.padded.fill(PADDING);
        self.padded[BEHIND.saturating_sub(start)..][..part.len()].copy_from_slice(part);
        Stripe {
            bytes: &self.padded,
            chunks,
        }
    }
}

impl Stripe<'_> {
    #[inline(always)]
    pub fn window<S: Simd>(&self, simd: S, chunk: usize) -> Window<'_, S> {
        Window {
            simd,
            bytes: &self.bytes[chunk % STRIPE * CHUNK..][..BEHIND + CHUNK + AHEAD],
        }
    }
}
