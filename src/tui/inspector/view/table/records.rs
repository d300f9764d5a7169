//! The records near any offset, with their cells and their damage. Only the blocks that hold them are read.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use crate::diagnose::{Severity, Verdict};
use crate::format::{Cell, Column};
use crate::scan::{Direction, Inspected, damaged_places};
use crate::tui::inspector::document::Document;

/// The records that start in one stretch of this length are read together, which takes one walk of their block.
const BATCH: usize = 8 << 10;
const MOST_BYTES_KEPT: usize = 2 << 20;
const MOST_CELLS: usize = 1024;

pub struct Record {
    pub offsets: Range<u64>,
    /// From 1, once the scan has got there.
    pub number: Option<u64>,
    pub text: Vec<u8>,
    pub cells: Vec<PlacedCell>,
    /// The bad parts of its text, in order.
    pub damage: Vec<(Range<usize>, Severity)>,
    /// For each block that it lies in: its first offset there, that place in the block's text, and in its own.
    parts: Vec<(u64, usize, usize)>,
}

pub struct PlacedCell {
    pub cell: Cell,
    /// Where the cursor lands in it: on its first bad byte, or else its first.
    pub landing: u64,
    pub end: u64,
}

impl Record {
    pub fn cell_at(&self, offset: u64) -> Option<usize> {
        let index = self.cells.partition_point(|cell| cell.end <= offset);
        Some(index.min(self.cells.len().checked_sub(1)?))
    }

    pub fn cell_in(&self, column: &Column) -> Option<&PlacedCell> {
        self.cells
            .iter()
            .find(|placed| placed.cell.column == *column)
    }

    /// The place in its text of `offset`, or of its nearer end.
    pub fn place_of(&self, document: &Document, offset: u64) -> usize {
        match self.parts.iter().rfind(|(start, ..)| *start < offset) {
            None => 0,
            Some(_) if offset >= self.offsets.end => self.text.len(),
            Some(&(start, in_block, in_record)) => {
                let at = document
                    .reader
                    .block_holding(start)
                    .decoded()
                    .place_of(offset);
                in_record + at.saturating_sub(in_block)
            }
        }
    }

    pub fn damage_in(&self, range: Range<usize>) -> &[(Range<usize>, Severity)] {
        let start = self
            .damage
            .partition_point(|(part, _)| part.start < range.start);
        &self.damage[start
            ..self
                .damage
                .partition_point(|(part, _)| part.start < range.end)
                .max(start)]
    }
}

#[derive(Default)]
pub struct Records {
    kept: RefCell<Kept>,
}

#[derive(Default)]
struct Kept {
    by_start: BTreeMap<u64, Rc<Record>>,
    bytes: usize,
    /// The first block whose records were read before the scan had told how it starts.
    first_guess: Option<u64>,
    /// The next damage from the edge of a record, in each direction.
    next_damage: BTreeMap<(u64, bool), Option<u64>>,
    /// The damaged places of the block that was last searched for them.
    places: Option<(u64, Vec<(usize, usize)>)>,
}

fn record_ends(block: &Inspected, verdict: &Verdict) -> Vec<usize> {
    block
        .decoded()
        .walk(block.decoded().text(), verdict)
        .record_ends()
}

/// If the last record of `block` ends in the next one: that block, and where. A longer one is shown in parts.
fn rest_of_last(
    document: &Document,
    block: &Inspected,
    ends: &[usize],
) -> Option<(Rc<Inspected>, usize)> {
    let decoded = block.decoded();
    if decoded.block.is_last
        || *ends.last()? == decoded.text().len()
        || block.number >= document.reader.last_block()
    {
        return None;
    }
    let next = document.reader.block(block.number + 1);
    let last_end = next
        .decoded()
        .block
        .is_last
        .then_some(next.decoded().text().len());
    let end = record_ends(&next, &document.reader.verdict)
        .first()
        .copied()
        .or(last_end)?;
    Some((next, end))
}

/// The bad parts of `range` in a block's text.
fn damage_in(block: &Inspected, range: Range<usize>) -> Vec<(Range<usize>, Severity)> {
    let text = block.decoded().text();
    let mut damage = Vec::new();
    for mut fault in block
        .diagnosis()
        .faults_from(range.start)
        .take_while(|fault| fault.start() < range.end)
    {
        let severity = fault.kind.cause.severity();
        if severity > Severity::Note && fault.kind.cause.is_finding() {
            fault.move_to(fault.start().max(range.start)..fault.end().min(range.end));
            damage.extend(fault.bad_parts(text).map(|part| (part, severity)));
        }
    }
    damage.sort_by_key(|(part, _)| part.start);
    damage
}

impl Records {
    pub fn forget(&mut self) {
        self.kept.take();
    }

    /// Drops the records that rest on a guess which the scan has since passed, and says whether there were any.
    pub fn drop_guesses(&mut self, document: &Document) -> bool {
        let is_passed = self
            .kept
            .get_mut()
            .first_guess
            .is_some_and(|number| number <= document.index().blocks());
        if is_passed {
            self.forget();
        }
        is_passed
    }

    /// The record that holds `offset`.
    pub fn at(&self, document: &Document, offset: u64) -> Option<Rc<Record>> {
        let find = || {
            let kept = self.kept.borrow();
            let (_, record) = kept.by_start.range(..=offset).next_back()?;
            record.offsets.contains(&offset).then(|| Rc::clone(record))
        };
        find().or_else(|| {
            let block = document.reader.block_holding(offset);
            self.read_batch(document, &block, block.decoded().place_of(offset));
            find()
        })
    }

