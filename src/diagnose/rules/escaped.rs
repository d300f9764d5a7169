//! Escapes in data whose format does not read them. Some program wrote them for a reader that never came.

use std::ops::Range;

use crate::diagnose::cause::Cause;
use crate::diagnose::encoding::disguised::{reads_better_as, utf7_stretch};
use crate::diagnose::fault::{Fault, Kinds};
use crate::format::{Format, Structure};
use crate::text::line_near;
use crate::unicode::escape::{Syntax, Unescaped};
use crate::wrapper::Wrapper;

const NEARBY: usize = 600;

/// An escape, and the text that it stands for.
type Found = (Range<usize>, String);

/// The byte at which the kernel marks an escape, its kind, and what reads it if it stands where such escapes do.
type Kind = (u8, Wrapper, fn(&[u8], usize) -> Option<Found>);

const KINDS: [Kind; 7] = [
    (b'&', Wrapper::Entities, entity),
    (b'\\', Wrapper::ByteEscapes, python_bytes),
    (b'=', Wrapper::QuotedPrintable, quoted_printable),
    (b'u', Wrapper::UnicodeEscapes, code_point),
    (b'<', Wrapper::RNotation, r_notation),
    (b'_', Wrapper::ExcelEscapes, excel),
    (b'+', Wrapper::Utf7, utf7),
];

pub fn judge(text: &[u8], at: usize, structure: &Structure, kinds: &mut Kinds) -> Option<Fault> {
    let format = structure.format;
    let (_, wrapper, read) = KINDS.iter().find(|(mark, ..)| *mark == text[at])?;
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
    let (range, plain) = read(text, at)?;
    if has_a_reader(text, &range, format) {
        return None;
    }
    let replacement = structure.spell_value(plain);
    Some(kinds.fault(range, Cause::Escaped(*wrapper), replacement.as_deref()))
}

/// Whether the line holds markup, JSON or code, whose own reader will see to the escape.
fn has_a_reader(text: &[u8], escape: &Range<usize>, format: Format) -> bool {
    let line = line_near(text, escape.start, NEARBY);
    let before = &text[line.start..escape.start];
    let line = &text[line];
    let has = |part: &str| memchr::memmem::find(line, part.as_bytes()).is_some();
    let is_embedded = match text[escape.start] {
        b'&' => {
            let is_a_tag = |at: usize| {
                let tags = ["</", "/>", "<br", "<p>", "<a ", "<img", "<span"];
                tags.iter()
                    .any(|tag| line[at..].starts_with(tag.as_bytes()))
            };
            memchr::memchr2_iter(b'<', b'/', line).any(is_a_tag)
        }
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

/// The character beyond ASCII that `wrapper`'s escapes spell from `at` on.
fn beyond_ascii(wrapper: Wrapper, text: &[u8], at: usize) -> Option<Found> {
    let (c, length) = wrapper
        .read_char(&text[at..])
        .filter(|(c, _)| !c.is_ascii())?;
    Some((at..at + length, c.into()))
}

/// `\xc3\xa9`, or `\\xc3\\xa9` where the format has doubled each backslash.
fn python_bytes(text: &[u8], at: usize) -> Option<Found> {
    if !text[..at].ends_with(b"\\") {
        return beyond_ascii(Wrapper::ByteEscapes, text, at);
    }
    let (escapes, _) = text[at - 1..].as_chunks::<5>();
    let doubled = escapes
        .iter()
        .take(4)
        .take_while(|escape| escape[0] == b'\\');
    let single: Vec<u8> = doubled.flat_map(|escape| escape[1..].to_vec()).collect();
    let (_, plain) = beyond_ascii(Wrapper::ByteEscapes, &single, 0)?;
    Some((at - 1..at - 1 + 5 * plain.len(), plain))
}

fn quoted_printable(text: &[u8], at: usize) -> Option<Found> {
    beyond_ascii(Wrapper::QuotedPrintable, text, at)
}

/// `\u00e9`, and `u00e9` that has lost its backslash. Identifiers have the second form too.
fn code_point(text: &[u8], at: usize) -> Option<Found> {
    let (c, length) = Wrapper::LostBackslashes.read_char(&text[at..])?;
    let backslashes = text[..at]
        .iter()
        .rev()
        .take(2)
        .take_while(|&&byte| byte == b'\\')
        .count();
    let range = at - backslashes..at + length;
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
            b'u' if text
                .get(at + 1..at + 5)
                .is_some_and(|digits| digits.iter().all(u8::is_ascii_hexdigit)) =>
            {
                at += 5
            }
            byte if byte.is_ascii_alphabetic() => at += 1,
            _ => return true,
        }
    }
    false
}

/// `<U+0142>`.
fn r_notation(text: &[u8], at: usize) -> Option<Found> {
    let (c, length) = Wrapper::RNotation.read_char(&text[at..])?;
    Some((at..at + length, c.into()))
}

/// `_x000D_`, which is nearly always the first half of a line ending whose second half is there.
fn excel(text: &[u8], at: usize) -> Option<Found> {
    let (c, length) = Wrapper::ExcelEscapes.read_char(&text[at..])?;
    let plain = match (c, &text[at + length..]) {
        ('\r', [b'\r' | b'\n' | b' ' | b'"', ..] | [b'\\', b'n', ..] | []) => String::new(),
        ('\r', _) => " ".into(),
        _ => c.into(),
    };
    Some((at..at + length, plain))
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
        let structure = Structure::new(format, true, b"", b'\n');
        let faults = marks
            .iter()
            .filter_map(|at| judge(text.as_bytes(), at, &structure, &mut Kinds::default()));
        faults
            .map(|fault| fault.kind.replacement().map(String::from))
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
    fn json_may_have_doubled_the_backslashes() {
        assert_eq!(
            repairs(r#""the caf\\xc3\\xa9 is open""#, Format::Json),
            [Some("é".into())]
        );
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
