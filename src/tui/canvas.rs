//! One frame. Text reaches it only as a [`Line`], which is safe to show, and is placed a grapheme at a time.

use ratatui::buffer::Buffer;
use ratatui::layout::{Position, Rect, Size};
use ratatui::style::{Color, Modifier, Style};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use crate::layout::{Emphasis, Glyph, Line, Tone};

pub struct Canvas {
    /// The cells that a wide glyph covers hold an empty symbol.
    pub buffer: Buffer,
    /// Where the terminal's own cursor shows, as in a prompt.
    pub caret: Option<Position>,
    has_colour: bool,
}

impl Canvas {
    pub fn new(size: Size, has_colour: bool) -> Self {
        Self {
            buffer: Buffer::empty(Rect::from((Position::ORIGIN, size))),
            caret: None,
            has_colour,
        }
    }

    pub fn area(&self) -> Rect {
        self.buffer.area
    }

    fn style(&self, tone: Tone, emphasis: Emphasis) -> Style {
        let own = tone.style();
        let has = |effect| own.get_effects().contains(effect);
        let modifiers = [
            (
                has(anstyle::Effects::BOLD) || emphasis == Emphasis::Cursor,
                Modifier::BOLD,
            ),
            (
                has(anstyle::Effects::DIMMED) && emphasis == Emphasis::None,
                Modifier::DIM,
            ),
            (
                matches!(emphasis, Emphasis::Cursor | Emphasis::Selected),
                Modifier::REVERSED,
            ),
            (emphasis == Emphasis::Underline, Modifier::UNDERLINED),
        ];
        let style = modifiers
            .into_iter()
            .filter(|(is_set, _)| *is_set)
            .fold(Style::new(), |style, (_, modifier)| {
                style.add_modifier(modifier)
            });
        if !self.has_colour {
            return style;
        }
        match own.get_fg_color() {
            Some(anstyle::Color::Ansi(colour)) => style.fg(Color::Indexed(colour as u8)),
            _ => style,
        }
    }

    /// Puts one safe grapheme at `at`, if it ends before `limit`.
    fn put(&mut self, at: Position, limit: u16, symbol: &str, width: u16, style: Style) {
        if at.x.saturating_add(width) > limit.min(self.area().width) || at.y >= self.area().height {
            return;
        }
        for x in at.x..at.x + width {
            self.buffer[(x, at.y)].reset();
            self.buffer[(x, at.y)]
                .set_symbol(if x == at.x { symbol } else { "" })
                .set_style(style);
        }
    }

    pub fn glyph(&mut self, at: Position, glyph: Glyph, tone: Tone, emphasis: Emphasis) {
        self.put(
            at,
            u16::MAX,
            glyph.as_str(),
            glyph.width.into(),
            self.style(tone, emphasis),
        );
    }

    /// Puts printable ASCII, which needs no [`Line`]. Any other byte shows as a question mark.
    pub fn ascii(&mut self, at: Position, text: &[u8], tone: Tone, emphasis: Emphasis) {
        let style = self.style(tone, emphasis);
        for (x, &byte) in (at.x..=u16::MAX).zip(text) {
            let c = if matches!(byte, b' '..=b'~') {
                char::from(byte)
            } else {
                '?'
            };
            self.put(
                Position { x, ..at },
                u16::MAX,
                c.encode_utf8(&mut [0; 4]),
                1,
                style,
            );
        }
    }

    /// Draws `line` on the first row of `area`, cut to fit.
    pub fn line(&mut self, area: Rect, line: &Line) {
        if area.is_empty() {
            return;
        }
        let clipped =
            (line.width() > area.width.into()).then(|| line.clone().clipped(area.width.into()));
        let mut x = area.x;
        for span in clipped.as_ref().unwrap_or(line).spans().iter() {
            let style = self.style(span.tone, span.emphasis);
            for cluster in span.text().graphemes(true) {
                let width = cluster.width() as u16;
                self.put(
                    Position { x, y: area.y },
                    area.right(),
                    cluster,
                    width,
                    style,
                );
                x = x.saturating_add(width);
            }
        }
    }

    pub fn lines<'a>(&mut self, area: Rect, lines: impl IntoIterator<Item = &'a Line>) {
        area.rows()
            .zip(lines)
            .for_each(|(row, line)| self.line(row, line));
    }

    /// A line across the first row of `area`, with a title in it.
    pub fn rule(&mut self, area: Rect, title: Line) {
        let start = if title.width() == 0 {
            title
        } else {
            Line::new("─ ", Tone::Faint)
                .then(title)
                .with(" ", Tone::Plain)
        };
        let rest = "─".repeat(usize::from(area.width).saturating_sub(start.width()));
        self.line(area, &start.with(rest, Tone::Faint));
    }

    /// The frame as text, a row to a line.
    #[cfg(test)]
    pub fn text(&self) -> String {
        let row = |row: Rect| {
            row.columns()
                .map(|cell| self.buffer[cell.as_position()].symbol())
                .collect::<String>()
        };
        self.area()
            .rows()
            .map(|area| row(area).trim_end().to_owned() + "\n")
            .collect()
    }
}

/// `area` less a column on each side.
pub fn inset(area: Rect) -> Rect {
    area.inner(ratatui::layout::Margin::new(1, 0))
}

/// The first row of `area`, what lies between, and the last row.
pub fn header_body_footer(area: Rect) -> [Rect; 3] {
    let (header, rest) = top_rows(area, 1);
    let (body, footer) = top_rows(rest, rest.height.saturating_sub(1));
    [header, body, footer]
}

/// The first `count` rows of `area`, or as many as it has, and the rest.
pub fn top_rows(area: Rect, count: u16) -> (Rect, Rect) {
    let height = count.min(area.height);
    (
        Rect { height, ..area },
        Rect {
            y: area.y + height,
            height: area.height - height,
            ..area
        },
    )
}
