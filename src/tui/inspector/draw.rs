//! The inspector's frame: header, view, strip, details and footer.

use ratatui::layout::Rect;

use super::keys::{Action, KEYS};
use super::view::Highlights;
use super::{Asking, Inspector, Pending, copy, details, strip};
use crate::diagnose::{Assumption, Cause};
use crate::layout::figures::size;
use crate::layout::{Line, Tone, report};
use crate::scan::Direction::Forward;
use crate::tui::canvas::{Canvas, header_body_footer, inset, top_rows};
use crate::tui::job::percent;
use crate::tui::keymap::footer;

/// From this width on, the details stand beside the view and show every property.
const WIDE: u16 = 140;
const SIDE_WIDTH: u16 = 54;
const DETAILS_HEIGHT: u16 = 8;

pub fn inspector(inspector: &mut Inspector, canvas: &mut Canvas) {
    let [head, body, foot] = header_body_footer(canvas.area());
    let is_wide = body.width >= WIDE && body.height >= 18;
    let (main, rule, details) = if is_wide {
        let (main, rule) = top_rows(
            Rect {
                width: body.width - SIDE_WIDTH,
                ..body
            },
            body.height - 1,
        );
        (
            main,
            Rect {
                width: body.width,
                ..rule
            },
            Rect {
                x: main.right() + 1,
                width: SIDE_WIDTH - 1,
                ..main
            },
        )
    } else {
        let (main, below) = top_rows(body, body.height - DETAILS_HEIGHT.min(body.height / 2));
        let (rule, details) = top_rows(below, 1);
        (main, rule, details)
    };
    let view = Rect {
        width: main.width.saturating_sub(2),
        ..main
    };
    inspector.viewport.strip = Rect {
        x: view.right(),
        width: main.width - view.width,
        ..main
    };

    let on_screen = inspector.views.arrange(
        &inspector.document.reader,
        &mut inspector.viewport,
        view,
        inspector.cursor,
    );
    let highlights = Highlights {
        cursor: inspector.cursor,
        current: inspector.current(),
        selection: inspector
            .selection()
            .or(inspector.hit.clone())
            .unwrap_or(0..0),
        faults: inspector
            .document
            .faults_in(on_screen.clone())
            .iter()
            .map(|placed| (placed.offsets.clone(), placed.fault.cause.clone()))
            .collect(),
    };
    inspector.views.draw(
        canvas,
        &inspector.document,
        &mut inspector.viewport,
        &highlights,
    );
    strip::draw(
        canvas,
        inspector.viewport.strip,
        &inspector.document,
        &on_screen,
    );
    canvas.line(inset(head), &header(inspector, inset(head).width.into()));
    canvas.rule(rule, details::title(inspector));
    canvas.lines(
        inset(details),
        &details::lines(inspector, inset(details).width.into(), is_wide),
    );
    match &inspector.asking {
        Some(Asking::Target(prompt) | Asking::Query(prompt)) => prompt.draw(canvas, inset(foot)),
        _ => canvas.line(
            inset(foot),
            &status(inspector, &highlights, inset(foot).width.into()),
        ),
    }
}

