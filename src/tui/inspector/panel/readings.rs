//! The bytes at the cursor in every encoding and through every chain of mojibake, ranked, to choose from.

use std::ops::Range;

use crossterm::event::Event;

use super::{Outcome, Panel};
use crate::decode::Encoding;
use crate::diagnose::encoding::Basis;
use crate::diagnose::mojibake;
use crate::diagnose::search::Chain;
use crate::diagnose::{Assumption, Cause, Fault, Policy};
use crate::layout::{Emphasis, Line, Tone, report};
use crate::model;
use crate::rewrite::Plan;
use crate::text::{first_non_ascii, line_near};
use crate::tui::canvas::{Canvas, header_body_footer, inset};
use crate::tui::inspector::document::Document;
use crate::tui::keymap::{BROWSE, Browse, footer};

const SAMPLE: usize = 600;
const MOST_CHAINS: usize = 5;

#[derive(Clone, Copy)]
enum Choice {
    Read(Assumption),
    Undo(Chain),
}

struct Readings {
    /// Headings have no choice.
    rows: Vec<(Line, Option<Choice>)>,
    /// An index among the rows that have one.
    selected: usize,
    height: usize,
    selection: Option<Range<u64>>,
}

pub fn open(document: &Document, cursor: u64, selection: Option<Range<u64>>) -> Box<dyn Panel> {
    let block = document
        .reader
        .block_holding(selection.as_ref().map_or(cursor, |range| range.start));
    let policy = &document.reader.verdict.policy;
    let decoded = block.decoded();
    let text = block.decoded().text();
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

    let scope = if selection.is_some() {
        "the selection"
    } else {
        "the file"
    };
    let mut accounts = mojibake::accounts(&String::from_utf8_lossy(&text[span.clone()]));
    accounts.retain(|account| account.saving > -12.0);
    let mut rows = Vec::from_iter((!accounts.is_empty()).then(|| {
        (
            Line::new(format!("Undo mojibake in {scope}"), Tone::Accent),
            None,
        )
    }));
    for account in accounts.iter().take(MOST_CHAINS) {
        // What the diagnosis makes of this chain here, as `check` would say it.
        let is_about =
            |fault: &&Fault| fault.range.start < span.end && span.start < fault.range.end;
        let said = block
            .diagnosis()
            .explained()
            .iter()
            .filter(is_about)
            .find_map(|fault| match fault.cause {
                Cause::Mojibake { chain, .. } if chain == account.chain => {
                    Some(Line::new("sure      ", Tone::Good))
                }
                Cause::ProbableMojibake { chain, .. } if chain == account.chain => {
                    Some(Line::new("probable  ", Tone::Warning))
                }
                _ => None,
            });
        let verdict = said.unwrap_or(Line::new("doubtful  ", Tone::Faint));
        let undone = &account.undone.text;
        let first_change = first_non_ascii(undone.as_bytes()).unwrap_or(0);
        let word = undone[..first_change]
            .rfind(|c: char| !c.is_alphanumeric())
            .map_or(0, |gap| gap + 1);
        let shown = report::preview(&undone.as_bytes()[word..], Encoding::UTF_8);
        rows.push((
            Line::new(account.chain.to_string(), Tone::Strong)
                .with("  ", Tone::Plain)
                .padded(34)
                .then(verdict)
                .with(shown, Tone::Plain),
            Some(Choice::Undo(account.chain)),
        ));
    }

    // A legacy choice for one region of a mixed file must leave its UTF-8 alone.
    let has_utf8 = document
        .index()
        .tally
        .regions
        .shares()
        .iter()
        .any(|share| share.encoding == Encoding::UTF_8);
    let is_mixed = has_utf8 && region.encoding != Encoding::UTF_8
        || matches!(policy.assumption, Assumption::Utf8Or(_));
    let choice = |encoding: Encoding| {
        Some(Choice::Read(if is_mixed && !encoding.is_unicode() {
            Assumption::Utf8Or(encoding)
        } else {
            Assumption::Exactly(encoding)
        }))
    };
    rows.push((
        Line::new(
            if is_mixed {
                "Read what is not UTF-8 as"
            } else {
                "Read the file as"
            },
            Tone::Accent,
        ),
        None,
    ));
    if policy.assumption != Assumption::Detect || !policy.undo.is_empty() {
        rows.push((
            Line::new("as detected", Tone::Strong)
                .padded(21)
                .with("forget the choices made here", Tone::Faint),
            Some(Choice::Read(Assumption::Detect)),
        ));
    }
    // The chances are those that `detect` gives. The other encodings follow by how well they read these bytes.
    let chances = match &region.basis {
        Basis::Ranked(page) => page.chances().into_iter().take(4).collect(),
        _ => vec![(region.encoding, 1.0)],
    };
    for &(encoding, chance) in &chances {
        rows.push((report::reading(encoding, chance, sample), choice(encoding)));
    }
    let mut others: Vec<(Encoding, Vec<u8>)> = Encoding::all()
        .map(|encoding| (encoding, encoding.decode(sample)))
        .collect();
    let mut shown: Vec<Vec<u8>> = chances
        .iter()
        .map(|(encoding, _)| encoding.decode(sample))
        .collect();
    others.retain(|(encoding, _)| chances.iter().all(|(listed, _)| listed != encoding));
    others
        .sort_by_cached_key(|(_, text)| (str::from_utf8(text).is_err(), model::cost(text) as u32));
    let mut alike = Vec::new();
    for (encoding, text) in others {
        let name = Line::new(encoding.name(), Tone::Strong).padded(21);
        if shown.contains(&text) {
            alike.push((
                name.with("the same here as one above", Tone::Faint),
                choice(encoding),
            ));
        } else {
            rows.push((
                name.with(report::preview(sample, encoding), Tone::Plain),
                choice(encoding),
            ));
            shown.push(text);
        }
    }
    rows.extend(alike);
    Box::new(Readings {
        rows,
        selected: 0,
        height: 1,
        selection,
    })
}

