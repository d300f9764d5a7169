//! All the faults of one block.
//!
//! Faults do not pile up on one cause, because the work goes in three stages, each reading what the last one made:
//!
//! 1. [`Decoded`] settles the encoding of each region and gives the block's *text*.
//! 2. Byte accidents and mojibake are undone, which gives the *draft*.
//! 3. The other rules read the draft.

use std::ops::Range;
use std::sync::Arc;

use super::cause::Cause;
use super::code::{Code, Codes};
use super::decoded::{Cursor, Decoded};
use super::encoding::Region;
use super::fault::{Fault, Kinds, Repair, append};
use super::ignoring::Ignored;
use super::plain::Plain;
use super::rules;
use super::verdict::{Stage, Verdict};
use crate::decode::utf8;
use crate::edit::ChangeSet;
use crate::format::Escapes;
use crate::kernel::{self, Depth, Marks};
use crate::source::Block;
use crate::text::is_amid_binary;

pub struct Diagnosis {
    pub decoded: Decoded,
    /// What makes the draft of the text.
    undone: ChangeSet,
    /// In order, as ranges of the text. Plain malformed sequences are not among them: a block may hold too many to list.
    explained: Vec<Fault>,
    malformed: Marks,
    pub ignored: Ignored,
    /// The regions in another encoding that are ignored, which a repair must leave as they are.
    pub ignored_regions: Vec<Fault>,
}

impl Diagnosis {
    pub fn new(decoded: Decoded, verdict: &Verdict) -> Self {
        let policy = &verdict.policy;
        let mut malformed = Marks::default();
        if policy.codes.has(Code::Malformed) {
            malformed = decoded.sweep.malformed.clone();
        }
        let mut undone = ChangeSet::default();
        let mut faults = Vec::new();
        if verdict.obstacle.is_none()
            && policy.codes != Codes::NONE
            && !policy.lists_sequences_only()
        {
            let plain = Plain::new(decoded.text(), &decoded.sweep, verdict.format.escapes());
            (undone, faults) = undo(&decoded, &plain, verdict);
            for accident in faults
                .iter()
                .filter(|fault| matches!(fault.kind.cause, Cause::Accident(_)))
            {
                malformed.remove(accident.range());
            }
            if policy.judges_text() {
                let mut more = judge_draft(&decoded, &plain, &undone, verdict);
                append(&mut more, rules::on_spellings(&decoded, verdict));
                if !faults.is_empty() {
                    more.retain(|fault| !is_part_of_kept_mojibake(fault, &faults));
                }
                append(&mut faults, more);
            }
            // The text of a region whose encoding is in doubt is only a guess.
            if decoded.regions.iter().any(Region::is_in_doubt) {
                faults.retain(|fault| !decoded.region_at(fault.start()).is_in_doubt());
            }
            append(&mut faults, rules::on_encodings(&decoded, verdict));
            faults.retain(|fault| policy.codes.has(fault.kind.cause.code()));
            faults.sort_by_key(|fault| (fault.start(), fault.kind.cause.code()));
        }
        faults.shrink_to_fit();
        let mut diagnosis = Self {
            decoded,
            undone,
            explained: faults,
            malformed,
            ignored: Ignored::default(),
            ignored_regions: Vec::new(),
        };
        if !diagnosis.explained.is_empty() || !diagnosis.malformed.is_empty() {
            diagnosis.leave_out_ignored(verdict);
        }
        diagnosis
    }

    /// The diagnosis of a `block` that is this one's text and nothing else. The rules would read the same text again, so
    /// only what was said of its encoding goes. `None` if more than that may change.
    pub fn once_transcoded(&self, block: &Arc<Block>, verdict: &Verdict) -> Option<Self> {
        let is_plain = self.decoded.sweep.malformed.is_empty()
            && self.ignored.is_empty()
            && verdict.policy.undo.is_empty()
            && !self
                .decoded
                .regions
                .iter()
                .any(|region| region.is_binary() || region.is_in_doubt());
        let is_of_the_text = |fault: &&Fault| {
            !matches!(
                fault.kind.cause.code(),
                Code::WrongEncoding | Code::Declaration
            )
        };
        is_plain.then(|| Self {
            decoded: self.decoded.transcoded_to(block),
            undone: self.undone.clone(),
            explained: self
                .explained
                .iter()
                .filter(is_of_the_text)
                .cloned()
                .collect(),
            malformed: Marks::default(),
            ignored: Ignored::default(),
            ignored_regions: Vec::new(),
        })
    }

