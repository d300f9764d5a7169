//! A line of text with one span marked, cut to fit around that span.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::{Emphasis, Line, Tone};
use crate::unicode::grapheme;
use crate::unicode::safe::{self, Shown};

/// Each grapheme or malformed byte of `text` as it is shown, with the place where it starts and whether it is a mark.
fn shown(text: &[u8]) -> Vec<(Range<usize>, String, Tone)> {
    let mut all = Vec::new();
    let mut at = 0;
    let mut add = |length: usize, shown: String, tone| {
        all.push((at..at + length, shown, tone));
        at += length;
    };
    for chunk in text.utf8_chunks() {
        for cluster in chunk.valid().graphemes(true) {
            match safe::cluster(cluster) {
                Shown::Plain(plain) => add(cluster.len(), plain.into(), Tone::Plain),
                Shown::Marked(marked) => add(
                    cluster.len(),
                    marked,
                    if cluster.is_ascii() {
                        Tone::Blank
                    } else {
                        Tone::Hidden
                    },
                ),
            }
        }
        chunk
            .invalid()
            .iter()
            .for_each(|&byte| add(1, safe::byte_mark(byte), Tone::Error));
    }
    all
}

/// `text`, which may be malformed, with its hidden characters and bad bytes standing out.
pub fn text(text: &[u8]) -> Line {
    shown(text)
        .into_iter()
        .fold(Line::default(), |line, (_, shown, tone)| {
            line.with(shown, tone)
        })
}

/// The line, and the cells that its marked span fills.
pub fn marked(text: &[u8], span: &Range<usize>, tone: Tone, width: usize) -> (Line, Range<usize>) {
    let all = shown(text);
    let first = all.partition_point(|(range, ..)| range.end <= span.start);
    let cells = |parts: &[(Range<usize>, String, Tone)]| {
        parts
            .iter()
            .map(|(_, shown, _)| grapheme::width(shown))
            .sum::<usize>()
    };
    // The span starts within the left half, unless the whole line fits.
    let room_before = width
        .saturating_sub(cells(&all[first..]) + 1)
        .max(width / 3);
    let skipped = (0..=first)
        .find(|&skip| cells(&all[skip..first]) <= room_before)
        .unwrap_or(first);
    let mut line = Line::new(if skipped > 0 { "…" } else { "" }, Tone::Faint);
    let mut marked = None;
    for (range, shown, own_tone) in &all[skipped..] {
        let start = line.width();
        let is_marked = range.start < span.end && range.end > span.start && !span.is_empty();
        line.push(
            shown,
            if is_marked { tone } else { *own_tone },
            Emphasis::None,
        );
        if is_marked {
            marked = Some(
                marked.map_or(start, |cells: Range<usize>| cells.start)..line.width().min(width),
            );
        }
    }
    let end = line.width().min(width);
    (line.clipped(width), marked.unwrap_or(end..end + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_span_is_measured_in_cells_and_kept_in_view() {
        let (line, cells) = marked(b"\xe6\x9d\xb1\tD\xfcs", &(5..6), Tone::Error, 80);
        assert_eq!((line.to_string().as_str(), cells), ("東␉D‹fc›s", 4..8));
        let long = format!("{}X{}", "a".repeat(100), "b".repeat(100));
        let (line, cells) = marked(long.as_bytes(), &(100..101), Tone::Error, 30);
        assert_eq!(
            (line.width(), line.to_string().chars().nth(cells.start)),
            (30, Some('X'))
        );
    }
}
