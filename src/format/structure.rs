//! The shape of one source, and a walk through its text that knows the field at each place.

use std::fmt;
use std::ops::Range;

use super::json::{self, JsonPath, Segment};
use super::table::{self, Dialect};
use super::{Cell, Column, Format, code};
use crate::kernel::{self, AsciiSet};
use crate::source::{Block, Table};
use crate::text::{Ending, Endings, without_bom};

/// A source's format, with what its start shows of the dialect.
#[derive(Clone, Debug)]
pub struct Structure {
    pub format: Format,
    shape: Shape,
    line_end: u8,
    /// Its first line names its interpreter.
    pub is_script: bool,
}

#[derive(Clone, Debug)]
enum Shape {
    Lines,
    Table(Dialect),
    Json,
    JsonLines,
}

/// What a block hands on to the next. The default is right for the start of a source, and a fair guess elsewhere.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    table: table::State,
    json: json::State,
    /// It ended within a [binary span](Format::binary_spans).
    pub is_in_binary: bool,
}

impl State {
    pub fn heap_bytes(&self) -> usize {
        self.json.heap_bytes()
    }
}

/// The part of a structured file that holds a place.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Field {
    /// A cell of a table.
    Cell {
        /// Its record, from 1. Records count as a spreadsheet's rows do, header and empty rows included.
        record: u64,
        /// Its column, from 1.
        column: usize,
        /// The column's name in the header.
        name: Option<String>,
    },
    /// A value in JSON, or in one line of JSON Lines.
    Value(JsonPath),
}

/// What a character at some place is to the file's reader.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Zone {
    /// A parser reads it, and wants ASCII.
    Syntax,
    /// It is data, in which a straight quote or a line break could end the field.
    Data,
    /// It may be either, or prose.
    Unknown,
}

/// The bytes that end a field or a line, where text from different places may meet.
#[derive(Clone, Copy, Debug)]
pub struct FieldEnds(AsciiSet);

impl FieldEnds {
    pub const NONE: Self = Self(AsciiSet::EMPTY);
    /// For text of no known dialect.
    pub const USUAL: Self = Self::of(b"\r\n\"\t,;|");

    const fn of(bytes: &[u8]) -> Self {
        Self(AsciiSet::EMPTY.with(bytes))
    }

    /// Without those that can be the second byte of a character in a multi-byte encoding.
    pub fn between_characters(self) -> Self {
        Self(self.0.without(&Vec::from_iter(0x40..0x80)))
    }

    #[inline]
    pub fn has(&self, code: impl Into<u32>) -> bool {
        self.0.has(code)
    }

    pub fn first_in(&self, text: &[u8]) -> Option<usize> {
        self.0.first_in(text)
    }

    pub fn last_in(&self, text: &[u8]) -> Option<usize> {
        self.0.last_in(text)
    }
}

impl Structure {
    /// `head` is the start of the source as UTF-8. With no `named` format, plain text may turn out to be a table.
    pub fn new(format: Format, is_named: bool, head: &[u8], line_end: u8) -> Self {
        let shape = match format {
            Format::Csv => Shape::Table(Dialect::of(head, None, line_end)),
            Format::Tsv => Shape::Table(Dialect::of(head, Some(b'\t'), line_end)),
            Format::Text if !is_named => {
                Dialect::sniff(head, line_end).map_or(Shape::Lines, Shape::Table)
            }
            Format::Json if json::has_a_value_on_each_line(head) => Shape::JsonLines,
            Format::Json => Shape::Json,
            _ => Shape::Lines,
        };
        let format = match &shape {
            Shape::Table(dialect) if dialect.separator == b'\t' => Format::Tsv,
            Shape::Table(_) => Format::Csv,
            _ => format,
        };
        Self {
            format,
            shape,
            line_end,
            is_script: code::by_shebang(head).is_some(),
        }
    }

    /// For CSV that was made of a table.
    pub fn of_table(table: Table, head: &[u8]) -> Self {
        Self {
            format: Format::Csv,
            shape: Shape::Table(Dialect::of_table(table, head)),
            line_end: b'\n',
            is_script: false,
        }
    }

    /// A table's columns by name, if it has a header.
    pub fn column_names(&self) -> Option<&[String]> {
        match &self.shape {
            Shape::Table(dialect) => Some(&dialect.header.as_ref()?.names),
            _ => None,
        }
    }

    /// Whether a block's meaning depends on the blocks before it.
    pub fn has_state(&self) -> bool {
        !matches!(self.shape, Shape::Lines)
    }

    /// Whether any place in it can be in [`Zone::Syntax`].
    pub fn has_syntax(&self) -> bool {
        use Format::{Code, Config, Json, Python, Shell};
        matches!(self.format, Json | Config | Shell | Python | Code)
    }

    pub fn is_table(&self) -> bool {
        matches!(self.shape, Shape::Table(_))
    }

