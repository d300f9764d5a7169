//! Small ways to walk decoded text, which is UTF-8 that may be malformed.

use std::ops::Range;

/// The line that holds `at`, without its ending.
pub fn line_around(text: &[u8], at: usize) -> Range<usize> {
    let start = memchr::memrchr2(b'\n', b'\r', &text[..at]).map_or(0, |ending| ending + 1);
    start..line_end(text, at)
}

#[inline]
pub fn line_end(text: &[u8], at: usize) -> usize {
    memchr::memchr2(b'\n', b'\r', &text[at..]).map_or(text.len(), |length| at + length)
}

/// As [`line_around`], but at most `reach` bytes each way, so that a long line costs no more than a short one.
pub fn line_near(text: &[u8], at: usize, reach: usize) -> Range<usize> {
    let start = at.saturating_sub(reach);
    let line = line_around(&text[start..text.len().min(at + reach)], at - start);
    start + line.start..start + line.end
}

#[inline]
pub fn first_non_ascii(bytes: &[u8]) -> Option<usize> {
    Some(encoding_rs::Encoding::ascii_valid_up_to(bytes)).filter(|&at| at < bytes.len())
}

/// From the first non-ASCII byte to the last.
pub fn non_ascii_extent(bytes: &[u8]) -> Option<Range<usize>> {
    Some(first_non_ascii(bytes)?..bytes.iter().rposition(|byte| !byte.is_ascii())? + 1)
}

/// Appends about `limit` bytes of `bytes` to `out`: each non-ASCII word, with up to `context` bytes of ASCII words on
/// both sides. Long ASCII stretches cost the same in every reading, so they only waste the model's time.
pub fn condense(bytes: &[u8], context: usize, limit: usize, out: &mut Vec<u8>) {
    let full = out.len() + limit;
    let mut kept = 0;
    // No multi-byte encoding uses a byte below `30` within a character.
    let is_gap = |byte: &u8| *byte < 0x30;
    while let Some(found) = first_non_ascii(&bytes[kept..])
        .map(|distance| kept + distance)
        .filter(|_| out.len() < full)
    {
        let from = found.saturating_sub(context).max(kept);
        let floor = from.saturating_sub(24).max(kept);
        let start = bytes[floor..from]
            .iter()
            .rposition(is_gap)
            .map_or(floor, |gap| floor + gap);
        let to = bytes.len().min(found + context);
        let ceiling = bytes.len().min(to + limit);
        let end = bytes[to..ceiling]
            .iter()
            .position(is_gap)
            .map_or(ceiling, |gap| to + gap);
        out.extend_from_slice(&bytes[start..end]);
        kept = end;
    }
    out.push(b'\n');
}

/// Short sums in bytes are what the compiler turns into vector code.
#[inline]
pub fn count_where(text: &[u8], test: impl Fn(u8) -> bool) -> u64 {
    text.chunks(224)
        .map(|chunk| {
            u64::from(
                chunk
                    .iter()
                    .fold(0u8, |count, &byte| count + u8::from(test(byte))),
            )
        })
        .sum()
}

/// Whether `byte` ends a field in some usual kind of record.
pub fn ends_field(byte: u8) -> bool {
    b"\r\n\t,;|\"".contains(&byte)
}

/// How many NULs `bytes` start with. Sparse files make this worth doing a chunk at a time.
pub fn leading_nuls(bytes: &[u8]) -> usize {
    let chunks = bytes
        .as_chunks::<64>()
        .0
        .iter()
        .take_while(|chunk| **chunk == [0; 64])
        .count();
    64 * chunks
        + bytes[64 * chunks..]
            .iter()
            .take_while(|&&byte| byte == 0)
            .count()
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn condensing_keeps_whole_non_ascii_words() {
        let mut out = Vec::new();
        condense(
            "a long way to the café, and then a long way to Köln again".as_bytes(),
            0,
            100,
            &mut out,
        );
        assert_eq!(str::from_utf8(&out), Ok(" café Köln\n"));
    }
}
