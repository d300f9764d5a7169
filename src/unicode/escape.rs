//! The escapes of common languages, written and read back.

use std::fmt::Write;

use super::names;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    Xml,
    Js,
    Json,
    Python,
    Rust,
    C,
    Url,
}

/// The longest escape that [`Syntax::read`] looks at: `\N{...}` with the longest name.
pub const LONGEST_ESCAPE: usize = 96;

/// What one escape stands for.
#[derive(Debug, PartialEq, Eq)]
pub enum Unescaped {
    Text(String),
    /// URL and C escapes spell bytes, which need not be characters.
    Byte(u8),
}

/// What an escape stands for, and its length.
pub type Escape = (Unescaped, usize);

impl Unescaped {
    pub fn append_to(self, out: &mut Vec<u8>) {
        match self {
            Self::Text(text) => out.extend(text.bytes()),
            Self::Byte(byte) => out.push(byte),
        }
    }
}

impl Syntax {
    pub const ALL: [Self; 7] = [
        Self::Xml,
        Self::Js,
        Self::Json,
        Self::Python,
        Self::Rust,
        Self::C,
        Self::Url,
    ];

    /// The byte that starts every escape.
    pub fn introducer(self) -> u8 {
        match self {
            Self::Xml => b'&',
            Self::Url => b'%',
            _ => b'\\',
        }
    }

    pub fn write(self, c: char, out: &mut String) {
        let code = u32::from(c);
        let short = [
            ('\n', 'n'),
            ('\r', 'r'),
            ('\t', 't'),
            ('\\', '\\'),
            ('"', '"'),
        ]
        .iter()
        .find(|(plain, _)| *plain == c);
        let _ = match (self, short) {
            (Self::Xml, _) => write!(out, "&#x{code:04X};"),
            (Self::Url, _) => c
                .encode_utf8(&mut [0; 4])
                .bytes()
                .try_for_each(|byte| write!(out, "%{byte:02X}")),
            (_, Some((_, letter))) => write!(out, "\\{letter}"),
            (Self::Js | Self::Json, _) => c
                .encode_utf16(&mut [0; 2])
                .iter()
                .try_for_each(|unit| write!(out, "\\u{unit:04X}")),
            (Self::Rust, _) => write!(out, "\\u{{{code:X}}}"),
            // C forbids `\u` below U+00A0, and its `\x` would swallow a digit that follows.
            (Self::C, _) if code < 0xa0 => c
                .encode_utf8(&mut [0; 4])
                .bytes()
                .try_for_each(|byte| write!(out, "\\{byte:03o}")),
            _ if code > 0xffff => write!(out, "\\U{code:08X}"),
            _ => write!(out, "\\u{code:04X}"),
        };
    }

    /// Every character of `text` as an escape.
    pub fn spell(self, text: &str) -> String {
        let mut out = String::new();
        text.chars().for_each(|c| self.write(c, &mut out));
        out
    }

    /// The escape that starts `bytes` and its length, if it is one of this syntax.
    pub fn read(self, bytes: &[u8]) -> Option<Escape> {
        let bytes = &bytes[..bytes.len().min(LONGEST_ESCAPE)];
        if bytes.first() != Some(&self.introducer()) {
            return None;
        }
        match self {
            Self::Url => Some((Unescaped::Byte(number(bytes.get(1..3)?, 16)? as u8), 3)),
            Self::Xml => read_entity(bytes),
            _ => self.read_backslash(bytes),
        }
    }

    /// The one character that the escapes at the start of `bytes` spell, and their length.
    pub fn read_char(self, bytes: &[u8]) -> Option<(char, usize)> {
        read_char(bytes, |bytes| self.read(bytes))
    }

    /// What `bytes` spell, if they are nothing but escapes of this syntax.
    pub fn read_all(self, mut bytes: &[u8]) -> Option<Vec<u8>> {
        let mut plain = Vec::new();
        while plain.is_empty() || !bytes.is_empty() {
            let (escape, length) = self.read(bytes)?;
            escape.append_to(&mut plain);
            bytes = &bytes[length..];
        }
        Some(plain)
    }

