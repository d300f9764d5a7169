//! Encoding and decoding, a step at a time. The playground, `char --steps` and an answer key all show these same steps.
//!
//! Each payload bit keeps its colour from the code point to its byte. No row is wider than a projector's 62 columns.

use crate::decode::{Encoding, Sequence, sequences};
use crate::layout::card::sequence_of;
use crate::layout::figures::count;
use crate::layout::{Emphasis, Glyph, Line, Tone, chars};
use crate::unicode::escape::hex;
use crate::unicode::{describe, notation};

const LABEL_WIDTH: usize = 19;
const FIRST_HIGH: u32 = 0xd800;
const FIRST_LOW: u32 = 0xdc00;
const FIRST_PAIRED: u32 = 0x1_0000;

/// The first and last code point that take each number of bytes, and the marker of their first byte.
const RANGES: [(u32, u32, &str); 4] = [
    (0, 0x7f, "0"),
    (0x80, 0x7ff, "110"),
    (0x800, 0xffff, "1110"),
    (0x1_0000, 0x10_ffff, "11110"),
];

#[derive(Clone, Debug)]
pub struct Working {
    pub title: String,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug)]
pub struct Step {
    pub label: String,
    pub rows: Vec<Line>,
}

impl Step {
    fn new(label: impl Into<String>, rows: impl Into<Vec<Line>>) -> Self {
        Self {
            label: label.into(),
            rows: rows.into(),
        }
    }
}

impl Working {
    /// The lines of each step.
    pub fn lines_by_step(&self, width: usize) -> Vec<Vec<Line>> {
        let lines_of = |(step, number): (&Step, usize)| {
            let mut start = Line::new(format!("{number}. "), Tone::Accent)
                .with(&step.label, Tone::Strong)
                .with(" ", Tone::Plain);
            let labelled = |row: &Line| {
                std::mem::take(&mut start)
                    .padded(LABEL_WIDTH)
                    .then(row.clone())
                    .wrapped(width, LABEL_WIDTH)
            };
            step.rows.iter().flat_map(labelled).collect()
        };
        self.steps.iter().zip(1..).map(lines_of).collect()
    }

    pub fn lines(&self, width: usize) -> Vec<Line> {
        let title = Line::new(&self.title, Tone::Strong).wrapped(width, 2);
        [title, self.lines_by_step(width).concat()].concat()
    }
}

pub fn marker(bits: &str) -> Line {
    Line::new(bits, Tone::Faint).emphasized(Emphasis::Underline)
}

/// The four ranges of UTF-8, each with the template of its bytes.
pub fn ranges() -> Vec<Line> {
    let row = |(&(first, last, lead), more): (&(u32, u32, &str), u8)| {
        let mut line = Line::plain(format!("{} to {}", notation(first), notation(last))).padded(21);
        for (bits, index) in [lead].into_iter().chain(["10"; 3]).zip(0..=more) {
            let gap = if index > 0 { " " } else { "" };
            line = line.with(gap, Tone::Plain).then(marker(bits)).with(
                format!(" {}", "x".repeat(8 - bits.len())),
                Tone::Payload(index),
            );
        }
        line
    };
    let heading = Line::new("code points", Tone::Faint)
        .padded(21)
        .with("bytes: ", Tone::Faint)
        .then(marker("marker bits"))
        .with(", and x for payload", Tone::Faint);
    [heading]
        .into_iter()
        .chain(RANGES.iter().zip(0..).map(row))
        .collect()
}

/// The bits of a sequence that are the code point's, a group for each unit.
pub fn payloads(sequence: &Sequence) -> Line {
    let group = |(unit, index): (crate::decode::Unit, u8)| {
        Line::plain(if index > 0 { " " } else { "" }).with(unit.split().1, Tone::Payload(index))
    };
    sequence
        .units()
        .into_iter()
        .zip(0..)
        .map(group)
        .fold(Line::default(), Line::then)
}

/// All the bits of a sequence, and under them a line that labels its markers.
fn with_markers(sequence: &Sequence) -> [Line; 2] {
    let mut bits = Line::default();
    let mut labels = Line::default();
    for (unit, index) in sequence.units().into_iter().zip(0..) {
        let (own, payload) = unit.split();
        let gap = if index > 0 { "  " } else { "" };
        bits = bits.with(gap, Tone::Plain);
        labels = labels
            .padded(bits.width())
            .with("^".repeat(own.len()), Tone::Faint);
        bits = bits
            .then(marker(&own))
            .with(" ", Tone::Plain)
            .with(payload, Tone::Payload(index));
    }
    [bits, labels.with(" marker", Tone::Faint)]
}

