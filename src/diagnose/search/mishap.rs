//! What happened to mojibake afterwards. A mishap changes how each byte is spelt, and a row here says how.

use std::sync::OnceLock;

use super::page::Page;
use crate::model::Bits;
use crate::unicode::normalize::Form;

struct Row {
    /// As `--undo` takes it.
    name: &'static str,
    participle: &'static str,
    prior: u8,
    change: fn(&str) -> String,
}

const ROWS: [Row; 3] = [
    Row {
        name: "lowercase",
        participle: "lower-cased",
        prior: 9,
        change: str::to_lowercase,
    },
    Row {
        name: "nfd",
        participle: "decomposed (NFD)",
        prior: 10,
        change: |text| Form::Nfd.apply(text).into(),
    },
    Row {
        name: "nfkc",
        participle: "normalized (NFKC)",
        prior: 10,
        change: |text| Form::Nfkc.apply(text).into(),
    },
];

/// The bytes that windows-1252 lacks, and the soft hyphen. Programs drop them without a trace.
pub const DROPPED: [u8; 6] = [0x81, 0x8d, 0x8f, 0x90, 0x9d, 0xad];

/// Mac Roman lacks the control that the last byte of `”` is read as. Programs write that byte as it is, which is this.
pub const PASSED_THROUGH: (u8, char) = (0x9d, 'ù');

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Mishap(u8);

impl Mishap {
    pub fn all() -> impl Iterator<Item = Self> {
        (0..ROWS.len() as u8).map(Self)
    }

    pub fn named(name: &str) -> Option<Self> {
        Self::all().find(|mishap| mishap.name() == name)
    }

    fn row(self) -> &'static Row {
        &ROWS[usize::from(self.0)]
    }

    pub fn name(self) -> &'static str {
        self.row().name
    }

    pub fn participle(self) -> &'static str {
        self.row().participle
    }

    pub fn prior(self) -> Bits {
        self.row().prior.into()
    }

    /// Whether `text` can have been through it, in which case it would change no more.
    pub fn may_have_made(self, text: &str) -> bool {
        (self.row().change)(text) == text
    }

    /// The bytes of windows-1252 whose character it changes, with what that becomes.
    pub fn spellings(self) -> &'static [(u8, String)] {
        static SPELLINGS: [OnceLock<Vec<(u8, String)>>; ROWS.len()] =
            [const { OnceLock::new() }; _];
        let changed = |(byte, c): (u8, char)| {
            let spelling = (self.row().change)(&c.to_string());
            (spelling != c.to_string()).then_some((byte, spelling))
        };
        SPELLINGS[usize::from(self.0)]
            .get_or_init(|| Page::WESTERN.high_bytes().filter_map(changed).collect())
    }
}
