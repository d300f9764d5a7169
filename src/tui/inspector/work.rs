//! What the user has done to a source: edits, choices of repairs and of readings, in one history.

use std::sync::Arc;

use crate::diagnose::Policy;
use crate::edit::{ChangeSet, Edited, Reversal};
use crate::rewrite::Plan;
use crate::source::{Source, Store};

/// How to read the source, and which repairs are ticked.
#[derive(Clone)]
pub struct Choices {
    pub policy: Policy,
    pub plan: Plan,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Edit,
    Repair,
    /// Another way to read the same bytes, which is nothing to write.
    Reading,
}

struct Step {
    /// No two steps share it, so it names the state that follows.
    id: u64,
    kind: Kind,
    changes: Arc<ChangeSet>,
    /// Those from before it while it is done, and from after it while it is undone.
    other_choices: Choices,
    cursor: u64,
}

/// A step that was just made, undone or redone.
pub struct Moved {
    pub kind: Kind,
    changes: Arc<ChangeSet>,
    is_undone: bool,
    /// Where it was made.
    pub cursor: u64,
}

/// The latest steps that are done, of each sort that matters. 0 is none.
#[derive(Clone, Copy, Default)]
struct State {
    edit: u64,
    edit_or_repair: u64,
    has_repair: bool,
    places: u64,
}

pub struct Work {
    pub choices: Choices,
    /// The file as it is on disk, and how much of it `edited` has taken in.
    base: Store,
    taken: u64,
    edited: Edited,
    done: Vec<(Step, Reversal, State)>,
    undone: Vec<Step>,
    steps_made: u64,
    on_disk: State,
    written: State,
}

impl Moved {
    /// Where the byte at `offset` is now.
    pub fn carry(&self, offset: u64) -> u64 {
        let byte = offset as usize..offset as usize + 1;
        let now = if self.is_undone {
            self.changes.map_back(byte.clone())
        } else {
            self.changes.map(byte.clone())
        };
        // What was put in just before a byte lies within its range.
        now.end.saturating_sub(1).max(now.start) as u64
    }

    /// The offset before which nothing has changed.
    pub fn first_change(&self) -> u64 {
        self.changes
            .iter()
            .next()
            .map_or(0, |(range, _)| range.start as u64)
    }

    pub fn places(&self) -> u64 {
        self.changes.len() as u64
    }
}

impl Work {
    pub fn new(base: Store, policy: Policy) -> Self {
        Self {
            choices: Choices {
                policy,
                plan: Plan::default(),
            },
            base,
            taken: 0,
            edited: Edited::default(),
            done: Vec::new(),
            undone: Vec::new(),
            steps_made: 0,
            on_disk: State::default(),
            written: State::default(),
        }
    }

    fn state(&self) -> State {
        self.done
            .last()
            .map_or(State::default(), |(.., state)| *state)
    }

    /// Whether the bytes are other than those on disk.
    pub fn is_edited(&self) -> bool {
        self.state().edit != self.on_disk.edit
    }

    /// In how many places they were edited since.
    pub fn edited_places(&self) -> u64 {
        self.state()
            .places
            .abs_diff(self.on_disk.places)
            .max(self.is_edited().into())
    }

    pub fn is_unwritten(&self) -> bool {
        let state = self.state().edit_or_repair;
        state != self.written.edit_or_repair && state != self.on_disk.edit_or_repair
    }

    /// Someone who has only edited expects no other change. Anyone else who writes is after the repairs.
    pub fn is_after_repairs(&self) -> bool {
        let has_ever_edited =
            self.state().edit > 0 || self.undone.iter().any(|step| step.kind == Kind::Edit);
        self.state().has_repair || !has_ever_edited
    }

    /// The bytes as they now are.
    pub fn store(&self) -> Store {
        if self.is_edited() {
            Store::new(self.edited.clone())
        } else {
            self.base.clone()
        }
    }

    /// The bytes as they would be after `changes`.
    pub fn store_after(&mut self, changes: &ChangeSet) -> Store {
        self.start_from_disk();
        let mut edited = self.edited.clone();
        edited.apply(changes);
        Store::new(edited)
    }

    fn start_from_disk(&mut self) {
        if !self.is_edited() {
            self.edited = Edited::default();
            self.taken = 0;
            self.take_in_growth();
        }
    }

    /// Adds what has been appended to the file, and gives the offset where that now starts.
    pub fn take_in_growth(&mut self) -> u64 {
        let old_end = self.edited.size();
        let size = self.base.size().max(self.taken);
        self.edited.append(&self.base, self.taken..size);
        self.taken = size;
        old_end
    }

    pub fn edit(&mut self, changes: ChangeSet, cursor: u64) -> Moved {
        let moved = Moved {
            kind: Kind::Edit,
            changes: Arc::new(changes),
            is_undone: false,
            cursor,
        };
        let mut choices = self.choices.clone();
        let exceptions = std::mem::take(&mut choices.plan.exceptions).into_iter();
        choices.plan.exceptions = exceptions
            .map(|((code, offset), is_ticked)| ((code, moved.carry(offset)), is_ticked))
            .collect();
        for (range, _) in choices
            .policy
            .undo
            .iter_mut()
            .filter(|(range, _)| range.end < u64::MAX)
        {
            let now = moved.changes.map(range.start as usize..range.end as usize);
            *range = now.start as u64..now.end as u64;
        }
        self.add(Kind::Edit, moved.changes, choices, cursor)
    }

    pub fn choose(&mut self, kind: Kind, choices: Choices, cursor: u64) -> Moved {
        self.add(kind, Arc::default(), choices, cursor)
    }

    fn add(
        &mut self,
        kind: Kind,
        changes: Arc<ChangeSet>,
        other_choices: Choices,
        cursor: u64,
    ) -> Moved {
        self.undone.clear();
        self.steps_made += 1;
        self.make(Step {
            id: self.steps_made,
            kind,
            changes,
            other_choices,
            cursor,
        })
    }

    fn make(&mut self, mut step: Step) -> Moved {
        self.start_from_disk();
        let mut state = self.state();
        state.places += step.changes.len() as u64;
        state.has_repair |= step.kind == Kind::Repair;
        if step.kind == Kind::Edit {
            state.edit = step.id;
        }
        if step.kind != Kind::Reading {
            state.edit_or_repair = step.id;
        }
        std::mem::swap(&mut self.choices, &mut step.other_choices);
        let reversal = self.edited.apply(&step.changes);
        let moved = step.moved();
        self.done.push((step, reversal, state));
        moved
    }

    pub fn undo(&mut self) -> Option<Moved> {
        self.start_from_disk();
        let (mut step, reversal, _) = self.done.pop()?;
        self.edited.revert(reversal);
        std::mem::swap(&mut self.choices, &mut step.other_choices);
        let moved = Moved {
            is_undone: true,
            ..step.moved()
        };
        self.undone.push(step);
        Some(moved)
    }

    pub fn redo(&mut self) -> Option<Moved> {
        let step = self.undone.pop()?;
        Some(self.make(step))
    }

    pub fn note_written(&mut self) {
        self.written = self.state();
    }

    /// The file on disk is now `base`, which has these very bytes. The history goes on.
    pub fn note_replaced_by(&mut self, base: Store) {
        self.base = base;
        self.on_disk = self.state();
        self.written = self.on_disk;
    }
}

impl Step {
    fn moved(&self) -> Moved {
        Moved {
            kind: self.kind,
            changes: Arc::clone(&self.changes),
            is_undone: false,
            cursor: self.cursor,
        }
    }
}
