//! What mail and host names use to get any text through seven bits.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_NO_PAD, URL_SAFE_NO_PAD};

use super::escapes::{byte, framed, replace};
use super::{Content, Peeled, Sign};
use crate::decode::Encoding;
use crate::unicode::escape::{Escape, Unescaped};

/// What it costs that an `=` starts no escape.
const STRAY: u8 = 10;
/// Many words are well-formed base64, but none ends in its padding.
const UNPADDED: u8 = 4;

/// `=C3`. Its digits are capitals.
pub fn quoted_byte(bytes: &[u8]) -> Option<Escape> {
    let escape = framed(bytes, "=", 2, "")?;
    if bytes[1..3].iter().any(u8::is_ascii_lowercase) {
        None
    } else {
        byte(escape)
    }
}

pub fn quoted_printable(text: &str) -> Option<Peeled> {
    let read = |bytes: &[u8]| match bytes {
        [_, b'\n', ..] => Some((Unescaped::Text(String::new()), 2)),
        [_, b'\r', b'\n', ..] => Some((Unescaped::Text(String::new()), 3)),
        _ => quoted_byte(bytes),
    };
    let mut replaced = replace(text, b"=", read)?;
    replaced.has_bytes = true;
    let has_strays = replaced.has_strays;
    // An encoder leaves plain ASCII alone, and `a=20` is likelier a setting.
    if replaced.bytes.is_ascii()
        && !["=3D", "=\n", "=\r\n", "=20\n"]
            .iter()
            .any(|escape| text.contains(escape))
    {
        return None;
    }
    let mut peeled = replaced.peeled(text)?.standard_if(!has_strays);
    peeled.doubt = if has_strays { STRAY } else { 0 };
    Some(peeled)
}

/// In either alphabet, with or without padding.
fn from_base64(digits: &str) -> Option<Vec<u8>> {
    let digits = digits.trim_end_matches('=');
    STANDARD_NO_PAD
        .decode(digits)
        .or_else(|_| URL_SAFE_NO_PAD.decode(digits))
        .ok()
}

pub fn base64(text: &str) -> Option<Peeled> {
    let in_url = text
        .strip_prefix("data:")
        .and_then(|rest| rest.split_once(";base64,"));
    if let Some((kind, digits)) = in_url {
        let mut peeled = Peeled::new(Content::Bytes(from_base64(digits)?), Sign::Certain);
        peeled.label = kind
            .split_once("charset=")
            .and_then(|(_, label)| label.parse().ok());
        return Some(peeled.standard_if(false));
    }
    let digits: String = text.lines().collect();
    let is_badly_padded = digits.ends_with('=') && !digits.len().is_multiple_of(4);
    if digits.len() < 4 || is_badly_padded {
        return None;
    }
    let mut peeled = Peeled::new(Content::Bytes(from_base64(&digits)?), Sign::MayBeRandom);
    if !digits.ends_with('=') {
        peeled.doubt = UNPADDED;
    }
    Some(peeled)
}

struct EncodedWord {
    encoding: Option<Encoding>,
    bytes: Vec<u8>,
    length: usize,
}

/// The `=?utf-8?Q?caf=C3=A9?=` of RFC 2047 that `text` starts with.
fn encoded_word(text: &str) -> Option<EncodedWord> {
    let mut parts = text.strip_prefix("=?")?.splitn(4, '?');
    let (label, scheme, data, rest) = (parts.next()?, parts.next()?, parts.next()?, parts.next()?);
    let bytes = match scheme {
        "B" | "b" => from_base64(data)?,
        "Q" | "q" => {
            let spaced = data.replace('_', " ");
            let read = |bytes: &[u8]| byte(framed(bytes, "=", 2, "")?);
            replace(&spaced, b"=", read)
                .map_or_else(|| spaced.clone().into(), |replaced| replaced.bytes)
        }
        _ => return None,
    };
    Some(EncodedWord {
        // RFC 2231 lets a language follow a star.
        encoding: label.split('*').next()?.parse().ok(),
        bytes,
        length: text.len() - rest.strip_prefix('=')?.len(),
    })
}

pub fn encoded_words(text: &str) -> Option<Peeled> {
    // What stands before each word, and the word.
    let mut words: Vec<(&str, EncodedWord)> = Vec::new();
    let mut done = 0;
    for (start, _) in text.match_indices("=?") {
        if start >= done
            && let Some(word) = encoded_word(&text[start..])
        {
            let gap = &text[done..start];
            let joins_words = !words.is_empty() && gap.trim().is_empty();
            done = start + word.length;
            words.push((if joins_words { "" } else { gap }, word));
        }
    }
    let label = words.first()?.1.encoding;
    let is_one_encoding = text.is_ascii() && words.iter().all(|(_, word)| word.encoding == label);
    let mut bytes = Vec::new();
    for (gap, word) in words {
        bytes.extend(gap.bytes());
        match word.encoding {
            Some(encoding) if !is_one_encoding => bytes.extend(encoding.decode(&word.bytes)),
            _ => bytes.extend(word.bytes),
        }
    }
    bytes.extend(text[done..].bytes());
    let mut peeled = Peeled::new(Content::Bytes(bytes), Sign::Certain);
    peeled.label = label.filter(|_| is_one_encoding);
    Some(peeled.standard_if(is_one_encoding && !text.contains('\n')))
}

pub fn utf7(text: &str) -> Option<Peeled> {
    if !text.is_ascii() || !text.contains('+') {
        return None;
    }
    let plain = String::from_utf8(Encoding::UTF_7.decode(text.as_bytes())).ok()?;
    // Encoders close what they open, and sums such as `1e+100` do not.
    let is_closed = text.rfind('-') > text.find('+');
    (!plain.is_ascii() && is_closed).then(|| Peeled::new(Content::Text(plain), Sign::Possible))
}

/// Each `xn--` label of a host name, wherever that stands.
pub fn punycode(text: &str) -> Option<Peeled> {
    let read = |bytes: &[u8]| {
        let label = bytes.strip_prefix(b"xn--")?;
        let length = label
            .iter()
            .take(256)
            .take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'-')
            .count();
        let plain = idna::punycode::decode_to_string(str::from_utf8(&label[..length]).ok()?)?;
        (!plain.is_ascii()).then_some((Unescaped::Text(plain), "xn--".len() + length))
    };
    let peeled = replace(text, b"x", read)?.peeled(text)?;
    Some(Peeled {
        sign: Sign::Certain,
        ..peeled
    })
}
