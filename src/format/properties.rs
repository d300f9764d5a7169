//! Java's `.properties`. Some readers take it for Latin-1 and some for UTF-8, and only escapes suit both.

use super::code::key_length;
use crate::text::statements;

/// Only its escapes tell it from other configuration.
pub fn is_properties(opening: &[u8]) -> bool {
    if memchr::memmem::find(opening, b"\\u").is_none() {
        return false;
    }
    let mut is_continued = false;
    statements(opening, b"#!").take(40).all(|line| {
        let value =
            key_length(line).and_then(|key| line[key..].trim_ascii_start().strip_prefix(b"="));
        // A quoted value is a string of TOML or of a program.
        let is_entry = value.is_some_and(|value| {
            !matches!(value.trim_ascii_start(), [b'"' | b'\'' | b'[' | b'{', ..])
        });
        std::mem::replace(&mut is_continued, line.ends_with(b"\\")) || is_entry
    })
}
