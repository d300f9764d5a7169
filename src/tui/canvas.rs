//! One frame. Text reaches it only as a [`Line`], which is safe to show, and is placed a grapheme at a time.

use ratatui::layout::{Position, Rect, Size};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::{UnicodeWidthChar, UnicodeWidthStr};

use super::palette::{Palette, Pen};
use crate::layout::{Emphasis, Glyph, Line, Tone};
use crate::unicode::escape::hex_digits;

/// A frame has 10,000 cells and is made for each key, so a cell is small and owns nothing. ratatui's takes twice the time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Cell {
    pub symbol: Symbol,
    pub pen: Pen,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Symbol {
    Char(char),
    /// A grapheme of several characters, by its index in [`Canvas::clusters`].
    Cluster(u32),
    /// The wide glyph before it covers it.
    Covered,
}

pub struct Canvas {
    area: Rect,
    cells: Vec<Cell>,
    pub clusters: Vec<String>,
    /// Where the terminal's own cursor shows, as in a prompt.
    pub caret: Option<Position>,
    palette: Palette,
}

impl Canvas {
    pub fn new(size: Size, palette: Palette) -> Self {
        let blank = Cell {
            symbol: Symbol::Char(' '),
            pen: palette.ground(),
        };
        let area = Rect::from((Position::ORIGIN, size));
        Self {
            area,
            cells: vec![blank; area.area() as usize],
            clusters: Vec::new(),
            caret: None,
            palette,
        }
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    pub fn row(&self, y: u16) -> &[Cell] {
        let width = usize::from(self.area.width);
        &self.cells[usize::from(y) * width..][..width]
    }

    fn row_mut(&mut self, y: u16) -> &mut [Cell] {
        let width = usize::from(self.area.width);
        &mut self.cells[usize::from(y) * width..][..width]
    }

    fn symbol_for(&mut self, grapheme: &str) -> Symbol {
        if let Ok(only) = grapheme.parse() {
            return Symbol::Char(only);
        }
        self.clusters.push(grapheme.into());
        Symbol::Cluster(self.clusters.len() as u32 - 1)
    }

    /// Puts one safe grapheme at `at`, if it fits. No half of a wide glyph is left beside it.
    #[inline]
    fn put(&mut self, at: Position, symbol: Symbol, width: u16, pen: Pen) {
        if at.x.saturating_add(width) > self.area.width || at.y >= self.area.height || width == 0 {
            return;
        }
        let row = self.row_mut(at.y);
        let own = usize::from(at.x)..usize::from(at.x + width);
        let mut start = own.start;
        while start > 0 && row[start].symbol == Symbol::Covered {
            start -= 1;
        }
        let covered_after = row[own.end..]
            .iter()
            .take_while(|cell| cell.symbol == Symbol::Covered)
            .count();
        for cell in &mut row[start..own.end + covered_after] {
            cell.symbol = Symbol::Char(' ');
        }
        row[own.clone()].fill(Cell {
            symbol: Symbol::Covered,
            pen,
        });
        row[own.start].symbol = symbol;
    }

    pub fn glyph(&mut self, at: Position, glyph: Glyph, tone: Tone, emphasis: Emphasis) {
        if glyph.width > 0 {
            let symbol = self.symbol_for(glyph.as_str());
            self.put(
                at,
                symbol,
                glyph.width.into(),
                self.palette.pen(tone, emphasis),
            );
        }
    }

    /// Puts printable ASCII, which needs no [`Line`]. Any other byte shows as a question mark.
    pub fn ascii(&mut self, at: Position, text: &[u8], tone: Tone, emphasis: Emphasis) {
        let pen = self.palette.pen(tone, emphasis);
        for (x, &byte) in (at.x..=u16::MAX).zip(text) {
            let c = if matches!(byte, b' '..=b'~') {
                char::from(byte)
            } else {
                '?'
            };
            self.put(Position { x, ..at }, Symbol::Char(c), 1, pen);
        }
    }

    pub const BYTE_MARK_WIDTH: u16 = 4;

    /// Puts the mark of each malformed byte, as in `‹fc›`, as far as they fit in the first row of `area`.
    pub fn byte_marks(&mut self, area: Rect, bytes: &[u8], tone: Tone, emphasis: Emphasis) {
        let pen = self.palette.pen(tone, emphasis);
        let marks = bytes.iter().flat_map(|&byte| {
            let [high, low] = hex_digits(byte).map(char::from);
            ['‹', high, low, '›']
        });
        for (at, c) in top_rows(area, 1).0.positions().zip(marks) {
            self.put(at, Symbol::Char(c), 1, pen);
        }
    }

    /// Draws `line` on the first row of `area`, cut to fit.
    pub fn line(&mut self, area: Rect, line: &Line) {
        self.line_as(area, line, None);
    }

    /// As [`Self::line`], perhaps with one `look` in place of its own.
    pub fn line_as(&mut self, area: Rect, line: &Line, look: Option<(Tone, Emphasis)>) {
        if area.is_empty() {
            return;
        }
        let is_cut = line.width() > area.width.into();
        let limit = area.right() - u16::from(is_cut);
        let mut at = area.as_position();
        'spans: for span in line.spans() {
            let (tone, emphasis) = look.unwrap_or((span.tone, span.emphasis));
            let pen = self.palette.pen(tone, emphasis);
            let mut rest = span.text();
            while let Some((cluster, width)) = first_cluster(rest) {
                if at.x + width > limit {
                    break 'spans;
                }
                let symbol = self.symbol_for(cluster);
                self.put(at, symbol, width, pen);
                at.x += width;
                rest = &rest[cluster.len()..];
            }
        }
        if is_cut {
            self.put(
                at,
                Symbol::Char('…'),
                1,
                self.palette.pen(Tone::Faint, Emphasis::None),
            );
        }
    }

