//! Findings to output: repair, convert and split, and the safe way to write a file.

mod convert;
mod output;
mod patch;
mod repair;
pub mod split;
mod unescape;

pub use convert::{Bom, Conversion, Refusal, Stopped};
#[cfg(unix)]
pub use output::mode_for_contents_of;
pub use output::{Output, Stamp, is_same_file};
pub use patch::{Invalid, Patch, Plan};
pub use repair::{Change, Mode, Outcome, repair};
