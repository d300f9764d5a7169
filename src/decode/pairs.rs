//! The characters that the multi-byte encodings spell in two bytes, kept as they are met.
//!
//! The library works each one out from ranges. A table is several times as quick, and a short run fills little of it.

use std::sync::atomic::{AtomicU32, Ordering};

use super::bulk::{Packed, pack};
use super::catalog::ROW_COUNT;
use super::{Encoding, Value, legacy, utf8};

type Table = [AtomicU32; 0x8000];

static TABLES: [Table; ROW_COUNT] = [const { [const { AtomicU32::new(UNKNOWN) }; _] }; _];
const UNKNOWN: u32 = 0;
/// No character's packed form has a length of 0.
const NO_CHARACTER: Packed = [1, 0, 0, 0];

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

    /// The character that `bytes` start with, if it takes two of them and is in the Basic Multilingual Plane.
    #[inline(always)]
    pub fn packed(self, bytes: &[u8]) -> Option<Packed> {
        let &[lead @ 0x80..=0xff, trail, ..] = bytes else {
            return None;
        };
        let entry = &self.table[usize::from(u16::from_be_bytes([lead & 0x7f, trail]))];
        let packed = match entry.load(Ordering::Relaxed) {
            UNKNOWN => self.learn([lead, trail], entry),
            known => known.to_le_bytes(),
        };
        (packed != NO_CHARACTER).then_some(packed)
    }

    #[cold]
    fn learn(self, pair: [u8; 2], entry: &AtomicU32) -> Packed {
        let packed = match legacy::first_multi_byte(&pair, self.library) {
            (2, Value::Char(c @ ..='\u{ffff}')) => pack(Some(c)),
            _ => NO_CHARACTER,
        };
        entry.store(u32::from_le_bytes(packed), Ordering::Relaxed);
        packed
    }

    /// The length and value of the sequence that starts `bytes`, which is not empty.
    #[inline]
    pub fn first(self, bytes: &[u8]) -> (usize, Value) {
        match self.packed(bytes) {
            Some(packed) => (2, utf8::first(&packed).1),
            None => legacy::first_multi_byte(bytes, self.library),
        }
    }
}
