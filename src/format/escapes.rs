//! The escapes that a fault can hide behind: above all, the `\uXXXX` of JSON and `.properties`.

use std::fmt::Write;
use std::ops::Range;

use crate::decode::utf8;
use crate::edit::ChangeSet;
use crate::text::{first_non_ascii, line_near};
use crate::unicode::escape::Syntax;

const LENGTH: usize = r"\u0000".len();
/// How far around an escape a line is searched for a sign of JSON.
const NEARBY: usize = 4096;

/// How a format spells characters as escapes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Escapes {
    None,
    Json,
    /// JSON within a log, a page or a cell. Its escapes may be anything else too, so only mojibake counts.
    EmbeddedJson,
    Properties,
    /// Character references, in markup or in text that came out of some. Only mojibake counts.
    Entities,
    /// UTF-8 in percent escapes, as in a URL. Only mojibake counts.
    Percent,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Escape {
    Char(char),
    /// Half of a UTF-16 pair, alone.
    Surrogate(u16),
}

impl Escapes {
    pub fn syntax(self) -> Syntax {
        match self {
            Self::Entities => Syntax::Xml,
            Self::Percent => Syntax::Url,
            _ => Syntax::Json,
        }
    }

    fn find(self, text: &[u8]) -> Finder<'_> {
        Finder {
            escapes: self,
            text,
            at: if self == Self::None { text.len() } else { 0 },
            json_line: 0..0,
        }
    }

    /// `text` with its escapes spelt out, if it has any. A lone surrogate stays as it is.
    pub fn unescape(self, text: &[u8]) -> Option<Vec<u8>> {
        let mut plain = Vec::new();
        let mut copied = 0;
        let mut finder = self.find(text);
        while let Some((range, escape)) = finder.next() {
            if let Escape::Char(c) = escape {
                plain.reserve(text.len() - copied);
                plain.extend_from_slice(&text[copied..range.start]);
                plain.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
                finder.spell_rest_of_phrase(&mut plain);
                copied = finder.at;
            }
        }
        if copied == 0 {
            return None;
        }
        plain.extend_from_slice(&text[copied..]);
        Some(plain)
    }

    /// The escapes of lone surrogates in `text`.
    pub fn lone_surrogates(text: &[u8]) -> Vec<(Range<usize>, u16)> {
        let mut starts: Vec<usize> = [b"\\ud", b"\\uD"]
            .into_iter()
            .flat_map(|start| memchr::memmem::find_iter(text, start))
            .collect();
        starts.sort_unstable();
        let mut lone = Vec::new();
        let mut done = 0;
        for start in starts {
            let backslashes = text[..start]
                .iter()
                .rev()
                .take_while(|&&byte| byte == b'\\')
                .count();
            if let Some((escape, length)) =
                read(&text[start..]).filter(|_| start >= done && backslashes.is_multiple_of(2))
            {
                done = start + length;
                if let Escape::Surrogate(unit) = escape {
                    lone.push((start..done, unit));
                }
            }
        }
        lone
    }

    /// What [`Self::unescape`] does to `text`. It takes far more memory than the text, so it is made only for a fault.
    pub fn changes(self, text: &[u8]) -> ChangeSet {
        let mut changes = ChangeSet::default();
        for (range, escape) in self.find(text) {
            if let Escape::Char(c) = escape {
                changes.replace(range, c.encode_utf8(&mut [0; 4]).as_bytes());
            }
        }
        changes
    }

    /// `plain` as it must be written in place of `original`: in escapes if that was, or if the format needs them.
    pub fn write(self, plain: String, original: &[u8]) -> String {
        if self == Self::None {
            return plain;
        }
        if self.syntax() != Syntax::Json {
            let spell = |c: char| {
                if c.is_ascii() {
                    c.into()
                } else {
                    self.syntax().spell(&c.to_string())
                }
            };
            return plain.chars().map(spell).collect();
        }
        let digits = Self::digits_in(original);
        let escapes_non_ascii = !digits.is_empty() || self == Self::Properties;
        let escapes_controls = escapes_non_ascii || self == Self::Json;
        let is_upper_case = digits.iter().any(u8::is_ascii_uppercase);
        if !escapes_controls {
            return plain;
        }
        let mut written = String::with_capacity(plain.len());
        for c in plain.chars() {
            let is_control = c < ' ' && !matches!(c, '\t' | '\n' | '\r');
            if is_control || !c.is_ascii() && escapes_non_ascii {
                push_escape(c, is_upper_case, &mut written);
            } else {
                written.push(c);
            }
        }
        written
    }

    /// A backslash that the format's reader takes for one.
    pub fn backslash(self) -> &'static str {
        if matches!(self, Self::Json | Self::Properties) {
            r"\\"
        } else {
            r"\"
        }
    }

    /// An escape in place of each non-ASCII character in `range` of `text`, if the format's reader wants those.
    pub fn for_raw_text(self, text: &[u8], range: Range<usize>) -> Vec<(Range<usize>, String)> {
        let mut escapes = Vec::new();
        let mut at = if self == Self::Properties {
            range.start
        } else {
            range.end
        };
        while let Some(distance) = first_non_ascii(&text[at..range.end]) {
            let start = at + distance;
            at = start + utf8::first(&text[start..]).0;
            if let Some(c) = utf8::char_at(text, start).filter(|&c| c != '\u{feff}') {
                // A backslash before a letter means nothing, and can start its escape.
                let backslashes = text[..start]
                    .iter()
                    .rev()
                    .take_while(|&&byte| byte == b'\\')
                    .count();
                escapes.push((start - backslashes % 2..at, self.write(c.into(), b"")));
            }
        }
        escapes
    }

    /// The hex digits of the first few escapes in `text`.
    fn digits_in(text: &[u8]) -> Vec<u8> {
        let escapes = Self::Json.find(text).take(8);
        escapes
            .flat_map(|(range, _)| text[range.start + 2..range.start + LENGTH].to_vec())
            .collect()
    }
}

