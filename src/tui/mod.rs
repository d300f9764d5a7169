//! The screens: the inspector, the playground and the lessons.
//!
//! Each goes key, then action, then new state, then drawing. Whole-file work runs on workers that stop when dropped.

mod canvas;
mod help;
mod inspector;
mod job;
mod keymap;
mod learn;
mod painter;
mod playground;
mod prompt;
mod terminal;

use std::io;
use std::time::Duration;

use canvas::Canvas;
use crossterm::event::Event;
use inspector::Inspector;
pub use inspector::Subject;
pub use learn::lesson_titles;
use ratatui::layout::Size;
use terminal::{Input, Terminal};

use crate::diagnose::Policy;
use crate::scan::Target;

/// How often a screen is looked after while it has work going on, and while it has none.
const BUSY: Duration = Duration::from_millis(20);
const IDLE: Duration = Duration::from_millis(250);

trait Screen {
    fn handle(&mut self, event: &Event) -> Option<Request>;

    fn draw(&mut self, canvas: &mut Canvas);

    /// Takes in what has happened in the background, and says whether more is to come.
    fn tick(&mut self) -> bool {
        false
    }
}

/// What a screen asks of the program.
enum Request {
    Open(Box<dyn Screen>),
    /// Go back to the screen below, or end if there is none.
    Close,
    Copy(String),
}

/// The open screens, of which the last is shown.
struct Stack(Vec<Box<dyn Screen>>);

impl Stack {
    /// Gives the text to copy, if the event asks for that.
    fn handle(&mut self, event: &Event) -> Option<String> {
        match self.0.last_mut()?.handle(event)? {
            Request::Open(screen) => self.0.push(screen),
            Request::Close => drop(self.0.pop()),
            Request::Copy(text) => return Some(text),
        }
        None
    }

    fn draw(&mut self, size: Size, has_colour: bool) -> Option<Canvas> {
        let mut canvas = Canvas::new(size, has_colour);
        self.0
            .last_mut()
            .map(|screen| screen.draw(&mut canvas))
            .map(|()| canvas)
    }

    fn tick(&mut self) -> bool {
        self.0.last_mut().is_some_and(|screen| screen.tick())
    }
}

pub fn inspect(
    subject: Subject,
    policy: Policy,
    at: Option<Target>,
    has_colour: bool,
) -> io::Result<()> {
    run(Box::new(Inspector::open(subject, policy, at)?), has_colour)
}

/// `lesson` counts from 1.
pub fn learn(lesson: Option<usize>, has_colour: bool) -> io::Result<()> {
    run(Box::new(learn::Course::open(lesson)), has_colour)
}

fn run(first: Box<dyn Screen>, has_colour: bool) -> io::Result<()> {
    let mut terminal = Terminal::open()?;
    let mut stack = Stack(vec![first]);
    // The first frame comes before any background work starts.
    let mut patience = Duration::ZERO;
    while let Some(canvas) = stack.draw(terminal.size()?, has_colour) {
        terminal.show(canvas)?;
        for input in terminal.inputs(patience) {
            match input {
                Input::Event(event) => stack
                    .handle(&event)
                    .map_or(Ok(()), |text| terminal.copy(&text))?,
                Input::Suspend => terminal.suspend()?,
                Input::End(signal) => return terminal.end(signal),
            }
        }
        patience = if stack.tick() { BUSY } else { IDLE };
    }
    Ok(())
}

#[cfg(test)]
mod tests;
