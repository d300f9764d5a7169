//! The inspector: its state, and its round of keys, background work and drawing.

mod actions;
mod copy;
mod details;
mod dock;
mod document;
mod draw;
mod editing;
mod explaining;
mod jumps;
mod keys;
mod list;
mod movement;
mod panel;
mod preview;
mod repaired;
mod saving;
mod seek;
mod status;
mod strip;
mod subject;
mod view;
mod watching;
mod work;

use std::io;
use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use crossterm::event::Event;
use dock::Dock;
use document::{Document, Key};
use editing::{Draft, Offer};
use jumps::{Marks, Pending, Search};
pub(super) use keys::KEYS;
use panel::{Answer, Panel};
use repaired::Documents;
use saving::Writing;
use subject::Opened;
pub use subject::Subject;
use view::{Viewport, Views};
use watching::OnChange;
use work::Work;

use super::canvas::Canvas;
use super::prompt::Prompt;
use super::{Request, Screen};
use crate::layout::{Line, Tone};
use crate::scan::{Reader, Target};

/// What the foot of the screen is asking for.
enum Asking {
    Target(Prompt),
    Query(Prompt),
    Edit(Box<Draft>),
    CopyFormat,
    NameForMark,
    NameOfMark,
}

/// What the inspector was opened from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Parent {
    /// The shell or a lesson, which `q` goes back to.
    Other,
    FileList,
}

pub struct Inspector {
    subject: Subject,
    parent: Parent,
    opened: Opened,
    on_change: OnChange,
    work: Work,
    documents: Documents,
    /// The repaired text shows whenever it is ready and nothing needs the original.
    wants_repaired: bool,
    views: Views,
    viewport: Viewport,
    dock: Dock,
    cursor: u64,
    /// Where the selection started.
    anchor: Option<u64>,
    /// The cursor keeps to the end of a source that grows.
    follows_end: bool,
    /// The finding last jumped to, which orders it among others at the same offset.
    visited: Option<Key>,
    jumps: Vec<u64>,
    marks: Marks,
    search: Search,
    pending: Option<Pending>,
    offer: Option<Offer>,
    writing: Option<Writing>,
    asking: Option<Asking>,
    panel: Option<Box<dyn Panel>>,
    message: Option<Line>,
}

impl Inspector {
    pub fn open(subject: Subject, at: Option<Target>) -> io::Result<Self> {
        let opened = subject.open()?;
        let policy = opened.policy.clone();
        let document = Document::open(
            opened.store.clone(),
            policy.clone(),
            Arc::clone(&opened.compression),
        )?;
        let mut inspector = Self {
            message: subject
                .greeting
                .map(|greeting| Line::new(greeting, Tone::Accent)),
            subject,
            parent: Parent::Other,
            work: Work::new(opened.store.clone(), policy),
            opened,
            on_change: OnChange::default(),
            documents: Documents::new(document),
            wants_repaired: false,
            views: Views::default(),
            viewport: Viewport::default(),
            dock: Dock::default(),
            cursor: 0,
            anchor: None,
            follows_end: false,
            visited: None,
            jumps: Vec::new(),
            marks: Marks::default(),
            search: Search::default(),
            pending: Some(at.map_or(Pending::Opening, Pending::Target)),
            offer: None,
            writing: None,
            asking: None,
            panel: None,
        };
        if inspector.opened.policy.table.is_some() {
            inspector.views.shown = view::Name::Table;
        }
        inspector.pursue()?;
        Ok(inspector)
    }

    pub fn under(self, parent: Parent) -> Self {
        Self { parent, ..self }
    }

    /// The one on screen.
    fn document(&self) -> &Document {
        self.documents.shown()
    }

