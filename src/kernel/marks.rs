//! A set of positions in a block, one bit each, so that its size does not depend on how many there are.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

/// A bit for each of up to 64 `words` that is not zero.
#[inline(always)]
fn occupied(words: &[u64]) -> u64 {
    let bits = words.iter().enumerate();
    bits.fold(0, |set, (index, &word)| set | u64::from(word != 0) << index)
}

/// Calls `visit` with each of `words` that is not zero, and its index. Where those are few, this guesses fewer branches
/// wrong than a test of each.
#[inline(always)]
pub(super) fn for_each_occupied(words: &mut [u64], mut visit: impl FnMut(usize, &mut u64)) {
    for (number, words) in words.chunks_mut(64).enumerate() {
        let mut left = occupied(words);
        while left != 0 {
            let index = left.trailing_zeros() as usize;
            visit(64 * number + index, &mut words[index]);
            left &= left - 1;
        }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    /// Empty if it was made with no mark, which is usual.
    words: Vec<u64>,
    count: usize,
}

impl Marks {
    #[inline(always)]
    pub(super) fn new(words: Vec<u64>) -> Self {
        let count = words.iter().map(|word| word.count_ones() as usize).sum();
        if count == 0 {
            return Self::default();
        }
        Self { words, count }
    }

    pub(super) fn words(&self) -> &[u64] {
        &self.words
    }

    /// The marks of the chunk with this number.
    #[inline(always)]
    pub(super) fn word(&self, index: usize) -> u64 {
        self.words.get(index).copied().unwrap_or(0)
    }

    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    pub fn count(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn count_in(&self, range: Range<usize>) -> usize {
        let Range { start, end } = range;
        let mut count = 0;
        let words = self.words.iter().copied().enumerate();
        for (index, mut word) in words.take(end.div_ceil(64)).skip(start / 64) {
            if index == start / 64 {
                word &= u64::MAX << (start % 64);
            }
            if index == end / 64 {
                word &= (1 << (end % 64)) - 1;
            }
            count += word.count_ones() as usize;
        }
        count
    }

    pub fn remove(&mut self, positions: Range<usize>) {
        for position in positions.start..positions.end.min(64 * self.words.len()) {
            let word = &mut self.words[position / 64];
            self.count -= (*word >> (position % 64) & 1) as usize;
            *word &= !(1 << (position % 64));
        }
    }

    /// The last position before `end`.
    #[inline]
    pub fn last_before(&self, end: usize) -> Option<usize> {
        let mut index = (end / 64).min(self.words.len());
        let below_end = (1 << (end % 64)) - 1;
        let mut word = self.words.get(index).map_or(0, |word| word & below_end);
        while word == 0 {
            index = index.checked_sub(1)?;
            word = self.words[index];
        }
        Some(64 * index + word.ilog2() as usize)
    }

    /// The first position from `start` on.
    #[inline]
    pub fn first_from(&self, start: usize) -> Option<usize> {
        self.from(start).next()
    }

    /// The positions that pass `test`, in order. It is quick if `test` has no branch, since it has hardly any itself.
    #[inline]
    pub fn passing(&self, test: impl Fn(usize) -> bool) -> Vec<u32> {
        /// Few words have more marks than this.
        const USUAL: usize = 4;
        let mut positions = vec![0; self.count + USUAL];
        let mut length = 0;
        // The dispatch gives it the instructions that count bits.
        dispatch!(Level::new(), _simd => {
            for (index, mut word) in (0..).zip(self.words.iter().copied()) {
                let end = length + word.count_ones() as usize;
                loop {
                    for position in &mut positions[length..][..USUAL] {
                        *position = 64 * index + word.trailing_zeros();
                        word &= word.wrapping_sub(1);
                    }
                    if word == 0 {
                        break;
                    }
                    length += USUAL;
                }
                length = end;
            }
        });
        let mut kept = 0;
        for index in 0..length {
            positions[kept] = positions[index];
            kept += usize::from(test(positions[index] as usize));
        }
        positions.truncate(kept);
        positions
    }

    /// The positions, in order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.from(0)
    }

    /// The positions from `start` on, in order.
    #[inline]
    pub fn from(&self, start: usize) -> impl Iterator<Item = usize> {
        let mut index = start / 64;
        let mut word = self
            .words
            .get(index)
            .map_or(0, |word| word & u64::MAX << (start % 64));
        std::iter::from_fn(move || {
            while word == 0 {
                index += 1;
                word = *self.words.get(index)?;
            }
            let position = 64 * index + word.trailing_zeros() as usize;
            word &= word - 1;
            Some(position)
        })
    }
}
