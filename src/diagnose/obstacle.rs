//! Sources that cannot be read as text: binary data, and the encodings that are named but not decoded.

use base64::Engine;

use super::cause::Cause;
use super::encoding::wide;
use crate::decode::{Encoding, sequences, utf8};
use crate::format::binary_format;
use crate::model;
use crate::text::{has_noise, is_noise, is_noisy, kinds_of_noise};

/// How much of a source's start is looked at.
const SAMPLE: usize = 16 << 10;

/// Why the source that starts with `head` cannot be read, if it cannot. `narrow` is that start less any UTF-16 or UTF-32.
pub fn obstacle(head: &[u8], narrow: &[u8], is_whole: bool) -> Option<Cause> {
    let narrow = &narrow[..narrow.len().min(SAMPLE)];
    let known =
        || infer::get(head).filter(|format| format.matcher_type() != infer::MatcherType::Text);
    // Some magic numbers are two letters, so a format counts only beside bytes that text does not have. These two
    // can start with a long stretch of ASCII.
    let has_noise = has_noise(narrow);
    let may_be_known = has_noise || head.starts_with(b"%PDF-") || head.starts_with(b"!<arch>\n");
    if head.starts_with("ÿþ".as_bytes()) && head.contains(&0) || head.starts_with("þÿ\0".as_bytes())
    {
        return Some(Cause::Unsupported(
            "UTF-16 that was read as Latin-1 and saved",
        ));
    }
    if is_ebcdic(narrow) {
        return Some(Cause::Unsupported("EBCDIC"));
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
        return is_utf7(narrow).then_some(Cause::Unsupported("UTF-7"));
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

/// In EBCDIC the space is `40`, letters and digits lie in fixed runs above `80`, and `20` is a control.
fn is_ebcdic(bytes: &[u8]) -> bool {
    let share = |test: fn(u8) -> bool| {
        100 * bytes.iter().filter(|&&byte| test(byte)).count() / bytes.len().max(1)
    };
    let usual = |byte: u8| match byte {
        0x81..=0xa9 | 0xc1..=0xe9 => matches!(byte & 15, 1..=9) && byte & 0xf0 != 0xb0,
        _ => {
            matches!(byte, 0x05 | 0x0d | 0x15 | 0x25 | 0x40 | 0x4b..=0x50 | 0x5a..=0x61 | 0x6b..=0x6f | 0x7a..=0x7f | 0xf0..=0xf9)
        }
    };
    let may_be = bytes.len() >= 10 && !bytes.contains(&b' ') && !utf8::valid_but_for_its_end(bytes);
    may_be && share(usual) >= 90 && share(|byte| byte == 0x40) >= 3
}

/// UTF-7 is ASCII in which nearly every `+` starts base64 that spells plausible UTF-16.
fn is_utf7(bytes: &[u8]) -> bool {
    if bytes.starts_with(b"+/v8") || bytes.starts_with(b"+/v9") {
        return true;
    }
    let spells_text = |after: &[u8]| {
        let length = after
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"+/".contains(byte))
            .count();
        let units = base64::engine::general_purpose::STANDARD_NO_PAD
            .decode(&after[..length])
            .ok()?;
        let text = Encoding::UTF_16BE.decode(&units);
        let plausible = model::cost(&text) < 18.0 + 4.5 * units.len() as f32;
        (units.len() % 2 == 0
            && !text.is_ascii()
            && plausible
            && !matches!(after.get(length), Some(b'=' | b'_')))
        .then_some(length)
    };
    let mut at = 0;
    let mut shifts = 0;
    let mut others = 0;
    while others <= 2 + shifts / 4
        && let Some(plus) = memchr::memchr(b'+', &bytes[at..])
    {
        at += plus + 1;
        match spells_text(&bytes[at..]) {
            Some(length) => (at, shifts) = (at + length, shifts + 1),
            None => others += usize::from(bytes.get(at) != Some(&b'-')),
        }
    }
    shifts >= 2
        && others * 4 <= shifts
        && bytes.is_ascii()
        && bytes
            .windows(2)
            .any(|pair| pair[0].is_ascii_alphanumeric() && b"- \n".contains(&pair[1]))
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
        assert_eq!(
            of(b"Gr+APYA3w-e und Sch+APY-nheit\n"),
            Some(Cause::Unsupported("UTF-7"))
        );
        assert_eq!(
            of(b"\xc8\x85\x93\x93\x96\x6b\x40\xa6\x96\x99\x93\x84\x25"),
            Some(Cause::Unsupported("EBCDIC"))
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
        for text in [
            &b"BMW f\xfcr alle"[..],
            b"a\0b\0\0\0\0",
            b"i+AND+j+ALL x = a+b",
            b"Ctrl+Alt+Del or Ctrl+End",
            b"\x01a\x01b\n",
        ] {
            assert_eq!(of(text), None, "{text:?}");
        }
    }
}
