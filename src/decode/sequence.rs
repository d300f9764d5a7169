//! A sequence: a range of bytes with its character or its malformation, and the part that each bit plays.

use std::ops::Range;

use super::{ByteOrder, Encoding, Scheme};
use crate::unicode::names;

/// An old six-byte UTF-8 form, or a surrogate pair with two stray CRs.
pub const LONGEST_SEQUENCE: usize = 6;

/// The bytes of one character, or of one fault.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Sequence {
    /// Where its first byte lies, counted from 0.
    pub offset: u64,
    /// The encoding that it was read in.
    pub encoding: Encoding,
    /// What the bytes mean.
    pub value: Value,
    bytes: [u8; LONGEST_SEQUENCE],
    length: u8,
}

/// What a [`Sequence`] means.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// One character.
    Char(char),
    /// A letter and its accent, as four Big5 pairs give.
    Pair(char, char),
    /// An ISO-2022-JP escape, which switches the character set and spells nothing.
    Shift,
    /// No character.
    Malformed(Malformation),
}

/// Why a sequence is not a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Malformation {
    /// The rule that it breaks.
    pub kind: Malformed,
    /// The number that a complete sequence spells.
    pub spells: Option<u32>,
    /// The byte that cut a truncated sequence short, unless the input ended.
    pub followed_by: Option<u8>,
}

/// The ways for a sequence to be malformed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Malformed {
    /// A `10xxxxxx` byte with no lead.
    StrayContinuation,
    /// Fewer bytes than the first announces.
    Truncated,
    /// Complete, but a shorter form exists.
    Overlong,
    /// U+D800 to U+DFFF, outside a UTF-16 pair.
    Surrogate,
    /// Above U+10FFFF.
    TooLarge,
    /// Bytes that the encoding does not use.
    InvalidByte,
}

/// The part that a byte plays in its sequence.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A character by itself, or a byte of a UTF-16 or UTF-32 unit that is.
    Single,
    /// The first of several.
    Lead,
    /// One that follows a lead.
    Continuation,
    /// A byte of the first unit of a UTF-16 pair.
    HighSurrogate,
    /// A byte of the second unit of a UTF-16 pair.
    LowSurrogate,
    /// A byte of an ISO-2022-JP escape.
    Shift,
    /// A byte that has no part in the encoding.
    Invalid,
}

impl Malformed {
    /// The name used in JSON, such as `stray-continuation`.
    pub fn name(self) -> &'static str {
        [
            "stray-continuation",
            "truncated",
            "overlong",
            "surrogate",
            "too-large",
            "invalid-byte",
        ][self as usize]
    }

    pub(super) fn bare(self) -> Value {
        Value::Malformed(Malformation {
            kind: self,
            spells: None,
            followed_by: None,
        })
    }

    pub(super) fn spelling(self, code: u32) -> Value {
        Value::Malformed(Malformation {
            kind: self,
            spells: Some(code),
            followed_by: None,
        })
    }
}

impl Value {
    pub(super) fn truncated(followed_by: Option<&u8>) -> Self {
        Self::Malformed(Malformation {
            kind: Malformed::Truncated,
            spells: None,
            followed_by: followed_by.copied(),
        })
    }

    /// The character with this number, or the reason that there is none.
    #[inline]
    pub(super) fn scalar(code: u32) -> Self {
        match char::from_u32(code) {
            Some(c) => Self::Char(c),
            None if code > 0x10ffff => Malformed::TooLarge.spelling(code),
            None => Malformed::Surrogate.spelling(code),
        }
    }
}

impl Role {
    /// The name used in JSON, such as `high-surrogate`.
    pub fn name(self) -> &'static str {
        [
            "single",
            "lead",
            "continuation",
            "high-surrogate",
            "low-surrogate",
            "shift",
            "invalid",
        ][self as usize]
    }
}

/// A code unit, split into the bits that mark its role and the bits that carry the code point.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Unit {
    pub role: Role,
    pub value: u32,
    pub bits: usize,
    pub marker_bits: usize,
}

impl Unit {
    /// The marker and the payload, in binary.
    pub fn split(self) -> (String, String) {
        let mut marker = format!("{:01$b}", self.value, self.bits);
        let payload = marker.split_off(self.marker_bits);
        (marker, payload)
    }
}

impl Sequence {
    #[inline]
    pub(super) fn new(
        offset: u64,
        encoding: Encoding,
        input: &[u8],
        length: usize,
        value: Value,
    ) -> Self {
        let mut wide = [0; 8];
        match input.first_chunk() {
            Some(chunk) => wide = *chunk,
            None => wide[..length].copy_from_slice(&input[..length]),
        }
        // Bytes past the end are cleared, so that equal sequences compare equal.
        let [a, b, c, d, e, f, ..] =
            (u64::from_le_bytes(wide) & ((1 << (8 * length)) - 1)).to_le_bytes();
        Self {
            offset,
            encoding,
            value,
            bytes: [a, b, c, d, e, f],
            length: length as u8,
        }
    }

