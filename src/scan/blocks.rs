//! Reads blocks. Block `n` starts at the first good cut after `n * BLOCK`, so any thread can read any block.

use std::io::{self, Read};
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::cut::{BEHIND, MARGIN, cut};
use crate::diagnose::Verdict;
use crate::source::{self, Block, Store};

pub const BLOCK: usize = 256 << 10;
const PAGE: usize = 4096;
const WINDOW: usize = BEHIND + BLOCK + MARGIN;

pub fn is_only_block(head: &Block) -> bool {
    head.is_last && head.range.len() < BLOCK + MARGIN
}

/// The number of the last block of a source of `size` bytes.
pub fn last_block(size: u64) -> u64 {
    size.saturating_sub(MARGIN as u64) / BLOCK as u64
}

/// Block `number` of `store`, or its last block if it has no such one.
pub fn block_at(
    store: &Store,
    size: u64,
    number: u64,
    verdict: &Verdict,
) -> io::Result<Arc<Block>> {
    if is_only_block(verdict.head()) {
        return Ok(Arc::clone(verdict.head()));
    }
    let mut block = Block::default();
    let number = number.min(last_block(size));
    let read = read_window(store, size, number, &mut block)?;
    trim(&mut block, number, read, verdict);
    Ok(Arc::new(block))
}

/// Where the window of block `number` starts, and its full length.
fn window(number: u64) -> (u64, usize) {
    if number == 0 {
        (0, WINDOW - BEHIND)
    } else {
        (number * BLOCK as u64 - BEHIND as u64, WINDOW)
    }
}

/// Makes room in `block` for the window at `offset`, and gives the index that it starts at. That lies as far into a
/// page of memory as the window does into a page of the file, which makes the kernel's copy quicker.
fn make_room(block: &mut Block, offset: u64) -> usize {
    block.buffer.resize(WINDOW + PAGE, 0);
    (offset as usize).wrapping_sub(block.buffer.as_ptr().addr()) % PAGE
}

/// Gives the part of the buffer that was filled.
fn read_window(
    store: &Store,
    size: u64,
    number: u64,
    block: &mut Block,
) -> io::Result<Range<usize>> {
    let (offset, length) = window(number);
    let start = make_room(block, offset);
    let count = store.read_at(
        offset,
        &mut block.buffer[start..][..size.saturating_sub(offset).min(length as u64) as usize],
    )?;
    Ok(start..start + count)
}

/// Cuts the block out of what was `read` for it.
fn trim(block: &mut Block, number: u64, read: Range<usize>, verdict: &Verdict) {
    let (offset, full) = window(number);
    let bytes = &block.buffer[read.clone()];
    let cut_at = |index: usize| {
        index
            + cut(
                &bytes[index..bytes.len().min(index + BEHIND + MARGIN)],
                offset + index as u64,
                verdict,
            )
    };
    let start = if number == 0 || bytes.len() <= BEHIND {
        0
    } else {
        cut_at(0)
    };
    let end = if bytes.len() < full {
        bytes.len()
    } else {
        cut_at(full - MARGIN - BEHIND)
    };
    block.offset = offset + start as u64;
    block.range = read.start + start..read.start + end;
    block.is_last = read.len() < full;
    block.buffer.truncate(read.end);
}

/// A thread's earlier blocks, whose buffers are used again once nobody else holds them.
#[derive(Default)]
pub struct Spares(Vec<Arc<Block>>);

impl Spares {
    fn fill(&mut self, read: impl FnOnce(&mut Block) -> bool) -> Option<Arc<Block>> {
        let free = self
            .0
            .iter_mut()
            .position(|block| Arc::get_mut(block).is_some())
            .unwrap_or_else(|| {
                self.0.push(Arc::default());
                self.0.len() - 1
            });
        read(Arc::get_mut(&mut self.0[free])?).then(|| Arc::clone(&self.0[free]))
    }
}

pub enum Feed<'a> {
    /// With the size to read up to.
    Store(Store, u64),
    Stream(Mutex<Stream<'a>>),
    /// It is read in a way of its own, and only by a pass.
    Live(Mutex<super::live::Lines<'a>>),
    /// Blocks as a test has cut them.
    #[cfg(test)]
    Cut(Vec<Arc<Block>>),
}

pub struct Stream<'a> {
    reader: Box<dyn Read + Send + 'a>,
    /// The end of the last window, which the next one starts with.
    overlap: Vec<u8>,
    is_over: bool,
    failure: Option<io::Error>,
}

