//! What is said about the sequence under the cursor: what it is, what is wrong with it, and how to undo that.

use super::Inspector;
use super::document::PlacedFault;
use crate::decode::{Encoding, LONGEST_SEQUENCE, Sequence, sequences};
use crate::diagnose::{Cause, Repair};
use crate::layout::figures::{count, grouped};
use crate::layout::{Line, Tone, card, chars, report};
use crate::scan::{Stats, preview};
use crate::tui::Request;
use crate::tui::help::Help;

/// A larger selection is counted on request, in the background.
const MOST_COUNTED: u64 = 64 << 10;

/// Where the cursor is.
pub fn title(inspector: &Inspector) -> Line {
    let document = &inspector.document;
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

/// The details, the most important first. With `is_tall` there is room for every property too.
pub fn lines(inspector: &Inspector, width: usize, is_tall: bool) -> Vec<Line> {
    let (found, is_assumed) = inspector
        .reader()
        .read(inspector.cursor..inspector.cursor + 1);
    let Some(sequence) = found.first() else {
        return vec![Line::new(
            if inspector.subject.store.is_arriving() {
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
    let sections = [
        [
            card::headline(sequence, width),
            card::diagram(sequence, width),
        ]
        .concat(),
        about_place.collect(),
        findings,
        grapheme,
    ];
    if is_tall {
        let facts = sequence
            .char()
            .into_iter()
            .flat_map(card::facts)
            .flat_map(|(label, value)| card::labelled(label, Line::plain(value), width));
        return sections
            .into_iter()
            .chain([facts.collect()])
            .filter(|lines| !lines.is_empty())
            .collect::<Vec<_>>()
            .join(&Line::default());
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

fn findings(inspector: &Inspector, sequence: &Sequence, width: usize) -> Vec<Line> {
    let mut faults = inspector.document.faults_in(sequence.range());
    // The narrowest says the most about this spot.
    faults.sort_by_key(|placed| placed.offsets.end - placed.offsets.start);
    let notes = faults
        .iter()
        .flat_map(|placed| explain(inspector, placed, sequence));
    let obstacle = inspector.reader().verdict.obstacle.as_ref().map(heading);
    obstacle
        .into_iter()
        .chain(notes)
        .flat_map(|line| line.wrapped(width, 2))
        .collect()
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
    let diagnosis = block.diagnosis();
    let at = block.decoded().place_of(sequence.offset);
    let mut lines = vec![heading(&fault.cause)];
    match &fault.cause {
        // The headline has said it all.
        Cause::Malformed(_) => {
            return vec![
                note("A decoder writes")
                    .with(
                        count(sequence.replacements() as u64, "replacement character"),
                        Tone::Plain,
                    )
                    .with(" for it; e tries other encodings.", Tone::Faint),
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
            let garbled = &block.decoded().text()[fault.range.start..at.max(fault.range.start)];
            let repaired = fault.replacement().unwrap_or_default();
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
    let repair = match &fault.repair {
        Some(Repair::Transcode) => Some(Line::plain("write it as UTF-8")),
        _ => preview(diagnosis, fault).map(|repair| report::repair(&repair)),
    };
    let undecided = matches!(
        fault.cause,
        Cause::Undecided(..) | Cause::Unknown(_) | Cause::ProbableMojibake { .. }
    )
    .then(|| note("Press e to see the readings and choose one."));
    lines
        .into_iter()
        .chain(repair.map(|repair| {
            note("repair")
                .then(repair)
                .with("  (r reviews and writes)", Tone::Faint)
        }))
        .chain(undecided)
        .collect()
}

/// The page with everything about the sequence and its grapheme.
pub fn full(inspector: &Inspector) -> Option<Request> {
    let sequence = inspector.reader().sequence_at(inspector.cursor)?;
    let findings = findings(inspector, &sequence, usize::MAX);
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
        let sections: [Vec<Line>; 3] = [
            findings,
            card::card(&sequence, width),
            grapheme.into_iter().flatten().collect(),
        ];
        sections
            .into_iter()
            .filter(|lines| !lines.is_empty())
            .collect::<Vec<_>>()
            .join(&Line::default())
    }))
}
