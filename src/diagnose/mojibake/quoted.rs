//! Mojibake that is there on purpose. It really is mojibake, so only its context tells it apart.

use memchr::memmem;

use super::{Subject, Undoing};
use crate::diagnose::decision::Answer;
use crate::format::{Format, IGNORE_COMMENT};
use crate::text::line_near;

/// A text that talks about mojibake has a few examples; one that is damaged has it all over.
const MOST_EXAMPLES: usize = 24;
const LINES_AROUND: usize = 3;
const LONGEST_LINE: usize = 400;

/// What a text that quotes mojibake says near it.
const TOPICS: [&str; 14] = [
    "latin1", "latin-1", "latin_1", "8859", "1252", "1251", "utf-8", "utf8", "utf_8", "mojibake",
    "encod", "decod", "garbl", "ascii",
];

pub fn spare(undoings: &mut Vec<Undoing>, subject: &Subject) {
    if undoings.is_empty() {
        return;
    }
    if is_a_vocabulary(subject.text) {
        return undoings.clear();
    }
    undoings.retain(|undoing| !is_shown_beside_its_repair(undoing, subject.text));
    if undoings.len() <= MOST_EXAMPLES {
        for undoing in undoings
            .iter_mut()
            .filter(|undoing| is_an_example(undoing, subject))
        {
            undoing.answer = undoing.answer.min(Answer::Probable);
        }
    }
    // A damaged program has mojibake in its words too.
    let is_sought =
        |undoing: &Undoing| undoing.answer != Answer::Sure || is_only_in_literals(undoing, subject);
    if undoings.iter().all(is_sought) {
        for undoing in undoings {
            undoing.answer = undoing.answer.min(Answer::Probable);
        }
    }
}

/// Whether each character that it makes is a string by itself in a program, as in `replace("â€™", "'")`. Such a
/// program is looking for the mojibake.
fn is_only_in_literals(undoing: &Undoing, subject: &Subject) -> bool {
    if !matches!(
        subject.format,
        Format::Code | Format::Python | Format::Shell
    ) {
        return false;
    }
    let byte_at = |at: usize| subject.text.get(at).map_or('\n', |&byte| char::from(byte));
    let before = byte_at(undoing.start.wrapping_sub(1));
    let after = byte_at(undoing.range().end);
    let chars: Vec<char> = [before]
        .into_iter()
        .chain(undoing.repaired.chars())
        .chain([after])
        .collect();
    chars
        .array_windows()
        .all(|&[open, c, close]| c.is_ascii() || open == close && "\"'`/".contains(open))
}

/// A tokenizer spells each byte as a character, and a space as `Ġ`. Maltese has that letter too, but fewer than its others.
fn is_a_vocabulary(text: &[u8]) -> bool {
    let count = |letter: &str| memmem::find_iter(text, letter).count();
    let spaces = count("Ġ");
    spaces >= 2 && spaces > count("ġ") + count("ħ") + count("ż")
}

/// A table of replacements has the right character beside the garbled one, each by itself.
fn is_shown_beside_its_repair(undoing: &Undoing, text: &[u8]) -> bool {
    let is_gap = |c: char| c.is_ascii() && !c.is_ascii_alphabetic();
    if undoing.garbled.len() > LONGEST_LINE {
        return false;
    }
    let mut made = undoing
        .repaired
        .split(is_gap)
        .filter(|word| !word.is_ascii())
        .peekable();
    if !made.clone().all(|word| word.chars().count() == 1) {
        return false;
    }
    let line = String::from_utf8_lossy(&text[line_near(text, undoing.start, LONGEST_LINE)]);
    let is_beside = |word: &str| line.split(is_gap).any(|other| other == word);
    made.peek().is_some() && made.all(is_beside)
}

/// Whether a word that it would make stands on its line already, as in a test or in "`Ã©` instead of `é`".
fn is_compared_with_its_repair(undoing: &Undoing, line: &[u8]) -> bool {
    let is_gap = |c: char| c.is_ascii() && !c.is_ascii_alphabetic();
    let count = |text: &str, word: &str| text.split(is_gap).filter(|other| *other == word).count();
    let line = String::from_utf8_lossy(line);
    let is_made_and_there = |word: &str| {
        !word.is_ascii()
            && count(&undoing.repaired, word) > count(undoing.garbled, word)
            && count(&line, word) > 0
    };
    undoing.garbled.len() <= LONGEST_LINE && undoing.repaired.split(is_gap).any(is_made_and_there)
}

/// Whether it stands in source code or a document, beside its repair or with an encoding named within a few lines.
fn is_an_example(undoing: &Undoing, subject: &Subject) -> bool {
    let text = subject.text;
    let line = line_near(text, undoing.start, LONGEST_LINE);
    let quotes = |byte: &u8| b"\"'`".contains(byte);
    let may_quote = match subject.format {
        Format::Code
        | Format::Python
        | Format::Shell
        | Format::Vim
        | Format::Document
        | Format::Tex => true,
        // Source code in a pipe has no name to tell it by.
        Format::Text | Format::Config => {
            text[line.clone()].contains(&b'(')
                && text[line.clone()]
                    .iter()
                    .filter(|byte| quotes(byte))
                    .count()
                    >= 2
        }
        _ => false,
    };
    if !may_quote {
        return false;
    }
    if is_compared_with_its_repair(undoing, &text[line.clone()]) {
        return true;
    }
    let reach = (LINES_AROUND + 1) * LONGEST_LINE;
    let before = text[line.start.saturating_sub(reach)..line.start]
        .rsplit(|&byte| byte == b'\n')
        .take(LINES_AROUND + 1);
    let after = text[line.start..text.len().min(line.start + reach)]
        .split(|&byte| byte == b'\n')
        .take(LINES_AROUND + 1);
    before.chain(after).any(|line| {
        let lower = line.to_ascii_lowercase();
        let has = |word: &&str| memmem::find(&lower, word.as_bytes()).is_some();
        // The file's own label and an ignore comment are no talk about encodings.
        TOPICS.iter().any(has) && !["coding:", "charset", IGNORE_COMMENT].iter().any(has)
    })
}
