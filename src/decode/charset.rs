//! Encodings as they are written.
//!
//! A reader does well to take `Shift_JIS` or `ISO-8859-9` for the vendor's larger page, as browsers do. A writer must
//! not: a program that reads by the standard would fail on the extra characters.

use std::collections::HashMap;
use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::sync::{LazyLock, OnceLock};

use super::encoding::simplify;
use super::{Encoding, UnknownEncoding};

/// An encoding to write, with only the characters that its name promises.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Charset {
    pub encoding: Encoding,
    /// Its name asks for a byte order mark.
    pub has_bom: bool,
    /// Its index in [`VARIANTS`].
    variant: Option<usize>,
}

struct Variant {
    name: &'static str,
    /// Other labels, in lower case without punctuation.
    labels: &'static str,
    encoding: &'static str,
    repertoire: Repertoire,
}

enum Repertoire {
    /// All that the vendor's page has.
    Whole,
    /// The bytes from `80` to `9f` are the C1 controls.
    Iso8859,
    BasicPlane,
    Without(char),
    /// What these ranges of byte pairs spell in this encoding.
    Pairs(&'static str, &'static [RangeInclusive<u16>]),
}

const fn variant(
    name: &'static str,
    labels: &'static str,
    encoding: &'static str,
    repertoire: Repertoire,
) -> Variant {
    Variant {
        name,
        labels,
        encoding,
        repertoire,
    }
}

/// JIS X 0208, and the half-width katakana.
const JIS: Repertoire = Repertoire::Pairs(
    "EUC-JP",
    &[0x8ea1..=0x8edf, 0xa1a1..=0xa8fe, 0xb0a1..=0xf4fe],
);
const KS_X_1001: Repertoire = Repertoire::Pairs("EUC-KR", &[0xa1a1..=0xa2e7, 0xa3a1..=0xfdfe]);
const BIG5: Repertoire =
    Repertoire::Pairs("Big5", &[0xa140..=0xa3bf, 0xa440..=0xc67e, 0xc940..=0xf9d5]);
#[rustfmt::skip]
const GB_2312: Repertoire = Repertoire::Pairs("GBK", &[
    0xa1a1..=0xa1fe, 0xa2b1..=0xa2e2, 0xa2e5..=0xa6d8, 0xa7a1..=0xa8ba, 0xa8c5..=0xa9ef, 0xb0a1..=0xf7fe,
]);

#[rustfmt::skip]
static VARIANTS: [Variant; 18] = [
    variant("ISO-8859-9", "latin5 l5 csisolatin5 isoir148 iso885991989", "windows-1254", Repertoire::Iso8859),
    variant("TIS-620", "iso885911", "windows-874", Repertoire::Iso8859),
    variant("UCS-2LE", "ucs2 csunicode iso10646ucs2", "UTF-16LE", Repertoire::BasicPlane),
    variant("UCS-2BE", "", "UTF-16BE", Repertoire::BasicPlane),
    variant("Shift_JIS", "", "Shift_JIS", JIS),
    variant("cp932", "ms932 windows31j mskanji", "Shift_JIS", Repertoire::Whole),
    variant("EUC-JP", "", "EUC-JP", JIS),
    variant("cp51932", "", "EUC-JP", Repertoire::Whole),
    variant("ISO-2022-JP", "", "ISO-2022-JP", JIS),
    variant("cp50221", "", "ISO-2022-JP", Repertoire::Whole),
    variant("EUC-KR", "", "EUC-KR", KS_X_1001),
    variant("cp949", "ms949 uhc windows949 ksc56011987", "EUC-KR", Repertoire::Whole),
    variant("GB2312", "euccn csgb2312 gb231280 chinese isoir58", "GBK", GB_2312),
    variant("GBK", "", "GBK", Repertoire::Without('€')),
    variant("cp936", "ms936", "GBK", Repertoire::Whole),
    variant("Big5", "", "Big5", BIG5),
    variant("cp950", "ms950 big5hkscs", "Big5", Repertoire::Whole),
    variant("ISO-8859-1", "csisolatin1", "ISO-8859-1", Repertoire::Whole),
];

