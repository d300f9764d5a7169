//! Runs a scan over many inputs at once, and over the members of those that are containers.

use std::io;
use std::ops::ControlFlow;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use super::Status;
use super::config::BadConfig;
use super::console::{Console, is_closed_pipe};
use super::options::InputOptions;
use super::origin::Origin;
use super::small_files::{Opened, Origins, side_by_side};
use crate::container::{Container, Contents};
use crate::diagnose::Policy;
use crate::engine::Engine;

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
    fn prepare(&self, (origin, contents): Opened) -> Result<Prepared<T>> {
        match contents {
            None => Ok(Prepared::Later(origin)),
            Some(Contents::Container(container)) => Ok(Prepared::Container(origin, container)),
            Some(Contents::Single(input)) => {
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
        let prepare = |opened: Result<Opened>| self.prepare(opened?);
        side_by_side(origins, self.reading, prepare, |prepared| {
            match prepared.and_then(|prepared| self.finish(prepared, console, report)) {
                Err(error) if !is_fatal(&error) => {
                    // If it is the output that fails, no later input will fare better.
                    console.flush()?;
                    console.complain(&format!("{error:#}"));
                    *self.status.lock().unwrap_or_else(PoisonError::into_inner) = Status::Trouble;
                    Ok(ControlFlow::Continue(()))
                }
                other => other,
            }
        })
    }
}
