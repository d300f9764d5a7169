//! A block with its encodings settled: the same text as UTF-8, and the way back to the source's offsets.

use std::iter::Peekable;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::encoding::{self, Basis, Region};
use super::verdict::{Stage, Verdict};
use crate::decode::{Encoding, PLACEHOLDER, Scheme, Sequence, Sequences, sequences, utf8};
use crate::format::{Format, State, Walker, masked};
use crate::kernel::{self, Depth, Marks, Sweep};
use crate::source::Block;

pub struct Decoded {
    pub block: Arc<Block>,
    pub stage: Stage,
    /// They tile the block.
    pub regions: Vec<Region>,
    /// The sweep of [`Self::text`].
    pub sweep: Sweep,
    /// It starts within a binary span, and ends within one.
    pub starts_in_binary: bool,
    pub ends_in_binary: bool,
    /// A block that has [`Self::text`] for its bytes. It is the source's own, unless that had to be rewritten.
    pub as_utf8: Arc<Block>,
    entry: OnceLock<State>,
    spellings: OnceLock<Marks>,
    /// Places in the text with their offsets, from which a walk can start.
    waypoints: OnceLock<Vec<(usize, u64)>>,
}

impl Decoded {
    /// A block of the source that is read without those before it. It is taken to start outside any field or span.
    pub fn new(block: &Arc<Block>, verdict: &Verdict) -> Self {
        Self::with_spans(
            block,
            verdict,
            &verdict.binary_spans(block, false),
            Stage::Source,
        )
    }

    /// A block whose binary `spans` are known.
    pub fn with_spans(
        block: &Arc<Block>,
        verdict: &Verdict,
        spans: &[Range<usize>],
        stage: Stage,
    ) -> Self {
        let depth = if verdict.policy.judges_text() {
            Depth::Suspects
        } else {
            Depth::Validity
        };
        let bytes = masked(block.bytes(), spans);
        let is_foreign = verdict
            .given(stage)
            .is_some_and(|given| given != Encoding::UTF_8);
        // Bytes that will be transcoded are not worth a search for suspects.
        let first_depth = if stage == Stage::Source && verdict.is_known_to_be_foreign() {
            Depth::Validity
        } else {
            depth
        };
        let mut sweep = if is_foreign {
            Sweep::default()
        } else {
            kernel::sweep(&bytes, first_depth)
        };
        let mut regions =
            encoding::around_binary(verdict.regions(block, &bytes, &sweep, stage), spans);
        regions.shrink_to_fit();
        let mut rewritten = encoding::transcode(&bytes, &mut regions);
        if rewritten.is_none() && !spans.is_empty() {
            rewritten = Some(bytes.into_owned());
        }
        if rewritten.is_some() || first_depth != depth {
            sweep = kernel::sweep(rewritten.as_deref().unwrap_or(block.bytes()), depth);
        }
        let as_utf8 = match rewritten {
            Some(text) => Arc::new(block.with_bytes(text)),
            None => Arc::clone(block),
        };
        Self {
            block: Arc::clone(block),
            stage,
            regions,
            sweep,
            starts_in_binary: spans.first().is_some_and(|first| first.start == 0),
            ends_in_binary: spans
                .last()
                .is_some_and(|last| last.end == block.range.len()),
            as_utf8,
            entry: OnceLock::new(),
            spellings: OnceLock::new(),
            waypoints: OnceLock::new(),
        }
    }

    /// What a round of repairs made of this block, which starts as this does.
    pub fn repaired_as(&self, block: &Arc<Block>, verdict: &Verdict) -> Self {
        let spans = verdict.binary_spans(block, self.starts_in_binary);
        Self {
            entry: self.entry.clone(),
            ..Self::with_spans(block, verdict, &spans, Stage::Repaired)
        }
    }

