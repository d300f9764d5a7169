//! The inspector: its state, and what each action does to it.

mod copy;
mod details;
mod document;
mod draw;
mod keys;
mod movement;
mod panel;
mod seek;
mod strip;
mod view;

use std::io;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crossterm::event::Event;
use document::{Document, Lookup, Wanted};
use keys::Action;
pub(super) use keys::KEYS;
use panel::{Outcome, Panel};
use view::{Viewport, Views};

use super::canvas::Canvas;
use super::help::Help;
use super::job::Job;
use super::playground::Playground;
use super::prompt::{Prompt, Reply};
use super::{Request, Screen};
use crate::diagnose::{Code, Codes, Policy};
use crate::format::Format;
use crate::layout::{Line, Tone};
use crate::rewrite::Plan;
use crate::rewrite::output::Stamp;
use crate::scan::search::Query;
use crate::scan::{Direction, Reader, Target};
use crate::source::{Compression, Input, Store};

/// What the inspector opens.
pub struct Subject {
    name: String,
    /// The regular file that it is, and how that stood when it was opened.
    path: Option<PathBuf>,
    stamp: Option<Stamp>,
    store: Store,
    compression: Arc<OnceLock<Compression>>,
    /// It was given on the command line.
    is_typed: bool,
    /// What to say first.
    greeting: Option<&'static str>,
}

impl Subject {
    pub fn new(name: String, path: Option<PathBuf>, input: Input<'static>) -> io::Result<Self> {
        let is_typed = path.is_none() && input.size().is_some();
        let path = path.filter(|path| path.is_file());
        Ok(Self {
            is_typed,
            stamp: path.as_deref().map(Stamp::of).transpose()?,
            name,
            path,
            compression: input.compression(),
            store: input.into_store()?,
            greeting: None,
        })
    }

    pub(super) fn built_in(name: &str, bytes: &[u8], greeting: &'static str) -> Self {
        Self {
            name: name.into(),
            path: None,
            stamp: None,
            store: Store::new(bytes.to_vec()),
            compression: Arc::default(),
            is_typed: false,
            greeting: Some(greeting),
        }
    }

    pub fn sample() -> Self {
        Self::built_in(
            "sample.csv",
            include_bytes!("../../../assets/samples/sample.csv"),
            "A built-in sample. Press ] to visit each fault, or ? for all the keys.",
        )
    }
}

/// A jump that waits for the scan or for a search.
enum Pending {
    Target(Target),
    Finding(Direction),
    Seek(Job<Option<Range<u64>>>, &'static str),
}

/// What the foot of the screen is asking for.
enum Asking {
    Target(Prompt),
    Query(Prompt),
    CopyFormat,
}

pub struct Inspector {
    subject: Subject,
    document: Document,
    views: Views,
    viewport: Viewport,
    cursor: u64,
    /// Where the selection started.
    anchor: Option<u64>,
    /// The code of the finding last jumped to, which orders it among others at the same offset.
    visited: Option<(u64, Code)>,
    jumps: Vec<u64>,
    query: Option<Query>,
    hit: Option<Range<u64>>,
    plan: Plan,
    pending: Option<Pending>,
    asking: Option<Asking>,
    panel: Option<Box<dyn Panel>>,
    message: Option<Line>,
}

impl Inspector {
    pub fn open(subject: Subject, mut policy: Policy, at: Option<Target>) -> io::Result<Self> {
        policy.format = policy
            .format
            .or(subject.path.as_deref().and_then(Format::of_path));
        let mut inspector = Self {
            document: Document::open(subject.store.clone(), policy, subject.compression.clone())?,
            message: subject
                .greeting
                .map(|greeting| Line::new(greeting, Tone::Accent)),
            subject,
            views: Views::default(),
            viewport: Viewport::default(),
            cursor: 0,
            anchor: None,
            visited: None,
            jumps: Vec::new(),
            query: None,
            hit: None,
            plan: Plan::default(),
            pending: at.map(Pending::Target),
            asking: None,
            panel: None,
        };
        inspector.pursue()?;
        // Someone who typed a string wants to know what is wrong with it.
        if at.is_none() && inspector.subject.is_typed {
            inspector.cursor = inspector
                .document
                .faults_in(0..4096)
                .first()
                .map_or(0, |first| first.offsets.start);
        }
        Ok(inspector)
    }

    fn reader(&self) -> &Reader {
        &self.document.reader
    }

