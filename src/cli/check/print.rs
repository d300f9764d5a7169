//! One finding, for a person, a script or a CI service.

use std::io::{self, Write};

use serde::Serialize;

use super::{Arguments, Format};
use crate::cli::console::Console;
use crate::cli::inert::defuse;
use crate::cli::options::InputOptions;
use crate::cli::origin::Origin;
use crate::decode::Encoding;
use crate::diagnose::{Assumption, Cause, Code, Codes, Severity};
use crate::format::Field;
use crate::layout::{Line, Tone, card, excerpt, report};
use crate::scan::{Excerpt, Finding};
use crate::unicode::escape::hex;
use crate::unicode::safe;

#[derive(Serialize)]
#[serde(tag = "type", rename = "finding")]
struct Record<'a> {
    path: String,
    offset: u64,
    length: u64,
    line: u64,
    column: u64,
    code: &'static str,
    severity: &'static str,
    message: String,
    bytes: String,
    repair: Option<&'a str>,
    places: u64,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    in_name: bool,
    #[serde(flatten)]
    field: Option<FieldRecord<'a>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum FieldRecord<'a> {
    Cell {
        record: u64,
        field: usize,
        field_name: Option<&'a str>,
    },
    Value {
        #[serde(skip_serializing_if = "Option::is_none")]
        key: Option<&'a str>,
        pointer: String,
    },
}

pub(super) fn finding(
    finding: &Finding,
    origin: &Origin,
    arguments: &Arguments,
    console: &mut Console,
) -> io::Result<()> {
    match (arguments.format, &finding.excerpt) {
        (Format::Json, _) => console.json(&record(finding, origin)),
        (Format::Github, _) => writeln!(console.out, "{}", annotation(finding, origin)),
        (Format::Text, Some(excerpt)) => {
            let lines = explained(
                finding,
                excerpt,
                origin,
                &arguments.reading,
                console.width(),
            );
            console.print_all(lines)
        }
        _ => console.print(&heading(finding, origin)),
    }
}

fn record<'a>(finding: &'a Finding, origin: &Origin) -> Record<'a> {
    let Finding {
        offset,
        length,
        line,
        column,
        ..
    } = *finding;
    let field = finding.field.as_ref().map(|field| match field {
        Field::Cell {
            record,
            column,
            name,
        } => FieldRecord::Cell {
            record: *record,
            field: *column,
            field_name: name.as_deref(),
        },
        Field::Value(path) => FieldRecord::Value {
            key: path.key(),
            pointer: path.pointer(),
        },
    });
    let code = finding.code().name();
    let severity = finding.severity().name();
    let repair = finding.repair.as_deref();
    Record {
        path: origin.name(),
        offset,
        length,
        line,
        column,
        code,
        severity,
        message: finding.message(),
        bytes: hex(&finding.bytes),
        repair,
        places: finding.places,
        in_name: finding.is_in_name,
        field,
    }
}

fn with_field(finding: &Finding) -> String {
    match &finding.field {
        Some(field) if finding.last_line == finding.line => {
            format!("{}; in {field}", finding.message())
        }
        Some(field) => format!("{}; first in {field}", finding.message()),
        None => finding.message(),
    }
}

/// A workflow command, escaped as the GitHub Actions toolkit escapes them.
fn annotation(finding: &Finding, origin: &Origin) -> String {
    let data = |text: &str| defuse(safe::text(text).replace('%', "%25"));
    let name = origin.name();
    let file = data(name.strip_prefix("./").unwrap_or(&name))
        .replace(':', "%3A")
        .replace(',', "%2C");
    let level = if finding.severity() == Severity::Note {
        "notice"
    } else {
        finding.severity().name()
    };
    format!(
        "::{level} file={file},line={},col={},title={}::{}",
        finding.line,
        finding.column,
        finding.code(),
        data(&with_field(finding))
    )
}

fn title(finding: &Finding, origin: &Origin) -> Line {
    Line::new(
        format!("{}:{}:{}: ", origin.name(), finding.line, finding.column),
        Tone::Strong,
    )
    .with(
        format!("{}[{}]", finding.severity().name(), finding.code()),
        Tone::of_severity(finding.severity()),
    )
    .with(": ", Tone::Plain)
}

/// `path:line:column: severity[code]: cause`.
pub fn heading(finding: &Finding, origin: &Origin) -> Line {
    title(finding, origin).with(with_field(finding), Tone::Plain)
}

