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
    let change = Change::new(garbled, account);
    let groups = [
        vec![("constant", 1.0)],
        change.of_search(lead),
        change.of_characters(),
        change.of_result(),
        change.of_original(),
        change.of_surroundings(around),
    ];
    Features {
        question: Question::MisreadUtf8,
        values: groups.concat(),
    }
}

type Values = Vec<(&'static str, f32)>;

/// What an account does to a place, as far as several features ask about it.
struct Change<'a> {
    garbled: &'a str,
    account: &'a Account,
    /// The words that change, and what each of their characters costs.
    before: String,
    bits_before: Bits,
    after: String,
    bits_after: Bits,
    /// The distinct characters that come back, in order, and how many continuation bytes those have.
    restored: Vec<char>,
    continuations: usize,
    /// The rarity of each, in tens of bits.
    rarities: Vec<f32>,
    is_western: bool,
    is_multi_byte: bool,
}

impl<'a> Change<'a> {
    fn new(garbled: &'a str, account: &'a Account) -> Self {
        let undone = &account.undone;
        let (before, bits_before) = changed_words(garbled, &undone.text);
        let (after, bits_after) = changed_words(&undone.text, garbled);
        let mut restored = shape::distinct_characters(&after);
        restored.retain(|&c| undone.left_over + undone.lost == 0 || !before.contains(c));
        let page = account.chain.last().and_then(|(_, page)| page);
        Self {
            garbled,
            account,
            before,
            bits_before,
            after,
            bits_after,
            continuations: restored.iter().map(|c| c.len_utf8() - 1).sum(),
            rarities: restored.iter().map(|&c| shape::rarity(c) / 10.0).collect(),
            restored,
            is_western: account.chain.is_western(),
            is_multi_byte: page.is_some_and(Page::is_multi_byte),
        }
    }

    fn rarest(&self) -> f32 {
        self.rarities.iter().copied().fold(0.8, f32::max)
    }

    fn starts_as_usual(&self) -> bool {
        let first = self.before.chars().find(|c| !c.is_ascii());
        self.is_western && first.is_some_and(|c| "ÃÂâï".contains(c))
    }

    fn has_a_rare_sign_inside(&self) -> bool {
        let is_a_sign_inside = |a, c: char, b| !c.is_alphanumeric() && shape::is_misplaced(a, c, b);
        self.rarest() > 1.6 && share(&self.after, is_a_sign_inside) > 0.0
    }

    /// How well the chain fits, and what it saves.
    #[rustfmt::skip]
    fn of_search(&self, lead: Bits) -> Values {
        let account = self.account;
        let undone = &account.undone;
        let distinct = self.restored.len();
        let made = (undone.restored + undone.guessed).max(1);
        let all = (made + undone.lost + undone.left_over) as f32;
        let is_exact = |word: &&str| account.chain.undo(word).is_some_and(|word| word.is_exact());
        let words = || self.before.split(' ');
        vec![
            ("western", flag(self.is_western)),
            ("multi-byte", flag(self.is_multi_byte)),
            ("prior", account.prior / 10.0),
            ("gain", damped(account.gain() * (2 * distinct).min(made) as f32 / made as f32)),
            ("saving for each character", (account.saving / made as f32).clamp(-10.0, 30.0) / 10.0),
            ("the result costs more", flag(account.saving < 0.0)),
            ("small lead", lead.clamp(0.0, 4.0) / 4.0),
            ("lead over the next account", lead.clamp(0.0, 12.0) / 10.0),
            ("exact", flag(undone.is_exact())),
            ("share guessed", undone.guessed as f32 / all),
            ("share lost", undone.lost as f32 / all),
            ("share left over", undone.left_over as f32 / all),
            ("several characters, and none lost", flag(distinct > 1 && undone.lost == 0)),
            ("share of the changed words that are exact", words().filter(is_exact).count() as f32 / words().count() as f32),
        ]
    }

    /// How many characters come back, and how rare they are.
    #[rustfmt::skip]
    fn of_characters(&self) -> Values {
        let Self { continuations, is_western, .. } = *self;
        let undone = &self.account.undone;
        let is_one = self.restored.len() == 1;
        let cost_of_one = if is_one { cost_in_line(&undone.text) } else { 0.0 };
        let commonest = self.rarities.iter().copied().fold(3.2, f32::min);
        let rarity_of_few = commonest * flag(continuations < 4);
        let is_of_one_script = match self.restored[..] {
            [first, _, .., last] => first as u32 >> 7 == last as u32 >> 7 && first.len_utf8() > 2,
            _ => false,
        };
        vec![
            ("one character", flag(is_one)),
            ("one character, western", flag(is_one && is_western)),
            ("cost of one character in its line", cost_of_one),
            ("cost of one character in its line, not western", cost_of_one * flag(!is_western)),
            ("distinct characters restored", ln(self.restored.len().min(8))),
            ("continuation bytes", ln(continuations.min(24))),
            ("many continuation bytes", flag(continuations >= 4)),
            ("very many continuation bytes", flag(continuations >= 8)),
            ("rarity of the rarest, of some characters", self.rarest() * flag(continuations < 8)),
            ("rarity of the rarest, with a guess or a loss", self.rarest() * flag(!undone.is_exact())),
            ("rarity of few characters", rarity_of_few),
            ("rarity of few characters, western", rarity_of_few * flag(is_western)),
            ("a script of its own", flag(is_of_one_script)),
        ]
    }

