//! Copies a stream into a private temporary file, so that it can be read at any offset while it arrives.

use std::fs::File;
use std::io::{self, Read};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::{env, thread};

const LIMIT: u64 = 64 << 30;

pub struct Spool {
    /// It has no name, so no other user can open it and nothing stays behind after a kill.
    file: File,
    size: AtomicU64,
    ended: OnceLock<Result<(), String>>,
}

impl Spool {
    /// Starts copying in the background. The copy stops when the spool is dropped.
    pub fn start(stream: Box<dyn Read + Send>) -> io::Result<Arc<Self>> {
        let room = fs4::available_space(env::temp_dir()).unwrap_or(u64::MAX);
        Self::with_limit(stream, LIMIT.min(room / 2))
    }

    fn with_limit(mut stream: Box<dyn Read + Send>, limit: u64) -> io::Result<Arc<Self>> {
        let spool = Arc::new(Self { file: tempfile::tempfile()?, size: AtomicU64::new(0), ended: OnceLock::new() });
        let writer = Arc::clone(&spool);
        thread::spawn(move || writer.ended.set(writer.copy(&mut stream, limit).map_err(|error| error.to_string())));
        Ok(spool)
    }

    fn copy(self: &Arc<Self>, stream: &mut dyn Read, limit: u64) -> io::Result<()> {
        let mut buffer = vec![0; 1 << 17];
        while Arc::strong_count(self) > 1 {
            let count = match stream.read(&mut buffer) {
                Ok(0) => break,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                result => result?,
            };
            if self.size() + count as u64 > limit {
                return Err(io::Error::other(format!(
                    "stopped at the spool limit of {} MiB; save the input to a file, or set TMPDIR to a larger disk",
                    limit >> 20
                )));
            }
            self.append(&buffer[..count])?;
            self.size.fetch_add(count as u64, Ordering::Release);
        }
        Ok(())
    }

    #[cfg(unix)]
    fn append(&self, bytes: &[u8]) -> io::Result<()> {
        std::os::unix::fs::FileExt::write_all_at(&self.file, bytes, self.size())
    }

    #[cfg(windows)]
    fn append(&self, bytes: &[u8]) -> io::Result<()> {
        let written = std::os::windows::fs::FileExt::seek_write(&self.file, bytes, self.size())?;
        if written == bytes.len() { Ok(()) } else { Err(io::ErrorKind::WriteZero.into()) }
    }

    pub fn file(&self) -> &File {
        &self.file
    }

    pub fn size(&self) -> u64 {
        self.size.load(Ordering::Acquire)
    }

    pub fn is_arriving(&self) -> bool {
        self.ended.get().is_none()
    }

    pub fn failure(&self) -> Option<&str> {
        self.ended.get()?.as_ref().err().map(String::as_str)
    }

    /// Waits for the end of the stream.
    pub fn wait(&self) -> io::Result<()> {
        self.ended.wait().clone().map_err(io::Error::other)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_endless_stream_is_refused_at_the_limit() {
        let spool = Spool::with_limit(Box::new(io::repeat(b'y')), 1 << 20).unwrap();
        assert!(spool.wait().unwrap_err().to_string().contains("spool limit of 1 MiB"));
        assert_eq!(spool.size(), 1 << 20);
    }
}
