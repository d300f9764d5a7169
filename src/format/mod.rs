//! What a file's format says about its bytes: records, fields and keys, escapes, encoding labels, and binary spans.
//!
//! Each format has one file, with only what places a fault, reads its escapes, or keeps a repair valid. Everything
//! here reads leniently, since the text may be damaged.

mod binary;
mod cells;
mod code;
mod escapes;
mod gettext;
mod hunspell;
mod json;
mod label;
mod mail;
mod markup;
mod name;
pub mod php;
mod properties;
mod sniff;
mod sql;
mod structure;
mod table;
mod tex;

use std::borrow::Cow;
use std::ops::Range;

pub use binary::binary_format;
pub use cells::{Cell, Column};
pub use escapes::Escapes;
pub use json::{JsonPath, Segment};
pub use label::{Label, Vocabulary};
pub use name::{Format, UnknownFormat, hindrance_by_name};
pub use sniff::sniff;
pub use sql::in_hex as binary_span_in_hex;
pub use structure::{Field, FieldEnds, State, Structure, Walker, Zone};

use crate::decode::Charset;
use crate::source::Block;

/// How a comment starts that turns findings off.
pub const IGNORE_COMMENT: &str = "mojiscope: ignore";

impl Format {
    /// The labels in `text`, which is the text of `block`; in order.
    pub(crate) fn labels(self, text: &[u8], block: &Block) -> Vec<Label> {
        let is_first = block.offset == 0;
        let mut labels = match self {
            Self::Csv | Self::Tsv | Self::Json | Self::Properties => return Vec::new(),
            Self::Sql => sql::labels(text),
            Self::Mail => mail::labels(text),
            Self::Vim => code::script_encodings(text).collect(),
            _ if !is_first => Vec::new(),
            Self::Gettext => gettext::label(text).into_iter().collect(),
            Self::Hunspell => hunspell::label(text).into_iter().collect(),
            Self::Tex => tex::labels(text),
            _ => markup::labels(text, self),
        };
        if is_first {
            labels.extend(code::opening_labels(text, self));
        }
        if block.is_last {
            labels.extend(code::closing_labels(text));
        }
        labels.sort_by_key(|label| label.range.start);
        labels.dedup_by(|next, kept| next.range.start < kept.range.end);
        labels
    }

    /// The names that a text in this format takes a label in, if its reader assumes UTF-8 without one.
    pub(crate) fn required_vocabulary(self) -> Option<Vocabulary> {
        match self {
            Self::Xml => Some(Vocabulary::Xml),
            Self::Python => Some(Vocabulary::CodePages),
            _ => None,
        }
    }

    /// Where the unlabelled `text` takes a label for `charset`, and what to put there, if its reader needs one.
    pub(crate) fn new_label(self, text: &[u8], charset: Charset) -> Option<(usize, String)> {
        let name = self.required_vocabulary()?.spell(charset)?;
        match self {
            Self::Xml => Some(markup::new_xml_label(text, &name)),
            _ => Some(code::new_python_label(text, &name)),
        }
    }

    /// Why no new label would be enough to transcode the source that starts with `head`, if that is so.
    pub(crate) fn hindrance(self, head: &Block) -> Option<&'static str> {
        match self {
            Self::Mail => mail::hindrance(head.bytes(), head.is_last),
            Self::Hunspell => hunspell::hindrance(head.bytes()),
            _ => None,
        }
    }

    /// The byte that ends the lines of a text that starts with `head`. Excel for the Mac ends records with CR, and
    /// breaks the lines within a cell with LF.
    pub(crate) fn line_end(self, head: &[u8]) -> u8 {
        let mut quotes = 0;
        let mut counted = 0;
        let is_in_a_cell = |feed: usize| {
            quotes += bytecount::count(&head[counted..feed], b'"');
            counted = feed;
            self.is_table() && quotes % 2 == 1
        };
        let has_no_feed = memchr::memchr_iter(b'\n', head).all(is_in_a_cell);
        let first_break = memchr::memchr2(b'\r', b'\n', head).map(|at| &head[at..]);
        let starts_with_return =
            first_break.is_some_and(|rest| rest[0] == b'\r' && !rest.starts_with(b"\r\n"));
        if has_no_feed && starts_with_return {
            b'\r'
        } else {
            b'\n'
        }
    }

    pub(crate) fn escapes(self) -> Escapes {
        match self {
            Self::Json => Escapes::Json,
            Self::Properties => Escapes::Properties,
            Self::Text | Self::Csv | Self::Tsv | Self::Html | Self::Sql => Escapes::EmbeddedJson,
            _ => Escapes::None,
        }
    }

    /// The escapes that its reader is sure to undo.
    pub(crate) fn own_escapes(self) -> Escapes {
        match self.escapes() {
            Escapes::EmbeddedJson => Escapes::None,
            own => own,
        }
    }

    /// Whether it may hold text that came from elsewhere, with the escapes and the losses of its way.
    pub(crate) fn holds_data(self) -> bool {
        matches!(
            self,
            Self::Text | Self::Csv | Self::Tsv | Self::Json | Self::Sql
        )
    }

    /// Data has none, and must not be able to switch its own check off with one.
    pub(crate) fn has_comments(self) -> bool {
        !self.is_table() && self != Self::Json
    }

    pub(crate) fn is_table(self) -> bool {
        matches!(self, Self::Csv | Self::Tsv)
    }

    pub(crate) fn is_markup(self) -> bool {
        matches!(self, Self::Html | Self::Xml)
    }

    pub(crate) fn has_binary_spans(self) -> bool {
        self == Self::Sql
    }

    /// The ranges of `bytes` that are binary data by the format's own word. One that is still open reaches the end.
    pub(crate) fn binary_spans(self, bytes: &[u8], starts_inside: bool) -> Vec<Range<usize>> {
        if self.has_binary_spans() {
            sql::binary_strings(bytes, starts_inside)
        } else {
            Vec::new()
        }
    }

    /// Whether a block may start at `at` of `window`, so that what this layer reads in one piece stays in one block.
    pub(crate) fn may_cut(self, window: &[u8], at: usize) -> bool {
        match self {
            Self::Sql => sql::may_cut(window, at),
            Self::Mail => !mail::is_header_line(&window[at..]),
            _ => escapes::may_cut(window, at),
        }
    }
}

/// `bytes` with a dot for each byte of `spans` that is not plain ASCII, so that no rule reads binary data as text.
pub fn masked<'a>(bytes: &'a [u8], spans: &[Range<usize>]) -> Cow<'a, [u8]> {
    let mut masked = Cow::Borrowed(bytes);
    for span in spans {
        for byte in &mut masked.to_mut()[span.clone()] {
            if !matches!(byte, b' '..=b'~' | b'\n') {
                *byte = b'.';
            }
        }
    }
    masked
}

#[cfg(test)]
mod tests;
