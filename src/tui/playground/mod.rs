//! The playground: a few bytes to change bit by bit, with everything about them updating at once.
//! It works on a copy, and never changes a file.

mod bench;
mod panes;
mod steps;

pub use bench::{Bench, EDITS, Edit};
use crossterm::event::Event;
pub use panes::Pane;

use super::canvas::{Canvas, header_body_footer, inset};
use super::help::Help;
use super::keymap::{Keymap, footer};
use super::{Request, Screen};
use crate::decode::{Encoding, Sequence, text_of};
use crate::layout::{Emphasis, Line, Tone};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Leave {
    Help,
    Back,
}

pub const LEAVE: Keymap<Leave> = Keymap(&[(
    "Leave",
    &[
        ("?", Leave::Help, "this help"),
        ("Esc q", Leave::Back, "back"),
    ],
)]);

pub struct Playground {
    bench: Bench,
}

impl Playground {
    pub fn new(bytes: &[u8]) -> Self {
        Self {
            bench: Bench::new(bytes, Encoding::UTF_8, Pane::Bits),
        }
    }

    /// A playground on these sequences. Text in another encoding comes as UTF-8, which is what it teaches.
    pub fn of(sequences: &[Sequence]) -> Self {
        Self::new(&text_of(sequences))
    }
}

impl Screen for Playground {
    fn handle(&mut self, event: &Event) -> Option<Request> {
        if self.bench.handle(event) {
            return None;
        }
        Some(match LEAVE.action(event)? {
            Leave::Help => Help::help([EDITS.help(), LEAVE.help()].concat()),
            Leave::Back => Request::Close,
        })
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let [head, body, foot] = header_body_footer(canvas.area());
        let tab = |pane: Pane| {
            Line::plain(format!(" {} ", pane.name())).emphasized(if pane == self.bench.pane {
                Emphasis::Selected
            } else {
                Emphasis::None
            })
        };
        canvas.line(
            inset(head),
            &Pane::ALL
                .into_iter()
                .map(tab)
                .fold(Line::new("Playground  ", Tone::Strong), Line::then),
        );
        self.bench
            .draw(canvas, super::canvas::top_rows(body, 1).1, true);
        let hints = [
            self.bench.hints(),
            EDITS.hints(&[
                (Edit::Pane(1), "pane"),
                (Edit::Type, "type"),
                (Edit::Hex, "hex"),
                (Edit::Undo, "undo"),
            ]),
            LEAVE.hints(&[(Leave::Back, "back"), (Leave::Help, "help")]),
        ];
        self.bench.draw_footer(
            canvas,
            inset(foot),
            footer(&hints.concat(), inset(foot).width.into()),
        );
    }
}
