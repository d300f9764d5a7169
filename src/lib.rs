//! What is wrong with a text, where, why, and how to undo it: the engine of the `mojiscope` inspector.
//!
//! | To | Use |
//! | --- | --- |
//! | check, detect or repair a file, a stream or any [`Source`] | [`Engine`] |
//! | do the same to a stream in one call | [`check`], [`detect`], [`fix`] |
//! | repair one string | [`fix_str`] |
//! | peel a pasted string down to its text | [`explain()`] |
//! | see what every byte is | [`sequences`] |
//! | read a stream in chunks that never cut a character | [`Chunks`] |
//!
//! With `default-features = false` the crate has no command line and no terminal code.
//!
//! ```
//! let mut repaired = Vec::new();
//! mojiscope::fix("un cafÃ©".as_bytes(), &mut repaired, &Default::default())?;
//! assert_eq!(repaired, "un café".as_bytes());
//! # Ok::<(), std::io::Error>(())
//! ```

#![warn(missing_docs)]
// Without the command line or the containers, what only those use is left for the linker to drop.
#![cfg_attr(
    not(all(feature = "cli", feature = "containers")),
    allow(dead_code, unused_imports)
)]

#[cfg(feature = "cli")]
mod cli;
#[cfg(feature = "cli")]
mod container;
mod decode;
mod diagnose;
mod edit;
mod engine;
mod explain;
#[doc(hidden)]
pub mod fitting;
mod format;
mod kernel;
#[cfg(feature = "cli")]
mod layout;
mod model;
mod rewrite;
mod scan;
mod source;
#[cfg(feature = "cli")]
mod teach;
#[cfg(any(test, fuzzing))]
#[doc(hidden)]
pub mod testing;
mod text;
#[cfg(feature = "cli")]
mod tui;
mod unicode;
mod wrapper;

#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::main as run_command_line;
pub use decode::{
    Encoding, Malformation, Malformed, Role, Sequence, Sequences, UnknownEncoding, Value, sequences,
};
pub use diagnose::search::{Chain, Step};
pub use diagnose::{Accident, Cause, Code, Loss, Policy, Severity};
pub use engine::{Chunks, Detection, Engine, Options, check, detect, explain, fix, fix_str};
pub use explain::{Cure, Explanation, Language, Layer, Peel, Snippet};
pub use format::{Field, Format, JsonPath, Segment, UnknownFormat};
pub use rewrite::{Invalid, Outcome, Plan};
pub use scan::{Finding, Span};
pub use source::{Compression, Input, Source};
pub use text::Ending;
pub use wrapper::{Content, Wrapper};
