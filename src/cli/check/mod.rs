//! `check`: every finding, with its place and its cause.

mod print;
mod summary;

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
pub(super) use print::{advice, heading};
use summary::Summary;

use super::Status;
use super::console::Console;
use super::inputs::{self, Job, Origin};
use super::options::InputOptions;
use super::walk::Walk;
use crate::diagnose::{Cause, Code, Codes, Policy};
use crate::layout::Line;
use crate::scan::{Checked, Collector, Detail, Finding};

/// How many findings of each code a terminal is shown.
const EXAMPLES: u64 = 5;

/// List every fault, with its place, its cause and what to do
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mojiscope check export.csv.gz
  mojiscope check -e utf-8 --only malformed dump.sql
  mojiscope check --format github --ignore bom .")]
pub struct Arguments {
    /// Files or folders; none or `-` reads standard input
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
    /// Print only the counts
    #[arg(long)]
    summary: bool,
    /// List at most N findings; the rest are still counted
    #[arg(long, value_name = "N")]
    max: Option<u64>,
    /// Print nothing, and stop at the first error or warning
    #[arg(short, long)]
    quiet: bool,
    /// Print only the names of files that have an error or a warning
    #[arg(short = 'l', long)]
    files_with_findings: bool,
    /// Also check what .gitignore and .ignore files leave out
    #[arg(long)]
    no_ignore: bool,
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
}

struct Run<'a> {
    arguments: &'a Arguments,
    detail: Detail,
    /// How many more findings may be listed.
    allowance: u64,
    summary: Summary,
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    let codes = if arguments.only.is_empty() {
        Codes::ALL
    } else {
        Codes::of(&arguments.only)
    }
    .without(Codes::of(&arguments.ignore));
    let policy = Policy {
        assumption: arguments.reading.assumption(),
        codes,
        undo: Vec::new(),
    };
    let is_terse = arguments.quiet || arguments.files_with_findings;
    let detail = match arguments.max {
        _ if is_terse || arguments.summary => Detail::COUNTS_ONLY,
        max if console.is_terminal && arguments.format == Format::Text => {
            Detail::Examples([max.unwrap_or(EXAMPLES); _])
        }
        _ => Detail::All,
    };
    let mut run = Run {
        arguments: &arguments,
        detail,
        allowance: arguments.max.unwrap_or(u64::MAX),
        summary: Summary::default(),
    };
    let walk = if arguments.no_ignore {
        Walk::taking_ignored()
    } else {
        Walk::default()
    };
    let origins = walk.expand(arguments.reading.origins(&arguments.paths)?);
    let status = inputs::for_each(
        origins,
        (&arguments.reading, &policy),
        console,
        Checked::new,
        |job, console| run.check(job, console),
    )?;
    run.summary.ignored = walk.ignored();
    match arguments.format {
        _ if is_terse => {}
        Format::Json => console.json(&run.summary)?,
        _ if arguments.summary => console.print_all(run.summary.lines(false))?,
        _ if run.summary.files == 0 && status == Status::Trouble => {}
        _ => run
            .summary
            .lines(true)
            .iter()
            .for_each(|line| console.tell(line)),
    }
    Ok(status.max(Status::negative_if(run.summary.counts.problems() > 0)))
}

impl Run<'_> {
    fn check(&mut self, job: Job<Checked>, console: &mut Console) -> Result<ControlFlow<()>> {
        let origin = job.origin.clone();
        let verdict = Arc::clone(&job.scan.verdict);
        let arguments = self.arguments;
        if matches!(
            (&origin, &verdict.obstacle),
            (Origin::Walked(_), Some(Cause::Binary(_)))
        ) {
            self.summary.binary += 1;
            return Ok(ControlFlow::Continue(()));
        }
        let is_terse = arguments.quiet || arguments.files_with_findings;
        let mut collector = Collector::new(self.detail);
        if let Some(format) = job.scan.compression {
            collector.note(Cause::Compressed(format), 0, &verdict);
        }
        let allowance = &mut self.allowance;
        let listed = &mut self.summary.listed;
        let mut list = |finding: Finding, console: &mut Console| {
            if *allowance == 0 {
                return Ok(());
            }
            *allowance = *allowance - 1;
            *listed = *listed + 1;
            console.status_if_cut_off = console.status_if_cut_off.max(Status::negative_if(
                finding.severity() > crate::diagnose::Severity::Note,
            ));
            print::finding(&finding, &origin, arguments, console)
        };
        let mut left = arguments.max.unwrap_or(u64::MAX);
        let outcome = match &verdict.obstacle {
            Some(obstacle)
                if verdict.policy.codes.has(obstacle.code())
                    || matches!(origin, Origin::Walked(_))
                    || !verdict.policy.codes.has(Code::Malformed) =>
            {
                collector.note(
                    obstacle.clone(),
                    job.scan.size.unwrap_or(verdict.head().end()),
                    &verdict,
                );
                Ok(())
            }
            _ => job.run(console, |checked, console| {
                collector.push(&checked, &verdict, &mut |finding| {
                    left = left.saturating_sub(1);
                    list(finding, console)
                })?;
                if left == 0 {
                    collector.detail = Detail::COUNTS_ONLY;
                }
                Ok(if is_terse && collector.counts.problems() > 0 {
                    ControlFlow::Break(())
                } else {
                    ControlFlow::Continue(())
                })
            }),
        };
        // What was read of a broken archive is reported before its error.
        collector.finish(&mut |finding| list(finding, console))?;
        self.detail = if self.allowance == 0 {
            Detail::COUNTS_ONLY
        } else {
            collector.detail
        };
        self.summary.add(&origin, &collector);
        let has_problems = collector.counts.problems() > 0;
        console.status_if_cut_off = console
            .status_if_cut_off
            .max(Status::negative_if(has_problems));
        if has_problems && arguments.files_with_findings && !arguments.quiet {
            console.print(&Line::plain(origin.name()))?;
        }
        outcome.map(|()| {
            if has_problems && arguments.quiet {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        })
    }
}
