//! What the playground shows under its bytes.

use super::{Bench, tables};
use crate::decode::{Encoding, text_of};
use crate::diagnose::search::Step;
use crate::layout::{Emphasis, Glyph, Line, Tone, card, excerpt};
use crate::scan::Stats;
use crate::teach::lessons::Pane;
use crate::teach::working::{self, Working};
use crate::unicode::grapheme;

/// The wrong decodings on offer, the commonest first.
pub const MISREADINGS: [&str; 6] = [
    "windows-1252",
    "ISO-8859-1",
    "macintosh",
    "IBM437",
    "windows-1251",
    "Shift_JIS",
];

/// The playground's panes. Only lessons have the tables of binary and hex.
pub const TABS: [(Pane, &str); 9] = [
    (Pane::Bits, "bits"),
    (Pane::Lengths, "lengths"),
    (Pane::Encode, "encode"),
    (Pane::Utf16, "utf16"),
    (Pane::Decode, "decode"),
    (Pane::Ranges, "ranges"),
    (Pane::Map, "map"),
    (Pane::Pages, "pages"),
    (Pane::Garble, "garble"),
];

/// The byte that the tables of binary and hex work out when there is no other.
const EXAMPLE: u8 = 0x4d;

/// A pane's lines, and how it gives way where room is short.
#[derive(Default)]
pub struct View {
    lines: Vec<Line>,
    /// How many rows it needs to be of use.
    pub least: usize,
    /// The first line always shows, and so does the one before this.
    reached: usize,
}

impl View {
    fn whole(lines: Vec<Line>) -> Self {
        Self::at_least(lines.len(), lines)
    }

    fn at_least(least: usize, lines: Vec<Line>) -> Self {
        Self {
            least: least.min(lines.len()),
            lines,
            reached: 0,
        }
    }

    pub fn fitted(mut self, room: usize) -> Vec<Line> {
        let height = room.max(self.least);
        if self.reached > height {
            self.lines.drain(1..=self.reached - height);
        }
        self.lines.truncate(height);
        self.lines
    }
}

/// The working that the pane steps through, if it is such a pane and the bytes have one.
fn working(bench: &Bench) -> Option<Working> {
    let current = bench.current()?;
    match bench.pane? {
        Pane::Encode => working::to_utf8(current.char()?),
        Pane::Utf16 => working::to_utf16(current.char()?),
        Pane::Decode => working::decoding(&bench.bytes[current.offset as usize..], bench.encoding),
        _ => None,
    }
}

/// How many steps or choices the pane has.
pub fn choices(bench: &Bench) -> usize {
    if bench.pane == Some(Pane::Garble) {
        return MISREADINGS.len();
    }
    working(bench).map_or(1, |working| working.steps.len())
}

fn steps(bench: &Bench, width: usize) -> View {
    let Some(working) = working(bench) else {
        return View::whole(vec![Line::new(
            "There is no character of UTF-8 or UTF-16 here.",
            Tone::Faint,
        )]);
    };
    let all = working.lines_by_step(width);
    let shown = (bench.choice + 1).min(all.len());
    let mut lines = vec![Line::new(&working.title, Tone::Strong)];
    lines.extend(all[..shown].concat());
    let reached = lines.len();
    lines.extend((shown < all.len()).then(|| Line::new("↓ for the next step", Tone::Faint)));
    // Room for all of a short working, and for a few steps of a long one, so that the bytes do not jump.
    let least = (1 + all.concat().len()).min(6);
    lines.resize(lines.len().max(least), Line::default());
    View {
        lines,
        least,
        reached,
    }
}

fn character(bench: &Bench, width: usize) -> View {
    let Some(sequence) = bench.current() else {
        return View::default();
    };
    let mut lines = card::headline(&sequence, width);
    if let Some(c) = sequence
        .char()
        .filter(|_| bench.encoding == Encoding::UTF_8)
    {
        let payload = Line::new("payload ", Tone::Faint).then(working::payloads(&sequence));
        lines.push(payload.with(format!(" = {:#04X}", u32::from(c)), Tone::Plain));
    }
    let least = lines.len().max(2);
    lines.extend(
        sequence
            .char()
            .map(|c| card::forms(c, bench.encoding, width)),
    );
    View::at_least(least, lines)
}

pub fn view(bench: &Bench, width: usize) -> View {
    let byte = bench.bytes.get(bench.bit / 8).copied();
    match bench.pane {
        None => View::default(),
        Some(Pane::Bits) => character(bench, width),
        Some(Pane::Lengths) => View::at_least(4, lengths(bench)),
        Some(Pane::Encode | Pane::Utf16 | Pane::Decode) => steps(bench, width),
        Some(Pane::Ranges) => View::whole(working::ranges()),
        Some(Pane::Map) => View::whole(tables::map(byte, bench.encoding, width)),
        Some(Pane::Pages) => View::whole(pages(bench, width)),
        Some(Pane::Garble) => View {
            reached: bench.choice + 2,
            ..View::at_least(3, garble(bench, width))
        },
        Some(Pane::Binary) => View::whole(tables::binary(byte.unwrap_or(EXAMPLE))),
        Some(Pane::Hex) => View::whole(tables::hex(byte.unwrap_or(EXAMPLE))),
    }
}

