//! The search for what some text was: which steps, undone, make it most like something that a person wrote.
//!
//! A step is a row of a table with a prior in bits: an encoding in `page`, or a later mishap in `mishap`. A hypothesis
//! costs its priors plus what the letter model charges for its text. Nothing here decides; `decision` does.

mod accounts;
mod chain;
pub mod gate;
mod mishap;
mod page;
mod readings;
mod sample;
mod undo;

pub use accounts::{Account, accounts, cost, scored_part, unscored};
pub use chain::{Chain, Step};
pub use page::Page;
pub use readings::{Misreading, Reading, misreadings, readings_of_bytes};
pub use sample::{Sample, bits_per_character, characters, words};
pub use undo::{Undone, bytes_behind, is_only_remains};
