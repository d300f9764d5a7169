//! Writes a table's cells as RFC 4180 has them, whatever their bytes.

use std::io::{self, Write};

use super::limits::Allowance;
use super::reading::stream_of;
use crate::source::{Input, Table};

const BATCH: usize = 256 << 10;

pub struct Rows<'a> {
    out: &'a mut dyn Write,
    pending: Vec<u8>,
    written: u64,
    is_row_open: bool,
    allowance: Allowance,
}

/// The table that `write` fills. `what` names its container.
pub fn table(
    what: &'static str,
    kind: Table,
    allowance: Allowance,
    write: impl FnOnce(&mut Rows) -> io::Result<()> + Send + 'static,
) -> Input<'static> {
    let stream = stream_of(what, move |out| {
        let mut rows = Rows {
            out,
            pending: Vec::new(),
            written: 0,
            is_row_open: false,
            allowance,
        };
        let result = write(&mut rows);
        rows.out.write_all(&rows.pending).and(result)
    });
    Input::from_reader(stream).of_table(kind)
}

impl Rows<'_> {
    /// Starts a cell that needs no quotes, such as a number. One that stays empty is null.
    #[inline]
    pub fn plain(&mut self) -> &mut Vec<u8> {
        if std::mem::replace(&mut self.is_row_open, true) {
            self.pending.push(b',');
        }
        &mut self.pending
    }

    #[inline]
    pub fn text(&mut self, bytes: &[u8]) {
        let needs_quotes = bytes.is_empty()
            || memchr::memchr3(b',', b'"', b'\n', bytes).is_some()
            || memchr::memchr(b'\r', bytes).is_some();
        let out = self.plain();
        if !needs_quotes {
            return out.extend_from_slice(bytes);
        }
        out.push(b'"');
        let mut copied = 0;
        for quote in memchr::memchr_iter(b'"', bytes) {
            out.extend_from_slice(&bytes[copied..=quote]);
            copied = quote;
        }
        out.extend_from_slice(&bytes[copied..]);
        out.push(b'"');
    }

    #[inline]
    pub fn end_row(&mut self) -> io::Result<()> {
        self.pending.push(b'\n');
        self.is_row_open = false;
        if self.pending.len() >= BATCH {
            self.written += self.pending.len() as u64;
            self.allowance.check_size(self.written)?;
            self.out.write_all(&self.pending)?;
            self.pending.clear();
        }
        Ok(())
    }
}

/// Binary data is written in hex, which no rule objects to and which loses nothing.
pub fn push_hex(bytes: &[u8], out: &mut Vec<u8>) {
    let digit = |value: u8| b"0123456789abcdef"[usize::from(value)];
    out.extend(
        bytes
            .iter()
            .flat_map(|byte| [digit(byte >> 4), digit(byte & 15)]),
    );
}
