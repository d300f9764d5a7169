//! `diff`: why two texts that look alike are not equal.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::json;

use super::Status;
use super::console::Console;
use super::options::{Bytes, Format, InputOptions, hex_bytes};
use super::origin::Origin;
use crate::decode::Sequence;
use crate::diagnose::Assumption;
use crate::layout::{Line, Tone, chars, excerpt, explanation};
use crate::scan::compare::{Comparison, Difference, Kind, compare, spell};
use crate::unicode::escape::hex;

const SEQUENCES_SHOWN: usize = 6;
const SIDES: [&str; 2] = ["A", "B"];

/// Say why two files or strings that look alike differ
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mojiscope diff expected.txt actual.txt\n  mojiscope diff --text 'Сurrency' --text 'Currency'"
)]
pub struct Arguments {
    /// The two files; `-` reads standard input
    #[arg(value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// Compare this string in place of a file; give it twice for two
    #[arg(long, value_name = "STRING", allow_hyphen_values = true)]
    text: Vec<OsString>,
    /// Compare these bytes in place of a file
    #[arg(long, value_name = "BYTES", value_parser = hex_bytes)]
    hex: Vec<Bytes>,
    /// Read both in this encoding instead of detecting it
    #[arg(short, long, value_name = "NAME")]
    encoding: Option<Assumption>,
    /// Compare archives' own bytes, not their contents
    #[arg(long)]
    raw: bool,
    /// Do not look for .mojiscope.toml
    #[arg(long)]
    no_config: bool,
    /// Show at most N differences
    #[arg(long, value_name = "N", default_value = "5")]
    max: usize,
    /// How to print the verdict
    #[arg(long, default_value = "text")]
    format: Format,
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    let given = arguments
        .text
        .into_iter()
        .map(Origin::Text)
        .chain(arguments.hex.into_iter().map(|bytes| Origin::Hex(bytes.0)));
    let origins: Vec<Origin> = arguments
        .paths
        .into_iter()
        .map(Origin::of_path)
        .chain(given)
        .collect();
    let [a, b] = &origins[..] else {
        bail!(
            "diff needs two inputs, each a file, --text or --hex; it got {}",
            origins.len()
        )
    };
    if matches!((a, b), (Origin::Stdin, Origin::Stdin)) {
        bail!("standard input can be only one of the two");
    }
    let reading = InputOptions {
        encoding: arguments.encoding,
        raw: arguments.raw,
        no_config: arguments.no_config,
        ..InputOptions::default()
    };
    let readers = [a.reader(&reading)?, b.reader(&reading)?];
    let comparison = compare([&readers[0], &readers[1]], arguments.max)?;
    let is_equal = comparison.kinds.is_empty() && comparison.encodings.is_none();
    console.status_if_cut_off = Status::negative_if(!is_equal);
    match arguments.format {
        Format::Json => console.json(&json!({
            "a": a.name(),
            "b": b.name(),
            "equal": is_equal,
            "verdict": verdict(&comparison),
            "complete": comparison.stopped_at.is_none(),
            "differences": comparison.differences.iter().map(record).collect::<Vec<_>>(),
        }))?,
        Format::Text => {
            let width = console.width();
            console.print_all(
                comparison
                    .differences
                    .iter()
                    .flat_map(|difference| lines(difference, width)),
            )?;
            console.print_all(
                Line::new(
                    verdict(&comparison),
                    if is_equal { Tone::Good } else { Tone::Strong },
                )
                .wrapped(width, 0),
            )?;
            let damage = comparison.kinds.iter().flat_map(|kind| match kind {
                Kind::Derived(_, route) => route.damage().collect(),
                _ => Vec::new(),
            });
            let cures = explanation::cures(damage, super::check::CULPRITS, width);
            if !cures.is_empty() {
                console.tell(&Line::default());
                cures.iter().for_each(|line| console.tell(line));
            }
        }
    }
    Ok(console.status_if_cut_off)
}

