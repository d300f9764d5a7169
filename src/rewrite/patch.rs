//! One round of repairs to a block, as changes to its text.

use std::ops::Range;
use std::sync::Arc;

use super::{Invalid, Plan};
use crate::decode::Encoding;
use crate::diagnose::encoding::Region;
use crate::diagnose::{Cause, Code, Decoded, Diagnosis, Fault, Repair, Stage, Verdict};
use crate::edit::ChangeSet;
use crate::format::{Escapes, binary_span_in_hex};
use crate::text::line_end;

#[derive(Default)]
pub struct Patch {
    pub changes: ChangeSet,
    /// How many faults of each code it repairs.
    pub repaired: [u64; Code::ALL.len()],
    /// The ranges of the text where a repair could not bring everything back.
    pub lossy: Vec<Range<usize>>,
}

/// A part of the text that no fault may change.
#[derive(Clone, Copy)]
enum Reserved<'a> {
    /// A region that is not transcoded, with what becomes of its bytes.
    Kept(&'a Region, Invalid),
    Binary(&'a Region),
    /// The byte order mark of a region that is transcoded.
    Mark,
}

impl Patch {
    /// `accepts` says whether to repair the fault with this code at this place.
    pub fn new(
        diagnosis: &Diagnosis,
        verdict: &Verdict,
        plan: &Plan,
        mut accepts: impl FnMut(Code, usize) -> bool,
    ) -> Self {
        let decoded = &diagnosis.decoded;
        let escapes = verdict.format.escapes();
        let mut patch = Self::default();
        let mut walker = (!plan.columns.is_empty()).then(|| decoded.walk(decoded.text(), verdict));
        let mut is_in_reach = |at: usize| {
            walker
                .as_mut()
                .is_none_or(|walker| plan.reaches(walker.field(at).as_ref()))
        };
        let reserved = patch.reserve(diagnosis, plan, &mut accepts, &mut is_in_reach);
        // Malformed bytes that stay as they are need no visit, and there may be very many of them.
        let keeps_malformed = plan.invalid == Invalid::Keep && decoded.is_all_utf8();
        let mut kept = reserved
            .iter()
            .filter(|(_, part)| matches!(part, Reserved::Kept(..)))
            .map(|(range, _)| range)
            .peekable();
        let is_outside_kept = |at: &usize| {
            while kept.next_if(|range| range.end <= *at).is_some() {}
            kept.peek().is_none_or(|range| !range.contains(at))
        };
        let faults: &mut dyn Iterator<Item = Fault> = if keeps_malformed {
            &mut diagnosis.explained().iter().cloned()
        } else {
            &mut diagnosis.faults_where(is_outside_kept)
        };
        let mut reserved = reserved.iter().cloned().peekable();
        for fault in faults.filter(|fault| fault.kind.cause.code() != Code::WrongEncoding) {
            while let Some((range, part)) = reserved.next_if(|(range, _)| range.start < fault.end())
            {
                patch.write_reserved(range, part, decoded, plan, escapes);
            }
            // Of two repairs that overlap, the second is left to the next round.
            if fault.start() >= patch.changes.end() && is_in_reach(fault.start()) {
                patch.write_fault(&fault, decoded, plan, escapes, &mut accepts);
            }
        }
        for (range, part) in reserved {
            patch.write_reserved(range, part, decoded, plan, escapes);
        }
        patch
    }

    /// Settles which regions are transcoded, and gives the reserved parts in order.
    fn reserve<'a>(
        &mut self,
        diagnosis: &'a Diagnosis,
        plan: &Plan,
        accepts: &mut impl FnMut(Code, usize) -> bool,
        is_in_reach: &mut impl FnMut(usize) -> bool,
    ) -> Vec<(Range<usize>, Reserved<'a>)> {
        let decoded = &diagnosis.decoded;
        let mut cursor = decoded.cursor();
        let binary = decoded.regions.iter().filter(|region| region.is_binary());
        let mut reserved: Vec<_> = binary
            .map(|region| (region.text.clone(), Reserved::Binary(region)))
            .collect();
        for fault in diagnosis
            .explained()
            .iter()
            .filter(|fault| fault.kind.cause.code() == Code::WrongEncoding)
        {
            let is_chosen =
                fault.kind.repair.is_some() && accepts(Code::WrongEncoding, fault.start());
            let region = decoded.region_at(fault.start());
            let is_partial = !plan.columns.is_empty() || !diagnosis.ignored.is_empty();
            if is_chosen && is_partial && region.encoding.keeps_ascii() {
                // Only the runs that are in reach and not ignored are transcoded.
                let whole = Fault::of_kind(region.text.clone(), Arc::clone(&fault.kind));
                let mut is_any_transcoded = false;
                for part in whole.bad_parts(decoded.text()) {
                    if is_in_reach(part.start)
                        && !diagnosis.ignored.covers(Code::WrongEncoding, part.start)
                    {
                        is_any_transcoded = true;
                    } else {
                        reserved.push((part, Reserved::Kept(region, Invalid::Keep)));
                    }
                }
                self.repaired[Code::WrongEncoding as usize] += u64::from(is_any_transcoded);
                continue;
            }
            let mut invalid = if is_partial {
                Invalid::Keep
            } else {
                plan.invalid
            };
            if !is_chosen {
                // One odd byte is no text.
                if decoded.source(cursor.offsets(fault.range())).len() > 1 {
                    invalid = invalid.for_unread_text();
                }
                reserved.push((region.text.clone(), Reserved::Kept(region, invalid)));
            }
            self.repaired[Code::WrongEncoding as usize] +=
                u64::from(is_chosen || invalid != Invalid::Keep);
        }
        for fault in &diagnosis.ignored_regions {
            let region = decoded.region_at(fault.start());
            reserved.push((region.text.clone(), Reserved::Kept(region, Invalid::Keep)));
        }
        reserved.extend(decoded.wide_boms().map(|mark| (mark, Reserved::Mark)));
        reserved.sort_by_key(|(range, _)| range.start);
        reserved
    }

    fn write_reserved(
        &mut self,
        range: Range<usize>,
        part: Reserved,
        decoded: &Decoded,
        plan: &Plan,
        escapes: Escapes,
    ) {
        match part {
            Reserved::Mark if range.start < self.changes.end() => {}
            Reserved::Mark => drop(self.changes.replace(range, b"")),
            Reserved::Binary(region) => {
                let needs_text = plan.invalid.for_unread_text() != Invalid::Keep
                    && decoded.stage == Stage::Source;
                let (range, bytes) = binary_edit(decoded, region, needs_text);
                self.changes.replace(range, &bytes);
            }
            Reserved::Kept(region, invalid) => {
                self.write_kept(range, region, invalid, decoded, escapes)
            }
        }
    }

    /// Line by line, so that each line of the output can be traced to its source.
    fn write_kept(
        &mut self,
        range: Range<usize>,
        region: &Region,
        invalid: Invalid,
        decoded: &Decoded,
        escapes: Escapes,
    ) {
        let text = &decoded.text()[..range.end];
        let mut source = decoded.source(decoded.cursor().offsets(range.clone()));
        let has_same_lines = region.encoding.keeps_ascii() && !region.encoding.has_state();
        let mut start = range.start;
        let mut bytes = Vec::new();
        while start < range.end {
            let mut end = line_end(text, start) + 1;
            let mut length = line_end(source, 0) + 1;
            if !has_same_lines || end >= range.end || length > source.len() {
                (end, length) = (range.end, source.len());
            }
            bytes.clear();
            invalid.write_all(&source[..length], escapes, &mut bytes);
            self.changes.replace(start..end, &bytes);
            source = &source[length..];
            start = end;
        }
    }

    fn write_fault(
        &mut self,
        fault: &Fault,
        decoded: &Decoded,
        plan: &Plan,
        escapes: Escapes,
        accepts: &mut impl FnMut(Code, usize) -> bool,
    ) {
        let range = fault.range();
        let written = &decoded.text()[range.clone()];
        let code = fault.kind.cause.code();
        match (&fault.kind.cause, &fault.kind.repair) {
            (Cause::Malformed(sequence), _) => {
                // Outside UTF-8 the text has a placeholder, so even keeping the bytes is a change.
                if plan.invalid != Invalid::Keep || sequence.encoding != Encoding::UTF_8 {
                    let mut bytes = Vec::new();
                    plan.invalid.write(
                        sequence.bytes(),
                        sequence.replacements(),
                        escapes,
                        &mut bytes,
                    );
                    self.changes.replace_on(range, &bytes);
                }
                self.repaired[code as usize] += u64::from(plan.invalid != Invalid::Keep);
            }
            (Cause::LoneSurrogate(_), _) => {
                let stand_in = match plan.invalid {
                    Invalid::Keep => return,
                    Invalid::Replace => escapes.write("\u{fffd}".into(), br"\ufffd").into_bytes(),
                    Invalid::Drop => Vec::new(),
                    Invalid::Escape => [b"\\", written].concat(),
                };
                self.changes.replace(range, &stand_in);
                self.repaired[code as usize] += 1;
            }
            (Cause::Transcoded, Some(Repair::Replace(replacement)))
                if plan.codes.has(Code::WrongEncoding) =>
            {
                self.changes.replace(range, replacement.as_bytes());
            }
            (Cause::Transcoded, _) => {}
            (cause, Some(Repair::Replace(replacement))) if accepts(code, range.start) => {
                if matches!(cause, Cause::Mojibake { lossy: true, .. }) {
                    self.lossy.push(range.clone());
                }
                self.changes.replace(range, replacement.as_bytes());
                self.repaired[code as usize] += 1;
            }
            _ => {}
        }
    }
}

/// The change that puts a binary span back as the source has it. If the output `needs_text`, a span that is not UTF-8
/// is written in hex, and so is one of which this block has only a part.
pub fn binary_edit(
    decoded: &Decoded,
    region: &Region,
    needs_text: bool,
) -> (Range<usize>, Vec<u8>) {
    let bytes = &decoded.block.bytes()[region.bytes.clone()];
    let is_continued = region.text.start == 0;
    let is_part = is_continued || region.text.end == decoded.text().len();
    if !needs_text || !is_part && str::from_utf8(bytes).is_ok() {
        return (region.text.clone(), bytes.into());
    }
    let (opener, spelt) = binary_span_in_hex(bytes, is_continued);
    (region.text.start - opener..region.text.end, spelt)
}
