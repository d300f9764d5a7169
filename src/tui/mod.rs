//! The screens: the inspector, the playground and the lessons.
//!
//! Each goes key, then action, then new state, then drawing. Whole-file work runs on workers that stop when dropped.

mod background;
mod canvas;
mod editor;
mod files;
mod help;
mod inspector;
mod job;
mod keymap;
mod learn;
mod overlay;
mod painter;
mod palette;
mod playground;
mod prompt;
mod terminal;

use std::io;
use std::process::Command;
use std::time::{Duration, Instant};

use canvas::Canvas;
use crossterm::event::Event;
pub use files::Subjects;
use inspector::Inspector;
pub use inspector::Subject;
pub use learn::Start;
use palette::Palette;
use ratatui::layout::Size;
use terminal::{Input, Terminal};

use crate::scan::Target;
use crate::teach::Progress;
use crate::teach::lessons::Lessons;

/// How often a screen is looked after while it has work going on, and while it has none.
const BUSY: Duration = Duration::from_millis(20);
const IDLE: Duration = Duration::from_millis(250);
/// Looking after a screen waits this long after a key, so that the key's frame comes first.
const AFTER_A_KEY: Duration = Duration::from_millis(3);

trait Screen {
    fn handle(&mut self, event: &Event) -> Option<Request>;

    fn draw(&mut self, canvas: &mut Canvas);

    /// Takes in what has happened in the background, and says whether more is to come.
    fn tick(&mut self) -> bool {
        false
    }

    /// Whether it is drawn over the screen below it.
    fn is_overlay(&self) -> bool {
        false
    }

    /// Whether the program may end. If not, the screen is now asking the user.
    fn may_quit(&mut self) -> bool {
        true
    }

    /// Shows why what it asked for has failed.
    fn report(&mut self, _failure: String) {}

    /// The screen above it has closed.
    fn resume(&mut self) {}
}

/// What a screen asks of the program.
enum Request {
    Open(Box<dyn Screen>),
    /// Go back to the screen below, or end if there is none.
    Close,
    Quit,
    Copy(String),
    /// Lend the terminal to the user's editor.
    Edit(Box<Command>),
}

/// The open screens, of which the last gets the keys.
struct Stack(Vec<Box<dyn Screen>>);

impl Stack {
    /// Gives what the event asks of the terminal, if anything.
    fn handle(&mut self, event: &Event) -> Option<Request> {
        match self.0.last_mut()?.handle(event)? {
            Request::Open(screen) => self.0.push(screen),
            Request::Close => {
                self.0.pop();
                self.0.last_mut()?.resume();
            }
            Request::Quit => self.0.clear(),
            other => return Some(other),
        }
        None
    }

    /// Closes every screen, down to one that has work to lose.
    fn interrupt(&mut self) {
        while self.0.pop_if(|screen| screen.may_quit()).is_some() {}
    }

    fn draw(&mut self, size: Size, palette: Palette) -> Option<Canvas> {
        let lowest = self.0.iter().rposition(|screen| !screen.is_overlay())?;
        let mut canvas = Canvas::new(size, palette);
        for screen in &mut self.0[lowest..] {
            screen.draw(&mut canvas);
        }
        Some(canvas)
    }

    fn tick(&mut self) -> bool {
        let mut is_busy = false;
        for screen in &mut self.0 {
            is_busy |= screen.tick();
        }
        is_busy
    }
}

pub fn inspect(subject: Subject, at: Option<Target>, has_colour: bool) -> io::Result<()> {
    run(Box::new(Inspector::open(subject, at)?), has_colour)
}

pub fn browse(
    title: String,
    subjects: Subjects,
    threads: usize,
    has_colour: bool,
) -> io::Result<()> {
    run(
        Box::new(files::FileList::open(title, subjects, threads)),
        has_colour,
    )
}

pub fn learn(
    lessons: Lessons,
    progress: Progress,
    start: Start,
    has_colour: bool,
) -> io::Result<()> {
    run(
        Box::new(learn::Course::open(lessons, progress, start)),
        has_colour,
    )
}

pub fn play(has_colour: bool) -> io::Result<()> {
    run(Box::new(playground::Playground::default()), has_colour)
}

fn run(first: Box<dyn Screen>, has_colour: bool) -> io::Result<()> {
    let mut terminal = Terminal::open(has_colour)?;
    let mut stack = Stack(vec![first]);
    // The first frame comes before any background work starts.
    let mut patience = Duration::ZERO;
    let mut ticked = Instant::now();
    while let Some(canvas) = stack.draw(terminal.size()?, terminal.palette()) {
        terminal.show(canvas)?;
        let inputs = terminal.inputs(patience);
        let was_idle = inputs.is_empty();
        for input in inputs {
            match input {
                Input::Event(event) => serve(stack.handle(&event), &mut stack, &mut terminal)?,
                Input::Background(colour) => {
                    terminal.palette = Some(Palette::for_background(colour))
                }
                Input::Suspend => terminal.suspend()?,
                Input::Interrupt => stack.interrupt(),
                Input::End(signal) => return terminal.end(signal),
            }
        }
        patience = AFTER_A_KEY;
        if was_idle || ticked.elapsed() > IDLE {
            patience = if stack.tick() { BUSY } else { IDLE };
            ticked = Instant::now();
        }
    }
    Ok(())
}

fn serve(request: Option<Request>, stack: &mut Stack, terminal: &mut Terminal) -> io::Result<()> {
    let failure = match request {
        Some(Request::Copy(text)) => return terminal.copy(&text),
        Some(Request::Edit(command)) => match terminal.lend_to(*command)? {
            Ok(status) if status.success() => return Ok(()),
            Ok(status) => format!("The editor ended with {status}. EDITOR names the one to use."),
            Err(error) => format!("The editor did not start: {error}"),
        },
        _ => return Ok(()),
    };
    if let Some(screen) = stack.0.last_mut() {
        screen.report(failure);
    }
    Ok(())
}

#[cfg(test)]
mod driver;
#[cfg(test)]
mod tests;
