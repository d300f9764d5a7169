//! TeX: the options of `inputenc`.

use memchr::memmem;

use super::label::{Label, Vocabulary};
use crate::text::{line_around, statements};

/// The encodings of `inputenc` and of LaTeX's Cyrillic bundle.
const NAMES: Vocabulary = Vocabulary::Listed(
    "utf8 ascii latin1 latin2 latin3 latin4 latin5 latin9 latin10 cp437 cp850 cp852 cp865 cp1250 cp1252 cp1257 \
     applemac cp1251 cp855 cp866 iso88595 koi8-r koi8-u maccyr",
);

pub fn is_tex(opening: &[u8]) -> bool {
    let starts_with_a_command = statements(opening, b"%")
        .next()
        .is_some_and(|first| first.starts_with(b"\\"));
    let commands = ["\\documentclass", "\\usepackage", "\\RequirePackage"];
    starts_with_a_command
        && commands
            .iter()
            .any(|command| memmem::find(opening, command.as_bytes()).is_some())
}

/// The labels of the preamble. Later ones are mostly examples in a manual.
pub fn labels(text: &[u8]) -> Vec<Label> {
    let is_live = |at: &usize| !text[line_around(text, *at).start..*at].contains(&b'%');
    // A chapter in a file of its own has no preamble.
    let body_starts = [
        "\\begin{document}",
        "\\begin{verbatim}",
        "\\chapter{",
        "\\section{",
    ];
    let preamble_end = body_starts
        .iter()
        .filter_map(|start| memmem::find_iter(text, start).find(is_live))
        .min();
    let preamble = &text[..preamble_end.unwrap_or(text.len())];
    let options = memmem::find_iter(preamble, b"]{inputenc}")
        .filter(is_live)
        .filter_map(|end| {
            // Of several options, the last one holds.
            let start = memchr::memrchr2(b'[', b',', &text[..end])?;
            Label::at(text, start + 1, NAMES)
        });
    let switch = "\\inputencoding{";
    let switches = memmem::find_iter(preamble, switch).filter(is_live);
    options
        .chain(switches.filter_map(|at| Label::at(text, at + switch.len(), NAMES)))
        .collect()
}
