//! What the inspector does when its file changes on disk.

use std::io;
use std::sync::Arc;

use super::Inspector;
use super::document::Document;
use super::panel::{self, Answer};
use super::repaired::Documents;
use super::subject::Disk;
use super::work::Work;
use crate::rewrite::output::Stamp;

/// What the user has said to do about a file that changes under their edits.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum OnChange {
    #[default]
    Ask,
    TakeInGrowth,
    /// The edits stay on screen, and cannot be written.
    KeepStale,
}

impl Inspector {
    /// Starts afresh from what is on disk now.
    pub(super) fn reload(&mut self) -> io::Result<()> {
        let opened = self.subject.open()?;
        let mut policy = self.work.choices.policy.clone();
        policy.undo.retain(|(range, _)| range.end == u64::MAX);
        let document = Document::open(
            opened.store.clone(),
            policy.clone(),
            Arc::clone(&opened.compression),
        )?;
        self.work = Work::new(opened.store.clone(), policy);
        self.documents = Documents::new(document);
        self.opened = opened;
        self.on_change = OnChange::Ask;
        self.offer = None;
        self.anchor = None;
        self.search.hit = None;
        self.forget_what_was_read();
        Ok(())
    }

    pub(super) fn follows_growth(&self) -> bool {
        !self.work.is_edited() || self.on_change == OnChange::TakeInGrowth
    }

    pub(super) fn take_in_growth(&mut self, stamp: Stamp) -> io::Result<()> {
        self.opened.accept_growth(stamp)?;
        if !self.work.is_edited() {
            return Ok(());
        }
        self.show_original();
        let old_end = self.work.take_in_growth();
        self.show_store(self.work.store(), old_end)
    }

    /// Follows or reloads a file that has changed, unless that would lose work.
    pub(super) fn watch_disk(&mut self) -> io::Result<()> {
        // A question that sprang up now would take a key that was meant for something else.
        let is_occupied = self.writing.is_some() || self.asking.is_some() || self.panel.is_some();
        if is_occupied || self.on_change == OnChange::KeepStale {
            return Ok(());
        }
        match self.opened.look_at_disk() {
            (Disk::Same, _) => {}
            (Disk::Grew, Some(stamp)) if self.follows_growth() => self.take_in_growth(stamp)?,
            (disk, _) if self.work.is_unwritten() => {
                self.panel = Some(panel::changed_on_disk(disk))
            }
            _ => {
                self.reload()?;
                self.say("The file changed on disk, and was read again.");
            }
        }
        Ok(())
    }

    pub(super) fn answer_about_disk(&mut self, answer: Answer) -> io::Result<()> {
        match answer {
            Answer::Reload => return self.reload(),
            Answer::TakeInGrowth => self.on_change = OnChange::TakeInGrowth,
            _ => self.on_change = OnChange::KeepStale,
        }
        self.watch_disk()
    }
}
