//! Names and opens what a command reads, and runs a scan over many inputs at once.

use std::ffi::OsString;
use std::io;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use super::Status;
use super::console::{Console, is_closed_pipe};
use super::inert::quoted;
use super::options::InputOptions;
use crate::diagnose::Policy;
use crate::engine::Engine;
use crate::scan;
use crate::source::Input;
use crate::unicode::escape::hex;
use crate::unicode::safe;

/// Small files are taken this many at a time, so that threads seldom wait for each other.
const BATCH: usize = 12;
const SMALL_FILE: u64 = 128 << 10;

#[derive(Clone, Debug)]
pub enum Origin {
    Path(PathBuf),
    /// A regular file met in a folder.
    Walked(PathBuf),
    Stdin,
    Text(OsString),
    Hex(Vec<u8>),
}

impl Origin {
    pub fn of_path(path: PathBuf) -> Self {
        if path.as_os_str() == "-" {
            Self::Stdin
        } else {
            Self::Path(path)
        }
    }

    pub fn path(&self) -> Option<&Path> {
        if let Self::Path(path) | Self::Walked(path) = self {
            Some(path)
        } else {
            None
        }
    }

    /// The path of the file behind it, which for standard input may be no regular one.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Stdin => Some(Path::new("/dev/stdin")),
            _ => self.path(),
        }
    }

    /// Its name, exact if that is UTF-8. It is not yet safe to show.
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) | Self::Walked(path) => path.to_str().map_or_else(
                || safe::bytes(path.as_os_str().as_encoded_bytes()),
                str::to_owned,
            ),
            Self::Stdin => "<stdin>".into(),
            Self::Text(_) => "<text>".into(),
            Self::Hex(_) => "<hex>".into(),
        }
    }

    /// The words that give it to another command, each after a space.
    pub fn as_arguments(&self) -> String {
        match self {
            Self::Path(path) | Self::Walked(path)
                if path.as_os_str().as_encoded_bytes().starts_with(b"-") =>
            {
                format!(" {}", quoted(Path::new(".").join(path).as_os_str()))
            }
            Self::Path(path) | Self::Walked(path) => format!(" {}", quoted(path.as_os_str())),
            Self::Stdin => String::new(),
            Self::Text(text) => format!(" --text {}", quoted(text)),
            Self::Hex(bytes) => format!(" --hex '{}'", hex(bytes)),
        }
    }

    pub fn open(&self, is_raw: bool) -> Result<Input<'static>> {
        self.open_unnamed(is_raw).with_context(|| self.name())
    }

    /// As [`Self::open`], with errors that do not name it.
    pub fn open_unnamed(&self, is_raw: bool) -> io::Result<Input<'static>> {
        let input = match self {
            Self::Path(path) => Input::open(path),
            Self::Walked(path) => Input::snapshot(path),
            Self::Stdin => Input::stdin(),
            Self::Text(text) => Ok(Input::from_bytes(text.as_encoded_bytes())),
            Self::Hex(bytes) => Ok(Input::from_bytes(&bytes[..])),
        };
        input.and_then(|input| if is_raw { Ok(input) } else { input.unpacked() })
    }

    pub fn engine(&self, reading: &InputOptions, policy: Policy) -> Result<Engine<'static>> {
        Ok(Engine::new(self.open(reading.raw)?, policy))
    }
}

enum Prepared<T> {
    Started(Origin, T),
    /// A large file or a stream, which gets all the threads when its turn comes.
    Later(Origin),
}

/// Starts a job on each of `origins`, small files side by side, and calls `report` on each job in order.
/// An input that cannot be read is reported, and the run goes on.
pub fn for_each<T: Send>(
    origins: impl Iterator<Item = Result<Origin>> + Send,
    (reading, policy): (&InputOptions, &Policy),
    console: &mut Console,
    start: impl Fn(Engine<'static>) -> io::Result<T> + Sync,
    mut report: impl FnMut(&Origin, T, &mut Console) -> io::Result<ControlFlow<()>> + Send,
) -> Result<Status> {
    let prepare = |origin: Origin| {
        if !matches!(&origin, Origin::Walked(_)) && !origin.path().is_some_and(Path::is_file) {
            return Ok(Prepared::Later(origin));
        }
        let input = origin.open(reading.raw)?;
        if input.size().is_none_or(|size| size > SMALL_FILE) {
            return Ok(Prepared::Later(origin));
        }
        let job = start(Engine::new(input, policy.clone())).with_context(|| origin.name())?;
        Ok(Prepared::Started(origin, job))
    };
    let mut finish = |prepared: Prepared<T>, console: &mut Console| match prepared {
        Prepared::Started(origin, job) => {
            report(&origin, job, console).with_context(|| origin.name())
        }
        Prepared::Later(origin) => {
            let input = origin.open(reading.raw)?;
            let watcher = console.progress.watcher(input.size());
            let job = start(Engine::new(input, policy.clone()).watched_by(watcher));
            let flow = job.and_then(|job| report(&origin, job, console));
            console.progress.end();
            flow.with_context(|| origin.name())
        }
    };
    let threads = if origins.size_hint().1 == Some(1) {
        1
    } else {
        reading.threads.unwrap_or_else(scan::all_cores)
    };
    let batches = Mutex::new((0.., origins));
    let mut status = Status::Fine;
    let next = |(): &mut ()| {
        let mut batches = batches.lock().unwrap_or_else(PoisonError::into_inner);
        let batch: Vec<_> = batches.1.by_ref().take(BATCH).collect();
        if batch.is_empty() {
            return None;
        }
        let turn = batches.0.next()?;
        drop(batches);
        Some((
            turn,
            batch
                .into_iter()
                .map(|origin| origin.and_then(prepare))
                .collect::<Vec<_>>(),
        ))
    };
    scan::in_order(threads, 2 * threads, next, |batch| {
        for prepared in batch {
            match prepared.and_then(|prepared| finish(prepared, console)) {
                Err(error) if is_closed_pipe(&error) => {
                    return Err(io::ErrorKind::BrokenPipe.into());
                }
                Err(error) => {
                    // If it is the output that fails, no later input will fare better.
                    console.flush()?;
                    console.complain(&format!("{error:#}"));
                    status = Status::Trouble;
                }
                Ok(ControlFlow::Break(())) => return Ok(ControlFlow::Break(())),
                Ok(ControlFlow::Continue(())) => {}
            }
        }
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(status)
}
