//! The report for a ticket: the damage of each file by column and cause, worst first, as text, Markdown or JSON.

use std::cmp::Reverse;

use serde_json::{Value, json};

use crate::diagnose::{Assumption, Cause, Codes, Severity};
use crate::layout::figures::{count, grouped};
use crate::layout::{Line, Tone};
use crate::scan::Group;
use crate::unicode::safe;

/// Past this many the mildest are dropped, so that memory stays flat.
const MOST_KEPT: usize = 100_000;
/// What a person is shown, unless `--max` says otherwise.
pub const SHOWN: usize = 15;

pub struct Row {
    pub path: String,
    pub group: Group,
    pub about: About,
}

#[derive(Clone, Copy)]
pub enum About {
    Name,
    /// With how many records of data the source has, and whether those are only its lines.
    Contents {
        records: u64,
        are_lines: bool,
    },
}

#[derive(Default)]
pub struct Report {
    rows: Vec<Row>,
    total: u64,
}

impl Row {
    fn rank(&self) -> Reverse<(Severity, u64, u64)> {
        Reverse((
            self.group.cause.severity(),
            self.group.records,
            self.group.places,
        ))
    }

    fn place(&self) -> Option<String> {
        match self.about {
            About::Name => Some("its name".into()),
            About::Contents { .. } => self.group.field.as_ref().map(|field| field.column()),
        }
    }

    fn run(&self) -> Option<(u64, u64)> {
        let About::Contents { records, .. } = self.about else {
            return None;
        };
        (self.group.records > 0 && self.group.is_one_run(records))
            .then_some((self.group.first_record, self.group.last_record))
    }

    /// `12 of 3,000 records, in one run: records 100 to 140`.
    fn extent(&self) -> String {
        let Group {
            records: affected,
            places,
            ..
        } = self.group;
        let About::Contents { records, are_lines } = self.about else {
            return "its name".into();
        };
        if affected == 0 {
            return "all of it".into();
        }
        let noun = if are_lines { "line" } else { "record" };
        let mut extent = format!(
            "{} of {}",
            grouped(affected),
            count(records.max(affected), noun)
        );
        if places > affected {
            extent += &format!(" ({} places)", grouped(places));
        }
        if let Some((first, last)) = self.run() {
            extent += &format!(
                ", in one run: {noun}s {} to {}",
                grouped(first),
                grouped(last)
            );
        }
        extent
    }

    /// The command that mends it, if one does.
    fn command(&self) -> Option<String> {
        let code = self.group.cause.code();
        let names = if matches!(self.about, About::Name) {
            " --names"
        } else {
            ""
        };
        let also = if Codes::REPAIRED_BY_DEFAULT.has(code) {
            String::new()
        } else {
            format!(" --also {code}")
        };
        (self.group.repairable > 0).then(|| format!("fix{names}{also}"))
    }

    fn remedy(&self) -> String {
        match self.command() {
            None => match &self.group.cause {
                Cause::Undecided(best, ..) | Cause::Unknown(best) => {
                    format!(
                        "if it is {best}, `fix -e {}` mends it",
                        Assumption::Utf8Or(*best)
                    )
                }
                Cause::ProbableMojibake { chain, .. } => {
                    format!("if so, `fix --undo {}` mends it", chain.flag())
                }
                Cause::Bound(..) => "`fix` leaves it".into(),
                _ => "`fix` cannot mend it".into(),
            },
            Some(command) if self.group.repairable < self.group.places => format!(
                "`{command}` mends {}",
                count(self.group.repairable, "place")
            ),
            Some(command) => format!("`{command}` mends it"),
        }
    }

    fn lines(&self, width: usize) -> Vec<Line> {
        let Group {
            cause,
            example,
            repaired,
            ..
        } = &self.group;
        let tone = Tone::of_severity(cause.severity());
        let place = self
            .place()
            .map(|place| format!(", {place}"))
            .unwrap_or_default();
        let title = Line::new(format!("{}{place}: ", self.path), Tone::Strong).with(
            format!("{}[{}]", cause.severity().name(), cause.code()),
            tone,
        );
        let mut lines = title
            .with(format!(" {}", cause.in_general()), Tone::Plain)
            .wrapped(width, 4);
        let extent = if matches!(self.about, About::Name) {
            String::new()
        } else {
            format!("{}; ", self.extent())
        };
        lines.extend(Line::plain(format!("  {extent}{}", self.remedy())).wrapped(width, 4));
        if !example.is_empty() {
            let after = repaired
                .as_ref()
                .map(|after| Line::new(" → ", Tone::Faint).with(after, Tone::Good));
            lines.push(
                Line::new(example, tone)
                    .then(after.unwrap_or_default())
                    .indented(2),
            );
        }
        lines
    }

