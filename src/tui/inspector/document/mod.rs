//! The open source, with what the background scan has learnt of it: lines, findings and regions.

mod faults;

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::ops::ControlFlow;
use std::rc::Rc;
use std::sync::{Arc, MutexGuard, OnceLock, PoisonError};

pub use faults::{Key, PlacedFault, Wanted};

use crate::diagnose::{Cause, Policy};
use crate::engine::causes_of_source;
use crate::format::Field;
use crate::scan::{
    Checked, Checkpoint, Counts, Index, Inspected, Member, Place, Placer, Position, Prepared,
    Reader, Target, Turn,
};
use crate::source::{Compression, Pages, Store};
use crate::tui::job::{Job, give_way_to_keys};

/// A block is read ahead when the cursor comes this near to it.
const NEAR: u64 = 32 << 10;

pub struct Document {
    pub reader: Reader,
    compression: Arc<OnceLock<Compression>>,
    scan: Option<Job<()>>,
    /// There is something to scan that no scan is working on.
    is_stale: bool,
    located: RefCell<VecDeque<Rc<Located>>>,
}

/// What is known of a block once the scan has reached it.
struct Located {
    number: u64,
    start: Position,
    findings_before: u64,
    members: Vec<Member>,
}

pub enum Lookup<T> {
    Found(T),
    Nothing,
    /// The scan has not got that far.
    NotYet,
}

impl Document {
    /// Reads only what one screen needs.
    pub fn open(
        store: Store,
        policy: Policy,
        compression: Arc<OnceLock<Compression>>,
    ) -> io::Result<Self> {
        let mut document = Self {
            reader: Reader::glimpse(Pages::new(store), policy)?,
            compression,
            scan: None,
            is_stale: true,
            located: RefCell::default(),
        };
        if document.reader.has_read_its_head() {
            document.start_scan();
        }
        Ok(document)
    }

