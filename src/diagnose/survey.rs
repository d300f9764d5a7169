//! Gathers the evidence on a source's legacy encodings, from its first doubtful byte on.
//!
//! What is read depends on the bytes alone, so a file and a pipe agree. Clean UTF-8 is never surveyed.

use std::io::Read;

use super::encoding::wide::{self, Expect};
use crate::decode::{stands_alone, utf8};
use crate::format::{Format, masked};
use crate::kernel::{self, Depth, HighBytes};
use crate::source::fill;
use crate::text::{condense, first_non_ascii, is_noisy, line_around, line_end};

const CHUNK: usize = 256 << 10;
/// How far before the first doubtful byte its line may start.
const LOOK_BACK: usize = 4096;
/// This much of the lines that are not UTF-8 is enough, but for bytes that those lack.
const MOST_INVALID: usize = 1 << 20;
const MOST_VALID: usize = 256 << 10;
/// A shorter line counts for this much, since what is noted of each takes far more memory than its bytes.
const SHORT_LINE: usize = 32;
const READ_AHEAD: u64 = 256 << 20;
/// A longer line gives only its non-ASCII words, with this much ASCII around each.
const LONG_LINE: usize = 512;
const CONTEXT: usize = 24;
/// Text with this many different high bytes has told close code pages apart.
const ENOUGH_BYTES: u32 = 88;
/// How many words are taken for each high byte that turns up late.
const WORDS_FOR_A_BYTE: u8 = 4;

/// What makes a byte doubtful.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Doubt {
    Malformed,
    /// Under a legacy label, any byte beyond ASCII tells whether the label is true.
    NonAscii,
}

/// Watches the windows of a source, which come in order and overlap by more than [`LOOK_BACK`].
pub struct Lookout(pub Doubt);

impl Lookout {
    /// The index in `window` at which the survey starts, if that has a doubtful byte.
    pub fn start_in(&self, window: &[u8], is_first: bool, is_last: bool) -> Option<usize> {
        let at = match self.0 {
            Doubt::NonAscii => first_non_ascii(window)?,
            Doubt::Malformed => {
                // The window before this one saw the character that it starts in, and the next will see its last.
                let start = if is_first { 0 } else { LOOK_BACK };
                let end = if is_last {
                    window.len()
                } else {
                    window.len().saturating_sub(8)
                };
                let malformed = kernel::sweep(window, Depth::Validity).malformed;
                malformed.from(start).next().filter(|&at| at < end)?
            }
        };
        let floor = at.saturating_sub(LOOK_BACK);
        let line = memchr::memrchr(b'\n', &window[floor..at]).map(|end| floor + end + 1);
        let word = || {
            floor
                + window[floor..at]
                    .iter()
                    .position(u8::is_ascii)
                    .unwrap_or(at - floor)
        };
        Some(line.unwrap_or_else(|| if floor == 0 { 0 } else { word() }))
    }
}

#[derive(Default)]
pub struct Survey {
    /// Lines of the source that are not ASCII.
    pub lines: Vec<u8>,
    /// Up to this offset, every line that is not UTF-8 is among them.
    pub covers: u64,
    /// The offset at which the source ended, if the evidence was not yet enough there.
    pub ran_out_at: Option<u64>,
    valid: usize,
    invalid: usize,
    is_in_binary: bool,
}

impl Survey {
    /// The survey that starts at the offset `start`, where `source` stands. `before` is clean text that lies earlier.
    pub fn take(before: &[u8], start: u64, mut source: impl Read, format: Format) -> Self {
        let mut survey = Self::default();
        survey.add_lines(before);
        let mut late = None;
        let mut buffer = vec![0; CHUNK];
        let mut kept = 0;
        let mut offset = start;
        let mut is_within_a_word = false;
        while offset - start < READ_AHEAD {
            // An error ends the evidence. The scan will meet it too, and report it.
            let filled = kept + fill(&mut source, &mut buffer[kept..]).0;
            let length = if filled < CHUNK {
                filled
            } else {
                end_of_whole_lines(&buffer)
            };
            let spans = format.binary_spans(&buffer[..length], survey.is_in_binary);
            survey.is_in_binary = spans.last().is_some_and(|last| last.end == length);
            let chunk = masked(&buffer[..length], &spans);
            // The rest of a word that was cut may start within a character.
            let is_gap = |byte: &u8| stands_alone(*byte);
            let rest_of_word = chunk
                .iter()
                .take_while(|byte| is_within_a_word && !is_gap(byte))
                .count();
            is_within_a_word = !chunk.last().is_some_and(is_gap);
            let words = &chunk[rest_of_word..];
            let wants_more = match &mut late {
                None => survey.add_chunk(words, offset + rest_of_word as u64),
                Some(late) => survey.add_late_words(words, late),
            };
            offset += length as u64;
            if !wants_more {
                break;
            }
            if filled < CHUNK {
                survey.ran_out_at = Some(offset);
                break;
            }
            if survey.invalid >= MOST_INVALID && late.is_none() {
                late = Some(LateBytes::after(&survey.lines));
            }
            buffer.copy_within(length..filled, 0);
            kept = filled - length;
        }
        survey
    }

