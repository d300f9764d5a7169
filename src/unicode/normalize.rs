//! The four normalization forms.

use std::borrow::Cow;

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
