//! One step of a lesson or the drill: a few sentences, live bytes, and a task.

use crossterm::event::Event;
use ratatui::layout::Rect;

use super::facts::render;
use super::lessons::{CASE, Step};
use crate::decode::Encoding;
use crate::layout::{Line, Tone};
use crate::tui::Request;
use crate::tui::canvas::{Canvas, inset, top_rows};
use crate::tui::help::Help;
use crate::tui::inspector::{Inspector, Subject};
use crate::tui::keymap::{Keymap, footer};
use crate::tui::playground::{Bench, EDITS, Edit, LEAVE, Leave};
use crate::tui::prompt::{Prompt, Reply};
use crate::unicode::escape::{hex, parse_hex};

/// Prose is hard to read in longer lines than this.
const MEASURE: usize = 100;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Answer,
    Reveal,
    Inspect,
}

pub const TURNS: Keymap<Turn> = Keymap(&[(
    "The task",
    &[
        ("Enter", Turn::Answer, "answer, or go on"),
        ("s", Turn::Reveal, "show the answer"),
        ("o", Turn::Inspect, "open the inspector"),
    ],
)]);

pub struct Exercise {
    step: Step,
    bench: Bench,
    prompt: Option<Prompt>,
    feedback: Line,
    is_solved: bool,
    pub took_help: bool,
}

pub enum Ending {
    Solved,
    Left,
    Request(Request),
}

impl Exercise {
    pub fn new(step: Step) -> Self {
        let encoding = step
            .encoding
            .as_deref()
            .and_then(|label| label.parse().ok())
            .unwrap_or(Encoding::UTF_8);
        let bench = Bench::new(
            &parse_hex(&step.bytes).unwrap_or_default(),
            encoding,
            step.pane,
        );
        Self {
            step,
            bench,
            prompt: None,
            feedback: Line::default(),
            is_solved: false,
            took_help: false,
        }
    }

    fn shows_bench(&self) -> bool {
        (self.is_solved || !self.step.is_blind) && !self.step.opens_case
    }

    fn check(&mut self, given: &str) {
        match self.step.task.check(given, self.bench.encoding) {
            Ok(()) => self.solve("Right. "),
            Err(hint) => {
                (self.feedback, self.took_help) = (
                    Line::new("Not yet. ", Tone::Warning).then(render(&hint, Tone::Plain)),
                    true,
                )
            }
        }
    }

    fn solve(&mut self, opening: &str) {
        self.feedback =
            Line::new(opening, Tone::Good).then(render(&self.step.task.praise, Tone::Plain));
        self.is_solved = true;
        if self.step.is_blind {
            self.bench.show_every_step();
        }
    }

    pub fn handle(&mut self, event: &Event) -> Option<Ending> {
        if let Some(mut prompt) = self.prompt.take() {
            match prompt.handle(event) {
                Reply::Editing => self.prompt = Some(prompt),
                Reply::Entered(given) if !given.trim().is_empty() => self.check(&given),
                _ => {}
            }
            return None;
        }
        if self.shows_bench() && self.bench.handle(event) {
            return None;
        }
        match TURNS.action(event) {
            Some(Turn::Answer) if self.is_solved => return Some(Ending::Solved),
            Some(Turn::Answer) if self.step.task.by_editing => self.check(&hex(&self.bench.bytes)),
            Some(Turn::Answer) => self.prompt = Some(Prompt::new("answer", "type it, then Enter")),
            Some(Turn::Reveal) => {
                self.took_help = true;
                self.solve(&format!("It is {}. ", self.step.task.right_answer()));
            }
            Some(Turn::Inspect) => {
                let subject = match self.step.opens_case {
                    true => Subject::built_in(
                        "case.csv",
                        CASE,
                        "Press ] to visit each finding, and q to go back to the question.",
                    ),
                    false => Subject::built_in(
                        "these bytes",
                        &self.bench.bytes,
                        "Press q to go back to the lesson.",
                    ),
                };
                return Inspector::open(subject, None)
                    .ok()
                    .map(|inspector| Ending::Request(Request::Open(Box::new(inspector))));
            }
            None if LEAVE.action(event)? == Leave::Back => return Some(Ending::Left),
            None => {
                return Some(Ending::Request(Help::help(
                    [TURNS.help(), EDITS.help(), LEAVE.help()].concat(),
                )));
            }
        }
        None
    }

    pub fn draw(&self, canvas: &mut Canvas, body: Rect, foot: Rect) {
        let width = usize::from(inset(body).width).min(MEASURE);
        let prose = render(&self.step.text, Tone::Plain).wrapped(width, 0);
        let task = Line::new("Task  ", Tone::Accent)
            .then(render(&self.step.task.ask, Tone::Strong))
            .wrapped(width, 6);
        let task = [task, self.feedback.clone().indented(6).wrapped(width, 6)].concat();
        let is_roomy = body.height >= 28;
        let (top, rest) = top_rows(body, prose.len() as u16 + 1);
        let (middle, bottom) = top_rows(
            rest,
            rest.height
                .saturating_sub(task.len().max(3) as u16 + 1)
                .min(if self.shows_bench() { 16 } else { 0 }),
        );
        canvas.lines(inset(top), &prose);
        self.bench.draw(canvas, middle, is_roomy);
        let (rule, bottom) = top_rows(bottom, 1);
        canvas.rule(rule, Line::default());
        canvas.lines(inset(bottom), &task);
        let hints = match () {
            () if self.is_solved => TURNS.hints(&[(Turn::Answer, "go on")]),
            () if self.step.opens_case => TURNS.hints(&[
                (Turn::Inspect, "open the case"),
                (Turn::Answer, "answer"),
                (Turn::Reveal, "show"),
            ]),
            () if self.step.task.by_editing => [
                TURNS.hints(&[(Turn::Answer, "check")]),
                self.bench.hints(),
                EDITS.hints(&[(Edit::Hex, "hex"), (Edit::Undo, "undo")]),
                TURNS.hints(&[(Turn::Reveal, "show")]),
            ]
            .concat(),
            () => [
                TURNS.hints(&[(Turn::Answer, "answer")]),
                if self.shows_bench() {
                    self.bench.hints()
                } else {
                    Vec::new()
                },
                TURNS.hints(&[(Turn::Reveal, "show")]),
            ]
            .concat(),
        };
        let hints = footer(
            &[
                hints,
                LEAVE.hints(&[(Leave::Back, "menu"), (Leave::Help, "help")]),
            ]
            .concat(),
            inset(foot).width.into(),
        );
        match &self.prompt {
            Some(prompt) => prompt.draw(canvas, inset(foot)),
            None => self.bench.draw_footer(canvas, inset(foot), hints),
        }
    }
}
