//! `explain`: a pasted string peeled down to its text, or a program's error put into plain words.

use std::ffi::OsString;
use std::io::{self, IsTerminal, Read};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::{Value, json};

use super::Status;
use super::console::Console;
use super::options::{Bytes, Format, InputOptions, hex_bytes};
use super::origin::Origin;
use crate::diagnose::Cause;
use crate::engine;
use crate::explain::{Damage, ErrorMessage, Explanation, LONGEST, Layer, Peel};
use crate::layout::figures::grouped;
use crate::layout::{Line, Tone, excerpt, explanation};
use crate::scan::{Located, locate};
use crate::unicode::escape::hex;
use crate::wrapper::Content;

/// Peel a pasted string down to its text, or read a decoding error; say what broke it, and the cure
#[derive(clap::Args)]
#[command(after_help = r#"Examples:
  mojiscope explain 'caf%C3%83%C2%A9'
  mojiscope explain "b'caf\xe9'"
  mojiscope explain "'utf-8' codec can't decode byte 0x92 in position 5" orders.csv
  xxd orders.csv | head -3 | mojiscope explain"#)]
pub struct Arguments {
    /// A string from a log or a debugger, or an error message; none or `-` reads standard input
    #[arg(allow_hyphen_values = true)]
    text: Option<OsString>,

    /// The file that an error message is about, to find the place in it
    file: Option<PathBuf>,

    /// Explain these bytes instead, as in 'c3 28'
    #[arg(long, value_name = "BYTES", value_parser = hex_bytes, conflicts_with = "text")]
    hex: Option<Bytes>,

    /// How to print the explanation
    #[arg(long, default_value = "text")]
    format: Format,
}

/// The place in `origin` that `error` is about.
pub fn place_of(
    error: &ErrorMessage,
    origin: &Origin,
    reading: &InputOptions,
) -> Result<Option<Located>> {
    // The program had no way to unpack what it took for text.
    let reading = InputOptions {
        raw: reading.raw || error.is_about_packed_data(),
        ..reading.clone()
    };
    let scan = origin.engine(&reading, reading.policy())?.start_judging();
    scan.and_then(|scan| locate(scan, error))
        .with_context(|| origin.name())
}

fn read_standard_input(console: &mut Console) -> io::Result<Vec<u8>> {
    if io::stdin().is_terminal() {
        console.tell(&Line::new(
            "Paste the text, then press Enter and Ctrl-D.",
            Tone::Faint,
        ));
    }
    let mut bytes = Vec::new();
    io::stdin()
        .take(LONGEST as u64 + 1)
        .read_to_end(&mut bytes)?;
    Ok(bytes)
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    let named = arguments
        .text
        .as_ref()
        .map(PathBuf::from)
        .filter(|path| path.is_file());
    let explanation = match (arguments.hex, arguments.text) {
        (Some(bytes), _) => Explanation::of_content(Content::Bytes(bytes.0)),
        (_, Some(text)) if text != "-" => engine::explain(text.as_encoded_bytes())?,
        _ => engine::explain(read_standard_input(console).context("<stdin>")?)?,
    };
    let origin = arguments.file.map(Origin::of_path);
    let located = match (&explanation.error, &origin) {
        (Some(error), Some(origin)) => place_of(error, origin, &InputOptions::default())?,
        (None, Some(_)) => bail!(
            "a file goes only with an error message, and this is none that mojiscope knows; quote a text that has spaces"
        ),
        _ => None,
    };
    let place = origin.as_ref().map(|origin| (origin, located.as_ref()));
    match arguments.format {
        Format::Json => console.json(&record(&explanation, place))?,
        Format::Text => {
            let width = console.width();
            console.print_all(lines(&explanation, place, width))?;
        }
    }
    if let Some(path) = named {
        let command = format!("mojiscope check{}", Origin::Path(path).as_arguments());
        console.tell(
            &Line::plain("That is only the file's name. For its contents: ")
                .with(command, Tone::Accent),
        );
    }
    Ok(Status::negative_if(origin.is_some() && located.is_none()))
}

