//! Bytes and code points as lists of numbers.

use super::{Content, Peeled, Sign, Wrapper};
use crate::unicode::escape::{number, parse_hex};

/// What it costs that nothing but their sense shows some numbers to be bytes.
const ONLY_NUMBERS: u8 = 12;

/// The bytes that a user gives, in hex or in any notation that debuggers and dumps have for them.
pub fn parse_bytes(text: &str) -> Result<Vec<u8>, String> {
    let trimmed = text.trim_ascii();
    let bytes_in = |wrapper: Wrapper| match wrapper.peel(trimmed)?.content {
        Content::Bytes(bytes) => Some(bytes),
        Content::Text(_) => None,
    };
    // A dump's offsets are hex digits too.
    if let Some(bytes) = bytes_in(Wrapper::Dump) {
        return Ok(bytes);
    }
    parse_hex(text).or_else(|error| {
        let others = [
            Wrapper::BytesLiteral,
            Wrapper::ByteList,
            Wrapper::Hex,
            Wrapper::ByteEscapes,
            Wrapper::OctalEscapes,
        ];
        others.into_iter().find_map(bytes_in).ok_or(error)
    })
}

/// `0xe9 0x20` or `\xe9\x20`, as error messages quote bytes.
pub fn prefixed_bytes(text: &str) -> Option<Vec<u8>> {
    let spaced = text.replace("\\x", " 0x");
    let bytes: Vec<u8> = items(&spaced)
        .map(|item| {
            let digits = item.strip_prefix("0x").filter(|digits| digits.len() == 2)?;
            number(digits.as_bytes(), 16)?.try_into().ok()
        })
        .collect::<Option<_>>()?;
    (!bytes.is_empty()).then_some(bytes)
}

fn items(text: &str) -> impl Iterator<Item = &str> {
    text.split([' ', ',', '\t', '\n', '\r'])
        .filter(|item| !item.is_empty())
}

/// What the last pair of brackets holds, as in `[1, 2]` or `[]byte{1, 2}`, and what stands before them.
fn bracketed(text: &str) -> Option<(&str, &str)> {
    // `xxd -i` goes on to declare the length.
    let text = text
        .split_once("};")
        .map_or(text, |(array, _)| &text[..=array.len()])
        .trim_end_matches([';', ')']);
    if let Some(array) = text
        .strip_circumfix('{', '}')
        .filter(|inner| inner.contains('['))
    {
        return bracketed(array.trim_end());
    }
    let pairs = [("[", "]"), ("{", "}"), ("<<", ">>")];
    pairs
        .into_iter()
        .find_map(|(open, close)| text.strip_suffix(close)?.rsplit_once(open))
}

fn names_bytes(text: &str) -> bool {
    let lower = text.to_ascii_lowercase();
    ["byte", "uint8", "buffer", "u8", "unsigned char"]
        .iter()
        .any(|word| lower.contains(word))
}

/// `[99, 97, 102, -61, -87]`, in decimal or with `0x`.
pub fn byte_list(text: &str) -> Option<Peeled> {
    let (before, list) = bracketed(text).unwrap_or(("", text));
    let is_named = names_bytes(before);
    if !before.is_empty() && !is_named {
        return None;
    }
    // Python lists what `hex()` gives in quotes.
    let value = |item: &str| match item.trim_matches('\'').strip_prefix("0x") {
        None if item.len() == 8 => u8::from_str_radix(item, 2).ok(),
        Some(digits) => u8::from_str_radix(digits, 16).ok(),
        None => item
            .parse::<u8>()
            .ok()
            .or(item.parse::<i8>().ok().map(i8::cast_unsigned)),
    };
    let bytes: Vec<u8> = items(list).map(value).collect::<Option<_>>()?;
    let is_bare = list.len() == text.len();
    if bytes.len() < 2 || is_bare && prefixed_bytes(text).is_some() {
        return None;
    }
    let sign = if is_named || items(list).all(|item| item.starts_with("0x")) {
        Sign::Certain
    } else {
        Sign::MayBeRandom
    };
    let mut peeled = Peeled::new(Content::Bytes(bytes), sign);
    // Bare numbers below 128 are likelier scores or sizes, and any of them are letters as bytes.
    if peeled.content.as_bytes().is_ascii() && !is_named {
        peeled.doubt = ONLY_NUMBERS;
    }
    Some(peeled.standard_if(
        before.is_empty()
            && text.starts_with('[')
            && items(list).all(|item| {
                item.parse::<i16>()
                    .is_ok_and(|number| number.to_string() == item)
            })
            && list.contains(','),
    ))
}

