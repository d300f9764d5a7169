//! Exact transcoding. It stops at what it cannot read or write, unless it is told a way through.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::{ControlFlow, Range};
use std::sync::Arc;
use std::{fmt, thread};

use super::Invalid;
use super::unescape::Unescaper;
use crate::decode::{Encoding, utf8};
use crate::diagnose::encoding::declaration::Declaration;
use crate::diagnose::{Assumption, Cause, Decoded, Ending, Policy, Verdict};
use crate::scan::{Extent, Place, Placer, Position, Scan};
use crate::unicode::describe;
use crate::unicode::escape::Syntax;
use crate::unicode::normalize::Form;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Bom {
    Add,
    Strip,
}

#[derive(Clone, Copy, Debug)]
pub struct Conversion {
    pub to: Encoding,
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
    Lacking(char, Encoding),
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
    refusal: Option<(usize, Refusal)>,
}

impl Conversion {
    pub fn to(encoding: Encoding) -> Self {
        Self {
            to: encoding,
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
        let threads = scan.threads;
        thread::scope(|scope| {
            let decoding = scope.spawn(move || {
                let mut unescaper = Unescaper::new(syntax, writer);
                let read = Self {
                    invalid: self.invalid,
                    ..Self::to(Encoding::UTF_8)
                }
                .transcode(scan, &mut unescaper)?;
                unescaper.finish().map(|()| read)
            });
            let plain = Scan::of_stream(
                reader,
                Policy::reading(Assumption::Exactly(Encoding::UTF_8)),
            )
            .with_threads(threads);
            let written = self.transcode(plain, out)?;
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
        if let Some(obstacle) = verdict.obstacle.clone() {
            return Ok(Err(Stopped {
                offset: 0,
                place: position.place(),
                refusal: Refusal::Unreadable(obstacle),
            }));
        }
        let mut outcome = Ok(Vec::new());
        scan.run(
            |block, verdict| self.block(Decoded::new(block, verdict), verdict),
            |Converted {
                 decoded,
                 extent,
                 bytes,
                 refusal,
             }| {
                out.write_all(bytes.as_deref().unwrap_or(decoded.text()))?;
                if let Some((at, refusal)) = refusal {
                    outcome = Err(Stopped {
                        offset: decoded.cursor().offset(at),
                        place: Placer::new(&decoded, &verdict, position).place(at),
                        refusal,
                    });
                }
                let Ok(read) = &mut outcome else {
                    return Ok(ControlFlow::Break(()));
                };
                for region in decoded.regions.iter().filter(|region| {
                    region.encoding != Encoding::UTF_8
                        || !decoded.text()[region.text.clone()].is_ascii()
                }) {
                    read.extend((!read.contains(&region.encoding)).then_some(region.encoding));
                }
                position.advance(extent);
                Ok(ControlFlow::Continue(()))
            },
        )?;
        Ok(outcome)
    }

    fn block(&self, decoded: Decoded, verdict: &Verdict) -> Converted {
        let extent = Extent::of(&decoded, verdict);
        let edits = self.edits(&decoded);
        let doubt = decoded
            .regions
            .iter()
            .find_map(|region| Some((region, region.doubt()?)));
        let is_plain = self.to == Encoding::UTF_8
            && self.normalize.is_none()
            && self.ending.is_none()
            && self.escape.is_none();
        if is_plain && edits.is_empty() && doubt.is_none() && decoded.sweep.malformed.is_empty() {
            return Converted {
                decoded,
                extent,
                bytes: None,
                refusal: None,
            };
        }
        let mut bytes = Vec::with_capacity(decoded.text().len() * self.to.unit());
        let end = doubt
            .as_ref()
            .map_or(decoded.text().len(), |(region, _)| region.text.start);
        let refusal = self.write_up_to(&decoded, end, edits, &mut bytes).err();
        let doubt = doubt.map(|(_, cause)| (end, Refusal::Unreadable(cause)));
        Converted {
            refusal: refusal.or(doubt),
            decoded,
            extent,
            bytes: Some(bytes),
        }
    }

    /// The changes to byte order marks and the declaration, in order.
    fn edits(&self, decoded: &Decoded) -> Vec<(Range<usize>, String)> {
        let text = decoded.text();
        let mark = Encoding::UTF_8.bom();
        let mut edits: Vec<_> = decoded
            .wide_boms()
            .filter(|bom| bom.start > 0 && decoded.region_at(bom.start).text.start == bom.start)
            .map(|bom| (bom, String::new()))
            .collect();
        if decoded.block.offset == 0 {
            let has_mark = text.starts_with(mark);
            let suits = self.to.is_wide()
                || self.to == Encoding::UTF_8 && !decoded.regions[0].encoding.is_wide()
                || self.escape.is_some() && !decoded.regions[0].encoding.is_wide();
            match self.bom.map_or(has_mark && suits, |bom| bom == Bom::Add) {
                true if !has_mark => edits.push((0..0, "\u{feff}".into())),
                false if has_mark => edits.push((0..mark.len(), String::new())),
                _ => {}
            }
            let outdated = Declaration::find(text).filter(|found| {
                found.encoding.is_some_and(|declared| declared != self.to) && self.escape.is_none()
            });
            edits.extend(outdated.map(|found| (found.range.clone(), found.label_for(self.to))));
        }
        edits.sort_by_key(|(range, _)| range.start);
        edits
    }

    fn write_up_to(
        &self,
        decoded: &Decoded,
        end: usize,
        edits: Vec<(Range<usize>, String)>,
        out: &mut Vec<u8>,
    ) -> Result<(), (usize, Refusal)> {
        let text = decoded.text();
        let mut cursor = decoded.cursor();
        let mut at = 0;
        let mut faults = decoded.sweep.malformed.iter().peekable();
        for (range, replacement) in edits
            .into_iter()
            .filter(|(range, _)| range.end <= end)
            .chain([(end..end, String::new())])
        {
            while let Some(fault) = faults.next_if(|&fault| fault < range.start) {
                self.write_run(text, at..fault, out)?;
                at = fault + utf8::first(&text[fault..]).0;
                let Some(sequence) = cursor.sequence(fault) else {
                    continue;
                };
                match self
                    .invalid
                    .ok_or((fault, Refusal::Unreadable(Cause::Malformed(sequence))))?
                {
                    Invalid::Keep if sequence.bytes().len() % self.to.unit() == 0 => {
                        out.extend(sequence.bytes())
                    }
                    Invalid::Keep => {
                        return Err((fault, Refusal::Unreadable(Cause::Malformed(sequence))));
                    }
                    invalid => {
                        let mut stand_in = Vec::new();
                        invalid.write(sequence.bytes(), sequence.replacements(), &mut stand_in);
                        self.write(&String::from_utf8_lossy(&stand_in), out)
                            .map_err(|refusal| (fault, refusal))?;
                    }
                }
            }
            self.write_run(text, at..range.start, out)?;
            // A mark or a label that is added is not text to escape.
            Self::to(self.to)
                .write(&replacement, out)
                .map_err(|refusal| (range.start, refusal))?;
            at = range.end;
        }
        Ok(())
    }

    /// Writes a well-formed range of `text`. After a refusal it goes again by lines, to learn the place.
    fn write_run(
        &self,
        text: &[u8],
        range: Range<usize>,
        out: &mut Vec<u8>,
    ) -> Result<(), (usize, Refusal)> {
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
            let piece = if self.invalid.is_some() && !self.to.is_unicode() {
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
                Some(Invalid::Replace) => out.push(b'?'),
                Some(Invalid::Escape) => {
                    out.extend(Syntax::Python.spell(&lacking.to_string()).bytes())
                }
                Some(Invalid::Drop) => {}
            }
            rest = &rest[at + lacking.len_utf8()..];
        }
        Ok(())
    }
}
