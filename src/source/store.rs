//! Bytes that can be read at any offset, from any thread.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::{Deref, Range};
use std::sync::Arc;

use super::{fill, shrank};

/// Bytes by position. Implement it to check or repair something that is neither a file nor a stream.
pub trait Source: Send + Sync {
    /// The size now. A file may shrink or grow while it is open.
    fn size(&self) -> u64;

    /// Reads some bytes from `offset` into `buffer`, and gives their count, which is 0 only at the end.
    fn read_some(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize>;

    /// Whether a pipe or an archive is still delivering.
    fn is_arriving(&self) -> bool {
        false
    }

    /// Why a pipe or an archive stopped early.
    fn failure(&self) -> Option<&str> {
        None
    }
}

impl Source for File {
    fn size(&self) -> u64 {
        // Seeking also measures a block device, whose metadata says 0.
        (&*self).seek(SeekFrom::End(0)).unwrap_or(0)
    }

    fn read_some(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        #[cfg(unix)]
        return std::os::unix::fs::FileExt::read_at(self, buffer, offset);
        #[cfg(windows)]
        return std::os::windows::fs::FileExt::seek_read(self, buffer, offset);
    }
}

impl Source for Vec<u8> {
    fn size(&self) -> u64 {
        self.len() as u64
    }

    fn read_some(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let mut rest = &self[offset.min(self.size()) as usize..];
        rest.read(buffer)
    }
}

/// A shared [`Source`].
#[derive(Clone)]
pub struct Store(pub(super) Arc<dyn Source>);

impl Deref for Store {
    type Target = dyn Source;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

impl Store {
    pub fn new(source: impl Source + 'static) -> Self {
        Self(Arc::new(source))
    }

    pub fn shared(source: Arc<impl Source + 'static>) -> Self {
        Self(source)
    }

    /// Whether the two share one source.
    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Fills `buffer` from `offset`, and gives the count, which is short only at the end.
    pub fn read_at(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let (count, result) = fill(&mut self.reader(offset), buffer);
        result.map(|()| count)
    }

    /// Up to `length` bytes from `offset`.
    pub fn read(&self, offset: u64, length: usize) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; length];
        let count = self.read_at(offset, &mut bytes)?;
        bytes.truncate(count);
        Ok(bytes)
    }

    /// Writes `range` to `out`. `on_progress` is told each offset that is reached, and ends the copy if it fails.
    pub fn copy(
        &self,
        range: Range<u64>,
        out: &mut impl Write,
        mut on_progress: impl FnMut(u64) -> io::Result<()>,
    ) -> io::Result<()> {
        const STEP: usize = 256 << 10;
        let length_from = |offset: u64| (range.end - offset).min(STEP as u64) as usize;
        let mut buffer = vec![0; length_from(range.start)];
        for offset in range.clone().step_by(STEP) {
            on_progress(offset)?;
            let part = &mut buffer[..length_from(offset)];
            if self.read_at(offset, part)? < part.len() {
                return Err(shrank());
            }
            out.write_all(part)?;
        }
        Ok(())
    }

    pub fn reader(&self, offset: u64) -> StoreReader {
        StoreReader {
            store: self.clone(),
            offset,
        }
    }
}

#[derive(Clone)]
pub struct StoreReader {
    store: Store,
    offset: u64,
}

impl Read for StoreReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.store.read_some(self.offset, buffer)?;
        self.offset += count as u64;
        Ok(count)
    }
}

impl Seek for StoreReader {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::Current(distance) => self.offset.checked_add_signed(distance),
            SeekFrom::End(distance) => self.store.size().checked_add_signed(distance),
        };
        self.offset = offset.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}
