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
    let mut pen = Pen::of(&Cell::EMPTY);
    for (x, cell) in cells[..used]
        .iter()
        .enumerate()
        .filter(|(_, cell)| !cell.symbol().is_empty())
    {
        pen.change_to(Pen::of(cell), out);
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

#[derive(Clone, Copy, PartialEq)]
struct Pen {
    text: Color,
    ground: Color,
    modifier: Modifier,
}

impl Pen {
    fn of(cell: &Cell) -> Self {
        Self {
            text: cell.fg,
            ground: cell.bg,
            modifier: cell.modifier,
        }
    }

    fn change_to(&mut self, next: Self, out: &mut Vec<u8>) {
        if *self == next {
            return;
        }
        out.extend(b"\x1b[");
        if self.modifier != next.modifier {
            *self = Self::of(&Cell::EMPTY);
            out.extend(b"0;");
            let codes = [
                (Modifier::BOLD, b"1;"),
                (Modifier::DIM, b"2;"),
                (Modifier::UNDERLINED, b"4;"),
                (Modifier::REVERSED, b"7;"),
            ];
            for (flag, code) in codes {
                if next.modifier.contains(flag) {
                    out.extend(code);
                }
            }
        }
        for (old, new, layer) in [
            (self.text, next.text, b'3'),
            (self.ground, next.ground, b'4'),
        ] {
            match new {
                _ if old == new => {}
                Color::Indexed(index) => {
                    out.extend([layer, b'8', b';', b'5', b';']);
                    out.extend(itoa::Buffer::new().format(index).bytes().chain(*b";"));
                }
                _ => out.extend([layer, b'9', b';']),
            }
        }
        out.pop();
        out.push(b'm');
        *self = next;
    }
}
