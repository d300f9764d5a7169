//! Lines as a reader sees them, wrapped, with hidden and malformed bytes as marks and the cursor's bytes beside.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use ratatui::layout::{Position, Rect};

use super::{Highlights, View, Viewport};
use crate::decode::Sequence;
use crate::layout::{Emphasis, Glyph, Line, Tone, chars};
use crate::scan::{Reader, graphemes};
use crate::tui::canvas::Canvas;
use crate::tui::inspector::document::Document;
use crate::unicode::grapheme;
use crate::unicode::safe::{self, Shown};

/// A line is also broken at each multiple of this that has no line ending in as many bytes before it. So a row can
/// be found from any offset without reading back to the start of a huge line.
const STRIDE: u64 = 2048;
const GUTTER: u16 = 8;
const BYTES_WIDTH: u16 = 14;
const STRETCHES_KEPT: usize = 256;

#[derive(Default)]
pub struct TextView {
    text_width: u16,
    has_bytes: bool,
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
    shown: String,
    tone: Tone,
    x: u16,
}

fn offsets_of(row: &[Cluster]) -> Option<Range<u64>> {
    Some(row.first()?.offsets.start..row.last()?.offsets.end)
}

fn show(parts: &[Sequence]) -> (String, Tone) {
    let text: String = parts.iter().flat_map(Sequence::chars).collect();
    match safe::cluster(&text) {
        _ if parts[0].malformation().is_some() => (
            parts[0]
                .bytes()
                .iter()
                .copied()
                .map(safe::byte_mark)
                .collect(),
            Tone::Error,
        ),
        _ if text.is_empty() => (Glyph::of(&parts[0]).as_str().into(), Tone::Hidden),
        Shown::Plain(plain) => (
            plain.into(),
            if plain.is_ascii() {
                Tone::Plain
            } else {
                Tone::Continuation
            },
        ),
        Shown::Marked(marked) => (
            marked,
            if text.is_ascii() {
                Tone::Blank
            } else {
                Tone::Hidden
            },
        ),
    }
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
            let (shown, tone) = show(parts);
            let width = grapheme::width(&shown).min(self.text_width.into()) as u16;
            if x + width > self.text_width {
                rows.push(std::mem::take(&mut row));
                x = 0;
            }
            row.push(Cluster {
                offsets: parts[0].offset..parts[parts.len() - 1].end(),
                shown,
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

    fn draw_bytes(canvas: &mut Canvas, area: Rect, reader: &Reader, highlights: &Highlights) {
        let mut lines = vec![Line::new("bytes here", Tone::Faint)];
        for part in reader
            .grapheme_at(highlights.cursor)
            .iter()
            .take(area.height.into())
        {
            lines.push(chars::bytes(part, " ").emphasized(
                if part.range().contains(&highlights.cursor) {
                    Emphasis::Selected
                } else {
                    Emphasis::None
                },
            ));
        }
        lines.resize(area.height.into(), Line::default());
        canvas.lines(
            area,
            &lines
                .into_iter()
                .map(|line| Line::new("│ ", Tone::Faint).then(line))
                .collect::<Vec<_>>(),
        );
    }
}

impl View for TextView {
    fn name(&self) -> &'static str {
        "text view"
    }

    fn fit(&mut self, width: u16, _: u64) {
        self.has_bytes = width >= 60;
        let text_width = width
            .saturating_sub(GUTTER + if self.has_bytes { BYTES_WIDTH + 1 } else { 0 })
            .max(1);
        if std::mem::replace(&mut self.text_width, text_width) != text_width {
            self.forget();
        }
    }

    fn forget(&mut self) {
        self.recent.get_mut().clear();
    }

    fn row(&self, reader: &Reader, offset: u64) -> Range<u64> {
        self.with_row(reader, offset, |row, _| offsets_of(row))
            .unwrap_or(offset..offset + 1)
    }

    fn align(&self, reader: &Reader, offset: u64, _: Range<u64>, to: Range<u64>) -> u64 {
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
        &self,
        canvas: &mut Canvas,
        document: &Document,
        viewport: &mut Viewport,
        highlights: &Highlights,
    ) {
        let mut line = document
            .place(viewport.top)
            .map(|place| place.line - u64::from(place.column == 1));
        for (offsets, area) in viewport.rows.iter().zip(viewport.area.rows()) {
            self.with_row(&document.reader, offsets.start, |row, starts_line| {
                line = line.map(|line| line + u64::from(starts_line));
                // Of a number too long for the gutter, the last digits tell the rows apart.
                let numbered = if starts_line { line } else { None };
                let number = numbered.map_or(String::new(), |line| {
                    if line < 10_000_000 {
                        line.to_string()
                    } else {
                        format!("…{:06}", line % 1_000_000)
                    }
                });
                canvas.line(
                    area,
                    &Line::new(
                        format!("{number:>7}"),
                        if offsets.contains(&highlights.cursor) {
                            Tone::Strong
                        } else {
                            Tone::Faint
                        },
                    ),
                );
                for cluster in row {
                    let at = Position {
                        x: area.x + GUTTER + cluster.x,
                        y: area.y,
                    };
                    let (tone, emphasis) = highlights.style(cluster.offsets.clone(), cluster.tone);
                    let tone = if tone == Tone::Continuation {
                        Tone::Plain
                    } else {
                        tone
                    };
                    match cluster.shown.is_ascii() {
                        true if at.x < area.right() => {
                            canvas.ascii(at, cluster.shown.as_bytes(), tone, emphasis)
                        }
                        _ => canvas.line(
                            Rect {
                                x: at.x,
                                width: self.text_width - cluster.x,
                                ..area
                            }
                            .intersection(area),
                            &Line::new(&cluster.shown, tone).emphasized(emphasis),
                        ),
                    }
                    viewport.targets.push((at, cluster.offsets.start));
                }
            });
        }
        if self.has_bytes {
            Self::draw_bytes(
                canvas,
                Rect {
                    x: viewport.area.right() - BYTES_WIDTH,
                    width: BYTES_WIDTH,
                    ..viewport.area
                },
                &document.reader,
                highlights,
            );
        }
    }
}
