//! The one way to say how some bytes change: repairs, conversions, escapes that are read, and undo.

mod edited;

use std::io::{self, Write};
use std::ops::Range;

pub use edited::{Edited, Reversal};

/// Replacements in a run of bytes, in order and with no overlap. It maps places both ways, and can be inverted.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ChangeSet {
    changes: Vec<Change>,
    /// What the changes write, one after another.
    inserted: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
struct Change {
    before: Range<usize>,
    after: Range<usize>,
    /// Where its bytes start in [`ChangeSet::inserted`].
    inserted_at: usize,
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
        self.changes.len()
    }

    pub fn is_empty(&self) -> bool {
        self.changes.is_empty()
    }

    /// Where the last change ends in the original. The next may start there.
    pub fn end(&self) -> usize {
        self.changes.last().map_or(0, |last| last.before.end)
    }

    /// Adds a change after all the others, and gives where it lies in the result.
    pub fn replace(&mut self, range: Range<usize>, bytes: &[u8]) -> Range<usize> {
        let end_after = self.changes.last().map_or(0, |last| last.after.end);
        let start = end_after + (range.start - self.end());
        let after = start..start + bytes.len();
        self.changes.push(Change {
            before: range,
            after: after.clone(),
            inserted_at: self.inserted.len(),
        });
        self.inserted.extend_from_slice(bytes);
        after
    }

    /// As [`Self::replace`], but as part of the last change if the two touch. A long run then takes little memory.
    pub fn replace_on(&mut self, range: Range<usize>, bytes: &[u8]) {
        match self.changes.last_mut() {
            Some(last) if last.before.end == range.start => {
                last.before.end = range.end;
                last.after.end += bytes.len();
                self.inserted.extend_from_slice(bytes);
            }
            _ => drop(self.replace(range, bytes)),
        }
    }

    /// Each range of the original, with what takes its place.
    pub fn iter(&self) -> impl Iterator<Item = (Range<usize>, &[u8])> {
        self.changes
            .iter()
            .map(|change| (change.before.clone(), self.bytes_of(change)))
    }

    pub fn apply(&self, original: &[u8]) -> Vec<u8> {
        self.apply_to_part(original, 0..original.len())
    }

    /// What `part` of the original becomes by the changes that lie wholly in it.
    pub fn apply_to_part(&self, original: &[u8], part: Range<usize>) -> Vec<u8> {
        let first = self
            .changes
            .partition_point(|change| change.before.start < part.start);
        let inside = self.changes[first..]
            .iter()
            .take_while(|change| change.before.end <= part.end);
        let mut result = Vec::with_capacity(self.map(part.clone()).len());
        let mut copied = part.start;
        for change in inside {
            result.extend_from_slice(&original[copied..change.before.start]);
            result.extend_from_slice(self.bytes_of(change));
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

    fn bytes_of(&self, change: &Change) -> &[u8] {
        &self.inserted[change.inserted_at..][..change.after.len()]
    }

    /// The changes that make `original` of the result again.
    pub fn inverse(&self, original: &[u8]) -> Self {
        let mut inverse = Self::default();
        for change in &self.changes {
            inverse.replace(change.after.clone(), &original[change.before.clone()]);
        }
        inverse
    }

    /// The range of the result that stands for this range of the original. It takes in all of a change that it cuts.
    pub fn map(&self, range: Range<usize>) -> Range<usize> {
        self.carry(range, |change| (&change.before, &change.after))
    }

    /// The range of the original that this range of the result came from. It takes in all of a change that it cuts.
    pub fn map_back(&self, range: Range<usize>) -> Range<usize> {
        self.carry(range, |change| (&change.after, &change.before))
    }

    /// Whether this range of the result holds any of what a change wrote.
    pub fn wrote(&self, range: &Range<usize>) -> bool {
        let next = self
            .changes
            .partition_point(|change| change.after.end <= range.start);
        self.changes
            .get(next)
            .is_some_and(|change| change.after.start < range.end)
    }

    fn carry(
        &self,
        range: Range<usize>,
        sides: impl Fn(&Change) -> (&Range<usize>, &Range<usize>),
    ) -> Range<usize> {
        // Where a place goes: one place, or the two ends of the change that it is inside.
        let carry = |at: usize| {
            let earlier = self
                .changes
                .partition_point(|change| sides(change).0.start < at);
            match self.changes[..earlier].last().map(&sides) {
                None => at..at,
                Some((from, to)) if at < from.end => to.clone(),
                Some((from, to)) => to.end + (at - from.end)..to.end + (at - from.end),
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
