//! A fault's line as it is and as it would be, with every ticked repair made.

use std::ops::Range;

use super::document::PlacedFault;
use crate::decode::utf8;
use crate::diagnose::{Code, Fault, Repair, Verdict};
use crate::edit::ChangeSet;
use crate::format::Escapes;
use crate::layout::excerpt::{self, Mark};
use crate::layout::{Emphasis, Line, Tone};
use crate::rewrite::{Plan, finish_repairing};
use crate::text::{first_non_ascii, line_near};
use crate::unicode::normalize::Form;
use crate::unicode::{lookalike, notation};

/// How much of a line is kept on each side of the fault's start.
const REACH: usize = 300;
const MOST_CODE_POINTS: usize = 4;

/// It holds no block, so a screenful from all over a file stays small.
pub struct Preview {
    pub before: Side,
    pub after: Option<Side>,
}

pub struct Side {
    text: Vec<u8>,
    marks: Vec<Mark>,
    focus: usize,
    /// What tells the two sides apart, where they look the same.
    code_points: String,
}

impl Side {
    /// Of `marked`, the ASCII is as it should be, unless there is nothing else.
    fn new(written: &[u8], marked: Range<usize>, tone: Tone, escapes: Escapes) -> Self {
        let written =
            &written[..utf8::start_of(written, written.len().min(marked.start + 6 * REACH))];
        let changes = escapes.changes(written);
        let mut text = changes.apply(written);
        let marked = changes.map(marked);
        let start = marked.start.min(text.len());
        text.truncate(utf8::start_of(&text, text.len().min(start + REACH)));
        let marked = start.min(text.len())..marked.end.min(text.len());
        let is_all_ascii = text[marked.clone()].is_ascii();
        let mut marks = Vec::new();
        let mut at = marked.start;
        for run in text[marked.clone()].chunk_by(|a, b| a.is_ascii() == b.is_ascii()) {
            if is_all_ascii || !run.is_ascii() {
                marks.push(Mark {
                    range: at..at + run.len(),
                    tone: Some(tone),
                    emphasis: Emphasis::Underline,
                });
            }
            at += run.len();
        }
        let focus = marks
            .first()
            .map_or(marked.start, |first| first.range.start);
        Self {
            text,
            marks,
            focus,
            code_points: String::new(),
        }
    }

    pub fn line(&self, width: usize) -> Line {
        let code_points = Line::new(&self.code_points, Tone::Accent);
        let room = width.saturating_sub(code_points.width());
        excerpt::window(&self.text, self.focus, room, &self.marks)
            .clipped(room)
            .then(code_points)
    }
}

impl Preview {
    /// `near` is an offset in the fault. A region is long, so it is shown from the line of that.
    pub fn new(placed: &PlacedFault, near: u64, verdict: &Verdict, plan: &Plan) -> Self {
        let PlacedFault { block, fault, .. } = placed;
        let decoded = block.decoded();
        let text = decoded.text();
        let is_region = fault.kind.cause.code() == Code::WrongEncoding;
        let anchor = if is_region {
            decoded.place_of(near).max(fault.start())
        } else {
            fault.start()
        };
        let line = line_near(text, anchor, REACH);
        let mut shown = utf8::start_of(text, line.start)..utf8::start_of(text, line.end);
        if !is_region {
            // A fault that is the line's ending must show.
            shown.end = shown.end.max(fault.end());
        }
        let own = fault.start().max(shown.start)..fault.end().clamp(shown.start, shown.end);
        let within = own.start - shown.start..own.end.max(own.start) - shown.start;
        let tone = Tone::of_severity(fault.kind.cause.severity());
        let escapes = verdict.format.own_escapes();
        let mut before = Side::new(&text[shown.clone()], within.clone(), tone, escapes);
        if is_region {
            // As a reader of UTF-8 meets it.
            let raw = decoded.source(decoded.cursor().offsets(own.clone()));
            let line = [
                &text[shown.start..own.start],
                raw,
                &text[own.end.max(own.start)..shown.end],
            ]
            .concat();
            let start = within.start + first_non_ascii(raw).unwrap_or(raw.len());
            before = Side::new(&line, start..within.start + raw.len(), tone, escapes);
        }
        let mut after = fault.kind.repair.is_some().then(|| {
            let (repaired, changes) = repaired_line(placed, shown.clone(), verdict, plan);
            let mut marked = changes.map(within);
            if is_region && repaired.get(marked.clone()).is_some_and(<[u8]>::is_ascii) {
                marked.end = marked.start;
            }
            Side::new(&repaired, marked, Tone::Good, escapes)
        });
        let plain = |written: &[u8]| {
            String::from_utf8(escapes.unescape(written).unwrap_or(written.into())).ok()
        };
        if let Some(after) = &mut after
            && fault.range().len() <= REACH
            && let Some(old) = plain(&text[fault.range()])
            && let Some(new) = fault
                .kind
                .replacement()
                .and_then(|new| plain(new.as_bytes()))
            && looks_the_same(&old, &new)
        {
            before.code_points = telling_code_points(&old, &new);
            after.code_points = telling_code_points(&new, &old);
        }
        Self { before, after }
    }

