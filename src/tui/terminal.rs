//! Takes the terminal over, and gives it back on every way out: quit, error, panic, signal and Ctrl-Z.

use std::io;
use std::process::{Command, ExitStatus};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};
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

use super::background::{self, Heard, Listener};
use super::canvas::Canvas;
use super::keymap::key_name;
use super::painter::Painter;
use super::palette::Palette;

/// ECMA-48's bidirectional support mode. Reset, it stops a terminal from reordering right-to-left text.
const KEEP_ORDER: &str = "\x1b[8l";
const REORDER: &str = "\x1b[8h";

/// A terminal that has not told its background by now is taken not to.
const ANSWER_TIME: Duration = Duration::from_millis(150);
/// How often the thread that reads keys looks whether another program wants them.
const POLL: Duration = Duration::from_millis(100);

pub enum Input {
    Event(Event),
    Background([f32; 3]),
    Suspend,
    /// Ctrl-C.
    Interrupt,
    /// The end of the terminal, or a signal that ends the program.
    End(Option<i32>),
}

pub struct Terminal {
    painter: Painter,
    inputs: Receiver<Input>,
    keyboard: Arc<Keyboard>,
    /// `None` until the terminal has told its background.
    pub palette: Option<Palette>,
    opened: Instant,
}

/// Whoever holds the lock reads the keys.
#[derive(Default)]
struct Keyboard {
    lock: Mutex<()>,
    is_lent: AtomicBool,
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
    pub fn open(has_colour: bool) -> io::Result<Self> {
        let (sender, inputs) = mpsc::channel();
        #[cfg(unix)]
        forward_signals(sender.clone())?;
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if crate::container::is_guarded() {
                return;
            }
            give_back();
            report(panic);
            std::process::exit(101);
        }));
        let terminal = Self {
            painter: Painter::default(),
            inputs,
            keyboard: Arc::default(),
            palette: (!has_colour).then_some(Palette::Mono),
            opened: Instant::now(),
        };
        take_over()?;
        // The Linux console would show the question as text, and Windows does not pass the answer on as keys.
        let may_answer = cfg!(unix) && std::env::var_os("TERM").is_none_or(|name| name != "linux");
        if has_colour && may_answer {
            execute!(io::stdout(), Print(background::QUESTION))?;
        }
        let keyboard = Arc::clone(&terminal.keyboard);
        thread::spawn(move || forward_events(&sender, &keyboard));
        Ok(terminal)
    }

    pub fn palette(&self) -> Palette {
        let is_late = self.opened.elapsed() > ANSWER_TIME;
        self.palette.unwrap_or(if is_late {
            Palette::OnOwnGround
        } else {
            Palette::OnDark
        })
    }

    /// Runs a program that has the terminal to itself.
    pub fn lend_to(&mut self, mut command: Command) -> io::Result<io::Result<ExitStatus>> {
        let keyboard = Arc::clone(&self.keyboard);
        keyboard.is_lent.store(true, Ordering::Relaxed);
        let keys = keyboard.lock.lock().unwrap_or_else(PoisonError::into_inner);
        give_back();
        let status = command.spawn().and_then(|mut child| {
            loop {
                if let Some(status) = child.try_wait()? {
                    return Ok(status);
                }
                // Its Ctrl-Z and Ctrl-C reach all of the job. The first stops this program too, and the second is not for it.
                match self.inputs.recv_timeout(Duration::from_millis(10)) {
                    Ok(Input::Suspend) => stop()?,
                    Ok(Input::End(signal)) if !is_from_a_key(signal) => die_of(signal)?,
                    _ => {}
                }
            }
        });
        self.painter.forget();
        take_over()?;
        keyboard.is_lent.store(false, Ordering::Relaxed);
        drop(keys);
        Ok(status)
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
        stop()?;
        self.painter.forget();
        take_over()
    }

    /// After a signal, the program dies of that signal, so that its parent can tell.
    pub fn end(self, signal: Option<i32>) -> io::Result<()> {
        drop(self);
        die_of(signal)
    }
}

fn stop() -> io::Result<()> {
    #[cfg(unix)]
    signal_hook::low_level::emulate_default_handler(signal_hook::consts::SIGTSTP)?;
    Ok(())
}

#[cfg_attr(not(unix), allow(unused_variables))]
fn die_of(signal: Option<i32>) -> io::Result<()> {
    #[cfg(unix)]
    signal
        .map(signal_hook::low_level::emulate_default_handler)
        .transpose()?;
    Ok(())
}

fn is_from_a_key(signal: Option<i32>) -> bool {
    #[cfg(unix)]
    return matches!(
        signal,
        Some(signal_hook::consts::SIGINT | signal_hook::consts::SIGQUIT)
    );
    #[cfg(not(unix))]
    return signal.is_some();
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

impl Keyboard {
    fn next_event(&self) -> io::Result<Event> {
        loop {
            if self.is_lent.load(Ordering::Relaxed) {
                thread::sleep(Duration::from_millis(10));
                continue;
            }
            let _keys = self.lock.lock().unwrap_or_else(PoisonError::into_inner);
            if event::poll(POLL)? {
                return event::read().map(with_alt_gr_as_typed);
            }
        }
    }
}

fn forward_events(sender: &Sender<Input>, keyboard: &Keyboard) {
    let mut listener = Listener::default();
    while let Ok(event) = keyboard.next_event() {
        let input = match (listener.hear(&event), key_name(&event).as_deref()) {
            (Heard::Part, _) => continue,
            (Heard::Answer(colour), _) => Input::Background(colour),
            (_, Some("Ctrl-c")) => Input::Interrupt,
            (_, Some("Ctrl-z")) => {
                suspend_job();
                continue;
            }
            _ if event
                .as_mouse_event()
                .is_some_and(|mouse| mouse.kind == MouseEventKind::Moved) =>
            {
                continue;
            }
            _ => Input::Event(event),
        };
        if sender.send(input).is_err() {
            return;
        }
    }
    let _ = sender.send(Input::End(None));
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
