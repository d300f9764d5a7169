//! Malformed UTF-8 whose cause is known and in which nothing was lost, and escapes that are no character.

use std::ops::Range;

use crate::decode::utf8;
use crate::diagnose::cause::{Accident, Cause};
use crate::diagnose::decoded::Decoded;
use crate::diagnose::fault::{Fault, Kinds};
use crate::diagnose::plain::Plain;
use crate::diagnose::verdict::Verdict;
use crate::format::{Escapes, FieldEnds};
use crate::kernel::Marks;
use crate::model::{self, Bits};

/// A block with more faults than this in its first pages is in another encoding or is noise; it is not searched.
const MOST_MISSES: usize = 4096;
/// A restored word must be this much likelier than the word cut short.
const RESTORED_WORD: Bits = 1.0;

/// What some bytes were before an accident.
#[derive(Clone)]
struct Mend {
    range: Range<usize>,
    accident: Accident,
    replacement: String,
}

struct Guess {
    mend: Mend,
    /// Where the fault starts that was cut short.
    lead: usize,
    restored: char,
}

pub fn find(plain: &Plain, decoded: &Decoded, verdict: &Verdict) -> Vec<Fault> {
    let escapes = verdict.format.escapes();
    let mut faults = in_bytes(decoded.text(), &decoded.sweep.malformed, escapes);
    // A lone surrogate is an escape that the plain text still has.
    let may_have_escapes = plain.sweep().has_unicode_escape || !verdict.policy.judges_text();
    if may_have_escapes
        && matches!(escapes, Escapes::Json | Escapes::Properties)
        && !Escapes::lone_surrogates(plain.text()).is_empty()
    {
        faults.extend(in_escapes(decoded.text(), escapes));
    }
    faults
}

/// The lone surrogates. Python writes `\udc80` to `\udcff` for the bytes that it could not decode, which may be UTF-8.
fn in_escapes(text: &[u8], escapes: Escapes) -> Vec<Fault> {
    let surrogates = Escapes::lone_surrogates(text);
    let mut faults = Vec::new();
    let mut kinds = Kinds::default();
    for run in surrogates.chunk_by(|(before, _), (after, _)| before.end == after.start) {
        let byte = |&(_, unit): &(Range<usize>, u16)| {
            unit.checked_sub(0xdc00)?
                .try_into()
                .ok()
                .filter(|byte: &u8| !byte.is_ascii())
        };
        let bytes: Option<Vec<u8>> = run.iter().map(byte).collect();
        match bytes.and_then(|bytes| String::from_utf8(bytes).ok()) {
            Some(spelt) => {
                let range = run[0].0.start..run[run.len() - 1].0.end;
                let replacement = escapes.write(spelt, &text[range.clone()]);
                faults.push(kinds.fault(
                    range,
                    Cause::Accident(Accident::SurrogateEscapes),
                    Some(&replacement),
                ));
            }
            None => faults.extend(run.iter().map(|(range, unit)| {
                kinds.fault(range.clone(), Cause::LoneSurrogate(*unit), None)
            })),
        }
    }
    faults
}

fn in_bytes(text: &[u8], malformed: &Marks, escapes: Escapes) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut kinds = Kinds::default();
    let mut fault_for = |mend: Mend| {
        let written = escapes.write(mend.replacement, b"");
        kinds.fault(mend.range, Cause::Accident(mend.accident), Some(&written))
    };
    let mut guesses = Vec::new();
    let mut done = 0;
    let mut unexplained = Vec::new();
    for at in malformed.iter() {
        if at < done {
            continue;
        }
        if let Some(mend) = java(text, at).or_else(|| cut_by_line_break(text, at)) {
            done = mend.range.end;
            faults.push(fault_for(mend));
        } else if let Some(guess) = overwritten(text, at) {
            done = guess.mend.range.end;
            guesses.push(guess);
        } else if unexplained.len() < MOST_MISSES + faults.len() {
            unexplained.push(at);
        } else {
            return faults;
        }
    }
    for accident in [
        Accident::SpaceFor(0xa0),
        Accident::SpaceFor(0x85),
        Accident::LineBreakFor85,
    ] {
        let alike: Vec<&Guess> = guesses
            .iter()
            .filter(|guess| guess.mend.accident == accident)
            .collect();
        if !alike.is_empty() && is_established(text, accident, &alike, &unexplained) {
            faults.extend(alike.into_iter().map(|guess| fault_for(guess.mend.clone())));
        }
    }
    faults
}

fn repaired(range: Range<usize>, accident: Accident, replacement: String) -> Mend {
    Mend {
        range,
        accident,
        replacement,
    }
}

fn java(text: &[u8], at: usize) -> Option<Mend> {
    if text[at..].starts_with(b"\xc0\x80") {
        return Some(repaired(at..at + 2, Accident::JavaNul, "\0".into()));
    }
    Some(repaired(
        at..at + 6,
        Accident::SurrogatePair,
        utf8::surrogate_pair(&text[at..])?.into(),
    ))
}

