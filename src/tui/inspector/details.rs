//! What is said about the sequence under the cursor: what it is, what is wrong with it, and how to undo that.

use ratatui::layout::Rect;

use super::Inspector;
use super::document::{Document, PlacedFault};
use super::preview::Preview;
use crate::decode::{Encoding, LONGEST_SEQUENCE, Sequence, sequences};
use crate::diagnose::Cause;
use crate::explain::Damage;
use crate::layout::figures::{count, grouped};
use crate::layout::{Line, Tone, card, chars, explanation};
use crate::scan::Stats;
use crate::tui::Request;
use crate::tui::help::Help;

/// A larger selection is counted on request, in the background.
const MOST_COUNTED: u64 = 64 << 10;
/// From this height on there is room for every property, and for a gap between sections.
const TALL: u16 = 12;
const CURES_IN_THE_DOCK: usize = 2;

/// Where the cursor is.
pub fn title(inspector: &Inspector) -> Line {
    let document = inspector.document();
    let offset = inspector.cursor;
    let place = document.place(offset).map(|place| {
        format!(
            " · line {}, column {}",
            grouped(place.line),
            grouped(place.column)
        )
    });
    let field = document.field(offset).map(|field| format!(" · {field}"));
    let position = Line::new(format!("offset {}", grouped(offset)), Tone::Strong)
        .with(format!(" ({offset:#x})"), Tone::Faint);
    position
        .with(place.unwrap_or_default(), Tone::Plain)
        .with(field.unwrap_or_default(), Tone::Plain)
}

/// The details, the most important first.
pub fn lines(inspector: &Inspector, area: Rect) -> Vec<Line> {
    let width = usize::from(area.width);
    let (found, is_assumed) = inspector
        .reader()
        .read(inspector.cursor..inspector.cursor + 1);
    let Some(sequence) = found.first() else {
        return vec![Line::new(
            if inspector.opened.store.is_arriving() {
                "Waiting for the first byte."
            } else {
                "There are no bytes to show."
            },
            Tone::Faint,
        )];
    };
    let grapheme = card::grapheme_line(
        &inspector.reader().grapheme_at(inspector.cursor),
        sequence.offset,
    );
    let assumed = is_assumed.then(|| {
        Line::new(
            "No sure boundary is near, so where this character starts is assumed.",
            Tone::Warning,
        )
    });
    let about_place = selection(inspector)
        .into_iter()
        .chain(assumed)
        .flat_map(|line| line.wrapped(width, 2));
    let findings = findings(inspector, sequence, width);
    let forms = sequence
        .char()
        .map(|c| card::forms(c, sequence.encoding, width));
    let grapheme = grapheme
        .into_iter()
        .flat_map(|line| line.wrapped(width, 3))
        .collect();
    let mut headline = card::headline(sequence, width);
    if sequence.malformation().is_some()
        && !findings.is_empty()
        && inspector.reader().verdict.obstacle.is_none()
    {
        // The finding has said the same.
        headline.clear();
    }
    let sections = [
        about_place.collect(),
        findings,
        [headline, card::diagram(sequence, width)].concat(),
        grapheme,
    ];
    if area.height >= TALL {
        let facts = sequence
            .char()
            .into_iter()
            .flat_map(card::facts)
            .flat_map(|(label, value)| card::labelled(label, Line::plain(value), width));
        let cures = explanation::cures(damage_here(inspector), CURES_IN_THE_DOCK, width);
        return explanation::joined(sections.into_iter().chain([cures, facts.collect()]));
    }
    sections.concat().into_iter().chain(forms).collect()
}

fn selection(inspector: &Inspector) -> Option<Line> {
    let range = inspector.selection()?;
    let start = Line::new("selected ", Tone::Accent)
        .with(count(range.end - range.start, "byte"), Tone::Plain);
    if range.end - range.start > MOST_COUNTED {
        return Some(start.with("; press s to count what is in them", Tone::Faint));
    }
    let census = Stats::of_text(
        &crate::decode::text_of(&inspector.reader().sequences(range)),
        b'\n',
    )
    .census();
    let counts = [
        (census.code_points, "code point"),
        (census.utf16_units, "UTF-16 unit"),
        (census.graphemes, "grapheme"),
    ];
    Some(counts.into_iter().fold(start, |line, (number, noun)| {
        line.with(format!(", {}", count(number, noun)), Tone::Plain)
    }))
}

/// The faults under the cursor. The narrowest says the most about this spot, so it comes first, after the one just visited.
pub fn faults_here(inspector: &Inspector) -> Vec<PlacedFault> {
    let document = inspector.document();
    if document.reader.verdict.obstacle.is_some() {
        return document.faults_of_source();
    }
    let mut faults = document.faults_in(inspector.current());
    if inspector.cursor == 0 {
        faults.extend(document.faults_of_source());
    }
    faults.sort_by_key(|placed| {
        (
            Some(placed.key()) != inspector.visited,
            placed.is_of_source(),
            placed.offsets.end - placed.offsets.start,
        )
    });
    faults.dedup_by_key(|placed| placed.key());
    faults
}

