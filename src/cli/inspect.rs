//! The inspector and the lessons, which take over the terminal.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::console::Console;
use super::inputs::Origin;
use super::options::InputOptions;
use super::{Status, dump};
use crate::diagnose::Policy;
use crate::layout::{Line, Tone};
use crate::scan::{Reader, Target};
use crate::tui::{self, Subject};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The file to inspect; `-` reads standard input
    #[arg(value_name = "FILE")]
    path: Option<PathBuf>,
    /// Open at an offset, at LINE:COLUMN or at N%
    #[arg(long, value_name = "POSITION")]
    at: Option<Target>,
    #[command(flatten)]
    reading: InputOptions,
}

/// Learn UTF-8: short lessons on live bytes, a drill, and a playground
#[derive(clap::Args)]
pub struct Learn {
    /// The lesson to open; with none, the menu
    #[arg(value_name = "N")]
    lesson: Option<usize>,
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    let origin = arguments.reading.origin(arguments.path.as_ref())?;
    let policy = arguments.reading.policy();
    if !console.has_screen() {
        return dump_instead(arguments, &origin, policy, console);
    }
    let subject = if matches!(origin, Origin::Stdin)
        && arguments.path.is_none()
        && io::stdin().is_terminal()
    {
        Subject::sample()
    } else if matches!(origin, Origin::Stdin) && io::stdin().is_terminal() {
        bail!(
            "standard input is the terminal, which the inspector needs for keys; pipe something in, or use --text"
        );
    } else {
        let input = origin.open(arguments.reading.raw)?;
        Subject::new(origin.name(), origin.path().map(PathBuf::from), input)
            .with_context(|| origin.name())?
    };
    tui::inspect(subject, policy, arguments.at, console.has_colour)
        .with_context(|| origin.name())?;
    Ok(Status::Fine)
}

fn dump_instead(
    Arguments { path, at, reading }: Arguments,
    origin: &Origin,
    policy: Policy,
    console: &mut Console,
) -> Result<Status> {
    let skip = match at {
        None => 0,
        Some(Target::Offset(offset)) => offset,
        Some(_)
            if !origin.path().is_none_or(|path| path.is_file())
                || matches!(origin, Origin::Stdin) =>
        {
            bail!("in a dump of a pipe, --at takes only an offset")
        }
        Some(target) => {
            let store = origin.open(reading.raw)?.into_whole_store();
            store
                .and_then(|store| target.resolve_by_reading(&Reader::open(store, policy)?))
                .with_context(|| origin.name())?
        }
    };
    dump::run(
        dump::Arguments {
            path,
            skip,
            reading,
            ..Default::default()
        },
        console,
    )
}

pub fn learn(arguments: Learn, console: &mut Console) -> Result<Status> {
    let titles = tui::lesson_titles();
    if let Some(number) = arguments
        .lesson
        .filter(|number| !(1..=titles.len()).contains(number))
    {
        bail!(
            "there is no lesson {number}; they go from 1 to {}",
            titles.len()
        );
    }
    if console.has_screen() {
        tui::learn(arguments.lesson, console.has_colour)?;
    } else {
        console.print_all(
            (1..)
                .zip(titles)
                .map(|(number, title)| Line::plain(format!("{number:2}  {title}"))),
        )?;
        console.tell(&Line::new(
            "The lessons are interactive: run `mojiscope learn` in a terminal.",
            Tone::Faint,
        ));
    }
    Ok(Status::Fine)
}
