//! The few plausible readings of the bytes at the cursor, to choose from. All the others show on request.

use std::ops::Range;

use crossterm::event::Event;
use ratatui::layout::Margin;

use super::{Outcome, Panel};
use crate::decode::Encoding;
use crate::diagnose::encoding::{Basis, Region};
use crate::diagnose::search::Chain;
use crate::diagnose::{Assumption, Cause, Diagnosis, Policy, mojibake};
use crate::layout::figures::{count, percent};
use crate::layout::{Emphasis, Line, Tone, report};
use crate::model;
use crate::rewrite::Plan;
use crate::text::{first_non_ascii, line_near};
use crate::tui::canvas::Canvas;
use crate::tui::inspector::document::Document;
use crate::tui::keymap::{BROWSE, Browse, key_name};
use crate::tui::overlay;

const SAMPLE: usize = 600;
const MOST_CHAINS: usize = 5;
const LEAST_CHANCE: f32 = 0.01;
/// The name and the verdict.
const NAME_WIDTH: usize = 17;

#[derive(Clone, Copy)]
enum Choice {
    Read(Assumption),
    Undo(Chain),
    More,
}

struct Reading {
    choice: Choice,
    name: String,
    verdict: Line,
    text: String,
    is_plausible: bool,
}

struct Readings {
    all: Vec<Reading>,
    /// The text as it is read now, from which the others' differences are marked.
    current: String,
    shows_all: bool,
    selected: usize,
    height: usize,
    selection: Option<Range<u64>>,
}

pub fn open(document: &Document, cursor: u64, selection: Option<Range<u64>>) -> Box<dyn Panel> {
    let block = document
        .reader
        .block_holding(selection.as_ref().map_or(cursor, |range| range.start));
    let decoded = block.decoded();
    let text = decoded.text();
    // An ASCII line reads the same in nearly every encoding, so the next line that is not says more.
    let here = line_near(text, decoded.place_of(cursor), SAMPLE / 2);
    let line = match first_non_ascii(&text[here.start..]) {
        Some(at) if here.start + at >= here.end => line_near(text, here.start + at, SAMPLE / 2),
        _ => here,
    };
    let span = selection.as_ref().map_or(line, |range| {
        decoded.place_of(range.start)..decoded.place_of(range.end)
    });
    let region = decoded.region_at(span.start + first_non_ascii(&text[span.clone()]).unwrap_or(0));
    let start = decoded.cursor().offset(span.start.max(region.text.start));
    let end = selection.as_ref().map_or(
        decoded.cursor().offset(span.end.min(region.text.end)),
        |range| range.end,
    );
    let sample = decoded.source(start..end.max(start).min(start + SAMPLE as u64));

    let mut all = chains(block.diagnosis(), span);
    let policy = &document.reader.verdict.policy;
    if policy.assumption != Assumption::Detect || !policy.undo.is_empty() {
        let forget = Reading {
            choice: Choice::Read(Assumption::Detect),
            name: "as detected".into(),
            verdict: Line::new("forget the choices made here", Tone::Faint),
            text: String::new(),
            is_plausible: true,
        };
        all.insert(0, forget);
    }
    all.extend(encodings(document, region, sample));
    all.sort_by_key(|reading| !reading.is_plausible);
    let current = report::preview(sample, region.encoding);
    Box::new(Readings {
        all,
        current,
        shows_all: false,
        selected: 0,
        height: 1,
        selection,
    })
}

