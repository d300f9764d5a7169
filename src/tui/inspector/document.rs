//! The open source, with what the background scan has learnt of it: lines, findings and regions.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use crate::diagnose::{Cause, Code, Codes, Fault, Policy, Severity};
use crate::scan::{
    Checkpoint, Direction, FieldName, Index, Inspected, Place, Placer, Position, Reader, Scan,
    Target,
};
use crate::tui::job::{Job, give_way_to_keys};

pub struct Document {
    pub reader: Reader,
    index: Arc<Mutex<Index>>,
    /// It ends with the index as it was before the last block, from which to go on if the source grows.
    scan: Option<Job<Option<Index>>>,
    resume_from: Option<Index>,
    is_stale: bool,
    located: RefCell<VecDeque<Rc<Located>>>,
}

/// What is known of a block once the scan has reached it.
struct Located {
    number: u64,
    start: Position,
    /// Where its findings start, plain malformed sequences aside.
    findings: Vec<(usize, Code, Severity)>,
}

/// A fault, with the block that it is in.
#[derive(Clone)]
pub struct PlacedFault {
    pub block: Rc<Inspected>,
    pub fault: Fault,
    pub offsets: Range<u64>,
}

/// What to step through.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Wanted {
    /// The first fault of each finding with one of these codes.
    Findings(Codes),
    /// Every fault that has a repair.
    Repairs,
}

pub enum Lookup<T> {
    Found(T),
    Nothing,
    /// The scan has not got that far.
    NotYet,
}

impl PlacedFault {
    /// Its place in the order of all faults.
    pub fn key(&self) -> (u64, Code) {
        (self.offsets.start, self.fault.cause.code())
    }
}

impl Document {
    pub fn new(reader: Reader) -> Self {
        Self {
            reader,
            index: Arc::default(),
            scan: None,
            resume_from: None,
            is_stale: true,
            located: RefCell::default(),
        }
    }

    pub fn index(&self) -> MutexGuard<'_, Index> {
        self.index.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is_scanning(&self) -> bool {
        self.scan.is_some() || self.is_stale
    }

    /// Reads everything again in another way.
    pub fn reread(&mut self, policy: Policy) -> io::Result<()> {
        self.scan = None;
        self.resume_from = None;
        self.is_stale = true;
        self.index = Arc::default();
        self.located.get_mut().clear();
        self.reader.reread(policy)
    }

    /// Follows a source that has changed size, and keeps the scan going.
    pub fn tick(&mut self) -> io::Result<()> {
        self.reader.settle()?;
        let verdict = Arc::clone(&self.reader.verdict);
        if self.reader.refresh()? {
            self.is_stale = true;
            self.located.get_mut().clear();
            if !Arc::ptr_eq(&verdict, &self.reader.verdict) {
                self.scan = None;
                self.resume_from = None;
            }
        }
        if let Some(result) = self.scan.as_mut().and_then(Job::poll) {
            self.scan = None;
            self.resume_from = None;
            self.resume_from = result?;
        }
        if self.is_stale && self.scan.is_none() {
            self.start_scan();
        }
        Ok(())
    }

    fn start_scan(&mut self) {
        let index = self.resume_from.take().unwrap_or_default();
        let mut scan = Scan::of_store(self.reader.pages.store(), Arc::clone(&self.reader.verdict));
        scan.first_block = index.blocks();
        self.index = Arc::new(Mutex::new(index));
        self.is_stale = false;
        let shared = Arc::clone(&self.index);
        self.scan = Some(Job::start(move |progress| {
            give_way_to_keys();
            let mut before_last = None;
            scan.run(Index::prepare, |prepared| {
                let block = Arc::clone(&prepared.0.diagnosis.decoded.block);
                let mut index = shared.lock().unwrap_or_else(PoisonError::into_inner);
                before_last = block.is_last.then(|| index.clone());
                index.add(prepared);
                progress.reach(block.end()).map(ControlFlow::Continue)
            })?;
            Ok(before_last)
        }));
    }

    fn locate(&self, block: &Inspected) -> Option<Rc<Located>> {
        let number = if block.decoded().block.offset == 0 {
            0
        } else {
            block.number
        };
        if let Some(known) = self
            .located
            .borrow()
            .iter()
            .find(|known| known.number == block.number)
        {
            return Some(Rc::clone(known));
        }
        let (first, mut checkpoint): (u64, Checkpoint) = if number == 0 {
            Default::default()
        } else {
            self.index().checkpoint(number)?
        };
        (first..number)
            .for_each(|earlier| drop(checkpoint.pass(&self.reader.block(earlier).checked)));
        let located = Rc::new(Located {
            number: block.number,
            start: checkpoint.position,
            findings: checkpoint.pass(&block.checked),
        });
        let mut recent = self.located.borrow_mut();
        recent.truncate(7);
        recent.push_front(Rc::clone(&located));
        Some(located)
    }

    /// The line and column of `offset`, once the scan has got there.
    pub fn place(&self, offset: u64) -> Option<Place> {
        self.with_placer(offset, |placer, at| placer.place(at))
    }

    pub fn field(&self, offset: u64) -> Option<FieldName> {
        self.with_placer(offset, |placer, at| placer.field(at))?
            .map(|(name, _)| name)
    }