fn lines(
    explanation: &Explanation,
    place: Option<(&Origin, Option<&Located>)>,
    width: usize,
) -> Vec<Line> {
    let remarks = explanation::remarks(explanation, width);
    let mut damage = explanation.damage();
    let opening = match (&explanation.error, place) {
        (Some(error), Some((origin, Some(located)))) => {
            // The file's own evidence is better than a guess from a byte or two.
            if let Some(found) = located.cause.as_ref().and_then(Damage::of_cause) {
                damage = vec![found];
            }
            [in_file(error, origin, located, width), Vec::new()]
        }
        (Some(_), Some((origin, None))) => {
            let nowhere = format!("{} has no place that fits this message.", origin.name());
            [remarks, Line::new(nowhere, Tone::Warning).wrapped(width, 0)]
        }
        (Some(_), None) => [
            remarks,
            Line::new(
                "Give the file after the message, and mojiscope finds the place.",
                Tone::Faint,
            )
            .wrapped(width, 0),
        ],
        (None, _) => {
            let mut rows: Vec<Line> = explanation::ladder(explanation, width)
                .into_iter()
                .map(|(line, _)| line)
                .collect();
            // The text is the answer, so it is never cut.
            if let Some(text) = explanation.text() {
                rows.pop();
                rows.extend(text.split('\n').map(|line| Line::new(line, Tone::Good)));
            }
            [rows, remarks]
        }
    };
    let closing = [
        explanation::cures(damage, usize::MAX, width),
        explanation::snippets(&explanation.snippets()),
    ];
    explanation::joined(opening.into_iter().chain(closing))
}

fn in_file(error: &ErrorMessage, origin: &Origin, located: &Located, width: usize) -> Vec<Line> {
    let Located {
        offset,
        place,
        excerpt,
        cause,
    } = located;
    let what = cause
        .as_ref()
        .map_or_else(|| error.meaning(), ToString::to_string);
    let mut lines = Line::new(
        format!("{}:{}:{}: ", origin.name(), place.line, place.column),
        Tone::Strong,
    )
    .with(what, Tone::Plain)
    .wrapped(width, 2);
    let (text, cells) = excerpt::marked(&excerpt.text, &excerpt.marked, Tone::Error, width - 4);
    let margin = |mark: &str| Line::new(format!("  {mark} "), Tone::Faint);
    lines.push(margin("│").then(text));
    lines.push(
        margin("│")
            .then(Line::new("^".repeat(cells.len().max(1)), Tone::Error).indented(cells.start))
            .with(format!(" {}", hex(&excerpt.bytes)), Tone::Faint),
    );
    let mut at = format!("offset {}", grouped(*offset));
    if let Some((position, unit)) = error.position.filter(|(position, _)| position != offset) {
        at += &format!(
            "; {}'s position {position} counts {}",
            error.program,
            unit.counts()
        );
    }
    lines.extend(
        margin("=")
            .with("at: ", Tone::Strong)
            .with(at, Tone::Plain)
            .wrapped(width, 8),
    );
    let command = format!("mojiscope{} --at {offset}", origin.as_arguments());
    lines.push(
        margin("=")
            .with("help: ", Tone::Strong)
            .with(command, Tone::Accent),
    );
    lines
}

fn step(layer: &Layer) -> Value {
    let mut step = json!({"kind": layer.peel.id(), "message": layer.peel.to_string()});
    match &layer.content {
        Content::Text(text) => step["text"] = text.as_str().into(),
        Content::Bytes(bytes) => step["bytes"] = hex(bytes).into(),
    }
    if let Some(encoding) = layer.peel.encoding() {
        step["encoding"] = encoding.name().into();
    }
    if let Peel::Undo { chain, .. } = layer.peel {
        step["undo"] = chain.flag().into();
    }
    step
}

fn record(explanation: &Explanation, place: Option<(&Origin, Option<&Located>)>) -> Value {
    let steps = |layers: &[Layer]| layers.iter().map(step).collect::<Vec<_>>();
    let alternative = |layers: &Vec<Layer>| json!({"text": layers.last().map(|last| String::from_utf8_lossy(last.content.as_bytes())), "steps": steps(layers)});
    let finding =
        |cause: &Cause| json!({"code": cause.code().name(), "message": cause.to_string()});
    let code = explanation
        .snippets()
        .into_iter()
        .map(|snippet| (snippet.language.name().to_lowercase(), snippet.line.into()));
    let mut record = json!({
        "text": explanation.text(),
        "steps": steps(&explanation.layers),
        "cures": explanation.cures(),
        "alternatives": explanation.alternatives.iter().map(alternative).collect::<Vec<_>>(),
        "findings": explanation.remaining.iter().map(finding).collect::<Vec<_>>(),
        "code": code.collect::<serde_json::Map<_, _>>(),
    });
    if let Some(error) = &explanation.error {
        record["error"] = json!({"program": error.program, "message": error.meaning()});
    }
    if let Some((origin, located)) = place {
        record["place"] = located.map_or(Value::Null, |found| {
            json!({"path": origin.name(), "offset": found.offset, "line": found.place.line, "column": found.place.column, "finding": found.cause.as_ref().map(finding)})
        });
    }
    record
}
