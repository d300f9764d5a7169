//! The faults of a document: those on screen, and the next one in either direction. None is ever stored.

use std::ops::Range;
use std::rc::Rc;

use super::{Document, Located, Lookup};
use crate::diagnose::{Cause, Code, Codes, Fault};
use crate::scan::{Direction, Inspected, Member, Summary};

/// A fault's place in the order of all faults.
pub type Key = (u64, Code);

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
    /// Every fault, however many make one finding.
    Faults,
    /// Every fault that has a repair.
    Repairs,
}

impl PlacedFault {
    pub fn key(&self) -> Key {
        (self.offsets.start, self.fault.kind.cause.code())
    }

    /// Whether it is about all of the source, and so has no bytes of its own.
    pub fn is_of_source(&self) -> bool {
        self.fault.range().is_empty() && self.offsets.start == 0
    }
}

impl Wanted {
    fn may_be_in(self, summary: Summary) -> bool {
        match self {
            Self::Findings(codes) => summary.starts.meets(codes),
            Self::Faults => summary.may_have_faults(),
            Self::Repairs => summary.has_repair,
        }
    }

    fn takes(self, fault: &Fault) -> bool {
        fault.kind.cause.is_finding()
            && match self {
                Self::Findings(codes) => codes.has(fault.kind.cause.code()),
                Self::Faults => true,
                Self::Repairs => fault.kind.repair.is_some(),
            }
    }
}

impl Located {
    /// `None` for a plain malformed sequence.
    fn member(&self, fault: &Fault) -> Option<Member> {
        let own = (fault.start(), fault.kind.cause.code());
        let first = self
            .members
            .partition_point(|member| (member.at, member.code) < own);
        // Faults within what one repair writes all have its place.
        let here = self.members[first..]
            .iter()
            .take_while(|member| (member.at, member.code) == own);
        here.min_by_key(|member| !member.is_first).copied()
    }
}

impl Document {
    /// The findings about all of the source, as faults at its start.
    pub fn faults_of_source(&self) -> Vec<PlacedFault> {
        let place = |cause| PlacedFault {
            block: self.reader.block_holding(0),
            fault: Fault::new(0..0, cause, None),
            offsets: 0..0,
        };
        self.causes_of_source().into_iter().map(place).collect()
    }

    /// The number of the finding that a fault is part of, from 1, once the scan has got there.
    pub fn number_of(&self, placed: &PlacedFault) -> Option<u64> {
        let of_source = self.causes_of_source();
        if placed.is_of_source()
            && let Some(index) = of_source
                .iter()
                .position(|cause| *cause == placed.fault.kind.cause)
        {
            return Some(index as u64 + 1);
        }
        if !self.is_text() {
            return None;
        }
        let located = self.locate(&placed.block)?;
        let number = located.member(&placed.fault).map_or_else(
            || {
                let at = placed.fault.start();
                let explained = located
                    .members
                    .iter()
                    .filter(|member| member.is_first && member.at < at);
                let malformed = placed.block.diagnosis().malformed_count_before(at);
                located.findings_before + (explained.count() + malformed) as u64 + 1
            },
            |member| member.finding,
        );
        Some(number + of_source.len() as u64)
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
                .take_while(|fault| fault.start() <= end)
                .filter(|fault| fault.kind.cause.is_finding())
            {
                found.push(PlacedFault {
                    block: Rc::clone(&block),
                    offsets: cursor.offsets(fault.range()),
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
        key: Option<Key>,
        direction: Direction,
        wanted: Wanted,
    ) -> Lookup<PlacedFault> {
        let in_text = self.step_in_text(key, direction, wanted);
        let is_forward = direction == Direction::Forward;
        let is_ahead =
            |other: Key| key.is_none_or(|key| if is_forward { other > key } else { other < key });
        if self.causes_of_source().is_empty()
            || is_forward && key.is_some_and(|(offset, _)| offset > 0)
        {
            return in_text;
        }
        let of_source = self.faults_of_source().into_iter();
        let mut candidates: Vec<_> = of_source
            .filter(|placed| wanted.takes(&placed.fault) && is_ahead(placed.key()))
            .collect();
        match in_text {
            Lookup::Found(found) => candidates.push(found),
            Lookup::NotYet if !is_forward || candidates.is_empty() => return Lookup::NotYet,
            _ => {}
        }
        candidates.sort_by_key(PlacedFault::key);
        let nearest = if is_forward {
            candidates.into_iter().next()
        } else {
            candidates.pop()
        };
        nearest.map_or(Lookup::Nothing, Lookup::Found)
    }

    fn step_in_text(
        &self,
        key: Option<Key>,
        direction: Direction,
        wanted: Wanted,
    ) -> Lookup<PlacedFault> {
        if !self.is_text() && wanted != Wanted::Faults {
            return Lookup::Nothing;
        }
        let last = self.reader.last_block();
        let is_forward = direction == Direction::Forward;
        let unknown = || {
            if self.is_scanning() {
                Lookup::NotYet
            } else {
                Lookup::Nothing
            }
        };
        let mut number = match key {
            Some((offset, _)) => self.reader.block_holding(offset).number.min(last),
            None if is_forward => 0,
            None => last,
        };
        loop {
            let index = self.index();
            if number >= index.blocks() {
                return unknown();
            }
            let Some(nearest) =
                index.nearest(number, direction, |summary| wanted.may_be_in(summary))
            else {
                return if is_forward {
                    unknown()
                } else {
                    Lookup::Nothing
                };
            };
            drop(index);
            if let Some(found) = self.step_in(self.reader.block(nearest), key, direction, wanted) {
                return Lookup::Found(found);
            }
            number = match direction {
                Direction::Forward if nearest < last => nearest + 1,
                Direction::Backward if nearest > 0 => nearest - 1,
                _ => return Lookup::Nothing,
            };
        }
    }

    fn step_in(
        &self,
        block: Rc<Inspected>,
        key: Option<Key>,
        direction: Direction,
        wanted: Wanted,
    ) -> Option<PlacedFault> {
        let located = self.locate(&block)?;
        let diagnosis = block.diagnosis();
        let decoded = block.decoded();
        let key = key
            .filter(|(offset, _)| (decoded.block.offset..decoded.block.end()).contains(offset))
            .map(|(offset, code)| (decoded.place_of(offset), code));
        let own = |fault: &Fault| (fault.start(), fault.kind.cause.code());
        let is_wanted = |fault: &Fault| {
            let starts_finding = || {
                matches!(fault.kind.cause, Cause::Malformed(_))
                    || located.member(fault).is_some_and(|member| member.is_first)
            };
            wanted.takes(fault) && (!matches!(wanted, Wanted::Findings(_)) || starts_finding())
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
            offsets: decoded.cursor().offsets(fault.range()),
            fault,
            block: Rc::clone(&block),
        })
    }
}
