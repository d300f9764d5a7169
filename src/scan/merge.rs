//! Decides which neighbouring faults are one finding, within a block and across blocks.

use crate::diagnose::{Cause, Code, Fault, Reach};

/// A finding is given out with this many faults, so that an endless stream has an answer too.
const MOST_OF_A_HABIT: u64 = 1_000_000;

/// A line of findings, of which one at a time is open. Each code has one, and so does each habit of a source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Strand {
    code: Code,
    habit: Option<usize>,
}

#[derive(Clone, Debug)]
struct Open {
    cause: Cause,
    reach: Reach,
    /// How far into this block's text nothing has come between.
    reached: usize,
}

/// The findings that the next fault may yet continue.
#[derive(Clone, Debug, Default)]
pub struct Merger {
    open: Vec<Open>,
    /// Each with how many faults its open finding has.
    habits: Vec<(Cause, u64)>,
}

impl From<Code> for Strand {
    fn from(code: Code) -> Self {
        Self { code, habit: None }
    }
}

impl Merger {
    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.open[..]) + size_of_val(&self.habits[..])
    }

    /// Moves on to the place `to`, and reports each finding that the text on the way ends.
    pub fn advance(&mut self, text: &[u8], to: usize, mut closed: impl FnMut(Strand)) {
        self.open.retain_mut(|open| {
            let Some(gap) = text.get(open.reached..to) else {
                return true;
            };
            open.reached = to;
            let stays_open = match open.reach {
                Reach::AcrossAscii => gap.is_ascii(),
                Reach::NextLine => memchr::memchr2(b'\n', b'\r', gap).is_none(),
                _ => gap.is_empty(),
            };
            if !stays_open {
                closed(open.cause.code().into());
            }
            stays_open
        });
    }

    /// Takes the next fault. Gives its strand, and whether it continues the open finding of that.
    pub fn meet(
        &mut self,
        text: &[u8],
        fault: &Fault,
        mut closed: impl FnMut(Strand),
    ) -> (Strand, bool) {
        self.advance(text, fault.start(), &mut closed);
        let code = fault.kind.cause.code();
        let known = self.habit_of(&fault.kind.cause);
        if known.is_some() || fault.kind.reach == Reach::Everywhere {
            let index = known.unwrap_or(self.habits.len());
            self.habits
                .extend(known.is_none().then(|| (fault.kind.cause.clone(), 0)));
            let strand = Strand {
                code,
                habit: Some(index),
            };
            let count = &mut self.habits[index].1;
            if *count == MOST_OF_A_HABIT {
                closed(strand);
                *count = 0;
            }
            *count += 1;
            return (strand, *count > 1);
        }
        match self.open.iter().position(|open| open.cause.code() == code) {
            Some(index) if self.open[index].cause.continues_as(&fault.kind.cause) => {
                self.open[index].reached = fault.end();
                return (code.into(), true);
            }
            Some(index) => closed(self.open.remove(index).cause.code().into()),
            None => {}
        }
        if fault.kind.reach != Reach::Alone {
            self.open.push(Open {
                cause: fault.kind.cause.clone(),
                reach: fault.kind.reach,
                reached: fault.end(),
            });
        }
        (code.into(), false)
    }

    /// Takes `count` more faults with this `cause` at a stroke, if they all continue the open finding of a habit.
    pub fn add_to_habit(&mut self, cause: &Cause, count: u64) -> Option<Strand> {
        let index = self.habit_of(cause)?;
        let so_far = &mut self.habits[index].1;
        if *so_far + count > MOST_OF_A_HABIT {
            return None;
        }
        *so_far += count;
        Some(Strand {
            code: cause.code(),
            habit: Some(index),
        })
    }

    fn habit_of(&self, cause: &Cause) -> Option<usize> {
        self.habits
            .iter()
            .position(|(habit, _)| habit.is_same_habit(cause))
    }

    pub fn end_block(&mut self, text: &[u8], closed: impl FnMut(Strand)) {
        self.advance(text, text.len(), closed);
        self.open.iter_mut().for_each(|open| open.reached = 0);
    }
}
