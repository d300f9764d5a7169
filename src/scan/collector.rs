//! Faults to findings: merged with their neighbours, placed in the source, counted, and given out in order.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use super::finding::{BYTES_SHOWN, Checked, Counts, Excerpt, Finding, preview};
use super::merge::{Merger, Strand};
use super::pattern::{Setting, Watch};
use super::{Fingerprint, Flow, Known, Pattern, Placer, Position};
use crate::diagnose::{Cause, Code, Cursor, Diagnosis, Fault, Reach, Severity, Verdict};
use crate::format::{Field, Walker};
use crate::text::line_near;

/// How many findings may wait behind an open one. Past that they go first, so that memory stays flat.
const MOST_WAITING: usize = 4096;

/// Which findings are spelt out. The rest are only counted, which is far quicker.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Detail {
    /// This many of the first.
    First(u64),
    /// The first few of each code, with excerpts.
    Examples([u64; Code::ALL.len()]),
    /// None, and nothing is read past the first error or warning.
    UntilAProblem,
}

impl Detail {
    pub const ALL: Self = Self::First(u64::MAX);
    pub const COUNTS_ONLY: Self = Self::First(0);

    fn wants(&self, code: Code) -> bool {
        match self {
            Self::First(left) => *left > 0,
            Self::Examples(left) => left[code as usize] > 0,
            Self::UntilAProblem => false,
        }
    }

    fn spend(&mut self, code: Code) {
        match self {
            Self::First(left) => *left -= 1,
            Self::Examples(left) => left[code as usize] -= 1,
            Self::UntilAProblem => {}
        }
    }
}

pub struct Collector {
    pub counts: Counts,
    /// What is still to be spelt out.
    pub detail: Detail,
    /// The faults to leave out, and which of the last block's those were.
    pub known: Option<Known>,
    left_out: Vec<bool>,
    position: Position,
    merger: Merger,
    queue: Queue,
    watches: [Watch; Code::ALL.len()],
}

/// The findings that may still grow, and those that wait behind them.
#[derive(Default)]
struct Queue {
    open: BTreeMap<Strand, Finding>,
    waiting: BTreeMap<(u64, Code), Finding>,
}

/// Says where the faults of one block lie. They must come in order.
struct Locator<'a> {
    diagnosis: &'a Diagnosis,
    verdict: &'a Verdict,
    placer: Placer<'a>,
    cursor: Cursor<'a>,
    walker: Option<Walker<'a>>,
}

