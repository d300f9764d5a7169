//! The cursor's line, unfolded: each glyph stands over its own bytes and its code point.

use std::ops::Range;

use ratatui::layout::{Position, Rect};

use super::Highlights;
use super::text::GUTTER;
use crate::decode::Sequence;
use crate::layout::{Emphasis, Glyph, Line, Tone, bidi, chars, excerpt};
use crate::scan::Reader;
use crate::tui::canvas::{Canvas, left_columns, top_rows};

const LABELS: [&str; 4] = ["glyph", "bytes", "U+", "drawn"];

#[derive(Default)]
pub struct Unfolded {
    /// As many around the cursor as fit.
    sequences: Vec<Sequence>,
    is_cut_before: bool,
    is_cut_after: bool,
    /// The line as an editor draws it, if direction controls change that.
    drawn: Option<String>,
}

fn code_point(sequence: &Sequence) -> String {
    sequence
        .char()
        .map_or("none".into(), |c| format!("{:04X}", u32::from(c)))
}

/// With the gap after it.
fn width_of(sequence: &Sequence) -> usize {
    let digits = if sequence.char().is_some_and(|c| c > '\u{ffff}') {
        6
    } else {
        4
    };
    (3 * sequence.bytes().len() - 1).max(digits) + 1
}

impl Unfolded {
    pub fn new(reader: &Reader, line: Range<u64>, cursor: u64, width: u16) -> Self {
        let all = reader.sequences(line);
        let has_controls = all
            .iter()
            .filter_map(Sequence::char)
            .any(bidi::is_direction_control);
        let drawn = has_controls
            .then(|| bidi::as_drawn(&all.iter().flat_map(Sequence::chars).collect::<String>()));
        // It grows from the cursor to both sides in turn.
        let here = all.partition_point(|sequence| sequence.end() <= cursor);
        let mut shown = here..here;
        let mut room = usize::from(width).saturating_sub(2);
        let mut takes = |sequence: Option<&Sequence>| {
            let left = sequence.and_then(|sequence| room.checked_sub(width_of(sequence)));
            room = left.unwrap_or(room);
            usize::from(left.is_some())
        };
        loop {
            let before = shown.clone();
            shown.end += takes(all.get(shown.end));
            shown.start -= takes(all[..shown.start].last());
            if shown == before {
                break;
            }
        }
        Self {
            is_cut_before: shown.start > 0,
            is_cut_after: shown.end < all.len(),
            sequences: all[shown].into(),
            drawn,
        }
    }

    pub fn height(&self) -> u16 {
        if self.drawn.is_some() { 4 } else { 3 }
    }

    pub fn draw(
        &self,
        canvas: &mut Canvas,
        area: Rect,
        highlights: &Highlights,
        targets: &mut Vec<(Position, u64)>,
    ) {
        if area.height < self.height() {
            return;
        }
        let (gutter, mut rest) = left_columns(area, GUTTER);
        let labels = LABELS.map(|label| Line::new(format!("{label:>6} │"), Tone::Faint));
        canvas.lines(gutter, &labels);
        if let Some(drawn) = &self.drawn {
            let row = left_columns(top_rows(rest, 3).1, 1).1;
            let line = excerpt::window(drawn.as_bytes(), 0, row.width.into(), &[]);
            canvas.line(row, &line.with("   as an editor draws it", Tone::Warning));
        }
        let ellipsis = |is_cut: bool| Line::new(if is_cut { "…" } else { " " }, Tone::Faint);
        canvas.line(rest, &ellipsis(self.is_cut_before));
        rest = left_columns(top_rows(rest, 3).0, 1).1;
        for sequence in &self.sequences {
            let own;
            (own, rest) = left_columns(rest, width_of(sequence) as u16);
            let own_tone = Tone::of_glyph(sequence);
            let (tone, emphasis) = highlights.style(sequence.range(), own_tone);
            let mut bytes = chars::bytes(sequence, " ");
            if tone != own_tone {
                bytes = Line::new(bytes.to_string(), tone);
            }
            let is_current = emphasis == Emphasis::Cursor;
            let lines = [
                Line::new(Glyph::of(sequence).as_str(), tone),
                bytes.emphasized(if is_current {
                    Emphasis::Selected
                } else {
                    emphasis
                }),
                Line::new(
                    code_point(sequence),
                    if is_current {
                        Tone::Strong
                    } else {
                        Tone::Faint
                    },
                ),
            ];
            canvas.lines(own, &lines);
            targets.extend(own.rows().map(|row| (row.as_position(), sequence.offset)));
        }
        canvas.line(rest, &ellipsis(self.is_cut_after));
    }
}
