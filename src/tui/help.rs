//! A page of text that scrolls: help, or a sequence's full card.

use crossterm::event::Event;

use super::canvas::Canvas;
use super::keymap::{BROWSE, Browse, key_name};
use super::overlay;
use super::{Request, Screen};
use crate::layout::{Line, Tone};

pub struct Help {
    title: String,
    /// Lays the text out for a width.
    content: Box<dyn Fn(usize) -> Vec<Line>>,
    scroll: Scroll,
}

#[derive(Default)]
pub struct Scroll {
    top: usize,
    /// How many places the top can have, and how many rows show, as last drawn.
    extent: (usize, usize),
}

impl Scroll {
    pub fn apply(&mut self, browse: Browse) {
        self.top = browse.apply(self.top, self.extent.0, self.extent.1);
    }

    /// Draws a titled page over the screen.
    pub fn draw(
        &mut self,
        canvas: &mut Canvas,
        title: Line,
        content: impl FnOnce(usize) -> Vec<Line>,
    ) {
        let lines = content(overlay::room(canvas).width.into());
        let body = overlay::frame(canvas, title, lines.len());
        let height = usize::from(body.height);
        self.extent = (lines.len().saturating_sub(height) + 1, height);
        self.top = self.top.min(self.extent.0 - 1);

        canvas.lines(body, &lines[self.top..]);
        let more = (self.top + height < lines.len()).then_some((Browse::Rows(1), "more"));
        let hints = BROWSE.hints(
            &more
                .into_iter()
                .chain([(Browse::Back, "back")])
                .collect::<Vec<_>>(),
        );
        overlay::hints(canvas, &hints);
    }
}

impl Help {
    pub fn open(
        title: impl Into<String>,
        content: impl Fn(usize) -> Vec<Line> + 'static,
    ) -> Request {
        Request::Open(Box::new(Self {
            title: title.into(),
            content: Box::new(content),
            scroll: Scroll::default(),
        }))
    }

    /// Help: `groups` in as many columns as fit.
    pub fn help(groups: Vec<Vec<Line>>) -> Request {
        Self::open("Help", move |width| in_columns(&groups, width))
    }
}

fn in_columns(groups: &[Vec<Line>], width: usize) -> Vec<Line> {
    let column_width = groups.iter().flatten().map(Line::width).max().unwrap_or(0) + 2;
    let mut columns = vec![Vec::new(); ((width + 2) / column_width).max(1)];
    for group in groups {
        if let Some(shortest) = columns.iter_mut().min_by_key(|column| column.len()) {
            shortest.extend(
                (!shortest.is_empty())
                    .then(Line::default)
                    .into_iter()
                    .chain(group.iter().cloned()),
            );
        }
    }
    let row = |index: usize| {
        let cells = columns
            .iter()
            .map(|column| column.get(index).cloned().unwrap_or_default());
        (0..)
            .zip(cells)
            .fold(Line::default(), |row, (number, cell)| {
                if cell.width() == 0 {
                    row
                } else {
                    row.padded(number * column_width).then(cell)
                }
            })
    };
    (0..columns.iter().map(Vec::len).max().unwrap_or(0))
        .map(row)
        .collect()
}

impl Screen for Help {
    fn handle(&mut self, event: &Event) -> Option<Request> {
        match Browse::of(event) {
            Some(Browse::Back | Browse::Choose) => return Some(Request::Close),
            Some(browse) => self.scroll.apply(browse),
            None => return (key_name(event)? == "?").then_some(Request::Close),
        }
        None
    }

    fn is_overlay(&self) -> bool {
        true
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        self.scroll
            .draw(canvas, Line::new(&self.title, Tone::Strong), &self.content);
    }
}
