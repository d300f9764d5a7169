//! SQL scripts and dumps: the statements that set the client's encoding, and MySQL's binary strings.

use std::ops::Range;

use memchr::memmem;

use super::label::{Label, Vocabulary};
use crate::text::{line_near, statements};

const POSTGRES: Vocabulary = Vocabulary::Listed(
    "UTF8 LATIN1 LATIN2 LATIN3 LATIN4 LATIN5 LATIN6 LATIN7 LATIN8 LATIN9 LATIN10 ISO_8859_5 ISO_8859_6 ISO_8859_7 \
     ISO_8859_8 WIN866 WIN874 WIN1250 WIN1251 WIN1252 WIN1253 WIN1254 WIN1255 WIN1256 WIN1257 WIN1258 KOI8R KOI8U \
     SJIS EUC_JP EUC_KR UHC EUC_CN GBK GB18030 BIG5",
);
const MYSQL: Vocabulary = Vocabulary::Listed(
    "utf8mb4 ascii latin1 latin2 latin5 latin7 cp850 cp852 cp866 cp1250 cp1251 cp1256 cp1257 koi8r koi8u greek \
     hebrew tis620 macroman sjis cp932 ujis euckr gb2312 gbk gb18030 big5",
);
const BINARY: &[u8] = b"_binary";
/// How much may stand before `SET` on its line: an indent, or the comment that hides it from old servers.
const LONGEST_LEAD: usize = 16;

pub fn is_sql(opening: &[u8]) -> bool {
    let starts = [
        "insert into ",
        "replace into ",
        "create table ",
        "create database ",
        "drop table ",
        "lock tables ",
        "set names ",
        "set client_encoding",
        "set statement_timeout",
        "set sql_mode",
        "pragma ",
        "begin;",
        "begin transaction;",
        "start transaction;",
        "/*!",
        "/*m!",
        "\\connect ",
        "\\restrict ",
    ];
    let Some(first) = statements(opening, b"#").find(|line| !line.starts_with(b"--")) else {
        return false;
    };
    let first = first[..first.len().min(200)].to_ascii_lowercase();
    let is_copy = first.starts_with(b"copy ") && first.ends_with(b"from stdin;");
    is_copy
        || starts
            .iter()
            .any(|start| first.starts_with(start.as_bytes()))
            && opening.contains(&b';')
}

/// The labels anywhere in `text`. A dump of several databases has one for each.
pub fn labels(text: &[u8]) -> Vec<Label> {
    let starts = memmem::find_iter(text, b"SET ").chain(memmem::find_iter(text, b"set "));
    starts
        .filter_map(|start| label_of_statement(text, start))
        .collect()
}

fn label_of_statement(text: &[u8], start: usize) -> Option<Label> {
    let line = line_near(text, start, 200);
    let lead = text[line.start..start].trim_ascii();
    let is_first = lead.is_empty()
        || lead.ends_with(b";")
        || lead.starts_with(b"/*!") && lead.len() < LONGEST_LEAD;
    if !is_first {
        return None;
    }
    let statement = text[start..line.end].to_ascii_lowercase();
    let keys = [
        ("set client_encoding to ", POSTGRES),
        ("set client_encoding", POSTGRES),
        // Postgres knows this statement too, and wants its name quoted. MySQL takes the same.
        ("set names '", POSTGRES),
        ("set names ", MYSQL),
        ("set character set ", MYSQL),
        ("set character_set_client", MYSQL),
    ];
    let (key, vocabulary) = keys
        .into_iter()
        .find(|(key, _)| statement.starts_with(key.as_bytes()))?;
    let mut label = Label::at(text, start + key.len(), vocabulary)?;
    // A collation belongs to the old encoding, and goes with it.
    if let Some(collation) =
        statement[label.range.end.min(line.end) - start..].strip_prefix(b" collate ")
    {
        let length = collation
            .iter()
            .take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_')
            .count();
        label.range.end += " collate ".len() + length;
    }
    // A dump sets this for one table or routine, and then sets it back.
    if key.ends_with("character_set_client") {
        let length = memmem::find(&text[line.end..], b"character_set_client");
        label.scope = length.map(|length| line.end..line.end + length);
    }
    Some(label)
}

