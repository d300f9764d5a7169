//! A stream in chunks that never cut a character.

use std::io::{self, Read};

use crate::decode::{Encoding, LONGEST_SEQUENCE};

/// Reads a stream in chunks that never cut a character. Joined, they are the stream, even if it is damaged.
///
/// ```
/// use mojiscope::{Chunks, Encoding};
///
/// let chunks: Vec<Vec<u8>> = Chunks::new("東京タワー".as_bytes(), Encoding::UTF_8, 8)?.collect::<Result<_, _>>()?;
/// assert_eq!(chunks, ["東京", "タワ", "ー"].map(str::as_bytes));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Chunks<R> {
    reader: R,
    encoding: Encoding,
    size: usize,
    pending: Vec<u8>,
}

impl<R: Read> Chunks<R> {
    /// Chunks of at most `size` bytes. It is an error if that is under 6, or if the encoding has state.
    pub fn new(reader: R, encoding: Encoding, size: usize) -> io::Result<Self> {
        if size < LONGEST_SEQUENCE || encoding.has_state() {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "chunks need at least 6 bytes, and an encoding without state",
            ));
        }
        Ok(Self {
            reader,
            encoding,
            size,
            pending: Vec::new(),
        })
    }
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = io::Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        let wanted = self.size.saturating_add(LONGEST_SEQUENCE) - self.pending.len();
        if let Err(error) = self
            .reader
            .by_ref()
            .take(wanted as u64)
            .read_to_end(&mut self.pending)
        {
            return Some(Err(error));
        }
        let end = if self.pending.len() <= self.size {
            self.pending.len()
        } else {
            self.encoding.start_of(&self.pending, self.size)
        };
        let rest = self.pending.split_off(end);
        (end > 0).then(|| Ok(std::mem::replace(&mut self.pending, rest)))
    }
}
