//! Records as rows, in aligned columns under a fixed header.

mod cell;
mod columns;
pub(super) mod records;

use std::collections::HashMap;
use std::ops::Range;
use std::rc::Rc;

use ratatui::layout::Rect;

use cell::{Focus, cell_line, width_of};
use columns::Columns;
use records::{PlacedCell, Record, Records};

use super::{Highlights, Margins, View, Viewport, next_offset};
use crate::format::Escapes;
use crate::layout::{Line, Tone};
use crate::scan::Direction;
use crate::tui::canvas::{Canvas, left_columns};
use crate::tui::inspector::document::Document;

#[derive(Default)]
pub struct TableView {
    pub only_damaged: bool,
    records: Records,
    header: Option<Option<Rc<Record>>>,
    /// The cursor's record shows even if it is sound.
    current: Range<u64>,
    columns: Columns,
    /// The rows of the last frame, by their starts.
    drawn: HashMap<u64, Drawn>,
}

/// For each column, the record's cell, and how that looked at some width without the cursor.
type Drawn = Vec<Option<(usize, Option<(u16, Line)>)>>;

impl TableView {
    pub fn forget(&mut self) {
        self.records.forget();
        self.header = None;
        self.columns.forget();
        self.drawn.clear();
    }

    pub fn sideways(&self, document: &Document, offset: u64, direction: Direction) -> u64 {
        let neighbour = self.records.at(document, offset).and_then(|record| {
            let step = if direction == Direction::Forward {
                1
            } else {
                -1
            };
            Some(
                record
                    .cells
                    .get(record.cell_at(offset)?.checked_add_signed(step)?)?
                    .landing,
            )
        });
        neighbour.unwrap_or(offset)
    }

    /// The first damage in the cursor's record or after it, or else the last before it.
    pub fn nearest_damage(&self, document: &Document, cursor: u64) -> Option<u64> {
        let record = self.records.at(document, cursor)?;
        if !record.damage.is_empty() {
            return Some(cursor);
        }
        let later = self
            .records
            .next_damage(document, record.offsets.end, Direction::Forward);
        later.or_else(|| {
            self.records
                .next_damage(document, record.offsets.start, Direction::Backward)
        })
    }

    fn find_header(&self, document: &Document) -> Option<Rc<Record>> {
        let mut record = self.records.at(document, 0)?;
        for _ in 0..document.reader.verdict.structure().header_record()? {
            record = self.records.at(document, record.offsets.end)?;
        }
        Some(record)
    }

    /// Widens the columns for a record that has come on screen.
    fn measure(&mut self, record: &Record, escapes: Escapes) -> Drawn {
        let mut drawn = Drawn::new();
        for (index, PlacedCell { cell, .. }) in record.cells.iter().enumerate() {
            let Some(slot) = self.columns.slot_of(&cell.column) else {
                continue;
            };
            drawn.resize(drawn.len().max(slot + 1), None);
            drawn[slot] = Some((index, None));
            self.columns.widen(slot, || width_of(record, cell, escapes));
        }
        drawn
    }

    fn draw_record(
        &mut self,
        canvas: &mut Canvas,
        record: &Record,
        y: u16,
        columns: &[(usize, Rect)],
        focus: &Focus,
        escapes: Escapes,
    ) -> Vec<(Rect, u64)> {
        let mut targets = Vec::new();
        let Some(drawn) = self.drawn.get_mut(&record.offsets.start) else {
            return targets;
        };
        for &(slot, column) in columns {
            let area = Rect {
                y,
                height: 1,
                ..column
            };
            let Some(Some((index, look))) = drawn.get_mut(slot) else {
                continue;
            };
            let start = index
                .checked_sub(1)
                .map_or(0, |earlier| record.cells[earlier].cell.end);
            let placed = &record.cells[*index];
            let is_last = *index + 1 == record.cells.len();
            let extent = start..if is_last {
                record.text.len()
            } else {
                placed.cell.end
            };
            let has_cursor = focus
                .cursor
                .as_ref()
                .is_some_and(|cursor| extent.contains(&cursor.start));
            targets.push((area, placed.landing));
            if has_cursor
                || focus.selection.start < extent.end && focus.selection.end > extent.start
            {
                let focus = Focus {
                    cursor: focus.cursor.clone().filter(|_| has_cursor),
                    selection: focus.selection.clone(),
                };
                canvas.line(
                    area,
                    &cell_line(record, placed, extent, &focus, escapes, area.width),
                );
                continue;
            }
            look.take_if(|(width, _)| *width != area.width);
            let plain = Focus {
                cursor: None,
                selection: 0..0,
            };
            let (_, line) = look.get_or_insert_with(|| {
                (
                    area.width,
                    cell_line(record, placed, extent, &plain, escapes, area.width),
                )
            });
            canvas.line(area, line);
        }
        targets
    }
}

impl View for TableView {
    fn fit(&mut self, document: &Document, _: u16, cursor: u64) -> Margins {
        if self.records.drop_guesses(document) {
            self.forget();
        }
        if self.header.is_none() {
            self.header = Some(self.find_header(document));
        }
        self.current = self.row(document, cursor);
        Margins {
            heading: 2,
            under_cursor: 0,
        }
    }

