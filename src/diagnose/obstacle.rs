//! Sources that cannot be read as text: binary data, and UTF-16 that was garbled as a whole.

use super::cause::Cause;
use super::encoding::wide;
use crate::decode::{Encoding, sequences, utf8};
use crate::format::binary_format;
use crate::text::{has_noise, is_noise, is_noisy, kinds_of_noise};

/// How much of a source's start is looked at.
const SAMPLE: usize = 16 << 10;

/// The longest stretch of wide text in a source's `opening`, or why that is no text at all.
pub fn wide_or_obstacle(
    opening: &[u8],
    is_whole: bool,
) -> (Option<(usize, Encoding)>, Option<Cause>) {
    let stretches = wide::find(opening, wide::Expect::StartOfSource);
    let Some((longest, encoding)) = stretches.iter().max_by_key(|(range, _)| range.len()) else {
        return (None, obstacle(opening, opening, is_whole));
    };
    match obstacle(opening, &wide::narrow_parts(opening, &stretches), is_whole) {
        None => (Some((longest.start, *encoding)), None),
        obstacle => (None, obstacle),
    }
}

/// Why the source that starts with `head` cannot be read, if it cannot. `narrow` is that start less any UTF-16 or UTF-32.
fn obstacle(head: &[u8], narrow: &[u8], is_whole: bool) -> Option<Cause> {
    let narrow = &narrow[..narrow.len().min(SAMPLE)];
    let known =
        || infer::get(head).filter(|format| format.matcher_type() != infer::MatcherType::Text);
    // Some magic numbers are two letters, so a format counts only beside bytes that text does not have. These two
    // can start with a long stretch of ASCII.
    let has_noise = has_noise(narrow);
    let may_be_known = has_noise || head.starts_with(b"%PDF-") || head.starts_with(b"!<arch>\n");
    for (mark, wide) in [("ÿþ", Encoding::UTF_16LE), ("þÿ", Encoding::UTF_16BE)] {
        if head.starts_with(mark.as_bytes()) && head.contains(&0) {
            return Some(Cause::MisreadWide(wide));
        }
    }
    if let Some(format) = may_be_known.then(known).flatten() {
        return Some(Cause::Binary(Some(format.extension())));
    }
    let is_utf8 = utf8::valid_but_for_its_end(head);
    if (has_noise || !is_utf8 || narrow.len() < head.len())
        && let Some(format) = binary_format(head, is_whole)
    {
        return Some(Cause::Binary(Some(format)));
    }
    if has_binary_header(head) {
        return Some(Cause::Binary(None));
    }
    if !has_noise {
        return None;
    }
    let noise = narrow
        .iter()
        .filter(|&&byte| byte != 0 && is_noise(byte))
        .count();
    let filled = narrow.len() - bytecount::count(narrow, 0);
    let has_wide_parts = narrow.len() < head.len().min(SAMPLE);
    let is_very_noisy = kinds_of_noise(narrow) >= 5 && (noise * 40 > filled || has_wide_parts);
    // UTF-8 is evidence of text by itself, and stays as it is. Anything else would be transcoded, and must earn that.
    let is_binary = if utf8::valid_but_for_its_end(narrow) {
        is_very_noisy && narrow.contains(&0)
    } else {
        is_very_noisy || is_noisy(narrow) && !is_mostly_utf8(narrow)
    };
    is_binary.then_some(Cause::Binary(None))
}

fn is_mostly_utf8(bytes: &[u8]) -> bool {
    let mut valid = 0;
    let mut invalid = 0;
    for chunk in bytes.utf8_chunks() {
        valid += chunk
            .valid()
            .bytes()
            .filter(|byte| !byte.is_ascii())
            .count();
        invalid += chunk.invalid().len();
    }
    valid >= 3 * invalid
}

/// Whether `head` opens with small integers: controls of several kinds beside NULs, in units of any size. The rest of
/// such a file may be strings, or tables that pass for wide text.
fn has_binary_header(head: &[u8]) -> bool {
    let header = &head[..head.len().min(128)];
    if !header.contains(&0) || Encoding::from_bom(head).is_some() {
        return false;
    }
    let is_junk_in = |encoding: Encoding| {
        (0..encoding.unit()).all(|start| {
            let units = sequences(header.get(start..).unwrap_or_default(), encoding);
            units
                .filter(|unit| {
                    unit.char()
                        .is_none_or(|c| c.is_ascii() && is_noise(c as u8))
                })
                .count()
                >= 3
        })
    };
    kinds_of_noise(header) >= 3
        && wide::WIDE.into_iter().all(is_junk_in)
        && !utf8::valid_but_for_its_end(&head[..head.len().min(SAMPLE)])
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(bytes: &[u8]) -> Option<Cause> {
        obstacle(bytes, bytes, true)
    }

    #[test]
    fn what_is_not_text_is_named() {
        assert_eq!(
            of(b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"),
            Some(Cause::Binary(Some("png")))
        );
        let header = b"\xa7\r\r\n\0\0\0\0\xa4\x8c\x0fh\x01\0\xe3\0\0\0\0\0\0\0\0\x10\0\0\0\0\0\0\0";
        assert_eq!(
            of(&[header, "a long string ".repeat(500).as_bytes()].concat()),
            Some(Cause::Binary(None))
        );
        let mut random = fastrand::Rng::with_seed(7);
        assert_eq!(
            of(&std::iter::repeat_with(|| random.u8(..))
                .take(500)
                .collect::<Vec<_>>()),
            Some(Cause::Binary(None))
        );
    }

    #[test]
    fn text_is_not_mistaken_for_it() {
        for text in [&b"BMW f\xfcr alle"[..], b"a\0b\0\0\0\0", b"\x01a\x01b\n"] {
            assert_eq!(of(text), None, "{text:?}");
        }
    }
}
