//! Valid text that went through a wrong decoding: which one, and what the text was.
//!
//! Changing correct text is the worst fault that this program can have. So a line is repaired only when the model
//! is sure of it alone, or when other lines establish the chain; a doubtful case is only a reading to offer.

mod chain;
mod escaped;
mod gate;
mod judge;
mod page;
mod search;
mod shape;
mod support;
mod undo;

use std::ops::Range;

pub use chain::{Chain, Step};
use judge::{FIELD_ENDS, Judge, Undoing};
pub use search::Account;
use search::Extent;
pub use support::Support;

use super::syntax::Syntax;
use super::text::{first_non_ascii, line_around};
use super::{Cause, Decoded, Loss, Spot, Verdict};
use crate::decode::utf8;
use crate::kernel::{self, Depth, Sweep};

/// A line that may be mojibake.
#[derive(Clone, Debug)]
struct Line<'a> {
    start: usize,
    text: &'a str,
    /// The kernel saw a sign of Western mojibake in it.
    is_marked: bool,
}

impl<'a> Line<'a> {
    /// Its non-ASCII parts, each with the character that ends it.
    fn parts<F: FnMut(char) -> bool>(
        &self,
        ends_part: F,
    ) -> impl Iterator<Item = Line<'a>> + use<'a, F> {
        let whole = self.text;
        let start = self.start;
        let part = move |text: &'a str| Line {
            start: start + (text.as_ptr().addr() - whole.as_ptr().addr()),
            text,
            is_marked: true,
        };
        whole
            .split_inclusive(ends_part)
            .filter(|text| !text.is_ascii())
            .map(part)
    }
}

/// Every way to read `text` as mojibake, the likeliest first, doubtful ones included.
pub fn accounts(text: &str) -> Vec<Account> {
    let text = search::scored_part(text);
    let mut all = search::accounts(text, Extent::Part);
    all.extend(search::legacy_accounts(text).0);
    all.sort_by(|a, b| b.gain().total_cmp(&a.gain()));
    all
}

pub(super) fn find(decoded: &Decoded, verdict: &Verdict) -> Vec<Spot> {
    let text = decoded.text();
    let mut spots = Vec::new();
    for (offsets, chain) in &verdict.policy.undo {
        let range =
            decoded.place_of(offsets.start)..decoded.place_of(offsets.end.min(decoded.block.end()));
        for line in valid_lines(text, range) {
            if let Some(undone) = chain
                .undo(line.text)
                .filter(|undone| undone.left_over == 0 || chain.is_western())
            {
                report(&Undoing::new(&line, *chain, undone), &mut spots);
            }
        }
    }
    spots.sort_by_key(|spot| spot.range.start);
    let chosen: Vec<Range<usize>> = spots.iter().map(|spot| spot.range.clone()).collect();
    let head_support = || (!decoded.block.is_whole()).then(|| verdict.support());
    let is_json = || verdict.syntax() == Syntax::Json;
    for undoing in Judge::new(text, &decoded.sweep)
        .run(gated_lines(text, &decoded.sweep), head_support, is_json)
        .0
    {
        let next = chosen.partition_point(|range| range.end <= undoing.start);
        if chosen
            .get(next)
            .is_none_or(|range| range.start >= undoing.start + undoing.garbled.len())
        {
            report(&undoing, &mut spots);
        }
    }
    spots
}

/// The chains that `text` establishes.
pub(super) fn support_in(text: &[u8]) -> Support {
    let sweep = kernel::sweep(text, Depth::Suspects);
    Judge::new(text, &sweep)
        .run(gated_lines(text, &sweep), || None, || false)
        .1
}

/// The well-formed non-ASCII lines in `range`.
fn valid_lines(text: &[u8], range: Range<usize>) -> impl Iterator<Item = Line<'_>> {
    let text = &text[..range.end];
    let mut done = range.start.min(range.end);
    let lines = std::iter::from_fn(move || {
        let line = line_around(&text[done..], first_non_ascii(&text[done..])?);
        let line = done + line.start..done + line.end;
        done = line.end;
        Some(line)
    });
    lines.filter_map(|line| {
        Some(Line {
            start: line.start,
            text: utf8::as_text(&text[line])?,
            is_marked: true,
        })
    })
}

