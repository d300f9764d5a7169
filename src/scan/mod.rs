//! A whole source, block by block: in order, on all cores, in flat memory.
//!
//! [`Scan`] reads a source once for a command. [`Reader`] reads anywhere in a store, for the inspector. Both cut
//! the same blocks, so they cannot disagree.

mod baseline;
mod blocks;
mod collector;
pub mod compare;
mod cut;
mod damage;
mod finding;
mod groups;
mod habits;
mod index;
mod live;
mod locate;
mod merge;
mod ordered;
mod pattern;
mod place;
mod reader;
mod regions;
pub mod search;
mod stats;
mod target;
mod turn;

use std::io::{self, Read};
use std::num::NonZero;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicU64;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

pub use baseline::{Fingerprint, Known};
pub use blocks::{BLOCK, block_at};
use blocks::{Feed, Stream};
pub use collector::{Collector, Detail};
pub use damage::damaged_places;
pub use finding::{Checked, Counts, Excerpt, Finding};
pub use groups::{BlockGroups, Group, Groups};
pub use habits::with_all_habits;
pub use index::{Checkpoint, Index, Member, Prepared, Summary};
pub use locate::{Located, locate};
pub use ordered::{Flow, in_order};
pub use pattern::Pattern;
pub use place::{Extent, Place, Placer, Position};
pub use reader::{Direction, Inspected, Reader, graphemes};
pub use regions::{Part, RegionMap, Share, Span};
pub use stats::Stats;
pub use target::{Target, parse_size};
use turn::Relay;
pub use turn::Turn;

use crate::diagnose::{Code, Doubt, Policy, Verdict};
use crate::format::State;
use crate::source::{self, Block, Body, Compression, Input, Store};

/// The evidence that every block shares.
const HEAD: usize = 1 << 20;

pub fn all_cores() -> usize {
    static CORES: OnceLock<usize> = OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, NonZero::get))
}

/// Is told each offset that a scan reaches. An error ends the scan.
pub type Watcher = Box<dyn FnMut(u64) -> io::Result<()> + Send>;

pub struct Scan<'a> {
    pub verdict: Arc<Verdict>,
    pub compression: Option<Compression>,
    /// `None` for a stream.
    pub size: Option<u64>,
    /// The number of the first block to read. A stream is always read from its start.
    pub first_block: u64,
    /// The state that this block starts in.
    pub entry: State,
    pub watcher: Option<Watcher>,
    feed: Feed<'a>,
}

impl<'a> Scan<'a> {
    /// Reads the head of `input`.
    pub fn open(input: Input<'a>, policy: Policy) -> io::Result<Self> {
        let policy = policy.for_input(&input);
        let compression = input.compression();
        let scan = match input.body {
            Body::Store(store) => {
                let verdict = Verdict::new(read_head(&store, HEAD)?, policy).reading_on(&store);
                Self::of_store(&store, Arc::new(verdict))
            }
            Body::Stream(stream) if policy.is_live => {
                let (verdict, lines) = live::Lines::start(stream, policy)?;
                Self::new(verdict, None, Feed::Live(Mutex::new(lines)))
            }
            Body::Stream(stream) => Self::of_stream(stream, policy),
        };
        Ok(Self {
            compression: compression.get().copied(),
            ..scan
        })
    }

    fn new(verdict: Arc<Verdict>, size: Option<u64>, feed: Feed<'a>) -> Self {
        Self {
            verdict,
            compression: None,
            size,
            first_block: 0,
            entry: State::default(),
            watcher: None,
            feed,
        }
    }

    pub fn of_store(store: &Store, verdict: Arc<Verdict>) -> Self {
        // What is appended during the scan is left out, or a command that appends to its own input would never end.
        let size = if verdict.head().is_last {
            verdict.head().end()
        } else {
            store.size()
        };
        Self::new(verdict, Some(size), Feed::Store(store.clone(), size))
    }

    /// An error in the head is kept until the bytes before it have been scanned.
    fn of_stream(mut stream: Box<dyn Read + Send + 'a>, policy: Policy) -> Self {
        let mut bytes = vec![0; HEAD];
        let (length, result) = source::fill(&mut stream, &mut bytes);
        bytes.truncate(length);
        let is_last = length < HEAD;
        let head = Arc::new(Block {
            is_last,
            ..Block::whole(bytes.clone())
        });
        let verdict = Verdict::new(Arc::clone(&head), policy);
        let start = io::Cursor::new(bytes);
        let mut all: Box<dyn Read + Send> = if is_last {
            Box::new(start)
        } else {
            Box::new(start.chain(stream))
        };
        // Later doubts are met as the blocks are read. These two must be settled before the first block is judged.
        if let Some(lookout) = verdict.lookout() {
            let awaits_label =
                lookout.0 == Doubt::NonAscii && verdict.policy.codes.has(Code::Declaration);
            if awaits_label || lookout.start_in(head.bytes(), true, false).is_some() {
                let mut recording = source::Recording::new(all);
                verdict.survey_from_start(&mut recording);
                all = recording.rewind();
            }
        }
        Self::new(
            Arc::new(verdict),
            None,
            Feed::Stream(Mutex::new(Stream::new(all, result.err()))),
        )
    }

