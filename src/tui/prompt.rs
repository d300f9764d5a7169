//! One line of typed input at the foot of the screen.

use crossterm::event::Event;
use ratatui::layout::{Position, Rect};
use tui_input::backend::crossterm::EventHandler;
use tui_input::{Input, InputRequest};

use super::canvas::Canvas;
use super::keymap::key_name;
use crate::layout::{Line, Tone};

const LONGEST: usize = 1024;

pub struct Prompt {
    label: &'static str,
    /// What may be typed; it shows until something is.
    example: &'static str,
    input: Input,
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
        }
    }

    pub fn filled_with(self, text: String) -> Self {
        Self {
            input: Input::new(text),
            ..self
        }
    }

    pub fn text(&self) -> &str {
        self.input.value()
    }

    pub fn handle(&mut self, event: &Event) -> Reply {
        match (event, key_name(event).as_deref()) {
            (_, Some("Esc")) => return Reply::Cancelled,
            (_, Some("Enter")) => return Reply::Entered(self.text().into()),
            (Event::Paste(text), _) => text
                .trim_end_matches(['\r', '\n'])
                .chars()
                .take(LONGEST)
                .for_each(|c| _ = self.input.handle(InputRequest::InsertChar(c))),
            _ => _ = self.input.handle_event(event),
        }
        Reply::Editing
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
