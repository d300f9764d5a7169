//! Hex beside glyphs.

use std::ops::Range;

use ratatui::layout::{Position, Rect};

use super::{Highlights, Margins, View, Viewport};
use crate::layout::hex::{Cell, GROUP, between, cells, hex_width, offset_digits};
use crate::layout::{Emphasis, Glyph, Tone};
use crate::tui::canvas::Canvas;
use crate::tui::inspector::document::Document;
use crate::unicode::escape::hex_digits;

/// The bytes in a row, the most first.
const COLUMNS: [usize; 8] = [64, 48, 32, 24, 16, 8, 4, 2];
const USUAL_COLUMNS: usize = 16;

/// The widths that rows of the usual length or more fill exactly, the widest first.
pub fn hex_widths() -> impl Iterator<Item = u16> {
    let roomy = COLUMNS
        .into_iter()
        .filter(|&columns| columns >= USUAL_COLUMNS);
    roomy.map(|columns| {
        HexView {
            columns,
            ..HexView::default()
        }
        .width() as u16
    })
}

pub struct HexView {
    columns: usize,
    digits: usize,
    margin: usize,
}

impl Default for HexView {
    fn default() -> Self {
        Self {
            columns: USUAL_COLUMNS,
            digits: 8,
            margin: 1,
        }
    }
}

impl HexView {
    /// The offsets, the hex, the glyphs, and a spare cell for a wide glyph at the end.
    fn width(&self) -> usize {
        self.margin + self.digits + hex_width(self.columns) + 1 + self.columns + 1 + self.margin
    }

    /// The names of the columns, and the rule between hex and glyphs.
    fn draw_frame(&self, canvas: &mut Canvas, viewport: &Viewport, cursor: u64) {
        let hex_x = self.digits + 2 * self.margin;
        let rule_x = viewport.area.x + (hex_x + hex_width(self.columns)) as u16;
        let all = viewport.area.union(viewport.heading);
        canvas.fill(
            Rect {
                x: rule_x,
                width: 1,
                ..all
            }
            .intersection(all),
            '│',
        );
        if viewport.heading.is_empty() {
            return;
        }
        let at = |x: usize| Position::new(viewport.heading.x + x as u16, viewport.heading.y);
        canvas.ascii(
            at(self.margin),
            &b"offset"[..self.digits.min(6)],
            Tone::Faint,
            Emphasis::None,
        );
        for index in 0..self.columns {
            let is_current = cursor % self.columns as u64 == index as u64;
            let tone = if is_current {
                Tone::Strong
            } else {
                Tone::Faint
            };
            let label = format!("{index:2x}");
            canvas.ascii(
                at(hex_x + 3 * index + index / GROUP + 1),
                label.as_bytes(),
                tone,
                Emphasis::None,
            );
            canvas.ascii(
                at(hex_x + hex_width(self.columns) + 1 + index),
                &label.as_bytes()[1..],
                tone,
                Emphasis::None,
            );
        }
    }

    fn draw_row(
        &self,
        canvas: &mut Canvas,
        viewport: &mut Viewport,
        y: u16,
        start: u64,
        row: &[Cell],
        highlights: &Highlights,
    ) {
        let at = |x: usize| Position {
            x: viewport.area.x + x as u16,
            y,
        };
        let hex_x = self.digits + 2 * self.margin;
        let is_current = (start..start + row.len() as u64).contains(&highlights.cursor);
        let label = format!("{start:00$x}", self.digits);
        canvas.ascii(
            at(self.margin),
            label.as_bytes(),
            if is_current {
                Tone::Strong
            } else {
                Tone::Faint
            },
            Emphasis::None,
        );
        let mut targets = Vec::with_capacity(2 * row.len());
        for (index, (cell, offset)) in row.iter().zip(start..).enumerate() {
            let x = hex_x + 3 * index + index / GROUP;
            let glyph_x = hex_x + hex_width(self.columns) + 1 + index;
            let (tone, emphasis) = highlights.style(offset..offset + 1, cell.tone);
            let previous = if index % GROUP == 0 {
                b' '
            } else {
                row[index - 1].right
            };
            let mut gap = |x: usize, mark: u8| match mark {
                b' ' => {}
                b'-' => canvas.ascii(
                    at(x),
                    b"-",
                    tone,
                    if emphasis == Emphasis::Cursor {
                        Emphasis::Selected
                    } else {
                        emphasis
                    },
                ),
                bracket => canvas.ascii(at(x), &[bracket], Tone::Error, Emphasis::None),
            };
            gap(x, between(previous, cell.left));
            if index % GROUP == GROUP - 1 || index + 1 == row.len() {
                gap(x + 3, cell.right);
            }
            canvas.ascii(at(x + 1), &hex_digits(cell.byte), tone, emphasis);
            let shown = if index == 0 {
                cell.starting_row()
            } else {
                *cell
            };
            let glyph_tone = if shown.glyph == Glyph::FILLER {
                Tone::Faint
            } else {
                highlights.style(offset..offset + 1, shown.glyph_tone).0
            };
            canvas.glyph(
                at(glyph_x),
                shown.glyph,
                glyph_tone,
                if shown.glyph == Glyph::FILLER && emphasis == Emphasis::Underline {
                    Emphasis::None
                } else {
                    emphasis
                },
            );
            targets.extend([(at(x), offset), (at(glyph_x), offset)]);
        }
        viewport.targets.extend(targets);
        if is_current {
            canvas.band(Rect {
                y,
                height: 1,
                ..viewport.area
            });
        }
    }
}

impl View for HexView {
    fn fit(&mut self, document: &Document, width: u16, _: u64) -> Margins {
        let choices = COLUMNS.into_iter().flat_map(|columns| {
            [1, 0].map(|margin| Self {
                columns,
                digits: offset_digits(document.reader.size()),
                margin,
            })
        });
        *self = choices
            .into_iter()
            .find(|choice| choice.width() <= width.into())
            .unwrap_or(Self {
                columns: 1,
                digits: 0,
                margin: 0,
            });
        Margins {
            heading: 1,
            under_cursor: 0,
        }
    }

    fn row(&self, document: &Document, offset: u64) -> Range<u64> {
        let start = offset - offset % self.columns as u64;
        start..document.reader.size().min(start + self.columns as u64)
    }

    fn align(&self, _: &Document, offset: u64, from: Range<u64>, to: Range<u64>) -> u64 {
        (to.start + offset - from.start).min(to.end - 1)
    }

    fn draw(
        &mut self,
        canvas: &mut Canvas,
        document: &Document,
        viewport: &mut Viewport,
        highlights: &Highlights,
    ) {
        self.draw_frame(canvas, viewport, highlights.cursor);
        let shown = viewport.top..viewport.rows.last().map_or(0, |last| last.end);
        let sequences = document.reader.sequences(shown.clone());
        let skipped = sequences
            .first()
            .map_or(0, |first| shown.start.saturating_sub(first.offset) as usize);
        let all: Vec<Cell> = sequences
            .iter()
            .flat_map(cells)
            .skip(skipped)
            .take((shown.end - shown.start) as usize)
            .collect();
        for ((row, start), y) in all
            .chunks(self.columns)
            .zip(shown.step_by(self.columns))
            .zip(viewport.area.top()..viewport.area.bottom())
        {
            self.draw_row(canvas, viewport, y, start, row, highlights);
        }
    }
}