    /// The two sides, under each other.
    pub fn lines(&self, tone: Tone, width: usize) -> Vec<Line> {
        let room = width.saturating_sub(2);
        let Some(after) = &self.after else {
            return vec![Line::new("> ", tone).then(self.before.line(room))];
        };
        vec![
            Line::new("- ", tone).then(self.before.line(room)),
            Line::new("+ ", Tone::Good).then(after.line(room)),
        ]
    }
}

/// What this fault's repair and the ticked ones make of `line`, and the first round's changes to that.
fn repaired_line(
    placed: &PlacedFault,
    line: Range<usize>,
    verdict: &Verdict,
    plan: &Plan,
) -> (Vec<u8>, ChangeSet) {
    let diagnosis = placed.block.diagnosis();
    let all = diagnosis.explained();
    let inside = all[all.partition_point(|fault| fault.start() < line.start)..].iter();
    let mut cursor = diagnosis.decoded.cursor();
    let mut is_ticked = |fault: &Fault| {
        *fault == placed.fault
            || plan.accepts(fault.kind.cause.code(), cursor.offset(fault.start()))
    };
    let is_nested = matches!(placed.fault.kind.repair, Some(Repair::Nested(_)));
    let mut changes = ChangeSet::default();
    let mut has_nested = false;
    for fault in inside.take_while(|fault| fault.start() <= line.end) {
        if fault.end() > line.end {
            continue;
        }
        let range = fault.start() - line.start..fault.end() - line.start;
        let holds_own = is_nested && fault.range() == placed.fault.range();
        match &fault.kind.repair {
            Some(Repair::Replace(new))
                if range.start >= changes.end() && (holds_own || is_ticked(fault)) =>
            {
                changes.replace(range, new.as_bytes());
            }
            Some(Repair::Nested(_)) => has_nested |= is_ticked(fault),
            _ => {}
        }
    }
    let mut repaired = changes.apply(&diagnosis.decoded.text()[line]);
    if has_nested {
        repaired = finish_repairing(
            repaired,
            verdict,
            plan.codes.with(placed.fault.kind.cause.code().into()),
        );
    }
    (repaired, changes)
}

fn looks_the_same(old: &str, new: &str) -> bool {
    let look = |text: &str| lookalike::skeleton(&Form::Nfkc.apply(text));
    !new.is_empty() && look(old) == look(new)
}

fn telling_code_points(text: &str, other: &str) -> String {
    let common = text
        .chars()
        .zip(other.chars())
        .take_while(|(a, b)| a == b)
        .count();
    let telling = text.chars().skip(common).take(MOST_CODE_POINTS);
    telling.fold(" ".into(), |all: String, c| {
        format!("{all} {}", notation(c))
    })
}
