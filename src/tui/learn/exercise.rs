//! One step of a lesson or the drill: a few sentences, live bytes, and a task.
//!
//! Where the answer is typed, every character goes to it and the bytes cannot change. Only where the task is to edit the
//! bytes are letters commands. So the task's own keys are never letters.

use crossterm::event::Event;
use ratatui::layout::Rect;

use crate::diagnose::Policy;
use crate::layout::{Line, Tone};
use crate::teach::lessons::{CASE, Pane, Step};
use crate::teach::working::Working;
use crate::tui::Request;
use crate::tui::canvas::{Canvas, inset, left_columns, top_rows};
use crate::tui::help::Help;
use crate::tui::inspector::{Inspector, Subject};
use crate::tui::keymap::{Hint, Keymap, footer, key_name};
use crate::tui::playground::{Bench, EDITS, Edit, Use};
use crate::tui::prompt::Prompt;

/// Prose is hard to read in longer lines than this.
const MEASURE: usize = 100;
const HANG: usize = 7;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Turn {
    Check,
    Help,
    Back,
    Inspect,
    Scroll(isize),
    Keys,
    Leave,
}

pub const TURNS: Keymap<Turn> = Keymap(&[(
    "The task",
    &[
        ("Enter", Turn::Check, "check, or go on"),
        ("Tab", Turn::Help, "a hint, then the answer"),
        ("Shift-Tab", Turn::Back, "the step before"),
        ("Ctrl-o", Turn::Inspect, "open the inspector"),
        ("PgDn", Turn::Scroll(1), "more of the page"),
        ("PgUp", Turn::Scroll(-1), "back up the page"),
        ("?", Turn::Keys, "this help"),
        ("Esc", Turn::Leave, "the menu"),
    ],
)]);

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Open,
    Hinted,
    Solved,
    Shown,
}

pub struct Exercise {
    step: Step,
    bench: Bench,
    /// What takes the place of the page once the answer is known.
    working: Option<Working>,
    typed: Prompt,
    state: State,
    feedback: Line,
    /// The first row of the page that shows, if the student has scrolled.
    top: Option<usize>,
    /// The first row and the number of rows, as last drawn.
    drawn: (usize, usize),
}

/// What the student did, for whoever keeps the score.
pub enum Move {
    Right,
    /// A wrong answer, or a call for help.
    Missed,
    Next,
    Back,
    Leave,
    Ask(Request),
}

impl Exercise {
    pub fn new(step: Step, working: Option<Working>) -> Self {
        let usage = if step.task.by_editing {
            Use::Editing
        } else {
            Use::Looking
        };
        let bench = match step.until_solved {
            Some(pane) => Bench::new(&[], step.encoding.0, Some(pane), usage),
            None => Bench::new(&step.bytes.0, step.encoding.0, step.pane, usage),
        };
        Self {
            typed: Self::prompt(&step),
            step,
            bench,
            working,
            state: State::Open,
            feedback: Line::default(),
            top: None,
            drawn: (0, 0),
        }
    }

    fn prompt(step: &Step) -> Prompt {
        Prompt::new("Answer", step.task.answer.value.example())
    }

    fn is_over(&self) -> bool {
        matches!(self.state, State::Solved | State::Shown)
    }

    fn takes_typing(&self) -> bool {
        !self.step.task.by_editing && !self.is_over()
    }

    fn finish(&mut self, state: State, opening: Line) {
        self.state = state;
        self.top = None;
        self.feedback = opening.then(self.step.task.praise.line(Tone::Plain));
        if self.step.until_solved.is_some() {
            self.bench = Bench::new(
                &self.step.bytes.0,
                self.step.encoding.0,
                self.step.pane,
                Use::Looking,
            );
            self.bench.show_every_step();
        }
    }

