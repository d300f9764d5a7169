//! Makes any text safe to show: nothing that comes out can act on a terminal, reorder a line, or hide.

use std::borrow::Cow;
use std::fmt::Write;

use icu_properties::props::GeneralCategory as Category;
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

use super::properties::{category, is_ignorable, is_mark};
use super::{grapheme, names, notation};

/// Terminals keep only a few marks per cell. The longest emoji sequence has ten code points.
const LONGEST_CLUSTER: usize = 12;
/// The customary seat for a mark that has no letter.
pub const SEAT: char = '◌';

/// Whether `c` would show as nothing, as a plain space, or not at all.
pub fn is_hidden(c: char) -> bool {
    match category(c) {
        Category::Control
        | Category::Format
        | Category::LineSeparator
        | Category::ParagraphSeparator => true,
        Category::Unassigned => true,
        Category::SpaceSeparator => c != ' ',
        // The other ignorable characters are all marks, or Hangul's fillers.
        Category::NonspacingMark | Category::OtherLetter => is_ignorable(c),
        _ => false,
    }
}

/// The symbol for an ASCII control, such as `␊`.
pub fn control_picture(c: char) -> Option<char> {
    match c {
        '\0'..='\x1f' => char::from_u32(0x2400 + u32::from(c)),
        '\x7f' => Some('␡'),
        _ => None,
    }
}

/// A cluster as it is shown.
#[derive(Debug, PartialEq, Eq)]
pub enum Shown<'a> {
    Plain(&'a str),
    /// Some of it stands as a visible mark.
    Marked(String),
}

/// One grapheme cluster, made safe. Joiners and selectors stay where they shape a script or an emoji.
pub fn cluster(cluster: &str) -> Shown<'_> {
    if matches!(cluster.as_bytes(), [b' '..=b'~']) {
        return Shown::Plain(cluster);
    }
    let base = cluster.chars().next().unwrap_or(' ');
    let shaping = |c: char| {
        !base.is_ascii()
            && !is_hidden(base)
            && matches!(c, '\u{200c}' | '\u{200d}' | '\u{fe0e}' | '\u{fe0f}')
    };
    let needs_seat = !is_hidden(base) && (is_mark(base) || cluster.width() == 0);
    let plain = cluster
        .chars()
        .enumerate()
        .all(|(at, c)| at < LONGEST_CLUSTER && (!is_hidden(c) || shaping(c)));
    if plain && !needs_seat || cluster.len() < 64 && grapheme::emoji_name(cluster).is_some() {
        return Shown::Plain(cluster);
    }
    let mut shown = String::from_iter(needs_seat.then_some(SEAT));
    for c in cluster.chars().take(LONGEST_CLUSTER) {
        match control_picture(c) {
            Some(picture) => shown.push(picture),
            None if is_hidden(c) => {
                let _ = write!(
                    shown,
                    "‹{}›",
                    names::abbreviation(c).map_or_else(|| notation(c), str::to_owned)
                );
            }
            None => shown.push(c),
        }
    }
    shown.extend(cluster.chars().nth(LONGEST_CLUSTER).map(|_| '…'));
    Shown::Marked(shown)
}

impl Shown<'_> {
    pub fn as_str(&self) -> &str {
        match self {
            Self::Plain(text) => text,
            Self::Marked(text) => text,
        }
    }
}

/// `text` on one line, with everything hidden made visible.
pub fn text(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        return Cow::Borrowed(text);
    }
    Cow::Owned(
        text.graphemes(true)
            .fold(String::new(), |shown, next| shown + cluster(next).as_str()),
    )
}

/// The mark for a byte that is not text, as in `‹fc›`.
pub fn byte_mark(byte: u8) -> String {
    format!("‹{byte:02x}›")
}

/// As [`text`], for bytes that may not be UTF-8.
pub fn bytes(bytes: &[u8]) -> String {
    let mut shown = String::new();
    for chunk in bytes.utf8_chunks() {
        shown += &text(chunk.valid());
        shown.extend(chunk.invalid().iter().copied().map(byte_mark));
    }
    shown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hidden_characters_become_marks() {
        assert_eq!(
            text("a\u{200b}b\x1b[2J\r\n\u{202e}\u{9b}"),
            "a‹ZWSP›b␛[2J␍␊‹RLO›‹CSI›"
        );
        assert_eq!(text("a\u{200d}b \u{e0041}"), "a‹ZWJ›b ‹U+E0041›");
        assert_eq!(text("\u{301}"), "◌\u{301}");
        assert_eq!(bytes(b"D\xfcs"), "D‹fc›s");
    }

    #[test]
    fn real_text_is_untouched() {
        for sample in ["👩‍🍳 ❤️ 1️⃣", "🏴󠁧󠁢󠁳󠁣󠁴󠁿", "می‌روم", "स्‍वागत", "東京 e\u{301}"]
        {
            assert_eq!(text(sample), sample);
        }
    }

    #[test]
    fn no_code_point_comes_out_as_a_control() {
        for c in ('\0'..'\u{3100}').chain('\u{fe00}'..'\u{10000}') {
            let acts = |c: char| {
                c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
            };
            assert!(!text(&format!("{c}é{c}")).chars().any(acts), "{c:?}");
        }
    }
}