impl Collector {
    pub fn new(detail: Detail) -> Self {
        Self {
            counts: Counts::default(),
            detail,
            known: None,
            left_out: Vec::new(),
            position: Position::default(),
            merger: Merger::default(),
            queue: Queue::default(),
            watches: Default::default(),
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
        let is_wanted = verdict.policy.codes.has(code) && !verdict.policy.ignored.has(code);
        if is_wanted && !self.is_known(Fingerprint::of_bytes(code, &[])) && self.count(&cause) {
            self.queue.waiting.insert(
                (0, code),
                Finding::about_source(cause, verdict.head(), length),
            );
        }
    }

    fn is_known(&mut self, fingerprint: Fingerprint) -> bool {
        self.known
            .as_mut()
            .is_some_and(|known| known.takes(fingerprint))
    }

    /// Whether the fault with this index among the last block's was known.
    pub fn has_left_out(&self, index: usize) -> bool {
        self.left_out.get(index) == Some(&true)
    }

    /// Counts a new finding, and says whether to spell it out.
    fn count(&mut self, cause: &Cause) -> bool {
        self.counts.add(cause.code(), cause.severity(), 1);
        let is_wanted = self.detail.wants(cause.code());
        if is_wanted {
            self.detail.spend(cause.code());
        }
        is_wanted
    }

    /// Takes the next block, and gives `emit` the findings that are complete. It breaks when no more are wanted.
    pub fn push(
        &mut self,
        checked: &Checked,
        verdict: &Verdict,
        emit: &mut impl FnMut(Finding) -> Flow,
    ) -> Flow {
        let diagnosis = &checked.diagnosis;
        let mut locator = Locator {
            diagnosis,
            verdict,
            placer: Placer::new(&diagnosis.decoded, verdict, self.position),
            cursor: diagnosis.decoded.cursor(),
            walker: None,
        };
        self.left_out.clear();
        let mut all = diagnosis.faults();
        let mut explained = diagnosis.explained().iter();
        let mut malformed = diagnosis.malformed_count();
        loop {
            // Once no malformed sequence can be shown or tell anything, the rest of them are counted at a stroke.
            let is_each_wanted = self.known.is_some()
                || self.detail.wants(Code::Malformed)
                || self.watches[Code::Malformed as usize].is_live();
            let one_by_one = malformed > 0 && is_each_wanted;
            let made;
            let next = if one_by_one {
                made = all.next();
                made.as_ref()
            } else {
                explained.next()
            };
            let Some(fault) = next else { break };
            match fault.kind.cause {
                Cause::Malformed(_) => malformed -= 1,
                _ if one_by_one => drop(explained.next()),
                _ => {}
            }
            if fault.kind.cause.is_finding() && self.known.is_some() {
                let is_known = self.is_known(Fingerprint::of(fault, diagnosis.decoded.text()));
                self.left_out.push(is_known);
                if is_known {
                    continue;
                }
            }
            if fault.kind.cause.is_finding()
                && self.take(fault, &mut locator)
                && self.queue.release(emit)?.is_break()
            {
                return Ok(ControlFlow::Break(()));
            }
            if !one_by_one && self.known.is_none() {
                let rest = explained.as_slice();
                explained = rest[self.take_more_of_habit(fault, rest)..].iter();
            }
        }
        self.counts
            .add(Code::Malformed, Severity::Error, malformed as u64);
        self.merger
            .end_block(diagnosis.decoded.text(), |strand| self.queue.close(strand));
        self.position.advance(checked.extent);
        if self.detail == Detail::UntilAProblem && self.counts.problems() > 0 {
            return Ok(ControlFlow::Break(()));
        }
        if verdict.policy.is_live {
            // No finding waits to see whether the next line continues it.
            self.merger = Merger::default();
            return self.finish(emit);
        }
        self.queue.release(emit)
    }

    /// Takes the first of `rest` at a stroke, if they only add to the habit that `taken` is of. Gives how many.
    #[inline]
    fn take_more_of_habit(&mut self, taken: &Fault, rest: &[Fault]) -> usize {
        const AT_ONCE: usize = 256;
        let cause = &taken.kind.cause;
        if taken.kind.reach != Reach::Everywhere || self.watches[cause.code() as usize].is_live() {
            return 0;
        }
        let alike = rest
            .iter()
            .take(AT_ONCE)
            .take_while(|next| Arc::ptr_eq(&next.kind, &taken.kind));
        // The last of them says where the habit ends, and is taken by itself.
        let count = alike.count().saturating_sub(1);
        if count == 0 {
            return 0;
        }
        let Some(strand) = self.merger.add_to_habit(cause, count as u64) else {
            return 0;
        };
        if let Some(open) = self.queue.open.get_mut(&strand) {
            open.places += count as u64;
        }
        count
    }

    /// Says whether `fault` may have made a finding complete.
    fn take(&mut self, fault: &Fault, locator: &mut Locator) -> bool {
        let code = fault.kind.cause.code();
        let (strand, continues) =
            self.merger
                .meet(locator.diagnosis.decoded.text(), fault, |strand| {
                    self.queue.close(strand)
                });
        let is_new = !continues && self.count(&fault.kind.cause);
        let is_watched = self.watches[code as usize].is_live() && code != Code::WrongEncoding;
        if !is_new && !is_watched && !self.queue.open.contains_key(&strand) {
            return false;
        }
        let offsets = locator.cursor.offsets(fault.range());
        let field = if is_new || is_watched {
            locator.walker().field(fault.start())
        } else {
            None
        };
        if is_watched {
            let setting = Setting {
                offsets: offsets.clone(),
                field: field.as_ref(),
                field_length: locator.field_length(fault),
            };
            self.watches[code as usize].see(&fault.kind.cause, setting);
        }
        if is_new {
            let is_alone = fault.kind.reach == Reach::Alone;
            let wants_excerpt = matches!(self.detail, Detail::Examples(_));
            let excerpt =
                wants_excerpt.then(|| Excerpt::around(&locator.diagnosis.decoded, &fault.range()));
            self.queue
                .open
                .insert(strand, locator.finding(fault, offsets, field, excerpt));
            if is_alone {
                self.queue.close(strand);
            }
        } else if continues && let Some(open) = self.queue.open.get_mut(&strand) {
            open.length = offsets.end - open.offset;
            open.places += 1;
            open.last_line =
                locator.placer.place(fault.start()).line + locator.further_lines(fault);
        }
        true
    }

    pub fn finish(&mut self, emit: &mut impl FnMut(Finding) -> Flow) -> Flow {
        while let Some(&strand) = self.queue.open.keys().next() {
            self.queue.close(strand);
        }
        self.queue.release(emit)
    }

    pub fn patterns(&self) -> Vec<(Code, Pattern)> {
        let mut patterns = Vec::new();
        for (code, watch) in Code::ALL.into_iter().zip(&self.watches) {
            patterns.extend(watch.patterns().into_iter().map(|pattern| (code, pattern)));
        }
        patterns
    }
}

impl Queue {
    fn close(&mut self, strand: Strand) {
        if let Some(finding) = self.open.remove(&strand) {
            self.waiting
                .insert((finding.offset, finding.code()), finding);
        }
    }

