//! Reads anywhere in a store: sequences in each region's own encoding, and the diagnosis of the blocks nearby.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use unicode_segmentation::UnicodeSegmentation;

use super::blocks::{block_at, last_block};
use super::{BLOCK, Checked, HEAD, read_head};
use crate::decode::{Encoding, LONGEST_SEQUENCE, Sequence, sequences};
use crate::diagnose::{Decoded, Diagnosis, Policy, Verdict};
use crate::source::{Pages, Store};

/// The first frame is drawn from this much, before the whole head is read.
const GLIMPSE: usize = 16 << 10;
const BLOCKS_KEPT: usize = 6;
/// How far a grapheme is followed each way. A longer one is shown in parts.
const GRAPHEME_REACH: u64 = 256;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// A block that the reader has diagnosed.
pub struct Inspected {
    pub number: u64,
    pub checked: Checked,
}

impl Inspected {
    pub fn diagnosis(&self) -> &Diagnosis {
        &self.checked.diagnosis
    }

    pub fn decoded(&self) -> &Decoded {
        &self.checked.diagnosis.decoded
    }
}

pub struct Reader {
    pub pages: Pages,
    pub verdict: Arc<Verdict>,
    /// The verdict rests on the first few kilobytes only.
    is_provisional: bool,
    recent: RefCell<VecDeque<Rc<Inspected>>>,
}

impl Reader {
    pub fn open(store: Store, policy: Policy) -> io::Result<Self> {
        let mut reader = Self::glimpse(Pages::new(store), policy)?;
        reader.settle()?;
        Ok(reader)
    }

    /// A reader that has read only what one screen needs.
    pub fn glimpse(pages: Pages, policy: Policy) -> io::Result<Self> {
        let verdict = Arc::new(Verdict::new(read_head(pages.store(), GLIMPSE)?, policy));
        Ok(Self {
            pages,
            is_provisional: !verdict.head().is_last,
            verdict,
            recent: RefCell::default(),
        })
    }

    /// Reads the whole head, if that is still to do.
    pub fn settle(&mut self) -> io::Result<()> {
        if self.is_provisional {
            self.reread(self.verdict.policy.clone())
        } else {
            Ok(())
        }
    }

    pub fn reread(&mut self, policy: Policy) -> io::Result<()> {
        self.verdict = Arc::new(Verdict::new(read_head(self.pages.store(), HEAD)?, policy));
        self.is_provisional = false;
        self.recent.get_mut().clear();
        Ok(())
    }

    /// Takes note of a store that shrank or grew, and says whether it did.
    pub fn refresh(&mut self) -> io::Result<bool> {
        let old_size = self.size();
        if !self.pages.refresh() {
            return Ok(false);
        }
        if old_size <= HEAD as u64 || self.size() < old_size {
            self.reread(self.verdict.policy.clone())?;
        }
        self.recent
            .get_mut()
            .retain(|inspected| !inspected.decoded().block.is_last);
        Ok(true)
    }

    pub fn size(&self) -> u64 {
        self.pages.size()
    }

    pub fn last_block(&self) -> u64 {
        last_block(self.size())
    }

    pub fn block(&self, number: u64) -> Rc<Inspected> {
        let mut recent = self.recent.borrow_mut();
        let kept = recent
            .iter()
            .position(|kept| kept.number == number)
            .and_then(|index| recent.remove(index));
        let inspected = kept.unwrap_or_else(|| {
            let block = self.pages.or_note(block_at(
                self.pages.store(),
                self.size(),
                number,
                &self.verdict,
            ));
            Rc::new(Inspected {
                number,
                checked: Checked::new(&block, &self.verdict),
            })
        });
        recent.truncate(BLOCKS_KEPT - 1);
        recent.push_front(Rc::clone(&inspected));
        inspected
    }

    /// The block that holds `offset`.
    pub fn block_holding(&self, offset: u64) -> Rc<Inspected> {
        let holds = |inspected: &&Rc<Inspected>| {
            (inspected.decoded().block.offset..inspected.decoded().block.end()).contains(&offset)
        };
        if let Some(kept) = self.recent.borrow().iter().find(holds) {
            return Rc::clone(kept);
        }
        if self.is_provisional && offset < GLIMPSE as u64 {
            let glimpse = Rc::new(Inspected {
                number: u64::MAX,
                checked: Checked::new(self.verdict.head(), &self.verdict),
            });
            self.recent.borrow_mut().push_back(Rc::clone(&glimpse));
            return glimpse;
        }
        let later = self.block((offset / BLOCK as u64).min(self.last_block()));
        // A cut lies a little before or after its nominal place.
        match &later.decoded().block {
            block if offset < block.offset => self.block(later.number - 1),
            block if offset >= block.end() && later.number < self.last_block() => {
                self.block(later.number + 1)
            }
            _ => later,
        }
    }

