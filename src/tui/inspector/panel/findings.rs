//! The list of findings, filtered by kind.

use crossterm::event::Event;

use super::list::List;
use super::{Outcome, Panel};
use crate::diagnose::{Code, Codes};
use crate::layout::figures::grouped;
use crate::layout::{Emphasis, Line, Tone};
use crate::rewrite::Plan;
use crate::tui::canvas::{Canvas, header_body_footer, inset, top_rows};
use crate::tui::inspector::details::heading;
use crate::tui::inspector::document::{Document, Wanted};
use crate::tui::keymap::{BROWSE, Browse, Keymap, footer};

const FILTER: Keymap<isize> = Keymap(&[(
    "Findings",
    &[
        ("Tab → l", 1, "next kind"),
        ("Shift-Tab ← h", -1, "previous kind"),
    ],
)]);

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
    fn handle(&mut self, event: &Event, document: &Document, _: &mut Plan) -> Option<Outcome> {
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
            browse => self.list.browse(browse, document),
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas, document: &Document, _: &Plan) {
        let [head, body, foot] = header_body_footer(canvas.area());
        let width = usize::from(inset(canvas.area()).width);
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
        let (top, rest) = top_rows(body, tabs.len() as u16 + 1);
        let (rows, below) = top_rows(rest, rest.height.saturating_sub(6).max(1));
        canvas.rule(
            head,
            Line::new("Findings", Tone::Strong).with(
                if document.is_scanning() {
                    " so far"
                } else {
                    ""
                },
                Tone::Faint,
            ),
        );
        canvas.lines(inset(top), &tabs);
        self.list.fill(document, rows.height.into());
        let place_width = self.list.place_width();
        for (index, (entry, row)) in self.list.entries.iter().zip(inset(rows).rows()).enumerate() {
            let place = Line::plain(format!("{:>place_width$}", entry.place)).emphasized(
                if index == self.list.selected {
                    Emphasis::Cursor
                } else {
                    Emphasis::None
                },
            );
            let start = place.with(format!("  {:15}", entry.cause.code()), entry.tone());
            let room = width.saturating_sub(start.width());
            canvas.line(row, &start.then(entry.before(room).0));
        }
        let (rule, details) = top_rows(below, 1);
        canvas.rule(rule, Line::default());
        let lines = match self.list.current() {
            Some(entry) => {
                let (line, cells) = entry.before(width);
                heading(&entry.cause)
                    .wrapped(width, 2)
                    .into_iter()
                    .chain([
                        line,
                        Line::new("^".repeat(cells.len()), entry.tone()).indented(cells.start),
                    ])
                    .collect()
            }
            None => vec![Line::new(
                if document.is_scanning() {
                    "Nothing yet; the scan is still going."
                } else {
                    "Nothing is wrong."
                },
                Tone::Good,
            )],
        };
        canvas.lines(inset(details), &lines);
        let hints = [
            BROWSE.hints(&[(Browse::Choose, "go there"), (Browse::Rows(1), "next")]),
            FILTER.hints(&[(1, "filter by kind")]),
            BROWSE.hints(&[(Browse::Back, "back")]),
        ];
        canvas.line(inset(foot), &footer(&hints.concat(), width));
    }
}
