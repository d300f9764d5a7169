//! What stands out on screen: the cursor, the selection, and the bad bytes of each fault.

use std::ops::Range;

use crate::layout::{Emphasis, Tone};
use crate::tui::inspector::document::PlacedFault;

pub struct Highlights {
    pub cursor: u64,
    /// The sequence under the cursor.
    pub current: Range<u64>,
    pub selection: Range<u64>,
    /// In the order of their starts.
    faults: Vec<Marked>,
}

struct Marked {
    offsets: Range<u64>,
    tone: Tone,
    /// It has nothing else. Otherwise the ASCII within it is as it should be.
    is_of_ascii: bool,
}

impl Highlights {
    pub fn new(cursor: u64, current: Range<u64>, selection: Option<Range<u64>>) -> Self {
        Self {
            cursor,
            current,
            selection: selection.unwrap_or(0..0),
            faults: Vec::new(),
        }
    }

    pub fn add_faults(&mut self, faults: &[PlacedFault]) {
        for PlacedFault {
            block,
            fault,
            offsets,
        } in faults
        {
            let text = block.decoded().text();
            let tone = Tone::of_severity(fault.kind.cause.severity());
            if text[fault.range()].is_ascii() {
                let mut cursor = block.decoded().cursor();
                let marked = |part| Marked {
                    offsets: cursor.offsets(part),
                    tone,
                    is_of_ascii: true,
                };
                self.faults.extend(fault.bad_parts(text).map(marked));
            } else if fault.bad_parts(text).next().is_some() {
                self.faults.push(Marked {
                    offsets: offsets.clone(),
                    tone,
                    is_of_ascii: false,
                });
            }
        }
        self.faults.sort_by_key(|fault| fault.offsets.start);
    }

    /// How to show the bytes at `offsets`, whose own tone is `tone`.
    pub fn style(&self, offsets: Range<u64>, tone: Tone) -> (Tone, Emphasis) {
        let is_ascii = matches!(tone, Tone::Plain | Tone::Blank);
        let touches = |range: &Range<u64>| range.start < offsets.end && range.end > offsets.start;
        let earlier = &self.faults[..self
            .faults
            .partition_point(|fault| fault.offsets.start < offsets.end)];
        // Only a region holds more than a few other faults, and it comes first.
        let mut nearby = earlier.iter().rev().take(4).chain(earlier.first());
        let fault =
            nearby.find(|fault| touches(&fault.offsets) && (fault.is_of_ascii || !is_ascii));
        let emphasis = if offsets.contains(&self.cursor) {
            Emphasis::Cursor
        } else if touches(&self.selection) || touches(&self.current) {
            Emphasis::Selected
        } else if fault.is_some() {
            Emphasis::Underline
        } else {
            Emphasis::None
        };
        (fault.map_or(tone, |fault| fault.tone), emphasis)
    }
}
