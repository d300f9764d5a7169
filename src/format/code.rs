//! Source code and configuration: what is syntax on a line, and the comments that name an encoding.

use memchr::memmem;

use super::Format;
use super::label::{Label, Vocabulary};
use crate::text::{line_near, lines, statements, without_bom};

/// How far back along its line a place is read.
const NEARBY: usize = 400;
/// Vim reads its mode lines among this many at each end of a file, and Emacs its variables in this many last bytes.
const MODE_LINES: usize = 5;
const LOCAL_VARIABLES: usize = 3000;

/// The format of a script whose first line names its interpreter.
pub fn by_shebang(text: &[u8]) -> Option<Format> {
    let command = lines(text)
        .next()?
        .1
        .strip_prefix(b"#!")?
        .trim_ascii_start();
    let mut words = command
        .strip_prefix(b"/")?
        .split(|byte| b"/ ".contains(byte));
    let language = |word: &[u8]| match word {
        b"sh" | b"bash" | b"dash" | b"zsh" | b"ksh" => Some(Format::Shell),
        _ => word.starts_with(b"python").then_some(Format::Python),
    };
    Some(words.find_map(language).unwrap_or(Format::Code))
}

pub fn is_vim_script(opening: &[u8]) -> bool {
    script_encodings(opening).next().is_some()
}

/// Only its label makes it matter whether a text is Python.
pub fn is_python(opening: &[u8]) -> bool {
    let is_statement = |line: &[u8]| {
        let starts = ["import ", "from ", "def ", "class ", "print", "\"\"\""];
        let is_assignment =
            key_length(line).is_some_and(|key| line[key..].trim_ascii_start().starts_with(b"="));
        starts
            .iter()
            .any(|start| line.starts_with(start.as_bytes()))
            || is_assignment
    };
    let has_label =
        coding_line(opening, Format::Python).is_some_and(|label| label.encoding.is_some());
    has_label && statements(opening, b"#").any(is_statement)
}

/// Whether nearly every line is a key with its value, a section or an item.
pub fn is_config(opening: &[u8]) -> bool {
    let mut settings = 0;
    let mut others = 0;
    for line in statements(opening, b"#;").take(40) {
        let has_key = key_length(line).is_some_and(|key| match &line[key..] {
            [b':', ..] => line[0].is_ascii_lowercase() && !line[key..].starts_with(b"://"),
            rest => rest.trim_ascii_start().starts_with(b"="),
        });
        if has_key {
            settings += 1;
        } else if !line.starts_with(b"-") && !line.starts_with(b"[") {
            others += 1;
        }
    }
    settings > 4 * others
}

/// The length of the name that `line` starts with.
pub(super) fn key_length(line: &[u8]) -> Option<usize> {
    let is_key = |byte: &&u8| byte.is_ascii_alphanumeric() || b"_.-".contains(byte);
    line.first()?
        .is_ascii_alphabetic()
        .then(|| line.iter().take_while(is_key).count())
}

/// The part of its line before `at`, unless a straight-quoted string or a comment is open there.
pub fn before(text: &[u8], at: usize) -> Option<&[u8]> {
    let before = &text[line_near(text, at, NEARBY).start..at];
    let mut open = None;
    let mut bytes = before.iter().enumerate();
    while let Some((index, &byte)) = bytes.next() {
        match (open, byte) {
            (_, b'\\') => drop(bytes.next()),
            (Some(quote), _) if quote == byte => open = None,
            (None, b'"' | b'\'' | b'`') => open = Some(byte),
            (None, b'#') => return None,
            (None, b'/') if matches!(before.get(index + 1), Some(b'/' | b'*')) => return None,
            _ => {}
        }
    }
    (open.is_none() && before.len() < NEARBY).then_some(before)
}

/// Whether `at` is in a program's statement, and not in a string, a comment or the prose of a here-document.
pub fn is_in_statement(text: &[u8], at: usize) -> bool {
    let Some(line) = before(text, at).map(<[u8]>::trim_ascii) else {
        return false;
    };
    let words = line.split(|&byte| byte == b' ').rev();
    let plain_words = words
        .take_while(|word| word.iter().all(u8::is_ascii_alphabetic))
        .count();
    let starts_prose = line
        .first()
        .is_some_and(|first| first.is_ascii_uppercase() || b"*<".contains(first));
    line.is_ascii() && (line.contains(&b'=') || !starts_prose && plain_words <= 3)
}