    /// The same text, as the `block` that has it for its bytes.
    pub(super) fn transcoded_to(&self, block: &Arc<Block>) -> Self {
        Self {
            block: Arc::clone(block),
            stage: Stage::Repaired,
            regions: vec![Region::new(
                0..self.text().len(),
                Encoding::UTF_8,
                Basis::Expected,
            )],
            sweep: self.sweep.clone(),
            starts_in_binary: false,
            ends_in_binary: false,
            as_utf8: Arc::clone(block),
            entry: self.entry.clone(),
            spellings: OnceLock::new(),
            waypoints: OnceLock::new(),
        }
    }

    /// Takes its start from `state`, which the block before it left, and moves that past it.
    pub fn follow(&mut self, state: &mut State, verdict: &Verdict) {
        self.entry = verdict
            .structure()
            .pass(state, self.text(), &self.block)
            .into();
    }

    /// A walk through its fields. `text` is its own, or one that was made of that without changing its syntax.
    pub fn walk<'a>(&'a self, text: &'a [u8], verdict: &'a Verdict) -> Walker<'a> {
        let structure = verdict.structure();
        let entry = self
            .entry
            .get_or_init(|| structure.pass(&mut State::default(), self.text(), &self.block));
        structure.walk(entry, text, &self.block)
    }

    /// The block as UTF-8. Its own malformed UTF-8 stays; any other malformed sequence is one placeholder byte,
    /// and binary spans are masked.
    #[inline]
    pub fn text(&self) -> &[u8] {
        self.as_utf8.bytes()
    }

    /// The places in the text where ASCII may spell another character.
    pub fn spellings(&self, verdict: &Verdict) -> &Marks {
        self.spellings
            .get_or_init(|| kernel::spellings(self.text(), verdict.format == Format::Json))
    }

    pub fn is_all_utf8(&self) -> bool {
        self.regions
            .iter()
            .all(|region| region.encoding == Encoding::UTF_8)
    }

    /// Makes its cursors quick to reach any place, for a reader that asks out of order.
    pub fn set_waypoints(&self) {
        const SPACING: usize = 4 << 10;
        let mut cursor = self.cursor();
        let mut waypoints = Vec::new();
        for at in (SPACING..self.text().len()).step_by(SPACING) {
            let encoding = self.region_at(at).encoding;
            if encoding != Encoding::UTF_8 && !encoding.has_state() && !encoding.has_stray_cr() {
                // A sequence may give two characters, and only the place of the first will do.
                let offset = cursor.offset(utf8::start_of(self.text(), at));
                waypoints.push((cursor.place(offset), offset));
            }
        }
        let _ = self.waypoints.set(waypoints);
    }

    pub fn cursor(&self) -> Cursor<'_> {
        Cursor {
            decoded: self,
            walk: None,
        }
    }

    /// The region that holds this place in the text; at the very end, the last one.
    pub fn region_at(&self, at: usize) -> &Region {
        &self.regions[self
            .regions
            .partition_point(|region| region.text.end <= at)
            .min(self.regions.len() - 1)]
    }

    /// Whether the U+FEFF at `at` is the mark of a UTF-16 or UTF-32 file: it starts such a region, or a line in one.
    pub fn is_wide_bom(&self, at: usize) -> bool {
        let region = self.region_at(at);
        region.encoding.is_wide() && (at == region.text.start || self.text()[at - 1] == b'\n')
    }

    /// Those marks, as ranges of the text.
    pub fn wide_boms(&self) -> impl Iterator<Item = Range<usize>> {
        let bom = Encoding::UTF_8.bom();
        let has_wide = self.regions.iter().any(|region| region.encoding.is_wide());
        let marks = memchr::memmem::find_iter(if has_wide { self.text() } else { &[] }, bom);
        marks
            .filter(|&at| self.is_wide_bom(at))
            .map(|at| at..at + bom.len())
    }

    /// The sequences of a region, with their offsets in the source.
    pub fn sequences(&self, region: &Region) -> Sequences<'_> {
        sequences(&self.block.bytes()[region.bytes.clone()], region.encoding)
            .starting_at(self.block.offset + region.bytes.start as u64)
    }

    /// The bytes at these offsets in the source, as far as the block holds them.
    pub fn source(&self, offsets: Range<u64>) -> &[u8] {
        let index = |offset: u64| {
            (offset.clamp(self.block.offset, self.block.end()) - self.block.offset) as usize
        };
        &self.block.bytes()[index(offsets.start)..index(offsets.end)]
    }

    /// The place in the text of the sequence that holds `offset`.
    pub fn place_of(&self, offset: u64) -> usize {
        self.cursor().place(offset)
    }
}

