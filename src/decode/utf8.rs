//! The annotating UTF-8 decoder. It cuts a fault as a person would describe it, not as a U+FFFD writer would.

use super::{Malformed, Value};

/// The least code point that needs this many bytes.
const LEAST: [u32; 7] = [0, 0, 0x80, 0x800, 0x1_0000, 0x20_0000, 0x400_0000];

#[inline]
pub fn is_continuation(byte: u8) -> bool {
    byte & 0xc0 == 0x80
}

/// The length and value of the sequence that starts `bytes`, which is not empty.
#[inline(always)]
pub fn first(bytes: &[u8]) -> (usize, Value) {
    let bits = |byte: u8| u32::from(byte & 0x3f);
    match *bytes {
        [byte @ ..0x80, ..] => (1, Value::Char(byte.into())),
        [lead @ 0xc2..=0xdf, last @ 0x80..=0xbf, ..] => {
            (2, Value::scalar(u32::from(lead & 0x1f) << 6 | bits(last)))
        }
        [
            lead @ 0xe1..=0xef,
            middle @ 0x80..=0xbf,
            last @ 0x80..=0xbf,
            ..,
        ] => (
            3,
            Value::scalar(u32::from(lead & 0x0f) << 12 | bits(middle) << 6 | bits(last)),
        ),
        [0xe0, middle @ 0xa0..=0xbf, last @ 0x80..=0xbf, ..] => {
            (3, Value::scalar(bits(middle) << 6 | bits(last)))
        }
        [
            0xf0,
            second @ 0x90..=0xbf,
            third @ 0x80..=0xbf,
            last @ 0x80..=0xbf,
            ..,
        ] => (
            4,
            Value::scalar(bits(second) << 12 | bits(third) << 6 | bits(last)),
        ),
        _ => any_other(bytes),
    }
}

fn any_other(bytes: &[u8]) -> (usize, Value) {
    let announced = bytes[0].leading_ones() as usize;
    match announced {
        1 => return (1, Malformed::StrayContinuation.bare()),
        7.. => return (1, Malformed::InvalidByte.bare()),
        _ => {}
    }
    let length = 1 + bytes[1..]
        .iter()
        .take(announced - 1)
        .take_while(|&&byte| is_continuation(byte))
        .count();
    if length < announced {
        return if announced > 4 {
            (1, Malformed::InvalidByte.bare())
        } else {
            (length, Value::truncated(bytes.get(length)))
        };
    }
    let payload = u32::from(bytes[0] & 0x7f >> announced);
    let code = bytes[1..length]
        .iter()
        .fold(payload, |code, byte| code << 6 | u32::from(byte & 0x3f));
    (
        length,
        if code < LEAST[length] {
            Malformed::Overlong.spelling(code)
        } else {
            Value::scalar(code)
        },
    )
}

/// The start of the sequence that holds byte `at`.
#[inline]
pub fn start_of(bytes: &[u8], at: usize) -> usize {
    if bytes.get(at).is_none_or(|&byte| !is_continuation(byte)) {
        return at;
    }
    let lead = (at.saturating_sub(5)..=at)
        .rev()
        .find(|&index| bytes.get(index).is_none_or(|&byte| !is_continuation(byte)));
    lead.filter(|&lead| lead < at && lead + first(&bytes[lead..]).0 > at)
        .unwrap_or(at)
}

/// The character that starts at `at`, if one does.
#[inline(always)]
pub fn char_at(bytes: &[u8], at: usize) -> Option<char> {
    match first(bytes.get(at..).filter(|rest| !rest.is_empty())?) {
        (_, Value::Char(c)) => Some(c),
        _ => None,
    }
}

/// The character that ends at `at`, if one does.
#[inline(always)]
pub fn char_before(bytes: &[u8], at: usize) -> Option<char> {
    let length = match bytes[..at] {
        [] => return None,
        [.., ascii @ ..0x80] => return Some(ascii.into()),
        [.., 0xc2..=0xdf, 0x80..=0xbf] => 2,
        [.., 0xe0..=0xef, 0x80..=0xbf, 0x80..=0xbf] => 3,
        [.., 0xf0..=0xf4, 0x80..=0xbf, 0x80..=0xbf, 0x80..=0xbf] => 4,
        _ => at - start_of(bytes, at - 1),
    };
    char_at(bytes, at - length)
}

/// The characters from `at` on, up to the first fault.
#[inline]
pub fn chars_from(bytes: &[u8], at: usize) -> impl Iterator<Item = char> + Clone {
    Chars::<true> { bytes, at }
}

/// The characters before `at`, nearest first, up to the first fault.
#[inline]
pub fn chars_before(bytes: &[u8], at: usize) -> impl Iterator<Item = char> + Clone {
    Chars::<false> { bytes, at }
}

/// A closure would do, but the rules spend their time here, and that is not inlined.
#[derive(Clone)]
struct Chars<'a, const IS_ONWARD: bool> {
    bytes: &'a [u8],
    at: usize,
}

impl<const IS_ONWARD: bool> Iterator for Chars<'_, IS_ONWARD> {
    type Item = char;

    #[inline(always)]
    fn next(&mut self) -> Option<char> {
        if IS_ONWARD {
            char_at(self.bytes, self.at).inspect(|c| self.at += c.len_utf8())
        } else {
            char_before(self.bytes, self.at)
                .inspect(|c| self.at = self.at.saturating_sub(c.len_utf8()))
        }
    }
}

/// The number of sequences in `bytes`, which is what a column counts.
pub fn count(mut bytes: &[u8]) -> usize {
    let mut total = 0;
    while !bytes.is_empty() {
        let valid = encoding_rs::Encoding::utf8_valid_up_to(bytes);
        let fault = if valid < bytes.len() {
            first(&bytes[valid..]).0
        } else {
            0
        };
        total += bytecount::num_chars(&bytes[..valid]) + usize::from(fault > 0);
        bytes = &bytes[valid + fault..];
    }
    total
}

/// `bytes` as text if they are valid: `str::from_utf8`, at vector speed.
pub fn as_text(bytes: &[u8]) -> Option<&str> {
    match encoding_rs::UTF_8.decode_without_bom_handling_and_without_replacement(bytes)? {
        std::borrow::Cow::Borrowed(text) => Some(text),
        std::borrow::Cow::Owned(_) => str::from_utf8(bytes).ok(),
    }
}

/// Whether `bytes` are valid, or would be had they not been cut from a longer text.
pub fn valid_but_for_its_end(bytes: &[u8]) -> bool {
    let rest = &bytes[encoding_rs::Encoding::utf8_valid_up_to(bytes)..];
    rest.is_empty() || first(rest).1 == Value::truncated(None)
}

/// The character of a CESU-8 surrogate pair at the start of `bytes`.
pub fn surrogate_pair(bytes: &[u8]) -> Option<char> {
    let half = |bytes: &[u8]| match bytes {
        [0xed, ..] => match first(bytes).1 {
            Value::Malformed(fault) if fault.kind == Malformed::Surrogate => {
                fault.spells.map(|unit| unit as u16)
            }
            _ => None,
        },
        _ => None,
    };
    char::decode_utf16([half(bytes)?, half(bytes.get(3..)?)?])
        .next()?
        .ok()
}