    /// The bytes of the sequence under the cursor.
    fn current(&self) -> Range<u64> {
        self.reader()
            .sequence_at(self.cursor)
            .map_or(self.cursor..self.cursor, |sequence| sequence.range())
    }

    /// From the anchor to the cursor, in whole sequences.
    fn selection(&self) -> Option<Range<u64>> {
        let anchor = self.reader().sequence_at(self.anchor?)?.range();
        let current = self.current();
        Some(anchor.start.min(current.start)..anchor.end.max(current.end))
    }

    /// What copying and the playground act on: the selection, or else the grapheme.
    fn chosen(&self) -> Range<u64> {
        let grapheme = self.reader().grapheme_at(self.cursor);
        self.selection()
            .or_else(|| Some(grapheme.first()?.offset..grapheme.last()?.end()))
            .unwrap_or(0..0)
    }

    fn say(&mut self, text: impl AsRef<str>) {
        self.message = Some(Line::new(text, Tone::Strong));
    }

    fn complain(&mut self, error: impl ToString) {
        self.message = Some(Line::new(error.to_string(), Tone::Error));
    }

    fn act(&mut self, action: Action) -> Option<Request> {
        match action {
            Action::Move(unit, direction) => self.step(unit, direction),
            Action::GoTo => {
                self.asking = Some(Asking::Target(Prompt::new(
                    "go to",
                    "4096, 0x1000, 4k, line:column or 50%",
                )))
            }
            Action::GoBack => self.go_back(),
            Action::Finding(direction) => self.pending = Some(Pending::Finding(direction)),
            Action::NonAscii(direction) => self.seek(None, direction),
            Action::Search => {
                self.asking = Some(Asking::Query(Prompt::new(
                    "search",
                    r"text, U+200B, \N{NAME}, \p{Cf} or hex:c3 a9",
                )))
            }
            Action::Match(_) if self.query.is_none() => {
                self.say("Nothing to search for yet: press / first.")
            }
            Action::Match(direction) => self.seek(self.query.clone(), direction),
            Action::View(direction) => self.switch_view(direction),
            Action::Card => return details::full(self),
            Action::Findings => self.panel = Some(panel::findings(self.cursor)),
            Action::Readings => {
                self.panel = Some(panel::readings(
                    &self.document,
                    self.cursor,
                    self.selection(),
                ))
            }
            Action::Repairs => self.panel = Some(panel::repairs(&self.subject)),
            Action::Stats => self.panel = Some(panel::stats(&self.document, self.selection())),
            Action::Select => self.anchor = self.anchor.xor(Some(self.cursor)),
            Action::Copy => self.asking = Some(Asking::CopyFormat),
            Action::Playground => {
                return Some(Request::Open(Box::new(Playground::of(
                    &self.reader().sequences(
                        self.chosen().start..self.chosen().end.min(self.chosen().start + 256),
                    ),
                ))));
            }
            Action::Help => {
                return Some(Help::help(
                    KEYS.help().into_iter().chain([keys::legend()]).collect(),
                ));
            }
            Action::Cancel => (self.anchor, self.hit) = (None, None),
            Action::Quit => return Some(Request::Close),
        }
        None
    }

    fn answer(&mut self, mut asking: Asking, event: &Event) -> Option<Request> {
        let (Asking::Target(prompt) | Asking::Query(prompt)) = &mut asking else {
            return copy::answer(self, event);
        };
        match (prompt.handle(event), &asking) {
            (Reply::Editing, _) => self.asking = Some(asking),
            (Reply::Entered(text), Asking::Target(_)) if !text.is_empty() => match text.parse() {
                Ok(target) => self.pending = Some(Pending::Target(target)),
                Err(error) => self.complain(error),
            },
            (Reply::Entered(text), _) if !text.is_empty() => match text.parse() {
                Ok(query) => {
                    self.query = Some(query);
                    self.hit = None;
                    self.seek(self.query.clone(), Direction::Forward);
                }
                Err(error) => self.complain(error),
            },
            _ => {}
        }
        None
    }

    fn seek(&mut self, query: Option<Query>, direction: Direction) {
        let (nothing, is_new) = match (&query, direction) {
            (Some(_), _) => ("No match in the whole file.", self.hit.is_none()),
            (None, Direction::Forward) => ("No more non-ASCII after this.", false),
            (None, Direction::Backward) => ("No more non-ASCII before this.", false),
        };
        let current = self.current();
        let from = if direction == Direction::Forward && !is_new {
            current.end
        } else {
            current.start
        };
        self.pending = Some(Pending::Seek(
            seek::start(self.reader(), query, from, direction),
            nothing,
        ));
    }

