//! The little language in which lessons state facts and answers, so that the decoder can check each one.
//!
//! A fact is `FUNCTION ARGUMENT`, perhaps followed by ` in ENCODING`: `bytes é`, `read 92 in windows-1252`.
//! In prose, `{c3 a9=bytes é}` shows `c3 a9`, and a test holds that against the fact.

use crate::decode::{Encoding, Sequence, sequences};
use crate::diagnose::search::Step;
use crate::layout::{Line, Tone};
use crate::unicode::escape::{hex, parse_hex};
use crate::unicode::normalize::Form;
use crate::unicode::{grapheme, notation};

/// The value of `fact`, or `None` if it is badly written.
pub fn evaluate(fact: &str) -> Option<String> {
    let (call, encoding) = fact
        .rsplit_once(" in ")
        .map_or(Some((fact, Encoding::UTF_8)), |(call, label)| {
            Some((call, label.parse().ok()?))
        })?;
    let (function, argument) = call.split_once(' ')?;
    let decoded = || {
        parse_hex(argument)
            .ok()
            .map(|bytes| sequences(&bytes, encoding).collect::<Vec<Sequence>>())
    };
    let fault = || decoded()?.iter().find_map(Sequence::malformation);
    let spaced = |words: Vec<String>| words.join(" ");
    Some(match function {
        "bytes" => hex(&encoding.encode(argument)?),
        "units" => crate::layout::card::units_in(argument, Encoding::UTF_16BE),
        "code" => spaced(argument.chars().map(notation).collect()),
        "nfd" => hex(Form::Nfd.apply(argument).as_bytes()),
        "size" => encoding.encode(argument)?.len().to_string(),
        "points" => argument.chars().count().to_string(),
        "graphemes" => grapheme::count(argument).to_string(),
        "garble" => Step::utf8_as(encoding).garble(argument)?,
        "read" => decoded()?
            .iter()
            .map(Sequence::char)
            .collect::<Option<String>>()?,
        "decode" => spaced(
            decoded()?
                .iter()
                .map(|sequence| sequence.char().map(notation))
                .collect::<Option<_>>()?,
        ),
        "bits" => spaced(
            parse_hex(argument)
                .ok()?
                .iter()
                .map(|byte| format!("{byte:08b}"))
                .collect(),
        ),
        "bom" => hex(argument.parse::<Encoding>().ok()?.bom()),
        "fault" => fault()?.kind.name().into(),
        "spells" => notation(fault()?.spells?),
        "cut" => {
            let (size, text) = argument.split_once(' ')?;
            encoding
                .start_of(&encoding.encode(text)?, size.parse().ok()?)
                .to_string()
        }
        _ => return None,
    })
}

/// The parts of `prose`: each as it is shown, with the fact that it states if it states one.
pub fn parts(prose: &str) -> impl Iterator<Item = (&str, Option<&str>)> {
    prose
        .split(['{', '}'])
        .enumerate()
        .map(|(index, part)| match part.split_once('=') {
            Some((shown, fact)) if index % 2 == 1 => (shown, Some(fact)),
            _ => (part, None),
        })
}

/// `prose` with its facts standing out.
pub fn render(prose: &str, tone: Tone) -> Line {
    parts(prose).fold(Line::default(), |line, (shown, fact)| {
        line.with(shown, if fact.is_some() { Tone::Accent } else { tone })
    })
}
