//! What the playground shows under its bytes.

use super::{Bench, steps};
use crate::decode::{Encoding, Malformed, Value, text_of, utf8};
use crate::diagnose::search::Step;
use crate::layout::{Emphasis, Glyph, Line, Tone, card, excerpt};
use crate::scan::Stats;
use crate::unicode::grapheme;

/// The wrong decodings on offer, the commonest first.
pub const MISREADINGS: [&str; 6] = [
    "windows-1252",
    "ISO-8859-1",
    "macintosh",
    "IBM437",
    "windows-1251",
    "Shift_JIS",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pane {
    Bits,
    Lengths,
    Encode,
    Decode,
    Map,
    Pages,
    Garble,
}

impl Pane {
    pub const ALL: [Self; 7] = [
        Self::Bits,
        Self::Lengths,
        Self::Encode,
        Self::Decode,
        Self::Map,
        Self::Pages,
        Self::Garble,
    ];

    pub fn name(self) -> &'static str {
        [
            "bits", "lengths", "encode", "decode", "map", "pages", "garble",
        ][self as usize]
    }

    pub fn title(self) -> &'static str {
        match self {
            Self::Bits => "the character under the cursor",
            Self::Lengths => "the same text in three forms, and how long it is",
            Self::Encode => "from the code point to its bytes, step by step",
            Self::Decode => "from the bytes to code points, byte by byte",
            Self::Map => "all 256 byte values, by their role in UTF-8",
            Self::Pages => "the same bytes in other encodings",
            Self::Garble => "what a wrong decoding makes of it",
        }
    }
}

/// How many steps or choices the pane has.
pub fn choices(bench: &Bench) -> usize {
    match bench.pane {
        Pane::Encode => steps::encoding(bench).len(),
        Pane::Decode => steps::decoding(bench).len(),
        Pane::Garble => MISREADINGS.len(),
        _ => 1,
    }
    .max(1)
}

pub fn lines(bench: &Bench, width: usize) -> Vec<Line> {
    let reached = |steps: Vec<Vec<Line>>| {
        let more =
            (bench.choice + 1 < steps.len()).then(|| Line::new("↓ for the next step", Tone::Faint));
        steps
            .into_iter()
            .take(bench.choice + 1)
            .flatten()
            .chain(more)
            .collect()
    };
    match bench.pane {
        Pane::Bits => bench.current().map_or(Vec::new(), |sequence| {
            let forms = sequence
                .char()
                .map(|c| card::forms(c, bench.encoding, width));
            let grapheme = crate::scan::graphemes(&bench.sequences())
                .into_iter()
                .find(|parts| parts.contains(&sequence))
                .and_then(|parts| card::grapheme_line(parts, sequence.offset));
            [
                card::headline(&sequence, width),
                card::diagram(&sequence, width),
                forms.into_iter().chain(grapheme).collect(),
            ]
            .concat()
        }),
        Pane::Lengths => lengths(bench),
        Pane::Encode => reached(steps::encoding(bench)),
        Pane::Decode => reached(steps::decoding(bench)),
        Pane::Map => map(bench.bytes.get(bench.bit / 8).copied()),
        Pane::Pages => pages(bench),
        Pane::Garble => garble(bench, width),
    }
}

fn lengths(bench: &Bench) -> Vec<Line> {
    let text = String::from_utf8_lossy(&text_of(&bench.sequences())).into_owned();
    let census = Stats::of_text(text.as_bytes(), b'\n').census();
    let current = bench.current().map_or(0, |current| {
        bench
            .sequences()
            .iter()
            .take_while(|sequence| sequence.offset < current.offset)
            .count()
    });
    let form = |name: &str, encoding: Encoding| {
        let units = text
            .chars()
            .enumerate()
            .skip(current.saturating_sub(2))
            .map(|(index, c)| {
                Line::new(
                    card::units_in(&c.to_string(), encoding).replace(' ', "-"),
                    Tone::Continuation,
                )
                .emphasized(if index == current {
                    Emphasis::Underline
                } else {
                    Emphasis::None
                })
            });
        let start = Line::new(name, Tone::Strong)
            .with(
                format!(
                    "{:>4} bytes  ",
                    encoding.encode(&text).map_or(0, |bytes| bytes.len())
                ),
                Tone::Plain,
            )
            .padded(20);
        units.fold(start, |line, unit| line.then(unit).with(" ", Tone::Plain))
    };
    let length = |number: u64, what: &str, who: &str| {
        Line::new(format!("{number:>4} "), Tone::Accent)
            .with(format!("{what:15}"), Tone::Plain)
            .with(who, Tone::Faint)
    };
    vec![
        form("UTF-8 ", Encoding::UTF_8),
        form("UTF-16", Encoding::UTF_16BE),
        form("UTF-32", Encoding::UTF_32BE),
        length(
            text.len() as u64,
            "UTF-8 bytes",
            "strlen(s) in C, s.len() in Rust",
        ),
        length(census.utf16_units, "UTF-16 units", "s.length in JavaScript"),
        length(census.code_points, "code points", "len(s) in Python"),
        length(
            census.graphemes,
            "graphemes",
            "s.count in Swift; what a reader calls characters",
        ),
        length(
            grapheme::width(&text) as u64,
            "cells",
            "how wide a terminal draws it",
        ),
    ]
}

