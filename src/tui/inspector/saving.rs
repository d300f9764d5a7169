//! Writes the inspector's result to disk.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use crossterm::event::Event;

use super::Inspector;
use super::subject::Disk;
use super::watching::OnChange;
use super::work::Choices;
use crate::engine::Engine;
use crate::layout::figures::count;
use crate::layout::{Line, Tone};
use crate::rewrite::output::{Backup, Destination, Stamp};
use crate::rewrite::{Outcome, policy_for_output};
use crate::source::{Input, Store};
use crate::tui::job::{Job, Progress};
use crate::tui::keymap::key_name;

const STALE: &str = "the file has changed on disk since it was read";

/// What to write, and where.
#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub path: PathBuf,
    pub with_repairs: bool,
}

pub struct Writing {
    pub job: Job<Written>,
    order: Order,
    is_in_place: bool,
}

pub struct Written {
    repairs: Option<Outcome>,
    backup: Option<PathBuf>,
}

impl Inspector {
    pub(super) fn start_writing(&mut self, order: Order) -> io::Result<()> {
        if self.opened.store.is_arriving() || self.opened.store.failure().is_some() {
            return Err(io::Error::other(
                "not all of the input is here, so the file would be cut short",
            ));
        }
        let (disk, now) = self.opened.look_at_disk();
        match (disk, now) {
            (Disk::Same, _) => {}
            (Disk::Grew, Some(stamp)) if self.follows_growth() => self.take_in_growth(stamp)?,
            _ => {
                self.on_change = OnChange::Ask;
                return Err(io::Error::other(STALE));
            }
        }
        let container = self.opened.container.as_deref();
        let destination = Destination::open(&order.path, container.or(self.opened.path()))?;
        if container.is_some() && destination.replaces_input() {
            return Err(io::Error::other("a container is never changed in place"));
        }
        let verdict = order
            .with_repairs
            .then_some(&*self.documents.original.reader.verdict);
        destination.check_replaceable(self.opened.compression.get().copied(), verdict)?;
        let is_in_place = destination.replaces_input();
        let source = self
            .opened
            .path()
            .map(PathBuf::from)
            .zip(self.opened.stamp().cloned());
        let repairs = order.with_repairs.then(|| self.work.choices.clone());
        let store = self.work.store();
        let job = Job::start(move |progress| write(store, repairs, destination, source, progress));
        self.writing = Some(Writing {
            job,
            order,
            is_in_place,
        });
        Ok(())
    }

    /// Waits a little for the writing to end, so that a key typed ahead is not lost. Says whether it has.
    pub(super) fn wait_for_writing(&mut self, event: &Event) -> bool {
        if let Some(writing) = &self.writing
            && key_name(event).as_deref() == Some("Esc")
        {
            writing.job.cancel();
        }
        self.pursue_writing(Duration::from_secs(1));
        self.writing.is_none()
    }

    pub(super) fn pursue_writing(&mut self, patience: Duration) {
        let Some(result) = self
            .writing
            .as_mut()
            .and_then(|writing| writing.job.wait(patience))
        else {
            return;
        };
        let Some(Writing {
            order, is_in_place, ..
        }) = self.writing.take()
        else {
            return;
        };
        let written = match result {
            Ok(written) => written,
            Err(error) => return self.complain(format!("Nothing was written: {error}")),
        };
        let account = written.account(&order, self.work.edited_places());
        self.work.note_written();
        let reopened = match (is_in_place, order.with_repairs) {
            (false, _) => Ok(()),
            (true, false) => self.reopen_as_written(),
            (true, true) => {
                self.work.choices.policy =
                    policy_for_output(&self.documents.original.reader.verdict);
                self.wants_repaired = false;
                self.reload()
            }
        };
        match reopened {
            Ok(()) => self.message = Some(account),
            Err(error) => {
                self.complain(format!("It was written, but cannot be read again: {error}"))
            }
        }
    }

    fn reopen_as_written(&mut self) -> io::Result<()> {
        self.show_original();
        self.opened = self.subject.open()?;
        self.work.note_replaced_by(self.opened.store.clone());
        self.show_store(self.work.store(), self.opened.store.size())
    }
}

/// `source` is the file that the bytes are from, and how it stood.
fn write(
    store: Store,
    repairs: Option<Choices>,
    mut destination: Destination,
    source: Option<(PathBuf, Stamp)>,
    progress: &Arc<Progress>,
) -> io::Result<Written> {
    let size = store.size();
    let repairs = match repairs {
        Some(Choices { policy, plan }) => {
            let progress = Arc::clone(progress);
            let engine = Engine::new(Input::from_store(store), policy)
                .watched_by(move |offset| progress.reach(offset));
            Some(engine.fix(&plan, &mut destination.writer)?)
        }
        None => {
            store.copy(0..size, &mut destination.writer, |offset| {
                progress.reach(offset)
            })?;
            None
        }
    };
    let is_in_place = destination.replaces_input();
    let finished = destination.finish()?;
    if let Some((path, then)) = source
        && let Ok(now) = Stamp::of(&path)
    {
        // A log may grow while a copy of it is written.
        let is_same = if is_in_place {
            now == then
        } else {
            now.continues(&then)
        };
        if !is_same {
            return Err(io::Error::other(STALE));
        }
    }
    progress.reach(size)?;
    let backup = if is_in_place {
        finished.commit(Backup::Keep)?
    } else {
        finished.commit_only_copy()?
    };
    Ok(Written { repairs, backup })
}

impl Written {
    fn account(&self, order: &Order, edits: u64) -> Line {
        let name = |path: &PathBuf| path.file_name().unwrap_or_default().display().to_string();
        let mut made = Vec::from_iter((edits > 0).then(|| count(edits, "edit")));
        made.extend(
            self.repairs
                .as_ref()
                .map(|outcome| count(outcome.repairs(), "repair")),
        );
        let mut account = format!("Wrote {}", name(&order.path));
        if !made.is_empty() {
            account += &format!(" with {}", made.join(" and "));
        }
        if let Some(outcome) = self
            .repairs
            .as_ref()
            .filter(|outcome| outcome.remaining_errors() > 0)
        {
            account += &format!("; {} left", count(outcome.remaining_errors(), "error"));
        }
        if let Some(backup) = &self.backup {
            account += &format!("; the original is {}", name(backup));
        }
        Line::new(account + ".", Tone::Good)
    }
}