    /// Reads the record at this place of `block`, and its neighbours.
    fn read_batch(&self, document: &Document, block: &Inspected, at: usize) {
        let verdict = &document.reader.verdict;
        let decoded = block.decoded();
        let text = decoded.text();
        let ends = record_ends(block, verdict);
        let mut starts: Vec<usize> = [0]
            .into_iter()
            .chain(ends.iter().copied().filter(|&end| end < text.len()))
            .collect();
        let own = starts.partition_point(|&start| start <= at) - 1;
        let batch = starts[own] / BATCH;
        let mut first = starts.partition_point(|start| start / BATCH < batch);
        let last = starts.partition_point(|start| start / BATCH <= batch);
        starts.push(text.len());
        if first == 0 && decoded.block.offset > 0 {
            // The block before may have the start of the first record, and is read only if that is the one wanted.
            first = usize::from(own > 0);
            let earlier = (own == 0).then(|| document.reader.block(block.number - 1));
            if let Some(earlier) = earlier.filter(|earlier| {
                rest_of_last(document, earlier, &record_ends(earlier, verdict)).is_some()
            }) {
                return self.read_batch(document, &earlier, earlier.decoded().text().len() - 1);
            }
        }
        let damage = damage_in(block, starts[first]..starts[last]);
        let first_number = document.first_record(block);
        let mut walker = decoded.walk(text, verdict);
        let mut cursor = decoded.cursor();
        let mut records = Vec::new();
        for index in first..last {
            let own = starts[index]..starts[index + 1];
            let within = |(part, severity): &(Range<usize>, Severity)| {
                (
                    part.start - own.start..part.end.min(own.end) - own.start,
                    *severity,
                )
            };
            let from = damage.partition_point(|(part, _)| part.start < own.start);
            let start = cursor.offset(own.start);
            let mut record = Record {
                offsets: start..start,
                number: first_number.map(|number| number + index as u64 + 1),
                text: text[own.clone()].into(),
                cells: Vec::new(),
                damage: damage[from..]
                    .iter()
                    .take_while(|(part, _)| part.start < own.end)
                    .map(within)
                    .collect(),
                parts: vec![(start, own.start, 0)],
            };
            let rest = (own.end == text.len())
                .then(|| rest_of_last(document, block, &ends))
                .flatten();
            if let Some((next, end)) = &rest {
                let shifted = |(part, severity): (Range<usize>, Severity)| {
                    (part.start + own.len()..part.end + own.len(), severity)
                };
                record
                    .damage
                    .extend(damage_in(next, 0..*end).into_iter().map(shifted));
                record.parts.push((decoded.block.end(), 0, own.len()));
                record
                    .text
                    .extend_from_slice(&next.decoded().text()[..*end]);
            }
            let mut next_cursor = rest.as_ref().map(|(next, _)| next.decoded().cursor());
            let mut offset_of = |at: usize| match &mut next_cursor {
                Some(next) if at >= own.len() => next.offset(at - own.len()),
                _ => cursor.offset(own.start + at),
            };
            for cell in walker
                .cells(own.start, &record.text)
                .into_iter()
                .take(MOST_CELLS)
            {
                let first_bad = record.damage_in(cell.value.clone()).first();
                let landing = offset_of(first_bad.map_or(cell.value.start, |(part, _)| part.start));
                record.cells.push(PlacedCell {
                    landing,
                    end: offset_of(cell.end),
                    cell,
                });
            }
            record.offsets.end = offset_of(record.text.len());
            records.push(record);
        }
        self.keep(records, first_number.is_none().then_some(block.number));
    }

    fn keep(&self, records: Vec<Record>, guess: Option<u64>) {
        let mut kept = self.kept.borrow_mut();
        if kept.bytes > MOST_BYTES_KEPT {
            *kept = Kept::default();
        }
        kept.first_guess = kept.first_guess.into_iter().chain(guess).min();
        for record in records {
            // One huge record must not drive out its neighbours on the screen.
            kept.bytes += record.text.len().min(BATCH) + size_of_val(&record.cells[..]) / 4;
            kept.by_start.insert(record.offsets.start, Rc::new(record));
        }
    }

    /// The offset of the nearest damage at or after `edge`, or before it, as far as the scan has got.
    pub fn next_damage(&self, document: &Document, edge: u64, direction: Direction) -> Option<u64> {
        let key = (edge, direction == Direction::Forward);
        if let Some(known) = self.kept.borrow().next_damage.get(&key) {
            return *known;
        }
        let found = self.search(document, edge, direction);
        if found.is_some() && key.1 || !document.is_scanning() {
            self.kept.borrow_mut().next_damage.insert(key, found);
        }
        found
    }

    fn search(&self, document: &Document, edge: u64, direction: Direction) -> Option<u64> {
        let reader = &document.reader;
        let mut block = reader.block_holding(edge.min(reader.size().saturating_sub(1)));
        loop {
            let mut kept = self.kept.borrow_mut();
            kept.places.take_if(|(number, _)| *number != block.number);
            let (_, places) = kept
                .places
                .get_or_insert_with(|| (block.number, damaged_places(block.diagnosis())));
            let at = block.decoded().place_of(edge);
            let (earlier, later) =
                places.split_at(places.partition_point(|(place, _)| *place < at));
            let (found, onward) = match direction {
                Direction::Forward => (later.first(), block.number.checked_add(1)),
                Direction::Backward => (earlier.last(), block.number.checked_sub(1)),
            };
            if let Some((place, _)) = found {
                return Some(block.decoded().cursor().offset(*place))
                    .filter(|&offset| offset < reader.size());
            }
            let next = document
                .index()
                .nearest(onward?, direction, |summary| summary.has_damaged_record)?;
            block = reader.block(next);
        }
    }
}
