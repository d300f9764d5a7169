//! Explaining a paste or a selection, and going to the place that a pasted error is about.

use std::sync::Arc;

use super::jumps::Pending;
use super::{Inspector, panel};
use crate::explain::{ErrorMessage, LONGEST};
use crate::scan::locate;
use crate::tui::job::Job;

/// With no selection, this much of the line on each side of the cursor is explained.
const REACH: u64 = 2048;

impl Inspector {
    pub(super) fn explain_paste(&mut self, pasted: &str) {
        // Terminals send a pasted line feed as a carriage return.
        self.show_explanation(
            "What you pasted",
            pasted.replace("\r\n", "\n").replace('\r', "\n").as_bytes(),
        );
    }

    pub(super) fn explain_selection(&mut self) {
        let reader = self.reader();
        let (title, range) = match self.selection() {
            Some(selection) => ("The selection", selection),
            None => {
                let near =
                    self.cursor.saturating_sub(REACH)..reader.size().min(self.cursor + REACH);
                let start = reader
                    .line_start(near.start..self.cursor)
                    .unwrap_or(near.start);
                (
                    "This line",
                    start..reader.line_end(self.cursor..near.end).unwrap_or(near.end),
                )
            }
        };
        let sequences =
            reader.sequences(range.start..range.end.min(range.start + LONGEST as u64 + 1));
        // UTF-16 is explained as its text. Other bytes are still to be decoded, which is part of the story.
        let bytes = match sequences.first() {
            Some(first) if !first.encoding.keeps_ascii() => crate::decode::text_of(&sequences),
            _ => sequences
                .iter()
                .flat_map(|sequence| sequence.bytes().to_vec())
                .collect(),
        };
        self.show_explanation(title, bytes.trim_ascii_end());
    }

    fn show_explanation(&mut self, title: &'static str, bytes: &[u8]) {
        match crate::engine::explain(bytes) {
            Ok(explanation) => self.panel = Some(panel::explanation(title, explanation)),
            Err(error) => self.complain(error),
        }
    }

    pub(super) fn seek_error(&mut self, error: ErrorMessage) {
        // The message is about the file as it is.
        self.wants_repaired = false;
        self.show_original();
        let reader = self.reader();
        let mut scan = reader.scan();
        let job = Job::start(move |progress| {
            let progress = Arc::clone(progress);
            scan.watcher = Some(Box::new(move |offset| progress.reach(offset)));
            Ok(locate(scan, &error)?.map(|found| found.offset..found.offset))
        });
        self.pending = Some(Pending::Error(job));
    }
}
