//! Which encoding each part of a block is in.
//!
//! Regions are found before encodings are ranked: first the UTF-16 and UTF-32 stretches, then, in what is left, the
//! rows and fields that are not UTF-8.

pub mod declaration;
mod pages;
mod pieces;
mod ranking;
pub mod wide;

use std::ops::Range;
use std::sync::Arc;

pub use pages::LegacyPage;
pub use pieces::SURE_CONTINUATIONS;
pub use ranking::{Ranking, Reading, SURE_LEAD};

use super::text::{line_around, non_ascii_extent};
use super::{Assumption, Cause, Decoded, Draft, Fault, Repair, Verdict};
use crate::decode::Encoding;
use crate::kernel::{self, Depth, Sweep};
use crate::source::Block;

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
}

impl Region {
    fn new(bytes: Range<usize>, encoding: Encoding, basis: Basis) -> Self {
        Self {
            text: bytes.clone(),
            bytes,
            encoding,
            basis,
        }
    }

    /// Why its text cannot be trusted, if two readings are too close to choose between.
    pub fn doubt(&self) -> Option<Cause> {
        let Basis::Ranked(page) = &self.basis else {
            return None;
        };
        let rival = page.rival()?;
        let telling = page.telling_part();
        Some(Cause::Undecided(
            self.encoding,
            rival,
            telling[..telling.len().min(96)].into(),
        ))
    }
}

/// Whether [`regions`] reads the sweep of the raw bytes.
pub(super) fn needs_sweep(verdict: &Verdict) -> bool {
    !matches!(verdict.policy.assumption, Assumption::Exactly(encoding) if encoding != Encoding::UTF_8)
}

/// The regions of `block`, which tile it. There is always one, even if it is empty.
pub(super) fn regions(block: &Block, sweep: &Sweep, verdict: &Verdict) -> Vec<Region> {
    let bytes = block.bytes();
    let all_of = |encoding| vec![Region::new(0..bytes.len(), encoding, Basis::Expected)];
    let may_be_wide = sweep.has_nul_or_escape || verdict.wide.is_some();
    match verdict.policy.assumption {
        Assumption::Exactly(encoding) => return all_of(encoding),
        _ if verdict.obstacle.is_some() || !may_be_wide && sweep.malformed.is_empty() => {
            return all_of(Encoding::UTF_8);
        }
        _ => {}
    }
    let stretches = if may_be_wide {
        wide::find(bytes, wide::Expect::at(block.offset, verdict.wide))
    } else {
        Vec::new()
    };
    let known = || {
        if block.is_whole() || std::ptr::eq(block, &**verdict.head()) {
            &[]
        } else {
            verdict.pages()
        }
    };
    let mut found = Vec::new();
    let mut narrow_start = 0;
    for (wide, encoding) in stretches
        .into_iter()
        .chain([(bytes.len()..bytes.len(), Encoding::UTF_8)])
    {
        let narrow = &bytes[narrow_start..wide.start];
        let swept_again =
            (narrow.len() < bytes.len()).then(|| kernel::sweep(narrow, Depth::Validity));
        let sweep = swept_again.as_ref().unwrap_or(sweep);
        let mut others = if sweep.malformed.is_empty() {
            Vec::new()
        } else {
            pages::regions(narrow, &sweep.malformed, known(), verdict)
        };
        if sweep.has_nul_or_escape {
            others.extend(iso_2022_jp_lines(narrow));
            others.sort_by_key(|region| region.bytes.start);
        }
        let shift = |Region {
                         bytes,
                         encoding,
                         basis,
                         ..
                     }| {
            Region::new(
                narrow_start + bytes.start..narrow_start + bytes.end,
                encoding,
                basis,
            )
        };
        found.extend(others.into_iter().map(shift));
        narrow_start = wide.end;
        found.push(Region::new(wide, encoding, Basis::Structure));
    }
    tile(bytes, found)
}

/// The regions of `block`, for a reader that needs no decoded text.
pub fn regions_of(block: &Block, verdict: &Verdict) -> Vec<Region> {
    let is_given = matches!(verdict.policy.assumption, Assumption::Exactly(_));
    regions(
        block,
        &if is_given {
            Sweep::default()
        } else {
            kernel::sweep(block.bytes(), Depth::Validity)
        },
        verdict,
    )
}

/// The legacy encodings in the head of a source.
pub(super) fn pages_in(head: &[u8], verdict: &Verdict) -> Vec<Arc<LegacyPage>> {
    let narrow = wide::narrow_parts(head, &wide::find(head, wide::Expect::StartOfSource));
    pages::establish(
        &narrow,
        &kernel::sweep(&narrow, Depth::Validity).malformed,
        verdict,
    )
}

/// Fills the gaps between `found` with UTF-8. ASCII fits any narrow encoding, so it joins what is on both its sides.
fn tile(bytes: &[u8], found: Vec<Region>) -> Vec<Region> {
    let mut tiled: Vec<Region> = Vec::new();
    for region in found.into_iter().filter(|region| !region.bytes.is_empty()) {
        let end = tiled.last().map_or(0, |last| last.bytes.end);
        let Some(gap) = bytes.get(end..region.bytes.start) else {
            continue;
        };
        match tiled.last_mut() {
            Some(last)
                if last.encoding == region.encoding
                    && !last.encoding.is_wide()
                    && gap.is_ascii() =>
            {
                last.bytes.end = region.bytes.end
            }
            _ if gap.is_empty() => tiled.push(region),
            _ => tiled.extend([
                Region::new(end..region.bytes.start, Encoding::UTF_8, Basis::Expected),
                region,
            ]),
        }
    }
    let end = tiled.last().map_or(0, |last| last.bytes.end);
    if end < bytes.len() || tiled.is_empty() {
        tiled.push(Region::new(
            end..bytes.len(),
            Encoding::UTF_8,
            Basis::Expected,
        ));
    }
    let mut telling = tiled.iter().filter(|region| {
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
        _ => tiled,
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
pub(super) fn transcode(bytes: &[u8], regions: &mut [Region]) -> Option<Vec<u8>> {
    let mut text = regions
        .iter()
        .any(|region| region.encoding != Encoding::UTF_8)
        .then(Vec::new);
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

/// One fault for each region that is in an encoding that nobody asked for.
pub(super) fn faults(decoded: &Decoded, draft: &Draft) -> impl Iterator<Item = Fault> {
    decoded
        .regions
        .iter()
        .filter(|region| !matches!(region.basis, Basis::Expected))
        .map(|region| {
            let extent = non_ascii_extent(&decoded.text()[region.text.clone()])
                .filter(|_| !region.encoding.is_wide());
            let text = extent.map_or(region.text.clone(), |extent| {
                region.text.start + extent.start..region.text.start + extent.end
            });
            let (cause, repair) = match region.doubt() {
                Some(doubt) => (doubt, None),
                None => (
                    Cause::WrongEncoding(region.encoding),
                    Some(Repair::Transcode),
                ),
            };
            Fault {
                draft: draft.range_of(&text),
                text,
                cause,
                repair,
            }
        })
}
