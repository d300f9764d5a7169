//! Runs a scan over many inputs at once, and over the members of those that are containers.

use std::io;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use super::Status;
use super::config::BadConfig;
use super::console::{Console, is_closed_pipe};
use super::options::InputOptions;
use super::origin::Origin;
use crate::container::{Container, Contents};
use crate::diagnose::Policy;
use crate::engine::Engine;
use crate::scan;

/// Small files are taken this many at a time, so that threads seldom wait for each other.
const BATCH: usize = 12;
const SMALL_FILE: u64 = 128 << 10;

type Origins<'a> = &'a mut (dyn Iterator<Item = Result<Origin>> + Send);
type Report<'a, T> =
    &'a mut (dyn FnMut(&Origin, T, &mut Console) -> io::Result<ControlFlow<()>> + Send);

enum Prepared<T> {
    Started(Origin, T),
    Container(Origin, Container),
    /// A large file or a stream, which gets all the threads when its turn comes.
    Later(Origin),
}

/// Whether no later input would fare better after this error.
pub fn is_fatal(error: &anyhow::Error) -> bool {
    is_closed_pipe(error) || error.is::<BadConfig>()
}

/// Starts a job on each of `origins`, small files side by side, and calls `report` on each job in order.
/// An input that cannot be read is reported, and the run goes on.
pub fn for_each<T: Send>(
    mut origins: impl Iterator<Item = Result<Origin>> + Send,
    (reading, policy): (&InputOptions, &Policy),
    console: &mut Console,
    start: impl Fn(Engine<'static>) -> io::Result<T> + Sync,
    mut report: impl FnMut(&Origin, T, &mut Console) -> io::Result<ControlFlow<()>> + Send,
) -> Result<Status> {
    let run = Run {
        reading,
        policy,
        start: &start,
        status: Mutex::new(Status::Fine),
    };
    let _ = run.over(&mut origins, console, &mut report)?;
    Ok(run
        .status
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner))
}

struct Run<'a, T> {
    reading: &'a InputOptions,
    policy: &'a Policy,
    start: &'a (dyn Fn(Engine<'static>) -> io::Result<T> + Sync),
    status: Mutex<Status>,
}

impl<T: Send> Run<'_, T> {
    fn prepare(&self, origin: Origin) -> Result<Prepared<T>> {
        if !origin.is_walked() && !origin.path().is_some_and(Path::is_file) {
            return Ok(Prepared::Later(origin));
        }
        let input = origin
            .input(self.reading.raw)
            .with_context(|| origin.name())?;
        if input.size().is_none_or(|size| size > SMALL_FILE) {
            return Ok(Prepared::Later(origin));
        }
        match origin
            .look_into(input, self.reading.raw)
            .with_context(|| origin.name())?
        {
            Contents::Container(container) => Ok(Prepared::Container(origin, container)),
            Contents::Single(input) if input.size().is_none() => Ok(Prepared::Later(origin)),
            Contents::Single(input) => {
                let engine = Engine::new(
                    input,
                    self.reading.configured(self.policy.clone(), &origin)?,
                );
                let job = (self.start)(engine).with_context(|| origin.name())?;
                Ok(Prepared::Started(origin, job))
            }
        }
    }

    fn finish(
        &self,
        prepared: Prepared<T>,
        console: &mut Console,
        report: Report<T>,
    ) -> Result<ControlFlow<()>> {
        match prepared {
            Prepared::Started(origin, job) => {
                report(&origin, job, console).with_context(|| origin.name())
            }
            Prepared::Container(origin, container) => {
                self.over(&mut origin.members(container)?, console, report)
            }
            Prepared::Later(origin) => match origin
                .contents(self.reading.raw)
                .with_context(|| origin.name())?
            {
                Contents::Container(container) => {
                    self.finish(Prepared::Container(origin, container), console, report)
                }
                Contents::Single(input) => {
                    let watcher = console.progress.watcher(input.size());
                    let engine = Engine::new(
                        input,
                        self.reading.configured(self.policy.clone(), &origin)?,
                    );
                    let flow = (self.start)(engine.watched_by(watcher))
                        .and_then(|job| report(&origin, job, console));
                    console.progress.end();
                    flow.with_context(|| origin.name())
                }
            },
        }
    }

    fn over(
        &self,
        origins: Origins,
        console: &mut Console,
        report: Report<T>,
    ) -> Result<ControlFlow<()>> {
        let is_one = origins.size_hint().1 == Some(1);
        let threads = if is_one {
            1
        } else {
            self.reading.threads.unwrap_or_else(scan::all_cores)
        };
        let batches = Mutex::new((0.., origins));
        let next = |(): &mut ()| {
            let mut batches = batches.lock().unwrap_or_else(PoisonError::into_inner);
            let batch: Vec<_> = (&mut batches.1).take(BATCH).collect();
            if batch.is_empty() {
                return None;
            }
            let turn = batches.0.next()?;
            drop(batches);
            Some((
                turn,
                batch
                    .into_iter()
                    .map(|origin| self.prepare(origin?))
                    .collect::<Vec<_>>(),
            ))
        };
        let mut ending = Ok(ControlFlow::Continue(()));
        scan::in_order(
            threads,
            || 2 * threads,
            next,
            |batch| {
                for prepared in batch {
                    match prepared.and_then(|prepared| self.finish(prepared, console, report)) {
                        Ok(ControlFlow::Continue(())) => {}
                        Err(error) if !is_fatal(&error) => {
                            // If it is the output that fails, no later input will fare better.
                            console.flush()?;
                            console.complain(&format!("{error:#}"));
                            *self.status.lock().unwrap_or_else(PoisonError::into_inner) =
                                Status::Trouble;
                        }
                        other => {
                            ending = other;
                            return Ok(ControlFlow::Break(()));
                        }
                    }
                }
                Ok(ControlFlow::Continue(()))
            },
        )?;
        ending
    }
}