    /// The offsets of the region that holds `offset`, within its block, and its encoding.
    fn region(&self, offset: u64) -> (Range<u64>, Encoding) {
        let inspected = self.block_holding(offset);
        let Decoded { block, regions, .. } = inspected.decoded();
        let at = regions.partition_point(|region| block.offset + region.bytes.end as u64 <= offset);
        match regions.get(at) {
            Some(region) => (
                block.offset + region.bytes.start as u64..block.offset + region.bytes.end as u64,
                region.encoding,
            ),
            None => (offset..self.size(), Encoding::UTF_8),
        }
    }

    /// The sequences that hold any of the bytes in `range`, and whether the first one's start had to be assumed.
    pub fn read(&self, range: Range<u64>) -> (Vec<Sequence>, bool) {
        let mut all = Vec::new();
        let mut at = range.start;
        let mut assumed = false;
        while at < range.end.min(self.size()) {
            let (region, encoding) = self.region(at);
            // Looking back from fixed steps gives neighbouring offsets the same alignment.
            let step = encoding.lookback() as u64;
            let from = region.start + ((at - region.start) / step).saturating_sub(1) * step;
            let bytes = self
                .pages
                .read(from..region.end.min(range.end + LONGEST_SEQUENCE as u64 + 1));
            if bytes.len() as u64 <= at - from {
                break;
            }
            let boundary = encoding.boundary(&bytes, (at - from) as usize);
            assumed |= all.is_empty() && boundary.assumed && from > region.start;
            let onward = sequences(&bytes[boundary.index..], encoding)
                .starting_at(from + boundary.index as u64);
            all.extend(
                onward
                    .skip_while(|sequence| sequence.end() <= at)
                    .take_while(|sequence| sequence.offset < range.end),
            );
            at = region.end;
        }
        (all, assumed)
    }

    pub fn sequences(&self, range: Range<u64>) -> Vec<Sequence> {
        self.read(range).0
    }

    pub fn sequence_at(&self, offset: u64) -> Option<Sequence> {
        self.sequences(offset..offset + 1).pop()
    }

    /// The offset after the last line ending that lies wholly in `range`.
    pub fn line_start(&self, range: Range<u64>) -> Option<u64> {
        let line_end = char::from(self.verdict.line_end());
        let mut end = range.end;
        let mut step = 256;
        while end > range.start {
            let start = end.saturating_sub(step).max(range.start);
            if let Some(last) = self
                .sequences(start..end)
                .iter()
                .rfind(|sequence| sequence.is(line_end) && sequence.end() <= range.end)
            {
                return Some(last.end());
            }
            end = start;
            step = (2 * step).min(1 << 16);
        }
        None
    }

    /// The offset after the first line ending that `range` touches.
    pub fn line_end(&self, range: Range<u64>) -> Option<u64> {
        let line_end = char::from(self.verdict.line_end());
        let mut steps = (range.start..range.end.min(self.size())).step_by(128);
        steps.find_map(|start| {
            self.sequences(start..range.end.min(start + 128))
                .iter()
                .find(|sequence| sequence.is(line_end))
                .map(Sequence::end)
        })
    }

    /// The sequences of the grapheme that holds `offset`. A malformed sequence is a grapheme by itself.
    pub fn grapheme_at(&self, offset: u64) -> Vec<Sequence> {
        let nearby = self.sequences(offset.saturating_sub(GRAPHEME_REACH)..offset + GRAPHEME_REACH);
        graphemes(&nearby)
            .into_iter()
            .find(|cluster| cluster.last().is_some_and(|last| last.end() > offset))
            .unwrap_or_default()
            .to_vec()
    }
}

/// `sequences` in groups, one for each grapheme.
pub fn graphemes(sequences: &[Sequence]) -> Vec<&[Sequence]> {
    // A control stands for what is no character, since it joins nothing.
    let chars = |sequence: &Sequence| {
        sequence
            .chars()
            .chain(sequence.char().is_none().then_some('\0'))
    };
    let text: String = sequences.iter().flat_map(chars).collect();
    let mut rest = sequences;
    let take = |cluster: &str| {
        let mut left = cluster.chars().count();
        let belongs = |sequence: &&Sequence| {
            let is_inside = left > 0;
            left = left.saturating_sub(chars(sequence).count());
            is_inside
        };
        let count = rest.iter().take_while(belongs).count();
        rest.split_off(..count).unwrap_or_default()
    };
    text.graphemes(true).map(take).collect()
}
