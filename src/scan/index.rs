//! The sparse index that a background scan leaves for the inspector. Its size is bounded whatever the source's.

use std::collections::BTreeMap;

use super::damage::findings_by_column;
use super::merge::{Merger, Strand};
use super::regions::Part;
use super::{Checked, Counts, Direction, Position, RegionMap};
use crate::decode::Encoding;
use crate::diagnose::{Code, Codes, Severity, Verdict};
use crate::format::{Column, State};

/// When the buckets take this many bytes, each two become one.
const MOST_BUCKET_BYTES: usize = 2 << 20;
/// When there are this many milestones, every other one is dropped.
const MOST_MILESTONES: usize = 64;
/// Findings are counted in this many columns.
const MOST_COLUMNS: usize = 1024;

/// What is needed to go on from the start of a block.
#[derive(Clone, Debug, Default)]
pub struct Checkpoint {
    pub position: Position,
    pub state: State,
    /// How many findings start before it.
    pub findings: u64,
    merger: Merger,
    /// The number of the latest finding of each strand.
    latest: Vec<(Strand, u64)>,
}

/// An explained fault, as a member of its finding.
#[derive(Clone, Copy, Debug)]
pub struct Member {
    pub at: usize,
    pub code: Code,
    /// The number of its finding, from 1.
    pub finding: u64,
    pub is_first: bool,
}

impl Checkpoint {
    /// About how much memory it takes. Deep in a JSON document, the keys are most of that.
    fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.state.heap_bytes()
            + self.merger.heap_bytes()
            + size_of_val(&self.latest[..])
    }

    /// Moves past a block, and gives its explained faults.
    pub fn pass(&mut self, checked: &Checked) -> Vec<Member> {
        let diagnosis = &checked.diagnosis;
        let text = diagnosis.decoded.text();
        let mut malformed = diagnosis.malformed_places().peekable();
        let mut malformed_passed = 0;
        let mut members = Vec::new();
        for fault in diagnosis
            .explained()
            .iter()
            .filter(|fault| fault.kind.cause.is_finding())
        {
            while malformed.next_if(|&at| at <= fault.start()).is_some() {
                malformed_passed += 1;
                self.findings += 1;
            }
            let (strand, continues) = self.merger.meet(text, fault, drop);
            if !continues {
                self.findings += 1;
                self.latest.retain(|(other, _)| *other != strand);
                self.latest.push((strand, self.findings));
            }
            let latest = self.latest.iter().find(|(other, _)| *other == strand);
            members.push(Member {
                at: fault.start(),
                code: fault.kind.cause.code(),
                finding: latest.map_or(self.findings, |(_, number)| *number),
                is_first: !continues,
            });
        }
        self.findings += (diagnosis.malformed_count() - malformed_passed) as u64;
        self.merger.end_block(text, drop);
        self.position.advance(checked.extent);
        self.state = checked.exit.clone();
        members
    }
}

/// What a run of blocks holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Summary {
    /// The codes of the findings that start in it.
    pub starts: Codes,
    /// The worst fault in it, whether or not its finding starts there.
    pub worst: Option<Severity>,
    pub has_other_encoding: bool,
    pub has_repair: bool,
    pub has_damaged_record: bool,
}

impl Summary {
    pub fn merge(self, other: Self) -> Self {
        Self {
            starts: self.starts.with(other.starts),
            worst: self.worst.max(other.worst),
            has_other_encoding: self.has_other_encoding || other.has_other_encoding,
            has_repair: self.has_repair || other.has_repair,
            has_damaged_record: self.has_damaged_record || other.has_damaged_record,
        }
    }

    pub fn may_have_faults(self) -> bool {
        self.worst.is_some() || self.has_other_encoding
    }
}

/// All that a scan has counted so far.
#[derive(Clone, Debug, Default)]
pub struct Tally {
    pub counts: Counts,
    pub regions: RegionMap,
    pub by_column: BTreeMap<Column, u64>,
    /// How many findings have a repair, and how many faults.
    pub repairable_findings: u64,
    pub repairable_faults: u64,
    /// The offset that the scan has reached.
    pub scanned: u64,
    pub blocks: u64,
    pub is_complete: bool,
    /// The checkpoint after the last block scanned.
    pub running: Checkpoint,
}

