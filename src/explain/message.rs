//! What a program's error says about some bytes, and what those probably are.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use serde::Deserialize;

use super::{Damage, Layer, Peel};
use crate::decode::{Encoding, sequences, utf8};
use crate::diagnose::search::Page;
use crate::model::{self, Score};
use crate::unicode::describe;
use crate::unicode::escape::{Syntax, hex, parse_hex};
use crate::wrapper::{Content, read_bytes_literal};

/// Characters whose UTF-8 shows what a byte may be part of.
const COMMON: &str = "\u{feff}\u{a0}£éüñ’”“–…łšışасяαאا中のア한😀";
const MOST_GUESSES: usize = 3;
const RARE_SIGN: model::Bits = 8.0;
const CUT_CHARACTER: model::Bits = 8.0;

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
    toml::from_str(include_str!("../../assets/messages.toml"))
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

/// The texts that a few bytes from the midst of a text that is not UTF-8 may be, the likeliest first.
pub fn guesses(bytes: &[u8]) -> Vec<(Encoding, String)> {
    let mut ranked: Vec<(model::Bits, Encoding, String)> = Vec::new();
    let is_one_letter = bytes.iter().filter(|byte| !byte.is_ascii()).count() == 1;
    for page in Page::all().filter(|page| !is_one_letter || !page.is_multi_byte()) {
        let text = page.encoding().decode(bytes);
        // The message may cut the last character.
        let Some(whole) = text
            .utf8_chunks()
            .next()
            .filter(|chunk| chunk.valid().len() + 1 >= text.len())
        else {
            continue;
        };
        let text = whole.valid();
        if text.is_ascii() || text.contains(|c| ('\u{80}'..'\u{a0}').contains(&c)) {
            continue;
        }
        // One letter says nothing of its language, and the model would take it for a word.
        let cost = if is_one_letter {
            if page == Page::WESTERN || text.contains(|c: char| c.is_alphabetic() && !c.is_ascii())
            {
                0.0
            } else {
                RARE_SIGN
            }
        } else {
            Score::of(text.as_bytes()).best(page.languages()).0
        };
        let cut = if whole.invalid().is_empty() {
            0.0
        } else {
            CUT_CHARACTER
        };
        ranked.push((page.prior() + cost + cut, page.encoding(), text.into()));
    }
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut distinct: Vec<(Encoding, String)> = Vec::new();
    for (_, encoding, text) in ranked {
        if distinct.len() < MOST_GUESSES && distinct.iter().all(|(_, known)| *known != text) {
            distinct.push((encoding, text));
        }
    }
    distinct
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_usual_error_is_read() {
        for (message, meaning) in [
            (
                "UnicodeDecodeError: 'utf-8' codec can't decode byte 0x92 in position 5: invalid start byte",
                "92 is probably windows-1252's ’",
            ),
            (
                "'utf-8' codec can't decode byte 0xff in position 0: invalid start byte",
                "the text is UTF-16",
            ),
            (
                "'utf-8' codec can't decode byte 0xff in position 9: invalid start byte",
                "windows-1252's ÿ",
            ),
            (
                "'utf-8' codec can't decode byte 0x8b in position 1: invalid start byte",
                "gzip",
            ),
            (
                "'utf-8' codec can't decode bytes in position 4094-4095: unexpected end of data",
                "cut by bytes",
            ),
            (
                "'charmap' codec can't decode byte 0x9d in position 20: character maps to <undefined>",
                "such as ” (e2 80 9d)",
            ),
            (
                "'ascii' codec can't decode byte 0xc3 in position 3: ordinal not in range(128)",
                "such as é (c3 a9)",
            ),
            (
                r"UnicodeDecodeError('utf-8', b'caf\xe9 au', 3, 4, 'invalid continuation byte')",
                "windows-1252's é",
            ),
            (
                r"'latin-1' codec can't encode character '\u2019' in position 3: ordinal not in range(256)",
                "in ISO-8859-1, which lacks it",
            ),
            (
                r"'utf-8' codec can't encode character '\udce9' in position 3: surrogates not allowed",
                "windows-1252's é",
            ),
            (
                r"SyntaxError: Non-UTF-8 code starting with '\xe9' in file a.py on line 3",
                "windows-1252's é",
            ),
            (
                r#"ERROR:  invalid byte sequence for encoding "UTF8": 0xe9 0x20 0x61"#,
                "e9 is probably windows-1252's é",
            ),
            (
                r#"ERROR:  invalid byte sequence for encoding "UTF8": 0xef 0xf0 0xe8"#,
                "windows-1251's п",
            ),
            (
                r#"ERROR:  invalid byte sequence for encoding "UTF8": 0x00"#,
                "UTF-16",
            ),
            (
                r#"character with byte sequence 0xc2 0x92 in encoding "UTF8" has no equivalent in encoding "WIN1252""#,
                "windows-1252's ’, once read as Latin-1",
            ),
            (
                r#"character with byte sequence 0x9d in encoding "WIN1252" has no equivalent in encoding "UTF8""#,
                "probably UTF-8",
            ),
            (
                r"ERROR 1366 (HY000): Incorrect string value: '\xF0\x9F\x98\x80\xF0\x9F...' for column 'a' at row 1",
                "holds only three",
            ),
            (
                r"Incorrect string value: '\xFCller' for column 'name' at row 2",
                "windows-1252's ü",
            ),
            (
                r"Incorrect string value: '\xC5\x82' for column 'name' at row 2",
                "ł",
            ),
            (
                "'ascii' codec can't decode byte 0x92 in position 3",
                "windows-1252's ’",
            ),
            (
                r#"-e:1:in `encode': "\\xE9" from ASCII-8BIT to UTF-8"#,
                "windows-1252's é",
            ),
            (
                r"'utf-8' codec can't encode character '\ud83d' in position 0: surrogates not allowed",
                "half of a UTF-16 pair",
            ),
            (
                "'utf-8' codec can't decode byte 0xe9 in position 3: unexpected end of data",
                "windows-1252's é",
            ),
            (
                "'gbk' codec can't decode byte 0xbd in position 8: incomplete multibyte sequence",
                "probably UTF-8",
            ),
            (
                "incompatible character encodings: ASCII-8BIT and UTF-8",
                "raw bytes",
            ),
            (
                "ERROR 1300 (HY000): Invalid utf8mb4 character string: 'E92061'",
                "windows-1252's é",
            ),
            (
                "java.nio.charset.MalformedInputException: Input length = 1",
                "Java read the data as UTF-8",
            ),
            (
                "JsonParseException: Invalid UTF-8 start byte 0xa0",
                "NO-BREAK SPACE",
            ),
            (
                "JsonParseException: Invalid UTF-8 middle byte 0x20",
                "legacy encoding",
            ),
            (
                "A.java:1: error: unmappable character (0x92) for encoding UTF-8",
                "’",
            ),
            (
                "TypeError [ERR_ENCODING_INVALID_ENCODED_DATA]: The encoded data was not valid for encoding utf-8",
                "Node read",
            ),
            (
                "SyntaxError: Unexpected token \u{feff} in JSON at position 0",
                "byte order mark",
            ),
            (
                "SyntaxError: Unexpected token '\u{fffd}', \"\u{fffd}\u{fffd}{\"... is not valid JSON",
                "U+FFFD",
            ),
            (
                "SyntaxError: Bad control character in string literal in JSON at position 12",
                "UTF-16 units",
            ),
            (
                "Cannot convert argument to a ByteString because the character at index 3 has a value of 8217 which is greater than 255.",
                "’",
            ),
            (
                r#""\xE9" followed by " " on UTF-8 (Encoding::InvalidByteSequenceError)"#,
                "windows-1252's é",
            ),
            (
                r#""\xC3" from ASCII-8BIT to UTF-8 (Encoding::UndefinedConversionError)"#,
                "probably UTF-8",
            ),
            (
                "U+2019 from UTF-8 to ISO-8859-1 (Encoding::UndefinedConversionError)",
                "lacks it",
            ),
            (
                "in `split': invalid byte sequence in UTF-8 (ArgumentError)",
                "Ruby read the data as UTF-8",
            ),
        ] {
            let found = ErrorMessage::parse(message)
                .unwrap_or_else(|| panic!("{message}"))
                .meaning();
            assert!(found.contains(meaning), "{message}\n{found}");
        }
    }

    #[test]
    fn the_table_is_well_formed() {
        for form in &TABLE.message {
            assert!(Regex::new(&form.pattern).is_ok(), "{}", form.pattern);
        }
        assert!(
            TABLE
                .sign
                .iter()
                .flat_map(|sign| &sign.damage)
                .all(|id| Damage::named(id).is_some())
        );
    }
}
