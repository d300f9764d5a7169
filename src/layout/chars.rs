//! One sequence a row: bytes, bits, code point, glyph, and name or malformation.

use super::{Glyph, Line, Tone};
use crate::decode::Sequence;
use crate::unicode::notation;

const BYTES_WIDTH: usize = 13;
const BITS_WIDTH: usize = 37;

/// A sequence's bytes, each in the tone of its role.
pub fn bytes(sequence: &Sequence, separator: &str) -> Line {
    let glyph = Tone::of_glyph(sequence);
    sequence
        .bytes()
        .iter()
        .enumerate()
        .fold(Line::default(), |line, (index, byte)| {
            line.with(
                format!("{}{byte:02x}", if index > 0 { separator } else { "" }),
                Tone::of_byte(sequence, index, glyph),
            )
        })
}

/// A sequence's units in binary, with markers faint and each unit's payload in its own tone.
pub fn bits(sequence: &Sequence) -> Line {
    sequence
        .units()
        .iter()
        .enumerate()
        .fold(Line::default(), |line, (index, unit)| {
            let (marker, payload) = unit.split();
            line.with(if index > 0 { " " } else { "" }, Tone::Plain)
                .with(marker, Tone::Faint)
                .with(payload, Tone::Payload(index as u8))
        })
}

/// The names of a [`row`]'s columns.
pub fn heading(with_bits: bool) -> String {
    let bits = if with_bits {
        format!("{:BITS_WIDTH$}", "bits")
    } else {
        String::new()
    };
    format!("{:BYTES_WIDTH$}{bits}{:13}name", "bytes", "code point")
}

/// All of a row but its offset.
pub fn row(sequence: &Sequence, with_bits: bool) -> Line {
    let bytes = bytes(sequence, " ")
        .with(" ", Tone::Plain)
        .padded(BYTES_WIDTH);
    let left = if with_bits {
        bytes.then(bits(sequence).with(" ", Tone::Plain).padded(BITS_WIDTH))
    } else {
        bytes
    };
    let glyph = Line::new(Glyph::of(sequence).as_str(), Tone::of_glyph(sequence)).padded(4);
    let line = left
        .then(
            Line::new(
                sequence.char().map(notation).unwrap_or_default(),
                Tone::Strong,
            )
            .padded(9),
        )
        .then(glyph);
    match (sequence.malformation(), sequence.explanation()) {
        (Some(malformation), Some(explanation)) => line
            .with(malformation.kind.name(), Tone::Error)
            .with(format!(": {explanation}"), Tone::Plain),
        _ => line.with(sequence.name(), Tone::Plain),
    }
}
