//! Escapes that stand amid plain text, other than those with a backslash.

use super::{Conformance, Content, Peeled, Sign};
use crate::decode::Encoding;
use crate::unicode::escape::{Escape, Syntax, Unescaped, number};

/// What it costs that an introducer starts no escape, which an encoder would not have left.
const STRAY: u8 = 4;
const SPACE_IN_A_URL: u8 = 10;

/// A text with its escapes read.
pub struct Replaced {
    pub bytes: Vec<u8>,
    pub has_bytes: bool,
    pub has_strays: bool,
}

/// `None` if `text` has no such escape.
pub fn replace(
    text: &str,
    starts: &[u8],
    mut read: impl FnMut(&[u8]) -> Option<Escape>,
) -> Option<Replaced> {
    let mut rest = text.as_bytes();
    let mut replaced = Replaced {
        bytes: Vec::new(),
        has_bytes: false,
        has_strays: false,
    };
    let mut has_escapes = false;
    while let Some(start) = rest.iter().position(|byte| starts.contains(byte)) {
        replaced.bytes.extend(&rest[..start]);
        rest = &rest[start..];
        let Some((escape, length)) = read(rest) else {
            replaced.has_strays = true;
            replaced.bytes.push(rest[0]);
            rest = &rest[1..];
            continue;
        };
        has_escapes = true;
        replaced.has_bytes |= matches!(escape, Unescaped::Byte(_));
        escape.append_to(&mut replaced.bytes);
        rest = &rest[length..];
    }
    replaced.bytes.extend(rest);
    has_escapes.then_some(replaced)
}

impl Replaced {
    /// As what `text` held.
    pub fn peeled(self, text: &str) -> Option<Peeled> {
        let content = if self.has_bytes {
            Content::Bytes(self.bytes)
        } else {
            Content::Text(String::from_utf8(self.bytes).ok()?)
        };
        let mut peeled = Peeled::new(content, Sign::Possible);
        if text.is_ascii() {
            peeled.conformance = Conformance::Plain;
        }
        Some(peeled)
    }
}

pub fn replace_all(
    text: &str,
    introducer: u8,
    read: fn(&[u8]) -> Option<Escape>,
) -> Option<Peeled> {
    let replaced = replace(text, &[introducer], read)?;
    let mut doubt = 0;
    if introducer == b'%' {
        doubt += if replaced.has_strays { STRAY } else { 0 };
        doubt += if text.contains(' ') {
            SPACE_IN_A_URL
        } else {
            0
        };
    }
    Some(Peeled {
        doubt,
        ..replaced.peeled(text)?
    })
}

/// The number that `digits` hex digits spell between `before` and `after`, and the length of it all.
pub fn framed(bytes: &[u8], before: &str, digits: usize, after: &str) -> Option<(u32, usize)> {
    let rest = bytes.strip_prefix(before.as_bytes())?;
    let value = number(rest.get(..digits)?, 16)?;
    rest[digits..]
        .starts_with(after.as_bytes())
        .then_some((value, before.len() + digits + after.len()))
}

pub fn character((code, length): (u32, usize)) -> Option<Escape> {
    Some((Unescaped::Text(char::from_u32(code)?.into()), length))
}

pub fn byte((value, length): (u32, usize)) -> Option<Escape> {
    Some((Unescaped::Byte(value.try_into().ok()?), length))
}

/// One character in UTF-16 units, each of which `unit` reads.
fn in_units(bytes: &[u8], unit: impl Fn(&[u8]) -> Option<(u32, usize)>) -> Option<Escape> {
    let (first, length) = unit(bytes)?;
    character((first, length)).or_else(|| {
        let (second, more) = unit(&bytes[length..])?;
        let c = char::decode_utf16([first as u16, second.try_into().ok()?])
            .next()?
            .ok()?;
        character((c.into(), length + more))
    })
}

/// `u00e9`.
pub fn bare_unit(bytes: &[u8]) -> Option<Escape> {
    in_units(bytes, |bytes| {
        framed(bytes, "u", 4, "").filter(|&(code, _)| code >= 0xa0)
    })
}

pub fn percent(bytes: &[u8]) -> Option<Escape> {
    Syntax::Url.read(bytes)
}

pub fn form(text: &str) -> Option<Peeled> {
    if !text.contains('+') || text.contains(' ') || text.contains("%20") {
        return None;
    }
    replace_all(&text.replace('+', " "), b'%', percent).map(|peeled| Peeled { doubt: 0, ..peeled })
}

