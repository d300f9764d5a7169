//! A text as its format's reader sees it, with the escapes spelt out. The rules read this.

use std::cell::OnceCell;
use std::ops::Range;

use super::fault::{Fault, Repair};
use crate::edit::ChangeSet;
use crate::format::Escapes;
use crate::kernel::{self, Depth, Sweep};

pub struct Plain<'a> {
    written: &'a [u8],
    written_sweep: &'a Sweep,
    escapes: Escapes,
    unescaped: Option<(Vec<u8>, Sweep)>,
    changes: OnceCell<ChangeSet>,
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
            changes: OnceCell::new(),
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

    fn changes(&self) -> &ChangeSet {
        self.changes.get_or_init(|| match self.unescaped {
            Some(_) => self.escapes.changes(self.written),
            None => ChangeSet::default(),
        })
    }

    /// Where this range of the written text lies in the plain one.
    pub fn range_of(&self, written: Range<usize>) -> Range<usize> {
        self.changes().map(written)
    }

    /// Whether any of this range of the plain text was written as an escape.
    pub fn is_escaped(&self, range: &Range<usize>) -> bool {
        self.changes().wrote(range)
    }

    /// A fault in the plain text as one in the written text, with a repair that the format can read.
    pub fn as_written(&self, mut fault: Fault) -> Fault {
        fault.range = self.changes().map_back(fault.range);
        if let Some(Repair::Replace(plain)) = &mut fault.repair {
            *plain = self
                .escapes
                .write(std::mem::take(plain), &self.written[fault.range.clone()]);
        }
        fault
    }
}
