//! An error message's meaning, in words.

use super::{COMMON, ErrorMessage, Fault};
use crate::decode::{Encoding, sequences, utf8};
use crate::explain::{Damage, guesses};
use crate::unicode::describe;
use crate::unicode::escape::hex;

impl ErrorMessage {
    /// What the error means, in a sentence or two.
    pub fn meaning(&self) -> String {
        if let Some(meaning) = self.meaning {
            return meaning.into();
        }
        let program = self.program;
        let bytes = hex(&self.bytes[..self.bytes.len().min(1)]);
        if let Some(sign) = self.sign() {
            return format!("{program} met {bytes}, which is probably {}.", sign.meaning);
        }
        match self.refused_as() {
            Some(encoding) if self.is_cut => format!("{program} read {encoding} that ends within a character: it was cut by bytes, or decoded in chunks."),
            Some(encoding) if self.is_legacy() => format!("{program} read the data as {encoding}, and it is not. {}", self.as_legacy()),
            Some(encoding) => format!("{program} read the data as {}, and it is probably UTF-8. {}", self.called(encoding), self.as_part_of_utf8()),
            None => self.about_its_character(),
        }
        .trim_end()
        .into()
    }

    fn called(&self, encoding: Encoding) -> String {
        if self.program == "Python" && encoding == Encoding::WINDOWS_1252 {
            "the system's code page, such as windows-1252".into()
        } else {
            encoding.to_string()
        }
    }

    fn as_legacy(&self) -> String {
        if self.damage() == Some(Damage::Cesu) {
            return "These bytes are half of a UTF-16 pair, written as UTF-8.".into();
        }
        let guess = guesses(&self.bytes)
            .into_iter()
            .next()
            .filter(|_| !self.follows_a_lead);
        let first = guess.and_then(|(encoding, _)| sequences(&self.bytes, encoding).next());
        match first.and_then(|first| Some((first, first.char()?))) {
            Some((first, c)) => format!(
                "{} is probably {}'s {c} ({}).",
                hex(first.bytes()),
                first.encoding,
                describe(c)
            ),
            None => "It is probably in a legacy encoding, such as windows-1252.".into(),
        }
    }

    /// The common characters of whose UTF-8 its first byte is a part.
    fn as_part_of_utf8(&self) -> String {
        if let Some(c) = self.first_character() {
            return format!(
                "{} is {c} ({}).",
                hex(c.to_string().as_bytes()),
                describe(c)
            );
        }
        let Some(&byte) = self.bytes.first() else {
            return String::new();
        };
        let role = if utf8::is_continuation(byte) {
            "continues"
        } else {
            "starts"
        };
        // Every continuation byte ends some letter of Latin-1.
        let letter = utf8::char_at(&[0xc3, byte], 0);
        let mut examples = COMMON
            .chars()
            .chain(letter)
            .filter(|c| c.to_string().as_bytes().contains(&byte));
        match examples.next() {
            Some(c) => format!(
                "There {byte:02x} {role} a character, such as {c} ({}).",
                hex(c.to_string().as_bytes())
            ),
            None => format!("There {byte:02x} {role} a character of several bytes."),
        }
    }

    fn about_its_character(&self) -> String {
        let program = self.program;
        let Some(c) = self.first_character() else {
            return match self.fault {
                Fault::Parse => {
                    format!("{program} stopped at a position that counts UTF-16 units, not bytes.")
                }
                _ => format!(
                    "{program} met a character that {} lacks.",
                    self.encoding
                        .map_or("the encoding".into(), |encoding| self.called(encoding))
                ),
            };
        };
        let what = format!("{c} ({})", describe(c));
        match self.damage() {
            Some(Damage::Bom) => format!("{program} met a byte order mark, and took it for text."),
            Some(Damage::LegacyAsUtf8) => format!(
                "{program} met U+FFFD, which a decoder wrote for bytes that were not UTF-8."
            ),
            Some(Damage::LegacyAsLegacy) => {
                let meant = String::from_utf8_lossy(&Encoding::WINDOWS_1252.decode(&[c as u8]))
                    .into_owned();
                format!(
                    "{program} met the control {}. It is probably windows-1252's {meant}, once read as Latin-1.",
                    crate::unicode::notation(c)
                )
            }
            Some(Damage::Emoji) => format!(
                "{what} is valid UTF-8 of four bytes, and {program}'s utf8 holds only three."
            ),
            None => format!("{program} met {what} where the syntax has no place for it."),
            Some(_) => {
                let place = self
                    .encoding
                    .map_or("the column's character set".into(), |encoding| {
                        self.called(encoding)
                    });
                format!(
                    "{what} is valid, but {program} had to write it in {place}, which lacks it."
                )
            }
        }
    }
}
