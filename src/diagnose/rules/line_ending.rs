//! Line endings that differ from the file's own, and the separators that only some programs honour.

use std::fmt;
use std::ops::Range;

use super::Suspect;
use crate::diagnose::syntax::Syntax;
use crate::diagnose::{Cause, Spot, Verdict};
use crate::kernel::Sweep;
use crate::source::Block;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Lf,
    CrLf,
    Cr,
    CrCrLf,
}

impl Ending {
    pub const ALL: [Self; 4] = [Self::Lf, Self::CrLf, Self::Cr, Self::CrCrLf];

    pub fn text(self) -> &'static str {
        ["\n", "\r\n", "\r", "\r\r\n"][self as usize]
    }

    /// Every ending in `text`, in order.
    pub fn each(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Self)> {
        let mut at = 0;
        std::iter::from_fn(move || {
            let start = at + memchr::memchr2(b'\r', b'\n', &text[at..])?;
            let ending = match text[start..] {
                [b'\r', b'\r', b'\n', ..] => Self::CrCrLf,
                [b'\r', b'\n', ..] => Self::CrLf,
                [b'\r', ..] => Self::Cr,
                _ => Self::Lf,
            };
            at = start + ending.text().len();
            Some((start..at, ending))
        })
    }
}

impl fmt::Display for Ending {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(["LF", "CRLF", "CR", "CR CR LF"][*self as usize])
    }
}

/// How many lines end in each way.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Endings {
    counts: [u64; 4],
    first: Option<Ending>,
}

impl Endings {
    /// The endings of records: those in a quoted cell are left out.
    pub fn of(text: &[u8], verdict: &Verdict, is_first_block: bool) -> Self {
        match verdict.table() {
            Some(_) => outside_quotes(text, verdict, is_first_block)
                .map(|(_, ending)| ending)
                .collect(),
            None => Self::all_in(text),
        }
    }

    pub fn all_in(text: &[u8]) -> Self {
        if memchr::memchr(b'\r', text).is_some() {
            return Ending::each(text).map(|(_, ending)| ending).collect();
        }
        let count = bytecount::count(text, b'\n') as u64;
        Self {
            counts: [count, 0, 0, 0],
            first: (count > 0).then_some(Ending::Lf),
        }
    }

    pub fn merge(&mut self, later: Self) {
        self.first = self.first.or(later.first);
        self.counts = std::array::from_fn(|index| self.counts[index] + later.counts[index]);
    }

    pub fn count(&self, ending: Ending) -> u64 {
        self.counts[ending as usize]
    }

    /// The first ending settles a tie, unless it is a lone CR. CR CR LF is a damaged CRLF, and counts as one.
    pub fn commonest(&self) -> Option<Ending> {
        let weight = |&ending: &Ending| {
            let doubled = if ending == Ending::CrLf {
                self.count(Ending::CrCrLf)
            } else {
                0
            };
            (
                self.count(ending) + doubled,
                self.first == Some(ending) && ending != Ending::Cr,
            )
        };
        [Ending::Cr, Ending::CrLf, Ending::Lf]
            .into_iter()
            .max_by_key(weight)
            .filter(|_| self.first.is_some())
    }
}

impl FromIterator<Ending> for Endings {
    fn from_iter<I: IntoIterator<Item = Ending>>(endings: I) -> Self {
        endings
            .into_iter()
            .fold(Self::default(), |mut all, ending| {
                all.counts[ending as usize] += 1;
                all.first.get_or_insert(ending);
                all
            })
    }
}

fn outside_quotes(
    text: &[u8],
    verdict: &Verdict,
    is_first_block: bool,
) -> impl Iterator<Item = (Range<usize>, Ending)> {
    let quoted = verdict.quoted_breaks(text, is_first_block);
    Ending::each(text).filter(move |(range, _)| quoted.binary_search(&range.start).is_err())
}

pub fn find(text: &[u8], sweep: &Sweep, block: &Block, verdict: &Verdict) -> Vec<Spot> {
    let uniform = match (sweep.line_feeds, sweep.carriage_returns, sweep.crlf_pairs) {
        (0, 0, _) => return Vec::new(),
        (_, 0, _) => Some(Ending::Lf),
        (0, _, _) => Some(Ending::Cr),
        (feeds, returns, pairs) => (feeds == pairs && returns == pairs).then_some(Ending::CrLf),
    };
    if uniform.is_some_and(|ending| {
        block.is_whole() || verdict.usual_ending().is_none_or(|usual| usual == ending)
    }) {
        return Vec::new();
    }
    let usual = verdict
        .usual_ending()
        .or_else(|| Endings::all_in(text).commonest())
        .unwrap_or(Ending::Lf);
    // In a terminal's log, a lone CR redraws a progress bar.
    let redraws = sweep.has_nul_or_escape && memchr::memmem::find(text, b"\x1b[").is_some();
    let odd = outside_quotes(text, verdict, block.offset == 0)
        .filter(|&(_, found)| found != usual && !(found == Ending::Cr && redraws));
    odd.map(|(range, found)| Spot {
        range,
        cause: Cause::LineEnding { found, usual },
        replacement: Some(usual.text().into()),
    })
    .collect()
}

/// U+0085, U+2028 or U+2029. In JSON it can only be inside a string, where an escape keeps its meaning.
pub fn separator(suspect: Suspect) -> Spot {
    let replacement = match suspect.verdict.syntax() {
        Syntax::Json => Some(format!("\\u{:04x}", u32::from(suspect.c))),
        // A real line break would end the record.
        _ if suspect.verdict.table().is_some() => None,
        _ => Some(
            suspect
                .verdict
                .usual_ending()
                .unwrap_or(Ending::Lf)
                .text()
                .into(),
        ),
    };
    suspect.spot(Cause::Separator(suspect.c), replacement.as_deref())
}
