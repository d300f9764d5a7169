//! The words for the engine's enums on the command line. They stand here so that the engine needs no clap.

use clap::ValueEnum;
use clap::builder::PossibleValue;

use crate::diagnose::Code;
use crate::rewrite::split::Unit;
use crate::rewrite::{Bom, Invalid};
use crate::unicode::escape::Syntax;
use crate::unicode::normalize::Form;

macro_rules! words {
    ($type:ty: $($variant:ident = $word:expr $(=> $help:literal)?),+ $(,)?) => {
        impl ValueEnum for $type {
            fn value_variants<'a>() -> &'a [Self] {
                &[$(Self::$variant),+]
            }

            fn to_possible_value(&self) -> Option<PossibleValue> {
                Some(match self {
                    $(Self::$variant => PossibleValue::new($word)$(.help($help))?),+
                })
            }
        }
    };
}

words!(Code:
    Malformed = Code::Malformed.name() => "Bytes that no encoding explains",
    WrongEncoding = Code::WrongEncoding.name() => "A file, region or field in another encoding",
    Mojibake = Code::Mojibake.name() => "Valid text that went through a wrong decoding",
    LostData = Code::LostData.name() => "Characters that were destroyed earlier",
    Declaration = Code::Declaration.name() => "An encoding declaration that the bytes contradict",
    Escaped = Code::Escaped.name() => "Escapes in data whose format does not read them",
    Invisible = Code::Invisible.name() => "Hidden characters and odd spaces that the text does not call for",
    Lookalike = Code::Lookalike.name() => "A letter of another script in a word, or typography used as syntax",
    Normalization = Code::Normalization.name() => "Composed and decomposed forms in one file",
    LineEnding = Code::LineEnding.name() => "Mixed or unusual line endings",
    Bom = Code::Bom.name() => "A byte order mark",
    Compressed = Code::Compressed.name() => "An archive, whose contents are what is read",
    Binary = Code::Binary.name() => "Not text",
);
words!(Invalid:
    Keep = "keep" => "Leave them as they are",
    Replace = "replace" => "Write U+FFFD",
    Drop = "drop" => "Leave them out",
    Escape = "escape" => "Write each as \\xNN",
);
words!(Bom: Add = "add", Strip = "strip");
words!(Form: Nfc = "nfc", Nfd = "nfd", Nfkc = "nfkc", Nfkd = "nfkd");
words!(Syntax: Xml = "xml", Js = "js", Json = "json", Python = "python", Rust = "rust", C = "c", Url = "url");
words!(Unit: Char = "char", Grapheme = "grapheme", Line = "line");
