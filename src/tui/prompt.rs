//! One line of typed input at the foot of the screen.

use crossterm::event::Event;
use ratatui::layout::{Position, Rect};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use super::canvas::{Canvas, left_columns};
use super::keymap::key_name;
use crate::layout::{Line, Tone};

const LONGEST: usize = 1024;

pub struct Prompt {
    label: &'static str,
    /// What may be typed; it shows until something is.
    example: &'static str,
    input: Input,
    /// Earlier entries, the latest last, and which of them shows.
    history: Vec<String>,
    recalled: usize,
}

pub enum Reply {
    Editing,
    Cancelled,
    Entered(String),
}

impl Prompt {
    pub fn new(label: &'static str, example: &'static str) -> Self {
        Self {
            label,
            example,
            input: Input::default(),
            history: Vec::new(),
            recalled: 0,
        }
    }

    pub fn filled_with(self, text: String) -> Self {
        Self {
            input: Input::new(text),
            ..self
        }
    }

    /// The arrows then go through `history`, and back to what was being typed.
    pub fn recalling(self, history: &[String]) -> Self {
        Self {
            history: [history, &[String::new()]].concat(),
            recalled: history.len(),
            ..self
        }
    }

    fn recall(&mut self, step: isize) {
        let wanted = self
            .recalled
            .checked_add_signed(step)
            .filter(|&index| index < self.history.len());
        if let Some(index) = wanted {
            self.history[self.recalled] = self.text().into();
            self.recalled = index;
            self.input = Input::new(self.history[index].clone());
        }
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    pub fn handle(&mut self, event: &Event) -> Reply {
        match (event, key_name(event).as_deref()) {
            (_, Some("Esc")) => return Reply::Cancelled,
            (_, Some("Enter")) => return Reply::Entered(self.text().into()),
            (_, Some("↑")) => self.recall(-1),
            (_, Some("↓")) => self.recall(1),
            (Event::Paste(text), _) => text
                .trim_end_matches(['\r', '\n'])
                .chars()
                .take(LONGEST)
                .for_each(|c| _ = self.input.handle(InputRequest::InsertChar(c))),
            _ => _ = self.input.handle_event(event),
        }
        Reply::Editing
    }

    /// Draws it with a remark on how it reads what has been typed, as far as there is room.
    pub fn draw_with(&self, canvas: &mut Canvas, area: Rect, remark: &Line) {
        self.draw(canvas, area);
        if !self.text().is_empty() {
            let used = Line::plain(self.label).width() + Line::plain(self.text()).width() + 4;
            canvas.line(
                left_columns(area, used.min(u16::MAX.into()) as u16).1,
                remark,
            );
        }
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let label = Line::new(self.label, Tone::Accent).with(" ", Tone::Plain);
        let chars: Vec<char> = self.text().chars().collect();
        let shown = |range: std::ops::Range<usize>| Line::plain(String::from_iter(&chars[range]));
        let caret = self.input.cursor();
        let room = usize::from(area.width).saturating_sub(label.width() + 1);
        let start = (caret.saturating_sub(room)..caret)
            .find(|&start| shown(start..caret).width() <= room)
            .unwrap_or(caret);
        let x =
            area.x + (label.width() + shown(start..caret).width()).min(area.width.into()) as u16;
        canvas.line(
            area,
            &label.then(if chars.is_empty() {
                Line::new(self.example, Tone::Faint)
            } else {
                shown(start..chars.len())
            }),
        );
        canvas.caret = Some(Position { x, y: area.y });
    }
}
