//! What a program's error says about some bytes, and what those probably are.

mod meaning;
#[cfg(test)]
mod tests;

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;

use super::{Damage, Layer, Peel, guesses};
use crate::decode::{Encoding, utf8};
use crate::unicode::escape::{Syntax, parse_hex};
use crate::wrapper::{Content, read_bytes_literal};

/// Characters whose UTF-8 shows what a byte may be part of.
const COMMON: &str = "\u{feff}\u{a0}£éüñ’”“–…łšışасяαאا中のア한😀";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Fault {
    Read,
    Store,
    Write,
    Parse,
}

/// What a position counts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize)]
pub enum Unit {
    #[default]
    #[serde(rename = "bytes")]
    Bytes,
    #[serde(rename = "utf-16")]
    Utf16,
}

impl Unit {
    /// What a position counts that is not an offset, in words.
    pub fn counts(self) -> &'static str {
        match self {
            Self::Bytes => "from the start of a buffer, a line or a field",
            Self::Utf16 => "UTF-16 units",
        }
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Form {
    program: String,
    marker: String,
    pattern: String,
    fault: Fault,
    #[serde(default)]
    unit: Unit,
    #[serde(default)]
    follows: bool,
    encoding: Option<String>,
    meaning: Option<String>,
    damage: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Sign {
    bytes: Vec<u8>,
    position: Option<u64>,
    meaning: String,
    damage: Option<String>,
}

#[derive(Deserialize)]
struct Table {
    message: Vec<Form>,
    sign: Vec<Sign>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../../../assets/messages.toml"))
        .expect("the messages are well formed")
});

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ErrorMessage {
    pub program: &'static str,
    fault: Fault,
    /// What the program read the bytes as, or could not write them in. `None` if it does not say.
    encoding: Option<Encoding>,
    /// The bytes that it names, from the first that it refused. A character is here in UTF-8.
    pub bytes: Vec<u8>,
    /// Those bytes come after a lead byte that they do not continue.
    pub follows_a_lead: bool,
    pub position: Option<(u64, Unit)>,
    pub line: Option<u64>,
    /// The data ended within a character.
    is_cut: bool,
    /// What its form says of it, where the bytes have nothing to add.
    meaning: Option<&'static str>,
    damage: Option<Damage>,
}

/// The encoding that a program calls `name`. Python's `charmap` is any Windows page.
fn encoding_called(name: &str) -> Option<Encoding> {
    match name {
        "ASCII-8BIT" | "BINARY" | "SQL_ASCII" => Some(Encoding::ASCII),
        "charmap" => Some(Encoding::WINDOWS_1252),
        "utf8mb3" => Some(Encoding::UTF_8),
        _ => name.parse().ok(),
    }
}

/// The bytes of a character as messages spell it. Python's lone surrogates stand for single bytes.
fn character(spelt: &str) -> Option<Vec<u8>> {
    if let Some(byte) = spelt.strip_prefix("\\udc") {
        return parse_hex(byte).ok();
    }
    let numbered = match spelt.strip_prefix("U+") {
        Some(digits) => u32::from_str_radix(digits, 16).ok(),
        None => spelt.parse().ok().filter(|&code| code > 0xff),
    };
    let c = match spelt {
        "BOM" => '\u{feff}',
        _ => numbered
            .and_then(char::from_u32)
            .or(spelt.parse().ok())
            .or_else(|| Some(Syntax::Python.read_char(spelt.as_bytes())?.0))?,
    };
    Some(c.to_string().into())
}

fn starts_a_common_character(byte: &u8) -> bool {
    COMMON.chars().any(|c| c.to_string().as_bytes()[0] == *byte)
}

/// The number after the last ` line ` or `line: `, as in Postgres's context and in Jackson's location.
fn line_in(text: &str) -> Option<u64> {
    let (_, rest) = text.rsplit_once(" line")?;
    let rest = rest.trim_start_matches([':', ' ']);
    rest[..rest
        .find(|c: char| !c.is_ascii_digit())
        .unwrap_or(rest.len())]
        .parse()
        .ok()
}

impl ErrorMessage {
    /// The error that `text` holds, perhaps at the end of a traceback.
    pub fn parse(text: &str) -> Option<Self> {
        // Ruby and JSON logs escape the message once more.
        let text = &text.replace(r"\\", r"\").replace("\\\"", "\"");
        let mut forms = TABLE
            .message
            .iter()
            .filter(|form| text.contains(&form.marker));
        forms.find_map(|form| {
            let pattern = Regex::new(
                &form
                    .pattern
                    .replace(r"\w", "[[:word:]]")
                    .replace(r"\d", "[0-9]"),
            )
            .expect("each pattern is well formed");
            let captures = pattern.captures(text)?;
            Some(Self::of(
                form,
                &captures,
                &text[captures.get_match().end()..],
            ))
        })
    }

