//! The command line: one file for each command, and what they share.

mod character;
mod check;
mod config;
mod console;
mod convert;
mod destination;
mod detect;
mod diff;
mod dump;
mod explain;
mod find;
mod fix;
mod inert;
mod inputs;
mod inspect;
mod interruption;
mod learn;
mod names;
mod options;
mod origin;
mod progress;
mod small_files;
mod split;
mod stats;
mod values;
mod walk;

use std::io;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use console::Console;

const EXAMPLES: &str = "\
Examples:
  mojiscope explain 'caf%C3%83%C2%A9'  See how a string was garbled, and the cure
  mojiscope orders.csv                 Inspect a file, from its first fault
  mojiscope check data/                List every fault in a folder
  mojiscope fix orders.csv --diff      Preview the repairs
  mojiscope learn                      Learn UTF-8 by changing bits

Exit status: 0 if nothing is wrong, 1 if something is, 2 for bad usage or I/O.";

/// What is wrong with a text, where, why, and how to undo it.
///
/// With no command, this opens the inspector on a file, a folder or a built-in sample.
#[derive(Parser)]
#[command(name = "mojiscope", version, after_help = EXAMPLES, args_conflicts_with_subcommands = true, max_term_width = 100)]
pub struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    inspect: inspect::Arguments,
    /// When to use colour; `auto` also honours NO_COLOR
    #[arg(
        long,
        global = true,
        value_name = "WHEN",
        default_value = "auto",
        display_order = 90
    )]
    color: clap::ColorChoice,
}

#[derive(Subcommand)]
enum Command {
    Explain(explain::Arguments),
    Dump(dump::Arguments),
    Check(check::Arguments),
    Detect(detect::Arguments),
    Stats(stats::Arguments),
    Find(Box<find::Arguments>),
    Fix(Box<fix::Arguments>),
    Convert(Box<convert::Arguments>),
    Split(split::Arguments),
    Diff(diff::Arguments),
    Char(character::Arguments),
    Learn(learn::Arguments),
    /// Print a shell's completion script
    Completions {
        shell: clap_complete::Shell,
    },
    /// Print the manual page, in roff
    Man,
}

/// How a command ended, from the best to the worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine,
    /// The answer is no: a fault, a difference, or nothing found.
    Negative,
    Trouble,
}

impl Status {
    fn negative_if(condition: bool) -> Self {
        if condition {
            Self::Negative
        } else {
            Self::Fine
        }
    }
}

/// Runs the `mojiscope` command on this process's arguments.
pub fn main() -> ExitCode {
    let arguments = match Arguments::try_parse() {
        Ok(arguments) => arguments,
        Err(error) => return ExitCode::from(console::explain_usage(&error) as u8),
    };
    let report = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if !crate::container::is_guarded() {
            report(panic);
        }
    }));
    let mut console = Console::new(arguments.color);
    let status =
        run(arguments, &mut console).and_then(|status| Ok(console.flush().map(|()| status)?));
    let status = status.unwrap_or_else(|error| {
        if console::is_closed_pipe(&error) {
            return console.status_if_cut_off;
        }
        console.complain(&format!("{error:#}"));
        Status::Trouble
    });
    ExitCode::from(status as u8)
}

fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    match arguments.command {
        None => inspect::run(arguments.inspect, console),
        Some(Command::Explain(arguments)) => explain::run(arguments, console),
        Some(Command::Dump(arguments)) => dump::run(arguments, console),
        Some(Command::Check(arguments)) => check::run(arguments, console),
        Some(Command::Detect(arguments)) => detect::run(arguments, console),
        Some(Command::Stats(arguments)) => stats::run(arguments, console),
        Some(Command::Find(arguments)) => find::run(*arguments, console),
        Some(Command::Fix(arguments)) => fix::run(*arguments, console),
        Some(Command::Convert(arguments)) => convert::run(*arguments, console),
        Some(Command::Split(arguments)) => split::run(arguments, console),
        Some(Command::Diff(arguments)) => diff::run(arguments, console),
        Some(Command::Char(arguments)) => character::run(arguments, console),
        Some(Command::Learn(arguments)) => learn::run(arguments, console),
        Some(Command::Completions { shell }) => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "mojiscope", &mut script);
            Ok(io::Write::write_all(&mut console.out, &script).map(|()| Status::Fine)?)
        }
        Some(Command::Man) => Ok(write_manual(&mut console.out).map(|()| Status::Fine)?),
    }
}

/// One page for the program and all its commands.
fn write_manual(out: &mut impl io::Write) -> io::Result<()> {
    let mut program = Arguments::command().disable_help_subcommand(true);
    program.build();
    clap_mangen::Man::new(program.clone()).render(out)?;
    for command in program.get_subcommands() {
        let mut page = Vec::new();
        let manual = clap_mangen::Man::new(command.clone());
        manual.render_synopsis_section(&mut page)?;
        manual.render_description_section(&mut page)?;
        manual.render_options_section(&mut page)?;
        writeln!(
            out,
            ".SH \"MOJISCOPE {}\"",
            command.get_name().to_uppercase()
        )?;
        out.write_all(
            String::from_utf8_lossy(&page)
                .replace(".SH ", ".SS ")
                .as_bytes(),
        )?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_definitions_are_consistent() {
        Arguments::command().debug_assert();
    }
}
