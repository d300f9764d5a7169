//! What two texts have in common, piece by piece.

use std::ops::Range;

use similar::DiffTag;
use similar::algorithms::{Capture, Compact, Replace, myers};

/// The steps from the pieces `old` to the pieces `new`, each with its range of both.
pub fn align(old: &[String], new: &[String]) -> Vec<(DiffTag, Range<usize>, Range<usize>)> {
    // The library's shortcuts compile all its algorithms into the caller, which is a quarter of our build.
    let mut steps = Compact::new(Replace::new(Capture::new()), old, new);
    let Ok(()) = myers::diff_deadline_raw(&mut steps, old, 0..old.len(), new, 0..new.len(), None);
    let steps = steps.into_inner().into_inner().into_ops();
    steps.iter().map(|step| step.as_tag_tuple()).collect()
}
