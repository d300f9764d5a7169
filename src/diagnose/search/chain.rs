//! The wrong decodings that a text went through, in the order that they happened.

use std::fmt;
use std::str::FromStr;

use super::mishap::Mishap;
use super::page::Page;
use super::undo::Undone;
use crate::decode::Encoding;

pub const MOST_STEPS: usize = 8;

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
pub struct Chain {
    steps: [Option<Step>; MOST_STEPS],
    /// What changed the text after the last of them.
    pub(crate) mishap: Option<Mishap>,
}

impl Step {
    pub(crate) const fn utf8_as(read_as: Encoding) -> Self {
        Self {
            written: Encoding::UTF_8,
            read_as,
        }
    }

    /// What this step makes of `text`, with U+FFFD where the wrong decoder loses a byte.
    pub fn garble(self, text: &str) -> Option<String> {
        Some(String::from_utf8_lossy_owned(
            self.read_as.decode(&self.written.encode(text)?),
        ))
    }
}

impl Chain {
    /// Its steps, in the order that they happened.
    pub fn steps(&self) -> impl DoubleEndedIterator<Item = Step> + use<> {
        self.steps.into_iter().flatten()
    }

    /// A chain for each of its steps. The mishap stays with the last.
    pub(crate) fn links(&self) -> impl DoubleEndedIterator<Item = Self> + use<> {
        let mut links: Vec<Self> = self.steps().map(Self::from).collect();
        if let Some(last) = links.last_mut() {
            last.mishap = self.mishap;
        }
        links.into_iter()
    }

    /// This chain with `step` happening before it, if there is room.
    pub(crate) fn after(self, step: Step) -> Option<Self> {
        let mut steps = self.steps;
        steps.rotate_right(1);
        steps[0]
            .replace(step)
            .is_none()
            .then_some(Self { steps, ..self })
    }

    /// What all its steps make of `text`.
    pub fn garble(&self, text: &str) -> Option<String> {
        self.steps()
            .try_fold(text.to_owned(), |text, step| step.garble(&text))
    }

    /// The last wrong decoding. Places that share it have the same culprit, whatever happened to them before.
    pub(crate) fn last(&self) -> Option<(Encoding, Option<Page>)> {
        self.steps()
            .next_back()
            .map(|step| (step.written, Page::of(step.read_as)))
    }

    /// Whether it ends with UTF-8 read as windows-1252 or Latin-1, which looks like nothing else.
    pub(crate) fn is_western(&self) -> bool {
        self.last() == Some((Encoding::UTF_8, Some(Page::WESTERN)))
    }

    /// Whether the text was UTF-8 to begin with.
    pub(crate) fn starts_as_utf8(&self) -> bool {
        self.steps()
            .next()
            .is_some_and(|step| step.written == Encoding::UTF_8)
    }

    /// `text` with each step undone wherever it can be.
    pub(crate) fn undo(&self, text: &str) -> Option<Undone> {
        let mut steps = self.steps().rev();
        let outermost = Undone::of(text, steps.next()?, self.mishap)?;
        steps.try_fold(outermost, |outer, step| {
            Some(outer.then(Undone::of(&outer.text, step, None)?))
        })
    }

    /// The value of `--undo` that names it.
    pub fn flag(&self) -> String {
        let step = |step: Step| match step.written {
            Encoding::UTF_8 => step.read_as.name().to_owned(),
            written => format!("{written}:{}", step.read_as),
        };
        let mishap = self.mishap.map(|mishap| mishap.name().to_owned());
        self.steps()
            .map(step)
            .chain(mishap)
            .collect::<Vec<_>>()
            .join(",")
    }
}

impl From<Step> for Chain {
    fn from(step: Step) -> Self {
        let mut chain = Self::default();
        chain.steps[0] = Some(step);
        chain
    }
}

impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let steps: Vec<Step> = self.steps().collect();
        for (index, same) in steps.chunk_by(|a, b| a == b).enumerate() {
            let times = match same.len() {
                1 => String::new(),
                2 => ", twice".into(),
                count => format!(", {count} times"),
            };
            write!(
                f,
                "{}{} read as {}{times}",
                if index > 0 { ", then " } else { "" },
                same[0].written,
                same[0].read_as
            )?;
        }
        self.mishap
            .map_or(Ok(()), |mishap| write!(f, ", then {}", mishap.participle()))
    }
}

impl FromStr for Chain {
    type Err = String;

    /// `windows-1252`, `windows-1252,windows-1252` or `koi8-r:latin-1`: each step is `[WRITTEN:]READ_AS`.
    /// `lowercase`, `nfd` or `nfkc` may come last.
    fn from_str(text: &str) -> Result<Self, String> {
        let mut words = text.split(',').rev().peekable();
        let mishap = words.peek().and_then(|last| Mishap::named(last));
        let mut chain = Self {
            mishap,
            ..Self::default()
        };
        for word in words.skip(usize::from(mishap.is_some())) {
            let (written, read_as) = word.split_once(':').unwrap_or(("utf-8", word));
            let parse = |label: &str| label.parse::<Encoding>().map_err(|error| error.to_string());
            let step = Step {
                written: parse(written)?,
                read_as: parse(read_as)?,
            };
            if Page::of(step.read_as).is_none() && step.read_as.unit() != 2 {
                return Err(format!(
                    "a wrong reading as {} cannot be undone",
                    step.read_as
                ));
            }
            chain = chain
                .after(step)
                .ok_or_else(|| format!("a chain has at most {MOST_STEPS} steps"))?;
        }
        chain
            .last()
            .map(|_| chain)
            .ok_or_else(|| "a chain starts with an encoding".into())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_chain_undoes_what_it_does_and_is_named_by_its_flag() {
        for (flag, text) in [
            ("windows-1252,windows-1252", "Grüße"),
            ("KOI8-R:windows-1251", "Привет"),
            ("windows-1252,macintosh:windows-1252", "secção"),
            ("UTF-16LE:UTF-16BE", "Press any key"),
            ("UTF-16LE", "rain,wind\n"),
        ] {
            let chain: Chain = flag.parse().unwrap();
            assert_eq!(chain.flag(), flag);
            assert_eq!(chain.undo(&chain.garble(text).unwrap()).unwrap().text, text);
        }
    }
}
