//! Decoding whole stretches to UTF-8, at speed. The result agrees with [`sequences`], sequence for sequence.

use std::sync::OnceLock;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32, u8x64, u16x16};

use super::catalog::ROW_COUNT;
use super::pairs::{KnownPairs, Pairs};
use super::{ByteOrder, Encoding, Scheme, Sequence, Value, sequences, wide};

/// Stands in decoded text for one malformed sequence of another encoding. It is malformed UTF-8, one column wide.
pub const PLACEHOLDER: u8 = 0xff;

impl Encoding {
    /// Appends `bytes` to `out` as UTF-8, with a [`PLACEHOLDER`] for each malformed sequence.
    /// UTF-8 itself is copied as it is, faults and all.
    pub(crate) fn decode_into(self, bytes: &[u8], out: &mut Vec<u8>) {
        match self.scheme() {
            Scheme::Utf8 => out.extend_from_slice(bytes),
            Scheme::SingleByte(_) => single_byte(bytes, self.table(), out),
            Scheme::Ebcdic(_) => look_up_each(bytes, self.table(), out),
            Scheme::Utf16(order) => {
                dispatch!(Level::new(), simd => utf16(simd, bytes, order, out))
            }
            Scheme::MultiByte(library) => multi_byte(bytes, Pairs::of(self, library), out),
            _ => sequences(bytes, self).for_each(|sequence| push(sequence.value, out)),
        }
    }

    /// What each byte is by itself.
    fn table(self) -> &'static Table {
        static TABLES: [OnceLock<Box<Table>>; ROW_COUNT] = [const { OnceLock::new() }; _];
        let read = |byte: usize| {
            pack(
                sequences(&[byte as u8], self)
                    .next()
                    .and_then(|only| only.char()),
            )
        };
        TABLES[self.row()].get_or_init(|| Box::new(std::array::from_fn(read)))
    }

    pub(crate) fn decode(self, bytes: &[u8]) -> Vec<u8> {
        let mut out = Vec::new();
        self.decode_into(bytes, &mut out);
        out
    }
}

/// `sequences` as decoded text, as [`Encoding::decode`] gives it.
pub fn text_of(sequences: &[Sequence]) -> Vec<u8> {
    let mut text = Vec::new();
    for sequence in sequences {
        if sequence.encoding == Encoding::UTF_8 {
            text.extend(sequence.bytes())
        } else {
            push(sequence.value, &mut text)
        }
    }
    text
}

#[inline]
fn push(value: Value, out: &mut Vec<u8>) {
    let mut add = |c: char| out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
    match value {
        Value::Char(c) => add(c),
        Value::Pair(letter, mark) => [letter, mark].into_iter().for_each(add),
        Value::Shift => {}
        Value::Malformed(_) => out.push(PLACEHOLDER),
    }
}

/// Up to three bytes of UTF-8 and their count, so that a character is one store with no branch.
pub(super) type Packed = [u8; 4];
type Table = [Packed; 256];

#[inline]
pub(super) fn pack(c: Option<char>) -> Packed {
    let mut packed = [PLACEHOLDER, 0, 0, 1];
    if let Some(c) = c {
        packed[3] = c.encode_utf8(&mut packed).len() as u8;
    }
    packed
}

#[inline(always)]
fn push_packed(packed: Packed, out: &mut Vec<u8>) {
    let length = out.len() + usize::from(packed[3]);
    out.extend_from_slice(&packed);
    out.truncate(length);
}

/// The bytes that are decoded at once. As many again must follow, so that all copies are of one size and need no call.
const GROUP: usize = 64;
type Window = [u8; 2 * GROUP];

/// The text of one group. Its length is a byte, so that no store needs a check.
struct Spelt {
    text: [u8; 256 + GROUP],
    length: u8,
}

impl Spelt {
    const EMPTY: Self = Self {
        text: [0; _],
        length: 0,
    };

    #[inline(always)]
    fn push(&mut self, packed: Packed) {
        self.text[usize::from(self.length)..][..4].copy_from_slice(&packed);
        self.length = self.length.wrapping_add(packed[3]);
    }

    /// Adds a group of a single-byte encoding.
    #[inline(always)]
    fn push_each(&mut self, group: &[u8], table: &Table) {
        for &byte in group {
            self.push(table[usize::from(byte)]);
        }
    }

    /// Adds a group that is ASCII but for the pairs at `leads`.
    #[inline(always)]
    fn push_group(&mut self, window: &Window, mut leads: u64, pairs: &mut KnownPairs) {
        /// There is seldom more ASCII than this between two pairs.
        const USUAL: usize = 16;
        let mut from = 0;
        while from < GROUP {
            let at = leads.trailing_zeros() as usize;
            let room = &mut self.text[usize::from(self.length)..];
            room[..USUAL].copy_from_slice(&window[from..][..USUAL]);
            if at - from > USUAL {
                room[..GROUP].copy_from_slice(&window[from..][..GROUP]);
            }
            self.length = self.length.wrapping_add((at - from) as u8);
            if leads == 0 {
                break;
            }
            self.push(pairs.read([window[at], window[at + 1]]));
            from = at + 2;
            leads &= leads - 1;
        }
    }

    #[inline(always)]
    fn move_to(&mut self, out: &mut Vec<u8>) {
        let end = out.len() + usize::from(std::mem::take(&mut self.length));
        out.extend_from_slice(&self.text[..3 * GROUP]);
        out.truncate(end);
    }
}

/// A bit for each byte of the window's group that is beyond ASCII.
#[inline(always)]
fn high_bytes<S: Simd>(simd: S, window: &Window) -> u64 {
    u8x64::from_slice(simd, &window[..GROUP])
        .simd_ge(0x80)
        .to_bitmask()
}

