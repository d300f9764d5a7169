//! The open source, with what the background scan has learnt of it: lines, findings and regions.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::ops::{ControlFlow, Range};
use std::rc::Rc;
use std::sync::{Arc, MutexGuard, PoisonError};

use crate::diagnose::{Cause, Code, Codes, Fault, Policy, Severity};
use crate::format::Field;
use crate::scan::{
    Checkpoint, Direction, Index, Inspected, Place, Placer, Position, Reader, Scan, Target,
};
use crate::tui::job::{Job, give_way_to_keys};

pub struct Document {
    pub reader: Reader,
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
            scan: None,
            resume_from: None,
            is_stale: true,
            located: RefCell::default(),
        }
    }

    pub fn index(&self) -> MutexGuard<'_, Index> {
        self.reader.index()
    }

    pub fn is_scanning(&self) -> bool {
        self.scan.is_some() || self.is_stale
    }

    /// Reads everything again in another way.
    pub fn reread(&mut self, policy: Policy) -> io::Result<()> {
        self.scan = None;
        self.resume_from = None;
        self.is_stale = true;
        self.located.get_mut().clear();
        self.reader.reread(policy)
    }

    /// Follows a source that has changed size, and keeps the scan going.
    pub fn tick(&mut self) -> io::Result<()> {
        let shown = Arc::clone(&self.reader.verdict);
        self.reader.settle()?;
        let thorough = Arc::clone(&self.reader.thorough);
        let has_changed = self.reader.refresh()?;
        self.is_stale |= has_changed;
        if has_changed || !Arc::ptr_eq(&shown, &self.reader.verdict) {
            self.located.get_mut().clear();
        }
        if !Arc::ptr_eq(&thorough, &self.reader.thorough) {
            self.scan = None;
            self.resume_from = None;
        }
        if let Some(result) = self.scan.as_mut().and_then(Job::poll) {
            self.scan = None;
            self.resume_from = None;
            self.resume_from = result?;
            self.reader.settle()?;
        }
        if self.is_stale && self.scan.is_none() {
            self.start_scan();
        }
        Ok(())
    }

    fn start_scan(&mut self) {
        let index = self.resume_from.take().unwrap_or_default();
        let mut scan = Scan::of_store(self.reader.pages.store(), Arc::clone(&self.reader.thorough));
        scan.first_block = index.blocks();
        scan.entry = index.running().state.clone();
        self.reader.index = Arc::new(index.into());
        self.is_stale = false;
        let shared = Arc::clone(&self.reader.index);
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
        if block.is_guessed {
            return None;
        }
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
        let block = self.reader.block_holding(offset);
        let mut placer = Placer::new(
            block.decoded(),
            &self.reader.verdict,
            self.locate(&block)?.start,
        );
        Some(placer.place(block.decoded().place_of(offset)))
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
                if (self.is_scanning() || is_arriving) && index.running().position.place() <= place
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
                .take_while(|fault| fault.range.start <= end)
                .filter(|fault| fault.cause.is_finding())
            {
                found.push(PlacedFault {
                    block: Rc::clone(&block),
                    offsets: cursor.offsets(fault.range.clone()),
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
            if may_hold
                && let Some(found) = self.step_in(self.reader.block(number), key, direction, wanted)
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
        let own = |fault: &Fault| (fault.range.start, fault.cause.code());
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
        let explained = diagnosis.explained();
        // Plain malformed sequences are too many to walk through, so only the nearest is looked up.
        let fault = match direction {
            Direction::Forward => {
                let later = explained
                    [explained.partition_point(|fault| key.is_some_and(|key| own(fault) <= key))..]
                    .iter()
                    .find(|fault| is_wanted(fault));
                let plain = diagnosis
                    .malformed_from(key.map_or(0, |(at, _)| at + 1))
                    .filter(is_wanted);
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
                    .filter(is_wanted);
                earlier.cloned().into_iter().chain(plain).max_by_key(own)
            }
        }?;
        Some(PlacedFault {
            offsets: decoded.cursor().offsets(fault.range.clone()),
            fault,
            block: Rc::clone(&block),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scan::Detail;
    use crate::source::{Pages, Store};
    use crate::testing::cases;
    use crate::testing::invariants::{engine_of, findings};

    fn assert_agrees_with_the_engine(bytes: &[u8]) {
        let pages = Pages::new(Store::new(bytes.to_vec()));
        let mut document = Document::new(Reader::glimpse(pages, Policy::default()).unwrap());
        // A look at the end, before the scan has got there, must leave no guess behind.
        document.tick().unwrap();
        document.field(document.reader.size().saturating_sub(1));
        while document.is_scanning() {
            document.tick().unwrap();
        }
        if document.reader.verdict.obstacle.is_some() {
            return;
        }
        let mut key = None;
        for finding in findings(engine_of(bytes, Policy::default()), Detail::ALL) {
            let Lookup::Found(found) =
                document.step(key, Direction::Forward, Wanted::Findings(Codes::ALL))
            else {
                panic!("{finding:?} is missing");
            };
            let offset = found.offsets.start;
            let place = Place {
                line: finding.line,
                column: finding.column,
            };
            assert_eq!(
                (offset, &found.fault.cause),
                (finding.offset, finding.cause())
            );
            assert_eq!(
                (document.place(offset), document.field(offset)),
                (Some(place), finding.field)
            );
            key = Some(found.key());
        }
        assert!(matches!(
            document.step(key, Direction::Forward, Wanted::Findings(Codes::ALL)),
            Lookup::Nothing
        ));
    }

    #[test]
    fn the_inspector_finds_what_the_engine_finds() {
        cases()
            .iter()
            .for_each(|case| assert_agrees_with_the_engine(case));
        let rows = b"1,\"\nnote,\n\",plain\n".repeat(30_000);
        let table = [
            b"id,note,name\n",
            &rows[..],
            &rows,
            b"2,,K\xf6ln\n",
            &rows,
            b"3,\"\nGr\xfc\xdfe\",a\x01b\n",
        ];
        assert_agrees_with_the_engine(&table.concat());
    }
}
