//! Backslash escapes, bare or in a literal's quotes. The same `\xe9` is a byte in one language and a character in another.

use super::escapes::{byte, character, framed, replace};
use super::{Conformance, Content, Peeled, Sign};
use crate::unicode::escape::{Escape, Syntax, Unescaped, number};

/// What it costs that a backslash starts no escape, as in a Windows path.
const STRAY: u8 = 8;

/// What stands between a pair of quotes that are all of `text`.
fn unquoted(text: &str) -> Option<&str> {
    let quote = text.chars().next().filter(|c| matches!(c, '"' | '\''))?;
    let inner = text[1..].strip_suffix(quote)?;
    let mut chars = inner.chars();
    while let Some(c) = chars.next() {
        if c == quote || c == '\n' || c == '\\' && chars.next().is_none() {
            return None;
        }
    }
    Some(inner)
}

/// `\n`, `\\`, `\"` and the like.
fn simple(bytes: &[u8]) -> Option<Escape> {
    match bytes.get(1)? {
        b'/' => Syntax::Json.read(bytes),
        b'u' | b'U' | b'N' | b'x' | b'0'..=b'9' => None,
        _ => Syntax::Python.read(bytes),
    }
}

fn unit_or_pair(bytes: &[u8]) -> Option<Escape> {
    Syntax::Json.read(bytes).filter(|_| bytes[1] == b'u')
}

/// Any language's escape of a code point, but for `\xNN`.
fn code_point(bytes: &[u8]) -> Option<Escape> {
    match bytes.get(1..3)? {
        [b'u', _] => Syntax::Js.read(bytes),
        [b'U' | b'N', _] => Syntax::Python.read(bytes),
        b"x{" => character((1..=6).find_map(|digits| framed(bytes, "\\x{", digits, "}"))?),
        _ => None,
    }
}

pub fn hex_byte(bytes: &[u8]) -> Option<Escape> {
    byte(framed(bytes, "\\x", 2, "")?)
}

fn octal_byte(bytes: &[u8]) -> Option<Escape> {
    byte((number(bytes.get(1..4)?, 8)?, 4))
}

/// Reads the escapes of `text`, of which at least one must be `own`.
fn unescape(text: &str, own: fn(&[u8]) -> Option<Escape>) -> Option<Peeled> {
    // Python 2 writes `u'…'`.
    let literal = text.trim_prefix('u');
    let inner = unquoted(literal);
    let bare = inner.unwrap_or(text);
    let mut has_own = false;
    let mut has_others = false;
    let mut has_code_points = false;
    let all = replace(bare, b"\\", |bytes| {
        if let Some(escape) = own(bytes) {
            has_own = true;
            return Some(escape);
        }
        has_others = true;
        let found = code_point(bytes);
        has_code_points |= found.is_some();
        found.or_else(|| simple(bytes))
    })?;
    if !has_own {
        return None;
    }
    let has_strays = all.has_strays;
    // Beside a backslash that is no escape, `\n` is likelier the start of a folder's name.
    let replaced = if has_strays && inner.is_none() {
        replace(bare, b"\\", own)?
    } else {
        all
    };
    // Nothing escapes a plain letter, so `\x64` there is a folder too.
    if has_strays
        && inner.is_none()
        && replaced
            .bytes
            .iter()
            .all(|byte| matches!(byte, b' '..=b'~'))
    {
        return None;
    }
    let mut peeled = replaced.peeled(bare)?;
    peeled.is_quoted = inner.is_some();
    if has_others {
        peeled.conformance = Conformance::Standard;
    }
    if has_strays {
        peeled.doubt = STRAY;
    }
    let has_prefix = inner.is_some() && literal.len() < text.len();
    Some(peeled.standard_if(!has_strays && !has_code_points && !has_prefix))
}

/// Python's reader lacks these.
fn has_foreign_escapes(text: &str) -> bool {
    ["\\/", "\\u{", "\\x{", "\\ud", "\\uD"]
        .iter()
        .any(|escape| text.contains(escape))
}

