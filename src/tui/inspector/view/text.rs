//! Lines as a reader sees them, wrapped, with hidden and malformed bytes as marks. The cursor's row is unfolded.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use ratatui::layout::{Position, Rect};

use super::unfolded::Unfolded;
use super::{Highlights, Margins, View, Viewport};
use crate::decode::Sequence;
use crate::layout::{Glyph, Line, Tone};
use crate::scan::{Reader, graphemes};
use crate::tui::canvas::{Canvas, left_columns, top_rows};
use crate::tui::inspector::document::Document;
use crate::unicode::safe::{self, Shown};

/// A line is also broken at each multiple of this that has no line ending in as many bytes before it. So a row can
/// be found from any offset without reading back to the start of a huge line.
const STRIDE: u64 = 2048;
pub const GUTTER: u16 = 8;
const STRETCHES_KEPT: usize = 256;

#[derive(Default)]
pub struct TextView {
    text_width: u16,
    unfolded: Unfolded,
    recent: RefCell<Vec<Rc<Stretch>>>,
}

/// A line, or part of a long one, laid out in rows.
struct Stretch {
    offsets: Range<u64>,
    starts_line: bool,
    rows: Vec<Vec<Cluster>>,
}

struct Cluster {
    offsets: Range<u64>,
    look: Look,
    tone: Tone,
    x: u16,
}

enum Look {
    /// One character that shows as itself, which most are. It takes no memory of its own.
    Glyph(Glyph),
    Text(Line),
    /// Malformed bytes, each as a mark.
    Bytes(Box<[u8]>),
}

impl Look {
    fn of(parts: &[Sequence]) -> (Self, Tone) {
        if let [only] = parts
            && let Some(c) = only.char()
        {
            let glyph = Glyph::of_char(c);
            let tone = if c == ' ' {
                Tone::Plain
            } else {
                Tone::of_glyph(only)
            };
            let is_itself =
                glyph.as_str() == c.encode_utf8(&mut [0; 4]) && only.chars().count() == 1;
            if c.is_ascii() || is_itself && tone == Tone::Continuation {
                return (Self::Glyph(glyph), tone);
            }
        }
        if parts[0].malformation().is_some() {
            return (Self::Bytes(parts[0].bytes().into()), Tone::Error);
        }
        let text: String = parts.iter().flat_map(Sequence::chars).collect();
        let (shown, tone) = match safe::cluster(&text) {
            _ if text.is_empty() => (Line::plain(Glyph::of(&parts[0]).as_str()), Tone::Hidden),
            Shown::Plain(plain) => (Line::plain(plain), Tone::Continuation),
            Shown::Marked(marked) => (
                Line::plain(marked),
                if text.is_ascii() {
                    Tone::Blank
                } else {
                    Tone::Hidden
                },
            ),
        };
        (Self::Text(shown), tone)
    }

    fn width(&self) -> usize {
        match self {
            Self::Glyph(glyph) => glyph.width.into(),
            Self::Text(text) => text.width(),
            Self::Bytes(bytes) => usize::from(Canvas::BYTE_MARK_WIDTH) * bytes.len(),
        }
    }
}

fn offsets_of(row: &[Cluster]) -> Option<Range<u64>> {
    Some(row.first()?.offsets.start..row.last()?.offsets.end)
}

impl TextView {
    fn stretch(&self, reader: &Reader, offset: u64) -> Rc<Stretch> {
        if let Some(known) = self
            .recent
            .borrow()
            .iter()
            .rfind(|known| known.offsets.contains(&offset))
        {
            return Rc::clone(known);
        }
        let forced_break = |multiple: u64| {
            let is_forced = multiple > 0
                && multiple < reader.size()
                && reader.line_start(multiple - STRIDE..multiple).is_none();
            is_forced
                .then(|| {
                    reader
                        .grapheme_at(multiple)
                        .first()
                        .map(|first| first.offset)
                })
                .flatten()
        };
        let floor = offset - offset % STRIDE;
        let line_start = reader
            .line_start(floor.saturating_sub(STRIDE)..offset)
            .or((floor == 0).then_some(0));
        let line_end = reader
            .line_end(offset..floor + 3 * STRIDE)
            .unwrap_or(reader.size().min(floor + 3 * STRIDE));
        let multiples = [floor, floor + STRIDE, floor + 2 * STRIDE]
            .into_iter()
            .filter(|multiple| {
                (line_start.map_or(0, |start| start + STRIDE)..line_end + 8).contains(multiple)
            });
        let breaks: Vec<u64> = multiples.filter_map(forced_break).collect();
        let start = breaks
            .iter()
            .copied()
            .filter(|&at| at <= offset)
            .chain(line_start)
            .max()
            .unwrap_or(floor);
        let end = breaks
            .iter()
            .copied()
            .filter(|&at| at > offset)
            .chain([line_end])
            .min()
            .unwrap_or(line_end);
        let stretch = Rc::new(Stretch {
            offsets: start..end,
            starts_line: Some(start) == line_start,
            rows: self.wrap(&reader.sequences(start..end)),
        });
        let mut recent = self.recent.borrow_mut();
        let excess = recent.len().saturating_sub(STRETCHES_KEPT);
        recent.drain(..excess);
        recent.push(Rc::clone(&stretch));
        stretch
    }