fn named(c: char) -> String {
    format!("{} {}", Glyph::of_char(c).as_str(), describe(c))
}

fn result(c: char) -> Line {
    Line::new(
        format!("{} {}", notation(c), Glyph::of_char(c).as_str()),
        Tone::Good,
    )
}

pub fn to_utf8(c: char) -> Option<Working> {
    let sequence = sequence_of(c, Encoding::UTF_8)?;
    let length = sequence.bytes().len();
    let (first, last, _) = RANGES[length - 1];
    let room: usize = sequence
        .units()
        .iter()
        .map(|unit| unit.bits - unit.marker_bits)
        .sum();
    let range = format!(
        "{} to {} takes {}",
        notation(first),
        notation(last),
        count(length as u64, "byte")
    );
    Some(Working {
        title: format!("UTF-8 for {}", named(c)),
        steps: vec![
            Step::new("find the range", [Line::plain(range)]),
            Step::new(
                format!("write {room} bits"),
                [Line::plain(format!("{:#04X} = ", u32::from(c))).then(payloads(&sequence))],
            ),
            Step::new("add the markers", with_markers(&sequence)),
            Step::new("write it in hex", [chars::bytes(&sequence, " ")]),
        ],
    })
}

pub fn to_utf16(c: char) -> Option<Working> {
    let code = u32::from(c);
    let title = format!("UTF-16 for {}", named(c));
    let Some(rest) = code.checked_sub(FIRST_PAIRED) else {
        let unit = Line::plain("below U+10000, so it is the unit ")
            .with(format!("{code:04x}"), Tone::Good);
        return Some(Working {
            title,
            steps: vec![Step::new("find the range", [unit])],
        });
    };
    let [high, low] = [rest >> 10, rest & 0x3ff];
    let halves = Line::new(format!("{high:#05X}"), Tone::Payload(0))
        .with(" and ", Tone::Plain)
        .with(format!("{low:#05X}"), Tone::Payload(1));
    let surrogate = |first: u32, half: u32, index: u8| {
        [Line::plain(format!("{first:#X} + "))
            .with(format!("{half:#05X}"), Tone::Payload(index))
            .with(" = ", Tone::Plain)
            .with(format!("{:04x}", first + half), Tone::Good)]
    };
    Some(Working {
        title,
        steps: vec![
            Step::new(
                "subtract",
                [Line::plain(format!(
                    "{code:#X} - 0x10000 = {rest:#07X}, in 20 bits"
                ))],
            ),
            Step::new(
                "split in two",
                [payloads(&sequence_of(c, Encoding::UTF_16BE)?)
                    .with(" = ", Tone::Plain)
                    .then(halves)],
            ),
            Step::new("high surrogate", surrogate(FIRST_HIGH, high, 0)),
            Step::new("low surrogate", surrogate(FIRST_LOW, low, 1)),
        ],
    })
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

fn character_from_utf8(sequence: &Sequence, c: char) -> Vec<Step> {
    let bytes = sequence.bytes();
    if c.is_ascii() {
        return vec![Step::new(
            format!("read {}", hex(bytes)),
            [Line::plain("below 80, so it is ASCII: ").then(result(c))],
        )];
    }
    vec![
        Step::new(
            format!("read {:02x}", bytes[0]),
            [Line::plain(format!("a lead of {} bytes: ", bytes.len()))
                .then(chars::bytes(sequence, " "))],
        ),
        Step::new("find markers", with_markers(sequence)),
        Step::new(
            "join the rest",
            [payloads(sequence).with(" = ", Tone::Plain).then(result(c))],
        ),
    ]
}

/// A decoder gives up on the longest start of a character that it has, writes U+FFFD, and goes on with the very next
/// byte. The Unicode standard calls that start a maximal subpart.
fn recovery(part: &[u8], next: Option<u8>) -> Step {
    let why = match (allowed_next(part), next) {
        (Some(allowed), Some(next)) => format!("{allowed} must come next, but {next:02x} does"),
        (Some(allowed), None) => format!("{allowed} must come next, but nothing does"),
        (None, _) if part[0] < 0xc0 => "it has no lead to continue".into(),
        (None, _) => "no character starts with this byte".into(),
    };
    let onward = next
        .map(|next| format!(", and start afresh at {next:02x}"))
        .unwrap_or_default();
    Step::new(
        format!("read {}", hex(part)),
        [
            Line::new(why, Tone::Error),
            Line::plain(format!("write U+FFFD{onward}")),
        ],
    )
}

pub fn from_utf8(bytes: &[u8]) -> Working {
    let mut steps = Vec::new();
    for sequence in sequences(bytes, Encoding::UTF_8) {
        let Some(malformation) = sequence.malformation() else {
            steps.extend(
                sequence
                    .char()
                    .into_iter()
                    .flat_map(|c| character_from_utf8(&sequence, c)),
            );
            continue;
        };
        let mut end = sequence.offset as usize;
        for chunk in sequence.bytes().utf8_chunks() {
            end += chunk.invalid().len();
            steps.push(recovery(chunk.invalid(), bytes.get(end).copied()));
        }
        // Such bytes have the shape of a character, so why they are refused is not plain from the steps.
        if malformation.spells.is_some() {
            steps.push(Step::new(
                "the reason",
                Vec::from_iter(sequence.explanation().map(Line::plain)),
            ));
        }
    }
    Working {
        title: format!("Decoding {} as UTF-8", brief(bytes)),
        steps,
    }
}

fn brief(bytes: &[u8]) -> String {
    const SHOWN: usize = 12;
    let more = if bytes.len() > SHOWN { " …" } else { "" };
    hex(&bytes[..bytes.len().min(SHOWN)]) + more
}

fn character_from_utf16(sequence: &Sequence) -> Vec<Step> {
    let units: Vec<u32> = sequence.units().iter().map(|unit| unit.value).collect();
    let half = |name: &str, unit: u32, first: u32, index: u8| {
        let row = Line::plain(format!("{name} surrogate: {unit:#X} - {first:#X} = "))
            .with(format!("{:#05X}", unit - first), Tone::Payload(index));
        Step::new(format!("read {unit:04x}"), [row])
    };
    match (sequence.char(), &units[..]) {
        (Some(c), &[high, low]) => {
            let rest = u32::from(c) - FIRST_PAIRED;
            vec![
                half("high", high, FIRST_HIGH, 0),
                half("low", low, FIRST_LOW, 1),
                Step::new(
                    "join the bits",
                    [payloads(sequence).with(format!(" = {rest:#07X}"), Tone::Plain)],
                ),
                Step::new(
                    "add 0x10000",
                    [Line::plain(format!("{rest:#07X} + 0x10000 = ")).then(result(c))],
                ),
            ]
        }
        (Some(c), _) => vec![Step::new(
            format!("read {:04x}", u32::from(c)),
            [Line::plain("no surrogate, so it is ").then(result(c))],
        )],
        (None, _) => {
            let why = Line::new(sequence.explanation().unwrap_or_default(), Tone::Error);
            vec![Step::new(
                format!("read {}", hex(sequence.bytes())),
                [why, Line::plain("write U+FFFD, and go on")],
            )]
        }
    }
}

/// `None` unless `encoding` is UTF-8 or UTF-16.
pub fn decoding(bytes: &[u8], encoding: Encoding) -> Option<Working> {
    match encoding {
        Encoding::UTF_8 => Some(from_utf8(bytes)),
        Encoding::UTF_16LE | Encoding::UTF_16BE => Some(Working {
            title: format!("Decoding {} as {encoding}", brief(bytes)),
            steps: sequences(bytes, encoding)
                .flat_map(|sequence| character_from_utf16(&sequence))
                .collect(),
        }),
        _ => None,
    }
}

/// How to cut well-formed `bytes`, which are longer than `limit`, between characters.
pub fn cutting(bytes: &[u8], limit: usize) -> Working {
    let safe = Encoding::UTF_8.start_of(bytes, limit);
    let attempt = |length: usize| {
        let verdict = if length == safe {
            Line::plain("starts a character: ").with(format!("keep {length}"), Tone::Good)
        } else {
            Line::plain("continues one: go back")
        };
        Step::new(
            format!("try {length}"),
            [Line::plain(format!("the next byte, {:02x}, ", bytes[length])).then(verdict)],
        )
    };
    Working {
        title: format!("Cutting to {} or fewer", count(limit as u64, "byte")),
        steps: (safe..=limit).rev().map(attempt).collect(),
    }
}

/// How to get `c` back from its UTF-8 read as Latin-1.
pub fn ungarbling(c: char) -> Working {
    let bytes = c.to_string().into_bytes();
    let mut working = from_utf8(&bytes);
    working.title = "Undoing UTF-8 read as Latin-1".into();
    let back = Line::plain(format!("each code point is its byte: {}", hex(&bytes)));
    working.steps.insert(0, Step::new("back to bytes", [back]));
    working
}
