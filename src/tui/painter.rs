//! Writes frames to a terminal so that no glyph can move its neighbours.
//!
//! Terminals disagree about the width of emoji and of complex clusters. So a changed row is written to its end,
//! each doubtful glyph on cells that were just cleared, and the cursor is placed anew after it.

use core::fmt::NumBuffer;
use std::io::{self, Write};

use super::canvas::{Canvas, Cell, Symbol};
use super::palette::Pen;

#[derive(Default)]
pub struct Painter {
    shown: Option<Canvas>,
}

impl Painter {
    /// Makes the next frame write every row.
    pub fn forget(&mut self) {
        self.shown = None;
    }

    pub fn paint(&mut self, canvas: Canvas, terminal: &mut impl Write) -> io::Result<()> {
        let shown = self
            .shown
            .take()
            .filter(|shown| shown.area() == canvas.area());
        let mut out = Vec::new();
        for y in 0..canvas.area().height {
            let start = shown
                .as_ref()
                .map_or(Some(0), |shown| first_changed_pane(shown, &canvas, y));
            if let Some(start) = start {
                write_row(&canvas, y, start, &mut out)?;
            }
        }
        if !out.is_empty() || shown.is_none_or(|shown| shown.caret != canvas.caret) {
            let caret = canvas.caret.map_or("\x1b[?25l".into(), |at| {
                format!("\x1b[{};{}H\x1b[?25h", at.y + 1, at.x + 1)
            });
            // Between these two marks a terminal that can holds the old frame until the new one is whole.
            terminal.write_all(
                &[b"\x1b[?2026h", &out[..], caret.as_bytes(), b"\x1b[?2026l"].concat(),
            )?;
            terminal.flush()?;
        }
        self.shown = Some(canvas);
        Ok(())
    }
}

/// Where row `y` must be written from: the rule before its first change. `None` if it has not changed.
fn first_changed_pane(old: &Canvas, new: &Canvas, y: u16) -> Option<usize> {
    let differ = |(a, b): (&Cell, &Cell)| match (a.symbol, b.symbol) {
        (Symbol::Cluster(in_old), Symbol::Cluster(in_new)) => {
            a.pen != b.pen || old.clusters[in_old as usize] != new.clusters[in_new as usize]
        }
        _ => a != b,
    };
    let first = old.row(y).iter().zip(new.row(y)).position(differ)?;
    Some(
        new.row(y)[..first]
            .iter()
            .rposition(|cell| cell.symbol == Symbol::Char('│'))
            .unwrap_or(0),
    )
}

/// All that shows of a space.
fn look_of_space(pen: Pen) -> Option<Option<u8>> {
    (!pen.is_underlined && !pen.is_reversed).then_some(pen.ground)
}

fn write_row(canvas: &Canvas, y: u16, start: usize, out: &mut Vec<u8>) -> io::Result<()> {
    let cells = canvas.row(y);
    let is_space_as_with = |cell: &Cell, pen: Pen| {
        cell.symbol == Symbol::Char(' ')
            && look_of_space(pen).is_some()
            && look_of_space(pen) == look_of_space(cell.pen)
    };
    let used = cells
        .iter()
        .rposition(|cell| !is_space_as_with(cell, Pen::default()))
        .map_or(0, |last| last + 1);
    write!(out, "\x1b[{};{}H\x1b[K", y + 1, start + 1)?;
    let mut pen = Pen::default();
    for (x, cell) in cells[..used].iter().enumerate().skip(start) {
        if pen != cell.pen && !is_space_as_with(cell, pen) {
            write_change(pen, cell.pen, out);
            pen = cell.pen;
        }
        match cell.symbol {
            Symbol::Covered => continue,
            Symbol::Char(c) => out.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes()),
            Symbol::Cluster(index) => {
                out.extend_from_slice(canvas.clusters[index as usize].as_bytes())
            }
        }
        // Box drawing and our own marks are one cell wide wherever the rest of the screen holds together.
        if !matches!(
            cell.symbol,
            Symbol::Char(' '..='~' | '·' | '‹' | '›' | '\u{2500}'..='\u{259f}')
        ) {
            let covered = cells[x + 1..]
                .iter()
                .take_while(|next| next.symbol == Symbol::Covered)
                .count();
            out.extend_from_slice(b"\x1b[");
            let column = x + covered + 2;
            out.extend_from_slice(column.format_into(&mut NumBuffer::new()).as_bytes());
            out.push(b'G');
        }
    }
    out.write_all(b"\x1b[0m")
}

fn write_change(mut old: Pen, new: Pen, out: &mut Vec<u8>) {
    let effects = |pen: Pen| [pen.is_bold, pen.is_dim, pen.is_underlined, pen.is_reversed];
    out.extend_from_slice(b"\x1b[");
    if effects(old) != effects(new) {
        old = Pen::default();
        out.extend_from_slice(b"0;");
        for (is_set, code) in effects(new).into_iter().zip([b"1;", b"2;", b"4;", b"7;"]) {
            if is_set {
                out.extend_from_slice(code);
            }
        }
    }
    for (old, new, layer) in [(old.text, new.text, b'3'), (old.ground, new.ground, b'4')] {
        match new {
            _ if old == new => {}
            Some(index) => {
                out.extend_from_slice(&[layer, b'8', b';', b'5', b';']);
                out.extend_from_slice(index.format_into(&mut NumBuffer::new()).as_bytes());
                out.push(b';');
            }
            None => out.extend_from_slice(&[layer, b'9', b';']),
        }
    }
    out.pop();
    out.push(b'm');
}
