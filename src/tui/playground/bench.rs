//! The live bytes and the ways to change them. The playground and the lessons share it.

use crossterm::event::Event;
use ratatui::layout::Rect;

use super::panes::{self, MISREADINGS};
use super::strip::Strip;
use crate::decode::{Encoding, Sequence, sequences, text_of};
use crate::diagnose::search::{Chain, Step};
use crate::edit::ChangeSet;
use crate::layout::{Line, Tone};
use crate::scan::search::code_points;
use crate::teach::lessons::{MOST_BYTES, Pane};
use crate::tui::canvas::Canvas;
use crate::tui::keymap::{Hint, Keymap, key_name};
use crate::tui::prompt::{Prompt, Reply};
use crate::unicode::escape::{hex, parse_hex};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Editing,
    /// The bytes stay as they are, and the arrows move by character.
    Looking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edit {
    Bits(isize),
    Flip,
    Type,
    Hex,
    CodePoint,
    Insert,
    Delete,
    Undo,
    Choose(isize),
    Garble,
    Ungarble,
}

pub const EDITS: Keymap<Edit> = Keymap(&[
    (
        "Change the bytes",
        &[
            ("Space", Edit::Flip, "flip this bit"),
            ("t", Edit::Type, "type or paste text"),
            ("x", Edit::Hex, "edit as hex"),
            ("c", Edit::CodePoint, "enter a code point"),
            ("i Ins", Edit::Insert, "insert a byte after this"),
            ("d Del", Edit::Delete, "delete this byte"),
            ("g", Edit::Garble, "garble: misread and save"),
            ("G", Edit::Ungarble, "reverse that misreading"),
            ("u", Edit::Undo, "undo"),
        ],
    ),
    (
        "Look",
        &[
            ("← h", Edit::Bits(-1), "a bit left"),
            ("→ l", Edit::Bits(1), "a bit right"),
            ("b H", Edit::Bits(-8), "a byte left"),
            ("w L", Edit::Bits(8), "a byte right"),
            ("↓ j", Edit::Choose(1), "next step or choice"),
            ("↑ k", Edit::Choose(-1), "previous step or choice"),
        ],
    ),
]);

pub struct Bench {
    pub bytes: Vec<u8>,
    pub encoding: Encoding,
    pub pane: Option<Pane>,
    usage: Use,
    /// The bit under the cursor, counted from the first byte's highest.
    pub bit: usize,
    /// The step reached or the misreading chosen, in the panes that have those.
    pub choice: usize,
    /// What takes back each edit, the last one last.
    history: Vec<ChangeSet>,
    prompt: Option<(Edit, Prompt)>,
    complaint: Option<String>,
}

impl Bench {
    pub fn new(bytes: &[u8], encoding: Encoding, pane: Option<Pane>, usage: Use) -> Self {
        let bytes = bytes[..if bytes.len() > MOST_BYTES {
            encoding.start_of(bytes, MOST_BYTES)
        } else {
            bytes.len()
        }]
            .to_vec();
        Self {
            bytes,
            encoding,
            pane,
            usage,
            bit: 0,
            choice: 0,
            history: Vec::new(),
            prompt: None,
            complaint: None,
        }
    }

    pub fn sequences(&self) -> Vec<Sequence> {
        sequences(&self.bytes, self.encoding).collect()
    }

    pub fn current(&self) -> Option<Sequence> {
        self.sequences()
            .into_iter()
            .find(|sequence| sequence.range().contains(&(self.bit as u64 / 8)))
    }

    /// The text, if all of it is well formed.
    pub fn text(&self) -> Option<String> {
        String::from_utf8(text_of(&self.sequences())).ok()
    }

    pub fn misreading(&self) -> Step {
        Step::utf8_as(Encoding::named(
            MISREADINGS[if self.pane == Some(Pane::Garble) {
                self.choice
            } else {
                0
            }],
        ))
    }

    pub fn show_every_step(&mut self) {
        self.choice = panes::choices(self) - 1;
    }

    pub fn show_pane(&mut self, pane: Pane) {
        self.pane = Some(pane);
        self.choice = 0;
    }

    /// Whether it has a prompt open, which takes every key.
    pub fn is_asking(&self) -> bool {
        self.prompt.is_some()
    }

    pub fn change(&mut self, bytes: Vec<u8>) {
        self.history.push(ChangeSet::default());
        self.amend(bytes);
    }