/// The part of [`Index::add`] that a worker can do.
pub struct Prepared {
    parts: Vec<Part>,
    by_column: BTreeMap<Column, u64>,
}

impl Prepared {
    pub fn new(checked: &Checked, verdict: &Verdict) -> Self {
        let decoded = &checked.diagnosis.decoded;
        Self {
            parts: RegionMap::parts(&decoded.block, &decoded.regions),
            by_column: findings_by_column(&checked.diagnosis, verdict),
        }
    }
}

#[derive(Debug, Default)]
pub struct Index {
    pub tally: Tally,
    /// Each bucket covers two to this power blocks.
    span: u32,
    buckets: Vec<(Checkpoint, Summary)>,
    bucket_bytes: usize,
    /// Earlier tallies, from which a scan can go on after a change. One is kept for every two to this power blocks.
    milestones: Vec<Tally>,
    milestone_span: u32,
}

impl Index {
    pub fn add(&mut self, checked: &Checked, prepared: Prepared) {
        let diagnosis = &checked.diagnosis;
        let block = &diagnosis.decoded.block;
        self.make_room(block.is_last);
        let tally = &mut self.tally;
        let malformed = diagnosis.malformed_count() as u64;
        let mut regions = diagnosis.decoded.regions.iter();
        let mut summary = Summary {
            has_other_encoding: regions.any(|region| region.encoding != Encoding::UTF_8),
            has_damaged_record: !prepared.by_column.is_empty(),
            ..Summary::default()
        };
        if malformed > 0 {
            tally
                .counts
                .add(Code::Malformed, Severity::Error, malformed);
            summary.starts = Code::Malformed.into();
            summary.worst = Some(Severity::Error);
        }
        let faults = diagnosis
            .explained()
            .iter()
            .filter(|fault| fault.kind.cause.is_finding());
        for (member, fault) in tally.running.pass(checked).into_iter().zip(faults) {
            let severity = fault.kind.cause.severity();
            if member.is_first {
                tally.counts.add(member.code, severity, 1);
                summary.starts = summary.starts.with(member.code.into());
            }
            if member.code != Code::WrongEncoding {
                summary.worst = summary.worst.max(Some(severity));
            }
            if fault.kind.repair.is_some() {
                summary.has_repair = true;
                tally.repairable_faults += 1;
                tally.repairable_findings += u64::from(member.is_first);
            }
        }
        for (column, count) in prepared.by_column {
            if tally.by_column.len() < MOST_COLUMNS || tally.by_column.contains_key(&column) {
                *tally.by_column.entry(column).or_default() += count;
            }
        }
        if let Some((_, known)) = self.buckets.last_mut() {
            *known = known.merge(summary);
        }
        tally.regions.add(prepared.parts);
        tally.regions.forget_spans();
        tally.blocks += 1;
        tally.scanned = block.end();
        tally.is_complete = block.is_last;
    }

    /// Opens the next block's bucket, and sets its milestone. The last block always has one, since a file may grow.
    fn make_room(&mut self, is_last: bool) {
        let blocks = self.tally.blocks;
        if self.bucket_bytes > MOST_BUCKET_BYTES {
            self.join_buckets();
        }
        if (blocks >> self.span) as usize == self.buckets.len() {
            let checkpoint = self.tally.running.clone();
            self.bucket_bytes += checkpoint.bytes();
            self.buckets.push((checkpoint, Summary::default()));
        }
        if self.milestones.len() >= MOST_MILESTONES {
            self.milestone_span += 1;
            self.milestones
                .retain(|tally| tally.blocks.trailing_zeros() >= self.milestone_span);
        }
        if is_last || blocks.trailing_zeros() >= self.milestone_span {
            self.milestones.push(self.tally.clone());
        }
    }

