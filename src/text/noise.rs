//! The controls that binary data has and text does not.

use crate::decode::utf8;
use crate::kernel::AsciiSet;

/// The controls that text files do not use.
const NOISE: AsciiSet = AsciiSet::EMPTY.with_controls().without(b"\t\n\x0c\r\x1b");

#[inline]
pub fn is_noise(byte: u8) -> bool {
    NOISE.has(byte)
}

pub fn has_noise(bytes: &[u8]) -> bool {
    NOISE.first_in(bytes).is_some()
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
    if !has_noise(bytes) {
        return false;
    }
    let nuls = bytecount::count(bytes, 0);
    let controls = NOISE.count_in(bytes) - nuls;
    let has_kinds = |part: &[u8]| kinds_of_noise(part) + u32::from(nuls > 0) >= 3;
    // Binary data shows its kinds at once.
    100 * controls > bytes.len() - nuls
        && (has_kinds(&bytes[..bytes.len().min(1024)]) || has_kinds(bytes))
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
