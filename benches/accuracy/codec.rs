//! Encodings for making damage and for reading the right answer, taken from libraries and not from mojiscope.

use oem_cp::code_table::DECODING_TABLE_CP_MAP;

pub enum Codec {
    /// The character of each byte.
    Table(Vec<Option<char>>),
    Whatwg(&'static encoding_rs::Encoding),
    Utf16Le,
    Utf16Be,
    Utf32Le,
}

impl Codec {
    /// `label` is as Python spells it.
    pub fn named(label: &str) -> Self {
        let dos_page = label
            .strip_prefix("cp")
            .and_then(|number| number.parse().ok());
        let standard = match (label, dos_page) {
            ("latin-1" | "iso8859-1", _) => {
                return Self::Table((0..=255).map(char::from_u32).collect());
            }
            ("utf-16-le", _) => return Self::Utf16Le,
            ("utf-16-be", _) => return Self::Utf16Be,
            ("utf-32-le", _) => return Self::Utf32Le,
            (_, Some(page @ ..=869)) => {
                let table = DECODING_TABLE_CP_MAP.get(&page).expect("a DOS page");
                let char_of = |byte| table.decode_string_checked(&[byte])?.chars().next();
                return Self::Table((0..=255).map(char_of).collect());
            }
            ("cp874", _) => "windows-874",
            ("cp932", _) => "shift_jis",
            ("cp949", _) => "euc-kr",
            ("cp950", _) => "big5",
            ("mac_roman", _) => "macintosh",
            ("iso2022_jp", _) => "iso-2022-jp",
            _ => &label.replace('_', "-").replace("iso8859", "iso-8859"),
        };
        Self::Whatwg(encoding_rs::Encoding::for_label(standard.as_bytes()).expect(label))
    }

    /// `None` if the bytes are not valid.
    pub fn decode(&self, bytes: &[u8]) -> Option<String> {
        let library = match self {
            Self::Table(table) => {
                return bytes.iter().map(|&byte| table[usize::from(byte)]).collect();
            }
            Self::Utf32Le => {
                let units = bytes.as_chunks().0.iter();
                return units
                    .map(|&unit| char::from_u32(u32::from_le_bytes(unit)))
                    .collect();
            }
            Self::Whatwg(library) => library,
            Self::Utf16Le => encoding_rs::UTF_16LE,
            Self::Utf16Be => encoding_rs::UTF_16BE,
        };
        let text = library.decode_without_bom_handling_and_without_replacement(bytes)?;
        Some(text.into_owned())
    }

    /// `None` unless the bytes read back as `text`.
    pub fn encode(&self, text: &str) -> Option<Vec<u8>> {
        let bytes: Vec<u8> = match self {
            Self::Table(table) => {
                let byte_of = |c| Some(table.iter().position(|&known| known == Some(c))? as u8);
                text.chars().map(byte_of).collect::<Option<_>>()?
            }
            Self::Whatwg(library) => library.encode(text).0.into_owned(),
            Self::Utf16Le => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            Self::Utf16Be => text.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            Self::Utf32Le => text
                .chars()
                .flat_map(|c| u32::from(c).to_le_bytes())
                .collect(),
        };
        (self.decode(&bytes)? == text).then_some(bytes)
    }
}
