//! The inspector's frame: where the header, tabs, view, strip, findings, details and footer lie.

use ratatui::layout::Rect;

use super::view::{Highlights, Name, hex_widths};
use super::{Inspector, details, status, strip};
use crate::layout::figures::grouped;
use crate::layout::{Emphasis, Line, Tone};
use crate::tui::canvas::{Canvas, cell_at, header_body_footer, inset, left_columns, top_rows};
use crate::tui::overlay::title;

/// The findings and the details stand beside the view where they can have this much room.
const SIDE_WIDTH: std::ops::RangeInclusive<u16> = 40..=64;
const LEAST_SIDE_HEIGHT: u16 = 18;
const STRIP_WIDTH: u16 = 2;
const DETAILS_HEIGHT: u16 = 8;
/// What a rule's title takes beside its text: a dash before it, and a space on each side.
const TITLE_MARGINS: usize = 3;

/// The width of the view and its strip, if there is room beside them. It is that of a full row of hex, where possible.
fn main_width(body: Rect) -> Option<u16> {
    let leaves_room = |&main: &u16| main + SIDE_WIDTH.start() <= body.width;
    let main = hex_widths()
        .map(|width| width + STRIP_WIDTH)
        .find(leaves_room)?;
    (body.height >= LEAST_SIDE_HEIGHT)
        .then_some(main.max(body.width.saturating_sub(*SIDE_WIDTH.end())))
}

pub fn inspector(inspector: &mut Inspector, canvas: &mut Canvas) {
    let [head, body, foot] = header_body_footer(canvas.area());
    match main_width(body) {
        Some(width) => {
            let (main, side) = left_columns(body, width);
            let (main, rule) = top_rows(main, main.height - 1);
            draw_main(inspector, canvas, main);
            let place = details::title(inspector);
            let passes_border = place.width() + TITLE_MARGINS > usize::from(width);
            canvas.rule(
                Rect {
                    width: body.width,
                    ..rule
                },
                place,
            );
            if !passes_border {
                canvas.fill(cell_at(side.x, rule.y), '┴');
            }
            draw_side(inspector, canvas, top_rows(side, side.height - 1).0);
        }
        None => {
            let (main, below) = top_rows(body, body.height - DETAILS_HEIGHT.min(body.height / 2));
            let (rule, area) = top_rows(below, 1);
            inspector.dock.area = Rect::ZERO;
            draw_main(inspector, canvas, main);
            canvas.rule(rule, details::title(inspector));
            canvas.lines(inset(area), &details::lines(inspector, inset(area)));
        }
    }
    canvas.line(
        inset(head),
        &status::header(inspector, inset(head).width.into()),
    );
    status::draw_footer(inspector, canvas, inset(foot));
}

fn draw_main(inspector: &mut Inspector, canvas: &mut Canvas, area: Rect) {
    let (tabs, area) = top_rows(area, u16::from(area.height >= 6));
    let (view, strip) = left_columns(area, area.width.saturating_sub(STRIP_WIDTH));
    let document = inspector.documents.shown();
    let on_screen =
        inspector
            .views
            .arrange(document, &mut inspector.viewport, view, inspector.cursor);
    let selection = inspector.selection().or(inspector.search.hit.clone());
    let mut highlights = Highlights::new(inspector.cursor, inspector.current(), selection);
    // The table knows its own faults, and its rows may lie far apart.
    if inspector.views.shown != Name::Table {
        highlights.add_faults(&document.faults_in(on_screen.clone()));
    }
    inspector
        .views
        .draw(canvas, document, &mut inspector.viewport, &highlights);
    inspector.viewport.strip = strip;
    strip::draw(canvas, strip, document, &on_screen);
    draw_tabs(inspector, canvas, tabs);
}

fn draw_tabs(inspector: &mut Inspector, canvas: &mut Canvas, area: Rect) {
    canvas.fill(area, '─');
    inspector.viewport.tabs.clear();
    let mut rest = left_columns(area, 1).1;
    for (number, view) in (1..).zip(Name::ALL) {
        let label = format!(" {number} {} ", view.word());
        let tab = match view {
            _ if view == inspector.views.shown => {
                Line::new(label, Tone::Accent).emphasized(Emphasis::Selected)
            }
            _ if view.suits(inspector.document()) => Line::plain(label),
            _ => Line::new(label, Tone::Faint),
        };
        let own;
        (own, rest) = left_columns(rest, tab.width() as u16);
        canvas.line(own, &tab);
        inspector.viewport.tabs.push((own, view));
    }
    let modes = status::modes(inspector);
    let gap = usize::from(rest.width).saturating_sub(modes.width() + 1);
    canvas.line(left_columns(rest, gap as u16).1, &modes);
}

fn draw_side(inspector: &mut Inspector, canvas: &mut Canvas, area: Rect) {
    let (border, area) = left_columns(area, 1);
    canvas.fill(border, '│');
    canvas.fill(top_rows(border, 1).0, '┬');
    let document = inspector.documents.shown();
    let total = document.counts().total();
    let (rule, area) = top_rows(area, 1);
    let (list, area) = top_rows(area, total.clamp(1, (area.height / 3).into()) as u16);
    let remark = if total > 0 {
        grouped(total)
    } else {
        String::new()
    };
    canvas.rule(rule, title("Findings", &remark));
    inspector.dock.area = list;
    let current = details::faults_here(inspector)
        .first()
        .and_then(|placed| document.number_of(placed));
    inspector.dock.draw(canvas, document, current);
    let (rule, area) = top_rows(area, 1);
    canvas.fill(cell_at(border.x, rule.y), '├');
    canvas.rule(rule, title("Here", ""));
    canvas.lines(inset(area), &details::lines(inspector, inset(area)));
}
