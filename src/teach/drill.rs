//! The endless drill. It goes round the kinds of question, and comes back to each one that was missed until that is right.

use fastrand::Rng;

use super::{Progress, Question};

/// A missed question comes back after this many others, so that its answer is no longer fresh.
const BETWEEN: u32 = 2;

pub struct Drill {
    random: Rng,
    /// How many new questions there have been, and how many since a missed one was last seen.
    new: u32,
    since_missed: u32,
    pub asked: u32,
    pub right: u32,
}

impl Drill {
    pub fn new(random: Rng) -> Self {
        Self {
            random,
            new: 0,
            since_missed: BETWEEN,
            asked: 0,
            right: 0,
        }
    }

    /// The next question, and whether it was missed before.
    pub fn next(&mut self, progress: &Progress) -> (Question, bool) {
        if let Some(missed) = progress
            .missed()
            .first()
            .filter(|_| self.since_missed >= BETWEEN)
        {
            self.since_missed = 0;
            return (missed.clone(), true);
        }
        self.since_missed += 1;
        self.new += 1;
        (Question::of_kind(self.new - 1, &mut self.random), false)
    }

    pub fn count_right(&mut self, question: &Question, progress: &mut Progress) {
        self.asked += 1;
        self.right += 1;
        progress.master(question);
    }

    pub fn count_missed(&mut self, question: &Question, progress: &mut Progress) {
        self.asked += 1;
        if progress.missed().iter().all(|missed| missed == question) {
            self.since_missed = 0;
        }
        progress.miss(question);
    }
}
