//! The little language in which lessons state facts and answers, so that the decoder works out or checks each one.
//!
//! A fact is `FUNCTION ARGUMENT`, perhaps followed by ` in ENCODING`: `bytes é`, `read 92 in windows-1252`.
//! In prose, `{c3 a9=bytes é}` shows `c3 a9`, and a lesson in which that is false does not load.

use serde::Deserialize;

use super::answer::Answer;
use crate::decode::{Encoding, Malformed, Sequence, sequences};
use crate::diagnose::search::Step;
use crate::layout::{Line, Tone};
use crate::scan::search::code_points;
use crate::unicode::escape::parse_hex;
use crate::unicode::grapheme;

const FUNCTIONS: &str = "binary, bom, bytes, code, cut, decimal, decode, fault, garble, graphemes, hex, length, number, points, raw, read, size, spells, text or units";

/// The rules that `sequence` breaks. A lead that only malformed sequences have is also a byte that is never used.
fn rules_broken(sequence: &Sequence) -> Vec<Malformed> {
    let is_unused =
        sequence.encoding == Encoding::UTF_8 && matches!(sequence.bytes()[0], 0xc0 | 0xc1 | 0xf5..);
    let kind = sequence
        .malformation()
        .map(|malformation| malformation.kind);
    kind.into_iter()
        .chain(is_unused.then_some(Malformed::InvalidByte))
        .collect()
}

/// The value of `fact`, or what is wrong with it.
pub fn evaluate(fact: &str) -> Result<Answer, String> {
    let (function, rest) = fact.split_once(' ').ok_or_else(|| {
        format!("`{fact}` is no fact, which is a kind and an argument, as in `bytes é`")
    })?;
    // A text may have the word in it too, so only what could be a label is taken for one.
    let is_label = |(_, label): &(&str, &str)| {
        function != "text"
            && (label.parse::<Encoding>().is_ok() || label.contains(|c: char| c.is_ascii_digit()))
    };
    let (argument, encoding) = match rest.rsplit_once(" in ").filter(is_label) {
        Some((argument, label)) => (
            argument,
            label
                .parse::<Encoding>()
                .map_err(|error| error.to_string())?,
        ),
        None => (rest, Encoding::UTF_8),
    };
    // `U+200B` names a character that cannot be typed.
    let named = code_points(argument)
        .filter(|_| function != "text")
        .transpose()?;
    let argument = named.as_deref().unwrap_or(argument);
    let encoded = |text: &str| {
        encoding
            .encode(text)
            .ok_or_else(|| format!("{encoding} lacks a character of `{text}`"))
    };
    let decoded =
        || parse_hex(argument).map(|bytes| sequences(&bytes, encoding).collect::<Vec<Sequence>>());
    let characters = || {
        decoded()?
            .iter()
            .map(|sequence| {
                sequence
                    .char()
                    .ok_or_else(|| sequence.explanation().unwrap_or_default())
            })
            .collect::<Result<String, String>>()
    };
    let codes = |text: &str| Answer::CodePoints(text.chars().map(u32::from).collect());
    let count = |number: usize, noun| Answer::Count(number as u32, Some(noun));
    let number = |digits: &str| {
        digits
            .parse::<u32>()
            .map_err(|_| format!("`{digits}` is not a whole number"))
    };
    let digits = |radix: u32| match parse_hex(argument)?[..] {
        [byte] => Ok(Answer::Digits(byte, radix)),
        _ => Err(format!("`{function}` takes one byte in hex")),
    };
    Ok(match function {
        "bytes" => Answer::Bytes(encoded(argument)?, encoding),
        "raw" => Answer::Bytes(parse_hex(argument)?, encoding),
        "bom" => Answer::Bytes(
            argument
                .parse::<Encoding>()
                .map_err(|error| error.to_string())?
                .bom()
                .into(),
            encoding,
        ),
        "units" => Answer::Units(argument.encode_utf16().map(u32::from).collect()),
        "code" => codes(argument),
        "decode" => codes(&characters()?),
        "spells" => {
            let spelt = decoded()?
                .iter()
                .find_map(|sequence| sequence.malformation()?.spells);
            Answer::CodePoints(vec![spelt.ok_or_else(|| {
                format!("`{argument}` is no complete sequence that is forbidden")
            })?])
        }
        "size" => count(encoded(argument)?.len(), "byte"),
        "length" => count(argument.encode_utf16().count(), "unit"),
        "points" => count(argument.chars().count(), "point"),
        "graphemes" => count(grapheme::count(argument), "grapheme"),
        "number" => Answer::Count(number(argument)?, None),
        "cut" => {
            let (limit, text) = argument
                .split_once(' ')
                .ok_or("`cut` takes a limit and a text")?;
            let bytes = encoded(text)?;
            count(
                encoding.start_of(&bytes, bytes.len().min(number(limit)? as usize)),
                "byte",
            )
        }
        "binary" => digits(2)?,
        "decimal" => digits(10)?,
        "hex" => digits(16)?,
        "fault" => Answer::Fault(
            decoded()?
                .iter()
                .map(rules_broken)
                .find(|broken| !broken.is_empty())
                .unwrap_or_default(),
        ),
        "read" => Answer::Text(characters()?),
        "garble" => Answer::Text(Step::utf8_as(encoding).garble(argument).unwrap_or_default()),
        "text" => Answer::Words(argument.into()),
        _ => return Err(format!("`{function}` is no kind of fact; use {FUNCTIONS}")),
    })
}

/// Sentences whose facts have been checked.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Prose {
    /// Each as it is shown, and whether it is a fact.
    pub parts: Vec<(String, bool)>,
}

impl TryFrom<String> for Prose {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        let source = source.split_whitespace().collect::<Vec<_>>().join(" ");
        let mut parts = Vec::new();
        let mut rest = source.as_str();
        while let Some((before, after)) = rest.split_once('{') {
            let is_fact = |inner: &str| {
                !inner.contains('{')
                    && inner
                        .split_once('=')
                        .is_some_and(|(_, fact)| fact.contains(' '))
            };
            let braced = after.split_once('}').filter(|(inner, _)| is_fact(inner));
            let Some(((shown, fact), after)) =
                braced.and_then(|(inner, after)| Some((inner.split_once('=')?, after)))
            else {
                // Braces without a fact are text, as in `\u{e9}` or `{name=value}`.
                parts.push((format!("{before}{{"), false));
                rest = after;
                continue;
            };
            let value = evaluate(fact)?.to_string();
            if !shown.is_empty() && !shown.eq_ignore_ascii_case(&value) {
                return Err(format!("`{fact}` is {value}, not {shown}"));
            }
            parts.extend([
                (before.into(), false),
                (
                    if shown.is_empty() {
                        value
                    } else {
                        shown.into()
                    },
                    true,
                ),
            ]);
            rest = after;
        }
        parts.push((rest.into(), false));
        Ok(Self { parts })
    }
}

impl Prose {
    pub fn plain(text: impl Into<String>) -> Self {
        Self {
            parts: vec![(text.into(), false)],
        }
    }

    /// With its facts standing out.
    pub fn line(&self, tone: Tone) -> Line {
        self.parts
            .iter()
            .fold(Line::default(), |line, (shown, is_fact)| {
                line.with(shown, if *is_fact { Tone::Accent } else { tone })
            })
    }
}
