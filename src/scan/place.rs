//! Lines, columns, records and fields: where a place in a block's text lies in the whole source.

use std::fmt;
use std::iter::Peekable;

use crate::decode::utf8;
use crate::diagnose::syntax::{Field, Syntax};
use crate::diagnose::{Decoded, Verdict};

/// How much lies before some point. All three count from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    lines: u64,
    columns: u64,
    /// Line breaks inside quoted fields, which end no record.
    quoted_breaks: u64,
}

/// How far a block moves a [`Position`].
#[derive(Clone, Copy, Debug)]
pub struct Extent(Position);

/// A line and a column, each counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub line: u64,
    pub column: u64,
}

impl Position {
    pub fn advance(&mut self, Extent(by): Extent) {
        self.columns = by.columns + if by.lines == 0 { self.columns } else { 0 };
        self.lines += by.lines;
        self.quoted_breaks += by.quoted_breaks;
    }

    pub fn place(self) -> Place {
        Place {
            line: self.lines + 1,
            column: self.columns + 1,
        }
    }
}

impl Extent {
    pub fn of(decoded: &Decoded, verdict: &Verdict) -> Self {
        let text = decoded.text();
        let line_end = verdict.line_end();
        let lines = if line_end == b'\n' {
            decoded.sweep.line_feeds
        } else {
            bytecount::count(text, line_end)
        };
        Self::with_lines(text, lines, line_end)
    }

    /// As [`Self::of`], and with what the record numbers of later blocks need.
    pub fn with_records(decoded: &Decoded, verdict: &Verdict) -> Self {
        let quoted_breaks = if decoded.block.is_last {
            0
        } else {
            quoted_breaks(decoded, verdict).len() as u64
        };
        Self(Position {
            quoted_breaks,
            ..Self::of(decoded, verdict).0
        })
    }

    fn with_lines(text: &[u8], lines: usize, line_end: u8) -> Self {
        let last_line = if lines == 0 {
            0
        } else {
            memchr::memrchr(line_end, text).map_or(0, |end| end + 1)
        };
        Self(Position {
            lines: lines as u64,
            columns: utf8::count(&text[last_line..]) as u64,
            quoted_breaks: 0,
        })
    }
}

fn starts_inside_quotes(decoded: &Decoded, verdict: &Verdict) -> bool {
    decoded.block.offset > 0
        && verdict
            .table()
            .is_some_and(|table| table.starts_inside_quotes(decoded.text()))
}

fn quoted_breaks(decoded: &Decoded, verdict: &Verdict) -> Vec<usize> {
    let mut breaks = verdict.quoted_breaks(decoded.text(), decoded.block.offset == 0);
    breaks.retain(|&at| decoded.text()[at] == verdict.line_end());
    breaks
}

/// The part of a structured file that holds a finding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum FieldName {
    /// Records count from 1 as a spreadsheet's rows do, header and empty rows included. So do columns.
    Cell {
        record: u64,
        column: usize,
        name: Option<String>,
    },
    Key(String),
}

impl fmt::Display for FieldName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cell {
                record,
                name: Some(name),
                ..
            } => write!(f, "record {record}, column \"{name}\""),
            Self::Cell { record, column, .. } => write!(f, "record {record}, column {column}"),
            Self::Key(key) => write!(f, "key \"{key}\""),
        }
    }
}

/// Walks a block's text once, so places must be asked for in order.
pub struct Placer<'a> {
    decoded: &'a Decoded,
    verdict: &'a Verdict,
    start: Position,
    reached: (usize, Position),
    table: Option<TableWalk<'a>>,
    keys: KeyWalk,
}

struct TableWalk<'a> {
    fields: Peekable<Box<dyn Iterator<Item = Field> + 'a>>,
    breaks: Vec<usize>,
    /// A block that starts within a record cannot number its columns until that record ends.
    knows_columns: bool,
}

/// The last key of a JSON text, found by reading its strings.
#[derive(Default)]
struct KeyWalk {
    at: usize,
    key: Option<std::ops::Range<usize>>,
}

