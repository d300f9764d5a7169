//! Each repair before and after, to accept or reject.

use crossterm::event::Event;
use ratatui::layout::Margin;

use super::{Answer, Outcome, Panel};
use crate::diagnose::Code;
use crate::layout::figures::{count, grouped};
use crate::layout::{Line, Tone};
use crate::rewrite::Plan;
use crate::tui::canvas::Canvas;
use crate::tui::inspector::details::numbered;
use crate::tui::inspector::document::{Document, Wanted};
use crate::tui::inspector::list::List;
use crate::tui::keymap::{BROWSE, Browse, Keymap};
use crate::tui::overlay;

const ROWS_EACH: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Choice {
    One,
    Kind,
    Write,
}

const CHOICES: Keymap<Choice> = Keymap(&[(
    "Repairs",
    &[
        ("Space", Choice::One, "accept or reject"),
        ("a", Choice::Kind, "all of this kind"),
        ("W w", Choice::Write, "write"),
    ],
)]);

struct Repairs {
    list: List,
}

pub fn open() -> Box<dyn Panel> {
    Box::new(Repairs {
        list: List::new(Wanted::Repairs, 0),
    })
}

fn flipped(plan: &Plan, choice: Choice, offset: u64, code: Code) -> Plan {
    let mut plan = plan.clone();
    let was_ticked = plan.accepts(code, offset);
    if choice == Choice::One {
        plan.exceptions.insert((code, offset), !was_ticked);
        return plan;
    }
    plan.codes = if was_ticked {
        plan.codes.without(code.into())
    } else {
        plan.codes.with(code.into())
    };
    plan.exceptions.retain(|(other, _), _| *other != code);
    plan
}

impl Panel for Repairs {
    fn handle(&mut self, event: &Event, document: &Document, plan: &Plan) -> Option<Outcome> {
        let current = self.list.current().map(|entry| entry.key);
        match CHOICES.action(event) {
            Some(Choice::Write) => return Some(Outcome::Answer(Answer::AskWhereRepaired)),
            Some(choice) => {
                let (offset, code) = current?;
                // The other repairs of a line show in each preview.
                self.list.forget();
                return Some(Outcome::Tick(flipped(plan, choice, offset, code), offset));
            }
            None => {}
        }
        match Browse::of(event)? {
            Browse::Back => return Some(Outcome::Close),
            Browse::Choose => return current.map(Outcome::Visit),
            browse => self.list.browse(browse, document, plan),
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas, document: &Document, plan: &Plan) {
        let room = overlay::room(canvas);
        let width = usize::from(room.width);
        self.list
            .fill(document, plan, usize::from(room.height) / ROWS_EACH);
        let mut lines = Vec::new();
        for entry in &self.list.entries {
            let tick = match plan.accepts(entry.key.1, entry.key.0) {
                true => Line::new("[x] ", Tone::Good),
                false => Line::plain("[ ] "),
            };
            let heading = tick
                .then(numbered(entry.number, document))
                .with(format!("{} ", entry.place), Tone::Faint);
            lines.push(
                heading
                    .with(entry.cause.code().name(), entry.tone())
                    .with(format!(" {}", entry.cause), Tone::Plain),
            );
            lines.extend(
                entry
                    .preview
                    .lines(entry.tone(), width.saturating_sub(2))
                    .into_iter()
                    .map(|line| line.indented(2)),
            );
        }
        if lines.is_empty() {
            lines.push(Line::plain(match document.is_scanning() {
                true => "Nothing yet; the scan is still going.",
                false => "Nothing here has a sure repair. Esc, then e, offers the doubtful ones.",
            }));
        }
        let total = document.counts().total();
        let index = document.index();
        let remark = format!(
            "for {} of {}, in {}",
            grouped(index.tally.repairable_findings),
            count(total, "finding"),
            count(index.tally.repairable_faults, "place")
        );
        drop(index);
        let area = overlay::frame(canvas, overlay::title("Repairs", &remark), lines.len());
        canvas.lines(area, &lines);
        if let Some(row) = self
            .list
            .current()
            .and(area.rows().nth(ROWS_EACH * self.list.selected))
        {
            canvas.select(row.outer(Margin::new(1, 0)));
        }
        let mut hints: Vec<_> = CHOICES
            .bindings()
            .map(|&(_, choice, label)| (CHOICES.key(choice), label))
            .collect();
        hints.extend(BROWSE.hints(&[(Browse::Choose, "go there"), (Browse::Back, "back")]));
        overlay::hints(canvas, &hints);
    }

    fn is_busy(&self) -> bool {
        self.list.is_filling
    }

    fn forget(&mut self) {
        self.list.forget();
    }

    fn needs_original(&self) -> bool {
        true
    }
}
