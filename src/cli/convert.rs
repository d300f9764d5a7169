//! `convert`: exact transcoding, escapes, normalization, line endings and byte order marks.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::Status;
use super::console::Console;
use super::destination::{self, file_named};
use super::options::InputOptions;
use super::origin::{Origin, name_of};
use crate::decode::{Charset, Encoding};
use crate::diagnose::{Assumption, Cause, Policy};
use crate::layout::{Line, Tone};
use crate::rewrite::output::Backup;
use crate::rewrite::{Bom, Conversion, Invalid, Refusal, Stopped};
use crate::text::Ending;
use crate::unicode::escape::Syntax;
use crate::unicode::normalize::Form;

/// Transcode exactly, or escape, normalize and change line endings
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mojiscope convert legacy.csv -o utf8.csv
  mojiscope convert -f cp932 -t utf-16le --bom add --eol crlf notes.txt
  mojiscope convert --escape js --text '🐄'")]
pub struct Arguments {
    /// The file to convert; none or `-` reads standard input
    path: Option<PathBuf>,
    /// The source's encoding [default: detected]
    #[arg(short, long, value_name = "NAME", conflicts_with = "encoding")]
    from: Option<Assumption>,
    /// The encoding to write; `utf-16`, `utf-32` and `utf-8-sig` start with a BOM
    #[arg(short, long, value_name = "NAME", default_value = "utf-8")]
    to: Charset,
    /// Write each non-ASCII character as an escape
    #[arg(long, value_name = "SYNTAX")]
    escape: Option<Syntax>,
    /// Escape ASCII too, so that --unescape gives back exactly the input
    #[arg(long, requires = "escape")]
    escape_all: bool,
    /// Read escapes back
    #[arg(long, value_name = "SYNTAX")]
    unescape: Option<Syntax>,
    /// Write this normalization form
    #[arg(long, value_name = "FORM")]
    normalize: Option<Form>,
    /// End every line this way
    #[arg(long, value_name = "ENDING")]
    eol: Option<Eol>,
    /// Add or strip the byte order mark
    #[arg(long, value_name = "WHAT")]
    bom: Option<Bom>,
    /// Go on past bytes that cannot be read and characters that the target lacks [default: stop]
    #[arg(long, value_name = "HOW")]
    invalid: Option<Invalid>,
    /// Write here instead of to standard output
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
    /// List the known encodings
    #[arg(long, exclusive = true)]
    list: bool,
    #[command(flatten)]
    reading: InputOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Eol {
    Lf,
    Crlf,
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    if arguments.list {
        return Ok(console
            .print_all(Encoding::all().map(|encoding| Line::plain(encoding.name())))
            .map(|()| Status::Fine)?);
    }
    let Arguments { to, bom, .. } = arguments;
    if to.encoding.has_stray_cr() {
        bail!(
            "{} can be read, but not written",
            Assumption::Exactly(to.encoding)
        );
    }
    if bom == Some(Bom::Add) && !to.encoding.is_unicode() {
        bail!("{to} has no byte order mark");
    }
    let Arguments {
        unescape,
        normalize,
        escape,
        invalid,
        escape_all,
        ..
    } = arguments;
    let ending = arguments.eol.map(|eol| {
        if matches!(eol, Eol::Lf) {
            Ending::Lf
        } else {
            Ending::CrLf
        }
    });
    let conversion = Conversion {
        to,
        unescape,
        normalize,
        ending,
        escape,
        escapes_ascii: escape_all,
        bom,
        invalid,
    };
    let origin = arguments.reading.origin(arguments.path.as_ref())?;
    let assumption = arguments.from.unwrap_or(arguments.reading.assumption());
    let mut destination = destination::open(file_named(&arguments.output), &origin)?;
    let policy = Policy {
        assumption,
        ..arguments.reading.policy()
    };
    let scan = origin
        .engine(&arguments.reading, policy)?
        .start_reading()
        .with_context(|| origin.name())?;
    let is_detected = scan.verdict.policy.assumption == Assumption::Detect;
    if let Some(destination) = &destination {
        destination::check_replaceable(destination, &scan)?;
    }
    let out: &mut (dyn Write + Send) = match &mut destination {
        Some(destination) => &mut destination.writer,
        None => &mut console.out,
    };
    let read = match conversion.run(scan, out).with_context(|| origin.name())? {
        Ok(read) => read,
        Err(stopped) => {
            explain(&stopped, &origin, unescape.is_some())
                .iter()
                .for_each(|line| console.tell(line));
            return Ok(Status::Negative);
        }
    };
    let backup = match destination {
        Some(destination) => {
            let name = name_of(destination.path());
            destination
                .finish()
                .and_then(|file| file.commit(Backup::Keep))
                .context(name)?
        }
        None => None,
    };
    let is_unterminated = matches!(origin, Origin::Text(_) | Origin::Hex(_))
        && console.is_terminal
        && arguments.output.is_none();
    console.print_all(is_unterminated.then(Line::default))?;
    console.flush()?;
    if is_detected {
        let names = if read.is_empty() {
            Encoding::ASCII.to_string()
        } else {
            read.iter()
                .map(Encoding::to_string)
                .collect::<Vec<_>>()
                .join(" and ")
        };
        console.tell(&Line::new(
            format!(
                "{}: read as {names} (detected), written as {to}",
                origin.name()
            ),
            Tone::Faint,
        ));
    }
    backup
        .into_iter()
        .for_each(|path| console.tell(&Line::plain(format!("the original is {}", name_of(&path)))));
    Ok(Status::Fine)
}

fn explain(
    Stopped {
        offset,
        place,
        refusal,
    }: &Stopped,
    origin: &Origin,
    is_unescaped: bool,
) -> [Line; 2] {
    let of = if is_unescaped && matches!(refusal, Refusal::Lacking(..)) {
        " of the unescaped text"
    } else {
        ""
    };
    let way_through: String = match refusal {
        Refusal::Lacking(c, charset) => {
            let larger = charset
                .larger_with(*c)
                .map(|larger| format!("-t {larger} has it; "));
            larger.unwrap_or_default()
                + "--escape SYNTAX, or --invalid replace, drop or escape, goes on past it"
        }
        Refusal::Unnameable(..) | Refusal::Hindered(_) | Refusal::Unreadable(Cause::Bound(..)) => {
            "--as text converts it all the same, and leaves any label as it is".into()
        }
        Refusal::Unreadable(Cause::Undecided(best, rival, _)) => {
            format!(
                "choose with -f {} or -f {}",
                Assumption::Utf8Or(*best),
                Assumption::Utf8Or(*rival)
            )
        }
        Refusal::Unreadable(Cause::Malformed(_)) => {
            "--invalid replace, drop or escape goes on past it".into()
        }
        Refusal::Unreadable(_) => "if it is text, name its encoding with -f".into(),
    };
    let place = Line::new(
        format!("{}:{}:{}: ", origin.name(), place.line, place.column),
        Tone::Strong,
    );
    [
        place
            .with("error", Tone::Error)
            .with(format!(": {refusal}, at offset {offset}{of}"), Tone::Plain),
        Line::new("help: ", Tone::Strong).with(way_through, Tone::Plain),
    ]
}
