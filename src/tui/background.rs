//! Asks the terminal for its background colour, without waiting: the answer is picked out from among the keys.

use crossterm::event::{Event, KeyCode, KeyModifiers};

/// xterm's OSC 11. The answer is `ESC ] 11;rgb:RRRR/GGGG/BBBB`, ended by `ESC \` or BEL.
pub const QUESTION: &str = "\x1b]11;?\x1b\\";
const ANSWER_START: &str = "11;";
const LONGEST_ANSWER: usize = 40;

/// crossterm knows no such answer, and reports it as Alt-`]` and a key for each character.
#[derive(Default)]
pub struct Listener {
    heard: Option<String>,
}

#[derive(Debug, PartialEq)]
pub enum Heard {
    /// The event is the user's.
    Key,
    Part,
    /// With red, green and blue from 0 to 1.
    Answer([f32; 3]),
}

impl Listener {
    pub fn hear(&mut self, event: &Event) -> Heard {
        let Some(key) = event.as_key_event() else {
            return Heard::Key;
        };
        let heard = self.heard.take();
        match (heard, key.code, key.modifiers) {
            (_, KeyCode::Char(']'), KeyModifiers::ALT) => self.heard = Some(String::new()),
            (Some(answer), KeyCode::Char('\\'), KeyModifiers::ALT)
            | (Some(answer), KeyCode::Char('g'), KeyModifiers::CONTROL) => {
                return colour_in(&answer).map_or(Heard::Part, Heard::Answer);
            }
            (Some(mut answer), KeyCode::Char(c), KeyModifiers::NONE | KeyModifiers::SHIFT) => {
                answer.push(c);
                let may_be_one =
                    ANSWER_START.starts_with(&answer) || answer.starts_with(ANSWER_START);
                if !may_be_one || answer.len() > LONGEST_ANSWER {
                    return Heard::Key;
                }
                self.heard = Some(answer);
            }
            _ => return Heard::Key,
        }
        Heard::Part
    }
}

fn colour_in(answer: &str) -> Option<[f32; 3]> {
    let value = |digits: &str| {
        let most = 16f32.powi(digits.len() as i32) - 1.0;
        Some(f32::from(u16::from_str_radix(digits, 16).ok()?) / most)
    };
    let mut values = answer.split_once(':')?.1.split('/').map(value);
    Some([values.next()??, values.next()??, values.next()??])
}
