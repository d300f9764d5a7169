//! Binary formats that would pass for legacy text, since they are mostly strings and have few controls.
//!
//! Each states the lengths of its strings, so transcoding would destroy it.

use crate::text::{has_noise, lines};

/// How much of a serialized value may be bare numbers that are also printable ASCII, as all of a text would be.
const MOST_PRINTABLE_PERCENT: usize = 25;

/// The name of the format that starts with `opening`, which `is_whole` if nothing follows.
pub fn binary_format(opening: &[u8], is_whole: bool) -> Option<&'static str> {
    let is_serialized =
        |is_container: fn(u8) -> bool, item| is_serialized(opening, is_whole, is_container, item);
    Some(match opening {
        [0x1a, 0x01, _, 0..=1, ..] | [0x1e, 0x02, _, 0..=1, ..] => "terminfo",
        [b';', b'E', b'L', b'C', 0..0x20, ..] => "elc",
        [b'.', b's', b'n', b'd', 0, ..] => "au",
        [0x80, 2..=5, ..] => "pickle",
        [0xd9, 0xd9, 0xf7, ..] => "CBOR",
        _ if is_netpbm(opening) => "Netpbm",
        _ if is_dbf(opening) => "dbf",
        _ if is_marc(opening) => "MARC",
        _ if is_text_pickle(opening) => "pickle",
        _ if is_serialized(
            |byte| matches!(byte, 0x80..=0x9f | 0xdc..=0xdf),
            message_pack_item,
        ) =>
        {
            "MessagePack"
        }
        _ if is_serialized(|byte| matches!(byte, 0x80..=0xbf), cbor_item) => "CBOR",
        _ if is_protobuf(opening, is_whole) => "protobuf",
        _ => return None,
    })
}

fn is_netpbm(opening: &[u8]) -> bool {
    let [b'P', b'4'..=b'6', b' ' | b'\n' | b'\r', rest @ ..] = opening else {
        return false;
    };
    let header = lines(rest).filter(|(_, line)| !line.starts_with(b"#"));
    let words = header.flat_map(|(_, line)| line.split(u8::is_ascii_whitespace));
    let sizes = words.filter(|word| !word.is_empty()).take(2);
    sizes
        .filter(|size| size.iter().all(u8::is_ascii_digit))
        .count()
        == 2
}

/// It starts with a version and a date, and describes each column in 32 bytes, up to a CR.
fn is_dbf(opening: &[u8]) -> bool {
    let Some((&[_, _, 1..=12, 1..=31, ..], columns)) = opening.split_first_chunk::<32>() else {
        return false;
    };
    let is_column =
        |column: &&[u8]| column.len() == 32 && column[10] == 0 && column[11].is_ascii_graphic();
    let count = columns.chunks(32).take_while(is_column).count();
    count > 0 && columns.get(32 * count).is_none_or(|&end| end == b'\r')
}

fn is_marc(opening: &[u8]) -> bool {
    opening.get(20..24) == Some(b"4500")
        && opening[..5].iter().all(u8::is_ascii_digit)
        && opening.contains(&0x1e)
}

/// Pickle's first protocol is lines of Latin-1. The first value is numbered `p0` or `p1`.
fn is_text_pickle(opening: &[u8]) -> bool {
    let is_first_memo =
        |line: &[u8]| matches!(line, b"p0" | b"p1" | b"(dp0" | b"(dp1" | b"(lp0" | b"(lp1");
    matches!(opening.first(), Some(b'(' | b'V' | b'c'))
        && lines(opening).take(3).any(|(_, line)| is_first_memo(line))
}

/// The start of a value in MessagePack or CBOR.
struct Item {
    /// The bytes of its tag and length.
    head: usize,
    body: Body,
}

enum Body {
    Text(u64),
    Bytes(u64),
    /// This many values follow, or as many as come before an end mark.
    Values(Option<u64>),
    End,
}

/// Whether `opening` is a run of maps or arrays in which `item` can read every value.
fn is_serialized(
    opening: &[u8],
    is_whole: bool,
    is_container: fn(u8) -> bool,
    item: fn(&[u8]) -> Option<Item>,
) -> bool {
    // How many values each open container still lacks.
    let mut open: Vec<Option<u64>> = Vec::new();
    let mut rest = opening;
    let mut printable = 0;
    let mut strings = 0;
    while let Some(&tag) = rest.first() {
        if open.is_empty() && !is_container(tag) {
            return false;
        }
        let Some(Item { head, body }) = item(rest) else {
            return false;
        };
        if let Some(Some(lacking)) = open.last_mut() {
            *lacking -= 1;
        }
        let length = match body {
            Body::Text(length) | Body::Bytes(length) => {
                usize::try_from(length).unwrap_or(usize::MAX)
            }
            _ => 0,
        };
        let Some((value, after)) = rest.split_at_checked(head.saturating_add(length)) else {
            open.push(None);
            break;
        };
        match body {
            Body::Text(_) if str::from_utf8(&value[head..]).is_err() => return false,
            Body::Text(_) => strings += 1,
            Body::Bytes(_) => {
                printable += usize::from(value.len() == 1 && tag >= b' ' && tag.is_ascii())
            }
            Body::Values(count) => open.push(count),
            Body::End if open.pop() != Some(None) => return false,
            Body::End => {}
        }
        while open.pop_if(|lacking| *lacking == Some(0)).is_some() {}
        rest = after;
    }
    let is_complete = open.is_empty() || !is_whole;
    is_complete && strings > 0 && 100 * printable <= MOST_PRINTABLE_PERCENT * opening.len()
}

