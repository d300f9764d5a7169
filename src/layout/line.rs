//! A line of styled text. All that goes in is made safe to show, so painters can trust what comes out.

use std::fmt::{self, Write};

use unicode_segmentation::UnicodeSegmentation;

use super::Tone;
use crate::unicode::{grapheme, safe};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Emphasis {
    #[default]
    None,
    /// Part of a finding, or the rest of the cursor's sequence.
    Underline,
    Selected,
    Cursor,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Span {
    text: String,
    pub tone: Tone,
    pub emphasis: Emphasis,
}

impl Span {
    pub fn text(&self) -> &str {
        &self.text
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Line {
    spans: Vec<Span>,
    width: usize,
}

impl Line {
    pub fn new(text: impl AsRef<str>, tone: Tone) -> Self {
        Self::default().with(text, tone)
    }

    pub fn plain(text: impl AsRef<str>) -> Self {
        Self::new(text, Tone::Plain)
    }

    pub fn with(mut self, text: impl AsRef<str>, tone: Tone) -> Self {
        self.push(text.as_ref(), tone, Emphasis::None);
        self
    }

    pub fn push(&mut self, text: &str, tone: Tone, emphasis: Emphasis) {
        let text = safe::text(text);
        self.width += grapheme::width(&text);
        match self.spans.last_mut() {
            Some(last)
                if (last.tone, last.emphasis) == (tone, emphasis)
                    && last.text.is_ascii()
                    && text.is_ascii() =>
            {
                last.text += &text
            }
            _ => self.spans.push(Span {
                text: text.into_owned(),
                tone,
                emphasis,
            }),
        }
    }

    pub fn then(mut self, rest: Self) -> Self {
        self.width += rest.width;
        self.spans.extend(rest.spans);
        self
    }

    /// Padded with spaces to at least `width` cells.
    pub fn padded(self, width: usize) -> Self {
        let padding = " ".repeat(width.saturating_sub(self.width));
        self.with(padding, Tone::Plain)
    }

    /// With `right` ending at `width`, if there is room for it.
    pub fn flush_right(self, right: Self, width: usize) -> Self {
        if self.width + 2 + right.width > width {
            self
        } else {
            self.padded(width - right.width).then(right)
        }
    }

    pub fn emphasized(mut self, emphasis: Emphasis) -> Self {
        self.spans
            .iter_mut()
            .for_each(|span| span.emphasis = emphasis);
        self
    }

    pub fn indented(self, width: usize) -> Self {
        Self::default().padded(width).then(self)
    }

    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Cut to at most `width` cells, with an ellipsis if anything is lost.
    pub fn clipped(self, width: usize) -> Self {
        if self.width <= width {
            return self;
        }
        let mut clipped = Self::default();
        for span in self.spans {
            let cells = grapheme::width(&span.text);
            if clipped.width + cells < width {
                clipped.width += cells;
                clipped.spans.push(span);
                continue;
            }
            for cluster in span.text.graphemes(true) {
                if clipped.width + grapheme::width(cluster) >= width {
                    return clipped.with(if width > 0 { "…" } else { "" }, Tone::Faint);
                }
                clipped.push(cluster, span.tone, span.emphasis);
            }
        }
        clipped
    }

    /// Broken at spaces into lines of at most `width` cells; those after the first are indented by `hang`.
    pub fn wrapped(self, width: usize, hang: usize) -> Vec<Self> {
        if self.width <= width {
            return vec![self];
        }
        let mut lines = Vec::new();
        let mut line = Self::default();
        for span in &self.spans {
            for word in span.text.split_inclusive(' ') {
                if line.width + grapheme::width(word.trim_end()) > width
                    && line.width > hang
                    && !word.starts_with([',', '.', ';'])
                {
                    line.trim_end();
                    lines.push(std::mem::replace(&mut line, Self::default().padded(hang)));
                }
                let is_last_to_fit = line.width + grapheme::width(word) > width;
                line.push(
                    if is_last_to_fit {
                        word.trim_end()
                    } else {
                        word
                    },
                    span.tone,
                    span.emphasis,
                );
            }
        }
        lines.push(line);
        lines
    }

    fn trim_end(&mut self) {
        if let Some(last) = self.spans.last_mut() {
            let length = last.text.trim_end_matches(' ').len();
            self.width -= last.text.len() - length;
            last.text.truncate(length);
        }
    }

    /// Broken wherever `width` is reached, as code must be; lines after the first are indented by `hang`.
    pub fn folded(self, width: usize, hang: usize) -> Vec<Self> {
        let mut lines = Vec::new();
        let mut line = Self::default();
        for span in &self.spans {
            for cluster in span.text.graphemes(true) {
                if line.width + grapheme::width(cluster) > width && line.width > hang {
                    lines.push(std::mem::replace(&mut line, Self::default().padded(hang)));
                }
                line.push(cluster, span.tone, span.emphasis);
            }
        }
        lines.push(line);
        lines
    }

    /// As text with ANSI colours.
    pub fn painted(&self) -> String {
        self.spans.iter().fold(String::new(), |mut out, span| {
            let style = if span.emphasis == Emphasis::None {
                span.tone.style()
            } else {
                span.tone.style().underline()
            };
            let _ = write!(out, "{style}{}{style:#}", span.text);
            out
        })
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.spans
            .iter()
            .try_for_each(|span| f.write_str(&span.text))
    }
}
