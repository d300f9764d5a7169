//! What letter statistics miss: the shapes of correct text that happen to spell UTF-8.

use super::page::Page;
use super::undo::Undone;
use crate::decode::Encoding;
use crate::model::{self, Bits, Family};

/// The encoding to name for a step: only Latin-1 leaves the C1 controls that windows-1252 has characters for.
pub fn reader(garbled: &str, written: Encoding, page: Page) -> Encoding {
    let only_latin_1 = |c: char| {
        matches!(c, '\u{80}'..='\u{9f}') && !matches!(c, '\u{81}' | '\u{8d}' | '\u{8f}' | '\u{90}' | '\u{9d}')
    };
    let is_latin_1 = page == Page::WESTERN && (written == Encoding::WINDOWS_1252 || garbled.contains(only_latin_1));
    if is_latin_1 { Encoding::LATIN_1 } else { page.encoding() }
}

/// Whether `text` has a C1 control that is not a real NEL, which has text after it, and not a terminal's CSI.
pub fn has_stray_c1(text: &str) -> bool {
    text.match_indices(|c| matches!(c, '\u{80}'..='\u{9f}')).any(|(at, c1)| {
        let (before, after) = (text[..at].chars().next_back(), text[at + c1.len()..].chars().next());
        match c1 {
            "\u{85}" => {
                before.is_some_and(|c| !c.is_whitespace() && !c.is_ascii_punctuation())
                    && after.is_none_or(|c| !c.is_alphanumeric())
            }
            "\u{9b}" => !after.is_some_and(|c| c.is_ascii_digit()),
            _ => true,
        }
    })
}

/// The bits that speak against `undone` as the repair of `garbled`.
pub fn doubt(garbled: &str, undone: &Undone, page: Page) -> Bits {
    let mut doubt = 0.0;
    if undone.restored == 0 && !has_capital_inside_word(garbled) {
        // `Ã` or `Â` before a space, in capitals or alone, is Portuguese, Romanian or talk of the letter.
        doubt += 14.0;
    }
    if undone.restored <= 3 && ends_words_only(garbled) {
        doubt += 9.0;
    }
    if page != Page::WESTERN && !has_a_word(&undone.text) {
        doubt += if is_drawing(garbled) { 40.0 } else { 8.0 };
    }
    // A character restored in a script that nothing around it uses.
    if undone.restored + undone.guessed <= 2 && undone.text.chars().any(is_exotic) {
        doubt += 8.0;
    }
    doubt + 6.0 * undone.lost as Bits
}

/// Whether a non-ASCII capital follows a small letter, as a misread lead byte does and real spelling does not.
pub fn has_capital_inside_word(text: &str) -> bool {
    text.chars().zip(text.chars().skip(1)).any(|(before, c)| before.is_lowercase() && c.is_uppercase() && !c.is_ascii())
}

/// Whether each non-ASCII run is a word's last letter and then punctuation that may follow a word, as in `IRMÃ…`.
fn ends_words_only(text: &str) -> bool {
    let chars: Vec<char> = text.chars().collect();
    let closes = |c: char| {
        matches!(
            c,
            '…' | '”'
                | '“'
                | '’'
                | '»'
                | '«'
                | '™'
                | '®'
                | '\u{a0}'
                | '–'
                | '—'
                | '°'
                | '²'
                | '³'
                | '¡'
                | '¿'
                | '§'
                | '©'
                | '•'
                | '´'
        )
    };
    let mut at = 0;
    while at < chars.len() {
        if chars[at].is_ascii() || closes(chars[at]) && at > 0 && !chars[at - 1].is_ascii() {
            at += 1;
            continue;
        }
        let marks = chars[at + 1..].iter().take_while(|&&c| closes(c)).count();
        let before = at.checked_sub(1).map(|index| chars[index]).filter(|c| c.is_alphabetic());
        let after = chars.get(at + 1 + marks).filter(|c| c.is_alphabetic());
        let same_case = before.map_or(after.is_some() && chars[at + 1] == '’' || after.is_none(), |before| {
            before.is_uppercase() == chars[at].is_uppercase()
        });
        let word_ends = after.is_none() || marks > 0 && matches!(chars[at + marks], '’' | '\u{a0}' | '–' | '—');
        if !chars[at].is_alphabetic() || marks == 0 || !same_case || !word_ends {
            return false;
        }
        at += 1 + marks;
    }
    true
}

/// Whether some non-ASCII character stands beside a letter or digit, or is a word by itself.
fn has_a_word(text: &str) -> bool {
    let is_word = |c: char| model::family(c) == Some(Family::Cjk);
    let touches = |(a, b): (char, char)| !a.is_ascii() && b.is_alphanumeric() || !b.is_ascii() && a.is_alphanumeric();
    text.chars().any(is_word) || text.chars().zip(text.chars().skip(1)).any(touches)
}

/// Box drawing and mathematics, which DOS and Mac pages put where UTF-8 has its leads.
fn is_drawing(text: &str) -> bool {
    text.chars()
        .filter(|c| !c.is_ascii())
        .all(|c| matches!(c, '\u{2190}'..='\u{25ff}' | 'π' | '°' | '±' | '·' | 'µ' | '²' | '¬' | 'Ω'))
}

fn is_exotic(c: char) -> bool {
    matches!(c, '\u{180}'..='\u{217}' | '\u{21c}'..='\u{2ff}' | '\u{460}'..='\u{48f}' | '\u{500}'..='\u{530}' | '\u{700}'..='\u{8ff}')
}

/// Whether `text` has more Latin-1 characters than any Western language strings together.
pub fn is_unnatural_latin(text: &str) -> bool {
    let (mut run, mut longest, mut count) = (0, 0, 0);
    for c in text.chars() {
        match c {
            _ if c.is_ascii() || matches!(c, '\u{a0}' | '«' | '»') => run = 0,
            '\u{80}'..='\u{9f}' | 'ƒ' | '‚' => (run, count) = (run + 2, count + 2),
            '\u{2dd}'..='\u{2012}' | '\u{2123}'.. => return false,
            _ => (run, count) = (run + 1, count + 1),
        }
        longest = longest.max(run);
    }
    longest >= 3 && count >= 4
}

/// Whether the non-ASCII words of `text` cost what words of a language do, and not what a row of letters does.
pub fn reads_as_words(text: &str) -> bool {
    let words: Vec<&str> =
        text.split(|c: char| c.is_ascii() && !c.is_ascii_alphabetic()).filter(|word| !word.is_ascii()).collect();
    let allowance = |c: char| if model::family(c) == Some(Family::Cjk) { 13.0 } else { 5.5 };
    let joined = words.join(" ");
    model::cost(joined.as_bytes()) < 12.0 + joined.chars().map(allowance).sum::<Bits>()
}