    fn join_buckets(&mut self) {
        let mut halves = std::mem::take(&mut self.buckets).into_iter();
        while let Some((checkpoint, earlier)) = halves.next() {
            let later = halves.next().unwrap_or_default().1;
            self.buckets.push((checkpoint, earlier.merge(later)));
        }
        self.span += 1;
        self.weigh_buckets();
    }

    fn weigh_buckets(&mut self) {
        self.bucket_bytes = self.buckets.iter().map(|(start, _)| start.bytes()).sum();
    }

    /// Forgets block `number` and all after it, and perhaps some before it.
    pub fn rewind(&mut self, number: u64) {
        while self.tally.blocks > number {
            self.tally = self.milestones.pop().unwrap_or_default();
        }
        self.buckets
            .truncate(self.tally.blocks.div_ceil(1 << self.span) as usize);
        self.weigh_buckets();
    }

    /// How many blocks have been scanned.
    pub fn blocks(&self) -> u64 {
        self.tally.blocks
    }

    /// The nearest checkpoint at or before block `number`, and the number of its block.
    pub fn checkpoint(&self, number: u64) -> Option<(u64, Checkpoint)> {
        if number >= self.blocks() {
            return (number == self.blocks()).then(|| (number, self.tally.running.clone()));
        }
        let (checkpoint, _) = &self.buckets[(number >> self.span) as usize];
        Some((number >> self.span << self.span, checkpoint.clone()))
    }

    /// What the buckets that hold these blocks hold, as far as they have been scanned.
    pub fn summary(&self, numbers: std::ops::RangeInclusive<u64>) -> Summary {
        let first = (numbers.start() >> self.span) as usize;
        let last = (numbers.end() >> self.span) as usize;
        self.buckets
            .iter()
            .take(last + 1)
            .skip(first)
            .fold(Summary::default(), |all, (_, summary)| all.merge(*summary))
    }

    /// The nearest scanned block from `number` on, itself included, whose bucket is wanted.
    pub fn nearest(
        &self,
        number: u64,
        direction: Direction,
        is_wanted: impl Fn(Summary) -> bool,
    ) -> Option<u64> {
        let own = (number >> self.span) as usize;
        let mut buckets = self.buckets.iter().enumerate();
        let fits = |(_, (_, summary)): &(usize, &(Checkpoint, Summary))| is_wanted(*summary);
        let found = match direction {
            Direction::Forward => {
                let (index, _) = buckets.by_ref().skip(own).find(fits)?;
                number.max((index as u64) << self.span)
            }
            Direction::Backward => {
                let (index, _) = buckets.take(own + 1).rfind(fits)?;
                let last_of_bucket = ((index as u64 + 1) << self.span).min(self.blocks()) - 1;
                number.min(last_of_bucket)
            }
        };
        (found < self.blocks()).then_some(found)
    }

    /// The first block of the last bucket that starts at or before `place`.
    pub fn block_before(&self, place: super::Place) -> u64 {
        let later = self
            .buckets
            .partition_point(|(checkpoint, _)| checkpoint.position.place() <= place);
        (later.saturating_sub(1) as u64) << self.span
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_index_stays_small_and_finds_every_block() {
        const BLOCKS: u64 = 100_001;
        let mut index = Index::default();
        for number in 0..BLOCKS {
            index.tally.running.findings = number;
            index.make_room(false);
            index.buckets.last_mut().unwrap().1.has_repair |= number == 77_777;
            index.tally.blocks += 1;
        }
        assert!(size_of_val(&index.buckets[..]) < 2 * MOST_BUCKET_BYTES);
        let bucket = 1 << index.span;
        for number in 0..BLOCKS {
            let (first, checkpoint) = index.checkpoint(number).unwrap();
            assert_eq!(checkpoint.findings, first);
            assert!((first..first + bucket).contains(&number));
        }
        let found = index.nearest(0, Direction::Forward, |summary| summary.has_repair);
        assert_eq!(found, Some(77_777 / bucket * bucket));
    }
}
