//! Copying the selection or the current grapheme, in a form that the user picks.

use crossterm::event::Event;

use super::Inspector;
use crate::decode::Sequence;
use crate::layout::figures::{count, size};
use crate::tui::Request;
use crate::tui::keymap::{Hint, Keymap};
use crate::unicode::escape::{Syntax, hex};
use crate::unicode::notation;

/// Terminals drop a longer clipboard request without a word.
const MOST_COPIED: u64 = 16 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Text,
    Hex,
    CodePoints,
    Escaped(Syntax),
}

pub const FORMS: Keymap<Form> = Keymap(&[(
    "Copy as",
    &[
        ("t y Enter", Form::Text, "text"),
        ("h", Form::Hex, "hex"),
        ("c", Form::CodePoints, "U+"),
        ("j", Form::Escaped(Syntax::Js), "JS"),
        ("p", Form::Escaped(Syntax::Python), "Python"),
        ("r", Form::Escaped(Syntax::Rust), "Rust"),
        ("x", Form::Escaped(Syntax::Xml), "XML"),
        ("u", Form::Escaped(Syntax::Url), "URL"),
    ],
)]);

pub fn hints() -> Vec<Hint> {
    FORMS
        .bindings()
        .map(|&(_, form, label)| (FORMS.key(form), label))
        .chain([("Esc", "cancel")])
        .collect()
}

pub fn answer(inspector: &mut Inspector, event: &Event) -> Option<Request> {
    let form = FORMS.action(event)?;
    let range = inspector.chosen();
    if range.end - range.start > MOST_COPIED {
        inspector.complain(format!(
            "A terminal's clipboard takes {} at most; `mojiscope dump -s -n` prints more.",
            size(MOST_COPIED)
        ));
        return None;
    }
    let sequences = inspector.reader().sequences(range.clone());
    let chars = |sequence: &Sequence| {
        sequence.chars().chain(std::iter::repeat_n(
            char::REPLACEMENT_CHARACTER,
            sequence.replacements(),
        ))
    };
    let text: String = sequences.iter().flat_map(chars).collect();
    inspector.say(format!(
        "Sent {} to the terminal's clipboard.",
        count(range.end - range.start, "byte")
    ));
    inspector.anchor = None;
    Some(Request::Copy(match form {
        Form::Text => text,
        Form::Hex => hex(&inspector.reader().pages.read(range)),
        Form::CodePoints => text.chars().map(notation).collect::<Vec<_>>().join(" "),
        Form::Escaped(syntax) => text
            .chars()
            .map(|c| {
                if c.is_ascii_alphanumeric() {
                    c.into()
                } else {
                    syntax.spell(&c.to_string())
                }
            })
            .collect(),
    }))
}