    /// Whether the new words look like words.
    #[rustfmt::skip]
    fn of_result(&self) -> Values {
        let after = &self.after;
        let is_by_a_letter = |a: char, c: char, b: char| c.is_alphabetic() && (a.is_alphabetic() || b.is_alphabetic());
        let is_in_a_word = share(after, is_by_a_letter) > 0.0;
        let is_one_letter_amid_words = self.restored.len() == 1
            && !is_in_a_word
            && after.starts_with(char::is_lowercase)
            && share(after, |_, c, _| c < 'Ā') == 1.0
            && self.garbled.contains(' ');
        let has_only_short_words = after.split(|c: char| !c.is_alphabetic()).all(|word| word.chars().count() <= 2);
        let well_placed = share(after, shape::is_well_placed);
        let misplaced = share(after, shape::is_misplaced);
        vec![
            ("cost of the result", self.bits_after),
            ("no word", flag(!is_in_a_word)),
            ("no word, western", flag(!is_in_a_word && self.is_western)),
            ("one letter amid words", flag(is_one_letter_amid_words)),
            ("only words of two letters", flag(is_in_a_word && has_only_short_words)),
            ("result well placed", well_placed),
            ("result well placed, western", well_placed * flag(self.is_western)),
            ("result misplaced", misplaced),
            ("result misplaced, of few characters", misplaced * flag(self.continuations < 4)),
            ("result symbols", share(after, shape::is_symbol)),
            ("result has a capital inside", flag(shape::has_capital_inside_word(after))),
            ("result has a small letter after capitals", flag(shape::has_small_letter_after_capitals(after))),
            ("a rare sign inside a word", flag(self.has_a_rare_sign_inside())),
        ]
    }

    /// Whether the old words look like mojibake, or like something that people write.
    #[rustfmt::skip]
    fn of_original(&self) -> Values {
        let before = &self.before;
        let only_ends_words = share(self.garbled, shape::ends_a_word) == 1.0;
        let only_draws = share(before, shape::is_drawing) == 1.0;
        let has_no_words = before.split(|c: char| !c.is_ascii_alphabetic()).all(|word| word.len() <= 1);
        let touches_letters = |a: char, _, b: char| a.is_ascii_alphabetic() || b.is_ascii_alphabetic();
        let is_best_known = self.starts_as_usual()
            && self.account.undone.guessed == 0
            && !only_ends_words
            && !self.has_a_rare_sign_inside();
        vec![
            ("cost of the original", self.bits_before),
            ("original starts with Ã, Â, â or ï", flag(self.starts_as_usual())),
            ("the best-known shape", flag(is_best_known)),
            ("original misplaced", share(before, shape::is_misplaced)),
            ("original well placed", share(before, shape::is_well_placed)),
            ("original has a capital inside", flag(shape::has_capital_inside_word(before))),
            ("original has a control", flag(shape::has_control(before))),
            ("original only ends words", flag(only_ends_words)),
            ("original only draws", flag(only_draws)),
            ("original only shades", flag(share(before, shape::is_shading) == 1.0)),
            ("original is a formula", flag(only_draws && has_no_words)),
            ("original is one wide character", flag(self.is_multi_byte && before.chars().count() == 1)),
            ("original touches ASCII letters", flag(share(before, touches_letters) > 0.0)),
        ]
    }

    #[rustfmt::skip]
    fn of_surroundings(&self, around: &Surroundings) -> Values {
        // The more places a text has, the likelier one spells UTF-8 by chance. But no length of text spells these shapes,
        // and one garbled cell among a million is as garbled as one among a few.
        let is_no_chance = self.starts_as_usual() && self.account.undone.is_exact();
        let chances = if is_no_chance { around.all_places.min(MOST_WITNESSES) } else { around.all_places };
        let vote_share = ((around.votes + 1) as f32 / chances.max(around.votes + 1) as f32).ln();
        let stands_alone = self.before.chars().count() == 1 && self.garbled.split(' ').any(|word| word == self.before);
        let is_sound = |_, c, _| (around.is_in_sound_places)(c);
        vec![
            ("sound places", ln(around.sound_places.min(MOST_WITNESSES))),
            ("result's characters are in sound places", share(&self.after, is_sound)),
            ("original's characters are in sound places", share(&self.before, is_sound)),
            ("characters nearby are in order", around.order_nearby),
            ("any votes", flag(around.votes > 0)),
            ("votes", ln(around.votes.min(16))),
            ("share of votes", vote_share),
            ("share of votes, western", vote_share * flag(self.is_western)),
            ("votes on its line", flag(around.has_a_vote_on_its_line)),
            ("one letter by itself, with few votes", flag(stands_alone && !self.is_multi_byte && around.votes < 2)),
        ]
    }
}
