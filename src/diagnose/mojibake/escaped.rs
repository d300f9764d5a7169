//! Mojibake inside JSON escapes, where each byte of UTF-8 was written as its own `\u00XX`.

use crate::unicode::escape::{Syntax, Unescaped};

/// `text` with its escapes of non-ASCII characters spelt out, if it is ASCII and has some.
pub fn unescape(text: &str) -> Option<String> {
    let mut plain = String::new();
    let mut rest = Some(text).filter(|text| text.is_ascii())?;
    while let Some(at) = rest.find('\\') {
        let (escape, length) = Syntax::Json.read(&rest.as_bytes()[at..])?;
        plain += &rest[..at];
        match escape {
            Unescaped::Text(spelt) if !spelt.is_ascii() => plain += &spelt,
            _ => plain += &rest[at..at + length],
        }
        rest = &rest[at + length..];
    }
    Some(plain + rest).filter(|plain| !plain.is_ascii())
}

/// `plain` with escapes again, in the case that `model` uses.
pub fn escape_like(plain: &str, model: &str) -> String {
    let upper = model.split("\\u").skip(1).any(|digits| {
        digits
            .bytes()
            .take(4)
            .any(|digit| digit.is_ascii_uppercase())
    });
    let spell = |c: char| match Syntax::Json.spell(c.encode_utf8(&mut [0; 4])) {
        _ if c.is_ascii() => c.to_string(),
        escape if upper => escape,
        escape => escape.to_ascii_lowercase(),
    };
    plain.chars().map(spell).collect()
}
