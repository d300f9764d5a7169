//! The live bytes, the ways to change them, and the strip that shows them. The playground and the lessons share it.

use crossterm::event::Event;
use ratatui::layout::Rect;

use super::panes::{self, MISREADINGS, Pane};
use crate::decode::{Encoding, Sequence, sequences, text_of};
use crate::diagnose::search::{Chain, Step};
use crate::edit::ChangeSet;
use crate::layout::hex::cells;
use crate::layout::{Emphasis, Glyph, Line, Tone};
use crate::scan::search::code_points;
use crate::tui::canvas::{Canvas, inset, top_rows};
use crate::tui::keymap::{Hint, Keymap};
use crate::tui::prompt::{Prompt, Reply};
use crate::unicode::escape::{hex, parse_hex};

const MOST_BYTES: usize = 256;
/// A byte's eight bits and a gap.
const BYTE_WIDTH: usize = 9;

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
    Pane(isize),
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
            ("Tab", Edit::Pane(1), "next pane"),
            ("Shift-Tab", Edit::Pane(-1), "previous pane"),
        ],
    ),
]);

pub struct Bench {
    pub bytes: Vec<u8>,
    pub encoding: Encoding,
    pub pane: Pane,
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
    pub fn new(bytes: &[u8], encoding: Encoding, pane: Pane) -> Self {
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
            MISREADINGS[if self.pane == Pane::Garble {
                self.choice
            } else {
                0
            }],
        ))
    }

    pub fn show_every_step(&mut self) {
        self.choice = panes::choices(self) - 1;
    }

    fn change(&mut self, bytes: Vec<u8>) {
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
        self.encoding
            .encode(text)
            .ok_or_else(|| format!("{} does not have every character of that.", self.encoding))
    }

    /// Says whether the event was for the bench.
    pub fn handle(&mut self, event: &Event) -> bool {
        self.complaint = None;
        match (self.prompt.take(), event) {
            (Some((edit, prompt)), _) => self.type_into(edit, prompt, event),
            (None, Event::Paste(text)) => match self.encoded(text) {
                Ok(bytes) => self.change(bytes),
                Err(cause) => self.complaint = Some(cause),
            },
            (None, _) => return EDITS.action(event).map(|edit| self.edit(edit)).is_some(),
        }
        true
    }

    /// The bytes follow the prompt as it is typed, and go back to what they were if it is cancelled.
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
            (Reply::Entered(_), Err(cause)) => self.complaint = Some(cause),
            (Reply::Entered(_), Ok(_)) => {}
            (Reply::Editing, bytes) => {
                if let Ok(bytes) = bytes {
                    self.amend(bytes);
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
            Edit::Type => ask(Prompt::new("text", "type, then Enter")),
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
            Edit::Pane(step) => {
                (self.pane, self.choice) = (
                    Pane::ALL
                        [(self.pane as isize + step).rem_euclid(Pane::ALL.len() as isize) as usize],
                    0,
                )
            }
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
        EDITS.hints(match self.pane {
            Pane::Encode | Pane::Decode => {
                &[(Edit::Choose(1), "next step"), (Edit::Bits(8), "next byte")]
            }
            Pane::Garble => &[
                (Edit::Choose(1), "choose"),
                (Edit::Garble, "garble"),
                (Edit::Ungarble, "reverse"),
            ],
            _ => &[(Edit::Bits(1), "move"), (Edit::Flip, "flip bit")],
        })
    }

    /// The strip, and under it the pane. `is_roomy` puts air between them.
    pub fn draw(&self, canvas: &mut Canvas, area: Rect, is_roomy: bool) {
        let (strip, rest) = top_rows(area, 3 + u16::from(is_roomy));
        let (rule, pane) = top_rows(rest, 1 + u16::from(is_roomy));
        canvas.lines(inset(strip), &self.strip(inset(strip).width.into()));
        canvas.rule(rule, Line::new(self.pane.title(), Tone::Faint));
        let lines = panes::lines(self, inset(pane).width.into());
        // A pane that steps shows its latest step.
        let hidden = if matches!(self.pane, Pane::Encode | Pane::Decode) {
            lines.len().saturating_sub(pane.height.into())
        } else {
            0
        };
        canvas.lines(inset(pane), &lines[hidden..]);
    }

    pub fn draw_footer(&self, canvas: &mut Canvas, area: Rect, hints: Line) {
        match (&self.prompt, &self.complaint) {
            (Some((_, prompt)), _) => prompt.draw(canvas, area),
            (_, Some(complaint)) => canvas.line(area, &Line::new(complaint, Tone::Error)),
            _ => canvas.line(area, &hints),
        }
    }

    /// Three lines: glyphs, hex, and bits with the cursor among them.
    fn strip(&self, width: usize) -> [Line; 3] {
        let fitting = (width.saturating_sub(1) / BYTE_WIDTH).max(1);
        let first = (self.bit / 8 + 2)
            .saturating_sub(fitting)
            .min(self.bytes.len().saturating_sub(fitting));
        let [mut glyphs, mut digits, mut bits] = [(); 3].map(|()| Line::default());
        let all = self.sequences();
        let bytes = all.iter().flat_map(|sequence| {
            cells(sequence)
                .enumerate()
                .map(move |(index, cell)| (sequence, index, cell))
        });
        for (column, (sequence, index, cell)) in bytes.skip(first).take(fitting).enumerate() {
            let unit = sequence.units().get(index / self.encoding.unit()).copied();
            let start = column * BYTE_WIDTH;
            glyphs = glyphs.padded(start + 3).with(
                if index == 0 {
                    Glyph::of(sequence).as_str().to_owned()
                } else {
                    String::new()
                },
                cell.glyph_tone,
            );
            let side = |mark: u8, edge: &str| {
                if mark == b'-' {
                    "───".into()
                } else {
                    edge.replace('#', &char::from(mark).to_string())
                }
            };
            let join = if cell.right == b'-' { "─" } else { " " };
            digits = digits
                .with(side(cell.left, "  #"), cell.tone)
                .with(format!("{:02x}", cell.byte), cell.tone)
                .with(side(cell.right, "#  ") + join, cell.tone);
            for position in 0..8 {
                let is_marker = self.encoding == Encoding::UTF_8
                    && unit.is_some_and(|unit| position < unit.marker_bits);
                let tone = if is_marker {
                    Tone::Faint
                } else {
                    Tone::Payload((index / self.encoding.unit()) as u8)
                };
                let emphasis = if 8 * (first + column) + position == self.bit {
                    Emphasis::Cursor
                } else {
                    Emphasis::None
                };
                bits.push(
                    if cell.byte << position & 0x80 == 0 {
                        "0"
                    } else {
                        "1"
                    },
                    tone,
                    emphasis,
                );
            }
            bits = bits.with(" ", Tone::Plain);
        }
        let more = if first + fitting < self.bytes.len() {
            "…"
        } else {
            ""
        };
        [
            glyphs,
            digits,
            if self.bytes.is_empty() {
                Line::new("No bytes. Press t to type some.", Tone::Faint)
            } else {
                bits.with(more, Tone::Faint)
            },
        ]
    }
}
