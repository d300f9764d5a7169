//! The legacy encodings that the search tries, and the bytes that each character came from.

use std::ops::Range;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU16, Ordering};

use crate::decode::{Encoding, sequences};
use crate::model::{Bits, Languages};
use crate::text::first_non_ascii;

const WESTERN: &str = "en fr de es pt it nl sv da no fi is ca ga sq id et";
const CENTRAL: &str = "cs sk pl hu hr sl ro de sq";
const BALTIC: &str = "lt lv et";
const CYRILLIC: &str = "ru uk bg be sr mk";

/// An encoding; its priors in bits, as what a text is in, as what UTF-8 is taken for, and as what other legacy text is
/// taken for; and the languages that it was made for. The first also stands for Latin-1, and multi-byte ones come last.
#[rustfmt::skip]
const PAGES: [(&str, [u8; 3], &str); 42] = [
    ("windows-1252", [0, 3, 6], WESTERN), ("macintosh", [6, 8, 12], WESTERN), ("ISO-8859-15", [6, 10, 14], WESTERN),
    ("IBM850", [6, 9, 11], WESTERN), ("IBM437", [7, 9, 10], WESTERN), ("IBM860", [12, 17, 18], "pt"),
    ("IBM865", [12, 15, 18], "da no"), ("ISO-8859-14", [12, 17, 18], "cy ga"), ("ISO-8859-10", [13, 17, 18], "is *Latn"),
    ("ISO-8859-3", [11, 16, 18], "eo mt tr"), ("windows-1254", [3, 9, 13], "tr"),
    ("windows-1250", [2, 8, 11], CENTRAL), ("ISO-8859-2", [3, 10, 12], CENTRAL), ("IBM852", [8, 13, 14], CENTRAL),
    ("ISO-8859-16", [10, 17, 18], "ro hr sl pl hu"),
    ("windows-1257", [4, 10, 14], BALTIC), ("ISO-8859-13", [8, 16, 18], BALTIC), ("ISO-8859-4", [10, 16, 18], BALTIC),
    ("IBM775", [11, 15, 18], BALTIC), ("windows-1258", [7, 14, 16], "vi"),
    ("windows-1251", [1, 8, 10], CYRILLIC), ("KOI8-R", [4, 10, 12], "ru bg"), ("KOI8-U", [5, 13, 15], "uk be"),
    ("IBM866", [5, 10, 12], "ru uk bg be"), ("ISO-8859-5", [8, 15, 15], CYRILLIC),
    ("x-mac-cyrillic", [10, 14, 16], CYRILLIC), ("IBM855", [11, 15, 18], CYRILLIC),
    ("windows-1253", [3, 10, 13], "el"), ("ISO-8859-7", [5, 15, 15], "el"), ("IBM737", [10, 15, 16], "el"),
    ("windows-1255", [3, 10, 13], "he"), ("ISO-8859-8", [6, 18, 16], "he he-visual"), ("IBM862", [11, 17, 16], "he he-visual"),
    ("windows-1256", [3, 10, 13], "ar fa ur"), ("ISO-8859-6", [8, 18, 16], "ar"), ("windows-874", [4, 13, 13], "th"),
    ("Shift_JIS", [2, 10, 12], "ja"), ("GBK", [2, 10, 11], "zh zh_Hant"), ("Big5", [3, 15, 13], "zh_Hant"),
    ("EUC-KR", [3, 15, 13], "ko"), ("EUC-JP", [4, 15, 14], "ja"), ("gb18030", [3, 18, 18], "zh zh_Hant"),
];
/// The rows from Shift_JIS on.
const MULTI_BYTE_PAGES: usize = 6;
pub const SINGLE_BYTE_PAGES: usize = PAGES.len() - MULTI_BYTE_PAGES;

/// Pairs that are mistaken for each other so often that the pair has a prior of its own, either way round.
#[rustfmt::skip]
const KNOWN_PAIRS: [(&str, &str, u8); 6] = [
    ("macintosh", "windows-1252", 8), ("ISO-8859-2", "windows-1250", 8), ("KOI8-R", "windows-1251", 9),
    ("IBM866", "windows-1251", 9), ("IBM850", "windows-1252", 9), ("IBM437", "windows-1252", 10),
];

static ENCODINGS: LazyLock<[Encoding; PAGES.len()]> =
    LazyLock::new(|| PAGES.map(|(name, ..)| Encoding::named(name)));
static KNOWN: LazyLock<[(Page, Page, u8); KNOWN_PAIRS.len()]> = LazyLock::new(|| {
    let page = |name: &str| {
        Page(
            PAGES
                .iter()
                .position(|(known, ..)| *known == name)
                .expect("a pair names pages"),
        )
    };
    KNOWN_PAIRS.map(|(a, b, prior)| (page(a), page(b), prior))
});
static LANGUAGES: LazyLock<[Languages; PAGES.len()]> =
    LazyLock::new(|| PAGES.map(|(.., codes)| Languages::of(codes)));

/// For each page and each character of the Basic Multilingual Plane: its one or two bytes, the first in the high
/// half. Entries are filled as they are asked for, so a short run pays only for the characters that it meets.
static ORIGINS: [[AtomicU16; 0x1_0000]; PAGES.len()] =
    [const { [const { AtomicU16::new(UNKNOWN) }; _] }; _];
const UNKNOWN: u16 = 0;
const LACKING: u16 = 1;
const ONLY_IN_MULTI_BYTE: Range<char> = '\u{2700}'..'\u{f800}';

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Page(usize);

