//! A text with some ranges replaced, and the map between its places and the original's.

use std::ops::Range;

use super::{Fault, Repair, Spot};

#[derive(Default)]
pub struct Draft {
    changed: Vec<u8>,
    /// Each replaced range of the text, and the range of the draft that took its place; in order.
    edits: Vec<[Range<usize>; 2]>,
}

const TEXT: usize = 0;
const DRAFT: usize = 1;

impl Draft {
    /// Applies `spots` to `text`, and gives them back as faults. Of two that overlap, the first is kept.
    pub(super) fn new(text: &[u8], mut spots: Vec<Spot>) -> (Self, Vec<Fault>) {
        let mut draft = Self::default();
        let mut faults = Vec::with_capacity(spots.len());
        let mut copied = 0;
        spots.sort_by_key(|spot| spot.range.start);
        for Spot {
            range,
            cause,
            replacement,
        } in spots
        {
            let Some(replacement) = replacement.filter(|_| range.start >= copied) else {
                faults.extend((range.start >= copied).then(|| Fault {
                    draft: draft.range_of(&range),
                    text: range,
                    cause,
                    repair: None,
                }));
                continue;
            };
            draft.changed.reserve(text.len() - copied);
            draft.changed.extend_from_slice(&text[copied..range.start]);
            let placed = draft.changed.len()..draft.changed.len() + replacement.len();
            draft.changed.extend_from_slice(replacement.as_bytes());
            copied = range.end;
            draft.edits.push([range.clone(), placed.clone()]);
            faults.push(Fault {
                text: range,
                draft: placed,
                cause,
                repair: Some(Repair::Drafted),
            });
        }
        if draft.is_changed() {
            draft.changed.extend_from_slice(&text[copied..]);
        }
        (draft, faults)
    }

    pub fn is_changed(&self) -> bool {
        !self.edits.is_empty()
    }

    pub(super) fn text<'a>(&'a self, original: &'a [u8]) -> &'a [u8] {
        if self.is_changed() {
            &self.changed
        } else {
            original
        }
    }

    /// A fault for what a rule found in the draft.
    pub(super) fn fault(&self, spot: Spot) -> Fault {
        Fault {
            text: self.origin_of(&spot.range),
            draft: spot.range,
            cause: spot.cause,
            repair: spot.replacement.map(Repair::Replace),
        }
    }

    /// The range of the draft that stands for this range of the text.
    pub fn range_of(&self, text: &Range<usize>) -> Range<usize> {
        self.map(text, TEXT, DRAFT)
    }

    /// The range of the text that this range of the draft came from.
    pub fn origin_of(&self, draft: &Range<usize>) -> Range<usize> {
        self.map(draft, DRAFT, TEXT)
    }

    /// An end that falls inside an edit moves out to that edit's end.
    fn map(&self, range: &Range<usize>, from: usize, to: usize) -> Range<usize> {
        let place = |at: usize, is_end: bool| match self.edits
            [..self.edits.partition_point(|edit| edit[from].start < at)]
            .last()
        {
            None => at,
            Some(edit) if at >= edit[from].end => edit[to].end + at - edit[from].end,
            Some(edit) if is_end => edit[to].end,
            Some(edit) => edit[to].start,
        };
        place(range.start, false)..place(range.end, true)
    }
}
