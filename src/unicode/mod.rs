//! Facts about a code point or a grapheme, and the one way to make text safe to show.

pub mod escape;
pub mod grapheme;
pub mod lookalike;
pub mod names;
pub mod normalize;
pub mod properties;
pub mod safe;
mod table;

/// A code point in the standard's notation, as in `U+00E9`.
pub fn notation(code: impl Into<u32>) -> String {
    format!("U+{:04X}", code.into())
}

/// The notation and the name, as in `U+00E9 LATIN SMALL LETTER E WITH ACUTE`.
pub fn describe(c: char) -> String {
    format!("{} {}", notation(c), names::name(c))
}