    fn markdown(&self) -> String {
        let Group {
            cause,
            field,
            example,
            repaired,
            ..
        } = &self.group;
        let cells = [
            code_span(&self.path),
            field
                .as_ref()
                .map(|field| code_span(&field.name()))
                .unwrap_or_default(),
            format!(
                "{} ({}): {}",
                cause.code(),
                cause.severity().name(),
                escaped(&cause.in_general())
            ),
            self.extent(),
            code_span(example)
                + &repaired
                    .as_ref()
                    .map(|after| format!(" → {}", code_span(after)))
                    .unwrap_or_default(),
            self.remedy(),
        ];
        format!("| {} |", cells.join(" | "))
    }

    fn json(&self) -> Value {
        let Group {
            cause,
            field,
            places,
            records,
            example,
            repaired,
            ..
        } = &self.group;
        let total = if let About::Contents { records, .. } = self.about {
            Some(records)
        } else {
            None
        };
        json!({
            "path": self.path,
            "field_name": field.as_ref().map(|field| field.name()),
            "in_name": matches!(self.about, About::Name),
            "code": cause.code().name(),
            "severity": cause.severity().name(),
            "message": cause.in_general(),
            "places": places,
            "records": records,
            "total_records": total,
            "run": self.run().map(|(first, last)| json!({"first": first, "last": last})),
            "example": example,
            "repair": repaired,
            "command": self.command(),
        })
    }
}

/// In a code span, nothing is a link, a tag or a mention.
fn code_span(text: &str) -> String {
    if text.is_empty() {
        return String::new();
    }
    let text = safe::text(text).replace('|', "\\|");
    let longest_run = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest_run + 1);
    let gap = if longest_run > 0 || text.ends_with('\\') {
        " "
    } else {
        ""
    };
    format!("{fence}{gap}{text}{gap}{fence}")
}

fn escaped(text: &str) -> String {
    let spell = |c: char| {
        "\\`*_[]<>|&@"
            .contains(c)
            .then_some('\\')
            .into_iter()
            .chain([c])
    };
    safe::text(text).chars().flat_map(spell).collect()
}

impl Report {
    pub fn add(&mut self, row: Row) {
        self.total += 1;
        self.rows.push(row);
        if self.rows.len() >= 2 * MOST_KEPT {
            self.sort();
        }
    }

    pub fn sort(&mut self) {
        self.rows.sort_by_key(Row::rank);
        self.rows.truncate(MOST_KEPT);
    }

    fn rest(&self, most: usize) -> Option<String> {
        let more = self.total - self.rows.len().min(most) as u64;
        (more > 0).then(|| {
            format!(
                "And {}, none of them worse; `--max N` lists more.",
                count(more, "more group")
            )
        })
    }

    pub fn lines(&self, most: usize, width: usize) -> Vec<Line> {
        let mut lines = Vec::from_iter((self.total > 0).then(Line::default));
        lines.extend(self.rows.iter().take(most).flat_map(|row| row.lines(width)));
        lines.extend(self.rest(most).map(|rest| Line::new(rest, Tone::Faint)));
        lines
    }

    pub fn markdown(&self, most: usize) -> Vec<String> {
        if self.total == 0 {
            return Vec::new();
        }
        let heading = [
            "",
            "| File | Column | Cause | Extent | Example | Repair |",
            "| --- | --- | --- | --- | --- | --- |",
        ];
        let mut lines = Vec::from(heading.map(String::from));
        lines.extend(self.rows.iter().take(most).map(Row::markdown));
        lines.extend(
            self.rest(most)
                .into_iter()
                .flat_map(|rest| [String::new(), rest]),
        );
        lines
    }

    pub fn json(&self, most: usize) -> Vec<Value> {
        self.rows.iter().take(most).map(Row::json).collect()
    }
}
