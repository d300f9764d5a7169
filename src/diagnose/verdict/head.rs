//! The source's head as text, from which its shape and its habits are read.

use super::{OPENING, Stage, Verdict};
use crate::decode::{Encoding, utf8};
use crate::diagnose::encoding;
use crate::format::masked;
use crate::kernel::{self, Depth};
use crate::source::Block;

/// Rows in several encodings take many times their size while they are told apart, so a head of them is read in parts
/// of about this size. It is more than a source of one block has.
const PART: usize = 288 << 10;

pub(super) struct HeadText {
    transcoded: Option<Vec<u8>>,
    /// The first encoding in it other than UTF-8.
    pub foreign: Option<Encoding>,
}

impl Verdict {
    pub(super) fn head_text(&self) -> &HeadText {
        self.lazy.head_text.get_or_init(|| {
            let mut bytes = self.head.bytes();
            // The head may end within a character, which is no reason for a survey.
            if !self.head.is_last {
                bytes = &bytes[..utf8::start_of(bytes, bytes.len().saturating_sub(8))];
            }
            let bytes = masked(bytes, &self.format.binary_spans(bytes, false));
            let is_in_one = self.wide.is_some() || self.sole_encoding().is_some();
            if bytes.len() <= PART || is_in_one || utf8::as_text(&bytes).is_some() {
                return self.text_of(&self.head, &bytes);
            }
            self.text_in_parts(&bytes)
        })
    }

    fn text_in_parts(&self, bytes: &[u8]) -> HeadText {
        let mut text = Vec::new();
        let mut foreign = None;
        let mut start = 0;
        while start < bytes.len() {
            let least = bytes.len().min(start + PART);
            let end = memchr::memchr(b'\n', &bytes[least..])
                .map_or(bytes.len(), |length| least + length + 1);
            let block = Block {
                offset: start as u64,
                is_last: false,
                ..Block::whole(bytes[start..end].into())
            };
            let part = self.text_of(&block, block.bytes());
            text.extend(part.transcoded.as_deref().unwrap_or(block.bytes()));
            foreign = foreign.or(part.foreign);
            start = end;
        }
        HeadText {
            transcoded: foreign.is_some().then_some(text),
            foreign,
        }
    }

    /// `bytes` are those of `block`, with any binary spans masked.
    fn text_of(&self, block: &Block, bytes: &[u8]) -> HeadText {
        let sweep = kernel::sweep(bytes, Depth::Validity);
        let mut regions = self.regions(block, bytes, &sweep, Stage::Source);
        let transcoded = encoding::transcode(bytes, &mut regions);
        // All that an encoding given for a whole ASCII source says is that the source is ASCII.
        let is_only_ascii = block.is_last && sweep.is_ascii && transcoded.as_deref() == Some(bytes);
        let mut encodings = regions.iter().map(|region| region.encoding);
        let foreign = encodings.find(|&encoding| encoding != Encoding::UTF_8 && !is_only_ascii);
        HeadText {
            transcoded,
            foreign,
        }
    }

    /// The head as UTF-8.
    pub(super) fn text(&self) -> &[u8] {
        self.head_text()
            .transcoded
            .as_deref()
            .unwrap_or(self.head.bytes())
    }

    pub(super) fn hides_ascii(&self) -> bool {
        self.wide.is_some() || self.opening_without_ascii().is_some()
    }

    /// The head with its ASCII as ASCII, which for most sources takes no decoding.
    pub(super) fn syntax(&self) -> &[u8] {
        let opening = &self.head.bytes()[..self.head.bytes().len().min(OPENING)];
        if !self.hides_ascii() && utf8::valid_but_for_its_end(opening) {
            self.head.bytes()
        } else {
            self.text()
        }
    }
}
