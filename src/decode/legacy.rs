//! One sequence of a legacy encoding at a time, by the libraries' tables.

use encoding_rs::DecoderResult;

use super::encoding::HighHalf;
use super::{Malformed, Value};

/// The ISO-2022-JP escape in force.
pub type Shift = [u8; 3];
pub const ASCII_SHIFT: Shift = *b"\x1b(B";
const SHIFTS: [Shift; 5] = [ASCII_SHIFT, *b"\x1b(J", *b"\x1b(I", *b"\x1b$@", *b"\x1b$B"];

#[inline]
pub fn single_byte(byte: u8, high_half: &HighHalf) -> Value {
    match byte.checked_sub(0x80) {
        None => Value::Char(byte.into()),
        Some(index) => {
            high_half[usize::from(index)].map_or(Malformed::InvalidByte.bare(), Value::Char)
        }
    }
}

pub fn first_multi_byte(bytes: &[u8], encoding: &'static encoding_rs::Encoding) -> (usize, Value) {
    match bytes[0] {
        ascii @ ..0x80 => (1, Value::Char(ascii.into())),
        _ => feed(encoding.new_decoder_without_bom_handling(), bytes),
    }
}

pub fn shift_at(bytes: &[u8]) -> Option<Shift> {
    SHIFTS.into_iter().find(|shift| bytes.starts_with(shift))
}

pub fn first_iso_2022_jp(bytes: &[u8], shift: &mut Shift) -> (usize, Value) {
    if let Some(next) = shift_at(bytes) {
        *shift = next;
        return (next.len(), Value::Shift);
    }
    if bytes[0] == 0x1b {
        return (1, Malformed::InvalidByte.bare());
    }
    let mut decoder = encoding_rs::ISO_2022_JP.new_decoder_without_bom_handling();
    let _ = decoder.decode_to_utf16_without_replacement(shift, &mut [0; 4], false);
    // An escape always starts a sequence of its own, even after half a pair.
    feed(
        decoder,
        &bytes[..if bytes.get(1) == Some(&0x1b) {
            1
        } else {
            bytes.len()
        }],
    )
}

/// Gives `decoder` one byte at a time until it answers.
fn feed(mut decoder: encoding_rs::Decoder, bytes: &[u8]) -> (usize, Value) {
    let mut units = [0; 4];
    for (index, byte) in bytes.iter().enumerate() {
        match decoder.decode_to_utf16_without_replacement(&[*byte], &mut units, false) {
            (DecoderResult::Malformed(length, _), ..) => {
                return (
                    usize::from(length).clamp(1, index + 1),
                    Malformed::InvalidByte.bare(),
                );
            }
            (_, _, 0) => {}
            (_, _, written) => {
                let mut chars = char::decode_utf16(units[..written].iter().copied()).flatten();
                let first = chars.next().unwrap_or(char::REPLACEMENT_CHARACTER);
                return (
                    index + 1,
                    chars
                        .next()
                        .map_or(Value::Char(first), |mark| Value::Pair(first, mark)),
                );
            }
        }
    }
    (bytes.len(), Value::truncated(None))
}