/// A name for scripts, and a phrase for people.
fn describe(kind: &Kind) -> (&'static str, String) {
    match kind {
        Kind::Bom => ("bom", "a BOM".into()),
        Kind::LineEnding => ("line-ending", "line endings".into()),
        Kind::Normalization => (
            "normalization",
            "normalization (they are equal after NFC)".into(),
        ),
        Kind::Hidden => ("invisible", "a hidden character".into()),
        Kind::Lookalike => ("lookalike", "a look-alike".into()),
        Kind::Derived(side, route) => {
            let noun = match route.id() {
                "lost-data" => "lost data",
                "escaped" => "notation",
                other => other,
            };
            (
                route.id(),
                format!(
                    "{noun} ({} became {}: {route})",
                    SIDES[1 - side],
                    SIDES[*side]
                ),
            )
        }
        Kind::WhiteSpace => ("white-space", "white space".into()),
        Kind::Case => ("case", "case".into()),
        Kind::Different => ("different", "different text".into()),
    }
}

fn verdict(comparison: &Comparison) -> String {
    let encodings = comparison
        .encodings
        .map(|[a, b]| format!("the encoding (A is {a}, B is {b})"));
    let ways: Vec<String> = encodings
        .into_iter()
        .chain(comparison.kinds.iter().map(|kind| describe(kind).1))
        .collect();
    match comparison.stopped_at {
        _ if comparison.kinds.contains(&Kind::Different) => "They are really different.".into(),
        _ if ways.is_empty() => "They are identical.".into(),
        None => format!("They differ only in {}.", ways.join(" and ")),
        Some(offset) => format!(
            "Up to offset {offset} of A, where the comparison stopped, they differ only in {}.",
            ways.join(" and ")
        ),
    }
}

fn record(difference: &Difference) -> serde_json::Value {
    let [a, b] = difference.sides.each_ref().map(|side| {
        let bytes: Vec<u8> = side.differing.iter().flat_map(|sequence| sequence.bytes().to_vec()).collect();
        let names: Vec<String> = side.differing.iter().take(64).map(Sequence::name).collect();
        json!({"offset": side.offset, "length": bytes.len(), "bytes": hex(&bytes[..bytes.len().min(64)]), "names": names})
    });
    let mut record = json!({"kind": describe(&difference.kind).0, "a": a, "b": b});
    if let Kind::Derived(side, route) = &difference.kind {
        record["damaged"] = SIDES[*side].to_lowercase().into();
        record["steps"] = route.steps().into();
    }
    record
}

fn lines(difference: &Difference, width: usize) -> Vec<Line> {
    let [a, b] = &difference.sides;
    let phrase = describe(&difference.kind).1;
    // The steps are told once, in the verdict.
    let name = if let Kind::Derived(..) = difference.kind {
        phrase.split(" (").next().unwrap_or_default()
    } else {
        &phrase
    };
    let mut lines = Line::new(name, Tone::Warning)
        .with(
            format!(", at offset {} of A and {} of B", a.offset, b.offset),
            Tone::Plain,
        )
        .wrapped(width, 2);
    for (label, side) in SIDES.into_iter().zip(&difference.sides) {
        let differing = spell(&side.differing[..side.differing.len().min(80)]);
        let text = format!("{}{differing}{}", side.before, side.after);
        let (line, cells) = excerpt::marked(
            text.as_bytes(),
            &(side.before.len()..side.before.len() + differing.len()),
            Tone::Error,
            width - 6,
        );
        let margin = |label: &str| Line::new(format!("  {label:1} │ "), Tone::Faint);
        lines.push(margin(label).then(if differing.is_empty() {
            excerpt::text(text.as_bytes()).clipped(width - 6)
        } else {
            line
        }));
        lines.extend((!differing.is_empty()).then(|| {
            margin("").then(Line::new("^".repeat(cells.len()), Tone::Error).indented(cells.start))
        }));
        lines.extend(
            side.differing
                .iter()
                .take(SEQUENCES_SHOWN)
                .map(|sequence| margin("").then(chars::row(sequence, false)).clipped(width)),
        );
        lines.extend((side.differing.len() > SEQUENCES_SHOWN).then(|| {
            margin("").with(
                format!("and {} more", side.differing.len() - SEQUENCES_SHOWN),
                Tone::Faint,
            )
        }));
    }
    lines.push(Line::default());
    lines
}
