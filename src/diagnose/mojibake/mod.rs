//! Valid text that went through a wrong decoding: which one, and what the text was.
//!
//! Changing correct text is the worst fault that this program can have. So a line is repaired only when the model
//! is sure of it alone, or when other lines establish the chain; a doubtful case is only a reading to offer.

mod chain;
mod gate;
mod judge;
mod page;
mod search;
mod shape;
mod support;
mod undo;

use std::ops::Range;

pub use chain::{Chain, Step};
use judge::Judge;
pub use judge::Undoing;
pub use search::Account;
use search::Extent;
pub use support::Support;

use crate::decode::utf8;
use crate::format::FieldEnds;
use crate::kernel::{self, Depth, Sweep};
use crate::text::{first_non_ascii, line_around};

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

/// What `chain` makes of each line in `range` of `text` that it fits, however doubtful that is.
pub fn undo_wherever_it_fits(
    text: &[u8],
    range: Range<usize>,
    chain: Chain,
) -> impl Iterator<Item = Undoing<'_>> {
    valid_lines(text, range).filter_map(move |line| {
        let undone = chain.undo(line.text)?;
        (undone.left_over == 0 || chain.is_western()).then(|| Undoing::new(&line, chain, undone))
    })
}

/// The mojibake in `text`. Both closures are called only if some line may have any.
pub fn find<'a, 's>(
    text: &'a [u8],
    sweep: &'a Sweep,
    field_ends: impl Fn() -> FieldEnds,
    support: impl Fn() -> Option<&'s Support>,
) -> Vec<Undoing<'a>> {
    let mut lines = gated_lines(text, sweep).peekable();
    if lines.peek().is_none() {
        return Vec::new();
    }
    Judge::new(text, sweep, field_ends()).run(lines, support).0
}

/// The chains that `text` establishes.
pub fn support_in(text: &[u8], field_ends: FieldEnds) -> Support {
    let sweep = kernel::sweep(text, Depth::Suspects);
    Judge::new(text, &sweep, field_ends)
        .run(gated_lines(text, &sweep), || None)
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
