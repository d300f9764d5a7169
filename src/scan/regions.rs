//! The map of a whole source's encodings.

use crate::decode::Encoding;
use crate::diagnose::encoding::{Basis, Region};
use crate::kernel::{self, Depth};
use crate::source::Block;

/// Past this many regions the map only keeps totals, so that its memory stays flat.
const MOST_SPANS: usize = 100_000;

/// A stretch of a source in one encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Span {
    /// Where it starts, in bytes from 0.
    pub offset: u64,
    /// Its length in bytes.
    pub length: u64,
    /// Its encoding.
    pub encoding: Encoding,
}

/// One encoding's part in a source.
#[derive(Clone, Debug)]
pub struct Share {
    pub encoding: Encoding,
    pub basis: Basis,
    pub bytes: u64,
    pub regions: u64,
    /// For UTF-8: its continuation bytes and its malformed sequences.
    pub continuations: u64,
    pub malformed: u64,
}

#[derive(Clone, Debug, Default)]
pub struct RegionMap {
    spans: Vec<Span>,
    /// The span being extended. It is ASCII only while nothing else has been met.
    current: Option<Span>,
    shares: Vec<Share>,
}

/// One region of one block, as [`RegionMap`] takes it.
pub struct Part {
    span: Span,
    share: Share,
}

impl RegionMap {
    pub fn parts(block: &Block, regions: &[Region]) -> Vec<Part> {
        let part = |region: &Region| {
            let bytes = &block.bytes()[region.bytes.clone()];
            let is_utf8 = region.encoding == Encoding::UTF_8;
            let encoding = if is_utf8 && (bytes.is_ascii() || region.is_binary()) {
                Encoding::ASCII
            } else {
                region.encoding
            };
            let mut share = Share {
                encoding,
                basis: if region.is_binary() {
                    Basis::Expected
                } else {
                    region.basis.clone()
                },
                bytes: 0,
                regions: 0,

                continuations: 0,
                malformed: 0,
            };
            if encoding == Encoding::UTF_8 {
                share.continuations = (bytes.len() - bytecount::num_chars(bytes)) as u64;
                share.malformed = kernel::sweep(bytes, Depth::Validity).malformed.count() as u64;
            }
            Part {
                span: Span {
                    offset: block.offset + region.bytes.start as u64,
                    length: bytes.len() as u64,
                    encoding,
                },
                share,
            }
        };
        regions.iter().map(part).collect()
    }

    pub fn add(&mut self, parts: Vec<Part>) {
        for Part { span, share } in parts {
            match self
                .shares
                .iter_mut()
                .find(|known| known.encoding == share.encoding)
            {
                Some(known) => {
                    known.continuations += share.continuations;
                    known.malformed += share.malformed;
                }
                None => self.shares.push(share),
            }
            // ASCII fits any narrow encoding, so it joins its neighbour.
            let joined = self
                .current
                .and_then(|current| match (current.encoding, span.encoding) {
                    (same, next) if same == next => Some(same),
                    (Encoding::ASCII, other) | (other, Encoding::ASCII) if other.keeps_ascii() => {
                        Some(other)
                    }
                    _ => None,
                });
            match (&mut self.current, joined) {
                (Some(current), Some(encoding)) => {
                    current.length += span.length;
                    current.encoding = encoding;
                }
                _ => {
                    self.close();
                    self.current = Some(span);
                }
            }
        }
    }

    /// Ends the last region.
    pub fn close(&mut self) {
        let Some(span) = self.current.take() else {
            return;
        };
        if let Some(share) = self
            .shares
            .iter_mut()
            .find(|share| share.encoding == span.encoding)
        {
            share.bytes += span.length;
            share.regions += 1;
        }
        self.spans
            .extend((self.spans.len() < MOST_SPANS).then_some(span));
    }

    /// Keeps only the totals.
    pub fn forget_spans(&mut self) {
        self.spans = Vec::new();
    }

    pub fn spans(&self) -> &[Span] {
        &self.spans
    }

    /// The encodings so far, the largest first.
    pub fn shares(&self) -> Vec<Share> {
        let mut shares = self.shares.clone();
        for share in &mut shares {
            if let Some(open) = self.current.filter(|open| open.encoding == share.encoding) {
                share.bytes += open.length;
                share.regions += 1;
            }
        }
        shares.retain(|share| share.regions > 0);
        shares.sort_by_key(|share| std::cmp::Reverse(share.bytes));
        shares
    }
}

impl Share {
    /// Bytes that show how its readings differ.
    pub fn sample(&self) -> Vec<u8> {
        match &self.basis {
            Basis::Ranked(page) => page.telling_words(),
            _ => Vec::new(),
        }
    }

    /// The chance that its encoding is right, and the runners-up with theirs.
    pub fn confidence(&self) -> (f32, Vec<(Encoding, f32)>) {
        let Basis::Ranked(page) = &self.basis else {
            return (1.0, Vec::new());
        };
        let (own, others): (Vec<_>, Vec<_>) = page
            .chances()
            .into_iter()
            .partition(|(encoding, _)| *encoding == self.encoding);
        (
            own.first().map_or(0.0, |(_, chance)| *chance),
            others.into_iter().take(3).collect(),
        )
    }
}
