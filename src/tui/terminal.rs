//! Takes the terminal over, and gives it back on every way out: quit, error, panic, signal and Ctrl-Z.

use std::io;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;
use std::{panic, thread};

use crossterm::clipboard::CopyToClipboard;
use crossterm::event::{
    self, DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
    Event, KeyCode, KeyModifiers, MouseEventKind,
};
use crossterm::terminal::{
    self, DisableLineWrap, EnableLineWrap, EnterAlternateScreen, LeaveAlternateScreen,
};
use crossterm::{cursor, execute, style::Print};
use ratatui::layout::Size;

use super::canvas::Canvas;
use super::keymap::key_name;
use super::painter::Painter;

/// ECMA-48's bidirectional support mode. Reset, it stops a terminal from reordering right-to-left text.
const KEEP_ORDER: &str = "\x1b[8l";
const REORDER: &str = "\x1b[8h";

pub enum Input {
    Event(Event),
    Suspend,
    /// Ctrl-C, the end of the terminal, or a signal that ends the program.
    End(Option<i32>),
}

pub struct Terminal {
    painter: Painter,
    inputs: Receiver<Input>,
}

fn take_over() -> io::Result<()> {
    terminal::enable_raw_mode()?;
    execute!(
        io::stdout(),
        EnterAlternateScreen,
        DisableLineWrap,
        Print(KEEP_ORDER),
        EnableMouseCapture,
        EnableBracketedPaste
    )
}

fn give_back() {
    // If the terminal is gone there is nothing to give back.
    let _ = execute!(
        io::stdout(),
        DisableBracketedPaste,
        DisableMouseCapture,
        Print(REORDER),
        EnableLineWrap,
        LeaveAlternateScreen,
        cursor::Show
    );
    let _ = terminal::disable_raw_mode();
}

impl Terminal {
    pub fn open() -> io::Result<Self> {
        let (sender, inputs) = mpsc::channel();
        #[cfg(unix)]
        forward_signals(sender.clone())?;
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            give_back();
            report(panic);
            std::process::exit(101);
        }));
        let terminal = Self {
            painter: Painter::default(),
            inputs,
        };
        take_over()?;
        thread::spawn(move || forward_events(&sender));
        Ok(terminal)
    }

    pub fn size(&self) -> io::Result<Size> {
        terminal::size().map(|(width, height)| Size { width, height })
    }

    pub fn show(&mut self, canvas: Canvas) -> io::Result<()> {
        self.painter.paint(canvas, &mut io::stdout().lock())
    }

    /// What has come in, after waiting up to `patience` for the first. Keys that pile up share one frame.
    pub fn inputs(&mut self, patience: Duration) -> Vec<Input> {
        let inputs: Vec<Input> = self
            .inputs
            .recv_timeout(patience)
            .into_iter()
            .chain(self.inputs.try_iter().take(64))
            .collect();
        if inputs
            .iter()
            .any(|input| matches!(input, Input::Event(Event::Resize(..))))
        {
            self.painter.forget();
        }
        inputs
    }

    pub fn copy(&mut self, text: &str) -> io::Result<()> {
        execute!(io::stdout(), CopyToClipboard::to_clipboard_from(text))
    }

    pub fn suspend(&mut self) -> io::Result<()> {
        give_back();
        #[cfg(unix)]
        signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
        self.painter.forget();
        take_over()
    }

    /// After a signal, the program dies of that signal, so that its parent can tell.
    pub fn end(self, signal: Option<i32>) -> io::Result<()> {
        drop(self);
        #[cfg(unix)]
        signal
            .map(signal_hook::low_level::emulate_default_handler)
            .transpose()?;
        #[cfg(not(unix))]
        let _ = signal;
        Ok(())
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        give_back();
    }
}

/// Does what the terminal does on Ctrl-Z outside raw mode. The shell waits until all of a pipeline has stopped, so the
/// signal goes to the whole group, and comes back here as [`Input::Suspend`].
fn suspend_job() {
    #[cfg(unix)]
    let _ = rustix::process::kill_current_process_group(rustix::process::Signal::TSTP);
}

/// Windows reports AltGr as Control and Alt, beside the character that it typed.
fn with_alt_gr_as_typed(mut event: Event) -> Event {
    let alt_gr = KeyModifiers::CONTROL | KeyModifiers::ALT;
    if let Event::Key(key) = &mut event
        && key.modifiers.contains(alt_gr)
        && matches!(key.code, KeyCode::Char(c) if !c.is_ascii_alphabetic())
    {
        key.modifiers.remove(alt_gr);
    }
    event
}

fn forward_events(sender: &Sender<Input>) {
    loop {
        let input = match event::read().map(with_alt_gr_as_typed) {
            Ok(Event::Mouse(mouse)) if mouse.kind == MouseEventKind::Moved => continue,
            Ok(event) => match key_name(&event).as_deref() {
                Some("Ctrl-c") => Input::End(None),
                Some("Ctrl-z") => {
                    suspend_job();
                    continue;
                }
                _ => Input::Event(event),
            },
            Err(_) => Input::End(None),
        };
        let is_last = matches!(input, Input::End(_));
        if sender.send(input).is_err() || is_last {
            return;
        }
    }
}

#[cfg(unix)]
fn forward_signals(sender: Sender<Input>) -> io::Result<()> {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP};
    let mut signals =
        signal_hook::iterator::Signals::new([SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGTSTP])?;
    let input = |signal| {
        if signal == SIGTSTP {
            Input::Suspend
        } else {
            Input::End(Some(signal))
        }
    };
    thread::spawn(move || {
        signals
            .forever()
            .try_for_each(|signal| sender.send(input(signal)))
            .is_ok()
    });
    Ok(())
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyEvent;

    use super::*;

    #[test]
    fn alt_gr_types_its_character() {
        let name = |c, modifiers| {
            let event = Event::Key(KeyEvent::new(KeyCode::Char(c), modifiers));
            key_name(&with_alt_gr_as_typed(event)).unwrap()
        };
        assert_eq!(name(']', KeyModifiers::CONTROL | KeyModifiers::ALT), "]");
        assert_eq!(name('f', KeyModifiers::CONTROL), "Ctrl-f");
    }
}
