//! Keeps file contents and names from acting on a CI log, on a reader of JSON, or in a suggested command.

use std::ffi::OsStr;
use std::io::{self, Write};

use serde::Serialize;

use crate::unicode::escape::Syntax;
use crate::unicode::safe;

/// Breaks the markers by which CI services take a line of their log for a command.
pub fn defuse(text: String) -> String {
    let text = if text.trim_start().starts_with("::") {
        text.replacen("::", ":\\:", 1)
    } else {
        text
    };
    if text.contains("##") {
        text.replace("##[", "#\\#[").replace("##vso[", "#\\#vso[")
    } else {
        text
    }
}

/// JSON in which the characters that could act on a terminal or a log are escapes.
pub fn write_json(out: &mut impl Write, value: &impl Serialize) -> io::Result<()> {
    struct Inert;
    impl serde_json::ser::Formatter for Inert {
        fn write_string_fragment<W: ?Sized + Write>(
            &mut self,
            out: &mut W,
            fragment: &str,
        ) -> io::Result<()> {
            if fragment.bytes().all(|byte| byte < 0x7f && byte != b'#') {
                return out.write_all(fragment.as_bytes());
            }
            let spelt = |c: char| {
                if safe::is_hidden(c) {
                    Syntax::Json.spell(&c.to_string())
                } else {
                    c.to_string()
                }
            };
            out.write_all(
                fragment
                    .chars()
                    .map(spelt)
                    .collect::<String>()
                    .replace("##", "#\\u0023")
                    .as_bytes(),
            )
        }
    }
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, Inert))?)
}

/// `word` as a shell reads it back, in printable characters only.
pub fn quoted(word: &OsStr) -> String {
    let bytes = word.as_encoded_bytes();
    match word.to_str() {
        Some(plain)
            if !plain.is_empty()
                && plain.chars().all(|c| {
                    c.is_alphanumeric() && !safe::is_hidden(c) || "._/-+,:@".contains(c)
                })
                && safe::text(plain) == plain =>
        {
            plain.into()
        }
        Some(text) if safe::text(text) == text && !text.contains("##") => {
            format!("'{}'", text.replace('\'', "'\\''"))
        }
        _ => {
            let spelt = |&byte: &u8| {
                if byte.is_ascii_alphanumeric() || b"._/- ".contains(&byte) {
                    char::from(byte).into()
                } else {
                    format!("\\x{byte:02x}")
                }
            };
            format!("$'{}'", bytes.iter().map(spelt).collect::<String>())
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_words_in_a_suggested_command() {
        for (name, expected) in [
            ("a/é.csv", "a/é.csv"),
            ("$(rm x)'s", r"'$(rm x)'\''s'"),
            ("a\x1b\n", r"$'a\x1b\x0a'"),
            ("", "''"),
        ] {
            assert_eq!(quoted(name.as_ref()), expected);
        }
    }

    #[test]
    fn log_commands_and_controls_are_inert() {
        assert_eq!(
            defuse(" ::error::x ##[group]".into()),
            r" :\:error::x #\#[group]"
        );
        let mut json = Vec::new();
        write_json(&mut json, &"é\u{9b}\u{202e}##[x]").unwrap();
        assert_eq!(
            String::from_utf8(json).unwrap(),
            r#""é\u009B\u202E#\u0023[x]""#
        );
    }
}
