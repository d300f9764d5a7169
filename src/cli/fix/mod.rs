//! `fix`: apply the repairs that `check` proposes, and touch nothing else.

mod account;
mod log;
mod names;
mod tree;

use std::path::{Path, PathBuf};

use account::{account, hunk};
use anyhow::{Context, Result, bail};
use log::Log;

use super::Status;
use super::console::Console;
use super::destination::{self, file_named, name_of};
use super::options::InputOptions;
use super::origin::Origin;
use crate::diagnose::search::Chain;
use crate::diagnose::{Cause, Code, Codes, Policy, Verdict};
use crate::engine::Engine;
use crate::format::Format;
use crate::layout::figures::count;
use crate::layout::{Line, Tone};
use crate::rewrite::output::{Backup, Destination, is_same_file, is_standard_output};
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
    /// Show the changes and write nothing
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
}

/// One run of `fix`, over one source or many.
struct Run<'a> {
    arguments: &'a Arguments,
    plan: Plan,
    log: Option<Log>,
    /// The names of `--column` that no source has had so far.
    missing_columns: Vec<&'a String>,
    /// Those that the last table had.
    columns_met: Vec<String>,
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    if arguments.names {
        return names::run(&arguments, console);
    }
    let origins = arguments.reading.origins(&arguments.paths)?;
    let mut run = Run {
        arguments: &arguments,
        plan: arguments.plan(),
        log: arguments
            .log
            .as_deref()
            .map(|path| Log::create(path, &origins, &arguments))
            .transpose()?,
        missing_columns: arguments.column.iter().collect(),
        columns_met: Vec::new(),
    };
    let status = tree::run(&mut run, origins, console);
    // What was changed before an error is logged too.
    let logged = run.log.map_or(Ok(()), |log| log.finish(console));
    status.and_then(|status| logged.map(|()| status))
}

impl Run<'_> {
    /// Says whether this source may have any of the columns.
    fn note_columns(&mut self, verdict: &Verdict) -> bool {
        let structure = verdict.structure();
        let names = structure.column_names().unwrap_or_default();
        // JSON may have any key, however late.
        let may_have = |wanted: &str| {
            let is_a_number = structure.is_table()
                && wanted
                    .parse::<usize>()
                    .is_ok_and(|number| number > 0 && (number <= names.len() || names.is_empty()));
            structure.format == Format::Json
                || is_a_number
                || names.iter().any(|name| name == wanted)
        };
        self.missing_columns.retain(|wanted| !may_have(wanted));
        if !names.is_empty() {
            self.columns_met = names.into();
        }
        self.arguments.column.iter().any(|wanted| may_have(wanted))
    }

    fn check_columns(&self) -> Result<()> {
        match (self.missing_columns.first(), &self.columns_met[..]) {
            (None, _) => Ok(()),
            (Some(wanted), []) => bail!(
                "there is no column `{wanted}`: only a table with a header and JSON have names"
            ),
            (Some(wanted), met) => bail!(
                "there is no column `{wanted}`; the columns are {}",
                met.join(", ")
            ),
        }
    }

    /// Repairs one source into the file at `path`, or to standard output.
    fn fix(
        &mut self,
        origin: &Origin,
        input: Input<'static>,
        path: Option<&Path>,
        console: &mut Console,
    ) -> Result<Option<Outcome>> {
        let arguments = self.arguments;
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
        // A file that is replaced is opened anew, now that any change to it will show.
        let is_in_place = destination
            .as_ref()
            .is_some_and(Destination::replaces_input);
        let input = if is_in_place && origin.path().is_some() {
            origin.open(arguments.reading.raw)?
        } else {
            input
        };
        let plan = self.plan.clone();
        let engine = Engine::new(
            input,
            arguments.reading.configured(arguments.policy(), origin)?,
        );
        let job = engine.start_fix(&plan).with_context(|| origin.name())?;
        let is_binary = matches!(job.scan.verdict.obstacle, Some(Cause::Binary(_)));
        let lacks_columns = !plan.columns.is_empty() && !self.note_columns(&job.scan.verdict);
        if !origin.is_walked() && arguments.paths.len() <= 1 {
            self.check_columns().with_context(|| origin.name())?;
        }
        let is_passed_over = lacks_columns || is_binary && origin.is_walked();
        if is_passed_over && (is_in_place || arguments.diff) {
            return Ok(None);
        }
        if let Some(destination) = &destination {
            destination::check_replaceable(destination, &job.scan)?;
        }

        if is_passed_over && let Some(mut copy) = destination {
            for block in job.scan.into_blocks() {
                std::io::Write::write_all(
                    &mut copy.writer,
                    block.with_context(|| origin.name())?.bytes(),
                )?;
            }
            copy.finish()
                .and_then(|file| file.commit(Backup::Keep))
                .with_context(|| origin.name())?;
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
            let mode = match (&mut destination, &mut rejects) {
                (Some(sound), Some(damaged)) => Mode::Sort(&mut sound.writer, &mut damaged.writer),
                (Some(sound), None) if arguments.rejects.is_some() => {
                    Mode::Sort(&mut sound.writer, &mut console.out)
                }
                (Some(out), None) => Mode::Write(&mut out.writer),
                (None, Some(damaged)) => Mode::Sort(&mut console.out, &mut damaged.writer),
                (None, None) => Mode::Write(&mut console.out),
            };
            job.run_logged(mode, log)
        };
        let committed = outcome.with_context(|| origin.name()).and_then(|outcome| {
            console.flush()?;
            Ok((commit(destination, rejects, &outcome, arguments)?, outcome))
        });
        if let Some(log) = &mut self.log {
            log.end_source(committed.is_ok())?;
        }
        let (notes, outcome) = committed?;
        console.status_if_cut_off = console
            .status_if_cut_off
            .max(Status::negative_if(outcome.remaining_errors() > 0));
        if !origin.is_walked() || outcome.is_changed || outcome.remaining_errors() > 0 {
            account(&outcome, origin, arguments, &plan, notes)
                .iter()
                .for_each(|line| console.tell(line));
        }
        Ok(Some(outcome))
    }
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
