//! Searches from the cursor, on a worker: for a query, going round the ends, or for the next non-ASCII character.

use std::ops::Range;
use std::sync::Arc;

use crate::diagnose::Decoded;
use crate::scan::search::Query;
use crate::scan::{BLOCK, Direction, Reader, block_at};
use crate::text::first_non_ascii;
use crate::tui::job::Job;

/// The job gives the offsets of the hit. For a non-ASCII character the range is empty.
pub fn start(
    reader: &Reader,
    query: Option<Query>,
    from: u64,
    direction: Direction,
) -> Job<Option<Range<u64>>> {
    let store = reader.pages.store().clone();
    let size = reader.size();
    let last = reader.last_block();
    let verdict = Arc::clone(&reader.thorough);
    let here = reader
        .block_holding(from.min(size.saturating_sub(1)))
        .number
        .min(last);
    let is_forward = direction == Direction::Forward;
    Job::start(move |progress| {
        let decode = |number: u64| {
            block_at(&store, size, number, &verdict).map(|block| Decoded::new(&block, &verdict))
        };
        let steps = match (&query, is_forward) {
            (Some(_), _) => last + 1,
            (None, true) => last - here,
            (None, false) => here,
        };
        let mut neighbour: Option<Decoded> = None;
        for step in 0..=steps {
            progress.reach(step * BLOCK as u64)?;
            let decoded = decode(if is_forward {
                (here + step) % (last + 1)
            } else {
                (here + last + 1 - step % (last + 1)) % (last + 1)
            })?;
            let counts = |offset: u64| step > 0 || (offset >= from) == is_forward;
            let found = match &query {
                Some(query) => {
                    let pair = neighbour.as_ref().map(|neighbour| {
                        if is_forward {
                            (neighbour, &decoded)
                        } else {
                            (&decoded, neighbour)
                        }
                    });
                    let across = pair
                        .filter(|(left, right)| left.block.end() == right.block.offset)
                        .and_then(|(left, right)| query.across(left, right));
                    let mut hits = query
                        .hits(&decoded, query.matches(&decoded, None))
                        .filter(|hit| counts(hit.offsets.start));
                    across
                        .or_else(|| if is_forward { hits.next() } else { hits.last() })
                        .map(|hit| hit.offsets)
                }
                None => non_ascii(&decoded, (step == 0).then_some(from), is_forward)
                    .map(|offset| offset..offset),
            };
            if found.is_some() {
                return Ok(found);
            }
            neighbour = Some(decoded);
        }
        Ok(None)
    })
}

fn non_ascii(decoded: &Decoded, from: Option<u64>, is_forward: bool) -> Option<u64> {
    let text = decoded.text();
    let from = from.map(|offset| decoded.place_of(offset));
    let at = match is_forward {
        _ if decoded.sweep.is_ascii => None,
        true => {
            first_non_ascii(&text[from.unwrap_or(0)..]).map(|distance| from.unwrap_or(0) + distance)
        }
        false => text[..from.unwrap_or(text.len())]
            .iter()
            .rposition(|byte| !byte.is_ascii())
            .map(|at| crate::decode::utf8::start_of(text, at)),
    };
    at.map(|at| decoded.cursor().offset(at))
}