impl<'a> Stream<'a> {
    pub fn new(reader: Box<dyn Read + Send + 'a>, failure: Option<io::Error>) -> Self {
        Self {
            reader,
            overlap: Vec::new(),
            is_over: false,
            failure,
        }
    }

    fn read_window(&mut self, number: u64, block: &mut Block) -> Range<usize> {
        let kept = self.overlap.len();
        let (offset, full) = window(number);
        let start = make_room(block, offset);
        let room = &mut block.buffer[start..start + full];
        room[..kept].copy_from_slice(&self.overlap);
        let (count, result) = source::fill(&mut self.reader, &mut room[kept..]);
        self.failure = self.failure.take().or(result.err());
        self.is_over = kept + count < full;
        self.overlap.clear();
        self.overlap
            .extend_from_slice(&room[full - BEHIND - MARGIN..]);
        start..start + kept + count
    }

    /// Takes the source's survey if the last window that was read has its first doubtful byte. No later block is read
    /// meanwhile, so each finds the survey done.
    fn survey_if_in_doubt(&mut self, number: u64, window_read: &[u8], verdict: &Verdict) {
        let lookout = verdict.lookout();
        let Some(index) =
            lookout.and_then(|lookout| lookout.start_in(window_read, number == 0, self.is_over))
        else {
            return;
        };
        let start = window(number).0 + index as u64;
        if self.is_over {
            return verdict.survey_from(start, &window_read[index..]);
        }
        let mut recording =
            source::Recording::new(std::mem::replace(&mut self.reader, Box::new(io::empty())));
        verdict.survey_from(start, window_read[index..].chain(&mut recording));
        self.reader = recording.rewind();
    }
}

impl Feed<'_> {
    /// Takes the next turn and reads its block.
    pub fn next(
        &self,
        turns: &AtomicU64,
        first: u64,
        verdict: &Verdict,
        spares: &mut Spares,
    ) -> Option<(u64, io::Result<Arc<Block>>)> {
        match self {
            Self::Store(store, size) => {
                let turn = turns.fetch_add(1, Ordering::Relaxed);
                let mut result = Ok(0..0);
                let number = Some(first.min(last_block(*size)) + turn)
                    .filter(|&number| number <= last_block(*size))?;
                let (start, full) = window(number);
                let block = spares.fill(|block| {
                    result = read_window(store, *size, number, block);
                    let whole = result
                        .as_ref()
                        .ok()
                        .filter(|read| read.len() as u64 == (size - start).min(full as u64));
                    whole
                        .map(|read| trim(block, number, read.clone(), verdict))
                        .is_some()
                });
                Some((turn, result.and_then(|_| block.ok_or_else(source::shrank))))
            }
            Self::Live(_) => None,
            #[cfg(test)]
            Self::Cut(blocks) => {
                let turn = turns.fetch_add(1, Ordering::Relaxed);
                Some((turn, Ok(Arc::clone(blocks.get(turn as usize)?))))
            }
            Self::Stream(stream) => {
                let mut stream = Some(stream.lock().unwrap_or_else(PoisonError::into_inner))
                    .filter(|stream| !stream.is_over)?;
                let number = turns.fetch_add(1, Ordering::Relaxed);
                let block = spares.fill(|block| {
                    let read = stream.read_window(number, block);
                    stream.survey_if_in_doubt(number, &block.buffer[read.clone()], verdict);
                    drop(stream);
                    trim(block, number, read, verdict);
                    true
                });
                Some((number, Ok(block?)))
            }
        }
    }

    /// A store of all that this would feed, none of which has been taken yet.
    pub fn into_store(self) -> io::Result<Store> {
        match self {
            Self::Store(store, _) => Ok(store),
            Self::Live(_) => Err(io::ErrorKind::Unsupported.into()),
            #[cfg(test)]
            Self::Cut(_) => Err(io::ErrorKind::Unsupported.into()),
            Self::Stream(stream) => source::Spool::whole(
                &mut stream
                    .into_inner()
                    .unwrap_or_else(PoisonError::into_inner)
                    .reader,
            ),
        }
    }

    /// The error that ended a stream early, if one did.
    pub fn outcome(self) -> io::Result<()> {
        match self {
            Self::Stream(stream) => stream
                .into_inner()
                .unwrap_or_else(PoisonError::into_inner)
                .failure
                .map_or(Ok(()), Err),
            _ => Ok(()),
        }
    }
}