    fn row(&self, document: &Document, offset: u64) -> Range<u64> {
        self.records
            .at(document, offset)
            .map_or(offset..offset + 1, |record| record.offsets.clone())
    }

    fn neighbour(
        &self,
        document: &Document,
        row: &Range<u64>,
        direction: Direction,
    ) -> Option<Range<u64>> {
        let next = next_offset(document, row, direction)?;
        if !self.only_damaged {
            return Some(self.row(document, next));
        }
        let current = self.current.start;
        let nearest = match direction {
            Direction::Forward => {
                let damage = self.records.next_damage(document, row.end, direction);
                damage
                    .into_iter()
                    .chain((current >= row.end).then_some(current))
                    .min()
            }
            Direction::Backward => {
                let damage = self.records.next_damage(document, row.start, direction);
                damage
                    .into_iter()
                    .chain((current < row.start).then_some(current))
                    .max()
            }
        };
        Some(self.row(document, nearest?))
    }

    fn is_shown(&self, document: &Document, row: &Range<u64>) -> bool {
        let is_damaged = || {
            self.records
                .at(document, row.start)
                .is_some_and(|record| !record.damage.is_empty())
        };
        !self.only_damaged || *row == self.current || is_damaged()
    }

    fn align(&self, document: &Document, offset: u64, _: Range<u64>, to: Range<u64>) -> u64 {
        let same_column = || {
            let from = self.records.at(document, offset)?;
            let column = &from.cells[from.cell_at(offset)?].cell.column;
            let record = self.records.at(document, to.start)?;
            Some(record.cell_in(column).or(record.cells.last())?.landing)
        };
        same_column().unwrap_or(to.start).min(to.end - 1)
    }

    fn draw(
        &mut self,
        canvas: &mut Canvas,
        document: &Document,
        viewport: &mut Viewport,
        highlights: &Highlights,
    ) {
        let escapes = document.reader.verdict.format.own_escapes();
        let header = self
            .header
            .clone()
            .flatten()
            .filter(|_| !viewport.heading.is_empty());
        let is_header = |row: &&Range<u64>| {
            header
                .as_ref()
                .is_some_and(|header| header.offsets == **row)
        };
        let body = viewport
            .rows
            .iter()
            .filter(|row| !is_header(row))
            .filter_map(|row| self.records.at(document, row.start));
        let mut rows: Vec<(Rc<Record>, u16)> = body
            .zip(viewport.area.top()..viewport.area.bottom())
            .collect();
        rows.splice(..0, header.map(|header| (header, viewport.heading.y)));
        let mut last_frame = std::mem::take(&mut self.drawn);
        for (record, _) in &rows {
            let drawn = last_frame
                .remove(&record.offsets.start)
                .unwrap_or_else(|| self.measure(record, escapes));
            self.drawn.insert(record.offsets.start, drawn);
        }

        let counts = self.columns.counts(&document.index().tally.by_column);
        let current = rows
            .iter()
            .find(|(record, _)| record.offsets.contains(&highlights.cursor))
            .and_then(|(record, _)| {
                self.columns
                    .slot_of(&record.cells[record.cell_at(highlights.cursor)?].cell.column)
            });
        let digits = rows
            .iter()
            .filter_map(|(record, _)| record.number)
            .max()
            .unwrap_or(1)
            .ilog10() as u16
            + 1;
        let all = viewport.area.union(viewport.heading);
        let (gutter, cells) = left_columns(all, digits.max(2) + 5);
        let columns = self.columns.lay_out(cells, current.unwrap_or(0), &counts);
        for (_, column) in &columns {
            canvas.fill(
                Rect {
                    x: column.x - 2,
                    width: 1,
                    ..all
                },
                '│',
            );
        }
        let header = self.header.as_ref().and_then(Option::as_deref);
        self.columns
            .draw_heading(canvas, viewport.heading, &columns, &counts, header);

        for (record, y) in &rows {
            let is_current = record.offsets.contains(&highlights.cursor);
            let places = |offsets: &Range<u64>| {
                record.place_of(document, offsets.start)..record.place_of(document, offsets.end)
            };
            let focus = Focus {
                cursor: is_current.then(|| places(&highlights.current)),
                selection: places(&highlights.selection),
            };
            let targets = self.draw_record(canvas, record, *y, &columns, &focus, escapes);
            viewport.targets.extend(
                targets
                    .into_iter()
                    .map(|(area, offset)| (area.as_position(), offset.min(record.offsets.end - 1))),
            );
            let row = Rect {
                y: *y,
                height: 1,
                ..all
            };
            let number = record
                .number
                .map(|number| number.to_string())
                .unwrap_or_default();
            let worst = record.damage.iter().map(|(_, severity)| *severity).max();
            let label = Line::new(
                format!(" {number:>0$}", digits.max(2).into()),
                if is_current {
                    Tone::Strong
                } else {
                    Tone::Faint
                },
            );
            let label = label.then(
                worst
                    .map(|worst| Line::new(" ●", Tone::of_severity(worst)))
                    .unwrap_or_default(),
            );
            canvas.line(row.intersection(gutter), &label);
            if *y < viewport.area.y {
                canvas.embolden(row);
            }
            if is_current {
                canvas.band(row);
            }
        }
    }
}
