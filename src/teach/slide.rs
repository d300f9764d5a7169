//! A working as Markdown, or as a picture for a slide.

use std::fmt::Write;

use unicode_segmentation::UnicodeSegmentation;

use super::working::Working;
use crate::layout::{Emphasis, Line, Tone};
use crate::unicode::grapheme;

const WIDTH: usize = 64;
/// A cell of a monospaced font of 30 pixels.
const CELL: (usize, usize) = (18, 44);
const MARGIN: usize = 40;

/// `lines` as a block of code. No line of a working starts with a backtick.
pub fn fenced(lines: &[Line]) -> Vec<String> {
    let inner = lines
        .iter()
        .map(|line| line.to_string().trim_end().to_owned());
    ["```text".into()]
        .into_iter()
        .chain(inner)
        .chain(["```".into()])
        .collect()
}

pub fn markdown(workings: &[Working]) -> Vec<String> {
    let section = |working: &Working| {
        let escaped = |c: char| {
            if "\\`*_[]<>#&|~$".contains(c) {
                format!("\\{c}")
            } else {
                c.into()
            }
        };
        let title: String = working.title.chars().map(escaped).collect();
        [
            vec![format!("### {title}"), String::new()],
            fenced(&working.lines_by_step(WIDTH).concat()),
        ]
        .concat()
    };
    workings
        .iter()
        .map(section)
        .collect::<Vec<_>>()
        .join(&String::new())
}

/// On white, each has a contrast of 4.5:1 or more.
fn colour(tone: Tone) -> &'static str {
    match tone {
        Tone::Plain | Tone::Strong => "#1c1c1c",
        Tone::Faint => "#5f5f5f",
        Tone::Accent | Tone::Lead | Tone::Continuation => "#005f87",
        Tone::Blank | Tone::Good => "#006400",
        Tone::High | Tone::Low | Tone::Hidden => "#870087",
        Tone::Warning => "#875f00",
        Tone::Error => "#af0000",
        Tone::Payload(unit) => ["#870087", "#005f87", "#006400", "#9a4a00"][usize::from(unit % 4)],
    }
}

/// Each character is placed by itself, so that the columns hold in any font and any program.
fn draw(line: &Line, row: usize, svg: &mut String) {
    let top = MARGIN + row * CELL.1;
    let mut x = MARGIN;
    for span in line.spans() {
        if span.emphasis != Emphasis::None {
            let width = grapheme::width(span.text()) * CELL.0;
            let _ = write!(
                svg,
                "<rect x='{}' y='{}' width='{}' height='{}' rx='5' fill='#ffe9a8'/>",
                x - 3,
                top + 3,
                width + 6,
                CELL.1 - 6
            );
        }
        let is_bold = span
            .tone
            .style()
            .get_effects()
            .contains(anstyle::Effects::BOLD)
            || span.tone == Tone::Good;
        let _ = write!(
            svg,
            "<g fill='{}'{}>",
            colour(span.tone),
            if is_bold { " font-weight='bold'" } else { "" }
        );
        for cluster in span.text().graphemes(true) {
            let width = grapheme::width(cluster) * CELL.0;
            if cluster != " " {
                let _ = write!(
                    svg,
                    "<text x='{}' y='{}'>{}</text>",
                    x + width / 2,
                    top + 32,
                    htmlize::escape_text(cluster)
                );
            }
            x += width;
        }
        svg.push_str("</g>");
    }
    svg.push('\n');
}

pub fn svg(workings: &[Working]) -> String {
    let lines = workings
        .iter()
        .map(|working| working.lines(WIDTH))
        .collect::<Vec<_>>()
        .join(&Line::default());
    let width = 2 * MARGIN + CELL.0 * lines.iter().map(Line::width).max().unwrap_or(0);
    let height = 2 * MARGIN + CELL.1 * lines.len();
    // For a screen reader, and for a search of the slides.
    let spoken = lines
        .iter()
        .map(Line::to_string)
        .collect::<Vec<_>>()
        .join("\n");
    let mut svg = format!(
        "<svg xmlns='http://www.w3.org/2000/svg' role='img' viewBox='0 0 {width} {height}' width='{width}' height='{height}' font-size='30' \
         text-anchor='middle' font-family='DejaVu Sans Mono,Menlo,Consolas,monospace'>\n<desc>{}</desc>\n<rect width='100%' height='100%' fill='#ffffff'/>\n",
        htmlize::escape_text(spoken)
    );
    for (row, line) in lines.iter().enumerate() {
        draw(line, row, &mut svg);
    }
    svg + "</svg>\n"
}
