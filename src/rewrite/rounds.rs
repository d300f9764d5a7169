//! Repairs a block until nothing is left to repair.
//!
//! One repair can uncover another, so each round's output is diagnosed again. The last diagnosis is then what `check`
//! says of the output, which makes the status of `fix` true and a second run idle.

use std::ops::Range;
use std::sync::Arc;

use super::patch::Patch;
use super::{Invalid, Plan};
use crate::decode::Encoding;
use crate::diagnose::{
    Assumption, Cause, Code, Codes, Cursor, Decoded, Diagnosis, Policy, Severity, Stage, Verdict,
};
use crate::edit::ChangeSet;
use crate::format::Format;
use crate::scan::Placer;
use crate::source::Block;
use crate::text::{first_non_ascii, line_end};

/// Real damage takes two or three.
const MOST_ROUNDS: usize = 8;

/// What became of a block.
pub struct Repaired {
    /// Each round's changes to the text before it, and the diagnosis of what they made.
    pub(super) rounds: Vec<(ChangeSet, Diagnosis)>,
    /// The verdict on the output, if that is all of a source and so has its own.
    verdict: Option<Verdict>,
    /// The ranges of the output where a repair could not bring everything back.
    lossy: Vec<Range<usize>>,
    /// How many faults of each code were repaired.
    pub repaired: [u64; Code::ALL.len()],
}

/// A line that a repair changes.
pub struct ChangedLine<'a> {
    pub line: u64,
    pub before: &'a [u8],
    pub after: &'a [u8],
}

impl Repaired {
    pub fn new(first: &Diagnosis, verdict: &Verdict, plan: &Plan) -> Self {
        let mut result = Self {
            rounds: Vec::new(),
            verdict: None,
            lossy: Vec::new(),
            repaired: [0; _],
        };
        while result.rounds.len() < MOST_ROUNDS && result.go_round(first, verdict, plan) {}
        result
    }

    /// Says whether anything changed.
    fn go_round(&mut self, first: &Diagnosis, source_verdict: &Verdict, plan: &Plan) -> bool {
        let verdict = self.verdict.as_ref().unwrap_or(source_verdict);
        let last = self.last(first);
        let decoded = &last.decoded;
        let mut tracer = Tracer::new(first, &self.rounds);
        // What a first round has left of a region lies beside new UTF-8, and no guess at the two together is safe.
        let is_partial = !plan.columns.is_empty() || !first.ignored.is_empty();
        let is_left =
            |code: Code| code == Code::WrongEncoding && is_partial && !self.rounds.is_empty();
        let accepts = |code: Code, at: usize| match plan.exceptions.is_empty() {
            _ if is_left(code) => false,
            true => plan.codes.has(code),
            false => plan.accepts(code, tracer.source_of(at).start),
        };
        let patch = Patch::new(last, verdict, plan, accepts);
        let block = if patch.changes.is_empty() {
            Arc::clone(&decoded.as_utf8)
        } else {
            let output = patch.changes.apply(decoded.text());
            Arc::new(decoded.block.with_bytes(output))
        };
        if Arc::ptr_eq(&block, &decoded.block) || block.bytes() == decoded.block.bytes() {
            return false;
        }

        let mut cursor = decoded.cursor();
        let mut place = |index: usize| cursor.place(decoded.block.offset + index as u64);
        let earlier = self
            .lossy
            .iter()
            .map(|range| place(range.start)..place(range.end));
        let lossy = earlier
            .chain(patch.lossy)
            .map(|range| patch.changes.map(range))
            .collect();
        let own_verdict = block
            .is_whole()
            .then(|| Verdict::new(Arc::clone(&block), policy_for_output(verdict)));
        let next = match &own_verdict {
            Some(verdict) => Diagnosis::new(Decoded::new(&block, verdict), verdict),
            None => {
                let kept = patch
                    .changes
                    .is_empty()
                    .then(|| last.once_transcoded(&block, verdict));
                kept.flatten().unwrap_or_else(|| {
                    Diagnosis::new(decoded.repaired_as(&block, verdict), verdict)
                })
            }
        };
        self.lossy = lossy;
        self.verdict = own_verdict;
        self.rounds.push((patch.changes, next));
        for (total, more) in self.repaired.iter_mut().zip(patch.repaired) {
            *total += more;
        }
        // What is no longer text is left as it is, unless the output must be UTF-8.
        self.obstacle().is_none() || plan.invalid.for_unread_text() != Invalid::Keep
    }

    /// The diagnosis of the output.
    pub fn last<'a>(&'a self, first: &'a Diagnosis) -> &'a Diagnosis {
        self.rounds.last().map_or(first, |(_, diagnosis)| diagnosis)
    }

