//! Regions in an encoding that nobody asked for, and the labels that must stay true.

use std::ops::Range;
use std::sync::Arc;

use crate::decode::Encoding;
use crate::diagnose::cause::Cause;
use crate::diagnose::code::Code;
use crate::diagnose::decoded::Decoded;
use crate::diagnose::encoding::{Basis, Region};
use crate::diagnose::fault::{Fault, Kind, Kinds, Repair};
use crate::diagnose::verdict::{Stage, Verdict};
use crate::format::Label;
use crate::text::{first_non_ascii, non_ascii_extent};

pub fn find(decoded: &Decoded, verdict: &Verdict) -> Vec<Fault> {
    let mut faults = Vec::new();
    let mut kinds = Kinds::default();
    // What each encoding's regions come to. Rows in turn may make very many of them.
    let mut known: Vec<(&Region, Arc<Kind>)> = Vec::new();
    let foreign = decoded
        .regions
        .iter()
        .filter(|region| region.encoding != Encoding::UTF_8);
    for region in foreign {
        let index = known.iter().position(|(other, _)| other.is_like(region));
        let index = index.unwrap_or_else(|| {
            known.push((region, Arc::new(kind_of(region, verdict))));
            known.len() - 1
        });
        let kind = &known[index].1;
        let is_transcoded = kind.repair.is_some();
        if is_transcoded {
            let escapes = verdict.format.escapes();
            for (range, escape) in escapes.for_raw_text(decoded.text(), region.text.clone()) {
                faults.push(kinds.fault(range, Cause::Transcoded, Some(&escape)));
            }
        }
        let is_as_asked = is_transcoded && matches!(region.basis, Basis::Expected);
        if !is_as_asked && let Some(range) = telling_part(decoded, region) {
            faults.push(Fault::of_kind(range, Arc::clone(kind)));
        }
    }
    if decoded.stage == Stage::Source && verdict.policy.codes.has(Code::Declaration) {
        for label in verdict.labels_in(decoded.text(), &decoded.block) {
            faults.extend(judge_label(&label, decoded, verdict));
        }
    }
    faults
}

fn kind_of(region: &Region, verdict: &Verdict) -> Kind {
    match verdict.objection(region) {
        Some(cause) => Kind::new(cause, None),
        None => Kind::new(
            Cause::WrongEncoding(region.encoding),
            Some(Repair::Transcode),
        ),
    }
}

/// The part of a region's text that UTF-8 would have in other bytes.
fn telling_part(decoded: &Decoded, region: &Region) -> Option<Range<usize>> {
    match (
        non_ascii_extent(&decoded.text()[region.text.clone()]),
        &region.basis,
    ) {
        (Some(extent), _) if region.encoding.keeps_ascii() => {
            Some(region.text.start + extent.start..region.text.start + extent.end)
        }
        (_, Basis::Structure) => Some(region.text.clone()),
        _ => None,
    }
}

/// The fault in a label: the bytes contradict it, or will once they are transcoded.
fn judge_label(label: &Label, decoded: &Decoded, verdict: &Verdict) -> Option<Fault> {
    let is_wide = label.encoding.is_some_and(Encoding::is_wide);
    let found = match &label.scope {
        Some(scope) => Some(encoding_in(decoded, scope.clone())?),
        None => verdict
            .encoding(&decoded.block)
            .or_else(|| encoding_in(decoded, 0..decoded.text().len())),
    };
    // Past the head, what a label speaks for may be still to come. It will be UTF-8 when it is written.
    let is_open = decoded.block.offset > 0 && !decoded.block.is_last && label.encoding.is_some();
    let actual = found.or((is_wide || is_open).then_some(Encoding::UTF_8))?;
    let sample = label.scope.clone().map_or(verdict.head().bytes(), |scope| {
        decoded.source(decoded.cursor().offsets(scope))
    });
    let is_true = label.fits(actual, sample);
    if actual == Encoding::UTF_8 && (is_true || label.encoding.is_none()) {
        return None;
    }
    let is_left = !actual.is_unicode() && verdict.hindrance().is_some()
        || decoded
            .regions
            .iter()
            .any(|region| verdict.objection(region).is_some());
    let is_false = !is_true && label.encoding.is_some() && (found.is_some() || is_wide);
    let cause = if is_false {
        Cause::Declaration {
            declared: label.name.as_str().into(),
            actual,
        }
    } else {
        Cause::Transcoded
    };
    let replacement = match label.encoding {
        _ if is_left => None,
        Some(Encoding::UTF_8) => {
            Some(String::from_utf8_lossy(&decoded.text()[label.range.clone()]).into())
        }
        _ => label.respelt(Encoding::UTF_8.into()),
    };
    (cause.is_finding() || replacement.is_some())
        .then(|| Fault::new(label.range.clone(), cause, replacement))
}

/// The encoding of the first character beyond ASCII in this range of the text.
fn encoding_in(decoded: &Decoded, range: Range<usize>) -> Option<Encoding> {
    let at = range.start + first_non_ascii(&decoded.text()[range])?;
    Some(decoded.region_at(at).encoding)
}
