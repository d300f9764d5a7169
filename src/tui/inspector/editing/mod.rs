//! Changing, inserting and deleting, and going back and forth in the history.

mod identical;
mod target;

use std::io;
use std::ops::Range;
use std::sync::Arc;

use crossterm::event::Event;
pub use identical::Offer;
use ratatui::layout::Rect;
use target::{Chosen, Target};

use super::document::{Document, PlacedFault};
use super::keys::Edit;
use super::work::{Kind, Moved};
use super::{Asking, Inspector};
use crate::diagnose::{Code, Verdict};
use crate::edit::ChangeSet;
use crate::layout::figures::count;
use crate::layout::{Line, Tone};
use crate::source::Store;
use crate::tui::canvas::Canvas;
use crate::tui::keymap::Keymap;
use crate::tui::prompt::{Prompt, Reply};
use crate::unicode::escape::hex;

const EXAMPLE: &str = "text, U+00FC or hex:c3 bc";

pub const OFFER: Keymap<()> = Keymap(&[(
    "After an edit",
    &[("a y", (), "change every identical place too")],
)]);

/// An edit that is being typed. The screen shows it already, and the history does not have it yet.
pub struct Draft {
    prompt: Prompt,
    target: Target,
    /// The source and its verdict without the draft.
    store: Store,
    verdict: Arc<Verdict>,
    /// What was typed when the screen last caught up.
    shown: String,
}

impl Draft {
    pub fn is_ahead_of_screen(&self) -> bool {
        self.prompt.text() != self.shown
    }

    pub fn draw(&self, canvas: &mut Canvas, area: Rect) {
        let remark = match self.target.change_to(self.prompt.text()) {
            Err(error) => Line::new(error, Tone::Error),
            Ok(changes) => {
                let bytes = changes
                    .iter()
                    .next()
                    .map(|(_, bytes)| hex(bytes))
                    .unwrap_or_default();
                Line::new(format!("in {}: {bytes}", self.target.encoding), Tone::Faint)
            }
        };
        self.prompt.draw_with(canvas, area, &remark);
    }
}

/// The fewest bad bytes that hold the `current` sequence. The sound words within a long fault are not among them.
fn bad_bytes_at(document: &Document, current: Range<u64>) -> Option<Range<u64>> {
    let mut parts = Vec::new();
    for PlacedFault { block, fault, .. } in document.faults_in(current.clone()) {
        let decoded = block.decoded();
        let at = decoded.place_of(current.start);
        if fault.kind.cause.code() != Code::WrongEncoding {
            let part = fault
                .bad_parts(decoded.text())
                .find(|part| part.contains(&at));
            parts.extend(part.map(|part| decoded.cursor().offsets(part)));
        }
    }
    parts
        .into_iter()
        .min_by_key(|offsets| offsets.end - offsets.start)
}

impl Inspector {
    pub(super) fn start_edit(&mut self, edit: Edit) -> io::Result<()> {
        if self.opened.store.is_arriving() {
            self.say("The input is still arriving. It can be edited once it has ended.");
            return Ok(());
        }
        self.show_original();
        let document = &self.documents.original;
        let current = self.current();
        let narrowest = bad_bytes_at(document, current.clone());
        let (offsets, chosen) = match (edit, self.selection(), narrowest) {
            (Edit::Insert, ..) => (current.start..current.start, Chosen::Gap),
            (Edit::Append, ..) => (current.end..current.end, Chosen::Gap),
            (_, Some(selection), _) => (selection, Chosen::Selection),
            (Edit::Change, _, Some(finding)) => (finding, Chosen::Finding),
            _ => (current, Chosen::Sequence),
        };
        if offsets.is_empty() && chosen == Chosen::Sequence {
            self.say("There are no bytes here. Press i to insert some.");
            return Ok(());
        }
        let draft = Draft {
            prompt: Prompt::new(
                if chosen == Chosen::Gap {
                    "insert"
                } else {
                    "change to"
                },
                EXAMPLE,
            ),
            target: Target::new(document, offsets.clone(), chosen),
            store: document.reader.pages.store().clone(),
            verdict: Arc::clone(&document.reader.thorough),
            shown: String::new(),
        };
        self.anchor = None;
        if edit == Edit::Delete {
            return self.make_edit(draft);
        }
        self.search.hit = Some(offsets);
        self.asking = Some(Asking::Edit(Box::new(draft)));
        Ok(())
    }

    pub(super) fn type_into(&mut self, mut draft: Box<Draft>, event: &Event) -> io::Result<()> {
        match draft.prompt.handle(event) {
            Reply::Cancelled => return self.drop_draft(&draft),
            Reply::Entered(typed) if typed.is_empty() => return self.drop_draft(&draft),
            Reply::Entered(typed) if draft.target.change_to(&typed).is_ok() => {
                return self.make_edit(*draft);
            }
            // The prompt says what is wrong with it.
            Reply::Entered(_) | Reply::Editing => self.asking = Some(Asking::Edit(draft)),
        }
        Ok(())
    }

