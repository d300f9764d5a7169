//! `check`: every finding, with its place and its cause.

mod print;
mod summary;

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::{Result, bail};
pub(super) use print::{advice, heading};
use summary::Summary;

use super::Status;
use super::console::Console;
use super::inputs::{self, Origin};
use super::options::InputOptions;
use super::walk::Walk;
use crate::diagnose::{Cause, Code, Codes, Policy, Severity};
use crate::engine::{Check, Engine};
use crate::layout::Line;
use crate::scan::{Collector, Detail, Finding};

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
        codes,
        ..arguments.reading.policy()
    };
    let is_terse = arguments.quiet || arguments.files_with_findings;
    let detail = match arguments.max {
        _ if is_terse => Detail::UntilAProblem,
        _ if arguments.summary => Detail::COUNTS_ONLY,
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
        Engine::start_check,
        |origin, check, console| run.check(origin, check, console),
    )?;
    run.summary.ignored = walk.ignored();
    let is_skipping_asked = arguments.ignore.contains(&Code::Binary) && run.summary.binary > 0;
    if run.summary.files == 0 && status != Status::Trouble && !is_skipping_asked {
        if arguments.format == Format::Json && !is_terse {
            console.json(&run.summary)?;
        }
        bail!("no file was checked{}", run.summary.left_out());
    }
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
    fn check(
        &mut self,
        origin: &Origin,
        check: Check,
        console: &mut Console,
    ) -> io::Result<ControlFlow<()>> {
        let arguments = self.arguments;
        let skips_binary =
            matches!(origin, Origin::Walked(_)) || arguments.ignore.contains(&Code::Binary);
        if skips_binary && matches!(check.verdict().obstacle, Some(Cause::Binary(_))) {
            self.summary.binary += 1;
            return Ok(ControlFlow::Continue(()));
        }
        let mut collector = Collector::new(self.detail);
        let outcome = check.run(&mut collector, |finding| {
            self.list(&finding, origin, console)
                .map(ControlFlow::Continue)
        });
        self.detail = collector.detail;
        self.summary.add(origin, &collector);
        let has_problems = collector.counts.problems() > 0;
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
        if self.allowance == 0 {
            return Ok(());
        }
        self.allowance -= 1;
        self.summary.listed += 1;
        let status = Status::negative_if(finding.severity() > Severity::Note);
        console.status_if_cut_off = console.status_if_cut_off.max(status);
        print::finding(finding, origin, self.arguments, console)
    }
}
