//! Work on many small files side by side, with the results taken in order.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result};

use super::options::InputOptions;
use super::origin::Origin;
use crate::container::Contents;
use crate::scan;

const SMALL_FILE: u64 = 128 << 10;
/// Files are taken up to so many at a time, so that threads seldom wait for each other; and of about so many bytes,
/// since each batch waits in memory for its turn.
const MOST_IN_A_BATCH: u64 = 12;
const BATCH_BYTES: u64 = 192 << 10;

pub type Origins<'a> = &'a mut (dyn Iterator<Item = Result<Origin>> + Send);

/// An origin, with its contents if it is small.
pub type Opened = (Origin, Option<Contents>);

/// Calls `prepare` on each of `origins` on all threads, and `finish` on what that gives in order, until it breaks or fails.
pub fn side_by_side<T: Send>(
    origins: Origins,
    reading: &InputOptions,
    prepare: impl Fn(Result<Opened>) -> T + Sync,
    mut finish: impl FnMut(T) -> Result<ControlFlow<()>> + Send,
) -> Result<ControlFlow<()>> {
    let is_one = origins.size_hint().1 == Some(1);
    let threads = if is_one {
        1
    } else {
        reading.threads.unwrap_or_else(scan::all_cores)
    };
    let batches = Mutex::new((0.., origins));
    let next = |last: &mut Option<Batch>| {
        let count = last.map_or(1, Batch::count_of_next);
        let mut batches = batches.lock().unwrap_or_else(PoisonError::into_inner);
        let origins: Vec<_> = (&mut batches.1).take(count as usize).collect();
        if origins.is_empty() {
            return None;
        }
        let turn = batches.0.next()?;
        drop(batches);
        let batch = last.insert(Batch { count, bytes: 0 });
        let prepare = |origin: Result<Origin>| {
            prepare(origin.and_then(|origin| batch.open(origin, reading.raw)))
        };
        Some((turn, origins.into_iter().map(prepare).collect()))
    };
    let mut ending = Ok(ControlFlow::Continue(()));
    let finish_batch = |batch: Vec<T>| {
        for prepared in batch {
            ending = finish(prepared);
            if !matches!(ending, Ok(ControlFlow::Continue(()))) {
                return Ok(ControlFlow::Break(()));
            }
        }
        Ok(ControlFlow::Continue(()))
    };
    scan::in_order(threads, || 2 * threads, next, finish_batch)?;
    ending
}

#[derive(Clone, Copy)]
struct Batch {
    count: u64,
    bytes: u64,
}

impl Batch {
    /// The next files are likely to be of the size that these were.
    fn count_of_next(self) -> u64 {
        (BATCH_BYTES * self.count / self.bytes.max(1)).clamp(1, MOST_IN_A_BATCH)
    }

    fn open(&mut self, origin: Origin, is_raw: bool) -> Result<Opened> {
        if !origin.is_walked() && !origin.path().is_some_and(Path::is_file) {
            return Ok((origin, None));
        }
        let input = origin.input(is_raw).with_context(|| origin.name())?;
        let Some(size @ ..=SMALL_FILE) = input.size() else {
            return Ok((origin, None));
        };
        self.bytes += size;
        let contents = origin
            .look_into(input, is_raw)
            .with_context(|| origin.name())?;
        let is_a_stream = matches!(&contents, Contents::Single(input) if input.size().is_none());
        Ok((origin, (!is_a_stream).then_some(contents)))
    }
}
