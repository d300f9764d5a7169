//! The lessons, which are data in `assets/lessons.toml`, and the endless drill.

use std::sync::LazyLock;

use serde::Deserialize;

use super::task::Task;
use crate::tui::playground::Pane;
use crate::unicode::escape::hex;
use crate::unicode::notation;

#[derive(Deserialize)]
struct File {
    lesson: Vec<Lesson>,
}

#[derive(Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    pub title: String,
    pub step: Vec<Step>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    pub text: String,
    /// The live bytes, in hex.
    pub bytes: String,
    pub encoding: Option<String>,
    pub pane: Pane,
    /// The live bytes would give the answer away, so they show only once it is found.
    #[serde(default)]
    pub is_blind: bool,
    /// The step is solved in the inspector, on the built-in case.
    #[serde(default)]
    pub opens_case: bool,
    pub task: Task,
}

pub static LESSONS: LazyLock<Vec<Lesson>> = LazyLock::new(|| {
    toml::from_str::<File>(include_str!("../../../assets/lessons.toml"))
        .expect("the tests read the same lessons")
        .lesson
});

pub const CASE: &[u8] = include_bytes!("../../../assets/samples/case.csv");

/// Blocks of printable characters for the drill, of each length in UTF-8.
const DRILLED: [(char, char); 8] = [
    ('!', '~'),
    ('À', 'ſ'),
    ('А', 'я'),
    ('α', 'ω'),
    ('ぁ', 'ん'),
    ('一', '龥'),
    ('←', '⇿'),
    ('🐀', '🐼'),
];

/// A random question: encode a code point by hand, or decode some bytes.
pub fn drill(random: &mut fastrand::Rng) -> Step {
    let (first, last) = DRILLED[random.usize(..DRILLED.len())];
    let c = random.char(first..=last);
    let bytes = hex(c.to_string().as_bytes());
    let (ask, answer, hint, pane) = match random.bool() {
        true => (
            format!("Encode {} in UTF-8.", notation(c)),
            format!("bytes {c}"),
            format!("In binary it is {:b}.", u32::from(c)),
            Pane::Encode,
        ),
        false => {
            let bits = super::facts::evaluate(&format!("bits {bytes}")).unwrap_or_default();
            (
                format!("Which code point is {bytes}?"),
                format!("decode {bytes}"),
                format!("In binary the bytes are {bits}."),
                Pane::Decode,
            )
        }
    };
    let text = "Up to 7 bits: 0xxxxxxx. Up to 11: 110xxxxx 10xxxxxx. Up to 16: 1110xxxx and two of 10xxxxxx. Up to 21: 11110xxx and three.";
    let task = Task {
        ask,
        answer,
        by_editing: false,
        mistakes: Vec::new(),
        hint,
        praise: "Here is the working.".into(),
    };
    Step {
        text: text.into(),
        bytes,
        encoding: None,
        pane,
        is_blind: true,
        opens_case: false,
        task,
    }
}
