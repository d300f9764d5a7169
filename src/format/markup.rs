//! XML, HTML and CSS: their labels.

use std::ops::Range;

use memchr::memmem;

use super::Format;
use super::label::{Label, Vocabulary};
use crate::text::without_bom;

/// HTML allows 1,024 bytes before its label, and real pages take more.
const REACH: usize = 16 << 10;

pub fn sniff(opening: &[u8]) -> Option<Format> {
    match after_front_matter(opening).trim_ascii_start() {
        start if start.starts_with(b"<?xml") => Some(Format::Xml),
        start if start.starts_with(b"@charset ") => Some(Format::Css),
        [b'<', ..] => Some(Format::Html),
        _ => None,
    }
}

/// What follows the block between two lines of `---` or `+++` that static site generators put first.
fn after_front_matter(text: &[u8]) -> &[u8] {
    let fence = text
        .get(..3)
        .filter(|fence| [b"---", b"+++"].iter().any(|known| known == fence));
    let end = fence.and_then(|fence| memmem::find(text, &[b"\n", fence].concat()));
    end.map_or(text, |end| &text[end + 4..])
}

/// The labels at the start of a text. XHTML has two.
pub fn labels(text: &[u8], format: Format) -> Vec<Label> {
    let is_markup = matches!(format, Format::Html | Format::Xml | Format::Css);
    if !is_markup && sniff(without_bom(text)).is_none() {
        return Vec::new();
    }
    let lower = text[..text.len().min(REACH)].to_ascii_lowercase();
    let body = after_front_matter(without_bom(&lower)).trim_ascii_start();
    let start = lower.len() - body.len();
    if body.starts_with(b"@charset ") {
        return Label::at(text, start + "@charset".len(), Vocabulary::Web)
            .into_iter()
            .collect();
    }
    let mut labels = Vec::new();
    if body.starts_with(b"<?xml")
        && let Some(key) = memmem::find(&lower[tag_at(&lower, start)], b"encoding")
    {
        labels.extend(Label::at(
            text,
            start + key + "encoding".len(),
            Vocabulary::Xml,
        ));
    }
    // Other XML may have a `meta` element of its own, or carry a page as its data.
    if format != Format::Xml || memmem::find(&lower, b"<html").is_some() {
        let metas =
            memmem::find_iter(&lower, b"<meta").filter_map(|at| charset_in_meta(&lower, at));
        labels.extend(metas.filter_map(|at| Label::at(text, at, Vocabulary::Web)));
    }
    labels
}

fn tag_at(text: &[u8], start: usize) -> Range<usize> {
    start..memchr::memchr(b'>', &text[start..]).map_or(text.len(), |length| start + length)
}

/// The place after `charset` in the `<meta>` at `start` of the lower-cased text, if that declares the encoding.
fn charset_in_meta(lower: &[u8], start: usize) -> Option<usize> {
    let before = &lower[..start];
    let is_in =
        |open: &[u8], close: &[u8]| memmem::rfind(before, open) > memmem::rfind(before, close);
    if is_in(b"<!--", b"-->")
        || is_in(b"<![cdata[", b"]]>")
        || memmem::find(before, b"<body").is_some()
    {
        return None;
    }
    let tag = &lower[tag_at(lower, start)];
    let key = memmem::find(tag, b"charset")?;
    let quotes = tag[..key]
        .iter()
        .filter(|byte| b"\"'".contains(byte))
        .count();
    let is_attribute = quotes % 2 == 0 && tag[key - 1].is_ascii_whitespace();
    let is_content_type = memmem::find(tag, b"content-type").is_some();
    (is_attribute || is_content_type).then_some(start + key + "charset".len())
}

/// Where XML with no label takes one for `name`, and what to put there.
pub fn new_xml_label(text: &[u8], name: &str) -> (usize, String) {
    let start = text.len() - without_bom(text).len();
    let prolog = &text[tag_at(text, start)];
    let mut quotes = memchr::memchr2_iter(b'"', b'\'', prolog);
    match quotes.nth(1) {
        // The label must follow the version at once.
        Some(version_end) if prolog.starts_with(b"<?xml ") => {
            (start + version_end + 1, format!(" encoding=\"{name}\""))
        }
        _ => (
            start,
            format!("<?xml version=\"1.0\" encoding=\"{name}\"?>"),
        ),
    }
}
