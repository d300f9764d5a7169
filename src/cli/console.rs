//! Standard output for data and standard error for all else. Nothing from a file or a name can act on either.

use std::ffi::OsStr;
use std::io::{self, BufWriter, IsTerminal, Write};
use std::time::Duration;

use anstream::AutoStream;
use clap::ColorChoice;
use indicatif::{ProgressBar, ProgressStyle};
use serde::Serialize;

use super::Status;
use crate::layout::{Line, Tone};
use crate::unicode::escape::Syntax;
use crate::unicode::safe;

pub struct Console {
    pub out: BufWriter<Box<dyn Write + Send>>,
    pub is_terminal: bool,
    pub has_colour: bool,
    choice: ColorChoice,
    /// The status to end with if the reader of standard output goes away.
    pub status_if_cut_off: Status,
    progress: Option<ProgressBar>,
}

fn wants_colour(choice: ColorChoice, by_default: anstream::ColorChoice) -> bool {
    choice == ColorChoice::Always || choice == ColorChoice::Auto && by_default != anstream::ColorChoice::Never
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
        Self {
            out: BufWriter::with_capacity(128 << 10, unbuffered_stdout()),
            is_terminal: io::stdout().is_terminal(),
            has_colour: wants_colour(choice, AutoStream::choice(&io::stdout())),
            choice,
            status_if_cut_off: Status::Fine,
            progress: None,
        }
    }

    /// The width to fit text to.
    pub fn width(&self) -> usize {
        let columns = self.is_terminal.then(crossterm::terminal::size).and_then(Result::ok);
        columns.map_or(100, |(columns, _)| usize::from(columns).max(40))
    }

    pub fn print(&mut self, line: &Line) -> io::Result<()> {
        let text = render(line, self.has_colour);
        match &self.progress {
            Some(progress) if self.is_terminal => {
                progress.suspend(|| writeln!(self.out, "{text}").and_then(|()| self.out.flush()))
            }
            _ => writeln!(self.out, "{text}"),
        }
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
        self.end_progress();
        self.out.flush()
    }

    /// Says something on standard error, after all that has been printed.
    pub fn tell(&mut self, line: &Line) {
        let _ = self.flush();
        let _ =
            writeln!(io::stderr(), "{}", render(line, wants_colour(self.choice, AutoStream::choice(&io::stderr()))));
    }

    pub fn complain(&mut self, message: &str) {
        self.tell(&Line::new("mojiscope: ", Tone::Error).with(without_error_number(message), Tone::Plain));
    }

    /// Shows that `done` bytes of `size` have been read, once the work is long enough to need it.
    pub fn show_progress(&mut self, done: u64, size: Option<u64>, elapsed: Duration) {
        if elapsed > Duration::from_millis(400) && (self.progress.is_some() || io::stderr().is_terminal()) {
            let start = || {
                let template = if size.is_some() {
                    "{wide_bar} {bytes} of {total_bytes}, {eta} left"
                } else {
                    "{spinner} {bytes} read"
                };
                ProgressBar::new(size.unwrap_or(u64::MAX))
                    .with_style(ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar()))
            };
            self.progress.get_or_insert_with(start).set_position(done);
        }
    }

    pub fn end_progress(&mut self) {
        self.progress.take().inspect(|progress| progress.finish_and_clear());
    }
}

fn without_error_number(message: &str) -> &str {
    message.rsplit_once(" (os error ").map_or(message, |(cause, _)| cause)
}

fn render(line: &Line, has_colour: bool) -> String {
    defuse(if has_colour { line.painted() } else { line.to_string() })
}

/// Breaks the markers by which CI services take a line of their log for a command.
pub fn defuse(text: String) -> String {
    let text = if text.trim_start().starts_with("::") { text.replacen("::", ":\\:", 1) } else { text };
    if text.contains("##") { text.replace("##[", "#\\#[").replace("##vso[", "#\\#vso[") } else { text }
}

/// JSON in which the characters that could act on a terminal or a log are escapes.
pub fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    struct Inert;
    impl serde_json::ser::Formatter for Inert {
        fn write_string_fragment<W: ?Sized + Write>(&mut self, out: &mut W, fragment: &str) -> io::Result<()> {
            if fragment.bytes().all(|byte| byte < 0x7f && byte != b'#') {
                return out.write_all(fragment.as_bytes());
            }
            let spelt = |c: char| if safe::is_hidden(c) { Syntax::Json.spell(&c.to_string()) } else { c.to_string() };
            out.write_all(fragment.chars().map(spelt).collect::<String>().replace("##", "#\\u0023").as_bytes())
        }
    }
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Inert))?)
}

pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

/// Prints help, or what is wrong with the arguments. A bad value gets one line, with no usage after it.
pub fn explain_usage(error: &clap::Error) -> Status {
    if !error.use_stderr() {
        let _ = error.print();
        return Status::Fine;
    }
    let message = error.render().to_string();
    let lines = if error.kind() == clap::error::ErrorKind::ValueValidation { 1 } else { usize::MAX };
    for line in message.replacen("error: ", "mojiscope: ", 1).lines().take(lines) {
        let _ = writeln!(io::stderr(), "{}", defuse(safe::text(line).into_owned()));
    }
    Status::Trouble
}

/// `word` as a shell reads it back, in printable characters only.
pub fn quoted(word: &OsStr) -> String {
    let bytes = word.as_encoded_bytes();
    match word.to_str() {
        Some(plain)
            if !plain.is_empty()
                && plain.chars().all(|c| c.is_alphanumeric() && !safe::is_hidden(c) || "._/-+,:@".contains(c))
                && safe::text(plain) == plain =>
        {
            plain.into()
        }
        Some(text) if safe::text(text) == text && !text.contains("##") => format!("'{}'", text.replace('\'', "'\\''")),
        _ => {
            let spelt = |&byte: &u8| {
                if byte.is_ascii_alphanumeric() || b"._/- ".contains(&byte) {
                    char::from(byte).into()
                } else {
                    format!("\\x{byte:02x}")
                }
            };
            format!("$'{}'", bytes.iter().map(spelt).collect::<String>())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_words_in_a_suggested_command() {
        for (name, expected) in
            [("a/é.csv", "a/é.csv"), ("$(rm x)'s", r"'$(rm x)'\''s'"), ("a\x1b\n", r"$'a\x1b\x0a'"), ("", "''")]
        {
            assert_eq!(quoted(name.as_ref()), expected);
        }
    }

    #[test]
    fn log_commands_and_controls_are_inert() {
        assert_eq!(defuse(" ::error::x ##[group]".into()), r" :\:error::x #\#[group]");
        let mut json = Vec::new();
        write_json(&mut json, &"é\u{9b}\u{202e}##[x]").unwrap();
        assert_eq!(String::from_utf8(json).unwrap(), r#""é\u009B\u202E#\u0023[x]""#);
    }
}
