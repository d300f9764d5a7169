//! The inspector's header and footer: what is open, what state it is in, and what to press next.

use ratatui::layout::Rect;

use super::editing::OFFER;
use super::jumps::{self, Pending};
use super::keys::{Action, Edit, KEYS};
use super::view::Name;
use super::watching::OnChange;
use super::{Asking, Inspector, Parent, copy, details};
use crate::diagnose::Assumption;
use crate::layout::figures::{count, size};
use crate::layout::{Emphasis, Line, Tone, report};
use crate::scan::Direction::{Backward, Forward};
use crate::tui::canvas::Canvas;
use crate::tui::job::percent;
use crate::tui::keymap::{Hint, footer};

pub fn header(inspector: &Inspector, width: usize) -> Line {
    let document = inspector.document();
    let reader = &document.reader;
    let right = report::severities(&document.counts()).then(progress(inspector));
    let packed = inspector
        .opened
        .compression
        .get()
        .map(|format| format!(" from {}", format.name()));
    let facts = Line::new(
        format!("  {}{}  ", size(reader.size()), packed.unwrap_or_default()),
        Tone::Faint,
    )
    .with(encodings(inspector), Tone::Accent);
    let room = width.saturating_sub(right.width() + 2);
    // A long path gives way to its last part before the facts do.
    let mut name = inspector.subject.name.as_str();
    if Line::plain(name).width() + facts.width() > room {
        name = name.rsplit('/').next().unwrap_or(name);
    }
    let name =
        Line::new(name, Tone::Strong).clipped(room.saturating_sub(facts.width()).max(room / 4));
    name.then(facts).clipped(room).flush_right(right, width)
}

fn encodings(inspector: &Inspector) -> String {
    let reader = inspector.reader();
    if let Some(obstacle) = &reader.verdict.obstacle {
        return format!("{}, shown as UTF-8", report::obstacle(obstacle));
    }
    if let Assumption::Exactly(encoding) = reader.verdict.policy.assumption
        && !inspector.documents.is_repaired()
    {
        return format!("{encoding} (chosen)");
    }
    let shares = reader.index().tally.regions.shares();
    if shares.is_empty() {
        return reader
            .sequence_at(inspector.cursor)
            .map(|here| here.encoding.to_string())
            .unwrap_or_default();
    }
    report::encodings(&shares)
}

fn progress(inspector: &Inspector) -> Line {
    let document = inspector.document();
    let store = document.reader.pages.store();
    if store.failure().is_some() || inspector.opened.store.failure().is_some() {
        return Line::new("  cut short", Tone::Error);
    }
    if inspector.opened.store.is_arriving() {
        return Line::new("  arriving", Tone::Faint);
    }
    if document.is_scanning() || store.is_arriving() {
        let scanned = document.index().tally.scanned;
        return Line::new(
            format!("  scanning {}%", percent(scanned, document.reader.size())),
            Tone::Faint,
        );
    }
    let is_clean = document.counts().total() == 0 && document.index().tally.is_complete;
    Line::new(if is_clean { "clean" } else { "" }, Tone::Good)
}

/// What sets this screen apart from the file on disk.
pub fn modes(inspector: &Inspector) -> Line {
    let mut modes = Vec::new();
    if inspector.on_change == OnChange::KeepStale {
        modes.push(Line::new(" changed on disk ", Tone::Error));
    }
    if inspector.work.is_edited() {
        let tone = if inspector.work.is_unwritten() {
            Tone::Warning
        } else {
            Tone::Plain
        };
        modes.push(Line::new(
            format!(" {} ", count(inspector.work.edited_places(), "edit")),
            tone,
        ));
    }
    if inspector.views.shown == Name::Table && inspector.views.table.only_damaged {
        modes.push(Line::new(" damaged only ", Tone::Accent));
    }
    if inspector.follows_end {
        modes.push(Line::new(" following ", Tone::Accent));
    }
    if inspector.documents.is_repaired() {
        modes.push(Line::new(" as repaired ", Tone::Good).emphasized(Emphasis::Selected));
    } else if let Some(percent) = inspector.documents.progress() {
        modes.push(Line::new(format!(" repairing {percent}% "), Tone::Good));
    }
    modes.into_iter().fold(Line::default(), Line::then)
}

