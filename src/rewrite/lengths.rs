//! Keeps the lengths in PHP-serialized values true, also where a string goes on into later blocks.

use std::collections::VecDeque;

use crate::edit::ChangeSet;
use crate::format::php::{Unfinished, restate_lengths};
use crate::source::Block;

/// A block and what it is written as.
pub trait Rewritten {
    fn source(&self) -> &Block;
    fn output(&self) -> &[u8];
    fn is_last(&self) -> bool {
        self.source().is_last
    }
}

/// A block with the changes to its output that restate its lengths, or with how much more must be read to know those.
pub struct Measured<T> {
    block: T,
    changes: Result<ChangeSet, Unfinished>,
}

impl<T: Rewritten> Measured<T> {
    /// This is the part that a worker can do.
    pub fn new(block: T) -> Self {
        let source = block.source().bytes();
        Self {
            changes: restate_lengths(source, block.output(), source.len(), block.is_last()),
            block,
        }
    }

    /// For output in which a length in bytes means nothing.
    pub fn as_it_is(block: T) -> Self {
        Self {
            block,
            changes: Ok(ChangeSet::default()),
        }
    }
}

/// Holds each block back until its strings have ended.
pub struct Lengths<T> {
    held: VecDeque<Measured<T>>,
}

impl<T: Rewritten> Lengths<T> {
    pub fn new() -> Self {
        Self {
            held: VecDeque::new(),
        }
    }

    pub fn push(&mut self, block: Measured<T>) {
        self.held.push_back(block);
    }

    /// The next block that is ready, with the changes to its output.
    pub fn pop(&mut self) -> Option<(T, ChangeSet)> {
        if let Err(Unfinished(needed)) = self.held.front()?.changes {
            let blocks = || self.held.iter().map(|held| &held.block);
            let own = self.held[0].block.source().range.len();
            let later = blocks()
                .map(|block| block.source().range.len())
                .sum::<usize>()
                - own;
            let is_last = self.held.back()?.block.is_last();
            if later < needed && !is_last {
                return None;
            }
            let source = blocks()
                .map(|block| block.source().bytes())
                .collect::<Vec<_>>()
                .concat();
            let output = blocks().map(T::output).collect::<Vec<_>>().concat();
            let changes = restate_lengths(&source, &output, own, is_last);
            // Asking for twice as much each time keeps the work linear.
            self.held[0].changes =
                changes.map_err(|Unfinished(more)| Unfinished(later + more.max(later)));
        }
        let Measured { block, changes } = self.held.pop_front_if(|first| first.changes.is_ok())?;
        Some((block, changes.ok()?))
    }
}