    /// Whether its records can be shown as rows of [cells](Walker::cells).
    pub fn has_columns(&self) -> bool {
        matches!(self.shape, Shape::Table(_) | Shape::JsonLines)
    }

    pub fn field_ends(&self) -> FieldEnds {
        match &self.shape {
            Shape::Table(dialect) => FieldEnds::of(&[b'\r', b'\n', b'"', dialect.separator]),
            _ => FieldEnds::USUAL,
        }
    }

    /// `plain` as one of its fields can hold it, unless that depends on how the field is quoted.
    pub fn spell_value(&self, plain: String) -> Option<String> {
        let is_syntax = |c: char| match self.format {
            Format::Text => false,
            Format::Sql => c.is_control() || "'\"\\".contains(c),
            Format::Json => c.is_control(),
            _ => c.is_control() || c == '\\' || FieldEnds::USUAL.has(c) || self.field_ends().has(c),
        };
        if plain.contains(is_syntax) {
            return None;
        }
        Some(if self.format == Format::Json {
            plain.replace('\\', r"\\").replace('"', "\\\"")
        } else {
            plain
        })
    }

    /// The record that names a table's columns, from 0.
    pub fn header_record(&self) -> Option<u64> {
        match &self.shape {
            Shape::Table(dialect) => dialect.header.as_ref().map(|header| header.record),
            _ => None,
        }
    }

    /// Moves `state` past `text`, the text of `block`, and gives the state from which to [walk](Self::walk) that.
    pub fn pass(&self, state: &mut State, text: &[u8], block: &Block) -> State {
        if let Shape::Table(dialect) = &self.shape {
            dialect.settle(
                &mut state.table,
                &text[first_place(text, block)..],
                block.is_last,
            );
        }
        let entry = state.clone();
        if !block.is_last {
            let mut walker = self.walk(&entry, text, block);
            walker.go_to(text.len());
            *state = walker.state;
        }
        entry
    }

    pub fn walk<'a>(&'a self, entry: &'a State, text: &'a [u8], block: &Block) -> Walker<'a> {
        let start = first_place(text, block);
        Walker {
            structure: self,
            text,
            entry,
            start,
            at: start,
            state: entry.clone(),
        }
    }
}

/// Where the format's own text starts: after a byte order mark.
fn first_place(text: &[u8], block: &Block) -> usize {
    if block.offset == 0 {
        text.len() - without_bom(text).len()
    } else {
        0
    }
}

/// Answers for places in a block's text. It is quickest when they come in order.
pub struct Walker<'a> {
    structure: &'a Structure,
    text: &'a [u8],
    entry: &'a State,
    start: usize,
    at: usize,
    state: State,
}

