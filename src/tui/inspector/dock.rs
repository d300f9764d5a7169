//! The findings beside the data, on a wide screen. The list follows the cursor.

use ratatui::layout::{Position, Rect};

use super::document::{Document, Key, Wanted};
use super::list::List;
use crate::diagnose::Codes;
use crate::layout::{Line, Tone};
use crate::rewrite::Plan;
use crate::scan::Direction;
use crate::tui::canvas::{Canvas, inset};

/// A list that has to move keeps this many findings before the cursor in view.
const BEFORE_CURSOR: usize = 2;

#[derive(Default)]
pub struct Dock {
    /// Its rows, as last drawn. Empty on a narrow screen.
    pub area: Rect,
    list: Option<List>,
    /// The list is out of date, and shows only until the next one is ready.
    is_stale: bool,
    /// The rows of `list`, for the width that they were laid out for.
    rows: (u16, Vec<Line>),
}

impl Dock {
    pub fn forget(&mut self) {
        self.is_stale = true;
    }

    pub fn is_busy(&self) -> bool {
        !self.area.is_empty() && self.list.as_ref().is_none_or(|list| list.is_filling)
    }

    /// This may diagnose blocks far away, so it is done between keys.
    pub fn fill(&mut self, document: &Document, plan: &Plan, cursor: u64) {
        if self.area.is_empty() {
            return;
        }
        let is_left_behind = |list: &mut List| {
            let is_full = list.entries.len() >= self.area.height.into();
            self.is_stale || is_full && !list.surrounds(cursor)
        };
        self.list.take_if(is_left_behind);
        self.is_stale = false;
        let height = usize::from(self.area.height);
        let list = self.list.get_or_insert_with(|| {
            let mut list = List::new(Wanted::Findings(Codes::ALL), cursor);
            for _ in 0..BEFORE_CURSOR.min(height / 3) {
                list.extend(document, plan, Direction::Backward);
            }
            list
        });
        list.selected = 0;
        list.fill(document, plan, height);
        self.rows.0 = 0;
    }

    pub fn finding_at(&self, at: Position) -> Option<Key> {
        let list = self.list.as_ref().filter(|_| self.area.contains(at))?;
        Some(list.entries.get(usize::from(at.y - self.area.y))?.key)
    }

    /// `current` is the number of the finding under the cursor.
    pub fn draw(&mut self, canvas: &mut Canvas, document: &Document, current: Option<u64>) {
        let inside = inset(self.area);
        if document.counts().total() == 0 {
            let nothing = match document.is_scanning() {
                true => Line::new("None so far.", Tone::Faint),
                false => Line::new("Nothing is wrong.", Tone::Good),
            };
            return canvas.line(inside, &nothing);
        }
        let Some(list) = &self.list else { return };
        if self.rows.0 != inside.width {
            self.rows = (inside.width, list.rows(inside.width.into()));
        }
        canvas.lines(inside, &self.rows.1);
        for (entry, row) in list.entries.iter().zip(self.area.rows()) {
            if current.is_some() && entry.number == current {
                canvas.select(row);
            }
        }
    }
}