    fn reader(&self) -> &Reader {
        &self.document().reader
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

    fn flip_repaired(&mut self) {
        if self.opened.store.is_arriving() {
            return self.say("The input is still arriving. It can be repaired once it has ended.");
        }
        self.wants_repaired = !self.wants_repaired;
        self.show_original();
        // One that is done is kept for the next flip.
        if self.documents.progress().is_some() || self.documents.is_outgrown() {
            self.documents.drop_repair();
        }
    }

    fn show_original(&mut self) {
        if self.documents.is_repaired() {
            let anchor = self
                .anchor
                .map(|anchor| self.documents.original_offset(anchor));
            let cursor = self.documents.show_original(self.cursor);
            self.flip_to(cursor, anchor);
        }
    }

    fn show_repaired_if_due(&mut self) -> io::Result<()> {
        let needs_original = matches!(self.asking, Some(Asking::Edit(_)))
            || self
                .panel
                .as_ref()
                .is_some_and(|panel| panel.needs_original());
        if !self.wants_repaired || needs_original || self.documents.is_repaired() {
            return Ok(());
        }
        let shown = self
            .documents
            .try_showing_repaired(self.cursor, &self.work.choices);
        self.wants_repaired = shown.is_ok();
        if let Some(cursor) = shown? {
            self.flip_to(
                cursor,
                self.anchor
                    .map(|anchor| self.documents.shown_offset(anchor)),
            );
        }
        Ok(())
    }

    /// The cursor keeps its row on the screen, so that the two texts can be compared.
    fn flip_to(&mut self, cursor: u64, anchor: Option<u64>) {
        self.viewport.keep_row_of(self.cursor);
        self.cursor = cursor;
        self.anchor = anchor;
        self.search.hit = None;
        self.jumps.clear();
        self.forget_what_was_read();
    }

    fn forget_what_was_read(&mut self) {
        self.views.forget();
        self.dock.forget();
        if let Some(panel) = &mut self.panel {
            panel.forget();
        }
        self.visited = None;
        let reader = self.reader();
        if !reader.pages.store().is_arriving() {
            self.cursor = self.cursor.min(reader.size().saturating_sub(1));
        }
    }

    fn respond(&mut self, event: &Event) -> io::Result<Option<Request>> {
        if let Some(panel) = &mut self.panel {
            let outcome = panel.handle(event, self.documents.shown(), &self.work.choices.plan);
            return outcome.map_or(Ok(None), |outcome| self.take_outcome(outcome));
        }
        // Any key gives up a jump that is still waiting.
        self.message = None;
        self.pending = None;
        if self.answer_offer(event)? {
            return Ok(None);
        }
        match (self.asking.take(), event) {
            (Some(Asking::Target(prompt)), _) => self.type_target(prompt, event),
            (Some(Asking::Query(prompt)), _) => self.type_query(prompt, event),
            (Some(Asking::Edit(draft)), _) => self.type_into(draft, event)?,
            (Some(Asking::CopyFormat), _) => return Ok(copy::answer(self, event)),
            (Some(asking), _) if self.name_mark(&asking, event) => {}
            (_, Event::Mouse(mouse)) => self.point(*mouse),
            (_, Event::Paste(pasted)) => self.explain_paste(pasted),
            _ => {
                return KEYS
                    .action(event)
                    .map_or(Ok(None), |action| self.act(action));
            }
        }
        Ok(None)
    }

    /// Does what has become possible.
    fn catch_up(&mut self) -> io::Result<()> {
        self.pursue()?;
        self.show_repaired_if_due()?;
        if self.follows_end {
            self.keep_to_end();
        }
        Ok(())
    }

    fn look_after(&mut self) -> io::Result<()> {
        self.pursue_writing(Duration::ZERO);
        self.watch_disk()?;
        self.show_draft()?;
        if self.documents.tick()? {
            self.forget_what_was_read();
        }
        self.pursue_offer()?;
        if let Some(outcome) = self.panel.as_mut().and_then(|panel| panel.poll()) {
            self.take_outcome(outcome)?;
        }
        self.catch_up()?;
        self.dock
            .fill(self.documents.shown(), &self.work.choices.plan, self.cursor);
        self.document().read_ahead(self.cursor);
        self.reader().pages.check()
    }
}

impl Screen for Inspector {
    fn handle(&mut self, event: &Event) -> Option<Request> {
        let is_input =
            event.is_key_press() || event.is_key_repeat() || event.is_mouse() || event.is_paste();
        if !is_input || !self.wait_for_writing(event) {
            return None;
        }
        let result = self
            .respond(event)
            .and_then(|request| self.catch_up().map(|()| request));
        result.map_err(|error| self.complain(error)).ok()?
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        draw::inspector(self, canvas);
        if let Some(panel) = &mut self.panel {
            canvas.caret = None;
            panel.draw(canvas, self.documents.shown(), &self.work.choices.plan);
        }
    }

    fn tick(&mut self) -> bool {
        self.look_after()
            .unwrap_or_else(|error| self.complain(error));
        self.document().is_scanning()
            || self.reader().pages.store().is_arriving()
            || self.documents.progress().is_some()
            || self.pending.is_some()
            || self.writing.is_some()
            || self.dock.is_busy()
            || self.offer.as_ref().is_some_and(Offer::is_searching)
            || self.panel.as_ref().is_some_and(|panel| panel.is_busy())
    }

    fn may_quit(&mut self) -> bool {
        let has_asked = self
            .panel
            .as_ref()
            .is_some_and(|panel| panel.asks_to_leave());
        if let Some(Asking::Edit(draft)) = self.asking.take() {
            self.drop_draft(&draft)
                .unwrap_or_else(|error| self.complain(error));
        }
        has_asked || self.leave(Answer::Quit).is_some()
    }

    fn report(&mut self, failure: String) {
        self.complain(failure);
    }
}
