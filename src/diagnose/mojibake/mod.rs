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
mod undo;

use std::ops::Range;

pub use chain::{Chain, Step};
pub use judge::Support;
use judge::{Judge, Verdict};
pub use search::Account;
use search::Extent;

use super::syntax::Syntax;
use super::text::line_around;
use super::{Cause, Decoded, Profile, Spot};
use crate::kernel::{self, Depth, Survey};

/// A line that may be mojibake.
#[derive(Clone, Debug)]
struct Line<'a> {
    start: usize,
    text: &'a str,
    /// The kernel saw a sign of Western mojibake in it.
    is_marked: bool,
}

/// Every way to read `text` as mojibake, the likeliest first, doubtful ones included.
pub fn accounts(text: &str) -> Vec<Account> {
    let text = search::scored_part(text);
    let mut all = search::accounts(text, Extent::Part);
    all.extend(search::legacy_accounts(text).0);
    all.sort_by(|a, b| b.gain().total_cmp(&a.gain()));
    all
}

pub(super) fn find(decoded: &Decoded, profile: &Profile) -> Vec<Spot> {
    let (text, mut spots) = (decoded.text(), Vec::new());
    for (offsets, chain) in &profile.settings.undo {
        let range = decoded.place_of(offsets.start)..decoded.place_of(offsets.end.min(decoded.block.end()));
        for line in valid_lines(text, range) {
            if let Some(undone) =
                chain.undo(line.text).filter(|undone| undone.left_over == 0 || chain.steps().all(is_western))
            {
                report(
                    &Verdict {
                        start: line.start,
                        garbled: line.text,
                        chain: *chain,
                        lossy: undone.lost > 0,
                        repaired: undone.text,
                    },
                    &mut spots,
                );
            }
        }
    }
    let chosen: Vec<Range<usize>> = spots.iter().map(|spot| spot.range.clone()).collect();
    let head_support = || (!decoded.block.is_whole()).then(|| profile.support());
    let is_json = || *profile.syntax() == Syntax::Json;
    for verdict in Judge::new(text, &decoded.survey).run(gated_lines(text, &decoded.survey), head_support, is_json).0 {
        let next = chosen.partition_point(|range| range.end <= verdict.start);
        if chosen.get(next).is_none_or(|range| range.start >= verdict.start + verdict.garbled.len()) {
            report(&verdict, &mut spots);
        }
    }
    spots
}

fn is_western(step: Step) -> bool {
    page::Page::of(step.read_as) == Some(page::Page::WESTERN)
}

/// The chains that `text` establishes.
pub(super) fn support_in(text: &[u8]) -> Support {
    let survey = kernel::survey(text, Depth::Suspects);
    Judge::new(text, &survey).run(gated_lines(text, &survey), || None, || false).1
}

/// The well-formed non-ASCII lines in `range`.
fn valid_lines(text: &[u8], range: Range<usize>) -> impl Iterator<Item = Line<'_>> {
    let mut start = range.start;
    text[range.start..range.end.max(range.start)].split(|byte| b"\r\n".contains(byte)).filter_map(move |line| {
        let line_start = std::mem::replace(&mut start, 0);
        start = line_start + line.len() + 1;
        Some(Line {
            start: line_start,
            text: str::from_utf8(line).ok().filter(|line| !line.is_ascii())?,
            is_marked: true,
        })
    })
}

/// The lines that the kernel marked or the gate lets through, in order.
fn gated_lines<'a>(text: &'a [u8], survey: &'a Survey) -> impl Iterator<Item = Line<'a>> {
    let mut marks = survey.garbled.iter().peekable();
    let mut openers = survey.line_openers.iter().peekable();
    let mut done = 0;
    std::iter::from_fn(move || {
        loop {
            while marks.next_if(|&mark| mark < done).is_some() {}
            let next_mark = marks.peek().copied().unwrap_or(usize::MAX);
            let at = match openers.next_if(|&opener| opener < next_mark) {
                Some(opener) if opener < done || gate::pages(&text[opener..]).is_empty() => continue,
                Some(opener) => opener,
                None => *marks.peek()?,
            };
            let range = line_around(text, at);
            done = range.end;
            if let Some(line) = crate::decode::utf8::as_text(&text[range.clone()]) {
                return Some(Line { start: range.start, text: line, is_marked: next_mark < range.end });
            }
        }
    })
}

/// Adds a spot for each field that `verdict` changes, trimmed to what changes in it.
fn report(verdict: &Verdict, spots: &mut Vec<Spot>) {
    // These never take part in a garbled character, so they stand in the same order on both sides.
    let parts = |c: char| matches!(c, ',' | ';' | '\t' | '"');
    let mut start = verdict.start;
    let count = |text: &str| text.bytes().filter(|&byte| parts(byte.into())).count();
    let limit = if count(verdict.garbled) == count(&verdict.repaired) { usize::MAX } else { 1 };
    for (garbled, repaired) in verdict.garbled.splitn(limit, parts).zip(verdict.repaired.splitn(limit, parts)) {
        if garbled != repaired {
            let same = |a: &u8, b: &u8| a == b;
            let prefix = garbled
                .floor_char_boundary(garbled.bytes().zip(repaired.bytes()).take_while(|(a, b)| same(a, b)).count());
            let (rest, repaired_rest) = (&garbled[prefix..], &repaired[prefix..]);
            // Only ASCII is trimmed from the end: `Â°` ends like its repair, but is all one garbled character.
            let suffix = rest
                .bytes()
                .rev()
                .zip(repaired_rest.bytes().rev())
                .take_while(|(a, b)| same(a, b) && a.is_ascii())
                .count();
            let whole_escapes = if garbled.is_ascii() {
                (garbled[..prefix].rfind('\\').unwrap_or(prefix), 0)
            } else {
                (prefix, suffix)
            };
            let (prefix, suffix) = whole_escapes;
            spots.push(Spot {
                range: start + prefix..start + garbled.len() - suffix,
                cause: Cause::Mojibake { chain: verdict.chain, lossy: verdict.lossy },
                replacement: Some(repaired[prefix..repaired.len() - suffix].into()),
            });
        }
        start += garbled.len() + 1;
    }
}