    pub fn verdict<'a>(&'a self, source_verdict: &'a Verdict) -> &'a Verdict {
        self.verdict.as_ref().unwrap_or(source_verdict)
    }

    fn obstacle(&self) -> Option<&Cause> {
        self.verdict.as_ref()?.obstacle.as_ref()
    }

    pub fn is_changed(&self) -> bool {
        !self.rounds.is_empty()
    }

    /// The index in the output of what the byte at `offset` becomes.
    pub fn output_index(&self, first: &Diagnosis, offset: u64) -> usize {
        let start = first.decoded.block.offset;
        let mut index = offset.saturating_sub(start) as usize;
        let mut before = first;
        for (changes, after) in &self.rounds {
            let at = before.decoded.place_of(start + index as u64);
            let written = changes.map(at..at);
            let replaced = changes.map_back(written.clone());
            index = written.start;
            if !written.is_empty() {
                index += counterpart(
                    &before.decoded.text()[replaced.clone()],
                    at - replaced.start,
                    &after.decoded.block.bytes()[written],
                );
            }
            before = after;
        }
        index
    }

    /// The offset that the output's byte at `index` came from.
    pub fn source_offset(&self, first: &Diagnosis, index: usize) -> u64 {
        let start = first.decoded.block.offset;
        let mut index = index.min(self.last(first).decoded.block.range.len());
        for (round, (changes, after)) in self.rounds.iter().enumerate().rev() {
            let before = round
                .checked_sub(1)
                .map_or(first, |earlier| &self.rounds[earlier].1);
            let replaced = changes.map_back(index..index);
            let written = changes.map(replaced.clone());
            let mut at = replaced.start;
            if !replaced.is_empty() {
                at += counterpart(
                    &after.decoded.block.bytes()[written.clone()],
                    index - written.start,
                    &before.decoded.text()[replaced],
                );
            }
            index = (before.decoded.cursor().offset(at) - start) as usize;
        }
        start + index as u64
    }

    /// The places in the output's text where something was lost that its diagnosis does not show.
    fn silent_losses(&self, last: &Diagnosis) -> Vec<usize> {
        let decoded = &last.decoded;
        let mut cursor = decoded.cursor();
        let mut place = |index: usize| cursor.place(decoded.block.offset + index as u64);
        let faults = last.explained();
        let is_silent = |range: &Range<usize>| {
            let inside =
                faults[faults.partition_point(|fault| fault.start() < range.start)..].iter();
            let mut inside = inside.take_while(|fault| fault.start() < range.end);
            !inside.any(|fault| fault.kind.cause.severity() == Severity::Error)
        };
        let ranges = self
            .lossy
            .iter()
            .map(|range| place(range.start)..place(range.end));
        ranges.filter(is_silent).map(|range| range.start).collect()
    }

    /// How many errors of each code the output has.
    pub fn remaining(&self, first: &Diagnosis) -> [u64; Code::ALL.len()] {
        let last = self.last(first);
        let mut remaining = [0; _];
        remaining[Code::Malformed as usize] = last.malformed_count() as u64;
        remaining[Code::LostData as usize] = self.silent_losses(last).len() as u64;
        let causes = last
            .explained()
            .iter()
            .map(|fault| &fault.kind.cause)
            .chain(self.obstacle());
        for cause in causes.filter(|cause| cause.severity() == Severity::Error) {
            remaining[cause.code() as usize] += 1;
        }
        remaining
    }

    /// A place in the output's text for each line that has an error, in order.
    pub fn errors(&self, first: &Diagnosis) -> Vec<usize> {
        let last = self.last(first);
        let mut places = self.silent_losses(last);
        for fault in last
            .faults()
            .filter(|fault| fault.kind.cause.severity() == Severity::Error)
        {
            places.push(fault.start());
            // The ASCII records within a region of another encoding are sound.
            let text = &last.decoded.text()[..fault.end()];
            let mut at = line_end(text, fault.start());
            while let Some(distance) = first_non_ascii(&text[at..]) {
                places.push(at + distance);
                at = line_end(text, at + distance);
            }
        }
        places.sort_unstable();
        places
    }

