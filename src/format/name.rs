//! The formats, and which one a file's name stands for.

use std::fmt;
use std::path::Path;
use std::str::FromStr;

use crate::source::Compression;

/// What kind of text a source holds. It says where a fault lies, which escapes to read, and how to write a repair.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Plain text. Named as such, it has no label that would be read or changed.
    Text,
    /// Markdown, reStructuredText and the like.
    Document,
    /// A table with commas, semicolons, pipes or tabs between its fields.
    Csv,
    /// A table with tabs between its fields.
    Tsv,
    /// JSON, or JSON Lines.
    Json,
    /// An SQL script or dump.
    Sql,
    /// HTML, and templates of it.
    Html,
    /// XML.
    Xml,
    /// A style sheet.
    Css,
    /// Python source.
    Python,
    /// A shell script.
    Shell,
    /// A Vim script.
    Vim,
    /// Other source code.
    Code,
    /// YAML, TOML, INI and the like.
    Config,
    /// TeX and LaTeX.
    Tex,
    /// A hunspell affix file.
    Hunspell,
    /// A gettext catalog.
    Gettext,
    /// A mail message, a mailbox or a vCard.
    Mail,
    /// Java's `.properties`.
    Properties,
}

/// Each format, its name, and the extensions and other words that stand for it.
#[rustfmt::skip]
const NAMES: [(Format, &str, &str); 19] = [
    (Format::Text, "text", "plain"),
    (Format::Document, "document", "md markdown rst adoc"),
    (Format::Csv, "csv", "psv"),
    (Format::Tsv, "tsv", "tab"),
    (Format::Json, "json", "jsonl ndjson geojson ipynb har"),
    (Format::Sql, "sql", "mysql pgsql"),
    (Format::Html, "html", "markup htm shtml"),
    (Format::Xml, "xml", "xhtml svg xsl xslt xsd rss atom plist kml gpx xlf xliff"),
    (Format::Css, "css", "scss"),
    (Format::Python, "python", "py pyi pyw pyx"),
    (Format::Shell, "shell", "sh bash zsh ksh"),
    (Format::Vim, "vim", ""),
    (Format::Code, "code", "c h cc cpp cxx hpp cs go java js mjs cjs jsx ts tsx kt php pl pm r rb rs scala swift ps1"),
    (Format::Config, "config", "yaml yml toml ini cfg conf env"),
    (Format::Tex, "tex", "latex sty cls"),
    (Format::Hunspell, "hunspell", "aff"),
    (Format::Gettext, "gettext", "po pot"),
    (Format::Mail, "mail", "eml mbox vcf"),
    (Format::Properties, "properties", ""),
];

impl Format {
    /// The format that the extension of `path` stands for, behind any for compression.
    pub fn of_path(path: &Path) -> Option<Self> {
        let name = match Compression::of_path(path) {
            Some(_) => Path::new(path.file_stem()?),
            None => path,
        };
        Self::named(name.extension()?.to_str()?)
    }

    fn named(word: &str) -> Option<Self> {
        let is_word = |known: &str| !known.is_empty() && known.eq_ignore_ascii_case(word);
        let row = NAMES
            .iter()
            .find(|(_, name, others)| is_word(name) || others.split(' ').any(is_word));
        row.map(|(format, ..)| *format)
    }

    /// Its name, as `--as` takes it.
    pub fn name(self) -> &'static str {
        NAMES[self as usize].1
    }
}

/// Why the file at `path` must keep its encoding, if Windows would take plain UTF-8 in it for a code page.
pub fn hindrance_by_name(path: &Path) -> Option<&'static str> {
    match path.extension()?.to_ascii_lowercase().to_str()? {
        "ps1" | "psm1" | "psd1" => Some(
            "Windows PowerShell reads UTF-8 only after a byte order mark, which `convert --bom add` writes",
        ),
        "bat" | "cmd" => Some("Windows reads a batch file in the console's code page"),
        "reg" | "vbs" => Some("Windows reads this kind of file as UTF-16 or in its code page"),
        _ => None,
    }
}

/// A name that stands for no format.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("unknown format `{0}`; the known ones are {known}", known = NAMES.map(|(_, name, _)| name).join(", "))]
pub struct UnknownFormat(String);

impl FromStr for Format {
    type Err = UnknownFormat;

    /// Takes a format's name, or one of its extensions.
    fn from_str(word: &str) -> Result<Self, UnknownFormat> {
        // `.txt` is no promise of plain text, since tables are saved under it too. As an option it is one.
        let named = if word == "txt" {
            Some(Self::Text)
        } else {
            Self::named(word)
        };
        named.ok_or_else(|| UnknownFormat(word.into()))
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_pick_formats() {
        for (format, name, _) in NAMES {
            assert_eq!((format.name(), name.parse()), (name, Ok(format)));
        }
        let formats = ["a.CSV", "a.jsonl.gz", "a.txt", "csv", "a."]
            .map(|name| Format::of_path(name.as_ref()));
        assert_eq!(
            formats,
            [Some(Format::Csv), Some(Format::Json), None, None, None]
        );
    }
}