/// Whether `at` is in the gap around a key's `:` or `=`, or after an item's dash. The value after it may be prose.
pub fn is_between_key_and_value(text: &[u8], at: usize) -> bool {
    let line = text[line_near(text, at, NEARBY).start..at].trim_ascii();
    let setting = line.trim_prefix(b"-").trim_ascii_start();
    match key_length(setting).map(|key| setting[key..].trim_ascii_start()) {
        None => setting.is_empty(),
        Some(b":" | b"=") => true,
        Some(b"") => text[at..].iter().find(|byte| byte.is_ascii_graphic()) == Some(&b'='),
        Some(_) => false,
    }
}

/// The labels in the comments at the start of a text.
pub fn opening_labels(text: &[u8], format: Format) -> Vec<Label> {
    let mode_lines = lines(text)
        .take(MODE_LINES)
        .filter_map(|(start, line)| vim_mode_line(text, start, line));
    coding_line(text, format)
        .into_iter()
        .chain(mode_lines)
        .collect()
}

/// The labels in the comments at the end of a text.
pub fn closing_labels(text: &[u8]) -> Vec<Label> {
    let tail = text.len().saturating_sub(LOCAL_VARIABLES);
    let mut labels = Vec::new();
    if let Some(section) = memmem::find_iter(&text[tail..], b"Local Variables:")
        .last()
        .map(|at| tail + at)
    {
        let key =
            memmem::find(&text[section..], b" coding:").map(|at| section + at + " coding:".len());
        labels.extend(key.and_then(|key| Label::at(text, key, Vocabulary::CodePages)));
    }
    let last_lines = memchr::memrchr_iter(b'\n', &text[tail..])
        .nth(MODE_LINES)
        .map_or(tail, |end| tail + end);
    for (start, line) in lines(&text[last_lines..]) {
        labels.extend(vim_mode_line(text, last_lines + start, line));
    }
    labels
}

/// A `coding:` in the first two lines. Python and Ruby take any comment with that word (PEP 263); elsewhere that would
/// also match a remark on some other file, so it must stand alone or between Emacs's `-*-`.
fn coding_line(text: &[u8], format: Format) -> Option<Label> {
    let skipped = text.len() - without_bom(text).len();
    let is_ruby = lines(text)
        .next()
        .is_some_and(|(_, first)| first.starts_with(b"#!") && first.ends_with(b"ruby"));
    for (start, line) in lines(&text[skipped..]).take(2) {
        let comment = line.trim_ascii_start().strip_prefix(b"#");
        for key in memmem::find_iter(line, b"coding") {
            let end = key + "coding".len();
            let is_alone = comment.is_some()
                && matches!(line[..key].trim_ascii()[1..].trim_ascii(), b"" | b"en");
            let is_label = memmem::find(&line[..key], b"-*-").is_some()
                || comment.is_some() && (format == Format::Python || is_ruby)
                || is_alone && format != Format::Shell;
            if is_label && matches!(line.get(end), Some(b':' | b'=')) {
                return Label::at(text, skipped + start + end, Vocabulary::CodePages);
            }
        }
        if format == Format::Python && comment.is_none() && !line.trim_ascii().is_empty() {
            break;
        }
    }
    None
}

fn vim_mode_line(text: &[u8], start: usize, line: &[u8]) -> Option<Label> {
    let options = memmem::find(line, b"vim:")?;
    let end_of = |key: &str| Some(memmem::find(&line[options..], key.as_bytes())? + key.len());
    let key = end_of("fileencoding=").or_else(|| end_of("fenc="))?;
    Label::at(text, start + options + key, Vocabulary::CodePages)
}

/// Vim's `scriptencoding` commands, which it takes in any abbreviation from `scripte` on.
pub fn script_encodings(text: &[u8]) -> impl Iterator<Item = Label> {
    memmem::find_iter(text, b"scripte").filter_map(|start| {
        let indent = &text[line_near(text, start, NEARBY).start..start];
        let length = text[start..]
            .iter()
            .take_while(|byte| byte.is_ascii_lowercase())
            .count();
        let is_command = indent.iter().all(|byte| b" \t:".contains(byte))
            && b"scriptencoding".starts_with(&text[start..start + length]);
        is_command.then(|| Label::at(text, start + length, Vocabulary::CodePages))?
    })
}

/// Where Python source with no label takes one for `name`, and what to put there.
pub fn new_python_label(text: &[u8], name: &str) -> (usize, String) {
    let first_end = memchr::memchr(b'\n', text).map_or(0, |end| end + 1);
    let ending = if text[..first_end].ends_with(b"\r\n") {
        "\r\n"
    } else {
        "\n"
    };
    let at = if text.starts_with(b"#!") {
        first_end
    } else {
        text.len() - without_bom(text).len()
    };
    (
        at,
        format!("# -*- coding: {} -*-{ending}", name.to_ascii_lowercase()),
    )
}
