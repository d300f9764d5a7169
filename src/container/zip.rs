//! zip archives. One that is a workbook is read as its sheets.

use std::io::{self, Read};
use std::sync::Arc;

use zip::ZipArchive;

use super::limits::Allowance;
use super::reading::{failure, stream_of};
use super::{Entries, Entry};
use crate::source::{Input, Store, StoreReader};

/// A member up to this size is unpacked at once, which lets many be checked side by side.
const SMALL: u64 = 128 << 10;
const WHAT: &str = "zip archive";

#[cfg_attr(not(feature = "workbook"), allow(unused_variables))]
pub fn entries(store: Store, allowance: Allowance) -> io::Result<Entries> {
    let archive = ZipArchive::new(Buffered::new(&store))?;
    #[cfg(feature = "workbook")]
    if let Some(kind) = super::workbook::Kind::of(&mut archive.clone()) {
        for index in 0..archive.len() {
            allowance.take_member(archive.by_index_data(index)?.size())?;
        }
        return super::workbook::entries(kind, store, allowance);
    }
    let count = archive.len();
    // The library keeps only the last member of each name.
    let hidden = listed(&store, archive.central_directory_start())?.saturating_sub(count);
    let clash = (hidden > 0).then(|| {
        Err(io::Error::other(format!(
            "{hidden} of its members are hidden by later ones of the same name"
        )))
    });
    let archive = Arc::new(archive);
    let entry = move |index: usize| {
        let data = archive.by_index_data(index)?;
        if data.is_dir() || data.is_symlink() {
            return Ok(None);
        }
        let (size, is_encrypted) = (data.size(), data.encrypted());
        let archive = Arc::clone(&archive);
        let open = move || match is_encrypted {
            true => Err(io::Error::other(
                "this member is encrypted, so it cannot be read",
            )),
            false => open(ZipArchive::clone(&archive), index, size),
        };
        Ok(Some(Entry {
            name: data.name_raw().into(),
            size: Some(size),
            open: Arc::new(open),
        }))
    };
    Ok(Box::new(
        (0..count)
            .filter_map(move |index| entry(index).transpose())
            .chain(clash),
    ))
}

/// How many records the central directory at `start` has.
fn listed(store: &Store, start: u64) -> io::Result<usize> {
    let mut directory = io::BufReader::new(store.reader(start));
    let mut header = [0; 46];
    let mut count = 0;
    while directory.read_exact(&mut header).is_ok() && header.starts_with(b"PK\x01\x02") {
        // The lengths of its name, its extra field and its comment.
        let lengths =
            [28, 30, 32].map(|at| i64::from(u16::from_le_bytes([header[at], header[at + 1]])));
        directory.seek_relative(lengths.iter().sum())?;
        count += 1;
    }
    Ok(count)
}

fn open(mut archive: ZipArchive<Buffered>, index: usize, size: u64) -> io::Result<Input<'static>> {
    let mut unpack = move |out: &mut dyn io::Write| {
        // The limits go by the size that a member declares, so it must not give more.
        if io::copy(
            &mut archive.by_index(index)?.take(size.saturating_add(1)),
            out,
        )? > size
        {
            return Err(io::Error::other("a member is larger than it declares"));
        }
        Ok(())
    };
    if size > SMALL {
        return Ok(Input::from_reader(stream_of(WHAT, unpack)));
    }
    let mut bytes = Vec::new();
    unpack(&mut bytes).map_err(|error| failure(WHAT, error))?;
    Ok(Input::from_bytes(bytes))
}

/// A reader that can be cloned, as a shared archive needs.
pub struct Buffered(io::BufReader<StoreReader>);

impl Buffered {
    pub fn new(store: &Store) -> Self {
        Self(io::BufReader::new(store.reader(0)))
    }
}

impl Clone for Buffered {
    /// An archive seeks before it reads, so the position need not be kept.
    fn clone(&self) -> Self {
        Self(io::BufReader::new(self.0.get_ref().clone()))
    }
}

impl Read for Buffered {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.read(buffer)
    }
}

impl io::Seek for Buffered {
    fn seek(&mut self, to: io::SeekFrom) -> io::Result<u64> {
        self.0.seek(to)
    }

    fn stream_position(&mut self) -> io::Result<u64> {
        self.0.stream_position()
    }
}