    /// `rest` is what follows the part that was matched.
    fn of(form: &'static Form, captures: &Captures, rest: &str) -> Self {
        let part = |name: &str| captures.name(name).map(|found| found.as_str());
        let position: Option<u64> = part("position").and_then(|digits| digits.parse().ok());
        let mut bytes = part("bytes")
            .and_then(|digits| parse_hex(digits).ok())
            .or(part("character").and_then(character))
            .unwrap_or_default();
        for escaped in [part("escaped"), part("next")].into_iter().flatten() {
            bytes.extend(read_bytes_literal(escaped));
        }
        // An exception's repr holds all the bytes that were read.
        if let (Some(_), Some(position)) = (part("escaped"), position) {
            bytes = bytes.into_iter().skip(position as usize).take(8).collect();
        }
        let name = part("encoding")
            .or(part("from"))
            .or(form.encoding.as_deref());
        let is_invalid = !utf8::valid_but_for_its_end(&bytes) || utf8::char_at(&bytes, 0).is_none();
        let is_really_read =
            matches!(form.fault, Fault::Store | Fault::Write) && !bytes.is_empty() && is_invalid;
        // A legacy letter at the very end looks like a cut too.
        let is_cut = rest.contains("unexpected end of data")
            && bytes.first().is_none_or(starts_a_common_character);
        // Only a traceback's own lines come before the message, and JSON's line is that of the string.
        let line = line_in(rest).filter(|_| form.unit == Unit::Bytes);
        Self {
            program: &form.program,
            fault: if is_really_read {
                Fault::Read
            } else {
                form.fault
            },
            encoding: name.filter(|_| !is_really_read).and_then(encoding_called),
            bytes,
            follows_a_lead: form.follows,
            position: position.map(|position| (position, form.unit)),
            line,
            is_cut,
            meaning: form.meaning.as_deref(),
            damage: form.damage.as_deref().and_then(Damage::named),
        }
    }

    /// The encoding in which the program found its bytes malformed, if that is what it found.
    pub fn refused_as(&self) -> Option<Encoding> {
        (self.fault == Fault::Read).then(|| self.encoding.unwrap_or(Encoding::UTF_8))
    }

    /// The offset that it names, if it names nothing else.
    pub fn bare_offset(&self) -> Option<u64> {
        let (position, unit) = self.position?;
        (self.fault == Fault::Parse && unit == Unit::Bytes).then_some(position)
    }

    /// The encoding that lacks its character, if that is what the program found.
    pub fn lacking_in(&self) -> Option<Encoding> {
        self.encoding
            .filter(|_| matches!(self.fault, Fault::Store | Fault::Write))
    }

    fn sign(&self) -> Option<&'static Sign> {
        let first = self
            .bytes
            .first()
            .filter(|_| self.fault == Fault::Read && !self.follows_a_lead)?;
        // With no position, a byte order mark is known by its second byte.
        let position = self
            .position
            .map(|(position, _)| position)
            .or(Encoding::from_bom(&self.bytes).map(|_| 0));
        TABLE.sign.iter().find(|sign| {
            sign.bytes.contains(first) && sign.position.is_none_or(|at| Some(at) == position)
        })
    }

    /// Whether its byte is the sign of a format that is not text.
    pub fn is_about_packed_data(&self) -> bool {
        self.sign().is_some_and(|sign| sign.damage.is_none())
    }

    /// Whether the bytes were refused, and are no UTF-8 either. ASCII stops at a character's first byte.
    fn is_legacy(&self) -> bool {
        match self.refused_as() {
            Some(Encoding::UTF_8) => true,
            Some(Encoding::ASCII) => {
                self.first_character().is_none()
                    && self
                        .bytes
                        .first()
                        .is_some_and(|byte| !starts_a_common_character(byte))
            }
            _ => false,
        }
    }

    fn first_character(&self) -> Option<char> {
        utf8::char_at(&self.bytes, 0)
    }

    /// The layers from the message to each text that its bytes may be, the likeliest first.
    pub fn accounts(&self) -> Vec<Vec<Layer>> {
        if self.bytes.is_empty() {
            return Vec::new();
        }
        let quote = Layer::new(Peel::Quote, Content::Bytes(self.bytes.clone()));
        let valid = self
            .bytes
            .utf8_chunks()
            .next()
            .map_or("", |chunk| chunk.valid());
        let readings = match self.refused_as() {
            _ if self.sign().is_some() || self.follows_a_lead => Vec::new(),
            Some(Encoding::UTF_8) if self.is_cut => Vec::new(),
            _ if self.is_legacy() => guesses(&self.bytes),
            _ if valid.is_empty() => Vec::new(),
            _ => vec![(Encoding::UTF_8, valid.into())],
        };
        if readings.is_empty() {
            return vec![vec![quote]];
        }
        let account = |(encoding, text)| {
            vec![
                quote.clone(),
                Layer::new(Peel::Decode(encoding), Content::Text(text)),
            ]
        };
        readings.into_iter().map(account).collect()
    }

    pub fn damage(&self) -> Option<Damage> {
        if self.meaning.is_some() {
            return self.damage;
        }
        if let Some(sign) = self.sign() {
            return sign.damage.as_deref().and_then(Damage::named);
        }
        Some(match (self.refused_as(), self.first_character()) {
            (Some(_), _) if self.is_cut => Damage::Cut,
            (Some(Encoding::UTF_8), _)
                if self.bytes.starts_with(b"\xed")
                    && matches!(self.bytes.get(1), Some(0xa0..=0xbf)) =>
            {
                Damage::Cesu
            }
            _ if self.is_legacy() => Damage::Legacy,
            (Some(encoding), _) => Damage::of_utf8_as(encoding),
            (None, Some('\u{feff}')) => Damage::Bom,
            (None, Some('\u{fffd}')) => Damage::LegacyAsUtf8,
            (None, Some('\u{80}'..='\u{9f}')) => Damage::LegacyAsLegacy,
            (None, _) if self.fault == Fault::Parse => return None,
            (None, Some('\u{10000}'..))
                if self.fault == Fault::Store && self.encoding.is_none() =>
            {
                Damage::Emoji
            }
            (None, _) => Damage::Unencodable,
        })
    }
}
