//! One block in a worker's hands, and the relay by which it learns what the blocks before it left open.
//!
//! Nothing is guessed about whether a block starts in a quoted cell or a string. The workers decode side by side, take
//! turns for the quick walk that hands the format's state on, and then judge side by side again.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex, PoisonError};

use crate::diagnose::encoding::Region;
use crate::diagnose::{Decoded, Diagnosis, Stage, Verdict};
use crate::format::State;
use crate::source::Block;

pub struct Relay {
    baton: Mutex<Baton>,
    passed: Condvar,
    /// Of the last block to be diagnosed.
    weight: AtomicUsize,
}

struct Baton {
    state: State,
    /// The turn that holds it.
    due: u64,
    /// A turn that will never pass it on. The results of those after it are not used.
    dropped_at: u64,
}

impl Relay {
    pub fn new(state: State) -> Self {
        Self {
            baton: Mutex::new(Baton {
                state,
                due: 0,
                dropped_at: u64::MAX,
            }),
            passed: Condvar::new(),
            weight: AtomicUsize::new(0),
        }
    }

    /// How many finished blocks may wait for their turn. One that is full of faults takes megabytes.
    pub fn backlog(&self, threads: usize) -> usize {
        const ROOM_FOR_A_THREAD: usize = 640 << 10;
        let weight = self.weight.load(Ordering::Relaxed).max(1);
        (threads * ROOM_FOR_A_THREAD / weight).clamp(1, 2 * threads)
    }

    fn pass<T>(&self, turn: u64, step: impl FnOnce(&mut State) -> T) -> T {
        let baton = self.baton.lock().unwrap_or_else(PoisonError::into_inner);
        let waiting = self
            .passed
            .wait_while(baton, |baton| baton.due < turn && turn < baton.dropped_at);
        let mut baton = waiting.unwrap_or_else(PoisonError::into_inner);
        if turn > baton.dropped_at {
            return step(&mut State::default());
        }
        let result = step(&mut baton.state);
        baton.due += 1;
        self.passed.notify_all();
        result
    }

    pub fn drop_at(&self, turn: u64) {
        let mut baton = self.baton.lock().unwrap_or_else(PoisonError::into_inner);
        baton.dropped_at = baton.dropped_at.min(turn);
        self.passed.notify_all();
    }
}

/// A scan's work reads the block by one of these methods once, and the same one for every block.
pub struct Turn<'a> {
    pub block: &'a Arc<Block>,
    pub verdict: &'a Verdict,
    pub(super) number: u64,
    pub(super) relay: &'a Relay,
}

impl Turn<'_> {
    /// A format with binary spans has no other state, so the relay is free for them.
    fn binary_spans(&self) -> Vec<Range<usize>> {
        if !self.verdict.format.has_binary_spans() {
            return Vec::new();
        }
        self.relay.pass(self.number, |state| {
            let spans = self.verdict.binary_spans(self.block, state.is_in_binary);
            state.is_in_binary = spans
                .last()
                .is_some_and(|last| last.end == self.block.range.len());
            spans
        })
    }

    /// Lets the scan know how much memory blocks like this one take.
    pub fn weigh(&self, diagnosis: &Diagnosis) {
        self.relay
            .weight
            .store(diagnosis.weight(), Ordering::Relaxed);
    }

    pub fn regions(&self) -> Vec<Region> {
        self.verdict.regions_of(self.block, &self.binary_spans())
    }

    /// The block's text, for work that has no use for its fields.
    pub fn decode(&self) -> Decoded {
        Decoded::with_spans(
            self.block,
            self.verdict,
            &self.binary_spans(),
            Stage::Source,
        )
    }

    /// The block's text, which knows its fields, and the state that the next block starts in.
    pub fn decode_with_fields(&self) -> (Decoded, State) {
        let mut decoded = self.decode();
        let mut exit = State::default();
        exit.is_in_binary = decoded.ends_in_binary;
        if !self.block.is_whole() && self.verdict.structure().has_state() {
            exit = self.relay.pass(self.number, |state| {
                decoded.follow(state, self.verdict);
                state.clone()
            });
        }
        (decoded, exit)
    }
}

impl Drop for Turn<'_> {
    /// Frees the other workers if this one panics, so that the panic is reported rather than waited for.
    fn drop(&mut self) {
        if std::thread::panicking() {
            self.relay.drop_at(self.number);
        }
    }
}
