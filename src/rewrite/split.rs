//! Cuts a source into pieces that each decode alone. Planning reads only around each cut.

use std::io;
use std::ops::Range;

use crate::scan::Reader;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Char,
    Grapheme,
    Line,
}

/// The ranges of the pieces, each at most `size` bytes. Together they are the source.
pub fn pieces(
    reader: &Reader,
    size: u64,
    unit: Unit,
) -> impl Iterator<Item = io::Result<Range<u64>>> {
    let mut start = 0;
    std::iter::from_fn(move || {
        let end = (start < reader.size()).then(|| end_of_piece(reader, start, size, unit))?;
        let range = reader.pages.check().and(end).map(|end| start..end);
        start = range.as_ref().map_or(u64::MAX, |range| range.end);
        Some(range)
    })
}

fn end_of_piece(reader: &Reader, start: u64, size: u64, unit: Unit) -> io::Result<u64> {
    let limit = start.saturating_add(size);
    let block = reader.block_holding(limit.min(reader.size() - 1));
    let mut encodings = block.decoded().regions.iter().map(|region| region.encoding);
    if let Some(encoding) = encodings.find(|encoding| encoding.has_state()) {
        return Err(io::Error::other(format!(
            "{encoding} has state, so its pieces would not decode alone; convert it first"
        )));
    }
    if limit >= reader.size() {
        return Ok(reader.size());
    }
    let cut = reader
        .sequence_at(limit)
        .ok_or_else(crate::source::shrank)?;
    let (end, name) = match unit {
        Unit::Char => (cut.offset, "character"),
        Unit::Grapheme => (
            reader
                .grapheme_at(limit)
                .first()
                .map_or(cut.offset, |first| first.offset),
            "grapheme",
        ),
        Unit::Line => (
            reader.line_start(start..cut.offset).unwrap_or(start),
            "line",
        ),
    };
    if end > start {
        Ok(end)
    } else {
        Err(io::Error::other(format!(
            "the {name} at offset {start} is larger than --size {size}"
        )))
    }
}
