//! A writer that reads escapes back, whichever way its input is cut.

use std::io::{self, Write};

use crate::unicode::escape::{LONGEST_ESCAPE, Syntax, Unescaped};

pub struct Unescaper<W> {
    syntax: Syntax,
    /// The end of the input so far, which may be the start of an escape.
    pending: Vec<u8>,
    out: W,
}

impl<W: Write> Unescaper<W> {
    pub fn new(syntax: Syntax, out: W) -> Self {
        Self {
            syntax,
            pending: Vec::new(),
            out,
        }
    }

    /// Writes all but the last `reserve` bytes or so. What is not an escape stays as it is.
    fn drain(&mut self, reserve: usize) -> io::Result<()> {
        let mut plain = Vec::with_capacity(self.pending.len());
        let mut at = 0;
        let limit = self.pending.len().saturating_sub(reserve);
        while at < limit {
            let run = memchr::memchr(self.syntax.introducer(), &self.pending[at..limit])
                .unwrap_or(limit - at);
            plain.extend_from_slice(&self.pending[at..at + run]);
            at += run;
            if at < limit {
                let (escape, length) = self
                    .syntax
                    .read(&self.pending[at..])
                    .unwrap_or((Unescaped::Byte(self.pending[at]), 1));
                escape.append_to(&mut plain);
                at += length;
            }
        }
        self.pending.drain(..at);
        self.out.write_all(&plain)
    }

    pub fn finish(mut self) -> io::Result<()> {
        self.drain(0)
    }
}

impl<W: Write> Write for Unescaper<W> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.pending.extend_from_slice(bytes);
        self.drain(LONGEST_ESCAPE).map(|()| bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.out.flush()
    }
}
