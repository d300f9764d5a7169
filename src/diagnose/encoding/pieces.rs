//! Cuts narrow text into the pieces that may each have an encoding of their own: lines, or fields within a line.

use std::ops::Range;

use crate::decode::utf8;
use crate::format::FieldEnds;
use crate::kernel::Marks;
use crate::text::{count_where, first_non_ascii, has_noise, is_noise, line_around, without_bom};

/// A line that is valid UTF-8 with this many continuation bytes is UTF-8, whatever else it could be.
pub const SURE_CONTINUATIONS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub range: Range<usize>,
    pub shape: Shape,
    pub starts_line: bool,
}

/// How well a piece's non-ASCII bytes fit UTF-8.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    SurelyUtf8,
    /// Valid, but short enough to be so by chance.
    Valid,
    /// Valid but for a few bytes.
    Damaged,
    /// Mostly not valid.
    Foreign,
    /// Not valid, and with controls that no text has.
    Noise,
}

/// The pieces of the lines that are not valid UTF-8, in order.
pub fn of_invalid_lines(bytes: &[u8], malformed: &Marks) -> Vec<Piece> {
    let mut pieces = Vec::new();
    let mut at = 0;
    let mut leads = Leads::of(bytes, malformed);
    let may_have_noise = has_noise(bytes);
    while let Some(fault) = malformed.from(at).next() {
        let mut line = line_around(bytes, fault);
        at = line.end;
        // A byte order mark is UTF-8, whatever follows it.
        line.start = line.end - without_bom(&bytes[line.clone()]).len();
        if may_have_noise && is_noisy_line(&bytes[line.clone()]) {
            pieces.push(Piece {
                range: line,
                shape: Shape::Noise,
                starts_line: true,
            });
        } else if !leads.is_mostly_utf8 && !may_have_utf8(&bytes[line.clone()]) {
            pieces.push(Piece {
                range: line,
                shape: Shape::Foreign,
                starts_line: true,
            });
        } else {
            cut_line(bytes, line, &mut leads, &mut pieces);
        }
    }
    pieces
}

fn is_noisy_line(line: &[u8]) -> bool {
    16 * line
        .iter()
        .filter(|&&byte| is_noise(byte) && byte != 0x01 && byte < 0x1a)
        .count()
        > line.len()
}

/// Whether a lead has a continuation after it. It does not stop early, which lets the compiler make vector code of it.
fn may_have_utf8(line: &[u8]) -> bool {
    let pairs = line.iter().zip(line.get(1..).unwrap_or_default());
    pairs.fold(false, |any, (&lead, &next)| {
        any | (lead >= 0xc2) & utf8::is_continuation(next)
    })
}

/// `invalid` and the valid non-ASCII lines between them, in order.
pub fn with_valid_lines(bytes: &[u8], invalid: Vec<Piece>) -> Vec<Piece> {
    let mut pieces = Vec::with_capacity(invalid.len());
    let mut at = 0;
    for next in invalid.into_iter().map(Some).chain([None]) {
        let end = next.as_ref().map_or(bytes.len(), |piece| piece.range.start);
        while let Some(distance) = first_non_ascii(&bytes[at.min(end)..end]) {
            let mut range = line_around(bytes, at + distance);
            range.end = range.end.min(end);
            let continuations = range.len() - bytecount::num_chars(&bytes[range.clone()]);
            let shape = if continuations >= SURE_CONTINUATIONS {
                Shape::SurelyUtf8
            } else {
                Shape::Valid
            };
            at = range.end;
            pieces.push(Piece {
                range,
                shape,
                starts_line: true,
            });
        }
        at = next.as_ref().map_or(end, |piece| piece.range.end);
        pieces.extend(next);
    }
    pieces
}

/// Which lead bytes the well-formed characters of a text use, if it is mostly UTF-8.
struct Leads<'a> {
    bytes: &'a [u8],
    is_mostly_utf8: bool,
    used: [Option<bool>; 256],
}

