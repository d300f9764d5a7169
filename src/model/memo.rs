//! What the model has worked out before, so that it need not again. All threads share it.
//!
//! An entry is only ever what would be worked out anew, so no answer depends on what is in here.

use std::hash::{BuildHasher, Hash};
use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};

use super::Bits;
use super::format::{self, FAMILIES, Kind};

/// The kind of each character of the Basic Multilingual Plane, or 0 until it is asked for.
static KINDS: [AtomicU32; 0x1_0000] = [const { AtomicU32::new(0) }; _];
const SYMBOL: u32 = 1;
const MARK: u32 = 2;
const SMALL_LETTER: u32 = 3;
const CAPITAL: u32 = 4;

/// As [`format::kind`].
#[inline(always)]
pub fn kind(c: char) -> Kind {
    let Some(entry) = KINDS.get(c as usize) else {
        return format::kind(c);
    };
    let packed = entry.load(Ordering::Relaxed);
    match packed & 7 {
        0 => learn_kind(c, entry),
        SYMBOL => Kind::Symbol,
        MARK => Kind::Mark,
        case => Kind::Letter {
            family: FAMILIES[(packed >> 3 & 7) as usize],
            folded: char::from_u32(packed >> 8).unwrap_or(c),
            upper: case == CAPITAL,
        },
    }
}

#[cold]
fn learn_kind(c: char, entry: &AtomicU32) -> Kind {
    let kind = format::kind(c);
    let packed = match kind {
        Kind::Symbol => SYMBOL,
        Kind::Mark => MARK,
        Kind::Letter {
            family,
            folded,
            upper,
        } => {
            let case = if upper { CAPITAL } else { SMALL_LETTER };
            u32::from(folded) << 8 | (family as u32) << 3 | case
        }
    };
    entry.store(packed, Ordering::Relaxed);
    kind
}

/// Each entry has a cost in eighths of a bit under the rest of its key's hash. A new one takes an old one's place.
static COSTS: [AtomicU64; 1 << 16] = [const { AtomicU64::new(0) }; _];
const EIGHTHS: u64 = (1 << 16) - 1;

/// What `work_out` gives, which must be a cost from the model that depends on `key` alone.
pub fn remembered(key: impl Hash, work_out: impl FnOnce() -> Bits) -> Bits {
    let hash = foldhash::quality::FixedState::default().hash_one(key);
    let entry = &COSTS[hash as usize % COSTS.len()];
    let known = entry.load(Ordering::Relaxed);
    if known & !EIGHTHS == hash & !EIGHTHS {
        return (known & EIGHTHS) as Bits / 8.0;
    }
    let cost = work_out();
    let eighths = (8.0 * cost) as u64;
    if eighths <= EIGHTHS {
        entry.store(hash & !EIGHTHS | eighths, Ordering::Relaxed);
    }
    cost
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::Score;
    use crate::testing::{awkward_bytes, seeded};

    #[test]
    fn what_is_remembered_is_what_was_worked_out() {
        for c in '\0'..'\u{10100}' {
            assert_eq!([kind(c), kind(c)], [format::kind(c); 2]);
        }
        seeded(200, |random| {
            let pieces = random.usize(..900);
            let text = awkward_bytes(random, pieces);
            let cost = || Score::of(&text).least();
            assert_eq!([(); 2].map(|()| remembered(&text, cost)), [cost(); 2]);
        });
    }
}
