//! Puts counts and bits on scales that one weight can serve.

use crate::model::Bits;

pub fn ln(count: usize) -> f32 {
    (count as f32).ln_1p()
}

/// Grows ever more slowly, either way from 0.
pub fn damped(bits: Bits) -> f32 {
    (bits.abs() / 4.0).ln_1p().copysign(bits)
}

pub fn flag(is_so: bool) -> f32 {
    u8::from(is_so).into()
}
