//! What is wrong with a text, where, why, and how to undo it: the engine of the `mojiscope` inspector.
//!
//! | To | Use |
//! | --- | --- |
//! | see what every byte is | [`sequences`] |
//! | list the faults in a stream of any size | [`check`] |
//! | name its encoding, region by region | [`detect`] |
//! | repair it | [`fix`] |
//! | read it in chunks that never cut a character | [`Chunks`] |
//!
//! ```
//! let mut repaired = Vec::new();
//! mojiscope::fix("un cafÃ©".as_bytes(), &mut repaired, &Default::default())?;
//! assert_eq!(repaired, "un café".as_bytes());
//! # Ok::<(), std::io::Error>(())
//! ```

#![warn(missing_docs)]

mod api;
mod cli;
mod decode;
mod diagnose;
mod kernel;
mod layout;
mod model;
mod rewrite;
mod scan;
mod source;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod testing;
mod tui;
mod unicode;

pub use api::{Chunks, Detection, Options, check, detect, fix};
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use decode::{
    Encoding, Malformation, Malformed, Role, Sequence, Sequences, UnknownEncoding, Value, sequences,
};
pub use diagnose::{Code, Severity};
pub use rewrite::{Invalid, Outcome};
pub use scan::{Finding, Span};
