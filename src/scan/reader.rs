//! Reads anywhere in a store: sequences in each region's own encoding, and the diagnosis of the blocks nearby.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::io;
use std::ops::Range;
use std::rc::Rc;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use unicode_segmentation::UnicodeSegmentation;

use super::blocks::{block_at, last_block};
use super::{BLOCK, Checked, HEAD, Index, Relay, Scan, Turn, read_head};
use crate::decode::{Encoding, LONGEST_SEQUENCE, Sequence, sequences};
use crate::diagnose::{Decoded, Diagnosis, Policy, Verdict};
use crate::format::State;
use crate::source::{Block, Pages, Store};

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
    /// The index had not reached it, so it was taken to start outside any field.
    pub is_guessed: bool,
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
    /// What blocks are read with. So that no key waits for a survey, it may rest on the head alone.
    pub verdict: Arc<Verdict>,
    /// The verdict that reads on where it must, for work in the background.
    pub thorough: Arc<Verdict>,
    /// What a background scan has learnt, which tells how each block starts.
    pub index: Arc<Mutex<Index>>,
    /// The verdict rests on the first few kilobytes only.
    is_glimpse: bool,
    was_arriving: bool,
    recent: RefCell<VecDeque<Rc<Inspected>>>,
}

impl Reader {
    /// A reader for a command, which can wait.
    pub fn open(store: Store, policy: Policy) -> io::Result<Self> {
        let mut reader = Self::glimpse(Pages::new(store), policy)?;
        reader.settle()?;
        reader.verdict = Arc::clone(&reader.thorough);
        Ok(reader)
    }

