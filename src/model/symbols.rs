//! The cost in bits of everything that is not a letter: a base, and surcharges for touching a word.

use icu_properties::props::GeneralCategory as Category;

use super::{Family, family};
use crate::decode::utf8;
use crate::unicode::properties::{category, is_emoji};

const REPEAT: u32 = 5;

/// `before` is the character before, with its family if it is a letter; `rest` is the text after.
#[inline]
pub fn cost(c: char, before: (char, Option<Family>), rest: &[u8]) -> u32 {
    match c {
        ' ' | '\n' | '\r' | '\t' => 1,
        '0'..='9' => 4,
        '\0'..='\x1f' | '\x7f' if c != before.0 => 22,
        '@' | '[' | '\\' | ']' | '^' | '`' | '{' | '|' | '}' | '~' if c != before.0 => 8,
        _ if c.is_ascii() => 5,
        _ if c == before.0 => REPEAT,
        // The training text has few English contractions, so it overprices their endings as words.
        '’' if before.0.is_ascii_alphabetic() && is_contraction(rest) => 0,
        _ => beyond_ascii(c, before, utf8::char_at(rest, 0).unwrap_or('\n')),
    }
}

fn is_contraction(rest: &[u8]) -> bool {
    let length = rest
        .iter()
        .take(3)
        .take_while(|byte| byte.is_ascii_alphabetic() || !byte.is_ascii())
        .count();
    matches!(
        &rest[..length],
        b"s" | b"t" | b"d" | b"m" | b"ll" | b"re" | b"ve"
    )
}

fn beyond_ascii(c: char, (before, left): (char, Option<Family>), after: char) -> u32 {
    // Scripts without spaces let any symbol touch a word.
    let spaced = |family: Option<Family>| {
        family.is_some_and(|family| !matches!(family, Family::Cjk | Family::Thai))
    };
    let right = family(after);
    let by_digit = before.is_ascii_digit() || after.is_ascii_digit();
    let by_cjk = [left, right].contains(&Some(Family::Cjk));
    let is_box = |c: char| matches!(c, '\u{2500}'..='\u{259f}');
    // The base, then the surcharge after a letter, before one, and between two.
    let [base, after_letter, before_letter, inside] = match c {
        '’' => [7, 0, 6, 1],
        'ʻ' | 'ʼ' => [12, 0, 2, 0],
        '‘' => [8, 6, 0, 8],
        '“' | '”' | '«' | '»' => [8, 0, 0, 12],
        '„' | '¿' | '¡' => [
            if right.is_some() || after.is_ascii_graphic() {
                9
            } else {
                14
            },
            10,
            0,
            13,
        ],
        '‚' | '‹' | '›' => [14, 3, 1, 11],
        '–' | '—' => [8, 3, 4, 6],
        '‐' | '‑' => [10, 2, 2, 0],
        '…' => [9, 0, 5, 10],
        '\u{a0}' => [8, 1, 1, 4],
        '\u{ad}' => [20, 0, 0, 0],
        '·' if before.eq_ignore_ascii_case(&'l') && after.eq_ignore_ascii_case(&'l') => {
            [6, 0, 0, 0]
        }
        'º' | 'ª'
            if before.is_ascii_digit() || matches!(before, 'n' | 'N' | '.') && right.is_none() =>
        {
            [8, 0, 3, 3]
        }
        '°' if before.is_ascii_digit()
            || matches!(after, 'C' | 'F')
            || matches!(before, 'n' | 'N') =>
        {
            [9, 0, 0, 10]
        }
        'µ' => [12, 8, 0, 8],
        '€' | '£' | '¥' | '§' | '×' | '±' | '№' | '½' | '¼' | '¾' if by_digit => {
            [9, 7, 6, 12]
        }
        '®' | '™' | '²' | '³' => [13, 0, 8, 10],
        '€' | '£' | '©' | '§' | '•' | '·' | '°' | '×' | '№' | '→' => [12, 6, 6, 11],
        '´' => [15, 1, 2, 1],
        'ـ' => [if left == Some(Family::Arabic) { 9 } else { 18 }, 0, 0, 0],
        '、' | '。' | '，' | '：' => [if by_cjk { 4 } else { 10 }, 0, 0, 0],
        '\u{3000}' | '「'..='】' | '《' | '》' | '・' | '\u{ff01}'..='\u{ff5e}' => {
            [if by_cjk { 8 } else { 11 }, 2, 2, 9]
        }
        '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202f}' | '\u{fe0f}' | '\u{feff}' => {
            [12, 0, 0, 2]
        }
        '\u{fffd}' => [24, 0, 0, 0],
        _ if is_box(c) && is_box(before) => [10, 0, 12, 12],
        _ if is_box(c) => [14, 13, 9, 16],
        _ => match category(c) {
            Category::Control => [28, 0, 0, 0],
            Category::PrivateUse => [26, 2, 2, 4],
            Category::Unassigned => [40, 0, 0, 0],
            // A script's own punctuation and digits lie near its letters.
            Category::OtherPunctuation | Category::DecimalNumber
                if c > '\u{36f}' && before as u32 >> 8 == c as u32 >> 8 =>
            {
                [7, 0, 4, 6]
            }
            Category::NonspacingMark => [20, 0, 0, 0],
            _ if c > '\u{2300}' && is_emoji(c) => [14, 1, 2, 4],
            _ => [17, 5, 5, 9],
        },
    };
    let crowded = !before.is_ascii() && left.is_none() && !is_box(before) && before < '\u{2600}';
    base + 2 * u32::from(crowded)
        + match (spaced(left), spaced(right)) {
            (true, true) => inside,
            (true, false) => after_letter,
            (false, true) => before_letter,
            (false, false) => 0,
        }
}
