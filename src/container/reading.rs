//! What it takes to read through the formats' libraries, which borrow their input and may panic on a corrupt one.

use std::cell::Cell;
use std::io::{self, BufWriter, Read, Write};
use std::panic::{self, AssertUnwindSafe};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;

use super::limits::Refusal;

const CHUNK: usize = 256 << 10;

thread_local!(static IS_GUARDED: Cell<bool> = const { Cell::new(false) });

/// Whether a panic on this thread will become an error, so that a panic hook can keep quiet about it.
pub fn is_guarded() -> bool {
    IS_GUARDED.get()
}

pub fn guarded<T>(work: impl FnOnce() -> io::Result<T>) -> io::Result<T> {
    let was_guarded = IS_GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_GUARDED.set(was_guarded);
    result.unwrap_or_else(|_| Err(io::Error::other("its structure contradicts itself")))
}

/// A library's `error`, as the failure of the container, which is `what`.
pub fn failure(what: &str, error: io::Error) -> io::Error {
    if error.get_ref().is_some_and(|inner| inner.is::<Refusal>()) || error.raw_os_error().is_some()
    {
        return error;
    }
    io::Error::other(format!("the {what} is corrupt or cannot be read: {error}"))
}

/// What `write` writes on a thread of its own, as a stream. Dropping that stops the writing.
pub fn stream_of(
    what: &'static str,
    write: impl FnOnce(&mut dyn Write) -> io::Result<()> + Send + 'static,
) -> impl Read + Send {
    let (sender, chunks) = mpsc::sync_channel(4);
    let start = move || {
        thread::spawn(move || {
            let mut out = BufWriter::with_capacity(CHUNK, Sending(sender.clone()));
            let result = guarded(|| write(&mut out));
            // What was read before a failure is passed on first.
            if let Err(error) = out.flush().and(result) {
                let _ = sender.send(Err(failure(what, error)));
            }
        });
    };
    Receiving {
        start: Some(start),
        chunks,
        current: io::Cursor::default(),
    }
}

struct Sending(SyncSender<io::Result<Vec<u8>>>);

impl Write for Sending {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let chunk = &bytes[..bytes.len().min(CHUNK)];
        self.0
            .send(Ok(chunk.into()))
            .map_err(|_| io::Error::other("nobody reads it"))?;
        Ok(chunk.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

struct Receiving<F> {
    /// The work begins with the first read, since a member may be opened long before its turn.
    start: Option<F>,
    chunks: Receiver<io::Result<Vec<u8>>>,
    current: io::Cursor<Vec<u8>>,
}

impl<F: FnOnce()> Read for Receiving<F> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if let Some(start) = self.start.take() {
            start();
        }
        while self.current.position() == self.current.get_ref().len() as u64 {
            let Ok(chunk) = self.chunks.recv() else {
                return Ok(0);
            };
            self.current = io::Cursor::new(chunk?);
        }
        self.current.read(buffer)
    }
}