/// Turns places in the text into offsets in the source, and back. It is quickest when they come in order.
#[derive(Clone)]
pub struct Cursor<'a> {
    decoded: &'a Decoded,
    walk: Option<Walk<'a>>,
}

/// How far a region that is not UTF-8 has been walked.
#[derive(Clone)]
struct Walk<'a> {
    region: &'a Region,
    place: usize,
    offset: u64,
    onward: Peekable<Sequences<'a>>,
}

/// A shorter way is walked a sequence at a time.
const WORTH_A_LEAP: usize = 256;

fn decoded_length(sequence: &Sequence) -> usize {
    if sequence.malformation().is_some() {
        size_of_val(&PLACEHOLDER)
    } else {
        sequence.chars().map(char::len_utf8).sum()
    }
}

/// The length of `from` up to its last line feed, and that of as many lines of `to`.
fn same_lines(from: &[u8], to: &[u8]) -> Option<(usize, usize)> {
    let length = memchr::memrchr(b'\n', from)? + 1;
    let mut lines = bytecount::count(from, b'\n');
    let mut start = 0;
    // Counting is far quicker than finding each.
    for part in to.chunks(1024) {
        let own = bytecount::count(part, b'\n');
        if lines <= own {
            let end = memchr::memchr_iter(b'\n', part).nth(lines - 1)?;
            return Some((length, start + end + 1));
        }
        lines -= own;
        start += part.len();
    }
    None
}

impl<'a> Walk<'a> {
    fn at(decoded: &'a Decoded, region: &'a Region, place: usize, offset: u64) -> Self {
        let bytes = decoded.source(offset..decoded.block.offset + region.bytes.end as u64);
        Self {
            region,
            place,
            offset,
            onward: sequences(bytes, region.encoding)
                .starting_at(offset)
                .peekable(),
        }
    }

    /// Goes on while `passes` holds for a sequence and the place after it.
    fn pass(&mut self, passes: impl Fn(usize, &Sequence) -> bool) {
        while let Some(passed) = self
            .onward
            .next_if(|next| passes(self.place + decoded_length(next), next))
        {
            self.place += decoded_length(&passed);
            self.offset = passed.end();
        }
    }

    /// Goes to `place`. Most of a long way is covered by counting characters or lines, which is far quicker.
    fn go_to_place(&mut self, decoded: &'a Decoded, place: usize) {
        let text = &decoded.text()[self.place..place];
        let characters = || bytecount::num_chars(text);
        let leap = match self.region.encoding.scheme() {
            _ if text.len() < WORTH_A_LEAP => None,
            Scheme::SingleByte(_) | Scheme::Ebcdic(_) => Some((text.len(), characters())),
            Scheme::Utf16(_) => Some((
                text.len(),
                2 * (characters()
                    + (0xf0..=0xf4)
                        .map(|lead| bytecount::count(text, lead))
                        .sum::<usize>()),
            )),
            Scheme::Utf32(_) => Some((text.len(), 4 * characters())),
            Scheme::MultiByte(_) => same_lines(text, decoded.source(self.offset..u64::MAX)),
            _ => None,
        };
        if let Some((places, bytes)) = leap {
            *self = Self::at(
                decoded,
                self.region,
                self.place + places,
                self.offset + bytes as u64,
            );
        }
        self.pass(|end, _| end <= place);
    }

