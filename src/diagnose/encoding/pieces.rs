//! Cuts narrow text into the pieces that may each have an encoding of their own: lines, or fields within a line.

use std::cell::OnceCell;
use std::ops::Range;

use crate::decode::utf8;
use crate::format::FieldEnds;
use crate::kernel::{self, Coverage, Line, Marks};
use crate::text::{has_noise, is_noise, without_bom};

/// A line that is valid UTF-8 with this many continuation bytes is UTF-8, whatever else it could be.
const SURE_CONTINUATIONS: usize = 12;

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

/// The parts of a text that are not ASCII.
#[derive(Default)]
pub struct Pieces {
    /// In order.
    pub all: Vec<Piece>,
    /// How many of them lie in lines that are not valid UTF-8.
    pub in_invalid_lines: usize,
}

/// A text that is not all UTF-8.
struct Cutter<'a> {
    bytes: &'a [u8],
    coverage: Coverage,
    is_mostly_utf8: bool,
    may_have_noise: bool,
    /// Which lead bytes its well-formed characters use, as far as that has been asked.
    uses_lead: [OnceCell<bool>; 256],
}

/// Bytes of non-ASCII characters that are well formed, and bytes that are not.
#[derive(Clone, Copy, Default)]
struct Fit {
    valid: usize,
    invalid: usize,
    is_cut: bool,
}

impl Pieces {
    /// `malformed` is from a sweep of `bytes`.
    pub fn of(bytes: &[u8], malformed: &Marks) -> Self {
        let coverage = kernel::coverage(bytes, malformed);
        let cutter = Cutter {
            bytes,
            is_mostly_utf8: coverage.high.count() >= 4 * malformed.count(),
            may_have_noise: has_noise(bytes),
            coverage,
            uses_lead: [const { OnceCell::new() }; _],
        };
        let mut pieces = Self::default();
        cutter.coverage.for_each_line(|line| {
            if line.broken == 0 {
                pieces.all.push(cutter.valid_line(line));
            } else {
                pieces.add_invalid(line, &cutter);
            }
        });
        pieces
    }

    #[inline(always)]
    fn add_invalid(&mut self, mut line: Line, cutter: &Cutter) {
        // A byte order mark is UTF-8, whatever follows it.
        let text = without_bom(&cutter.bytes[line.range.clone()]);
        if text.len() < line.range.len() {
            let mark = line.range.start..line.range.end - text.len();
            line.range.start = mark.end;
            line.well_formed -= mark.len();
            self.all.push(Piece::line(mark, Shape::Valid));
        }
        let before = self.all.len();
        if cutter.may_have_noise && is_noisy_line(text) {
            self.all.push(Piece::line(line.range, Shape::Noise));
        } else if !cutter.is_mostly_utf8 && (!line.has_valid_word || line.well_formed == 0) {
            let shape = Shape::of_invalid(line.well_formed, line.broken);
            self.all.push(Piece::line(line.range, shape));
        } else {
            cutter.cut_line(line.range, &mut self.all);
        }
        self.in_invalid_lines += self.all.len() - before;
    }
}

impl Shape {
    /// By how many bytes beyond ASCII are valid, and how many are not.
    fn of_invalid(valid: usize, invalid: usize) -> Self {
        if valid >= 3 * invalid {
            Self::Damaged
        } else {
            Self::Foreign
        }
    }
}

impl Cutter<'_> {
    #[inline]
    fn valid_line(&self, line: Line) -> Piece {
        let text = &self.bytes[line.range.clone()];
        // At least half of each character is continuation bytes.
        let is_sure = line.well_formed >= 2 * SURE_CONTINUATIONS
            || line.well_formed > SURE_CONTINUATIONS
                && text.len() - bytecount::num_chars(text) >= SURE_CONTINUATIONS;
        let shape = if is_sure {
            Shape::SurelyUtf8
        } else {
            Shape::Valid
        };
        Piece::line(line.range, shape)
    }

    /// Adds one piece for each run of valid or of invalid words.
    fn cut_line(&self, line: Range<usize>, pieces: &mut Vec<Piece>) {
        let mut close = |range: Range<usize>, fit: Fit| {
            let shape = match fit.invalid {
                0 if fit.is_cut && range == line => Shape::SurelyUtf8,
                0 => Shape::Valid,
                invalid => Shape::of_invalid(fit.valid, invalid),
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
    fn fit_of(&self, word: Range<usize>, line_end: usize) -> Fit {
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
    fn cut_short(&self, at: usize, line_end: usize) -> Option<usize> {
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
            && *self.uses_lead[usize::from(lead)].get_or_init(is_used);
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
