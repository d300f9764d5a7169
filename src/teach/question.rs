//! A made-up question, for the drill or a sheet.

use std::ops::RangeInclusive;

use fastrand::Rng;
use serde::{Deserialize, Serialize};

use super::facts::Prose;
use super::lessons::{Bytes, Label, Pane, Step};
use super::task::{Fact, Task};
use super::working::{self, Working};
use crate::decode::Encoding;
use crate::unicode::escape::{hex, parse_hex};
use crate::unicode::notation;

/// Assigned, printable characters of each length in UTF-8.
const BLOCKS: [RangeInclusive<char>; 8] = [
    '0'..='z',
    'À'..='ſ',
    'А'..='я',
    'α'..='ω',
    'ぁ'..='ん',
    '一'..='龥',
    '←'..='⇿',
    '🐀'..='🐼',
];
const PAIRED: [RangeInclusive<char>; 4] = ['🐀'..='🐼', '😀'..='🙏', '𝐀'..='𝐳', '𠀀'..='𠿿'];

/// It is stored in the progress file as it stands, so a variant is never renamed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Question {
    Encode(char),
    Decode(char),
    /// With bytes in hex.
    Malformed(String),
    ToSurrogates(char),
    FromSurrogates(char),
    Cut {
        text: String,
        limit: usize,
    },
    Mojibake(char),
}

/// `usize` would make the choice depend on the platform.
fn pick<'a, T>(random: &mut Rng, all: &'a [T]) -> &'a T {
    &all[random.u32(..all.len() as u32) as usize]
}

fn character(random: &mut Rng, blocks: &[RangeInclusive<char>]) -> char {
    let block = pick(random, blocks).clone();
    random.char(block)
}

/// Bytes that break one rule, or none. Those with two names for their fault, such as `c0 80`, are left out.
fn doubtful_bytes(random: &mut Rng) -> Vec<u8> {
    let sound = character(random, &BLOCKS[1..]).to_string().into_bytes();
    let [second, third] = [(); 2].map(|()| random.u8(0x80..=0xbf));
    let letter = random.u8(b'a'..=b'z');
    match random.u32(..8) {
        0 => sound,
        1 => vec![letter, second],
        2 | 3 => [&sound[..sound.len() - 1], &[letter]].concat(),
        4 => vec![0xe0, random.u8(0x81..=0x9f), third],
        5 => vec![0xed, random.u8(0xa0..=0xbf), third],
        6 => vec![0xf4, random.u8(0x90..=0xbf), second, third],
        _ => vec![random.u8(0xf8..), letter],
    }
}

fn utf8(c: char) -> Vec<u8> {
    c.to_string().into()
}

impl Question {
    pub const KINDS: u32 = 6;

    /// One of the kind with this number, counted round.
    pub fn of_kind(kind: u32, random: &mut Rng) -> Self {
        match kind % Self::KINDS {
            0 => Self::Encode(character(random, &BLOCKS)),
            1 => Self::Decode(character(random, &BLOCKS)),
            2 => Self::Malformed(hex(&doubtful_bytes(random))),
            3 if random.bool() => Self::ToSurrogates(character(random, &PAIRED)),
            3 => Self::FromSurrogates(character(random, &PAIRED)),
            4 => {
                let text: String = (0..3).map(|_| character(random, &BLOCKS[1..])).collect();
                Self::Cut {
                    limit: random.u32(4..text.len() as u32) as usize,
                    text,
                }
            }
            _ => loop {
                // Latin-1 must show each byte, and it shows none from 80 to a0, nor ad.
                let c = character(random, &BLOCKS[1..5]);
                if utf8(c).iter().all(|&byte| byte > 0xa0 && byte != 0xad) {
                    break Self::Mojibake(c);
                }
            },
        }
    }

    /// What is asked. Codes stand between backticks, as in Markdown.
    pub fn ask(&self) -> String {
        match self {
            Self::Encode(c) => format!("Encode `{}` in UTF-8.", notation(*c)),
            Self::Decode(c) => format!("Which code point is the UTF-8 `{}`?", hex(&utf8(*c))),
            Self::Malformed(bytes) => format!(
                "Is `{bytes}` valid UTF-8, or stray, truncated, overlong, surrogate, too large or unused?"
            ),
            Self::ToSurrogates(c) => {
                format!("What are the two UTF-16 units of `{}`?", notation(*c))
            }
            Self::FromSurrogates(c) => format!(
                "Which code point is the UTF-16 pair `{}`?",
                crate::layout::card::units_in(&c.to_string(), Encoding::UTF_16BE)
            ),
            Self::Cut { text, limit } => format!(
                "A field holds {limit} bytes. How many bytes of `{}` fit, in whole characters?",
                hex(text.as_bytes())
            ),
            Self::Mojibake(c) => {
                let garbled: String = utf8(*c).into_iter().map(char::from).collect();
                let codes: Vec<String> = garbled.chars().map(notation).collect();
                format!(
                    "UTF-8 read as Latin-1 shows `{garbled}`, which is `{}`. Which code point was meant?",
                    codes.join(" ")
                )
            }
        }
    }