    fn read_backslash(self, bytes: &[u8]) -> Option<Escape> {
        use Syntax::{C, Js, Json, Python, Rust};
        let scalar = |code: u32, length: usize| {
            Some((Unescaped::Text(char::from_u32(code)?.into()), length))
        };
        let closing_brace = match bytes.get(2) {
            Some(b'{') => closer(b'}', bytes),
            _ => None,
        };
        match (*bytes.get(1)?, self) {
            (b'u', Js | Rust) if closing_brace.is_some() => {
                scalar(number(&bytes[3..closing_brace?], 16)?, closing_brace? + 1)
            }
            (b'u', Js | Json) => {
                let unit = |at: usize| {
                    number(bytes.get(at..at + 6)?.strip_prefix(b"\\u")?, 16).map(|unit| unit as u16)
                };
                let c = char::decode_utf16([unit(0)?].into_iter().chain(unit(6)))
                    .next()?
                    .ok()?;
                scalar(c.into(), 6 * c.len_utf16())
            }
            (b'u', Python | C) => scalar(number(bytes.get(2..6)?, 16)?, 6),
            (b'U', Python | C) => scalar(number(bytes.get(2..10)?, 16)?, 10),
            (b'N', Python) => scalar(
                names::character(str::from_utf8(&bytes[3..closing_brace?]).ok()?)?.into(),
                closing_brace? + 1,
            ),
            // It takes every digit that follows. More than a byte's worth are a character of a wide string.
            (b'x', C) => {
                let digits = bytes[2..]
                    .iter()
                    .take_while(|byte| byte.is_ascii_hexdigit())
                    .count();
                let code = number(&bytes[2..2 + digits], 16)?;
                if digits <= 2 {
                    Some((Unescaped::Byte(code as u8), 2 + digits))
                } else {
                    scalar(code, 2 + digits)
                }
            }
            (b'x', Js | Python | Rust) => scalar(number(bytes.get(2..4)?, 16)?, 4),
            (first @ b'0'..=b'7', Js | Python | C) => {
                // JavaScript's go no higher than `\377`.
                let most = if self == Js && first > b'3' { 2 } else { 3 };
                let length = 1 + bytes[1..]
                    .iter()
                    .take(most)
                    .take_while(|byte| (b'0'..=b'7').contains(byte))
                    .count();
                let code = number(&bytes[1..length], 8)?;
                if self == C {
                    Some((Unescaped::Byte(code.try_into().ok()?), length))
                } else {
                    scalar(code, length)
                }
            }
            (b'0', Rust) => scalar(0, 2),
            (b'n', _) => scalar(0x0a, 2),
            (b'r', _) => scalar(0x0d, 2),
            (b't', _) => scalar(0x09, 2),
            (b'a', Python | C) => scalar(0x07, 2),
            (b'b', Js | Json | Python | C) => scalar(0x08, 2),
            (b'f', Js | Json | Python | C) => scalar(0x0c, 2),
            (b'v', Js | Python | C) => scalar(0x0b, 2),
            (same @ (b'\\' | b'"'), _)
            | (same @ b'\'', Js | Python | Rust | C)
            | (same @ b'/', Js | Json) => scalar(same.into(), 2),
            _ => None,
        }
    }
}

/// The one character that the escapes at the start of `bytes` spell, each of which `read` reads, and their length.
pub fn read_char(bytes: &[u8], read: impl Fn(&[u8]) -> Option<Escape>) -> Option<(char, usize)> {
    let mut spelt = Vec::new();
    let mut length = 0;
    while spelt
        .first()
        .is_none_or(|lead: &u8| spelt.len() < lead.leading_ones() as usize)
    {
        let (escape, more) = read(&bytes[length..])?;
        escape.append_to(&mut spelt);
        length += more;
    }
    Some((str::from_utf8(&spelt).ok()?.parse().ok()?, length))
}