pub fn draw_footer(inspector: &Inspector, canvas: &mut Canvas, area: Rect) {
    let width = usize::from(area.width);
    match &inspector.asking {
        Some(Asking::Target(prompt)) => jumps::draw_target(prompt, canvas, area),
        Some(Asking::Query(prompt)) => jumps::draw_query(prompt, canvas, area),
        Some(Asking::Edit(draft)) => draft.draw(canvas, area),
        Some(Asking::CopyFormat) => {
            let label = Line::new("copy as  ", Tone::Strong);
            let forms = footer(&copy::hints(), width.saturating_sub(label.width()));
            canvas.line(area, &label.then(forms));
        }
        _ => canvas.line(
            area,
            &news(inspector).unwrap_or_else(|| footer(&hints(inspector), width)),
        ),
    }
}

fn news(inspector: &Inspector) -> Option<Line> {
    let size = inspector.reader().size();
    let waiting = |what: String, way_out: &str| {
        Some(Line::new(what, Tone::Strong).with(way_out, Tone::Faint))
    };
    if let Some(writing) = &inspector.writing {
        return waiting(
            format!("Writing, {}%", writing.job.percent(size)),
            "  Esc cancels",
        );
    }
    if let Some(offer) = &inspector.offer {
        let hints = [(OFFER.key(()), "change them too"), ("Esc", "only this one")];
        let choice = if offer.is_searching() {
            Line::default()
        } else {
            footer(&hints, usize::MAX)
        };
        return Some(offer.line(size).then(choice));
    }
    match &inspector.pending {
        _ if inspector.message.is_some() => inspector.message.clone(),
        Some(Pending::Match(job) | Pending::NonAscii(job)) => waiting(
            format!("Searching, {}%", job.percent(size)),
            "  any key cancels",
        ),
        Some(Pending::Target(_) | Pending::Fault(..)) => waiting(
            "Waiting for the scan to get there".into(),
            "  any key cancels",
        ),
        _ if inspector.jumps.is_empty() => {
            Some(Line::new(inspector.opened.store.failure()?, Tone::Error))
        }
        _ => None,
    }
}

/// The keys that are of most use now, first.
fn hints(inspector: &Inspector) -> Vec<Hint> {
    let mut actions = Vec::new();
    let here = details::faults_here(inspector);
    let has_findings = inspector.document().counts().total() > 0;
    if inspector.anchor.is_some() {
        actions.extend([
            (Action::Copy, "copy"),
            (Action::Edit(Edit::Change), "change"),
            (Action::Edit(Edit::Delete), "delete"),
            (Action::Readings, "readings"),
            (Action::Stats, "stats"),
            (Action::Cancel, "unselect"),
            (Action::Playground, "play"),
        ]);
    } else if inspector.search.hit.is_some() {
        actions.extend([
            (Action::Match(Forward), "next match"),
            (Action::Match(Backward), "previous"),
            (Action::Cancel, "done"),
        ]);
    } else if has_findings {
        actions.push((Action::Finding(Forward), "next"));
    } else {
        actions.extend([
            (Action::NonAscii(Forward), "next non-ASCII"),
            (Action::Card, "details"),
        ]);
    }
    if inspector.parent == Parent::FileList {
        actions.push((Action::Files, "files"));
    }
    if inspector.work.is_unwritten() {
        actions.extend([(Action::Write, "write"), (Action::Undo, "undo")]);
    }
    if inspector.wants_repaired {
        actions.extend([(Action::Repaired, "as it is"), (Action::Write, "write")]);
    }
    if inspector.views.shown == Name::Table && has_findings {
        let only_damaged = inspector.views.table.only_damaged;
        actions.push((
            Action::OnlyDamaged,
            if only_damaged {
                "all records"
            } else {
                "damaged only"
            },
        ));
    }
    if !here.is_empty() {
        actions.push((Action::Edit(Edit::Change), "change"));
    }
    if has_findings {
        actions.extend([
            (Action::Repaired, "as repaired"),
            (Action::Repairs, "repairs"),
            (Action::Findings, "list"),
        ]);
    }
    actions.extend([
        (Action::Quit, "quit"),
        (Action::Readings, "readings"),
        (Action::Search, "search"),
        (Action::GoTo, "go to"),
        (Action::Help, "help"),
    ]);
    let mut hints = KEYS.hints(&actions);
    let mut seen = Vec::new();
    hints.retain(|(key, _)| {
        seen.push(*key);
        !seen[..seen.len() - 1].contains(key)
    });
    hints
}
