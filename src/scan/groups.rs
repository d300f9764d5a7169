//! A source's damage by column and cause: how many places and records, where they lie, and an example.

use std::collections::BTreeMap;
use std::ops::Range;

use super::Checked;
use crate::decode::utf8;
use crate::diagnose::{Cause, Code, Diagnosis, Fault, Repair, Severity, Verdict};
use crate::format::Field;
use crate::text::lines;
use crate::unicode::safe;

/// A source with more has keys that are data, and the rest of its groups are by cause alone.
const MOST_GROUPS: usize = 512;
/// How much of its field an example has on each side of the bad bytes.
const CONTEXT: usize = 24;
const LONGEST_EXAMPLE: usize = 60;

#[derive(Clone, Debug)]
pub struct Group {
    /// The first place of it.
    pub field: Option<Field>,
    pub cause: Cause,
    pub places: u64,
    /// How many records it affects, and the first and the last. Outside a table, each line is one.
    pub records: u64,
    pub first_record: u64,
    pub last_record: u64,
    pub example: String,
    pub repaired: Option<String>,
    /// How many of its places have a repair.
    pub repairable: u64,
}

type Key = (Option<String>, Code, String);

/// One block's part, which a worker can make. Its lines count from its own start.
pub struct BlockGroups {
    places: Vec<Place>,
    groups: Vec<(Key, Group)>,
    records: u64,
    empty_records: u64,
    is_open_at_end: bool,
}

struct Place {
    /// Its indexes among the faults of the block that are findings. Only malformed sequences come several to a place.
    faults: Range<usize>,
    group: usize,
    /// The first and the last record that it lies in, and how many in all.
    record: u64,
    last_record: u64,
    records: u64,
    has_repair: bool,
}

/// Bad bytes, with the index of their fault among the findings, and that fault unless it is a plain malformed sequence.
struct Spot<'a> {
    part: Range<usize>,
    index: usize,
    fault: Option<&'a Fault>,
}

fn changes_every_byte(fault: &Fault) -> bool {
    matches!(fault.kind.cause, Cause::WrongEncoding(encoding) if !encoding.keeps_ascii())
}

/// The spots of a block's errors and warnings, in order.
fn spots(diagnosis: &Diagnosis) -> impl Iterator<Item = Spot<'_>> {
    let text = diagnosis.decoded.text();
    let findings: Vec<&Fault> = diagnosis
        .explained()
        .iter()
        .filter(|fault| fault.kind.cause.is_finding())
        .collect();
    let mut malformed = diagnosis.malformed_places().peekable();
    let mut malformed_before = 0;
    let mut explained = Vec::new();
    for (number, &fault) in findings
        .iter()
        .enumerate()
        .filter(|(_, fault)| fault.kind.cause.severity() > Severity::Note)
    {
        while malformed.next_if(|&at| at < fault.start()).is_some() {
            malformed_before += 1;
        }
        // A region has a place in each field that it garbles. Any other fault lies in one.
        let most = if fault.kind.cause.code() == Code::WrongEncoding {
            usize::MAX
        } else {
            1
        };
        let lines = lines(if changes_every_byte(fault) {
            &text[fault.range()]
        } else {
            &[]
        });
        let line_starts = lines.map(|(at, _)| fault.start() + at..fault.start() + at);
        let mut parts = fault.bad_parts(text).take(most).chain(line_starts);
        let first = parts.next().unwrap_or(fault.range());
        explained.extend([first].into_iter().chain(parts).map(|part| Spot {
            part,
            index: number + malformed_before,
            fault: Some(fault),
        }));
    }
    explained.sort_by_key(|spot| spot.part.start);
    let mut explained = explained.into_iter().peekable();
    let mut malformed = diagnosis.malformed_places().enumerate().peekable();
    std::iter::from_fn(move || {
        let next_malformed = malformed.peek().map_or(usize::MAX, |(_, at)| *at);
        explained
            .next_if(|spot| spot.part.start <= next_malformed)
            .or_else(|| {
                let (number, at) = malformed.next()?;
                Some(Spot {
                    part: at..at + 1,
                    index: number + findings.partition_point(|fault| fault.start() <= at),
                    fault: None,
                })
            })
    })
}

