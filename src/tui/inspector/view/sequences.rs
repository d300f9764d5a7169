//! One sequence a row.

use std::ops::Range;

use super::{Highlights, View, Viewport};
use crate::layout::hex::offset_digits;
use crate::layout::{Emphasis, Line, Tone, chars};
use crate::scan::Reader;
use crate::tui::canvas::Canvas;
use crate::tui::inspector::document::Document;

/// From this width on there is room for the bits as well as the names.
const WITH_BITS: u16 = 110;

#[derive(Default)]
pub struct SequenceView {
    with_bits: bool,
    digits: usize,
}

impl View for SequenceView {
    fn name(&self) -> &'static str {
        "sequences"
    }

    fn fit(&mut self, width: u16, size: u64) {
        *self = Self {
            with_bits: width >= WITH_BITS,
            digits: offset_digits(size),
        };
    }

    fn row(&self, reader: &Reader, offset: u64) -> Range<u64> {
        reader
            .sequence_at(offset)
            .map_or(offset..offset + 1, |sequence| sequence.range())
    }

    fn align(&self, _: &Reader, _: u64, _: Range<u64>, to: Range<u64>) -> u64 {
        to.start
    }

    fn draw(
        &self,
        canvas: &mut Canvas,
        document: &Document,
        viewport: &mut Viewport,
        highlights: &Highlights,
    ) {
        let shown = viewport.top..viewport.rows.last().map_or(0, |last| last.end);
        for (sequence, area) in document
            .reader
            .sequences(shown)
            .iter()
            .zip(viewport.area.rows())
        {
            let (tone, emphasis) = highlights.style(sequence.range(), Tone::of_glyph(sequence));
            let is_fault = matches!(tone, Tone::Error | Tone::Warning | Tone::Accent);
            let offset = Line::new(
                format!("{:01$x}", sequence.offset, self.digits),
                Tone::Faint,
            )
            .emphasized(if emphasis == Emphasis::Underline {
                Emphasis::None
            } else {
                emphasis
            });
            let start = Line::plain(" ")
                .then(offset)
                .with(if is_fault { " ! " } else { "   " }, tone);
            canvas.line(area, &start.then(chars::row(sequence, self.with_bits)));
            viewport.targets.push((area.as_position(), sequence.offset));
        }
    }
}
