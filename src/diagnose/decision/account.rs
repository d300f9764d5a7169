//! What the decision knows of one place as misread UTF-8. The names are those in `assets/weights/weights.tsv`.

use super::scale::{damped, flag, ln};
use super::shape::{self, share};
use super::{Features, Question};
use crate::diagnose::search::{Account, Page, bits_per_character, words};
use crate::model::{Bits, Score};

const MOST_WITNESSES: usize = 200;

/// What the rest of a text says about one place.
pub struct Surroundings<'a> {
    /// Whether the places that are not suspected have a character, and how many of those there are.
    pub is_in_sound_places: &'a dyn Fn(char) -> bool,
    pub sound_places: usize,
    /// How many places it has that are not ASCII.
    pub all_places: usize,
    /// How many other places clearly end in the same wrong decoding.
    pub votes: usize,
    /// Whether one of them is on the same line.
    pub has_a_vote_on_its_line: bool,
    /// The [`share_in_order`](shape::share_in_order) of the place with some text on each side.
    pub order_nearby: f32,
}

impl Surroundings<'_> {
    /// Of a place with no witness at all.
    pub fn alone(place: &str) -> Self {
        Self {
            is_in_sound_places: &|_| false,
            sound_places: 0,
            all_places: 1,
            votes: 0,
            has_a_vote_on_its_line: false,
            order_nearby: shape::share_in_order(place),
        }
    }
}

/// The distinct words of `text` that `other` lacks, and what each of their characters costs.
fn changed_words(text: &str, other: &str) -> (String, Bits) {
    let mut changed: Vec<&[u8]> = words(text.as_bytes()).take(24).collect();
    changed.sort_unstable();
    changed.dedup();
    changed.retain(|word| !words(other.as_bytes()).any(|kept| kept == *word));
    let joined = changed.join(&b' ');
    let bits = bits_per_character(Score::of(&joined).least(), &joined);
    (
        String::from_utf8_lossy(&joined).into_owned(),
        bits.clamp(3.0, 14.0),
    )
}

/// What each non-ASCII character of `text` adds to its cost, in tens of bits.
fn cost_in_line(text: &str) -> f32 {
    let ascii: String = text.chars().filter(char::is_ascii).collect();
    let count = text.chars().count() - ascii.len();
    let added = Score::of(text.as_bytes()).least() - Score::of(ascii.as_bytes()).least();
    (added / count.max(1) as f32).clamp(0.0, 30.0) / 10.0
}

