//! Question marks that an encoder wrote for what it could not. No single one proves that, so a text is judged by all.

use std::collections::HashSet;
use std::ops::Range;

use crate::decode::utf8;
use crate::diagnose::cause::{Cause, Loss};
use crate::diagnose::fault::{Fault, Kinds};
use crate::format::FieldEnds;
use crate::kernel::Marks;

const LONGEST_WORD: usize = 48;
/// A column that cannot hold an emoji gets this many question marks for it.
const FOR_AN_EMOJI: usize = 4;

pub fn find(text: &[u8], marks: &Marks) -> Vec<Fault> {
    let mut in_words = Vec::new();
    let mut alone = Vec::new();
    let mut done = 0;
    for at in marks.iter().filter(|&at| text[at] == b'?') {
        if at < done {
            continue;
        }
        done = at + text[at..].iter().take_while(|&&byte| byte == b'?').count();
        match word_around(text, at..done) {
            Some(word) if word == (at..done) => alone.push(word),
            Some(word) if stands_for_letters(text, at..done) => {
                done = word.end;
                in_words.push(word);
            }
            _ => {}
        }
    }
    let lost_words = alone
        .chunk_by(|a, b| a.end + 1 == b.start && text[a.end] == b' ')
        .filter(|phrase| {
            phrase.len() > 1
                && phrase
                    .iter()
                    .any(|word| word.len() % FOR_AN_EMOJI != 0 && word.len() != phrase[0].len())
        });
    in_words.extend(lost_words.flatten().cloned());
    let faults = |ranges: Vec<Range<usize>>, loss| {
        let mut kinds = Kinds::default();
        ranges
            .into_iter()
            .map(move |range| kinds.fault(range, Cause::Lost(loss), None))
    };
    if outnumber_questions(text, &in_words) {
        return faults(in_words, Loss::Letters).collect();
    }
    // People write runs of any length.
    let all = alone.len();
    alone.retain(|run| run.len() % FOR_AN_EMOJI == 0 && text[..run.start].ends_with(b" "));
    let are_emoji = alone.len() >= 2 && 4 * alone.len() >= 3 * all;
    faults(if are_emoji { alone } else { Vec::new() }, Loss::Emoji).collect()
}

/// The letters and question marks around `run`, unless they are part of a URL, a pattern or some code.
fn word_around(text: &[u8], run: Range<usize>) -> Option<Range<usize>> {
    let is_word = |c: &char| c.is_alphabetic() || *c == '?';
    let length = |chars: &mut dyn Iterator<Item = char>| {
        chars
            .take(LONGEST_WORD)
            .take_while(is_word)
            .map(char::len_utf8)
            .sum::<usize>()
    };
    let start = run.start - length(&mut utf8::chars_before(text, run.start));
    let end = run.end + length(&mut utf8::chars_from(text, run.end));
    let is_gap = |byte: Option<&u8>| {
        byte.is_none_or(|&byte| b" '".contains(&byte) || FieldEnds::USUAL.has(byte) && byte != b'|')
    };
    let ends_sentence =
        text.get(end).is_some_and(|byte| b".!:".contains(byte)) && is_gap(text.get(end + 1));
    (is_gap(text[..start].last()) && (is_gap(text.get(end)) || ends_sentence)).then_some(start..end)
}

/// A question is followed by a capital, even where its space is missing.
fn stands_for_letters(text: &[u8], run: Range<usize>) -> bool {
    utf8::char_at(text, run.end).is_some_and(char::is_lowercase)
}

/// Whether these words are several, and hold a good part of the question marks in `text`.
fn outnumber_questions(text: &[u8], words: &[Range<usize>]) -> bool {
    // Manuals write `?option?` too.
    let is_telling = |word: &&[u8]| {
        word.iter().all(|&byte| byte == b'?')
            || word[1..word.len() - 1].contains(&b'?') && word[0] != b'?'
            || !word.is_ascii()
    };
    let distinct: HashSet<&[u8]> = words
        .iter()
        .map(|word| &text[word.clone()])
        .filter(is_telling)
        .take(64)
        .collect();
    let own: usize = words
        .iter()
        .map(|word| bytecount::count(&text[word.clone()], b'?'))
        .sum();
    distinct.len() >= 2 && 3 * own >= bytecount::count(text, b'?')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lost_letters_are_told_from_questions() {
        for (text, loss) in [
            ("Bia?ystok\n?ód?\n", Some(Loss::Letters)),
            ("1,?????? ??? ????\n", Some(Loss::Letters)),
            ("Thanks ???? and more ????????\n", Some(Loss::Emoji)),
            ("Why?Who? What ??? Really ????\n", None),
            ("a.php?page and b.php?view, colou?r\n", None),
            ("x = a ?? b ?? c\n", None),
        ] {
            let faults = find(
                text.as_bytes(),
                &crate::kernel::spellings(text.as_bytes(), false),
            );
            assert_eq!(
                faults.first().map(|fault| fault.kind.cause.clone()),
                loss.map(Cause::Lost),
                "{text}"
            );
        }
    }
}