impl BlockGroups {
    /// `is_itemized` lets single faults be left out later, as a baseline does.
    pub fn new(checked: &Checked, verdict: &Verdict, is_itemized: bool) -> Self {
        let diagnosis = &checked.diagnosis;
        let text = diagnosis.decoded.text();
        let structure = verdict.structure();
        let mut block = Self {
            places: Vec::new(),
            groups: Vec::new(),
            records: checked.extent.lines(),
            empty_records: 0,
            is_open_at_end: text.last().is_some_and(|&last| last != verdict.line_end()),
        };
        if !is_itemized && !structure.has_state() && diagnosis.explained().is_empty() {
            block.add_all_malformed(diagnosis, verdict);
            return block;
        }
        let mut spots = spots(diagnosis).peekable();
        if spots.peek().is_none() && !structure.has_columns() {
            return block;
        }
        let mut walker = diagnosis.decoded.walk(text, verdict);
        // Where each line is a record, counting them is enough.
        let ends = structure.has_columns().then(|| walker.record_ends());
        if let Some(ends) = &ends {
            block.records = ends.len() as u64;
            // Those above the header are counted with that.
            let heading = structure
                .header_record()
                .unwrap_or(0)
                .saturating_sub(walker.first_record());
            let records = [0].iter().chain(ends).zip(ends).skip(heading as usize);
            block.empty_records = records
                .filter(|&(&start, &end)| text[start..end].trim_ascii().is_empty())
                .count() as u64;
        }
        let field_ends = structure.field_ends();
        let mut known: BTreeMap<Key, usize> = BTreeMap::new();
        let mut record = 0;
        let mut counted = 0;
        let mut last: Option<(Spot, usize)> = None;
        for spot in spots {
            let at = spot.part.start;
            record += match &ends {
                Some(ends) => ends[record..].iter().take_while(|&&end| end <= at).count(),
                None => bytecount::count(&text[counted..at], verdict.line_end()),
            };
            counted = at;
            let is_like_last = |(earlier, _): &&(Spot, usize)| {
                let is_same_field = || {
                    !structure.has_state()
                        || !text[earlier.part.start..at]
                            .iter()
                            .any(|&byte| field_ends.has(byte))
                };
                earlier.fault.map(|fault| &fault.kind.cause)
                    == spot.fault.map(|fault| &fault.kind.cause)
                    && is_same_field()
            };
            let group = match last.as_ref().filter(is_like_last) {
                Some((_, group)) => *group,
                None => {
                    let Some(fault) = spot.fault.cloned().or_else(|| diagnosis.malformed_from(at))
                    else {
                        continue;
                    };
                    let is_of_record = fault.kind.cause.code() == Code::LineEnding
                        || changes_every_byte(&fault)
                        || known.len() >= MOST_GROUPS;
                    let field = walker.field(at).filter(|_| !is_of_record);
                    let key = (
                        field.as_ref().map(Field::name),
                        fault.kind.cause.code(),
                        fault.kind.cause.in_general(),
                    );
                    *known.entry(key).or_insert_with_key(|key| {
                        block.groups.push((
                            key.clone(),
                            Group::at(diagnosis, &fault, &spot.part, field, verdict),
                        ));
                        block.groups.len() - 1
                    })
                }
            };
            let record = record as u64;
            match block
                .places
                .last_mut()
                .filter(|place| (place.group, place.record) == (group, record))
            {
                Some(place) if place.faults.contains(&spot.index) => {}
                Some(place) if spot.fault.is_none() && place.faults.end == spot.index => {
                    place.faults.end += 1
                }
                _ => {
                    let has_repair = spot.fault.is_some_and(|fault| fault.kind.repair.is_some());
                    block.places.push(Place {
                        faults: spot.index..spot.index + 1,
                        group,
                        record,
                        last_record: record,
                        records: 1,
                        has_repair,
                    });
                }
            }
            last = Some((spot, group));
        }
        block
    }

    /// Counts a block of lines whose only faults are plain malformed sequences, with no visit to each.
    fn add_all_malformed(&mut self, diagnosis: &Diagnosis, verdict: &Verdict) {
        let text = diagnosis.decoded.text();
        let (Some(first), Some(last)) = (
            diagnosis.malformed_from(0),
            diagnosis.malformed_before(text.len()),
        ) else {
            return;
        };
        let line_end = verdict.line_end();
        let cause = &first.kind.cause;
        let key = (None, cause.code(), cause.in_general());
        self.groups.push((
            key,
            Group::at(diagnosis, &first, &first.range(), None, verdict),
        ));
        self.places.push(Place {
            faults: 0..diagnosis.malformed_count(),
            group: 0,
            record: bytecount::count(&text[..first.start()], line_end) as u64,
            last_record: self.records - bytecount::count(&text[last.start()..], line_end) as u64,
            records: diagnosis.malformed_lines(line_end) as u64,
            has_repair: false,
        });
    }
}

