//! The ways to end a line, and counts of them.

use std::fmt;
use std::ops::Range;

/// A way to end a line.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ending {
    /// As on Unix.
    Lf,
    /// As on Windows.
    CrLf,
    /// As on the classic Mac.
    Cr,
    /// A CRLF that was converted again.
    CrCrLf,
}

impl Ending {
    pub(crate) const ALL: [Self; 4] = [Self::Lf, Self::CrLf, Self::Cr, Self::CrCrLf];

    pub(crate) fn text(self) -> &'static str {
        ["\n", "\r\n", "\r", "\r\r\n"][self as usize]
    }

    /// Every ending in `text`, in order.
    pub(crate) fn each(text: &[u8]) -> impl Iterator<Item = (Range<usize>, Self)> {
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
        self.first?;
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
