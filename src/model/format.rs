//! What the model's generator and its reader must agree on: the languages, what a letter is, and the table's keys.
//!
//! The file is a hash table of [`SLOT_COUNT`] slots, each a fingerprint and the offset of a row (two little-endian
//! `u32`), followed by the rows. A row holds one n-gram's cost in each language of its family, in eighths of a bit,
//! and for a unigram or bigram then the cost of backing off from it. It is used in place, with no work at start-up.

use std::ops::Range;

use icu_properties::CodePointMapData;
use icu_properties::props::{GeneralCategory, GeneralCategoryGroup, Script};

pub const SLOT_COUNT: usize = 1 << 18;
/// The most languages in one family. The file ends with this much padding, so any row can be read this wide.
pub const LANES: usize = 32;
/// Stands before and after each word.
pub const EDGE: char = ' ';

/// Scripts that share a table. Han, kana and Hangul mix within a word, so they are one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Family {
    Latin,
    Cyrillic,
    Greek,
    Hebrew,
    Arabic,
    Thai,
    Cjk,
    Other,
}

pub const FAMILIES: [Family; 8] = {
    use Family::*;
    [Latin, Cyrillic, Greek, Hebrew, Arabic, Thai, Cjk, Other]
};

/// Each language's CLDR code, its name, and its prior in bits. A `*` code is a pool of a family's other languages.
#[rustfmt::skip]
pub const LANGUAGES: [(&str, &str, u8); 53] = [
    ("en", "English", 1), ("fr", "French", 3), ("de", "German", 3), ("es", "Spanish", 3), ("pt", "Portuguese", 3),
    ("it", "Italian", 4), ("nl", "Dutch", 5), ("sv", "Swedish", 5), ("da", "Danish", 5), ("no", "Norwegian", 5),
    ("fi", "Finnish", 5), ("is", "Icelandic", 8), ("ca", "Catalan", 6), ("ga", "Irish", 8), ("cy", "Welsh", 9),
    ("sq", "Albanian", 8), ("id", "Indonesian", 7), ("cs", "Czech", 5), ("sk", "Slovak", 6), ("pl", "Polish", 4),
    ("hu", "Hungarian", 5), ("hr", "Croatian", 6), ("sl", "Slovene", 7), ("ro", "Romanian", 6), ("tr", "Turkish", 5),
    ("lt", "Lithuanian", 6), ("lv", "Latvian", 7), ("et", "Estonian", 7), ("vi", "Vietnamese", 6),
    ("eo", "Esperanto", 9), ("mt", "Maltese", 9), ("*Latn", "Latin-script", 9),
    ("ru", "Russian", 3), ("uk", "Ukrainian", 5), ("bg", "Bulgarian", 5), ("be", "Belarusian", 8),
    ("sr", "Serbian", 7), ("mk", "Macedonian", 8), ("kk", "Kazakh", 9), ("*Cyrl", "Cyrillic", 9),
    ("el", "Greek", 5),
    ("he", "Hebrew", 6), ("he-visual", "Hebrew in visual order", 10),
    ("ar", "Arabic", 5), ("fa", "Persian", 7), ("ur", "Urdu", 8), ("*Arab", "Arabic-script", 10),
    ("th", "Thai", 6),
    ("zh", "Chinese", 3), ("zh_Hant", "traditional Chinese", 4), ("ja", "Japanese", 3), ("ko", "Korean", 4),
    ("*", "natural", 6),
];

impl Family {
    /// Its languages, as indexes into [`LANGUAGES`].
    #[inline]
    pub fn languages(self) -> Range<usize> {
        const STARTS: [usize; 9] = [0, 32, 40, 41, 43, 47, 48, 52, 53];
        STARTS[self as usize]..STARTS[self as usize + 1]
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A letter, in the form that the table holds.
    Letter {
        family: Family,
        folded: char,
        upper: bool,
    },
    /// A mark that belongs to the word before it, in any script.
    Mark,
    Symbol,
}

#[inline]
pub fn kind(c: char) -> Kind {
    if c.is_ascii() {
        let letter = Kind::Letter {
            family: Family::Latin,
            folded: c.to_ascii_lowercase(),
            upper: c.is_ascii_uppercase(),
        };
        return if c.is_ascii_alphabetic() {
            letter
        } else {
            Kind::Symbol
        };
    }
    let category = const { CodePointMapData::<GeneralCategory>::new() }.get(c);
    let is_mark = GeneralCategoryGroup::Mark.contains(category);
    if !is_mark && !GeneralCategoryGroup::Letter.contains(category) {
        return Kind::Symbol;
    }
    let family = match const { CodePointMapData::<Script>::new() }.get(c) {
        _ if matches!(c, 'ª' | 'º' | '\u{fe00}'..='\u{fe0f}' | '\u{ff21}'..='\u{ff5a}') => {
            return Kind::Symbol;
        }
        _ if matches!(c, 'ー' | '\u{ff70}' | '\u{ff9e}' | '\u{ff9f}') => Family::Cjk,
        Script::Inherited => return Kind::Mark,
        Script::Common => return Kind::Symbol,
        Script::Latin => Family::Latin,
        Script::Cyrillic => Family::Cyrillic,
        Script::Greek => Family::Greek,
        Script::Hebrew => Family::Hebrew,
        Script::Arabic => Family::Arabic,
        Script::Thai => Family::Thai,
        Script::Han | Script::Hiragana | Script::Katakana | Script::Hangul => Family::Cjk,
        _ => Family::Other,
    };
    let upper = category == GeneralCategory::UppercaseLetter;
    Kind::Letter {
        family,
        folded: if upper {
            c.to_lowercase().next().unwrap_or(c)
        } else {
            c
        },
        upper,
    }
}

/// The first slot to try for an n-gram, and its fingerprint, which is never 0. Shorter n-grams start with NULs.
#[inline]
pub fn key(family: Family, [a, b, c]: [char; 3]) -> (usize, u32) {
    let packed = (u64::from(a) << 42 | u64::from(b) << 21 | u64::from(c)) ^ (family as u64) << 60;
    let product = u128::from(packed) * 0x9e37_79b9_7f4a_7c15;
    let hash = (product as u64 ^ (product >> 64) as u64).wrapping_mul(0xd6e8_feb8_6659_fd93);
    ((hash >> 46) as usize % SLOT_COUNT, (hash >> 14) as u32 | 1)
}
