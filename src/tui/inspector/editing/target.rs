//! The bytes that an edit replaces, and how what is typed becomes bytes there.

use std::ops::Range;

use crate::decode::{Encoding, Sequence, text_of};
use crate::edit::ChangeSet;
use crate::format::{Escapes, Format, Zone};
use crate::scan::search::code_points;
use crate::tui::inspector::document::Document;
use crate::unicode::describe;
use crate::unicode::properties::is_mark;
use crate::wrapper::parse_bytes;

/// How far a word or a line is followed each way.
const WORD_REACH: u64 = 128;
const LINE_REACH: u64 = 4 << 10;
/// No identical place is sought for more than this.
const LONGEST_SOUGHT: u64 = 4 << 10;

/// How the bytes to replace were chosen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Chosen {
    Selection,
    Finding,
    Sequence,
    /// None are replaced.
    Gap,
}

pub struct Target {
    pub offsets: Range<u64>,
    pub encoding: Encoding,
    chosen: Chosen,
    escapes: Escapes,
    /// It is part of a JSON string's text, which a quote must not end.
    is_in_string: bool,
    /// The start of its text.
    text: Vec<u8>,
    /// The rest of its word or, in an encoding with state, of its line.
    around: Option<Around>,
    /// What makes another place identical.
    pub sought: Option<Sought>,
}

struct Around {
    offsets: Range<u64>,
    before: String,
    after: String,
}

#[derive(Clone)]
pub struct Sought {
    pub start: u64,
    pub bytes: Vec<u8>,
    pub text: Vec<u8>,
    /// It must not be part of a longer word: `M?ller` tells nothing about `K?ln`.
    pub is_whole_word: bool,
}

/// A malformed sequence, which is `None`, and U+FFFD both stand for a letter.
pub fn is_of_a_word(c: Option<char>) -> bool {
    c.is_none_or(|c| c.is_alphanumeric() || is_mark(c) || c == char::REPLACEMENT_CHARACTER)
}

/// ASCII reads the same in most encodings, so there the file's own one holds.
fn encoding_at(document: &Document, offset: u64) -> Encoding {
    let reader = &document.reader;
    let block = reader.block_holding(offset);
    let decoded = block.decoded();
    let region = decoded.region_at(decoded.place_of(offset));
    let is_silent = region.encoding == Encoding::UTF_8
        && decoded.block.bytes()[region.bytes.clone()].is_ascii();
    if !is_silent || reader.verdict.sole_encoding().is_some() {
        return region.encoding;
    }
    let met = document
        .index()
        .tally
        .regions
        .shares()
        .into_iter()
        .map(|share| share.encoding);
    let declared = reader
        .verdict
        .labels()
        .iter()
        .filter_map(|label| label.encoding);
    let mut known = met
        .chain(declared)
        .filter(|&encoding| encoding != Encoding::ASCII && encoding.keeps_ascii());
    known.next().unwrap_or(Encoding::UTF_8)
}

impl Target {
    pub fn new(document: &Document, offsets: Range<u64>, chosen: Chosen) -> Self {
        let reader = &document.reader;
        let encoding = encoding_at(document, offsets.start.min(reader.size().saturating_sub(1)));
        let is_short = offsets.end - offsets.start <= LONGEST_SOUGHT;
        let text_at = |offsets: Range<u64>| text_of(&reader.sequences(offsets));
        let around = match chosen {
            _ if encoding.has_state() => line_around(document, &offsets),
            Chosen::Selection | Chosen::Gap => None,
            Chosen::Finding | Chosen::Sequence => Some(word_around(document, &offsets)),
        };
        let block = reader.block_holding(offsets.start);
        let decoded = block.decoded();
        let is_in_string = chosen == Chosen::Finding
            && reader.verdict.format == Format::Json
            && decoded
                .walk(decoded.text(), &reader.verdict)
                .zone(decoded.place_of(offsets.start))
                == Zone::Data;
        let may_seek = is_short && chosen != Chosen::Gap && !encoding.has_state();
        let sought = may_seek.then(|| {
            let whole = around
                .as_ref()
                .map_or(offsets.clone(), |word| word.offsets.clone());
            Sought {
                start: whole.start,
                bytes: reader.pages.read(whole.clone()),
                text: text_at(whole),
                is_whole_word: around.is_some(),
            }
        });
        Self {
            text: text_at(offsets.start..offsets.end.min(offsets.start + LONGEST_SOUGHT)),
            offsets,
            encoding,
            chosen,
            escapes: reader.verdict.format.escapes(),
            is_in_string,
            around,
            sought,
        }
    }

