//! What `check` says after its last input: the counts, the report, and the usual causes.

use std::io;

use super::{Arguments, CULPRITS, Format, Run, groups};
use crate::cli::console::Console;
use crate::cli::inert::quoted;
use crate::engine::explain;
use crate::explain::{Explanation, Peel};
use crate::layout::{Line, Tone, explanation};

impl Run<'_> {
    pub(super) fn conclude(&mut self, console: &mut Console) -> io::Result<()> {
        let Arguments {
            format,
            summary: wants_groups,
            max,
            ..
        } = *self.arguments;
        let most = |by_default: usize| {
            max.map_or(by_default, |max| usize::try_from(max).unwrap_or(usize::MAX))
        };
        self.summary.known = self
            .baseline
            .as_ref()
            .map_or(0, |baseline| baseline.covered);
        self.report.sort();
        match format {
            Format::Json => {
                self.summary.groups = wants_groups.then(|| self.report.json(most(usize::MAX)));
                console.json(&self.summary)
            }
            Format::Markdown => {
                let total = self.summary.lines(false).swap_remove(0);
                console.print(&Line::plain(format!("**{total}**")))?;
                console.print_all(
                    self.report
                        .markdown(most(groups::SHOWN))
                        .into_iter()
                        .map(Line::plain),
                )
            }
            _ if wants_groups => {
                console.print_all(self.summary.lines(false))?;
                let width = if console.is_terminal {
                    console.width()
                } else {
                    usize::MAX
                };
                console.print_all(self.report.lines(most(groups::SHOWN), width))?;
                self.tell_cures(console);
                Ok(())
            }
            _ => {
                self.summary
                    .lines(true)
                    .iter()
                    .for_each(|line| console.tell(line));
                self.tell_cures(console);
                Ok(())
            }
        }
    }

    fn tell_cures(&self, console: &mut Console) {
        let mut lines = explanation::cures(
            self.summary.damage.iter().copied(),
            CULPRITS,
            console.width(),
        );
        let text = self
            .arguments
            .reading
            .text
            .as_ref()
            .filter(|_| self.summary.counts.problems() == 0);
        let is_wrapped = |found: Explanation| {
            found
                .layers
                .first()
                .is_some_and(|first| matches!(first.peel, Peel::Unwrap(_)))
        };
        if let Some(text) = text
            && explain(text.as_encoded_bytes()).is_ok_and(is_wrapped)
        {
            lines.push(Line::plain(
                "It looks like a notation for another text, which this reads:",
            ));
            lines.push(Line::new(
                format!("  mojiscope explain {}", quoted(text)),
                Tone::Accent,
            ));
        }
        if !lines.is_empty() {
            console.tell(&Line::default());
        }
        lines.iter().for_each(|line| console.tell(line));
    }
}