fn header(inspector: &Inspector, width: usize) -> Line {
    let document = &inspector.document;
    let reader = inspector.reader();
    let store = &inspector.subject.store;
    let here = reader
        .sequence_at(inspector.cursor)
        .map(|sequence| sequence.encoding.to_string())
        .unwrap_or_default();
    let index = document.index();
    let encodings = match (&reader.verdict.obstacle, reader.verdict.policy.assumption) {
        (Some(Cause::Undecided(best, ..)), _) => format!("{best}?, shown as UTF-8"),
        (Some(Cause::MisreadWide(wide)), _) => format!("misread {wide}"),
        (Some(_), _) => "binary, shown as UTF-8".into(),
        (_, Assumption::Exactly(encoding)) => format!("{encoding} (chosen)"),
        _ => Some(report::encodings(&index.tally.regions.shares()))
            .filter(|all| !all.is_empty())
            .unwrap_or(here),
    };
    let found = report::severities(&index.tally.counts);
    let state = match () {
        () if store.failure().is_some() => Line::new("  cut short", Tone::Error),
        () if store.is_arriving() => Line::new("  arriving", Tone::Faint),
        () if document.is_scanning() => Line::new(
            format!(
                "  scanning {}%",
                percent(index.tally.scanned, reader.size())
            ),
            Tone::Faint,
        ),
        () => Line::new(
            if found.width() == 0 && index.tally.is_complete {
                "clean"
            } else {
                ""
            },
            Tone::Good,
        ),
    };
    let right = found.then(state);
    let packed = inspector
        .subject
        .compression
        .get()
        .map(|format| format!(" from {}", format.name()))
        .unwrap_or_default();
    let facts = Line::new(format!("  {}{packed}  ", size(reader.size())), Tone::Faint)
        .with(encodings, Tone::Accent);
    let room = width.saturating_sub(right.width() + 2);
    // A long path gives way to its last part before the facts do.
    let name = &inspector.subject.name;
    let short = if Line::plain(name).width() + facts.width() > room {
        name.rsplit('/').next().unwrap_or(name)
    } else {
        name
    };
    let name =
        Line::new(short, Tone::Strong).clipped(room.saturating_sub(facts.width()).max(room / 4));
    name.then(facts).clipped(room).flush_right(right, width)
}

fn status(inspector: &Inspector, highlights: &Highlights, width: usize) -> Line {
    let waiting =
        |what: String| Line::new(what, Tone::Strong).with("  any key cancels", Tone::Faint);
    let is_on_fault = highlights
        .faults
        .iter()
        .any(|(offsets, _)| offsets.contains(&inspector.cursor));
    let has_findings = inspector.document.counts().iter().next().is_some();
    let next: &[_] = match () {
        () if inspector.anchor.is_some() => &[
            (Action::Copy, "copy"),
            (Action::Readings, "readings"),
            (Action::Playground, "play"),
            (Action::Stats, "stats"),
            (Action::Cancel, "unselect"),
        ],
        () if inspector.hit.is_some() => &[
            (Action::Match(Forward), "next match"),
            (Action::Match(crate::scan::Direction::Backward), "previous"),
            (Action::Cancel, "done"),
        ],
        () if is_on_fault => &[
            (Action::Finding(Forward), "next finding"),
            (Action::Repairs, "repairs"),
            (Action::Readings, "readings"),
            (Action::Findings, "list"),
        ],
        () if has_findings => &[
            (Action::Finding(Forward), "next finding"),
            (Action::Findings, "list"),
            (Action::Repairs, "repairs"),
        ],
        () => &[
            (Action::NonAscii(Forward), "next non-ASCII"),
            (Action::Card, "details"),
        ],
    };
    let always = [
        (Action::View(Forward), inspector.views.next_name()),
        (Action::Quit, "quit"),
        (Action::Search, "search"),
        (Action::GoTo, "go to"),
        (Action::Help, "help"),
    ];
    match (
        &inspector.message,
        &inspector.pending,
        inspector.subject.store.failure(),
    ) {
        _ if inspector.asking.is_some() => Line::new("copy as  ", Tone::Strong)
            .then(footer(&copy::hints(), width.saturating_sub(9))),
        (Some(message), ..) => message.clone(),
        (_, Some(Pending::Seek(job, _)), _) => waiting(format!(
            "Searching, {}%",
            job.percent(inspector.reader().size())
        )),
        (_, Some(_), _) => waiting("Waiting for the scan to get there".into()),
        (.., Some(failure)) if inspector.jumps.is_empty() && inspector.cursor == 0 => {
            Line::new(failure, Tone::Error)
        }
        _ => footer(&KEYS.hints(&[next, &always].concat()), width),
    }
}
