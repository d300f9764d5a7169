//! Opens a file, standard input or given bytes, as a store where it can and as a stream where it must.

use std::fs::{self, File};
use std::io::{self, Read, Seek};
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use super::decompress::{Compression, LONGEST_MAGIC, Unpacking};
use super::spool::{Recording, Spool};
use super::{Source, Store};

/// What to read: a file, a stream, some bytes, or any other [`Source`].
pub struct Input<'a> {
    pub(crate) body: Body<'a>,
    /// The file's name, which may tell its format.
    pub(crate) path: Option<PathBuf>,
    /// It is CSV that was made of a table.
    pub(crate) table: Option<Table>,
    /// For a stream, this is known after its first read.
    compression: Arc<OnceLock<Compression>>,
}

/// A table whose dialect needs no guessing, since it was written here: commas, and doubled quotes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Table {
    /// Its first record names its columns.
    Headed,
    /// It may have a title, or no header.
    Sheet,
}

pub enum Body<'a> {
    Store(Store),
    Stream(Box<dyn Read + Send + 'a>),
}

impl<'a> Input<'a> {
    fn new(body: Body<'a>) -> Self {
        Self {
            body,
            path: None,
            table: None,
            compression: Arc::default(),
        }
    }

    /// A stream, which is read once.
    pub fn from_reader(reader: impl Read + Send + 'a) -> Self {
        Self::new(Body::Stream(Box::new(reader)))
    }

    /// Gives it a name, whose extension may tell its format.
    pub fn named(self, path: impl Into<PathBuf>) -> Self {
        Self {
            path: Some(path.into()),
            ..self
        }
    }

    pub(crate) fn of_table(self, table: Table) -> Self {
        Self {
            table: Some(table),
            ..self
        }
    }

    /// Up to `length` bytes from its start, which are still there to read afterwards. So is an error.
    pub(crate) fn peek(&mut self, length: usize) -> io::Result<Vec<u8>> {
        let stream = match &mut self.body {
            Body::Store(store) => return store.read(0, length),
            Body::Stream(stream) => stream,
        };
        let mut recording = Recording::new(std::mem::replace(stream, Box::new(io::empty())));
        let mut start = Vec::new();
        recording
            .by_ref()
            .take(length as u64)
            .read_to_end(&mut start)?;
        *stream = recording.rewind();
        Ok(start)
    }

    /// A handle that tells the archive format once reading has begun.
    pub(crate) fn compression(&self) -> Arc<OnceLock<Compression>> {
        Arc::clone(&self.compression)
    }
}

impl Input<'static> {
    /// Bytes in memory.
    pub fn from_bytes(bytes: impl Into<Vec<u8>>) -> Self {
        Self::from_source(bytes.into())
    }

    /// Anything that can be read by position.
    pub fn from_source(source: impl Source + 'static) -> Self {
        Self::from_store(Store::new(source))
    }

    pub(crate) fn from_store(store: Store) -> Self {
        Self::new(Body::Store(store))
    }

    /// The file, device or FIFO at `path`.
    pub fn open(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        if metadata.is_dir() {
            return Err(io::Error::new(
                io::ErrorKind::IsADirectory,
                "is a folder; `mojiscope check` walks folders",
            ));
        }
        if is_fifo(&metadata) {
            return Ok(Self::from_reader(Fifo {
                path: path.into(),
                file: None,
            })
            .named(path));
        }
        Ok(Self::from_file(File::open(path)?).named(path))
    }

    /// A regular file that is read once. Most of a folder's are small, and one read is all that they take.
    pub(crate) fn snapshot(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut start = [0; 16 << 10];
        let length = file.read(&mut start)?;
        // A file system may give less than it has, but then it gives whole pages.
        if length % 4096 != 0 {
            return Ok(Self::from_bytes(&start[..length]).named(path));
        }
        file.rewind()?;
        Ok(Self::from_file(file).named(path))
    }

    /// Standard input.
    pub fn stdin() -> io::Result<Self> {
        #[cfg(unix)]
        let file = File::from(std::os::fd::AsFd::as_fd(&io::stdin()).try_clone_to_owned()?);
        #[cfg(windows)]
        let file = File::from(
            std::os::windows::io::AsHandle::as_handle(&io::stdin()).try_clone_to_owned()?,
        );
        let unread = file.metadata().is_ok_and(|metadata| metadata.is_file())
            && (&file).stream_position()? == 0;
        // A larger pipe lets its writer and this program each work for longer without waking the other.
        #[cfg(target_os = "linux")]
        let _ = rustix::pipe::fcntl_setpipe_size(&file, 1 << 20);
        Ok(if unread {
            Self::from_file(file)
        } else {
            Self::from_reader(file)
        })
    }

    fn from_file(mut file: File) -> Self {
        // Devices and the files of /proc have no size, yet have contents.
        match file.seek(io::SeekFrom::End(0)) {
            Ok(1..) => Self::from_store(Store::new(file)),
            _ => Self::from_reader(file),
        }
    }

    /// Reads the contents instead, if this is a gzip, zstd, xz or bzip2 archive.
    pub fn unpacked(self) -> io::Result<Self> {
        let stream: Box<dyn Read + Send> = match self.body {
            Body::Store(ref store) if Compression::of(&store.read(0, LONGEST_MAGIC)?).is_none() => {
                return Ok(self);
            }
            Body::Store(store) => Box::new(store.reader(0)),
            Body::Stream(stream) => stream,
        };
        let body = Body::Stream(Box::new(Unpacking::new(
            stream,
            Arc::clone(&self.compression),
        )));
        Ok(Self { body, ..self })
    }

    pub(crate) fn size(&self) -> Option<u64> {
        if let Body::Store(store) = &self.body {
            Some(store.size())
        } else {
            None
        }
    }

    /// A store that can be read at once; a stream goes on arriving into it.
    pub(crate) fn into_store(self) -> io::Result<Store> {
        match self.body {
            Body::Store(store) => Ok(store),
            Body::Stream(stream) => Spool::start(stream),
        }
    }

    /// A store that holds all of the input.
    pub(crate) fn into_whole_store(self) -> io::Result<Store> {
        match self.body {
            Body::Store(store) => Ok(store),
            Body::Stream(mut stream) => Spool::whole(&mut stream),
        }
    }
}

fn is_fifo(metadata: &fs::Metadata) -> bool {
    #[cfg(unix)]
    return std::os::unix::fs::FileTypeExt::is_fifo(&metadata.file_type());
    #[cfg(not(unix))]
    return !metadata.is_file();
}

/// Opening a FIFO waits for its writer, so that is left to the first read, which may be in the background.
struct Fifo {
    path: PathBuf,
    file: Option<File>,
}

impl Read for Fifo {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match &mut self.file {
            Some(file) => file.read(buffer),
            None => self.file.insert(File::open(&self.path)?).read(buffer),
        }
    }
}
