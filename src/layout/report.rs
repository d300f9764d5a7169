//! The reports that a command and the inspector both show: counts, statistics and readings.

use super::figures::{bar, count, grouped, percent};
use super::{Glyph, Line, Tone, excerpt};
use crate::decode::Encoding;
use crate::diagnose::{Cause, Severity};
use crate::scan::{Counts, Share, Stats};
use crate::text::Ending;
use crate::text::{first_non_ascii, line_near};
use crate::unicode::{names, notation};

const BAR_WIDTH: usize = 20;

/// `2 errors, 1 warning`, or nothing if there are none.
pub fn severities(counts: &Counts) -> Line {
    let present = [Severity::Error, Severity::Warning, Severity::Note]
        .into_iter()
        .filter(|&severity| counts.at(severity) > 0);
    let parts = present.map(|severity| {
        Line::new(
            count(counts.at(severity), severity.name()),
            Tone::of_severity(severity),
        )
    });
    parts
        .reduce(|line, part| line.with(", ", Tone::Plain).then(part))
        .unwrap_or_default()
}

/// `UTF-8, 2 regions of windows-1252`.
pub fn encodings(shares: &[Share]) -> String {
    let shown = |(index, share): (usize, &Share)| match share.encoding {
        encoding if index == 0 => encoding.to_string(),
        encoding => format!("{} of {encoding}", count(share.regions, "region")),
    };
    shares
        .iter()
        .enumerate()
        .map(shown)
        .collect::<Vec<_>>()
        .join(", ")
}

/// `UTF-8 + windows-1252`.
pub fn encodings_in_brief(shares: &[Share]) -> String {
    let names: Vec<&str> = shares.iter().map(|share| share.encoding.name()).collect();
    names.join(" + ")
}

/// In a word or two, why a source is not read as text.
pub fn obstacle(cause: &Cause) -> String {
    match cause {
        Cause::Undecided(best, ..) => format!("{best}?"),
        Cause::MisreadWide(wide) => format!("misread {wide}"),
        _ => "binary".into(),
    }
}

/// The part of `sample` from its first non-ASCII word on, as `encoding` reads it.
pub fn preview(sample: &[u8], encoding: Encoding) -> String {
    let text = encoding.decode(sample);
    let at = first_non_ascii(&text).unwrap_or(0);
    let start = (line_near(&text, at, 24).start..at)
        .find(|&index| index == 0 || !text[index - 1].is_ascii_alphanumeric())
        .unwrap_or(at);
    let flat = String::from_utf8_lossy(&text[start..]).replace(['\r', '\n'], " ");
    flat.trim_matches([' ', '\u{feff}'])
        .chars()
        .take(60)
        .collect()
}

/// What a repair writes, in words where it would not show.
pub fn repair(text: &str) -> Line {
    match text {
        "" => Line::plain("remove it"),
        " " => Line::plain("a plain space"),
        _ => Line::new(text, Tone::Good),
    }
}

/// One reading of `sample`: its encoding, its chance and its text.
pub fn reading(encoding: Encoding, confidence: f32, sample: &[u8]) -> Line {
    let name = Line::new(encoding.name(), Tone::Strong)
        .padded(15)
        .with(format!("{:>4}  ", percent(confidence)), Tone::Plain);
    name.then(excerpt::text(preview(sample, encoding).as_bytes()))
}

/// The totals, then the census with up to `most` rows of each kind.
pub fn statistics(stats: &Stats, most: usize) -> Vec<Line> {
    let census = stats.census();
    let digits = grouped(stats.bytes).len().max(7);
    let number = |value: u64| Line::new(format!("{:>digits$}  ", grouped(value)), Tone::Strong);
    let endings = Ending::ALL
        .into_iter()
        .filter(|&ending| stats.endings.count(ending) > 0);
    let endings = endings
        .map(|ending| format!("{} {ending}", grouped(stats.endings.count(ending))))
        .collect::<Vec<_>>()
        .join(", ");
    let foreign: Vec<&str> = stats
        .foreign
        .iter()
        .map(|encoding| encoding.name())
        .collect();
    let read_as = match foreign.is_empty() {
        true => String::new(),
        false => format!("  with text in {}", foreign.join(" and ")),
    };
    let mut lines = vec![
        number(stats.bytes)
            .with("bytes", Tone::Plain)
            .with(read_as, Tone::Warning),
        number(census.code_points).with("code points", Tone::Plain),
        number(census.utf16_units).with("UTF-16 units", Tone::Plain),
        number(census.graphemes).with("graphemes", Tone::Plain),
        number(census.lines)
            .with("lines  ", Tone::Plain)
            .with(endings, Tone::Faint),
        number(stats.malformed).with(
            "malformed sequences",
            if stats.malformed > 0 {
                Tone::Error
            } else {
                Tone::Plain
            },
        ),
    ];
    let mut section = |title: &str, rows: Vec<(Line, u64)>, total: usize| {
        let largest = rows.iter().map(|(_, count)| *count).max().unwrap_or(0);
        if largest > 0 {
            lines.extend([Line::default(), Line::new(title, Tone::Accent)]);
        }
        let shown = rows.len();
        for (label, count) in rows.into_iter().filter(|(_, count)| *count > 0) {
            lines.push(
                number(count)
                    .then(
                        Line::new(bar(count, largest, BAR_WIDTH), Tone::Continuation)
                            .padded(BAR_WIDTH + 2),
                    )
                    .then(label),
            );
        }
        lines.extend((total > shown).then(|| {
            Line::new(
                format!("and {} more", grouped((total - shown) as u64)),
                Tone::Faint,
            )
            .indented(digits + 2)
        }));
    };
    section(
        "Sequence lengths",
        (1..)
            .zip(census.lengths)
            .map(|(length, number)| (Line::plain(count(length, "byte")), number))
            .collect(),
        0,
    );
    section(
        "Scripts",
        census
            .scripts
            .iter()
            .take(most)
            .map(|(name, count)| (Line::plain(name), *count))
            .collect(),
        census.scripts.len(),
    );
    section(
        "Non-ASCII characters",
        census
            .characters
            .iter()
            .take(most)
            .map(|&(c, count)| (character(c), count))
            .collect(),
        census.characters.len(),
    );
    lines
}

/// `é  U+00E9  LATIN SMALL LETTER E WITH ACUTE`, in columns.
pub fn character(c: char) -> Line {
    Line::new(Glyph::of_char(c).as_str(), Tone::Strong)
        .padded(3)
        .then(Line::new(notation(c), Tone::Accent).padded(9))
        .with(names::name(c), Tone::Plain)
}
