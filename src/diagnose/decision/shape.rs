//! What letter statistics miss: the shapes of mojibake, and of correct text that spells some by chance.

use crate::model::{self, Score};
use crate::unicode::properties::{is_emoji, is_ignorable, is_mark};

/// Whether a non-ASCII capital follows a small letter, as a misread lead byte does and real spelling does not.
pub fn has_capital_inside_word(text: &str) -> bool {
    let mut pairs = text.chars().zip(text.chars().skip(1));
    pairs.any(|(before, c)| !c.is_ascii() && before.is_lowercase() && c.is_uppercase())
}

/// Whether a non-ASCII small letter follows two capitals, as when `IRMÃ»` is taken for `IRMû`.
pub fn has_small_letter_after_capitals(text: &str) -> bool {
    let chars: Vec<char> = text.chars().collect();
    chars
        .array_windows()
        .any(|[a, b, c]| a.is_uppercase() && b.is_uppercase() && c.is_lowercase() && !c.is_ascii())
}

pub fn has_control(text: &str) -> bool {
    text.contains(|c| matches!(c, '\u{80}'..='\u{9f}'))
}

fn is_letter(c: char) -> bool {
    model::family(c).is_some() || c.is_alphabetic() || is_mark(c)
}

/// The share of the non-ASCII characters of `text` for which `test` holds, given those before and after each.
pub fn share(text: &str, test: impl Fn(char, char, char) -> bool) -> f32 {
    let befores = ['\n'].into_iter().chain(text.chars());
    let afters = text.chars().skip(1).chain(['\n']);
    let mut all = 0;
    let mut passing = 0;
    for ((before, c), after) in befores
        .zip(text.chars())
        .zip(afters)
        .filter(|((_, c), _)| !c.is_ascii())
    {
        all += 1;
        passing += usize::from(test(before, c, after));
    }
    passing as f32 / all.max(1) as f32
}

/// A letter beside another of its script, or a sign beside a word or a number.
pub fn is_well_placed(before: char, c: char, after: char) -> bool {
    if is_letter(c) {
        let is_kin = |other: char| {
            other != c
                && is_letter(other)
                && (is_mark(c) || is_mark(other) || model::family(other) == model::family(c))
        };
        return is_kin(before) || is_kin(after);
    }
    before.is_alphanumeric() != after.is_alphanumeric()
        || matches!(c, '’' | '–' | '—' | '\u{a0}')
        || is_emoji(c)
}

/// A letter beside one of another script, or a sign in the middle of a word.
pub fn is_misplaced(before: char, c: char, after: char) -> bool {
    match model::family(c) {
        Some(own) => [before, after]
            .iter()
            .any(|&other| model::family(other).is_some_and(|other| other != own)),
        None => {
            let is_of_its_script = c > '\u{36f}' && before as u32 >> 8 == c as u32 >> 8;
            !is_letter(c)
                && c != '\u{fffd}'
                && !is_ignorable(c)
                && before.is_alphabetic()
                && after.is_alphabetic()
                && !"’–—…\u{a0}·´、。，".contains(c)
                && !is_of_its_script
        }
    }
}

pub fn is_symbol(_: char, c: char, _: char) -> bool {
    !is_letter(c) && !"‘’“”„«»–—…\u{a0}¿¡€£§°©、。，：「」（）".contains(c)
}

/// Box drawing and mathematics, which DOS and Mac pages put where UTF-8 has its leads.
pub fn is_drawing(_: char, c: char, _: char) -> bool {
    matches!(
        c,
        '\u{2190}'..='\u{25ff}' | 'π' | '°' | '±' | '·' | 'µ' | '²' | '¬' | 'Ω'
    )
}

/// The model hardly knows these, which banks still use. A voicing mark or a small kana follows only some of the others.
pub fn is_well_spelt_half_width(before: char, c: char, _: char) -> bool {
    match c {
        'ﾞ' => matches!(before, 'ｳ' | 'ｶ'..='ﾄ' | 'ﾊ'..='ﾎ'),
        'ﾟ' => matches!(before, 'ﾊ'..='ﾎ'),
        'ｧ'..='ｰ' => matches!(before, 'ｧ'..='ﾟ'),
        _ => matches!(c, '･'..='ﾝ'),
    }
}

pub fn is_shading(_: char, c: char, _: char) -> bool {
    matches!(c, '\u{2580}'..='\u{259f}')
}

/// What `c` costs by itself. Chance pairs of bytes spell characters that the model's text hardly has.
pub fn rarity(c: char) -> f32 {
    // Text that is mishandled often has these two, though good text does not.
    if matches!(c, '\u{fffd}' | '\u{feff}') {
        return 8.0;
    }
    Score::of(c.encode_utf8(&mut [0; 4]).as_bytes())
        .least()
        .clamp(8.0, 32.0)
}

/// Part of a word's last letter and the punctuation after it, as in `IRMÃ…`.
pub fn ends_a_word(before: char, c: char, after: char) -> bool {
    let closes = |c: char| "…”“’»«™®\u{a0}–—°²³¡¿§©•´†".contains(c);
    let agrees =
        before.is_alphabetic() && before.is_uppercase() == c.is_uppercase() || after == '’';
    let keeps_its_case = before.is_lowercase() || !after.is_lowercase();
    let may_go_on = c == '’' || matches!(c, '\u{a0}' | '–' | '—' | '…') && keeps_its_case;
    c.is_alphabetic() && agrees && (closes(after) || after == ' ')
        || closes(c) && !before.is_ascii() && (may_go_on || !after.is_alphabetic())
}

/// The share of neighbouring non-ASCII characters that follow each other closely in Unicode, as in a table.
pub fn share_in_order(text: &str) -> f32 {
    let codes: Vec<u32> = text
        .chars()
        .filter(|c| !c.is_ascii())
        .map(u32::from)
        .collect();
    let steps = codes
        .array_windows()
        .filter(|[a, b]| b.wrapping_sub(*a) == 1)
        .count();
    steps as f32 / codes.len().max(8) as f32
}

/// Those that are not ASCII.
pub fn distinct_characters(text: &str) -> Vec<char> {
    let mut characters: Vec<char> = text.chars().filter(|c| !c.is_ascii()).collect();
    characters.sort_unstable();
    characters.dedup();
    characters
}
