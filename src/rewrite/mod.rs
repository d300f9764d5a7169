//! Findings to output: repair, convert and split, and the safe way to write a file.

mod convert;
mod lengths;
mod log;
pub mod output;
mod patch;
mod plan;
mod repair;
mod rounds;
mod sort;
pub mod split;
mod unescape;

pub use convert::{Bom, Conversion, Refusal, Stopped};
pub use log::{Change, Log};
pub use plan::{Invalid, Plan};
pub use repair::{Ahead, Mode, Outcome, repair};
pub use rounds::{ChangedLine, Repaired, finish_repairing, policy_for_output, repair_text};