/// Where the escape that `bytes` start with is closed by `byte`. Text that has many openers must not be read through for each.
fn closer(byte: u8, bytes: &[u8]) -> Option<usize> {
    /// More than the longest name of a character.
    const LONGEST_ESCAPE: usize = 128;
    memchr::memchr(byte, &bytes[..bytes.len().min(LONGEST_ESCAPE)])
}

fn read_entity(bytes: &[u8]) -> Option<Escape> {
    let end = closer(b';', bytes)?;
    // Numbers are read as XML does. HTML would turn `&#x80;` into a euro sign, which does not round-trip.
    let text = match &bytes[1..end] {
        [b'#', b'x' | b'X', digits @ ..] => char::from_u32(number(digits, 16)?)?.into(),
        [b'#', digits @ ..] => char::from_u32(number(digits, 10)?)?.into(),
        _ => String::from_utf8_lossy(htmlize::ENTITIES.get(&bytes[..=end])?).into_owned(),
    };
    Some((Unescaped::Text(text), end + 1))
}

pub fn number(digits: &[u8], radix: u32) -> Option<u32> {
    u32::from_str_radix(
        str::from_utf8(digits)
            .ok()
            .filter(|digits| !digits.starts_with('+'))?,
        radix,
    )
    .ok()
}

/// Bytes as lower-case hex with spaces: `c3 a9`.
pub fn hex(bytes: &[u8]) -> String {
    let mut out = String::with_capacity(3 * bytes.len());
    for &byte in bytes {
        out.extend(hex_digits(byte).map(char::from));
        out.push(' ');
    }
    out.pop();
    out
}

#[inline]
pub fn hex_digits(byte: u8) -> [u8; 2] {
    const DIGITS: &[u8; 16] = b"0123456789abcdef";
    [
        DIGITS[usize::from(byte >> 4)],
        DIGITS[usize::from(byte & 15)],
    ]
}

/// Hex as people paste it: `c3 a9`, `c3a9`, `0xC3,0xA9`, `\xc3\xa9` or `%C3%A9`.
pub fn parse_hex(text: &str) -> Result<Vec<u8>, String> {
    let plain = text
        .to_ascii_lowercase()
        .replace("0x", " ")
        .replace("\\x", " ")
        .replace([',', '%', '-', ':'], " ");
    let mut bytes = Vec::new();
    for group in plain.split_whitespace() {
        for pair in group.as_bytes().chunks(2) {
            let byte = if pair.len() == 2 {
                number(pair, 16)
            } else {
                None
            };
            bytes.push(
                byte.ok_or_else(|| format!("`{group}` is not pairs of hex digits, as in `c3 a9`"))?
                    as u8,
            );
        }
    }
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_syntax_spells_a_cow() {
        let spelt = Syntax::ALL.map(|syntax| syntax.spell("🐄"));
        let expected = [
            "&#x1F404;",
            r"\uD83D\uDC04",
            r"\uD83D\uDC04",
            r"\U0001F404",
            r"\u{1F404}",
            r"\U0001F404",
            "%F0%9F%90%84",
        ];
        assert_eq!(spelt, expected);
    }

    #[test]
    fn what_is_not_an_escape_is_refused() {
        for (syntax, text) in [
            (Syntax::Json, r"\ud83d!"),
            (Syntax::Xml, "&nope;"),
            (Syntax::Url, "%+1"),
            (Syntax::Rust, r"\u{}"),
        ] {
            assert_eq!(syntax.read(text.as_bytes()), None, "{text}");
        }
    }

    #[test]
    fn hex_is_read_as_people_paste_it() {
        for text in ["c3 a9", "C3A9", "0xC3, 0xA9", r"\xc3\xa9", "%C3%A9"] {
            assert_eq!(parse_hex(text), Ok(vec![0xc3, 0xa9]));
        }
        assert!(parse_hex("c3 a").is_err() && parse_hex("zz").is_err() && parse_hex("é1").is_err());
    }
}
