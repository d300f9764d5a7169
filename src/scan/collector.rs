//! Faults to findings: merged with their neighbours, placed in the source, counted, and given out in order.

use std::collections::BTreeMap;
use std::io;

use super::finding::{BYTES_SHOWN, Checked, Counts, Excerpt, Finding, preview};
use super::merge::Merger;
use super::pattern::{Sighting, Watch};
use super::{Pattern, Placer, Position};
use crate::diagnose::text::{ends_field, line_near};
use crate::diagnose::{Cause, Code, Reach, Severity, Verdict};

/// How many findings may wait behind an open one. Past that they go first, so that memory stays flat.
const MOST_WAITING: usize = 4096;

/// Which findings are spelt out. The rest are only counted, which is far quicker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    All,
    /// The first few of each code, with excerpts.
    Examples([u64; Code::ALL.len()]),
}

impl Detail {
    pub const COUNTS_ONLY: Self = Self::Examples([0; _]);

    fn wants(&self, code: Code) -> bool {
        !matches!(self, Self::Examples(left) if left[code as usize] == 0)
    }
}

pub struct Collector {
    pub counts: Counts,
    pub detail: Detail,
    position: Position,
    merger: Merger,
    open: BTreeMap<Code, Finding>,
    waiting: BTreeMap<(u64, Code), Finding>,
    watches: [Watch; Code::ALL.len()],
}

impl Collector {
    pub fn new(detail: Detail) -> Self {
        let (counts, position, merger, open, waiting, watches) = Default::default();
        Self {
            counts,
            detail,
            position,
            merger,
            open,
            waiting,
            watches,
        }
    }

    pub fn without_patterns(self) -> Self {
        Self {
            watches: std::array::from_fn(|_| Watch::closed()),
            ..self
        }
    }

    /// Takes a finding about all of the source, if its code is wanted.
    pub fn note(&mut self, cause: Cause, length: u64, verdict: &Verdict) {
        let code = cause.code();
        let finding = Finding::about_source(cause, verdict.head(), length);
        if verdict.policy.codes.has(code) && self.count(&finding.cause) {
            self.waiting.insert((0, code), finding);
        }
    }

    /// Counts a new finding, and says whether to spell it out.
    fn count(&mut self, cause: &Cause) -> bool {
        self.counts.add(cause.code(), cause.severity(), 1);
        let is_wanted = self.detail.wants(cause.code());
        if let Detail::Examples(left) = &mut self.detail {
            left[cause.code() as usize] -= u64::from(is_wanted);
        }
        is_wanted
    }

