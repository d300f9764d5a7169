//! An explanation as lines: each layer under the step that leads to it, and then the cures.

use super::figures::count;
use super::{Line, Tone};
use crate::decode::Encoding;
use crate::explain::{Cure, Damage, Explanation, Layer, Peel, Snippet};
use crate::unicode::escape::hex;
use crate::unicode::normalize::Form;
use crate::wrapper::Content;

const INDENT: usize = 2;
/// No row shows more than this of a layer.
const SHOWN: usize = 1024;

/// One row for what a layer holds.
pub fn content(content: &Content, tone: Tone, width: usize) -> Line {
    match content {
        Content::Text(text) => {
            Line::new(&text[..text.floor_char_boundary(SHOWN)], tone).clipped(width)
        }
        Content::Bytes(bytes) => {
            let start = &bytes[..bytes.len().min(SHOWN)];
            if 3 * bytes.len() <= width + 1 {
                return Line::new(hex(start), Tone::Continuation);
            }
            let total = format!(" … {}", count(bytes.len() as u64, "byte"));
            let fitting = (width.saturating_sub(total.chars().count()) + 1) / 3;
            Line::new(hex(&start[..fitting.min(start.len())]), Tone::Continuation)
                .with(total, Tone::Faint)
        }
    }
}

fn step(layer: &Layer, width: usize) -> Vec<Line> {
    let tone = match layer.peel {
        Peel::Unwrap(_) | Peel::Quote => Tone::Plain,
        _ if layer.damage().is_none() => Tone::Plain,
        _ => Tone::Warning,
    };
    Line::new("↓ ", Tone::Faint)
        .with(layer.peel.to_string(), tone)
        .indented(INDENT)
        .wrapped(width, INDENT + 2)
}

/// The rows from the string down to its text. A row that shows a layer comes with it.
pub fn ladder(explanation: &Explanation, width: usize) -> Vec<(Line, Option<&Content>)> {
    let mut rows = Vec::new();
    if explanation.error.is_none() {
        rows.push((
            content(&explanation.given, Tone::Plain, width),
            Some(&explanation.given),
        ));
    }
    for (index, layer) in explanation.layers.iter().enumerate() {
        if layer.peel != Peel::Quote {
            rows.extend(step(layer, width).into_iter().map(|line| (line, None)));
        }
        let tone = if index + 1 == explanation.layers.len() {
            Tone::Good
        } else {
            Tone::Plain
        };
        rows.push((content(&layer.content, tone, width), Some(&layer.content)));
    }
    rows
}

/// What it all comes to, in a sentence.
pub fn verdict(explanation: &Explanation) -> String {
    if let Some(error) = &explanation.error {
        return error.meaning();
    }
    let is_damaged = explanation.layers.iter().any(|layer| {
        !matches!(
            layer.peel,
            Peel::Unwrap(_) | Peel::Declared(_) | Peel::Decode(Encoding::UTF_8)
        )
    });
    let sentence = match explanation.innermost() {
        Content::Bytes(_) => "These bytes are no text in any encoding that mojiscope knows.",
        _ if !explanation.remaining.is_empty() && explanation.layers.is_empty() => {
            "Nothing here can be undone, but:"
        }
        _ if !explanation.remaining.is_empty() => "That is all that can be undone, but:",
        Content::Text(text) if Form::Nfc.apply(text) != *text => {
            "The text is sound, but not composed (NFC), so it may not match one that looks the same."
        }
        _ if explanation.layers.is_empty() => "This is plain text, with nothing to undo.",
        _ if !explanation.alternatives.is_empty() => {
            "That is the likeliest account, but not the only one."
        }
        _ if is_damaged => return String::new(),
        _ => "The text is healthy. It is only written in another notation.",
    };
    sentence.into()
}

/// The verdict, what is still wrong, and the other accounts.
pub fn remarks(explanation: &Explanation, width: usize) -> Vec<Line> {
    let verdict = verdict(explanation);
    let mut lines = if verdict.is_empty() {
        Vec::new()
    } else {
        Line::new(verdict, Tone::Strong).wrapped(width, 0)
    };
    for cause in &explanation.remaining {
        lines.extend(
            Line::new("● ", Tone::of_severity(cause.severity()))
                .with(cause.to_string(), Tone::Plain)
                .indented(INDENT)
                .wrapped(width, INDENT + 2),
        );
    }
    for other in &explanation.alternatives {
        let Some(last) = other.last() else { continue };
        let shared = other
            .iter()
            .zip(&explanation.layers)
            .take_while(|(a, b)| a.peel == b.peel)
            .count();
        let steps: Vec<String> = other[shared.min(other.len() - 1)..]
            .iter()
            .map(|layer| layer.peel.to_string())
            .collect();
        let line = Line::new("or ", Tone::Faint)
            .then(content(&last.content, Tone::Good, width / 2))
            .with(format!("  {}", steps.join("; ")), Tone::Plain);
        lines.extend(line.indented(INDENT).wrapped(width, INDENT + 3));
    }
    lines
}

fn cure(cure: &Cure, width: usize) -> Vec<Line> {
    Line::new(format!("{}: ", cure.culprit), Tone::Accent)
        .with(&cure.remedy, Tone::Plain)
        .indented(INDENT)
        .wrapped(width, 2 * INDENT)
}

/// The first `most` culprits of each kind of damage, under its name. None is told twice.
pub fn cures(damage: impl IntoIterator<Item = Damage>, most: usize, width: usize) -> Vec<Line> {
    let mut lines = Vec::new();
    let mut told: Vec<&Cure> = Vec::new();
    for kind in damage {
        let new: Vec<&Cure> = kind
            .cures()
            .take(most)
            .filter(|cure| !told.contains(cure))
            .collect();
        if !new.is_empty() {
            lines.extend(
                Line::new(format!("Usual causes of {kind}"), Tone::Strong).wrapped(width, 0),
            );
            lines.extend(new.iter().flat_map(|one| cure(one, width)));
            told.extend(new);
        }
    }
    lines
}

/// Each stays on one line, so that it can be copied.
pub fn snippets(snippets: &[Snippet]) -> Vec<Line> {
    let line = |snippet: &Snippet| {
        Line::new(snippet.language.name(), Tone::Accent)
            .padded(12)
            .with(&snippet.line, Tone::Plain)
            .indented(INDENT)
    };
    let heading = (!snippets.is_empty()).then(|| Line::new("To undo it", Tone::Strong));
    heading
        .into_iter()
        .chain(snippets.iter().map(line))
        .collect()
}

/// The sections that have any lines, with a gap between them.
pub fn joined(sections: impl IntoIterator<Item = Vec<Line>>) -> Vec<Line> {
    sections
        .into_iter()
        .filter(|lines| !lines.is_empty())
        .collect::<Vec<_>>()
        .join(&Line::default())
}
