//! A source of any size under changes that are not yet written.
//!
//! It is a list of pieces of other sources, so a change copies no bytes of the file, and neither does its reversal. The
//! pieces lie in shared runs: a change rebuilds only the runs that it touches, and a snapshot is cheap.

use std::io;
use std::ops::Range;
use std::sync::Arc;

use super::ChangeSet;
use crate::source::{self, Source, Store};

const PIECES_IN_A_RUN: usize = 256;

#[derive(Clone, Default)]
pub struct Edited {
    runs: Vec<Run>,
    size: u64,
}

#[derive(Clone)]
struct Run {
    start: u64,
    length: u64,
    pieces: Arc<[Piece]>,
}

#[derive(Clone)]
struct Piece {
    store: Store,
    offsets: Range<u64>,
}

/// Ranges in order, each with what takes its place.
type Splices = Vec<(Range<u64>, Vec<Piece>)>;

/// What takes one [`Edited::apply`] back.
pub struct Reversal(Splices);

impl Piece {
    fn length(&self) -> u64 {
        self.offsets.end - self.offsets.start
    }
}

fn length_of(pieces: &[Piece]) -> u64 {
    pieces.iter().map(Piece::length).sum()
}

/// Takes stretches off the front of a list of runs.
struct Front {
    runs: std::iter::Peekable<std::vec::IntoIter<Run>>,
    /// What is left of the run that has been broken into, the last piece first.
    loose: Vec<Piece>,
    at: u64,
}

impl Front {
    /// The next run, if none has been broken into and it ends before `end`.
    fn run_before(&mut self, end: u64) -> Option<Run> {
        if !self.loose.is_empty() {
            return None;
        }
        let run = self.runs.next_if(|run| run.start + run.length < end)?;
        self.at += run.length;
        Some(run)
    }

    /// The next piece, cut short at `end`.
    fn piece_before(&mut self, end: u64) -> Option<Piece> {
        if self.at >= end {
            return None;
        }
        if self.loose.is_empty() {
            self.loose
                .extend(self.runs.next()?.pieces.iter().rev().cloned());
        }
        let mut piece = self.loose.pop()?;
        if piece.length() > end - self.at {
            let cut = piece.offsets.start + (end - self.at);
            self.loose.push(Piece {
                store: piece.store.clone(),
                offsets: cut..piece.offsets.end,
            });
            piece.offsets.end = cut;
        }
        self.at += piece.length();
        Some(piece)
    }
}

impl Edited {
    /// Adds these `offsets` of `store` at the end.
    pub fn append(&mut self, store: &Store, offsets: Range<u64>) {
        let mut pieces = Vec::new();
        if let Some(last) = self.runs.pop() {
            self.size = last.start;
            pieces.extend_from_slice(&last.pieces);
        }
        push_piece(
            &mut pieces,
            Piece {
                store: store.clone(),
                offsets,
            },
        );
        self.push_runs(&mut pieces);
    }

    pub fn apply(&mut self, changes: &ChangeSet) -> Reversal {
        let inserted = Store::new(changes.inserted.clone());
        let wide = |range: Range<usize>| range.start as u64..range.end as u64;
        let splices = changes.changes_from(0).map(|change| {
            let offsets = wide(change.inserted);
            (
                wide(change.before),
                vec![Piece {
                    store: inserted.clone(),
                    offsets,
                }],
            )
        });
        Reversal(self.splice(splices))
    }

    pub fn revert(&mut self, reversal: Reversal) {
        self.splice(reversal.0.into_iter());
    }

    /// Gives the splices that lead back.
    fn splice(&mut self, splices: impl Iterator<Item = (Range<u64>, Vec<Piece>)>) -> Splices {
        let runs = std::mem::take(self).runs;
        let mut old = Front {
            runs: runs.into_iter().peekable(),
            loose: Vec::new(),
            at: 0,
        };
        let mut open = Vec::new();
        let mut back = Vec::new();
        let mut last_ends = (0, 0);
        for (range, pieces) in splices {
            self.copy(&mut old, range.start, &mut open);
            let start = last_ends.1 + (range.start - last_ends.0);
            let end = start + length_of(&pieces);
            let removed = std::iter::from_fn(|| old.piece_before(range.end));
            back.push((start..end, removed.collect()));
            for piece in pieces {
                push_piece(&mut open, piece);
            }
            last_ends = (range.end, end);
        }
        self.copy(&mut old, u64::MAX, &mut open);
        self.push_runs(&mut open);
        back
    }

    /// Takes over what lies before `end`. The `open` pieces are not in a run yet.
    fn copy(&mut self, old: &mut Front, end: u64, open: &mut Vec<Piece>) {
        loop {
            if let Some(run) = old.run_before(end) {
                self.push_runs(open);
                self.push_run(run.pieces, run.length);
            } else if let Some(piece) = old.piece_before(end) {
                push_piece(open, piece);
            } else {
                return;
            }
        }
    }