    fn leave_out_ignored(&mut self, verdict: &Verdict) {
        let text = self.decoded.text();
        let mut ignored = Ignored::new(text, verdict.format, verdict.ignored());
        let allowed = &verdict.policy.allowed;
        if !allowed.is_empty() {
            self.explained.retain(|fault| {
                fault
                    .kind
                    .cause
                    .character()
                    .is_none_or(|c| !allowed.contains(&c))
            });
        }
        if !ignored.is_empty() {
            let taken = self
                .explained
                .extract_if(.., |fault| ignored.takes(fault, text));
            self.ignored_regions = taken
                .filter(|fault| fault.kind.cause.code() == Code::WrongEncoding)
                .collect();
            // After a round of repairs, the bytes of a region that was left are no longer known for one.
            let is_left = |at: usize| {
                self.decoded.stage == Stage::Repaired && ignored.covers(Code::WrongEncoding, at)
            };
            let places: Vec<usize> = self
                .malformed
                .iter()
                .filter(|&at| ignored.covers(Code::Malformed, at) || is_left(at))
                .collect();
            for at in places {
                self.malformed.remove(at..at + 1);
            }
        }
        if !ignored.is_empty() || !ignored.misspelt.is_empty() {
            if verdict.policy.codes.has(Code::Declaration)
                && !ignored.is_everywhere(Code::Declaration)
            {
                self.explained.append(&mut ignored.misspelt);
            }
            self.explained
                .sort_by_key(|fault| (fault.start(), fault.kind.cause.code()));
        }
        self.ignored = ignored;
    }

    /// The faults but for plain malformed sequences.
    pub fn explained(&self) -> &[Fault] {
        &self.explained
    }

    /// About how many bytes of memory it takes, once it is repaired too.
    pub fn weight(&self) -> usize {
        const FOR_A_FAULT: usize = 256;
        let Decoded {
            block,
            as_utf8,
            regions,
            ..
        } = &self.decoded;
        let rewritten = if Arc::ptr_eq(block, as_utf8) {
            0
        } else {
            as_utf8.range.len()
        };
        block.range.len() + rewritten + FOR_A_FAULT * (self.explained.len() + regions.len())
    }

    /// How many lines have a plain malformed sequence.
    pub fn malformed_lines(&self, line_end: u8) -> usize {
        kernel::marked_lines(self.decoded.text(), line_end, &self.malformed)
    }

    /// The number of plain malformed sequences.
    pub fn malformed_count(&self) -> usize {
        self.malformed.count()
    }

    pub fn malformed_count_before(&self, end: usize) -> usize {
        self.malformed.count_in(0..end)
    }

    /// The places of the plain malformed sequences.
    pub fn malformed_places(&self) -> impl Iterator<Item = usize> {
        self.malformed.iter()
    }

    /// Every fault, in order.
    pub fn faults(&self) -> impl Iterator<Item = Fault> {
        self.faults_from(0)
    }

    /// The faults that end after the place `start`, in order.
    pub fn faults_from(&self, start: usize) -> impl Iterator<Item = Fault> {
        self.faults_with(start, self.malformed.from(start))
    }

    /// Every fault, in order, but of the plain malformed sequences only those whose place `is_wanted`.
    pub fn faults_where(
        &self,
        is_wanted: impl FnMut(&usize) -> bool,
    ) -> impl Iterator<Item = Fault> {
        self.faults_with(0, self.malformed.iter().filter(is_wanted))
    }

    fn faults_with(
        &self,
        start: usize,
        malformed: impl Iterator<Item = usize>,
    ) -> impl Iterator<Item = Fault> {
        let mut explained = self
            .explained
            .iter()
            .filter(move |fault| fault.end() > start)
            .peekable();
        let mut marks = malformed.peekable();
        let mut cursor = self.decoded.cursor();
        std::iter::from_fn(move || {
            let comes_first =
                |fault: &&Fault| marks.peek().is_none_or(|&mark| fault.start() <= mark);
            if let Some(fault) = explained.next_if(comes_first) {
                return Some(fault.clone());
            }
            self.malformed_at(marks.next()?, &mut cursor)
        })
    }

