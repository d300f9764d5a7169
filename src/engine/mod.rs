//! The one door to checking, detecting and repairing. The command line, the inspector and the library all go through it.

mod chunks;
pub(crate) mod names;
mod simple;

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::Arc;

pub use chunks::Chunks;
pub use simple::{Options, check, detect, explain, fix, fix_str};

use crate::decode::Encoding;
use crate::diagnose::{Cause, Code, Codes, Policy, Verdict};
use crate::rewrite::{self, Ahead, Mode, Outcome, Plan};
use crate::scan::{
    BlockGroups, Checked, Collector, Counts, Detail, Finding, Flow, Groups, Part, Pass, RegionMap,
    Scan, Share, Span, Turn, Watcher,
};
use crate::source::{Compression, Input};

/// A source and how to read it. Each job reads it once, on all cores, in memory that does not grow with it.
///
/// ```
/// use std::ops::ControlFlow;
/// use mojiscope::{Engine, Field, Input, Policy};
///
/// let input = Input::from_bytes(r#"{"messages":[{"content":"ok"},{"content":"un cafÃ©"}]}"#).named("chat.json");
/// let mut first = None;
/// Engine::new(input, Policy::default()).check(|finding| {
///     first = Some(finding);
///     ControlFlow::Break(())
/// })?;
/// let finding = first.unwrap();
/// assert_eq!(finding.chain().unwrap().to_string(), "UTF-8 read as windows-1252");
/// assert!(matches!(finding.field(), Some(Field::Value(path)) if path.pointer() == "/messages/1/content"));
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Engine<'a> {
    input: Input<'a>,
    policy: Policy,
    watcher: Option<Watcher>,
}

impl<'a> Engine<'a> {
    /// Nothing is read until a job is run.
    pub fn new(input: Input<'a>, policy: Policy) -> Self {
        Self {
            input,
            policy,
            watcher: None,
        }
    }

    /// Tells `watcher` each offset that a long job reaches. If that fails, the job ends with its error.
    pub fn watched_by(self, watcher: impl FnMut(u64) -> io::Result<()> + Send + 'static) -> Self {
        Self {
            watcher: Some(Box::new(watcher)),
            ..self
        }
    }

    /// Gives `sink` each finding in order, until that breaks.
    pub fn check(self, mut sink: impl FnMut(Finding) -> ControlFlow<()> + Send) -> io::Result<()> {
        let mut collector = Collector::new(Detail::ALL).without_patterns();
        self.start_check()?
            .run(&mut collector, &mut Groups::default(), |finding| {
                Ok(sink(finding))
            })
    }

    /// Names the encoding of the source, and of each region if it mixes several.
    pub fn detect(self) -> io::Result<Detection> {
        let map = self.start_detection()?.run()?;
        let main = map.shares().into_iter().next();
        let (confidence, others) = main
            .as_ref()
            .map_or((1.0, Vec::new()), |main| main.confidence());
        Ok(Detection {
            encoding: main.map(|main| main.encoding),
            confidence,
            alternatives: others,
            regions: map.spans().to_vec(),
        })
    }

    /// Writes the source to `output` as UTF-8, with the repairs of `plan` made and nothing else touched.
    pub fn fix(self, plan: &Plan, output: impl Write + Send) -> io::Result<Outcome> {
        let mut output = io::BufWriter::with_capacity(128 << 10, output);
        let outcome = self.start_fix(plan)?.run(Mode::Write(&mut output))?;
        output.flush()?;
        Ok(outcome)
    }

    /// Reads the head, for a job that looks for these `codes`.
    fn scan_for(self, codes: Codes) -> io::Result<Scan<'a>> {
        let mut scan = Scan::open(
            self.input,
            Policy {
                codes,
                ..self.policy
            },
        )?;
        scan.watcher = self.watcher;
        Ok(scan)
    }

    /// Reads the head, for a job that reads the text and does not judge it.
    pub(crate) fn start_reading(self) -> io::Result<Scan<'a>> {
        self.scan_for(Codes::NONE)
    }

    /// Reads the head, for a job that judges the text in its own way.
    pub(crate) fn start_judging(self) -> io::Result<Scan<'a>> {
        let codes = self.policy.codes;
        self.scan_for(codes)
    }

    pub(crate) fn start_check(self) -> io::Result<Check<'a>> {
        Ok(Check(
            self.start_judging()?
                .with_work(&|turn| (Checked::new(turn), None)),
        ))
    }

    /// A check that also sorts the damage into groups.
    pub(crate) fn start_grouping(self, has_baseline: bool) -> io::Result<Check<'a>> {
        fn work<const IS_ITEMIZED: bool>(turn: &Turn) -> (Checked, Option<BlockGroups>) {
            let checked = Checked::new(turn);
            let groups = BlockGroups::new(&checked, turn.verdict, IS_ITEMIZED);
            (checked, Some(groups))
        }
        let scan = self.start_judging()?;
        Ok(Check(scan.with_work(if has_baseline {
            &work::<true>
        } else {
            &work::<false>
        })))
    }

    /// Counts the findings and names the encodings, in one pass.
    pub(crate) fn overview(self) -> io::Result<Overview> {
        let scan = self.start_judging()?;
        let verdict = Arc::clone(&scan.verdict);
        let mut collector = Collector::new(Detail::COUNTS_ONLY).without_patterns();
        let mut regions = RegionMap::default();
        for cause in causes_of_source(&verdict, scan.compression) {
            collector.note(cause, 0, &verdict);
        }
        if verdict.obstacle.is_none() {
            let work = |turn: &Turn| {
                let checked = Checked::new(turn);
                (
                    RegionMap::parts(turn.block, &checked.diagnosis.decoded.regions),
                    checked,
                )
            };
            scan.run(work, |(parts, checked)| {
                regions.add(parts);
                regions.forget_spans();
                collector.push(&checked, &verdict, &mut |_| Ok(ControlFlow::Continue(())))
            })?;
        }
        Ok(Overview {
            counts: collector.counts,
            shares: regions.shares(),
            obstacle: verdict.obstacle.clone(),
        })
    }

    pub(crate) fn start_detection(self) -> io::Result<Detecting<'a>> {
        fn parts(turn: &Turn) -> Vec<Part> {
            RegionMap::parts(turn.block, &turn.regions())
        }
        Ok(Detecting(self.start_reading()?.with_work(&parts)))
    }

    pub(crate) fn start_fix<'p>(self, plan: &'p Plan) -> io::Result<Fix<'a, 'p>> {
        Ok(Fix {
            scan: self.scan_for(plan.codes_to_find())?,
            ahead: None,
            plan,
        })
    }
}

