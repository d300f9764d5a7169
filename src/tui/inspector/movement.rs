//! Moving the cursor and the viewport, by key and by mouse.

use crossterm::event::{MouseButton, MouseEvent, MouseEventKind};
use ratatui::layout::Position;

use super::Inspector;
use super::keys::Unit;
use crate::scan::Direction;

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
            (Unit::Byte, true) => self.cursor + 1,
            (Unit::Byte, false) => self.cursor.saturating_sub(1),
            (Unit::Sequence, true) => self.current().end,
            (Unit::Sequence, false) => start_of(self.current().start.saturating_sub(1)),
            (Unit::Grapheme, true) => cluster(self.cursor).end,
            (Unit::Grapheme, false) => cluster(self.current().start.saturating_sub(1)).start,
            (Unit::All, true) => return self.jump(start_of(last)),
            (Unit::All, false) => return self.jump(0),
            (Unit::Row, _) => self.views.rows_away(reader, self.cursor, 1, direction),
            (Unit::HalfPage, _) => return self.scroll(self.viewport.rows().div_ceil(2), direction),
            (Unit::Page, _) => return self.scroll(self.viewport.rows(), direction),
        };
        self.cursor = if moved > last { self.cursor } else { moved };
    }

    /// Moves the viewport and the cursor together.
    fn scroll(&mut self, rows: usize, direction: Direction) {
        let reader = &self.document.reader;
        self.viewport.top = self
            .views
            .rows_away(reader, self.viewport.top, rows, direction);
        self.cursor = self.views.rows_away(reader, self.cursor, rows, direction);
    }

    pub(super) fn jump(&mut self, offset: u64) {
        self.jumps.push(self.cursor);
        self.cursor = offset.min(self.reader().size().saturating_sub(1));
        self.viewport.recentres = true;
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

    pub(super) fn switch_view(&mut self, direction: Direction) {
        self.views.switch(direction);
        self.viewport.recentres = true;
    }

    pub(super) fn point(&mut self, mouse: MouseEvent) {
        let at = Position {
            x: mouse.column,
            y: mouse.row,
        };
        let strip = self.viewport.strip;
        let under = self.viewport.offset_at(at);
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
