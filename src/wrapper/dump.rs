//! Rows of xxd, hexdump and od: an offset, cells, and perhaps the bytes again as text.

use super::backslash::read_bytes_literal;
use super::{Content, Peeled, Sign};
use crate::unicode::escape::{number, parse_hex};

/// The most that rows left out for a `*` may add up to.
const MOST_BYTES: usize = 1 << 20;

enum Row<'a> {
    Cells {
        offset: &'a str,
        cells: &'a str,
    },
    /// `*`: the row before, again until the next offset.
    Repeat,
}

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// xxd's groups, in the order of the bytes.
    Groups,
    Binary,
    HexBytes,
    /// Pairs of bytes as little-endian numbers, which hexdump and od print unless told otherwise.
    HexWords,
    OctalWords,
    OctalBytes,
    DecimalBytes,
    /// `od -c`: four columns for each character, escape or octal byte.
    Characters,
}

fn row(line: &str) -> Option<Row<'_>> {
    if line.trim() == "*" {
        return Some(Row::Repeat);
    }
    let line = line.trim_start();
    let (offset, cells) = line.split_at(line.find([' ', ':']).unwrap_or(line.len()));
    let is_offset =
        (6..=16).contains(&offset.len()) && offset.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_offset.then_some(Row::Cells { offset, cells })
}

impl Style {
    /// The cells of a row, without the text beside them.
    fn cells(self, cells: &str) -> &str {
        let end = match self {
            Self::Groups | Self::Binary => {
                return cells
                    .trim_start_matches([':', ' '])
                    .split("  ")
                    .next()
                    .unwrap_or_default();
            }
            Self::HexBytes => cells.find(['|', '>']),
            _ => None,
        };
        &cells[..end.unwrap_or(cells.len())]
    }

    fn read(self, cells: &str) -> Option<Vec<u8>> {
        if cells.starts_with(':') != matches!(self, Self::Groups | Self::Binary)
            && !cells.is_empty()
        {
            return None;
        }
        let cells = self.cells(cells);
        let (digits, radix, size) = match self {
            Self::Groups => return parse_hex(cells).ok(),
            Self::Characters => return characters(cells),
            Self::DecimalBytes => {
                return cells
                    .split_whitespace()
                    .map(|cell| cell.parse().ok())
                    .collect();
            }
            Self::Binary => (8, 2, 1),
            Self::HexBytes => (2, 16, 1),
            Self::HexWords => (4, 16, 2),
            Self::OctalWords => (6, 8, 2),
            Self::OctalBytes => (3, 8, 1),
        };
        let mut bytes = Vec::new();
        for cell in cells.split_whitespace() {
            let value = number(cell.as_bytes(), radix)
                .filter(|value| cell.len() == digits && value >> (8 * size) == 0)?;
            bytes.extend(&value.to_le_bytes()[..size]);
        }
        Some(bytes)
    }
}

fn characters(cells: &str) -> Option<Vec<u8>> {
    let cell = |cell: &[u8]| match cell.trim_ascii() {
        _ if cell[0] != b' ' || cell.len() < 4 => None,
        [] => Some(b' '),
        [plain] => Some(*plain),
        escape @ [b'\\', _] => read_bytes_literal(str::from_utf8(escape).ok()?)
            .try_into()
            .ok()
            .map(|[byte]: [u8; 1]| byte),
        octal @ [_, _, _] => number(octal, 8)?.try_into().ok(),
        _ => None,
    };
    cells.as_bytes().chunks(4).map(cell).collect()
}

/// The bytes of `rows`, if their offsets in `radix` agree with their cells.
fn assemble(rows: &[Row], style: Style, radix: u32) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    let mut start = None;
    let mut last = Vec::new();
    let mut repeats = false;
    for row in rows {
        let Row::Cells { offset, cells } = row else {
            repeats = true;
            continue;
        };
        let offset = u64::from_str_radix(offset, radix).ok()?;
        let due = usize::try_from(offset.checked_sub(*start.get_or_insert(offset))?)
            .ok()
            .filter(|&due| due <= MOST_BYTES)?;
        while repeats && bytes.len() < due && !last.is_empty() {
            bytes.extend(&last);
        }
        repeats = false;
        // The closing offset shows that the last word was padded, or that blanks were.
        let padding = bytes.get(due..)?;
        let is_padded = padding == [0]
            || style == Style::Characters && padding.iter().all(|&byte| byte == b' ');
        let closes_padding = is_padded && cells.trim().is_empty();
        if !padding.is_empty() && !closes_padding {
            return None;
        }
        bytes.truncate(due);
        last = style.read(cells)?;
        bytes.extend(&last);
    }
    (!bytes.is_empty()).then_some(bytes)
}

pub fn peel(text: &str) -> Option<Peeled> {
    use Style::*;
    // `od -tx1c` says each row again beneath it, with no offset.
    let is_said_again = |line: &&str| line.starts_with("        ") && row(line).is_none();
    let rows: Vec<Row> = text
        .lines()
        .filter(|line| !is_said_again(line))
        .map(row)
        .collect::<Option<_>>()?;
    let Row::Cells { offset, cells } = rows.first()? else {
        return None;
    };
    // One row could be any numbers, unless it has the text beside it or od's offset of seven digits.
    let has_text =
        cells.trim_start().contains("  ") && cells.starts_with(':') || cells.contains(['|', '>']);
    if rows.len() == 1
        && !has_text
        && !(offset.len() == 7 && offset.starts_with("000") && offset.ends_with('0'))
    {
        return None;
    }
    let styles = [
        Binary,
        Groups,
        HexBytes,
        HexWords,
        OctalWords,
        OctalBytes,
        DecimalBytes,
        Characters,
    ];
    let bytes = styles.into_iter().find_map(|style| {
        // Only od counts in octal. Where a `*` hides the stride, the style tells whose rows they are.
        let is_od = offset.len() == 7 && style != HexWords;
        let radixes = if is_od { [8, 16, 10] } else { [16, 8, 10] };
        radixes
            .into_iter()
            .find_map(|radix| assemble(&rows, style, radix))
    })?;
    Some(Peeled::new(Content::Bytes(bytes), Sign::Certain).standard_if(false))
}
