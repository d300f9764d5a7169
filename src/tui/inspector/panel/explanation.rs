//! What a paste or a selection is, layer by layer. Each layer opens as bytes, and an error message leads to its place.

use crossterm::event::Event;

use super::{Outcome, Panel};
use crate::explain::{Explanation, Language};
use crate::layout::explanation;
use crate::rewrite::Plan;
use crate::tui::canvas::Canvas;
use crate::tui::inspector::document::Document;
use crate::tui::inspector::{Inspector, Subject};
use crate::tui::keymap::{BROWSE, Browse, Keymap};
use crate::tui::{Request, overlay};
use crate::wrapper::Content;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Action {
    Copy,
    CopyCode(Language),
    GoToPlace,
}

const KEYS: Keymap<Action> = Keymap(&[(
    "An explanation",
    &[
        ("y", Action::Copy, "copy"),
        ("P", Action::CopyCode(Language::Python), "copy the Python"),
        (
            "J",
            Action::CopyCode(Language::JavaScript),
            "copy the JavaScript",
        ),
        ("n", Action::GoToPlace, "go to the place"),
    ],
)]);

struct ExplanationPanel {
    title: &'static str,
    explanation: Explanation,
    /// Among the layers that show.
    selected: usize,
    top: usize,
    has_copied: bool,
    /// How many rows show and how many are hidden, as last drawn.
    extent: (usize, usize),
}

pub fn open(title: &'static str, explanation: Explanation) -> Box<dyn Panel> {
    let mut panel = ExplanationPanel {
        title,
        explanation,
        selected: 0,
        top: 0,
        has_copied: false,
        extent: (0, 0),
    };
    panel.selected = panel.layers().len().saturating_sub(1);
    Box::new(panel)
}

impl ExplanationPanel {
    fn layers(&self) -> Vec<&Content> {
        explanation::ladder(&self.explanation, 1)
            .into_iter()
            .filter_map(|(_, content)| content)
            .collect()
    }

    fn copy(&mut self, text: String) -> Outcome {
        self.has_copied = true;
        Outcome::Ask(Request::Copy(text))
    }

    fn open_layer(&self) -> Option<Outcome> {
        let bytes = self.layers().get(self.selected)?.as_bytes();
        let subject = Subject::built_in("a layer", bytes, "The bytes of that layer. q goes back.");
        Some(
            match Inspector::open(subject, Some(crate::scan::Target::Offset(0))) {
                Ok(inspector) => Outcome::Ask(Request::Open(Box::new(inspector))),
                Err(error) => Outcome::Fail(error),
            },
        )
    }

    /// The arrows go through the layers, and on past the last one they scroll.
    fn browse(&mut self, browse: Browse) {
        let count = self.layers().len();
        let (height, hidden) = self.extent;
        let is_past_layers = self.top > 0 && self.selected + 1 >= count;
        let moved = browse.apply(self.selected, count, height);
        if is_past_layers || moved == self.selected || !matches!(browse, Browse::Rows(_)) {
            self.top = browse.apply(self.top, hidden + 1, height);
        } else {
            self.selected = moved;
        }
    }
}

impl Panel for ExplanationPanel {
    fn handle(&mut self, event: &Event, _: &Document, _: &Plan) -> Option<Outcome> {
        self.has_copied = false;
        match (KEYS.action(event), Browse::of(event)) {
            (Some(Action::Copy), _) => {
                let text = match self.layers().get(self.selected)? {
                    Content::Text(text) => text.clone(),
                    Content::Bytes(bytes) => crate::unicode::escape::hex(bytes),
                };
                Some(self.copy(text))
            }
            (Some(Action::CopyCode(language)), _) => {
                let snippet = self
                    .explanation
                    .snippets()
                    .into_iter()
                    .find(|snippet| snippet.language == language)?;
                Some(self.copy(snippet.line))
            }
            (Some(Action::GoToPlace), _) => self.explanation.error.clone().map(Outcome::Locate),
            (_, Some(Browse::Choose)) => self.open_layer(),
            (_, Some(Browse::Back)) => Some(Outcome::Close),
            (_, browse) => {
                self.browse(browse?);
                None
            }
        }
    }

    fn draw(&mut self, canvas: &mut Canvas, _: &Document, _: &Plan) {
        let width = usize::from(overlay::room(canvas).width);
        let ladder = explanation::ladder(&self.explanation, width);
        let selected_row = (0..ladder.len())
            .filter(|&row| ladder[row].1.is_some())
            .nth(self.selected);
        let code = explanation::snippets(&self.explanation.snippets());
        let lines = explanation::joined([
            ladder.into_iter().map(|(line, _)| line).collect(),
            explanation::remarks(&self.explanation, width),
            explanation::cures(self.explanation.damage(), usize::MAX, width),
            code.into_iter()
                .flat_map(|line| line.folded(width, 4))
                .collect(),
        ]);
        let body = overlay::frame(
            canvas,
            overlay::title(
                self.title,
                if self.has_copied {
                    "sent to the clipboard"
                } else {
                    ""
                },
            ),
            lines.len(),
        );
        let height = usize::from(body.height);
        self.extent = (height, lines.len().saturating_sub(height));
        self.top = self.top.min(self.extent.1);
        canvas.lines(body, &lines[self.top..]);
        if let Some(row) = selected_row.and_then(|row| body.rows().nth(row.checked_sub(self.top)?))
        {
            canvas.select(row);
        }
        let mut hints = Vec::new();
        if self.explanation.error.is_some() {
            hints.extend(KEYS.hints(&[(Action::GoToPlace, "go to the place in this file")]));
        }
        if selected_row.is_some() {
            hints.extend(BROWSE.hints(&[(Browse::Choose, "open as bytes")]));
            hints.extend(KEYS.hints(&[(Action::Copy, "copy")]));
        }
        hints.push((
            "↑↓",
            if self.top < self.extent.1 {
                "layers, more"
            } else {
                "layers"
            },
        ));
        if !self.explanation.snippets().is_empty() {
            hints.push(("P J", "copy the code"));
        }
        hints.extend(BROWSE.hints(&[(Browse::Back, "back")]));
        overlay::hints(canvas, &hints);
    }
}
