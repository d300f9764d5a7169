//! The steps that destroy text. None can be undone, so they are only ever tried forwards, on a text that is known.

use std::fmt;

use super::Damage;
use crate::decode::{Encoding, sequences};
use crate::diagnose::search::Page;
use crate::model::Bits;
use crate::unicode::normalize::Form;
use crate::unicode::properties::is_mark;

/// The prior of `Loss::Accents`, alone or before another loss.
pub const STRIPPED_ACCENTS: Bits = 4.0;

/// The limits that columns and buffers have. Any prefix is a cut at some length.
const USUAL_LIMITS: [usize; 20] = [
    10, 16, 20, 25, 30, 32, 40, 50, 60, 64, 80, 100, 128, 200, 250, 255, 256, 500, 1000, 1024,
];

/// What a codec leaves for what it cannot handle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Trace {
    QuestionMark,
    Replacement,
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Loss {
    /// Written in an encoding that lacks some characters.
    Encoder(Encoding, Trace),
    /// The same, where each half of a UTF-16 pair counts as a character.
    UnitEncoder,
    /// Written in one encoding, and read in another that lacks some of the bytes.
    Decoder {
        written: Encoding,
        read_as: Encoding,
        trace: Trace,
    },
    /// Stored in a column of three-byte UTF-8, with so many `?` for each longer character, or cut there.
    ThreeBytes(Option<usize>),
    Accents,
    LowBytes,
    /// Cut after this many bytes, and what became of a character that this split.
    Cut(usize, Trace),
}

impl Trace {
    const ALL: [Self; 3] = [Self::QuestionMark, Self::Replacement, Self::Nothing];

    fn text(self) -> &'static str {
        ["?", "\u{fffd}", ""][self as usize]
    }
}

/// `bytes` in `encoding`, with a trace for each part that it lacks. Windows has no C1 controls.
fn decode(bytes: &[u8], encoding: Encoding, trace: Trace) -> String {
    let mut text = String::new();
    for sequence in sequences(bytes, encoding) {
        match sequence.char() {
            Some('\u{80}'..='\u{9f}') if encoding != Encoding::UTF_8 => text += trace.text(),
            Some(_) => text.extend(sequence.chars()),
            None => text += &trace.text().repeat(sequence.replacements()),
        }
    }
    text
}

impl Loss {
    /// Those that may have made `got` of `text`, with their priors.
    pub fn candidates(text: &str, got: &str) -> Vec<(Self, Bits)> {
        let mut all = vec![
            (Self::Accents, STRIPPED_ACCENTS),
            (Self::LowBytes, 10.0),
            (Self::UnitEncoder, 7.0),
        ];
        all.extend(
            [(Some(1), 3.0), (Some(4), 3.0), (None, 5.0)]
                .map(|(marks, prior)| (Self::ThreeBytes(marks), prior)),
        );
        let has_trace = |trace: &Trace| got.contains(trace.text());
        for trace in Trace::ALL.into_iter().filter(has_trace) {
            let silence = if trace == Trace::Nothing { 2.0 } else { 0.0 };
            let decoder = |written, read_as| Self::Decoder {
                written,
                read_as,
                trace,
            };
            if trace != Trace::Replacement {
                all.push((Self::Encoder(Encoding::ASCII, trace), 4.0 + silence));
                all.push((Self::Encoder(Encoding::LATIN_1, trace), 5.5 + silence));
                all.extend(Page::all().map(|page| {
                    (
                        Self::Encoder(page.encoding(), trace),
                        5.0 + silence + page.prior(),
                    )
                }));
            }
            all.push((decoder(Encoding::UTF_8, Encoding::ASCII), 5.0 + silence));
            for page in Page::all() {
                let unusual = if trace == Trace::Replacement {
                    0.0
                } else {
                    4.0
                };
                all.push((
                    decoder(page.encoding(), Encoding::UTF_8),
                    3.0 + unusual + page.prior(),
                ));
                all.push((
                    decoder(Encoding::UTF_8, page.encoding()),
                    3.0 + page.prior_for_utf8(),
                ));
            }
            all.extend(cuts(text, got, trace));
        }
        all
    }

