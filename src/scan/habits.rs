//! The first pass that two optional repairs need, because they go by the habits of all of a file.

use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::{Scan, Turn};
use crate::diagnose::{Code, Codes, Habits, Verdict};
use crate::text::Forms;

/// `scan` again, now knowing the habits of all of its source if the repair of `codes` depends on those. A stream is
/// spooled for this.
pub fn with_all_habits<'a>(scan: Scan<'a>, codes: Codes) -> io::Result<Scan<'a>> {
    let needs_them = codes.meets(Codes::of(&[Code::LineEnding, Code::Normalization]));
    let is_live = scan.verdict.policy.is_live && scan.size.is_none();
    if !needs_them || is_live || scan.verdict.head().is_last || scan.verdict.obstacle.is_some() {
        return Ok(scan);
    }
    let store = scan.feed.into_store()?;
    let verdict = || {
        Verdict::new(Arc::clone(scan.verdict.head()), scan.verdict.policy.clone())
            .reading_on(&store)
    };
    let count = |turn: &Turn| {
        let (decoded, _) = turn.decode_with_fields();
        let unescaped = turn.verdict.format.escapes().unescape(decoded.text());
        Habits {
            endings: decoded.walk(decoded.text(), turn.verdict).count_endings(),
            forms: Forms::of(unescaped.as_deref().unwrap_or(decoded.text())),
        }
    };
    let mut habits = Habits::default();
    Scan::of_store(&store, Arc::new(verdict())).run(count, |more| {
        habits.endings.merge(more.endings);
        habits.forms.merge(more.forms);
        Ok(ControlFlow::Continue(()))
    })?;
    let again = Scan::of_store(&store, Arc::new(verdict().with_habits(habits)));
    Ok(Scan {
        compression: scan.compression,
        watcher: scan.watcher,
        ..again
    })
}