    /// Shows each line that differs in the output, which `finally` changes further.
    pub fn show_changes<E>(
        &self,
        first: &Diagnosis,
        finally: &ChangeSet,
        mut placer: Placer,
        line_end: u8,
        mut show: impl FnMut(ChangedLine) -> Result<(), E>,
    ) -> Result<(), E> {
        if !self.is_changed() && finally.is_empty() {
            return Ok(());
        }
        let last = &self.last(first).decoded;
        let mut tracer = Tracer::new(first, &self.rounds);
        let mut in_source = first.decoded.cursor();
        let mut in_output = last.cursor();
        let mut source_start = first.decoded.block.offset;
        let mut output_start = 0;
        let ends = memchr::memchr_iter(line_end, last.text()).map(|at| at + 1);
        for end in ends
            .filter(|&end| end < last.text().len())
            .chain([last.text().len()])
        {
            let is_final = end == last.text().len();
            let source = tracer.source_of(end);
            // A repair that spans a line break is shown whole.
            if !source.is_empty() && !is_final {
                continue;
            }
            let source_end = if is_final {
                first.decoded.block.end()
            } else {
                source.end
            };
            let output_end = (in_output.offset(end) - last.block.offset) as usize;
            let before = first.decoded.source(source_start..source_end);
            let after = finally.apply_to_part(last.block.bytes(), output_start..output_end);
            if before != after {
                let line = placer.place(in_source.place(source_start)).line;
                show(ChangedLine {
                    line,
                    before,
                    after: &after,
                })?;
            }
            source_start = source_end;
            output_start = output_end;
        }
        Ok(())
    }
}

/// The place in `other` that stands for `at` in `text`, where one is the repair of the other. A repair keeps the ASCII.
fn counterpart(text: &[u8], at: usize, other: &[u8]) -> usize {
    let passed = text[..at].iter().filter(|byte| byte.is_ascii()).count();
    let mut places = (0..other.len()).filter(|&place| other[place].is_ascii());
    let place = match passed.checked_sub(1) {
        _ if text.get(at).is_some_and(u8::is_ascii) => places.nth(passed),
        Some(last) => places.nth(last).map(|place| place + 1),
        None => None,
    };
    place.unwrap_or(0)
}

/// How `fix` would read a source's output.
pub fn policy_for_output(verdict: &Verdict) -> Policy {
    let mut policy = Policy {
        undo: Vec::new(),
        ..verdict.policy.clone()
    };
    if matches!(policy.assumption, Assumption::Exactly(_)) && verdict.hindrance().is_none() {
        policy.assumption = Assumption::Exactly(Encoding::UTF_8);
    }
    policy
}

/// Follows places in the last round's text back to the source. It is quickest when they come in order.
pub(super) struct Tracer<'a> {
    rounds: &'a [(ChangeSet, Diagnosis)],
    /// One for the source, and one for each round's output.
    cursors: Vec<Cursor<'a>>,
    block_offset: u64,
}

impl<'a> Tracer<'a> {
    pub fn new(first: &'a Diagnosis, rounds: &'a [(ChangeSet, Diagnosis)]) -> Self {
        let all = [first]
            .into_iter()
            .chain(rounds.iter().map(|(_, diagnosis)| diagnosis));
        let cursors = all.map(|diagnosis| diagnosis.decoded.cursor()).collect();
        Self {
            rounds,
            cursors,
            block_offset: first.decoded.block.offset,
        }
    }

    /// The offset that `at` came from, or the offsets of the repair that it lies within.
    pub fn source_of(&mut self, at: usize) -> Range<u64> {
        let mut range = at..at;
        for ((changes, _), cursor) in self.rounds.iter().zip(&mut self.cursors[1..]).rev() {
            let offsets = cursor.offsets(range);
            let index = |offset: u64| (offset - self.block_offset) as usize;
            range = changes.map_back(index(offsets.start)..index(offsets.end));
        }
        self.cursors[0].offsets(range)
    }
}

/// What later rounds make of a `line` of the source that has had its first.
pub fn finish_repairing(line: Vec<u8>, verdict: &Verdict, codes: Codes) -> Vec<u8> {
    // It is neither the start of the source nor its end.
    let block = Arc::new(Block {
        offset: 1,
        is_last: false,
        ..Block::whole(line)
    });
    let first = Diagnosis::new(
        Decoded::with_spans(&block, verdict, &[], Stage::Repaired),
        verdict,
    );
    let repaired = Repaired::new(
        &first,
        verdict,
        &Plan {
            codes,
            ..Plan::default()
        },
    );
    repaired.last(&first).decoded.text().into()
}

/// `text` with its mojibake undone, unless it has none.
pub fn repair_text(text: &str) -> Option<String> {
    let plan = Plan::default();
    let policy = Policy {
        codes: plan.codes,
        ..Policy::default()
    }
    .encoding(Encoding::UTF_8)
    .format(Format::Text);
    let block = Arc::new(Block::whole(text.into()));
    let verdict = Verdict::new(Arc::clone(&block), policy);
    let first = Diagnosis::new(Decoded::new(&block, &verdict), &verdict);
    let (_, last) = Repaired::new(&first, &verdict, &plan).rounds.pop()?;
    String::from_utf8(last.decoded.block.bytes().into()).ok()
}
