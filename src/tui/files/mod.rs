//! The list of files, worst first, which fills in as they are checked.

mod survey;

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::ops::Bound;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use crossterm::event::{Event, MouseButton, MouseEventKind};
use ratatui::layout::{Position, Rect};
pub use survey::Subjects;
use survey::{News, Status};

use super::canvas::{Canvas, header_body_footer, inset, top_rows};
use super::help::Help;
use super::inspector::{Inspector, Parent, Subject};
use super::job::Job;
use super::keymap::{BROWSE, Browse, footer, key_name};
use super::{Request, Screen};
use crate::diagnose::Severity;
use crate::layout::figures::{count, grouped};
use crate::layout::{Line, Tone, report};

/// News is taken in for no longer than this at a time, so that keys never wait.
const READING_TIME: Duration = Duration::from_millis(2);
const ENCODING_WIDTH: usize = 22;
const COUNTS_WIDTH: usize = 24;
/// From this width on, the kinds of finding are named too.
const WITH_KINDS: usize = 110;

/// The worst first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Rank {
    Unreadable,
    /// By errors, then warnings.
    Damaged(Reverse<(u64, u64)>),
    Waiting,
    Sound,
    Binary,
}

/// A file's place in the list, and its number.
type Key = (Rank, usize);

pub struct FileList {
    title: String,
    files: Vec<(Subject, Status)>,
    order: BTreeSet<Key>,
    waiting: usize,
    damaged: usize,
    /// The number of the selected file. Until a key is pressed there is none, and the worst is meant.
    selected: Option<usize>,
    /// The row of the screen that it is on, which it keeps while the others move around it.
    row: usize,
    area: Rect,
    shown: Vec<usize>,
    news: (Sender<News>, Receiver<News>),
    survey: Option<Job<()>>,
    second_looks: Vec<Job<()>>,
    complaint: Option<String>,
}

impl Status {
    fn rank(&self) -> Rank {
        match self {
            Self::Unreadable(_) => Rank::Unreadable,
            Self::Text { counts, .. } if counts.problems() > 0 => Rank::Damaged(Reverse((
                counts.at(Severity::Error),
                counts.at(Severity::Warning),
            ))),
            Self::Waiting => Rank::Waiting,
            Self::Text { .. } => Rank::Sound,
            Self::Binary => Rank::Binary,
        }
    }

    fn line(&self, names_kinds: bool) -> Line {
        let (encodings, counts) = match self {
            Self::Waiting => return Line::new("…", Tone::Faint),
            Self::Binary => return Line::new("binary", Tone::Faint),
            Self::Unreadable(error) => return Line::new(error, Tone::Error),
            Self::Text { encodings, counts } => (encodings, counts),
        };
        let start = Line::new(encodings, Tone::Continuation)
            .clipped(ENCODING_WIDTH - 2)
            .padded(ENCODING_WIDTH);
        if counts.total() == 0 {
            return start.with("clean", Tone::Good);
        }
        let kinds: Vec<&str> = counts
            .iter()
            .filter(|_| names_kinds)
            .map(|(code, _)| code.name())
            .collect();
        let found = report::severities(counts);
        if kinds.is_empty() {
            return start.then(found);
        }
        start
            .then(found.with("  ", Tone::Plain).padded(COUNTS_WIDTH))
            .with(kinds.join(", "), Tone::Faint)
    }
}

impl FileList {
    pub fn open(title: String, subjects: Subjects, threads: usize) -> Self {
        let news = mpsc::channel();
        Self {
            title,
            survey: Some(survey::start(subjects, threads, news.0.clone())),
            files: Vec::new(),
            order: BTreeSet::new(),
            waiting: 0,
            damaged: 0,
            selected: None,
            row: 0,
            area: Rect::ZERO,
            shown: Vec::new(),
            news,
            second_looks: Vec::new(),
            complaint: None,
        }
    }

