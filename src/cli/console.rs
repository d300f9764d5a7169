//! Standard output for data and standard error for all else. Nothing from a file or a name can act on either.

use std::io::{self, BufWriter, IsTerminal, Write};

use anstream::AutoStream;
use clap::ColorChoice;
use serde::Serialize;

use super::Status;
use super::inert::{defuse, write_json};
use super::progress::Progress;
use crate::layout::{Line, Tone};
use crate::unicode::safe;

pub struct Console {
    pub out: BufWriter<Box<dyn Write + Send>>,
    pub is_terminal: bool,
    pub has_colour: bool,
    choice: ColorChoice,
    /// The status to end with if the reader of standard output goes away.
    pub status_if_cut_off: Status,
    pub progress: Progress,
}

fn is_dumb() -> bool {
    std::env::var_os("TERM").is_some_and(|name| name == "dumb")
}

fn wants_colour(choice: ColorChoice, by_default: anstream::ColorChoice) -> bool {
    match choice {
        ColorChoice::Always => true,
        ColorChoice::Never => false,
        // Where `CI` is set, anstream colours even a terminal that says it cannot show colour.
        ColorChoice::Auto if is_dumb() => {
            std::env::var_os("CLICOLOR_FORCE").is_some_and(|value| !value.is_empty())
                && by_default != anstream::ColorChoice::Never
        }
        ColorChoice::Auto => by_default != anstream::ColorChoice::Never,
    }
}

/// Standard output without the standard library's line buffering, which would search every write for line feeds.
fn unbuffered_stdout() -> Box<dyn Write + Send> {
    #[cfg(unix)]
    if let Ok(descriptor) = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned() {
        return Box::new(std::fs::File::from(descriptor));
    }
    Box::new(io::stdout())
}

impl Console {
    pub fn new(choice: ColorChoice) -> Self {
        // Asking also switches the console to reading escape sequences, which it does not do at first.
        #[cfg(windows)]
        crossterm::ansi_support::supports_ansi();
        Self {
            out: BufWriter::with_capacity(128 << 10, unbuffered_stdout()),
            is_terminal: io::stdout().is_terminal(),
            has_colour: wants_colour(choice, AutoStream::choice(&io::stdout())),
            choice,
            status_if_cut_off: Status::Fine,
            progress: Progress::default(),
        }
    }

    /// Whether the output is a terminal that can move its cursor.
    pub fn has_screen(&self) -> bool {
        self.is_terminal && !is_dumb()
    }

    /// The width to fit text to.
    pub fn width(&self) -> usize {
        let columns = self
            .is_terminal
            .then(crossterm::terminal::size)
            .and_then(Result::ok);
        columns.map_or(100, |(columns, _)| usize::from(columns).max(40))
    }

    pub fn print(&mut self, line: &Line) -> io::Result<()> {
        let text = render(line, self.has_colour);
        if self.is_terminal
            && let Some(result) = self
                .progress
                .suspend(|| writeln!(self.out, "{text}").and_then(|()| self.out.flush()))
        {
            return result;
        }
        writeln!(self.out, "{text}")
    }

    pub fn print_all(&mut self, lines: impl IntoIterator<Item = Line>) -> io::Result<()> {
        lines.into_iter().try_for_each(|line| self.print(&line))
    }

    /// Prints one line of JSON.
    pub fn json(&mut self, value: &impl Serialize) -> io::Result<()> {
        write_json(&mut self.out, value)?;
        self.out.write_all(b"\n")
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.progress.end();
        self.out.flush()
    }

    /// Says something on standard error, after all that has been printed.
    pub fn tell(&mut self, line: &Line) {
        let _ = self.flush();
        let _ = writeln!(
            io::stderr(),
            "{}",
            render(
                line,
                wants_colour(self.choice, AutoStream::choice(&io::stderr()))
            )
        );
    }

    pub fn complain(&mut self, message: &str) {
        self.tell(
            &Line::new("mojiscope: ", Tone::Error).with(without_error_number(message), Tone::Plain),
        );
    }
}

fn without_error_number(message: &str) -> &str {
    message
        .rsplit_once(" (os error ")
        .map_or(message, |(cause, _)| cause)
}

fn render(line: &Line, has_colour: bool) -> String {
    defuse(if has_colour {
        line.painted()
    } else {
        line.to_string()
    })
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error
        .downcast_ref::<io::Error>()
        .is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Prints help, or what is wrong with the arguments. A bad value gets one line, with no usage after it.
pub fn explain_usage(error: &clap::Error) -> Status {
    if !error.use_stderr() {
        let _ = error.print();
        return Status::Fine;
    }
    let message = error.render().to_string();
    let lines = if error.kind() == clap::error::ErrorKind::ValueValidation {
        1
    } else {
        usize::MAX
    };
    for line in message
        .replacen("error: ", "mojiscope: ", 1)
        .lines()
        .take(lines)
    {
        let _ = writeln!(io::stderr(), "{}", defuse(safe::text(line).into_owned()));
    }
    Status::Trouble
}