    fn check(&mut self) -> Option<Move> {
        let task = &self.step.task;
        let verdict = match self.typed.text().trim() {
            _ if task.by_editing => task.check_bytes(&self.bench.bytes),
            "" if self.step.opens_case => return self.inspect(),
            "" => {
                self.feedback = Line::new("Type the answer, and then press Enter.", Tone::Faint);
                return None;
            }
            given => task.check(given),
        };
        let Err(reply) = verdict else {
            self.finish(State::Solved, Line::new("Right. ", Tone::Good));
            return Some(Move::Right);
        };
        self.feedback = Line::new("Not yet. ", Tone::Warning).then(reply);
        self.typed = Self::prompt(&self.step);
        Some(Move::Missed)
    }

    fn help(&mut self) -> Move {
        match self
            .step
            .task
            .hint
            .as_ref()
            .filter(|_| self.state == State::Open)
        {
            Some(hint) => {
                self.feedback = Line::new("Hint: ", Tone::Accent).then(hint.line(Tone::Plain));
                self.state = State::Hinted;
            }
            None => {
                if let Some(bytes) = self.step.task.wanted_bytes() {
                    self.bench.change(bytes.into());
                }
                self.finish(
                    State::Shown,
                    Line::new(
                        format!("It is {}. ", self.step.task.answer.value),
                        Tone::Accent,
                    ),
                );
            }
        }
        Move::Missed
    }

    fn inspect(&mut self) -> Option<Move> {
        if self.bench.bytes.is_empty() && !self.step.opens_case {
            self.feedback = Line::new("There are no bytes on the screen to inspect.", Tone::Faint);
            return None;
        }
        let subject = if self.step.opens_case {
            Subject::built_in(
                "case.csv",
                CASE,
                "] visits each finding, and q goes back to the question.",
            )
        } else {
            Subject::built_in(
                "these bytes",
                &self.bench.bytes,
                "q goes back to the lesson.",
            )
        };
        let policy = Policy::default();
        let policy = if self.step.opens_case {
            policy
        } else {
            policy.encoding(self.step.encoding.0)
        };
        let inspector = Inspector::open(subject.read_with(policy), None).ok()?;
        Some(Move::Ask(Request::Open(Box::new(inspector))))
    }

    fn take_turn(&mut self, turn: Turn) -> Option<Move> {
        match turn {
            Turn::Check if self.is_over() => Some(Move::Next),
            Turn::Check => self.check(),
            Turn::Help if self.is_over() => None,
            Turn::Help => Some(self.help()),
            Turn::Back => Some(Move::Back),
            Turn::Inspect => self.inspect(),
            Turn::Scroll(pages) => {
                let (top, height) = self.drawn;
                self.top = Some(
                    top.saturating_add_signed(pages * height.saturating_sub(1).max(1) as isize),
                );
                None
            }
            Turn::Keys => {
                let edits = if self.step.task.by_editing {
                    EDITS.help()
                } else {
                    Vec::new()
                };
                Some(Move::Ask(Help::help([TURNS.help(), edits].concat())))
            }
            Turn::Leave => Some(Move::Leave),
        }
    }

    pub fn handle(&mut self, event: &Event) -> Option<Move> {
        let name = key_name(event);
        if name.is_none() && !event.is_paste() {
            return None;
        }
        let is_typing = self.takes_typing() && !self.typed.text().is_empty();
        if let Some(turn) = TURNS.action(event) {
            let is_text = self.bench.is_asking() || (is_typing && turn == Turn::Keys);
            if !is_text {
                return self.take_turn(turn);
            }
        }
        // With nothing typed, there is no caret for the arrows to move.
        let is_arrow = match name.as_deref() {
            Some("↑" | "↓") => true,
            Some("←" | "→") => !is_typing,
            _ => false,
        };
        if self.takes_typing() && !is_arrow {
            self.typed.handle(event);
            return None;
        }
        let before = self.bench.bytes.clone();
        if !self.bench.handle(event) && name.as_deref() == Some("q") {
            return Some(Move::Leave);
        }
        if self.bench.bytes != before {
            let reminder = if self.is_over() {
                ""
            } else {
                "Enter checks these bytes."
            };
            self.feedback = Line::new(reminder, Tone::Faint);
        }
        None
    }

