//! A set of positions in a block, one bit each, so that its size does not depend on how many there are.

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Marks {
    words: Vec<u64>,
}

impl Marks {
    pub(super) fn new(words: Vec<u64>) -> Self {
        Self { words }
    }

    pub fn is_empty(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    pub fn count(&self) -> usize {
        self.words
            .iter()
            .map(|word| word.count_ones() as usize)
            .sum()
    }

    pub fn count_before(&self, end: usize) -> usize {
        let whole = self
            .words
            .iter()
            .take(end / 64)
            .map(|word| word.count_ones());
        let part = self
            .words
            .get(end / 64)
            .map(|word| (word & ((1 << (end % 64)) - 1)).count_ones());
        whole.chain(part).sum::<u32>() as usize
    }

    pub fn remove(&mut self, positions: std::ops::Range<usize>) {
        for position in positions.start..positions.end.min(64 * self.words.len()) {
            self.words[position / 64] &= !(1 << (position % 64));
        }
    }

    /// The last position before `end`.
    pub fn last_before(&self, end: usize) -> Option<usize> {
        let below_end = |index: usize| {
            if index == end / 64 {
                (1 << (end % 64)) - 1
            } else {
                u64::MAX
            }
        };
        let mut words = (0..self.words.len().min(end / 64 + 1))
            .map(|index| (index, self.words[index] & below_end(index)));
        words
            .rfind(|&(_, word)| word != 0)
            .map(|(index, word)| 64 * index + word.ilog2() as usize)
    }

    /// The positions, in order.
    pub fn iter(&self) -> impl Iterator<Item = usize> {
        self.from(0)
    }

    /// The positions from `start` on, in order.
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
