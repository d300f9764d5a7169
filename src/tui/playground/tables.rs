//! The tables that a lesson refers to: binary, hex, and the map of all bytes.

use crate::decode::{Encoding, Malformed, Value, utf8};
use crate::layout::{Emphasis, Glyph, Line, Tone};

/// From this width on, the map has a space between its columns.
const SPACED_MAP: usize = 94;

pub fn binary(byte: u8) -> Vec<Line> {
    let worths = [128, 64, 32, 16, 8, 4, 2, 1];
    let row = |name: &str, cell: &dyn Fn(u8) -> Line| {
        worths
            .into_iter()
            .map(cell)
            .fold(Line::new(name, Tone::Faint).padded(6), Line::then)
    };
    let tone = |worth: u8| {
        if byte & worth == 0 {
            Tone::Faint
        } else {
            Tone::Accent
        }
    };
    let terms: Vec<String> = worths
        .iter()
        .filter(|&&worth| byte & worth != 0)
        .map(u8::to_string)
        .collect();
    let sum = if terms.len() > 1 {
        format!("{} = ", terms.join(" + "))
    } else {
        String::new()
    };
    vec![
        row("bit", &|worth| {
            Line::new(format!("{:>5}", u8::from(byte & worth != 0)), tone(worth))
        }),
        row("worth", &|worth| {
            Line::new(format!("{worth:>5}"), tone(worth))
        }),
        Line::default(),
        Line::plain(format!("{byte:08b} is {sum}")).with(byte.to_string(), Tone::Good),
    ]
}

pub fn hex(byte: u8) -> Vec<Line> {
    let cell = |digit: u8| {
        Line::plain(format!("{digit:04b} = "))
            .with(format!("{digit:x}"), Tone::Accent)
            .padded(14)
    };
    let mut lines: Vec<Line> = (0..4)
        .map(|row| {
            (row..16)
                .step_by(4)
                .map(cell)
                .fold(Line::default(), Line::then)
        })
        .collect();
    let example = Line::plain(format!("So {:04b} {:04b} is ", byte >> 4, byte & 15))
        .with(format!("{byte:02x}"), Tone::Good);
    lines.extend([Line::default(), example]);
    lines
}

/// A byte's mark on the map. The decoder is asked, with the continuations that suit the byte best.
fn mark(byte: u8) -> Line {
    let completed = [0x80, 0xa0].map(|second| utf8::first(&[byte, second, 0x80, 0x80]));
    match completed
        .iter()
        .find(|(_, value)| matches!(value, Value::Char(_)))
        .unwrap_or(&completed[0])
    {
        (1, Value::Char(c)) if c.is_control() => Line::new("·", Tone::Blank),
        (1, Value::Char(c)) => Line::plain(c.to_string()),
        (length, Value::Char(_)) => Line::new(length.to_string(), Tone::High),
        (_, Value::Malformed(fault)) if fault.kind == Malformed::StrayContinuation => {
            Line::new("c", Tone::Continuation)
        }
        _ => Line::new(Glyph::MALFORMED, Tone::Error),
    }
}

/// Two rows of sixteen bytes to a line. ASCII has only the first half.
pub fn map(current: Option<u8>, encoding: Encoding, width: usize) -> Vec<Line> {
    const RANGES: [&str; 8] = [
        "ASCII controls",
        "signs, digits",
        "capitals",
        "small letters",
        "continuations",
        "continuations",
        "lead of 2; ✗ unused",
        "lead of 3; lead of 4",
    ];
    let gap = if width >= SPACED_MAP { " " } else { "" };
    let half = |name: String, cell: &dyn Fn(u8) -> Line| {
        (0..16)
            .fold(Line::new(name, Tone::Accent), |line, column| {
                line.then(cell(column)).with(gap, Tone::Plain)
            })
            .with("  ", Tone::Plain)
    };
    let heading = || {
        half("   ".into(), &|column| {
            Line::new(format!("{column:x}"), Tone::Accent)
        })
    };
    let row = |high: u8| {
        half(format!("{high:x}_ "), &|column| {
            let byte = high << 4 | column;
            mark(byte).emphasized(if Some(byte) == current {
                Emphasis::Cursor
            } else {
                Emphasis::None
            })
        })
    };
    let line = |(high, name): (u8, &str)| row(high).then(row(high + 1)).with(name, Tone::Faint);
    let count = if encoding == Encoding::ASCII { 4 } else { 8 };
    [heading().then(heading())]
        .into_iter()
        .chain((0..16).step_by(2).zip(RANGES).take(count).map(line))
        .collect()
}
