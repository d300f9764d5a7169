//! Hex beside glyphs. Each byte has one cell on both sides, and a row has one more for a wide glyph at its end.
//!
//! ```text
//! 00000010  44[fc]73 e6-9d-b1 0a  D✗s東·␊
//! ```

use super::{Glyph, Tone};
use crate::decode::Sequence;

/// Bytes between two wider gaps.
pub const GROUP: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub byte: u8,
    pub tone: Tone,
    pub glyph: Glyph,
    pub glyph_tone: Tone,
    /// What it asks to stand on its left and on its right: a space, a join or a bracket.
    pub left: u8,
    pub right: u8,
}

/// The cells of `sequence`, one for each byte.
pub fn cells(sequence: &Sequence) -> impl Iterator<Item = Cell> {
    let glyph = Glyph::of(sequence);
    let glyph_tone = Tone::of_glyph(sequence);
    let length = sequence.bytes().len();
    let [open, close] = if sequence.malformation().is_some() {
        *b"[]"
    } else {
        *b"  "
    };
    sequence
        .bytes()
        .iter()
        .enumerate()
        .map(move |(index, &byte)| {
            let (glyph, tone) = match index {
                0 => (glyph, glyph_tone),
                1 if glyph.width == 2 => (Glyph::COVERED, glyph_tone),
                _ => (Glyph::FILLER, Tone::Faint),
            };
            let left = if index == 0 { open } else { b'-' };
            let right = if index + 1 == length { close } else { b'-' };
            Cell {
                byte,
                tone: Tone::of_byte(sequence, index, glyph_tone),
                glyph,
                glyph_tone: tone,
                left,
                right,
            }
        })
}

/// What stands between two cells of a group.
#[inline]
pub fn between(right_of_first: u8, left_of_second: u8) -> u8 {
    if right_of_first == b']' && left_of_second == b'[' {
        b'|'
    } else {
        right_of_first.max(left_of_second)
    }
}

impl Cell {
    /// Its glyph when it starts a row, where no glyph before it can cover it.
    #[inline]
    pub fn starting_row(self) -> Self {
        if self.glyph == Glyph::COVERED {
            Self {
                glyph: Glyph::FILLER,
                glyph_tone: Tone::Faint,
                ..self
            }
        } else {
            self
        }
    }
}

/// The width of the hex part of a row of `columns` bytes, with the marks at both its ends.
pub fn hex_width(columns: usize) -> usize {
    3 * columns + columns.div_ceil(GROUP)
}

/// The digits that any offset in a source of `size` bytes needs.
pub fn offset_digits(size: u64) -> usize {
    (size.max(1).ilog2() as usize / 4 + 1).max(8)
}