    /// Takes the narrow text of `chunk`, and says whether that is what the source still is.
    fn add_chunk(&mut self, chunk: &[u8], offset: u64) -> bool {
        self.covers = offset + chunk.len() as u64;
        let expect = if offset == 0 {
            Expect::StartOfSource
        } else {
            Expect::Nothing
        };
        let may_be_wide = offset == 0 || memchr::memchr(0, chunk).is_some();
        let stretches = if may_be_wide {
            wide::find(chunk, expect)
        } else {
            Vec::new()
        };
        if stretches.is_empty() {
            self.add_lines(chunk);
            return true;
        }
        let narrow = wide::narrow_parts(chunk, &stretches);
        self.add_lines(&narrow);
        2 * narrow.len() > chunk.len()
    }

    fn add_lines(&mut self, text: &[u8]) {
        let malformed = kernel::sweep(text, Depth::Validity).malformed;
        if !malformed.is_empty() && is_noisy(text) {
            return;
        }
        let mut faults = malformed.iter().peekable();
        let mut at = 0;
        loop {
            while faults.next_if(|&fault| fault < at).is_some() {}
            let next = if self.valid < MOST_VALID {
                first_non_ascii(&text[at..]).map(|distance| at + distance)
            } else {
                faults.peek().copied()
            };
            let Some(line) = next.map(|next| line_around(text, next)) else {
                return;
            };
            at = line.end;
            let before = self.lines.len();
            if line.len() > LONG_LINE {
                condense(&text[line], CONTEXT, CHUNK, &mut self.lines);
            } else {
                self.lines.extend_from_slice(&text[line]);
                self.lines.push(b'\n');
            }
            let is_invalid = faults.peek().is_some_and(|&fault| fault < at);
            let tally = if is_invalid {
                &mut self.invalid
            } else {
                &mut self.valid
            };
            *tally += SHORT_LINE.max(self.lines.len() - before);
        }
    }

    /// Takes the words that have a byte which the lines so far lack, and says whether more could matter.
    fn add_late_words(&mut self, chunk: &[u8], late: &mut LateBytes) -> bool {
        let mut at = 0;
        while let Some(found) = late
            .settled
            .first_other(&chunk[at..])
            .map(|distance| at + distance)
        {
            late.meet(chunk[found]);
            at = found + 1;
            let floor = found.saturating_sub(2 * CONTEXT);
            let Some(gap) = chunk[floor..found]
                .iter()
                .rposition(|&byte| stands_alone(byte))
            else {
                continue;
            };
            let words = &chunk
                [floor + gap + 1..line_end(&chunk[..chunk.len().min(found + LONG_LINE)], found)];
            if !utf8::valid_but_for_its_end(words) && !is_noisy(words) {
                condense(words, CONTEXT, 2 * CONTEXT, &mut self.lines);
            }
        }
        late.settled.count() < ENOUGH_BYTES
    }
}

/// The high bytes of which the survey has enough examples, and how many it has of the others.
struct LateBytes {
    settled: HighBytes,
    examples: [u8; 128],
}

impl LateBytes {
    fn after(lines: &[u8]) -> Self {
        let mut late = Self {
            settled: HighBytes::default(),
            examples: [0; _],
        };
        let mut at = 0;
        while let Some(distance) = late.settled.first_other(&lines[at..]) {
            late.meet(lines[at + distance]);
            at += distance + 1;
        }
        late
    }

    fn meet(&mut self, byte: u8) {
        let examples = &mut self.examples[usize::from(byte & 0x7f)];
        *examples += 1;
        if *examples == WORDS_FOR_A_BYTE {
            self.settled.insert(byte);
        }
    }
}

/// The length of `buffer` without its unfinished last line, or else its unfinished last word.
fn end_of_whole_lines(buffer: &[u8]) -> usize {
    let floor = buffer.len() - LOOK_BACK;
    let tail = &buffer[floor..];
    let last = memchr::memrchr(b'\n', tail).or_else(|| tail.iter().rposition(|&byte| byte == b' '));
    last.map_or(utf8::start_of(buffer, buffer.len() - 1), |last| {
        floor + last + 1
    })
}
