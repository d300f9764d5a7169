//! Cuts the range to print into slices of whole rows, which threads lay out on their own.

use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::sync::Arc;

use crate::decode::{Sequences, sequences};
use crate::diagnose::Verdict;
use crate::diagnose::encoding::Region;
use crate::scan::Scan;
use crate::source::Block;

type Mapped = Arc<(Arc<Block>, Vec<Region>)>;

pub struct Slice {
    pub range: Range<u64>,
    /// It starts the output, so a sequence that it starts in the middle of is its own.
    pub is_first: bool,
    blocks: Vec<Mapped>,
}

impl Slice {
    /// Runs of sequences, each with the part of the slice that it covers. A run may start before that, and goes on after.
    pub fn runs(&self) -> impl Iterator<Item = (Sequences<'_>, Range<u64>)> {
        self.blocks
            .iter()
            .flat_map(|mapped| mapped.1.iter().map(|region| (&mapped.0, region)))
            .filter_map(|(block, region)| {
                let start = block.offset + region.bytes.start as u64;
                let end = block.offset + region.bytes.end as u64;
                let wanted = self.range.start.max(start)..self.range.end.min(end);
                if wanted.is_empty() {
                    return None;
                }
                let bytes = &block.bytes()[region.bytes.clone()];
                let from = region
                    .encoding
                    .boundary(bytes, (wanted.start - start) as usize)
                    .index;
                Some((
                    sequences(&bytes[from..], region.encoding).starting_at(start + from as u64),
                    wanted,
                ))
            })
    }
}

pub struct Slices {
    blocks: Box<dyn Iterator<Item = io::Result<Arc<Block>>> + Send>,
    verdict: Arc<Verdict>,
    held: VecDeque<Mapped>,
    /// The end of the last block read, and whether that is the end of the source.
    reached: (u64, bool),
    failure: Option<io::Error>,
    left: Range<u64>,
    step: u64,
    turn: u64,
}

impl Slices {
    pub fn new(scan: Scan<'static>, range: Range<u64>, step: u64) -> Self {
        let verdict = Arc::clone(&scan.verdict);
        Self {
            blocks: Box::new(scan.into_blocks()),
            verdict,
            held: VecDeque::new(),
            reached: (0, false),
            failure: None,
            left: range,
            step,
            turn: 0,
        }
    }

    /// The source's size, if its end was reached.
    pub fn size(&self) -> Option<u64> {
        self.reached.1.then_some(self.reached.0)
    }
}

impl Iterator for Slices {
    type Item = (u64, io::Result<Slice>);

    fn next(&mut self) -> Option<Self::Item> {
        let start = self.left.start;
        let end = self.left.end.min(self.left.start.saturating_add(self.step));
        self.held.retain(|mapped| mapped.0.end() > start);
        while self.reached.0 < end && !self.reached.1 {
            match self.blocks.next() {
                Some(Ok(block)) => {
                    self.reached.0 = block.end();
                    self.held.extend((block.end() > start).then(|| {
                        let spans = self.verdict.binary_spans(&block, false);
                        Arc::new((Arc::clone(&block), self.verdict.regions_of(&block, &spans)))
                    }));
                }
                ending => (self.reached.1, self.failure) = (true, ending.and_then(Result::err)),
            }
        }
        let range = start..end.min(self.reached.0).max(start);
        self.left.start = range.end;
        let slice = if range.is_empty() {
            Err(self.failure.take()?)
        } else {
            Ok(Slice {
                range,
                is_first: self.turn == 0,
                blocks: self.held.iter().cloned().collect(),
            })
        };
        self.turn += 1;
        Some((self.turn - 1, slice))
    }
}
