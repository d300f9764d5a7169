//! Sequences to rows and cells with roles. The inspector and the commands share it, and each paints it in its own way.

pub mod bidi;
pub mod card;
pub mod chars;
pub mod excerpt;
pub mod explanation;
pub mod figures;
mod glyph;
pub mod hex;
mod line;
pub mod report;
mod tone;

pub use glyph::Glyph;
pub use line::{Emphasis, Line};
pub use tone::Tone;
