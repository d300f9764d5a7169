//! Small ways to walk decoded text, which is UTF-8 that may be malformed.

mod align;
mod ending;
mod forms;
mod noise;

use std::ops::Range;

pub use align::align;
pub use ending::{Ending, Endings};
pub use forms::{Forms, decomposed_at, first_composed};
pub use noise::{has_noise, is_amid_binary, is_noise, is_noisy, kinds_of_noise, leading_nuls};

pub fn without_bom(text: &[u8]) -> &[u8] {
    text.trim_prefix(b"\xef\xbb\xbf")
}

/// Each line without its ending, and where it starts.
pub fn lines(text: &[u8]) -> impl Iterator<Item = (usize, &[u8])> {
    let mut next = 0;
    std::iter::from_fn(move || {
        let start = next;
        if start >= text.len() {
            return None;
        }
        let end = line_end(text, start);
        next = end
            + if text[end..].starts_with(b"\r\n") {
                2
            } else {
                1
            };
        Some((start, &text[start..end]))
    })
}

/// The lines, trimmed, that are not blank and do not start with one of the bytes of `comments`.
pub fn statements<'a>(text: &'a [u8], comments: &'a [u8]) -> impl Iterator<Item = &'a [u8]> {
    let trimmed = lines(text).map(|(_, line)| line.trim_ascii());
    trimmed.filter(|line| line.first().is_some_and(|first| !comments.contains(first)))
}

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
    let is_gap = |byte: &u8| crate::decode::stands_alone(*byte);
    while out.len() < full
        && let Some(distance) = first_non_ascii(&bytes[kept..])
    {
        let found = kept + distance;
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

/// The one of `known` that `word` is, or is a slip for.
pub fn nearest_word<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let word = word.to_lowercase();
    let distances = known
        .into_iter()
        .map(|known| (strsim::damerau_levenshtein(&word, known), known));
    distances
        .filter(|(distance, known)| 4 * distance <= known.len())
        .min()
        .map(|(_, known)| known)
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
