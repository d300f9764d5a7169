//! One frame. Text reaches it only as a [`Line`], which is safe to show, and is placed a grapheme at a time.

use ratatui::buffer::{Buffer, Cell};
use ratatui::layout::{Position, Rect, Size};
use ratatui::style::{Color, Modifier, Style};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::palette::Palette;
use crate::layout::{Emphasis, Glyph, Line, Tone};

pub struct Canvas {
    /// The cells that a wide glyph covers hold an empty symbol.
    pub buffer: Buffer,
    /// Where the terminal's own cursor shows, as in a prompt.
    pub caret: Option<Position>,
    palette: Palette,
}

impl Canvas {
    pub fn new(size: Size, palette: Palette) -> Self {
        let mut blank = Cell::EMPTY;
        blank.set_style(palette.ground());
        Self {
            buffer: Buffer::filled(Rect::from((Position::ORIGIN, size)), blank),
            caret: None,
            palette,
        }
    }

    pub fn area(&self) -> Rect {
        self.buffer.area
    }

    /// Puts one safe grapheme at `at`, if it ends before `limit`. No half of a wide glyph is left beside it.
    fn put(&mut self, at: Position, limit: u16, symbol: &str, width: u16, style: Style) {
        let area = self.area();
        if at.x.saturating_add(width) > limit.min(area.width) || at.y >= area.height || width == 0 {
            return;
        }
        let row = &mut self.buffer.content[usize::from(at.y) * usize::from(area.width)..]
            [..area.width.into()];
        let own = usize::from(at.x)..usize::from(at.x + width);
        let is_covered = |cell: &Cell| cell.symbol().is_empty();
        let start = row[..=own.start]
            .iter()
            .rposition(|cell| !is_covered(cell))
            .unwrap_or(own.start);
        let end = own.end
            + row[own.end..]
                .iter()
                .take_while(|cell| is_covered(cell))
                .count();
        for x in (start..own.start).chain(own.end..end) {
            row[x].set_symbol(" ");
        }
        for x in own.clone() {
            row[x].reset();
            row[x]
                .set_symbol(if x == own.start { symbol } else { "" })
                .set_style(style);
        }
    }

    pub fn glyph(&mut self, at: Position, glyph: Glyph, tone: Tone, emphasis: Emphasis) {
        self.put(
            at,
            u16::MAX,
            glyph.as_str(),
            glyph.width.into(),
            self.palette.style(tone, emphasis),
        );
    }

    /// Puts printable ASCII, which needs no [`Line`]. Any other byte shows as a question mark.
    pub fn ascii(&mut self, at: Position, text: &[u8], tone: Tone, emphasis: Emphasis) {
        let style = self.palette.style(tone, emphasis);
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
        let is_cut = line.width() > area.width.into();
        let limit = area.right() - u16::from(is_cut);
        let mut at = area.as_position();
        'spans: for span in line.spans() {
            let style = self.palette.style(span.tone, span.emphasis);
            let mut rest = span.text();
            while let Some((cluster, width)) = first_cluster(rest) {
                if at.x + width > limit {
                    break 'spans;
                }
                self.put(at, limit, cluster, width, style);
                at.x += width;
                rest = &rest[cluster.len()..];
            }
        }
        if is_cut {
            self.put(
                at,
                area.right(),
                "…",
                1,
                self.palette.style(Tone::Faint, Emphasis::None),
            );
        }
    }

    pub fn lines<'a>(&mut self, area: Rect, lines: impl IntoIterator<Item = &'a Line>) {
        area.rows()
            .zip(lines)
            .for_each(|(row, line)| self.line(row, line));
    }

    /// Fills `area` with a space or a box-drawing character.
    pub fn fill(&mut self, area: Rect, symbol: &'static str) {
        let tone = if symbol == " " {
            Tone::Plain
        } else {
            Tone::Faint
        };
        let style = self.palette.style(tone, Emphasis::None);
        for at in area.positions() {
            self.put(at, u16::MAX, symbol, 1, style);
        }
    }

    /// A line across the first row of `area`, with a title in it.
    pub fn rule(&mut self, area: Rect, title: Line) {
        let row = top_rows(area, 1).0;
        self.fill(row, "─");
        if title.width() > 0 {
            self.line(
                inset(row),
                &Line::plain(" ").then(title).with(" ", Tone::Plain),
            );
        }
    }

    pub fn embolden(&mut self, area: Rect) {
        self.buffer.set_style(area, Modifier::BOLD);
    }

    /// Sets the cursor's row of data apart, once it is drawn.
    pub fn band(&mut self, row: Rect) {
        let Some((text, band)) = self.palette.band() else {
            return;
        };
        for at in row.intersection(self.area()).positions() {
            let cell = &mut self.buffer[at];
            cell.bg = band;
            if cell.fg == Color::Reset {
                cell.fg = text;
            }
        }
    }

    /// Sets the selected row of a list apart, once it is drawn. That shows without colour too.
    pub fn select(&mut self, row: Rect) {
        self.band(row);
        if self.palette == Palette::Mono {
            let reversed = Style::new()
                .add_modifier(Modifier::REVERSED)
                .remove_modifier(Modifier::DIM);
            self.buffer.set_style(row, reversed);
        }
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

/// The first grapheme of a safe `text`, and its width. Most are ASCII, which takes no table.
fn first_cluster(text: &str) -> Option<(&str, u16)> {
    if matches!(text.as_bytes(), [0..0x80] | [0..0x80, 0..0x80, ..]) {
        return Some((&text[..1], 1));
    }
    let cluster = text.graphemes(true).next()?;
    Some((cluster, cluster.width() as u16))
}

/// One cell at `x` and `y`.
pub fn cell_at(x: u16, y: u16) -> Rect {
    Rect::new(x, y, 1, 1)
}

/// The first `count` columns of `area`, or as many as it has, and the rest.
pub fn left_columns(area: Rect, count: u16) -> (Rect, Rect) {
    let width = count.min(area.width);
    (
        Rect { width, ..area },
        Rect {
            x: area.x + width,
            width: area.width - width,
            ..area
        },
    )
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
