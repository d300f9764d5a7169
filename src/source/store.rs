//! Bytes that can be read at any offset, from any thread.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::sync::Arc;

use super::fill;
use super::spool::Spool;

#[derive(Clone)]
pub enum Store {
    File(Arc<File>),
    Memory(Arc<[u8]>),
    Spool(Arc<Spool>),
}

impl Store {
    /// A store of all that `stream` gives.
    pub fn spool(stream: &mut dyn Read) -> io::Result<Self> {
        Spool::whole(stream).map(Self::Spool)
    }

    /// The size now. A file may shrink or grow while it is open.
    pub fn size(&self) -> u64 {
        match self {
            // Seeking also measures a block device, whose metadata says 0.
            Self::File(file) => (&**file).seek(SeekFrom::End(0)).unwrap_or(0),
            Self::Memory(bytes) => bytes.len() as u64,
            Self::Spool(spool) => spool.size(),
        }
    }

    /// Whether a pipe or an archive is still delivering.
    pub fn is_arriving(&self) -> bool {
        matches!(self, Self::Spool(spool) if spool.is_arriving())
    }

    /// Why a pipe or an archive stopped early.
    pub fn failure(&self) -> Option<&str> {
        if let Self::Spool(spool) = self {
            spool.failure()
        } else {
            None
        }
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

    pub fn copy_to(&self, range: std::ops::Range<u64>, out: &mut File) -> io::Result<()> {
        let length = range.end - range.start;
        let capacity = length.min(256 << 10) as usize;
        let copied = io::copy(
            &mut io::BufReader::with_capacity(capacity, self.reader(range.start).take(length)),
            out,
        );
        if copied? == length {
            Ok(())
        } else {
            Err(super::shrank())
        }
    }

    pub fn reader(&self, offset: u64) -> StoreReader {
        StoreReader {
            store: self.clone(),
            offset,
        }
    }
}

pub struct StoreReader {
    store: Store,
    offset: u64,
}

impl Read for StoreReader {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = match &self.store {
            Store::File(file) => read_at(file, buffer, self.offset)?,
            Store::Spool(spool) => read_at(spool.file(), buffer, self.offset)?,
            Store::Memory(bytes) => {
                (&bytes[self.offset.min(bytes.len() as u64) as usize..]).read(buffer)?
            }
        };
        self.offset += count as u64;
        Ok(count)
    }
}

fn read_at(file: &File, buffer: &mut [u8], offset: u64) -> io::Result<usize> {
    #[cfg(unix)]
    return std::os::unix::fs::FileExt::read_at(file, buffer, offset);
    #[cfg(windows)]
    return std::os::windows::fs::FileExt::seek_read(file, buffer, offset);
}
