//! The wrong decodings that a text went through, in the order that they happened.

use std::fmt;
use std::str::FromStr;

use super::page::Page;
use super::undo::Undone;
use crate::decode::Encoding;

pub const MOST_STEPS: usize = 4;

/// Text written in one encoding, read as another, and saved as UTF-8.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    /// The encoding that the text was in.
    pub written: Encoding,
    /// The encoding that it was taken for.
    pub read_as: Encoding,
}

/// The wrong decodings that a text went through. It parses from the words that `--undo` takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Chain([Option<Step>; MOST_STEPS]);

impl Step {
    pub(crate) const fn utf8_as(read_as: Encoding) -> Self {
        Self {
            written: Encoding::UTF_8,
            read_as,
        }
    }

    /// What this step makes of `text`, with U+FFFD where the wrong decoder loses a byte.
    pub fn garble(self, text: &str) -> Option<String> {
        Some(
            String::from_utf8_lossy(&self.read_as.decode(&self.written.encode(text)?)).into_owned(),
        )
    }
}

impl Chain {
    /// Its steps, in the order that they happened.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = Step> + use<> {
        self.0.into_iter().flatten()
    }

    /// This chain with `step` happening before it, if there is room.
    pub(crate) fn after(self, step: Step) -> Option<Self> {
        let [a, b, c, None] = self.0 else { return None };
        Some(Self([Some(step), a, b, c]))
    }

    /// What all its steps make of `text`.
    pub fn garble(&self, text: &str) -> Option<String> {
        self.steps()
            .try_fold(text.to_owned(), |text, step| step.garble(&text))
    }

    /// Whether every wrong decoding in it was windows-1252 or Latin-1, and of UTF-8 or of each other.
    pub(crate) fn is_western(&self) -> bool {
        !self.starts_as_legacy()
            && self
                .steps()
                .all(|step| Page::of(step.read_as) == Some(Page::WESTERN))
    }

    pub(crate) fn has_utf8(&self) -> bool {
        self.steps().any(|step| step.written == Encoding::UTF_8)
    }

    /// Whether the text was first written in a legacy encoding that Latin-1 does not resemble.
    pub(crate) fn starts_as_legacy(&self) -> bool {
        self.steps()
            .next()
            .is_some_and(|step| ![Encoding::UTF_8, Encoding::WINDOWS_1252].contains(&step.written))
    }

    /// `text` with each step undone wherever it can be.
    pub(crate) fn undo(&self, text: &str) -> Option<Undone> {
        let undo = |text: &str, step: Step| Undone::of(text, step.written, Page::of(step.read_as)?);
        let mut steps = self.steps().rev();
        let outermost = undo(text, steps.next()?)?;
        steps.try_fold(outermost, |outer, step| {
            Some(outer.then(undo(&outer.text, step)?))
        })
    }

    /// The value of `--undo` that names it.
    pub fn flag(&self) -> String {
        let step = |step: Step| match step.written {
            Encoding::UTF_8 => step.read_as.name().to_owned(),
            written => format!("{written}:{}", step.read_as),
        };
        self.steps().map(step).collect::<Vec<_>>().join(",")
    }
}

impl From<Step> for Chain {
    fn from(step: Step) -> Self {
        Self([Some(step), None, None, None])
    }
}

impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps: Vec<Step> = self.steps().collect();
        for (index, same) in steps.chunk_by(|a, b| a == b).enumerate() {
            let times = ["", ", twice", ", three times", ", four times"][same.len() - 1];
            write!(
                f,
                "{}{} read as {}{times}",
                if index > 0 { ", then " } else { "" },
                same[0].written,
                same[0].read_as
            )?;
        }
        Ok(())
    }
}

impl FromStr for Chain {
    type Err = String;

    /// `windows-1252`, `windows-1252,windows-1252` or `koi8-r:latin-1`: each step is `[WRITTEN:]READ_AS`.
    fn from_str(text: &str) -> Result<Self, String> {
        text.split(',')
            .rev()
            .try_fold(Self::default(), |chain, step| {
                let (written, read_as) = step.split_once(':').unwrap_or(("utf-8", step));
                let parse =
                    |label: &str| label.parse::<Encoding>().map_err(|error| error.to_string());
                let step = Step {
                    written: parse(written)?,
                    read_as: parse(read_as)?,
                };
                Page::of(step.read_as).ok_or_else(|| {
                    format!("a wrong reading as {} cannot be undone", step.read_as)
                })?;
                chain
                    .after(step)
                    .ok_or_else(|| format!("a chain has at most {MOST_STEPS} steps"))
            })
    }
}
