//! The strip at the edge, which maps findings and regions over the whole file.

use std::ops::Range;

use ratatui::layout::Rect;

use super::document::Document;
use crate::decode::Encoding;
use crate::diagnose::{Code, Severity};
use crate::layout::{Line, Tone};
use crate::scan::{BLOCK, Summary};
use crate::tui::canvas::Canvas;

/// A source of up to this many blocks is mapped from the blocks themselves, which is finer than the index.
const MAPPED_EXACTLY: u64 = 4;

/// The offsets that one row of the strip stands for.
pub fn stretch(size: u64, rows: u16, row: u16) -> Range<u64> {
    let edge = |row: u16| (u128::from(size) * u128::from(row) / u128::from(rows.max(1))) as u64;
    edge(row)..edge(row + 1)
}

pub fn draw(canvas: &mut Canvas, area: Rect, document: &Document, on_screen: &Range<u64>) {
    let size = document.reader.size();
    let scanned = document.index().tally.scanned;
    for (row, cell) in (0..).zip(area.rows()) {
        let offsets = stretch(size, area.height, row);
        let is_shown = offsets.start < on_screen.end
            && offsets.end > on_screen.start
            && on_screen.end - on_screen.start < size;
        let summary = match offsets.start < scanned && !offsets.is_empty() {
            false => Summary::default(),
            true if document.reader.last_block() < MAPPED_EXACTLY => {
                exact_summary(document, offsets.clone())
            }
            true => document
                .index()
                .summary(offsets.start / BLOCK as u64..=(offsets.end - 1) / BLOCK as u64),
        };
        let mark = match summary {
            Summary {
                worst: Some(Severity::Error),
                ..
            } => Line::new("█", Tone::Error),
            Summary {
                has_other_encoding: true,
                ..
            } => Line::new("▒", Tone::High),
            Summary {
                worst: Some(Severity::Warning),
                ..
            } => Line::new("▌", Tone::Warning),
            _ if offsets.start >= scanned && document.is_scanning() => Line::new("┊", Tone::Faint),
            _ => Line::plain(" "),
        };
        canvas.line(
            cell,
            &Line::new(if is_shown { "┃" } else { " " }, Tone::Strong).then(mark),
        );
    }
}

fn exact_summary(document: &Document, offsets: Range<u64>) -> Summary {
    let mut summary = Summary::default();
    for block in (0..=document.reader.last_block()).map(|number| document.reader.block(number)) {
        let decoded = block.decoded();
        let start = block.decoded().block.offset;
        let within = |offset: u64| (offset.clamp(start, decoded.block.end()) - start) as usize;
        let bytes = within(offsets.start)..within(offsets.end);
        if bytes.is_empty() {
            continue;
        }
        let first = decoded
            .regions
            .partition_point(|region| region.bytes.end <= bytes.start);
        let regions = || {
            decoded.regions[first..]
                .iter()
                .take_while(|region| region.bytes.start < bytes.end)
        };
        // Within a region, a place in the text is near enough to its share of the bytes.
        let place = |index: usize, region: Option<&crate::diagnose::encoding::Region>| {
            region.map_or(0, |region| {
                region.text.start
                    + (index - region.bytes.start) * region.text.len() / region.bytes.len().max(1)
            })
        };
        let text = place(bytes.start, regions().next())..place(bytes.end, regions().last());
        let explained = block.diagnosis().explained();
        let inside = explained[explained.partition_point(|fault| fault.start() < text.start)..]
            .iter()
            .take_while(|fault| fault.start() < text.end);
        let worst = inside
            .take(256)
            .filter(|fault| {
                fault.kind.cause.code() != Code::WrongEncoding && fault.kind.cause.is_finding()
            })
            .map(|fault| fault.kind.cause.severity())
            .max();
        let is_malformed = block.diagnosis().has_malformed_in(text);
        summary = summary.merge(Summary {
            worst: worst.max(is_malformed.then_some(Severity::Error)),
            has_other_encoding: regions().any(|region| region.encoding != Encoding::UTF_8),
            ..Summary::default()
        });
    }
    summary
}