    /// Gives out the findings that no open one comes before. If `emit` breaks, the rest are dropped.
    fn release(&mut self, emit: &mut impl FnMut(Finding) -> Flow) -> Flow {
        let first_open = self
            .open
            .values()
            .map(|open| open.offset)
            .min()
            .unwrap_or(u64::MAX);
        loop {
            let is_crowded = self.waiting.len() > MOST_WAITING;
            let is_due = |offset: u64| is_crowded || offset < first_open;
            let Some(first) = self
                .waiting
                .first_entry()
                .filter(|first| is_due(first.key().0))
            else {
                return Ok(ControlFlow::Continue(()));
            };
            let mut finding = first.remove();
            finding
                .bytes
                .truncate(finding.length.min(BYTES_SHOWN as u64) as usize);
            if emit(finding)?.is_break() {
                *self = Self::default();
                return Ok(ControlFlow::Break(()));
            }
        }
    }
}

impl<'a> Locator<'a> {
    fn walker(&mut self) -> &mut Walker<'a> {
        let decoded = &self.diagnosis.decoded;
        self.walker
            .get_or_insert_with(|| decoded.walk(decoded.text(), self.verdict))
    }

    /// The bytes from the start of a fault's field or line to its end, if it ends that field.
    fn field_length(&mut self, fault: &Fault) -> Option<usize> {
        let text = self.diagnosis.decoded.text();
        let Range { start, end } = fault.range();
        let field_ends = self.verdict.structure().field_ends();
        if text.get(end).is_some_and(|&next| !field_ends.has(next)) {
            return None;
        }
        let depth = self
            .walker()
            .depth(start)
            .unwrap_or_else(|| start - line_near(text, start, 4096).start);
        Some(
            depth
                + if fault.kind.cause.code() == Code::Malformed {
                    end - start
                } else {
                    1
                },
        )
    }

    /// How many lines a fault goes on for after its first. Only a region counts as more than one.
    fn further_lines(&self, fault: &Fault) -> u64 {
        if fault.kind.cause.code() != Code::WrongEncoding {
            return 0;
        }
        let text = &self.diagnosis.decoded.text()[fault.range()];
        bytecount::count(
            &text[..text.len().saturating_sub(1)],
            self.verdict.line_end(),
        ) as u64
    }

    fn finding(
        &mut self,
        fault: &Fault,
        offsets: Range<u64>,
        field: Option<Field>,
        excerpt: Option<Excerpt>,
    ) -> Finding {
        let place = self.placer.place(fault.start());
        let block = &self.diagnosis.decoded.block;
        // The buffer reaches past the block, as a finding may.
        let bytes = &block.buffer[block.range.start + (offsets.start - block.offset) as usize..];
        Finding {
            offset: offsets.start,
            length: offsets.end - offsets.start,
            line: place.line,
            column: place.column,
            repair: preview(self.diagnosis, fault),
            bytes: bytes[..bytes.len().min(BYTES_SHOWN)].to_vec(),
            places: 1,
            is_in_name: false,
            is_habit: fault.kind.reach == Reach::Everywhere,
            last_line: place.line + self.further_lines(fault),
            field,
            excerpt,
            cause: fault.kind.cause.clone(),
        }
    }
}