/// The big-endian number in the `size` bytes after a tag, or in those of them that are there.
fn number_after_tag(bytes: &[u8], size: usize) -> u64 {
    bytes[1..]
        .iter()
        .take(size)
        .fold(0, |number, &byte| number << 8 | u64::from(byte))
}

fn message_pack_item(bytes: &[u8]) -> Option<Item> {
    let tag = bytes[0];
    let short = |body| Item { head: 1, body };
    let sized = |size: usize, body: fn(u64) -> Body| Item {
        head: 1 + size,
        body: body(number_after_tag(bytes, size)),
    };
    Some(match tag {
        0x80..=0x8f => short(Body::Values(Some(2 * u64::from(tag & 15)))),
        0x90..=0x9f => short(Body::Values(Some(u64::from(tag & 15)))),
        0xa0..=0xbf => short(Body::Text(u64::from(tag & 31))),
        0xc1 => return None,
        0xc4..=0xc6 => sized(1 << (tag - 0xc4), Body::Bytes),
        0xc7..=0xc9 => sized(1 << (tag - 0xc7), |length| Body::Bytes(length + 1)),
        0xca..=0xd3 => short(Body::Bytes(1 << (tag & 3))),
        0xd4..=0xd8 => short(Body::Bytes(1 + (1 << (tag - 0xd4)))),
        0xd9..=0xdb => sized(1 << (tag - 0xd9), Body::Text),
        0xdc..=0xdd => sized(2 << (tag - 0xdc), |count| Body::Values(Some(count))),
        0xde..=0xdf => sized(2 << (tag - 0xde), |count| Body::Values(Some(2 * count))),
        _ => short(Body::Bytes(0)),
    })
}

fn cbor_item(bytes: &[u8]) -> Option<Item> {
    let major = bytes[0] >> 5;
    let (size, argument) = match bytes[0] & 31 {
        small @ ..24 => (0, u64::from(small)),
        code @ 24..=27 => (1 << (code - 24), number_after_tag(bytes, 1 << (code - 24))),
        31 if major == 7 => {
            return Some(Item {
                head: 1,
                body: Body::End,
            });
        }
        31 if (2..=5).contains(&major) => {
            return Some(Item {
                head: 1,
                body: Body::Values(None),
            });
        }
        _ => return None,
    };
    let body = match major {
        2 => Body::Bytes(argument),
        3 => Body::Text(argument),
        4 => Body::Values(Some(argument)),
        5 => Body::Values(Some(argument.checked_mul(2)?)),
        6 => Body::Values(Some(1)),
        // Only false, true, null, undefined and floats are in use.
        7 if !matches!(bytes[0], 0xf4..=0xf7 | 0xf9..=0xfb) => return None,
        _ => Body::Bytes(0),
    };
    Some(Item {
        head: 1 + size,
        body,
    })
}

/// Whether `opening` is a run of protobuf fields that starts with a low field number, as schemas do.
fn is_protobuf(opening: &[u8], is_whole: bool) -> bool {
    fn varint(bytes: &mut &[u8]) -> Option<u64> {
        let length = 1 + bytes.iter().take(10).position(u8::is_ascii)?;
        let digits = bytes.split_off(..length)?.iter().rev();
        Some(digits.fold(0, |number, digit| number << 7 | u64::from(digit & 0x7f)))
    }
    let mut rest = opening;
    let mut fields = 0;
    let mut last_number = 0;

    while let Some(key) = varint(&mut rest) {
        // Writers put the fields in order, which text that parses by chance does not.
        if key >> 3 < last_number.max(1) || fields == 0 && key >> 3 > 3 {
            return false;
        }
        last_number = key >> 3;
        let length = match key & 7 {
            0 => varint(&mut rest).map(|_| 0),
            1 => Some(8),
            2 => varint(&mut rest),
            5 => Some(4),
            _ => return false,
        };
        fields += 1;
        if length
            .and_then(|length| rest.split_off(..usize::try_from(length).ok()?))
            .is_none()
        {
            return !is_whole && fields > 3;
        }
    }
    // A text that starts with a blank line may be one such field by chance, but hardly several.
    rest.is_empty() && fields > 0 && (has_noise(opening) || fields > 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn serialized_values_are_known_by_their_structure() {
        for (bytes, name) in [
            (
                &b"\x82\xa4name\xa4Anna\xa4city\xa5K\xc3\xb6ln"[..],
                "MessagePack",
            ),
            (b"\xa2dnamedAnnadcityeK\xc3\xb6ln", "CBOR"),
            (b"\xbfdnamedAnna\xff", "CBOR"),
            (b"\x0a\x04Anna\x10\xe9\x07", "protobuf"),
            (b"(dp0\nVcity\np1\nVK\xf6ln\np2\ns.", "pickle"),
            (b"P4\n# a dot\n8 2\n\xe9\xe8", "Netpbm"),
        ] {
            assert_eq!(binary_format(bytes, true), Some(name));
        }
    }

    #[test]
    fn legacy_text_is_none_of_them() {
        for text in [
            &b"\x93Hello\x94, she said."[..],
            b"\xdcber die Br\xfccke gehen wir heute",
            b"\x82\xb1\x82\xf1\x82\xc9\x82\xbf\x82\xcd",
            b"\xa1Hola, se\xf1or!",
            b"\n\nGr\xfc\xdfe aus K\xf6ln\n",
            b"P4 ist ein sch\xf6ner Platz",
        ] {
            assert_eq!(
                [true, false].map(|is_whole| binary_format(text, is_whole)),
                [None; 2],
                "{text:x?}"
            );
        }
    }
}
