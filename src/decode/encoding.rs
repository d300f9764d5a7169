//! The encoding type: names, labels, byte order marks and single-byte tables.

use std::fmt;
use std::str::FromStr;
use std::sync::OnceLock;

use super::catalog::{ROW_COUNT, ROWS};

/// A character encoding. Parse one from a label such as `latin-1`, `cp932` or `utf16le`.
///
/// ```
/// let encoding: mojiscope::Encoding = "cp932".parse()?;
/// assert_eq!(encoding.name(), "Shift_JIS");
/// # Ok::<(), mojiscope::UnknownEncoding>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Encoding(u8);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ByteOrder {
    Little,
    Big,
}

#[derive(Clone, Copy)]
pub enum Scheme {
    Utf8,
    Utf16(ByteOrder),
    /// UTF-16 after a byte-wise CRLF conversion put `0d` before every `0a`.
    Utf16StrayCr(ByteOrder),
    Utf32(ByteOrder),
    SingleByte(CodePage),
    MultiByte(&'static encoding_rs::Encoding),
    Iso2022Jp,
    Utf7,
    Ebcdic(&'static super::ebcdic::Table),
}

#[derive(Clone, Copy)]
pub enum CodePage {
    Ascii,
    Latin1,
    Whatwg(&'static encoding_rs::Encoding),
    Dos(&'static [char; 128]),
}

/// The characters of the bytes from `80` up.
pub type HighHalf = [Option<char>; 128];

impl Encoding {
    /// UTF-8.
    pub const UTF_8: Self = Self(0);
    /// UTF-16, little-endian.
    pub const UTF_16LE: Self = Self(1);
    /// UTF-16, big-endian.
    pub const UTF_16BE: Self = Self(2);
    /// UTF-32, little-endian.
    pub const UTF_32LE: Self = Self(3);
    /// UTF-32, big-endian.
    pub const UTF_32BE: Self = Self(4);
    pub(crate) const UTF_16LE_STRAY_CR: Self = Self(5);
    pub(crate) const UTF_16BE_STRAY_CR: Self = Self(6);
    /// True ASCII: no byte above `7f`.
    pub const ASCII: Self = Self(7);
    /// True ISO-8859-1: each byte is its own code point.
    pub const LATIN_1: Self = Self(8);
    /// The Western Windows code page.
    pub const WINDOWS_1252: Self = Self(9);
    pub(crate) const UTF_7: Self = Self(ROW_COUNT as u8 - 2);
    pub(crate) const ISO_2022_JP: Self = Self(ROW_COUNT as u8 - 1);

    /// Every encoding that can be read and written.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..ROWS.len() as u8)
            .map(Self)
            .filter(|encoding| !encoding.has_stray_cr())
    }

    /// The WHATWG name, or else IANA's.
    pub fn name(self) -> &'static str {
        ROWS[self.row()].name
    }

    /// The encoding that mojiscope's own tables call `name`.
    pub(crate) fn named(name: &str) -> Self {
        Self::all()
            .find(|encoding| encoding.name() == name)
            .expect("the tables name only encodings of the catalog")
    }

    /// Its index in the catalog.
    pub(super) fn row(self) -> usize {
        self.0.into()
    }

    #[inline]
    pub(crate) fn scheme(self) -> Scheme {
        ROWS[self.row()].scheme
    }

    /// The bytes in one code unit.
    pub(crate) fn unit(self) -> usize {
        match self.scheme() {
            Scheme::Utf16(_) | Scheme::Utf16StrayCr(_) => 2,
            Scheme::Utf32(_) => 4,
            _ => 1,
        }
    }

    /// Whether this is UTF-16 or UTF-32.
    pub(crate) fn is_wide(self) -> bool {
        self.unit() > 1
    }

    /// Whether ASCII text is the same bytes in it.
    pub(crate) fn keeps_ascii(self) -> bool {
        !self.is_wide() && !self.is_ebcdic() && self != Self::UTF_7
    }

    pub(crate) fn is_ebcdic(self) -> bool {
        matches!(self.scheme(), Scheme::Ebcdic(_))
    }

    /// Whether what a byte means depends on a switch before it.
    pub(crate) fn has_state(self) -> bool {
        matches!(self.scheme(), Scheme::Iso2022Jp | Scheme::Utf7)
    }

    pub(crate) fn is_unicode(self) -> bool {
        self == Self::UTF_8 || self.is_wide()
    }

    pub(crate) fn is_single_byte(self) -> bool {
        matches!(self.scheme(), Scheme::SingleByte(_) | Scheme::Ebcdic(_))
    }

    pub(crate) fn has_stray_cr(self) -> bool {
        matches!(self.scheme(), Scheme::Utf16StrayCr(_))
    }

    /// The encoding that a byte order mark at the start of `bytes` announces.
    pub(crate) fn from_bom(bytes: &[u8]) -> Option<Self> {
        // UTF-32LE comes before UTF-16LE, whose mark is a prefix of its own.
        let unicode = [
            Self::UTF_8,
            Self::UTF_32LE,
            Self::UTF_32BE,
            Self::UTF_16LE,
            Self::UTF_16BE,
        ];
        unicode
            .into_iter()
            .find(|encoding| bytes.starts_with(encoding.bom()))
    }

    /// U+FEFF in this encoding; empty in a legacy one.
    pub(crate) fn bom(self) -> &'static [u8] {
        match self.scheme() {
            Scheme::Utf8 => b"\xef\xbb\xbf",
            Scheme::Utf16(ByteOrder::Little) | Scheme::Utf16StrayCr(ByteOrder::Little) => {
                b"\xff\xfe"
            }
            Scheme::Utf16(ByteOrder::Big) | Scheme::Utf16StrayCr(ByteOrder::Big) => b"\xfe\xff",
            Scheme::Utf32(ByteOrder::Little) => b"\xff\xfe\0\0",
            Scheme::Utf32(ByteOrder::Big) => b"\0\0\xfe\xff",
            _ => b"",
        }
    }

    /// The table of a single-byte encoding.
    #[inline]
    pub(crate) fn high_half(self) -> Option<&'static HighHalf> {
        static TABLES: [OnceLock<Box<HighHalf>>; ROW_COUNT] = [const { OnceLock::new() }; _];
        let Scheme::SingleByte(page) = self.scheme() else {
            return None;
        };
        Some(TABLES[self.row()].get_or_init(|| Box::new(page.high_half())))
    }
}

