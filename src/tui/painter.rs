//! Writes frames to a terminal so that no glyph can move its neighbours.
//!
//! Terminals disagree about the width of emoji and of complex clusters. So a row that changed is written whole,
//! each doubtful glyph on cells that were just cleared, and the cursor is placed anew after it.

use std::io::{self, Write};

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::{Color, Modifier};

use super::canvas::Canvas;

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
            if shown
                .as_ref()
                .is_none_or(|shown| row(&shown.buffer, y) != row(&canvas.buffer, y))
            {
                write_row(row(&canvas.buffer, y), y, &mut out)?;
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

fn row(buffer: &Buffer, y: u16) -> &[Cell] {
    let width = usize::from(buffer.area.width);
    &buffer.content[usize::from(y) * width..][..width]
}

fn write_row(cells: &[Cell], y: u16, out: &mut Vec<u8>) -> io::Result<()> {
    let used = cells
        .iter()
        .rposition(|cell| *cell != Cell::EMPTY)
        .map_or(0, |last| last + 1);
    write!(out, "\x1b[{};1H\x1b[2K", y + 1)?;
    let mut pen = (Color::Reset, Modifier::empty());
    for (x, cell) in cells[..used]
        .iter()
        .enumerate()
        .filter(|(_, cell)| !cell.symbol().is_empty())
    {
        if pen != (cell.fg, cell.modifier) {
            pen = (cell.fg, cell.modifier);
            write_pen(pen, out);
        }
        out.extend(cell.symbol().bytes());
        // Box drawing and the middle dot are one cell wide wherever the rest of the screen holds together.
        if !cell.symbol().is_ascii()
            && !cell
                .symbol()
                .chars()
                .all(|c| matches!(c, '·' | '\u{2500}'..='\u{259f}'))
        {
            let next = x
                + 1
                + cells[x + 1..]
                    .iter()
                    .take_while(|covered| covered.symbol().is_empty())
                    .count();
            out.extend(b"\x1b[");
            out.extend(itoa::Buffer::new().format(next + 1).bytes().chain(*b"G"));
        }
    }
    out.write_all(b"\x1b[0m")
}

/// The colours go out as the eight that every terminal has.
fn write_pen((colour, modifier): (Color, Modifier), out: &mut Vec<u8>) {
    out.extend(b"\x1b[0");
    for (flag, code) in [
        (Modifier::BOLD, b";1"),
        (Modifier::DIM, b";2"),
        (Modifier::UNDERLINED, b";4"),
        (Modifier::REVERSED, b";7"),
    ] {
        out.extend(if modifier.contains(flag) {
            &code[..]
        } else {
            &[]
        });
    }
    if let Color::Indexed(index) = colour {
        out.extend([b';', b'3', b'0' + index % 8]);
    }
    out.push(b'm');
}