/// Of the account of `garbled` that leads the next by `lead`.
pub fn of_account(garbled: &str, account: &Account, lead: Bits, around: &Surroundings) -> Features {
    let undone = &account.undone;
    let (before, bits_before) = changed_words(garbled, &undone.text);
    let (after, bits_after) = changed_words(&undone.text, garbled);
    let made = (undone.restored + undone.guessed).max(1) as f32;
    let all = made + (undone.lost + undone.left_over) as f32;
    let is_western = account.chain.is_western();
    let is_multi_byte = account
        .chain
        .last()
        .and_then(|(_, page)| page)
        .is_some_and(Page::is_multi_byte);
    let well_placed = share(&after, shape::is_well_placed);
    let is_sound = |_, c, _| (around.is_in_sound_places)(c);
    let mut restored = shape::distinct_characters(&after);
    restored.retain(|&c| undone.left_over + undone.lost == 0 || !before.contains(c));
    let distinct = restored.len();
    let continuations: usize = restored.iter().map(|c| c.len_utf8() - 1).sum();
    let rarities = || restored.iter().map(|&c| shape::rarity(c) / 10.0);
    let rarest = rarities().fold(0.8, f32::max);
    let in_doubt = if continuations < 4 {
        rarities().fold(3.2, f32::min)
    } else {
        0.0
    };
    let first = before.chars().find(|c| !c.is_ascii());
    let starts_as_usual = is_western && first.is_some_and(|c| "ÃÂâï".contains(c));
    // The more places a text has, the likelier one spells UTF-8 by chance. But no length of text spells these shapes, and
    // one garbled cell among a million is as garbled as one among a few.
    let chances = if starts_as_usual && undone.is_exact() {
        around.all_places.min(MOST_WITNESSES)
    } else {
        around.all_places
    };
    let vote_share = ((around.votes + 1) as f32 / chances.max(around.votes + 1) as f32).ln();
    let only_ends_words = share(garbled, shape::ends_a_word) == 1.0;
    let is_a_sign_inside = |a, c: char, b| !c.is_alphanumeric() && shape::is_misplaced(a, c, b);
    let has_a_rare_sign_inside = rarest > 1.6 && share(&after, is_a_sign_inside) > 0.0;
    let stands_alone = before.chars().count() == 1 && garbled.split(' ').any(|word| word == before);
    let is_exact = |word: &&str| account.chain.undo(word).is_some_and(|word| word.is_exact());
    let exact_words = before.split(' ').filter(is_exact).count();
    let is_one_character = distinct == 1;
    let is_in_a_word = share(&after, |a, c, b| {
        c.is_alphabetic() && (a.is_alphabetic() || b.is_alphabetic())
    }) > 0.0;
    let cost_of_one = if is_one_character {
        cost_in_line(&undone.text)
    } else {
        0.0
    };
    let values = vec![
        ("constant", 1.0),
        ("one character", flag(is_one_character)),
        (
            "one character, western",
            flag(is_one_character && is_western),
        ),
        ("no word", flag(!is_in_a_word)),
        ("no word, western", flag(!is_in_a_word && is_western)),
        ("small lead", lead.clamp(0.0, 4.0) / 4.0),
        ("the result costs more", flag(account.saving < 0.0)),
        (
            "result has a small letter after capitals",
            flag(shape::has_small_letter_after_capitals(&after)),
        ),
        ("any votes", flag(around.votes > 0)),
        (
            "gain",
            damped(account.gain() * (2 * distinct).min(made as usize) as f32 / made),
        ),
        (
            "saving for each character",
            (account.saving / made).clamp(-10.0, 30.0) / 10.0,
        ),
        ("prior", account.prior / 10.0),
        ("lead over the next account", lead.clamp(0.0, 12.0) / 10.0),
        ("cost of the result", bits_after),
        ("cost of the original", bits_before),
        ("distinct characters restored", ln(distinct.min(8))),
        ("share guessed", undone.guessed as f32 / all),
        ("share lost", undone.lost as f32 / all),
        ("share left over", undone.left_over as f32 / all),
        ("western", flag(is_western)),
        ("multi-byte", flag(is_multi_byte)),
        ("result well placed", well_placed),
        (
            "result well placed, western",
            well_placed * flag(is_western),
        ),
        ("result misplaced", share(&after, shape::is_misplaced)),
        ("continuation bytes", ln(continuations.min(24))),
        ("many continuation bytes", flag(continuations >= 4)),
        (
            "rarity of the rarest, of some characters",
            rarest * flag(continuations < 8),
        ),
        ("very many continuation bytes", flag(continuations >= 8)),
        ("rarity of few characters", in_doubt),
        (
            "rarity of few characters, western",
            in_doubt * flag(is_western),
        ),
        (
            "rarity of the rarest, with a guess or a loss",
            rarest * flag(!undone.is_exact()),
        ),
        (
            "original only shades",
            flag(share(&before, shape::is_shading) == 1.0),
        ),
        (
            "original is one wide character",
            flag(is_multi_byte && before.chars().count() == 1),
        ),
        (
            "one letter amid words",
            flag(
                is_one_character
                    && !is_in_a_word
                    && after.starts_with(char::is_lowercase)
                    && share(&after, |_, c, _| c < 'Ā') == 1.0
                    && garbled.contains(' '),
            ),
        ),
        (
            "a script of its own",
            flag(
                distinct > 2
                    && restored[0] as u32 >> 7 == restored[distinct - 1] as u32 >> 7
                    && restored[0].len_utf8() > 2,
            ),
        ),
        (
            "share of the changed words that are exact",
            exact_words as f32 / before.split(' ').count() as f32,
        ),
        ("a rare sign inside a word", flag(has_a_rare_sign_inside)),
        (
            "the best-known shape",
            flag(
                starts_as_usual
                    && undone.guessed == 0
                    && !only_ends_words
                    && !has_a_rare_sign_inside,
            ),
        ),
        (
            "several characters, and none lost",
            flag(distinct > 1 && undone.lost == 0),
        ),
        (
            "only words of two letters",
            flag(
                is_in_a_word
                    && after
                        .split(|c: char| !c.is_alphabetic())
                        .all(|word| word.chars().count() <= 2),
            ),
        ),
        (
            "original is a formula",
            flag(
                share(&before, shape::is_drawing) == 1.0
                    && before
                        .split(|c: char| !c.is_ascii_alphabetic())
                        .all(|word| word.len() <= 1),
            ),
        ),
        ("cost of one character in its line", cost_of_one),
        (
            "cost of one character in its line, not western",
            cost_of_one * flag(!is_western),
        ),
        (
            "one letter by itself, with few votes",
            flag(stands_alone && !is_multi_byte && around.votes < 2),
        ),
        ("exact", flag(undone.is_exact())),
        ("original starts with Ã, Â, â or ï", flag(starts_as_usual)),
        (
            "result misplaced, of few characters",
            share(&after, shape::is_misplaced) * flag(continuations < 4),
        ),
        ("result symbols", share(&after, shape::is_symbol)),
        (
            "result has a capital inside",
            flag(shape::has_capital_inside_word(&after)),
        ),
        ("original misplaced", share(&before, shape::is_misplaced)),
        (
            "original well placed",
            share(&before, shape::is_well_placed),
        ),
        (
            "original has a capital inside",
            flag(shape::has_capital_inside_word(&before)),
        ),
        ("original has a control", flag(shape::has_control(&before))),
        ("original only ends words", flag(only_ends_words)),
        (
            "original only draws",
            flag(share(&before, shape::is_drawing) == 1.0),
        ),
        (
            "original touches ASCII letters",
            flag(
                share(&before, |a, _, b| {
                    a.is_ascii_alphabetic() || b.is_ascii_alphabetic()
                }) > 0.0,
            ),
        ),
        ("sound places", ln(around.sound_places.min(MOST_WITNESSES))),
        (
            "result's characters are in sound places",
            share(&after, is_sound),
        ),
        (
            "original's characters are in sound places",
            share(&before, is_sound),
        ),
        ("characters nearby are in order", around.order_nearby),
        ("votes", ln(around.votes.min(16))),
        ("share of votes", vote_share),
        ("share of votes, western", vote_share * flag(is_western)),
        ("votes on its line", flag(around.has_a_vote_on_its_line)),
    ];
    Features {
        question: Question::MisreadUtf8,
        values,
    }
}
