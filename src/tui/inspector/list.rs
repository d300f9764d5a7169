//! A window on the faults of a source. It holds one screenful, however many there are.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use super::document::{Document, Key, Lookup, PlacedFault, Wanted};
use super::preview::Preview;
use crate::diagnose::{Cause, Code};
use crate::layout::figures::grouped;
use crate::layout::{Line, Tone};
use crate::rewrite::Plan;
use crate::scan::Direction;
use crate::tui::keymap::Browse;

/// Each entry may cost the diagnosis of another block, so a list fills over several frames.
const FILLING_TIME: Duration = Duration::from_millis(2);

pub struct Entry {
    pub key: Key,
    /// The number of its finding.
    pub number: Option<u64>,
    pub place: String,
    pub cause: Cause,
    pub preview: Preview,
}

impl Entry {
    fn new(placed: &PlacedFault, document: &Document, plan: &Plan) -> Self {
        let offset = placed.offsets.start;
        let place = document
            .place(offset)
            .map(|place| format!("{}:{}", grouped(place.line), grouped(place.column)));
        Self {
            key: placed.key(),
            number: document.number_of(placed),
            place: place.unwrap_or_else(|| format!("{offset:#x}")),
            cause: placed.fault.kind.cause.clone(),
            preview: Preview::new(placed, offset, &document.reader.verdict, plan),
        }
    }

    pub fn tone(&self) -> Tone {
        Tone::of_severity(self.cause.severity())
    }
}

pub struct List {
    wanted: Wanted,
    pub entries: VecDeque<Entry>,
    pub selected: usize,
    /// The list starts with the first fault after this.
    origin: Option<Key>,
    height: usize,
    /// No fault lies before its first entry, and none after its last.
    has_first: bool,
    has_last: bool,
    /// The last filling ran out of time.
    pub is_filling: bool,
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
            has_first: false,
            has_last: false,
            is_filling: true,
        }
    }

    /// Reads its entries anew, in the same place.
    pub fn forget(&mut self) {
        let offset = self.entries.front().map(|first| first.key.0);
        let origin = offset.map_or(self.origin, |offset| Self::new(self.wanted, offset).origin);
        *self = Self {
            origin,
            selected: self.selected,
            ..Self::new(self.wanted, 0)
        };
    }

    pub fn current(&self) -> Option<&Entry> {
        self.entries.get(self.selected)
    }

    /// Whether the faults nearest to `offset`, on both sides, are among its entries.
    pub fn surrounds(&self, offset: u64) -> bool {
        let has_earlier = self.has_first
            || self
                .entries
                .front()
                .is_some_and(|first| first.key.0 < offset);
        has_earlier
            && (self.has_last || self.entries.back().is_some_and(|last| last.key.0 > offset))
    }

    /// Adds an entry at one end, and says whether there was one.
    pub fn extend(&mut self, document: &Document, plan: &Plan, direction: Direction) -> bool {
        let (end, is_reached) = match direction {
            Direction::Forward => (self.entries.back(), &mut self.has_last),
            Direction::Backward => (self.entries.front(), &mut self.has_first),
        };
        if *is_reached {
            return false;
        }
        let from = match (end, direction, self.origin) {
            (Some(entry), ..) => Some(entry.key),
            (None, Direction::Backward, Some((before, _))) => Some((before + 1, Code::Malformed)),
            (None, Direction::Backward, None) => Some((0, Code::Malformed)),
            (None, Direction::Forward, origin) => origin,
        };
        let found = match document.step(from, direction, self.wanted) {
            Lookup::Found(found) => found,
            lookup => {
                *is_reached = matches!(lookup, Lookup::Nothing);
                return false;
            }
        };
        let entry = Entry::new(&found, document, plan);
        if direction == Direction::Forward {
            self.entries.push_back(entry);
        } else {
            self.selected += usize::from(!self.entries.is_empty());
            self.entries.push_front(entry);
        }
        true
    }

    /// Makes the window `height` entries long, as far as the scan has found that many.
    pub fn fill(&mut self, document: &Document, plan: &Plan, height: usize) {
        let started = Instant::now();
        self.height = height.max(1);
        self.is_filling = false;
        for direction in [Direction::Forward, Direction::Backward] {
            while !self.is_filling
                && self.entries.len() < self.height
                && self.extend(document, plan, direction)
            {
                self.is_filling = started.elapsed() > FILLING_TIME;
            }
        }
        let hidden = (self.selected + 1)
            .saturating_sub(self.height)
            .min(self.entries.len());
        self.has_first &= hidden == 0;
        self.has_last &= self.entries.len() - hidden <= self.height;
        self.entries.drain(..hidden);
        self.entries.truncate(self.height);
        self.selected -= hidden;
        if !self.is_filling && !document.is_scanning() {
            self.selected = self.selected.min(self.entries.len().saturating_sub(1));
        }
    }

    pub fn browse(&mut self, browse: Browse, document: &Document, plan: &Plan) {
        let height = self.height;
        let rows = match browse {
            Browse::Rows(rows) => rows,
            Browse::Pages(pages) => pages * height as isize,
            Browse::First | Browse::Last => {
                let offset = if browse == Browse::First {
                    0
                } else {
                    document.reader.size()
                };
                *self = Self::new(self.wanted, offset);
                0
            }
            Browse::Choose | Browse::Back => 0,
        };
        for _ in 0..rows.unsigned_abs() {
            if rows > 0
                && (self.selected + 1 < self.entries.len()
                    || self.extend(document, plan, Direction::Forward))
            {
                self.selected += 1;
            } else if rows < 0
                && (self.selected > 0 || self.extend(document, plan, Direction::Backward))
            {
                self.selected = self.selected.saturating_sub(1);
            }
        }
        self.fill(document, plan, height);
    }

    /// A row for each entry: its place, its code and its line.
    pub fn rows(&self, width: usize) -> Vec<Line> {
        let widest =
            |measure: fn(&Entry) -> usize| self.entries.iter().map(measure).max().unwrap_or(0);
        let place_width = widest(|entry| entry.place.len());
        let code_width = widest(|entry| entry.cause.code().name().len());
        let row = |entry: &Entry| {
            let start = Line::new(format!("{:>place_width$} ", entry.place), Tone::Faint)
                .with("● ", entry.tone())
                .with(format!("{:code_width$}  ", entry.cause.code()), Tone::Plain);
            let room = width.saturating_sub(start.width());
            start.then(entry.preview.before.line(room))
        };
        self.entries.iter().map(row).collect()
    }
}
