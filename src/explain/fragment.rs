//! What a few bytes may be when nothing is known of the text around them.

use crate::decode::Encoding;
use crate::diagnose::search::Page;
use crate::model::{self, Score};

const MOST_GUESSES: usize = 3;
const RARE_SIGN: model::Bits = 8.0;
const CUT_CHARACTER: model::Bits = 8.0;

/// The texts that a few bytes from the midst of a text that is not UTF-8 may be, the likeliest first.
pub fn guesses(bytes: &[u8]) -> Vec<(Encoding, String)> {
    let mut ranked: Vec<(model::Bits, Encoding, String)> = Vec::new();
    let is_one_letter = bytes.iter().filter(|byte| !byte.is_ascii()).count() == 1;
    for page in Page::all().filter(|page| !is_one_letter || !page.is_multi_byte()) {
        let text = page.encoding().decode(bytes);
        // The message may cut the last character.
        let Some(whole) = text
            .utf8_chunks()
            .next()
            .filter(|chunk| chunk.valid().len() + 1 >= text.len())
        else {
            continue;
        };
        let text = whole.valid();
        if text.is_ascii() || text.contains(|c| ('\u{80}'..'\u{a0}').contains(&c)) {
            continue;
        }
        // One letter says nothing of its language, and the model would take it for a word.
        let cost = if is_one_letter {
            if page == Page::WESTERN || text.contains(|c: char| c.is_alphabetic() && !c.is_ascii())
            {
                0.0
            } else {
                RARE_SIGN
            }
        } else {
            Score::of(text.as_bytes()).best(page.languages()).0
        };
        let cut = if whole.invalid().is_empty() {
            0.0
        } else {
            CUT_CHARACTER
        };
        ranked.push((page.prior() + cost + cut, page.encoding(), text.into()));
    }
    ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut distinct: Vec<(Encoding, String)> = Vec::new();
    for (_, encoding, text) in ranked {
        if distinct.len() < MOST_GUESSES && distinct.iter().all(|(_, known)| *known != text) {
            distinct.push((encoding, text));
        }
    }
    distinct
}
