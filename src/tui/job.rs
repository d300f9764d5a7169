//! Work on another thread, which reports its progress and stops when it is dropped.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

#[derive(Default)]
pub struct Progress {
    reached: AtomicU64,
    is_cancelled: AtomicBool,
}

impl Progress {
    /// Notes the offset reached. An error means that the work is no longer wanted.
    pub fn reach(&self, offset: u64) -> io::Result<()> {
        self.reached.store(offset, Ordering::Relaxed);
        if self.is_cancelled.load(Ordering::Relaxed) {
            Err(io::Error::other("cancelled"))
        } else {
            Ok(())
        }
    }
}

pub struct Job<T> {
    progress: Arc<Progress>,
    thread: Option<JoinHandle<io::Result<T>>>,
}

impl<T: Send + 'static> Job<T> {
    pub fn start(work: impl FnOnce(&Arc<Progress>) -> io::Result<T> + Send + 'static) -> Self {
        let progress = Arc::new(Progress::default());
        let shared = Arc::clone(&progress);
        Self {
            progress,
            thread: Some(thread::spawn(move || work(&shared))),
        }
    }

    pub fn has_ended(&self) -> bool {
        self.thread.as_ref().is_none_or(JoinHandle::is_finished)
    }

    /// The result, once, when there is one.
    pub fn poll(&mut self) -> Option<io::Result<T>> {
        Some(
            self.thread
                .take_if(|thread| thread.is_finished())?
                .join()
                .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
        )
    }

    /// As [`Self::poll`], after a moment's wait, so that quick work shows in the same frame as its key.
    pub fn poll_soon(&mut self) -> Option<io::Result<T>> {
        self.wait(Duration::from_millis(2))
    }

    pub fn wait(&mut self, patience: Duration) -> Option<io::Result<T>> {
        let started = Instant::now();
        while !self.has_ended() && started.elapsed() < patience {
            thread::sleep(Duration::from_micros(50));
        }
        self.poll()
    }

    /// Asks the work to stop. Its result tells whether it did.
    pub fn cancel(&self) {
        self.progress.is_cancelled.store(true, Ordering::Relaxed);
    }

    /// How far through `size` bytes it is.
    pub fn percent(&self, size: u64) -> u64 {
        percent(self.progress.reached.load(Ordering::Relaxed), size)
    }
}

/// Lowers the priority of this thread and of those that it starts. Only Linux has a priority for each thread.
pub fn give_way_to_keys() {
    #[cfg(target_os = "linux")]
    let _ = rustix::process::nice(19);
}

pub fn percent(part: u64, whole: u64) -> u64 {
    (100 * u128::from(part) / u128::from(whole.max(1))).min(100) as u64
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.progress.is_cancelled.store(true, Ordering::Relaxed);
    }
}
