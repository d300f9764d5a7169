//! The encodings that UTF-8 gets misread as, and the bytes that each character came from.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU16, Ordering};

use crate::decode::{Encoding, sequences};
use crate::model::Bits;

/// Each page and its prior in bits. The first also stands for Latin-1, and the multi-byte ones come last.
#[rustfmt::skip]
const PAGES: [(&str, u8); 36] = [
    ("windows-1252", 3), ("windows-1250", 8), ("windows-1251", 8), ("macintosh", 8), ("IBM437", 9), ("IBM850", 9),
    ("windows-1253", 10), ("windows-1254", 9), ("windows-1255", 10), ("windows-1256", 10), ("windows-1257", 10),
    ("ISO-8859-2", 10), ("ISO-8859-15", 10), ("IBM866", 10), ("KOI8-R", 10), ("KOI8-U", 13), ("windows-874", 13),
    ("windows-1258", 14), ("IBM852", 13), ("x-mac-cyrillic", 14), ("IBM737", 15), ("IBM775", 15), ("IBM855", 15),
    ("IBM865", 15), ("ISO-8859-3", 16), ("ISO-8859-4", 16), ("ISO-8859-5", 15), ("ISO-8859-7", 15), ("ISO-8859-13", 16),
    ("ISO-8859-10", 17), ("ISO-8859-14", 17), ("ISO-8859-16", 17),
    ("GBK", 10), ("Shift_JIS", 10), ("Big5", 15), ("EUC-KR", 15),
];
pub const SINGLE_BYTE_PAGES: usize = 32;

static ENCODINGS: LazyLock<[Encoding; PAGES.len()]> =
    LazyLock::new(|| PAGES.map(|(name, _)| Encoding::named(name)));

/// For each page and each character of the Basic Multilingual Plane: its one or two bytes, the first in the high
/// half. Entries are filled as they are asked for, so a short run pays only for the characters that it meets.
static ORIGINS: [[AtomicU16; 0x1_0000]; PAGES.len()] =
    [const { [const { AtomicU16::new(UNKNOWN) }; _] }; _];
const UNKNOWN: u16 = 0;
const LACKING: u16 = 1;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Page(usize);

impl Page {
    pub const WESTERN: Self = Self(0);
    const SHIFT_JIS: Self = Self(SINGLE_BYTE_PAGES + 1);
    pub const MULTI_BYTE: [Self; 4] = [
        Self(SINGLE_BYTE_PAGES),
        Self::SHIFT_JIS,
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

    pub fn prior(self) -> Bits {
        PAGES[self.0].1.into()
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
        own.chain(
            (0x80..0xa0)
                .filter(move |_| self == Self::WESTERN)
                .map(|byte| (byte, char::from(byte))),
        )
    }

    /// The bytes that this page reads as `c`.
    #[inline]
    pub fn origin(self, c: char) -> Option<(u8, Option<u8>)> {
        if c.is_ascii() {
            return Some((c as u8, None));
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
