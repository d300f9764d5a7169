//! Work on several threads, with results taken in order and a bound on how many wait.

use std::collections::BTreeMap;
use std::io;
use std::ops::ControlFlow;
use std::sync::{Condvar, Mutex, MutexGuard, PoisonError};
use std::thread;

/// A sink's answer: go on, stop, or fail.
pub type Flow = io::Result<ControlFlow<()>>;

struct Queue<T> {
    ready: BTreeMap<u64, T>,
    /// The turn whose result the sink takes next.
    due: u64,
    outcome: Option<io::Result<()>>,
    sleepers: usize,
}

struct Shared<T> {
    queue: Mutex<Queue<T>>,
    progress: Condvar,
}

impl<T> Shared<T> {
    fn lock(&self) -> MutexGuard<'_, Queue<T>> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Wakes the other workers if this one panics, so that the panic is reported rather than waited for.
struct StopOnPanic<'a, T>(&'a Shared<T>);

impl<T> Drop for StopOnPanic<'_, T> {
    fn drop(&mut self) {
        if thread::panicking() {
            self.0.lock().outcome = Some(Ok(()));
            self.0.progress.notify_all();
        }
    }
}

/// Calls `next` on each thread, with that thread's own state, until it gives `None`. It numbers its results from 0
/// with no gaps, and `sink` gets them in that order. No worker goes on while `backlog()` results are waiting.
///
/// There is no thread for the sink: whichever worker finishes the result that is due runs it, which saves a wake-up.
pub fn in_order<S: Default, T: Send>(
    threads: usize,
    backlog: impl Fn() -> usize + Sync,
    next: impl Fn(&mut S) -> Option<(u64, T)> + Sync,
    sink: impl FnMut(T) -> Flow + Send,
) -> io::Result<()> {
    let shared = Shared {
        queue: Mutex::new(Queue {
            ready: BTreeMap::new(),
            due: 0,
            outcome: None,
            sleepers: 0,
        }),
        progress: Condvar::new(),
    };
    let sink = Mutex::new(sink);
    let worker = || {
        let mut state = S::default();
        let _guard = StopOnPanic(&shared);
        while let Some((turn, result)) = next(&mut state) {
            let mut queue = shared.lock();
            queue.ready.insert(turn, result);
            while queue.outcome.is_none() {
                let due = queue.due;
                let Some(result) = queue.ready.remove(&due) else {
                    break;
                };
                drop(queue);
                let flow = sink.lock().unwrap_or_else(PoisonError::into_inner)(result);
                queue = shared.lock();
                queue.due += 1;
                if !matches!(flow, Ok(ControlFlow::Continue(()))) {
                    queue.outcome = Some(flow.map(drop));
                }
                if queue.sleepers > 0 {
                    shared.progress.notify_all();
                }
            }
            while queue.outcome.is_none() && queue.ready.len() >= backlog() {
                queue.sleepers += 1;
                queue = shared
                    .progress
                    .wait(queue)
                    .unwrap_or_else(PoisonError::into_inner);
                queue.sleepers -= 1;
            }
            if queue.outcome.is_some() {
                break;
            }
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads {
            // With fewer threads than asked for, the work is only slower.
            let _ = thread::Builder::new().spawn_scoped(scope, worker);
        }
        worker();
    });
    shared.lock().outcome.take().unwrap_or(Ok(()))
}
