//! The ways in which programs spell text or bytes in other characters: escapes, transfer encodings and dumps.
//!
//! Each is a row with a prior in bits. A row only reads its syntax; whether a text is wrapped in it is for the `escaped`
//! rule or for `explain` to judge.

mod backslash;
mod dump;
mod escapes;
mod mail;
mod numbers;
mod tokens;

use std::fmt;

pub use backslash::read_bytes_literal;
pub use numbers::{parse_bytes, prefixed_bytes};

use crate::decode::Encoding;
use crate::unicode::escape::{self, Escape};

/// A way to spell text or bytes in other characters. It displays in plain words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Wrapper {
    BytesLiteral,
    StringLiteral,
    UnicodeEscapes,
    CodePointEscapes,
    ByteEscapes,
    RubyEscapes,
    OctalEscapes,
    SurrogateEscapes,
    LostBackslashes,
    Percent,
    Form,
    PercentUnits,
    Entities,
    References,
    WindowsReferences,
    RNotation,
    AngleBytes,
    ExcelEscapes,
    MetaNotation,
    CodePoints,
    EncodedWords,
    QuotedPrintable,
    Utf7,
    Base64,
    Punycode,
    Tokens,
    ByteList,
    Hex,
    Dump,
}

struct Row {
    wrapper: Wrapper,
    /// For scripts, and for the tables in `assets/`.
    id: &'static str,
    name: &'static str,
    prior: u8,
    reader: Reader,
}

enum Reader {
    /// Escapes amid plain text: the byte that starts each, and what reads one.
    Escapes(u8, fn(&[u8]) -> Option<Escape>),
    Whole(fn(&str) -> Option<Peeled>),
}

const fn row(
    wrapper: Wrapper,
    id: &'static str,
    prior: u8,
    reader: Reader,
    name: &'static str,
) -> Row {
    Row {
        wrapper,
        id,
        name,
        prior,
        reader,
    }
}

#[rustfmt::skip]
const ROWS: [Row; 29] = {
    use Reader::{Escapes, Whole};
    use Wrapper::*;
    [
        row(BytesLiteral, "bytes-literal", 0, Whole(backslash::bytes_literal), "a literal of bytes"),
        row(StringLiteral, "string-literal", 5, Whole(backslash::string_literal), "a string literal"),
        row(UnicodeEscapes, "unicode-escapes", 4, Whole(backslash::json), "\\u escapes"),
        row(CodePointEscapes, "code-point-escapes", 8, Whole(backslash::code_points), "escapes of code points"),
        row(ByteEscapes, "byte-escapes", 4, Whole(backslash::hex_bytes), "\\x escapes of bytes"),
        row(RubyEscapes, "ruby-escapes", 5, Whole(backslash::ruby_bytes), "Ruby's escapes of multi-byte characters"),
        row(OctalEscapes, "octal-escapes", 8, Whole(backslash::octal_bytes), "octal escapes of bytes"),
        row(SurrogateEscapes, "surrogate-escapes", 4, Whole(backslash::surrogates), "Python's surrogate escapes of bytes"),
        row(LostBackslashes, "lost-backslashes", 16, Escapes(b'u', escapes::bare_unit), "\\u escapes without their backslashes"),
        row(Percent, "percent", 4, Escapes(b'%', escapes::percent), "percent escapes"),
        row(Form, "form", 6, Whole(escapes::form), "percent escapes with + for a space"),
        row(PercentUnits, "percent-units", 8, Whole(escapes::percent_units), "the escapes of JavaScript's escape()"),
        row(Entities, "entities", 5, Whole(escapes::entities), "HTML entities"),
        row(References, "references", 4, Whole(escapes::references), "numeric character references"),
        row(WindowsReferences, "windows-references", 4, Whole(escapes::windows_references), "character references to windows-1252's bytes"),
        row(RNotation, "r-notation", 4, Escapes(b'<', escapes::r_notation), "R's escapes"),
        row(AngleBytes, "angle-bytes", 8, Escapes(b'<', escapes::angle_byte), "bytes in angle brackets"),
        row(ExcelEscapes, "excel-escapes", 6, Escapes(b'_', escapes::excel), "Excel's escapes"),
        row(MetaNotation, "cat-v", 14, Whole(escapes::meta_notation), "the notation of cat -v"),
        row(CodePoints, "code-points", 0, Whole(numbers::code_points), "a list of code points"),
        row(EncodedWords, "encoded-words", 0, Whole(mail::encoded_words), "a mail header's encoded words"),
        row(QuotedPrintable, "quoted-printable", 8, Whole(mail::quoted_printable), "quoted-printable escapes"),
        row(Utf7, "utf-7", 16, Whole(mail::utf7), "escapes of UTF-7"),
        row(Base64, "base64", 8, Whole(mail::base64), "base64"),
        row(Punycode, "punycode", 0, Whole(mail::punycode), "punycode"),
        row(Tokens, "tokens", 14, Whole(tokens::peel), "a byte-level tokenizer's tokens"),
        row(ByteList, "byte-list", 4, Whole(numbers::byte_list), "a list of bytes"),
        row(Hex, "hex", 6, Whole(numbers::hex), "bytes in hex"),
        row(Dump, "dump", 0, Whole(dump::peel), "rows of a dump"),
    ]
};

