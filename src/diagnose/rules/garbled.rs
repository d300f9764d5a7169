//! The faults for mojibake: one for each field, trimmed to what changes in it.

use std::ops::Range;

use super::twin_keys;
use crate::diagnose::cause::{Cause, Loss};
use crate::diagnose::decision::Answer;
use crate::diagnose::decoded::Decoded;
use crate::diagnose::encoding::{Basis, Region};
use crate::diagnose::fault::{Fault, Kinds};
use crate::diagnose::mojibake::{self, Established, Subject, Undoing};
use crate::diagnose::plain::Plain;
use crate::diagnose::verdict::{Stage, Verdict};
use crate::format::{Escapes, FieldEnds};
use crate::text::non_ascii_extent;

/// The mojibake that is spelt in entities or percent escapes.
pub fn find_escaped(decoded: &Decoded, verdict: &Verdict) -> Vec<Fault> {
    let text = decoded.text();
    let mut faults = Vec::new();
    if !verdict.format.holds_data() && !verdict.format.is_markup() {
        return faults;
    }
    let escaped_at = |at: usize, escapes: Escapes| {
        escapes
            .syntax()
            .read_char(&text[at..])
            .filter(|(c, _)| !c.is_ascii())
    };
    for (escapes, introducer) in [(Escapes::Percent, b'%'), (Escapes::Entities, b'&')] {
        // A lead byte read as Latin-1, and then another escape.
        let starts_mojibake = |at: usize| {
            text[at] == introducer
                && matches!(escaped_at(at, escapes), Some(('Â'..='ô', length)) if escaped_at(at + length, escapes).is_some())
        };
        if decoded.spellings(verdict).iter().any(starts_mojibake) {
            let plain = Plain::new(text, &decoded.sweep, escapes);
            let is_escaped = |fault: &Fault| {
                escapes == Escapes::Entities && text[fault.range()].contains(&introducer)
                    || text[fault.range()].is_ascii()
            };
            faults.extend(
                find(&plain, decoded, verdict)
                    .into_iter()
                    .filter(is_escaped),
            );
        }
    }
    faults
}

/// The mojibake in `plain`, as faults in the text of `decoded`.
pub fn find(plain: &Plain, decoded: &Decoded, verdict: &Verdict) -> Vec<Fault> {
    let text = plain.text();
    if plain.sweep().is_ascii {
        return Vec::new();
    }
    let structure = verdict.structure();
    let field_ends = structure.field_ends();
    let mut faults = Vec::new();
    let mut kinds = Kinds::default();
    if decoded.stage == Stage::Source {
        for (offsets, chain) in &verdict.policy.undo {
            let range =
                plain.range_of(decoded.place_of(offsets.start)..decoded.place_of(offsets.end));
            for undoing in mojibake::undo_wherever_it_fits(text, range, field_ends, *chain) {
                report(&undoing, field_ends, &mut kinds, &mut faults);
            }
        }
        faults.sort_by_key(|fault| fault.start());
    }
    let chosen: Vec<Range<usize>> = faults.iter().map(|fault| fault.range()).collect();
    let is_whole = decoded.block.is_whole();
    let mut known = if is_whole {
        Established::default()
    } else {
        verdict.established().clone()
    };
    let page_chain = |region: &Region| match &region.basis {
        Basis::Ranked(page) if page.encoding() == page.best().encoding => page.best().chain,
        _ => None,
    };
    if let Some(chain) = decoded.regions.iter().find_map(page_chain) {
        known.add(chain);
    }
    let subject = Subject {
        text,
        sweep: plain.sweep(),
        format: structure.format,
        field_ends,
        is_evidence: is_whole,
    };
    for undoing in mojibake::find(&subject, &known, &mut |_, _| {}).0 {
        let next = chosen.partition_point(|range| range.end <= undoing.start);
        let end = undoing.start + undoing.garbled.len();
        if chosen.get(next).is_none_or(|range| range.start >= end) {
            report(&undoing, field_ends, &mut kinds, &mut faults);
        }
    }
    // Those that the user chose came first.
    if !chosen.is_empty() {
        faults.sort_by_key(|fault| fault.start());
    }
    twin_keys::spare(&mut faults, plain, decoded, verdict);
    plain.map_to_written(&mut faults);
    faults
}

fn report(undoing: &Undoing, field_ends: FieldEnds, kinds: &mut Kinds, faults: &mut Vec<Fault>) {
    let Undoing {
        mut start,
        garbled,
        ref repaired,
        chain,
        lossy,
        answer,
    } = *undoing;
    if garbled == repaired {
        let extent = non_ascii_extent(garbled.as_bytes()).unwrap_or(0..0);
        let range = start + extent.start..start + extent.end;
        return faults.push(kinds.fault(range, Cause::Lost(Loss::Misread), None));
    }
    if answer == Answer::Probable {
        let (prefix, suffix) = unchanged_ends(garbled, repaired);
        let words = &repaired[repaired[..prefix]
            .rfind(|c: char| !c.is_alphanumeric())
            .map_or(0, |gap| repaired.ceil_char_boundary(gap + 1))..];
        let likely: String = words
            .lines()
            .next()
            .unwrap_or_default()
            .chars()
            .take(32)
            .collect();
        let cause = Cause::ProbableMojibake {
            chain,
            likely: likely.trim_end().into(),
        };
        return faults.push(kinds.fault(
            start + prefix..start + garbled.len() - suffix,
            cause,
            None,
        ));
    }
    // A pipe can be the second byte of a character. Then the two sides have different fields, and are taken whole.
    let count = |text: &str| {
        text.bytes()
            .filter(|byte| byte.is_ascii() && field_ends.has(*byte))
            .count()
    };
    let ends = count(garbled);
    let is_one_field = ends == 0 || ends != count(repaired);
    let fields = |text| {
        fields_of(
            text,
            if is_one_field {
                FieldEnds::NONE
            } else {
                field_ends
            },
        )
    };
    for (before, after) in fields(garbled).zip(fields(repaired)) {
        if before != after {
            let (prefix, suffix) = unchanged_ends(before, after);
            let range = start + prefix..start + before.len() - suffix;
            let replacement = &after[prefix..after.len() - suffix];
            faults.push(kinds.fault(range, Cause::Mojibake { chain, lossy }, Some(replacement)));
        }
        start += before.len() + 1;
    }
}

fn fields_of(text: &str, ends: FieldEnds) -> impl Iterator<Item = &str> {
    let mut start = 0;
    text.as_bytes()
        .split(move |&byte| ends.has(byte))
        .map(move |field| {
            start += field.len() + 1;
            &text[start - field.len() - 1..start - 1]
        })
}

/// How many bytes at each end a repair leaves alone.
fn unchanged_ends(garbled: &str, repaired: &str) -> (usize, usize) {
    let same = garbled
        .bytes()
        .zip(repaired.bytes())
        .take_while(|(a, b)| a == b);
    let prefix = garbled.floor_char_boundary(same.count());
    // Only ASCII is trimmed from the end: `Â°` ends like its repair, but is all one garbled character.
    let from_the_end = garbled[prefix..]
        .bytes()
        .rev()
        .zip(repaired[prefix..].bytes().rev());
    (
        prefix,
        from_the_end
            .take_while(|(a, b)| a == b && a.is_ascii())
            .count(),
    )
}