    /// Runs of one size leave each with room to grow.
    fn push_runs(&mut self, pieces: &mut Vec<Piece>) {
        let count = pieces.len().div_ceil(PIECES_IN_A_RUN);
        if count > 0 {
            for run in pieces.chunks(pieces.len().div_ceil(count)) {
                self.push_run(run.into(), length_of(run));
            }
            pieces.clear();
        }
    }

    fn push_run(&mut self, pieces: Arc<[Piece]>, length: u64) {
        self.runs.push(Run {
            start: self.size,
            length,
            pieces,
        });
        self.size += length;
    }
}

fn push_piece(pieces: &mut Vec<Piece>, piece: Piece) {
    match pieces.last_mut() {
        _ if piece.offsets.is_empty() => {}
        Some(last) if last.store.is(&piece.store) && last.offsets.end == piece.offsets.start => {
            last.offsets.end = piece.offsets.end
        }
        _ => pieces.push(piece),
    }
}

/// A shorter piece is likely one of many from its file, which one read can serve.
const SHORT_PIECE: usize = 4 << 10;
const READ_AHEAD: usize = 32 << 10;

/// The bytes that follow the last short piece read from each of two stores: the file, and what was typed.
#[derive(Default)]
struct ReadAhead(Vec<(Store, u64, Vec<u8>)>);

impl ReadAhead {
    fn fill(&mut self, store: &Store, offset: u64, part: &mut [u8]) -> io::Result<usize> {
        if part.len() >= SHORT_PIECE {
            return store.read_at(offset, part);
        }
        let end = offset + part.len() as u64;
        let known = self.0.iter().position(|(of, start, bytes)| {
            of.is(store) && *start <= offset && end <= start + bytes.len() as u64
        });
        let window = match known {
            Some(index) => self.0.remove(index),
            None => {
                let length = store.size().saturating_sub(offset).min(READ_AHEAD as u64);
                (store.clone(), offset, store.read(offset, length as usize)?)
            }
        };
        let mut ahead = &window.2[(offset - window.1) as usize..];
        let count = io::Read::read(&mut ahead, part)?;
        self.0.truncate(1);
        self.0.insert(0, window);
        Ok(count)
    }
}

impl Source for Edited {
    fn size(&self) -> u64 {
        self.size
    }

    fn read_some(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let runs = &self.runs[self
            .runs
            .partition_point(|run| run.start + run.length <= offset)..];
        let mut skip = runs.first().map_or(0, |run| offset - run.start);
        let mut ahead = ReadAhead::default();
        let mut filled = 0;
        for piece in runs.iter().flat_map(|run| run.pieces.iter()) {
            if filled == buffer.len() {
                break;
            }
            if skip >= piece.length() {
                skip -= piece.length();
                continue;
            }
            let length = (piece.length() - skip).min((buffer.len() - filled) as u64) as usize;
            let part = &mut buffer[filled..filled + length];
            if ahead.fill(&piece.store, piece.offsets.start + skip, part)? < length {
                return Err(source::shrank());
            }
            filled += length;
            skip = 0;
        }
        Ok(filled)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::seeded;

    #[test]
    fn any_run_of_changes_and_reversals_reads_as_a_vector_does() {
        seeded(30, |random| {
            let mut plain: Vec<u8> = (0..random.usize(..20_000)).map(|_| random.u8(..)).collect();
            let mut edited = Edited::default();
            edited.append(&Store::new(plain.clone()), 0..plain.len() as u64);
            let mut past = Vec::new();
            for _ in 0..40 {
                if random.u8(..3) == 0
                    && let Some((reversal, before)) = past.pop()
                {
                    edited.revert(reversal);
                    plain = before;
                } else {
                    let stride = [8, 300, 30_000][random.usize(..3)];
                    let mut changes = ChangeSet::default();
                    let mut splices = Vec::new();
                    let mut start = random.usize(..=plain.len());
                    while start <= plain.len() {
                        let end = plain.len().min(start + random.usize(..stride / 2));
                        let bytes = vec![random.u8(..); random.usize(..4)];
                        changes.replace(start..end, &bytes);
                        splices.push((start..end, bytes));
                        start = end + random.usize(..stride);
                    }
                    past.push((edited.apply(&changes), plain.clone()));
                    for (range, bytes) in splices.into_iter().rev() {
                        plain.splice(range, bytes);
                    }
                }
                let store = Store::new(edited.clone());
                let start = random.usize(..=plain.len());
                assert_eq!(store.size(), plain.len() as u64);
                assert_eq!(store.read(0, plain.len() + 1).unwrap(), plain);
                assert_eq!(
                    store.read(start as u64, 50).unwrap(),
                    plain[start..plain.len().min(start + 50)]
                );
            }
        });
    }
}
