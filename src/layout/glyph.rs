//! The one or two cells that stand for a sequence.

use unicode_width::UnicodeWidthStr;

use crate::decode::{Sequence, Value};
use crate::unicode::properties::is_mark;
use crate::unicode::safe::{SEAT, control_picture, is_hidden};

/// Each code point stands alone here, a mark on its seat, so that no terminal can join two and shift a column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Glyph {
    /// UTF-8, padded with NULs.
    pub bytes: [u8; 8],
    pub length: u8,
    pub width: u8,
}

impl Glyph {
    /// For a cell that the glyph before it already covers.
    pub const COVERED: Self = Self {
        bytes: [0; 8],
        length: 0,
        width: 0,
    };
    /// For the later bytes of a sequence.
    pub const FILLER: Self = Self {
        bytes: *b"\xc2\xb7\0\0\0\0\0\0",
        length: 2,
        width: 1,
    };
    pub const MALFORMED: &str = "✗";
    pub const HIDDEN: &str = "▯";

    pub fn of(sequence: &Sequence) -> Self {
        match sequence.value {
            Value::Char(c) | Value::Pair(c, _) => Self::of_char(c),
            Value::Shift => Self::new("⇄"),
            Value::Malformed(_) => Self::new(Self::MALFORMED),
        }
    }

    pub fn of_char(c: char) -> Self {
        let mut buffer = [0; 4];
        let alone = &*control_picture(c).unwrap_or(c).encode_utf8(&mut buffer);
        match alone.width() {
            _ if c.is_ascii() => Self::new(alone),
            _ if c.is_whitespace() && !c.is_control() => Self::new("␣"),
            _ if is_hidden(c) => Self::new(Self::HIDDEN),
            1 | 2 if !is_mark(c) => Self::new(alone),
            _ => Some(Self::new(&format!("{SEAT}{c}")))
                .filter(|seated| seated.width <= 2)
                .unwrap_or(Self::new(&SEAT.to_string())),
        }
    }

    fn new(text: &str) -> Self {
        let mut bytes = [0; 8];
        bytes[..text.len()].copy_from_slice(text.as_bytes());
        Self {
            bytes,
            length: text.len() as u8,
            width: text.width().max(1) as u8,
        }
    }

    pub fn as_str(&self) -> &str {
        str::from_utf8(&self.bytes[..self.length.into()]).unwrap_or_default()
    }
}
