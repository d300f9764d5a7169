//! The place in a source that a program's error is about.
//!
//! A position in a message is seldom an offset: Python's may count from the start of a buffer or a line, and Node's counts
//! UTF-16 units. So the bytes are sought, and the position only chooses among them.

use std::io;
use std::ops::ControlFlow;

use super::{Checked, Excerpt, Place, Placer, Position, Scan, Turn};
use crate::decode::{Encoding, Sequence, sequences, utf8};
use crate::diagnose::{Cause, Verdict};
use crate::explain::{ErrorMessage, Unit};

/// What Python reads at a time. Other readers take multiples of it.
const BUFFER: u64 = 8192;
/// A buffer may start with the rest of a character, or after a byte order mark.
const SLACK: u64 = 3;
/// The first place that has the bytes is taken if none of this many agrees with the position.
const MOST_COMPARED: usize = 10_000;

pub struct Located {
    pub offset: u64,
    pub place: Place,
    pub excerpt: Excerpt,
    /// What the diagnosis finds there.
    pub cause: Option<Cause>,
}

/// Whether a strict decoder stops at it. Windows has no character for the bytes that browsers read as C1 controls.
fn is_refused(sequence: &Sequence) -> bool {
    let is_a_gap = sequence.encoding.name().starts_with("windows")
        && matches!(sequence.char(), Some('\u{80}'..='\u{9f}'));
    sequence.malformation().is_some() || is_a_gap
}

/// Where in `bytes` the program may have stopped.
fn candidates(bytes: &[u8], error: &ErrorMessage) -> Vec<usize> {
    let named = &error.bytes;
    let places = |encoding: Encoding, test: &dyn Fn(&Sequence) -> bool| {
        let found = sequences(bytes, encoding).filter(test).take(MOST_COMPARED);
        found.map(|sequence| sequence.offset as usize).collect()
    };
    match (error.refused_as(), utf8::char_at(named, 0)) {
        (None, Some('\u{fffd}')) => places(Encoding::UTF_8, &|sequence| {
            is_refused(sequence) || sequence.is('\u{fffd}')
        }),
        (None, Some(c)) | (Some(Encoding::UTF_8), Some(c @ '\0')) => {
            memchr::memmem::find_iter(bytes, &named[..c.len_utf8()])
                .take(MOST_COMPARED)
                .collect()
        }
        (None, None) => match error.lacking_in() {
            Some(encoding) => places(Encoding::UTF_8, &|sequence| {
                sequence
                    .char()
                    .is_some_and(|c| !c.is_ascii() && encoding.encode(&c.to_string()).is_none())
            }),
            None => Vec::new(),
        },
        (Some(Encoding::UTF_8), _) if utf8::as_text(bytes).is_some() => Vec::new(),
        (Some(encoding), _) => places(encoding, &|sequence| {
            let from = if error.follows_a_lead {
                sequence.end()
            } else {
                sequence.offset
            };
            is_refused(sequence)
                && bytes[from as usize..]
                    .iter()
                    .zip(named)
                    .all(|(a, b)| a == b)
        }),
    }
}

fn units(sequence: &Sequence) -> u64 {
    sequence
        .char()
        .map_or(sequence.replacements(), char::len_utf16) as u64
}

struct Searched {
    checked: Checked,
    candidates: Vec<usize>,
    /// Its length in UTF-16 units, if the position counts those.
    units: u64,
}

struct Locator<'a> {
    error: &'a ErrorMessage,
    verdict: &'a Verdict,
    start: Position,
    units_before: u64,
    compared: usize,
    found: Option<Located>,
}

