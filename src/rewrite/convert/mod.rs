//! Exact transcoding. It stops at what it cannot read or write, unless it is told a way through.

mod edits;

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::{fmt, thread};

use super::Invalid;
use super::lengths::{Lengths, Measured, Rewritten};
use super::unescape::Unescaper;
use crate::decode::{Charset, Encoding, Sequence, utf8};
use crate::diagnose::{Assumption, Cause, Decoded, Policy, Verdict};
use crate::edit::ChangeSet;
use crate::format::{Escapes, Format};
use crate::scan::{Extent, Place, Placer, Position, Scan, Turn};
use crate::source::{Block, Input};
use crate::text::Ending;
use crate::unicode::describe;
use crate::unicode::escape::Syntax;
use crate::unicode::normalize::Form;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bom {
    Add,
    Strip,
}

#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    pub to: Charset,
    pub unescape: Option<Syntax>,
    pub normalize: Option<Form>,
    pub ending: Option<Ending>,
    pub escape: Option<Syntax>,
    pub escapes_ascii: bool,
    /// With neither, a mark stays only where the target is a Unicode form that it suits.
    pub bom: Option<Bom>,
    /// `None` stops.
    pub invalid: Option<Invalid>,
}

#[derive(Clone, Debug)]
pub enum Refusal {
    /// The source is malformed here, or its encoding cannot be told.
    Unreadable(Cause),
    Lacking(char, Charset),
    /// The source's reader goes by a label, and has no name for the target.
    Unnameable(Format, Charset),
    /// No new label would be enough, for this reason.
    Hindered(&'static str),
}

#[derive(Clone, Debug)]
pub struct Stopped {
    pub offset: u64,
    pub place: Place,
    pub refusal: Refusal,
}

impl fmt::Display for Refusal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable(cause) => cause.fmt(f),
            Self::Unnameable(format, charset) => {
                write!(f, "the label of this {format} file cannot name {charset}")
            }
            Self::Hindered(reason) => write!(f, "it must stay in its encoding: {reason}"),
            Self::Lacking(c, encoding) => write!(f, "{encoding} has no {}", describe(*c)),
        }
    }
}

/// A block's output, which ends early at a refusal.
struct Converted {
    decoded: Decoded,
    extent: Extent,
    /// `None` if the decoded text is the output.
    bytes: Option<Vec<u8>>,
    refusal: Option<Stop>,
}

impl Rewritten for Converted {
    fn source(&self) -> &Block {
        &self.decoded.block
    }

    fn output(&self) -> &[u8] {
        self.bytes.as_deref().unwrap_or(self.decoded.text())
    }

    fn is_last(&self) -> bool {
        self.decoded.block.is_last || self.refusal.is_some()
    }
}

/// A refusal, with its place in a block's text.
type Stop = (usize, Refusal);

impl Conversion {
    pub fn to(charset: Charset) -> Self {
        Self {
            to: charset,
            unescape: None,
            normalize: None,
            ending: None,
            escape: None,
            escapes_ascii: false,
            bom: None,
            invalid: None,
        }
    }

