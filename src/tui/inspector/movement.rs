//! Moving the cursor and the viewport, by key and by mouse.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::Inspector;
use super::document::Key;
use super::jumps::Pending;
use super::keys::Unit;
use super::view::Name;
use crate::scan::{Direction, Place, Target};

const WHEEL_ROWS: usize = 3;

impl Inspector {
    pub(super) fn step(&mut self, unit: Unit, direction: Direction) {
        let reader = self.reader();
        let is_forward = direction == Direction::Forward;
        let last = reader.size().saturating_sub(1);
        let start_of = |offset: u64| {
            reader
                .sequence_at(offset)
                .map_or(offset, |sequence| sequence.offset)
        };
        let cluster = |offset: u64| {
            let parts = reader.grapheme_at(offset);
            parts
                .first()
                .zip(parts.last())
                .map_or(offset..offset + 1, |(first, last)| first.offset..last.end())
        };
        let moved = match (unit, is_forward) {
            (Unit::Sequence, _)
                if let Some(cell) =
                    self.views.sideways(self.document(), self.cursor, direction) =>
            {
                cell
            }
            (Unit::Byte, true) => self.cursor + 1,
            (Unit::Byte, false) => self.cursor.saturating_sub(1),
            (Unit::Sequence, true) => self.current().end,
            (Unit::Sequence, false) => start_of(self.current().start.saturating_sub(1)),
            (Unit::Grapheme, true) => cluster(self.cursor).end,
            (Unit::Grapheme, false) => cluster(self.current().start.saturating_sub(1)).start,
            (Unit::Line, _) => return self.go_to_edge_of_line(direction),
            (Unit::All, true) => return self.jump(start_of(last)),
            (Unit::All, false) => return self.jump(0),
            (Unit::Row, _) => self
                .views
                .rows_away(self.document(), self.cursor, 1, direction),
            (Unit::HalfPage, _) => return self.scroll(self.viewport.rows().div_ceil(2), direction),
            (Unit::Page, _) => return self.scroll(self.viewport.rows(), direction),
        };
        self.cursor = if moved > last { self.cursor } else { moved };
    }

    /// Moves the viewport and the cursor together.
    fn scroll(&mut self, rows: usize, direction: Direction) {
        let document = self.documents.shown();
        self.viewport.top = self
            .views
            .rows_away(document, self.viewport.top, rows, direction);
        self.cursor = self.views.rows_away(document, self.cursor, rows, direction);
    }

    pub(super) fn jump(&mut self, offset: u64) {
        self.jumps.push(self.cursor);
        self.cursor = offset.min(self.reader().size().saturating_sub(1));
        self.viewport.recentres = true;
    }

    pub(super) fn visit(&mut self, key: Key) {
        self.visited = Some(key);
        self.jump(key.0);
    }

    pub(super) fn keep_to_end(&mut self) {
        let last = self
            .reader()
            .sequence_at(self.reader().size().saturating_sub(1));
        self.cursor = last.map_or(0, |last| last.offset);
    }

    /// A line may be of any length, so one that leaves the block is left to the index.
    fn go_to_edge_of_line(&mut self, direction: Direction) {
        let block = self.reader().block_holding(self.cursor);
        let decoded = block.decoded();
        let (before, after) = decoded.text().split_at(decoded.place_of(self.cursor));
        let line_end = self.reader().verdict.line_end();
        let edge = match direction {
            Direction::Backward => memchr::memrchr(line_end, before).map(|end| end + 1),
            Direction::Forward => {
                memchr::memchr(line_end, after).map(|length| before.len() + length)
            }
        };
        match (edge, direction, self.document().place(self.cursor)) {
            (Some(at), ..) => self.cursor = decoded.cursor().offset(at),
            (_, Direction::Forward, _) if decoded.block.is_last => self.keep_to_end(),
            (.., Some(place)) => {
                let column = if direction == Direction::Forward {
                    u64::MAX
                } else {
                    1
                };
                self.pending = Some(Pending::Target(Target::Place(Place { column, ..place })));
            }
            _ => self.say("This line is very long, and the scan has not got here yet."),
        }
    }

    pub(super) fn go_back(&mut self) {
        match self.jumps.pop() {
            Some(offset) => {
                self.jump(offset);
                self.jumps.pop();
            }
            None => self.say("There is no jump to go back from."),
        }
    }

    pub(super) fn show_view(&mut self, view: Name) {
        if !view.suits(self.document()) {
            return self
                .say("Only CSV, TSV and JSON Lines are tables. --as csv reads a file as one.");
        }
        self.views.shown = view;
        self.viewport.recentres = true;
    }

    pub(super) fn flip_only_damaged(&mut self) {
        let was_table = self.views.shown == Name::Table;
        self.show_view(Name::Table);
        if self.views.shown != Name::Table {
            return;
        }
        let only_damaged = !was_table || !self.views.table.only_damaged;
        self.views.table.only_damaged = only_damaged;
        match self
            .views
            .table
            .nearest_damage(self.documents.shown(), self.cursor)
        {
            _ if !only_damaged => {}
            Some(offset) => self.cursor = offset,
            None if self.document().is_scanning() => self.say("No damaged record so far."),
            None => {
                self.views.table.only_damaged = false;
                self.say("No record is damaged.");
            }
        }
    }

    pub(super) fn point(&mut self, mouse: MouseEvent) {
        let at = Position {
            x: mouse.column,
            y: mouse.row,
        };
        let strip = self.viewport.strip;
        let under = self.viewport.offset_at(at);
        self.follows_end = false;
        if mouse.kind == MouseEventKind::Down(MouseButton::Left) {
            if let Some(key) = self.dock.finding_at(at) {
                return self.visit(key);
            }
            if let Some(&(_, view)) = self.viewport.tabs.iter().find(|(tab, _)| tab.contains(at)) {
                return self.show_view(view);
            }
        }
        match (mouse.kind, under) {
            (MouseEventKind::ScrollUp, _) => self.scroll(WHEEL_ROWS, Direction::Backward),
            (MouseEventKind::ScrollDown, _) => self.scroll(WHEEL_ROWS, Direction::Forward),
            (
                MouseEventKind::Down(MouseButton::Left) | MouseEventKind::Drag(MouseButton::Left),
                _,
            ) if strip.contains(at) => {
                self.jump(
                    super::strip::stretch(self.reader().size(), strip.height, at.y - strip.y).start,
                );
            }
            (MouseEventKind::Down(MouseButton::Left), Some(offset)) => {
                (self.cursor, self.anchor) = (offset, None)
            }
            (MouseEventKind::Drag(MouseButton::Left), Some(offset)) => {
                self.anchor.get_or_insert(self.cursor);
                self.cursor = offset;
            }
            _ => {}
        }
    }
}
