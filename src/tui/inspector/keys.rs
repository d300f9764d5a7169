//! The inspector's keys and its legend.

use crate::layout::{Glyph, Line, Tone};
use crate::scan::Direction::{self, Backward, Forward};
use crate::tui::keymap::Keymap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    Move(Unit, Direction),
    GoTo,
    GoBack,
    Finding(Direction),
    NonAscii(Direction),
    Search,
    Match(Direction),
    View(Direction),
    Card,
    Findings,
    Readings,
    Repairs,
    Stats,
    Select,
    Copy,
    Playground,
    Help,
    Cancel,
    Quit,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    Byte,
    Sequence,
    Grapheme,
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
        "Understand and undo it",
        &[
            ("Enter", Action::Card, "all about this sequence"),
            ("Tab", Action::View(Forward), "hex, text or sequence view"),
            ("Shift-Tab", Action::View(Backward), "the view before"),
            ("e", Action::Readings, "other readings, ranked"),
            ("r", Action::Repairs, "review and write repairs"),
            ("v", Action::Select, "select"),
            ("y", Action::Copy, "copy"),
            ("p", Action::Playground, "play with these bytes"),
            ("?", Action::Help, "this help"),
            ("Esc", Action::Cancel, "cancel"),
            ("q", Action::Quit, "quit"),
        ],
    ),
    (
        "Move",
        &[
            (
                "← h",
                Action::Move(Unit::Sequence, Backward),
                "a sequence back",
            ),
            (
                "→ l",
                Action::Move(Unit::Sequence, Forward),
                "a sequence on",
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
            ("g Home", Action::Move(Unit::All, Backward), "the start"),
            ("G End", Action::Move(Unit::All, Forward), "the end"),
            (":", Action::GoTo, "offset, line:column or %"),
            ("Ctrl-o", Action::GoBack, "back from a jump"),
        ],
    ),
]);

pub fn legend() -> Vec<Line> {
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