    /// Its bytes.
    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..usize::from(self.length)]
    }

    /// The offset after its last byte.
    #[inline]
    pub fn end(&self) -> u64 {
        self.offset + u64::from(self.length)
    }

    /// The offsets of its bytes.
    pub fn range(&self) -> Range<u64> {
        self.offset..self.end()
    }

    /// Its character, or the first of two.
    #[inline]
    pub fn char(&self) -> Option<char> {
        match self.value {
            Value::Char(c) | Value::Pair(c, _) => Some(c),
            _ => None,
        }
    }

    /// Its characters: none, one or two.
    pub fn chars(&self) -> impl Iterator<Item = char> + use<> {
        let second = if let Value::Pair(_, mark) = self.value {
            Some(mark)
        } else {
            None
        };
        self.char().into_iter().chain(second)
    }

    /// Why it is not a character, if it is malformed.
    #[inline]
    pub fn malformation(&self) -> Option<Malformation> {
        if let Value::Malformed(malformation) = self.value {
            Some(malformation)
        } else {
            None
        }
    }

    /// The Unicode name of its character, or what it is instead.
    pub fn name(&self) -> String {
        match self.value {
            Value::Char(c) => names::name(c),
            Value::Pair(letter, mark) => format!("{} + {}", names::name(letter), names::name(mark)),
            Value::Shift => "<character set switch>".into(),
            Value::Malformed(malformation) => format!("<malformed: {}>", malformation.kind.name()),
        }
    }

    /// How many U+FFFD a conforming decoder writes for it, by the maximal-subpart rule.
    pub fn replacements(&self) -> usize {
        match self.value {
            Value::Malformed(_) if self.encoding == Encoding::UTF_8 => {
                self.bytes().utf8_chunks().count()
            }
            Value::Malformed(_) => 1,
            _ => 0,
        }
    }

    /// The part that its byte number `index` plays.
    #[inline]
    pub fn role(&self, index: usize) -> Role {
        let kind = self.malformation().map(|malformation| malformation.kind);
        match (self.encoding.scheme(), kind) {
            (_, Some(Malformed::InvalidByte)) => Role::Invalid,
            (_, Some(Malformed::StrayContinuation)) => Role::Continuation,
            (Scheme::Utf16(_) | Scheme::Utf16StrayCr(_) | Scheme::Utf32(_), _) => {
                self.wide_role(index)
            }
            _ if self.value == Value::Shift => Role::Shift,
            _ if index > 0 => Role::Continuation,
            (_, None) if self.length == 1 => Role::Single,
            _ => Role::Lead,
        }
    }

    fn wide_role(&self, index: usize) -> Role {
        match self.value {
            _ if self.encoding.has_stray_cr() && self.bytes()[index..].starts_with(b"\r\n") => {
                Role::Invalid
            }
            Value::Char(c) if self.encoding.unit() == 4 || c <= '\u{ffff}' => Role::Single,
            Value::Char(_) if index < 2 => Role::HighSurrogate,
            Value::Char(_) => Role::LowSurrogate,
            Value::Malformed(Malformation {
                spells: Some(0xd800..=0xdbff),
                ..
            }) => Role::HighSurrogate,
            Value::Malformed(Malformation {
                spells: Some(0xdc00..=0xdfff),
                ..
            }) => Role::LowSurrogate,
            _ => Role::Invalid,
        }
    }

    /// Its code units, most significant bit first.
    pub(crate) fn units(&self) -> Vec<Unit> {
        let kept: Vec<usize> = (0..self.bytes().len())
            .filter(|&index| {
                !(self.encoding.has_stray_cr() && self.bytes()[index..].starts_with(b"\r\n"))
            })
            .collect();
        let little = matches!(
            self.encoding.scheme(),
            Scheme::Utf16(ByteOrder::Little)
                | Scheme::Utf16StrayCr(ByteOrder::Little)
                | Scheme::Utf32(ByteOrder::Little)
        );
        let unit = |indexes: &[usize]| {
            let push = |value: u32, &index: &usize| value << 8 | u32::from(self.bytes[index]);
            let value = if little {
                indexes.iter().rev().fold(0, push)
            } else {
                indexes.iter().fold(0, push)
            };
            let role = self.role(indexes[0]);
            let marker_bits = match role {
                Role::HighSurrogate | Role::LowSurrogate if indexes.len() == 2 => 6,
                Role::Invalid => 0,
                _ if self.encoding == Encoding::UTF_8 => (value as u8).leading_ones() as usize + 1,
                _ => 0,
            };
            Unit {
                role,
                value,
                bits: 8 * indexes.len(),
                marker_bits,
            }
        };
        kept.chunks(self.encoding.unit()).map(unit).collect()
    }
}
