//! Encoding labels: what one means, and how its reader wants another encoding spelt.

use std::ops::Range;

use crate::decode::{Charset, Encoding};

/// A place where a file names its own encoding.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Label {
    /// What a new name replaces.
    pub range: Range<usize>,
    pub name: String,
    /// `None` for an encoding that mojiscope lacks.
    pub encoding: Option<Encoding>,
    pub vocabulary: Vocabulary,
    /// The part of the text that it speaks for, if not all of the source.
    pub scope: Option<Range<usize>>,
}

/// The names that a label's reader knows.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Vocabulary {
    /// Browsers and mail programs, which take each standard name for the vendor's larger page.
    Web,
    /// Names that Java and Python both know, and read alike.
    Xml,
    /// Python, Ruby, gettext, Vim and Emacs, which call the vendors' pages `cp1252` and so on.
    CodePages,
    /// A program that knows only these space-separated names.
    Listed(&'static str),
}

/// Labels that templates and tools leave where they know no encoding.
const PLACEHOLDERS: [&str; 6] = [
    "charset",
    "sql_ascii",
    "undecided",
    "default",
    "auto",
    "prefer-utf-8",
];

/// Names that one program or another has for an encoding of the catalog.
#[rustfmt::skip]
const ALIASES: [(&str, &str); 21] = [
    ("utf8x", "utf-8"), ("utf8mb3", "utf-8"), ("utf-8-emacs", "utf-8"), ("unicode", "utf-8"), ("ansinew", "cp1252"),
    ("applemac", "macintosh"), ("maccyr", "x-mac-cyrillic"), ("microsoft-cp1251", "cp1251"), ("win866", "cp866"),
    ("tis620-2533", "tis-620"), ("eucjpms", "euc-jp"), ("euc-japan", "euc-jp"), ("euc-korea", "euc-kr"),
    ("cyrillic-koi8", "koi8-r"), ("chinese-big5", "big5"), ("japanese-shift-jis", "sjis"), ("cp437de", "cp437"),
    ("cp866nav", "cp866"), ("cp866av", "cp866"), ("ascii-8bit", "binary"), ("latin", "latin-1"),
];

impl Label {
    /// The label that starts at `start` of `text`, after any `=`, `:`, space or quote.
    pub(super) fn at(text: &[u8], start: usize, vocabulary: Vocabulary) -> Option<Self> {
        let lead = text[start..]
            .iter()
            .take_while(|byte| b"=: \t\"'".contains(byte));
        let start = start + lead.count();
        let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"-_.".contains(byte);
        let whole =
            str::from_utf8(&text[start..start + text[start..].iter().take_while(is_name).count()])
                .ok()?;
        // Emacs puts the line ending after the encoding, and that part stays.
        let endings = ["-unix", "-dos", "-mac"];
        let name = endings
            .iter()
            .find_map(|ending| whole.strip_suffix(ending))
            .unwrap_or(whole);
        let name = name.trim_end_matches(['-', '.']);
        let lower = name.to_ascii_lowercase();
        if name.is_empty() || PLACEHOLDERS.contains(&lower.as_str()) {
            return None;
        }
        Some(Self {
            range: start..start + name.len(),
            name: name.into(),
            encoding: charset_named(&lower).map(|charset| charset.encoding),
            vocabulary,
            scope: None,
        })
    }

    /// Whether a program that believes this label reads `sample`, which is in `actual`, rightly.
    pub fn fits(&self, actual: Encoding, sample: &[u8]) -> bool {
        let Some(declared) = self.encoding else {
            return false;
        };
        if declared.is_unicode() || actual.is_unicode() {
            return declared == actual || declared.is_wide() && declared.unit() == actual.unit();
        }
        let in_a_browser = encoding_rs::Encoding::for_label(self.name.as_bytes());
        in_a_browser.is_some_and(|read| read.name() == actual.name())
            || declared.decode(sample) == actual.decode(sample)
    }

    /// Whether this already names `charset`, under any spelling.
    pub fn names(&self, charset: Charset) -> bool {
        let named = charset_named(&self.name.to_ascii_lowercase());
        named.is_some_and(|named| {
            named.name() == charset.name()
                && (named.has_bom == charset.has_bom || !charset.encoding.is_wide())
        })
    }

    /// The name of `charset` in this label's place and case, if its reader has one.
    pub fn respelt(&self, charset: Charset) -> Option<String> {
        let name = self.vocabulary.spell(charset)?;
        let keeps_its_case = matches!(self.vocabulary, Vocabulary::Listed(_));
        if keeps_its_case || self.name.contains(|c: char| c.is_ascii_uppercase()) {
            Some(name)
        } else {
            Some(name.to_ascii_lowercase())
        }
    }
}

fn charset_named(lower: &str) -> Option<Charset> {
    let alias = ALIASES.iter().find(|(alias, _)| *alias == lower);
    let name = alias.map_or(lower, |(_, name)| name);
    // Emacs calls Latin-2 `iso-latin-2`.
    name.replace("iso-latin", "latin").parse().ok()
}

impl Vocabulary {
    pub fn spell(self, charset: Charset) -> Option<String> {
        let encoding = charset.encoding;
        let name = match (self, charset.name()) {
            (Self::Listed(names), _) => return listed_name(names, charset).map(String::from),
            (Self::CodePages, _) if encoding.is_wide() => return None,
            // The mark tells the byte order, and XML then forbids a label that tells it too.
            _ if encoding.is_wide() && charset.has_bom => {
                return Some(format!("UTF-{}", 8 * encoding.unit()));
            }
            _ if encoding.is_wide() => encoding.name(),
            (Self::Web, "ISO-8859-9" | "TIS-620" | "GB2312") => charset.name(),
            (Self::Web, _) => encoding.name(),
            (_, "x-user-defined" | "cp51932" | "cp50221") => return None,
            (_, "ISO-8859-8-I") => "ISO-8859-8",
            (_, "macintosh") => "MacRoman",
            (_, "x-mac-cyrillic") => "MacCyrillic",
            // To Java, `cp932`, `cp949` and `cp874` are IBM's pages, and Python has no other name for the last.
            (Self::Xml, "windows-874") => "TIS-620",
            (Self::Xml, name) if name.starts_with("cp") => return Some(name.replace("cp", "MS")),
            (Self::CodePages, name) if name.starts_with("windows-") => {
                return Some(name.replace("windows-", "CP"));
            }
            (_, name) if name.starts_with("IBM") => return Some(name.replace("IBM", "CP")),
            (_, name) => name,
        };
        Some(name.into())
    }

    /// What may be written under the name that this gives `charset`.
    pub fn charset_for(self, charset: Charset) -> Charset {
        match (self, charset.name()) {
            (Self::Xml, "windows-874") => charset_named("tis-620").unwrap_or(charset),
            _ => charset,
        }
    }
}

/// The name for exactly `charset`, or else for its encoding.
fn listed_name(names: &'static str, charset: Charset) -> Option<&'static str> {
    let meanings = || {
        let names = names.split_whitespace();
        names.filter_map(|name| Some((name, charset_named(&name.to_ascii_lowercase())?)))
    };
    let exact = meanings().find(|(_, meant)| meant.name() == charset.name());
    let found = exact.or_else(|| meanings().find(|(_, meant)| meant.encoding == charset.encoding));
    found.map(|(name, _)| name)
}