/// The contents of each `_binary '…'` in `bytes`, which may start inside one. One that is still open reaches the end.
pub fn binary_strings(bytes: &[u8], starts_inside: bool) -> Vec<Range<usize>> {
    let finder = memmem::Finder::new(BINARY);
    let next_start = |from: usize| {
        finder.find_iter(&bytes[from..]).find_map(|distance| {
            let after = from + distance + BINARY.len();
            let quote = after + usize::from(bytes.get(after) == Some(&b' '));
            let is_a_word = bytes[..from + distance]
                .last()
                .is_none_or(|before| b"(,= \t\n".contains(before));
            (is_a_word && bytes.get(quote) == Some(&b'\'')).then_some(quote + 1)
        })
    };
    let mut strings = Vec::new();
    let mut open = if starts_inside {
        Some(0)
    } else {
        next_start(0)
    };
    while let Some(start) = open {
        let end = start + string_length(&bytes[start..]);
        strings.push(start..end);
        open = next_start(end);
    }
    strings
}

fn string_length(bytes: &[u8]) -> usize {
    let mut at = 0;
    while let Some(distance) = bytes
        .get(at..)
        .and_then(|rest| memchr::memchr2(b'\\', b'\'', rest))
    {
        at += distance;
        if bytes[at] == b'\'' && bytes.get(at + 1) != Some(&b'\'') {
            return at;
        }
        at += 2;
    }
    bytes.len()
}

/// Whether a block may start at `at`: not within an escape, or within what opens or closes a binary string.
pub fn may_cut(window: &[u8], at: usize) -> bool {
    let opens_binary = memmem::find(
        &window[at.saturating_sub(8)..window.len().min(at + 6)],
        BINARY,
    )
    .is_some();
    !opens_binary && !matches!(window[..at].last(), Some(b'\\' | b'\''))
}

/// The contents of a binary string as `X'…'`, which has the same value and is ASCII, and how many bytes before the
/// contents that replaces too.
pub fn in_hex(contents: &[u8], is_continued: bool) -> (usize, Vec<u8>) {
    let digits = hex_digits_of(contents);
    if is_continued {
        (0, digits)
    } else {
        ("'".len(), [b" X'", &digits[..]].concat())
    }
}

fn hex_digits_of(contents: &[u8]) -> Vec<u8> {
    let mut value = Vec::new();
    let mut bytes = contents.iter().copied();
    while let Some(byte) = bytes.next() {
        let escaped = if b"\\'".contains(&byte) {
            bytes.next()
        } else {
            None
        };
        match escaped {
            None => value.push(byte),
            Some(b'0') => value.push(0),
            Some(b'b') => value.push(0x08),
            Some(b'n') => value.push(b'\n'),
            Some(b'r') => value.push(b'\r'),
            Some(b't') => value.push(b'\t'),
            Some(b'Z') => value.push(0x1a),
            Some(wildcard @ (b'%' | b'_')) => value.extend([b'\\', wildcard]),
            Some(other) => value.push(other),
        }
    }
    value
        .into_iter()
        .flat_map(crate::unicode::escape::hex_digits)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn binary_strings_are_found_and_spelt_in_hex() {
        let row = b"(_binary '\xff\\'\\0''','is_binary ''a''',_binary'\xfe";
        let strings: Vec<&[u8]> = binary_strings(row, false)
            .into_iter()
            .map(|range| &row[range])
            .collect();
        assert_eq!(strings, [&b"\xff\\'\\0''"[..], b"\xfe"]);
        assert_eq!(hex_digits_of(strings[0]), b"ff270027");
        assert_eq!(binary_strings(b"\xfd','a')", true).pop(), Some(0..1));
    }
}