    /// Converts all of `scan`, and gives the encodings that it read, or where it had to stop.
    pub fn run(
        &self,
        scan: Scan,
        out: &mut (dyn Write + Send),
    ) -> io::Result<Result<Vec<Encoding>, Stopped>> {
        let Some(syntax) = self.unescape else {
            return self.transcode(scan, out);
        };
        // An escape may lie across two blocks, so the unescaped text is cut into blocks anew.
        let (reader, writer) = io::pipe()?;
        let policy = scan.verdict.policy.clone();
        let assumption = policy.assumption;
        thread::scope(|scope| {
            let decoding = scope.spawn(move || {
                let mut unescaper = Unescaper::new(syntax, assumption, writer);
                let to_utf8 = Self {
                    invalid: self.invalid,
                    unescape: self.unescape,
                    ..Self::to(Encoding::UTF_8.into())
                };
                let read = to_utf8.transcode(scan, &mut unescaper)?;
                unescaper.finish().map(|()| read)
            });
            let as_utf8 = Policy {
                assumption: Assumption::Exactly(Encoding::UTF_8),
                ..policy
            };
            let written = self.transcode(Scan::open(Input::from_reader(reader), as_utf8)?, out)?;
            let read = decoding
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic));
            if written.is_err() { Ok(written) } else { read }
        })
    }

    fn transcode(
        &self,
        scan: Scan,
        out: &mut (dyn Write + Send),
    ) -> io::Result<Result<Vec<Encoding>, Stopped>> {
        let verdict = Arc::clone(&scan.verdict);
        let mut position = Position::default();
        if let Some(refusal) = self.objection(&verdict) {
            return Ok(Err(Stopped {
                offset: 0,
                place: position.place(),
                refusal,
            }));
        }
        let vocabulary = verdict
            .labels()
            .first()
            .map(|label| label.vocabulary)
            .or(verdict.format.required_vocabulary());
        let conversion = Self {
            to: vocabulary.map_or(self.to, |vocabulary| vocabulary.charset_for(self.to)),
            ..*self
        };
        let keeps_lengths =
            self.to.encoding.keeps_ascii() && self.escape.is_none() && self.unescape.is_none();
        let work = |turn: &Turn| {
            let converted = conversion.block(turn.decode(), turn.verdict);
            if keeps_lengths {
                Measured::new(converted)
            } else {
                Measured::as_it_is(converted)
            }
        };
        let mut lengths = Lengths::new();
        let mut read = Vec::new();
        let mut stopped = None;
        scan.run(work, |measured| {
            lengths.push(measured);
            while let Some((converted, finally)) = lengths.pop() {
                finally.write(converted.output(), &mut &mut *out)?;
                let Converted {
                    decoded,
                    extent,
                    refusal,
                    ..
                } = converted;
                if let Some((at, refusal)) = refusal {
                    let place = Placer::new(&decoded, &verdict, position).place(at);
                    stopped = Some(Stopped {
                        offset: decoded.cursor().offset(at),
                        place,
                        refusal,
                    });
                    return Ok(ControlFlow::Break(()));
                }
                for region in &decoded.regions {
                    let is_ascii = || {
                        region.encoding == Encoding::UTF_8
                            && decoded.text()[region.text.clone()].is_ascii()
                    };
                    if !read.contains(&region.encoding) && !is_ascii() {
                        read.push(region.encoding);
                    }
                }
                position.advance(extent);
            }
            Ok(ControlFlow::Continue(()))
        })?;
        Ok(stopped.map_or(Ok(read), Err))
    }

    /// Why none of the source can be converted, if that is so.
    fn objection(&self, verdict: &Verdict) -> Option<Refusal> {
        if let Some(obstacle) = &verdict.obstacle {
            return Some(Refusal::Unreadable(obstacle.clone()));
        }
        if self.to.encoding == Encoding::UTF_8 || verdict.head().bytes().is_ascii() {
            return None;
        }
        verdict
            .format
            .hindrance(verdict.head())
            .map(Refusal::Hindered)
    }

    fn block(&self, decoded: Decoded, verdict: &Verdict) -> Converted {
        let extent = Extent::of(&decoded, verdict);
        let objection = decoded.regions.iter().find_map(|region| {
            Some((
                region.text.start,
                Refusal::Unreadable(verdict.objection(region)?),
            ))
        });
        let (edits, stop) = match self.edits(&decoded, verdict) {
            Ok(edits) => (edits, objection),
            Err((at, refusal)) => {
                return Converted {
                    decoded,
                    extent,
                    bytes: Some(Vec::new()),
                    refusal: Some((at, refusal)),
                };
            }
        };
        let is_plain = self.to.encoding == Encoding::UTF_8
            && self.normalize.is_none()
            && self.ending.is_none()
            && self.escape.is_none();
        if is_plain && edits.is_empty() && stop.is_none() && decoded.sweep.malformed.is_empty() {
            return Converted {
                decoded,
                extent,
                bytes: None,
                refusal: None,
            };
        }
        let mut bytes = Vec::with_capacity(decoded.text().len() * self.to.encoding.unit());
        let end = stop.as_ref().map_or(decoded.text().len(), |(at, _)| *at);
        let refusal = self
            .write_up_to(&decoded, end, &edits, verdict.format.escapes(), &mut bytes)
            .err();
        Converted {
            refusal: refusal.or(stop),
            decoded,
            extent,
            bytes: Some(bytes),
        }
    }

    fn write_up_to(
        &self,
        decoded: &Decoded,
        end: usize,
        edits: &ChangeSet,
        escapes: Escapes,
        out: &mut Vec<u8>,
    ) -> Result<(), Stop> {
        let text = decoded.text();
        let mut cursor = decoded.cursor();
        let mut faults = decoded.sweep.malformed.iter().peekable();
        let mut at = 0;
        let edits = edits.iter().take_while(|(range, _)| range.end <= end);
        for (range, bytes) in edits.chain([(end..end, &[][..])]) {
            while let Some(fault) = faults.next_if(|&fault| fault < range.start) {
                self.write_run(text, at..fault, out)?;
                at = fault + utf8::first(&text[fault..]).0;
                if let Some(sequence) = cursor.sequence(fault) {
                    self.write_malformed(sequence, escapes, out)
                        .map_err(|refusal| (fault, refusal))?;
                }
            }
            self.write_run(text, at..range.start, out)?;
            out.extend_from_slice(bytes);
            at = range.end;
        }
        Ok(())
    }

    fn write_malformed(
        &self,
        sequence: Sequence,
        escapes: Escapes,
        out: &mut Vec<u8>,
    ) -> Result<(), Refusal> {
        let bytes = sequence.bytes();
        match self.invalid {
            Some(Invalid::Keep) if bytes.len().is_multiple_of(self.to.encoding.unit()) => {
                out.extend(bytes)
            }
            None | Some(Invalid::Keep) => {
                return Err(Refusal::Unreadable(Cause::Malformed(sequence)));
            }
            Some(invalid) => {
                let mut stand_in = Vec::new();
                invalid.write(bytes, sequence.replacements(), escapes, &mut stand_in);
                self.write(&String::from_utf8_lossy(&stand_in), out)?;
            }
        }
        Ok(())
    }

    /// Writes a well-formed range of `text`. After a refusal it goes again by lines, to learn the place.
    fn write_run(&self, text: &[u8], range: Range<usize>, out: &mut Vec<u8>) -> Result<(), Stop> {
        let run = utf8::as_text(&text[range.clone()]).unwrap_or_default();
        let written = out.len();
        let mut start = range.start;
        if self.write(run, out).is_ok() {
            return Ok(());
        }
        out.truncate(written);
        for line in run.split_inclusive('\n') {
            if let Err(refusal) = self.write(line, out) {
                let column = if let Refusal::Lacking(c, _) = refusal {
                    line.find(c).unwrap_or(0)
                } else {
                    0
                };
                return Err((start + column, refusal));
            }
            start += line.len();
        }
        Ok(())
    }

    fn write(&self, text: &str, out: &mut Vec<u8>) -> Result<(), Refusal> {
        let mut text = self
            .normalize
            .map_or(Cow::Borrowed(text), |form| form.apply(text));
        if let Some(wanted) = self.ending {
            let mut changed = String::with_capacity(text.len() + text.len() / 16);
            let mut copied = 0;
            for (range, _) in Ending::each(text.as_bytes()) {
                changed.extend([&text[copied..range.start], wanted.text()]);
                copied = range.end;
            }
            text = Cow::Owned(changed + &text[copied..]);
        }
        if let Some(syntax) = self.escape {
            let mut escaped = String::with_capacity(2 * text.len());
            text.chars().for_each(|c| {
                if c.is_ascii() && !self.escapes_ascii {
                    escaped.push(c)
                } else {
                    syntax.write(c, &mut escaped)
                }
            });
            text = Cow::Owned(escaped);
        }
        // Short pieces keep a text with many lacking characters from being encoded over and over.
        let mut rest = &*text;
        while !rest.is_empty() {
            let piece = if self.invalid.is_some() && !self.to.encoding.is_unicode() {
                &rest[..rest.ceil_char_boundary(256)]
            } else {
                rest
            };
            let Err(at) = self.to.encode_into(piece, out) else {
                rest = &rest[piece.len()..];
                continue;
            };
            let lacking = rest[at..].chars().next().unwrap_or_default();
            match self.invalid {
                None | Some(Invalid::Keep) => return Err(Refusal::Lacking(lacking, self.to)),
                Some(Invalid::Replace) => {
                    out.extend(self.to.encoding.encode("?").unwrap_or_default())
                }
                Some(Invalid::Escape) => {
                    let escape = Syntax::Python.spell(&lacking.to_string());
                    out.extend(self.to.encoding.encode(&escape).unwrap_or_default());
                }
                Some(Invalid::Drop) => {}
            }
            rest = &rest[at + lacking.len_utf8()..];
        }
        Ok(())
    }
}
