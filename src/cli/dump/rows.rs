//! One sequence a row, as text or JSON. All but the offset depends on the sequence alone, so it is laid out once.

use core::fmt::NumBuffer;

use serde::Serialize;

use super::slices::Slice;
use super::{Style, offset_in_hex};
use crate::cli::inert::write_json;
use crate::cli::options::Format;
use crate::decode::Sequence;
use crate::layout::{Tone, chars};
use crate::unicode::escape::hex;

const SLOTS: usize = 1 << 14;

#[derive(Default)]
pub struct Cache(Vec<Option<(Sequence, Box<[u8]>)>>);

#[derive(Serialize)]
struct Record {
    length: usize,
    bytes: String,
    code_point: Option<u32>,
    name: String,
    roles: Vec<&'static str>,
    malformed: Option<&'static str>,
    spells: Option<u32>,
    replacements: usize,
    encoding: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    message: Option<String>,
}

fn after_offset(sequence: &Sequence, style: Style) -> Box<[u8]> {
    let mut out = Vec::new();
    if style.format == Format::Json {
        let malformation = sequence.malformation();
        let length = sequence.bytes().len();
        let record = Record {
            length,
            bytes: hex(sequence.bytes()),
            code_point: sequence.char().map(u32::from),
            name: sequence.name(),
            roles: (0..length)
                .map(|index| sequence.role(index).name())
                .collect(),
            malformed: malformation.map(|malformation| malformation.kind.name()),
            spells: malformation.and_then(|malformation| malformation.spells),
            replacements: sequence.replacements(),
            encoding: sequence.encoding.name(),
            message: sequence.explanation(),
        };
        // Writing to memory cannot fail. The object's opening brace gives way to the offset.
        let _ = write_json(&mut out, &record);
        out[0] = b',';
    } else {
        let row = chars::row(sequence, true).indented(2);
        out = if style.has_colour {
            format!("{:#}{}", Tone::Faint.style(), row.painted())
        } else {
            row.to_string()
        }
        .into_bytes();
    }
    out.push(b'\n');
    out.into()
}

/// Lays `slice` out in `out`, and gives the length.
pub fn print(slice: &Slice, style: Style, cache: &mut Cache, out: &mut Vec<u8>) -> usize {
    cache.0.resize(
        if slice.range.end - slice.range.start < 2048 && cache.0.is_empty() {
            256
        } else {
            cache.0.len().max(SLOTS)
        },
        None,
    );
    let faint = if style.has_colour {
        Tone::Faint.style().to_string()
    } else {
        String::new()
    };
    out.clear();
    for (sequences, wanted) in slice.runs() {
        let is_before = |sequence: &Sequence| {
            if slice.is_first {
                sequence.end() <= wanted.start
            } else {
                sequence.offset < wanted.start
            }
        };
        for mut sequence in sequences
            .skip_while(is_before)
            .take_while(|sequence| sequence.offset < wanted.end)
        {
            let offset = std::mem::take(&mut sequence.offset);
            if style.format == Format::Json {
                out.extend_from_slice(b"{\"offset\":");
                out.extend_from_slice(offset.format_into(&mut NumBuffer::new()).as_bytes());
            } else {
                let (digits, start) = offset_in_hex(offset, style.offset_digits);
                out.extend_from_slice(faint.as_bytes());
                out.extend_from_slice(&digits[start..]);
            }
            let malformed = || {
                let next = sequence
                    .malformation()
                    .and_then(|malformation| malformation.followed_by)
                    .unwrap_or(0);
                sequence
                    .bytes()
                    .iter()
                    .fold(usize::from(next), |hash, &byte| {
                        hash * 61 + usize::from(byte)
                    })
            };
            let slot = sequence.char().map_or_else(malformed, |c| c as usize) & (cache.0.len() - 1);
            cache.0[slot].take_if(|(known, _)| *known != sequence);
            out.extend_from_slice(
                &cache.0[slot]
                    .get_or_insert_with(|| (sequence, after_offset(&sequence, style)))
                    .1,
            );
        }
    }
    out.len()
}
