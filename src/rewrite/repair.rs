//! Streams a source through its repairs.

use std::io::{self, Seek, Write};
use std::ops::{ControlFlow, Range};

use std::sync::Arc;

use super::{Patch, Plan};
use crate::diagnose::{Cause, Code, Diagnosis, Severity, Verdict};
use crate::scan::{Checked, Collector, Detail, Finding, Placer, Position, Scan, survey_whole_file};

/// A record longer than this waits in a temporary file until it is known to be sound.
const RECORD_IN_MEMORY: usize = 4 << 20;
const EXAMPLES: u64 = 3;

/// Where the result goes.
pub enum Mode<'a> {
    Write(&'a mut (dyn Write + Send)),
    /// Sound records go to the first, and those that still have an error to the second.
    Sort(&'a mut (dyn Write + Send), &'a mut (dyn Write + Send)),
    /// Each changed line is shown, and nothing is written.
    Preview(&'a mut (dyn FnMut(Change) -> io::Result<()> + Send)),
}

pub struct Change<'a> {
    pub line: u64,
    pub before: &'a [u8],
    pub after: &'a [u8],
}

/// What a repair did.
#[derive(Clone, Debug, Default)]
pub struct Outcome {
    /// The first few findings of each code.
    pub(crate) examples: Vec<Finding>,
    pub(crate) repaired: [u64; Code::ALL.len()],
    pub(crate) remaining: [u64; Code::ALL.len()],
    pub(crate) rejected_records: u64,
    pub(crate) is_changed: bool,
}

impl Outcome {
    /// Whether the output differs from the input.
    pub fn is_changed(&self) -> bool {
        self.is_changed
    }

    /// How many places still have an error, because nothing or nothing sure could be done about them.
    pub fn remaining_errors(&self) -> u64 {
        self.remaining.iter().sum()
    }
}

pub fn repair(scan: Scan, plan: &Plan, mut mode: Mode) -> io::Result<Outcome> {
    let scan = survey_whole_file(scan, plan.codes)?;
    let verdict = Arc::clone(&scan.verdict);
    let mut outcome = Outcome::default();
    let mut examples = Vec::new();
    let mut collector = Collector::new(Detail::Examples([EXAMPLES; _])).without_patterns();
    let mut keep = |finding| {
        examples.push(finding);
        Ok(())
    };
    let mut sorter = Sorter {
        record: tempfile::spooled_tempfile(RECORD_IN_MEMORY),
        is_damaged: false,
    };
    let mut position = Position::default();
    if let Some(obstacle) = &verdict.obstacle {
        // What is not text passes through whole, whatever `--invalid` says.
        if let Mode::Write(out) | Mode::Sort(out, _) = mode {
            scan.run(
                |block, _| Arc::clone(block),
                |block| out.write_all(block.bytes()).map(ControlFlow::Continue),
            )?;
        }
        collector.note(obstacle.clone(), 0, &verdict);
        collector.finish(&mut keep)?;
        outcome.remaining[obstacle.code() as usize] = 1;
        return Ok(Outcome {
            examples,
            ..outcome
        });
    }
    let work = |block: &_, verdict: &Verdict| {
        let checked = Checked::new(block, verdict);
        (Patch::new(&checked.diagnosis, plan), checked)
    };
    scan.run(work, |(patch, checked)| {
        let diagnosis = &checked.diagnosis;
        let drafted = checked.diagnosis.drafted();
        collector.push(&checked, &verdict, &mut keep)?;
        outcome
            .repaired
            .iter_mut()
            .zip(patch.repaired)
            .for_each(|(total, more)| *total += more);
        outcome
            .remaining
            .iter_mut()
            .zip(patch.remaining)
            .for_each(|(total, more)| *total += more);
        outcome.is_changed = outcome.is_changed
            || !is_same(
                patch.pieces(drafted, 0..drafted.len()),
                diagnosis.decoded.block.bytes(),
            );
        match &mut mode {
            Mode::Write(out) => patch
                .pieces(drafted, 0..drafted.len())
                .try_for_each(|piece| out.write_all(piece))?,
            Mode::Sort(sound, damaged) => {
                outcome.rejected_records +=
                    sorter.sort(diagnosis, &patch, &verdict, [*sound, *damaged])?
            }
            Mode::Preview(show) => preview(
                diagnosis,
                &patch,
                Placer::new(&diagnosis.decoded, &verdict, position),
                verdict.line_end(),
                show,
            )?,
        }
        position.advance(checked.extent);
        Ok(ControlFlow::Continue(()))
    })?;
    collector.finish(&mut keep)?;
    examples.retain(|finding| {
        finding.severity() == Severity::Error
            || plan.codes.has(finding.code()) && !matches!(finding.cause, Cause::Compressed(_))
    });
    Ok(Outcome {
        examples,
        ..outcome
    })
}

