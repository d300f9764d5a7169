//! hunspell's affix files: the `SET` line.

use super::label::{Label, Vocabulary};
use crate::text::{lines, without_bom};

/// As hunspell(5) lists them.
const NAMES: Vocabulary = Vocabulary::Listed(
    "UTF-8 ISO8859-1 ISO8859-2 ISO8859-3 ISO8859-4 ISO8859-5 ISO8859-6 ISO8859-7 ISO8859-8 ISO8859-9 ISO8859-10 \
     ISO8859-13 ISO8859-14 ISO8859-15 KOI8-R KOI8-U microsoft-cp1251",
);

pub fn is_affix_file(opening: &[u8]) -> bool {
    memchr::memmem::find(opening, b"SET").is_some()
        && label(opening).is_some_and(|label| label.encoding.is_some())
}

pub fn label(text: &[u8]) -> Option<Label> {
    let (start, line) =
        lines(text).find(|(_, line)| words(without_bom(line)).next() == Some(b"SET"))?;
    let key = line.len() - without_bom(line).trim_ascii_start().len() + "SET".len();
    (words(line).count() == 2).then(|| Label::at(text, start + key, NAMES))?
}

/// Unless a `FLAG` line says otherwise, each flag is one byte, in UTF-8 too.
pub fn hindrance(text: &[u8]) -> Option<&'static str> {
    let has_high_flag = |line: &[u8]| {
        let mut words = words(line);
        matches!(words.next(), Some(b"PFX" | b"SFX"))
            && words.next().is_some_and(|flag| !flag.is_ascii())
    };
    let is_bound = lines(text).any(|(_, line)| has_high_flag(line));
    is_bound.then_some("its flags are single bytes, which another encoding would change")
}

fn words(line: &[u8]) -> impl Iterator<Item = &[u8]> {
    line.split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty())
}
