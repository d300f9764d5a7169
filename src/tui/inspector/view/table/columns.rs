//! The table's columns: how wide each is, which of them show, and their heading.

use std::collections::BTreeMap;

use ratatui::layout::Rect;

use super::records::Record;
use crate::format::Column;
use crate::layout::figures::grouped;
use crate::layout::{Line, Tone};
use crate::tui::canvas::{Canvas, cell_at, left_columns, top_rows};

/// Wide columns share the screen, but none is squeezed below this; the table scrolls sideways instead.
const LEAST_SHARE: u16 = 18;
pub const WIDEST: usize = 200;
const MOST_COLUMNS: usize = 1024;
/// A rule with a space on each side.
const GAP: u16 = 3;

#[derive(Default)]
pub struct Columns {
    /// Each column that has been on screen, with the width of its widest cell there. Its index is its slot.
    columns: Vec<(Column, u16)>,
    slots: BTreeMap<Column, usize>,
    first_shown: usize,
}

impl Columns {
    /// Forgets all but how far the table is scrolled.
    pub fn forget(&mut self) {
        *self = Self {
            first_shown: self.first_shown,
            ..Self::default()
        };
    }

    /// Makes room in `slot` for a cell, which is measured only if it could need more.
    pub fn widen(&mut self, slot: usize, width: impl FnOnce() -> usize) {
        let widest = &mut self.columns[slot].1;
        if usize::from(*widest) < WIDEST {
            *widest = (*widest).max(width().min(WIDEST) as u16);
        }
    }

    /// For each slot, its count of findings as the heading shows it.
    pub fn counts(&self, by_column: &BTreeMap<Column, u64>) -> Vec<String> {
        let shown = |column| {
            by_column
                .get(column)
                .map(|count| format!("✗ {}", grouped(*count)))
        };
        self.columns
            .iter()
            .map(|(column, _)| shown(column).unwrap_or_default())
            .collect()
    }

    pub fn slot_of(&mut self, column: &Column) -> Option<usize> {
        if let Some(slot) = self.slots.get(column) {
            return Some(*slot);
        }
        if self.columns.len() >= MOST_COLUMNS {
            return None;
        }
        if let Column::Index(index @ 1..MOST_COLUMNS) = column {
            self.slot_of(&Column::Index(index - 1));
        }
        let width = Line::plain(name_of(column)).width().min(WIDEST) as u16;
        self.columns.push((column.clone(), width));
        self.slots.insert(column.clone(), self.columns.len() - 1);
        Some(self.columns.len() - 1)
    }

    /// The columns that show in `area`, with where each lies. The one at `current` is among them.
    pub fn lay_out(&mut self, area: Rect, current: usize, counts: &[String]) -> Vec<(usize, Rect)> {
        let wanted = self
            .columns
            .iter()
            .zip(counts)
            .map(|((_, width), count)| (*width).max(count.chars().count() as u16).max(1));
        let wanted: Vec<u16> = wanted.collect();
        let total = |widths: &[u16], share: u16| {
            widths
                .iter()
                .map(|width| u32::from((*width).min(share) + GAP))
                .sum::<u32>()
        };
        let room = u32::from(area.width) + 1;
        let shares: Vec<u16> = (LEAST_SHARE..=WIDEST as u16).collect();
        let fitting = shares.partition_point(|&share| total(&wanted, share) <= room);
        let share = shares[fitting.saturating_sub(1)];
        self.first_shown = self.first_shown.min(current);
        while self.first_shown < current && total(&wanted[self.first_shown..=current], share) > room
        {
            self.first_shown += 1;
        }
        while self.first_shown > 0 && total(&wanted[self.first_shown - 1..], share) <= room {
            self.first_shown -= 1;
        }
        let mut rest = left_columns(area, 1).1;
        let mut shown = Vec::new();
        for (slot, width) in wanted.iter().enumerate().skip(self.first_shown) {
            if rest.width == 0 {
                break;
            }
            shown.push((slot, left_columns(rest, (*width).min(share)).0));
            rest = left_columns(rest, (*width).min(share) + GAP).1;
        }
        shown
    }

    /// The names that the `header` record has are left to that.
    pub fn draw_heading(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        columns: &[(usize, Rect)],
        counts: &[String],
        header: Option<&Record>,
    ) {
        let (names, rule) = top_rows(area, 1);
        canvas.fill(rule, '─');
        for &(slot, column) in columns.iter().filter(|_| !rule.is_empty()) {
            let has_name =
                header.is_some_and(|header| header.cell_in(&self.columns[slot].0).is_some());
            if !has_name {
                canvas.line(
                    Rect {
                        y: names.y,
                        height: 1,
                        ..column
                    },
                    &Line::new(name_of(&self.columns[slot].0), Tone::Strong),
                );
            }
            canvas.fill(cell_at(column.x - 2, rule.y), '┼');
            canvas.line(
                Rect {
                    y: rule.y,
                    height: 1,
                    ..column
                },
                &Line::new(&counts[slot], Tone::Error),
            );
        }
        // What lies off screen, and whether any of it is damaged.
        let first = columns.first().map_or(0, |(slot, _)| *slot);
        let end = columns.last().map_or(0, |(slot, _)| slot + 1);
        for (hidden, x, arrow) in [
            (&counts[..first], rule.x, "◂"),
            (&counts[end..], rule.right().saturating_sub(1), "▸"),
        ] {
            let tone = if hidden.iter().all(String::is_empty) {
                Tone::Strong
            } else {
                Tone::Error
            };
            if !hidden.is_empty() {
                canvas.line(
                    cell_at(x, rule.y).intersection(rule),
                    &Line::new(arrow, tone),
                );
            }
        }
    }
}

fn name_of(column: &Column) -> String {
    match column {
        Column::Index(index) => (index + 1).to_string(),
        Column::Key(key) => key.clone(),
    }
}
