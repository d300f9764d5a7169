//! `fix`: apply the repairs that `check` proposes, and touch nothing else.

mod columns;
mod folder;
mod log;
mod names;
mod outputs;
mod report;
mod tree;

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use columns::Columns;
use log::Log;
use outputs::{Outputs, Target};
use report::{hunk, report};

use super::Status;
use super::console::Console;
use super::options::InputOptions;
use super::origin::Origin;
use super::walk::WalkOptions;
use crate::diagnose::search::Chain;
use crate::diagnose::{Cause, Code, Codes, Policy};
use crate::engine::{Engine, Fix};
use crate::layout::{Line, Tone};
use crate::rewrite::{Change, Invalid, Mode, Outcome, Plan};
use crate::source::Input;

/// Apply the repairs that `check` proposes, and write UTF-8
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mojiscope fix orders.csv --diff
  mojiscope fix orders.csv -o clean.csv --rejects damaged.csv
  mojiscope fix exports/ -o clean/ --log changes.jsonl
  mojiscope fix 'book.xlsx!Sheet1' --column name -o sheet.csv
  mojiscope fix --in-place --also invisible,bom src/*.js")]
pub struct Arguments {
    /// Files, folders, containers or their members; none or `-` reads standard input
    paths: Vec<PathBuf>,
    /// Also apply these optional repairs
    #[arg(long, value_name = "CODES", value_delimiter = ',')]
    also: Vec<Code>,
    /// Apply every repair there is
    #[arg(long)]
    all: bool,
    /// Apply only these repairs
    #[arg(long, value_name = "CODES", value_delimiter = ',', hide_possible_values = true, conflicts_with_all = ["also", "all"])]
    only: Vec<Code>,
    /// Change only this column or JSON key; it can be given several times
    #[arg(long, value_name = "NAME")]
    column: Vec<String>,
    /// Write one line of JSON here for each change
    #[arg(long, value_name = "FILE")]
    log: Option<PathBuf>,
    /// Repair the names of files and folders instead: print the renames, and make them with --in-place
    #[arg(long, conflicts_with_all = ["output", "rejects", "column", "log", "text", "hex"])]
    names: bool,
    /// Answer each line of a pipe as it comes
    #[arg(long)]
    line_buffered: bool,
    /// What to do with bytes that cannot be repaired
    #[arg(long, value_name = "HOW", default_value = "keep")]
    invalid: Invalid,
    /// Undo this mojibake wherever it fits, however doubtful: `[WRITTEN:]READ_AS`, a comma between steps
    #[arg(long, value_name = "CHAIN")]
    undo: Option<Chain>,
    /// Write the records that still have an error here instead; `-` is standard output
    #[arg(long, value_name = "FILE")]
    rejects: Option<PathBuf>,
    /// Show the changes, and leave the files as they are
    #[arg(long, conflicts_with_all = ["output", "rejects"])]
    diff: bool,
    /// Write here instead of to standard output; a folder, for a folder or a container
    #[arg(short, long, value_name = "PATH", conflicts_with = "in_place")]
    output: Option<PathBuf>,
    /// Replace each file, and keep the original as FILE.orig
    #[arg(long)]
    in_place: bool,
    /// Do not keep the original
    #[arg(long)]
    no_backup: bool,
    #[command(flatten)]
    walking: WalkOptions,
    #[command(flatten)]
    reading: InputOptions,
}

impl Arguments {
    fn plan(&self) -> Plan {
        let codes = match &self.only[..] {
            _ if self.all => Codes::ALL,
            [] => Codes::REPAIRED_BY_DEFAULT.with(Codes::of(&self.also)),
            only => Codes::of(only),
        };
        Plan {
            codes,
            invalid: self.invalid,
            columns: self.column.clone(),
            ..Plan::default()
        }
    }

    fn policy(&self) -> Policy {
        let policy = Policy {
            is_live: self.line_buffered,
            ..self.reading.policy()
        };
        self.undo.into_iter().fold(policy, Policy::undo)
    }

    fn start<'p>(
        &self,
        origin: &Origin,
        input: Input<'static>,
        plan: &'p Plan,
    ) -> Result<Fix<'static, 'p>> {
        let policy = self.reading.configured(self.policy(), origin)?;
        Engine::new(input, policy)
            .start_fix(plan)
            .with_context(|| origin.name())
    }
}

/// One run of `fix`, over one source or many.
struct Run<'a> {
    arguments: &'a Arguments,
    plan: &'a Plan,
    log: Option<Log>,
    columns: Columns<'a>,
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    if arguments.names {
        return names::run(&arguments, console);
    }
    let origins = arguments.reading.origins(&arguments.paths)?;
    let mut run = Run {
        arguments: &arguments,
        plan: &arguments.plan(),
        log: arguments
            .log
            .as_deref()
            .map(|path| Log::create(path, &origins, &arguments))
            .transpose()?,
        columns: Columns::new(&arguments.column),
    };
    let status = tree::run(&mut run, origins, console);
    // What was changed before an error is logged too.
    let logged = run.log.map_or(Ok(()), |log| log.finish(console));
    status.and_then(|status| logged.map(|()| status))
}

impl<'a> Run<'a> {
    /// Repairs one source. `None` if it is passed over, being binary or lacking the columns. A job that was
    /// started `ahead` counts only if the source is still the same.
    fn fix(
        &mut self,
        origin: &Origin,
        mut input: Input<'static>,
        ahead: Option<Fix<'static, 'a>>,
        target: Target,
        console: &mut Console,
    ) -> Result<Option<Outcome>> {
        let arguments = self.arguments;
        let mut outputs = Outputs::open(target, origin, &input, arguments)?;
        // A file that is replaced is opened anew, now that any change to it will show.
        if outputs.is_in_place() && origin.path().is_some() {
            input = origin.open(arguments.reading.raw)?;
        }
        let job = match ahead {
            Some(job) if job.is_of(&mut input).with_context(|| origin.name())? => job,
            _ => arguments.start(origin, input, self.plan)?,
        };
        let verdict = &job.scan.verdict;
        let is_binary = matches!(verdict.obstacle, Some(Cause::Binary(_)));
        let lacks_columns = !self.columns.may_be_in(verdict);
        if !origin.is_walked() && arguments.paths.len() <= 1 {
            self.columns
                .check_all_met()
                .with_context(|| origin.name())?;
        }
        if arguments.rejects.is_some() && verdict.is_one_document() {
            bail!(
                "{}: this is one {} document, which --rejects would break by taking lines out; --as text does so anyway",
                origin.name(),
                verdict.format
            );
        }
        let is_passed_over = lacks_columns || is_binary && origin.is_walked();
        if is_passed_over && (outputs.is_in_place() || arguments.diff) {
            return Ok(None);
        }
        outputs.check_replaceable(&job.scan)?;
        if is_passed_over && let Some(file) = outputs.take_file() {
            outputs::copy(job.scan, file).with_context(|| origin.name())?;
            return Ok(None);
        }

        let name = origin.name();
        let mut tell = self
            .log
            .as_mut()
            .map(|log| |change: Change| log.add(&name, &change));
        let log = tell.as_mut().map(|tell| tell as crate::rewrite::Log);
        let outcome = if arguments.diff {
            let mut heading = Some(Line::new(format!("--- {name}"), Tone::Strong));
            job.run_logged(
                Mode::Preview(&mut |change| {
                    console.print_all(heading.take().into_iter().chain(hunk(&change)))
                }),
                log,
            )
        } else {
            job.run_logged(outputs.mode(&mut console.out), log)
        };
        let committed = outcome.with_context(|| origin.name()).and_then(|outcome| {
            console.flush()?;
            Ok((outputs.commit(&outcome)?, outcome))
        });
        if let Some(log) = &mut self.log {
            log.end_source(committed.is_ok())?;
        }
        let (notes, outcome) = committed?;
        console.status_if_cut_off = console
            .status_if_cut_off
            .max(Status::negative_if(outcome.remaining_errors() > 0));
        if !origin.is_walked() || outcome.is_changed || outcome.remaining_errors() > 0 {
            report(&outcome, origin, arguments, self.plan, notes)
                .iter()
                .for_each(|line| console.tell(line));
        }
        Ok(Some(outcome))
    }
}