    fn with_placer<T>(&self, offset: u64, ask: impl FnOnce(&mut Placer, usize) -> T) -> Option<T> {
        let block = self.reader.block_holding(offset);
        let mut placer = Placer::new(
            block.decoded(),
            &self.reader.verdict,
            self.locate(&block)?.start,
        );
        Some(ask(&mut placer, block.decoded().place_of(offset)))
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
                    && index
                        .checkpoint(index.blocks())
                        .is_none_or(|(_, end)| end.position.place() <= place)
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

    /// The faults that touch `range`, in order.
    pub fn faults_in(&self, range: Range<u64>) -> Vec<PlacedFault> {
        let mut found = Vec::new();
        let mut at = range.start;
        while at < range.end.min(self.reader.size()) {
            let block = self.reader.block_holding(at);
            let mut cursor = block.decoded().cursor();
            let start = cursor.place(at);
            let end = cursor.clone().place(range.end - 1);
            for fault in block
                .diagnosis()
                .faults_from(start)
                .take_while(|fault| fault.text.start <= end)
                .filter(|fault| fault.cause.is_finding())
            {
                found.push(PlacedFault {
                    block: Rc::clone(&block),
                    offsets: cursor.offsets(fault.text.clone()),
                    fault,
                });
            }
            at = block.decoded().block.end().max(at + 1);
            if block.decoded().block.range.is_empty() {
                break;
            }
        }
        found
    }

    /// The nearest wanted fault after or before `key`; with no key, the first or last of all.
    pub fn step(
        &self,
        key: Option<(u64, Code)>,
        direction: Direction,
        wanted: Wanted,
    ) -> Lookup<PlacedFault> {
        let last = self.reader.last_block();
        let is_forward = direction == Direction::Forward;
        let mut number = key.map_or(if is_forward { 0 } else { last }, |(offset, _)| {
            self.reader.block_holding(offset).number.min(last)
        });
        loop {
            let index = self.index();
            if number >= index.blocks() {
                return if self.is_scanning() {
                    Lookup::NotYet
                } else {
                    Lookup::Nothing
                };
            }
            let summary = index.summary(number..=number);
            drop(index);
            let may_hold = match wanted {
                Wanted::Findings(codes) => summary.starts.meets(codes),
                Wanted::Repairs => summary.has_repair,
            };
            if let Some(found) = may_hold
                .then(|| self.step_in(self.reader.block(number), key, direction, wanted))
                .flatten()
            {
                return Lookup::Found(found);
            }
            match if is_forward {
                Some(number + 1).filter(|&next| next <= last)
            } else {
                number.checked_sub(1)
            } {
                Some(next) => number = next,
                None => return Lookup::Nothing,
            }
        }
    }

    fn step_in(
        &self,
        block: Rc<Inspected>,
        key: Option<(u64, Code)>,
        direction: Direction,
        wanted: Wanted,
    ) -> Option<PlacedFault> {
        let located = self.locate(&block)?;
        let diagnosis = block.diagnosis();
        let decoded = block.decoded();
        let key = key
            .filter(|(offset, _)| (decoded.block.offset..decoded.block.end()).contains(offset))
            .map(|(offset, code)| (decoded.place_of(offset), code));
        let own = |fault: &Fault| (fault.text.start, fault.cause.code());
        let is_wanted = |fault: &Fault| match wanted {
            Wanted::Repairs => fault.repair.is_some() && fault.cause.is_finding(),
            Wanted::Findings(codes) => {
                let starts_one = || {
                    located
                        .findings
                        .binary_search_by_key(&own(fault), |&(at, code, _)| (at, code))
                        .is_ok()
                };
                codes.has(fault.cause.code())
                    && (matches!(fault.cause, Cause::Malformed(_)) || starts_one())
            }
        };
        let explained = diagnosis.explained().0;
        let malformed = matches!(wanted, Wanted::Findings(codes) if codes.has(Code::Malformed));
        // Plain malformed sequences are too many to walk through, so only the nearest is looked up.
        let fault = match direction {
            Direction::Forward => {
                let later = explained
                    [explained.partition_point(|fault| key.is_some_and(|key| own(fault) <= key))..]
                    .iter()
                    .find(|fault| is_wanted(fault));
                let plain = diagnosis
                    .malformed_from(key.map_or(0, |(at, _)| at + 1))
                    .filter(|_| malformed);
                later.cloned().into_iter().chain(plain).min_by_key(own)
            }
            Direction::Backward => {
                let earlier = explained
                    [..explained.partition_point(|fault| key.is_none_or(|key| own(fault) < key))]
                    .iter()
                    .rfind(|fault| is_wanted(fault));
                let plain = diagnosis
                    .malformed_before(key.map_or(usize::MAX, |(at, code)| {
                        at + usize::from(code > Code::Malformed)
                    }))
                    .filter(|_| malformed);
                earlier.cloned().into_iter().chain(plain).max_by_key(own)
            }
        }?;
        Some(PlacedFault {
            offsets: decoded.cursor().offsets(fault.text.clone()),
            fault,
            block: Rc::clone(&block),
        })
    }
}