    fn wrap(&self, sequences: &[Sequence]) -> Vec<Vec<Cluster>> {
        let mut rows = Vec::new();
        let mut row = Vec::new();
        let mut x = 0;
        for parts in graphemes(sequences)
            .into_iter()
            .filter(|parts| !parts.is_empty())
        {
            let (look, tone) = Look::of(parts);
            let width = look.width().min(self.text_width.into()) as u16;
            if x + width > self.text_width {
                rows.push(std::mem::take(&mut row));
                x = 0;
            }
            row.push(Cluster {
                offsets: parts[0].offset..parts[parts.len() - 1].end(),
                look,
                tone,
                x,
            });
            x += width;
        }
        rows.push(row);
        rows
    }

    /// Calls `use_row` on the row that holds `offset`, and on whether that starts a line.
    fn with_row<T>(
        &self,
        reader: &Reader,
        offset: u64,
        use_row: impl FnOnce(&[Cluster], bool) -> T,
    ) -> T {
        let stretch = self.stretch(reader, offset);
        let index = stretch
            .rows
            .iter()
            .position(|row| offsets_of(row).is_some_and(|offsets| offsets.contains(&offset)));
        use_row(
            index.map_or(&[], |index| &stretch.rows[index]),
            index == Some(0) && stretch.starts_line,
        )
    }

    pub fn forget(&mut self) {
        self.recent.get_mut().clear();
    }

    fn draw_row(canvas: &mut Canvas, area: Rect, row: &[Cluster], highlights: &Highlights) {
        for cluster in row {
            let rest = left_columns(area, cluster.x).1;
            let (tone, emphasis) = highlights.style(cluster.offsets.clone(), cluster.tone);
            let tone = if tone == Tone::Continuation {
                Tone::Plain
            } else {
                tone
            };
            match &cluster.look {
                Look::Glyph(glyph) if u16::from(glyph.width) <= rest.width => {
                    canvas.glyph(rest.as_position(), *glyph, tone, emphasis)
                }
                Look::Glyph(_) => {}
                Look::Text(text) => canvas.line_as(rest, text, Some((tone, emphasis))),
                Look::Bytes(bytes) => canvas.byte_marks(rest, bytes, tone, emphasis),
            }
        }
    }
}

impl View for TextView {
    fn fit(&mut self, document: &Document, width: u16, cursor: u64) -> Margins {
        let text_width = width.saturating_sub(GUTTER).max(1);
        if std::mem::replace(&mut self.text_width, text_width) != text_width {
            self.forget();
        }
        let reader = &document.reader;
        if cursor >= reader.size() {
            return Margins::default();
        }
        self.unfolded = Unfolded::new(
            reader,
            self.stretch(reader, cursor).offsets.clone(),
            cursor,
            text_width,
        );
        Margins {
            heading: 0,
            under_cursor: self.unfolded.height(),
        }
    }

    fn row(&self, document: &Document, offset: u64) -> Range<u64> {
        self.with_row(&document.reader, offset, |row, _| offsets_of(row))
            .unwrap_or(offset..offset + 1)
    }

    fn align(&self, document: &Document, offset: u64, _: Range<u64>, to: Range<u64>) -> u64 {
        let reader = &document.reader;
        let x = self.with_row(reader, offset, |row, _| {
            row.iter()
                .rfind(|cluster| cluster.offsets.start <= offset)
                .map_or(0, |cluster| cluster.x)
        });
        self.with_row(reader, to.start, |row, _| {
            row.iter()
                .rfind(|cluster| cluster.x <= x)
                .map_or(to.start, |cluster| cluster.offsets.start)
        })
    }

    fn draw(
        &mut self,
        canvas: &mut Canvas,
        document: &Document,
        viewport: &mut Viewport,
        highlights: &Highlights,
    ) {
        let mut line = document
            .place(viewport.top)
            .map(|place| place.line - u64::from(place.column == 1));
        let mut rest = viewport.area;
        for offsets in &viewport.rows {
            let area;
            (area, rest) = top_rows(rest, 1);
            let is_current = offsets.contains(&highlights.cursor);
            self.with_row(&document.reader, offsets.start, |row, starts_line| {
                line = line.map(|line| line + u64::from(starts_line));
                let number = match line.filter(|_| starts_line) {
                    None => String::new(),
                    Some(line @ ..10_000_000) => format!("{line:>7}"),
                    // Of a number too long for the gutter, the last digits tell the rows apart.
                    Some(line) => format!("…{:06}", line % 1_000_000),
                };
                canvas.line(
                    area,
                    &Line::new(
                        number,
                        if is_current {
                            Tone::Strong
                        } else {
                            Tone::Faint
                        },
                    ),
                );
                let text = left_columns(area, GUTTER).1;
                Self::draw_row(canvas, text, row, highlights);
                let target = |cluster: &Cluster| {
                    (
                        Position::new(text.x + cluster.x, text.y),
                        cluster.offsets.start,
                    )
                };
                viewport.targets.extend(row.iter().map(target));
            });
            if is_current {
                canvas.band(area);
                let under;
                (under, rest) = top_rows(rest, viewport.under_cursor);
                self.unfolded
                    .draw(canvas, under, highlights, &mut viewport.targets);
            }
        }
    }
}