fn is_same<'a>(mut pieces: impl Iterator<Item = &'a [u8]>, whole: &[u8]) -> bool {
    // An untouched block is its own only piece, and needs no comparing.
    pieces
        .try_fold(whole, |rest, piece| {
            if std::ptr::eq(piece, rest) {
                Some(&[][..])
            } else {
                rest.strip_prefix(piece)
            }
        })
        .is_some_and(<[u8]>::is_empty)
}

/// The ranges of the draft's lines, joined at the `quoted` breaks. No edit spans two.
fn records<'a>(
    diagnosis: &'a Diagnosis,
    patch: &'a Patch,
    quoted: Vec<usize>,
    line_end: u8,
) -> impl Iterator<Item = (Range<usize>, bool)> + use<'a> {
    let text = diagnosis.drafted();
    let mut start = 0;
    std::iter::from_fn(move || {
        let rest = text.get(start..).filter(|rest| !rest.is_empty())?;
        let ends = memchr::memchr_iter(line_end, rest).map(|length| start + length);
        let end = ends
            .filter(|at| quoted.binary_search(at).is_err())
            .map(|at| at + 1)
            .find(|&end| patch.boundary(end) == end);
        let next = end.unwrap_or(text.len());
        Some((std::mem::replace(&mut start, next)..next, end.is_some()))
    })
}

fn preview(
    diagnosis: &Diagnosis,
    patch: &Patch,
    mut placer: Placer,
    line_end: u8,
    show: &mut dyn FnMut(Change) -> io::Result<()>,
) -> io::Result<()> {
    let decoded = &diagnosis.decoded;
    let mut cursor = diagnosis.decoded.cursor();
    let mut shown_to = 0;
    for (range, _) in records(diagnosis, patch, Vec::new(), line_end) {
        let text = diagnosis.draft.origin_of(&range);
        let text = text.start.max(shown_to)..text.end;
        let before = decoded.source(cursor.offset(text.start)..cursor.offset(text.end));
        let after = patch.output(diagnosis.drafted(), range);
        if before != after {
            show(Change {
                line: placer.place(text.start).line,
                before,
                after: &after,
            })?;
        }
        shown_to = text.end;
    }
    Ok(())
}

/// Holds a record that a block leaves unfinished.
struct Sorter {
    record: tempfile::SpooledTempFile,
    is_damaged: bool,
}

impl Sorter {
    /// Writes each whole record to the first output or, if it is damaged, the second; and counts the damaged.
    fn sort(
        &mut self,
        diagnosis: &Diagnosis,
        patch: &Patch,
        verdict: &Verdict,
        outputs: [&mut (dyn Write + Send); 2],
    ) -> io::Result<u64> {
        let drafted = diagnosis.drafted();
        let is_last = diagnosis.decoded.block.is_last;
        let mut rejected = 0;
        let mut errors = patch.errors.iter().peekable();
        for (range, is_complete) in records(
            diagnosis,
            patch,
            verdict.quoted_breaks(drafted, diagnosis.decoded.block.offset == 0),
            verdict.line_end(),
        ) {
            while errors.next_if(|&&at| (at as usize) < range.end).is_some() {
                self.is_damaged = true;
            }
            if !is_complete && !is_last {
                return patch
                    .pieces(drafted, range)
                    .try_for_each(|piece| self.record.write_all(piece))
                    .map(|()| rejected);
            }
            let out = &mut *outputs[usize::from(self.is_damaged)];
            rejected += u64::from(std::mem::take(&mut self.is_damaged));
            if self.record.stream_position()? > 0 {
                let mut held = std::mem::replace(
                    &mut self.record,
                    tempfile::spooled_tempfile(RECORD_IN_MEMORY),
                );
                held.rewind()?;
                io::copy(&mut held, out)?;
            }
            patch
                .pieces(drafted, range)
                .try_for_each(|piece| out.write_all(piece))?;
        }
        Ok(rejected)
    }
}