    /// A scan of all of it, under the thorough verdict.
    pub fn scan(&self) -> Scan<'static> {
        Scan::of_store(self.pages.store(), Arc::clone(&self.thorough))
    }

    /// A reader that has read only what one screen needs.
    pub fn glimpse(pages: Pages, policy: Policy) -> io::Result<Self> {
        let verdict =
            Arc::new(Verdict::new(read_head(pages.store(), GLIMPSE)?, policy).at_a_glance());
        Ok(Self {
            was_arriving: pages.store().is_arriving(),
            pages,
            is_glimpse: !verdict.head().is_last,
            thorough: Arc::clone(&verdict),
            verdict,
            index: Arc::default(),
            recent: RefCell::default(),
        })
    }

    /// Reads the whole head if that is still to do, and takes up the survey once that is done.
    pub fn settle(&mut self) -> io::Result<()> {
        if self.is_glimpse {
            self.reread(self.verdict.policy.clone())?;
        }
        if self.thorough.is_surveyed() && !Arc::ptr_eq(&self.verdict, &self.thorough) {
            self.verdict = Arc::clone(&self.thorough);
            self.recent.get_mut().clear();
        }
        Ok(())
    }

    pub fn reread(&mut self, policy: Policy) -> io::Result<()> {
        let store = self.pages.store();
        let head = read_head(store, HEAD)?;
        self.thorough = Arc::new(Verdict::new(Arc::clone(&head), policy.clone()).reading_on(store));
        self.verdict = if head.is_last {
            Arc::clone(&self.thorough)
        } else {
            Arc::new(Verdict::new(head, policy))
        };
        self.index = Arc::default();
        self.is_glimpse = false;
        self.recent.get_mut().clear();
        Ok(())
    }

    /// Reads `store` from now on, which is the same as the last one before the offset `changed_from`. A change past the
    /// head keeps the verdict, so all that is known of the blocks before it stays true.
    pub fn switch_to(
        &mut self,
        store: Store,
        changed_from: u64,
        policy: &Policy,
    ) -> io::Result<()> {
        self.pages = Pages::new(store.clone());
        let is_read_alike = policy.undo == self.verdict.policy.undo;
        if changed_from < HEAD as u64 || self.is_glimpse || !is_read_alike {
            return self.reread(policy.clone());
        }
        let thorough = Arc::new(Verdict::clone(&self.thorough).reading_on(&store));
        if Arc::ptr_eq(&self.verdict, &self.thorough) {
            self.verdict = Arc::clone(&thorough);
        }
        self.thorough = thorough;
        let first_changed = last_block(changed_from);
        self.recent
            .get_mut()
            .retain(|kept| kept.number < first_changed);
        self.index().rewind(first_changed);
        Ok(())
    }

    /// Takes note of a store that shrank or grew, and says whether what was read before may be out of date.
    pub fn refresh(&mut self) -> io::Result<bool> {
        let old_size = self.size();
        let has_changed = self.pages.refresh();
        // A survey that ran out is taken again when a pipe has ended or a file has doubled, not for each new line.
        let is_final = self.was_arriving && !self.pages.store().is_arriving();
        self.was_arriving = self.pages.store().is_arriving();
        let has_more_evidence = |end: u64| self.size() >= 2 * end || is_final && self.size() > end;
        let is_outdated = has_changed && (old_size <= HEAD as u64 || self.size() < old_size)
            || self.thorough.ran_out_at().is_some_and(has_more_evidence);
        if is_outdated {
            self.reread(self.verdict.policy.clone())?;
        } else if has_changed {
            self.recent
                .get_mut()
                .retain(|inspected| !inspected.decoded().block.is_last);
        }
        Ok(has_changed || is_outdated)
    }

    pub fn index(&self) -> MutexGuard<'_, Index> {
        self.index.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn size(&self) -> u64 {
        self.pages.size()
    }

    /// Whether the verdict rests on all that it can: the head, or all of a shorter source.
    pub fn has_read_its_head(&self) -> bool {
        !self.is_glimpse
    }

    pub fn last_block(&self) -> u64 {
        last_block(self.size())
    }

    pub fn block(&self, number: u64) -> Rc<Inspected> {
        let mut recent = self.recent.borrow_mut();
        let position = recent.iter().position(|kept| kept.number == number);
        let kept = position.and_then(|index| recent.remove(index));
        let inspected = kept
            .filter(|kept| self.still_holds(kept))
            .unwrap_or_else(|| {
                let entry = self.entry_of(number);
                let is_guessed = entry.is_none();
                let checked = self.check(&self.read_block(number), entry.unwrap_or_default());
                checked.diagnosis.decoded.set_waypoints();
                Rc::new(Inspected {
                    number,
                    is_guessed,
                    checked,
                })
            });
        recent.truncate(BLOCKS_KEPT - 1);
        recent.push_front(Rc::clone(&inspected));
        inspected
    }

    fn still_holds(&self, inspected: &Inspected) -> bool {
        !inspected.is_guessed || self.index().blocks() < inspected.number
    }

    /// The state that block `number` starts in, if that is known.
    fn entry_of(&self, number: u64) -> Option<State> {
        if number == 0
            || !self.verdict.format.has_binary_spans() && !self.verdict.structure().has_state()
        {
            return Some(State::default());
        }
        let (first, checkpoint) = self.index().checkpoint(number)?;
        Some((first..number).fold(checkpoint.state, |state, earlier| {
            self.check(&self.read_block(earlier), state).exit
        }))
    }

    fn read_block(&self, number: u64) -> Arc<Block> {
        self.pages.or_note(block_at(
            self.pages.store(),
            self.size(),
            number,
            &self.verdict,
        ))
    }

    fn check(&self, block: &Arc<Block>, entry: State) -> Checked {
        Checked::new(&Turn {
            block,
            verdict: &self.verdict,
            number: 0,
            relay: &Relay::new(entry),
        })
    }

    /// The block that holds `offset`.
    pub fn block_holding(&self, offset: u64) -> Rc<Inspected> {
        let holds = |inspected: &Rc<Inspected>| {
            (inspected.decoded().block.offset..inspected.decoded().block.end()).contains(&offset)
        };
        let mut recent = self.recent.borrow_mut();
        if let Some(index) = recent.iter().position(holds)
            && self.still_holds(&recent[index])
        {
            recent.swap(0, index);
            return Rc::clone(&recent[0]);
        }
        drop(recent);
        if self.is_glimpse && offset < GLIMPSE as u64 {
            let glimpse = Rc::new(Inspected {
                number: u64::MAX,
                checked: self.check(self.verdict.head(), State::default()),
                is_guessed: false,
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

    /// Calls `search` on the bytes of `range`, if one block has them all and a line ending is one plain byte there.
    fn search_plainly<T>(&self, range: &Range<u64>, search: impl FnOnce(&[u8]) -> T) -> Option<T> {
        let inspected = self.block_holding(range.start);
        let decoded = inspected.decoded();
        let is_inside = range.end <= decoded.block.end() || decoded.block.is_last;
        let is_plain = decoded
            .regions
            .iter()
            .all(|region| region.encoding.keeps_ascii());
        (is_inside && is_plain && range.start <= range.end)
            .then(|| search(decoded.source(range.clone())))
    }

    /// The offset after the last line ending that lies wholly in `range`.
    pub fn line_start(&self, range: Range<u64>) -> Option<u64> {
        if let Some(found) = self.search_plainly(&range, |bytes| {
            memchr::memrchr(self.verdict.line_end(), bytes)
        }) {
            return found.map(|at| range.start + at as u64 + 1);
        }
        let line_end = char::from(self.verdict.line_end());
        let mut end = range.end;
        let mut step = 128;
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
        if let Some(found) = self.search_plainly(&range, |bytes| {
            memchr::memchr(self.verdict.line_end(), bytes)
        }) {
            return found.map(|at| range.start + at as u64 + 1);
        }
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