impl Group {
    /// One with no places yet, whose example is this `part` of `fault`.
    fn at(
        diagnosis: &Diagnosis,
        fault: &Fault,
        part: &Range<usize>,
        field: Option<Field>,
        verdict: &Verdict,
    ) -> Self {
        let decoded = &diagnosis.decoded;
        let text = decoded.text();
        if changes_every_byte(fault) {
            return Self::about(fault.kind.cause.clone(), 0);
        }
        let is_region = fault.kind.cause.code() == Code::WrongEncoding;
        let own = if is_region {
            part.start..part.end.min(part.start + 4 * LONGEST_EXAMPLE)
        } else {
            fault.range()
        };
        let ends = verdict.structure().field_ends();
        let is_inside = |byte: &&u8| !ends.has(**byte);
        let start = utf8::start_of(
            text,
            own.start
                - text[..own.start]
                    .iter()
                    .rev()
                    .take(CONTEXT)
                    .take_while(is_inside)
                    .count(),
        );
        let end = utf8::start_of(
            text,
            own.end
                + text[own.end..]
                    .iter()
                    .take(CONTEXT)
                    .take_while(is_inside)
                    .count(),
        )
        .max(own.start);
        let end = if is_region { end } else { end.max(own.end) };
        let repaired = fault.kind.repair.as_ref().map(|repair| match repair {
            Repair::Replace(new) => [
                &diagnosis.drafted(start..own.start),
                new.as_bytes(),
                &diagnosis.drafted(own.end..end),
            ]
            .concat(),
            Repair::Transcode | Repair::Nested(_) => diagnosis.drafted(start..end),
        });
        let before = if is_region {
            decoded.source(decoded.cursor().offsets(start..end))
        } else {
            &text[start..end]
        };
        let escapes = verdict.format.own_escapes();
        let shown = |bytes: &[u8]| {
            let bytes = &bytes[..utf8::start_of(bytes, bytes.len().min(24 * LONGEST_EXAMPLE))];
            let plain = escapes.unescape(bytes).unwrap_or(bytes.into());
            let mut shown = String::new();
            for chunk in plain.utf8_chunks() {
                shown += chunk.valid();
                shown.extend(chunk.invalid().iter().copied().map(safe::byte_mark));
            }
            shown
                .chars()
                .take(LONGEST_EXAMPLE)
                .collect::<String>()
                .trim_matches(' ')
                .to_owned()
        };
        Self {
            field,
            example: shown(before),
            repaired: repaired.as_deref().map(shown),
            ..Self::about(fault.kind.cause.clone(), 0)
        }
    }

    /// One that has no field and no example.
    pub fn about(cause: Cause, places: u64) -> Self {
        Self {
            field: None,
            cause,
            places,
            records: 0,
            first_record: 0,
            last_record: 0,
            example: String::new(),
            repaired: None,
            repairable: 0,
        }
    }

    /// Whether its records lie so close together, among `total`, that chance is no explanation.
    pub fn is_one_run(&self, total: u64) -> bool {
        let share = (self.last_record - self.first_record + 1) as f64 / total.max(1) as f64;
        let count = self.records as f64;
        // A bound on the chance that so many records, each anywhere, all lie within such a share.
        share <= 0.8 && self.records >= 3 && count * share.powf(count - 1.0) < 0.01
    }
}

#[derive(Default)]
pub struct Groups {
    groups: Vec<Group>,
    slots: BTreeMap<Key, usize>,
    ended_records: u64,
    empty_records: u64,
    is_open_at_end: bool,
    /// The records before the data: a header, and any title above it.
    heading: u64,
}

impl Groups {
    /// `is_known` says whether the fault with this index among the block's is left out.
    pub fn add(&mut self, block: BlockGroups, verdict: &Verdict, is_known: impl Fn(usize) -> bool) {
        self.heading = verdict
            .structure()
            .header_record()
            .map_or(0, |header| header + 1);
        let mut slots = Vec::new();
        for (mut key, mut group) in block.groups {
            if self.groups.len() >= MOST_GROUPS && !self.slots.contains_key(&key) {
                key.0 = None;
                group.field = None;
            }
            slots.push(*self.slots.entry(key).or_insert_with(|| {
                self.groups.push(group);
                self.groups.len() - 1
            }));
        }
        for place in &block.places {
            let count = place
                .faults
                .clone()
                .filter(|&index| !is_known(index))
                .count() as u64;
            if count == 0 {
                continue;
            }
            let group = &mut self.groups[slots[place.group]];
            let record = self.ended_records + place.record + 1;
            if group.places == 0 {
                group.first_record = record;
            }
            group.places += count;
            group.records += place.records - u64::from(record == group.last_record);
            group.last_record = self.ended_records + place.last_record + 1;
            group.repairable += u64::from(place.has_repair);
        }
        self.ended_records += block.records;
        self.empty_records += block.empty_records;
        self.is_open_at_end = block.is_open_at_end || self.is_open_at_end && block.records == 0;
    }

    /// How many records hold data.
    pub fn records(&self) -> u64 {
        (self.ended_records + u64::from(self.is_open_at_end))
            .saturating_sub(self.heading + self.empty_records)
    }

    pub fn into_groups(self) -> impl Iterator<Item = Group> {
        self.groups.into_iter().filter(|group| group.places > 0)
    }
}
