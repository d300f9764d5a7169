//! A writer that reads escapes back, whichever way its input is cut.

use std::io::{self, Write};

use crate::decode::Encoding;
use crate::diagnose::Assumption;
use crate::unicode::escape::{LONGEST_ESCAPE, Syntax, Unescaped};

/// A longer run of escaped bytes is decoded in parts.
const LONGEST_RUN: usize = 64 << 10;

pub struct Unescaper<W> {
    syntax: Syntax,
    /// What escapes of bytes, such as `%E9`, are in.
    assumption: Assumption,
    /// The end of the input so far, which may be the start of an escape.
    pending: Vec<u8>,
    /// Escaped bytes that are still to be decoded, with the ASCII among them: that may be part of a character.
    run: Vec<u8>,
    plain: Vec<u8>,
    out: W,
}

impl<W: Write> Unescaper<W> {
    pub fn new(syntax: Syntax, assumption: Assumption, out: W) -> Self {
        Self {
            syntax,
            assumption,
            pending: Vec::new(),
            run: Vec::new(),
            plain: Vec::new(),
            out,
        }
    }

    /// The encoding of the first `length` bytes of the run.
    fn encoding_of_run(&self, length: usize) -> Encoding {
        match self.assumption {
            Assumption::Exactly(encoding) if encoding.keeps_ascii() => encoding,
            Assumption::Utf8Or(encoding) if str::from_utf8(&self.run[..length]).is_err() => {
                encoding
            }
            _ => Encoding::UTF_8,
        }
    }

    fn decode_run(&mut self, length: usize) {
        self.encoding_of_run(length)
            .decode_into(&self.run[..length], &mut self.plain);
        self.run.drain(..length);
    }

    fn take_text(&mut self, text: &[u8]) {
        let mut rest = text;
        if !self.run.is_empty() {
            let word = text
                .iter()
                .take_while(|byte| byte.is_ascii_graphic())
                .count();
            self.run.extend_from_slice(&text[..word]);
            rest = &text[word..];
            if !rest.is_empty() {
                self.decode_run(self.run.len());
            }
        }
        self.plain.extend_from_slice(rest);
    }

    /// Writes all but the last `reserve` bytes or so. What is not an escape stays as it is.
    fn drain(&mut self, reserve: usize) -> io::Result<()> {
        let mut pending = std::mem::take(&mut self.pending);
        let limit = pending.len().saturating_sub(reserve);
        let mut at = 0;
        while at < limit {
            let text =
                memchr::memchr(self.syntax.introducer(), &pending[at..limit]).unwrap_or(limit - at);
            self.take_text(&pending[at..at + text]);
            at += text;
            if at == limit {
                break;
            }
            let escape = self.syntax.read(&pending[at..]);
            match &escape {
                Some((Unescaped::Byte(byte), _)) => self.run.push(*byte),
                Some((Unescaped::Text(text), _)) => self.take_text(text.as_bytes()),
                None => self.take_text(&pending[at..=at]),
            }
            at += escape.map_or(1, |(_, length)| length);
        }
        if reserve == 0 {
            self.decode_run(self.run.len());
        } else if self.run.len() > LONGEST_RUN {
            self.decode_run(
                self.encoding_of_run(0)
                    .start_of(&self.run, self.run.len() - 1),
            );
        }
        pending.drain(..at);
        self.pending = pending;
        self.out.write_all(&std::mem::take(&mut self.plain))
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