    pub fn answer(&self) -> Option<Fact> {
        let fact = match self {
            Self::Encode(c) => format!("bytes {c}"),
            Self::Decode(c) | Self::FromSurrogates(c) | Self::Mojibake(c) => format!("code {c}"),
            Self::Malformed(bytes) => format!("fault {bytes}"),
            Self::ToSurrogates(c) => format!("units {c}"),
            Self::Cut { text, limit } => format!("cut {limit} {text}"),
        };
        fact.try_into().ok()
    }

    /// `None` for a stored question that makes no sense.
    pub fn working(&self) -> Option<Working> {
        match self {
            Self::Encode(c) => working::to_utf8(*c),
            Self::Decode(c) => Some(working::from_utf8(&utf8(*c))),
            Self::Malformed(bytes) => Some(working::from_utf8(&parse_hex(bytes).ok()?)),
            Self::ToSurrogates(c) => working::to_utf16(*c),
            Self::FromSurrogates(c) => working::decoding(
                &Encoding::UTF_16BE.encode(&c.to_string())?,
                Encoding::UTF_16BE,
            ),
            Self::Cut { text, limit } => {
                (*limit < text.len()).then(|| working::cutting(text.as_bytes(), *limit))
            }
            Self::Mojibake(c) => Some(working::ungarbling(*c)),
        }
    }

    /// What a student needs to know for its kind.
    pub fn reminder(&self) -> &'static str {
        match self {
            Self::Encode(_) => {
                "To encode, find the code point's row, and fill the x's with its bits."
            }
            Self::Decode(_) => "To decode, drop each byte's marker bits, and join the rest.",
            Self::Malformed(_) => {
                "A sequence must fit a row and spell a code point of that row, but none from U+D800 to U+DFFF. f8 to ff fit no row."
            }
            Self::ToSurrogates(_) | Self::FromSurrogates(_) => {
                "For a surrogate pair, take 0x10000 off the code point. Its top ten bits are added to 0xD800, and its low ten to 0xDC00."
            }
            Self::Cut { .. } => {
                "A cut is safe if the byte after it is not a continuation, 80 to bf."
            }
            Self::Mojibake(_) => "Latin-1 reads each byte as the code point with the same number.",
        }
    }

    fn hint(&self) -> String {
        let bits = |bytes: &[u8]| {
            bytes
                .iter()
                .map(|byte| format!("{byte:08b}"))
                .collect::<Vec<_>>()
                .join(" ")
        };
        match self {
            Self::Encode(c) => format!("In binary it is {:b}.", u32::from(*c)),
            Self::Decode(c) | Self::Mojibake(c) => {
                format!("In binary the bytes are {}.", bits(&utf8(*c)))
            }
            Self::Malformed(bytes) => format!(
                "In binary the bytes are {}.",
                bits(&parse_hex(bytes).unwrap_or_default())
            ),
            Self::ToSurrogates(c) => format!(
                "Less 0x10000, its twenty bits are {:020b}.",
                u32::from(*c).saturating_sub(0x1_0000)
            ),
            Self::FromSurrogates(_) => "Each unit gives its last ten bits.".into(),
            Self::Cut { .. } => {
                "Count up to the limit, and go back while the next byte is a continuation.".into()
            }
        }
    }

    /// As a step of a lesson.
    pub fn step(&self) -> Option<Step> {
        let ask = self.ask();
        let parts = ask
            .split('`')
            .zip([false, true].into_iter().cycle())
            .map(|(part, is_code)| (part.into(), is_code));
        let task = Task {
            ask: Prose {
                parts: parts.collect(),
            },
            answer: self.answer()?,
            by_editing: false,
            mistakes: Vec::new(),
            hint: Some(Prose::plain(self.hint())),
            praise: Prose::default(),
        };
        let is_utf16 = matches!(self, Self::ToSurrogates(_) | Self::FromSurrogates(_));
        Some(Step {
            id: String::new(),
            text: Prose::plain(self.reminder()),
            bytes: Bytes::default(),
            encoding: Label::default(),
            pane: Some(if is_utf16 { Pane::Hex } else { Pane::Ranges }),
            until_solved: None,
            opens_case: false,
            task,
        })
    }
}
