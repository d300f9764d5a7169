//! Each repair before and after, to accept or reject, and the writing of a new file.

use std::io;
use std::path::{Path, PathBuf};

use crossterm::event::Event;

use super::list::List;
use super::{Outcome, Panel};
use crate::engine::Engine;
use crate::layout::figures::count;
use crate::layout::{Emphasis, Line, Tone};
use crate::rewrite::Plan;
use crate::rewrite::output::{Output, Packing, Stamp};
use crate::source::{Compression, Input};
use crate::tui::canvas::{Canvas, header_body_footer, inset};
use crate::tui::inspector::Subject;
use crate::tui::inspector::document::{Document, Wanted};
use crate::tui::job::Job;
use crate::tui::keymap::{BROWSE, Browse, Keymap, footer};
use crate::tui::prompt::{Prompt, Reply};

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
        ("w", Choice::Write, "write a new file"),
    ],
)]);

struct Repairs {
    list: List,
    source: Option<PathBuf>,
    /// The source as it was when it was opened.
    stamp: Option<Stamp>,
    /// The name to offer for the new file.
    suggestion: PathBuf,
    prompt: Option<Prompt>,
    complaint: Option<String>,
    writing: Option<Job<Line>>,
}

pub fn open(subject: &Subject) -> Box<dyn Panel> {
    let source = subject.path.as_deref();
    // An archive's contents are written unpacked, so they lose its extension.
    let unpacked = source.map(|path| {
        if subject.compression.get().is_some() {
            path.with_extension("")
        } else {
            path.into()
        }
    });
    let suggestion = unpacked.map_or("fixed.txt".into(), |path| {
        path.with_extension(path.extension().map_or("fixed".into(), |extension| {
            format!("fixed.{}", extension.display())
        }))
    });
    Box::new(Repairs {
        list: List::new(Wanted::Repairs, 0),
        source: source.map(Path::to_owned),
        stamp: subject.stamp.clone(),
        suggestion,
        prompt: None,
        complaint: None,
        writing: None,
    })
}

impl Repairs {
    fn write(&self, path: PathBuf, document: &Document, plan: &Plan) -> io::Result<Job<Line>> {
        let store = document.reader.pages.store().clone();
        if path.symlink_metadata().is_ok() {
            return Err(io::Error::other(
                "that file exists; press w and give a new name",
            ));
        }
        if store.is_arriving() || store.failure().is_some() {
            return Err(io::Error::other(
                "not all of the input is here, so the new file would be cut short",
            ));
        }
        if let (Some(source), Some(opened)) = (&self.source, &self.stamp)
            && !Stamp::of(source).is_ok_and(|now| now.continues(opened))
        {
            return Err(io::Error::other(
                "the file has changed on disk since it was opened; open it again",
            ));
        }
        let output = Output::create(&path, self.source.as_deref())?;
        let plan = plan.clone();
        let policy = document.reader.verdict.policy.clone();
        Ok(Job::start(move |progress| {
            let mut out = Packing::new(output, Compression::of_path(&path))?;
            let progress = progress.clone();
            let engine = Engine::new(Input::from_store(store), policy)
                .watched_by(move |offset| progress.reach(offset));
            let outcome = engine.fix(&plan, &mut out)?;
            out.finish()?.commit()?;
            let left = Some(outcome.remaining_errors())
                .filter(|&left| left > 0)
                .map(|left| format!("; {} left", count(left, "error")));
            Ok(Line::new(
                format!(
                    "Wrote {} with {}{}.",
                    path.display(),
                    count(outcome.repairs(), "repair"),
                    left.unwrap_or_default()
                ),
                Tone::Good,
            ))
        }))
    }
}

