//! The one way to say how some bytes change: repairs, conversions, escapes that are read, and undo.

mod edited;

use std::io::{self, Write};
use std::ops::Range;

pub use edited::{Edited, Reversal};

/// Replacements in a run of bytes, in order and with no overlap. It maps places both ways, and can be inverted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChangeSet {
    /// A block may have a change in every few bytes, so only their ends are kept.
    ends: Vec<Ends>,
    /// What the changes write, one after another.
    inserted: Vec<u8>,
}

/// Where a change ends in the original, in the result, and in [`ChangeSet::inserted`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Ends {
    before: usize,
    after: usize,
    inserted: usize,
}

struct Change {
    before: Range<usize>,
    after: Range<usize>,
    inserted: Range<usize>,
}

/// The original, or the result.
#[derive(Clone, Copy)]
enum Side {
    Before,
    After,
}

impl Ends {
    fn on(&self, side: Side) -> usize {
        match side {
            Side::Before => self.before,
            Side::After => self.after,
        }
    }
}

impl Change {
    fn on(&self, side: Side) -> Range<usize> {
        match side {
            Side::Before => self.before.clone(),
            Side::After => self.after.clone(),
        }
    }
}

impl ChangeSet {
    /// The one replacement that makes `after` of `before`.
    pub fn between(before: &[u8], after: &[u8]) -> Self {
        let start = before.iter().zip(after).take_while(|(a, b)| a == b).count();
        let ends = before[start..]
            .iter()
            .rev()
            .zip(after[start..].iter().rev());
        let end = ends.take_while(|(a, b)| a == b).count();
        let mut changes = Self::default();
        if before != after {
            changes.replace(start..before.len() - end, &after[start..after.len() - end]);
        }
        changes
    }

    /// How many changes it has.
    pub fn len(&self) -> usize {
        self.ends.len()
    }

    pub fn is_empty(&self) -> bool {
        self.ends.is_empty()
    }

    /// Where the last change ends in the original. The next may start there.
    pub fn end(&self) -> usize {
        self.ends.last().map_or(0, |last| last.before)
    }

    /// Adds a change after all the others, and gives where it lies in the result.
    pub fn replace(&mut self, range: Range<usize>, bytes: &[u8]) -> Range<usize> {
        let last = self.ends.last().copied().unwrap_or_default();
        let start = last.after + (range.start - last.before);
        self.inserted.extend_from_slice(bytes);
        self.ends.push(Ends {
            before: range.end,
            after: start + bytes.len(),
            inserted: self.inserted.len(),
        });
        start..start + bytes.len()
    }

    /// As [`Self::replace`], but as part of the last change if the two touch. A long run then takes little memory.
    pub fn replace_on(&mut self, range: Range<usize>, bytes: &[u8]) {
        match self.ends.last_mut() {
            Some(last) if last.before == range.start => {
                last.before = range.end;
                last.after += bytes.len();
                last.inserted += bytes.len();
                self.inserted.extend_from_slice(bytes);
            }
            _ => drop(self.replace(range, bytes)),
        }
    }

    #[inline]
    fn change(&self, index: usize) -> Change {
        let own = self.ends[index];
        let last = self.ends[..index].last().copied().unwrap_or_default();
        let inserted = last.inserted..own.inserted;
        let kept = own.after - inserted.len() - last.after;
        Change {
            before: last.before + kept..own.before,
            after: last.after + kept..own.after,
            inserted,
        }
    }

    fn changes_from(&self, first: usize) -> impl Iterator<Item = Change> {
        (first..self.len()).map(|index| self.change(index))
    }

    /// How many changes start before the place `at` on that `side`.
    #[inline]
    fn started_before(&self, at: usize, side: Side) -> usize {
        let ended = self.ends.partition_point(|ends| ends.on(side) < at);
        let next = self.changes_from(ended).next();
        ended + usize::from(next.is_some_and(|next| next.on(side).start < at))
    }

    /// Each range of the original, with what takes its place.
    pub fn iter(&self) -> impl Iterator<Item = (Range<usize>, &[u8])> {
        self.changes_from(0)
            .map(|change| (change.before, &self.inserted[change.inserted]))
    }