    pub fn apply(self, text: &str) -> Option<String> {
        let each = |change: &dyn Fn(char) -> Option<String>| {
            text.chars()
                .map(|c| change(c).unwrap_or_else(|| c.into()))
                .collect()
        };
        let is_long = |c: char| c.len_utf8() == 4;
        Some(match self {
            Self::Encoder(encoding, trace) => {
                let lacks =
                    |c: char| match Page::of(encoding).filter(|page| page.encoding() == encoding) {
                        Some(page) => page.origin(c).is_none(),
                        None => encoding.encode(&c.to_string()).is_none(),
                    };
                each(&|c| lacks(c).then(|| trace.text().into()))
            }
            Self::UnitEncoder => each(&|c| is_long(c).then(|| "??".into())),
            Self::Decoder {
                written,
                read_as,
                trace,
            } => {
                let bytes = match Page::of(written) {
                    Some(page) => page.bytes_behind(text)?,
                    None => text.into(),
                };
                decode(&bytes, read_as, trace)
            }
            Self::ThreeBytes(Some(marks)) => each(&|c| is_long(c).then(|| "?".repeat(marks))),
            Self::ThreeBytes(None) => text.chars().take_while(|&c| !is_long(c)).collect(),
            Self::Accents => Form::Nfc
                .apply(&Form::Nfd.apply(text).replace(is_mark, ""))
                .chars()
                .map(without_stroke)
                .collect(),
            Self::LowBytes => text
                .encode_utf16()
                .map(|unit| char::from(unit as u8))
                .collect(),
            Self::Cut(length, trace) => {
                decode(text.as_bytes().get(..length)?, Encoding::UTF_8, trace)
            }
        })
    }

    pub fn damage(self) -> Damage {
        match self {
            Self::Encoder(_, Trace::Nothing)
            | Self::Decoder {
                trace: Trace::Nothing,
                ..
            } => Damage::Dropped,
            Self::Encoder(..) | Self::UnitEncoder => Damage::QuestionMarks,
            Self::Decoder {
                read_as: Encoding::UTF_8,
                ..
            } => Damage::LegacyAsUtf8,
            Self::Decoder { read_as, .. } => Damage::of_utf8_as(read_as),
            Self::ThreeBytes(_) => Damage::Emoji,
            Self::Accents => Damage::Accents,
            Self::LowBytes => Damage::LowBytes,
            Self::Cut(..) => Damage::Cut,
        }
    }
}

/// These letters do not decompose, but tools that strip accents know them.
fn without_stroke(c: char) -> char {
    "łŁøØđĐı"
        .chars()
        .zip("lLoOdDi".chars())
        .find(|&(struck, _)| struck == c)
        .map_or(c, |(_, plain)| plain)
}

/// The cuts after which `text` may end as `got` does.
fn cuts(text: &str, got: &str, trace: Trace) -> Vec<(Loss, Bits)> {
    let Some(kept) = got
        .strip_suffix(trace.text())
        .filter(|kept| !kept.is_empty())
    else {
        return Vec::new();
    };
    let Some(next) = text.strip_prefix(kept).and_then(|rest| rest.chars().next()) else {
        return Vec::new();
    };
    let lengths = kept.len()..kept.len() + next.len_utf8();
    let cut = |length: usize| {
        let prior = match (USUAL_LIMITS.contains(&length), length > kept.len()) {
            (true, _) => 5.0,
            (false, true) => 8.0,
            (false, false) => return None,
        };
        Some((Loss::Cut(length, trace), prior))
    };
    lengths.filter_map(cut).collect()
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Encoder(encoding, Trace::Nothing) => write!(
                f,
                "an encoder such as {}'s dropped what it lacks",
                short(encoding)
            ),
            Self::Encoder(encoding, _) => write!(
                f,
                "an encoder such as {}'s wrote ? for each character that it lacks",
                short(encoding)
            ),
            Self::UnitEncoder => f.write_str("an encoder wrote ? for each half of a UTF-16 pair"),
            Self::Decoder {
                written,
                read_as,
                trace: Trace::Nothing,
            } => write!(
                f,
                "{written} read as {}, and the bytes that it lacks dropped",
                short(read_as)
            ),
            Self::Decoder {
                written,
                read_as,
                trace,
            } => write!(
                f,
                "{written} read as {}, with {} for each byte that it cannot read",
                short(read_as),
                trace.text()
            ),
            Self::ThreeBytes(Some(_)) => f.write_str(
                "a store such as MySQL's three-byte utf8 wrote ? for characters of four bytes",
            ),
            Self::ThreeBytes(None) => f.write_str(
                "a store such as MySQL's three-byte utf8 cut it at a character of four bytes",
            ),
            Self::Accents => f.write_str("the accents stripped"),
            Self::LowBytes => f.write_str("each character cut to its low byte"),
            Self::Cut(length, _) => write!(f, "a cut at a limit of {length} bytes"),
        }
    }
}

fn short(encoding: Encoding) -> &'static str {
    if encoding == Encoding::ASCII {
        "ASCII"
    } else {
        encoding.name()
    }
}
