//! A window on the faults of a source. It holds one screenful, however many there are.

use std::collections::VecDeque;
use std::ops::Range;

use crate::decode::utf8;
use crate::diagnose::{Cause, Code};
use crate::layout::figures::grouped;
use crate::layout::{Line, Tone, excerpt};
use crate::scan::{Direction, Excerpt};
use crate::tui::inspector::document::{Document, Lookup, PlacedFault, Wanted};
use crate::tui::keymap::Browse;

/// What a list keeps of a fault. It holds no block, so a screenful from all over a file stays small.
pub struct Entry {
    pub key: (u64, Code),
    pub place: String,
    pub cause: Cause,
    pub excerpt: Excerpt,
    /// The start of what its repair writes.
    repaired: Vec<u8>,
    /// The source's bytes, where those are not the excerpt's.
    raw: Option<Vec<u8>>,
}

impl Entry {
    fn new(placed: PlacedFault, document: &Document) -> Self {
        let PlacedFault {
            block,
            fault,
            offsets,
        } = &placed;
        let place = document
            .place(offsets.start)
            .map_or(format!("{:#x}", offsets.start), |place| {
                format!("{}:{}", grouped(place.line), grouped(place.column))
            });
        let excerpt = Excerpt::around(block.decoded(), &fault.range);
        let raw = (fault.cause.code() == Code::WrongEncoding).then(|| excerpt.bytes.clone());
        let repaired = fault.replacement().unwrap_or_default().as_bytes();
        let repaired = repaired[..utf8::start_of(repaired, repaired.len().min(400))].to_vec();
        Self {
            key: placed.key(),
            place,
            cause: fault.cause.clone(),
            repaired,
            excerpt,
            raw,
        }
    }

    pub fn tone(&self) -> Tone {
        Tone::of_severity(self.cause.severity())
    }

    /// Its line as a UTF-8 reader sees it now, and the cells of the fault.
    pub fn before(&self, width: usize) -> (Line, Range<usize>) {
        self.line_with(
            self.raw
                .as_deref()
                .unwrap_or(&self.excerpt.text[self.excerpt.marked.clone()]),
            self.tone(),
            width,
        )
    }

    /// Its line as repaired.
    pub fn after(&self, width: usize) -> Line {
        let decoded = &self.excerpt.text[self.excerpt.marked.clone()];
        self.line_with(
            if self.raw.is_some() {
                decoded
            } else {
                &self.repaired
            },
            Tone::Good,
            width,
        )
        .0
    }

    fn line_with(&self, middle: &[u8], tone: Tone, width: usize) -> (Line, Range<usize>) {
        let Excerpt { text, marked, .. } = &self.excerpt;
        excerpt::marked(
            &[&text[..marked.start], middle, &text[marked.end..]].concat(),
            &(marked.start..marked.start + middle.len()),
            tone,
            width,
        )
    }
}

pub struct List {
    wanted: Wanted,
    pub entries: VecDeque<Entry>,
    pub selected: usize,
    /// The list starts with the first fault after this.
    origin: Option<(u64, Code)>,
    height: usize,
}

impl List {
    /// A list that opens at the first fault at or after `offset`.
    pub fn new(wanted: Wanted, offset: u64) -> Self {
        Self {
            wanted,
            entries: VecDeque::new(),
            selected: 0,
            origin: offset.checked_sub(1).map(|before| (before, Code::Binary)),
            height: 1,
        }
    }

    pub fn current(&self) -> Option<&Entry> {
        self.entries.get(self.selected)
    }

    /// Adds an entry at one end, and says whether there was one.
    fn extend(&mut self, document: &Document, direction: Direction) -> bool {
        let end = if direction == Direction::Forward {
            self.entries.back()
        } else {
            self.entries.front()
        };
        let origin = if direction == Direction::Forward {
            self.origin
        } else {
            None
        };
        let key = end.map(|entry| entry.key).or(origin);
        let Lookup::Found(found) = document.step(key, direction, self.wanted) else {
            return false;
        };
        if direction == Direction::Forward {
            self.entries.push_back(Entry::new(found, document));
        } else {
            self.selected += usize::from(!self.entries.is_empty());
            self.entries.push_front(Entry::new(found, document));
        }
        true
    }

    /// Makes the window `height` entries long, as far as the scan has found that many.
    pub fn fill(&mut self, document: &Document, height: usize) {
        self.height = height.max(1);
        while self.entries.len() < self.height && self.extend(document, Direction::Forward) {}
        while self.entries.len() < self.height && self.extend(document, Direction::Backward) {}
        let hidden = (self.selected + 1).saturating_sub(self.height);
        self.entries.drain(..hidden);
        self.entries.truncate(self.height);
        self.selected -= hidden;
    }

    pub fn browse(&mut self, browse: Browse, document: &Document) {
        let rows = match browse {
            Browse::Rows(rows) => rows,
            Browse::Pages(pages) => pages * self.height as isize,
            Browse::First | Browse::Last => {
                self.entries = VecDeque::new();
                self.selected = 0;
                self.origin = None;
                self.extend(
                    document,
                    if browse == Browse::First {
                        Direction::Forward
                    } else {
                        Direction::Backward
                    },
                );
                0
            }
            Browse::Choose | Browse::Back => 0,
        };
        for _ in 0..rows.unsigned_abs() {
            if rows > 0
                && (self.selected + 1 < self.entries.len()
                    || self.extend(document, Direction::Forward))
            {
                self.selected += 1;
            } else if rows < 0 && (self.selected > 0 || self.extend(document, Direction::Backward))
            {
                self.selected = self.selected.saturating_sub(1);
            }
        }
        self.fill(document, self.height);
    }

    /// The width of the widest place.
    pub fn place_width(&self) -> usize {
        self.entries
            .iter()
            .map(|entry| entry.place.len())
            .max()
            .unwrap_or(0)
    }
}
