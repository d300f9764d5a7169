//! Draws docs/screenshot.svg: the real program in a pseudo-terminal, on the mojibake in its sample.
//!
//! `cargo build --release && cargo run --example screenshot -- target/release/mojiscope`

#[path = "../tests/common/pty.rs"]
mod pty;

use std::fmt::Write;

use anyhow::{Context, Result};

const SIZE: (u16, u16) = (80, 24);
const CELL: (u16, u16) = (9, 19);
const BACKGROUND: &str = "#1b1d23";
const FOREGROUND: &str = "#d6d9df";
const COLOURS: [&str; 8] = [
    "#1b1d23", "#f2656b", "#8cc570", "#e5c07b", "#61afef", "#c678dd", "#56b6c2", "#d6d9df",
];

fn main() -> Result<()> {
    let binary = std::fs::canonicalize(
        std::env::args()
            .nth(1)
            .context("give the path of the binary")?,
    )?;
    let mut session = pty::Session::start(&binary.to_string_lossy(), &[], SIZE);
    session.wait_for("5 errors");
    session.discard();
    session.send("]]");
    session.wait_for_bytes(b"saved as");
    session.wait_for_bytes(b"\x1b[?2026l");

    let width = (SIZE.0 + 2) * CELL.0;
    let height = (SIZE.1 + 1) * CELL.1;
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {width} {height}' width='{width}' font-size='15' \
         font-family='DejaVu Sans Mono,Menlo,Consolas,monospace'>\n<rect width='100%' height='100%' rx='8' fill='{BACKGROUND}'/>\n"
    );
    for (row, column) in (0..SIZE.1).flat_map(|row| (0..SIZE.0).map(move |column| (row, column))) {
        let cell = session
            .screen()
            .cell(row, column)
            .context("the screen is smaller than was asked")?;
        let x = (column + 1) * CELL.0;
        let y = row * CELL.1 + CELL.1 / 2;
        let colour = if let vt100::Color::Idx(index) = cell.fgcolor() {
            COLOURS[usize::from(index % 8)]
        } else {
            FOREGROUND
        };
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
            } else if cell.dim() {
                " opacity='.55'"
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
