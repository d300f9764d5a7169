//! Asks where to write the result, and whether with the repairs. Replacing any file is confirmed first.

use std::path::{Path, PathBuf};

use crossterm::event::Event;
use ratatui::layout::Margin;

use super::{Outcome, Panel};
use crate::layout::figures::count;
use crate::layout::{Line, Tone};
use crate::rewrite::Plan;
use crate::rewrite::output::is_same_file;
use crate::tui::canvas::{Canvas, top_rows};
use crate::tui::inspector::document::Document;
use crate::tui::inspector::saving::Order;
use crate::tui::inspector::subject::Opened;
use crate::tui::keymap::key_name;
use crate::tui::overlay;
use crate::tui::prompt::{Prompt, Reply};

struct Write {
    /// The file that can be replaced.
    own: Option<PathBuf>,
    suggestion: PathBuf,
    prompt: Prompt,
    is_in_place: bool,
    edits: u64,
    with_repairs: bool,
    /// A file that exists, and is about to be replaced.
    to_confirm: Option<PathBuf>,
}

pub fn open(opened: &Opened, edits: u64, with_repairs: bool) -> Box<dyn Panel> {
    let is_packed = opened.compression.get().is_some();
    // An archive's contents are written unpacked, so they lose its extension.
    let beside_container = opened
        .container
        .as_ref()
        .map(|container| match &opened.own_name {
            Some(name) => container.with_file_name(name),
            None => container.with_extension("csv"),
        });
    let mut path = beside_container.or(opened.path().map(PathBuf::from));
    if let Some(path) = &mut path {
        if is_packed {
            path.set_extension("");
        }
        if opened.policy.table.is_some()
            && path.extension().is_none_or(|extension| extension != "csv")
        {
            path.add_extension("csv");
        }
    }
    let suggestion = path.map_or("fixed.txt".into(), |path| fixed_name(&path));
    Box::new(Write {
        own: opened.plain_path().map(Path::to_owned),
        prompt: Prompt::new("write to", "the name of a new file")
            .filled_with(suggestion.display().to_string()),
        suggestion,
        is_in_place: false,
        edits,
        with_repairs,
        to_confirm: None,
    })
}

fn fixed_name(path: &Path) -> PathBuf {
    let mut name = path.with_extension("fixed");
    if let Some(extension) = path.extension() {
        name.add_extension(extension);
    }
    name
}

impl Write {
    fn path_for(&self, typed: &str) -> PathBuf {
        let in_home = typed.strip_prefix("~/").zip(std::env::home_dir());
        match (&self.own, in_home) {
            (Some(own), _) if self.is_in_place => own.clone(),
            // The suggestion may have bytes that its text has lost.
            _ if typed == self.suggestion.display().to_string() => self.suggestion.clone(),
            (_, Some((rest, home))) => home.join(rest),
            _ => typed.into(),
        }
    }

    fn order(&self, path: PathBuf) -> Outcome {
        Outcome::Write(Order {
            path,
            with_repairs: self.with_repairs,
        })
    }

    fn contents(&self) -> Line {
        let edits = Line::plain(if self.edits > 0 {
            count(self.edits, "edit")
        } else {
            "No edits".into()
        });
        match self.with_repairs {
            true => edits
                .with(", and ", Tone::Plain)
                .with("the repairs", Tone::Good)
                .with(" that are ticked under r, as UTF-8.", Tone::Plain),
            false => edits.with(
                ", and no repairs: every other byte stays as it is.",
                Tone::Plain,
            ),
        }
    }
}

impl Panel for Write {
    fn handle(&mut self, event: &Event, _: &Document, _: &Plan) -> Option<Outcome> {
        let key = key_name(event);
        if let Some(path) = self.to_confirm.take() {
            return (key? == "y").then(|| self.order(path));
        }
        match key.as_deref() {
            Some("Tab") => self.with_repairs = !self.with_repairs,
            Some("↑" | "↓") => self.is_in_place = !self.is_in_place && self.own.is_some(),
            _ => match self.prompt.handle(event) {
                Reply::Cancelled => return Some(Outcome::Close),
                Reply::Entered(typed) if self.is_in_place || !typed.is_empty() => {
                    let path = self.path_for(&typed);
                    if path.symlink_metadata().is_err() {
                        return Some(self.order(path));
                    }
                    self.to_confirm = Some(path);
                }
                _ => self.is_in_place = false,
            },
        }
        None
    }

    fn draw(&mut self, canvas: &mut Canvas, _: &Document, _: &Plan) {
        let width = usize::from(overlay::room(canvas).width);
        let mut lines = self.contents().wrapped(width, 0);
        lines.push(Line::default());
        if let Some(path) = &self.to_confirm {
            let is_own = self.own.as_ref().is_some_and(|own| is_same_file(own, path));
            let name = path.file_name().unwrap_or_default().display();
            let question = if is_own {
                format!("Replace {name} in place?")
            } else {
                format!("Replace {name}? (that file exists)")
            };
            lines.extend(Line::new(question, Tone::Warning).wrapped(width, 0));
            lines.push(Line::plain(
                "What it holds now is kept beside it as a backup, named .orig.",
            ));
            let area = overlay::frame(canvas, overlay::title("Write", ""), lines.len());
            canvas.lines(area, &lines);
            return overlay::hints(canvas, &[("y", "replace it"), ("n", "back")]);
        }
        let area = overlay::frame(
            canvas,
            overlay::title("Write", ""),
            lines.len() + 1 + usize::from(self.own.is_some()),
        );
        canvas.lines(area, &lines);
        let (new, rest) = top_rows(top_rows(area, lines.len() as u16).1, 1);
        let (in_place, _) = top_rows(rest, 1);
        self.prompt.draw(canvas, new);
        canvas.line(
            in_place,
            &Line::new("in place", Tone::Accent).with(" with a backup", Tone::Plain),
        );
        if self.is_in_place {
            canvas.caret = None;
        }
        canvas.select(if self.is_in_place { in_place } else { new }.outer(Margin::new(1, 0)));
        let mut hints = vec![("Enter", "write")];
        hints.extend(self.own.is_some().then_some((
            "↓",
            if self.is_in_place {
                "a new file"
            } else {
                "in place"
            },
        )));
        hints.extend([
            (
                "Tab",
                if self.with_repairs {
                    "without repairs"
                } else {
                    "with repairs"
                },
            ),
            ("Esc", "back"),
        ]);
        overlay::hints(canvas, &hints);
    }
}