    fn malformed_at(&self, at: usize, cursor: &mut Cursor) -> Option<Fault> {
        let range = at..at + utf8::first(&self.decoded.text()[at..]).0;
        Some(Fault::new(
            range,
            Cause::Malformed(cursor.sequence(at)?),
            None,
        ))
    }

    /// The first plain malformed sequence at or after the place `start`.
    pub fn malformed_from(&self, start: usize) -> Option<Fault> {
        self.malformed_at(
            self.malformed.first_from(start)?,
            &mut self.decoded.cursor(),
        )
    }

    /// The last plain malformed sequence before the place `end`.
    pub fn malformed_before(&self, end: usize) -> Option<Fault> {
        self.malformed_at(self.malformed.last_before(end)?, &mut self.decoded.cursor())
    }

    pub fn has_malformed_in(&self, range: Range<usize>) -> bool {
        self.malformed
            .from(range.start)
            .next()
            .is_some_and(|at| at < range.end)
    }

    /// This range of the text, with accidents and mojibake undone.
    pub fn drafted(&self, range: Range<usize>) -> Vec<u8> {
        self.undone.apply_to_part(self.decoded.text(), range)
    }
}

/// The accidents and the mojibake in a block, and the changes that undo them. Of two that overlap, the first is kept.
fn undo(decoded: &Decoded, plain: &Plain, verdict: &Verdict) -> (ChangeSet, Vec<Fault>) {
    let mut faults = rules::accidents(plain, decoded, verdict);
    if verdict.policy.judges_text() {
        append(&mut faults, rules::mojibake(plain, decoded, verdict));
        faults.extend(rules::escaped_mojibake(decoded, verdict));
    }
    if !faults.is_empty() && !decoded.sweep.malformed.is_empty() {
        faults.retain(|fault| !is_amid_binary(decoded.text(), fault.start()));
    }
    faults.sort_by_key(|fault| fault.start());
    let mut changes = ChangeSet::default();
    faults.retain(|fault| {
        let is_free = fault.start() >= changes.end();
        if is_free && let Some(Repair::Replace(replacement)) = &fault.kind.repair {
            changes.replace(fault.range(), replacement.as_bytes());
        }
        is_free
    });
    (changes, faults)
}

/// Mojibake that is not undone holds controls, soft hyphens and odd spaces. They are its bytes, and no faults.
fn is_part_of_kept_mojibake(fault: &Fault, undone: &[Fault]) -> bool {
    let next = undone.partition_point(|other| other.end() <= fault.start());
    undone.get(next).is_some_and(|other| {
        other.start() < fault.end()
            && other.kind.repair.is_none()
            && fault.kind.cause.severity() <= other.kind.cause.severity()
    })
}

/// What the other rules find in the draft, as faults in the text.
fn judge_draft(
    decoded: &Decoded,
    plain: &Plain,
    undone: &ChangeSet,
    verdict: &Verdict,
) -> Vec<Fault> {
    let escapes = verdict.format.own_escapes();
    if undone.is_empty() {
        let unread = Plain::new(decoded.text(), &decoded.sweep, Escapes::None);
        let plain = if escapes == Escapes::None {
            &unread
        } else {
            plain
        };
        return rules::on_text(plain, decoded, undone, verdict);
    }
    let draft = undone.apply(decoded.text());
    let sweep = kernel::sweep(&draft, Depth::Suspects);
    let mut faults = rules::on_text(
        &Plain::new(&draft, &sweep, escapes),
        decoded,
        undone,
        verdict,
    );
    let mut kinds = Kinds::default();
    for fault in &mut faults {
        if undone.wrote(&fault.range())
            && let Some(Repair::Replace(replacement)) = &fault.kind.repair
        {
            let nested = Repair::Nested(replacement.clone());
            kinds.set_repair(fault, nested);
        }
        fault.move_to(undone.map_back(fault.range()));
    }
    faults
}
