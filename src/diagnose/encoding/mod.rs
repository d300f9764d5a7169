//! Which encoding each part of a block is in.
//!
//! Regions are found before encodings are ranked: first the UTF-16 and UTF-32 stretches, then, in what is left, the
//! rows and fields that are not UTF-8.

pub mod disguised;
mod legacy;
mod pages;
mod pieces;
pub mod wide;

use std::mem::discriminant;
use std::ops::Range;
use std::sync::Arc;

pub use legacy::{Hints, LegacyPage};
pub use pages::Known;

use crate::decode::Encoding;
use crate::diagnose::decision::Answer;
use crate::kernel::{self, Depth, Sweep};
use crate::text::{is_noisy, line_around};

#[derive(Clone, Debug)]
pub struct Region {
    /// Where it lies in the block.
    pub bytes: Range<usize>,
    /// Where it lies in the decoded text.
    pub text: Range<usize>,
    pub encoding: Encoding,
    pub basis: Basis,
}

/// What a region's encoding rests on.
#[derive(Clone, Debug)]
pub enum Basis {
    /// The user named it, or it is UTF-8 and nothing says otherwise.
    Expected,
    /// A byte order mark, a pattern of NULs, or escapes.
    Structure,
    Ranked(Arc<LegacyPage>),
    /// The format says that it is binary data, which is in no encoding and stays as it is.
    Binary,
}

impl Region {
    pub fn is_binary(&self) -> bool {
        matches!(self.basis, Basis::Binary)
    }

    pub fn is_in_doubt(&self) -> bool {
        matches!(&self.basis, Basis::Ranked(page) if page.answer() != Answer::Sure)
    }

    /// Whether the two are in one encoding for one reason.
    pub fn is_like(&self, other: &Self) -> bool {
        self.encoding == other.encoding
            && match (&self.basis, &other.basis) {
                (Basis::Ranked(own), Basis::Ranked(other)) => Arc::ptr_eq(own, other),
                (own, other) => discriminant(own) == discriminant(other),
            }
    }

    pub fn new(bytes: Range<usize>, encoding: Encoding, basis: Basis) -> Self {
        Self {
            text: bytes.clone(),
            bytes,
            encoding,
            basis,
        }
    }
}

/// The regions of `bytes`, which tile them. There is always one, even if it is empty. `expect` is `None` where there
/// can be no wide text, and `known` is asked only if there may be legacy text.
pub fn regions<'a>(
    bytes: &[u8],
    sweep: &Sweep,
    expect: Option<wide::Expect>,
    known: impl Fn() -> Known<'a>,
) -> Vec<Region> {
    let stretches = expect.map_or(Vec::new(), |expect| wide::find(bytes, expect));
    let mut tiling = Tiling {
        bytes,
        regions: Vec::new(),
    };
    let mut narrow_start = 0;
    for (wide, encoding) in stretches
        .into_iter()
        .chain([(bytes.len()..bytes.len(), Encoding::UTF_8)])
    {
        let narrow = &bytes[narrow_start..wide.start];
        let others = if narrow.len() == bytes.len() {
            narrow_regions(narrow, sweep, &known)
        } else if narrow.is_ascii() {
            iso_2022_jp_lines(narrow)
        } else {
            narrow_regions(narrow, &kernel::sweep(narrow, Depth::Validity), &known)
        };
        for mut region in others {
            region.bytes = narrow_start + region.bytes.start..narrow_start + region.bytes.end;
            tiling.add(region);
        }
        narrow_start = wide.end;
        tiling.add(Region::new(wide, encoding, Basis::Structure));
    }
    tiling.finish()
}

/// The parts of `narrow` text that are not UTF-8, in order.
fn narrow_regions<'a>(narrow: &[u8], sweep: &Sweep, known: impl Fn() -> Known<'a>) -> Vec<Region> {
    let mut regions = Vec::new();
    if !sweep.malformed.is_empty() && !is_noisy(narrow) {
        regions = pages::regions(narrow, &sweep.malformed, known());
    }
    if sweep.has_nul_or_escape {
        regions.extend(iso_2022_jp_lines(narrow));
        regions.sort_by_key(|region| region.bytes.start);
    }
    regions
}