    /// Makes `bytes` the result of the last edit.
    fn amend(&mut self, bytes: Vec<u8>) {
        if bytes.len() > MOST_BYTES {
            self.complaint = Some(format!("The playground holds {MOST_BYTES} bytes at most."));
            return;
        }
        if let Some(undo) = self.history.last_mut() {
            let before = undo.apply(&self.bytes);
            *undo = ChangeSet::between(&before, &bytes).inverse(&before);
        }
        self.show(bytes);
    }

    fn show(&mut self, bytes: Vec<u8>) {
        self.bit = self.bit.min((8 * bytes.len()).saturating_sub(1));
        self.bytes = bytes;
    }

    fn encoded(&self, text: &str) -> Result<Vec<u8>, String> {
        let bytes = self
            .encoding
            .encode(text)
            .ok_or_else(|| format!("{} lacks a character of that", self.encoding))?;
        if bytes.len() > MOST_BYTES {
            return Err(format!("that is over {MOST_BYTES} bytes"));
        }
        Ok(bytes)
    }

    /// Says whether the event was for the bench.
    pub fn handle(&mut self, event: &Event) -> bool {
        self.complaint = None;
        if self.usage == Use::Looking {
            return self.look(event);
        }
        let is_digit = key_name(event).is_some_and(|name| name.parse::<u8>().is_ok());
        match (self.prompt.take(), event) {
            // A digit is no command, and whoever types one is writing bytes.
            (None, _) if is_digit => {
                self.history.push(ChangeSet::default());
                self.type_into(Edit::Hex, Prompt::new("hex", "as in c3 a9"), event);
            }
            (Some((edit, prompt)), _) => self.type_into(edit, prompt, event),
            (None, Event::Paste(text)) => match self.encoded(text) {
                Ok(bytes) => self.change(bytes),
                Err(cause) => self.complaint = Some(cause),
            },
            (None, _) => return EDITS.action(event).map(|edit| self.edit(edit)).is_some(),
        }
        true
    }

    fn look(&mut self, event: &Event) -> bool {
        let all = self.sequences();
        let current = self
            .current()
            .and_then(|current| all.iter().position(|sequence| *sequence == current))
            .unwrap_or(0);
        match EDITS.action(event) {
            Some(edit @ Edit::Choose(_)) => self.edit(edit),
            Some(Edit::Bits(step)) => {
                let next = current
                    .checked_add_signed(step.signum())
                    .and_then(|index| all.get(index));
                self.bit = next.map_or(self.bit, |next| 8 * next.offset as usize);
            }
            _ => return false,
        }
        true
    }

    /// The bytes follow the prompt as it is typed, and go back to what they were if it is cancelled or refused.
    fn type_into(&mut self, edit: Edit, mut prompt: Prompt, event: &Event) {
        let reply = prompt.handle(event);
        let bytes = match edit {
            Edit::Hex => parse_hex(prompt.text()),
            Edit::CodePoint => {
                let words: Vec<String> = prompt
                    .text()
                    .split_whitespace()
                    .map(|word| format!("U+{}", word.trim_start_matches(['U', 'u', '+'])))
                    .collect();
                code_points(&words.join(" "))
                    .unwrap_or(Ok(String::new()))
                    .and_then(|text| self.encoded(&text))
            }
            _ => self.encoded(prompt.text()),
        };
        match (reply, bytes) {
            (Reply::Cancelled, _) => self.edit(Edit::Undo),
            (Reply::Entered(_), Err(cause)) => {
                self.edit(Edit::Undo);
                self.complaint = Some(format!("{cause}, so nothing has changed."));
            }
            (Reply::Entered(_), Ok(_)) => {}
            (Reply::Editing, bytes) => {
                match bytes {
                    Ok(bytes) => self.amend(bytes),
                    // Hex is refused at every other digit, and would flicker.
                    Err(_) if edit == Edit::Hex => {}
                    Err(_) => self.amend(
                        self.history
                            .last()
                            .map(|undo| undo.apply(&self.bytes))
                            .unwrap_or_default(),
                    ),
                }
                self.bit = 8 * self
                    .sequences()
                    .last()
                    .map_or(0, |last| last.offset as usize);
                self.prompt = Some((edit, prompt));
            }
        }
    }