    pub fn index(&self) -> MutexGuard<'_, Index> {
        self.reader.index()
    }

    pub fn is_scanning(&self) -> bool {
        self.scan.is_some() || self.is_stale
    }

    fn causes_of_source(&self) -> Vec<Cause> {
        causes_of_source(&self.reader.verdict, self.compression.get().copied())
    }

    fn is_text(&self) -> bool {
        self.reader.verdict.obstacle.is_none()
    }

    /// The findings so far, as `check` counts them.
    pub fn counts(&self) -> Counts {
        let mut counts = if self.is_text() {
            self.index().tally.counts
        } else {
            Counts::default()
        };
        for cause in self.causes_of_source() {
            counts.add(cause.code(), cause.severity(), 1);
        }
        counts
    }

    /// Shows `store`, which is the same as the last one before the offset `changed_from`.
    pub fn switch_to(
        &mut self,
        store: Store,
        changed_from: u64,
        policy: &Policy,
    ) -> io::Result<()> {
        self.scan = None;
        self.located.get_mut().clear();
        self.reader.switch_to(store, changed_from, policy)?;
        self.start_scan();
        Ok(())
    }

    /// Follows a source that has changed size, and keeps the scan going. Says whether anything now reads differently.
    pub fn tick(&mut self) -> io::Result<bool> {
        let shown = Arc::clone(&self.reader.verdict);
        self.reader.settle()?;
        let thorough = Arc::clone(&self.reader.thorough);
        let has_changed = self.reader.refresh()?;
        self.is_stale |= has_changed;
        if !Arc::ptr_eq(&thorough, &self.reader.thorough) {
            self.scan = None;
        }
        let ended = self.scan.as_mut().and_then(Job::poll);
        if ended.is_some() {
            self.scan = None;
            self.reader.settle()?;
        }
        let reads_differently = has_changed || !Arc::ptr_eq(&shown, &self.reader.verdict);
        if reads_differently {
            self.located.get_mut().clear();
        }
        if self.is_stale && self.scan.is_none() {
            self.start_scan();
        }
        ended.transpose()?;
        Ok(reads_differently)
    }

    /// Diagnoses the block that the cursor is about to enter, so that no key has to wait for that.
    pub fn read_ahead(&self, cursor: u64) {
        self.reader.block_holding(cursor.saturating_sub(NEAR));
        self.reader
            .block_holding((cursor + NEAR).min(self.reader.size().saturating_sub(1)));
        self.reader.block_holding(cursor);
    }

    fn start_scan(&mut self) {
        self.is_stale = false;
        let mut index = self.reader.index();
        if index.tally.is_complete {
            let last = index.blocks() - 1;
            index.rewind(last);
        }
        let first_block = index.blocks();
        let entry = index.tally.running.state.clone();
        drop(index);
        // The only block is on screen, so it is diagnosed anyway.
        if self.reader.last_block() == 0 {
            let block = self.reader.block(0);
            let prepared = Prepared::new(&block.checked, &self.reader.verdict);
            return self.index().add(&block.checked, prepared);
        }
        let mut scan = self.reader.scan();
        scan.first_block = first_block;
        scan.entry = entry;
        let shared = Arc::clone(&self.reader.index);
        self.scan = Some(Job::start(move |progress| {
            give_way_to_keys();
            let work = |turn: &Turn| {
                let checked = Checked::new(turn);
                (Prepared::new(&checked, turn.verdict), checked)
            };
            scan.run(work, |(prepared, checked)| {
                let mut index = shared.lock().unwrap_or_else(PoisonError::into_inner);
                // Asking under the lock keeps a cancelled scan from adding to an index that has been rewound.
                progress.reach(checked.diagnosis.decoded.block.end())?;
                index.add(&checked, prepared);
                Ok(ControlFlow::Continue(()))
            })
        }));
    }

    fn locate(&self, block: &Inspected) -> Option<Rc<Located>> {
        if block.is_guessed {
            return None;
        }
        if let Some(known) = self
            .located
            .borrow()
            .iter()
            .find(|known| known.number == block.number)
        {
            return Some(Rc::clone(known));
        }
        let mut checkpoint = Checkpoint::default();
        if block.decoded().block.offset > 0 {
            let first;
            (first, checkpoint) = self.index().checkpoint(block.number)?;
            for earlier in first..block.number {
                checkpoint.pass(&self.reader.block(earlier).checked);
            }
        }
        let located = Rc::new(Located {
            number: block.number,
            start: checkpoint.position,
            findings_before: checkpoint.findings,
            members: checkpoint.pass(&block.checked),
        });
        let mut recent = self.located.borrow_mut();
        recent.truncate(7);
        recent.push_front(Rc::clone(&located));
        Some(located)
    }

    /// The line and column of `offset`, once the scan has got there.
    pub fn place(&self, offset: u64) -> Option<Place> {
        let block = self.reader.block_holding(offset);
        let mut placer = Placer::new(
            block.decoded(),
            &self.reader.verdict,
            self.locate(&block)?.start,
        );
        Some(placer.place(block.decoded().place_of(offset)))
    }

    /// The record that `block` starts in, from 0, once the scan has got there. Outside a table, each line is one.
    pub fn first_record(&self, block: &Inspected) -> Option<u64> {
        let start = self.locate(block)?.start;
        let verdict = &self.reader.verdict;
        if !verdict.structure().is_table() {
            return Some(start.place().line - 1);
        }
        Some(
            block
                .decoded()
                .walk(block.decoded().text(), verdict)
                .first_record(),
        )
    }

    /// The cell or JSON value at `offset`, once the scan has got there.
    pub fn field(&self, offset: u64) -> Option<Field> {
        let block = self.reader.block_holding(offset);
        if block.is_guessed {
            return None;
        }
        let decoded = block.decoded();
        decoded
            .walk(decoded.text(), &self.reader.verdict)
            .field(decoded.place_of(offset))
    }

    pub fn resolve(&self, target: Target) -> io::Result<Lookup<u64>> {
        let is_arriving = self.reader.pages.store().is_arriving();
        let from = match target {
            Target::Offset(offset) if offset >= self.reader.size() && is_arriving => {
                return Ok(Lookup::NotYet);
            }
            Target::Percent(_) if is_arriving => return Ok(Lookup::NotYet),
            Target::Place(place) => {
                let index = self.index();
                if (self.is_scanning() || is_arriving)
                    && index.tally.running.position.place() <= place
                {
                    return Ok(Lookup::NotYet);
                }
                index
                    .checkpoint(index.block_before(place))
                    .map(|(number, checkpoint)| (number, checkpoint.position))
                    .unwrap_or_default()
            }
            _ => Default::default(),
        };
        target.resolve(&self.reader, from).map(Lookup::Found)
    }
}

#[cfg(test)]
mod tests;
