//! One block's repairs as edits to its draft: the optional ones go in, and what was not chosen goes back as it was.

use std::collections::BTreeMap;
use std::ops::Range;

use crate::decode::Encoding;
use crate::diagnose::encoding::{Basis, Region};
use crate::diagnose::text::line_end;
use crate::diagnose::{Cause, Code, Codes, Diagnosis, Fault, Repair, Severity};
use crate::unicode::escape::hex_digits;

/// What to do with bytes that cannot be repaired.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Invalid {
    /// Leave them as they are
    #[default]
    Keep,
    /// Write U+FFFD
    Replace,
    /// Leave them out
    Drop,
    /// Write each as \xNN
    Escape,
}

impl Invalid {
    /// Writes what stands for `bytes`, for which a conforming decoder writes this many U+FFFD.
    pub(super) fn write(self, bytes: &[u8], replacements: usize, out: &mut Vec<u8>) {
        match self {
            Self::Keep => out.extend_from_slice(bytes),
            Self::Replace => out.extend("\u{fffd}".repeat(replacements).bytes()),
            Self::Drop => {}
            Self::Escape => out.extend(
                bytes
                    .iter()
                    .flat_map(|&byte| [*b"\\x", hex_digits(byte)])
                    .flatten(),
            ),
        }
    }
}

/// Which repairs to apply.
#[derive(Clone, Debug)]
pub struct Plan {
    pub codes: Codes,
    pub invalid: Invalid,
    /// Single repairs that go against the choice for their code, by code and offset.
    pub exceptions: BTreeMap<(Code, u64), bool>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            codes: Codes::REPAIRED_BY_DEFAULT,
            invalid: Invalid::Keep,
            exceptions: BTreeMap::new(),
        }
    }
}

impl Plan {
    /// What a scan must look for: the faults to repair, and the errors that will remain.
    pub fn codes_to_find(&self) -> Codes {
        self.codes
            .with(Codes::REPAIRED_BY_DEFAULT)
            .with(Codes::of(&[Code::LostData, Code::Binary]))
    }

    pub fn accepts(&self, code: Code, offset: u64) -> bool {
        self.exceptions
            .get(&(code, offset))
            .copied()
            .unwrap_or(self.codes.has(code))
    }
}

pub struct Patch {
    /// Each range of the draft and the range of `stock` that takes its place; in order, with no overlap.
    edits: Vec<[Range<u32>; 2]>,
    stock: Vec<u8>,
    /// Where the draft has an error that stays, in order.
    pub errors: Vec<u32>,
    /// The faults of each code that were repaired, and the errors that were not.
    pub repaired: [u64; Code::ALL.len()],
    pub remaining: [u64; Code::ALL.len()],
}

impl Patch {
    pub fn new(diagnosis: &Diagnosis, plan: &Plan) -> Self {
        let (edits, stock, errors, repaired, remaining) = Default::default();
        let mut patch = Self {
            edits,
            stock,
            errors,
            repaired,
            remaining,
        };
        let decoded = &diagnosis.decoded;
        let mut cursor = diagnosis.decoded.cursor();
        let mut kept_to = 0;
        let mut boms: Vec<Range<usize>> = decoded.wide_boms().collect();
        for fault in diagnosis.faults() {
            let code = fault.cause.code();
            let offset = if plan.exceptions.is_empty() {
                0
            } else {
                cursor.offset(fault.text.start)
            };
            let is_chosen = fault.repair.is_some() && plan.accepts(code, offset);
            if fault.text.start < kept_to {
                continue;
            }
            match (&fault.cause, &fault.repair) {
                (Cause::Malformed(sequence), _) => {
                    if plan.invalid != Invalid::Keep || sequence.encoding != Encoding::UTF_8 {
                        patch.edit(&fault.draft, |out| {
                            plan.invalid
                                .write(sequence.bytes(), sequence.replacements(), out)
                        });
                    }
                    patch.settle(
                        &fault,
                        plan.invalid != Invalid::Keep,
                        plan.invalid == Invalid::Keep,
                    );
                    continue;
                }
                (Cause::WrongEncoding(_) | Cause::Undecided(..), _) if !is_chosen => {
                    let region = decoded.region_at(fault.text.start);
                    boms.retain(|bom| !region.text.contains(&bom.start));
                    // Text that `-e` would bring back is not invalid, but one odd byte is no text.
                    let is_one_byte = decoded.source(cursor.offsets(fault.text.clone())).len() == 1;
                    let invalid = if is_one_byte {
                        plan.invalid
                    } else {
                        Invalid::Keep
                    };
                    patch.keep_bytes(diagnosis, region, invalid);
                    patch.remaining[code as usize] += u64::from(invalid == Invalid::Keep);
                    patch.repaired[code as usize] += u64::from(invalid != Invalid::Keep);
                    kept_to = region.text.end;
                    continue;
                }
                (_, Some(Repair::Replace(replacement))) if is_chosen => {
                    patch.edit(&fault.draft, |out| out.extend(replacement.bytes()))
                }
                (_, Some(Repair::Drafted)) if !is_chosen => patch.edit(&fault.draft, |out| {
                    out.extend(&decoded.text()[fault.text.clone()])
                }),
                _ => {}
            }
            patch.settle(&fault, is_chosen, !is_chosen || fault.outlives_repair());
        }
        boms.iter()
            .for_each(|bom| patch.edit(&diagnosis.draft.range_of(bom), |_| {}));
        patch.errors.sort_unstable();
        // An edit inside another is dropped: the outer one restores bytes that the inner one never saw.
        patch
            .edits
            .sort_by_key(|[range, _]| (range.start, std::cmp::Reverse(range.end)));
        patch
            .edits
            .dedup_by(|[next, _], [kept, _]| next.start < kept.end);
        patch
    }

