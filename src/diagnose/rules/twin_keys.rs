//! A garbled JSON key whose repair its object has already. A parser would keep only one of the two values.

use std::ops::Range;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use crate::diagnose::decoded::Decoded;
use crate::diagnose::fault::Fault;
use crate::diagnose::plain::Plain;
use crate::diagnose::verdict::Verdict;
use crate::edit::ChangeSet;
use crate::format::{Field, Format};

/// A key as it will be, with the line and the path of its object.
type Key = (usize, String, Vec<u8>);

/// Takes the repair off each of `faults` in `plain` that would make two keys of an object the same.
pub fn spare(faults: &mut [Fault], plain: &Plain, decoded: &Decoded, verdict: &Verdict) {
    let text = plain.text();
    let is_in_a_key = |fault: &Fault| end_of_key(text, fault.end()).is_some();
    if verdict.format != Format::Json || !faults.iter().any(is_in_a_key) {
        return;
    }
    let mut walker = decoded.walk(text, verdict);
    // For each key, how often it occurs, and the faults in it.
    let mut keys: HashMap<Key, (usize, Vec<usize>)> = HashMap::new();
    let mut line = 0;
    let mut done = 0;
    for at in plain.sweep().field_openers.iter() {
        let Some(end) = (at >= done).then(|| end_of_key(text, at)).flatten() else {
            continue;
        };
        if verdict.structure().has_columns() {
            line += bytecount::count(&text[done..at], b'\n');
        }
        let start = memchr::memrchr(b'"', &text[done..at]).map_or(done, |quote| done + quote + 1);
        done = end;
        let Some(Field::Value(mut path)) = walker.field(at) else {
            continue;
        };
        path.0.pop();
        let first = faults.partition_point(|fault| fault.start() < start);
        let own = first
            ..faults
                .partition_point(|fault| fault.end() <= end)
                .max(first);
        let repaired = with_repairs(text, start..end, &faults[own.clone()]);
        let (count, indexes) = keys.entry((line, path.to_string(), repaired)).or_default();
        *count += 1;
        indexes.extend(own);
    }
    for (_, indexes) in keys.into_values().filter(|(count, _)| *count > 1) {
        for index in indexes {
            Arc::make_mut(&mut faults[index].kind).repair = None;
        }
    }
}

/// The closing quote of the string that holds `at`, if that string is a key.
fn end_of_key(text: &[u8], at: usize) -> Option<usize> {
    const LONGEST_KEY: usize = 256;
    let ahead = &text[at..text.len().min(at + LONGEST_KEY)];
    let length = memchr::memchr(b'"', ahead)?;
    ahead[length + 1..]
        .trim_ascii_start()
        .starts_with(b":")
        .then_some(at + length)
}

fn with_repairs(text: &[u8], range: Range<usize>, faults: &[Fault]) -> Vec<u8> {
    let mut changes = ChangeSet::default();
    for fault in faults {
        if let Some(replacement) = fault
            .kind
            .replacement()
            .filter(|_| fault.start() >= changes.end())
        {
            changes.replace(fault.range(), replacement.as_bytes());
        }
    }
    changes.apply_to_part(text, range)
}