impl CodePage {
    fn high_half(self) -> HighHalf {
        let bytes: [u8; 128] = std::array::from_fn(|low| 0x80 | low as u8);
        match self {
            Self::Ascii => [None; 128],
            Self::Latin1 => bytes.map(|byte| Some(byte.into())),
            Self::Dos(table) => table.map(Some),
            Self::Whatwg(encoding) => {
                let text = encoding.decode_without_bom_handling(&bytes).0;
                let mut chars = text.chars();
                bytes.map(|_| chars.next().filter(|&c| c != char::REPLACEMENT_CHARACTER))
            }
        }
    }
}

/// A label that names no encoding.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown encoding `{label}`; {advice}")]
pub struct UnknownEncoding {
    label: String,
    advice: String,
}

pub(super) fn simplify(label: &str) -> String {
    label
        .chars()
        .filter(char::is_ascii_alphanumeric)
        .map(|c| c.to_ascii_lowercase())
        .collect()
}

impl FromStr for Encoding {
    type Err = UnknownEncoding;

    fn from_str(label: &str) -> Result<Self, UnknownEncoding> {
        let simple = simplify(label);
        let spellings = |encoding: Self| {
            let name = simplify(encoding.name());
            let short = name
                .strip_prefix("windows")
                .into_iter()
                .flat_map(|n| ["cp", "win", ""].map(|p| format!("{p}{n}")));
            let listed = ROWS[usize::from(encoding.0)]
                .labels
                .iter()
                .map(|label| label.to_string());
            short
                .chain(listed)
                .chain([name.clone()])
                .collect::<Vec<_>>()
        };
        let ours = (0..ROWS.len() as u8)
            .map(Self)
            .find(|&encoding| spellings(encoding).contains(&simple));
        let standard = || {
            let found = encoding_rs::Encoding::for_label_no_replacement;
            let whatwg =
                found(label.as_bytes()).or_else(|| found(label.replace('_', "-").as_bytes()))?;
            Self::all().find(|encoding| encoding.name() == whatwg.name())
        };
        let of_a_charset = || super::charset::encoding_named(&simple);
        ours.or_else(standard).or_else(of_a_charset).ok_or_else(|| {
            let distance = |encoding| {
                spellings(encoding)
                    .iter()
                    .map(|known| strsim::osa_distance(known, &simple))
                    .min()
            };
            let advice = match Self::all()
                .map(|encoding| (distance(encoding), encoding))
                .min()
            {
                Some((Some(0..=2), near)) => format!("did you mean {near}?"),
                _ => "`mojiscope convert --list` names the known ones".into(),
            };
            UnknownEncoding {
                label: label.into(),
                advice,
            }
        })
    }
}

impl fmt::Display for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl fmt::Debug for Encoding {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{self}{}",
            if self.has_stray_cr() {
                " with stray CRs"
            } else {
                ""
            }
        )
    }
}

impl serde::Serialize for Encoding {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
