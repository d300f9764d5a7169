//! One block to its faults.
//!
//! The parts, each of which uses only those before it:
//!
//! | Part | Its one job |
//! | --- | --- |
//! | `code` | The kinds of finding |
//! | `search`, `decision` | The best hypothesis of what some text was, and the chance that it is right |
//! | `encoding`, `mojibake` | Those two, put to raw bytes and to valid text |
//! | `cause`, `fault` | What is wrong, and where |
//! | `obstacle`, `policy`, `survey`, `verdict` | What is decided once, for a whole source |
//! | `decoded`, `plain` | A block's text, and that text without its escapes |
//! | `rules`, `diagnosis` | The faults in it |

mod cause;
mod code;
pub mod decision;
mod decoded;
mod diagnosis;
pub mod encoding;
mod fault;
mod ignoring;
pub mod mojibake;
mod obstacle;
mod plain;
mod policy;
mod rules;
pub mod search;
mod survey;
mod verdict;

pub use cause::{Accident, Cause, Loss, Reach};
pub use code::{Code, Codes, Severity};
pub use decoded::{Cursor, Decoded};
pub use diagnosis::Diagnosis;
pub use fault::{Fault, Repair};
pub use policy::{Assumption, Policy};
pub use survey::Doubt;
pub use verdict::{Habits, Stage, Verdict};
