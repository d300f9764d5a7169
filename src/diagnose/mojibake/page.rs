//! The encodings that UTF-8 gets misread as, and the bytes that each character came from.

use std::sync::{LazyLock, OnceLock};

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
    ("GBK", 11), ("Shift_JIS", 11), ("Big5", 15), ("EUC-KR", 15),
];
pub const SINGLE_BYTE_PAGES: usize = 32;

static ENCODINGS: LazyLock<[Encoding; PAGES.len()]> = LazyLock::new(|| PAGES.map(|(name, _)| Encoding::named(name)));

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Page(usize);

/// For each character of the Basic Multilingual Plane, its one or two bytes (the first in the high half), or 0.
pub struct Origins(Vec<u16>);

impl Page {
    pub const WESTERN: Self = Self(0);

    pub fn all() -> impl Iterator<Item = Self> {
        (0..PAGES.len()).map(Self)
    }

    pub fn of(encoding: Encoding) -> Option<Self> {
        if encoding == Encoding::LATIN_1 {
            Some(Self::WESTERN)
        } else {
            ENCODINGS.iter().position(|&known| known == encoding).map(Self)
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
        let own = self
            .encoding()
            .high_half()
            .into_iter()
            .flat_map(|half| (0x80..=0xff).zip(half).filter_map(|(byte, c)| Some((byte, (*c)?))));
        own.chain((0x80..0xa0).filter(move |_| self == Self::WESTERN).map(|byte| (byte, char::from(byte))))
    }

    pub fn origins(self) -> &'static Origins {
        static TABLES: [OnceLock<Origins>; PAGES.len()] = [const { OnceLock::new() }; _];
        TABLES[self.0].get_or_init(|| {
            let mut table = vec![0; 0x1_0000];
            // Of two spellings of a character, the first is the one that can be part of UTF-8.
            let mut add = |c: char, bytes: u16| {
                table.get_mut(c as usize).filter(|known| **known == 0 && !c.is_ascii()).map(|known| *known = bytes)
            };
            self.high_bytes().for_each(|(byte, c)| drop(add(c, byte.into())));
            if self.is_multi_byte() {
                self.multi_byte_spellings(&mut add);
            }
            Origins(table)
        })
    }

    fn multi_byte_spellings(self, add: &mut impl FnMut(char, u16) -> Option<()>) {
        let encoding = self.encoding();
        for first in 0x80..=0xf4u8 {
            if let Some(single) = sequences(&[first], encoding).next().and_then(|sequence| sequence.char()) {
                add(single, first.into());
                continue;
            }
            // Decoding a whole row at once is far quicker. The line feeds keep the pairs apart.
            let row: Vec<u8> = (0x40..=0xf4).flat_map(|second| [first, second, b'\n']).collect();
            for (text, second) in encoding.decode(&row).split(|&byte| byte == b'\n').zip(0x40..) {
                if let Some(c) = crate::decode::utf8::char_at(text, 0).filter(|c| c.len_utf8() == text.len()) {
                    add(c, u16::from_be_bytes([first, second]));
                }
            }
        }
        if encoding.name() == "Shift_JIS" {
            // Windows reads `a0` as a private-use character.
            add('\u{f8f0}', 0xa0);
        }
    }
}

impl Origins {
    /// The bytes that read as `c`.
    #[inline]
    pub fn get(&self, c: char) -> Option<(u8, Option<u8>)> {
        match self.0.get(c as usize)?.to_be_bytes() {
            _ if c.is_ascii() => Some((c as u8, None)),
            [0, 0] => None,
            [0, only] => Some((only, None)),
            [first, second] => Some((first, Some(second))),
        }
    }
}
