//! What letter statistics miss: the shapes of correct text that happen to spell UTF-8.

use super::page::Page;
use super::undo::Undone;
use crate::decode::Encoding;
use crate::model::{self, Bits, Family};

/// The encoding to name for a step: only Latin-1 leaves the C1 controls that windows-1252 has characters for.
pub fn reader(garbled: &str, written: Encoding, page: Page) -> Encoding {
    let only_latin_1 = |c: char| {
        matches!(c, '\u{80}'..='\u{9f}')
            && !matches!(c, '\u{81}' | '\u{8d}' | '\u{8f}' | '\u{90}' | '\u{9d}')
    };
    let is_latin_1 = page == Page::WESTERN
        && (written == Encoding::WINDOWS_1252 || garbled.contains(only_latin_1));
    if is_latin_1 {
        Encoding::LATIN_1
    } else {
        page.encoding()
    }
}

/// Whether `text` has a C1 control that is not a real NEL, which has text after it, and not a terminal's CSI.
pub fn has_stray_c1(text: &str) -> bool {
    text.match_indices(|c| matches!(c, '\u{80}'..='\u{9f}'))
        .any(|(at, c1)| {
            let before = text[..at].chars().next_back();
            let after = text[at + c1.len()..].chars().next();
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
    let mut doubt = 6.0 * undone.lost as Bits;
    if undone.restored == 0 && !has_capital_inside_word(garbled) {
        // `Ã` or `Â` before a space, in capitals or alone, is Portuguese, Romanian or talk of the letter.
        doubt += 14.0;
    }
    if undone.restored <= 3 {
        doubt += word_endings(garbled).unwrap_or(0.0);
    }
    if page != Page::WESTERN && !has_a_word(&undone.text) {
        // One symbol out of two is what kaomoji are made of.
        let is_one_pair = garbled.chars().filter(|c| !c.is_ascii()).count() <= 2;
        doubt += if is_drawing(garbled) || is_one_pair {
            40.0
        } else {
            6.0
        };
    }
    if page != Page::WESTERN
        && undone.restored <= 2
        && is_drawing(garbled)
        && !is_in_a_word(garbled)
    {
        doubt += 30.0;
    }
    let mut restored = undone.text.chars().filter(|c| !c.is_ascii());
    if page != Page::WESTERN
        && restored
            .next()
            .is_some_and(|first| restored.all(|c| c == first))
        && !touches_a_letter(garbled)
    {
        // A two-letter word, such as a unit, that spells UTF-8 by chance does so each time that it comes.
        doubt += 25.0 * undone.restored.saturating_sub(1) as Bits;
    }
    let exotic = undone.text.chars().filter(|&c| is_exotic(c)).count();
    if 2 * exotic >= undone.restored + undone.guessed {
        doubt += if is_drawing(garbled) { 30.0 } else { 12.0 } * exotic as Bits
            / if page == Page::WESTERN {
                exotic.max(1) as Bits
            } else {
                1.0
            };
    }
    doubt
}

/// Whether a non-ASCII capital follows a small letter, as a misread lead byte does and real spelling does not.
pub fn has_capital_inside_word(text: &str) -> bool {
    text.chars()
        .zip(text.chars().skip(1))
        .any(|(before, c)| before.is_lowercase() && c.is_uppercase() && !c.is_ascii())
}

/// The doubt that is due if each non-ASCII run is a word's last letter and then punctuation that may follow a word,
/// as in `IRMÃ…`.
fn word_endings(text: &str) -> Option<Bits> {
    let chars: Vec<char> = text.chars().collect();
    let closes = |c: char| "…”“’»«™®\u{a0}–—°²³¡¿§©•´".contains(c);
    let mut at = 0;
    let mut doubt = 9.0;
    let mut is_quoted = false;
    while let Some(&c) = chars.get(at) {
        at += 1;
        is_quoted |= matches!(c, '“' | '«' | '‘' | '„');
        if c.is_ascii() || matches!(c, '“' | '«' | '‘' | '„') {
            continue;
        }
        let marks = &chars[at..at + chars[at..].iter().take_while(|&&c| closes(c)).count()];
        let before: Vec<char> = chars[..at - 1]
            .iter()
            .rev()
            .copied()
            .take_while(|c| c.is_alphabetic())
            .take(3)
            .collect();
        at += marks.len();
        let last = *marks.last()?;
        let after = chars.get(at).filter(|c| c.is_alphabetic());
        let goes_on = after.is_some_and(|after| match last {
            '’' => chars.get(at + 1).is_some_and(|c| c.is_alphabetic()) && before.is_empty(),
            '\u{a0}' | '–' | '—' => before.len() < 2 && after.is_lowercase(),
            _ => true,
        });
        if goes_on
            || before
                .first()
                .is_some_and(|before| before.is_uppercase() != c.is_uppercase())
            || !c.is_alphabetic() && !is_quoted
        {
            return None;
        }
        // A quote that was opened, a possessive, or a space between two words in capitals is all but sure.
        if is_quoted && matches!(marks[0], '”' | '»' | '’' | '“')
            || after.is_some() && before.len() != 1 && matches!(last, '’' | '\u{a0}')
        {
            doubt = 24.0;
        }
    }
    Some(doubt)
}

/// Whether some non-ASCII character is a letter, or belongs to a word or a number.
fn has_a_word(text: &str) -> bool {
    let chars: Vec<char> = text.chars().collect();
    let is_inside = |[a, b, c]: &[char; 3]| {
        let is_typography = |c: &char| "«»¡¿…\u{a0}".contains(*c);
        let beside_a_word = b.is_alphanumeric()
            && (is_typography(a) && c.is_alphanumeric() || a.is_alphanumeric() && is_typography(c));
        beside_a_word
            || !b.is_ascii()
                && (a.is_alphanumeric() && c.is_alphanumeric() || a.is_numeric() || c.is_numeric())
    };
    chars
        .iter()
        .any(|&c| !c.is_ascii() && model::family(c).is_some())
        || chars.array_windows().any(is_inside)
}

/// Whether some non-ASCII character has an ASCII letter beside it.
pub fn touches_a_letter(text: &str) -> bool {
    text.as_bytes().array_windows().any(|[a, b]| {
        a.is_ascii_alphabetic() && !b.is_ascii() || !a.is_ascii() && b.is_ascii_alphabetic()
    })
}

/// Whether a drawing character stands in a word. Beside a mathematical sign, one letter is a variable.
fn is_in_a_word(text: &str) -> bool {
    if !text.contains(|c| matches!(c, '\u{2200}'..='\u{22ff}')) {
        return touches_a_letter(text);
    }
    let is_beside = |three: &[u8; 3]| {
        [&three[..2], &three[1..]]
            .iter()
            .any(|two| two.iter().all(u8::is_ascii_alphabetic))
            && !three.is_ascii()
    };
    text.as_bytes().array_windows().any(is_beside)
        && !["=", "^", "+", "≈π", "∞"]
            .iter()
            .any(|sign| text.contains(sign))
}

/// Box drawing and mathematics, which DOS and Mac pages put where UTF-8 has its leads.
fn is_drawing(text: &str) -> bool {
    text.chars().filter(|c| !c.is_ascii()).all(|c| {
        matches!(
            c,
            '\u{2190}'..='\u{25ff}' | 'π' | '°' | '±' | '·' | 'µ' | '²' | '¬' | 'Ω'
        )
    })
}

/// Characters that a chance pair of bytes often spells, and real text seldom holds.
fn is_exotic(c: char) -> bool {
    let is_used = matches!(c, 'Ə' | 'ə' | 'Ơ' | 'ơ' | 'Ư' | 'ư' | 'Ș'..='ț' | 'ʻ' | 'ʼ');
    !is_used
        && matches!(c, '\u{17f}'..='\u{2ff}' | '\u{460}'..='\u{48f}' | '\u{500}'..='\u{530}' | '\u{700}'..='\u{77f}' | '\u{7c0}'..='\u{8ff}' | '\u{2480}'..='\u{24ff}' | '\u{e000}'..='\u{f8ff}')
}

/// Whether `text` has more Latin-1 characters than any Western language strings together.
pub fn is_unnatural_latin(text: &str) -> bool {
    let mut run = 0;
    let mut longest = 0;
    let mut count = 0;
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
    let words: Vec<&str> = text
        .split(|c: char| c.is_ascii() && !c.is_ascii_alphabetic())
        .filter(|word| !word.is_ascii())
        .collect();
    let allowance = |c: char| {
        if model::family(c) == Some(Family::Cjk) {
            13.0
        } else {
            5.5
        }
    };
    let joined = words.join(" ");
    model::cost(joined.as_bytes()) < 12.0 + joined.chars().map(allowance).sum::<Bits>()
}