/// A character with its start on one line and exactly the rest on the next. The break stays, before the character.
fn cut_by_line_break(text: &[u8], at: usize) -> Option<Mend> {
    let head = utf8::first(&text[at..]).0;
    let announced = text[at].leading_ones() as usize;
    let breaks: [&str; 6] = ["\r\n ", "\r\n\t", "\n ", "\n\t", "\r\n", "\n"];
    let fold = breaks
        .into_iter()
        .find(|fold| head < announced && text[at + head..].starts_with(fold.as_bytes()))?;
    let tail = at + head + fold.len()..at + announced + fold.len();
    let joined = [&text[at..at + head], text.get(tail.clone())?].concat();
    if text
        .get(tail.end)
        .is_some_and(|&next| utf8::is_continuation(next))
    {
        return None;
    }
    let whole = str::from_utf8(&joined).ok()?;
    Some(repaired(
        at..tail.end,
        Accident::CutByLineBreak,
        format!("{fold}{whole}"),
    ))
}

/// The likeliest character that is whole again with `a0` or `85` in place of the spaces or line breaks within it.
fn overwritten(text: &[u8], at: usize) -> Option<Guess> {
    let announced =
        Some(text[at].leading_ones() as usize).filter(|length| (2..=4).contains(length))?;
    let restore = |accident: Accident, stand_ins: &[&[u8]], byte: u8| {
        let mut bytes = vec![text[at]];
        let mut end = at + 1;
        while bytes.len() < announced {
            let stand_in = stand_ins
                .iter()
                .find(|stand_in| text[end..].starts_with(stand_in));
            bytes.push(stand_in.map_or(text.get(end).copied(), |_| Some(byte))?);
            end += stand_in.map_or(1, |stand_in| stand_in.len());
        }
        let restored = utf8::char_at(&bytes, 0)?;
        Some(Guess {
            mend: repaired(at..end, accident, restored.into()),
            lead: at,
            restored,
        })
    };
    if !text[at + 1..]
        .iter()
        .take(announced - 1)
        .any(|byte| b" \r\n".contains(byte))
    {
        return None;
    }
    let guesses = [
        restore(Accident::SpaceFor(0xa0), &[b" "], 0xa0),
        restore(Accident::SpaceFor(0x85), &[b" "], 0x85),
        restore(Accident::LineBreakFor85, &[b"\r\n", b"\n"], 0x85),
    ];
    guesses
        .into_iter()
        .flatten()
        .min_by(|a, b| word_cost(text, a, true).total_cmp(&word_cost(text, b, true)))
}

/// The cost of the words around a guess: with its character restored, or as if that had been cut off.
fn word_cost(text: &[u8], guess: &Guess, restored: bool) -> Bits {
    let mut words: Vec<char> = utf8::chars_before(text, guess.lead)
        .take(12)
        .take_while(|&c| c != '\n')
        .collect();
    words.reverse();
    words.push(if restored { guess.restored } else { ' ' });
    words.extend(
        utf8::chars_from(text, guess.mend.range.end)
            .take(12)
            .take_while(|&c| c != '\n'),
    );
    // A cut word ends where no word does, which the model would hold against it; but the cut itself has a price.
    model::cost(String::from_iter(words).as_bytes()) + if restored { 0.0 } else { 9.0 }
}

/// Whether the text as a whole shows that a tool overwrote this byte. A field that was merely cut short looks the same
/// in any one place, and must never swallow the next record.
fn is_established(
    text: &[u8],
    accident: Accident,
    guesses: &[&Guess],
    unexplained: &[usize],
) -> bool {
    let byte = if let Accident::SpaceFor(byte) = accident {
        byte
    } else {
        0x85
    };
    let convincing = guesses
        .iter()
        .take(64)
        .filter(|guess| {
            word_cost(text, guess, true) + RESTORED_WORD < word_cost(text, guess, false)
        })
        .count();
    // A continuation byte after the stand-in shows that the character went on.
    let proven = guesses
        .iter()
        .any(|guess| utf8::is_continuation(text[guess.mend.range.end - 1]));
    let needed = if proven {
        1
    } else if accident == Accident::LineBreakFor85 {
        3
    } else {
        1 + usize::from(!restores_common_letter(guesses[0]))
    };
    let mostly = proven || 4 * convincing >= 3 * guesses.len().min(64);
    memchr::memchr(byte, text).is_none()
        && convincing.max(usize::from(proven)) >= needed
        && mostly
        && unexplained.len() <= guesses.len() / 4
        && !cuts_at_one_length(text, guesses)
}

fn restores_common_letter(guess: &Guess) -> bool {
    matches!(guess.restored, 'à' | '\u{a0}')
}

/// Whether the faults all lie the same number of bytes into their field, as a byte limit leaves them.
fn cuts_at_one_length(text: &[u8], guesses: &[&Guess]) -> bool {
    let depth = |guess: &&Guess| {
        text[..guess.lead]
            .iter()
            .rev()
            .take(4096)
            .take_while(|&&byte| !FieldEnds::USUAL.has(byte))
            .count()
    };
    let is_cut_short = |guess: &&Guess| !utf8::is_continuation(text[guess.mend.range.end - 1]);
    let depths: Vec<usize> = guesses.iter().take(64).map(depth).collect();
    let spread = depths
        .iter()
        .max()
        .zip(depths.iter().min())
        .map_or(0, |(most, least)| most - least);
    guesses.len() >= 3 && guesses.iter().all(is_cut_short) && spread <= 2 && depths[0] >= 8
}
