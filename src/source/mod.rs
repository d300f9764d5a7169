//! Bytes: where they come from, and the two ways to read them.
//!
//! A [`Store`] answers positioned reads, and [`Pages`] caches them for the inspector. Nothing is memory-mapped:
//! reads are faster here, keep memory flat, and survive a file that shrinks. A pipe or an archive is a stream,
//! which commands read once and the inspector spools into a store.

mod block;
mod decompress;
mod input;
mod pages;
mod spool;
mod store;

pub use block::Block;
pub use decompress::{Compression, is_bomb};
pub use input::{Body, Input, Table};
pub use pages::Pages;
pub use spool::{Recording, Spool};
pub use store::{Source, Store, StoreReader};

use std::io::{self, Read};

pub fn shrank() -> io::Error {
    io::Error::other("the input shrank while it was being read")
}

/// Reads until `buffer` is full or the input ends. What was read before an error is counted too.
pub fn fill(reader: &mut impl Read, buffer: &mut [u8]) -> (usize, io::Result<()>) {
    let mut filled = 0;
    while filled < buffer.len() {
        match reader.read(&mut buffer[filled..]) {
            Ok(0) => break,
            Ok(count) => filled += count,
            Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
            Err(error) => return (filled, Err(error)),
        }
    }
    (filled, Ok(()))
}