    fn key_of(&self, number: usize) -> Key {
        (self.files[number].1.rank(), number)
    }

    fn current(&self) -> Option<Key> {
        self.selected
            .map(|number| self.key_of(number))
            .or(self.order.first().copied())
    }

    fn take(&mut self, news: News) {
        let is_damaged = |rank: Rank| usize::from(rank < Rank::Waiting);
        match news {
            News::Listed(subject) => {
                self.order.insert((Rank::Waiting, self.files.len()));
                self.files.push((subject, Status::Waiting));
                self.waiting += 1;
            }
            News::Checked(number, status) => {
                let (old, _) = self.key_of(number);
                self.order.remove(&(old, number));
                self.order.insert((status.rank(), number));
                self.waiting -= usize::from(old == Rank::Waiting);
                self.damaged = self.damaged + is_damaged(status.rank()) - is_damaged(old);
                self.files[number].1 = status;
            }
        }
    }

    fn browse(&mut self, browse: Browse) -> Option<()> {
        let current = self.current()?;
        let height = usize::from(self.area.height).max(1);
        let rows = match browse {
            Browse::Rows(rows) => rows,
            Browse::Pages(pages) => pages * height as isize,
            _ => 0,
        };
        let (_, number) = *match browse {
            Browse::First => self.order.first()?,
            Browse::Last => self.order.last()?,
            _ if rows > 0 => self
                .order
                .range(current..)
                .take(rows.unsigned_abs() + 1)
                .last()?,
            _ => self
                .order
                .range(..=current)
                .rev()
                .take(rows.unsigned_abs() + 1)
                .last()?,
        };
        self.selected = Some(number);
        if let Browse::Rows(rows) = browse {
            self.row = self.row.saturating_add_signed(rows);
        }
        Some(())
    }

    fn open_current(&mut self) -> Option<Request> {
        let (_, number) = self.current()?;
        self.selected = Some(number);
        match Inspector::open(self.files[number].0.clone(), None) {
            Ok(inspector) => {
                return Some(Request::Open(Box::new(inspector.under(Parent::FileList))));
            }
            Err(error) => self.complaint = Some(error.to_string()),
        }
        None
    }

    /// Settles which files are on screen.
    fn arrange(&mut self) {
        let Some(current) = self.current() else {
            return;
        };
        let height = usize::from(self.area.height).max(1);
        let later = self
            .order
            .range((Bound::Excluded(current), Bound::Unbounded))
            .take(height)
            .count();
        let wanted = self
            .row
            .min(height - 1)
            .max(height.saturating_sub(later + 1));
        let earlier = self.order.range(..current).rev().take(wanted);
        self.row = earlier.clone().count();
        let top = earlier.last().copied().unwrap_or(current);
        self.shown = self
            .order
            .range(top..)
            .take(height)
            .map(|(_, number)| *number)
            .collect();
    }

    fn header(&self, width: usize) -> Line {
        let mut state = match self.damaged {
            0 if self.survey.is_none() && !self.files.is_empty() => Line::new("clean", Tone::Good),
            0 => Line::default(),
            damaged => Line::new(
                format!("{} with findings", grouped(damaged as u64)),
                Tone::Error,
            ),
        };
        if self.survey.is_some() {
            state = state.with(
                format!("  {} to check", grouped(self.waiting as u64)),
                Tone::Faint,
            );
        }
        let files = Line::new(
            format!("  {}", count(self.files.len() as u64, "file")),
            Tone::Faint,
        );
        let room = width.saturating_sub(state.width() + files.width() + 2);
        Line::new(&self.title, Tone::Strong)
            .clipped(room)
            .then(files)
            .flush_right(state, width)
    }
}

