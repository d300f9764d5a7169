//! The totals that end a run.

use std::collections::BTreeMap;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::cli::origin::Origin;
use crate::cli::walk::LeftOut;
use crate::diagnose::{Cause, Code, Severity};
use crate::explain::Damage;
use crate::layout::figures::{count, grouped};
use crate::layout::{Line, Tone, report};
use crate::scan::{Collector, Counts, Pattern};

const MOST_PATTERNS: usize = 20;

#[derive(Default)]
pub struct Summary {
    pub files: u64,
    pub counts: Counts,
    pub listed: u64,
    pub binary: u64,
    pub walked_past: LeftOut,
    /// The faults that the baseline covers.
    pub known: u64,
    pub groups: Option<Vec<serde_json::Value>>,
    pub files_with_problems: u64,
    /// The kinds of damage met that have cures, each once.
    pub damage: Vec<Damage>,
    patterns: Vec<(String, Code, Pattern)>,
}

impl Summary {
    pub fn add(&mut self, origin: &Origin, collector: &Collector) {
        self.files += 1;

        self.counts.merge(&collector.counts);
        let room = MOST_PATTERNS.saturating_sub(self.patterns.len());
        self.patterns.extend(
            collector
                .patterns()
                .into_iter()
                .take(room)
                .map(|(code, pattern)| (origin.name(), code, pattern)),
        );
    }

    pub fn meet(&mut self, cause: &Cause) {
        let new = Damage::of_cause(cause).filter(|kind| !self.damage.contains(kind));
        // A note is nothing to cure.
        self.damage
            .extend(new.filter(|_| cause.severity() > Severity::Note));
    }

    /// What was not checked, each part after a semicolon.
    pub fn left_out(&self) -> String {
        let mut parts = String::new();
        if self.binary > 0 {
            parts += &format!("; {} skipped", count(self.binary, "binary file"));
        }
        for phrase in self.walked_past.phrases() {
            parts += &format!("; {phrase}");
        }
        if self.known > 0 {
            parts += &format!("; {} in the baseline", count(self.known, "place"));
        }
        parts
    }

    pub fn lines(&self, follows_a_list: bool) -> Vec<Line> {
        let files = count(self.files, "file");
        let total = match report::severities(&self.counts) {
            found if found.width() == 0 => Line::new("clean", Tone::Good)
                .with(format!(": nothing wrong in {files}"), Tone::Plain),
            found if self.files > 1 && (1..=self.files).contains(&self.files_with_problems) => {
                found.with(
                    format!(" in {} of {files}", grouped(self.files_with_problems)),
                    Tone::Plain,
                )
            }
            found => found.with(format!(" in {files}"), Tone::Plain),
        };
        let digits = self
            .counts
            .iter()
            .map(|(_, number)| grouped(number).len())
            .max()
            .unwrap_or(0);
        let mut lines = vec![total.with(self.left_out(), Tone::Faint)];
        for (code, number) in self.counts.iter() {
            lines.push(
                Line::new(format!("  {:>digits$} ", grouped(number)), Tone::Strong)
                    .with(code.name(), Tone::Plain),
            );
            // The groups that follow a summary name each column, so for many files this would only be long.
            let is_news = |pattern: &Pattern| {
                follows_a_list || self.files == 1 || !matches!(pattern, Pattern::Column(_))
            };
            let patterns = self
                .patterns
                .iter()
                .filter(|(_, of, pattern)| *of == code && is_news(pattern));
            let about = |name: &str| {
                if self.files > 1 {
                    format!("in {name}, ")
                } else {
                    String::new()
                }
            };
            lines.extend(patterns.map(|(name, _, pattern)| {
                Line::new(format!("{}{pattern}", about(name)), Tone::Accent).indented(digits + 5)
            }));
        }
        let unlisted = self.counts.iter().map(|(_, number)| number).sum::<u64>() - self.listed;
        if follows_a_list && unlisted > 0 {
            lines.push(Line::new(
                format!("{} not shown; --max N lists more", grouped(unlisted)),
                Tone::Faint,
            ));
        }
        lines
    }
}

impl Serialize for Summary {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let pattern = |(path, code, pattern): &(String, Code, Pattern)| serde_json::json!({"path": path, "code": code.name(), "message": pattern.to_string()});
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("type", "summary")?;
        map.serialize_entry("files", &self.files)?;
        map.serialize_entry(
            "counts",
            &self
                .counts
                .iter()
                .map(|(code, number)| (code.name(), number))
                .collect::<BTreeMap<_, _>>(),
        )?;
        map.serialize_entry("binary", &self.binary)?;
        map.serialize_entry("ignored", &self.walked_past.ignored)?;
        map.serialize_entry("links", &self.walked_past.links)?;
        map.serialize_entry(
            "patterns",
            &self.patterns.iter().map(pattern).collect::<Vec<_>>(),
        )?;
        map.serialize_entry("baseline", &self.known)?;
        let cures = |kind: &Damage| serde_json::json!({"cause": kind.to_string(), "cures": kind.cures().collect::<Vec<_>>()});
        map.serialize_entry("causes", &self.damage.iter().map(cures).collect::<Vec<_>>())?;
        if let Some(groups) = &self.groups {
            map.serialize_entry("groups", groups)?;
        }
        map.end()
    }
}