    /// Makes the pending jump if it can be made now.
    fn pursue(&mut self) -> io::Result<()> {
        let Some(mut pending) = self.pending.take() else {
            return Ok(());
        };
        let (lookup, nothing) = match &mut pending {
            Pending::Target(target) => (self.document.resolve(*target)?, ""),
            Pending::Finding(direction) => (
                self.next_finding(*direction),
                "No more findings that way. Press f to list them all.",
            ),
            Pending::Seek(job, nothing) => match job.poll_soon().transpose()? {
                None => (Lookup::NotYet, *nothing),
                Some(found) => {
                    self.hit = found.clone().filter(|found| !found.is_empty());
                    (
                        found.map_or(Lookup::Nothing, |found| Lookup::Found(found.start)),
                        *nothing,
                    )
                }
            },
        };
        match lookup {
            Lookup::Found(offset) => self.jump(offset),
            Lookup::Nothing
                if matches!(pending, Pending::Finding(_))
                    && self.document.counts().iter().next().is_none() =>
            {
                self.say("There are no findings. Press } for the next non-ASCII.")
            }
            Lookup::Nothing => self.say(nothing),
            Lookup::NotYet => self.pending = Some(pending),
        }
        Ok(())
    }

    fn next_finding(&mut self, direction: Direction) -> Lookup<u64> {
        let start = self.current().start;
        let unvisited = (
            start,
            if direction == Direction::Forward {
                Code::Binary
            } else {
                Code::Malformed
            },
        );
        let key = self
            .visited
            .filter(|(offset, _)| *offset == start)
            .unwrap_or(unvisited);
        match self
            .document
            .step(Some(key), direction, Wanted::Findings(Codes::ALL))
        {
            Lookup::Found(found) => Lookup::Found(self.visited.insert(found.key()).0),
            Lookup::Nothing => Lookup::Nothing,
            Lookup::NotYet => Lookup::NotYet,
        }
    }

    fn leave_panel(&mut self, outcome: Outcome) {
        self.panel = None;
        match outcome {
            Outcome::Close => {}
            Outcome::Visit(key) => {
                self.visited = Some(key);
                self.jump(key.0);
            }
            Outcome::Reread(policy, message) => {
                self.say(message);
                self.anchor = None;
                self.views.forget();
                self.document
                    .switch_to(self.subject.store.clone(), 0, &policy)
                    .unwrap_or_else(|error| self.complain(error));
            }
            Outcome::Say(message) => self.message = Some(message),
        }
    }
}

impl Screen for Inspector {
    fn handle(&mut self, event: &Event) -> Option<Request> {
        if matches!(
            event,
            Event::Resize(..) | Event::FocusGained | Event::FocusLost
        ) {
            return None;
        }
        if let Some(panel) = &mut self.panel {
            let outcome = panel.handle(event, &self.document, &mut self.plan)?;
            self.leave_panel(outcome);
            return None;
        }
        // Any key gives up a jump that is still waiting.
        self.message = None;
        self.pending = None;
        let request = match (self.asking.take(), event) {
            (Some(asking), _) => self.answer(asking, event),
            (None, Event::Mouse(mouse)) => {
                self.point(*mouse);
                None
            }
            (None, _) => self.act(KEYS.action(event)?),
        };
        self.pursue().unwrap_or_else(|error| self.complain(error));
        request
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        match &mut self.panel {
            Some(panel) => panel.draw(canvas, &self.document, &self.plan),
            None => draw::inspector(self, canvas),
        }
    }

    fn tick(&mut self) -> bool {
        let before = (self.reader().size(), Arc::as_ptr(&self.reader().verdict));
        self.document
            .tick()
            .and_then(|_| self.pursue())
            .unwrap_or_else(|error| self.complain(error));
        if before != (self.reader().size(), Arc::as_ptr(&self.reader().verdict)) {
            self.views.forget();
            self.cursor = self.cursor.min(self.reader().size().saturating_sub(1));
        }
        if let Err(failure) = self.reader().pages.check() {
            self.complain(failure);
        }
        if let Some(outcome) = self.panel.as_mut().and_then(|panel| panel.poll()) {
            self.leave_panel(outcome);
        }
        let is_panel_busy = self.panel.as_ref().is_some_and(|panel| panel.is_busy());
        self.document.is_scanning()
            || self.pending.is_some()
            || self.subject.store.is_arriving()
            || is_panel_busy
    }
}
