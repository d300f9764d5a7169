//! Reads blocks. Block `n` starts at the first good cut after `n * BLOCK`, so any thread can read any block.

use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use super::cut::{BEHIND, MARGIN, cut};
use crate::diagnose::Profile;
use crate::source::{self, Block, Store};

pub const BLOCK: usize = 256 << 10;
const WINDOW: usize = BEHIND + BLOCK + MARGIN;

pub fn is_only_block(head: &Block) -> bool {
    head.is_last && head.range.len() < BLOCK + MARGIN
}

/// The number of the last block of a source of `size` bytes.
pub fn last_block(size: u64) -> u64 {
    size.saturating_sub(MARGIN as u64) / BLOCK as u64
}

/// Block `number` of `store`, or its last block if it has no such one.
pub fn block_at(store: &Store, size: u64, number: u64, profile: &Profile) -> io::Result<Arc<Block>> {
    if is_only_block(profile.head()) {
        return Ok(Arc::clone(profile.head()));
    }
    let (mut block, number) = (Block::default(), number.min(last_block(size)));
    let length = read_window(store, size, number, &mut block)?;
    trim(&mut block, number, length, profile);
    Ok(Arc::new(block))
}

/// Where the window of block `number` starts, and its full length.
fn window(number: u64) -> (u64, usize) {
    if number == 0 { (0, WINDOW - BEHIND) } else { (number * BLOCK as u64 - BEHIND as u64, WINDOW) }
}

fn read_window(store: &Store, size: u64, number: u64, block: &mut Block) -> io::Result<usize> {
    let (start, length) = window(number);
    block.buffer.resize(WINDOW, 0);
    store.read_at(start, &mut block.buffer[..size.saturating_sub(start).min(length as u64) as usize])
}

/// Cuts the block out of the `length` bytes that were read for it.
fn trim(block: &mut Block, number: u64, length: usize, profile: &Profile) {
    let (offset, full) = window(number);
    let cut_at = |index: usize| {
        index + cut(&block.buffer[index..length.min(index + BEHIND + MARGIN)], offset + index as u64, profile)
    };
    let start = if number == 0 || length <= BEHIND { 0 } else { cut_at(0) };
    let end = if length < full { length } else { cut_at(full - MARGIN - BEHIND) };
    (block.offset, block.range, block.is_last) = (offset + start as u64, start..end, length < full);
    block.buffer.truncate(length);
}

/// A thread's earlier blocks, whose buffers are used again once nobody else holds them.
#[derive(Default)]
pub struct Spares(Vec<Arc<Block>>);

impl Spares {
    fn fill(&mut self, read: impl FnOnce(&mut Block) -> bool) -> Option<Arc<Block>> {
        let free = self.0.iter_mut().position(|block| Arc::get_mut(block).is_some()).unwrap_or_else(|| {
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
        Self { reader, overlap: Vec::new(), is_over: false, failure }
    }

    fn read_window(&mut self, number: u64, block: &mut Block) -> usize {
        let (kept, full) = (self.overlap.len(), window(number).1);
        block.buffer.resize(WINDOW, 0);
        block.buffer[..kept].copy_from_slice(&self.overlap);
        let (count, result) = source::fill(&mut self.reader, &mut block.buffer[kept..full]);
        self.failure = self.failure.take().or(result.err());
        self.is_over = kept + count < full;
        self.overlap.clear();
        self.overlap.extend_from_slice(&block.buffer[full - BEHIND - MARGIN..full]);
        kept + count
    }
}

impl Feed<'_> {
    /// Takes the next turn and reads its block, which is `None` if a store has shrunk to end before it.
    pub fn next(
        &self,
        turns: &AtomicU64,
        first: u64,
        profile: &Profile,
        spares: &mut Spares,
    ) -> Option<(u64, io::Result<Option<Arc<Block>>>)> {
        match self {
            Self::Store(store, size) => {
                let (turn, mut result) = (turns.fetch_add(1, Ordering::Relaxed), Ok(0));
                let number = Some(first.min(last_block(*size)) + turn).filter(|&number| number <= last_block(*size))?;
                let (start, full) = window(number);
                let block = spares.fill(|block| {
                    result = read_window(store, *size, number, block);
                    let is_whole = |length: &&usize| **length as u64 == (size - start).min(full as u64);
                    result.as_ref().ok().filter(is_whole).map(|&length| trim(block, number, length, profile)).is_some()
                });
                Some((turn, result.map(|_| block)))
            }
            Self::Stream(stream) => {
                let mut stream =
                    Some(stream.lock().unwrap_or_else(PoisonError::into_inner)).filter(|stream| !stream.is_over)?;
                let number = turns.fetch_add(1, Ordering::Relaxed);
                let block = spares.fill(|block| {
                    let length = stream.read_window(number, block);
                    drop(stream);
                    trim(block, number, length, profile);
                    true
                });
                Some((number, Ok(block)))
            }
        }
    }

    /// A store of all that this would feed, none of which has been taken yet.
    pub fn into_store(self) -> io::Result<Store> {
        match self {
            Self::Store(store, _) => Ok(store),
            Self::Stream(stream) => {
                Store::spool(&mut stream.into_inner().unwrap_or_else(PoisonError::into_inner).reader)
            }
        }
    }

    /// The error that ended a stream early, if one did.
    pub fn outcome(self) -> io::Result<()> {
        match self {
            Self::Stream(stream) => {
                stream.into_inner().unwrap_or_else(PoisonError::into_inner).failure.map_or(Ok(()), Err)
            }
            Self::Store(..) => Ok(()),
        }
    }
}
