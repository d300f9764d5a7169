//! Escapes in data whose format does not read them. Some program wrote them for a reader that never came.

use std::ops::Range;

use crate::decode::utf8;
use crate::diagnose::cause::Cause;
use crate::diagnose::encoding::disguised::{reads_better_as, utf7_stretch};
use crate::diagnose::fault::Fault;
use crate::format::Format;
use crate::text::line_near;
use crate::unicode::escape::{Syntax, Unescaped, parse_hex};

const NEARBY: usize = 600;

/// An escape, and the text that it stands for.
type Found = (Range<usize>, String);

struct Kind {
    /// The byte at which the kernel marks it.
    mark: u8,
    name: &'static str,
    read: fn(&[u8], usize) -> Option<Found>,
}

const fn kind(mark: u8, name: &'static str, read: fn(&[u8], usize) -> Option<Found>) -> Kind {
    Kind { mark, name, read }
}

const KINDS: [Kind; 7] = [
    kind(b'&', "an HTML entity", entity),
    kind(b'\\', "a Python escape of bytes", python_bytes),
    kind(b'=', "a quoted-printable escape", quoted_printable),
    kind(b'u', "a \\u escape", code_point),
    kind(b'<', "an escape from R", r_notation),
    kind(b'_', "an escape from Excel", excel),
    kind(b'+', "an escape of UTF-7", utf7),
];

pub fn judge(text: &[u8], at: usize, format: Format) -> Option<Fault> {
    let kind = KINDS.iter().find(|kind| kind.mark == text[at])?;
    // The format itself reads a backslash that no other one escapes.
    let backslashes = text[..at + 1]
        .iter()
        .rev()
        .skip_while(|&&byte| byte == b'u')
        .take_while(|&&byte| byte == b'\\')
        .count();
    if backslashes > 0 && (format == Format::Sql || format == Format::Json && backslashes % 2 == 1)
    {
        return None;
    }
    let (range, plain) = (kind.read)(text, at)?;
    if has_a_reader(text, &range, format) {
        return None;
    }
    Some(Fault::new(
        range,
        Cause::Escaped(kind.name),
        written(plain, format),
    ))
}

/// Whether the line holds markup, JSON or code, whose own reader will see to the escape.
fn has_a_reader(text: &[u8], escape: &Range<usize>, format: Format) -> bool {
    let line = line_near(text, escape.start, NEARBY);
    let before = &text[line.start..escape.start];
    let line = &text[line];
    let has = |part: &str| memchr::memmem::find(line, part.as_bytes()).is_some();
    let is_embedded = match text[escape.start] {
        b'&' => ["</", "/>", "<br", "<p>", "<a ", "<img", "<span"]
            .into_iter()
            .any(has),
        b'\\' => has(if format == Format::Json {
            "\\\":"
        } else {
            "\":"
        }),
        b'=' => has("=?"),
        _ => false,
    };
    let word_after = text.get(escape.end).is_some_and(u8::is_ascii_alphabetic);
    let is_in_a_word = before.last().is_some_and(u8::is_ascii_alphabetic) || word_after;
    match format {
        // Plain text may be any language's source, and JSON the strings of a program.
        Format::Text => {
            let is_among_escapes = text[escape.start] == b'\\'
                && !has("b'")
                && bytecount::count(line, b'\\') * 8 > line.len();
            is_embedded
                || is_among_escapes
                || !is_in_a_word
                || ["{", "\"", "(", "$", "#", "<!"].into_iter().any(has)
        }
        Format::Json => {
            is_embedded || !line.contains(&b' ') || !is_in_a_word && text[escape.start] != b'_'
        }
        _ => is_embedded,
    }
}

/// `plain` as a field of `format` can hold it, unless that depends on how the field is quoted.
fn written(plain: String, format: Format) -> Option<String> {
    let is_syntax = |c: char| match format {
        Format::Text => false,
        Format::Sql => c.is_control() || "'\"\\".contains(c),
        Format::Json => c.is_control(),
        _ => c.is_control() || "\"\\,;|".contains(c),
    };
    if plain.contains(is_syntax) {
        return None;
    }
    Some(if format == Format::Json {
        plain.replace('\\', r"\\").replace('"', "\\\"")
    } else {
        plain
    })
}

/// `&rsquo;`, with any number of `amp;` after its `&`.
fn entity(text: &[u8], at: usize) -> Option<Found> {
    let mut end = at + 1;
    while text[end..].starts_with(b"amp;") {
        end += "amp;".len();
    }
    let name = &text[end..text.len().min(end + 32)];
    match Syntax::Xml.read(&[b"&", name].concat()) {
        Some((Unescaped::Text(plain), length)) => Some((at..end + length - 1, plain)),
        _ => (end > at + 1).then(|| (at..end, "&".into())),
    }
}

fn hex_at(text: &[u8], at: usize, digits: usize) -> Option<Vec<u8>> {
    let digits = text.get(at..at + digits)?;
    digits
        .iter()
        .all(u8::is_ascii_hexdigit)
        .then(|| parse_hex(str::from_utf8(digits).ok()?).ok())?
}

/// One character beyond ASCII, as bytes of UTF-8 in hex with `prefix` before each.
fn utf8_in_hex(text: &[u8], start: usize, prefix: &[u8]) -> Option<Found> {
    let step = prefix.len() + 2;
    let byte = |index: usize| {
        let at = start + index * step;
        text.get(at..)?
            .starts_with(prefix)
            .then(|| hex_at(text, at + prefix.len(), 2))?
    };
    let bytes: Vec<u8> = (0..4).map_while(byte).flatten().collect();
    let c = utf8::char_at(&bytes, 0).filter(|c| !c.is_ascii())?;
    Some((start..start + step * c.len_utf8(), c.into()))
}

