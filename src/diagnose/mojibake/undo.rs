//! Takes back one wrong decoding, as far as that is certain. What cannot be taken back stays as it was.

use super::page::Page;
use crate::decode::{Encoding, utf8};
use crate::model;

/// Stands for a character that the page lacks. It is never part of UTF-8.
const FOREIGN: u8 = 0xff;
/// Stands for a mark that a decoder left in place of a byte.
const LOST: u8 = 0xfe;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Undone {
    pub text: String,
    /// Characters restored with no guess.
    pub restored: usize,
    /// Characters restored by taking a space for `a0`.
    pub guessed: usize,
    /// Characters of which some bytes are gone.
    pub lost: usize,
    /// Non-ASCII characters that the wrong decoding does not account for.
    pub left_over: usize,
}

impl Undone {
    /// `text`, which was `written` and then read as `page`, restored. `None` if nothing in it fits that.
    pub fn of(text: &str, written: Encoding, page: Page) -> Option<Self> {
        let undone = match written {
            Encoding::UTF_8 => utf8_read_as(text, page),
            Encoding::WINDOWS_1252 if page == Page::WESTERN => c1_as_punctuation(text),
            _ => legacy_read_as(text, written, page)?,
        };
        (undone.restored + undone.guessed > 0 && undone.text != text).then_some(undone)
    }

    /// This and then `inner`, which undid more of its result.
    pub fn then(&self, inner: Self) -> Self {
        Self {
            guessed: self.guessed + inner.guessed,
            lost: self.lost.max(inner.lost),
            ..inner
        }
    }
}

/// Whether all the non-ASCII of `text` is what `page` left of UTF-8 characters that lost some of their bytes.
pub fn is_only_remains(text: &str, page: Page) -> bool {
    let undone = utf8_read_as(text, page);
    undone.lost > 0
        && undone.restored + undone.guessed + undone.left_over == 0
        && text.chars().filter(|c| !c.is_ascii()).count() > undone.lost
}

/// The bytes that `page` read as `text`, if it has every character.
pub fn original_bytes(text: &str, page: Page) -> Option<Vec<u8>> {
    let mut bytes = Vec::with_capacity(text.len());
    for c in text.chars() {
        let (first, second) = page.origin(c)?;
        bytes.push(first);
        bytes.extend(second);
    }
    Some(bytes)
}

fn legacy_read_as(text: &str, written: Encoding, page: Page) -> Option<Undone> {
    let text = String::from_utf8(written.decode(&original_bytes(text, page)?)).ok()?;
    Some(Undone {
        restored: text.chars().filter(|c| !c.is_ascii()).count(),
        text,
        ..Undone::default()
    })
}

fn c1_as_punctuation(text: &str) -> Undone {
    let mut undone = Undone::default();
    for c in text.chars() {
        let punctuation = (c as usize)
            .checked_sub(0x80)
            .filter(|&index| index < 0x20)
            .and_then(|index| Encoding::WINDOWS_1252.high_half()?[index]);
        undone.restored += usize::from(punctuation.is_some_and(|punctuation| punctuation != c));
        undone.text.push(punctuation.unwrap_or(c));
    }
    undone
}

fn utf8_read_as(text: &str, page: Page) -> Undone {
    // Each byte, and the character that it was read into.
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
    let may_guess_spaces =
        || page.origin('\u{a0}') == Some((0xa0, None)) && !text.contains('\u{a0}');
    let mut undone = Undone {
        text: String::with_capacity(text.len()),
        ..Undone::default()
    };
    let mut at = 0;
    let mut kept_to = 0;
    while at < bytes.len() {
        let rest = &bytes[at..];
        if rest[0].is_ascii() {
            // The second byte of a character that was kept is not written again.
            undone
                .text
                .extend((owners[at] as usize >= kept_to).then_some(char::from(rest[0])));
            at += 1;
        } else if let Some((c, length)) = utf8::char_at(rest, 0)
            .map(|c| (c, c.len_utf8()))
            .or_else(|| Some((utf8::surrogate_pair(rest)?, 6)))
        {
            undone.text.push(c);
            undone.restored += 1;
            at += length;
        } else if let Some(c) = with_a0_for_spaces(rest).filter(|_| may_guess_spaces()) {
            at += c.len_utf8();
            let ends_word =
                bytes[at - 1] == b' ' && swallowed_a_space(&undone.text, c, &bytes[at..]);
            undone.text.push(c);
            undone.text.extend(ends_word.then_some(' '));
            undone.guessed += 1;
        } else {
            let lost = lost_length(rest, page);
            *if lost.is_some() {
                &mut undone.lost
            } else {
                &mut undone.left_over
            } += 1;
            let start = kept_to.max(owners[at] as usize);
            at += lost.unwrap_or(1);
            kept_to = kept_to.max(text.ceil_char_boundary(owners[at - 1] as usize + 1));
            undone.text += &text[start..kept_to];
        }
    }
    undone
}