/// A name that is too long loses its start, since its end tells it from its neighbours.
fn fitted(name: &str, width: usize) -> Line {
    let whole = Line::plain(name);
    if whole.width() <= width {
        return whole;
    }
    let tails = name
        .char_indices()
        .rev()
        .take(width)
        .map(|(at, _)| at)
        .collect::<Vec<_>>();
    let mut shortened = tails
        .iter()
        .rev()
        .map(|&at| Line::new("…", Tone::Faint).with(&name[at..], Tone::Plain));
    shortened
        .find(|line| line.width() <= width)
        .unwrap_or_default()
}

impl Screen for FileList {
    fn handle(&mut self, event: &Event) -> Option<Request> {
        self.complaint = None;
        if let Some(mouse) = event.as_mouse_event()
            && mouse.kind == MouseEventKind::Down(MouseButton::Left)
        {
            let row = usize::from(mouse.row.checked_sub(self.area.y)?);
            let number = *self
                .shown
                .get(row)
                .filter(|_| self.area.contains(Position::new(mouse.column, mouse.row)))?;
            self.row = row;
            let was_selected = self.selected.replace(number) == Some(number);
            return if was_selected {
                self.open_current()
            } else {
                None
            };
        }
        match (key_name(event).as_deref(), Browse::of(event)) {
            (Some("?"), _) => return Some(Help::help(BROWSE.help())),
            (Some("q"), _) => return Some(Request::Close),
            (_, Some(Browse::Choose)) => return self.open_current(),
            (_, Some(Browse::Back) | None) => {}
            (_, Some(browse)) => self.browse(browse)?,
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas) {
        let [head, body, foot] = header_body_footer(canvas.area());
        let (rule, body) = top_rows(body, 1);
        let (heading, area) = top_rows(body, 1);
        let width = usize::from(inset(area).width);
        self.area = area;
        self.arrange();
        canvas.line(inset(head), &self.header(width));
        canvas.rule(rule, Line::default());
        let names_kinds = width >= WITH_KINDS;
        let name_width = if names_kinds {
            (width * 2 / 5).min(64)
        } else {
            width
                .saturating_sub(ENCODING_WIDTH + COUNTS_WIDTH)
                .max(width / 3)
        };
        let labels = format!(
            "{:name_width$}  {:ENCODING_WIDTH$}findings",
            "file", "encoding"
        );
        canvas.line(inset(heading), &Line::new(labels, Tone::Faint));
        for (index, (&number, row)) in self.shown.iter().zip(area.rows()).enumerate() {
            let (subject, status) = &self.files[number];
            let name = fitted(&subject.name, name_width).padded(name_width + 2);
            canvas.line(inset(row), &name.then(status.line(names_kinds)));
            if index == self.row {
                canvas.select(row);
            }
        }
        if self.files.is_empty() && self.survey.is_none() {
            canvas.line(
                inset(area),
                &Line::plain("There are no files here, but for any that ignore files leave out."),
            );
        }
        let hints = [
            ("Enter", "open"),
            ("Backspace", "comes back"),
            ("q", "quit"),
            ("?", "help"),
        ];
        let status = self.complaint.as_ref().map_or_else(
            || footer(&hints, width),
            |error| Line::new(error, Tone::Error),
        );
        canvas.line(inset(foot), &status);
    }

    fn tick(&mut self) -> bool {
        let started = Instant::now();
        self.second_looks.retain_mut(|job| job.poll().is_none());
        let has_ended = self.survey.as_ref().is_some_and(Job::has_ended);
        while let Ok(news) = self.news.1.try_recv() {
            self.take(news);
            if started.elapsed() > READING_TIME {
                return true;
            }
        }
        if let Some(mut survey) = self.survey.take_if(|_| has_ended) {
            self.complaint = survey
                .poll()
                .and_then(Result::err)
                .map(|error| error.to_string());
        }
        self.survey.is_some() || !self.second_looks.is_empty()
    }

    fn resume(&mut self) {
        if let Some(number) = self.selected {
            let subject = self.files[number].0.clone();
            self.second_looks
                .push(survey::start_again(number, subject, self.news.0.clone()));
        }
    }
}

#[cfg(test)]
mod tests;
