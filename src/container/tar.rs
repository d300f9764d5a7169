//! tar archives. A compressed one is streamed: once for its list, and once more for the members that are opened.

use std::io::{self, Read};
use std::sync::mpsc;
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use super::reading::guarded;
use super::{Entries, Entry, Opener};
use crate::source::{Body, Input, Store};

/// How many streams wait, partway through an archive, for a later member.
const MOST_PARKED: usize = 4;

type Stream = Box<dyn Read + Send>;
type Found<'a> = &'a mut dyn FnMut(io::Result<Entry>) -> bool;

/// The library's list borrows its archive, so it is walked on a thread of its own.
fn listed_by(list: impl FnOnce(Found) -> io::Result<()> + Send + 'static) -> Entries {
    let (sender, entries) = mpsc::sync_channel(256);
    thread::spawn(move || {
        if let Err(error) = guarded(|| list(&mut |entry| sender.send(entry).is_ok())) {
            let _ = sender.send(Err(error));
        }
    });
    Box::new(entries.into_iter())
}

/// `opener` is given where a member starts, and its size.
fn list<R: Read>(
    entries: tar::Entries<R>,
    opener: impl Fn(u64, u64) -> Opener,
    found: Found,
) -> io::Result<()> {
    for entry in entries {
        let entry = entry?;
        let open: Opener = match entry.header().entry_type() {
            tar::EntryType::Regular | tar::EntryType::Continuous => {
                opener(entry.raw_file_position(), entry.size())
            }
            tar::EntryType::GNUSparse => Arc::new(|| {
                Err(io::Error::other(
                    "a sparse member cannot be read in place; unpack it first",
                ))
            }),
            _ => continue,
        };
        if !found(Ok(Entry {
            name: entry.path_bytes().into(),
            size: Some(entry.size()),
            open,
        })) {
            break;
        }
    }
    Ok(())
}

fn cut_short() -> io::Error {
    io::Error::other("the tar archive is cut short within this member")
}

pub fn entries_of_store(store: Store) -> Entries {
    listed_by(move |found| {
        let opener = |start: u64, length: u64| -> Opener {
            let store = store.clone();
            Arc::new(move || match start.checked_add(length) {
                Some(end) if end <= store.size() => Ok(Input::from_source(Slice {
                    store: store.clone(),
                    start,
                    length,
                })),
                _ => Err(cut_short()),
            })
        };
        list(
            tar::Archive::new(store.reader(0)).entries_with_seek()?,
            opener,
            found,
        )
    })
}

pub fn entries_of_stream(stream: Stream, reopen: Opener) -> Entries {
    let streams = Arc::new(Streams {
        reopen,
        parked: Mutex::default(),
    });
    listed_by(move |found| {
        let opener = |start: u64, length: u64| -> Opener {
            let streams = Arc::clone(&streams);
            Arc::new(move || {
                Ok(Input::from_reader(Reading {
                    streams: Arc::clone(&streams),
                    stream: None,
                    at: start,
                    end: start.saturating_add(length),
                }))
            })
        };
        let mut archive = tar::Archive::new(io::BufReader::with_capacity(1 << 16, stream));
        list(archive.entries()?, opener, found)?;
        // The compression's checksum comes after the archive's end.
        io::copy(&mut archive.into_inner().take(1 << 20), &mut io::sink()).map(drop)
    })
}

/// Members are mostly read in order, so each takes up a stream where an earlier one left it.
struct Streams {
    reopen: Opener,
    parked: Mutex<Vec<(u64, Stream)>>,
}

impl Streams {
    fn at(&self, offset: u64) -> io::Result<Stream> {
        let mut parked = self.parked.lock().unwrap_or_else(PoisonError::into_inner);
        let nearest = parked
            .iter()
            .rposition(|(at, _)| *at <= offset)
            .map(|index| parked.remove(index));
        drop(parked);
        let (at, mut stream) = match nearest {
            Some(nearest) => nearest,
            None => match (self.reopen)()?.body {
                Body::Stream(stream) => (0, stream),
                Body::Store(store) => (0, Box::new(store.reader(0)) as Stream),
            },
        };
        io::copy(&mut stream.by_ref().take(offset - at), &mut io::sink())?;
        Ok(stream)
    }

    fn park(&self, offset: u64, stream: Stream) {
        let mut parked = self.parked.lock().unwrap_or_else(PoisonError::into_inner);
        let index = parked.partition_point(|(at, _)| *at <= offset);
        parked.insert(index, (offset, stream));
        if parked.len() > MOST_PARKED {
            parked.remove(0);
        }
    }
}

struct Reading {
    streams: Arc<Streams>,
    stream: Option<Stream>,
    at: u64,
    end: u64,
}

impl Read for Reading {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = (self.end - self.at).min(buffer.len() as u64) as usize;
        if length == 0 {
            return Ok(0);
        }
        // After an error it is dropped, and not parked.
        let mut stream = self
            .stream
            .take()
            .map_or_else(|| self.streams.at(self.at), Ok)?;
        let count = stream.read(&mut buffer[..length])?;
        self.at += count as u64;
        match count {
            0 => return Err(cut_short()),
            _ if self.at == self.end => self.streams.park(self.at, stream),
            _ => self.stream = Some(stream),
        }
        Ok(count)
    }
}

impl Drop for Reading {
    fn drop(&mut self) {
        if let Some(stream) = self.stream.take() {
            self.streams.park(self.at, stream);
        }
    }
}

/// Part of a store, as a store.
struct Slice {
    store: Store,
    start: u64,
    length: u64,
}

impl crate::source::Source for Slice {
    fn size(&self) -> u64 {
        self.length
    }

    fn read_some(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.length.saturating_sub(offset).min(buffer.len() as u64) as usize;
        self.store
            .read_some(self.start + offset.min(self.length), &mut buffer[..length])
    }
}
