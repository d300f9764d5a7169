//! Decoding whole stretches to UTF-8, at speed. The result agrees with [`sequences`], sequence for sequence.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x32, u8x64, u16x16};

use super::encoding::HighHalf;
use super::pairs::Pairs;
use super::{ByteOrder, Encoding, Scheme, Sequence, Value, sequences, wide};

/// Stands in decoded text for one malformed sequence of another encoding. It is malformed UTF-8, one column wide.
pub const PLACEHOLDER: u8 = 0xff;

impl Encoding {
    /// Appends `bytes` to `out` as UTF-8, with a [`PLACEHOLDER`] for each malformed sequence.
    /// UTF-8 itself is copied as it is, faults and all.
    pub(crate) fn decode_into(self, bytes: &[u8], out: &mut Vec<u8>) {
        match (self.scheme(), self.high_half()) {
            (Scheme::Utf8, _) => out.extend_from_slice(bytes),
            (_, Some(high_half)) => single_byte(bytes, high_half, out),
            (Scheme::Utf16(order), _) => {
                dispatch!(Level::new(), simd => utf16(simd, bytes, order, out))
            }
            (Scheme::Ebcdic(table), _) => ebcdic(bytes, table, out),
            (Scheme::MultiByte(library), _) => {
                let pairs = Pairs::of(self, library);
                dispatch!(Level::new(), simd => multi_byte(simd, bytes, pairs, out))
            }
            _ => sequences(bytes, self).for_each(|sequence| push(sequence.value, out)),
        }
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

/// Copies the ASCII that `bytes` start with, and gives the rest.
#[inline(always)]
fn copy_ascii<'a, S: Simd>(simd: S, mut bytes: &'a [u8], out: &mut Vec<u8>) -> &'a [u8] {
    while let Some(group) = bytes.first_chunk::<64>() {
        let high = u8x64::load_array_ref(simd, group).simd_ge(0x80);
        let length = high.to_bitmask().trailing_zeros() as usize;
        // A copy of a fixed size needs no call.
        let end = out.len() + length;
        out.extend_from_slice(group);
        out.truncate(end);
        bytes = &bytes[length..];
        if length < group.len() {
            return bytes;
        }
    }
    while let [ascii @ ..0x80, rest @ ..] = bytes {
        out.push(*ascii);
        bytes = rest;
    }
    bytes
}

#[inline(always)]
fn multi_byte<S: Simd>(simd: S, mut bytes: &[u8], pairs: Pairs, out: &mut Vec<u8>) {
    out.reserve(bytes.len() + bytes.len() / 2 + 4);
    loop {
        while let Some((length, packed)) = pairs.packed(bytes) {
            push_packed(packed, out);
            // A fixed step lets the next lookup start before this one is done.
            if length == 1 {
                bytes = &bytes[1..];
                break;
            }
            bytes = &bytes[2..];
        }
        match bytes.first() {
            None => return,
            Some(..0x80) => bytes = copy_ascii(simd, bytes, out),
            Some(_) if pairs.packed(bytes).is_some() => {}
            Some(_) => {
                let (length, value) = pairs.first(bytes);
                push(value, out);
                bytes = &bytes[length..];
            }
        }
    }
}

fn single_byte(bytes: &[u8], high_half: &HighHalf, out: &mut Vec<u8>) {
    /// Less is not worth making a table for.
    const LONG: usize = 256;
    let packed = |byte: u8| match byte {
        ..0x80 => [byte, 0, 0, 1],
        _ => pack(high_half[usize::from(byte & 0x7f)]),
    };
    let mut rest = bytes;
    if bytes.len() >= LONG {
        let table = std::array::from_fn(|byte| packed(byte as u8));
        out.reserve(bytes.len() + bytes.len() / 4);
        rest = dispatch!(Level::new(), simd => by_table(simd, bytes, &table, out));
    }
    out.reserve(2 * rest.len() + 4);
    for &byte in rest {
        push_packed(packed(byte), out);
    }
}

/// Decodes all but the last few `bytes`, which it gives.
#[inline(always)]
fn by_table<'a, S: Simd>(
    simd: S,
    mut bytes: &'a [u8],
    table: &[Packed; 256],
    out: &mut Vec<u8>,
) -> &'a [u8] {
    /// With more letters beyond ASCII than this in a group, it is quicker to look each byte up.
    const SPARSE: u32 = 10;
    while let Some(window) = bytes.first_chunk::<128>() {
        let mut high = u8x64::from_slice(simd, &window[..64])
            .simd_ge(0x80)
            .to_bitmask();
        bytes = &bytes[64..];
        if high.count_ones() > SPARSE {
            for group in window[..64].as_chunks().0 {
                extend_packed(group, table, out);
            }
            continue;
        }
        let mut start = 0;
        loop {
            let at = high.trailing_zeros() as usize;
            // A copy of a fixed size needs no call.
            let end = out.len() + at - start;
            out.extend_from_slice(&window[start..][..64]);
            out.truncate(end);
            if high == 0 {
                break;
            }
            push_packed(table[usize::from(window[at])], out);
            start = at + 1;
            high &= high - 1;
        }
    }
    bytes
}

fn ebcdic(bytes: &[u8], table: &super::ebcdic::Table, out: &mut Vec<u8>) {
    let (groups, tail) = bytes.as_chunks::<16>();
    let packed = table.map(|c| pack(Some(c)));
    groups
        .iter()
        .for_each(|group| extend_packed(group, &packed, out));
    tail.iter()
        .for_each(|&byte| push(Value::Char(table[usize::from(byte)]), out));
}

#[inline(always)]
fn extend_packed(group: &[u8; 16], table: &[Packed; 256], out: &mut Vec<u8>) {
    let start = out.len();
    out.extend_from_slice(&[0; 68]);
    let room = &mut out[start..start + 68];
    let mut length = 0;
    for packed in group.iter().map(|&byte| table[usize::from(byte)]) {
        room[length & 63..][..4].copy_from_slice(&packed);
        length += usize::from(packed[3]);
    }
    out.truncate(start + length);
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
