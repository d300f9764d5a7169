//! The counts and census of the file or the selection, worked out in the background.

use std::ops::{ControlFlow, Range};

use crossterm::event::Event;

use super::{Outcome, Panel};
use crate::layout::{Line, Tone, report};
use crate::rewrite::Plan;
use crate::scan::{BLOCK, Stats, Turn};
use crate::tui::canvas::Canvas;
use crate::tui::help::Scroll;
use crate::tui::inspector::document::Document;
use crate::tui::job::Job;
use crate::tui::keymap::Browse;

const MOST_ROWS: usize = 200;

struct StatsPanel {
    title: &'static str,
    job: Job<Vec<Line>>,
    length: u64,
    lines: Option<Vec<Line>>,
    scroll: Scroll,
}

pub fn open(document: &Document, selection: Option<Range<u64>>) -> Box<dyn Panel> {
    let title = if selection.is_some() {
        "The selection"
    } else {
        "The whole file"
    };
    let reader = &document.reader;
    let range = selection.unwrap_or(0..reader.size());
    let mut scan = reader.scan();
    scan.first_block = (range.start / BLOCK as u64).saturating_sub(1);
    let length = range.end - range.start;
    let job = Job::start(move |progress| {
        let mut total = Stats::default();
        let count = |turn: &Turn| {
            (
                Stats::within(&turn.decode(), range.clone(), turn.verdict),
                turn.block.end(),
            )
        };
        scan.run(count, |(stats, end)| {
            total.merge(stats);
            progress.reach(total.bytes).map(|()| {
                if end < range.end {
                    ControlFlow::Continue(())
                } else {
                    ControlFlow::Break(())
                }
            })
        })?;
        Ok(report::statistics(&total, MOST_ROWS))
    });
    Box::new(StatsPanel {
        title,
        job,
        length,
        lines: None,
        scroll: Scroll::default(),
    })
}

impl Panel for StatsPanel {
    fn handle(&mut self, event: &Event, _: &Document, _: &Plan) -> Option<Outcome> {
        let browse = Browse::of(event)?;
        self.scroll.apply(browse);
        matches!(browse, Browse::Back | Browse::Choose).then_some(Outcome::Close)
    }

    fn draw(&mut self, canvas: &mut Canvas, _: &Document, _: &Plan) {
        let lines = self.lines.clone().unwrap_or_else(|| {
            vec![Line::plain(format!(
                "Counting, {}%",
                self.job.percent(self.length)
            ))]
        });
        self.scroll
            .draw(canvas, Line::new(self.title, Tone::Strong), |_| lines);
    }

    fn poll(&mut self) -> Option<Outcome> {
        match self.job.poll()? {
            Ok(lines) => self.lines = Some(lines),
            Err(error) => return Some(Outcome::Fail(error)),
        }
        None
    }

    fn is_busy(&self) -> bool {
        self.lines.is_none()
    }
}
