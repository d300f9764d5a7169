//! Puts off the signals that end the program, so that a command can clear up first.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// While it lives, a signal is only noted. When it is dropped, the program dies of that signal.
pub struct Interruption(Arc<AtomicUsize>);

impl Interruption {
    pub fn watch() -> io::Result<Self> {
        let noted = Arc::new(AtomicUsize::new(0));
        #[cfg(unix)]
        for signal in [signal_hook::consts::SIGHUP]
            .iter()
            .chain(signal_hook::consts::TERM_SIGNALS)
        {
            signal_hook::flag::register_usize(*signal, Arc::clone(&noted), *signal as usize)?;
        }
        Ok(Self(noted))
    }

    /// Fails once a signal has come.
    pub fn check(&self) -> io::Result<()> {
        match self.0.load(Ordering::Relaxed) {
            0 => Ok(()),
            _ => Err(io::Error::other("interrupted")),
        }
    }
}

impl Drop for Interruption {
    fn drop(&mut self) {
        #[cfg(unix)]
        if let signal @ 1.. = self.0.load(Ordering::Relaxed) {
            let _ = signal_hook::low_level::emulate_default_handler(signal as i32);
        }
    }
}