/// The legacy encodings in `narrow` text.
pub fn pages_in(narrow: &[u8], hints: Hints) -> Vec<Arc<LegacyPage>> {
    pages::establish(
        narrow,
        &kernel::sweep(narrow, Depth::Validity).malformed,
        hints,
    )
}

/// `regions` with the binary `spans` cut out of them, as regions of their own.
pub fn around_binary(regions: Vec<Region>, spans: &[Range<usize>]) -> Vec<Region> {
    let mut spans = spans.iter().filter(|span| !span.is_empty()).peekable();
    if spans.peek().is_none() {
        return regions;
    }
    let mut cut = Vec::new();
    let mut start = 0;
    for Region {
        bytes,
        encoding,
        basis,
        ..
    } in regions
    {
        while let Some(span) = spans.next_if(|span| span.start < bytes.end) {
            cut.push(Region::new(start..span.start, encoding, basis.clone()));
            cut.push(Region::new(span.clone(), Encoding::UTF_8, Basis::Binary));
            start = span.end;
        }
        cut.push(Region::new(start..bytes.end, encoding, basis));
        start = start.max(bytes.end);
    }
    cut.retain(|region| !region.bytes.is_empty());
    cut
}

/// Regions in order, with UTF-8 in the gaps between them.
struct Tiling<'a> {
    bytes: &'a [u8],
    regions: Vec<Region>,
}

impl Tiling<'_> {
    fn end(&self) -> usize {
        self.regions.last().map_or(0, |last| last.bytes.end)
    }

    fn add_utf8(&mut self, end: usize) {
        self.regions.push(Region::new(
            self.end()..end,
            Encoding::UTF_8,
            Basis::Expected,
        ));
    }

    /// ASCII fits any narrow encoding, so it joins what is on both its sides.
    fn add(&mut self, region: Region) {
        let gap = self.bytes.get(self.end()..region.bytes.start);
        let Some(gap) = gap.filter(|_| !region.bytes.is_empty()) else {
            return;
        };
        if let Some(last) = self.regions.last_mut()
            && last.encoding == region.encoding
            && !last.encoding.is_wide()
            && gap.is_ascii()
        {
            last.bytes.end = region.bytes.end;
            return;
        }
        if !gap.is_empty() {
            self.add_utf8(region.bytes.start);
        }
        self.regions.push(region);
    }

    fn finish(mut self) -> Vec<Region> {
        let bytes = self.bytes;
        if self.end() < bytes.len() || self.regions.is_empty() {
            self.add_utf8(bytes.len());
        }
        let mut telling = self.regions.iter().filter(|region| {
            region.encoding != Encoding::UTF_8 || !bytes[region.bytes.clone()].is_ascii()
        });
        match (telling.next(), telling.next()) {
            (Some(only), None) if !only.encoding.is_wide() => {
                vec![Region::new(
                    0..bytes.len(),
                    only.encoding,
                    only.basis.clone(),
                )]
            }
            _ => self.regions,
        }
    }
}

fn iso_2022_jp_lines(bytes: &[u8]) -> Vec<Region> {
    let mut lines: Vec<Range<usize>> = Vec::new();
    let mut examined = 0;
    for at in memchr::memchr_iter(0x1b, bytes) {
        if at >= examined && matches!(bytes[at + 1..], [b'$', b'B' | b'@', ..] | [b'(', b'I', ..]) {
            let line = line_around(bytes, at);
            examined = line.end;
            lines.extend(bytes[line.clone()].is_ascii().then_some(line));
        }
    }
    lines
        .into_iter()
        .map(|line| Region::new(line, Encoding::ISO_2022_JP, Basis::Structure))
        .collect()
}

/// The block as UTF-8, unless it is that already. Each region learns where its text lies.
pub fn transcode(bytes: &[u8], regions: &mut [Region]) -> Option<Vec<u8>> {
    let mut text = regions
        .iter()
        .any(|region| region.encoding != Encoding::UTF_8)
        .then(|| Vec::with_capacity(bytes.len() + bytes.len() / 2));
    for region in regions {
        region.text = match &mut text {
            Some(text) => {
                let start = text.len();
                region
                    .encoding
                    .decode_into(&bytes[region.bytes.clone()], text);
                start..text.len()
            }
            None => region.bytes.clone(),
        };
    }
    text
}