impl Walker<'_> {
    fn go_to(&mut self, at: usize) {
        let at = at.max(self.start);
        if at < self.at {
            self.at = self.start;
            self.state = self.entry.clone();
        }
        let way = &self.text[self.at..at];
        match &self.structure.shape {
            Shape::Lines => {}
            Shape::Table(dialect) => self.state.table.pass(way, dialect, drop),
            Shape::Json => self.state.json.pass(way),
            Shape::JsonLines => self.state.json.pass_lines(way),
        }
        self.at = at;
    }

    pub fn field(&mut self, at: usize) -> Option<Field> {
        self.go_to(at);
        let table::State { record, column, .. } = self.state.table;
        match &self.structure.shape {
            Shape::Lines => None,
            Shape::Table(dialect) => {
                let name = dialect
                    .header
                    .as_ref()
                    .and_then(|header| header.names.get(column));
                Some(Field::Cell {
                    record: record + 1,
                    column: column + 1,
                    name: name.filter(|name| !name.is_empty()).cloned(),
                })
            }
            Shape::Json | Shape::JsonLines => {
                let path = self.state.json.path(&self.text[self.at..]);
                let is_in_a_value = !path.0.is_empty() || self.state.json.is_in_string();
                is_in_a_value.then_some(Field::Value(path))
            }
        }
    }

    /// The column at `at`, and whether a record has ended since the last place that was asked about.
    pub fn column(&mut self, at: usize) -> (Column, bool) {
        let from = self.at.min(at);
        let record = self.state.table.record;
        self.go_to(at);
        if self.structure.is_table() {
            return (
                Column::Index(self.state.table.column),
                self.state.table.record != record,
            );
        }
        let member = self.state.json.member(&self.text[self.at..]);
        (
            member.into(),
            memchr::memchr(b'\n', &self.text[from..at]).is_some(),
        )
    }

    /// The cells of `record`, which is the text from `at` on and may go on into the next block.
    pub fn cells(&mut self, at: usize, record: &[u8]) -> Vec<Cell> {
        self.go_to(at);
        // A byte order mark is no part of the first cell.
        let skipped = self.at - at;
        let own = &record[skipped.min(record.len())..];
        let shifted = |range: Range<usize>| range.start + skipped..range.end + skipped;
        match &self.structure.shape {
            Shape::Table(dialect) => {
                let fields = self.state.table.fields(own, dialect).into_iter();
                fields
                    .map(|(column, field)| Cell::of_field(column, shifted(field), record))
                    .collect()
            }
            _ => {
                let members = self.state.json.clone().members(own).into_iter();
                members
                    .map(|(segment, member)| Cell::of_member(segment, shifted(member), record))
                    .collect()
            }
        }
    }

    /// How many bytes of its cell or its JSON string lie before `at`.
    pub fn depth(&mut self, at: usize) -> Option<usize> {
        self.go_to(at);
        match self.structure.shape {
            Shape::Lines => None,
            Shape::Table(_) => Some(self.state.table.depth),
            Shape::Json | Shape::JsonLines => {
                Some(at - memchr::memrchr(b'"', &self.text[..at])? - 1)
            }
        }
    }

    /// The record that the text starts in, from 0. Only a table counts them.
    pub fn first_record(&self) -> u64 {
        self.entry.table.record
    }

    fn is_in_a_cell(&mut self, at: usize) -> bool {
        self.go_to(at);
        self.state.table.is_quoted()
    }

    /// Where each record of the text ends, after its line ending. Outside a table, each line is a record.
    pub fn record_ends(&self) -> Vec<usize> {
        let mut ends = Vec::new();
        let Shape::Table(dialect) = &self.structure.shape else {
            kernel::for_each_of(self.text, [self.structure.line_end], |at| ends.push(at + 1));
            return ends;
        };
        let mut state = self.entry.table;
        state.pass(&self.text[self.start..], dialect, |end| {
            ends.push(self.start + end)
        });
        ends
    }

    /// The line endings that are not part of a cell.
    pub fn endings(mut self) -> impl Iterator<Item = (Range<usize>, Ending)> {
        let ends = self.structure.is_table().then(|| self.record_ends());
        let mut ends = ends.map(|ends| ends.into_iter().peekable());
        Ending::each(self.text).filter(move |(range, ending)| {
            let Some(ends) = &mut ends else { return true };
            while ends.next_if(|&end| end <= range.start).is_some() {}
            let ends_record = ends.peek().is_some_and(|&end| end <= range.end);
            ends_record
                || !ending.text().contains(char::from(self.structure.line_end))
                    && !self.is_in_a_cell(range.start)
        })
    }

    pub fn count_endings(self) -> Endings {
        if self.structure.is_table() {
            self.endings().map(|(_, ending)| ending).collect()
        } else {
            Endings::all_in(self.text)
        }
    }

    pub fn zone(&mut self, at: usize) -> Zone {
        let syntax_or = |is_syntax: bool, other: Zone| if is_syntax { Zone::Syntax } else { other };
        match self.structure.format {
            Format::Json => {
                self.go_to(at);
                syntax_or(!self.state.json.is_in_string(), Zone::Data)
            }
            Format::Csv | Format::Tsv | Format::Gettext | Format::Properties => Zone::Data,
            Format::Config => syntax_or(
                code::is_between_key_and_value(self.text, at),
                self.by_its_line(at),
            ),
            Format::Shell | Format::Python | Format::Code => {
                syntax_or(code::is_in_statement(self.text, at), self.by_its_line(at))
            }
            _ => self.by_its_line(at),
        }
    }

    fn by_its_line(&self, at: usize) -> Zone {
        if code::before(self.text, at).is_some() {
            Zone::Unknown
        } else {
            Zone::Data
        }
    }
}

impl Field {
    /// The name of its column, or else its number; in JSON, the path without indexes.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::Cell { name, column, .. } => name.clone().unwrap_or_else(|| column.to_string()),
            Self::Value(path) => path.column(),
        }
    }

    /// Whether `wanted` is its name, its column's number, or a key on its path.
    pub(crate) fn is_called(&self, wanted: &str) -> bool {
        self.name() == wanted
            || match self {
                Self::Cell { column, .. } => wanted.parse() == Ok(*column),
                Self::Value(path) => path
                    .0
                    .iter()
                    .any(|segment| matches!(segment, Segment::Key(key) if key == wanted)),
            }
    }

    pub(crate) fn record(&self) -> Option<u64> {
        match self {
            Self::Cell { record, .. } => Some(*record),
            Self::Value(_) => None,
        }
    }

    /// What it shares with the same field of other records: `column "city"`, or `messages[].content`.
    pub(crate) fn column(&self) -> String {
        match self {
            Self::Cell {
                name: Some(name), ..
            } => format!("column \"{name}\""),
            Self::Cell { column, .. } => format!("column {column}"),
            Self::Value(path) if path.0.is_empty() => self.to_string(),
            Self::Value(path) => path.column(),
        }
    }
}

impl fmt::Display for Field {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cell { record, .. } => write!(f, "record {record}, {}", self.column()),
            Self::Value(path) if path.0.is_empty() => f.write_str("the top-level value"),
            Self::Value(path) => path.fmt(f),
        }
    }
}