    pub(super) fn drop_draft(&mut self, draft: &Draft) -> io::Result<()> {
        self.search.hit = None;
        if draft.shown.is_empty() {
            return Ok(());
        }
        self.cursor = draft.target.offsets.start;
        self.show_store(self.work.store(), draft.target.first_offset())
    }

    /// Lets the data and the findings catch up with what is being typed.
    pub(super) fn show_draft(&mut self) -> io::Result<()> {
        let Some(Asking::Edit(draft)) = &mut self.asking else {
            return Ok(());
        };
        if !draft.is_ahead_of_screen() {
            return Ok(());
        }
        draft.shown = draft.prompt.text().into();
        let changes = draft
            .target
            .change_to(&draft.shown)
            .ok()
            .filter(|_| !draft.shown.is_empty())
            .unwrap_or_default();
        let Target { offsets, .. } = &draft.target;
        let written = changes
            .iter()
            .next()
            .map(|(range, bytes)| range.start as u64..(range.start + bytes.len()) as u64);
        self.search.hit = Some(written.unwrap_or(offsets.clone()));
        self.cursor = offsets.start;
        let first_offset = draft.target.first_offset();
        let store = self.work.store_after(&changes);
        self.show_store(store, first_offset)
    }

    fn make_edit(&mut self, draft: Draft) -> io::Result<()> {
        let Draft {
            prompt,
            target,
            store,
            verdict,
            ..
        } = draft;
        let changes: ChangeSet = target.change_to(prompt.text()).map_err(io::Error::other)?;
        let is_telling = !prompt.text().is_empty() || !target.is_plain_sequence();
        if is_telling && let Some(sought) = target.sought.clone() {
            self.offer = Offer::start(sought, &changes, &store, &verdict);
        }
        let moved = self.work.edit(changes, target.offsets.start);
        self.follow(&moved, target.first_offset())
    }

    /// Says whether `event` takes up the offer. Any other key lets it go.
    pub(super) fn answer_offer(&mut self, event: &Event) -> io::Result<bool> {
        let Some(mut offer) = self.offer.take() else {
            return Ok(false);
        };
        if OFFER.action(event).is_none() {
            return Ok(false);
        }
        offer.wait()?;
        if offer.poll()? == Some(0) {
            return Ok(false);
        }
        offer.is_accepted = true;
        self.offer = Some(offer);
        self.pursue_offer().map(|()| true)
    }

    pub(super) fn pursue_offer(&mut self) -> io::Result<()> {
        let Some(mut offer) = self.offer.take() else {
            return Ok(());
        };
        match offer.poll()? {
            Some(0) => {}
            Some(_) if offer.is_accepted => {
                self.show_original();
                let Some(single) = self.work.undo() else {
                    return Ok(());
                };
                self.carry_places(&single);
                let changes = offer.changes();
                let cursor = changes
                    .map(single.cursor as usize..single.cursor as usize)
                    .start;
                let moved = self.work.edit(changes, single.cursor);
                self.follow(&moved, moved.first_change())?;
                self.cursor = (cursor as u64).min(self.reader().size().saturating_sub(1));
                self.say(format!(
                    "Changed {}. u undoes them, W writes.",
                    count(moved.places(), "place")
                ));
            }
            _ => self.offer = Some(offer),
        }
        Ok(())
    }

    pub(super) fn undo(&mut self) -> io::Result<()> {
        self.show_original();
        let moved = self.work.undo();
        self.retrace(moved, "Undid", "There is nothing to undo.")
    }

    pub(super) fn redo(&mut self) -> io::Result<()> {
        self.show_original();
        let moved = self.work.redo();
        self.retrace(moved, "Redid", "There is nothing to redo.")
    }

    fn retrace(&mut self, moved: Option<Moved>, verb: &str, nothing: &str) -> io::Result<()> {
        let Some(moved) = moved else {
            self.say(nothing);
            return Ok(());
        };
        self.say(match moved.kind {
            Kind::Edit => format!("{verb} an edit in {}.", count(moved.places(), "place")),
            Kind::Repair => format!("{verb} a choice of repairs."),
            Kind::Reading => format!("{verb} a choice of encoding."),
        });
        self.follow(&moved, moved.first_change())
    }

    /// Brings the screen up to a step of the history, which changed nothing before `first_offset`.
    pub(super) fn follow(&mut self, moved: &Moved, first_offset: u64) -> io::Result<()> {
        self.carry_places(moved);
        self.cursor = moved.cursor;
        self.viewport.recentres = true;
        self.anchor = None;
        self.search.hit = None;
        self.show_store(self.work.store(), first_offset)
    }

    fn carry_places(&mut self, moved: &Moved) {
        for offset in self.jumps.iter_mut().chain(self.marks.offsets()) {
            *offset = moved.carry(*offset);
        }
    }

    pub(super) fn show_store(&mut self, store: Store, changed_from: u64) -> io::Result<()> {
        self.documents.drop_repair();
        let result =
            self.documents
                .original
                .switch_to(store, changed_from, &self.work.choices.policy);
        self.forget_what_was_read();
        result
    }
}

#[cfg(test)]
mod tests;
