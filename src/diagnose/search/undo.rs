//! Takes back one wrong decoding, as far as that is certain. What cannot be taken back stays as it was.

use std::cell::OnceCell;

use super::chain::Step;
use super::mishap::{DROPPED, Mishap, PASSED_THROUGH};
use super::page::Page;
use crate::decode::{Encoding, utf8};
use crate::model::{Bits, Blank};
use crate::unicode::properties::is_mark;

/// Stands for a character that the page lacks. It is never part of UTF-8.
const FOREIGN: u8 = 0xff;
/// Stands for a mark that a decoder left in place of a byte.
const LOST: u8 = 0xfe;
/// How much text on each side helps to choose between guesses.
const CONTEXT: usize = 24;
/// What a guess must save over the next one. Short of that the character counts as lost.
const CLEAR_GUESS: Bits = 2.0;
/// The priors of a dropped byte, of two spaces that became one, and of a writer's own two spaces.
const DROP_PRIOR: Bits = 4.0;
const COLLAPSE_PRIOR: Bits = 2.0;
const TWO_SPACES: Bits = 8.0;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Undone {
    pub text: String,
    /// Characters restored with no guess.
    pub restored: usize,
    /// Characters restored through a changed spelling, such as a space for `a0`.
    pub guessed: usize,
    /// Characters of which some bytes are gone.
    pub lost: usize,
    /// Non-ASCII characters that the wrong decoding does not account for.
    pub left_over: usize,
}

impl Undone {
    /// `text` before `step`, and the `mishap` after it. `None` if nothing in it fits that.
    pub fn of(text: &str, step: Step, mishap: Option<Mishap>) -> Option<Self> {
        let undone = match (step.written, Page::of(step.read_as)) {
            (Encoding::UTF_8, Some(page)) => {
                let is_simple = mishap.is_none() && !page.is_multi_byte();
                let exact = is_simple.then(|| Self::exactly(text, page)).flatten();
                exact.unwrap_or_else(|| Undoer::new(text, page, mishap).run())
            }
            (written, _) => {
                let mut text =
                    String::from_utf8(written.decode(&bytes_behind(text, step.read_as)?)).ok()?;
                if written == Page::MAC.encoding() {
                    text = with_bytes_that_passed_through(&text);
                }
                let restored = text.chars().filter(|c| !c.is_ascii()).count().max(1);
                Self {
                    text,
                    restored,
                    ..Self::default()
                }
            }
        };
        (undone.restored + undone.guessed > 0 && undone.text != text).then_some(undone)
    }

    /// What an [`Undoer`] gives if the bytes behind all of `text` are UTF-8, as they mostly are. This is quicker.
    fn exactly(text: &str, page: Page) -> Option<Self> {
        let text = String::from_utf8(page.bytes_behind(text)?).ok()?;
        Some(Self {
            restored: text.bytes().filter(|&byte| byte >= 0xc0).count(),
            text,
            ..Self::default()
        })
    }

    /// This and then `inner`, which undid more of its result.
    pub fn then(&self, inner: Self) -> Self {
        Self {
            guessed: self.guessed + inner.guessed,
            lost: self.lost.max(inner.lost),
            ..inner
        }
    }

    pub fn is_exact(&self) -> bool {
        self.guessed + self.lost + self.left_over == 0
    }
}

/// Amid mojibake, that letter is a control which came through Mac Roman unchanged.
fn with_bytes_that_passed_through(text: &str) -> String {
    let (byte, letter) = PASSED_THROUGH;
    let befores = [' '].into_iter().chain(text.chars());
    let restore = |(before, c): (char, char)| {
        if c == letter && !before.is_ascii() {
            byte.into()
        } else {
            c
        }
    };
    befores.zip(text.chars()).map(restore).collect()
}

/// The bytes that were read as `text` in `read_as`.
pub fn bytes_behind(text: &str, read_as: Encoding) -> Option<Vec<u8>> {
    match Page::of(read_as) {
        Some(page) => page.bytes_behind(text),
        None => read_as.encode(text),
    }
}

/// Whether all the non-ASCII of `text` is what `page` left of UTF-8 characters that lost some of their bytes.
pub fn is_only_remains(text: &str, page: Page) -> bool {
    let undone = Undoer::new(text, page, None).run();
    undone.lost > 0 && undone.restored + undone.guessed + undone.left_over == 0
}

