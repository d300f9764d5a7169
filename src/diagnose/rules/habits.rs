//! A character that a text uses throughout is one finding, with a count, or none.

use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};

use crate::decode::utf8;
use crate::diagnose::cause::{Cause, Reach};
use crate::diagnose::fault::{Fault, Kind};

/// A character that is a fault this often in one block is a habit.
const HABIT: usize = 10;

#[derive(Default)]
struct Uses {
    all: usize,
    /// Counted only for the controls of ASCII.
    within_words: usize,
    /// The kind that its faults last had, and the same as a habit.
    kinds: Option<(Arc<Kind>, Arc<Kind>)>,
}

impl Uses {
    fn as_habit(&mut self, kind: &Arc<Kind>) -> &Arc<Kind> {
        self.kinds.take_if(|(known, _)| known != kind);
        let both = || {
            let habit = Kind {
                reach: Reach::Everywhere,
                ..Kind::clone(kind)
            };
            (Arc::clone(kind), Arc::new(habit))
        };
        &self.kinds.get_or_insert_with(both).1
    }
}

fn character(fault: &Fault) -> Option<char> {
    match fault.kind.cause {
        Cause::Invisible(c) | Cause::Separator(c) => Some(c),
        _ => None,
    }
}

fn is_within_a_word(text: &[u8], fault: &Fault) -> bool {
    let before = utf8::char_before(text, fault.start());
    let after = utf8::char_at(text, fault.end());
    before.is_some_and(char::is_lowercase) && after.is_some_and(char::is_lowercase)
}

/// `is_data` says that the text is a table or JSON, whose fields have no markup.
pub fn settle(faults: &mut Vec<Fault>, text: &[u8], is_data: bool) {
    let mut uses: HashMap<char, Uses> = HashMap::new();
    for run in faults.chunk_by(|a, b| character(a) == character(b)) {
        let Some(c) = character(&run[0]) else {
            continue;
        };
        let uses = uses.entry(c).or_default();
        for fault in run {
            uses.all += fault.range().len() / c.len_utf8();
            uses.within_words += usize::from(c.is_ascii() && is_within_a_word(text, fault));
        }
    }
    uses.retain(|_, uses| uses.all >= HABIT);
    for run in faults.chunk_by_mut(|a, b| Arc::ptr_eq(&a.kind, &b.kind)) {
        if let Some(uses) = character(&run[0]).and_then(|c| uses.get_mut(&c)) {
            let habit = uses.as_habit(&run[0].kind);
            run.iter_mut()
                .for_each(|fault| fault.kind = Arc::clone(habit));
        }
    }
    // Within words a control stands for a lost hyphen or ligature. Between them it is some program's markup.
    uses.retain(|&c, uses| {
        !is_data && c.is_ascii() && c != '\0' && 8 * uses.within_words < uses.all
    });
    if !uses.is_empty() {
        faults.retain(|fault| character(fault).is_none_or(|c| !uses.contains_key(&c)));
    }
}
