//! Hex beside glyphs.

use std::ops::Range;

use ratatui::layout::Position;

use super::{Highlights, View, Viewport};
use crate::layout::hex::{Cell, GROUP, between, cells, hex_width, offset_digits};
use crate::layout::{Emphasis, Glyph, Tone};
use crate::scan::Reader;
use crate::tui::canvas::Canvas;
use crate::tui::inspector::document::Document;
use crate::unicode::escape::hex_digits;

pub struct HexView {
    columns: usize,
    digits: usize,
    margin: usize,
}

impl Default for HexView {
    fn default() -> Self {
        Self {
            columns: 16,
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
    }
}

impl View for HexView {
    fn name(&self) -> &'static str {
        "hex view"
    }

    fn fit(&mut self, width: u16, size: u64) {
        let choices = [64, 48, 32, 24, 16, 8, 4, 2]
            .into_iter()
            .flat_map(|columns| {
                [1, 0].map(|margin| Self {
                    columns,
                    digits: offset_digits(size),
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
    }

    fn row(&self, reader: &Reader, offset: u64) -> Range<u64> {
        let start = offset - offset % self.columns as u64;
        start..reader.size().min(start + self.columns as u64)
    }

    fn align(&self, _: &Reader, offset: u64, from: Range<u64>, to: Range<u64>) -> u64 {
        (to.start + offset - from.start).min(to.end - 1)
    }

    fn draw(
        &self,
        canvas: &mut Canvas,
        document: &Document,
        viewport: &mut Viewport,
        highlights: &Highlights,
    ) {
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