/// Undoes "UTF-8 read as a page".
struct Undoer<'a> {
    text: &'a str,
    page: Page,
    mishap: Option<Mishap>,
    /// The bytes behind the text, and for each the place of the character that it was read into.
    bytes: Vec<u8>,
    owners: Vec<u32>,
    undone: Undone,
    /// What all of the text shows, which each guess in it asks anew.
    has_no_break_space: OnceCell<bool>,
    keeps_odd_bytes: OnceCell<bool>,
}

/// A character that some bytes may spell, and the index of the byte after them.
type Guess = (char, usize);

impl<'a> Undoer<'a> {
    fn new(text: &'a str, page: Page, mishap: Option<Mishap>) -> Self {
        let mut bytes = Vec::with_capacity(text.len());
        let mut owners = Vec::with_capacity(text.len());
        for (at, c) in text.char_indices() {
            let is_loss = c == '\u{fffd}' || c == '・' && page.is_multi_byte();
            let (first, second) = if is_loss {
                (LOST, None)
            } else {
                page.origin(c).unwrap_or((FOREIGN, None))
            };
            bytes.push(first);
            owners.push(at as u32);
            if let Some(second) = second {
                bytes.push(second);
                owners.push(at as u32);
            }
        }
        let undone = Undone {
            text: String::with_capacity(text.len()),
            ..Undone::default()
        };
        Self {
            text,
            page,
            mishap,
            bytes,
            owners,
            undone,
            has_no_break_space: OnceCell::new(),
            keeps_odd_bytes: OnceCell::new(),
        }
    }

    fn run(mut self) -> Undone {
        let mut at = 0;
        // The end of the text that has been kept as it was, and of the bytes that have been restored.
        let mut kept_to = 0;
        let mut restored_to = usize::MAX;
        while at < self.bytes.len() {
            // No spelling of a lead has two ASCII characters, so all of a run but its last stay as they are.
            let plain = crate::text::first_non_ascii(&self.bytes[at..])
                .unwrap_or(self.bytes.len() - at)
                .saturating_sub(1);
            if plain > 0 && !self.page.is_multi_byte() {
                self.undone.text += &self.text[self.place(at)..self.place(at + plain)];
                at += plain;
            }
            let rest = &self.bytes[at..];
            let exact = utf8::char_at(rest, 0).map(|c| (c, c.len_utf8()));
            let exact = exact.or_else(|| Some((utf8::surrogate_pair(rest)?, 6)));
            let is_plain = exact.is_some() && (self.mishap.is_none() || !rest[0].is_ascii());
            let guesses = if is_plain {
                Vec::new()
            } else {
                self.guesses(at)
            };
            if let Some((guess, gap)) = self.choose(at, &guesses) {
                self.undone.text.push(guess.0);
                self.undone.text += gap;
                self.undone.guessed += 1;
                at = guess.1;
                restored_to = at;
            } else if let Some((c, length)) = exact {
                // The second byte of a character that was kept is not written again.
                if self.place(at) >= kept_to || !c.is_ascii() {
                    self.undone.text.push(c);
                }
                at += length;
                if !c.is_ascii() {
                    self.undone.restored += 1;
                    restored_to = at;
                }
            } else {
                let lost = self.lost_length(at, at == restored_to || !guesses.is_empty());
                self.undone.lost += usize::from(lost.is_some());
                self.undone.left_over += usize::from(lost.is_none());
                let start = kept_to.max(self.place(at));
                at += lost.unwrap_or(1);
                kept_to = kept_to.max(self.text.ceil_char_boundary(self.place(at - 1) + 1));
                self.undone.text += &self.text[start..kept_to];
            }
        }
        self.undone
    }

    fn place(&self, at: usize) -> usize {
        self.owners
            .get(at)
            .map_or(self.text.len(), |&owner| owner as usize)
    }

