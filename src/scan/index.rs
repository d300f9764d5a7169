//! The sparse index that a background scan leaves for the inspector. Its size is bounded whatever the source's.

use super::merge::Merger;
use super::regions::Part;
use super::{Checked, Counts, Position, RegionMap, Turn};
use crate::decode::Encoding;
use crate::diagnose::{Code, Codes, Severity};
use crate::format::State;

/// When there are this many buckets, each two become one.
const MOST_BUCKETS: usize = 1 << 15;

/// What is needed to go on from the start of a block.
#[derive(Clone, Debug, Default)]
pub struct Checkpoint {
    pub position: Position,
    pub state: State,
    merger: Merger,
}

impl Checkpoint {
    /// Moves past a block, and gives the places in its text of the explained faults that start a finding.
    pub fn pass(
        &mut self,
        Checked {
            diagnosis,
            extent,
            exit,
        }: &Checked,
    ) -> Vec<(usize, Code, Severity)> {
        let text = diagnosis.decoded.text();
        let faults = diagnosis
            .explained()
            .iter()
            .filter(|fault| fault.cause.is_finding());
        let new = faults.filter(|fault| !self.merger.meet(text, fault, drop).1);
        let starts = new
            .map(|fault| {
                (
                    fault.range.start,
                    fault.cause.code(),
                    fault.cause.severity(),
                )
            })
            .collect();
        self.merger.end_block(text, drop);
        self.position.advance(*extent);
        self.state = exit.clone();
        starts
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
}

impl Summary {
    pub fn merge(self, other: Self) -> Self {
        Self {
            starts: self.starts.with(other.starts),
            worst: self.worst.max(other.worst),
            has_other_encoding: self.has_other_encoding || other.has_other_encoding,
            has_repair: self.has_repair || other.has_repair,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Index {
    pub counts: Counts,
    pub regions: RegionMap,
    /// The offset that the scan has reached.
    pub scanned: u64,
    pub is_complete: bool,
    blocks: u64,
    /// Each bucket covers two to this power blocks.
    span: u32,
    buckets: Vec<(Checkpoint, Summary)>,
    running: Checkpoint,
}

impl Index {
    /// The part of [`Self::add`] that a worker can do.
    pub fn prepare(turn: &Turn) -> (Checked, Vec<Part>) {
        let checked = Checked::new(turn);
        let parts = RegionMap::parts(turn.block, &checked.diagnosis.decoded.regions);
        (checked, parts)
    }

    pub fn add(&mut self, (checked, parts): (Checked, Vec<Part>)) {
        if self.blocks >> self.span == MOST_BUCKETS as u64 {
            self.buckets = self
                .buckets
                .chunks(2)
                .map(|pair| (pair[0].0.clone(), pair[0].1.merge(pair[1].1)))
                .collect();
            self.span += 1;
        }
        if (self.blocks >> self.span) as usize == self.buckets.len() {
            self.buckets
                .push((self.running.clone(), Summary::default()));
        }
        let decoded = &checked.diagnosis.decoded;
        let explained = checked.diagnosis.explained();
        let malformed = checked.diagnosis.malformed_count();
        let not_by_encoding = explained
            .iter()
            .filter(|fault| fault.cause.is_finding() && fault.cause.code() != Code::WrongEncoding);
        let mut summary = Summary {
            starts: if malformed > 0 {
                Code::Malformed.into()
            } else {
                Codes::NONE
            },
            worst: not_by_encoding
                .map(|fault| fault.cause.severity())
                .chain((malformed > 0).then_some(Severity::Error))
                .max(),
            has_repair: explained.iter().any(|fault| fault.repair.is_some()),
            has_other_encoding: decoded
                .regions
                .iter()
                .any(|region| region.encoding != Encoding::UTF_8),
        };
        self.counts
            .add(Code::Malformed, Severity::Error, malformed as u64);
        for (_, code, severity) in self.running.pass(&checked) {
            self.counts.add(code, severity, 1);
            summary.starts = summary.starts.with(code.into());
        }
        if let Some((_, known)) = self.buckets.last_mut() {
            *known = known.merge(summary);
        }
        self.regions.add(parts);
        self.blocks += 1;
        self.scanned = decoded.block.end();
        self.is_complete = decoded.block.is_last;
    }

    /// How many blocks have been scanned.
    pub fn blocks(&self) -> u64 {
        self.blocks
    }

    /// The checkpoint after the last block scanned.
    pub fn running(&self) -> &Checkpoint {
        &self.running
    }

    /// The nearest checkpoint at or before block `number`, and the number of its block.
    pub fn checkpoint(&self, number: u64) -> Option<(u64, Checkpoint)> {
        if number >= self.blocks {
            return (number == self.blocks).then(|| (number, self.running.clone()));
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

    /// The first block of the last bucket that starts at or before `place`.
    pub fn block_before(&self, place: super::Place) -> u64 {
        (self
            .buckets
            .partition_point(|(checkpoint, _)| checkpoint.position.place() <= place)
            .saturating_sub(1) as u64)
            << self.span
    }
}
