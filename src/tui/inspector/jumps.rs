//! Going somewhere that may take a while to find: a place, a finding, a match. And the marks to come back to.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;

use crossterm::event::Event;
use ratatui::layout::Rect;

use super::document::{Lookup, Wanted};
use super::{Asking, Inspector, seek};
use crate::diagnose::{Code, Codes, Severity};
use crate::explain::ErrorMessage;
use crate::layout::figures::grouped;
use crate::layout::{Line, Tone};
use crate::scan::search::{Case, Query};
use crate::scan::{Direction, Target};
use crate::tui::canvas::Canvas;
use crate::tui::job::Job;
use crate::tui::keymap::key_name;
use crate::tui::prompt::{Prompt, Reply};

/// The inspector opens on its first finding if that starts before this.
const NEAR_THE_START: u64 = 1 << 20;

/// A jump that waits for the scan or for a search.
pub enum Pending {
    /// To the first error or warning, which nobody is waiting for.
    Opening,
    Target(Target),
    Fault(Direction, Wanted),
    Match(Job<Option<Range<u64>>>),
    NonAscii(Job<Option<Range<u64>>>),
    /// To the place of a program's error.
    Error(Job<Option<Range<u64>>>),
}

#[derive(Default)]
pub struct Search {
    query: Option<Query>,
    /// The same words as a regular expression, for when they are nowhere as text.
    fallback: Option<Query>,
    pub hit: Option<Range<u64>>,
    history: Vec<String>,
}

/// Offsets in the original, by their letters.
#[derive(Default)]
pub struct Marks {
    latest: Option<u64>,
    named: BTreeMap<char, u64>,
}

impl Marks {
    pub fn offsets(&mut self) -> impl Iterator<Item = &mut u64> {
        self.latest.iter_mut().chain(self.named.values_mut())
    }
}

pub fn target_prompt() -> Prompt {
    Prompt::new(
        "go to",
        "line:  line:column  offset (4096, 0x1000, 4k)  50%",
    )
}

pub fn draw_target(prompt: &Prompt, canvas: &mut Canvas, area: Rect) {
    let typed = prompt.text().trim();
    let reading = match typed.parse() {
        Err(_) if ErrorMessage::parse(typed).is_some() => "the place of this error".into(),
        Err(error) => return prompt.draw_with(canvas, area, &Line::new(error, Tone::Faint)),
        Ok(Target::Offset(offset)) if typed.parse::<u64>().is_ok() => format!(
            "byte offset {}; for line {typed}, type {typed}:",
            grouped(offset)
        ),
        Ok(Target::Offset(offset)) => format!("byte offset {}", grouped(offset)),
        Ok(Target::Place(place)) => format!(
            "line {}, column {}",
            grouped(place.line),
            grouped(place.column)
        ),
        Ok(Target::Percent(percent)) => format!("{percent}% of the way through"),
    };
    prompt.draw_with(canvas, area, &Line::new(reading, Tone::Good));
}

/// The query, and its fallback.
fn queries(typed: &str) -> Result<(Query, Option<Query>), String> {
    let case = Case::smart(typed);
    if let Some(expression) = typed.strip_prefix("re:") {
        return Ok((Query::regular(expression, case)?, None));
    }
    let query = Query::new(typed, case)?;
    let may_be_regular =
        query.is_text() && typed.contains(['.', '*', '+', '?', '|', '[', '(', '{', '^', '$', '\\']);
    let fallback = may_be_regular.then(|| Query::regular(typed, case).ok());
    Ok((query, fallback.flatten()))
}

pub fn draw_query(prompt: &Prompt, canvas: &mut Canvas, area: Rect) {
    let typed = prompt.text();
    let kind = match typed {
        _ if typed.starts_with("hex:") => {
            return prompt.draw_with(canvas, area, &Line::new("bytes", Tone::Faint));
        }
        _ if typed.starts_with("re:") => "a regular expression, ",
        _ => "",
    };
    let case = if Case::smart(typed) == Case::Either {
        "in either case"
    } else {
        "in this case"
    };
    prompt.draw_with(
        canvas,
        area,
        &Line::new(format!("{kind}{case}"), Tone::Faint),
    );
}