fn lengths(bench: &Bench) -> Vec<Line> {
    let text = String::from_utf8_lossy_owned(text_of(&bench.sequences()));
    let census = Stats::of_text(text.as_bytes(), b'\n').census();
    let current = bench.current().map_or(0, |current| {
        bench
            .sequences()
            .iter()
            .take_while(|sequence| sequence.offset < current.offset)
            .count()
    });
    let form = |name: &str, encoding: Encoding| {
        let units = text
            .chars()
            .enumerate()
            .skip(current.saturating_sub(2))
            .map(|(index, c)| {
                Line::new(
                    card::units_in(&c.to_string(), encoding).replace(' ', "-"),
                    Tone::Continuation,
                )
                .emphasized(if index == current {
                    Emphasis::Underline
                } else {
                    Emphasis::None
                })
            });
        let start = Line::new(name, Tone::Strong)
            .with(
                format!(
                    "{:>4} bytes  ",
                    encoding.encode(&text).map_or(0, |bytes| bytes.len())
                ),
                Tone::Plain,
            )
            .padded(20);
        units.fold(start, |line, unit| line.then(unit).with(" ", Tone::Plain))
    };
    let length = |number: u64, what: &str, who: &str| {
        let what = if number == 1 {
            what.trim_end_matches('s')
        } else {
            what
        };
        Line::new(format!("{number:>4} "), Tone::Accent)
            .with(format!("{what:15}"), Tone::Plain)
            .with(who, Tone::Faint)
    };
    vec![
        length(
            text.len() as u64,
            "UTF-8 bytes",
            "strlen(s) in C, s.len() in Rust",
        ),
        length(census.utf16_units, "UTF-16 units", "s.length in JavaScript"),
        length(census.code_points, "code points", "len(s) in Python"),
        length(census.graphemes, "graphemes", "s.count in Swift"),
        length(
            grapheme::width(&text) as u64,
            "cells",
            "how wide most terminals draw it",
        ),
        Line::default(),
        form("UTF-8 ", Encoding::UTF_8),
        form("UTF-16", Encoding::UTF_16BE),
        form("UTF-32", Encoding::UTF_32BE),
    ]
}

/// In two columns, if the texts are short.
fn pages(bench: &Bench, width: usize) -> Vec<Line> {
    let read = |name: &str| {
        let sequences: Vec<_> =
            crate::decode::sequences(&bench.bytes, Encoding::named(name)).collect();
        let shown = sequences
            .iter()
            .map(|sequence| match sequence.malformation() {
                Some(_) => Line::new(Glyph::MALFORMED, Tone::Error),
                None => excerpt::text(String::from_iter(sequence.chars()).as_bytes()),
            });
        shown.fold(Line::new(name, Tone::Strong).padded(15), Line::then)
    };
    let rows = [
        "windows-1252",
        "ISO-8859-1",
        "macintosh",
        "IBM437",
        "windows-1251",
        "KOI8-R",
        "UTF-8",
        "UTF-16LE",
    ]
    .map(read);
    let column = (width / 2).min(40);
    if rows.iter().any(|row| row.width() >= column) {
        return rows.into();
    }
    let (left, right) = rows.split_at(rows.len() / 2);
    left.iter()
        .zip(right)
        .map(|(left, right)| left.clone().padded(column).then(right.clone()))
        .collect()
}

fn garble(bench: &Bench, width: usize) -> Vec<Line> {
    let Some(text) = bench.text() else {
        return vec![Line::plain(
            "These bytes are malformed already. u undoes, and t types.",
        )];
    };
    let row = |(index, name): (usize, &str)| {
        let garbled = Step::utf8_as(Encoding::named(name))
            .garble(&text)
            .unwrap_or_default();
        let lost = if garbled.contains('\u{fffd}') && !text.contains('\u{fffd}') {
            "  bytes are lost"
        } else {
            ""
        };
        let label = Line::new(format!("read as {name}"), Tone::Strong).emphasized(
            if index == bench.choice {
                Emphasis::Selected
            } else {
                Emphasis::None
            },
        );
        label
            .padded(23)
            .then(excerpt::text(garbled.as_bytes()))
            .with(lost, Tone::Warning)
    };
    let shown = bench
        .current()
        .and_then(|sequence| sequence.char())
        .filter(|c| !c.is_ascii())
        .or(text.chars().find(|c| !c.is_ascii()));
    let how = shown
        .into_iter()
        .flat_map(|c| card::garbling(bench.misreading().into(), &c.to_string()))
        .flat_map(|line| line.wrapped(width, 2));
    let heading = Line::new("What g would make of it; G goes the other way", Tone::Faint);
    let rows = MISREADINGS.into_iter().enumerate().map(row);
    [heading].into_iter().chain(rows).chain(how).collect()
}
