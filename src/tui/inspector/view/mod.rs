//! The views. Each cuts the source into rows in its own way; scrolling and clicking work alike in all.

mod hex;
mod highlights;
mod sequences;
mod table;
mod text;
mod unfolded;

use std::ops::Range;

pub use hex::hex_widths;
pub use highlights::Highlights;
use ratatui::layout::{Position, Rect};

use super::document::Document;
use crate::scan::Direction;
use crate::tui::canvas::{Canvas, top_rows};

/// Headings and the unfolded line give way where they would leave fewer rows than this.
const LEAST_ROWS: u16 = 3;

trait View {
    /// Fits the rows to `width`, and gives the room that it wants beside them.
    fn fit(&mut self, document: &Document, width: u16, cursor: u64) -> Margins;

    /// The offsets of the row that holds `offset`.
    fn row(&self, document: &Document, offset: u64) -> Range<u64>;

    /// The row that is shown after or before `row`.
    fn neighbour(
        &self,
        document: &Document,
        row: &Range<u64>,
        direction: Direction,
    ) -> Option<Range<u64>> {
        Some(self.row(document, next_offset(document, row, direction)?))
    }

    fn is_shown(&self, _document: &Document, _row: &Range<u64>) -> bool {
        true
    }

    /// The offset in the row `to` that lies under or over `offset`, which is in the row `from`.
    fn align(&self, document: &Document, offset: u64, from: Range<u64>, to: Range<u64>) -> u64;

    fn draw(
        &mut self,
        canvas: &mut Canvas,
        document: &Document,
        viewport: &mut Viewport,
        highlights: &Highlights,
    );
}

/// The offset just past `row`, if the source has one.
fn next_offset(document: &Document, row: &Range<u64>, direction: Direction) -> Option<u64> {
    match direction {
        Direction::Forward => Some(row.end).filter(|&end| end < document.reader.size()),
        Direction::Backward => row.start.checked_sub(1),
    }
}

/// Rows of the screen that are no rows of the source.
#[derive(Default)]
struct Margins {
    heading: u16,
    under_cursor: u16,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Name {
    #[default]
    Hex,
    Text,
    Table,
    Sequences,
}

impl Name {
    pub const ALL: [Self; 4] = [Self::Hex, Self::Text, Self::Table, Self::Sequences];

    pub fn word(self) -> &'static str {
        ["hex", "text", "table", "sequences"][self as usize]
    }

    pub fn suits(self, document: &Document) -> bool {
        self != Self::Table || document.reader.verdict.structure().has_columns()
    }
}

#[derive(Default)]
pub struct Views {
    pub shown: Name,
    hex: hex::HexView,
    text: text::TextView,
    pub table: table::TableView,
    sequences: sequences::SequenceView,
}

/// The part of the source on screen, as last drawn.
#[derive(Default)]
pub struct Viewport {
    pub top: u64,
    /// The cursor has jumped, so if it is off screen it goes to the middle.
    pub recentres: bool,
    /// The row of the screen that the cursor must be on next.
    pinned_row: Option<usize>,
    pub strip: Rect,
    pub tabs: Vec<(Rect, Name)>,
    heading: Rect,
    area: Rect,
    under_cursor: u16,
    rows: Vec<Range<u64>>,
    /// The first cell of each thing that can be clicked, and its offset.
    targets: Vec<(Position, u64)>,
}

impl Viewport {
    pub fn rows(&self) -> usize {
        usize::from(self.area.height - self.under_cursor).max(1)
    }

    pub fn keep_row_of(&mut self, cursor: u64) {
        self.pinned_row = self
            .pinned_row
            .or(self.rows.iter().position(|row| row.contains(&cursor)));
        self.recentres = true;
    }

    pub fn offset_at(&self, at: Position) -> Option<u64> {
        let on_row = || {
            self.targets
                .iter()
                .filter(|(start, _)| start.y == at.y && self.area.contains(at))
        };
        on_row()
            .filter(|(start, _)| start.x <= at.x)
            .max_by_key(|(start, _)| start.x)
            .or(on_row().next())
            .map(|(_, offset)| *offset)
    }
}

impl Views {
    fn view(&self) -> &dyn View {
        match self.shown {
            Name::Hex => &self.hex,
            Name::Text => &self.text,
            Name::Table => &self.table,
            Name::Sequences => &self.sequences,
        }
    }