    fn edit(&mut self, draft: &Range<usize>, write: impl FnOnce(&mut Vec<u8>)) {
        let start = self.stock.len() as u32;
        write(&mut self.stock);
        self.edits.push([
            draft.start as u32..draft.end as u32,
            start..self.stock.len() as u32,
        ]);
    }

    fn settle(&mut self, fault: &Fault, is_repaired: bool, remains: bool) {
        let code = fault.cause.code() as usize;
        self.repaired[code] += u64::from(is_repaired);
        if remains && fault.cause.severity() == Severity::Error {
            self.remaining[code] += 1;
            self.errors.push(fault.draft.start as u32);
        }
    }

    /// Puts back the source's bytes for a region, line by line so that its ASCII records stay sound.
    fn keep_bytes(&mut self, diagnosis: &Diagnosis, region: &Region, invalid: Invalid) {
        let decoded = &diagnosis.decoded;
        let mut cursor = diagnosis.decoded.cursor();
        let mut start = region.text.start;
        while start < region.text.end {
            let end = match region.basis {
                Basis::Ranked(_) => (line_end(decoded.text(), start) + 1).min(region.text.end),
                _ => region.text.end,
            };
            let bytes = decoded.source(cursor.offset(start)..cursor.offset(end));
            let draft = diagnosis.draft.range_of(&(start..end));
            if bytes != &diagnosis.drafted()[draft.clone()] {
                self.errors
                    .extend((invalid == Invalid::Keep).then_some(draft.start as u32));
                self.edit(&draft, |out| {
                    for chunk in bytes.utf8_chunks() {
                        out.extend(chunk.valid().bytes());
                        invalid.write(
                            chunk.invalid(),
                            usize::from(!chunk.invalid().is_empty()),
                            out,
                        );
                    }
                });
            }
            start = end;
        }
    }

    /// The first place at or after `at` that no edit spans.
    pub fn boundary(&self, at: usize) -> usize {
        let before = &self.edits[..self
            .edits
            .partition_point(|[range, _]| (range.start as usize) < at)];
        before
            .last()
            .map_or(at, |[range, _]| at.max(range.end as usize))
    }

    /// The output for `range` of the draft, in pieces. Both its ends are boundaries.
    pub fn pieces<'a>(
        &'a self,
        drafted: &'a [u8],
        range: Range<usize>,
    ) -> impl Iterator<Item = &'a [u8]> {
        let first = self
            .edits
            .partition_point(|[edit, _]| (edit.start as usize) < range.start);
        let is_inside = move |[edit, _]: &&[Range<u32>; 2]| {
            (edit.start as usize) < range.end || range.end == drafted.len()
        };
        let mut copied = range.start;
        let edits = self.edits[first..]
            .iter()
            .take_while(is_inside)
            .cloned()
            .chain([[range.end as u32..range.end as u32, 0..0]]);
        edits.flat_map(move |[edit, stock]| {
            let kept =
                &drafted[std::mem::replace(&mut copied, edit.end as usize)..edit.start as usize];
            [kept, &self.stock[stock.start as usize..stock.end as usize]]
        })
    }

    pub fn output(&self, drafted: &[u8], range: Range<usize>) -> Vec<u8> {
        self.pieces(drafted, range).collect::<Vec<_>>().concat()
    }
}