    fn go_to_offset(&mut self, decoded: &'a Decoded, offset: u64) {
        let bytes = decoded.source(self.offset..offset);
        let encoding = self.region.encoding;
        let leap = match encoding.scheme() {
            _ if bytes.len() < WORTH_A_LEAP => None,
            Scheme::Iso2022Jp | Scheme::Utf7 | Scheme::Utf16StrayCr(_) => None,
            _ => encoding
                .keeps_ascii()
                .then(|| same_lines(bytes, &decoded.text()[self.place..]))
                .flatten()
                .or_else(|| {
                    let whole = encoding.boundary(bytes, bytes.len() - 8).index;
                    Some((whole, encoding.decode(&bytes[..whole]).len()))
                }),
        };
        if let Some((bytes, places)) = leap {
            *self = Self::at(
                decoded,
                self.region,
                self.place + places,
                self.offset + bytes as u64,
            );
        }
        self.pass(|_, next| next.end() <= offset);
    }
}

impl<'a> Cursor<'a> {
    /// The walk of `region`. It starts anew if the last one was elsewhere, or `is_past` the place or offset that is wanted.
    fn walk(&mut self, region: &'a Region, is_past: impl Fn(usize, u64) -> bool) -> &mut Walk<'a> {
        self.walk
            .take_if(|walk| !std::ptr::eq(walk.region, region) || is_past(walk.place, walk.offset));
        let decoded = self.decoded;
        self.walk.get_or_insert_with(|| {
            let waypoints = decoded.waypoints.get().map_or(&[][..], Vec::as_slice);
            let earlier =
                &waypoints[..waypoints.partition_point(|&(place, offset)| !is_past(place, offset))];
            let nearest = earlier
                .last()
                .copied()
                .filter(|(place, _)| region.text.contains(place));
            let (place, offset) = nearest.unwrap_or((
                region.text.start,
                decoded.block.offset + region.bytes.start as u64,
            ));
            Walk::at(decoded, region, place, offset)
        })
    }

    /// The sequence that gives the text at `at`.
    pub fn sequence(&mut self, at: usize) -> Option<Sequence> {
        let decoded = self.decoded;
        let region = self.decoded.region_at(at);
        if region.encoding == Encoding::UTF_8 {
            let offset =
                decoded.block.offset + (region.bytes.start + at - region.text.start) as u64;
            return sequences(&decoded.text()[at..], Encoding::UTF_8)
                .starting_at(offset)
                .next();
        }
        let walk = self.walk(region, |place, _| place > at);
        walk.go_to_place(decoded, at);
        walk.onward.peek().copied()
    }

    /// The place in the text of the sequence that holds `offset`.
    pub fn place(&mut self, offset: u64) -> usize {
        let decoded = self.decoded;
        let offset = offset.clamp(self.decoded.block.offset, self.decoded.block.end());
        let index = (offset - decoded.block.offset) as usize;
        match decoded.regions.get(
            decoded
                .regions
                .partition_point(|region| region.bytes.end <= index),
        ) {
            None => decoded.text().len(),
            Some(region) if region.encoding == Encoding::UTF_8 => utf8::start_of(
                decoded.text(),
                region.text.start + index - region.bytes.start,
            ),
            Some(region) => {
                let walk = self.walk(region, |_, reached| reached > offset);
                walk.go_to_offset(decoded, offset);
                walk.place
            }
        }
    }

    #[inline]
    pub fn offset(&mut self, at: usize) -> u64 {
        let block = &self.decoded.block;
        let region = self.decoded.region_at(at);
        match at {
            _ if at >= region.text.end => block.offset + region.bytes.end as u64,
            _ if region.encoding == Encoding::UTF_8 || at == region.text.start => {
                block.offset + (region.bytes.start + at - region.text.start) as u64
            }
            _ => self
                .sequence(at)
                .map_or(block.end(), |sequence| sequence.offset),
        }
    }

    /// Only the start moves the cursor, since the next range may begin inside this one.
    pub fn offsets(&mut self, range: Range<usize>) -> Range<u64> {
        self.offset(range.start)..self.clone().offset(range.end)
    }
}
