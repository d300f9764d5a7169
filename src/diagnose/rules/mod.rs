//! The rules, one to a file. Each is shown only the places that the kernel marked, and judges them by their context.

mod accident;
mod encodings;
mod escaped;
mod garbled;
mod habits;
mod invisible;
mod line_ending;
mod lookalike;
mod lost;
mod mention;
mod normalization;
mod question_marks;
mod suspect;
mod twin_keys;

pub(super) use accident::find as accidents;
pub(super) use encodings::find as on_encodings;
pub(super) use garbled::{find as mojibake, find_escaped as escaped_mojibake};

use suspect::{Context, Suspect};

use super::cause::Cause;
use super::code::{Code, Codes};
use super::decoded::Decoded;
use super::fault::{Fault, Kinds, append};
use super::plain::Plain;
use super::verdict::Verdict;
use crate::decode::utf8;
use crate::edit::ChangeSet;

/// One hidden character this many times in a row is one fault.
const LONG_RUN: usize = 64;
/// The first of these rules to object to a character has it, so they run together or not at all.
const ODD_CHARACTERS: Codes = Codes::of(&[Code::Lookalike, Code::Normalization, Code::Invisible]);

/// What the rules find where ASCII stands for other characters.
pub(super) fn on_spellings(decoded: &Decoded, verdict: &Verdict) -> Vec<Fault> {
    let text = decoded.text();
    let mut faults = Vec::new();
    if !verdict.format.holds_data() {
        return faults;
    }
    if verdict.policy.codes.has(Code::Escaped) {
        let mut kinds = Kinds::default();
        for at in decoded.spellings(verdict).iter() {
            if faults.last().is_none_or(|last: &Fault| last.end() <= at) {
                faults.extend(escaped::judge(text, at, verdict.structure(), &mut kinds));
            }
        }
    }
    if verdict.policy.codes.has(Code::LostData) {
        faults.extend(question_marks::find(text, decoded.spellings(verdict)));
    }
    faults
}

/// What the rules find in `draft`, which is the text of `decoded` after the changes `undone`.
pub(super) fn on_text(
    draft: &Plain,
    decoded: &Decoded,
    undone: &ChangeSet,
    verdict: &Verdict,
) -> Vec<Fault> {
    let text = draft.text();
    let context = Context::new(text, decoded, verdict);
    let mut mixing = normalization::Mixing::new(text, decoded.block.is_whole(), verdict);
    let mut faults = Vec::new();
    let mut judged_to = 0;
    let mut mentions = mention::Mentions::default();
    let mut marks = draft.sweep().suspects.from(0);
    while let Some(at) = marks.next() {
        if at < judged_to {
            continue;
        }
        let Some(c) = utf8::char_at(text, at) else {
            continue;
        };
        let suspect = &context.suspect(at, c);
        let fault = match c {
            '\u{feff}' => {
                let written = draft.written_range(&(at..suspect.end()));
                bom(suspect, undone.map_back(written).start, decoded)
            }
            // As an escape it ends no line.
            '\u{85}' | '\u{2028}' | '\u{2029}' if draft.is_escaped(&(at..suspect.end())) => None,
            _ => judge(suspect, &mut mixing),
        };
        let Some(mut fault) = fault else { continue };
        if mentions.spares(suspect, &fault.kind.cause) {
            continue;
        }
        extend_over_a_long_run(&mut fault, text);
        judged_to = fault.end();
        if fault.range().len() > 64 {
            marks = draft.sweep().suspects.from(judged_to);
        }
        faults.push(fault);
    }
    habits::settle(&mut faults, text, verdict.structure().has_state());
    if verdict.policy.codes.has(Code::Normalization) && !draft.sweep().is_ascii {
        faults.extend(mixing.composed_after_a_decomposed_start());
    }
    if verdict.policy.codes.has(Code::LineEnding) {
        append(
            &mut faults,
            line_ending::find(text, draft.sweep(), decoded, verdict),
        );
    }
    draft.map_to_written(&mut faults);
    faults
}

#[inline]
fn judge(suspect: &Suspect, mixing: &mut normalization::Mixing) -> Option<Fault> {
    if matches!(suspect.c, '\u{85}' | '\u{2028}' | '\u{2029}') {
        return Some(line_ending::separator(suspect));
    }
    let lost = lost::judge(suspect);
    if !suspect.verdict.policy.codes.meets(ODD_CHARACTERS) {
        return lost;
    }
    lost.or_else(|| lookalike::judge(suspect))
        .or_else(|| mixing.judge(suspect))
        .or_else(|| invisible::judge(suspect))
}

#[inline]
fn extend_over_a_long_run(fault: &mut Fault, text: &[u8]) {
    let start = fault.start();
    let one = &text[fault.range()];
    // Most runs end at once, and their last byte shows it.
    if !matches!(fault.kind.cause, Cause::Invisible(_))
        || text.get(start + LONG_RUN * one.len() - 1) != one.last()
    {
        return;
    }
    let repeats = text[start..]
        .chunks_exact(one.len())
        .take_while(|next| *next == one)
        .count();
    if repeats >= LONG_RUN {
        let replacement = fault.kind.replacement().map(|one| one.repeat(repeats));
        let run = start..start + repeats * one.len();
        *fault = Fault::new(run, fault.kind.cause.clone(), replacement);
    }
}

/// The fault of a U+FEFF whose place in the block's text is `at`.
fn bom(suspect: &Suspect, at: usize, decoded: &Decoded) -> Option<Fault> {
    // The mark of a UTF-16 or UTF-32 region is part of that encoding, and goes with it.
    if decoded.is_wide_bom(at) {
        return None;
    }
    let at_start = decoded.block.offset == 0 && at == 0;
    let hides_interpreter = at_start && suspect.text[suspect.end()..].starts_with(b"#!/");
    let cause = if hides_interpreter {
        Cause::BomInScript
    } else {
        Cause::Bom { at_start }
    };
    Some(suspect.fault(cause, Some("")))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use super::*;
    use crate::diagnose::policy::Policy;
    use crate::kernel::{Depth, sweep};
    use crate::source::Block;
    use crate::unicode::properties::is_ignorable;

    /// The kernel decides what the rules are shown, so a rule that objects to more than it marks would miss that.
    #[test]
    fn the_kernel_marks_every_character_that_a_rule_objects_to() {
        let head = Arc::new(Block::whole("é\n".into()));
        let verdict = Verdict::new(Arc::clone(&head), Policy::default());
        let decoded = Decoded::new(&head, &verdict);
        for c in ('\0'..'\u{20000}').chain('\u{e0000}'..'\u{e2000}') {
            for (before, after) in [("é pass", "word"), ("é ls ", "??? a")] {
                let text = format!("{before}{c}{after}");
                let context = Context::new(text.as_bytes(), &decoded, &verdict);
                let mut mixing = normalization::Mixing::new(text.as_bytes(), true, &verdict);
                let fault = judge(&context.suspect(before.len(), c), &mut mixing);
                if is_ignorable(c) || c.is_whitespace() && !c.is_ascii() {
                    assert!(
                        fault.is_some() || before != "é pass" || c == '\u{feff}',
                        "{c:?} hides in a word"
                    );
                }
                if fault.is_some() {
                    let marks = sweep(text.as_bytes(), Depth::Suspects).suspects;
                    assert!(
                        marks.iter().any(|at| at == before.len()),
                        "{c:?} is not marked"
                    );
                }
            }
        }
    }
}
