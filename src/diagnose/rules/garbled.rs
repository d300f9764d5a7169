//! The faults for mojibake: one for each field, trimmed to what changes in it.

use std::ops::Range;

use crate::diagnose::cause::{Cause, Loss};
use crate::diagnose::decoded::Decoded;
use crate::diagnose::fault::Fault;
use crate::diagnose::mojibake::{self, Undoing};
use crate::diagnose::plain::Plain;
use crate::diagnose::verdict::{Stage, Verdict};
use crate::format::FieldEnds;
use crate::text::non_ascii_extent;

/// The mojibake in `plain`, as faults in the text of `decoded`.
pub fn find(plain: &Plain, decoded: &Decoded, verdict: &Verdict) -> Vec<Fault> {
    let text = plain.text();
    let field_ends = || verdict.structure().field_ends();
    let mut faults = Vec::new();
    if decoded.stage == Stage::Source {
        for (offsets, chain) in &verdict.policy.undo {
            let range =
                plain.range_of(decoded.place_of(offsets.start)..decoded.place_of(offsets.end));
            for undoing in mojibake::undo_wherever_it_fits(text, range, *chain) {
                report(&undoing, field_ends(), &mut faults);
            }
        }
        faults.sort_by_key(|fault| fault.range.start);
    }
    let chosen: Vec<Range<usize>> = faults.iter().map(|fault| fault.range.clone()).collect();
    let support = || (!decoded.block.is_whole()).then(|| verdict.support());
    for undoing in mojibake::find(text, plain.sweep(), field_ends, support) {
        let next = chosen.partition_point(|range| range.end <= undoing.start);
        let end = undoing.start + undoing.garbled.len();
        if chosen.get(next).is_none_or(|range| range.start >= end) {
            report(&undoing, field_ends(), &mut faults);
        }
    }
    faults
        .into_iter()
        .map(|fault| plain.as_written(fault))
        .collect()
}

fn report(undoing: &Undoing, field_ends: FieldEnds, faults: &mut Vec<Fault>) {
    let Undoing {
        mut start,
        garbled,
        ref repaired,
        chain,
        lossy,
    } = *undoing;
    if garbled == repaired {
        let extent = non_ascii_extent(garbled.as_bytes()).unwrap_or(0..0);
        let range = start + extent.start..start + extent.end;
        return faults.push(Fault::new(range, Cause::Lost(Loss::Misread), None));
    }
    // A pipe can be the second byte of a character. Then the two sides have different fields, and are taken whole.
    let count = |text: &str| text.bytes().filter(|&byte| field_ends.has(byte)).count();
    let has_same_fields = count(garbled) == count(repaired);
    let ends_field = |c: char| has_same_fields && field_ends.has(c);
    for (before, after) in garbled.split(ends_field).zip(repaired.split(ends_field)) {
        if before != after {
            let (prefix, suffix) = unchanged_ends(before, after);
            let range = start + prefix..start + before.len() - suffix;
            let replacement = after[prefix..after.len() - suffix].into();
            faults.push(Fault::new(
                range,
                Cause::Mojibake { chain, lossy },
                Some(replacement),
            ));
        }
        start += before.len() + 1;
    }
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