/// A source in brief.
pub(crate) struct Overview {
    pub counts: Counts,
    pub shares: Vec<Share>,
    pub obstacle: Option<Cause>,
}

/// The findings that are about all of a source. If it is not text, it has no others.
pub(crate) fn causes_of_source(verdict: &Verdict, compression: Option<Compression>) -> Vec<Cause> {
    let mut causes = Vec::from_iter(compression.map(Cause::Compressed));
    causes.extend(verdict.obstacle.clone());
    causes.retain(|cause| !verdict.policy.ignored.has(cause.code()));
    causes.sort_by_key(Cause::code);
    causes
}

/// A check whose verdict is known.
pub(crate) struct Check<'a>(Pass<'a, 'static, (Checked, Option<BlockGroups>)>);

impl Check<'_> {
    pub fn verdict(&self) -> &Arc<Verdict> {
        &self.0.scan.verdict
    }

    pub fn run(
        self,
        collector: &mut Collector,
        groups: &mut Groups,
        mut sink: impl FnMut(Finding) -> Flow + Send,
    ) -> io::Result<()> {
        let verdict = Arc::clone(self.verdict());
        let scan = &self.0.scan;
        if let Some(format) = scan.compression {
            collector.note(Cause::Compressed(format), 0, &verdict);
        }
        // What is not text is one finding, unless only its malformed sequences are asked for.
        let codes = verdict.policy.codes;
        let outcome = match &verdict.obstacle {
            Some(obstacle) if codes.has(obstacle.code()) || !codes.has(Code::Malformed) => {
                collector.note(
                    obstacle.clone(),
                    scan.size.unwrap_or(verdict.head().end()),
                    &verdict,
                );
                Ok(())
            }
            _ => self.0.run(|(checked, block)| {
                let flow = collector.push(&checked, &verdict, &mut sink);
                if let Some(block) = block {
                    groups.add(block, &verdict, |index| collector.has_left_out(index));
                }
                flow
            }),
        };
        // What was read of a broken archive is reported before its error.
        collector.finish(&mut sink).and(outcome)
    }
}

/// A detection whose verdict is known.
pub(crate) struct Detecting<'a>(Pass<'a, 'static, Vec<Part>>);

impl<'a> Detecting<'a> {
    pub fn scan(&self) -> &Scan<'a> {
        &self.0.scan
    }

    pub fn run(self) -> io::Result<RegionMap> {
        let mut map = RegionMap::default();
        if self.scan().verdict.obstacle.is_none() {
            self.0.run(|parts| {
                map.add(parts);
                Ok(ControlFlow::Continue(()))
            })?;
            map.close();
        }
        Ok(map)
    }
}

/// A repair whose verdict is known.
pub(crate) struct Fix<'a, 'p> {
    pub scan: Scan<'a>,
    ahead: Option<Ahead>,
    plan: &'p Plan,
}

impl Fix<'_, '_> {
    /// Does now all that it can before it writes, so that many small sources can be repaired side by side.
    pub fn worked_ahead(self) -> Self {
        Self {
            ahead: Ahead::of(&self.scan, self.plan),
            ..self
        }
    }

    /// Whether all of its source is what `input` holds.
    pub fn is_of(&self, input: &mut Input) -> io::Result<bool> {
        let head = self.scan.verdict.head();
        Ok(head.is_last && input.peek(head.bytes().len() + 1)? == head.bytes())
    }

    pub fn run(self, mode: Mode) -> io::Result<Outcome> {
        self.run_logged(mode, None)
    }

    pub fn run_logged(self, mode: Mode, log: Option<rewrite::Log>) -> io::Result<Outcome> {
        rewrite::repair(self.scan, self.ahead, self.plan, mode, log)
    }
}

/// What [`detect`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Detection {
    /// The encoding of most of the input; `None` if it is not text that can be read.
    pub encoding: Option<Encoding>,
    /// The chance that this is right, from 0 to 1.
    pub confidence: f32,
    /// The runners-up, with their chances.
    pub alternatives: Vec<(Encoding, f32)>,
    /// The input, cut where its encoding changes; at most 100,000 regions.
    pub regions: Vec<Span>,
}

#[cfg(test)]
mod tests;
