//! `fix`: apply the repairs that `check` proposes, and touch nothing else.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Status;
use super::check::{advice, heading};
use super::console::{Console, is_closed_pipe};
use super::destination::{self, file_named, name_of};
use super::inputs::Origin;
use super::options::InputOptions;
use crate::diagnose::search::Chain;
use crate::diagnose::{Cause, Code, Codes};
use crate::layout::figures::count;
use crate::layout::{Line, Tone, excerpt};
use crate::rewrite::output::{Backup, Destination, is_same_file, is_standard_output};
use crate::rewrite::{ChangedLine, Invalid, Mode, Outcome, Plan};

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
    /// Write the records that still have an error here instead; `-` is standard output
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
    let mut policy = arguments.reading.policy();
    if let Some(chain) = arguments.undo {
        policy = policy.undo(chain);
    }
    let path = match origin.path() {
        _ if arguments.diff => None,
        Some(path) if arguments.in_place && (path.is_file() || !path.exists()) => Some(path),
        _ if arguments.in_place => bail!("{}: --in-place needs a regular file", origin.name()),
        _ => file_named(&arguments.output),
    };
    let mut destination = destination::open(path, origin)?;
    let mut rejects = None;
    if arguments.rejects.is_some() {
        let rejects_path = file_named(&arguments.rejects);
        rejects = destination::open(rejects_path, origin)?;
        if is_same_place(path, rejects_path)
            || rejects.as_ref().is_some_and(Destination::replaces_input)
        {
            bail!("--rejects must be another file than the input and the output");
        }
    }
    let job = origin
        .engine(&arguments.reading, policy)?
        .start_fix(&plan)
        .with_context(|| origin.name())?;
    if let Some(destination) = &destination {
        destination::check_replaceable(destination, &job.scan)?;
    }
    let outcome = if arguments.diff {
        let mut heading = Some(Line::new(format!("--- {}", origin.name()), Tone::Strong));
        job.run(Mode::Preview(&mut |change| {
            console.print_all(heading.take().into_iter().chain(hunk(&change)))
        }))
    } else {
        let mode = match (&mut destination, &mut rejects) {
            (Some(sound), Some(damaged)) => Mode::Sort(&mut sound.writer, &mut damaged.writer),
            (Some(sound), None) if arguments.rejects.is_some() => {
                Mode::Sort(&mut sound.writer, &mut console.out)
            }
            (Some(out), None) => Mode::Write(&mut out.writer),
            (None, Some(damaged)) => Mode::Sort(&mut console.out, &mut damaged.writer),
            (None, None) => Mode::Write(&mut console.out),
        };
        job.run(mode)
    };
    let outcome = outcome.with_context(|| origin.name())?;
    console.flush()?;
    let notes = commit(destination, rejects, &outcome, arguments)?;
    console.status_if_cut_off = Status::negative_if(outcome.remaining_errors() > 0);
    account(&outcome, origin, arguments, notes)
        .iter()
        .for_each(|line| console.tell(line));
    Ok(console.status_if_cut_off)
}

/// Whether two outputs are one. `None` is standard output.
fn is_same_place(a: Option<&Path>, b: Option<&Path>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => is_same_file(a, b),
        (Some(file), None) | (None, Some(file)) => is_standard_output(file),
        (None, None) => true,
    }
}

/// Puts the files in place, the rejects first, and says where everything went.
fn commit(
    destination: Option<Destination>,
    rejects: Option<Destination>,
    outcome: &Outcome,
    arguments: &Arguments,
) -> Result<Vec<String>> {
    let is_unchanged = !outcome.is_changed && outcome.rejected_records == 0;
    let output = match destination {
        Some(destination) if destination.replaces_input() && is_unchanged => None,
        Some(destination) => {
            let name = name_of(destination.path());
            Some((destination.finish().context(name.clone())?, name))
        }
        None => None,
    };
    let mut notes = Vec::new();
    let set_aside = format!("{} set aside", count(outcome.rejected_records, "record"));
    if let Some(rejects) = rejects {
        let name = name_of(rejects.path());
        let rejects = rejects.finish().context(name.clone())?;
        if outcome.rejected_records == 0 && rejects.replaces_contents() {
            notes.push(format!("{set_aside}, so {name} keeps what it held"));
        } else {
            notes.push(format!("{set_aside} in {name}"));
            if let Some(earlier) = rejects.commit_only_copy().context(name)? {
                notes.push(format!("what it held is now {}", name_of(&earlier)));
            }
        }
    } else if arguments.rejects.is_some() {
        notes.push(set_aside);
    }
    let backup = if arguments.no_backup {
        Backup::Drop
    } else {
        Backup::Keep
    };
    if let Some((output, name)) = output
        && let Some(original) = output.commit(backup).context(name)?
    {
        notes.push(format!("the original is {}", name_of(&original)));
    }
    Ok(notes)
}

fn hunk(change: &ChangedLine) -> Vec<Line> {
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
    notes: Vec<String>,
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
        if matches!(
            finding.cause,
            Cause::Undecided(..)
                | Cause::Unknown(_)
                | Cause::Bound(..)
                | Cause::ProbableMojibake { .. }
        ) {
            let choices = advice(finding, origin, &arguments.reading);
            lines.extend(choices.into_iter().map(|(_, choice)| choice.indented(6)));
        }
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
    parts.extend(notes);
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