impl<'a> Placer<'a> {
    pub fn new(decoded: &'a Decoded, verdict: &'a Verdict, start: Position) -> Self {
        Self {
            decoded,
            verdict,
            start,
            reached: (0, start),
            table: None,
            keys: KeyWalk::default(),
        }
    }

    pub fn place(&mut self, at: usize) -> Place {
        let (from, mut position) = if at < self.reached.0 {
            (0, self.start)
        } else {
            self.reached
        };
        let text = &self.decoded.text()[from..at];
        let line_end = self.verdict.line_end();
        position.advance(Extent::with_lines(
            text,
            bytecount::count(text, line_end),
            line_end,
        ));
        self.reached = (at, position);
        position.place()
    }

    /// The place in the text of `wanted`, or of the end of its line if that is shorter.
    pub fn find(&self, wanted: Place) -> usize {
        let text = self.decoded.text();
        let line_end = self.verdict.line_end();
        let start = self.start.place();
        let (mut at, column) = match wanted.line.checked_sub(start.line + 1) {
            Some(skipped) => (
                memchr::memchr_iter(line_end, text)
                    .nth(skipped as usize)
                    .map_or(text.len(), |end| end + 1),
                1,
            ),
            None => (0, start.column),
        };
        for _ in column..wanted.column {
            match text.get(at) {
                Some(&byte) if byte != line_end => at += utf8::first(&text[at..]).0,
                _ => break,
            }
        }
        at
    }

    /// The field that holds `at`, and how many bytes of it lie before `at`.
    pub fn field(&mut self, at: usize) -> Option<(FieldName, usize)> {
        let decoded = self.decoded;
        let verdict = self.verdict;
        let line = self.place(at).line;
        let table = match verdict.syntax() {
            Syntax::Json => return self.key(at),
            _ => verdict.table()?,
        };
        let walk = self.table.get_or_insert_with(|| {
            let inside_quotes = starts_inside_quotes(decoded, verdict);
            let fields: Box<dyn Iterator<Item = Field>> =
                Box::new(table.fields(decoded.text(), inside_quotes));
            TableWalk {
                fields: fields.peekable(),
                breaks: quoted_breaks(decoded, verdict),
                knows_columns: self.start.columns == 0 && !inside_quotes,
            }
        });
        while let Some(passed) = walk.fields.next_if(|field| field.range.end <= at) {
            walk.knows_columns |= passed.ends_record;
        }
        let field = walk
            .fields
            .peek()
            .filter(|field| walk.knows_columns && field.range.start <= at)?;
        let record =
            line - self.start.quoted_breaks - walk.breaks.partition_point(|&end| end < at) as u64;
        let name = table
            .header
            .get(field.column)
            .filter(|name| !name.is_empty())
            .cloned();
        let opening_quote = usize::from(decoded.text()[field.range.start] == b'"');
        Some((
            FieldName::Cell {
                record,
                column: field.column + 1,
                name,
            },
            (at - field.range.start).saturating_sub(opening_quote),
        ))
    }

    fn key(&mut self, at: usize) -> Option<(FieldName, usize)> {
        let text = self.decoded.text();
        let walk = &mut self.keys;
        // A block that starts within a line may start within a string.
        if walk.at == 0 && self.start.columns > 0 {
            walk.at = memchr::memchr(b'\n', text).unwrap_or(text.len());
        }
        while let Some(open) = memchr::memchr(b'"', text.get(walk.at..=at).unwrap_or_default())
            .map(|distance| walk.at + distance)
        {
            let mut close = open + 1;
            while let Some(&byte) = text.get(close).filter(|byte| !b"\"\n".contains(byte)) {
                close += if byte == b'\\' { 2 } else { 1 };
            }
            walk.at = text.len().min(close + 1);
            if text[walk.at..].trim_ascii_start().starts_with(b":") {
                walk.key = Some(open + 1..close);
            }
        }
        let key = walk.key.clone()?;
        let name =
            String::from_utf8_lossy(&text[key.start..key.end.min(key.start + 64)]).into_owned();
        Some((FieldName::Key(name), at.saturating_sub(key.end)))
    }
}
