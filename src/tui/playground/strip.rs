//! The live bytes as rows of glyphs, hex and bits. They wrap between characters, and drop their bits where room is short.

use std::ops::Range;

use crate::decode::{Encoding, Sequence, text_of};
use crate::layout::hex::cells;
use crate::layout::{Emphasis, Glyph, Line, Tone};
use crate::scan::graphemes;

const LABEL_WIDTH: usize = 7;
/// Eight bits, the gap after their marker, and the gap to the next byte.
const WITH_BITS: usize = 11;
const HEX_ONLY: usize = 3;

pub struct Strip<'a> {
    pub sequences: &'a [Sequence],
    /// The bit under the cursor.
    pub bit: usize,
    /// The cursor is on a bit that can be flipped, and not on a whole character.
    pub is_editable: bool,
}

fn label(name: &str) -> Line {
    Line::new(name, Tone::Faint).padded(LABEL_WIDTH)
}

impl Strip<'_> {
    fn has_cursor(&self, sequence: &Sequence) -> bool {
        sequence.range().contains(&(self.bit as u64 / 8))
    }

    /// The sequences of each row, if a byte takes `cell` columns.
    fn rows(&self, cell: usize, width: usize) -> Vec<Range<usize>> {
        let fitting = (width + 2).saturating_sub(LABEL_WIDTH) / cell;
        let mut rows: Vec<Range<usize>> = Vec::new();
        let mut used = 0;
        for (index, sequence) in self.sequences.iter().enumerate() {
            let length = sequence.bytes().len();
            match rows.last_mut() {
                Some(row)
                    if used + length <= fitting - usize::from(cell == HEX_ONLY && fitting > 0) =>
                {
                    row.end += 1
                }
                _ => {
                    rows.push(index..index + 1);
                    used = 0;
                }
            }
            used += length;
        }
        rows
    }

    fn glyphs_and_hex(&self, row: &[Sequence], cell: usize) -> [Line; 2] {
        let mut glyphs = label("text");
        let mut digits = label("hex");
        let mut start = LABEL_WIDTH;
        for sequence in row {
            glyphs = glyphs
                .padded(start)
                .with(Glyph::of(sequence).as_str(), Tone::of_glyph(sequence));
            for (byte, offset) in cells(sequence).zip(sequence.range()) {
                let is_chosen = if self.is_editable {
                    offset == self.bit as u64 / 8
                } else {
                    self.has_cursor(sequence)
                };
                digits = digits.padded(start);
                digits.push(
                    &format!("{:02x}", byte.byte),
                    byte.tone,
                    if is_chosen {
                        Emphasis::Selected
                    } else {
                        Emphasis::None
                    },
                );
                if offset + 1 < sequence.end() {
                    let join = if cell == HEX_ONLY {
                        "-".into()
                    } else {
                        format!(" {} ", "─".repeat(cell - 4))
                    };
                    digits = digits.with(join, Tone::Faint);
                }
                start += cell;
            }
        }
        [glyphs, digits]
    }

    /// The bits, and under those of UTF-8 a row that points at the markers. Other bytes are split into their hex digits.
    fn bits(&self, row: &[Sequence]) -> Vec<Line> {
        let mut bits = label("bits");
        let mut markers = label("marker");
        let mut start = LABEL_WIDTH;
        for sequence in row {
            let units = sequence.units();
            for (index, &byte) in sequence.bytes().iter().enumerate() {
                let is_utf8 = sequence.encoding == Encoding::UTF_8;
                let marker_bits = if is_utf8 {
                    units[index].marker_bits.min(8)
                } else {
                    0
                };
                let gap_before = if marker_bits > 0 { marker_bits } else { 4 };
                bits = bits.padded(start);
                markers = markers
                    .padded(start)
                    .with("^".repeat(marker_bits), Tone::Faint);
                for position in 0..8 {
                    if position == gap_before {
                        bits = bits.with(" ", Tone::Plain);
                    }
                    let is_marker = position < marker_bits;
                    let emphasis = if self.is_editable
                        && 8 * (sequence.offset as usize + index) + position == self.bit
                    {
                        Emphasis::Cursor
                    } else if is_marker {
                        Emphasis::Underline
                    } else {
                        Emphasis::None
                    };
                    let tone = if is_marker {
                        Tone::Faint
                    } else {
                        Tone::Payload((index / sequence.encoding.unit()) as u8)
                    };
                    bits.push(
                        if byte << position & 0x80 == 0 {
                            "0"
                        } else {
                            "1"
                        },
                        tone,
                        emphasis,
                    );
                }
                start += WITH_BITS;
            }
        }
        let has_markers = row
            .first()
            .is_some_and(|first| first.encoding == Encoding::UTF_8);
        if has_markers {
            vec![bits, markers]
        } else {
            vec![bits]
        }
    }

    /// The text as it is drawn, where that is not simply one glyph after another.
    fn whole(&self) -> Option<Line> {
        let is_joined = graphemes(self.sequences)
            .iter()
            .any(|cluster| cluster.len() > 1 && !cluster[0].is('\r'));
        is_joined.then(|| {
            label("whole").with(
                String::from_utf8_lossy(&text_of(self.sequences)),
                Tone::Strong,
            )
        })
    }

    /// The fullest form that takes at most `height` rows, or else the one around the cursor.
    pub fn lines(&self, width: usize, height: usize) -> Vec<Line> {
        let whole = Vec::from_iter(self.whole());
        let with_bits = |row: Range<usize>| {
            [
                self.glyphs_and_hex(&self.sequences[row.clone()], WITH_BITS)
                    .into(),
                self.bits(&self.sequences[row]),
            ]
            .concat()
        };
        let mut full = whole.clone();
        full.extend(self.rows(WITH_BITS, width).into_iter().flat_map(with_bits));
        if full.len() <= height && full.iter().all(|line| line.width() <= width) {
            return full;
        }
        // Only the cursor's character keeps its bits.
        let current = self
            .sequences
            .iter()
            .position(|sequence| self.has_cursor(sequence))
            .unwrap_or(0);
        let rows = self.rows(HEX_ONLY, width);
        let mut bits = self.bits(self.sequences.get(current..=current).unwrap_or_default());
        if let Some(sequence) = self
            .sequences
            .get(current)
            .filter(|_| self.sequences.len() > 1)
        {
            bits[0] = bits[0].clone().with(
                format!("  of {}", Glyph::of(sequence).as_str()),
                Tone::Faint,
            );
        }
        let spare = height.saturating_sub(whole.len() + 2 * rows.len());
        bits.truncate(spare.max(self.is_editable.into()));
        let shown =
            (height.saturating_sub(whole.len() + bits.len()) / 2).clamp(1, rows.len().max(1));
        let first = (rows
            .iter()
            .position(|row| row.contains(&current))
            .unwrap_or(0)
            + 1)
        .saturating_sub(shown);
        let mut lines = whole;
        for row in rows.iter().skip(first).take(shown) {
            let [mut glyphs, mut digits] =
                self.glyphs_and_hex(&self.sequences[row.clone()], HEX_ONLY);
            if row.start > 0 && *row == rows[first] {
                glyphs = glyphs.flush_right(Line::new("↑", Tone::Faint), width);
            }
            if row.end < self.sequences.len() && *row == rows[first + shown - 1] {
                digits = digits.with(" …", Tone::Faint);
            }
            lines.extend([glyphs, digits]);
        }
        lines.extend(bits);
        lines
    }
}