    /// A scan of `bytes` in blocks that end at `ends`, however short those are.
    #[cfg(test)]
    pub fn cut_at(bytes: &[u8], ends: &[usize], policy: Policy) -> Self {
        let head = Arc::new(Block {
            is_last: false,
            ..Block::whole(bytes.into())
        });
        let starts = [0].into_iter().chain(ends.iter().copied());
        let block = |(start, &end): (usize, &usize)| {
            Arc::new(Block {
                offset: start as u64,
                is_last: end == bytes.len(),
                ..Block::whole(bytes[start..end].into())
            })
        };
        Self::new(
            Arc::new(Verdict::new(head, policy)),
            None,
            Feed::Cut(starts.zip(ends).map(block).collect()),
        )
    }

    pub fn threads(&self) -> usize {
        self.verdict.policy.threads.unwrap_or_else(all_cores)
    }

    /// The source's only block, if it has just one.
    fn only_block(&self) -> Option<&Arc<Block>> {
        Some(self.verdict.head()).filter(|head| blocks::is_only_block(head))
    }

    /// What `work` gives for the source's only block, if it has just one.
    pub fn work_at_once<T>(&self, work: impl Fn(&Turn) -> T) -> Option<T> {
        Some(work(&Turn {
            block: self.only_block()?,
            verdict: &self.verdict,
            number: 0,
            relay: &Relay::new(State::default()),
        }))
    }

    /// Joins this scan with its `work`, which is done at once if there is only one block.
    pub fn with_work<'w, T>(self, work: &'w (dyn Fn(&Turn) -> T + Sync)) -> Pass<'a, 'w, T> {
        self.with_work_done(work, None)
    }

    /// As [`Self::with_work`], where [`Self::work_at_once`] may have `done` it before.
    pub fn with_work_done<'w, T>(
        self,
        work: &'w (dyn Fn(&Turn) -> T + Sync),
        done: Option<T>,
    ) -> Pass<'a, 'w, T> {
        Pass {
            done: done.or_else(|| self.work_at_once(work)),
            scan: self,
            work,
        }
    }

    /// Runs `work` on each block, and gives the results to `sink` in order until it breaks.
    pub fn run<T: Send>(
        self,
        work: impl Fn(&Turn) -> T + Sync,
        sink: impl FnMut(T) -> Flow + Send,
    ) -> io::Result<()> {
        self.with_work(&work).run(sink)
    }

    /// The blocks, one after another on this thread.
    pub fn into_blocks(self) -> impl Iterator<Item = io::Result<Arc<Block>>> + Send + 'a {
        let numbers = AtomicU64::new(0);
        let mut spares = blocks::Spares::default();
        let mut scan = Some(self);
        let mut is_done = false;
        std::iter::from_fn(move || {
            if is_done {
                return scan.take()?.feed.outcome().err().map(Err);
            }
            let scan = scan.as_ref()?;
            let block = match scan.only_block() {
                Some(only) => Ok(Arc::clone(only)),
                None => {
                    scan.feed
                        .next(&numbers, scan.first_block, &scan.verdict, &mut spares)?
                        .1
                }
            };
            is_done = block.as_ref().map_or(true, |block| block.is_last);
            Some(block)
        })
    }
}

/// A scan with the work to do on each block. Many small sources can be made ready side by side, and run in order.
pub struct Pass<'a, 'w, T> {
    pub scan: Scan<'a>,
    work: &'w (dyn Fn(&Turn) -> T + Sync),
    done: Option<T>,
}

impl<T: Send> Pass<'_, '_, T> {
    /// Gives each block's result to `sink`, in order, until that breaks.
    pub fn run(self, mut sink: impl FnMut(T) -> Flow + Send) -> io::Result<()> {
        if let Some(result) = self.done {
            return sink(result).and_then(|_| self.scan.feed.outcome());
        }
        let threads = self.scan.threads();
        let Scan {
            verdict,
            first_block,
            entry,
            mut watcher,
            feed,
            ..
        } = self.scan;
        let work = self.work;
        let numbers = AtomicU64::new(0);
        let relay = Relay::new(entry);
        if let Feed::Live(lines) = feed {
            return lines
                .into_inner()
                .unwrap_or_else(PoisonError::into_inner)
                .run(&relay, work, sink);
        }
        let next = |spares: &mut blocks::Spares| {
            let (number, block) = feed.next(&numbers, first_block, &verdict, spares)?;
            let result = block.inspect_err(|_| relay.drop_at(number)).map(|block| {
                let result = work(&Turn {
                    block: &block,
                    verdict: &verdict,
                    number,
                    relay: &relay,
                });
                (block, result)
            });
            Some((number, result))
        };
        let mut is_complete = false;
        in_order(
            threads,
            || relay.backlog(threads),
            next,
            |result: io::Result<(Arc<Block>, T)>| {
                let (block, result) = result?;
                if let Some(watcher) = &mut watcher {
                    watcher(block.end())?;
                }
                let flow = sink(result)?;
                is_complete = block.is_last && flow.is_continue();
                Ok(if block.is_last {
                    ControlFlow::Break(())
                } else {
                    flow
                })
            },
        )?;
        if is_complete { feed.outcome() } else { Ok(()) }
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
