//! Lines and columns: where a place in a block's text lies in the whole source.

use crate::decode::utf8;
use crate::diagnose::{Decoded, Verdict};

/// How much lies before some point. Both count from 0.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Position {
    lines: u64,
    columns: u64,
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

    pub fn lines(self) -> u64 {
        self.0.lines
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
        })
    }
}

/// Walks a block's text once, so places must be asked for in order.
pub struct Placer<'a> {
    decoded: &'a Decoded,
    verdict: &'a Verdict,
    start: Position,
    reached: (usize, Position),
}

impl<'a> Placer<'a> {
    pub fn new(decoded: &'a Decoded, verdict: &'a Verdict, start: Position) -> Self {
        Self {
            decoded,
            verdict,
            start,
            reached: (0, start),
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
}
