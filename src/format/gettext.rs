//! gettext catalogs: the label in the header entry.

use memchr::memmem;

use super::label::{Label, Vocabulary};
use crate::text::statements;

pub fn is_catalog(opening: &[u8]) -> bool {
    statements(opening, b"#")
        .next()
        .is_some_and(|first| first.starts_with(b"msgid \""))
}

pub fn label(text: &[u8]) -> Option<Label> {
    let header = memmem::find(text, b"msgstr")?;
    let length = memmem::find(&text[header..], b"\nmsgid").unwrap_or(text.len() - header);
    let key = memmem::find(&text[header..header + length], b"charset=")?;
    Label::at(text, header + key + "charset".len(), Vocabulary::CodePages)
}
