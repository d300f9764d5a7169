//! The kinds of damage that have usual culprits, and what `assets/cures.toml` says of each.

use std::fmt;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use crate::decode::{Encoding, Malformed};
use crate::diagnose::search::{Chain, Page};
use crate::diagnose::{Accident, Cause, Loss};
use crate::wrapper::Wrapper;

/// A usual culprit, and the setting that cures it.
#[derive(Debug, PartialEq, Eq, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub struct Cure {
    #[serde(skip_serializing)]
    causes: Vec<String>,
    /// The program or the habit.
    pub culprit: String,
    /// What to change.
    pub remedy: String,
    /// The address of the product's own page about it.
    pub source: String,
}

static CURES: LazyLock<Vec<Cure>> = LazyLock::new(|| {
    #[derive(Deserialize)]
    struct File {
        cure: Vec<Cure>,
    }
    let file: File =
        toml::from_str(include_str!("../../assets/cures.toml")).expect("the cures are well formed");
    file.cure
});

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Damage {
    Utf8AsWestern,
    Utf8AsWindows,
    Utf8AsMac,
    Utf8AsDos,
    Utf8AsAscii,
    Legacy,
    Utf16,
    LegacyAsUtf8,
    LegacyAsLegacy,
    LegacyAsDos,
    QuestionMarks,
    Unencodable,
    Emoji,
    Cut,
    HalfPair,
    Cesu,
    Dropped,
    Accents,
    LowBytes,
    Bom,
    Wrapped(Wrapper),
}

/// Each kind with its name in the file of cures, and in words.
#[rustfmt::skip]
const KINDS: [(Damage, &str, &str); 20] = [
    (Damage::Utf8AsWestern, "utf8-as-western", "UTF-8 read as windows-1252 or Latin-1"),
    (Damage::Utf8AsWindows, "utf8-as-windows", "UTF-8 read in a system's code page"),
    (Damage::Utf8AsMac, "utf8-as-mac", "UTF-8 read in a Mac's code page"),
    (Damage::Utf8AsDos, "utf8-as-dos", "UTF-8 read in a DOS code page"),
    (Damage::Utf8AsAscii, "utf8-as-ascii", "UTF-8 read as ASCII"),
    (Damage::Legacy, "legacy", "text in a legacy encoding"),
    (Damage::Utf16, "utf16", "text in UTF-16"),
    (Damage::LegacyAsUtf8, "legacy-as-utf8", "bytes that a UTF-8 decoder could not read"),
    (Damage::LegacyAsLegacy, "legacy-as-legacy", "one legacy encoding taken for another"),
    (Damage::LegacyAsDos, "legacy-as-dos", "a DOS code page taken for another, or another for it"),
    (Damage::QuestionMarks, "question-marks", "question marks for letters"),
    (Damage::Unencodable, "unencodable", "a character that the encoding lacks"),
    (Damage::Emoji, "emoji", "emoji that are refused or lost"),
    (Damage::Cut, "cut", "text cut by bytes"),
    (Damage::HalfPair, "half-pair", "half of a UTF-16 pair"),
    (Damage::Cesu, "cesu", "UTF-16 pairs written as UTF-8"),
    (Damage::Dropped, "dropped", "dropped bytes"),
    (Damage::Accents, "accents", "stripped accents"),
    (Damage::LowBytes, "low-bytes", "characters cut to a byte"),
    (Damage::Bom, "bom", "a byte order mark"),
];

fn is_dos(encoding: Encoding) -> bool {
    encoding.name().starts_with("IBM")
}

impl Damage {
    /// Of bytes in `encoding` where UTF-8 is due.
    pub fn of_encoding(encoding: Encoding) -> Self {
        if encoding.is_wide() {
            Self::Utf16
        } else {
            Self::Legacy
        }
    }

