//! The three views. Each cuts the source into rows in its own way; scrolling and clicking work alike in all.

mod hex;
mod sequences;
mod text;

use std::ops::Range;

use ratatui::layout::{Position, Rect};

use super::document::Document;
use crate::diagnose::{Cause, Code};
use crate::layout::{Emphasis, Tone};
use crate::scan::{Direction, Reader};
use crate::tui::canvas::Canvas;

trait View {
    fn name(&self) -> &'static str;

    /// Fits the rows to `width`, for a source of `size` bytes.
    fn fit(&mut self, width: u16, size: u64);

    /// The offsets of the row that holds `offset`.
    fn row(&self, reader: &Reader, offset: u64) -> Range<u64>;

    /// The offset in the row `to` that lies under or over `offset`, which is in the row `from`.
    fn align(&self, reader: &Reader, offset: u64, from: Range<u64>, to: Range<u64>) -> u64;

    fn draw(
        &self,
        canvas: &mut Canvas,
        document: &Document,
        viewport: &mut Viewport,
        highlights: &Highlights,
    );

    /// Drops what it remembers of the source.
    fn forget(&mut self) {}
}

pub struct Views {
    all: [Box<dyn View>; 3],
    shown: usize,
}

/// The part of the source on screen, as last drawn.
#[derive(Default)]
pub struct Viewport {
    pub top: u64,
    /// The cursor has jumped, so if it is off screen it goes to the middle.
    pub recentres: bool,
    pub strip: Rect,
    area: Rect,
    rows: Vec<Range<u64>>,
    /// The first cell of each thing that can be clicked, and its offset.
    targets: Vec<(Position, u64)>,
}

pub struct Highlights {
    pub cursor: u64,
    /// The sequence under the cursor.
    pub current: Range<u64>,
    pub selection: Range<u64>,
    pub faults: Vec<(Range<u64>, Cause)>,
}

impl Highlights {
    /// How to show the bytes at `offsets`, whose own tone is `tone`.
    fn style(&self, offsets: Range<u64>, tone: Tone) -> (Tone, Emphasis) {
        // A wide fault is marked only where it shows: the ASCII inside it is as it should be.
        let shows = |cause: &Cause| {
            tone != Tone::Plain && tone != Tone::Blank || cause.code() != Code::WrongEncoding
        };
        let touches = |range: &Range<u64>| range.start < offsets.end && range.end > offsets.start;
        let nearby = &self.faults[..self
            .faults
            .partition_point(|(range, _)| range.start < offsets.end)];
        let fault = nearby
            .iter()
            .rev()
            .take(4)
            .chain(nearby.first())
            .find(|(range, cause)| touches(range) && shows(cause));
        let tone = match fault {
            Some((_, cause))
                if cause.code() == Code::WrongEncoding
                    && matches!(cause, Cause::WrongEncoding(encoding) if !encoding.keeps_ascii()) =>
            {
                tone
            }
            Some((_, cause)) if tone != Tone::Plain || cause.code() != Code::Mojibake => {
                Tone::of_severity(cause.severity())
            }
            _ => tone,
        };
        let emphasis = match () {
            () if offsets.contains(&self.cursor) => Emphasis::Cursor,
            () if touches(&self.selection) || touches(&self.current) => Emphasis::Selected,
            () if fault.is_some() => Emphasis::Underline,
            () => Emphasis::None,
        };
        (tone, emphasis)
    }
}

impl Viewport {
    pub fn rows(&self) -> usize {
        usize::from(self.area.height).max(1)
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

impl Default for Views {
    fn default() -> Self {
        Self {
            all: [
                Box::new(hex::HexView::default()),
                Box::new(text::TextView::default()),
                Box::new(sequences::SequenceView::default()),
            ],
            shown: 0,
        }
    }
}

impl Views {
    fn view(&self) -> &dyn View {
        &*self.all[self.shown]
    }

    pub fn switch(&mut self, direction: Direction) {
        self.shown = (self.shown
            + if direction == Direction::Forward {
                1
            } else {
                self.all.len() - 1
            })
            % self.all.len();
    }

    pub fn next_name(&self) -> &'static str {
        self.all[(self.shown + 1) % self.all.len()].name()
    }

    pub fn forget(&mut self) {
        self.all.iter_mut().for_each(|view| view.forget());
    }

    /// The rows from the one that holds `offset` to an end of the source.
    fn rows(
        &self,
        reader: &Reader,
        offset: u64,
        direction: Direction,
    ) -> impl Iterator<Item = Range<u64>> {
        let mut next = Some(offset).filter(|&offset| offset < reader.size());
        std::iter::from_fn(move || {
            let row = self.view().row(reader, next?);
            next = if direction == Direction::Forward {
                Some(row.end).filter(|&end| end < reader.size())
            } else {
                row.start.checked_sub(1)
            };
            Some(row)
        })
    }

    /// The offset `count` rows from `offset`, or as far as the source goes.
    pub fn rows_away(
        &self,
        reader: &Reader,
        offset: u64,
        count: usize,
        direction: Direction,
    ) -> u64 {
        let mut rows = self.rows(reader, offset, direction).take(count + 1);
        rows.next().zip(rows.last()).map_or(offset, |(from, to)| {
            self.view().align(reader, offset, from, to)
        })
    }

    /// Scrolls `viewport` so that the cursor shows in `area`, and gives the offsets on screen.
    pub fn arrange(
        &mut self,
        reader: &Reader,
        viewport: &mut Viewport,
        area: Rect,
        cursor: u64,
    ) -> Range<u64> {
        self.all[self.shown].fit(area.width, reader.size());
        viewport.area = area;
        let height = viewport.rows();
        let recentres = std::mem::take(&mut viewport.recentres);
        let screen = |top: u64| {
            self.rows(reader, top, Direction::Forward)
                .take(height)
                .collect::<Vec<_>>()
        };
        let above = |offset: u64, count: usize| {
            self.rows(reader, offset, Direction::Backward)
                .take(count + 1)
                .last()
                .map_or(0, |row| row.start)
        };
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
        if rows.len() < height && rows.first().is_some_and(|first| first.start > 0) {
            rows = screen(above(reader.size() - 1, height - 1));
        }
        viewport.top = rows.first().map_or(0, |first| first.start);
        viewport.rows = rows;
        viewport.top..viewport.rows.last().map_or(0, |last| last.end)
    }

    pub fn draw(
        &self,
        canvas: &mut Canvas,
        document: &Document,
        viewport: &mut Viewport,
        highlights: &Highlights,
    ) {
        viewport.targets.clear();
        self.view().draw(canvas, document, viewport, highlights);
    }
}
