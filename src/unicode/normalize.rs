//! The four normalization forms.

use std::borrow::Cow;
use std::sync::atomic::{AtomicU32, Ordering};

use icu_normalizer::properties::CanonicalCompositionBorrowed;
use icu_normalizer::{
    ComposingNormalizerBorrowed as Composing, DecomposingNormalizerBorrowed as Decomposing,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Nfc,
    Nfd,
    Nfkc,
    Nfkd,
}

/// Accents, Hangul vowels and finals, and kana voicing marks: what decomposition leaves in everyday text.
pub fn combines(c: char) -> bool {
    matches!(c, '\u{300}'..='\u{36f}' | '\u{1161}'..='\u{11c2}' | '\u{3099}' | '\u{309a}')
}

/// The one character that NFC makes of an ASCII `letter` and its `mark`, if it makes one.
pub fn with_one_mark(letter: char, mark: char) -> Option<char> {
    /// Each answer for the accents, or 0 until it is asked for. ICU is slow to give them.
    static KNOWN: [[AtomicU32; 0x80]; 0x70] = [const { [const { AtomicU32::new(0) }; _] }; _];
    let by_mark = KNOWN.get((mark as usize).wrapping_sub(0x300))?;
    let entry = by_mark.get(letter as usize)?;
    let mut known = entry.load(Ordering::Relaxed);
    if known == 0 {
        known = compose(letter, mark).map_or(u32::MAX, u32::from);
        entry.store(known, Ordering::Relaxed);
    }
    char::from_u32(known)
}

fn compose(letter: char, mark: char) -> Option<char> {
    // Four of these are other spellings of marks, which the table of pairs does not know.
    if matches!(mark, '\u{340}'..='\u{344}') {
        return Form::Nfc.apply(&format!("{letter}{mark}")).parse().ok();
    }
    CanonicalCompositionBorrowed::new().compose(letter, mark)
}

impl Form {
    pub fn apply(self, text: &str) -> Cow<'_, str> {
        match self {
            Self::Nfc => Composing::new_nfc().normalize(text),
            Self::Nfd => Decomposing::new_nfd().normalize(text),
            Self::Nfkc => Composing::new_nfkc().normalize(text),
            Self::Nfkd => Decomposing::new_nfkd().normalize(text),
        }
    }

    /// What this form makes of `c`, if that is something else.
    pub fn change(self, c: char) -> Option<String> {
        let text = c.to_string();
        let normal = self.apply(&text);
        (normal != text).then(|| normal.into_owned())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_letter_and_one_mark_compose_as_in_nfc() {
        for mark in ('\u{300}'..'\u{3100}').filter(|&c| combines(c)) {
            for letter in '\0'..='\x7f' {
                let composed = Form::Nfc.apply(&format!("{letter}{mark}")).parse().ok();
                assert_eq!(with_one_mark(letter, mark), composed, "{letter:?} {mark:?}");
            }
        }
    }
}
