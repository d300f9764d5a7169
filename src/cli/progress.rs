//! The bar that a long job shows on standard error.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressStyle};

const PATIENCE: Duration = Duration::from_millis(400);

#[derive(Clone, Default)]
pub struct Progress(Arc<Mutex<Option<ProgressBar>>>);

impl Progress {
    fn bar(&self) -> MutexGuard<'_, Option<ProgressBar>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// What to tell each offset that a job on `size` bytes reaches.
    pub fn watcher(&self, size: Option<u64>) -> impl FnMut(u64) -> io::Result<()> + Send + use<> {
        let progress = self.clone();
        let started = Instant::now();
        let has_terminal = io::stderr().is_terminal();
        move |reached| {
            if has_terminal && started.elapsed() > PATIENCE {
                progress
                    .bar()
                    .get_or_insert_with(|| new_bar(size))
                    .set_position(reached);
            }
            Ok(())
        }
    }

    /// Takes the bar off the screen while `write` runs, if there is one.
    pub fn suspend<T>(&self, write: impl FnOnce() -> T) -> Option<T> {
        Some(self.bar().as_ref()?.suspend(write))
    }

    pub fn end(&self) {
        if let Some(bar) = self.bar().take() {
            bar.finish_and_clear();
        }
    }
}

fn new_bar(size: Option<u64>) -> ProgressBar {
    let template = match size {
        Some(_) => "{wide_bar} {bytes} of {total_bytes}, {eta} left",
        None => "{spinner} {bytes} read",
    };
    let style = ProgressStyle::with_template(template).unwrap_or(ProgressStyle::default_bar());
    ProgressBar::new(size.unwrap_or(u64::MAX)).with_style(style)
}
