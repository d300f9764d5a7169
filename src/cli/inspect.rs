//! The inspector and the lessons, which take over the terminal.

use std::io::{self, IsTerminal};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::console::Console;
use super::options::InputOptions;
use super::origin::{Origin, name_of};
use super::walk::Walk;
use super::{Status, dump};
use crate::container::Contents;
use crate::explain::ErrorMessage;
use crate::scan::{Place, Reader, Target};
use crate::tui::{self, Subject};

#[derive(clap::Args)]
#[group(skip)]
pub struct Arguments {
    /// The file to inspect, perhaps as FILE:LINE:COLUMN; a folder or several files open as a list; `-` reads standard input
    #[arg(value_name = "FILE")]
    paths: Vec<PathBuf>,
    /// Open at an offset, at LINE:COLUMN, at N%, or where a program's error message points
    #[arg(long, value_name = "POSITION", value_parser = position)]
    at: Option<At>,
    #[command(flatten)]
    reading: InputOptions,
}

#[derive(Clone)]
enum At {
    Target(Target),
    Error(ErrorMessage),
}

fn position(text: &str) -> Result<At, String> {
    let error = |cause| ErrorMessage::parse(text).map(At::Error).ok_or(cause);
    text.parse().map(At::Target).or_else(error)
}

impl At {
    fn target(self, paths: &[PathBuf], reading: &InputOptions) -> Result<Target> {
        let error = match self {
            Self::Target(target) => return Ok(target),
            Self::Error(error) => error,
        };
        let origin = reading.origin(paths.first())?;
        if paths.len() > 1
            || origin.file().is_some_and(|file| !file.is_file())
            || matches!(origin, Origin::Stdin)
        {
            bail!("--at with an error message needs one file");
        }
        match super::explain::place_of(&error, &origin, reading)? {
            Some(located) => Ok(Target::Offset(located.offset)),
            None => bail!("{} has no place that fits this message", origin.name()),
        }
    }
}

pub fn run(
    Arguments {
        mut paths,
        at,
        reading,
    }: Arguments,
    console: &mut Console,
) -> Result<Status> {
    let mut at = at.map(|at| at.target(&paths, &reading)).transpose()?;
    if let [only] = &mut paths[..]
        && let Some((path, place)) = without_place(only)
    {
        *only = path;
        at = at.or(Some(Target::Place(place)));
    }
    let is_container = |path: &PathBuf| {
        let origin = Origin::of_path(path.clone());
        origin.file().is_some_and(Path::is_file)
            && origin.whole_path().is_some()
            && matches!(origin.contents(reading.raw), Ok(Contents::Container(_)))
    };
    let has_members = console.has_screen() && at.is_none() && paths.iter().any(is_container);
    let is_list = paths.len() > 1 || has_members || paths.iter().any(|path| path.is_dir());
    if is_list {
        if at.is_some() {
            bail!("--at needs one file");
        }
        return list(&paths, &reading, console);
    }
    let path = paths.pop();
    let origin = reading.origin(path.as_ref())?;
    if !console.has_screen() {
        return dump_instead(path, at, reading, &origin, console);
    }
    let reads_terminal = matches!(origin, Origin::Stdin) && io::stdin().is_terminal();
    if reads_terminal && path.is_some() {
        bail!(
            "standard input is the terminal, which the inspector needs for keys; pipe something in, or use --text"
        );
    }
    let name = origin.name();
    let subject = if reads_terminal {
        Subject::sample()
    } else {
        subject_of(origin, &reading)?
    };
    tui::inspect(subject, at, console.has_colour).context(name)?;
    Ok(Status::Fine)
}

/// The file and the place in `PATH:LINE:COLUMN` or `PATH:LINE`, unless a file has that very name.
fn without_place(argument: &Path) -> Option<(PathBuf, Place)> {
    if argument.exists() {
        return None;
    }
    let mut name = argument.to_str()?.trim_end_matches(':');
    let mut place = None;
    for _ in 0..2 {
        let numbered = name
            .rsplit_once(':')
            .and_then(|(rest, number)| Some((rest, number.parse().ok()?)));
        let Some((rest, line @ 1..)) = numbered else {
            break;
        };
        let column = place.map_or(1, |later: Place| later.line);
        place = Some(Place { line, column });
        name = rest;
        if Path::new(name).exists() {
            break;
        }
    }
    Some((name.into(), place?))
}

fn subject_of(origin: Origin, reading: &InputOptions) -> Result<Subject> {
    let policy = reading.configured(reading.policy(), &origin)?;
    let path = origin.path().map(PathBuf::from);
    let container = origin
        .file()
        .filter(|_| matches!(origin, Origin::Member(_)))
        .map(PathBuf::from);
    // A file from a folder is opened like any other, so that it can be followed.
    let origin = path.clone().map_or(origin, Origin::Path);
    let is_raw = reading.raw;
    Ok(
        Subject::new(origin.name(), path, move || origin.open_unnamed(is_raw))
            .read_with(policy)
            .within(container),
    )
}

/// Gives `take` a subject for `origin`, or for each of its members. One that cannot be read says why.
fn list_sources(
    origin: Result<Origin>,
    reading: &InputOptions,
    take: &mut dyn FnMut(Subject) -> io::Result<()>,
) -> io::Result<()> {
    let listed = origin.and_then(|origin| {
        match origin
            .contents(reading.raw)
            .with_context(|| origin.name())?
        {
            Contents::Single(_) => Ok(take(subject_of(origin, reading)?)),
            Contents::Container(container) => Ok(origin
                .members(container)?
                .try_for_each(|member| list_sources(member, reading, take))),
        }
    });
    listed.unwrap_or_else(|error| {
        let cause = error.root_cause().to_string();
        take(Subject::new(error.to_string(), None, move || {
            Err(io::Error::other(cause.clone()))
        }))
    })
}

fn list(paths: &[PathBuf], reading: &InputOptions, console: &mut Console) -> Result<Status> {
    if !console.has_screen() {
        match paths {
            [folder] => bail!(
                "{}: is a folder, whose list needs a terminal; `mojiscope check` walks folders",
                name_of(folder)
            ),
            _ => {
                bail!("the list of several files needs a terminal; `mojiscope check` takes several")
            }
        }
    }
    let origins = reading.origins(paths)?;
    for origin in &origins {
        let metadata = origin
            .whole_path()
            .and(origin.file())
            .map(std::fs::metadata)
            .transpose()
            .with_context(|| origin.name())?;
        if !metadata.is_some_and(|found| found.is_file() || found.is_dir()) {
            bail!(
                "{}: a stream can be read only once, so it must be opened alone",
                origin.name()
            );
        }
    }
    let title = origins
        .iter()
        .map(Origin::name)
        .collect::<Vec<_>>()
        .join(" ");
    let threads = reading.threads.unwrap_or_else(crate::scan::all_cores);
    let reading = reading.clone();
    let subjects: tui::Subjects = Box::new(move |take| {
        Walk::default()
            .expand(origins)
            .try_for_each(|origin| list_sources(origin, &reading, take))
    });
    tui::browse(title, subjects, threads, console.has_colour)?;
    Ok(Status::Fine)
}

fn dump_instead(
    path: Option<PathBuf>,
    at: Option<Target>,
    reading: InputOptions,
    origin: &Origin,
    console: &mut Console,
) -> Result<Status> {
    let policy = reading.policy();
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
