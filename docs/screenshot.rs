//! Draws docs/screenshot.svg: the real program in a pseudo-terminal, on the mojibake in its sample.
//!
//! `cargo build --release && cargo run --example screenshot -- target/release/mojiscope`

#[path = "../tests/common/pty.rs"]
mod pty;

use std::fmt::Write;

use anyhow::{Context, Result};

const SIZE: (u16, u16) = (124, 28);
const CELL: (u16, u16) = (9, 19);
const BACKGROUND: &str = "#1b1d23";
const FOREGROUND: &str = "#d6d9df";

/// One of xterm's 240 fixed colours.
fn colour_of(index: u8) -> String {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let [red, green, blue] = match index.saturating_sub(16) {
        cube @ ..216 => [cube / 36, cube / 6 % 6, cube % 6].map(level),
        grey => [8 + 10 * (grey - 216); 3],
    };
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn main() -> Result<()> {
    let binary = std::fs::canonicalize(
        std::env::args()
            .nth(1)
            .context("give the path of the binary")?,
    )?;
    let mut session = pty::Session::start(&binary.to_string_lossy(), &[], SIZE);
    session.wait_for("5 errors");
    session.send("\x1b]11;rgb:1b/1d/23\x07]");
    session.wait_for("saved as");
    session.wait_for("lookalike");
    session.wait_for("next");
    let width = (SIZE.0 + 2) * CELL.0;
    let height = (SIZE.1 + 1) * CELL.1;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' width='{width}' font-size='15' shape-rendering='crispEdges' \
         font-family='DejaVu Sans Mono,Menlo,Consolas,monospace'>\n<rect width='100%' height='100%' rx='8' fill='{BACKGROUND}'/>\n"
    );
    for (row, column) in (0..SIZE.1).flat_map(|row| (0..SIZE.0).map(move |column| (row, column))) {
        let cell = session
            .screen()
            .cell(row, column)
            .context("the screen is smaller than was asked")?;
        let x = (column + 1) * CELL.0;
        let y = row * CELL.1 + CELL.1 / 2;
        let colour = match cell.fgcolor() {
            vt100::Color::Idx(index) => &colour_of(index),
            _ => FOREGROUND,
        };
        if let vt100::Color::Idx(index) = cell.bgcolor() {
            write!(
                svg,
                "<rect x='{x}' y='{y}' width='{}' height='{}' fill='{}'/>",
                CELL.0,
                CELL.1,
                colour_of(index)
            )?;
        }
        let bar = [
            (cell.inverse(), y, CELL.1),
            (cell.underline(), y + CELL.1 - 2, 1),
        ]
        .into_iter()
        .find(|(is_set, ..)| *is_set);
        if let Some((_, top, height)) = bar {
            write!(
                svg,
                "<rect x='{x}' y='{top}' width='{}' height='{height}' fill='{colour}'/>",
                CELL.0
            )?;
        }
        if !cell.contents().trim().is_empty() {
            let fill = if cell.inverse() { BACKGROUND } else { colour };
            let weight = if cell.bold() {
                " font-weight='bold'"
            } else {
                ""
            };
            write!(
                svg,
                "<text x='{x}' y='{}' fill='{fill}'{weight}>{}</text>",
                y + 14,
                htmlize::escape_text(cell.contents())
            )?;
        }
    }
    Ok(std::fs::write(
        concat!(env!("CARGO_MANIFEST_DIR"), "/docs/screenshot.svg"),
        svg + "\n</svg>\n",
    )?)
}