    pub fn push(
        &mut self,
        Checked { diagnosis, extent }: &Checked,
        verdict: &Verdict,
        emit: &mut impl FnMut(Finding) -> io::Result<()>,
    ) -> io::Result<()> {
        let decoded = &diagnosis.decoded;
        let text = diagnosis.decoded.text();
        let mut placer = Placer::new(decoded, verdict, self.position);
        let mut cursor = decoded.cursor();
        let (explained, mut malformed) = diagnosis.explained();
        let mut all = diagnosis.faults();
        let mut explained = explained.iter();
        loop {
            // Once no malformed sequence can be shown or tell anything, the rest of them are counted at a stroke.
            let one_by_one = malformed > 0
                && (self.detail.wants(Code::Malformed)
                    || self.watches[Code::Malformed as usize].is_live());
            let Some(fault) = (if one_by_one {
                all.next()
            } else {
                explained.next().cloned()
            }) else {
                break;
            };
            match fault.cause {
                Cause::Malformed(_) => malformed -= 1,
                _ if one_by_one => drop(explained.next()),
                _ => {}
            }
            if !fault.cause.is_finding() {
                continue;
            }
            let code = fault.cause.code();
            let continues = self.merger.meet(text, &fault, |code| {
                close(&mut self.open, &mut self.waiting, code)
            });
            let is_new = !continues && self.count(&fault.cause);
            let is_watched = self.watches[code as usize].is_live() && code != Code::WrongEncoding;
            if !is_new && !is_watched && !self.open.contains_key(&code) {
                continue;
            }
            let offsets = cursor.offsets(fault.text.clone());
            let place = placer.place(fault.text.start);
            let field = (is_new || is_watched)
                .then(|| placer.field(fault.text.start))
                .flatten();
            if is_watched {
                let ends_field = text
                    .get(fault.text.end)
                    .is_none_or(|&next| ends_field(next));
                let depth = field.as_ref().map_or_else(
                    || fault.text.start - line_near(text, fault.text.start, 4096).start,
                    |(_, depth)| *depth,
                );
                let length = if code == Code::Malformed {
                    fault.text.len()
                } else {
                    1
                };
                let sighting = Sighting {
                    offsets: offsets.clone(),
                    cause: &fault.cause,
                    field: field.as_ref().map(|(name, _)| name),
                    field_length: ends_field.then_some(depth + length),
                };
                self.watches[code as usize].see(sighting);
            }
            let inner =
                &text[fault.text.start..fault.text.end.saturating_sub(1).max(fault.text.start)];
            let last_line = place.line
                + if code == Code::WrongEncoding {
                    bytecount::count(inner, verdict.line_end()) as u64
                } else {
                    0
                };
            if is_new {
                let block = &decoded.block;
                let bytes =
                    &block.buffer[block.range.start + (offsets.start - block.offset) as usize..];
                let finding = Finding {
                    offset: offsets.start,
                    length: offsets.end - offsets.start,
                    line: place.line,
                    column: place.column,
                    repair: preview(diagnosis, &fault),
                    bytes: bytes[..bytes.len().min(BYTES_SHOWN)].to_vec(),
                    spread: (1, last_line),
                    field: field.map(|(name, _)| name),
                    excerpt: (self.detail != Detail::All)
                        .then(|| Excerpt::around(decoded, &fault.text)),
                    cause: fault.cause,
                };
                let is_alone = finding.cause.reach() == Reach::Alone;
                self.open.insert(code, finding);
                if is_alone {
                    close(&mut self.open, &mut self.waiting, code);
                }
            } else if let Some(open) = self.open.get_mut(&code).filter(|_| continues) {
                open.length = offsets.end - open.offset;
                open.spread = (open.spread.0 + 1, last_line);
            }
            self.release(emit)?;
        }
        self.counts
            .add(Code::Malformed, Severity::Error, malformed as u64);
        self.merger
            .end_block(text, |code| close(&mut self.open, &mut self.waiting, code));
        self.position.advance(*extent);
        self.release(emit)
    }

    /// Gives out the findings that no open one comes before.
    fn release(&mut self, emit: &mut impl FnMut(Finding) -> io::Result<()>) -> io::Result<()> {
        let first_open = self
            .open
            .values()
            .map(|open| open.offset)
            .min()
            .unwrap_or(u64::MAX);
        while self.waiting.len() > MOST_WAITING
            || self
                .waiting
                .first_key_value()
                .is_some_and(|((offset, _), _)| *offset < first_open)
        {
            if let Some((_, mut finding)) = self.waiting.pop_first() {
                finding
                    .bytes
                    .truncate(finding.length.min(BYTES_SHOWN as u64) as usize);
                emit(finding)?;
            }
        }
        Ok(())
    }

    pub fn finish(&mut self, emit: &mut impl FnMut(Finding) -> io::Result<()>) -> io::Result<()> {
        Code::ALL
            .into_iter()
            .for_each(|code| close(&mut self.open, &mut self.waiting, code));
        self.release(emit)
    }

    pub fn patterns(&self) -> impl Iterator<Item = (Code, Pattern)> {
        Code::ALL
            .into_iter()
            .zip(&self.watches)
            .flat_map(|(code, watch)| {
                watch
                    .patterns()
                    .into_iter()
                    .map(move |pattern| (code, pattern))
            })
    }
}

fn close(
    open: &mut BTreeMap<Code, Finding>,
    waiting: &mut BTreeMap<(u64, Code), Finding>,
    code: Code,
) {
    if let Some(finding) = open.remove(&code) {
        waiting.insert((finding.offset, code), finding);
    }
}
