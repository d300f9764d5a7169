//! Cuts narrow text into the pieces that may each have an encoding of their own: lines, or fields within a line.

use std::ops::Range;

use crate::decode::utf8;
use crate::format::FieldEnds;
use crate::kernel::{self, Coverage, Marks};
use crate::text::{has_noise, is_noise, without_bom};

/// A line that is valid UTF-8 with this many continuation bytes is UTF-8, whatever else it could be.
pub const SURE_CONTINUATIONS: usize = 12;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Piece {
    pub range: Range<usize>,
    pub shape: Shape,
    pub starts_line: bool,
}

impl Piece {
    fn line(range: Range<usize>, shape: Shape) -> Self {
        Self {
            range,
            shape,
            starts_line: true,
        }
    }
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

/// A text that is not all UTF-8.
pub struct Cutter<'a> {
    bytes: &'a [u8],
    coverage: Coverage,
    is_mostly_utf8: bool,
    /// Which lead bytes its well-formed characters use, as far as that has been asked.
    uses_lead: [Option<bool>; 256],
}

/// Bytes of non-ASCII characters that are well formed, and bytes that are not.
#[derive(Clone, Copy, Default)]
struct Fit {
    valid: usize,
    invalid: usize,
    is_cut: bool,
}

impl<'a> Cutter<'a> {
    pub fn new(bytes: &'a [u8], malformed: &Marks) -> Self {
        let coverage = kernel::coverage(bytes);
        Self {
            bytes,
            is_mostly_utf8: coverage.high.count() >= 4 * malformed.count(),
            coverage,
            uses_lead: [None; _],
        }
    }

    #[inline]
    fn line_around(&self, at: usize) -> Range<usize> {
        let ends = &self.coverage.line_ends;
        ends.last_before(at).map_or(0, |end| end + 1)
            ..ends.first_from(at).unwrap_or(self.bytes.len())
    }

    /// The pieces of the lines that are not valid UTF-8, in order.
    pub fn invalid_lines(&mut self) -> Vec<Piece> {
        let mut pieces = Vec::new();
        let mut at = 0;
        let may_have_noise = has_noise(self.bytes);
        let mut next_valid = self.next_valid(0);
        while let Some(fault) = self.coverage.broken.first_from(at) {
            let mut line = self.line_around(fault);
            at = line.end;
            // A byte order mark is UTF-8, whatever follows it.
            line.start = line.end - without_bom(&self.bytes[line.clone()]).len();
            if next_valid < line.start {
                next_valid = self.next_valid(line.start);
            }
            if may_have_noise && is_noisy_line(&self.bytes[line.clone()]) {
                pieces.push(Piece::line(line, Shape::Noise));
            } else if !self.is_mostly_utf8 && next_valid >= line.end {
                pieces.push(Piece::line(line, Shape::Foreign));
            } else {
                self.cut_line(line, &mut pieces);
            }
        }
        pieces
    }

    /// The first byte of a well-formed character from `at` on, or else the end.
    #[inline]
    fn next_valid(&self, at: usize) -> usize {
        let next = self.coverage.well_formed.first_from(at);
        next.unwrap_or(self.bytes.len())
    }

    /// `invalid` and the valid non-ASCII lines between them, in order.
    pub fn with_valid_lines(&self, invalid: Vec<Piece>) -> Vec<Piece> {
        let mut next_valid = self.next_valid(0);
        if next_valid == self.bytes.len() {
            return invalid;
        }
        let mut pieces = Vec::with_capacity(invalid.len());
        for next in invalid.into_iter().map(Some).chain([None]) {
            let end = next
                .as_ref()
                .map_or(self.bytes.len(), |piece| piece.range.start);
            while next_valid < end {
                let mut line = self.line_around(next_valid);
                line.end = line.end.min(end);
                next_valid = self.next_valid(line.end);
                let continuations = line.len() - bytecount::num_chars(&self.bytes[line.clone()]);
                let shape = if continuations >= SURE_CONTINUATIONS {
                    Shape::SurelyUtf8
                } else {
                    Shape::Valid
                };
                pieces.push(Piece::line(line, shape));
            }
            if let Some(piece) = next {
                if next_valid < piece.range.end {
                    next_valid = self.next_valid(piece.range.end);
                }
                pieces.push(piece);
            }
        }
        pieces
    }

    /// Adds one piece for each run of valid or of invalid words.
    fn cut_line(&mut self, line: Range<usize>, pieces: &mut Vec<Piece>) {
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
        let valid_words = self
            .coverage
            .after_valid_words
            .count_in(line.start..line.end + 1);
        if valid_words == 0 && !self.is_mostly_utf8 {
            return close(line.clone(), self.fit_of(line.clone(), line.end));
        }
        let mut start = line.start;
        let mut run = Fit::default();
        let mut at = line.start;
        while let Some(first) = self
            .coverage
            .high
            .first_from(at)
            .filter(|&first| first < line.end)
        {
            let gaps = &self.coverage.gaps;
            let end = gaps
                .first_from(first)
                .map_or(line.end, |gap| gap.min(line.end));
            let word = self.fit_of(first..end, line.end);
            if run.valid + run.invalid > 0 && (run.invalid == 0) != (word.invalid == 0) {
                let word_start = self
                    .coverage
                    .gaps
                    .last_before(first)
                    .map_or(at, |gap| gap + 1);
                close(start..word_start, std::mem::take(&mut run));
                start = word_start;
            }
            run = Fit {
                valid: run.valid + word.valid,
                invalid: run.invalid + word.invalid,
                is_cut: run.is_cut || word.is_cut,
            };
            at = end;
        }
        close(start..line.end, run);
    }

    #[inline]
    fn fit_of(&mut self, word: Range<usize>, line_end: usize) -> Fit {
        let mut fit = Fit {
            valid: self.coverage.well_formed.count_in(word.clone()),
            invalid: self.coverage.broken.count_in(word.clone()),
            is_cut: false,
        };
        if self.is_mostly_utf8 && fit.invalid > 0 {
            let first_broken = self
                .coverage
                .broken
                .first_from(word.start)
                .unwrap_or(word.end);
            for at in first_broken..word.end {
                if let Some(length) = self.cut_short(at, line_end) {
                    fit.valid += length;
                    fit.invalid -= length;
                    fit.is_cut = true;
                }
            }
        }
        fit
    }

    /// The length of the start of one of the text's own characters at `at`, if its field ends there. That is what a
    /// byte limit leaves.
    fn cut_short(&mut self, at: usize, line_end: usize) -> Option<usize> {
        let bytes = self.bytes;
        let lead = Some(bytes[at]).filter(|&lead| lead >= 0xc2)?;
        let rest = &bytes[at..line_end];
        let length = utf8::first(rest).0;
        let ends_field = rest
            .get(length)
            .is_none_or(|&next| FieldEnds::USUAL.has(next));
        let is_used =
            || memchr::memchr_iter(lead, bytes).any(|at| utf8::char_at(bytes, at).is_some());
        let is_cut = length < lead.leading_ones() as usize
            && ends_field
            && *self.uses_lead[usize::from(lead)].get_or_insert_with(is_used);
        is_cut.then_some(length)
    }
}

fn is_noisy_line(line: &[u8]) -> bool {
    16 * line
        .iter()
        .filter(|&&byte| is_noise(byte) && byte != 0x01 && byte < 0x1a)
        .count()
        > line.len()
}
