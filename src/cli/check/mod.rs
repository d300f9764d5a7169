//! `check`: every finding, with its place and its cause.

mod baseline;
mod conclusion;
mod groups;
mod names;
mod print;
mod summary;

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Result, bail};
use baseline::Baseline;
use groups::{About, Report, Row};
pub(super) use print::{advice, heading};
use summary::Summary;

use super::Status;
use super::console::Console;
use super::inputs;
use super::names::Names;
use super::options::InputOptions;
use super::origin::{Origin, name_of};
use super::walk::{Walk, WalkOptions};
use crate::diagnose::{Cause, Code, Codes, Policy, Severity};
use crate::engine::{Check, Engine};
use crate::layout::figures::count;
use crate::layout::{Line, Tone};
use crate::scan::{Collector, Detail, Finding, Group, Groups};

/// How many findings of each code a terminal is shown.
const EXAMPLES: u64 = 5;
/// How many culprits are named for each cause. `explain` names them all.
pub const CULPRITS: usize = 3;

/// List every fault, with its place, its cause and what to do
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mojiscope check export.csv.gz
  mojiscope check --summary --format markdown exports/
  mojiscope check -e utf-8 --only malformed dump.sql
  mojiscope check --format github --ignore bom .")]
pub struct Arguments {
    /// Files, folders, containers or their members; none or `-` reads standard input
    paths: Vec<PathBuf>,
    /// Report only these codes
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    only: Vec<Code>,
    /// Do not report these codes
    #[arg(
        long,
        value_name = "CODES",
        value_delimiter = ',',
        hide_possible_values = true
    )]
    ignore: Vec<Code>,
    /// Print the counts, and the damage of each file by column and cause
    #[arg(long)]
    summary: bool,
    /// List at most N findings or groups; the rest are still counted
    #[arg(long, value_name = "N")]
    max: Option<u64>,
    /// Print nothing, and stop at the first error or warning
    #[arg(short, long)]
    quiet: bool,
    /// Print only the names of files that have an error or a warning
    #[arg(short = 'l', long)]
    files_with_findings: bool,
    #[command(flatten)]
    walking: WalkOptions,
    /// Leave out the faults that this file lists
    #[arg(long, value_name = "FILE")]
    baseline: Option<PathBuf>,
    /// List every fault in this file, for --baseline
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<PathBuf>,
    /// Answer each line of a pipe as it comes
    #[arg(long)]
    line_buffered: bool,
    /// How to print findings
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    reading: InputOptions,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    Text,
    /// One object a line
    Json,
    /// Annotations for GitHub Actions
    Github,
    /// The summary, as a table for a ticket
    Markdown,
}

struct Run<'a> {
    arguments: &'a Arguments,
    detail: Detail,
    /// How many more findings may be listed.
    allowance: u64,
    summary: Summary,
    policy: &'a Policy,
    names: Names,
    baseline: Option<Baseline>,
    report: Report,
}

pub fn run(mut arguments: Arguments, console: &mut Console) -> Result<Status> {
    arguments.summary |= arguments.format == Format::Markdown;
    let codes = if arguments.only.is_empty() {
        Codes::ALL
    } else {
        Codes::of(&arguments.only)
    }
    .without(Codes::of(&arguments.ignore));
    let policy = Policy {
        codes,
        is_live: arguments.line_buffered,
        ..arguments.reading.policy()
    };
    let is_terse = arguments.quiet || arguments.files_with_findings;
    let detail = match arguments.max {
        _ if is_terse => Detail::UntilAProblem,
        _ if arguments.summary => Detail::COUNTS_ONLY,
        _ if arguments.line_buffered
            && arguments.max.is_none()
            && console.is_terminal
            && arguments.format == Format::Text =>
        {
            Detail::Examples([u64::MAX; _])
        }
        max if console.is_terminal && arguments.format == Format::Text => {
            Detail::Examples([max.unwrap_or(EXAMPLES); _])
        }
        max => max.map_or(Detail::ALL, Detail::First),
    };
    let mut run = Run {
        arguments: &arguments,
        detail,
        allowance: arguments.max.unwrap_or(u64::MAX),
        summary: Summary::default(),
        policy: &policy,
        names: Names::under(&arguments.paths),
        baseline: match (&arguments.baseline, &arguments.write_baseline) {
            (Some(path), _) => Some(Baseline::read(path)?),
            (_, Some(path)) => Some(Baseline::to_write(path)?),
            _ => None,
        },
        report: Report::default(),
    };
    let walk = Walk::new(arguments.walking);
    let origins = walk.expand(arguments.reading.origins(&arguments.paths)?);
    let status = inputs::for_each(
        origins,
        (&arguments.reading, &policy),
        console,
        |engine: Engine<'static>| {
            if arguments.summary {
                engine.start_grouping(
                    arguments.baseline.is_some() || arguments.write_baseline.is_some(),
                )
            } else {
                engine.start_check()
            }
        },
        |origin, check, console| run.check(origin, check, console),
    )?;
    run.summary.walked_past = walk.left_out();
    let is_skipping_asked = arguments.ignore.contains(&Code::Binary) && run.summary.binary > 0;
    let is_empty_run = run.summary.files == 0 && run.summary.counts.total() == 0;
    if is_empty_run && status != Status::Trouble && !is_skipping_asked {
        if arguments.format == Format::Json && !is_terse {
            console.json(&run.summary)?;
        }
        bail!("no file was checked{}", run.summary.left_out());
    }
    if let (Some(baseline), Some(path)) = (&run.baseline, &arguments.write_baseline) {
        if status == Status::Trouble {
            bail!("not every file could be read, so the baseline was not written");
        }
        baseline.write()?;
        let places = count(baseline.covered, "place");
        console.tell(&Line::new(
            format!("wrote {} with {places}", name_of(path)),
            Tone::Plain,
        ));
        return Ok(Status::Fine);
    }
    let has_nothing_to_sum =
        is_empty_run && status == Status::Trouble && arguments.format != Format::Json;
    if !is_terse && !has_nothing_to_sum {
        run.conclude(console)?;
    }
    Ok(status.max(Status::negative_if(run.summary.counts.problems() > 0)))
}