/// JIS and Microsoft give six of the same bytes different code points. The library knows only the second of each pair.
const JIS_TWINS: [(char, char); 6] = [
    ('〜', '～'),
    ('‖', '∥'),
    ('−', '－'),
    ('¢', '￠'),
    ('£', '￡'),
    ('¬', '￢'),
];

/// The three-byte characters of EUC-JP, which the library reads but does not write.
static JIS_X_0212: LazyLock<HashMap<char, [u8; 3]>> = LazyLock::new(|| {
    let all = (0xa1..=0xfe).flat_map(|row| (0xa1..=0xfe).map(move |cell| [0x8f, row, cell]));
    let euc_jp = Encoding::named("EUC-JP");
    all.filter_map(|bytes| Some((only_char(euc_jp, &bytes)?, bytes)))
        .collect()
});

fn only_char(encoding: Encoding, bytes: &[u8]) -> Option<char> {
    super::sequences(bytes, encoding).next()?.char()
}

impl From<Encoding> for Charset {
    /// The charset that has the encoding's own name.
    fn from(encoding: Encoding) -> Self {
        let variant = VARIANTS
            .iter()
            .position(|variant| variant.name == encoding.name());
        Self {
            encoding,
            has_bom: false,
            variant,
        }
    }
}

fn variant_named(simple: &str) -> Option<usize> {
    let is_named = |variant: &Variant| {
        simplify(variant.name) == simple
            || variant
                .labels
                .split_whitespace()
                .any(|known| known == simple)
    };
    VARIANTS.iter().position(is_named)
}

/// The encoding that reads what is written under this simplified name.
pub(super) fn encoding_named(simple: &str) -> Option<Encoding> {
    Some(Charset::of_variant(variant_named(simple)?).encoding)
}

impl FromStr for Charset {
    type Err = UnknownEncoding;

    fn from_str(label: &str) -> Result<Self, UnknownEncoding> {
        let simple = simplify(label);
        let charset = match variant_named(&simple) {
            Some(index) => Self::of_variant(index),
            None => label.parse::<Encoding>()?.into(),
        };
        let has_bom =
            ["utf8sig", "utf8bom", "utf16", "utf32", "ucs2", "ucs4"].contains(&simple.as_str());
        Ok(Self { has_bom, ..charset })
    }
}

impl fmt::Display for Charset {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Charset {
    fn of_variant(index: usize) -> Self {
        Self {
            encoding: Encoding::named(VARIANTS[index].encoding),
            has_bom: false,
            variant: Some(index),
        }
    }

    pub fn with_bom(self, has_bom: bool) -> Self {
        Self { has_bom, ..self }
    }

    pub fn name(self) -> &'static str {
        self.variant
            .map_or(self.encoding.name(), |index| VARIANTS[index].name)
    }

    /// The vendor's larger page, if that has `c`.
    pub fn larger_with(self, c: char) -> Option<Self> {
        let is_larger = |variant: &Variant| {
            variant.encoding == self.encoding.name()
                && matches!(variant.repertoire, Repertoire::Whole)
        };
        let larger = VARIANTS
            .iter()
            .position(is_larger)
            .map_or(self.encoding.into(), Self::of_variant);
        let has_it = larger
            .encode_into(c.encode_utf8(&mut [0; 4]), &mut Vec::new())
            .is_ok();
        has_it.then_some(larger)
    }

    /// Appends `text` to `out`. At a character that this lacks, stops and gives that one's index.
    pub fn encode_into(self, text: &str, out: &mut Vec<u8>) -> Result<(), usize> {
        let Some(variant) = self.variant else {
            return self.encoding.encode_into(text, out);
        };
        let is_japanese = ["Shift_JIS", "EUC-JP", "ISO-2022-JP"].contains(&self.encoding.name());
        let as_the_library_knows = |c: char| match JIS_TWINS.iter().find(|(jis, _)| *jis == c) {
            Some(&(_, twin)) if is_japanese => twin,
            _ => c,
        };
        let mut start = 0;
        loop {
            let rest = &text[start..];
            let length = rest
                .find(|c| !has(variant, as_the_library_knows(c)))
                .unwrap_or(rest.len());
            let run: String = rest[..length].chars().map(as_the_library_knows).collect();
            start += match self.encoding.encode_into(&run, out) {
                Ok(()) => length,
                Err(at) => rest
                    .chars()
                    .take(run[..at].chars().count())
                    .map(char::len_utf8)
                    .sum(),
            };
            let Some(c) = text[start..].chars().next() else {
                return Ok(());
            };
            match (&VARIANTS[variant].repertoire, c) {
                (Repertoire::Iso8859, '\u{80}'..='\u{9f}') => out.push(c as u8),
                _ if self.name() == "EUC-JP" => out.extend(JIS_X_0212.get(&c).ok_or(start)?),
                _ => return Err(start),
            }
            start += c.len_utf8();
        }
    }
}

