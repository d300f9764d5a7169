//! Each change that a repair makes, as source bytes and what they become. Made in order, they give the output.

use std::io;
use std::ops::Range;

use super::rounds::{Repaired, Tracer};
use crate::decode::Encoding;
use crate::diagnose::{Code, Diagnosis, Verdict};
use crate::edit::ChangeSet;
use crate::format::Field;
use crate::scan::{Placer, Position};

pub struct Change<'a> {
    pub offset: u64,
    pub line: u64,
    pub field: Option<Field>,
    pub code: Code,
    pub before: &'a [u8],
    pub after: &'a [u8],
}

pub type Log<'a> = &'a mut (dyn FnMut(Change) -> io::Result<()> + Send);

/// The fields of a block that transcoding changes, or its lines if it changes every byte.
fn transcoded(diagnosis: &Diagnosis, verdict: &Verdict) -> Vec<Range<usize>> {
    let decoded = &diagnosis.decoded;
    let field_ends = verdict.structure().field_ends();
    let mut parts = Vec::new();
    for region in decoded
        .regions
        .iter()
        .filter(|region| region.encoding != Encoding::UTF_8)
    {
        let keeps_ascii = region.encoding.keeps_ascii();
        let mut start = region.text.start;
        let is_end = |byte: &u8| {
            if keeps_ascii {
                field_ends.has(*byte)
            } else {
                *byte == b'\n'
            }
        };
        for piece in decoded.text()[region.text.clone()].split_inclusive(is_end) {
            let separator = usize::from(keeps_ascii && piece.last().is_some_and(is_end));
            if !keeps_ascii || !piece.is_ascii() {
                parts.push(start..start + piece.len() - separator);
            }
            start += piece.len();
        }
    }
    parts
}

/// The stretches of the source that any round touches, in order and apart, each with the code of its first repair.
fn touched(
    repaired: &Repaired,
    first: &Diagnosis,
    finally: &ChangeSet,
    verdict: &Verdict,
) -> Vec<(Range<u64>, Code)> {
    let mut all = Vec::new();
    let mut before = first;
    for (round, (changes, after)) in repaired.rounds.iter().enumerate() {
        let mut tracer = Tracer::new(first, &repaired.rounds[..round]);
        for range in transcoded(before, verdict) {
            all.push((
                tracer.source_of(range.start).start..tracer.source_of(range.end).end,
                Code::WrongEncoding,
            ));
        }
        let faults = before.explained();
        for (mut range, _) in changes.iter() {
            let here = faults[faults.partition_point(|fault| fault.start() < range.start)..].iter();
            let fault = here
                .take_while(|fault| fault.start() == range.start)
                .find(|fault| fault.range() == range);
            let is_foreign = before.decoded.region_at(range.start).encoding != Encoding::UTF_8;
            let code = fault.map_or(
                if is_foreign {
                    Code::WrongEncoding
                } else {
                    Code::Malformed
                },
                |fault| fault.kind.cause.code(),
            );
            if range.is_empty() {
                // What is put in is shown with the byte that it goes before.
                range.end = before.decoded.text().len().min(range.end + 1);
            }
            all.push((
                tracer.source_of(range.start).start..tracer.source_of(range.end).end,
                code,
            ));
        }
        before = after;
    }
    // The lengths that a format states of its strings.
    for (range, _) in finally.iter() {
        all.push((
            repaired.source_offset(first, range.start)..repaired.source_offset(first, range.end),
            Code::Declaration,
        ));
    }
    all.sort_by_key(|(offsets, _)| offsets.start);
    all.dedup_by(|(next, _), (kept, _)| {
        let overlaps = next.start < kept.end;
        kept.end = if overlaps {
            kept.end.max(next.end)
        } else {
            kept.end
        };
        overlaps
    });
    all
}

/// Tells `log` the changes to a block that starts at `position`, whose output `finally` changes further.
pub fn tell(
    repaired: &Repaired,
    first: &Diagnosis,
    finally: &ChangeSet,
    verdict: &Verdict,
    position: Position,
    log: Log,
) -> io::Result<()> {
    if !repaired.is_changed() && finally.is_empty() {
        return Ok(());
    }
    let decoded = &first.decoded;
    let output = finally.apply(repaired.last(first).decoded.block.bytes());
    let stages = [first]
        .into_iter()
        .chain(repaired.rounds.iter().map(|(_, diagnosis)| diagnosis));
    let mut cursors: Vec<_> = stages.map(|diagnosis| diagnosis.decoded.cursor()).collect();
    let mut index_in_output = |offset: u64| {
        if offset == decoded.block.end() {
            return output.len();
        }
        let mut index = (offset - decoded.block.offset) as usize;
        for ((changes, _), cursor) in repaired.rounds.iter().zip(&mut cursors) {
            let at = cursor.place(decoded.block.offset + index as u64);
            index = changes.map(at..at).end;
        }
        finally.map(index..index).end
    };
    let mut placer = Placer::new(decoded, verdict, position);
    let mut walker = decoded.walk(decoded.text(), verdict);
    let mut cursor = decoded.cursor();
    // Between two changes, the source and the output have the same bytes.
    let mut last_ends = (decoded.block.offset, 0);
    for (offsets, code) in touched(repaired, first, finally, verdict) {
        let start = output
            .len()
            .min(last_ends.1 + (offsets.start - last_ends.0) as usize);
        last_ends = (offsets.end, index_in_output(offsets.end).max(start));
        let before = decoded.source(offsets.clone());
        let after = &output[start..last_ends.1];
        if before != after {
            let at = cursor.place(offsets.start);
            log(Change {
                offset: offsets.start,
                line: placer.place(at).line,
                field: walker.field(at),
                code,
                before,
                after,
            })?;
        }
    }
    Ok(())
}