    pub fn lines<'a>(&mut self, area: Rect, lines: impl IntoIterator<Item = &'a Line>) {
        area.rows()
            .zip(lines)
            .for_each(|(row, line)| self.line(row, line));
    }

    /// Fills `area` with a space or a box-drawing character.
    pub fn fill(&mut self, area: Rect, c: char) {
        let pen = self.palette.pen(
            if c == ' ' { Tone::Plain } else { Tone::Faint },
            Emphasis::None,
        );
        for at in area.positions() {
            self.put(at, Symbol::Char(c), 1, pen);
        }
    }

    /// A line across the first row of `area`, with a title in it.
    pub fn rule(&mut self, area: Rect, title: Line) {
        let row = top_rows(area, 1).0;
        self.fill(row, '─');
        if title.width() > 0 {
            self.line(
                inset(row),
                &Line::plain(" ").then(title).with(" ", Tone::Plain),
            );
        }
    }

    fn restyle(&mut self, area: Rect, change: impl Fn(Pen) -> Pen) {
        for at in area.intersection(self.area).positions() {
            let cell = &mut self.row_mut(at.y)[usize::from(at.x)];
            cell.pen = change(cell.pen);
        }
    }

    pub fn embolden(&mut self, area: Rect) {
        self.restyle(area, |pen| Pen {
            is_bold: true,
            ..pen
        });
    }

    /// Sets the cursor's row of data apart, once it is drawn.
    pub fn band(&mut self, row: Rect) {
        let palette = self.palette;
        self.restyle(row, |pen| palette.in_band(pen));
    }

    /// Sets the selected row of a list apart, once it is drawn. That shows without colour too.
    pub fn select(&mut self, row: Rect) {
        self.band(row);
        if self.palette == Palette::Mono {
            self.restyle(row, |pen| Pen {
                is_reversed: true,
                is_dim: false,
                ..pen
            });
        }
    }

    #[cfg(test)]
    pub fn text_of(&self, cell: &Cell) -> String {
        match cell.symbol {
            Symbol::Char(c) => c.into(),
            Symbol::Cluster(index) => self.clusters[index as usize].clone(),
            Symbol::Covered => String::new(),
        }
    }

    /// The frame as text, a row to a line.
    #[cfg(test)]
    pub fn text(&self) -> String {
        let row = |y: u16| {
            self.row(y)
                .iter()
                .map(|cell| self.text_of(cell))
                .collect::<String>()
        };
        (0..self.area.height)
            .map(|y| row(y).trim_end().to_owned() + "\n")
            .collect()
    }
}

/// The first grapheme of a safe `text`, and its width. Most are ASCII, which takes no table.
fn first_cluster(text: &str) -> Option<(&str, u16)> {
    if matches!(text.as_bytes(), [0..0x80] | [0..0x80, 0..0x80, ..]) {
        return Some((&text[..1], 1));
    }
    if let Ok(only) = text.parse::<char>() {
        return Some((text, only.width().unwrap_or(1) as u16));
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