/// The lines that the kernel marked or the gate lets through, in order.
fn gated_lines<'a>(text: &'a [u8], sweep: &'a Sweep) -> impl Iterator<Item = Line<'a>> {
    let mut marks = sweep.garbled.iter().peekable();
    let mut openers = sweep.line_openers.iter().peekable();
    let mut faults = sweep.malformed.iter().peekable();
    let mut done = 0;
    std::iter::from_fn(move || {
        loop {
            while marks.next_if(|&mark| mark < done).is_some() {}
            let next_mark = marks.peek().copied().unwrap_or(usize::MAX);
            let at = match openers.next_if(|&opener| opener < next_mark) {
                Some(opener)
                    if opener < done || gate::pages_from_opener(&text[opener..]).is_empty() =>
                {
                    continue;
                }
                Some(opener) => opener,
                None => *marks.peek()?,
            };
            // A malformed sequence ends what is judged, so that it does not hide the rest of its line.
            while let Some(fault) = faults.next_if(|&fault| fault <= at) {
                done = done.max(fault + utf8::first(&text[fault..]).0);
            }
            let Some(within) = at.checked_sub(done) else {
                continue;
            };
            let line = line_around(
                &text[done..faults.peek().copied().unwrap_or(text.len())],
                within,
            );
            let range = done + line.start..done + line.end;
            done = range.end.max(at + 1);
            if let Some(valid) = utf8::as_text(&text[range.clone()]) {
                return Some(Line {
                    start: range.start,
                    text: valid,
                    is_marked: next_mark < range.end,
                });
            }
        }
    })
}

/// Adds a spot for each field that `undoing` changes, trimmed to what changes in it.
fn report(undoing: &Undoing, spots: &mut Vec<Spot>) {
    if undoing.garbled == undoing.repaired {
        let extent = super::text::non_ascii_extent(undoing.garbled.as_bytes()).unwrap_or(0..0);
        let range = undoing.start + extent.start..undoing.start + extent.end;
        return spots.push(Spot {
            range,
            cause: Cause::Lost(Loss::Misread),
            replacement: None,
        });
    }
    let mut start = undoing.start;
    let mut garbled = undoing.garbled;
    let mut repaired = &*undoing.repaired;
    // Field ends never take part in a garbled character, so they stand in the same order on both sides.
    let field_end = |text: &str| {
        text.bytes()
            .position(|byte| FIELD_ENDS.contains(&byte.into()))
    };
    loop {
        let ends = field_end(garbled).zip(field_end(repaired));
        let (before, after) = ends.map_or((garbled, repaired), |(a, b)| {
            (&garbled[..a], &repaired[..b])
        });
        if before != after {
            let (prefix, suffix) = unchanged_ends(before, after);
            spots.push(Spot {
                range: start + prefix..start + before.len() - suffix,
                cause: Cause::Mojibake {
                    chain: undoing.chain,
                    lossy: undoing.lossy,
                },
                replacement: Some(after[prefix..after.len() - suffix].into()),
            });
        }
        let Some((a, b)) = ends else { return };
        start = start + a + 1;
        garbled = &garbled[a + 1..];
        repaired = &repaired[b + 1..];
    }
}

/// How many bytes at each end a repair leaves alone.
fn unchanged_ends(garbled: &str, repaired: &str) -> (usize, usize) {
    let prefix = garbled.floor_char_boundary(
        garbled
            .bytes()
            .zip(repaired.bytes())
            .take_while(|(a, b)| a == b)
            .count(),
    );
    if garbled.is_ascii() {
        // Escapes change whole.
        return (garbled[..prefix].rfind('\\').unwrap_or(prefix), 0);
    }
    // Only ASCII is trimmed from the end: `Â°` ends like its repair, but is all one garbled character.
    let from_the_end = garbled[prefix..]
        .bytes()
        .rev()
        .zip(repaired[prefix..].bytes().rev());
    (
        prefix,
        from_the_end
            .take_while(|(a, b)| a == b && a.is_ascii())
            .count(),
    )
}
