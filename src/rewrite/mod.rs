//! Findings to output: repair, convert and split, and the safe way to write a file.

mod convert;
pub mod output;
mod patch;
mod repair;
pub mod split;
mod unescape;

pub use convert::{Bom, Conversion, Refusal, Stopped};
pub use patch::{Invalid, Patch, Plan};
pub use repair::{Change, Mode, Outcome, repair};
