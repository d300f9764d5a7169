//! Decides which neighbouring faults are one finding, within a block and across blocks.

use crate::diagnose::{Cause, Code, Fault, Reach};

/// The findings that the next fault may yet continue: at most one of each code.
#[derive(Clone, Debug, Default)]
pub struct Merger {
    /// Each one's cause, and how far into this block's text nothing has come between.
    open: Vec<(Cause, usize)>,
}

impl Merger {
    /// Moves on to the place `to`, and reports each finding that the text on the way ends.
    pub fn advance(&mut self, text: &[u8], to: usize, mut closed: impl FnMut(Code)) {
        self.open.retain_mut(|(cause, reached)| {
            let Some(gap) = text.get(*reached..to) else {
                return true;
            };
            *reached = to;
            let stays_open = match cause.reach() {
                Reach::AcrossAscii => gap.is_ascii(),
                Reach::NextLine => memchr::memchr2(b'\n', b'\r', gap).is_none(),
                Reach::Touching | Reach::Alone => gap.is_empty(),
            };
            if !stays_open {
                closed(cause.code());
            }
            stays_open
        });
    }

    /// Takes the next fault, and says whether it continues an open finding.
    pub fn meet(&mut self, text: &[u8], fault: &Fault, mut closed: impl FnMut(Code)) -> bool {
        self.advance(text, fault.range.start, &mut closed);
        let code = fault.cause.code();
        match self.open.iter().position(|(cause, _)| cause.code() == code) {
            Some(index) if self.open[index].0.continues_as(&fault.cause) => {
                self.open[index].1 = fault.range.end;
                return true;
            }
            Some(index) => closed(self.open.remove(index).0.code()),
            None => {}
        }
        if fault.cause.reach() != Reach::Alone {
            self.open.push((fault.cause.clone(), fault.range.end));
        }
        false
    }

    pub fn end_block(&mut self, text: &[u8], closed: impl FnMut(Code)) {
        self.advance(text, text.len(), closed);
        self.open.iter_mut().for_each(|(_, reached)| *reached = 0);
    }
}
