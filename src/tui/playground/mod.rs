//! The playground: a few bytes to change bit by bit, with everything about them updating at once.
//! It works on a copy, and never changes a file.

mod bench;
mod panes;
mod strip;
mod tables;

pub use bench::{Bench, EDITS, Edit, Use};
use crossterm::event::Event;
pub use panes::TABS;

use super::canvas::{Canvas, header_body_footer, inset};
use super::help::Help;
use super::keymap::{Keymap, footer};
use super::{Request, Screen};
use crate::decode::{Encoding, Sequence, text_of};
use crate::layout::{Emphasis, Line, Tone};
use crate::teach::lessons::Pane;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Pane(isize),
    Help,
    Back,
}

const KEYS: Keymap<Action> = Keymap(&[(
    "The playground",
    &[
        ("Tab", Action::Pane(1), "next pane"),
        ("Shift-Tab", Action::Pane(-1), "previous pane"),
        ("?", Action::Help, "this help"),
        ("Esc q", Action::Back, "back"),
    ],
)]);

pub struct Playground {
    bench: Bench,
}

impl Default for Playground {
    fn default() -> Self {
        Self::new("Aé🐄".as_bytes())
    }
}

impl Playground {
    pub fn new(bytes: &[u8]) -> Self {
        Self {
            bench: Bench::new(bytes, Encoding::UTF_8, Some(Pane::Bits), Use::Editing),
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
        match KEYS.action(event)? {
            Action::Help => Some(Help::help([EDITS.help(), KEYS.help()].concat())),
            Action::Back => Some(Request::Close),
            Action::Pane(step) => {
                let shown = TABS
                    .iter()
                    .position(|(pane, _)| Some(*pane) == self.bench.pane)
                    .unwrap_or(0);
                self.bench.show_pane(
                    TABS[(shown as isize + step).rem_euclid(TABS.len() as isize) as usize].0,
                );
                None
            }
        }
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let [head, body, foot] = header_body_footer(canvas.area());
        let width = usize::from(inset(head).width);
        let tab = |(pane, name): (Pane, &str)| {
            let emphasis = if Some(pane) == self.bench.pane {
                Emphasis::Selected
            } else {
                Emphasis::None
            };
            Line::plain(name)
                .emphasized(emphasis)
                .with(" ", Tone::Plain)
        };
        let tabs = TABS.into_iter().map(tab).fold(Line::default(), Line::then);
        let titled = Line::new("Playground  ", Tone::Strong).then(tabs.clone());
        canvas.line(
            inset(head),
            if titled.width() <= width {
                &titled
            } else {
                &tabs
            },
        );
        let body = inset(super::canvas::top_rows(body, 1).1);
        canvas.lines(body, &self.bench.lines(width, body.height.into()));
        let hints = [
            KEYS.hints(&[(Action::Pane(1), "pane")]),
            self.bench.hints(),
            EDITS.hints(&[
                (Edit::Type, "type"),
                (Edit::Hex, "hex"),
                (Edit::Undo, "undo"),
            ]),
            KEYS.hints(&[(Action::Back, "back"), (Action::Help, "help")]),
        ];
        self.bench
            .draw_footer(canvas, inset(foot), footer(&hints.concat(), width));
    }
}
