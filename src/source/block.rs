//! A stretch of a source, held in memory.

use std::ops::Range;

#[derive(Debug, Default)]
pub struct Block {
    /// Where [`Self::bytes`] start in the source.
    pub offset: u64,
    /// What was read, which reaches a little past the block at both ends.
    pub buffer: Vec<u8>,
    pub range: Range<usize>,
    pub is_last: bool,
}

impl Block {
    /// All of a source.
    pub fn whole(bytes: Vec<u8>) -> Self {
        Self {
            offset: 0,
            range: 0..bytes.len(),
            buffer: bytes,
            is_last: true,
        }
    }

    /// Other `bytes` in its place.
    pub fn with_bytes(&self, bytes: Vec<u8>) -> Self {
        Self {
            offset: self.offset,
            is_last: self.is_last,
            ..Self::whole(bytes)
        }
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[self.range.clone()]
    }

    pub fn end(&self) -> u64 {
        self.offset + self.range.len() as u64
    }

    pub fn is_whole(&self) -> bool {
        self.offset == 0 && self.is_last
    }
}