    fn view_mut(&mut self) -> &mut dyn View {
        match self.shown {
            Name::Hex => &mut self.hex,
            Name::Text => &mut self.text,
            Name::Table => &mut self.table,
            Name::Sequences => &mut self.sequences,
        }
    }

    /// The next view that suits `document`, going round.
    pub fn next(&self, document: &Document, direction: Direction) -> Name {
        let mut round = Name::ALL;
        round.rotate_left(self.shown as usize);
        let mut others = round[1..]
            .iter()
            .copied()
            .filter(|view| view.suits(document));
        let next = if direction == Direction::Forward {
            others.next()
        } else {
            others.next_back()
        };
        next.unwrap_or_default()
    }

    /// Drops what they remember of the source.
    pub fn forget(&mut self) {
        self.text.forget();
        self.table.forget();
    }

    /// In the table, where the next cell starts.
    pub fn sideways(&self, document: &Document, offset: u64, direction: Direction) -> Option<u64> {
        (self.shown == Name::Table).then(|| self.table.sideways(document, offset, direction))
    }

    /// The rows from the one that holds `offset` to an end of the source. None is looked for before it is asked for.
    fn rows(
        &self,
        document: &Document,
        offset: u64,
        direction: Direction,
    ) -> impl Iterator<Item = Range<u64>> {
        let mut last: Option<Range<u64>> = None;
        std::iter::from_fn(move || {
            last = Some(match &last {
                Some(row) => self.view().neighbour(document, row, direction)?,
                None if offset < document.reader.size() => self.view().row(document, offset),
                None => return None,
            });
            last.clone()
        })
    }

    /// The offset `count` rows from `offset`, or as far as the source goes.
    pub fn rows_away(
        &self,
        document: &Document,
        offset: u64,
        count: usize,
        direction: Direction,
    ) -> u64 {
        let mut rows = self.rows(document, offset, direction).take(count + 1);
        rows.next().zip(rows.last()).map_or(offset, |(from, to)| {
            self.view().align(document, offset, from, to)
        })
    }

    /// Scrolls `viewport` so that the cursor shows in `area`, and gives the offsets on screen.
    pub fn arrange(
        &mut self,
        document: &Document,
        viewport: &mut Viewport,
        area: Rect,
        cursor: u64,
    ) -> Range<u64> {
        if !self.shown.suits(document) {
            self.shown = Name::Text;
        }
        let margins = self.view_mut().fit(document, area.width, cursor);
        let fitting = |rows: u16, area: Rect| {
            if rows + LEAST_ROWS <= area.height {
                rows
            } else {
                0
            }
        };
        (viewport.heading, viewport.area) = top_rows(area, fitting(margins.heading, area));
        viewport.under_cursor = fitting(margins.under_cursor, viewport.area);
        let height = viewport.rows();
        let recentres = std::mem::take(&mut viewport.recentres);
        let screen = |top: u64| {
            self.rows(document, top, Direction::Forward)
                .skip_while(|row| !self.view().is_shown(document, row))
                .take(height)
                .collect::<Vec<_>>()
        };
        let above = |offset: u64, count: usize| {
            self.rows(document, offset, Direction::Backward)
                .take(count + 1)
                .last()
                .map_or(0, |row| row.start)
        };
        if let Some(row) = viewport.pinned_row.take() {
            viewport.top = above(cursor, row);
        }
        let mut rows = screen(viewport.top);
        if !rows.iter().any(|row| row.contains(&cursor)) {
            rows = screen(above(
                cursor,
                if recentres {
                    height / 2
                } else if cursor < viewport.top {
                    0
                } else {
                    height - 1
                },
            ));
        }
        if let Some(first) = rows
            .first()
            .filter(|first| rows.len() < height && first.start > 0)
        {
            rows = screen(above(first.start, height - rows.len()));
        }
        viewport.top = rows.first().map_or(0, |first| first.start);
        viewport.rows = rows;
        viewport.top..viewport.rows.last().map_or(0, |last| last.end)
    }

    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        document: &Document,
        viewport: &mut Viewport,
        highlights: &Highlights,
    ) {
        viewport.targets.clear();
        self.view_mut().draw(canvas, document, viewport, highlights);
    }
}

#[cfg(test)]
mod tests;