    /// No change to it starts before this.
    pub fn first_offset(&self) -> u64 {
        self.around
            .as_ref()
            .map_or(self.offsets.start, |around| around.offsets.start)
    }

    /// Whether it is so ordinary that deleting it says nothing about other places.
    pub fn is_plain_sequence(&self) -> bool {
        self.chosen == Chosen::Sequence && matches!(self.text[..], [b'\t' | b'\n' | b' '..=b'~'])
    }

    /// The one change that `typed` asks for: text, `U+00FC` or `hex:c3 bc`.
    pub fn change_to(&self, typed: &str) -> Result<ChangeSet, String> {
        if let Some(digits) = typed.strip_prefix("hex:") {
            return one_change(&self.offsets, &parse_bytes(digits)?);
        }
        let mut text = code_points(typed).unwrap_or_else(|| Ok(self.own_part_of(typed).into()))?;
        if self.is_in_string {
            text = text.replace('\\', r"\\").replace('"', r#"\""#);
        }
        let text = self.escapes.write(text, &self.text);
        match &self.around {
            _ if !self.encoding.has_state() => one_change(&self.offsets, &self.encode(&text)?),
            // What a byte means depends on the shifts before it, so all of the line is written anew.
            Some(line) => one_change(
                &line.offsets,
                &self.encode(&[&*line.before, &text, &line.after].concat())?,
            ),
            None => Err(format!(
                "this line of {} is too long or too damaged to take text; hex: still works",
                self.encoding
            )),
        }
    }

    /// Someone who sees `M?ller` may well type all of `Müller`.
    fn own_part_of<'a>(&self, typed: &'a str) -> &'a str {
        let word = self.around.as_ref().filter(|word| {
            self.chosen == Chosen::Finding && word.before.len() + word.after.len() > 1
        });
        let middle = word.and_then(|word| typed.strip_circumfix(&word.before, &word.after));
        middle.unwrap_or(typed)
    }

    fn encode(&self, text: &str) -> Result<Vec<u8>, String> {
        let mut bytes = Vec::new();
        self.encoding.encode_into(text, &mut bytes).map_err(|at| {
            let lacking = text[at..].chars().next().map(describe).unwrap_or_default();
            format!("{} has no {lacking}", self.encoding)
        })?;
        Ok(bytes)
    }
}

fn one_change(offsets: &Range<u64>, bytes: &[u8]) -> Result<ChangeSet, String> {
    let end = usize::try_from(offsets.end).map_err(|_| "a 32-bit build cannot edit past 4 GiB")?;
    let mut changes = ChangeSet::default();
    changes.replace(offsets.start as usize..end, bytes);
    Ok(changes)
}

impl Around {
    fn of(offsets: &Range<u64>, before: &[Sequence], after: &[Sequence]) -> Self {
        let text = |sequences: &[Sequence]| sequences.iter().flat_map(Sequence::chars).collect();
        let start = before.first().map_or(offsets.start, |first| first.offset);
        let end = after.last().map_or(offsets.end, Sequence::end);
        Self {
            offsets: start..end,
            before: text(before),
            after: text(after),
        }
    }
}

fn word_around(document: &Document, offsets: &Range<u64>) -> Around {
    let before = document
        .reader
        .sequences(offsets.start.saturating_sub(WORD_REACH)..offsets.start);
    let after = document
        .reader
        .sequences(offsets.end..offsets.end + WORD_REACH);
    let ends_word = |sequence: &Sequence| !is_of_a_word(sequence.char());
    let before = before.rsplit(ends_word).next().unwrap_or_default();
    Around::of(
        offsets,
        before,
        after.split(ends_word).next().unwrap_or_default(),
    )
}

/// `None` if the line cannot be written again as it is.
fn line_around(document: &Document, offsets: &Range<u64>) -> Option<Around> {
    let reader = &document.reader;
    let from = offsets.start.saturating_sub(LINE_REACH);
    let start = reader
        .line_start(from..offsets.start)
        .or((from == 0).then_some(0))?;
    let to = offsets.end + LINE_REACH;
    let end = reader
        .line_end(offsets.end..to)
        .or((to >= reader.size()).then_some(reader.size()))?;
    let before = reader.sequences(start..offsets.start);
    let after = reader.sequences(offsets.end..end);
    let is_sound = before
        .iter()
        .chain(&after)
        .all(|sequence| sequence.malformation().is_none());
    is_sound.then(|| Around::of(offsets, &before, &after))
}