fn python_bytes(text: &[u8], at: usize) -> Option<Found> {
    match text[..at].ends_with(b"\\") {
        true => utf8_in_hex(text, at - 1, br"\\x"),
        false => utf8_in_hex(text, at, br"\x"),
    }
}

fn quoted_printable(text: &[u8], at: usize) -> Option<Found> {
    utf8_in_hex(text, at, b"=")
        .filter(|(range, _)| !text[range.clone()].iter().any(u8::is_ascii_lowercase))
}

fn char_in_hex(text: &[u8], at: usize, digits: usize) -> Option<char> {
    char::from_u32(
        hex_at(text, at, digits)?
            .iter()
            .fold(0, |code, &byte| code << 8 | u32::from(byte)),
    )
}

/// `\u00e9`, and `u00e9` that has lost its backslash. Identifiers have the second form too.
fn code_point(text: &[u8], at: usize) -> Option<Found> {
    let c = char_in_hex(text, at + 1, 4).filter(|&c| c >= '\u{a0}')?;
    let backslashes = text[..at]
        .iter()
        .rev()
        .take(2)
        .take_while(|&&byte| byte == b'\\')
        .count();
    let range = at - backslashes..at + 5;
    let plain = c.to_string();
    let is_usual = matches!(c, '\u{a0}'..='\u{17f}' | '\u{2010}'..='\u{20ac}');
    let has_a_word = || {
        text[..at].last().is_some_and(u8::is_ascii_alphabetic)
            || text.get(range.end).is_some_and(u8::is_ascii_lowercase)
            || c.is_lowercase() && text[at + 3].is_ascii_lowercase()
    };
    (backslashes > 0
        || is_usual
            && has_a_word()
            && !is_in_an_identifier(text, &range)
            && reads_better_as(text, range.clone(), &plain))
    .then_some((range, plain))
}

/// Whether the word around `range` has digits that are in no such escape, as a hash or a key has.
fn is_in_an_identifier(text: &[u8], range: &Range<usize>) -> bool {
    let is_word = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_+/=".contains(byte);
    let start = range.start
        - text[..range.start]
            .iter()
            .rev()
            .take(40)
            .take_while(is_word)
            .count();
    let end = range.end
        + text[range.end..]
            .iter()
            .take(40)
            .take_while(is_word)
            .count();
    let mut at = start;
    while at < end {
        match text[at] {
            b'u' if hex_at(text, at + 1, 4).is_some() => at += 5,
            byte if byte.is_ascii_alphabetic() => at += 1,
            _ => return true,
        }
    }
    false
}

/// `<U+0142>` or `<U+0001F600>`.
fn r_notation(text: &[u8], at: usize) -> Option<Found> {
    let digits = [4, 8]
        .into_iter()
        .find(|digits| text.get(at + 3 + digits) == Some(&b'>'))?;
    let c = char_in_hex(text, at + 3, digits).filter(|_| text[at + 1] == b'U')?;
    Some((at..at + digits + 4, c.into()))
}

/// `_x000D_`, which is nearly always the first half of a line ending whose second half is there.
fn excel(text: &[u8], at: usize) -> Option<Found> {
    let c = char_in_hex(text, at + 2, 4).filter(|_| text.get(at + 6) == Some(&b'_'))?;
    let plain = match (c, &text[at + 7..]) {
        ('\r', [b'\r' | b'\n' | b' ' | b'"', ..] | [b'\\', b'n', ..] | []) => String::new(),
        ('\r', _) => " ".into(),
        _ => c.into(),
    };
    Some((at..at + 7, plain))
}

/// Without its closing `-`, too much else looks like it.
fn utf7(text: &[u8], at: usize) -> Option<Found> {
    let (range, plain) = utf7_stretch(text, at)?;
    (text[range.end - 1] == b'-' && reads_better_as(text, range.clone(), &plain))
        .then_some((range, plain))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kernel::spellings;

    fn repairs(text: &str, format: Format) -> Vec<Option<String>> {
        let marks = spellings(text.as_bytes(), format == Format::Json);
        let faults = marks
            .iter()
            .filter_map(|at| judge(text.as_bytes(), at, format));
        faults
            .map(|fault| fault.replacement().map(String::from))
            .collect()
    }

    #[test]
    fn each_kind_is_read() {
        for (text, plain) in [
            ("Bakers&amp;amp;rsquo; union", "’"),
            ("salt &amp; pepper", "&"),
            (r"b'can\xe2\x80\x99t'", "’"),
            ("Zo=C3=AB", "ë"),
            ("Soiru00e9e", "é"),
            (r"Soir\u00e9e", "é"),
            ("Bia<U+0142>ystok", "ł"),
            ("Lane_x000D_\n", ""),
            ("San Mart+AO0-n", "í"),
        ] {
            assert_eq!(repairs(text, Format::Csv), [Some(plain.into())], "{text}");
        }
    }

    #[test]
    fn what_has_a_reader_or_is_no_escape_is_left() {
        for text in [
            "<p>a&nbsp;b</p>",
            r#"{"a": "\u00e9"}"#,
            "AT&T;",
            "x9Qu00e9Zk",
            "user u2019",
            "a=C3&b=A9",
            "1e+100-",
        ] {
            assert_eq!(repairs(text, Format::Csv), [], "{text}");
        }
        assert_eq!(repairs(r#""la soir\u00e9e""#, Format::Json), []);
    }

    #[test]
    fn a_repair_never_ends_its_field() {
        assert_eq!(repairs("a&quot;b", Format::Csv), [None]);
        assert_eq!(repairs("'it&#39;s'", Format::Sql), [None]);
        assert_eq!(
            repairs("\"a b&quot;c\"", Format::Json),
            [Some("\\\"".into())]
        );
    }
}
