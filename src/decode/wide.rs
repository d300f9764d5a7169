//! The annotating UTF-16 and UTF-32 decoders.

use super::{ByteOrder, Malformed, Value};

impl ByteOrder {
    #[inline]
    pub(crate) fn u16(self, bytes: [u8; 2]) -> u16 {
        if self == Self::Little {
            u16::from_le_bytes(bytes)
        } else {
            u16::from_be_bytes(bytes)
        }
    }
}

#[inline]
pub fn first_utf16(bytes: &[u8], order: ByteOrder) -> (usize, Value) {
    pair_units(bytes, |at| {
        Some((order.u16(*bytes.get(at..)?.first_chunk()?), at + 2))
    })
}

/// As [`first_utf16`], passing over the `0d` that stands before each `0a`.
pub fn first_utf16_with_stray_cr(bytes: &[u8], order: ByteOrder) -> (usize, Value) {
    let byte = |at: usize| {
        let at = at + usize::from(bytes.get(at..)?.starts_with(b"\r\n"));
        Some((*bytes.get(at)?, at + 1))
    };
    let (length, value) = pair_units(bytes, |at| {
        let (first, at) = byte(at)?;
        let (second, end) = byte(at)?;
        Some((order.u16([first, second]), end))
    });
    (length, value)
}

/// Joins surrogates. `unit` gives the code unit at an index, and the index after it.
#[inline]
fn pair_units(bytes: &[u8], unit: impl Fn(usize) -> Option<(u16, usize)>) -> (usize, Value) {
    match unit(0) {
        None => (bytes.len(), Value::truncated(None)),
        Some((high @ 0xd800..=0xdbff, middle)) => match unit(middle) {
            Some((low @ 0xdc00..=0xdfff, end)) => (
                end,
                Value::scalar(0x1_0000 + (u32::from(high & 0x3ff) << 10 | u32::from(low & 0x3ff))),
            ),
            _ => (middle, Malformed::Surrogate.spelling(high.into())),
        },
        Some((single, end)) => (end, Value::scalar(single.into())),
    }
}

#[inline]
pub fn first_utf32(bytes: &[u8], order: ByteOrder) -> (usize, Value) {
    match (bytes.first_chunk(), order) {
        (Some(&unit), ByteOrder::Little) => (4, Value::scalar(u32::from_le_bytes(unit))),
        (Some(&unit), ByteOrder::Big) => (4, Value::scalar(u32::from_be_bytes(unit))),
        (None, _) => (bytes.len(), Value::truncated(None)),
    }
}