/// The digits of Node's `<Buffer 63 61>`, SQL's `x'6361'` or Postgres's `\x6361`.
fn marked_hex(text: &str) -> Option<&str> {
    if let Some(inner) = text.strip_circumfix("<Buffer ", '>') {
        return inner.split(['.', '…']).next();
    }
    let in_sql = text
        .strip_prefix(['x', 'X'])
        .and_then(|rest| rest.strip_circumfix('\'', '\''));
    in_sql.or(text
        .strip_prefix("\\x")
        .filter(|digits| digits.len() > 2 && !digits.contains('\\')))
}

pub fn hex(text: &str) -> Option<Peeled> {
    let certain = |bytes| Peeled::new(Content::Bytes(bytes), Sign::Certain).standard_if(false);
    if let Some(digits) = marked_hex(text) {
        return parse_hex(digits).ok().map(certain);
    }
    if text.contains(['\\', '%']) {
        return None;
    }
    if let Some(bytes) = prefixed_bytes(text).filter(|bytes| bytes.len() > 1 || !bytes.is_ascii()) {
        return Some(certain(bytes));
    }
    // Rust's `{:x?}` prints a list of bare digits.
    let list = text.strip_circumfix('[', ']');
    let bytes = parse_hex(list.unwrap_or(text))
        .ok()
        .filter(|bytes| bytes.len() > 1)?;
    let mut peeled = Peeled::new(Content::Bytes(bytes), Sign::MayBeRandom);
    // Digits alone are likelier a number, a date or a time.
    if !text.contains(|c: char| c.is_ascii_alphabetic()) {
        peeled.doubt = ONLY_NUMBERS;
    } else if peeled.content.as_bytes().is_ascii() {
        peeled.doubt = ONLY_NUMBERS / 2;
    }
    Some(peeled.standard_if(text.bytes().all(|byte| byte.is_ascii_hexdigit())))
}

/// `U+0063 U+00E9`.
pub fn code_points(text: &str) -> Option<Peeled> {
    let character = |item: &str| char::from_u32(number(item.strip_prefix("U+")?.as_bytes(), 16)?);
    let plain: String = items(text).map(character).collect::<Option<_>>()?;
    (!plain.is_empty()).then(|| Peeled::new(Content::Text(plain), Sign::Certain).standard_if(false))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn bytes_are_read_as_debuggers_show_them() {
        for text in [
            "63 c3 a9",
            "[99, -61, -87]",
            "[99 195 169]",
            "[]byte{0x63, 0xc3, 0xa9}",
            "Uint8Array(3) [ 99, 195, 169 ]",
            r#"{"type":"Buffer","data":[99,195,169]}"#,
            "<Buffer 63 c3 a9>",
            "<Buffer 63 c3 a9 ... 50 more bytes>",
            "x'63C3A9'",
            r"\x63c3a9",
            r"b'c\xc3\xa9'",
            r#""c\303\251""#,
            "[63, c3, a9]",
            "['0x63', '0xc3', '0xa9']",
        ] {
            assert_eq!(parse_bytes(text), Ok(b"c\xc3\xa9".into()), "{text}");
        }
        assert_eq!(parse_bytes("[10, 20]"), Ok(vec![10, 20]));
        assert!(parse_bytes("[99, 300]").is_err());
    }
}
