//! A box over the screen, for help and panels. It rises from the foot, so the data above it stays in view.

use ratatui::layout::{Margin, Rect};

use super::canvas::{Canvas, cell_at, header_body_footer, inset, top_rows};
use super::keymap::{Hint, footer};
use crate::layout::{Line, Tone};

const WIDEST: u16 = 124;
/// The border and a space on each side.
const PADDING: u16 = 2;

/// The most that a box can hold.
pub fn room(canvas: &Canvas) -> Rect {
    outer_room(canvas).inner(Margin::new(PADDING, 1))
}

fn outer_room(canvas: &Canvas) -> Rect {
    let [_, body, _] = header_body_footer(canvas.area());
    let body = top_rows(body, u16::from(body.height > 20)).1;
    let width = body.width.min(WIDEST);
    Rect {
        x: (body.width - width) / 2,
        width,
        ..body
    }
}

/// Draws an empty box that holds `height` rows or as many as fit, and gives its inside.
pub fn frame(canvas: &mut Canvas, title: Line, height: usize) -> Rect {
    let room = outer_room(canvas);
    let free_rows = usize::from(room.height).saturating_sub(height + 2);
    let (_, outer) = top_rows(room, free_rows as u16);
    canvas.caret = None;
    canvas.fill(outer, ' ');
    if outer.width < 2 || outer.height < 2 {
        return Rect::ZERO;
    }
    let right = outer.right() - 1;
    let bottom = outer.bottom() - 1;
    canvas.rule(inset(outer), title);
    canvas.rule(Rect { y: bottom, ..outer }, Line::default());
    for (x, top_corner, bottom_corner) in [(outer.x, '╭', '╰'), (right, '╮', '╯')] {
        canvas.fill(
            Rect {
                x,
                width: 1,
                ..outer
            },
            '│',
        );
        canvas.fill(cell_at(x, outer.y), top_corner);
        canvas.fill(cell_at(x, bottom), bottom_corner);
    }
    outer.inner(Margin::new(PADDING, 1))
}

/// A box's title: its name, and a remark.
pub fn title(name: &str, remark: &str) -> Line {
    let title = Line::new(name, Tone::Strong);
    if remark.is_empty() {
        title
    } else {
        title.with(format!(" · {remark}"), Tone::Faint)
    }
}

/// Takes over the foot of the screen.
pub fn hints(canvas: &mut Canvas, hints: &[Hint]) {
    let [.., foot] = header_body_footer(canvas.area());
    canvas.fill(foot, ' ');
    canvas.line(inset(foot), &footer(hints, inset(foot).width.into()));
}
