//! What a class is taught with, apart from its screens.
//!
//! | Part | Its one job |
//! | --- | --- |
//! | `working` | An encoding or a decoding, step by step |
//! | `answer`, `facts`, `task` | What is right, in any notation, and what to say to what is not |
//! | `lessons` | The file of lessons: ours, or a teacher's |
//! | `question`, `drill`, `sheet` | Made-up exercises, on the screen or on paper |
//! | `progress` | What a student has done, kept between runs |
//! | `slide` | A working as Markdown or as a picture |

mod answer;
mod drill;
pub mod facts;
pub mod lessons;
mod progress;
mod question;
pub mod sheet;
pub mod slide;
mod task;
pub mod working;

pub use drill::Drill;
pub use progress::Progress;
pub use question::Question;

#[cfg(test)]
mod tests;