impl Page {
    pub const WESTERN: Self = Self(0);
    pub const MAC: Self = Self(1);
    const SHIFT_JIS: Self = Self(SINGLE_BYTE_PAGES);
    /// Those that can take any UTF-8 for text.
    pub const MULTI_BYTE: [Self; 4] = [
        Self::SHIFT_JIS,
        Self(SINGLE_BYTE_PAGES + 1),
        Self(SINGLE_BYTE_PAGES + 2),
        Self(SINGLE_BYTE_PAGES + 3),
    ];

    pub fn all() -> impl Iterator<Item = Self> {
        (0..PAGES.len()).map(Self)
    }

    pub fn of(encoding: Encoding) -> Option<Self> {
        if encoding == Encoding::LATIN_1 {
            Some(Self::WESTERN)
        } else {
            ENCODINGS
                .iter()
                .position(|&known| known == encoding)
                .map(Self)
        }
    }

    pub fn index(self) -> usize {
        self.0
    }

    pub fn encoding(self) -> Encoding {
        ENCODINGS[self.0]
    }

    pub fn languages(self) -> Languages {
        LANGUAGES[self.0]
    }

    /// The prior that a text is in it.
    pub fn prior(self) -> Bits {
        PAGES[self.0].1[0].into()
    }

    /// The prior that UTF-8 was taken for it.
    pub fn prior_for_utf8(self) -> Bits {
        PAGES[self.0].1[1].into()
    }

    /// The prior that text in `written` was taken for it.
    pub fn prior_for(self, written: Self) -> Bits {
        let known = KNOWN
            .iter()
            .find(|&&(a, b, _)| [self, written] == [a, b] || [self, written] == [b, a]);
        known.map_or(
            written.prior() + Bits::from(PAGES[self.0].1[2]),
            |&(.., prior)| prior.into(),
        )
    }

    /// The bytes that it read as `text`, if it has every character.
    pub fn bytes_behind(self, text: &str) -> Option<Vec<u8>> {
        let mut bytes = Vec::with_capacity(text.len());
        let mut rest = text;
        while let Some(start) = first_non_ascii(rest.as_bytes()) {
            bytes.extend_from_slice(&rest.as_bytes()[..start]);
            let mut chars = rest[start..].chars();
            // The ASCII character that ends this run is its own origin.
            for c in &mut chars {
                let (first, second) = self.origin(c)?;
                bytes.push(first);
                bytes.extend(second);
                if c.is_ascii() {
                    break;
                }
            }
            rest = chars.as_str();
        }
        bytes.extend_from_slice(rest.as_bytes());
        Some(bytes)
    }

    pub fn is_multi_byte(self) -> bool {
        self.0 >= SINGLE_BYTE_PAGES
    }

    /// Each high byte of a single-byte page with the character that it reads as.
    pub fn high_bytes(self) -> impl Iterator<Item = (u8, char)> {
        let half = self.encoding().high_half().into_iter().flatten();
        let own = (0x80..=0xff)
            .zip(half)
            .filter_map(|(byte, c)| Some((byte, (*c)?)));
        let controls = if self == Self::WESTERN {
            0x80..0xa0
        } else {
            0..0
        };
        own.chain(controls.map(|byte| (byte, char::from(byte))))
    }

    /// The bytes that this page reads as `c`.
    #[inline]
    pub fn origin(self, c: char) -> Option<(u8, Option<u8>)> {
        if c.is_ascii() {
            return Some((c as u8, None));
        }
        // This keeps the tables of the single-byte pages from filling with all that they lack.
        if !self.is_multi_byte() && ONLY_IN_MULTI_BYTE.contains(&c) {
            return None;
        }
        let entry = ORIGINS[self.0].get(c as usize)?;
        let mut known = entry.load(Ordering::Relaxed);
        if known == UNKNOWN {
            known = self.look_up(c).unwrap_or(LACKING);
            entry.store(known, Ordering::Relaxed);
        }
        match known.to_be_bytes() {
            _ if known == LACKING => None,
            [0, only] => Some((only, None)),
            [first, second] => Some((first, Some(second))),
        }
    }

    #[cold]
    fn look_up(self, c: char) -> Option<u16> {
        if !self.is_multi_byte() {
            return self
                .high_bytes()
                .find(|&(_, read)| read == c)
                .map(|(byte, _)| byte.into());
        }
        let encoding = self.encoding();
        let bytes = encoding.encode(c.encode_utf8(&mut [0; 4]));
        // These have a spelling that starts with a UTF-8 lead, but the encoder gives another or none.
        let is_spelt_twice = bytes.as_ref().is_some_and(|bytes| bytes[0] >= 0xfa)
            || ('\u{e000}'..'\u{e400}').contains(&c);
        let reads_as_c = |pair: &u16| {
            sequences(&pair.to_be_bytes(), encoding)
                .next()
                .is_some_and(|read| read.is(c))
        };
        match bytes.as_deref() {
            // Windows reads `a0` as a private-use character.
            _ if self == Self::SHIFT_JIS && c == '\u{f8f0}' => Some(0xa0),
            _ if self == Self::SHIFT_JIS && is_spelt_twice => (0xed40..0xf500).find(reads_as_c),
            Some(&[only]) => Some(only.into()),
            Some(&[first, second]) => Some(u16::from_be_bytes([first, second])),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rows_are_where_the_constants_say() {
        for page in Page::all() {
            assert_eq!(
                page.is_multi_byte(),
                !page.encoding().is_single_byte(),
                "{page:?}"
            );
            assert!(
                page.high_bytes()
                    .all(|(byte, c)| page.origin(c) == Some((byte, None)))
            );
        }
        let names = [Page::WESTERN, Page::MAC, Page::SHIFT_JIS].map(|page| page.encoding().name());
        assert_eq!(names, ["windows-1252", "macintosh", "Shift_JIS"]);
    }
}