    /// Each byte that the text at `at` may have been, with the index after its spelling.
    fn options(&self, at: usize) -> Vec<(u8, usize)> {
        let mut options = Vec::from_iter(self.bytes.get(at).map(|&byte| (byte, at + 1)));
        let rest = &self.text[self.place(at)..];
        if rest.starts_with(' ')
            && self.page.origin('\u{a0}') == Some((0xa0, None))
            && !*self
                .has_no_break_space
                .get_or_init(|| self.text.contains('\u{a0}'))
        {
            options.push((0xa0, at + 1));
        }
        if rest.starts_with(PASSED_THROUGH.1) && self.page == Page::WESTERN {
            options.push((PASSED_THROUGH.0, at + 1));
        }
        for (byte, spelling) in self.mishap.map_or(&[][..], Mishap::spellings) {
            if rest.bytes().next() == spelling.bytes().next() && rest.starts_with(spelling) {
                options.push((*byte, at + spelling.chars().count()));
            }
        }
        options
    }

    /// The characters that start at `at` under changed spellings: those of them that explain the most text.
    fn guesses(&self, at: usize) -> Vec<Guess> {
        let is_lead = |&(byte, _): &(u8, usize)| (0xc2..=0xf4).contains(&byte);
        let mut open: Vec<(Vec<u8>, usize)> = self
            .options(at)
            .into_iter()
            .filter(is_lead)
            .map(|(lead, end)| (vec![lead], end))
            .collect();
        let mut guesses = Vec::new();
        while let Some((bytes, end)) = open.pop() {
            if bytes.len() == bytes[0].leading_ones() as usize {
                guesses.extend(utf8::char_at(&bytes, 0).map(|c| (c, end)));
                continue;
            }
            for (next, end) in self
                .options(end)
                .into_iter()
                .filter(|&(byte, _)| utf8::is_continuation(byte))
            {
                open.push(([&bytes[..], &[next]].concat(), end));
            }
        }
        let takes_a_space = |end: usize| self.bytes[end - 1] == b' ';
        let longest = guesses
            .iter()
            .map(|&(_, end)| end)
            .max_by_key(|&end| (!takes_a_space(end), end));
        guesses.retain(|&(_, end)| Some(end) == longest);
        // A space after a sign is far likelier its own than part of a rare one, such as a dagger.
        guesses.retain(|&(c, end)| {
            !takes_a_space(end)
                || c == '\u{a0}'
                || c.is_alphanumeric()
                || c.len_utf8() == 4
                || is_mark(c)
        });
        guesses.sort_unstable();
        guesses.dedup();
        guesses
    }

    /// The guess that is clearly the best, and any space that follows it. A space may also be a real one after a dropped
    /// byte, and if that reads as well, no letter is made up.
    fn choose(&self, at: usize, guesses: &[Guess]) -> Option<(Guess, &'static str)> {
        let &(first, end) = guesses.first()?;
        let ends_in_space = self.bytes[end - 1] == b' ';
        let blank = self.blank_before(end);
        // Where white space was collapsed, one space stands for the last byte and for a real space after it.
        let precedes_a_word = self
            .bytes
            .get(end)
            .is_some_and(|next| next.is_ascii_alphanumeric() || *next >= 0xc3);
        let weigh = |&(c, _): &Guess| {
            let joined = blank.cost_with(c, "");
            let may_end_word = ends_in_space && c.is_alphabetic() && precedes_a_word;
            match may_end_word.then(|| blank.cost_with(c, " ")) {
                Some(apart) if apart < joined + DROP_PRIOR => {
                    (apart + COLLAPSE_PRIOR, Some((c, " ")))
                }
                _ => (joined, Some((c, ""))),
            }
        };
        let mut costs: Vec<(Bits, Option<(char, &str)>)> = guesses.iter().map(weigh).collect();
        let keeps_such_bytes = || {
            DROPPED
                .iter()
                .any(|&byte| self.text.contains(char::from(byte)))
                || self.text.contains("Ã  ")
        };
        if ends_in_space
            && end - at == first.len_utf8()
            && !*self.keeps_odd_bytes.get_or_init(keeps_such_bytes)
        {
            let prior = DROP_PRIOR
                + if self.bytes.get(end) == Some(&b' ') {
                    TWO_SPACES
                } else {
                    0.0
                };
            let others = DROPPED.iter().filter_map(|&byte| {
                char::from_u32(u32::from(first) & !0x3f | u32::from(byte & 0x3f))
            });
            costs.extend(others.map(|other| (blank.cost_with(other, " ") + prior, None)));
        }
        costs.sort_by(|a, b| a.0.total_cmp(&b.0));
        let is_clear = costs
            .get(1)
            .is_none_or(|next| next.0 - costs[0].0 >= CLEAR_GUESS);
        let (c, gap) = costs[0].1?;
        is_clear.then_some(((c, end), gap))
    }

