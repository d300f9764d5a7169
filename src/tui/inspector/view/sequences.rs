//! One sequence a row.

use std::ops::Range;

use super::{Highlights, Margins, View, Viewport};
use crate::layout::hex::offset_digits;
use crate::layout::{Emphasis, Line, Tone, chars};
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
    fn fit(&mut self, document: &Document, width: u16, _: u64) -> Margins {
        *self = Self {
            with_bits: width >= WITH_BITS,
            digits: offset_digits(document.reader.size()),
        };
        Margins {
            heading: 1,
            under_cursor: 0,
        }
    }

    fn row(&self, document: &Document, offset: u64) -> Range<u64> {
        document
            .reader
            .sequence_at(offset)
            .map_or(offset..offset + 1, |sequence| sequence.range())
    }

    fn align(&self, _: &Document, _: u64, _: Range<u64>, to: Range<u64>) -> u64 {
        to.start
    }

    fn draw(
        &mut self,
        canvas: &mut Canvas,
        document: &Document,
        viewport: &mut Viewport,
        highlights: &Highlights,
    ) {
        let heading = format!(
            " {:1$}   {2}",
            "offset",
            self.digits,
            chars::heading(self.with_bits)
        );
        canvas.line(viewport.heading, &Line::new(heading, Tone::Faint));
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
            .emphasized(if emphasis != Emphasis::Selected {
                Emphasis::None
            } else {
                emphasis
            });
            let start = Line::plain(" ")
                .then(offset)
                .with(if is_fault { " ! " } else { "   " }, tone);
            canvas.line(area, &start.then(chars::row(sequence, self.with_bits)));
            if emphasis == Emphasis::Cursor {
                canvas.select(area);
            }
            viewport.targets.push((area.as_position(), sequence.offset));
        }
    }
}