/// The character that starts `bytes` if each space in it was a no-break space.
fn with_a0_for_spaces(bytes: &[u8]) -> Option<char> {
    let sequence = bytes
        .get(..bytes[0].leading_ones() as usize)
        .filter(|sequence| sequence.len() > 1)?;
    utf8::char_at(
        &sequence
            .iter()
            .map(|&byte| if byte == b' ' { 0xa0 } else { byte })
            .collect::<Vec<_>>(),
        0,
    )
    // That is a closing quote whose `9d` was dropped, far more often than a dagger.
    .filter(|&c| c != '†')
}

/// Whether the space that stood for `c`'s last byte also stood for a real one after it, white space being collapsed.
fn swallowed_a_space(before: &str, c: char, after: &[u8]) -> bool {
    let word_after: Vec<u8> = after
        .iter()
        .copied()
        .take(12)
        .take_while(|byte| byte.is_ascii_alphanumeric())
        .collect();
    if word_after.is_empty() || !c.is_alphabetic() {
        return c == 'à'
            && before
                .chars()
                .next_back()
                .is_none_or(|last| !last.is_uppercase())
            && after
                .first()
                .is_some_and(|&next| next >= 0xc2 && next != 0xe2);
    }
    let word_before = before
        .rsplit(|c: char| !c.is_alphabetic())
        .next()
        .unwrap_or_default();
    let cost = |gap: &str| {
        model::cost(&[format!("{word_before}{c}{gap}").as_bytes(), &word_after].concat())
    };
    // Portuguese joins `à` to a few words; French and Italian, which use it far more, never do.
    let is_portuguese = word_before.is_empty()
        && (word_after == b"s" && after.get(1) == Some(&b' ')
            || word_after.starts_with(b"quel")
                && word_after.len() > 4
                && !b"lq".contains(&word_after[4])
            || word_after == b"quilo");
    !is_portuguese && (c == 'à' && word_before.is_empty() || cost(" ") < cost("") + 3.0)
}

/// How many of `bytes` belong to a character that lost some of its bytes to a question mark or U+FFFD.
fn lost_length(bytes: &[u8], page: Page) -> Option<usize> {
    let is_mark = |byte: &u8| matches!(*byte, LOST | b'?');
    if matches!(bytes, [0xe2, 0x80] | [0xe2, 0x80, 0..=b'>' | b'@'..=0x7f, ..])
        && page == Page::WESTERN
    {
        return Some(2);
    }
    let announced = match bytes[0] {
        0xc2..=0xf4 => bytes[0].leading_ones() as usize,
        LOST if page.is_multi_byte() => 1,
        _ => return None,
    };
    let length = 1 + bytes[1..]
        .iter()
        .take(announced - 1)
        .take_while(|&&byte| utf8::is_continuation(byte) || is_mark(&byte))
        .count();
    // In a multi-byte page one mark can stand for two bytes, the second of which began the next character.
    let orphans = if page.is_multi_byte() {
        bytes[length..]
            .iter()
            .take(3)
            .take_while(|&&byte| utf8::is_continuation(byte))
            .count()
    } else {
        0
    };
    bytes[..length]
        .iter()
        .any(is_mark)
        .then_some(length + orphans)
}
