//! A record as a row of cells, for the formats that can be shown as a table: CSV, TSV and JSON Lines.

use std::ops::Range;

use super::Segment;

/// What the same cell of every record is known by.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Column {
    /// From 0.
    Index(usize),
    Key(String),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Cell {
    pub column: Column,
    /// Where its value lies, without its quotes.
    pub value: Range<usize>,
    /// Where it ends. What lies between two cells, such as a key, goes with the second.
    pub end: usize,
}

impl From<Segment> for Column {
    fn from(segment: Segment) -> Self {
        match segment {
            Segment::Key(key) => Self::Key(key),
            Segment::Index(index) => Self::Index(index as usize),
        }
    }
}

impl Cell {
    /// The cell of a table that lies at `field` of `text`.
    pub(super) fn of_field(column: usize, field: Range<usize>, text: &[u8]) -> Self {
        let returns = text[field.clone()]
            .iter()
            .rev()
            .take_while(|&&byte| byte == b'\r');
        let written = field.start..field.end - returns.count();
        Self {
            column: Column::Index(column),
            value: without_quotes(written, text),
            end: text.len().min(field.end + 1),
        }
    }

    /// The cell for the JSON value that lies at `member` of `text`.
    pub(super) fn of_member(segment: Segment, member: Range<usize>, text: &[u8]) -> Self {
        let onward = text[member.clone()].trim_ascii_start();
        let start = member.end - onward.len();
        let written = start..start + onward.trim_ascii_end().len();
        Self {
            column: segment.into(),
            value: without_quotes(written, text),
            end: text.len().min(member.end + 1),
        }
    }
}

fn without_quotes(range: Range<usize>, text: &[u8]) -> Range<usize> {
    match text[range.clone()] {
        [b'"', .., b'"'] => range.start + 1..range.end - 1,
        _ => range,
    }
}
