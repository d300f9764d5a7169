//! The controls that binary data has and text does not.

use super::count_where;
use crate::decode::utf8;

/// Whether `byte` is a control that text files do not use.
#[inline]
pub fn is_noise(byte: u8) -> bool {
    (byte < 0x20) & (byte.wrapping_sub(b'\t') > 1) & (byte.wrapping_sub(0x0c) > 1) & (byte != 0x1b)
}

/// It does not stop early, which lets the compiler make vector code of it.
pub fn has_noise(bytes: &[u8]) -> bool {
    bytes
        .iter()
        .fold(0, |any, &byte| any | u8::from(is_noise(byte)))
        != 0
}

/// How many different such controls are in `bytes`, NUL aside.
pub fn kinds_of_noise(bytes: &[u8]) -> u32 {
    let noise = bytes.iter().filter(|&&byte| byte != 0 && is_noise(byte));
    noise
        .fold(0u32, |kinds, byte| kinds | 1 << byte)
        .count_ones()
}

/// Whether `bytes`, which are not UTF-8, have too many controls to be taken for legacy text.
///
/// Nearly any bytes read as something in some code page, so only the lack of controls speaks for text. Text does use
/// one or two as separators or for bold type, and a crash leaves runs of NUL in it; binary data has many kinds.
pub fn is_noisy(bytes: &[u8]) -> bool {
    let controls = count_where(bytes, |byte| is_noise(byte) & (byte != 0));
    if controls == 0 {
        return false;
    }
    let nuls = bytecount::count(bytes, 0);
    let kinds = kinds_of_noise(bytes) + u32::from(nuls > 0);
    kinds >= 3 && 100 * controls > (bytes.len() - nuls) as u64
}

/// Whether the place `at` lies in binary data within a text. Such bytes spell mojibake by chance, and must be kept.
pub fn is_amid_binary(text: &[u8], at: usize) -> bool {
    let around = &text[utf8::start_of(text, at.saturating_sub(96))..text.len().min(at + 96)];
    has_noise(around) && kinds_of_noise(around) >= 4 && !utf8::valid_but_for_its_end(around)
}

/// How many NULs `bytes` start with. Sparse files make this worth doing a chunk at a time.
pub fn leading_nuls(bytes: &[u8]) -> usize {
    let chunks = bytes.as_chunks::<64>().0.iter();
    let whole = 64 * chunks.take_while(|chunk| **chunk == [0; 64]).count();
    whole + bytes[whole..].iter().take_while(|&&byte| byte == 0).count()
}
