//! The inspector's keys and its legend.

use super::view::Name;
use crate::layout::{Glyph, Line, Tone};
use crate::scan::Direction::{self, Backward, Forward};
use crate::tui::keymap::Keymap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Move(Unit, Direction),
    GoTo,
    GoBack,
    Finding(Direction),
    Fault(Direction),
    NonAscii(Direction),
    Search,
    Match(Direction),
    SetMark,
    GoToMark,
    Follow,
    NextView(Direction),
    View(Name),
    OnlyDamaged,
    Card,
    Explain,
    Findings,
    Readings,
    Repairs,
    Stats,
    Edit(Edit),
    Undo,
    Redo,
    Repaired,
    Write,
    Editor,
    Select,
    Copy,
    Playground,
    Help,
    Cancel,
    Files,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Change,
    Insert,
    Append,
    Delete,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Byte,
    Sequence,
    Grapheme,
    Line,
    Row,
    HalfPage,
    Page,
    All,
}

pub const KEYS: Keymap<Action> = Keymap(&[
    (
        "Find what is wrong",
        &[
            ("]", Action::Finding(Forward), "next finding"),
            ("[", Action::Finding(Backward), "previous finding"),
            (")", Action::Fault(Forward), "next place of any finding"),
            ("(", Action::Fault(Backward), "previous place"),
            ("f", Action::Findings, "list the findings"),
            ("}", Action::NonAscii(Forward), "next non-ASCII"),
            ("{", Action::NonAscii(Backward), "previous non-ASCII"),
            ("/", Action::Search, "search"),
            ("n", Action::Match(Forward), "next match"),
            ("N", Action::Match(Backward), "previous match"),
            ("s", Action::Stats, "counts and census"),
        ],
    ),
    (
        "Mend it",
        &[
            ("c", Action::Edit(Edit::Change), "change"),
            ("i", Action::Edit(Edit::Insert), "insert before"),
            ("A", Action::Edit(Edit::Append), "insert after"),
            ("x Del", Action::Edit(Edit::Delete), "delete"),
            ("u", Action::Undo, "undo"),
            ("Ctrl-r", Action::Redo, "redo"),
            ("e", Action::Readings, "other readings"),
            ("r", Action::Repairs, "review the repairs"),
            ("R", Action::Repaired, "as repaired, or as it is"),
            ("W", Action::Write, "write the result"),
            ("E", Action::Editor, "open $EDITOR here"),
        ],
    ),
    (
        "Look",
        &[
            ("1", Action::View(Name::Hex), "hex beside glyphs"),
            ("2", Action::View(Name::Text), "text"),
            ("3", Action::View(Name::Table), "table"),
            ("4", Action::View(Name::Sequences), "sequences"),
            ("Tab", Action::NextView(Forward), "the next view"),
            ("Shift-Tab", Action::NextView(Backward), "the view before"),
            ("d", Action::OnlyDamaged, "only damaged records"),
            ("Enter", Action::Card, "all about this sequence"),
            ("X", Action::Explain, "explain line or selection"),
            ("v", Action::Select, "select"),
            ("y", Action::Copy, "copy"),
            ("p", Action::Playground, "play with these bytes"),
            ("?", Action::Help, "this help"),
            ("Esc", Action::Cancel, "cancel"),
            ("Backspace", Action::Files, "the list of files"),
            ("q", Action::Quit, "quit"),
        ],
    ),
    (
        "Move",
        &[
            (
                "← h",
                Action::Move(Unit::Sequence, Backward),
                "a sequence or cell back",
            ),
            (
                "→ l",
                Action::Move(Unit::Sequence, Forward),
                "a sequence or cell on",
            ),
            ("↑ k", Action::Move(Unit::Row, Backward), "a row up"),
            ("↓ j", Action::Move(Unit::Row, Forward), "a row down"),
            ("H", Action::Move(Unit::Byte, Backward), "a byte back"),
            ("L", Action::Move(Unit::Byte, Forward), "a byte on"),
            (
                "b",
                Action::Move(Unit::Grapheme, Backward),
                "a grapheme back",
            ),
            ("w", Action::Move(Unit::Grapheme, Forward), "a grapheme on"),
            (
                "PgUp Ctrl-b",
                Action::Move(Unit::Page, Backward),
                "a page up",
            ),
            (
                "PgDn Ctrl-f",
                Action::Move(Unit::Page, Forward),
                "a page down",
            ),
            (
                "Ctrl-u",
                Action::Move(Unit::HalfPage, Backward),
                "half a page up",
            ),
            (
                "Ctrl-d",
                Action::Move(Unit::HalfPage, Forward),
                "half a page down",
            ),
            ("0", Action::Move(Unit::Line, Backward), "the line's start"),
            ("$", Action::Move(Unit::Line, Forward), "the line's end"),
            ("g Home", Action::Move(Unit::All, Backward), "the start"),
            ("G End", Action::Move(Unit::All, Forward), "the end"),
            (":", Action::GoTo, "a line, offset or %"),
            ("Ctrl-o", Action::GoBack, "back from a jump"),
            ("m", Action::SetMark, "set a mark"),
            ("'", Action::GoToMark, "go to a mark"),
            ("F", Action::Follow, "follow a growing end"),
        ],
    ),
]);

/// Help's groups of lines. What a newcomer needs comes first, where it shows without scrolling.
pub fn help() -> Vec<Vec<Line>> {
    let ways_in = vec![
        Line::new("New here?", Tone::Strong),
        Line::new("mojiscope learn", Tone::Accent).with(" teaches UTF-8", Tone::Plain),
        Line::plain("A pasted string is explained"),
    ];
    [vec![ways_in], KEYS.help(), vec![legend()]].concat()
}

fn legend() -> Vec<Line> {
    let entry = |sample: Line, meaning: &str| sample.padded(10).with(meaning, Tone::Plain);
    vec![
        Line::new("Legend", Tone::Strong),
        entry(
            Line::new("e6", Tone::Lead).with("-9d-b1", Tone::Continuation),
            "lead and continuations",
        ),
        entry(
            Line::new("3d-d8", Tone::High).with("-04", Tone::Low),
            "high and low surrogates",
        ),
        entry(
            Line::new(format!("[fc] {}", Glyph::MALFORMED), Tone::Error),
            "malformed",
        ),
        entry(
            Line::new("20 0a ␊", Tone::Blank),
            "white space and controls",
        ),
        entry(
            Line::new(format!("{} ␣", Glyph::HIDDEN), Tone::Hidden),
            "hidden, or an odd space",
        ),
        entry(Line::new("·", Tone::Faint), "more of the same sequence"),
        entry(
            Line::new("abc", Tone::Warning).emphasized(crate::layout::Emphasis::Underline),
            "part of a finding",
        ),
        Line::default(),
        Line::new("The strip maps the whole file", Tone::Strong),
        entry(
            Line::new("█ ", Tone::Error).with("▌", Tone::Warning),
            "errors, warnings",
        ),
        entry(Line::new("▒", Tone::High), "another encoding"),
        entry(
            Line::new("┃ ", Tone::Strong).with("┊", Tone::Faint),
            "on screen, not yet scanned",
        ),
    ]
}