/// Whether a variant allows `c`, which its encoding may still lack.
fn has(variant: usize, c: char) -> bool {
    static SETS: [OnceLock<Vec<bool>>; VARIANTS.len()] = [const { OnceLock::new() }; _];
    let Variant {
        encoding,
        repertoire,
        ..
    } = &VARIANTS[variant];
    let spelt_by = |encoding: &str, spellings: &mut dyn Iterator<Item = Vec<u8>>| {
        let encoding = Encoding::named(encoding);
        let mut set = vec![false; 0x1_0000];
        for c in spellings.filter_map(|bytes| only_char(encoding, &bytes)) {
            let is_private = ('\u{e000}'..'\u{f900}').contains(&c);
            if let Some(entry) = set.get_mut(c as usize) {
                *entry = !is_private;
            }
        }
        set
    };
    let set = match repertoire {
        _ if c.is_ascii() => return true,
        Repertoire::Whole => return true,
        Repertoire::BasicPlane => return c.len_utf16() == 1,
        Repertoire::Without(lacking) => return c != *lacking,
        Repertoire::Iso8859 => SETS[variant]
            .get_or_init(|| spelt_by(encoding, &mut (0xa0..=0xff).map(|byte| vec![byte]))),
        Repertoire::Pairs(spelling, ranges) => SETS[variant].get_or_init(|| {
            // Only Big5 has second bytes below `a1` in its standard.
            let least = if *spelling == "Big5" { 0x40 } else { 0xa1 };
            let pairs = ranges.iter().cloned().flatten().map(u16::to_be_bytes);
            spelt_by(
                spelling,
                &mut pairs.filter(|[_, second]| *second >= least).map(Vec::from),
            )
        }),
    };
    set.get(c as usize) == Some(&true)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(label: &str, text: &str) -> Result<Vec<u8>, usize> {
        let mut out = Vec::new();
        label
            .parse::<Charset>()
            .unwrap()
            .encode_into(text, &mut out)
            .map(|()| out)
    }

    #[test]
    fn a_standard_name_refuses_the_vendors_additions() {
        for (standard, larger, text) in [
            ("iso-8859-9", "windows-1254", "ğ€"),
            ("tis-620", "windows-874", "ก…"),
            ("ucs-2", "UTF-16LE", "é🐄"),
            ("sjis", "cp932", "〜①"),
            ("iso-2022-jp", "cp50221", "¢①"),
            ("euc-kr", "cp949", "가똠"),
            ("gb2312", "cp936", "中國"),
        ] {
            let (at, lacking) = text.char_indices().nth(1).unwrap();
            assert_eq!(written(standard, text), Err(at), "{standard}");
            let found = standard.parse::<Charset>().unwrap().larger_with(lacking);
            assert_eq!(found.map(Charset::name), Some(larger));
        }
    }

    #[test]
    fn japanese_is_written_as_jis_has_it() {
        assert_eq!(written("shift_jis", "〜").unwrap(), b"\x81\x60");
        assert_eq!(written("cp932", "〜～").unwrap(), b"\x81\x60\x81\x60");
        assert_eq!(
            written("euc-jp", "〜é−").unwrap(),
            b"\xa1\xc1\x8f\xab\xb1\xa1\xdd"
        );
        assert_eq!(
            written("iso-2022-jp", "あ〜").unwrap(),
            b"\x1b$B$\"!A\x1b(B"
        );
    }
}