impl Inspector {
    pub(super) fn ask_query(&mut self) {
        let prompt = Prompt::new(
            "search",
            r"text, re:PATTERN, U+200B, \N{NAME}, \p{Cf} or hex:c3 a9; ↑ recalls",
        );
        self.asking = Some(Asking::Query(prompt.recalling(&self.search.history)));
    }

    pub(super) fn type_target(&mut self, mut prompt: Prompt, event: &Event) {
        match prompt.handle(event) {
            Reply::Editing => self.asking = Some(Asking::Target(prompt)),
            Reply::Entered(typed) if !typed.is_empty() => match typed.parse() {
                Ok(target) => self.pending = Some(Pending::Target(target)),
                Err(cause) => match ErrorMessage::parse(&typed) {
                    Some(error) => self.seek_error(error),
                    None => self.complain(cause),
                },
            },
            _ => {}
        }
    }

    pub(super) fn type_query(&mut self, mut prompt: Prompt, event: &Event) {
        match prompt.handle(event) {
            Reply::Editing => self.asking = Some(Asking::Query(prompt)),
            Reply::Entered(typed) if !typed.is_empty() => {
                match queries(&typed) {
                    Ok((query, fallback)) => {
                        self.search.query = Some(query);
                        self.search.fallback = fallback;
                        self.search.hit = None;
                        self.seek_match(Direction::Forward);
                    }
                    Err(error) => self.complain(error),
                }
                self.search.history.retain(|earlier| *earlier != typed);
                self.search.history.push(typed);
            }
            _ => {}
        }
    }

    pub(super) fn seek_match(&mut self, direction: Direction) {
        if self.search.query.is_none() {
            return self.say("Nothing to search for yet: press / first.");
        }
        let current = self.current();
        let goes_past = direction == Direction::Forward && self.search.hit.is_some();
        let from = if goes_past {
            current.end
        } else {
            current.start
        };
        self.pending = Some(Pending::Match(seek::start(
            self.reader(),
            self.search.query.clone(),
            from,
            direction,
        )));
    }

    pub(super) fn seek_non_ascii(&mut self, direction: Direction) {
        let current = self.current();
        let from = if direction == Direction::Forward {
            current.end
        } else {
            current.start
        };
        self.pending = Some(Pending::NonAscii(seek::start(
            self.reader(),
            None,
            from,
            direction,
        )));
    }

    /// Makes the pending jump if it can be made now.
    pub(super) fn pursue(&mut self) -> io::Result<()> {
        let Some(mut pending) = self.pending.take() else {
            return Ok(());
        };
        let lookup = match &mut pending {
            Pending::Opening => {
                if !self.open_on_first_finding() {
                    self.pending = Some(pending);
                }
                return Ok(());
            }
            Pending::Target(target) => self.document().resolve(*target)?,
            Pending::Fault(direction, wanted) => self.next_fault(*direction, *wanted),
            Pending::Match(job) | Pending::NonAscii(job) | Pending::Error(job) => {
                match job.poll_soon().transpose()? {
                    None => Lookup::NotYet,
                    Some(found) => {
                        self.search.hit = found.clone().filter(|found| !found.is_empty());
                        found.map_or(Lookup::Nothing, |found| Lookup::Found(found.start))
                    }
                }
            }
        };
        match (lookup, &pending) {
            (Lookup::Found(offset), _) => self.jump(offset),
            (Lookup::NotYet, _) => self.pending = Some(pending),
            (_, Pending::Match(_)) if self.search.fallback.is_some() => {
                self.search.query = self.search.fallback.take();
                self.say("That text is nowhere, so it is read as a regular expression.");
                self.seek_match(Direction::Forward);
                return self.pursue();
            }
            (_, Pending::Match(_)) => self.say("No match in the whole file."),
            (_, Pending::Error(_)) => self.say("This file has no place that fits that message."),
            (_, Pending::NonAscii(_)) => self.say("No more non-ASCII that way."),
            _ if self.document().counts().total() == 0 => {
                self.say("There are no findings. Press } for the next non-ASCII.")
            }
            (_, Pending::Fault(_, Wanted::Faults)) => self.say("No more damage that way."),
            _ => self.say("No more findings that way. ) and ( visit each place of a finding."),
        }
        Ok(())
    }

