//! Any set of ASCII bytes, in the form that a vector can be tested against.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::validity::look_up;
use super::window::CHUNK;

/// Each low nibble has one entry, with a bit for each high nibble.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct AsciiSet([u8; 16]);

impl AsciiSet {
    pub const EMPTY: Self = Self([0; _]);
    const BITS: [u8; 16] = [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0];

    pub const fn with(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.0[*byte as usize & 15] |= Self::BITS[*byte as usize >> 4];
            bytes = rest;
        }
        self
    }

    /// This set with every byte below a space.
    pub const fn with_controls(mut self) -> Self {
        let mut byte = 0;
        while byte < b' ' {
            self = self.with(&[byte]);
            byte += 1;
        }
        self
    }

    pub const fn without(mut self, mut bytes: &[u8]) -> Self {
        while let [byte, rest @ ..] = bytes {
            self.0[*byte as usize & 15] &= !Self::BITS[*byte as usize >> 4];
            bytes = rest;
        }
        self
    }

    pub fn count(self) -> u32 {
        u128::from_le_bytes(self.0).count_ones()
    }

    #[inline]
    pub fn has(&self, code: impl Into<u32>) -> bool {
        let code = code.into().min(0x80);
        u32::from(self.0[code as usize & 15]) >> (code >> 4) & 1 == 1
    }

    /// Not zero in each lane that is in this set.
    #[inline(always)]
    pub(super) fn among<S: Simd>(&self, simd: S, bytes: u8x64<S>) -> u8x64<S> {
        look_up(simd, self.0, bytes & 15) & look_up(simd, Self::BITS, bytes >> 4)
    }

    /// A bit for each lane that is in this set.
    #[inline(always)]
    pub(super) fn lanes<S: Simd>(&self, simd: S, bytes: u8x64<S>) -> u64 {
        !self.among(simd, bytes).simd_eq(0).to_bitmask()
    }

    pub fn count_in(&self, bytes: &[u8]) -> usize {
        let (chunks, tail) = bytes.as_chunks::<CHUNK>();
        let mut count = tail.iter().filter(|&&byte| self.has(byte)).count();
        dispatch!(Level::new(), simd => {
            for chunk in chunks {
                count += self.lanes(simd, u8x64::from_slice(simd, chunk)).count_ones() as usize;
            }
        });
        count
    }

    /// The place of the first of `bytes` that is in this set.
    pub fn first_in(&self, bytes: &[u8]) -> Option<usize> {
        let (chunks, tail) = bytes.as_chunks::<CHUNK>();
        dispatch!(Level::new(), simd => {
            for (number, chunk) in chunks.iter().enumerate() {
                let lanes = self.lanes(simd, u8x64::from_slice(simd, chunk));
                if lanes != 0 {
                    return Some(number * CHUNK + lanes.trailing_zeros() as usize);
                }
            }
            Some(chunks.len() * CHUNK + tail.iter().position(|&byte| self.has(byte))?)
        })
    }

    pub fn last_in(&self, bytes: &[u8]) -> Option<usize> {
        let (head, chunks) = bytes.as_rchunks::<CHUNK>();
        dispatch!(Level::new(), simd => {
            for (number, chunk) in chunks.iter().enumerate().rev() {
                let lanes = self.lanes(simd, u8x64::from_slice(simd, chunk));
                if lanes != 0 {
                    return Some(head.len() + number * CHUNK + lanes.ilog2() as usize);
                }
            }
            head.iter().rposition(|&byte| self.has(byte))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;

    #[test]
    fn it_agrees_with_a_list_of_its_bytes() {
        seeded(300, |random| {
            let members = [(); 3].map(|()| random.u8(..0x80));
            let set = AsciiSet::EMPTY.with(&members);
            let bytes: Vec<u8> = (0..random.usize(..300)).map(|_| random.u8(..)).collect();
            let is_member = |byte: &u8| members.contains(byte);
            assert_eq!(set.first_in(&bytes), bytes.iter().position(is_member));
            assert_eq!(set.last_in(&bytes), bytes.iter().rposition(is_member));
            assert_eq!(
                set.count_in(&bytes),
                bytes.iter().filter(|byte| is_member(byte)).count()
            );
            assert!(!set.has(0x100 + u32::from(members[0])));
        });
    }
}
