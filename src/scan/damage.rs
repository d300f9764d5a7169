//! Where a block is damaged, as a table shows it: by record and by column.

use std::collections::BTreeMap;

use super::merge::Merger;
use crate::diagnose::{Code, Diagnosis, Severity, Verdict};
use crate::format::Column;

/// The place of each bad part of a block's errors and warnings, in order, with a number that its finding's parts share.
pub fn damaged_places(diagnosis: &Diagnosis) -> Vec<(usize, usize)> {
    let text = diagnosis.decoded.text();
    let mut merger = Merger::default();
    let mut numbers = BTreeMap::new();
    let mut places = Vec::new();
    for fault in diagnosis.explained() {
        if !fault.kind.cause.is_finding() || fault.kind.cause.severity() == Severity::Note {
            continue;
        }
        let (strand, continues) = merger.meet(text, fault, drop);
        if !continues {
            numbers.insert(strand, places.len());
        }
        let number = numbers[&strand];
        if fault.range().is_empty() && fault.kind.cause.code() != Code::WrongEncoding {
            places.push((fault.start(), number));
        }
        places.extend(fault.bad_parts(text).map(|part| (part.start, number)));
    }
    let first_free = places.len() + 1;
    places.extend(diagnosis.malformed_places().zip(first_free..));
    places.sort_unstable();
    places
}

/// How many findings each column has in a block. One that spans several cells counts in each.
pub fn findings_by_column(diagnosis: &Diagnosis, verdict: &Verdict) -> BTreeMap<Column, u64> {
    let mut counts = BTreeMap::new();
    let is_clean = diagnosis.explained().is_empty() && diagnosis.malformed_count() == 0;
    if is_clean || !verdict.structure().has_columns() {
        return counts;
    }
    let mut walker = diagnosis.decoded.walk(diagnosis.decoded.text(), verdict);
    let mut last_column = None;
    let mut counted_in_cell = std::collections::BTreeSet::new();
    for (at, finding) in damaged_places(diagnosis) {
        let (column, is_new_record) = walker.column(at);
        if is_new_record || last_column.as_ref() != Some(&column) {
            counted_in_cell.clear();
        }
        if counted_in_cell.insert(finding) {
            *counts.entry(column.clone()).or_default() += 1;
        }
        last_column = Some(column);
    }
    counts
}
