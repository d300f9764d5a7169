//! A chunk of 64 bytes with its neighbours, so that each lane can see the bytes before and after its own.

use fearless_simd::prelude::*;
use fearless_simd::{mask8x64, u8x64};

pub const CHUNK: usize = 64;
const BEHIND: usize = 3;
const AHEAD: usize = 4;
const SIZE: usize = BEHIND + CHUNK + AHEAD;
/// Stands for the bytes beyond either end. It matches no pattern, and cuts short a sequence that the text cuts short.
const PADDING: u8 = b'.';

#[derive(Clone, Copy)]
pub struct Window<'a, S> {
    pub simd: S,
    bytes: &'a [u8; SIZE],
}

impl<S: Simd> Window<'_, S> {
    /// For each lane, the byte `distance` after it.
    #[inline(always)]
    pub fn at(self, distance: isize) -> u8x64<S> {
        u8x64::from_slice(self.simd, &self.bytes[BEHIND.wrapping_add_signed(distance)..][..CHUNK])
    }

    /// The lanes where the byte `distance` after is from `first` to `last`.
    #[inline(always)]
    pub fn within(self, distance: isize, first: u8, last: u8) -> mask8x64<S> {
        (self.at(distance) - first).simd_le(last - first)
    }

    #[inline(always)]
    pub fn is(self, distance: isize, byte: u8) -> mask8x64<S> {
        self.at(distance).simd_eq(byte)
    }
}

/// Every window of a text. Those at its ends are padded copies; the rest are read in place.
pub struct Windows<'a> {
    bytes: &'a [u8],
    first: [u8; SIZE],
    last: [[u8; SIZE]; 2],
}

impl<'a> Windows<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let padded = |index: usize| {
            let (mut window, start) = ([PADDING; SIZE], index * CHUNK);
            let part = &bytes[start.saturating_sub(BEHIND)..bytes.len().min(start + CHUNK + AHEAD)];
            window[BEHIND.saturating_sub(start)..][..part.len()].copy_from_slice(part);
            window
        };
        let last = bytes.len() / CHUNK;
        Self { bytes, first: padded(0), last: [padded(last), padded(last.saturating_sub(1))] }
    }

    /// The last window always holds some padding.
    #[inline(always)]
    pub fn count(&self) -> usize {
        self.bytes.len() / CHUNK + 1
    }

    #[inline(always)]
    pub fn get<S: Simd>(&self, simd: S, index: usize) -> Window<'_, S> {
        let inside = self.bytes.get((index * CHUNK).wrapping_sub(BEHIND)..).and_then(<[u8]>::first_chunk);
        Window { simd, bytes: inside.unwrap_or_else(|| self.edge(index)) }
    }

    #[cold]
    #[inline(always)]
    fn edge(&self, index: usize) -> &[u8; SIZE] {
        if index == 0 { &self.first } else { &self.last[(self.count() - 1 - index) & 1] }
    }
}