    /// Of UTF-8 that is read in `encoding`.
    pub fn of_utf8_as(encoding: Encoding) -> Self {
        match encoding {
            Encoding::ASCII => Self::Utf8AsAscii,
            _ if Page::of(encoding) == Some(Page::WESTERN) => Self::Utf8AsWestern,
            _ if encoding.name().contains("mac") => Self::Utf8AsMac,
            _ if is_dos(encoding) => Self::Utf8AsDos,
            _ => Self::Utf8AsWindows,
        }
    }

    /// Of its last step.
    pub fn of_chain(chain: Chain) -> Option<Self> {
        let step = chain.steps().next_back()?;
        Some(match step.written {
            written if written.is_wide() || step.read_as.is_wide() => Self::Utf16,
            Encoding::UTF_8 => Self::of_utf8_as(step.read_as),
            written if is_dos(written) || is_dos(step.read_as) => Self::LegacyAsDos,
            _ => Self::LegacyAsLegacy,
        })
    }

    pub fn of_cause(cause: &Cause) -> Option<Self> {
        Some(match cause {
            Cause::Mojibake { chain, .. } | Cause::ProbableMojibake { chain, .. } => {
                return Self::of_chain(*chain);
            }
            Cause::WrongEncoding(encoding)
            | Cause::Undecided(encoding, ..)
            | Cause::Bound(encoding, _)
            | Cause::MisreadWide(encoding) => Self::of_encoding(*encoding),
            Cause::Malformed(sequence) if sequence.malformation()?.kind == Malformed::Truncated => {
                Self::Cut
            }
            Cause::Accident(Accident::SurrogatePair | Accident::JavaNul) => Self::Cesu,
            Cause::Accident(Accident::CutByLineBreak) => Self::Cut,
            Cause::Accident(Accident::SurrogateEscapes) => Self::Wrapped(Wrapper::SurrogateEscapes),
            Cause::LoneSurrogate(_) => Self::HalfPair,
            Cause::Lost(Loss::Replacement | Loss::ReplacementAsGbk) => Self::LegacyAsUtf8,
            Cause::Lost(Loss::QuestionMarks | Loss::Misread) => Self::Utf8AsWestern,
            Cause::Lost(Loss::Letters) => Self::QuestionMarks,
            Cause::Lost(Loss::Emoji) => Self::Emoji,
            Cause::Escaped(wrapper) => Self::Wrapped(*wrapper),
            Cause::Bom { .. } | Cause::BomInScript => Self::Bom,
            _ => return None,
        })
    }

    fn row(self) -> Option<&'static (Self, &'static str, &'static str)> {
        KINDS.iter().find(|(kind, ..)| *kind == self)
    }

    pub fn id(self) -> &'static str {
        match self {
            Self::Wrapped(wrapper) => wrapper.id(),
            _ => self.row().map_or("", |(_, id, _)| id),
        }
    }

    pub fn named(id: &str) -> Option<Self> {
        let all = KINDS.iter().map(|(kind, ..)| *kind);
        all.chain(Wrapper::all().map(Self::Wrapped))
            .find(|kind| kind.id() == id)
    }

    /// The likeliest first.
    pub fn cures(self) -> impl Iterator<Item = &'static Cure> {
        CURES
            .iter()
            .filter(move |cure| cure.causes.iter().any(|cause| cause == self.id()))
    }
}

impl fmt::Display for Damage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Wrapped(wrapper) => wrapper.fmt(f),
            _ => f.write_str(self.row().map_or("", |(.., words)| words)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_cure_has_a_known_cause_and_each_kind_a_cure() {
        for cure in &*CURES {
            assert!(
                cure.causes
                    .iter()
                    .all(|cause| Damage::named(cause).is_some()),
                "{cure:?}"
            );
            assert!(
                cure.remedy.chars().count() <= 110 && cure.source.starts_with("https://"),
                "{cure:?}"
            );
        }
        for (kind, ..) in KINDS {
            assert!(kind.cures().next().is_some(), "{kind:?}");
        }
    }
}