    fn hints(&self) -> Vec<Hint> {
        let mut hints = match self.state {
            State::Solved | State::Shown => TURNS.hints(&[(Turn::Check, "go on")]),
            _ if self.step.opens_case && self.typed.text().is_empty() => {
                TURNS.hints(&[(Turn::Check, "open the case")])
            }
            _ => TURNS.hints(&[(Turn::Check, "check")]),
        };
        match self.state {
            State::Open if self.step.task.hint.is_some() => {
                hints.extend(TURNS.hints(&[(Turn::Help, "hint")]))
            }
            State::Open | State::Hinted => hints.extend(TURNS.hints(&[(Turn::Help, "answer")])),
            State::Solved | State::Shown => {}
        }
        hints.extend(self.bench.hints());
        if self.step.task.by_editing {
            hints.extend(EDITS.hints(&[(Edit::Undo, "undo")]));
        }
        if self.working.is_none() {
            hints.extend(TURNS.hints(&[(Turn::Back, "back")]));
        }
        hints.extend(TURNS.hints(&[(Turn::Keys, "help"), (Turn::Leave, "menu")]));
        hints
    }

    /// The prose and the bench, in `height` rows if they fit.
    fn page(&self, width: usize, height: usize) -> Vec<Line> {
        if let Some(working) = self.working.as_ref().filter(|_| self.is_over()) {
            return working.lines(width);
        }
        let mut lines = self
            .step
            .text
            .line(Tone::Plain)
            .wrapped(width.min(MEASURE), 0);
        // The working of a solved step needs the room more than the prose does, which then scrolls away.
        let is_worked = self.is_over()
            && self.step.until_solved.is_some()
            && matches!(
                self.step.pane,
                Some(Pane::Encode | Pane::Decode | Pane::Utf16)
            );
        let room = height.saturating_sub(if is_worked { 0 } else { lines.len() + 1 });
        let bench = self.bench.lines(width, room);
        if !bench.is_empty() && (bench.len() <= room || is_worked) {
            lines.push(Line::default());
        }
        lines.extend(bench);
        lines
    }

    pub fn draw(&mut self, canvas: &mut Canvas, body: Rect, foot: Rect) {
        let width = usize::from(inset(body).width);
        let measure = width.min(MEASURE);
        let task = Line::new("Task", Tone::Accent)
            .padded(HANG)
            .then(self.step.task.ask.line(Tone::Strong))
            .wrapped(measure, HANG);
        let feedback = if self.feedback.width() == 0 {
            Vec::new()
        } else {
            self.feedback.clone().indented(HANG).wrapped(measure, HANG)
        };
        // The page keeps its layout while feedback comes and goes.
        let asking = 1 + task.len() + usize::from(!self.step.task.by_editing);
        let spare = if body.height >= 22 { 2 } else { 0 };
        let page = self.page(
            width,
            usize::from(body.height).saturating_sub(asking + spare),
        );
        let below = 1 + task.len() + feedback.len() + usize::from(self.takes_typing());
        let height = usize::from(body.height)
            .saturating_sub(below)
            .min(page.len() + 1);
        let hidden = page.len().saturating_sub(height);
        // Feedback is about the bytes, so it pushes the prose away and not them.
        let top = self
            .top
            .unwrap_or(if feedback.is_empty() { 0 } else { hidden })
            .min(hidden);
        self.drawn = (top, height);

        let (upper, rest) = top_rows(body, height as u16);
        canvas.lines(inset(upper), &page[top..]);
        let (rule, rest) = top_rows(rest, 1);
        canvas.rule(rule, Line::default());
        let more = if top < hidden {
            " PgDn for more "
        } else if top > 0 {
            " PgUp for the text "
        } else {
            ""
        };
        canvas.line(
            left_columns(rule, rule.width.saturating_sub(more.len() as u16 + 1)).1,
            &Line::new(more, Tone::Accent),
        );
        let lines = [task, feedback].concat();
        let (told, rest) = top_rows(rest, lines.len() as u16);
        canvas.lines(inset(told), &lines);
        if self.takes_typing() && !rest.is_empty() {
            self.typed.draw(canvas, inset(rest));
        }
        self.bench.draw_footer(
            canvas,
            inset(foot),
            footer(&self.hints(), inset(foot).width.into()),
        );
    }
}