impl Panel for Repairs {
    fn handle(&mut self, event: &Event, document: &Document, plan: &mut Plan) -> Option<Outcome> {
        self.complaint = None;
        if let Some(mut prompt) = self.prompt.take() {
            match prompt.handle(event) {
                Reply::Editing => self.prompt = Some(prompt),
                Reply::Entered(name) if !name.is_empty() => {
                    match self.write(name.into(), document, plan) {
                        Ok(job) => self.writing = Some(job),
                        Err(error) => self.complaint = Some(error.to_string()),
                    }
                }
                _ => {}
            }
            return None;
        }
        let choice = if self.is_busy() {
            None
        } else {
            CHOICES.action(event)
        };
        match (choice, self.list.current().map(|entry| entry.key)) {
            (Some(Choice::Write), _) => {
                self.prompt = Some(
                    Prompt::new("write to", "the name of a new file")
                        .filled_with(self.suggestion.display().to_string()),
                )
            }
            (Some(Choice::One), Some((offset, code))) => {
                plan.exceptions
                    .insert((code, offset), !plan.accepts(code, offset));
            }
            (Some(Choice::Kind), Some((offset, code))) => {
                plan.codes = if plan.accepts(code, offset) {
                    plan.codes.without(code.into())
                } else {
                    plan.codes.with(code.into())
                };
                plan.exceptions.retain(|(other, _), _| *other != code);
            }
            (_, key) => match Browse::of(event)? {
                Browse::Back => return Some(Outcome::Close),
                Browse::Choose if self.is_busy() => {}
                Browse::Choose => return key.map(Outcome::Visit),
                browse => self.list.browse(browse, document),
            },
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas, document: &Document, plan: &Plan) {
        let [head, body, foot] = header_body_footer(canvas.area());
        let width = usize::from(inset(canvas.area()).width);
        canvas.rule(
            head,
            Line::new("Repairs", Tone::Strong).with(
                " · those marked [x] go into a new file; the original is not touched",
                Tone::Faint,
            ),
        );
        self.list
            .fill(document, usize::from(body.height) / ROWS_EACH);
        let mut lines = Vec::new();
        for (index, entry) in self.list.entries.iter().enumerate() {
            let is_accepted = plan.accepts(entry.key.1, entry.key.0);
            let tick = Line::new(
                if is_accepted { "[x]" } else { "[ ]" },
                if is_accepted { Tone::Good } else { Tone::Plain },
            );
            let tick = tick.emphasized(if index == self.list.selected {
                Emphasis::Cursor
            } else {
                Emphasis::None
            });
            lines.push(
                tick.with(format!(" {} ", entry.place), Tone::Strong)
                    .with(entry.cause.code().name(), entry.tone())
                    .with(format!(" {}", entry.cause), Tone::Faint),
            );
            lines.push(
                Line::new("  - ", entry.tone()).then(entry.before(width.saturating_sub(4)).0),
            );
            lines.push(Line::new("  + ", Tone::Good).then(entry.after(width.saturating_sub(4))));
        }
        let nothing = if document.is_scanning() {
            "Nothing yet; the scan is still going."
        } else {
            "Nothing here has a sure repair. Esc, then e, offers the doubtful ones."
        };
        lines.extend(lines.is_empty().then(|| Line::plain(nothing)));
        canvas.lines(inset(body), &lines);
        let hints = CHOICES
            .bindings()
            .map(|&(key, _, label)| (key, label))
            .chain(BROWSE.hints(&[(Browse::Choose, "go there"), (Browse::Back, "back")]));
        let status = match (&self.prompt, &self.complaint, &self.writing) {
            (Some(prompt), ..) => return prompt.draw(canvas, inset(foot)),
            (_, Some(complaint), _) => Line::new(complaint, Tone::Error),
            (.., Some(job)) => Line::new(
                format!("Writing, {}%", job.percent(document.reader.size())),
                Tone::Strong,
            )
            .with("  Esc cancels", Tone::Faint),
            _ => footer(&hints.collect::<Vec<_>>(), width),
        };
        canvas.line(inset(foot), &status);
    }

    fn poll(&mut self) -> Option<Outcome> {
        Some(Outcome::Say(self.writing.as_mut()?.poll()?.unwrap_or_else(
            |error| Line::new(format!("Nothing was written: {error}"), Tone::Error),
        )))
    }

    fn is_busy(&self) -> bool {
        self.writing.is_some()
    }
}
