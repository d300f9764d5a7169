//! One cell as it is shown.

use std::ops::Range;

use super::columns::WIDEST;
use super::records::{PlacedCell, Record};
use crate::format::{Cell, Escapes};
use crate::layout::excerpt::{self, Mark};
use crate::layout::{Emphasis, Line, Tone};

/// No more of a cell than this is read on each side of the place that is shown.
const REACH: usize = 6 * WIDEST;

/// Where the cursor and the selection are in a record's text.
pub struct Focus {
    pub cursor: Option<Range<usize>>,
    pub selection: Range<usize>,
}

/// About how many cells of the screen its value takes.
pub fn width_of(record: &Record, cell: &Cell, escapes: Escapes) -> usize {
    let value = &record.text[cell.value.start..cell.value.end.min(cell.value.start + REACH)];
    let plain = escapes.unescape(value);
    excerpt::advance(plain.as_deref().unwrap_or(value), 0, WIDEST).1
}

/// A cell shows its value. Its `extent` also holds quotes, a key or a separator, which show if the cursor or a fault is there.
pub fn cell_line(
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