impl<'a> Leads<'a> {
    fn of(bytes: &'a [u8], malformed: &Marks) -> Self {
        let is_mostly_utf8 =
            count_where(bytes, |byte| byte >= 0x80) >= 4 * malformed.count() as u64;
        Self {
            bytes,
            is_mostly_utf8,
            used: [(!is_mostly_utf8).then_some(false); _],
        }
    }

    /// The length of the start of such a character at `at`, if its field ends there: what a byte limit leaves.
    fn cut_short(&mut self, line: &[u8], at: usize) -> Option<usize> {
        let lead = line[at];
        let bytes = self.bytes;
        let is_used =
            || memchr::memchr_iter(lead, bytes).any(|at| utf8::char_at(bytes, at).is_some());
        if !*self.used[usize::from(lead)].get_or_insert_with(is_used) {
            return None;
        }
        let length = utf8::first(&line[at..]).0;
        (length < lead.leading_ones() as usize
            && line
                .get(at + length)
                .is_none_or(|&next| FieldEnds::USUAL.has(next)))
        .then_some(length)
    }
}

/// Bytes of non-ASCII characters that are well formed, and bytes that are not.
#[derive(Clone, Copy, Default)]
struct Fit {
    valid: usize,
    invalid: usize,
    is_cut: bool,
}

/// Adds one piece for each run of valid or of invalid words.
fn cut_line(bytes: &[u8], line: Range<usize>, leads: &mut Leads, pieces: &mut Vec<Piece>) {
    let text = &bytes[..line.end];
    let mut close = |range: Range<usize>, fit: Fit| {
        let shape = match fit {
            Fit {
                invalid: 0,
                is_cut: true,
                ..
            } if range == line => Shape::SurelyUtf8,
            Fit { invalid: 0, .. } => Shape::Valid,
            Fit { valid, invalid, .. } if valid >= 3 * invalid => Shape::Damaged,
            _ => Shape::Foreign,
        };
        pieces.push(Piece {
            starts_line: range.start == line.start,
            range,
            shape,
        });
    };
    let mut start = line.start;
    let mut run = Fit::default();
    let mut at = line.start;
    while let Some(distance) = first_non_ascii(&text[at..]) {
        let word_start = (at..at + distance)
            .rev()
            .find(|&index| separates(text, index))
            .map_or(at, |gap| gap + 1);
        let mut word = Fit::default();
        at += distance;
        while at < text.len() && !(text[at].is_ascii() && separates(text, at)) {
            // Only a lead with a continuation after it needs the decoder, which keeps legacy text quick.
            let whole = (text[at] >= 0xc2
                && text
                    .get(at + 1)
                    .is_some_and(|&next| utf8::is_continuation(next)))
            .then(|| utf8::char_at(text, at));
            let length = whole.flatten().map_or(1, char::len_utf8);
            if let Some(length) = (length == 1 && text[at] >= 0xc2)
                .then(|| leads.cut_short(text, at))
                .flatten()
            {
                word.valid += length;
                word.is_cut = true;
                at += length;
                continue;
            }
            word.valid += if length > 1 { length } else { 0 };
            word.invalid += usize::from(length == 1 && !text[at].is_ascii());
            at += length;
        }
        if run.valid + run.invalid > 0 && (run.invalid == 0) != (word.invalid == 0) {
            close(start..word_start, std::mem::take(&mut run));
            start = word_start;
        }
        run = Fit {
            valid: run.valid + word.valid,
            invalid: run.invalid + word.invalid,
            is_cut: run.is_cut || word.is_cut,
        };
    }
    close(start..line.end, run);
}

/// Whether the byte at `at` parts words in every encoding: it cannot be the end of a multi-byte character.
#[inline]
fn separates(text: &[u8], at: usize) -> bool {
    matches!(text[at], ..0x30 | b':'..=b'?')
        || text[at] == b'|' && at > 0 && text[at - 1].is_ascii()
}
