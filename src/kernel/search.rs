//! Vector searches for sets of bytes.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x64};

use super::window::CHUNK;
use super::{AsciiSet, Marks};

/// Calls `visit` with the place of each byte that is one of `wanted`, in order.
#[inline]
pub fn for_each_of<const N: usize>(bytes: &[u8], wanted: [u8; N], mut visit: impl FnMut(usize)) {
    #[inline(always)]
    fn search<S: Simd, const N: usize>(
        simd: S,
        chunks: &[[u8; CHUNK]],
        wanted: [u8; N],
        visit: &mut impl FnMut(usize),
    ) {
        for (number, chunk) in chunks.iter().enumerate() {
            let here = u8x64::from_slice(simd, chunk);
            let mut found = 0;
            for byte in wanted {
                found |= here.simd_eq(byte).to_bitmask();
            }
            while found != 0 {
                visit(number * CHUNK + found.trailing_zeros() as usize);
                found &= found - 1;
            }
        }
    }
    let (chunks, tail) = bytes.as_chunks();
    if !chunks.is_empty() {
        dispatch!(Level::new(), simd => search(simd, chunks, wanted, &mut visit));
    }
    let in_tail = bytes.len() - tail.len()..bytes.len();
    in_tail
        .filter(|&at| wanted.contains(&bytes[at]))
        .for_each(visit);
}

/// How many of the lines of `bytes` have one of `marks`, none of which is on a `line_end`.
pub fn marked_lines(bytes: &[u8], line_end: u8, marks: &Marks) -> usize {
    #[inline(always)]
    fn count<S: Simd>(simd: S, bytes: &[u8], line_end: u8, marks: &Marks) -> usize {
        let (chunks, tail) = bytes.as_chunks::<CHUNK>();
        let mut last = [line_end; CHUNK];
        last[..tail.len()].copy_from_slice(tail);
        let mut lines = 0;
        let mut carry = false;
        for (chunk, &marked) in chunks.iter().chain([&last]).zip(marks.words()) {
            let ends = u8x64::from_slice(simd, chunk)
                .simd_eq(line_end)
                .to_bitmask();
            // Adding a line's marks to all its bytes carries one bit to its end.
            let sum;
            (sum, carry) = (!ends).carrying_add(marked, carry);
            lines += (sum & ends).count_ones() as usize;
        }
        lines
    }
    dispatch!(Level::new(), simd => count(simd, bytes, line_end, marks))
}

/// A set of bytes from `80` up, kept without their top bit.
#[derive(Clone, Copy, Debug, Default)]
pub struct HighBytes(AsciiSet);

impl HighBytes {
    pub fn insert(&mut self, byte: u8) {
        self.0 = self.0.with(&[byte ^ 0x80]);
    }

    pub fn count(self) -> u32 {
        self.0.count()
    }

    /// The place of the first byte from `80` up that is not in this set.
    pub fn first_other(self, bytes: &[u8]) -> Option<usize> {
        #[inline(always)]
        fn known_chunks<S: Simd>(simd: S, chunks: &[[u8; CHUNK]], set: AsciiSet) -> usize {
            for (number, chunk) in chunks.iter().enumerate() {
                let here = u8x64::from_slice(simd, chunk);
                if here.simd_ge(0x80).to_bitmask() & !set.lanes(simd, here ^ 0x80) != 0 {
                    return number;
                }
            }
            chunks.len()
        }
        let start = CHUNK
            * dispatch!(Level::new(), simd => known_chunks(simd, bytes.as_chunks().0, self.0));
        let is_other = |&byte: &u8| !byte.is_ascii() && !self.0.has(byte ^ 0x80);
        Some(start + bytes[start..].iter().position(is_other)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{awkward_bytes, seeded};

    #[test]
    fn searches_agree_with_plain_walks() {
        seeded(200, |random| {
            let bytes = awkward_bytes(random, 200);
            let mut visited = Vec::new();
            for_each_of(&bytes, *b",\n", |at| visited.push(at));
            assert!(memchr::memchr2_iter(b',', b'\n', &bytes).eq(visited));

            let malformed = crate::kernel::sweep(&bytes, crate::kernel::Depth::Validity).malformed;
            let lines = bytes.split(|&byte| byte == b'\n');
            let invalid = lines.filter(|line| str::from_utf8(line).is_err()).count();
            assert_eq!(marked_lines(&bytes, b'\n', &malformed), invalid);

            let known = &bytes[..random.usize(..=bytes.len())];
            let mut set = HighBytes::default();
            known.iter().for_each(|&byte| set.insert(byte));
            let expected = bytes
                .iter()
                .position(|byte| !byte.is_ascii() && !known.contains(byte));
            assert_eq!(set.first_other(&bytes), expected);
        });
    }
}
