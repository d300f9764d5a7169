//! Records as rows, in aligned columns under a fixed header.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;
use std::rc::Rc;

use ratatui::layout::Rect;

use super::records::{PlacedCell, Record, Records};
use super::{Highlights, Margins, View, Viewport, next_offset};
use crate::format::{Column, Escapes};
use crate::layout::excerpt::{self, Mark};
use crate::layout::figures::grouped;
use crate::layout::{Emphasis, Line, Tone};
use crate::scan::Direction;
use crate::tui::canvas::{Canvas, cell_at, left_columns, top_rows};
use crate::tui::inspector::document::Document;

/// Wide columns share the screen, but none is squeezed below this; the table scrolls sideways instead.
const LEAST_SHARE: u16 = 18;
const WIDEST: usize = 200;
const MOST_COLUMNS: usize = 1024;
/// A rule with a space on each side.
const GAP: u16 = 3;
/// No more of a cell than this is read on each side of the place that is shown.
const REACH: usize = 6 * WIDEST;

#[derive(Default)]
pub struct TableView {
    pub only_damaged: bool,
    records: Records,
    header: Option<Option<Rc<Record>>>,
    /// The cursor's record shows even if it is sound.
    current: Range<u64>,
    /// Each column that has been on screen, with the width of its widest cell there.
    columns: Vec<(Column, u16)>,
    slots: BTreeMap<Column, usize>,
    first_shown: usize,
    /// The rows of the last frame, by their starts.
    drawn: HashMap<u64, Drawn>,
}

/// For each column, the record's cell, and how that looked at some width without the cursor.
type Drawn = Vec<Option<(usize, Option<(u16, Line)>)>>;

/// Where the cursor and the selection are in a record's text.
struct Focus {
    cursor: Option<Range<usize>>,
    selection: Range<usize>,
}

impl TableView {
    pub fn forget(&mut self) {
        *self = Self {
            only_damaged: self.only_damaged,
            first_shown: self.first_shown,
            ..Self::default()
        };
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

    fn slot_of(&mut self, column: &Column) -> Option<usize> {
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

    /// Widens the columns for a record that has come on screen.
    fn measure(&mut self, record: &Record, escapes: Escapes) -> Drawn {
        let mut drawn = Drawn::new();
        for (index, PlacedCell { cell, .. }) in record.cells.iter().enumerate() {
            let Some(slot) = self.slot_of(&cell.column) else {
                continue;
            };
            drawn.resize(drawn.len().max(slot + 1), None);
            drawn[slot] = Some((index, None));
            let widest = &mut self.columns[slot].1;
            if usize::from(*widest) < WIDEST {
                let value =
                    &record.text[cell.value.start..cell.value.end.min(cell.value.start + REACH)];
                let plain = escapes.unescape(value);
                let (_, width) = excerpt::advance(plain.as_deref().unwrap_or(value), 0, WIDEST);
                *widest = (*widest).max(width.min(WIDEST) as u16);
            }
        }
        drawn
    }

    /// The columns that show in `area`, with where each lies. The one at `current` is among them.
    fn lay_out(&mut self, area: Rect, current: usize, counts: &[String]) -> Vec<(usize, Rect)> {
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

    fn draw_heading(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        columns: &[(usize, Rect)],
        counts: &[String],
    ) {
        let (names, rule) = top_rows(area, 1);
        canvas.fill(rule, "─");
        for &(slot, column) in columns.iter().filter(|_| !rule.is_empty()) {
            let has_name = self
                .header
                .iter()
                .flatten()
                .any(|header| header.cell_in(&self.columns[slot].0).is_some());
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
            canvas.fill(cell_at(column.x - 2, rule.y), "┼");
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

/// A cell shows its value. Its `extent` also holds quotes, a key or a separator, which show if the cursor or a fault is there.
fn cell_line(
    record: &Record,
    placed: &PlacedCell,
    extent: Range<usize>,
    focus: &Focus,
    escapes: Escapes,
    width: u16,
) -> Line {
    let damage = record.damage_in(extent.clone());
    let mut shown = placed.cell.value.clone();
    let sight = focus
        .cursor
        .clone()
        .or(damage.first().map(|(part, _)| part.clone()))
        .unwrap_or(shown.start..shown.start);
    shown = shown.start.min(sight.start)..shown.end.max(sight.end).min(record.text.len());
    let edge = |at: usize| crate::decode::utf8::start_of(&record.text, at);
    if sight.start > shown.start + REACH {
        shown.start = edge(sight.start - REACH);
    }
    if shown.end > sight.start + REACH {
        shown.end = edge(sight.start + REACH);
    }
    let written = &record.text[shown.clone()];
    let changes = escapes.changes(written);
    let carry = |range: &Range<usize>| {
        let within = |at: usize| at.clamp(shown.start, shown.end) - shown.start;
        changes.map(within(range.start)..within(range.end))
    };
    let in_sight = damage
        .iter()
        .skip_while(|(part, _)| part.end <= shown.start)
        .take_while(|(part, _)| part.start < shown.end);
    let mut marks: Vec<Mark> = in_sight
        .map(|(part, severity)| Mark {
            range: carry(part),
            tone: Some(Tone::of_severity(*severity)),
            emphasis: Emphasis::Underline,
        })
        .collect();
    marks.push(Mark {
        range: carry(&focus.selection),
        tone: None,
        emphasis: Emphasis::Selected,
    });
    marks.extend(focus.cursor.as_ref().map(|cursor| Mark {
        range: carry(cursor),
        tone: None,
        emphasis: Emphasis::Cursor,
    }));
    excerpt::window(
        &changes.apply(written),
        carry(&sight).start,
        width.into(),
        &marks,
    )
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

        let index = document.index();
        let count_of = |(column, _): &(Column, u16)| {
            index
                .tally
                .by_column
                .get(column)
                .map(|count| format!("✗ {}", grouped(*count)))
        };
        let counts: Vec<String> = self
            .columns
            .iter()
            .map(|column| count_of(column).unwrap_or_default())
            .collect();
        drop(index);
        let current = rows
            .iter()
            .find(|(record, _)| record.offsets.contains(&highlights.cursor))
            .and_then(|(record, _)| {
                self.slots
                    .get(&record.cells[record.cell_at(highlights.cursor)?].cell.column)
                    .copied()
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
        let columns = self.lay_out(cells, current.unwrap_or(0), &counts);
        for (_, column) in &columns {
            canvas.fill(
                Rect {
                    x: column.x - 2,
                    width: 1,
                    ..all
                },
                "│",
            );
        }
        self.draw_heading(canvas, viewport.heading, &columns, &counts);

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
