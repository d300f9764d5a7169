//! `fix`: apply the repairs that `check` proposes, and touch nothing else.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::Status;
use super::check::{advice, heading};
use super::console::{Console, is_closed_pipe};
use super::destination::Destination;
use super::inputs::Origin;
use super::options::InputOptions;
use crate::diagnose::mojibake::Chain;
use crate::diagnose::{Cause, Code, Codes, Settings};
use crate::layout::figures::count;
use crate::layout::{Line, Tone, excerpt};
use crate::rewrite::{Change, Invalid, Mode, Outcome, Plan, is_same_file, repair};

/// Apply the repairs that `check` proposes, and write UTF-8
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mojiscope fix orders.csv --diff
  mojiscope fix orders.csv -o clean.csv --rejects damaged.csv
  mojiscope fix --in-place --also invisible,bom src/*.js")]
pub struct Arguments {
    /// The file to repair, or several with --in-place or --diff; none or `-` reads standard input
    paths: Vec<PathBuf>,
    /// Also apply these optional repairs
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    also: Vec<Code>,
    /// Apply every repair there is
    #[arg(long)]
    all: bool,
    /// What to do with bytes that cannot be repaired
    #[arg(long, value_name = "HOW", default_value = "keep")]
    invalid: Invalid,
    /// Undo this mojibake wherever it fits, however doubtful: `[WRITTEN:]READ_AS`, a comma between steps
    #[arg(long, value_name = "CHAIN")]
    undo: Option<Chain>,
    /// Write the records that still have an error here instead
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// Show the changes and write nothing
    #[arg(long, conflicts_with_all = ["output", "rejects"])]
    diff: bool,
    /// Write here instead of to standard output
    #[arg(short, long, value_name = "FILE", conflicts_with = "in_place")]
    output: Option<PathBuf>,
    /// Replace each file, and keep the original as FILE.orig
    #[arg(long)]
    in_place: bool,
    /// Do not keep the original
    #[arg(long)]
    no_backup: bool,
    #[command(flatten)]
    reading: InputOptions,
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    let origins = arguments.reading.origins(&arguments.paths)?;
    if origins.len() > 1 && (!arguments.in_place && !arguments.diff || arguments.rejects.is_some())
    {
        bail!("several files need --in-place or --diff, and cannot share --rejects");
    }
    let mut status = Status::Fine;
    for origin in &origins {
        status = status.max(match fix(origin, &arguments, console) {
            Err(error) if origins.len() > 1 && !is_closed_pipe(&error) => {
                console.complain(&format!("{error:#}"));
                Status::Trouble
            }
            result => result?,
        });
    }
    Ok(status)
}

fn fix(origin: &Origin, arguments: &Arguments, console: &mut Console) -> Result<Status> {
    let codes = if arguments.all {
        Codes::ALL
    } else {
        Codes::REPAIRED_BY_DEFAULT.with(Codes::of(&arguments.also))
    };
    let plan = Plan {
        codes,
        invalid: arguments.invalid,
        ..Plan::default()
    };
    let undo = arguments
        .undo
        .map(|chain| (0..u64::MAX, chain))
        .into_iter()
        .collect();
    let settings = Settings {
        assumption: arguments.reading.assumption(),
        codes: plan.codes_to_find(),
        undo,
    };
    let path = match origin.path() {
        _ if arguments.diff => None,
        Some(path) if arguments.in_place && (path.is_file() || !path.exists()) => Some(path),
        _ if arguments.in_place => bail!("{}: --in-place needs a regular file", origin.name()),
        _ => arguments
            .output
            .as_deref()
            .filter(|path| path.as_os_str() != "-"),
    };
    let mut destination = path
        .map(|path| Destination::open(path, origin))
        .transpose()?;
    let mut rejects = arguments
        .rejects
        .as_deref()
        .map(|path| Destination::open(path, origin))
        .transpose()?;
    if rejects.as_ref().is_some_and(|rejects| {
        rejects.replaces_input() || path.is_some_and(|path| is_same_file(path, rejects.path))
    }) {
        bail!("--rejects must be another file than the input and the output");
    }
    let scan = origin.scan(&arguments.reading, settings)?;
    destination
        .iter()
        .try_for_each(|destination| destination.check_replaceable(&scan))?;
    let outcome = if arguments.diff {
        let mut heading = Some(Line::new(format!("--- {}", origin.name()), Tone::Strong));
        repair(
            scan,
            &plan,
            Mode::Preview(&mut |change| {
                console.print_all(heading.take().into_iter().chain(hunk(&change)))
            }),
        )
    } else {
        let out: &mut (dyn Write + Send) = match &mut destination {
            Some(destination) => &mut destination.writer,
            None => &mut console.out,
        };
        repair(
            scan,
            &plan,
            match &mut rejects {
                Some(rejects) => Mode::Sort(out, &mut rejects.writer),
                None => Mode::Write(out),
            },
        )
    };
    let outcome = outcome.with_context(|| origin.name())?;
    rejects.map(|rejects| rejects.commit(false)).transpose()?;
    let is_untouched = |destination: &Destination| {
        destination.replaces_input() && !outcome.is_changed && outcome.rejected_records == 0
    };
    let backup = destination
        .filter(|destination| !is_untouched(destination))
        .map(|destination| destination.commit(!arguments.no_backup))
        .transpose()?;
    console.status_if_cut_off = Status::negative_if(outcome.remaining_errors() > 0);
    console.flush()?;
    account(&outcome, origin, arguments, backup.flatten())
        .iter()
        .for_each(|line| console.tell(line));
    Ok(console.status_if_cut_off)
}

fn hunk(change: &Change) -> Vec<Line> {
    let ending = |text: &[u8]| {
        text.len()
            - text
                .iter()
                .rev()
                .take_while(|byte| b"\r\n".contains(byte))
                .count()
    };
    // A line's ending shows only where it is what changed.
    let shows_ending =
        change.before[ending(change.before)..] != change.after[ending(change.after)..];
    let side = |sign, tone, text: &[u8]| {
        Line::new(sign, tone).then(excerpt::text(
            &text[..if shows_ending {
                text.len()
            } else {
                ending(text)
            }],
        ))
    };
    vec![
        Line::new(format!("@@ line {} @@", change.line), Tone::Faint),
        side("-", Tone::Error, change.before),
        side("+", Tone::Good, change.after),
    ]
}

/// What changed and what remains.
fn account(
    outcome: &Outcome,
    origin: &Origin,
    arguments: &Arguments,
    backup: Option<PathBuf>,
) -> Vec<Line> {
    let mut lines = Vec::new();
    for finding in &outcome.examples {
        let is_repaired = finding.repair.is_some()
            || finding.code() == Code::Malformed && arguments.invalid != Invalid::Keep;
        let label = match is_repaired {
            true => Line::new(
                if arguments.diff {
                    "would fix "
                } else {
                    "fixed "
                },
                Tone::Good,
            ),
            false => Line::new("left  ", Tone::Error),
        };
        lines.push(label.then(heading(finding, origin)));
        let choices = advice(finding, origin, arguments.reading.assumption())
            .into_iter()
            .filter(|_| matches!(finding.cause, Cause::Undecided(..)));
        lines.extend(choices.map(|(_, choice)| choice.indented(6)));
    }
    let list = |counts: &[u64]| {
        let present = Code::ALL
            .iter()
            .zip(counts)
            .filter(|(_, number)| **number > 0);
        present
            .map(|(code, &number)| format!("{code} in {}", count(number, "place")))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut parts = vec![match (list(&outcome.repaired), outcome.is_changed) {
        (_, false) => "nothing changed".into(),
        (list, true) if list.is_empty() => "written as UTF-8".into(),
        (list, true) => format!(
            "{} {list}",
            if arguments.diff {
                "would repair"
            } else {
                "repaired"
            }
        ),
    }];
    parts.extend(
        (outcome.remaining_errors() > 0).then(|| format!("still {}", list(&outcome.remaining))),
    );
    parts.extend(arguments.rejects.clone().map(|path| {
        format!(
            "{} set aside in {}",
            count(outcome.rejected_records, "record"),
            Origin::Path(path).name()
        )
    }));
    parts.extend(backup.map(|path| format!("the original is {}", Origin::Path(path).name())));
    // Bytes given on the command line have no line ending of their own to leave the prompt on a fresh line.
    let gap = matches!(origin, Origin::Text(_) | Origin::Hex(_))
        && !arguments.diff
        && std::io::IsTerminal::is_terminal(&std::io::stdout());
    gap.then(Line::default)
        .into_iter()
        .chain(lines)
        .chain([Line::new(format!("{}: ", origin.name()), Tone::Strong)
            .with(parts.join("; "), Tone::Plain)])
        .collect()
}
