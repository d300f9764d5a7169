//! CSV and TSV in their real dialects: which record and field hold a place.
//!
//! Nothing is guessed about where a block starts. Each goes on from the [`State`] that the one before it left.

mod dialect;

pub use dialect::{Dialect, Quoting};

use std::ops::Range;

use crate::kernel;

/// Over a shorter way, looking for whole records to leap is no quicker than reading each byte.
const WORTH_A_LEAP: usize = 256;

/// Where the text so far has ended. Both numbers count from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct State {
    pub record: u64,
    pub column: usize,
    /// How many bytes of the field have gone by, its opening quote aside.
    pub depth: usize,
    place: Place,
    /// `None` while no text has told the ways of quoting apart.
    quoting: Option<Quoting>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
enum Place {
    #[default]
    FieldStart,
    Bare,
    BareEscape,
    Quoted,
    QuotedEscape,
    /// After a quote that closes the field, unless another follows.
    AfterQuote,
}

impl State {
    /// Whether a line break here would be part of a field.
    pub fn is_quoted(&self) -> bool {
        matches!(
            self.place,
            Place::Quoted | Place::QuotedEscape | Place::BareEscape
        )
    }

    fn is_at_record_start(&self) -> bool {
        self.place == Place::FieldStart && self.column == 0
    }

    #[inline]
    fn step(&mut self, byte: u8, dialect: &Dialect) {
        let quoting = self.quoting.unwrap_or_default();
        let is_escape = byte == b'\\' && quoting.has_escapes();
        let is_quote = byte == b'"' && quoting.has_quotes();
        self.depth += 1;
        self.place = match self.place {
            Place::BareEscape => Place::Bare,
            Place::QuotedEscape => Place::Quoted,
            Place::Quoted if is_quote => Place::AfterQuote,
            Place::Quoted if is_escape => Place::QuotedEscape,
            Place::Quoted => Place::Quoted,
            Place::AfterQuote if is_quote => Place::Quoted,
            Place::FieldStart if is_quote => {
                self.depth = 0;
                Place::Quoted
            }
            _ if byte == dialect.separator => {
                self.column += 1;
                self.depth = 0;
                Place::FieldStart
            }
            _ if byte == dialect.line_end => {
                self.record += 1;
                self.column = 0;
                self.depth = 0;
                Place::FieldStart
            }
            _ if is_escape => Place::BareEscape,
            _ => Place::Bare,
        };
    }

    /// The fields of `text`, which follows this state and has no more than one record, each with its column.
    pub fn fields(mut self, text: &[u8], dialect: &Dialect) -> Vec<(usize, Range<usize>)> {
        let mut fields = Vec::new();
        let mut start = 0;
        for (at, &byte) in text.iter().enumerate() {
            let column = self.column;
            self.step(byte, dialect);
            if self.place == Place::FieldStart {
                fields.push((column, start..at));
                start = at + 1;
            }
        }
        if !self.is_at_record_start() {
            fields.push((self.column, start..text.len()));
        }
        fields
    }

    /// Moves past `text`, whose quoting has been [settled](Dialect::settle), and calls `visit` with each record's end.
    #[inline]
    pub fn pass(&mut self, text: &[u8], dialect: &Dialect, mut visit: impl FnMut(usize)) {
        let mut at = 0;
        let mut may_leap = text.len() >= WORTH_A_LEAP;
        while let Some(&byte) = text.get(at) {
            if may_leap && self.is_at_record_start() {
                may_leap = false;
                let start = at;
                whole_records(
                    &text[start..],
                    dialect,
                    self.quoting.unwrap_or_default(),
                    |end| {
                        self.record += 1;
                        at = start + end;
                        visit(at);
                    },
                );
                continue;
            }
            self.step(byte, dialect);
            at += 1;
            if self.is_at_record_start() {
                visit(at);
            }
        }
    }
}

/// Calls `visit` with the end of each whole record in `text`, which starts with one. It agrees with [`State::step`], but
/// looks only at quotes, backslashes and line ends.
#[inline]
fn whole_records(text: &[u8], dialect: &Dialect, quoting: Quoting, mut visit: impl FnMut(usize)) {
    let Dialect {
        separator,
        line_end,
        ..
    } = *dialect;
    let quote = if quoting.has_quotes() { b'"' } else { line_end };
    let escape = if quoting.has_escapes() {
        b'\\'
    } else {
        line_end
    };
    let mut length = 0;
    let mut is_quoted = false;
    // The place of the last escaped byte, and the place after the last closing quote.
    let mut escaped = usize::MAX;
    let mut closed = usize::MAX;
    kernel::for_each_of(text, [line_end, quote, escape], |at| match text[at] {
        _ if at == escaped => {}
        b'\\' => escaped = at + 1,
        b'"' if is_quoted => {
            is_quoted = false;
            closed = at + 1;
        }
        b'"' => {
            is_quoted =
                at == length || at == closed || text[at - 1] == separator && at - 1 != escaped
        }
        _ if is_quoted => {}
        _ => {
            length = at + 1;
            visit(length);
        }
    });
}
