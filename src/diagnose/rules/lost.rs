//! Text that was destroyed before it got here.

use super::Suspect;
use crate::diagnose::cause::{Cause, Loss};
use crate::diagnose::fault::Fault;
use crate::model::{Bits, Languages, Score};

/// Fewer NULs in a row are stray controls or separators.
const NUL_RUN: usize = 4;
/// What an apostrophe must save.
const CLEAR: Bits = 12.0;

pub fn judge(suspect: &Suspect) -> Option<Fault> {
    let rest = &suspect.text[suspect.at..];
    let repeats = |unit: &str| {
        unit.len()
            * rest
                .chunks_exact(unit.len())
                .take_while(|chunk| *chunk == unit.as_bytes())
                .count()
    };
    let (loss, length) = match suspect.c {
        '\u{fffd}' => (Loss::Replacement, repeats("\u{fffd}")),
        '锟' => (Loss::ReplacementAsGbk, repeats("锟斤拷")),
        '\0' => (
            Loss::Nuls,
            Some(crate::text::leading_nuls(rest)).filter(|&run| run >= NUL_RUN)?,
        ),
        'â' if was_an_apostrophe(suspect) => (Loss::Misread, suspect.c.len_utf8()),
        'â' | 'Ã' | 'Â' | 'ð' => (Loss::QuestionMarks, garbled_remains(suspect)),
        _ => return None,
    };
    (length > 0)
        .then(|| suspect.fault_over(suspect.at..suspect.at + length, Cause::Lost(loss), None))
}

/// `Itâs` is `It’s` read as Latin-1, with the two controls after the `â` then removed. Other languages end words so
/// too, so the sentence must be English.
fn was_an_apostrophe(suspect: &Suspect) -> bool {
    const CONTEXT: usize = 32;
    let after = &suspect.text[suspect.end()..suspect.text.len().min(suspect.end() + CONTEXT)];
    let ending = after
        .split(|byte| byte.is_ascii() && !byte.is_ascii_alphabetic())
        .next()
        .unwrap_or_default();
    let is_contraction = ["s", "t", "d", "m", "re", "ve", "ll"]
        .iter()
        .any(|known| known.as_bytes() == ending);
    let before = &suspect.text[suspect.at.saturating_sub(CONTEXT)..suspect.at];
    let goes_on = matches!(after[ending.len()..], [b' ', b'a'..=b'z', ..]);
    let score = |c: &str| Score::of(&[before, c.as_bytes(), after].concat()).best(Languages::ALL);
    if !is_contraction
        || !goes_on
        || !suspect.previous().is_ascii_alphabetic()
        || !before.is_ascii()
    {
        return false;
    }
    let (cost, language) = score("’");
    language.name() == "English" && cost + CLEAR < score("â").0
}

/// The length of a misread character that lost bytes to `?`. French and Portuguese put real question marks after
/// these letters, so each pattern needs something that they never write.
fn garbled_remains(suspect: &Suspect) -> usize {
    let after: Vec<char> = suspect.after().take(3).collect();
    let in_a_word =
        suspect.previous().is_lowercase() || after.get(1).is_some_and(|c| c.is_lowercase());
    let count = match (suspect.c, &after[..]) {
        ('â', ['?', '?' | '¬' | '¢' | '¦' | '™' | 'œ', ..] | ['€', '?', ..]) => 2,
        ('â', ['€'] | ['€', '\0'..='\x7f', ..]) => 1,
        ('ð', ['?', '?', '?']) => 3,
        ('Ã' | 'Â', ['?', ..]) if in_a_word => 1,
        _ => return 0,
    };
    suspect.c.len_utf8() + after[..count].iter().map(|c| c.len_utf8()).sum::<usize>()
}