impl Readings {
    fn choices(&self) -> impl Iterator<Item = (usize, Choice)> {
        self.rows
            .iter()
            .enumerate()
            .filter_map(|(row, (_, choice))| Some((row, (*choice)?)))
    }
}

impl Panel for Readings {
    fn handle(&mut self, event: &Event, document: &Document, _: &mut Plan) -> Option<Outcome> {
        let mut policy = document.reader.verdict.policy.clone();
        let (_, choice) = self.choices().nth(self.selected)?;
        Some(match (Browse::of(event)?, choice) {
            (Browse::Back, _) => Outcome::Close,
            (Browse::Choose, Choice::Read(Assumption::Detect)) => {
                let detected = Policy {
                    assumption: Assumption::Detect,
                    undo: Vec::new(),
                    ..policy
                };
                Outcome::Reread(detected, "Reading as detected.".into())
            }
            (Browse::Choose, Choice::Read(assumption)) => Outcome::Reread(
                Policy {
                    assumption,
                    ..policy
                },
                format!("Reading as `-e {assumption}` does. Press r to write it as UTF-8."),
            ),
            (Browse::Choose, Choice::Undo(chain)) => {
                policy
                    .undo
                    .insert(0, (self.selection.clone().unwrap_or(0..u64::MAX), chain));
                Outcome::Reread(
                    policy,
                    format!(
                        "Undoing as `fix --undo {}` does. Press r to review.",
                        chain.flag()
                    ),
                )
            }
            (browse, _) => {
                self.selected = browse.apply(self.selected, self.choices().count(), self.height);
                return None;
            }
        })
    }

    fn draw(&mut self, canvas: &mut Canvas, _: &Document, _: &Plan) {
        let [head, body, foot] = header_body_footer(canvas.area());
        self.height = usize::from(body.height).max(1);
        let selected = self.choices().nth(self.selected).map_or(0, |(row, _)| row);
        let line = |(row, (line, choice)): (usize, &(Line, Option<Choice>))| match choice {
            None => line.clone(),
            Some(_) if row == selected => Line::plain("▸")
                .emphasized(Emphasis::Cursor)
                .with(" ", Tone::Plain)
                .then(line.clone()),
            Some(_) => line.clone().indented(2),
        };
        canvas.rule(
            head,
            Line::new("Readings", Tone::Strong)
                .with(" · the bytes here, the likeliest first", Tone::Faint),
        );
        canvas.lines(
            inset(body),
            &self
                .rows
                .iter()
                .enumerate()
                .skip(selected / self.height * self.height)
                .map(line)
                .collect::<Vec<_>>(),
        );
        canvas.line(
            inset(foot),
            &footer(
                &BROWSE.hints(&[
                    (Browse::Choose, "choose"),
                    (Browse::Rows(1), "next"),
                    (Browse::Back, "back"),
                ]),
                foot.width.into(),
            ),
        );
    }
}