/// Gives the escapes in a text that the rules should see through. Those of plain ASCII stay, so its syntax stays too.
struct Finder<'a> {
    escapes: Escapes,
    text: &'a [u8],
    at: usize,
    /// The line last found to hold JSON.
    json_line: Range<usize>,
}

impl Iterator for Finder<'_> {
    type Item = (Range<usize>, Escape);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        let text = self.text;
        let syntax = self.escapes.syntax();
        loop {
            let start = self.at + memchr::memchr(syntax.introducer(), text.get(self.at..)?)?;
            let found = match syntax {
                Syntax::Json => read(&text[start..]),
                _ => syntax
                    .read_char(&text[start..])
                    .map(|(c, length)| (Escape::Char(c), length)),
            };
            let Some((escape, length)) = found else {
                self.at = start + 2;
                continue;
            };
            self.at = start + length;
            if self.escapes == Escapes::EmbeddedJson && !self.json_line.contains(&start) {
                let line = line_near(text, start, NEARBY);
                let ends_a_key = |quote: usize| {
                    text[line.start..line.start + quote]
                        .last()
                        .is_some_and(|&last| last > b' ')
                };
                if !memchr::memmem::find_iter(&text[line.clone()], b"\":").any(ends_a_key) {
                    self.at = self.at.max(line.end);
                    continue;
                }
                self.json_line = line;
            }
            if !matches!(escape, Escape::Char(' '..='~' | '\t' | '\n' | '\r')) {
                return Some((start..self.at, escape));
            }
        }
    }
}

impl Finder<'_> {
    /// Passes the escapes of letters that follow closely, and appends their text with what lies between them. Most
    /// scripts are nothing but such runs.
    fn spell_rest_of_phrase(&mut self, plain: &mut Vec<u8>) {
        const CLOSE: usize = 16;
        if !matches!(self.escapes, Escapes::Json | Escapes::Properties) {
            return;
        }
        // Stores of a fixed size into this need no call and no check.
        let mut spelt = [0; 256 + CLOSE];
        let mut length = 0;
        let mut rest = &self.text[self.at..];
        while let Some(ahead) = rest.first_chunk::<CLOSE>() {
            if length >= 256 {
                plain.extend_from_slice(&spelt[..length]);
                length = 0;
            }
            let room = &mut spelt[length..][..CLOSE];
            if let Some(code @ (0x80..0xd800 | 0xe000..)) = unit(ahead) {
                let continuation = |shift: u16| 0x80 | (code >> shift & 0x3f) as u8;
                if code < 0x800 {
                    room[..2].copy_from_slice(&[0xc0 | (code >> 6) as u8, continuation(0)]);
                    length += 2;
                } else {
                    room[..3].copy_from_slice(&[
                        0xe0 | (code >> 12) as u8,
                        continuation(6),
                        continuation(0),
                    ]);
                    length += 3;
                }
                rest = &rest[LENGTH..];
                continue;
            }
            let gap = before_backslash(ahead);
            if gap == 0 {
                let Some((Escape::Char(c @ '\u{10000}'..), pair)) = read(ahead) else {
                    break;
                };
                length += c.encode_utf8(room).len();
                rest = &rest[pair..];
                continue;
            }
            room.copy_from_slice(ahead);
            length += gap;
            rest = &rest[gap..];
            if gap == CLOSE && !rest.starts_with(b"\\") {
                break;
            }
        }
        plain.extend_from_slice(&spelt[..length]);
        self.at = self.text.len() - rest.len();
    }
}