    pub fn apply(&self, original: &[u8]) -> Vec<u8> {
        self.apply_to_part(original, 0..original.len())
    }

    /// What `part` of the original becomes by the changes that lie wholly in it.
    pub fn apply_to_part(&self, original: &[u8], part: Range<usize>) -> Vec<u8> {
        let inside = self
            .changes_from(self.started_before(part.start, Side::Before))
            .take_while(|change| change.before.end <= part.end);
        let mut result = Vec::with_capacity(self.map(part.clone()).len());
        let mut copied = part.start;
        for change in inside {
            result.extend_from_slice(&original[copied..change.before.start]);
            result.extend_from_slice(&self.inserted[change.inserted]);
            copied = change.before.end;
        }
        result.extend_from_slice(&original[copied..part.end]);
        result
    }

    /// Writes what `original` becomes.
    pub fn write(&self, original: &[u8], out: &mut impl Write) -> io::Result<()> {
        if self.is_empty() {
            out.write_all(original)
        } else {
            out.write_all(&self.apply(original))
        }
    }

    /// The changes that make `original` of the result again.
    pub fn inverse(&self, original: &[u8]) -> Self {
        let mut inverse = Self::default();
        for change in self.changes_from(0) {
            inverse.replace(change.after, &original[change.before]);
        }
        inverse
    }

    /// The range of the result that stands for this range of the original. It takes in all of a change that it cuts.
    pub fn map(&self, range: Range<usize>) -> Range<usize> {
        self.carry(range, Side::Before, Side::After)
    }

    /// The range of the original that this range of the result came from. It takes in all of a change that it cuts.
    pub fn map_back(&self, range: Range<usize>) -> Range<usize> {
        self.carry(range, Side::After, Side::Before)
    }

    /// Whether this range of the result holds any of what a change wrote.
    pub fn wrote(&self, range: &Range<usize>) -> bool {
        let next = self.ends.partition_point(|ends| ends.after <= range.start);
        self.changes_from(next)
            .next()
            .is_some_and(|change| change.after.start < range.end)
    }

    #[inline]
    fn carry(&self, range: Range<usize>, from: Side, to: Side) -> Range<usize> {
        // Where a place goes: one place, or the two ends of the change that it is inside.
        let carry = |at: usize| {
            let last = self.started_before(at, from).checked_sub(1);
            let Some(last) = last.map(|index| self.change(index)) else {
                return at..at;
            };
            match at.checked_sub(last.on(from).end) {
                Some(past) => last.on(to).end + past..last.on(to).end + past,
                None => last.on(to),
            }
        };
        carry(range.start).start..carry(range.end).end
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;

    #[test]
    fn changes_agree_with_splicing_a_vector_and_can_be_undone() {
        seeded(300, |random| {
            let original: Vec<u8> = (0..random.u8(..60)).collect();
            let mut changes = ChangeSet::default();
            let mut splices = Vec::new();
            while changes.end() < original.len() && random.u8(..8) > 0 {
                let start = random.usize(changes.end()..original.len());
                let range = start..random.usize(start + 1..=original.len().min(start + 3));
                let bytes = vec![0xff; random.usize(1..4)];
                changes.replace_on(range.clone(), &bytes);
                splices.push((range, bytes));
            }
            let mut expected = original.clone();
            for (range, bytes) in splices.into_iter().rev() {
                expected.splice(range, bytes);
            }
            assert_eq!(changes.apply(&original), expected);
            assert_eq!(changes.inverse(&original).apply(&expected), original);
            assert_eq!(
                ChangeSet::between(&original, &expected).apply(&original),
                expected
            );
            for (at, &byte) in expected.iter().enumerate() {
                assert_eq!(changes.wrote(&(at..at + 1)), byte == 0xff);
                if byte != 0xff {
                    let origin = usize::from(byte)..usize::from(byte) + 1;
                    assert_eq!(changes.map_back(at..at + 1), origin);
                    assert_eq!(changes.map(origin), at..at + 1);
                }
            }
        });
    }
}
