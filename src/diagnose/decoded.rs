//! A block with its encodings settled: the same text as UTF-8, and the way back to the source's offsets.

use std::ops::Range;
use std::sync::Arc;

use super::Profile;
use super::encoding::{self, Region};
use crate::decode::{Encoding, PLACEHOLDER, Sequence, Sequences, sequences, utf8};
use crate::kernel::{self, Depth, Survey};
use crate::source::Block;

pub struct Decoded {
    pub block: Arc<Block>,
    /// They tile the block.
    pub regions: Vec<Region>,
    /// The survey of [`Self::text`].
    pub survey: Survey,
    transcoded: Option<Vec<u8>>,
}

impl Decoded {
    pub fn new(block: &Arc<Block>, profile: &Profile) -> Self {
        let depth = if profile.settings.judges_text() { Depth::Suspects } else { Depth::Validity };
        let survey =
            if encoding::needs_survey(profile) { kernel::survey(block.bytes(), depth) } else { Survey::default() };
        let mut regions = encoding::regions(block, &survey, profile);
        let transcoded = encoding::transcode(block.bytes(), &mut regions);
        let survey = transcoded.as_ref().map_or(survey, |text| kernel::survey(text, depth));
        Self { block: Arc::clone(block), regions, survey, transcoded }
    }

    /// The block as UTF-8. Its own malformed UTF-8 stays; any other malformed sequence is one placeholder byte.
    #[inline]
    pub fn text(&self) -> &[u8] {
        self.transcoded.as_deref().unwrap_or(self.block.bytes())
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor { decoded: self, walk: None }
    }

    /// The region that holds this place in the text; at the very end, the last one.
    pub fn region_at(&self, at: usize) -> &Region {
        &self.regions[self.regions.partition_point(|region| region.text.end <= at).min(self.regions.len() - 1)]
    }

    /// The byte order marks that start UTF-16 and UTF-32 regions, as ranges of the text.
    pub fn wide_boms(&self) -> impl Iterator<Item = Range<usize>> {
        let bom = Encoding::UTF_8.bom();
        let marked = self
            .regions
            .iter()
            .filter(move |region| region.encoding.is_wide() && self.text()[region.text.clone()].starts_with(bom));
        marked.map(move |region| region.text.start..region.text.start + bom.len())
    }

    /// The sequences of a region, with their offsets in the source.
    pub fn sequences(&self, region: &Region) -> Sequences<'_> {
        sequences(&self.block.bytes()[region.bytes.clone()], region.encoding)
            .starting_at(self.block.offset + region.bytes.start as u64)
    }

    /// The bytes at these offsets in the source, as far as the block holds them.
    pub fn source(&self, offsets: Range<u64>) -> &[u8] {
        let index = |offset: u64| (offset.clamp(self.block.offset, self.block.end()) - self.block.offset) as usize;
        &self.block.bytes()[index(offsets.start)..index(offsets.end)]
    }

    /// The place in the text of the sequence that holds `offset`.
    pub fn place_of(&self, offset: u64) -> usize {
        self.cursor().place(offset)
    }
}

/// Turns places in the text into offsets in the source. It is quick as long as they come in order.
#[derive(Clone)]
pub struct Cursor<'a> {
    decoded: &'a Decoded,
    /// The start of the region being walked, the place reached, and the sequences from there on.
    walk: Option<(usize, usize, std::iter::Peekable<Sequences<'a>>)>,
}

fn decoded_length(sequence: &Sequence) -> usize {
    if sequence.malformation().is_some() {
        size_of_val(&PLACEHOLDER)
    } else {
        sequence.chars().map(char::len_utf8).sum()
    }
}

impl Cursor<'_> {
    /// The sequence that gives the text at `at`.
    pub fn sequence(&mut self, at: usize) -> Option<Sequence> {
        let (decoded, region) = (self.decoded, self.decoded.region_at(at));
        if region.encoding == Encoding::UTF_8 {
            let offset = decoded.block.offset + (region.bytes.start + at - region.text.start) as u64;
            return sequences(&decoded.text()[at..], Encoding::UTF_8).starting_at(offset).next();
        }
        self.walk_to(region, |reached, _| reached > at, |end, _| end <= at).1
    }

    /// Walks `region` while `passes` holds for a sequence and the place after it, from its start if `is_past` holds
    /// for where the last walk stopped. Gives the place reached and the sequence there.
    fn walk_to(
        &mut self,
        region: &Region,
        is_past: impl Fn(usize, &Sequence) -> bool,
        passes: impl Fn(usize, &Sequence) -> bool,
    ) -> (usize, Option<Sequence>) {
        self.walk.take_if(|(start, reached, onward)| {
            *start != region.bytes.start || onward.peek().is_none_or(|next| is_past(*reached, next))
        });
        let (_, reached, onward) = self
            .walk
            .get_or_insert_with(|| (region.bytes.start, region.text.start, self.decoded.sequences(region).peekable()));
        while let Some(passed) = onward.next_if(|next| passes(*reached + decoded_length(next), next)) {
            *reached += decoded_length(&passed);
        }
        (*reached, onward.peek().copied())
    }

    /// The place in the text of the sequence that holds `offset`.
    pub fn place(&mut self, offset: u64) -> usize {
        let decoded = self.decoded;
        let index = offset.saturating_sub(decoded.block.offset).min(decoded.block.range.len() as u64) as usize;
        match decoded.regions.get(decoded.regions.partition_point(|region| region.bytes.end <= index)) {
            None => decoded.text().len(),
            Some(region) if region.encoding == Encoding::UTF_8 => {
                utf8::start_of(decoded.text(), region.text.start + index - region.bytes.start)
            }
            Some(region) => self.walk_to(region, |_, next| next.offset > offset, |_, next| next.end() <= offset).0,
        }
    }

    #[inline]
    pub fn offset(&mut self, at: usize) -> u64 {
        let (block, region) = (&self.decoded.block, self.decoded.region_at(at));
        match at {
            _ if at >= region.text.end => block.offset + region.bytes.end as u64,
            _ if region.encoding == Encoding::UTF_8 || at == region.text.start => {
                block.offset + (region.bytes.start + at - region.text.start) as u64
            }
            _ => self.sequence(at).map_or(block.end(), |sequence| sequence.offset),
        }
    }

    /// Only the start moves the cursor, since the next range may begin inside this one.
    pub fn offsets(&mut self, range: Range<usize>) -> Range<u64> {
        self.offset(range.start)..self.clone().offset(range.end)
    }
}
