//! Encoding and decoding, a step at a time. Each payload bit keeps its colour from the code point to its byte.

use super::Bench;
use crate::decode::{Encoding, Sequence};
use crate::layout::card::sequence_of;
use crate::layout::figures::count;
use crate::layout::{Glyph, Line, Tone, chars};
use crate::unicode::{describe, notation};

const RANGES: [&str; 4] = [
    "U+0000 to U+007F",
    "U+0080 to U+07FF",
    "U+0800 to U+FFFF",
    "U+10000 to U+10FFFF",
];

fn numbered(number: usize, title: &str) -> Line {
    Line::new(format!("{number}. "), Tone::Accent)
        .with(title, Tone::Strong)
        .padded(22)
}

/// The payloads of a sequence's units, each in its colour and after `before` of its marker.
fn payloads(sequence: &Sequence, marker: impl Fn(&str) -> String) -> Line {
    sequence
        .units()
        .iter()
        .zip(0..)
        .fold(Line::default(), |line, (unit, index)| {
            let (own, payload) = unit.split();
            line.with(marker(&own), Tone::Faint)
                .with(payload, Tone::Payload(index))
                .with(" ", Tone::Plain)
        })
}

/// The steps from the character under the cursor to its UTF-8 and its UTF-16.
pub fn encoding(bench: &Bench) -> Vec<Vec<Line>> {
    let character = bench.current().and_then(|sequence| sequence.char());
    let Some((c, utf8, utf16)) = character.and_then(|c| {
        Some((
            c,
            sequence_of(c, Encoding::UTF_8)?,
            sequence_of(c, Encoding::UTF_16BE)?,
        ))
    }) else {
        return vec![vec![Line::plain(
            "There is no character here to encode. Press c to enter a code point.",
        )]];
    };
    let length = utf8.bytes().len();
    let code = u32::from(c);
    let room: usize = utf8
        .units()
        .iter()
        .map(|unit| unit.bits - unit.marker_bits)
        .sum();
    let blank = |marker: &str| " ".repeat(marker.len());
    let mut steps = vec![
        vec![
            Line::new(Glyph::of_char(c).as_str(), Tone::Strong)
                .padded(3)
                .with(describe(c), Tone::Plain),
            numbered(1, "choose the length").with(
                format!(
                    "{}: {}, with room for {room} bits",
                    RANGES[length - 1],
                    count(length as u64, "byte")
                ),
                Tone::Plain,
            ),
        ],
        vec![
            numbered(2, "split the bits")
                .then(payloads(&utf8, blank))
                .with(format!(" = {code:#X}"), Tone::Faint),
        ],
        vec![
            numbered(3, "add the markers")
                .then(payloads(&utf8, str::to_owned))
                .with(" = ", Tone::Faint)
                .then(chars::bytes(&utf8, " ")),
        ],
    ];
    let units = utf16
        .units()
        .iter()
        .map(|unit| format!("{:04x}", unit.value))
        .collect::<Vec<_>>()
        .join(" ");
    steps.extend(match code.checked_sub(0x1_0000) {
        None => vec![vec![
            Line::new(
                "In UTF-16 it fits one unit, which is the code point itself: ",
                Tone::Plain,
            )
            .with(units, Tone::Strong),
        ]],
        Some(rest) => vec![
            vec![
                Line::plain("UTF-16 needs a pair of surrogates for it:"),
                numbered(1, "take off 0x10000").with(
                    format!("{code:#X} - 0x10000 = {rest:#07X}, which has 20 bits"),
                    Tone::Plain,
                ),
            ],
            vec![numbered(2, "split the bits").then(payloads(&utf16, blank))],
            vec![
                numbered(3, "add the markers")
                    .then(payloads(&utf16, str::to_owned))
                    .with(" = ", Tone::Faint)
                    .with(units, Tone::Strong),
            ],
        ],
    });
    steps
}

/// The bytes that may follow `so_far` in well-formed UTF-8, by asking the standard library about each.
fn allowed_next(so_far: &[u8]) -> Option<String> {
    let fits = |byte: &u8| {
        str::from_utf8(&[so_far, &[*byte]].concat())
            .map_or_else(|error| error.error_len().is_none(), |_| true)
    };
    Some(format!(
        "{:02x} to {:02x}",
        (0x80..=0xbf).find(fits)?,
        (0x80..=0xbf).rfind(fits)?
    ))
}

/// One step for each byte, from the sequence under the cursor on.
pub fn decoding(bench: &Bench) -> Vec<Vec<Line>> {
    let start = bench.current().map_or(0, |current| current.offset);
    let mut steps = Vec::new();
    for sequence in bench
        .sequences()
        .iter()
        .filter(|sequence| sequence.offset >= start)
    {
        let units = sequence.units();
        let glyph = Tone::of_glyph(sequence);
        for (index, unit) in units.iter().enumerate() {
            let (marker, payload) = unit.split();
            let so_far = &sequence.bytes()[..sequence
                .bytes()
                .len()
                .min((index + 1) * bench.encoding.unit())];
            let start = Line::new(
                format!("{:01$x} ", unit.value, unit.bits / 4),
                Tone::of_byte(sequence, index * bench.encoding.unit(), glyph),
            );
            let start = start
                .with(marker, Tone::Faint)
                .with(payload, Tone::Payload(index as u8))
                .with(
                    format!("  {:13} ", unit.role.name().replace('-', " ")),
                    Tone::Plain,
                );
            let is_last = index + 1 == units.len();
            let goes_on =
                bench.encoding == Encoding::UTF_8 && !(is_last && sequence.char().is_some());
            let next = if goes_on { allowed_next(so_far) } else { None };
            let mut lines = vec![match (next, sequence.char()) {
                (Some(next), _) => start.with(format!("the next byte must be {next}"), Tone::Faint),
                (None, Some(c)) if is_last => start.with("done: ", Tone::Faint).with(
                    format!("{} {}", notation(c), Glyph::of_char(c).as_str()),
                    Tone::Good,
                ),
                (None, Some(_)) => start.with("a low surrogate must follow", Tone::Faint),
                (None, None) => start.with("no character can come of this", Tone::Faint),
            }];
            if is_last && let Some(explanation) = sequence.explanation() {
                let recovery = format!(
                    "A decoder writes {} and starts afresh.",
                    count(sequence.replacements() as u64, "replacement character")
                );
                lines.extend([
                    Line::new(explanation, Tone::Error).indented(3),
                    Line::plain(recovery).indented(3),
                ]);
            }
            steps.push(lines);
        }
    }
    steps
}
