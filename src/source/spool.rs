//! Copies a stream into a private temporary file, so that it can be read at any offset while it arrives.

use std::fs::File;
use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::{env, thread};

use super::{Source, Store};

const LIMIT: u64 = 64 << 30;

pub struct Spool {
    /// It has no name, so no other user can open it and nothing stays behind after a kill.
    file: File,
    limit: u64,
    size: AtomicU64,
    ended: OnceLock<Result<(), String>>,
}

impl Spool {
    pub fn new() -> io::Result<Arc<Self>> {
        let limit = LIMIT.min(fs4::available_space(env::temp_dir()).unwrap_or(u64::MAX) / 2);
        Ok(Arc::new(Self {
            file: tempfile::tempfile()?,
            limit,
            size: AtomicU64::new(0),
            ended: OnceLock::new(),
        }))
    }

    /// Starts copying in the background. The copy stops when the spool is dropped.
    pub fn start(mut stream: Box<dyn Read + Send>) -> io::Result<Store> {
        let spool = Self::new()?;
        let writer = Arc::clone(&spool);
        thread::spawn(move || {
            let result = writer.copy(&mut stream, || Arc::strong_count(&writer) > 1);
            writer.ended.set(result.map_err(|error| error.to_string()))
        });
        Ok(Store(spool))
    }

    /// Copies all of `stream` before it returns.
    pub fn whole(stream: &mut dyn Read) -> io::Result<Store> {
        let spool = Self::new()?;
        spool.copy(stream, || true)?;
        spool.ended.get_or_init(|| Ok(()));
        Ok(Store(spool))
    }

    fn copy(&self, stream: &mut dyn Read, is_wanted: impl Fn() -> bool) -> io::Result<()> {
        let mut buffer = vec![0; 1 << 17];
        while is_wanted() {
            let count = match stream.read(&mut buffer) {
                Ok(0) => break,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                result => result?,
            };
            self.keep(&buffer[..count])?;
        }
        Ok(())
    }

    /// Adds `bytes` at its end.
    pub fn keep(&self, bytes: &[u8]) -> io::Result<()> {
        if self.size() + bytes.len() as u64 > self.limit {
            return Err(io::Error::other(format!(
                "stopped at the spool limit of {} MiB; save the input to a file, or set TMPDIR to a larger disk",
                self.limit >> 20
            )));
        }
        self.append(bytes)?;
        self.size.fetch_add(bytes.len() as u64, Ordering::Release);
        Ok(())
    }

    #[cfg(unix)]
    fn append(&self, bytes: &[u8]) -> io::Result<()> {
        std::os::unix::fs::FileExt::write_all_at(&self.file, bytes, self.size())
    }

    #[cfg(windows)]
    fn append(&self, bytes: &[u8]) -> io::Result<()> {
        let written = std::os::windows::fs::FileExt::seek_write(&self.file, bytes, self.size())?;
        if written == bytes.len() {
            Ok(())
        } else {
            Err(io::ErrorKind::WriteZero.into())
        }
    }
}

/// A stream that is read ahead in, and then from the same place again.
pub struct Recording<R> {
    stream: R,
    /// The first of what was read, and the rest.
    start: Vec<u8>,
    spool: Option<Arc<Spool>>,
    failure: Option<io::Error>,
}

impl<R: Read + Send> Recording<R> {
    const IN_MEMORY: usize = 2 << 20;

    pub fn new(stream: R) -> Self {
        Self {
            stream,
            start: Vec::new(),
            spool: None,
            failure: None,
        }
    }

    fn record(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.stream.read(buffer)?;
        match &self.spool {
            None if self.start.len() < Self::IN_MEMORY => {
                self.start.extend_from_slice(&buffer[..count])
            }
            None => self.spool.insert(Spool::new()?).keep(&buffer[..count])?,
            Some(spool) => spool.keep(&buffer[..count])?,
        }
        Ok(count)
    }

    /// The stream as it stood, with any error that was met in its place.
    pub fn rewind<'a>(self) -> Box<dyn Read + Send + 'a>
    where
        R: 'a,
    {
        let spooled = self
            .spool
            .map_or_else(|| Store::new(Vec::new()), |spool| Store(spool));
        let recorded = io::Cursor::new(self.start).chain(spooled.reader(0));
        match self.failure {
            None => Box::new(recorded.chain(self.stream)),
            failure => Box::new(recorded.chain(Failed(failure))),
        }
    }
}

impl<R: Read + Send> Read for Recording<R> {
    /// An error reads as the end, and is kept.
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.failure.is_some() {
            return Ok(0);
        }
        match self.record(buffer) {
            Err(error) if error.kind() != io::ErrorKind::Interrupted => {
                self.failure = Some(error);
                Ok(0)
            }
            result => result,
        }
    }
}

struct Failed(Option<io::Error>);

impl Read for Failed {
    fn read(&mut self, _: &mut [u8]) -> io::Result<usize> {
        self.0.take().map_or(Ok(0), Err)
    }
}

impl Source for Spool {
    fn read_some(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.file.read_some(offset, buffer)
    }

    fn size(&self) -> u64 {
        self.size.load(Ordering::Acquire)
    }

    fn is_arriving(&self) -> bool {
        self.ended.get().is_none()
    }

    fn failure(&self) -> Option<&str> {
        self.ended.get()?.as_ref().err().map(String::as_str)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_stream_is_refused_at_the_limit() {
        let spool = Spool {
            limit: 1 << 20,
            ..Arc::into_inner(Spool::new().unwrap()).unwrap()
        };
        assert!(
            spool
                .copy(&mut io::repeat(b'y'), || true)
                .unwrap_err()
                .to_string()
                .contains("spool limit of 1 MiB")
        );
        assert_eq!(spool.size(), 1 << 20);
    }
}
