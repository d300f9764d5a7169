//! A text as its format's reader sees it, with the escapes spelt out. The rules read this.

use std::cell::{OnceCell, RefCell};
use std::ops::Range;

use super::fault::{Fault, Kinds, Repair};
use crate::edit::ChangeSet;
use crate::format::Escapes;
use crate::kernel::{self, Depth, Sweep};

pub struct Plain<'a> {
    written: &'a [u8],
    written_sweep: &'a Sweep,
    escapes: Escapes,
    unescaped: Option<(Vec<u8>, Sweep)>,
    /// Where each line starts in the plain text and in the written one. No escape of a line feed is spelt out, so they
    /// have the same lines.
    line_starts: OnceCell<Vec<[usize; 2]>>,
    /// The lines last asked about, and what spells their escapes out. That takes far more memory than the text.
    recent: RefCell<(Range<usize>, ChangeSet)>,
}

impl<'a> Plain<'a> {
    pub fn new(written: &'a [u8], sweep: &'a Sweep, escapes: Escapes) -> Self {
        let unescaped = if sweep.has_unicode_escape
            || matches!(escapes, Escapes::Entities | Escapes::Percent)
        {
            escapes.unescape(written)
        } else {
            None
        };
        let with_sweep = |text: Vec<u8>| {
            let sweep = kernel::sweep(&text, Depth::Suspects);
            (text, sweep)
        };
        Self {
            written,
            written_sweep: sweep,
            escapes,
            unescaped: unescaped.map(with_sweep),
            line_starts: OnceCell::new(),
            recent: RefCell::default(),
        }
    }

    pub fn text(&self) -> &[u8] {
        self.unescaped
            .as_ref()
            .map_or(self.written, |(text, _)| text)
    }

    pub fn sweep(&self) -> &Sweep {
        self.unescaped
            .as_ref()
            .map_or(self.written_sweep, |(_, sweep)| sweep)
    }

    /// Calls `map` with the changes to the lines that hold `range` of the plain text, that range from their start, and
    /// where they start in the written text.
    fn in_its_lines<T>(
        &self,
        range: &Range<usize>,
        map: impl FnOnce(&ChangeSet, Range<usize>, usize) -> T,
    ) -> T {
        let Some((plain, _)) = &self.unescaped else {
            return map(&ChangeSet::default(), range.clone(), 0);
        };
        let starts = self.line_starts.get_or_init(|| {
            let feeds =
                memchr::memchr_iter(b'\n', plain).zip(memchr::memchr_iter(b'\n', self.written));
            [[0, 0]]
                .into_iter()
                .chain(feeds.map(|(plain, written)| [plain + 1, written + 1]))
                .collect()
        });
        let line_of = |at: usize| starts.partition_point(|&[start, _]| start <= at) - 1;
        let lines = line_of(range.start)..line_of(range.end) + 1;
        let [plain_start, written_start] = starts[lines.start];
        let mut recent = self.recent.borrow_mut();
        if recent.0 != lines {
            let end = starts
                .get(lines.end)
                .map_or(self.written.len(), |&[_, start]| start);
            *recent = (
                lines,
                self.escapes.changes(&self.written[written_start..end]),
            );
        }
        map(
            &recent.1,
            range.start - plain_start..range.end - plain_start,
            written_start,
        )
    }

    /// Where this range of the written text lies in the plain one.
    pub fn range_of(&self, written: Range<usize>) -> Range<usize> {
        match self.unescaped {
            Some(_) => self.escapes.changes(self.written).map(written),
            None => written,
        }
    }

    /// Whether any of this range of the plain text was written as an escape.
    pub fn is_escaped(&self, range: &Range<usize>) -> bool {
        self.in_its_lines(range, |changes, range, _| changes.wrote(&range))
    }

    /// Where this range of the plain text lies in the written one.
    pub fn written_range(&self, range: &Range<usize>) -> Range<usize> {
        self.in_its_lines(range, |changes, range, start| {
            let written = changes.map_back(range);
            start + written.start..start + written.end
        })
    }

    /// Makes `faults` in the plain text faults in the written one, with repairs that the format can read.
    pub fn map_to_written(&self, faults: &mut [Fault]) {
        if self.escapes == Escapes::None {
            return;
        }
        let mut kinds = Kinds::default();
        for fault in faults {
            if self.unescaped.is_some() {
                fault.move_to(self.written_range(&fault.range()));
            }
            if let Some(Repair::Replace(plain)) = &fault.kind.repair {
                let original = &self.written[fault.range()];
                let written = self.escapes.write(plain.clone(), original);
                kinds.set_repair(fault, Repair::Replace(written));
            }
        }
    }
}
