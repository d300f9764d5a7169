//! What each pair of bytes starts with in a multi-byte encoding, kept as the pairs are met.
//!
//! The library works each one out from ranges. A table is several times as quick, and a short run fills little of it.

use std::sync::atomic::{AtomicU32, Ordering};

use super::bulk::{PLACEHOLDER, Packed, pack};
use super::catalog::ROW_COUNT;
use super::{Encoding, Malformed, Value, legacy, utf8};

type Table = [AtomicU32; 0x8000];

static TABLES: [Table; ROW_COUNT] = [const { [const { AtomicU32::new(UNKNOWN) }; _] }; _];
const UNKNOWN: u32 = 0;
/// The pair starts a longer sequence, or gives more than three bytes of UTF-8.
const TOO_LONG: u32 = 1;
/// Set in a packed character's length if it takes both bytes of the pair.
const BOTH_BYTES: u32 = 1 << 31;

#[derive(Clone, Copy)]
pub struct Pairs {
    table: &'static Table,
    library: &'static encoding_rs::Encoding,
}

impl Pairs {
    #[inline]
    pub fn of(encoding: Encoding, library: &'static encoding_rs::Encoding) -> Self {
        Self {
            table: &TABLES[encoding.row()],
            library,
        }
    }

    /// The length and the text of the sequence that `bytes` start with, if their first two settle those.
    #[inline(always)]
    pub fn packed(self, bytes: &[u8]) -> Option<(usize, Packed)> {
        let &[lead @ 0x80..=0xff, trail, ..] = bytes else {
            return None;
        };
        let entry = self.entry([lead, trail]);
        let known = match entry.load(Ordering::Relaxed) {
            UNKNOWN => self.learn([lead, trail], entry),
            known => known,
        };
        let length = if known & BOTH_BYTES == 0 { 1 } else { 2 };
        (known != TOO_LONG).then_some((length, (known & !BOTH_BYTES).to_le_bytes()))
    }

    /// `pair` starts with a byte beyond ASCII.
    #[inline(always)]
    fn entry(self, pair: [u8; 2]) -> &'static AtomicU32 {
        &self.table[usize::from(u16::from_be_bytes(pair)) % self.table.len()]
    }

    #[cold]
    fn learn(self, pair: [u8; 2], entry: &AtomicU32) -> u32 {
        let (length, value) = legacy::first_multi_byte(&pair, self.library);
        let flag = if length == 1 { 0 } else { BOTH_BYTES };
        let known = match value {
            Value::Char(c @ ..='\u{ffff}') => u32::from_le_bytes(pack(Some(c))) | flag,
            _ if value == Malformed::InvalidByte.bare() => u32::from_le_bytes(pack(None)) | flag,
            _ => TOO_LONG,
        };
        entry.store(known, Ordering::Relaxed);
        known
    }

    /// The length and value of the sequence that starts `bytes`, which is not empty.
    #[inline]
    pub fn first(self, bytes: &[u8]) -> (usize, Value) {
        match self.packed(bytes) {
            Some((length, [PLACEHOLDER, ..])) => (length, Malformed::InvalidByte.bare()),
            Some((length, packed)) => (length, utf8::first(&packed).1),
            None => legacy::first_multi_byte(bytes, self.library),
        }
    }
}

/// Reads pairs with no branch, and says afterwards whether that was right.
pub struct KnownPairs {
    pairs: Pairs,
    /// The bits that all entries so far have.
    common: u32,
}

impl KnownPairs {
    #[inline(always)]
    pub fn in_table(pairs: Pairs) -> Self {
        Self {
            pairs,
            common: u32::MAX,
        }
    }

    #[inline(always)]
    pub fn read(&mut self, pair: [u8; 2]) -> Packed {
        let entry = self.pairs.entry(pair).load(Ordering::Relaxed);
        self.common &= entry;
        (entry & !BOTH_BYTES).to_le_bytes()
    }

    /// Whether each pair had been met before, and is one whole sequence.
    #[inline(always)]
    pub fn were_all(&self) -> bool {
        self.common & BOTH_BYTES != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::decode::Scheme;

    #[test]
    fn the_table_agrees_with_the_library_whatever_follows_a_pair() {
        for encoding in Encoding::all() {
            let Scheme::MultiByte(library) = encoding.scheme() else {
                continue;
            };
            for [lead, trail] in (0x8000..=0xffff).map(u16::to_be_bytes) {
                let bytes = [lead, trail, 0xa1, 0x30];
                let expected = legacy::first_multi_byte(&bytes, library);
                assert_eq!(
                    Pairs::of(encoding, library).first(&bytes),
                    expected,
                    "{encoding} {bytes:x?}"
                );
            }
        }
    }
}