pub fn json(text: &str) -> Option<Peeled> {
    let peeled = unescape(text, unit_or_pair)?;
    let bare = if peeled.is_quoted {
        &text[1..text.len() - 1]
    } else {
        text
    };
    let is_json = serde_json::from_str::<String>(&format!("\"{bare}\"")).is_ok();
    Some(peeled.standard_if(is_json))
}

pub fn code_points(text: &str) -> Option<Peeled> {
    let own = |bytes: &[u8]| code_point(bytes).or_else(|| character(framed(bytes, "\\x", 2, "")?));
    Some(unescape(text, own)?.standard_if(!has_foreign_escapes(text)))
}

pub fn hex_bytes(text: &str) -> Option<Peeled> {
    let peeled = unescape(text, hex_byte)?;
    // Python 2's `u'\xe9'` is a character.
    let is_unicode = peeled.is_quoted && text.starts_with('u');
    (!is_unicode).then(|| peeled.standard_if(!has_foreign_escapes(text)))
}

/// Outside Unicode, Ruby's `\x{938C}` is the two bytes of one character.
pub fn ruby_bytes(text: &str) -> Option<Peeled> {
    let split = |bytes: &[u8]| {
        let (pair, length) = framed(bytes, "\\x{", 4, "}")?;
        Some((
            Unescaped::Text(format!("\\x{:02x}\\x{:02x}", pair >> 8, pair & 0xff)),
            length,
        ))
    };
    let single = String::from_utf8(replace(text, b"\\", split)?.bytes).ok()?;
    Some(hex_bytes(&single)?.standard_if(false))
}

pub fn octal_bytes(text: &str) -> Option<Peeled> {
    Some(unescape(text, octal_byte)?.standard_if(!has_foreign_escapes(text)))
}

/// `\udcc3` for the byte `c3`.
pub fn surrogates(text: &str) -> Option<Peeled> {
    let own = |bytes: &[u8]| match framed(bytes, "\\u", 4, "")? {
        (unit @ 0xdc80..=0xdcff, length) => Some((Unescaped::Byte(unit as u8), length)),
        _ => None,
    };
    Some(unescape(text, own)?.standard_if(!text.contains("\\/")))
}

/// Quotes, or a level of doubled backslashes, around other escapes.
pub fn string_literal(text: &str) -> Option<Peeled> {
    let inner = unquoted(text);
    let bare = inner.unwrap_or(text);
    if inner.is_none() && !bare.contains(r"\\") {
        return None;
    }
    let plain = match replace(bare, b"\\", simple) {
        Some(replaced) if replaced.has_strays => return None,
        Some(replaced) => String::from_utf8(replaced.bytes).ok()?,
        None if bare.contains('\\') => return None,
        None => bare.into(),
    };
    let mut peeled = Peeled::new(Content::Text(plain), Sign::WayIn);
    peeled.is_quoted = inner.is_some();
    Some(peeled.standard_if(serde_json::from_str::<String>(&format!("\"{bare}\"")).is_ok()))
}

/// The bytes that the inside of a literal spells. An unknown escape stays, as in Python.
pub fn read_bytes_literal(inner: &str) -> Vec<u8> {
    let read = |bytes: &[u8]| match bytes.get(1)? {
        b'0'..=b'7' => Syntax::C.read(bytes),
        b'/' => None,
        _ => hex_byte(bytes).or_else(|| simple(bytes)),
    };
    replace(inner, b"\\", read).map_or_else(|| inner.into(), |replaced| replaced.bytes)
}

/// `b'…'` or `bytearray(b'…')`.
pub fn bytes_literal(text: &str) -> Option<Peeled> {
    let in_array = text.strip_circumfix("bytearray(", ')');
    let inner = unquoted(in_array.unwrap_or(text).strip_prefix('b')?)?;
    let peeled = Peeled::new(Content::Bytes(read_bytes_literal(inner)), Sign::Certain);
    Some(peeled.standard_if(in_array.is_none() && inner.is_ascii()))
}