/// The ways to undo mojibake in this `span` of a block's text.
fn chains(diagnosis: &Diagnosis, span: Range<usize>) -> Vec<Reading> {
    let mut accounts = mojibake::accounts(&String::from_utf8_lossy(
        &diagnosis.decoded.text()[span.clone()],
    ));
    accounts.retain(|account| account.saving > -12.0);
    let here = diagnosis
        .explained()
        .iter()
        .filter(|fault| fault.start() < span.end && span.start < fault.end());
    let mut readings = Vec::new();
    for (rank, account) in accounts.iter().take(MOST_CHAINS).enumerate() {
        // What the diagnosis makes of this chain here, as `check` would say it.
        let said = here.clone().find_map(|fault| match fault.kind.cause {
            Cause::Mojibake { chain, .. } if chain == account.chain => {
                Some(Line::new("sure", Tone::Good))
            }
            Cause::ProbableMojibake { chain, .. } if chain == account.chain => {
                Some(Line::new("probable", Tone::Warning))
            }
            _ => None,
        });
        readings.push(Reading {
            choice: Choice::Undo(account.chain),
            name: format!("undo {}", account.chain),
            is_plausible: said.is_some() || rank == 0 && account.gain() > 0.0,
            verdict: said.unwrap_or(Line::new("doubtful", Tone::Faint)),
            text: report::preview(account.undone.text.as_bytes(), Encoding::UTF_8),
        });
    }
    readings
}

/// Every encoding: those with a chance by `detect`, and then the others by how well they read the `sample`.
fn encodings(document: &Document, region: &Region, sample: &[u8]) -> Vec<Reading> {
    // A legacy choice for one region of a mixed file must leave its UTF-8 alone.
    let has_utf8 = document
        .index()
        .tally
        .regions
        .shares()
        .iter()
        .any(|share| share.encoding == Encoding::UTF_8);
    let is_mixed = has_utf8 && region.encoding != Encoding::UTF_8
        || matches!(
            document.reader.verdict.policy.assumption,
            Assumption::Utf8Or(_)
        );
    let chances = match &region.basis {
        Basis::Ranked(page) => page.chances(),
        _ => Vec::new(),
    };
    let chance_of = |encoding: Encoding| {
        chances
            .iter()
            .find(|(listed, _)| *listed == encoding)
            .map_or(0.0, |(_, chance)| *chance)
    };
    let mut ranked: Vec<Encoding> = Encoding::all()
        .filter(|&encoding| encoding != region.encoding)
        .collect();
    ranked.sort_by_cached_key(|&encoding| {
        let text = encoding.decode(sample);
        let whole_percent = (100.0 * chance_of(encoding)) as u8;
        (
            std::cmp::Reverse(whole_percent),
            str::from_utf8(&text).is_err(),
            model::cost(&text) as u32,
        )
    });
    let mut readings: Vec<Reading> = Vec::new();
    let mut alike = Vec::new();
    for encoding in [region.encoding].into_iter().chain(ranked) {
        let chance = chance_of(encoding);
        let is_current = encoding == region.encoding;
        let verdict = match chance >= LEAST_CHANCE {
            true => Line::plain(percent(chance)),
            false => Line::new(if is_current { "as now" } else { "" }, Tone::Faint),
        };
        let assumption = if is_mixed && !encoding.is_unicode() {
            Assumption::Utf8Or(encoding)
        } else {
            Assumption::Exactly(encoding)
        };
        let text = report::preview(sample, encoding);
        let is_plausible = is_current || chance >= LEAST_CHANCE;
        let is_repeat = !is_plausible && readings.iter().any(|earlier| earlier.text == text);
        let reading = Reading {
            choice: Choice::Read(assumption),
            name: encoding.name().into(),
            verdict,
            text,
            is_plausible,
        };
        if is_repeat {
            alike.push(reading)
        } else {
            readings.push(reading)
        }
    }
    readings.extend(alike);
    readings
}

/// `text` with the characters marked that `other` does not have in the same place.
fn with_differences(text: &str, other: &str) -> Line {
    let mut line = Line::default();
    let [old, new] = [other, text].map(|text| Vec::from_iter(text.chars().map(String::from)));
    for (tag, _, own) in crate::text::align(&old, &new) {
        for piece in &new[own] {
            match tag {
                similar::DiffTag::Equal => line.push(piece, Tone::Plain, Emphasis::None),
                _ => line.push(piece, Tone::Warning, Emphasis::Underline),
            }
        }
    }
    line
}

impl Readings {
    fn shown(&self) -> &[Reading] {
        let plausible = self.all.partition_point(|reading| reading.is_plausible);
        if self.shows_all {
            &self.all
        } else {
            &self.all[..plausible]
        }
    }