/// What a layer holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Content {
    /// Characters.
    Text(String),
    /// Bytes, which are still to be decoded.
    Bytes(Vec<u8>),
}

impl Content {
    pub(crate) fn text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Bytes(_) => None,
        }
    }

    /// Its bytes, which for text are UTF-8.
    pub fn as_bytes(&self) -> &[u8] {
        match self {
            Self::Text(text) => text.as_bytes(),
            Self::Bytes(bytes) => bytes,
        }
    }
}

/// What a text's syntax alone says about whether it is wrapped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    /// Nothing else has this syntax.
    Certain,
    /// It may be meant as it stands.
    Possible,
    /// It may be a key, a hash or a number, which is as good as random bytes.
    MayBeRandom,
    /// It is worth peeling only for what lies under it.
    WayIn,
}

/// How closely a text keeps to what the wrapper's usual encoder writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Conformance {
    /// The usual decoder would refuse it, or read it otherwise.
    Loose,
    Standard,
    /// It is also ASCII, with no other escape than the wrapper's own.
    Plain,
}

/// What a wrapper held.
#[derive(Clone, Debug)]
pub struct Peeled {
    pub content: Content,
    pub sign: Sign,
    /// Bits against it, for what its encoder would not have written.
    pub doubt: u8,
    pub conformance: Conformance,
    /// It stood in quotes, which went with it.
    pub is_quoted: bool,
    /// The encoding that it declares for its bytes.
    pub label: Option<Encoding>,
}

impl Peeled {
    fn new(content: Content, sign: Sign) -> Self {
        Self {
            content,
            sign,
            doubt: 0,
            conformance: Conformance::Standard,
            is_quoted: false,
            label: None,
        }
    }

    fn standard_if(mut self, is_standard: bool) -> Self {
        if !is_standard {
            self.conformance = Conformance::Loose;
        }
        self
    }
}

impl Wrapper {
    pub(crate) fn all() -> impl Iterator<Item = Self> {
        ROWS.iter().map(|row| row.wrapper)
    }

    fn row(self) -> &'static Row {
        &ROWS[self as usize]
    }

    /// Its name for scripts, such as `quoted-printable`.
    pub fn id(self) -> &'static str {
        self.row().id
    }

    pub(crate) fn prior(self) -> u8 {
        self.row().prior
    }

    /// Whether it is only how a debugger or a tool shows a value, and so is not in the value.
    pub(crate) fn is_a_display(self) -> bool {
        matches!(
            self,
            Self::BytesLiteral
                | Self::MetaNotation
                | Self::CodePoints
                | Self::ByteList
                | Self::Dump
        )
    }

    /// What `text` holds, if it has this syntax.
    pub(crate) fn peel(self, text: &str) -> Option<Peeled> {
        match self.row().reader {
            Reader::Escapes(introducer, read) => escapes::replace_all(text, introducer, read),
            Reader::Whole(peel) => peel(text),
        }
    }

    /// The one character that this wrapper's escapes spell at the start of `bytes`, and their length.
    pub(crate) fn read_char(self, bytes: &[u8]) -> Option<(char, usize)> {
        let read = match (self, &self.row().reader) {
            (Self::ByteEscapes, _) => backslash::hex_byte,
            (Self::QuotedPrintable, _) => mail::quoted_byte,
            (_, Reader::Escapes(_, read)) => *read,
            (_, Reader::Whole(_)) => return None,
        };
        escape::read_char(bytes, read)
    }
}

impl fmt::Display for Wrapper {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.row().name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_row_stands_at_its_wrapper() {
        assert!(
            Wrapper::all()
                .enumerate()
                .all(|(index, wrapper)| wrapper as usize == index)
        );
    }
}