    /// The blank between the text so far and what follows the byte `end`.
    fn blank_before(&self, end: usize) -> Blank<'_> {
        let done = &self.undone.text;
        let before = &done[done.ceil_char_boundary(done.len().saturating_sub(CONTEXT))..];
        let after = &self.bytes[end..self.bytes.len().min(end + CONTEXT)];
        let after = after.utf8_chunks().next().map_or("", |chunk| chunk.valid());
        Blank::between(before, after)
    }

    /// How many bytes at `at` are what is left of a character. Its other bytes became a mark, or were dropped.
    fn lost_length(&self, at: usize, is_amid_mojibake: bool) -> Option<usize> {
        let bytes = &self.bytes[at..];
        let is_loss_mark = |byte: &u8| matches!(*byte, LOST | b'?');
        let announced = match bytes[0] {
            0xc2..=0xf4 => bytes[0].leading_ones() as usize,
            LOST if self.page.is_multi_byte() => 1,
            _ => return None,
        };
        let rest = bytes[1..].iter().take(announced - 1);
        let length = 1 + rest
            .take_while(|&&byte| utf8::is_continuation(byte) || is_loss_mark(&byte))
            .count();
        if self.page.is_multi_byte() {
            // One mark can stand for two bytes, the second of which began the next character.
            let orphans = bytes[length..]
                .iter()
                .take(3)
                .take_while(|&&byte| utf8::is_continuation(byte));
            return bytes[..length]
                .iter()
                .any(is_loss_mark)
                .then_some(length + orphans.count());
        }
        let is_a_capital = self.text[self.place(at)..].starts_with(char::is_uppercase);
        let is_in_a_word = is_a_capital && self.undone.text.ends_with(char::is_lowercase);
        let precedes_mojibake = utf8::char_at(bytes, length).is_some_and(|next| !next.is_ascii());
        let is_remains = bytes[..length].iter().any(is_loss_mark)
            && (is_a_capital || length > 2 || is_amid_mojibake)
            || bytes.starts_with(b"\xe2\x80")
            || bytes.starts_with(b"\xc3_")
            || is_in_a_word
            || is_amid_mojibake
            || is_a_capital && precedes_mojibake;
        is_remains.then_some(length)
    }
}

#[cfg(test)]
mod tests {
    use crate::diagnose::search::chain::Chain;

    fn undo(flag: &str, text: &str) -> (String, usize) {
        let undone = flag.parse::<Chain>().unwrap().undo(text).unwrap();
        (undone.text, undone.lost)
    }

    #[test]
    fn changed_spellings_are_followed_back() {
        for (flag, garbled, text) in [
            (
                "cp1252",
                "voilÃ le travail dÃ©jÃ  fait",
                "voilà le travail déjà fait",
            ),
            ("cp1252,lowercase", "aã§ãºcar orgã¢nico", "açúcar orgânico"),
            ("cp1252,nfkc", "it hasnâ€TMt", "it hasn’t"),
            (
                "cp1252,nfd",
                "RelevA\u{303}© de fA\u{303}©vrier",
                "Relevé de février",
            ),
        ] {
            assert_eq!(undo(flag, garbled), (text.into(), 0));
        }
    }

    #[test]
    fn no_letter_is_made_up_for_a_lost_byte() {
        for (garbled, kept) in [
            ("krÃ¡snÃ© jarnÃ dny", "krásné jarnÃ dny"),
            ("JarnÃ dny a krÃ¡snÃ© lÃ©to", "JarnÃ dny a krásné léto"),
            ("UniÃ³n y GarcÃa", "Unión y GarcÃa"),
            ("â€œhelloâ€ and", "“helloâ€ and"),
            ("Ð´Ð½Ñ Ð·Ð°", "днÑ за"),
        ] {
            assert_eq!(undo("cp1252", garbled), (kept.into(), 1));
        }
    }
}