/// A byte's mark on the map, and its tone. The decoder is asked, with the continuations that suit the byte best.
fn role_of(byte: u8) -> (String, Tone) {
    let completed = [0x80, 0xa0].map(|second| utf8::first(&[byte, second, 0x80, 0x80]));
    match completed
        .iter()
        .find(|(_, value)| matches!(value, Value::Char(_)))
        .unwrap_or(&completed[0])
    {
        (1, Value::Char(c)) => (
            Glyph::of_char(*c).as_str().into(),
            if c.is_ascii_graphic() {
                Tone::Plain
            } else {
                Tone::Blank
            },
        ),
        (length, Value::Char(_)) => (length.to_string(), Tone::High),
        (_, Value::Malformed(fault)) if fault.kind == Malformed::StrayContinuation => {
            ("c".into(), Tone::Continuation)
        }
        _ => (Glyph::MALFORMED.into(), Tone::Error),
    }
}

fn map(current: Option<u8>) -> Vec<Line> {
    const NOTES: [&str; 8] = [
        "controls",
        "ASCII",
        "",
        "",
        "continues",
        "",
        "lead of 2",
        "of 3 or 4",
    ];
    let row = |(first, note): (u8, &str)| {
        let marks = (first..=first + 31).map(|byte| {
            let (mark, tone) = role_of(byte);
            Line::new(mark, tone).emphasized(if Some(byte) == current {
                Emphasis::Cursor
            } else {
                Emphasis::None
            })
        });
        marks
            .fold(
                Line::new(format!("{first:02x} "), Tone::Faint),
                |line, mark| line.then(mark).with(" ", Tone::Plain),
            )
            .with(format!(" {note}"), Tone::Faint)
    };
    (0..=0xe0).step_by(32).zip(NOTES).map(row).collect()
}

fn pages(bench: &Bench) -> Vec<Line> {
    let read = |name: &str| {
        let sequences: Vec<_> =
            crate::decode::sequences(&bench.bytes, Encoding::named(name)).collect();
        let shown = sequences
            .iter()
            .map(|sequence| match sequence.malformation() {
                Some(_) => Line::new(Glyph::MALFORMED, Tone::Error),
                None => excerpt::text(String::from_iter(sequence.chars()).as_bytes()),
            });
        shown.fold(Line::new(name, Tone::Strong).padded(15), Line::then)
    };
    [
        "UTF-8",
        "windows-1252",
        "ISO-8859-1",
        "macintosh",
        "IBM437",
        "windows-1251",
        "KOI8-R",
        "UTF-16LE",
    ]
    .map(read)
    .into()
}

fn garble(bench: &Bench, width: usize) -> Vec<Line> {
    let Some(text) = bench.text() else {
        return vec![Line::plain(
            "These bytes are malformed already. Press u to undo, or t to type some text.",
        )];
    };
    let row = |(index, name): (usize, &str)| {
        let garbled = Step::utf8_as(Encoding::named(name))
            .garble(&text)
            .unwrap_or_default();
        let lost = if garbled.contains('\u{fffd}') && !text.contains('\u{fffd}') {
            "  bytes are lost: this cannot be undone"
        } else {
            ""
        };
        let label = Line::new(format!("read as {name}"), Tone::Strong).emphasized(
            if index == bench.choice {
                Emphasis::Selected
            } else {
                Emphasis::None
            },
        );
        label
            .padded(23)
            .then(excerpt::text(garbled.as_bytes()))
            .with(lost, Tone::Warning)
    };
    let shown = bench
        .current()
        .and_then(|sequence| sequence.char())
        .filter(|c| !c.is_ascii())
        .or(text.chars().find(|c| !c.is_ascii()));
    let how = shown
        .into_iter()
        .flat_map(|c| card::garbling(bench.misreading().into(), &c.to_string()))
        .flat_map(|line| line.wrapped(width, 2));
    MISREADINGS
        .into_iter()
        .enumerate()
        .map(row)
        .chain(how)
        .collect()
}