fn damage_here(inspector: &Inspector) -> Vec<Damage> {
    faults_here(inspector)
        .iter()
        .filter_map(|placed| Damage::of_cause(&placed.fault.kind.cause))
        .collect()
}

fn findings(inspector: &Inspector, sequence: &Sequence, width: usize) -> Vec<Line> {
    let document = inspector.document();
    let mut lines = Vec::new();
    for (index, placed) in faults_here(inspector).iter().enumerate() {
        let cause = &placed.fault.kind.cause;
        lines.extend(
            numbered(document.number_of(placed), document)
                .then(heading(cause))
                .wrapped(width, 2),
        );
        if index == 0 && !placed.is_of_source() {
            let preview = Preview::new(
                placed,
                sequence.offset,
                &document.reader.verdict,
                &inspector.work.choices.plan,
            );
            lines.extend(preview.lines(Tone::of_severity(cause.severity()), width));
            lines.extend(
                explain(inspector, placed, sequence)
                    .into_iter()
                    .flat_map(|line| line.wrapped(width, 2)),
            );
        }
    }
    lines
}

/// `2 of 7`, with a gap after it.
pub fn numbered(number: Option<u64>, document: &Document) -> Line {
    let Some(number) = number else {
        return Line::default();
    };
    let total = grouped(document.counts().total().max(number));
    let more = if document.is_scanning() { "+" } else { "" };
    Line::new(
        format!("{} of {total}{more}  ", grouped(number)),
        Tone::Strong,
    )
}

pub fn heading(cause: &Cause) -> Line {
    Line::new(
        format!("{}[{}]", cause.severity().name(), cause.code()),
        Tone::of_severity(cause.severity()),
    )
    .with(format!(" {cause}"), Tone::Plain)
}

fn explain(
    inspector: &Inspector,
    PlacedFault { block, fault, .. }: &PlacedFault,
    sequence: &Sequence,
) -> Vec<Line> {
    let note = |label: &str| Line::new(format!("{label} "), Tone::Faint);

    let at = block.decoded().place_of(sequence.offset);
    let mut lines = Vec::new();
    match &fault.kind.cause {
        Cause::Malformed(_) => {
            return vec![
                note("A decoder writes")
                    .with(
                        count(sequence.replacements() as u64, "replacement character"),
                        Tone::Plain,
                    )
                    .with(" for it; c changes it, e tries encodings.", Tone::Faint),
            ];
        }
        Cause::WrongEncoding(_) | Cause::Undecided(..) | Cause::Unknown(_) | Cause::Bound(..) => {
            let bytes = inspector
                .reader()
                .pages
                .read(sequence.offset..sequence.offset + LONGEST_SEQUENCE as u64);
            let as_utf8 = sequences(&bytes, Encoding::UTF_8)
                .next()
                .and_then(|first| first.explanation());
            lines
                .extend(as_utf8.map(|explanation| note("as UTF-8").with(explanation, Tone::Plain)));
        }
        Cause::Mojibake { chain, .. } => {
            let garbled = &block.decoded().text()[fault.start()..at.max(fault.start())];
            let repaired = fault.kind.replacement().unwrap_or_default();
            // The character being shown is the first whose garbled form reaches past the cursor.
            let mut length = 0;
            let reaches = |c: &char| {
                length += chain
                    .garble(&c.to_string())
                    .map_or(c.len_utf8(), |garbled| garbled.len());
                length > garbled.len() && !c.is_ascii()
            };
            lines.extend(
                repaired
                    .chars()
                    .take(4096)
                    .find(reaches)
                    .into_iter()
                    .flat_map(|c| card::garbling(*chain, &c.to_string())),
            );
        }
        _ => {}
    }
    let is_undecided = matches!(
        fault.kind.cause,
        Cause::Undecided(..) | Cause::Unknown(_) | Cause::ProbableMojibake { .. }
    );
    if is_undecided {
        lines.push(note("Press e to see the readings and choose one."));
    } else if fault.kind.repair.is_none() {
        lines.push(note(
            "No repair is sure. If you know what belongs here, press c.",
        ));
    }
    lines
}

/// The page with everything about the sequence and its grapheme.
pub fn full(inspector: &Inspector) -> Option<Request> {
    let sequence = inspector.reader().sequence_at(inspector.cursor)?;
    let findings = findings(inspector, &sequence, 1000);
    let damage = damage_here(inspector);
    let parts = inspector.reader().grapheme_at(inspector.cursor);
    Some(Help::open(title(inspector).to_string(), move |width| {
        let grapheme = card::grapheme_line(&parts, sequence.offset).map(|line| {
            [line]
                .into_iter()
                .chain(parts.iter().take(64).map(|part| chars::row(part, false)))
        });
        let findings = findings
            .iter()
            .flat_map(|line| line.clone().wrapped(width, 2))
            .collect();
        explanation::joined([
            findings,
            explanation::cures(damage.clone(), usize::MAX, width),
            card::card(&sequence, width),
            grapheme.into_iter().flatten().collect(),
        ])
    }))
}