/// How many bytes come before the first backslash.
#[inline(always)]
fn before_backslash(bytes: &[u8; 16]) -> usize {
    const ONES: u128 = u128::MAX / 0xff;
    // Only a byte that is zero borrows, so the lowest top bit to be set is a true one.
    let zeroed = u128::from_le_bytes(*bytes) ^ (ONES * u128::from(b'\\'));
    (zeroed.wrapping_sub(ONES) & !zeroed & ONES << 7).trailing_zeros() as usize / 8
}

fn push_escape(c: char, is_upper_case: bool, out: &mut String) {
    for unit in c.encode_utf16(&mut [0; 2]) {
        let _ = if is_upper_case {
            write!(out, "\\u{unit:04X}")
        } else {
            write!(out, "\\u{unit:04x}")
        };
    }
}

#[inline(always)]
fn unit(bytes: &[u8]) -> Option<u16> {
    let [b'\\', b'u', digits @ ..] = bytes.first_chunk::<LENGTH>()? else {
        return None;
    };
    // A table spares the branches, which hex digits make unpredictable.
    const NO_DIGIT: u32 = 1 << 16;
    static VALUES: [u32; 256] = {
        let mut values = [NO_DIGIT; 256];
        let mut byte = 0;
        while byte < values.len() {
            if let Some(value) = (byte as u8 as char).to_digit(16) {
                values[byte] = value;
            }
            byte += 1;
        }
        values
    };
    let add = |unit: u32, &digit: &u8| unit << 4 | VALUES[usize::from(digit)];
    digits.iter().fold(0, add).try_into().ok()
}

/// The escape that `bytes` start with, and its length.
#[inline]
fn read(bytes: &[u8]) -> Option<(Escape, usize)> {
    let first = unit(bytes)?;
    if let Some(c) = char::from_u32(first.into()) {
        return Some((Escape::Char(c), LENGTH));
    }
    let pair =
        unit(&bytes[LENGTH..]).and_then(|second| char::decode_utf16([first, second]).next()?.ok());
    Some(pair.map_or((Escape::Surrogate(first), LENGTH), |c| {
        (Escape::Char(c), 2 * LENGTH)
    }))
}

/// Whether a block may start at `at`: not within an escape, or between the two of a pair.
pub fn may_cut(window: &[u8], at: usize) -> bool {
    let behind = &window[at.saturating_sub(LENGTH - 1)..at];
    let is_second_half = unit(&window[at..]).is_some_and(|unit| (0xdc00..0xe000).contains(&unit));
    !behind.ends_with(b"\\") && memchr::memmem::find(behind, b"\\u").is_none() && !is_second_half
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_escapes_that_can_hide_a_fault_are_read() {
        let text = br#""\u00e9 \\u00e9 \u0022 \ud83d\udc04 \ud83d! \u0000""#;
        let plain = "\"é \\\\u00e9 \\u0022 🐄 \\ud83d! \0\"";
        assert_eq!(Escapes::Json.unescape(text), Some(plain.into()));
        assert_eq!(Escapes::Json.changes(text).apply(text), plain.as_bytes());
        assert_eq!(Escapes::EmbeddedJson.unescape(text), None);
    }

    #[test]
    fn a_run_of_escapes_is_spelt_as_json_reads_it() {
        crate::testing::seeded(200, |random| {
            let ranges = [
                '\u{80}'..='\u{900}',
                '\u{d700}'..='\u{e100}',
                '\u{ff00}'..='\u{10100}',
            ];
            let text: String = (0..8)
                .map(|_| {
                    let range = ranges[random.usize(..3)].clone();
                    random.char(range)
                })
                .collect();
            let gap = " a".repeat(random.usize(..12));
            let times = random.usize(1..40);
            let written = (Syntax::Json.spell(&text) + &gap).repeat(times);
            assert_eq!(
                Escapes::Json.unescape(written.as_bytes()),
                Some((text + &gap).repeat(times).into())
            );
        });
    }

    #[test]
    fn a_repair_is_written_as_its_original_was() {
        assert_eq!(
            Escapes::Json.write("é\0".into(), "Ã©".as_bytes()),
            r"é\u0000"
        );
        assert_eq!(
            Escapes::Json.write("é🐄".into(), br"\u00C3"),
            r"\u00E9\uD83D\uDC04"
        );
        let raw = Escapes::Properties.for_raw_text(r"\é\\é".as_bytes(), 0..7);
        assert_eq!(raw, [(0..3, r"\u00e9".into()), (5..7, r"\u00e9".into())]);
    }
}