    fn edit(&mut self, edit: Edit) {
        let at = self.bit / 8;
        let mut bytes = self.bytes.clone();
        let mut ask = |prompt: Prompt| {
            self.history.push(ChangeSet::default());
            self.prompt = Some((edit, prompt));
        };
        match edit {
            Edit::Type => ask(Prompt::new("text", "what you type replaces all the bytes")),
            Edit::Hex => ask(Prompt::new("hex", "as in c3 a9").filled_with(hex(&bytes))),
            Edit::CodePoint => ask(Prompt::new("code point", "as in U+20AC or 1F404")),
            Edit::Bits(step) => {
                self.bit = self
                    .bit
                    .checked_add_signed(step)
                    .filter(|&bit| bit < 8 * bytes.len())
                    .unwrap_or(self.bit)
            }
            Edit::Flip | Edit::Delete if bytes.is_empty() => {
                self.complaint = Some("There are no bytes yet: press t to type some.".into())
            }
            Edit::Flip => {
                bytes[at] ^= 0x80 >> (self.bit % 8);
                self.change(bytes);
            }
            Edit::Insert => {
                bytes.insert((at + 1).min(bytes.len()), 0x80);
                self.bit += if bytes.len() > 1 { 8 } else { 0 };
                self.change(bytes);
                self.bit = self.bit.min(8 * self.bytes.len() - 1);
            }
            Edit::Delete => {
                bytes.remove(at);
                self.change(bytes);
            }
            Edit::Undo => match self.history.pop() {
                Some(undo) => self.show(undo.apply(&self.bytes)),
                None => self.complaint = Some("There is nothing to undo.".into()),
            },
            Edit::Choose(step) => {
                self.choice = self
                    .choice
                    .saturating_add_signed(step)
                    .min(panes::choices(self) - 1)
            }
            Edit::Garble | Edit::Ungarble => {
                let step = self.misreading();
                let text = self.text().unwrap_or_default();
                let changed = if edit == Edit::Garble {
                    step.garble(&text)
                } else {
                    Chain::from(step).undo(&text).map(|undone| undone.text)
                };
                match changed
                    .filter(|changed| *changed != text)
                    .and_then(|changed| self.encoding.encode(&changed))
                {
                    Some(bytes) => self.change(bytes),
                    None if edit == Edit::Garble => self.complaint = Some(
                        "Only well-formed text beyond ASCII can be garbled: press t and type é."
                            .into(),
                    ),
                    None => {
                        self.complaint = Some(format!(
                            "This is not UTF-8 read as {}, so there is nothing to reverse.",
                            step.read_as
                        ))
                    }
                }
            }
        }
    }

    /// The keys that matter most in the pane shown.
    pub fn hints(&self) -> Vec<Hint> {
        let mut hints = match self.pane {
            Some(Pane::Garble) if self.usage == Use::Editing => {
                return EDITS.hints(&[
                    (Edit::Ungarble, "reverse"),
                    (Edit::Garble, "garble"),
                    (Edit::Choose(1), "choose"),
                ]);
            }
            _ if panes::choices(self) > 1 => EDITS.hints(&[(Edit::Choose(1), "step")]),
            _ => Vec::new(),
        };
        if self.usage == Use::Editing {
            hints.extend([("←→", "move"), (EDITS.key(Edit::Flip), "flip")]);
        } else if self.sequences().len() > 1 {
            hints.push(("←→", "move"));
        }
        hints
    }

    /// The bytes, and under them the pane, in `height` rows if what they cannot do without fits.
    pub fn lines(&self, width: usize, height: usize) -> Vec<Line> {
        let pane = panes::view(self, width);
        let sequences = self.sequences();
        let strip = Strip {
            sequences: &sequences,
            bit: self.bit,
            is_editable: self.usage == Use::Editing,
        };
        let mut lines = match self.usage {
            _ if !sequences.is_empty() => strip.lines(width, height.saturating_sub(pane.least)),
            Use::Editing => vec![Line::new("No bytes. Press t to type some.", Tone::Faint)],
            Use::Looking => Vec::new(),
        };
        let mut room = height.saturating_sub(lines.len());
        if !lines.is_empty() && pane.least > 0 && room > pane.least {
            lines.push(Line::default());
            room -= 1;
        }
        lines.extend(pane.fitted(room));
        lines
    }

    pub fn draw_footer(&self, canvas: &mut Canvas, area: Rect, hints: Line) {
        match (&self.prompt, &self.complaint) {
            (Some((_, prompt)), _) => prompt.draw(canvas, area),
            (_, Some(complaint)) => canvas.line(area, &Line::new(complaint, Tone::Error)),
            _ => canvas.line(area, &hints),
        }
    }
}