/// `%u20AC` and `%E9`, which are both units of UTF-16.
pub fn percent_units(text: &str) -> Option<Peeled> {
    let unit = |bytes: &[u8]| framed(bytes, "%u", 4, "").or_else(|| framed(bytes, "%", 2, ""));
    if !text.contains("%u") {
        return None;
    }
    replace(text, b"%", |bytes| in_units(bytes, unit))?.peeled(text)
}

fn reference(bytes: &[u8]) -> Option<(u32, usize)> {
    let end = bytes.iter().take(12).position(|&byte| byte == b';')?;
    let code = match bytes[..end].strip_prefix(b"&#")? {
        [b'x' | b'X', digits @ ..] => number(digits, 16)?,
        digits => number(digits, 10)?,
    };
    Some((code, end + 1))
}

/// As HTML reads it: the numbers from 128 to 159 are bytes of windows-1252.
fn html(bytes: &[u8]) -> Option<Escape> {
    match reference(bytes) {
        Some((code @ 0x80..0xa0, length)) => character((
            Encoding::WINDOWS_1252.high_half()?[code as usize - 0x80]?.into(),
            length,
        )),
        Some(_) => in_units(bytes, reference),
        None => Syntax::Xml.read(bytes),
    }
}

#[derive(PartialEq)]
enum Reference {
    Named,
    Numeric,
    WindowsByte,
}

/// `text` as HTML reads it, if `kind` is the most telling kind of reference in it.
fn unescape_html(text: &str, kind: Reference) -> Option<Peeled> {
    let mut found = Reference::Numeric;
    let replaced = replace(text, b"&", |bytes| {
        let escape = html(bytes)?;
        match reference(bytes) {
            Some((0x80..0xa0, _)) => found = Reference::WindowsByte,
            None if found == Reference::Numeric => found = Reference::Named,
            _ => {}
        }
        Some(escape)
    })?;
    if found != kind {
        return None;
    }
    // Python drops references to controls, where the standard keeps them.
    let has_controls = replaced
        .bytes
        .iter()
        .any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace());
    let is_standard = htmlize::unescape(text).as_bytes() == replaced.bytes && !has_controls;
    Some(replaced.peeled(text)?.standard_if(is_standard))
}

pub fn entities(text: &str) -> Option<Peeled> {
    unescape_html(text, Reference::Named)
}

/// As XML reads them, each number is a code point, so a control of mojibake stays one.
pub fn references(text: &str) -> Option<Peeled> {
    unescape_html(text, Reference::Numeric).or_else(|| {
        windows_references(text)?;
        let peeled = replace(text, b"&", |bytes| in_units(bytes, reference))?.peeled(text)?;
        Some(Peeled {
            doubt: STRAY,
            ..peeled.standard_if(false)
        })
    })
}

pub fn windows_references(text: &str) -> Option<Peeled> {
    unescape_html(text, Reference::WindowsByte)
}

/// `<U+0142>` or `<U+0001F600>`.
pub fn r_notation(bytes: &[u8]) -> Option<Escape> {
    character(
        [4, 5, 8]
            .into_iter()
            .find_map(|digits| framed(bytes, "<U+", digits, ">"))?,
    )
}

/// `<e9>`, as R, less and git show a byte, or SentencePiece's `<0xE9>`.
pub fn angle_byte(bytes: &[u8]) -> Option<Escape> {
    let bare = framed(bytes, "<", 2, ">").filter(|&(value, _)| value >= 0x80);
    byte(bare.or_else(|| framed(bytes, "<0x", 2, ">"))?)
}

/// `_x000D_`.
pub fn excel(bytes: &[u8]) -> Option<Escape> {
    character(framed(bytes, "_x", 4, "_")?)
}

/// `M-C` for `c3` and `M-^X` for `98`. Of the plain controls only `^@` and `^M` are read, since `^` is also itself.
pub fn meta_notation(text: &str) -> Option<Peeled> {
    let read = |bytes: &[u8]| {
        let (value, length) = match *bytes {
            [b'M', b'-', b'^', control @ b'?'..=b'_', ..] => (0x80 | control ^ 0x40, 4),
            [b'M', b'-', plain @ b' '..=b'~', ..] => (0x80 | plain, 3),
            [b'^', control @ (b'@' | b'M'), ..] if text.contains("M-") => (control ^ 0x40, 2),
            _ => return None,
        };
        Some((Unescaped::Byte(value), length))
    };
    Some(replace(text, b"M^", read)?.peeled(text)?.standard_if(false))
}