    fn row_count(&self) -> usize {
        self.shown().len() + usize::from(!self.shows_all)
    }

    fn row(&self, index: usize, name_width: usize) -> Line {
        let Some(reading) = self.shown().get(index) else {
            return Line::new(
                format!(
                    "… {}",
                    count((self.all.len() - index) as u64, "unlikely reading")
                ),
                Tone::Faint,
            );
        };
        // The reading in use is set against its nearest rival.
        let rival = || {
            self.shown()
                .iter()
                .map(|other| &other.text)
                .find(|text| !text.is_empty() && **text != self.current)
        };
        let other = if reading.text == self.current {
            rival().unwrap_or(&self.current)
        } else {
            &self.current
        };
        let start = Line::new(&reading.name, Tone::Strong)
            .with("  ", Tone::Plain)
            .padded(name_width + 2);
        start
            .then(reading.verdict.clone().padded(10))
            .then(with_differences(&reading.text, other))
    }
}

impl Panel for Readings {
    fn handle(&mut self, event: &Event, document: &Document, _: &Plan) -> Option<Outcome> {
        let mut policy = document.reader.verdict.policy.clone();
        let choice = self
            .shown()
            .get(self.selected)
            .map_or(Choice::More, |reading| reading.choice);
        let is_asking_for_more = matches!(key_name(event).as_deref(), Some("Tab" | "e"));
        let (browse, choice) = if is_asking_for_more {
            (Browse::Choose, Choice::More)
        } else {
            (Browse::of(event)?, choice)
        };
        match (browse, choice) {
            (Browse::Back, _) => return Some(Outcome::Close),
            (Browse::Choose, Choice::More) => self.shows_all = true,
            (Browse::Choose, Choice::Read(Assumption::Detect)) => {
                let detected = Policy {
                    assumption: Assumption::Detect,
                    undo: Vec::new(),
                    ..policy
                };
                return Some(Outcome::Reread(detected, "Reading as detected.".into()));
            }
            (Browse::Choose, Choice::Read(assumption)) => {
                let message = format!("Reading as `-e {assumption}` does. W writes it as UTF-8.");
                return Some(Outcome::Reread(
                    Policy {
                        assumption,
                        ..policy
                    },
                    message,
                ));
            }
            (Browse::Choose, Choice::Undo(chain)) => {
                policy
                    .undo
                    .insert(0, (self.selection.clone().unwrap_or(0..u64::MAX), chain));
                return Some(Outcome::Reread(
                    policy,
                    format!("Undone as `fix --undo {}` does. W writes it.", chain.flag()),
                ));
            }
            (browse, _) => {
                self.selected = browse.apply(self.selected, self.row_count(), self.height)
            }
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas, _: &Document, _: &Plan) {
        let scope = if self.selection.is_some() {
            "of the selection"
        } else {
            "of this line"
        };
        let area = overlay::frame(canvas, overlay::title("Readings", scope), self.row_count());
        self.height = usize::from(area.height).max(1);
        let top = self.selected / self.height * self.height;
        let names = self
            .shown()
            .iter()
            .skip(top)
            .take(self.height)
            .map(|reading| reading.name.len());
        let name_width = names
            .max()
            .unwrap_or(0)
            .clamp(NAME_WIDTH, (usize::from(area.width) / 2).max(NAME_WIDTH));
        for (index, row) in (top..self.row_count()).zip(area.rows()) {
            canvas.line(row, &self.row(index, name_width));
            if index == self.selected {
                canvas.select(row.outer(Margin::new(1, 0)));
            }
        }
        let mut hints = BROWSE.hints(&[(Browse::Choose, "choose"), (Browse::Rows(1), "next")]);
        hints.extend((!self.shows_all).then_some(("Tab", "show the rest")));
        hints.extend(BROWSE.hints(&[(Browse::Back, "back")]));
        overlay::hints(canvas, &hints);
    }

    fn needs_original(&self) -> bool {
        true
    }
}
