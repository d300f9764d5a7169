//! The kinds of finding, and sets of them.

use std::fmt;

/// The kind of a finding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Code {
    /// Bytes that no encoding explains
    Malformed,
    /// A file, region or field in another encoding
    WrongEncoding,
    /// Valid text that went through a wrong decoding
    Mojibake,
    /// Characters that were destroyed earlier
    LostData,
    /// An encoding declaration that the bytes contradict
    Declaration,
    /// Escapes in data whose format does not read them
    Escaped,
    /// Hidden characters and odd spaces that the text does not call for
    Invisible,
    /// A letter of another script in a word, or typography used as syntax
    Lookalike,
    /// Composed and decomposed forms in one file
    Normalization,
    /// Mixed or unusual line endings
    LineEnding,
    /// A byte order mark
    Bom,
    /// An archive, whose contents are what is read
    Compressed,
    /// Not text
    Binary,
}

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// Worth knowing; nothing is wrong.
    Note,
    /// Valid, but likely to trip a program or a reader.
    Warning,
    /// Not clean text.
    Error,
}

impl Code {
    pub(crate) const ALL: [Self; 13] = {
        use Code::*;
        [
            Malformed,
            WrongEncoding,
            Mojibake,
            LostData,
            Declaration,
            Escaped,
            Invisible,
            Lookalike,
            Normalization,
            LineEnding,
            Bom,
            Compressed,
            Binary,
        ]
    };

    pub(crate) fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|code| code.name() == name)
    }

    /// The name used on the command line and in JSON, such as `wrong-encoding`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Malformed => "malformed",
            Self::WrongEncoding => "wrong-encoding",
            Self::Mojibake => "mojibake",
            Self::LostData => "lost-data",
            Self::Declaration => "declaration",
            Self::Escaped => "escaped",
            Self::Invisible => "invisible",
            Self::Lookalike => "lookalike",
            Self::Normalization => "normalization",
            Self::LineEnding => "line-ending",
            Self::Bom => "bom",
            Self::Compressed => "compressed",
            Self::Binary => "binary",
        }
    }
}

impl Severity {
    /// `error`, `warning` or `note`.
    pub fn name(self) -> &'static str {
        ["note", "warning", "error"][self as usize]
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Codes(u16);

impl Codes {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self::of(&Code::ALL);
    /// What `fix` repairs unasked.
    pub const REPAIRED_BY_DEFAULT: Self = Self::of(&[
        Code::Malformed,
        Code::WrongEncoding,
        Code::Mojibake,
        Code::Declaration,
    ]);

    pub const fn of(codes: &[Code]) -> Self {
        match codes {
            [] => Self::NONE,
            [first, rest @ ..] => Self(1 << *first as u16 | Self::of(rest).0),
        }
    }

    pub fn has(self, code: Code) -> bool {
        self.0 >> code as u16 & 1 == 1
    }

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }
}

impl From<Code> for Codes {
    fn from(code: Code) -> Self {
        Self::of(&[code])
    }
}
