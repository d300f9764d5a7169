//! Streams a source through its repairs.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::Arc;

use super::Plan;
use super::lengths::{Lengths, Measured, Rewritten};
use super::log::{self, Log};
use super::rounds::{ChangedLine, Repaired};
use super::sort::{self, Record, Sorter};
use crate::diagnose::{Code, Severity};
use crate::edit::ChangeSet;
use crate::scan::{
    Checked, Collector, Detail, Finding, Placer, Position, Scan, Turn, with_all_habits,
};
use crate::source::Block;

const EXAMPLES: u64 = 3;

/// Where the result goes.
pub enum Mode<'a> {
    Write(&'a mut (dyn Write + Send)),
    /// Sound records go to the first, and those that still have an error to the second.
    Sort(&'a mut (dyn Write + Send), &'a mut (dyn Write + Send)),
    /// Each block of the source is given with what it becomes.
    Blocks(&'a mut (dyn FnMut(&Block, &[u8]) -> io::Result<()> + Send)),
    /// Each changed line is shown, and nothing is written.
    Preview(&'a mut (dyn FnMut(ChangedLine) -> io::Result<()> + Send)),
}

impl Mode<'_> {
    fn flush(&mut self) -> io::Result<()> {
        match self {
            Self::Write(out) => out.flush(),
            Self::Sort(sound, damaged) => sound.flush().and(damaged.flush()),
            Self::Blocks(_) | Self::Preview(_) => Ok(()),
        }
    }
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

    /// How many places of the output have an error. If none has, a check of the output finds none.
    pub fn remaining_errors(&self) -> u64 {
        self.remaining.iter().sum()
    }

    /// How many faults were repaired.
    pub fn repairs(&self) -> u64 {
        self.repaired.iter().sum()
    }

    /// Takes in the counts of another source's outcome.
    pub(crate) fn merge(&mut self, other: &Self) {
        self.is_changed |= other.is_changed;
        for code in Code::ALL.map(|code| code as usize) {
            self.repaired[code] += other.repaired[code];
            self.remaining[code] += other.remaining[code];
        }
    }

    fn add(&mut self, done: &Done, finally: &ChangeSet) {
        self.is_changed |= done.repaired.is_changed() || !finally.is_empty();
        for code in Code::ALL.map(|code| code as usize) {
            self.repaired[code] += done.repaired.repaired[code];
            self.remaining[code] += done.remaining[code];
        }
    }
}

/// One block, as a worker hands it on.
struct Done {
    checked: Checked,
    repaired: Repaired,
    remaining: [u64; Code::ALL.len()],
    /// Only where they are sorted.
    records: Vec<Record>,
}

impl Rewritten for Done {
    fn source(&self) -> &Block {
        &self.checked.diagnosis.decoded.block
    }

    fn output(&self) -> &[u8] {
        self.repaired
            .last(&self.checked.diagnosis)
            .decoded
            .block
            .bytes()
    }
}

impl Done {
    fn new(turn: &Turn, plan: &Plan, is_sorted: bool) -> Self {
        let checked = Checked::new(turn);
        let first = &checked.diagnosis;
        let repaired = Repaired::new(first, turn.verdict, plan);
        let mut records = Vec::new();
        if is_sorted {
            records = sort::records(
                &repaired.last(first).decoded,
                &repaired.errors(first),
                repaired.verdict(turn.verdict),
            );
        }
        Self {
            remaining: repaired.remaining(first),
            checked,
            repaired,
            records,
        }
    }
}

/// The repair of a source of one block, made before it is known where that goes. Its records are not sorted.
pub struct Ahead(Measured<Done>);

impl Ahead {
    /// `None` if the source is longer, or is no text.
    pub fn of(scan: &Scan, plan: &Plan) -> Option<Self> {
        if scan.verdict.obstacle.is_some() {
            return None;
        }
        scan.work_at_once(|turn| Self(Measured::new(Done::new(turn, plan, false))))
    }
}

/// Repairs all of `scan`, which must look for the codes that `plan` needs.
pub fn repair(
    scan: Scan,
    ahead: Option<Ahead>,
    plan: &Plan,
    mode: Mode,
    log: Option<Log>,
) -> io::Result<Outcome> {
    let scan = with_all_habits(scan, plan.codes)?;
    let verdict = Arc::clone(&scan.verdict);
    let mut collector = Collector::new(Detail::Examples([EXAMPLES; _])).without_patterns();
    let Some(obstacle) = &verdict.obstacle else {
        return run(scan, ahead, plan, mode, log, collector);
    };
    // What is not text has no records and no lesser faults. It stays whole, unless the output must be UTF-8.
    collector.note(obstacle.clone(), 0, &verdict);
    collector.detail = Detail::COUNTS_ONLY;
    let mode = match mode {
        Mode::Sort(out, _) => Mode::Write(out),
        other => other,
    };
    let mut outcome = run(
        scan,
        None,
        &plan.clone().invalid(plan.invalid.for_unread_text()),
        mode,
        log,
        collector,
    )?;
    outcome.remaining = [0; _];
    outcome.remaining[obstacle.code() as usize] =
        u64::from(!verdict.policy.ignored.has(obstacle.code()));
    Ok(outcome)
}

fn run(
    scan: Scan,
    ahead: Option<Ahead>,
    plan: &Plan,
    mut mode: Mode,
    mut log: Option<Log>,
    mut collector: Collector,
) -> io::Result<Outcome> {
    let verdict = Arc::clone(&scan.verdict);
    let mut outcome = Outcome::default();
    let mut examples = Vec::new();
    let mut keep = |finding: Finding| {
        if finding.severity() == Severity::Error || plan.codes.has(finding.code()) {
            examples.push(finding);
        }
        Ok(ControlFlow::Continue(()))
    };
    let is_sorted = matches!(mode, Mode::Sort(..));
    let mut sorter = Sorter::default();
    let mut lengths = Lengths::new();
    let mut position = Position::default();
    let work = |turn: &Turn| Measured::new(Done::new(turn, plan, is_sorted));
    let done = ahead.filter(|_| !is_sorted).map(|Ahead(done)| done);
    scan.with_work_done(&work, done).run(|measured| {
        lengths.push(measured);
        while let Some((done, finally)) = lengths.pop() {
            let _ = collector.push(&done.checked, &verdict, &mut keep)?;
            outcome.add(&done, &finally);
            let first = &done.checked.diagnosis;
            match &mut mode {
                Mode::Write(out) => finally.write(done.output(), out)?,
                Mode::Sort(sound, damaged) => {
                    sorter.sort(done.output(), &finally, &done.records, [*sound, *damaged])?
                }
                Mode::Blocks(take) => take(done.source(), &finally.apply(done.output()))?,
                Mode::Preview(show) => {
                    let placer = Placer::new(&first.decoded, &verdict, position);
                    done.repaired.show_changes(
                        first,
                        &finally,
                        placer,
                        verdict.line_end(),
                        show,
                    )?;
                }
            }
            if let Some(log) = &mut log {
                log::tell(&done.repaired, first, &finally, &verdict, position, log)?;
            }
            if verdict.policy.is_live {
                mode.flush()?;
            }
            position.advance(done.checked.extent);
        }
        Ok(ControlFlow::Continue(()))
    })?;
    let _ = collector.finish(&mut keep)?;
    Ok(Outcome {
        examples,
        rejected_records: sorter.rejected,
        ..outcome
    })
}
