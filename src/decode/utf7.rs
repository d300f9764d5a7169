//! UTF-7, by RFC 2152: ASCII, with stretches of UTF-16 in base64 between `+` and `-`.
//!
//! A digit can hold bits of two characters. It belongs to the sequence of the first.

use super::{Malformed, Value};

const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

/// Bits that are waiting to fill a unit or a digit.
#[derive(Clone, Copy, Debug, Default)]
pub struct Bits {
    value: u32,
    count: u32,
}

impl Bits {
    fn push(&mut self, value: u32, count: u32) {
        self.value = self.value << count | value;
        self.count += count;
    }

    fn take(&mut self, count: u32) -> Option<u32> {
        self.count = self.count.checked_sub(count)?;
        let taken = self.value >> self.count;
        self.value &= (1 << self.count) - 1;
        Some(taken)
    }
}

fn digit(byte: Option<&u8>) -> Option<u32> {
    Some(memchr::memchr(*byte?, DIGITS)? as u32)
}

/// Whether `byte` means itself wherever it stands.
pub fn ends_base64(byte: u8) -> bool {
    byte != b'-' && digit(Some(&byte)).is_none()
}

/// The first sequence of `bytes`. `base64` is `None` outside such a stretch.
pub fn first(bytes: &[u8], base64: &mut Option<Bits>) -> (usize, Value) {
    let starts_with_digit = |bytes: &[u8]| digit(bytes.first()).is_some();
    match (base64.take(), bytes) {
        (Some(bits), _) if starts_with_digit(bytes) => first_in_base64(bytes, base64.insert(bits)),
        (Some(_), [b'-', ..]) => (1, Value::Shift),
        (_, [b'+', b'-', ..]) => (2, Value::Char('+')),
        (_, [b'+', rest @ ..]) if starts_with_digit(rest) => {
            *base64 = Some(Bits::default());
            (1, Value::Shift)
        }
        (_, [b'+' | 0x80.., ..]) => (1, Malformed::InvalidByte.bare()),
        _ => (1, Value::Char(bytes[0].into())),
    }
}

fn first_in_base64(bytes: &[u8], bits: &mut Bits) -> (usize, Value) {
    let mut length = 0;
    let units = std::iter::from_fn(|| {
        while bits.count < 16 {
            bits.push(digit(bytes.get(length))?, 6);
            length += 1;
        }
        Some(bits.take(16)? as u16)
    });
    let decoded = char::decode_utf16(units).next();
    let ends_badly = digit(bytes.get(length)).is_none() && bits.value != 0;
    match decoded {
        Some(Ok(c)) if !ends_badly => (length, Value::Char(c)),
        Some(_) => (length, Malformed::InvalidByte.bare()),
        None => (length, Value::truncated(None)),
    }
}

pub fn encode(mut text: &str, out: &mut Vec<u8>) {
    let is_direct = |c: char| matches!(c, '\t' | '\n' | '\r' | ' '..='[' | ']'..='}');
    while let Some(first) = text.chars().next() {
        if is_direct(first) {
            out.push(first as u8);
            out.extend((first == '+').then_some(b'-'));
            text = &text[1..];
            continue;
        }
        let stretch;
        (stretch, text) = text.split_at(text.find(is_direct).unwrap_or(text.len()));
        let mut bits = Bits::default();
        out.push(b'+');
        for unit in stretch.encode_utf16() {
            bits.push(unit.into(), 16);
            out.extend(std::iter::from_fn(|| bits.take(6)).map(|digit| DIGITS[digit as usize]));
        }
        bits.push(0, 5);
        out.extend(bits.take(6).map(|digit| DIGITS[digit as usize]));
        out.push(b'-');
    }
}

#[cfg(test)]
mod tests {
    use crate::decode::Encoding;

    #[test]
    fn the_examples_of_the_standard_are_read() {
        for (bytes, text) in [
            ("A+ImIDkQ.", "A≢Α."),
            ("Hi Mom -+Jjo--!", "Hi Mom -☺-!"),
            ("+ZeVnLIqe-", "日本語"),
            ("Item 3 is +AKM-1 +- +2D3cBA-", "Item 3 is £1 + 🐄"),
        ] {
            assert_eq!(Encoding::UTF_7.decode(bytes.as_bytes()), text.as_bytes());
            let written = Encoding::UTF_7.encode(text).unwrap();
            assert_eq!(Encoding::UTF_7.decode(&written), text.as_bytes());
        }
    }

    #[test]
    fn an_ordinary_plus_is_malformed() {
        for text in ["1e+308;", "Ctrl+Alt", "a + b", "+49 30"] {
            assert!(
                String::from_utf8(Encoding::UTF_7.decode(text.as_bytes())).is_err(),
                "{text}"
            );
        }
    }
}