impl Run<'_> {
    fn check_contents(
        &mut self,
        origin: &Origin,
        check: Check,
        console: &mut Console,
    ) -> (bool, io::Result<()>) {
        let verdict = std::sync::Arc::clone(check.verdict());
        let key = self.baseline.as_ref().map(|baseline| {
            origin
                .whole_path()
                .map_or_else(|| origin.name(), |path| baseline.key_of(path))
        });
        let mut collector = Collector::new(self.detail);
        collector.known = self
            .baseline
            .as_mut()
            .zip(key.as_ref())
            .map(|(baseline, key)| baseline.lend(key));
        let mut groups = Groups::default();
        let outcome = check.run(&mut collector, &mut groups, |finding| {
            self.list(&finding, origin, console)
                .map(ControlFlow::Continue)
        });
        if let (Some(baseline), Some(key), Some(known)) =
            (&mut self.baseline, key, collector.known.take())
        {
            baseline.give_back(key, known);
        }
        self.detail = collector.detail;
        let has_problems = collector.counts.problems() > 0;
        if self.arguments.summary && has_problems {
            let about = About::Contents {
                records: groups.records(),
                are_lines: !verdict.structure().has_columns(),
            };
            let whole = verdict
                .obstacle
                .clone()
                .map(|obstacle| Group::about(obstacle, 1));
            for group in groups.into_groups().chain(whole) {
                self.summary.meet(&group.cause);
                self.report.add(Row {
                    path: origin.name(),
                    group,
                    about,
                });
            }
        }
        self.summary.add(origin, &collector);
        (has_problems, outcome)
    }

    fn check(
        &mut self,
        origin: &Origin,
        check: Check,
        console: &mut Console,
    ) -> io::Result<ControlFlow<()>> {
        let arguments = self.arguments;
        let has_bad_name = self.check_names(origin, &check, console)?;
        let skips_binary = origin.is_walked()
            || arguments.ignore.contains(&Code::Binary)
            || check.verdict().policy.ignored.has(Code::Binary);
        let (has_bad_contents, outcome) =
            if skips_binary && matches!(check.verdict().obstacle, Some(Cause::Binary(_))) {
                self.summary.binary += 1;
                (false, Ok(()))
            } else {
                self.check_contents(origin, check, console)
            };
        let has_problems = has_bad_name || has_bad_contents;
        self.summary.files_with_problems += u64::from(has_problems);
        console.status_if_cut_off = console
            .status_if_cut_off
            .max(Status::negative_if(has_problems));
        if has_problems && arguments.files_with_findings && !arguments.quiet {
            console.print(&Line::plain(origin.name()))?;
        }
        outcome?;
        Ok(if has_problems && arguments.quiet {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    }

    fn list(
        &mut self,
        finding: &Finding,
        origin: &Origin,
        console: &mut Console,
    ) -> io::Result<()> {
        self.summary.meet(&finding.cause);
        if self.allowance == 0 {
            return Ok(());
        }
        self.allowance -= 1;
        self.summary.listed += 1;
        let status = Status::negative_if(finding.severity() > Severity::Note);
        console.status_if_cut_off = console.status_if_cut_off.max(status);
        print::finding(finding, origin, self.arguments, console)?;
        if self.arguments.line_buffered {
            console.flush()
        } else {
            Ok(())
        }
    }
}