fn multi_byte(mut bytes: &[u8], pairs: Pairs, out: &mut Vec<u8>) {
    out.reserve(bytes.len() + bytes.len() / 2 + 4);
    while !bytes.is_empty() {
        if bytes.len() >= size_of::<Window>() {
            bytes = dispatch!(Level::new(), simd => known_pairs(simd, bytes, pairs, out));
        }
        let stop = bytes.len().saturating_sub(GROUP);
        while bytes.len() > stop {
            let length = if bytes[0].is_ascii() {
                out.push(bytes[0]);
                1
            } else if let Some((length, packed)) = pairs.packed(bytes) {
                push_packed(packed, out);
                length
            } else {
                let (length, value) = pairs.first(bytes);
                push(value, out);
                length
            };
            bytes = &bytes[length..];
        }
    }
}

/// Decodes groups for as long as they have only ASCII and pairs that were met before, and gives the rest.
#[inline(always)]
fn known_pairs<'a, S: Simd>(
    simd: S,
    mut bytes: &'a [u8],
    pairs: Pairs,
    out: &mut Vec<u8>,
) -> &'a [u8] {
    const EVEN: u64 = 0x5555_5555_5555_5555;
    let mut spelt = Spelt::EMPTY;
    while let Some(window) = bytes.first_chunk() {
        // Every other byte of a run of high ones is a lead. Adding a run's first bit clears that run.
        let high = high_bytes(simd, window);
        let odd_runs = high & high.wrapping_add(high & !(high << 1) & EVEN);
        let leads = high & (odd_runs ^ EVEN);
        let mut known = KnownPairs::in_table(pairs);
        spelt.push_group(window, leads, &mut known);
        if !known.were_all() {
            break;
        }
        spelt.move_to(out);
        bytes = &bytes[GROUP + (leads >> (GROUP - 1)) as usize..];
    }
    bytes
}

fn single_byte(mut bytes: &[u8], table: &Table, out: &mut Vec<u8>) {
    /// With more letters beyond ASCII than this in a group, it is quicker to look each byte up.
    const SPARSE: u32 = 10;
    if bytes.len() >= size_of::<Window>() {
        out.reserve(bytes.len() + bytes.len() / 4);
        dispatch!(Level::new(), simd => {
            let mut spelt = Spelt::EMPTY;
            while let Some(window) = bytes.first_chunk() {
                let high = high_bytes(simd, window);
                if high.count_ones() > SPARSE {
                    spelt.push_each(&window[..GROUP], table);
                    spelt.move_to(out);
                } else {
                    copy_around(window, high, table, out);
                }
                bytes = &bytes[GROUP..];
            }
        });
    }
    look_up_each(bytes, table, out);
}

/// Copies a group's ASCII, and looks up the few bytes that are `high`.
#[inline(always)]
fn copy_around(window: &Window, mut high: u64, table: &Table, out: &mut Vec<u8>) {
    let mut from = 0;
    loop {
        let at = high.trailing_zeros() as usize;
        let end = out.len() + at - from;
        out.extend_from_slice(&window[from..][..GROUP]);
        out.truncate(end);
        if high == 0 {
            return;
        }
        push_packed(table[usize::from(window[at])], out);
        from = at + 1;
        high &= high - 1;
    }
}

fn look_up_each(bytes: &[u8], table: &Table, out: &mut Vec<u8>) {
    let mut spelt = Spelt::EMPTY;
    for group in bytes.chunks(GROUP) {
        spelt.push_each(group, table);
        out.extend_from_slice(&spelt.text[..std::mem::take(&mut spelt.length).into()]);
    }
}

/// Fills the lanes of a packed character that it does not use. It is never part of UTF-8.
const UNUSED: u32 = 0xfefe_fefe;

#[inline(always)]
fn utf16<S: Simd>(simd: S, mut bytes: &[u8], order: ByteOrder, out: &mut Vec<u8>) {
    out.reserve(bytes.len() + bytes.len() / 2);
    while !bytes.is_empty() {
        if let Some(group) = bytes.first_chunk::<32>() {
            let units: u16x16<S> = u8x32::load_array_ref(simd, group).bitcast();
            let units = if (order == ByteOrder::Little) == cfg!(target_endian = "little") {
                units
            } else {
                units.swap_bytes()
            };
            if !(units & 0xf800).simd_eq(0xd800).any_true() {
                let (low, high) = units.widen();
                let code = low.combine(high);
                let last = code & 0x3f | 0x80;
                let middle = code >> 6 & 0x3f | 0x80;
                let two = last << 8 | code >> 6 | (UNUSED << 16 | 0xc0);
                let three = last << 16 | middle << 8 | code >> 12 | (UNUSED << 24 | 0xe0);
                let packed = code
                    .simd_lt(0x80)
                    .select(code | UNUSED << 8, code.simd_lt(0x800).select(two, three));
                let packed: u8x64<S> = if cfg!(target_endian = "little") {
                    packed
                } else {
                    packed.swap_bytes()
                }
                .bitcast();
                let used = packed.simd_ne(UNUSED as u8);
                let length = out.len() + used.to_bitmask().count_ones() as usize;
                out.extend_from_slice(packed.compress(used).as_array());
                out.truncate(length);
                bytes = &bytes[32..];
                continue;
            }
        }
        let stop = bytes.len().saturating_sub(32);
        while bytes.len() > stop {
            let (length, value) = wide::first_utf16(bytes, order);
            push(value, out);
            bytes = &bytes[length..];
        }
    }
}
