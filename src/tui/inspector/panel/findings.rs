//! The list of findings, filtered by kind.

use crossterm::event::Event;

use super::{Outcome, Panel};
use crate::diagnose::{Code, Codes};
use crate::layout::figures::grouped;
use crate::layout::{Emphasis, Line, Tone};
use crate::rewrite::Plan;
use crate::tui::canvas::{Canvas, top_rows};
use crate::tui::inspector::details::{heading, numbered};
use crate::tui::inspector::document::{Document, Wanted};
use crate::tui::inspector::list::List;
use crate::tui::keymap::{BROWSE, Browse, Keymap};
use crate::tui::overlay;
use ratatui::layout::Margin;

const FILTER: Keymap<isize> = Keymap(&[(
    "Findings",
    &[
        ("Tab → l", 1, "next kind"),
        ("Shift-Tab ← h", -1, "previous kind"),
    ],
)]);

/// A rule, two rows for the cause, and the line before and after.
const DETAILS_HEIGHT: usize = 5;

struct Findings {
    filter: Option<Code>,
    list: List,
}

pub fn open(cursor: u64) -> Box<dyn Panel> {
    Box::new(Findings {
        filter: None,
        list: List::new(Wanted::Findings(Codes::ALL), cursor),
    })
}

/// No filter, then each code that occurs; each with its count.
fn filters(document: &Document) -> Vec<(Option<Code>, u64)> {
    let by_code: Vec<_> = document
        .counts()
        .iter()
        .map(|(code, count)| (Some(code), count))
        .collect();
    [(None, by_code.iter().map(|(_, count)| count).sum())]
        .into_iter()
        .chain(by_code)
        .collect()
}

impl Panel for Findings {
    fn handle(&mut self, event: &Event, document: &Document, plan: &Plan) -> Option<Outcome> {
        if let Some(step) = FILTER.action(event) {
            let all = filters(document);
            let index = all
                .iter()
                .position(|(filter, _)| *filter == self.filter)
                .unwrap_or(0);
            self.filter = all[(index as isize + step).rem_euclid(all.len() as isize) as usize].0;
            self.list = List::new(
                Wanted::Findings(self.filter.map_or(Codes::ALL, Codes::from)),
                0,
            );
            return None;
        }
        match Browse::of(event)? {
            Browse::Back => return Some(Outcome::Close),
            Browse::Choose => return self.list.current().map(|entry| Outcome::Visit(entry.key)),
            browse => self.list.browse(browse, document, plan),
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas, document: &Document, plan: &Plan) {
        let room = overlay::room(canvas);
        let width = usize::from(room.width);
        let tab = |(filter, count): (Option<Code>, u64)| {
            let label = Line::plain(format!(" {} ", filter.map_or("all", Code::name)))
                .with(format!("{} ", grouped(count)), Tone::Strong);
            label.emphasized(if filter == self.filter {
                Emphasis::Selected
            } else {
                Emphasis::None
            })
        };
        let mut tabs = vec![Line::default()];
        for next in filters(document).into_iter().map(tab) {
            let last = tabs.pop().unwrap_or_default();
            tabs.extend(if last.width() + next.width() > width {
                vec![last, next]
            } else {
                vec![last.then(next)]
            });
        }
        let most_rows = usize::from(room.height)
            .saturating_sub(tabs.len() + 1 + DETAILS_HEIGHT)
            .max(1);
        let row_count = document.counts().total().clamp(1, most_rows as u64) as usize;
        let title = overlay::title(
            "Findings",
            if document.is_scanning() { "so far" } else { "" },
        );
        let area = overlay::frame(canvas, title, tabs.len() + 1 + row_count + DETAILS_HEIGHT);
        let (top, rest) = top_rows(area, tabs.len() as u16 + 1);
        let (rows, rest) = top_rows(rest, row_count as u16);
        let (rule, details) = top_rows(rest, 1);
        canvas.lines(top, &tabs);
        self.list.fill(document, plan, row_count);
        canvas.lines(rows, &self.list.rows(width));
        canvas.rule(rule, Line::default());
        match self.list.current() {
            Some(entry) => {
                if let Some(row) = rows.rows().nth(self.list.selected) {
                    canvas.select(row.outer(Margin::new(1, 0)));
                }
                let mut lines = numbered(entry.number, document)
                    .then(heading(&entry.cause))
                    .wrapped(width, 2);
                lines.extend(entry.preview.lines(entry.tone(), width));
                canvas.lines(details, &lines);
            }
            None if document.is_scanning() => {
                canvas.line(rows, &Line::plain("Nothing yet; the scan is still going."))
            }
            None => canvas.line(rows, &Line::new("Nothing is wrong.", Tone::Good)),
        }
        let hints = [
            BROWSE.hints(&[(Browse::Choose, "go there"), (Browse::Rows(1), "next")]),
            FILTER.hints(&[(1, "filter by kind")]),
            BROWSE.hints(&[(Browse::Back, "back")]),
        ];
        overlay::hints(canvas, &hints.concat());
    }

    fn is_busy(&self) -> bool {
        self.list.is_filling
    }

    fn forget(&mut self) {
        self.list.forget();
    }
}
