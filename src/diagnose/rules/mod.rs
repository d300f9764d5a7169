//! The rules, one to a file. Each is shown only the places that the kernel marked, and judges them by their context.

mod accident;
mod invisible;
mod line_ending;
mod lookalike;
mod lost;
mod normalization;

pub(super) use accident::{find as accidents, surrogate_pair};
pub use line_ending::{Ending, Endings};
pub use normalization::Forms;

use super::{Cause, Code, Decoded, Draft, Spot, Verdict};
use crate::decode::utf8;
use crate::kernel::Sweep;

/// A character that the kernel marked, in its text.
#[derive(Clone, Copy)]
struct Suspect<'a> {
    text: &'a [u8],
    at: usize,
    c: char,
    verdict: &'a Verdict,
}

impl Suspect<'_> {
    fn end(&self) -> usize {
        self.at + self.c.len_utf8()
    }

    /// The characters before it, nearest first.
    fn before(&self) -> impl Iterator<Item = char> + Clone {
        utf8::chars_before(self.text, self.at)
    }

    fn after(&self) -> impl Iterator<Item = char> + Clone {
        utf8::chars_from(self.text, self.end())
    }

    /// The character before it; a line feed if there is none.
    fn previous(&self) -> char {
        self.before().next().unwrap_or('\n')
    }

    fn next(&self) -> char {
        self.after().next().unwrap_or('\n')
    }

    fn spot(&self, cause: Cause, replacement: Option<&str>) -> Spot {
        Spot {
            range: self.at..self.end(),
            cause,
            replacement: replacement.map(str::to_owned),
        }
    }
}

/// What the rules find in `text`, which is the draft of `decoded`.
pub(super) fn on_text(
    text: &[u8],
    sweep: &Sweep,
    decoded: &Decoded,
    draft: &Draft,
    verdict: &Verdict,
) -> Vec<Spot> {
    let mut spots = Vec::new();
    let mut at = 0;
    let mut mixing = normalization::Mixing::new(text, decoded.block.is_whole(), verdict);
    let mut marks = sweep.suspects.from(0);
    while let Some(mark) = marks.next() {
        let Some(c) = utf8::char_at(text, mark).filter(|_| mark >= at) else {
            continue;
        };
        let suspect = Suspect {
            text,
            at: mark,
            c,
            verdict,
        };
        let spot = match c {
            '\u{feff}' => bom(suspect, decoded, draft),
            '\u{85}' | '\u{2028}' | '\u{2029}' => Some(line_ending::separator(suspect)),
            _ => lost::judge(suspect)
                .or_else(|| lookalike::judge(suspect))
                .or_else(|| mixing.judge(suspect))
                .or_else(|| invisible::judge(suspect)),
        };
        if let Some(spot) = spot {
            at = spot.range.end;
            if spot.range.len() > 64 {
                marks = sweep.suspects.from(at);
            }
            spots.push(spot);
        }
    }
    if verdict.policy.codes.has(Code::Normalization) && !sweep.is_ascii {
        spots.extend(mixing.composed_after_a_decomposed_start());
    }
    if verdict.policy.codes.has(Code::LineEnding) {
        spots.extend(line_ending::find(text, sweep, &decoded.block, verdict));
    }
    spots
}

fn bom(suspect: Suspect, decoded: &Decoded, draft: &Draft) -> Option<Spot> {
    let at = draft.origin_of(&(suspect.at..suspect.end())).start;
    // The mark of a UTF-16 or UTF-32 region is part of that encoding, and goes with it.
    let at_start = decoded.block.offset == 0 && at == 0;
    (!decoded.is_wide_bom(at)).then(|| suspect.spot(Cause::Bom { at_start }, Some("")))
}
