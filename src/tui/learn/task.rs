//! A task, and the hint that answers the mistake that was actually made.

use serde::Deserialize;

use super::facts;
use crate::decode::{Encoding, Sequence, sequences};
use crate::layout::figures::count;
use crate::unicode::escape::{hex, parse_hex};
use crate::unicode::{describe, notation};

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub ask: String,
    /// The fact whose value is the right answer.
    pub answer: String,
    /// The answer is the live bytes, not something typed.
    #[serde(default)]
    pub by_editing: bool,
    /// Known mistakes, each with what to say to it.
    #[serde(default)]
    pub mistakes: Vec<(String, String)>,
    /// What to say when the mistake tells nothing.
    pub hint: String,
    pub praise: String,
}

/// `answer` without the differences that do not matter: case, spacing, and how hex or a code point is written.
fn plain(answer: &str) -> String {
    let lower = answer
        .to_lowercase()
        .replace("u+", "")
        .replace("0x", "")
        .replace("\\x", "")
        .replace([' ', '-', ','], "");
    if lower.len() > 1 {
        lower.trim_start_matches('0').into()
    } else {
        lower
    }
}

impl Task {
    pub fn right_answer(&self) -> String {
        facts::evaluate(&self.answer).unwrap_or_default()
    }

    /// `Err` holds the hint.
    pub fn check(&self, given: &str, encoding: Encoding) -> Result<(), String> {
        let right = self.right_answer();
        let is_right = if self.by_editing {
            given == right
        } else {
            plain(given) == plain(&right)
        };
        if is_right {
            return Ok(());
        }
        if let Some((_, reply)) = self
            .mistakes
            .iter()
            .find(|(mistake, _)| plain(mistake) == plain(given))
        {
            return Err(reply.clone());
        }
        let own = match self.answer.split(' ').next() {
            Some("bytes" | "nfd") => about_bytes(given, &right, encoding),
            Some("code" | "decode" | "spells") => about_code_point(given, &right),
            Some("size" | "points" | "graphemes" | "cut") => about_number(given, &right),
            _ => None,
        };
        Err([own.unwrap_or("Not that.".into()), self.hint.clone()].join(" "))
    }
}

fn about_bytes(given: &str, right: &str, encoding: Encoding) -> Option<String> {
    let Ok(bytes) = parse_hex(given) else {
        return Some("Write bytes as pairs of hex digits.".into());
    };
    let [made, wanted] = [&bytes, &parse_hex(right).ok()?]
        .map(|bytes| sequences(bytes, encoding).collect::<Vec<Sequence>>());
    if let Some(explanation) = made.iter().find_map(Sequence::explanation) {
        let code = wanted
            .first()?
            .char()
            .map(|c| format!("{:x}", u32::from(c)));
        let is_bare = wanted.len() == 1 && code.is_some_and(|code| plain(given) == code);
        return Some(if is_bare {
            "That is the code point itself; UTF-8 adds marker bits to it.".into()
        } else {
            format!("That is malformed: {explanation}.")
        });
    }
    Some(
        match made
            .iter()
            .zip(&wanted)
            .find(|(made, wanted)| made.value != wanted.value)
        {
            Some((made, _)) => format!("{} is {}.", hex(made.bytes()), describe(made.char()?)),
            None => format!(
                "That is {}, not {}.",
                count(made.len() as u64, "code point"),
                wanted.len()
            ),
        },
    )
}

fn about_code_point(given: &str, right: &str) -> Option<String> {
    let number = |text: &str| u32::from_str_radix(&plain(text), 16).ok();
    let Some(made) = number(given) else {
        return Some("Write a code point in hex, as in U+0041.".into());
    };
    let wanted = char::from_u32(number(right)?)?;
    Some(match (made ^ u32::from(wanted)).count_ones() {
        _ if plain(given) == plain(&hex(wanted.to_string().as_bytes())) => {
            "Those are the bytes; drop their marker bits first.".into()
        }
        1 => format!("{} is one bit away.", notation(made)),
        _ => format!(
            "That would be {}.",
            char::from_u32(made).map_or("no character at all".into(), describe)
        ),
    })
}

fn about_number(given: &str, right: &str) -> Option<String> {
    let Ok(made) = given.trim().parse::<u64>() else {
        return Some("The answer is a number.".into());
    };
    Some(format!(
        "{made} is too {}.",
        if made > right.parse().ok()? {
            "many"
        } else {
            "few"
        }
    ))
}
