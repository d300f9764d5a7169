//! What `fix` says: the lines that it would change, and what it has changed and left.

use crate::cli::check::{advice, heading};
use crate::cli::origin::Origin;
use crate::diagnose::{Cause, Code};
use crate::layout::figures::count;
use crate::layout::{Line, Tone, excerpt};
use crate::rewrite::{ChangedLine, Invalid, Outcome, Plan};

use super::Arguments;

pub fn hunk(change: &ChangedLine) -> Vec<Line> {
    let ending = |text: &[u8]| {
        text.len()
            - text
                .iter()
                .rev()
                .take_while(|byte| b"\r\n".contains(byte))
                .count()
    };
    // A line's ending shows only where it is what changed.
    let shows_ending =
        change.before[ending(change.before)..] != change.after[ending(change.after)..];
    let side = |sign, tone, text: &[u8]| {
        Line::new(sign, tone).then(excerpt::text(
            &text[..if shows_ending {
                text.len()
            } else {
                ending(text)
            }],
        ))
    };
    vec![
        Line::new(format!("@@ line {} @@", change.line), Tone::Faint),
        side("-", Tone::Error, change.before),
        side("+", Tone::Good, change.after),
    ]
}

/// What changed and what remains.
pub fn report(
    outcome: &Outcome,
    origin: &Origin,
    arguments: &Arguments,
    plan: &Plan,
    notes: Vec<String>,
) -> Vec<Line> {
    let mut lines = Vec::new();
    for finding in &outcome.examples {
        let has_repair = finding.repair.is_some() && plan.codes.has(finding.code());
        let is_replaced = finding.code() == Code::Malformed && arguments.invalid != Invalid::Keep;
        let is_in_reach = plan.reaches(finding.field())
            || finding.places() > 1
            || finding.code() == Code::WrongEncoding;
        let is_repaired = (has_repair || is_replaced)
            && is_in_reach
            && outcome.repaired[finding.code() as usize] > 0;
        let label = match is_repaired {
            true => Line::new(
                if arguments.diff {
                    "would fix "
                } else {
                    "fixed "
                },
                Tone::Good,
            ),
            false => Line::new("left  ", Tone::Error),
        };
        lines.push(label.then(heading(finding, origin)));
        if matches!(
            finding.cause,
            Cause::Undecided(..)
                | Cause::Unknown(_)
                | Cause::Bound(..)
                | Cause::ProbableMojibake { .. }
        ) {
            let choices = advice(finding, origin, &arguments.reading);
            lines.extend(choices.into_iter().map(|(_, choice)| choice.indented(6)));
        }
    }
    let mut parts = totals(outcome, arguments);
    parts.extend(notes);
    // Bytes given on the command line have no line ending of their own to leave the prompt on a fresh line.
    let gap = matches!(origin, Origin::Text(_) | Origin::Hex(_))
        && !arguments.diff
        && std::io::IsTerminal::is_terminal(&std::io::stdout());
    gap.then(Line::default)
        .into_iter()
        .chain(lines)
        .chain([Line::new(format!("{}: ", origin.name()), Tone::Strong)
            .with(parts.join("; "), Tone::Plain)])
        .collect()
}

pub fn totals(outcome: &Outcome, arguments: &Arguments) -> Vec<String> {
    let list = |counts: &[u64]| {
        let present = Code::ALL
            .iter()
            .zip(counts)
            .filter(|(_, number)| **number > 0);
        present
            .map(|(&code, &number)| {
                let unit = if code == Code::WrongEncoding {
                    "region"
                } else {
                    "place"
                };
                format!("{code} in {}", count(number, unit))
            })
            .collect::<Vec<_>>()
            .join(", ")
    };
    let mut parts = vec![match (list(&outcome.repaired), outcome.is_changed) {
        (_, false) if outcome.rejected_records > 0 => "nothing repaired".into(),
        (_, false) => "nothing changed".into(),
        (list, true) if list.is_empty() => "written as UTF-8".into(),
        (list, true) => format!(
            "{} {list}",
            if arguments.diff {
                "would repair"
            } else {
                "repaired"
            }
        ),
    }];
    parts.extend(
        (outcome.remaining_errors() > 0).then(|| format!("still {}", list(&outcome.remaining))),
    );
    parts
}
