//! A whole source, block by block: in order, on all cores, in flat memory.
//!
//! [`Scan`] reads a source once for a command. [`Reader`] reads anywhere in a store, for the inspector. Both cut
//! the same blocks, so they cannot disagree.

mod blocks;
mod collector;
pub mod compare;
mod cut;
mod finding;
mod index;
mod merge;
mod ordered;
mod pattern;
mod place;
mod reader;
mod regions;
pub mod search;
mod stats;
mod target;
mod whole;

use std::io::{self, Cursor, Read};
use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex, OnceLock};

pub use blocks::{BLOCK, block_at};
use blocks::{Feed, Stream};
pub use collector::{Collector, Detail};
pub use finding::{Checked, Counts, Excerpt, Finding, preview};
pub use index::{Checkpoint, Index, Summary};
pub use ordered::{Flow, in_order};
pub use pattern::Pattern;
pub use place::{Extent, FieldName, Place, Placer, Position};
pub use reader::{Direction, Inspected, Reader, graphemes};
pub use regions::{RegionMap, Share, Span};
pub use stats::Stats;
pub use target::{Target, parse_size};
pub use whole::survey_whole_file;

use crate::diagnose::{Policy, Verdict};
use crate::source::{self, Block, Body, Compression, Input, Store};

/// The evidence that every block shares.
const HEAD: usize = 1 << 20;

pub fn all_cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, NonZero::get))
}

pub struct Scan<'a> {
    pub verdict: Arc<Verdict>,
    pub compression: Option<Compression>,
    /// `None` for a stream.
    pub size: Option<u64>,
    /// `None` for all cores.
    pub threads: Option<usize>,
    /// The number of the first block to read. A stream is always read from its start.
    pub first_block: u64,
    feed: Feed<'a>,
}

impl<'a> Scan<'a> {
    /// Reads the head of `input`.
    pub fn open(input: Input, policy: Policy) -> io::Result<Self> {
        let compression = input.compression();
        let scan = match input.body {
            Body::Store(store) => Self::of_store(
                &store,
                Arc::new(Verdict::new(read_head(&store, HEAD)?, policy)),
            ),
            Body::Stream(stream) => Self::of_stream(stream, policy),
        };
        Ok(Self {
            compression: compression.get().copied(),
            ..scan
        })
    }

    pub fn of_store(store: &Store, verdict: Arc<Verdict>) -> Self {
        // What is appended during the scan is left out, or a command that appends to its own input would never end.
        let size = if verdict.head().is_last {
            verdict.head().end()
        } else {
            store.size()
        };
        Self {
            verdict,
            compression: None,
            size: Some(size),
            threads: None,
            first_block: 0,
            feed: Feed::Store(store.clone(), size),
        }
    }

    /// An error in the head is kept until the bytes before it have been scanned.
    pub fn of_stream(mut stream: impl Read + Send + 'a, policy: Policy) -> Self {
        let mut head = vec![0; HEAD];
        let (length, result) = source::fill(&mut stream, &mut head);
        head.truncate(length);
        let start = Cursor::new(head.clone());
        let rest: Box<dyn Read + Send> = if length < HEAD {
            Box::new(start)
        } else {
            Box::new(start.chain(stream))
        };
        let verdict = Arc::new(Verdict::new(
            Arc::new(Block {
                is_last: length < HEAD,
                ..Block::whole(head)
            }),
            policy,
        ));
        let feed = Feed::Stream(Mutex::new(Stream::new(rest, result.err())));
        Self {
            verdict,
            compression: None,
            size: None,
            threads: None,
            first_block: 0,
            feed,
        }
    }

    pub fn with_threads(self, threads: Option<usize>) -> Self {
        Self { threads, ..self }
    }

    /// The source's only block, if it has just one.
    pub fn only_block(&self) -> Option<&Arc<Block>> {
        Some(self.verdict.head()).filter(|head| blocks::is_only_block(head))
    }

    /// Runs `work` on each block, and gives the results to `sink` in order until it breaks.
    pub fn run<T: Send>(
        self,
        work: impl Fn(&Arc<Block>, &Verdict) -> T + Sync,
        mut sink: impl FnMut(T) -> Flow + Send,
    ) -> io::Result<()> {
        let verdict = &*self.verdict;
        if let Some(block) = self.only_block() {
            let result = work(block, verdict);
            return self.finish_with(result, sink);
        }
        let threads = self.threads.unwrap_or_else(all_cores);
        let numbers = std::sync::atomic::AtomicU64::new(0);
        let next = |spares: &mut blocks::Spares| {
            let (turn, block) = self
                .feed
                .next(&numbers, self.first_block, verdict, spares)?;
            Some((
                turn,
                block.map(|block| (block.is_last, work(&block, verdict))),
            ))
        };
        let mut is_complete = false;
        in_order(
            threads,
            3 * threads,
            next,
            |result: io::Result<(bool, T)>| {
                let (is_last, result) = result?;
                let flow = sink(result)?;
                is_complete = is_last && flow.is_continue();
                Ok(if is_last {
                    ControlFlow::Break(())
                } else {
                    flow
                })
            },
        )?;
        if is_complete {
            self.feed.outcome()
        } else {
            Ok(())
        }
    }

    /// Ends the scan of a source with one block, whose result is known.
    pub fn finish_with<T>(self, result: T, mut sink: impl FnMut(T) -> Flow) -> io::Result<()> {
        sink(result).and_then(|_| self.feed.outcome())
    }

    /// The blocks, one after another on this thread.
    pub fn into_blocks(self) -> impl Iterator<Item = io::Result<Arc<Block>>> + Send + 'a {
        let numbers = std::sync::atomic::AtomicU64::new(0);
        let mut spares = blocks::Spares::default();
        let mut scan = Some(self);
        let mut is_done = false;
        std::iter::from_fn(move || {
            if is_done {
                return scan.take()?.feed.outcome().err().map(Err);
            }
            let Self {
                feed,
                first_block,
                verdict,
                ..
            } = scan.as_ref()?;
            let block = match scan.as_ref()?.only_block() {
                Some(only) => Ok(Arc::clone(only)),
                None => feed.next(&numbers, *first_block, verdict, &mut spares)?.1,
            };
            is_done = block.as_ref().map_or(true, |block| block.is_last);
            Some(block)
        })
    }
}

/// Up to `length` bytes from the start of `store`.
fn read_head(store: &Store, length: usize) -> io::Result<Arc<Block>> {
    let bytes = store.read(0, store.size().min(length as u64) as usize)?;
    Ok(Arc::new(Block {
        is_last: bytes.len() < length,
        ..Block::whole(bytes)
    }))
}

#[cfg(test)]
mod tests;
