//! A malformation in a plain sentence: which rule, which byte, what was expected, what it would have spelt.

use super::{Encoding, Malformation, Malformed, Sequence};
use crate::unicode::escape::hex;
use crate::unicode::{describe, notation};

impl Sequence {
    /// Why it is malformed, in a sentence; `None` if it is not.
    pub fn explanation(&self) -> Option<String> {
        let Malformation {
            kind,
            spells,
            followed_by,
        } = self.malformation()?;
        let bytes = hex(self.bytes());
        let encoding = self.encoding;
        let code = spells.unwrap_or_default();
        Some(match kind {
            Malformed::StrayContinuation => {
                format!("{bytes} is a continuation byte, but no lead byte announces it")
            }
            Malformed::Truncated if encoding == Encoding::UTF_8 => {
                self.explain_cut_utf8(followed_by)
            }
            Malformed::Truncated if encoding.is_wide() => {
                format!(
                    "{bytes} is only part of a {}-byte {encoding} unit",
                    encoding.unit()
                )
            }
            Malformed::Truncated => {
                format!("{bytes} starts a {encoding} character, but the rest is missing")
            }
            Malformed::Overlong => match char::from_u32(code) {
                Some(c) => format!(
                    "{bytes} is an overlong form of {}; UTF-8 allows only the shortest, {}",
                    describe(c),
                    hex(c.to_string().as_bytes())
                ),
                None => format!(
                    "{bytes} is an overlong form of {}, which is no character either",
                    notation(code)
                ),
            },
            Malformed::Surrogate => {
                let (half, missing) = if code < 0xdc00 {
                    ("high", "no low one after it")
                } else {
                    ("low", "no high one before it")
                };
                match encoding.unit() {
                    2 => format!(
                        "{bytes} is the {half} surrogate {}, with {missing}",
                        notation(code)
                    ),
                    _ => format!(
                        "{bytes} spells {}, a {half} surrogate, which only UTF-16 may hold",
                        notation(code)
                    ),
                }
            }
            Malformed::TooLarge => {
                format!("{bytes} spells {code:#X}, but the last code point is U+10FFFF")
            }
            Malformed::InvalidByte if encoding == Encoding::UTF_8 => {
                format!("{bytes} never appears in UTF-8")
            }
            Malformed::InvalidByte => format!("{bytes} is not a character in {encoding}"),
        })
    }

    fn explain_cut_utf8(&self, followed_by: Option<u8>) -> String {
        let lead = self.bytes()[0];
        let length = self.bytes().len();
        let start = format!("{lead:02x} announces {} bytes", lead.leading_ones());
        match followed_by {
            Some(byte) => format!(
                "{start}, but byte {} is {byte:02x}, not a continuation (80 to bf)",
                length + 1
            ),
            None => format!("{start}, but the text ends after {length}"),
        }
    }
}
