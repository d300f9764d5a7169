//! A question that must be answered before work is lost.

use crossterm::event::Event;

use super::{Outcome, Panel};
use crate::layout::{Line, Tone};
use crate::rewrite::Plan;
use crate::tui::canvas::Canvas;
use crate::tui::inspector::document::Document;
use crate::tui::inspector::subject::Disk;
use crate::tui::keymap::key_name;
use crate::tui::overlay;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Answer {
    Close,
    Quit,
    AskWhere,
    AskWhereRepaired,
    Reload,
    TakeInGrowth,
    KeepStale,
}

struct Question {
    title: &'static str,
    text: &'static str,
    /// The keys, space-separated; their answer, or `None` to go back; and that in words.
    choices: Vec<(&'static str, Option<Answer>, &'static str)>,
}

/// `way` is how the user wants to leave.
pub fn unwritten(way: Answer) -> Box<dyn Panel> {
    Box::new(Question {
        title: "Quit without writing?",
        text: "There are unsaved changes, which leaving would lose.",
        choices: vec![
            ("W w", Some(Answer::AskWhere), "write them"),
            ("y", Some(way), "leave, and lose them"),
            ("n Esc", None, "stay"),
        ],
    })
}

pub fn changed_on_disk(disk: Disk) -> Box<dyn Panel> {
    let reload = ("y r", Some(Answer::Reload), "reload it, and lose the edits");
    Box::new(match disk {
        Disk::Grew => Question {
            title: "The file has changed on disk",
            text: "It has grown at its end, and there are unsaved edits to what came before.",
            choices: vec![
                (
                    "n Esc",
                    Some(Answer::TakeInGrowth),
                    "keep the edits, and take in whatever is added",
                ),
                reload,
            ],
        },
        _ => Question {
            title: "The file has changed on disk",
            text: "The unsaved edits were made to what it held before, so they cannot be written.",
            choices: vec![
                reload,
                (
                    "n Esc",
                    Some(Answer::KeepStale),
                    "keep them on screen for now",
                ),
            ],
        },
    })
}

impl Panel for Question {
    fn handle(&mut self, event: &Event, _: &Document, _: &Plan) -> Option<Outcome> {
        let pressed = key_name(event)?;
        let (_, answer, _) = self
            .choices
            .iter()
            .find(|(keys, ..)| keys.split(' ').any(|key| key == pressed))?;
        Some(answer.map_or(Outcome::Close, Outcome::Answer))
    }

    fn draw(&mut self, canvas: &mut Canvas, _: &Document, _: &Plan) {
        let mut lines = Line::plain(self.text).wrapped(overlay::room(canvas).width.into(), 0);
        lines.push(Line::default());
        for (keys, _, words) in &self.choices {
            lines.push(
                Line::new(keys.split(' ').next().unwrap_or(keys), Tone::Accent)
                    .padded(3)
                    .with(words, Tone::Plain),
            );
        }
        let area = overlay::frame(canvas, Line::new(self.title, Tone::Warning), lines.len());
        canvas.lines(area, &lines);
        overlay::hints(canvas, &[]);
    }

    fn asks_to_leave(&self) -> bool {
        self.choices
            .iter()
            .any(|(_, answer, _)| matches!(answer, Some(Answer::Close | Answer::Quit)))
    }
}