fn explained(
    finding: &Finding,
    excerpt: &Excerpt,
    origin: &Origin,
    reading: &InputOptions,
    width: usize,
) -> Vec<Line> {
    let number = finding.line.to_string();
    let tone = Tone::of_severity(finding.severity());
    let margin = |label: &str, mark: &str| {
        Line::new(
            format!("{label:>0$} {mark} ", number.len() + 1),
            Tone::Faint,
        )
    };
    let room = width.saturating_sub(number.len() + 4);
    let (text, cells) = excerpt::marked(&excerpt.text, &excerpt.marked, tone, room);
    let bytes = format!(
        " {}{}",
        hex(&excerpt.bytes[..excerpt.bytes.len().min(8)]),
        if excerpt.bytes.len() > 8 { " …" } else { "" }
    );
    let carets = Line::new("^".repeat(cells.len().max(1)), tone)
        .indented(cells.start)
        .with(bytes, Tone::Faint)
        .clipped(room);
    let field = finding
        .field
        .as_ref()
        .map(|field| format!(", {field}"))
        .unwrap_or_default();
    let mut notes = vec![(
        "at",
        Line::plain(format!("offset {}{field}", finding.offset)),
    )];
    if let (Cause::Mojibake { chain, .. }, Some(repair)) = (&finding.cause, &finding.repair) {
        let first: String = repair.chars().filter(|c| !c.is_ascii()).take(1).collect();
        if !first.is_empty() {
            notes.extend(
                card::garbling(*chain, &first)
                    .into_iter()
                    .map(|step| ("how", step)),
            );
        }
    }
    notes.extend(advice(finding, origin, reading));
    let mut lines = title(finding, origin)
        .with(finding.message(), Tone::Plain)
        .wrapped(width, number.len() + 4);
    lines.extend([
        margin(&number, "│").then(text),
        margin("", "│").then(carets),
    ]);
    for (label, note) in notes {
        let line = margin("", "=")
            .with(format!("{label}: "), Tone::Strong)
            .then(note);
        // A command stays on one line, so that it can be copied.
        lines.extend(if label == "help" || label == "or" {
            vec![line]
        } else {
            line.wrapped(width, number.len() + label.len() + 6)
        });
    }
    lines.push(Line::default());
    lines
}

/// What to do about a finding, as labelled lines.
pub fn advice(
    finding: &Finding,
    origin: &Origin,
    reading: &InputOptions,
) -> Vec<(&'static str, Line)> {
    let assumption = reading.assumption();
    let given = if assumption == Assumption::Detect {
        String::new()
    } else {
        format!(" -e {assumption}")
    };
    let command = |flags: String| {
        Line::new(
            format!(
                "mojiscope fix{}{}{flags}",
                origin.as_arguments(),
                reading.format_flag()
            ),
            Tone::Accent,
        )
    };
    match (&finding.cause, &finding.repair) {
        (Cause::Undecided(best, rival, telling), _) => {
            let choice = |label, encoding: Encoding| {
                let sample = report::preview(telling, encoding)
                    .chars()
                    .take(48)
                    .collect::<String>();
                (
                    label,
                    command(format!(" -e {}", Assumption::Utf8Or(encoding)))
                        .with(format!("   # {sample}"), Tone::Good),
                )
            };
            vec![choice("help", *best), choice("or", *rival)]
        }
        (_, Some(repair)) => {
            let also = if Codes::REPAIRED_BY_DEFAULT.has(finding.code()) {
                String::new()
            } else {
                format!(" --also {}", finding.code())
            };
            vec![
                ("repair", report::repair(repair)),
                ("help", command(given + &also)),
            ]
        }
        (Cause::ProbableMojibake { chain, .. }, _) => {
            vec![("help", command(format!("{given} --undo {}", chain.flag())))]
        }
        (Cause::Unknown(best), _) => {
            let note = "`mojiscope detect` shows the nearest readings, and -e applies one";
            vec![
                ("note", Line::plain(note)),
                (
                    "help",
                    command(format!(" -e {}", Assumption::Utf8Or(*best))),
                ),
            ]
        }
        (Cause::Bound(encoding, _), _) => {
            let mut flags = " --as text".to_owned();
            if !encoding.is_wide() {
                flags += &format!(" -e {}", Assumption::Utf8Or(*encoding));
            }
            let command = Line::new(
                format!("mojiscope fix{}{flags}", origin.as_arguments()),
                Tone::Accent,
            );
            vec![
                (
                    "note",
                    Line::plain("as plain text it can be transcoded, and any label then stays"),
                ),
                ("help", command),
            ]
        }
        (Cause::Malformed(_) | Cause::LoneSurrogate(_), _) => {
            vec![
                (
                    "note",
                    Line::plain("no repair is sure, but the bytes can be made U+FFFD"),
                ),
                ("help", command(given + " --invalid replace")),
            ]
        }
        _ if finding.code() == Code::LostData => {
            vec![(
                "note",
                Line::plain("nothing in this file can bring it back; go to an earlier copy"),
            )]
        }
        _ => Vec::new(),
    }
}
