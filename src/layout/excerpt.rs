//! A line of text with one span marked, cut to fit around that span.

use std::borrow::Cow;
use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthChar;

use super::{Emphasis, Line, Tone};
use crate::decode::utf8;
use crate::unicode::grapheme;
use crate::unicode::safe::{self, Shown};

/// A grapheme or a malformed byte, as it is shown.
struct Part<'a> {
    range: Range<usize>,
    shown: Cow<'a, str>,
    tone: Tone,
}

fn parts(text: &[u8]) -> impl Iterator<Item = Part<'_>> {
    let mut at = 0;
    let mut valid = "";
    std::iter::from_fn(move || {
        if valid.is_empty() {
            valid = text[at..].utf8_chunks().next()?.valid();
        }
        let cluster = match valid.as_bytes() {
            [b' '..=b'~'] | [b' '..=b'~', ..0x80, ..] => &valid[..1],
            _ => valid.graphemes(true).next().unwrap_or_default(),
        };
        valid = &valid[cluster.len()..];
        let (shown, tone) = match safe::cluster(cluster) {
            _ if cluster.is_empty() => (safe::byte_mark(text[at]).into(), Tone::Error),
            Shown::Plain(plain) => (plain.into(), Tone::Plain),
            Shown::Marked(marked) if cluster.is_ascii() => (marked.into(), Tone::Blank),
            Shown::Marked(marked) => (marked.into(), Tone::Hidden),
        };
        let range = at..at + cluster.len().max(1);
        at = range.end;
        Some(Part { range, shown, tone })
    })
}

/// `text`, which may be malformed, with its hidden characters and bad bytes standing out.
pub fn text(text: &[u8]) -> Line {
    parts(text).fold(Line::default(), |line, part| {
        line.with(part.shown, part.tone)
    })
}

/// The line, and the cells that its marked span fills.
pub fn marked(text: &[u8], span: &Range<usize>, tone: Tone, width: usize) -> (Line, Range<usize>) {
    let mut all: Vec<(Part, usize)> = Vec::new();
    // The cells from the span on, as far as they could show.
    let mut onward = 0;
    for part in parts(text) {
        let cells = grapheme::width(&part.shown);
        onward += if part.range.end > span.start {
            cells
        } else {
            0
        };
        all.push((part, cells));
        if onward > width {
            break;
        }
    }
    let first = all.partition_point(|(part, _)| part.range.end <= span.start);
    // The span starts within the left half, unless the whole line fits.
    let mut room_before = width.saturating_sub(onward + 1).max(width / 3);
    let mut skipped = first;
    while skipped > 0 && all[skipped - 1].1 <= room_before {
        skipped -= 1;
        room_before -= all[skipped].1;
    }
    let mut line = Line::new(if skipped > 0 { "…" } else { "" }, Tone::Faint);
    let mut marked = None;
    for (
        Part {
            range,
            shown,
            tone: own_tone,
        },
        _,
    ) in &all[skipped..]
    {
        let start = line.width();
        if start > width {
            break;
        }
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

/// How some of a text is shown. Where two overlap, the later one wins.
#[derive(Clone, Debug)]
pub struct Mark {
    pub range: Range<usize>,
    /// `None` keeps the tone of an earlier mark.
    pub tone: Option<Tone>,
    pub emphasis: Emphasis,
}

/// About how many cells the sequence at `at` takes, and its length.
fn measure(text: &[u8], at: usize) -> (usize, usize) {
    const BYTE_MARK: usize = 4;
    const NAMED_MARK: usize = 6;
    if text[at].is_ascii() {
        return (1, 1);
    }
    match utf8::char_at(text, at) {
        None => (BYTE_MARK, 1),
        Some(c @ ('\u{200c}' | '\u{200d}' | '\u{fe0f}')) => (0, c.len_utf8()),
        Some(c) if safe::is_hidden(c) => (NAMED_MARK, c.len_utf8()),
        Some(c) => (c.width().unwrap_or(1), c.len_utf8()),
    }
}

/// Goes on from `start` until more than `width` cells are passed. Gives the place reached, and the cells.
pub fn advance(text: &[u8], start: usize, width: usize) -> (usize, usize) {
    let mut at = start;
    let mut cells = 0;
    // Marks take no cells, and there may be no end of them.
    while at < text.len().min(start + 32 * (width + 1)) && cells <= width {
        let (more, length) = measure(text, at);
        cells += more;
        at += length;
    }
    (at, cells)
}

/// A little more of `text` than fits `width`, with the place `focus` in view. Unlike [`marked`], it reads no further.
pub fn window(text: &[u8], focus: usize, width: usize, marks: &[Mark]) -> Line {
    let mut start = 0;
    let (mut end, _) = advance(text, 0, width);
    if end < text.len() && advance(text, 0, width * 2 / 3).0 <= focus {
        start = focus.min(text.len());
        let mut cells = 0;
        while start > 0 && cells < width / 3 {
            start = utf8::start_of(text, start - 1);
            cells += measure(text, start).0.max(1);
        }
        end = advance(text, start, width).0;
    }
    let edges = marks
        .iter()
        .flat_map(|mark| [mark.range.start, mark.range.end]);
    let mut cuts: Vec<usize> = edges
        .filter(|cut| (start..end).contains(cut))
        .chain([start, end])
        .collect();
    cuts.sort_unstable();
    cuts.dedup();
    let mut line = Line::new(if start > 0 { "…" } else { "" }, Tone::Faint);
    for pair in cuts.windows(2) {
        let here = || {
            marks
                .iter()
                .rev()
                .filter(|mark| mark.range.contains(&pair[0]))
        };
        let tone = here().find_map(|mark| mark.tone).unwrap_or_default();
        let emphasis = here().next().map_or(Emphasis::None, |mark| mark.emphasis);
        for chunk in text[pair[0]..pair[1]].utf8_chunks() {
            line.push(chunk.valid(), tone, emphasis);
            for &byte in chunk.invalid() {
                line.push(&safe::byte_mark(byte), Tone::Error, emphasis);
            }
        }
    }
    line.with(if end < text.len() { "…" } else { "" }, Tone::Faint)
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
