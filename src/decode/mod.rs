//! Bytes to annotated sequences, in any encoding, forwards from a boundary or from any offset.
//!
//! Sequences tile their input with no gap and no overlap, and malformed input is a value, never an error. The
//! Unicode forms are decoded here because no library says why a sequence failed; the legacy tables are libraries'.

mod bulk;
mod catalog;
mod charset;
mod ebcdic;
mod encode;
mod encoding;
mod explain;
mod legacy;
mod pairs;
mod sequence;
mod sequences;
mod utf7;
pub mod utf8;
mod wide;

pub use bulk::{PLACEHOLDER, text_of};
pub use charset::Charset;
pub use encoding::{ByteOrder, Encoding, Scheme, UnknownEncoding};
pub use sequence::{LONGEST_SEQUENCE, Malformation, Malformed, Role, Sequence, Unit, Value};
pub use sequences::{Sequences, sequences, stands_alone};

#[cfg(test)]
mod tests;