impl Locator<'_> {
    fn describe(&self, Checked { diagnosis, .. }: &Checked, index: usize) -> Located {
        let decoded = &diagnosis.decoded;
        let offset = decoded.block.offset + index as u64;
        let at = decoded.place_of(offset);
        let length = decoded
            .text()
            .get(at..)
            .filter(|rest| !rest.is_empty())
            .map_or(0, |rest| utf8::first(rest).0);
        let mut faults = diagnosis.faults().take_while(|fault| fault.start() <= at);
        let fault =
            faults.find(|fault| fault.range().contains(&at) && fault.kind.cause.is_finding());
        Located {
            offset,
            place: Placer::new(decoded, self.verdict, self.start).place(at),
            excerpt: Excerpt::around(decoded, &(at..at + length)),
            cause: self
                .verdict
                .obstacle
                .clone()
                .or(fault.map(|fault| fault.kind.cause.clone())),
        }
    }

    /// The index in this block of the position, if that counts units and lies here.
    fn unit_in(&self, block: &Searched) -> Option<usize> {
        let (position, _) = self
            .error
            .position
            .filter(|&(_, unit)| unit == Unit::Utf16)?;
        let mut left = position
            .checked_sub(self.units_before)
            .filter(|&left| left < block.units)?;
        let is_reached = |sequence: &Sequence| {
            left.checked_sub(units(sequence))
                .map(|less| left = less)
                .is_none()
        };
        let bytes = block.checked.diagnosis.decoded.block.bytes();
        let index = sequences(bytes, Encoding::UTF_8).find(is_reached)?.offset as usize;
        (self.error.bytes.is_empty() || block.candidates.contains(&index)).then_some(index)
    }

    /// Breaks once the place is certain.
    fn take(&mut self, block: &Searched) -> ControlFlow<()> {
        let own = &block.checked.diagnosis.decoded.block;
        let named = self
            .error
            .bare_offset()
            .filter(|offset| (own.offset..own.end()).contains(offset));
        if let Some(index) = named
            .map(|offset| (offset - own.offset) as usize)
            .or_else(|| self.unit_in(block))
        {
            self.found = Some(self.describe(&block.checked, index));
            return ControlFlow::Break(());
        }
        let decoded = &block.checked.diagnosis.decoded;
        let bytes = decoded.block.bytes();
        let mut placer = Placer::new(decoded, self.verdict, self.start);
        let mut cursor = decoded.cursor();
        for &index in &block.candidates {
            let offset = decoded.block.offset + index as u64;
            let is_first = self.found.is_none();
            let agrees = match (self.error.position, self.error.line) {
                (Some((position, Unit::Bytes)), _) => {
                    let is_in_line = usize::try_from(position)
                        .ok()
                        .and_then(|position| index.checked_sub(position))
                        .is_some_and(|start| {
                            start > 0
                                && bytes[start - 1] == b'\n'
                                && !bytes[start..index].contains(&b'\n')
                        });
                    // A decoder that reads buffer by buffer stops at the first fault.
                    let is_in_buffer = is_first
                        && offset >= position
                        && (offset - position + SLACK) % BUFFER <= 2 * SLACK;
                    offset == position || is_in_line || is_in_buffer
                }
                (Some((_, Unit::Utf16)), _) => false,
                (None, Some(line)) => placer.place(cursor.place(offset)).line == line,
                (None, None) => true,
            };
            if agrees || is_first {
                self.found = Some(self.describe(&block.checked, index));
            }
            self.compared += 1;
            if agrees || self.compared >= MOST_COMPARED {
                return ControlFlow::Break(());
            }
        }
        self.start.advance(block.checked.extent);
        self.units_before += block.units;
        ControlFlow::Continue(())
    }
}

/// `None` if the source has nothing that the program can have stopped at.
pub fn locate(scan: Scan, error: &ErrorMessage) -> io::Result<Option<Located>> {
    let verdict = std::sync::Arc::clone(&scan.verdict);
    let counts_units = matches!(error.position, Some((_, Unit::Utf16)));
    let search = |turn: &Turn| {
        let bytes = turn.block.bytes();
        Searched {
            checked: Checked::new(turn),
            candidates: candidates(bytes, error),
            units: if counts_units {
                sequences(bytes, Encoding::UTF_8)
                    .map(|sequence| units(&sequence))
                    .sum()
            } else {
                0
            },
        }
    };
    let mut locator = Locator {
        error,
        verdict: &verdict,
        start: Position::default(),
        units_before: 0,
        compared: 0,
        found: None,
    };
    scan.run(search, |block| Ok(locator.take(&block)))?;
    Ok(locator.found)
}
