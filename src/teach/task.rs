//! A task, and the reply to the mistake that was actually made.

use serde::Deserialize;

use super::answer::Answer;
use super::facts::{self, Prose};
use crate::decode::{Encoding, Sequence, sequences};
use crate::layout::figures::count;
use crate::layout::{Line, Tone};
use crate::unicode::escape::hex;
use crate::unicode::{describe, notation};

/// A fact as it is written, and its value.
#[derive(Clone, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Fact {
    pub source: String,
    pub value: Answer,
}

impl TryFrom<String> for Fact {
    type Error = String;

    fn try_from(source: String) -> Result<Self, String> {
        Ok(Self {
            value: facts::evaluate(&source)?,
            source,
        })
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Task {
    pub ask: Prose,
    pub answer: Fact,
    /// The answer is the live bytes, not something typed.
    #[serde(default)]
    pub by_editing: bool,
    /// Known mistakes, each with what to say to it.
    #[serde(default)]
    pub mistakes: Vec<(String, Prose)>,
    pub hint: Option<Prose>,
    #[serde(default)]
    pub praise: Prose,
}

impl Task {
    /// What is wrong with it that its types do not rule out.
    pub fn flaw(&self) -> Option<String> {
        let right = &self.answer.value;
        if self.by_editing && !matches!(right, Answer::Bytes(..)) {
            return Some("a task that is solved by editing needs an answer of `bytes`".into());
        }
        let (mistake, _) = self
            .mistakes
            .iter()
            .find(|(mistake, _)| right.is_met_by(mistake))?;
        Some(format!("the mistake `{mistake}` is a right answer"))
    }

    /// The bytes to be made, if it is solved by editing.
    pub fn wanted_bytes(&self) -> Option<&[u8]> {
        match &self.answer.value {
            Answer::Bytes(bytes, _) if self.by_editing => Some(bytes),
            _ => None,
        }
    }

    /// `Err` holds the reply.
    pub fn check_bytes(&self, bytes: &[u8]) -> Result<(), Line> {
        // With a prefix, no byte can be taken for a number in another radix.
        self.check(
            &bytes
                .iter()
                .map(|byte| format!("{byte:#04x} "))
                .collect::<String>(),
        )
    }

    /// `Err` holds the reply.
    pub fn check(&self, given: &str) -> Result<(), Line> {
        let right = &self.answer.value;
        if right.is_met_by(given) {
            return Ok(());
        }
        let readings = right.readings_of(given);
        let is_made = |mistake: &str| {
            mistake.eq_ignore_ascii_case(given.trim())
                || right
                    .readings_of(mistake)
                    .first()
                    .is_some_and(|meant| readings.contains(meant))
        };
        if let Some((_, reply)) = self.mistakes.iter().find(|(mistake, _)| is_made(mistake)) {
            return Err(reply.line(Tone::Plain));
        }
        Err(Line::plain(match (right, readings.first()) {
            (Answer::Bytes(..), None) if self.by_editing => {
                "There are no bytes left; u undoes.".into()
            }
            (Answer::Bytes(wanted, encoding), _)
                if is_bare_code_point(given, wanted, *encoding) =>
            {
                format!("That is the code point itself, not its bytes in {encoding}.")
            }
            (Answer::CodePoints(wanted), _) if is_utf8_of(given, wanted) => {
                "Those are the bytes. Drop their marker bits first.".into()
            }
            (Answer::Units(wanted), _)
                if is_bare_code_point(given, &utf16be(wanted), Encoding::UTF_16BE) =>
            {
                "That is the code point, which is too big for one unit.".into()
            }
            (Answer::Count(_, Some(noun)), None) => format!("The answer is a number of {noun}s."),
            (_, None) => format!("The answer is written as {}.", right.example()),
            (Answer::Bytes(wanted, encoding), Some(Answer::Bytes(made, _))) => {
                about_bytes(made, wanted, *encoding)
            }
            (Answer::Units(wanted), Some(Answer::Units(made))) => {
                about_bytes(&utf16be(made), &utf16be(wanted), Encoding::UTF_16BE)
            }
            (Answer::CodePoints(wanted), Some(Answer::CodePoints(made))) => {
                about_code_points(made, wanted)
            }
            (Answer::Count(wanted, _), Some(Answer::Count(made, _))) => format!(
                "{made} is too {}.",
                if made > wanted { "many" } else { "few" }
            ),
            (_, Some(Answer::Digits(made, _))) => format!("That would be the byte {made:08b}."),
            _ => "That is not it.".into(),
        }))
    }
}

fn utf16be(units: &[u32]) -> Vec<u8> {
    units
        .iter()
        .flat_map(|&unit| (unit as u16).to_be_bytes())
        .collect()
}

fn is_bare_code_point(given: &str, wanted: &[u8], encoding: Encoding) -> bool {
    let codes = sequences(wanted, encoding)
        .filter_map(|sequence| sequence.char())
        .map(u32::from);
    encoding.is_unicode()
        && sequences(wanted, encoding).count() == 1
        && Answer::CodePoints(codes.collect()).is_met_by(&given.replace(' ', ""))
}

fn is_utf8_of(given: &str, wanted: &[u32]) -> bool {
    let text: String = wanted.iter().copied().filter_map(char::from_u32).collect();
    Answer::Bytes(text.into(), Encoding::UTF_8).is_met_by(given)
}

/// Both are read in the answer's encoding, whatever the live bytes are in.
fn about_bytes(made: &[u8], wanted: &[u8], encoding: Encoding) -> String {
    let bom = encoding.bom();
    if !bom.is_empty() && made.starts_with(bom) && !wanted.starts_with(bom) {
        return format!(
            "{} is the byte order mark of {encoding}. Leave it out.",
            hex(bom)
        );
    }
    let [made, wanted] =
        [made, wanted].map(|bytes| sequences(bytes, encoding).collect::<Vec<Sequence>>());
    // The wanted bytes may be no text either, as a lone lead is not.
    if wanted.iter().any(|sequence| sequence.char().is_none()) {
        return "Those are other bytes.".into();
    }
    if let Some(explanation) = made.iter().find_map(Sequence::explanation) {
        return format!("That is malformed: {explanation}.");
    }
    let differing = made
        .iter()
        .zip(&wanted)
        .find(|(made, wanted)| made.value != wanted.value);
    match differing.and_then(|(made, _)| Some((made, made.char()?))) {
        Some((made, c)) => format!("In {encoding}, {} is {}.", hex(made.bytes()), describe(c)),
        None => format!(
            "That is {}, not {}.",
            count(made.len() as u64, "code point"),
            wanted.len()
        ),
    }
}

fn about_code_points(made: &[u32], wanted: &[u32]) -> String {
    let differing = made
        .iter()
        .zip(wanted)
        .find(|(made, wanted)| made != wanted);
    match differing.filter(|_| made.len() == wanted.len()) {
        None => format!(
            "The answer is {}.",
            count(wanted.len() as u64, "code point")
        ),
        Some((made, wanted)) if (made ^ wanted).count_ones() == 1 => {
            format!("{} is one bit away.", notation(*made))
        }
        Some((&made, _)) => format!(
            "That would be {}.",
            char::from_u32(made).map_or("no character at all".into(), describe)
        ),
    }
}