    /// Says whether that is settled. The first frame goes by the first few kilobytes, and the scan has the last word.
    fn open_on_first_finding(&mut self) -> bool {
        let document = self.document();
        let reader = &document.reader;
        if reader.verdict.obstacle.is_some() {
            return true;
        }
        let reached = if reader.has_read_its_head() {
            document.index().tally.scanned
        } else {
            1
        };
        let mut at = 0;
        while at < reached.min(NEAR_THE_START) {
            let block = reader.block_holding(at);
            let mut faults = block.diagnosis().faults();
            if let Some(first) = faults.find(|fault| {
                fault.kind.cause.is_finding() && fault.kind.cause.severity() > Severity::Note
            }) {
                let is_settled = reader.has_read_its_head();
                let start = first
                    .bad_parts(block.decoded().text())
                    .next()
                    .map_or(first.start(), |part| part.start);
                self.cursor = block
                    .decoded()
                    .cursor()
                    .offset(start)
                    .min(reader.size().saturating_sub(1));
                self.viewport.recentres = true;
                return is_settled;
            }
            at = block.decoded().block.end().max(at + 1);
        }
        let is_settled = reached >= NEAR_THE_START
            || !document.is_scanning() && !self.opened.store.is_arriving();
        if reached > 1 {
            self.cursor = 0;
        }
        is_settled
    }

    fn next_fault(&mut self, direction: Direction, wanted: Wanted) -> Lookup<u64> {
        let start = self.current().start;
        let unvisited = if direction == Direction::Forward {
            Code::Binary
        } else {
            Code::Malformed
        };
        let key = self
            .visited
            .filter(|(offset, _)| *offset == start)
            .unwrap_or((start, unvisited));
        match self.document().step(Some(key), direction, wanted) {
            Lookup::Found(found) => Lookup::Found(self.visited.insert(found.key()).0),
            Lookup::Nothing => Lookup::Nothing,
            Lookup::NotYet => Lookup::NotYet,
        }
    }

    pub(super) fn seek_finding(&mut self, direction: Direction) {
        self.pending = Some(Pending::Fault(direction, Wanted::Findings(Codes::ALL)));
    }

    /// A mark needs no name. A letter that follows gives it one, so that there can be several.
    pub(super) fn set_mark(&mut self) {
        self.marks.latest = Some(self.documents.original_offset(self.cursor));
        self.asking = Some(Asking::NameForMark);
        self.say("Marked. ' comes back here; a letter names the mark.");
    }

    pub(super) fn go_to_mark(&mut self) {
        let Some(latest) = self.marks.latest else {
            return self.say("There is no mark yet: m sets one.");
        };
        self.jump(self.documents.shown_offset(latest));
        if !self.marks.named.is_empty() {
            let names: Vec<String> = self.marks.named.keys().map(char::to_string).collect();
            self.asking = Some(Asking::NameOfMark);
            self.say(format!(
                "At the latest mark. A letter goes to another: {}",
                names.join(" ")
            ));
        }
    }

    /// Says whether `event` was the name that a mark is `asking` for.
    pub(super) fn name_mark(&mut self, asking: &Asking, event: &Event) -> bool {
        let letter = key_name(event)
            .and_then(|name| name.parse::<char>().ok())
            .filter(char::is_ascii_lowercase);
        let (Some(letter), Some(latest)) = (letter, self.marks.latest) else {
            return false;
        };
        if matches!(asking, Asking::NameForMark) {
            self.marks.named.insert(letter, latest);
            self.say(format!("Marked. '{letter} comes back here."));
            return true;
        }
        let Some(&offset) = self.marks.named.get(&letter) else {
            return false;
        };
        // It is one jump, from where the first key was pressed.
        self.jump(self.documents.shown_offset(offset));
        self.jumps.pop();
        true
    }
}
