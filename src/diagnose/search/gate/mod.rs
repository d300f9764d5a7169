//! Which pages could have made a field out of UTF-8. The model is slow, so few fields may get past here.
//!
//! From the field's first non-ASCII character, a UTF-8 validity automaton runs for all single-byte pages at once, one
//! bit each, and stops when all have failed. Correct text fails within a character or two.

mod opening;

use std::sync::LazyLock;

use super::mishap::PASSED_THROUGH;
use super::page::{Page, SINGLE_BYTE_PAGES};
use crate::decode::utf8;
use crate::format::FieldEnds;
use crate::text::first_non_ascii;
pub use opening::may_open;

/// A field that holds for this many characters is worth a full look, however it goes on.
const ENOUGH: usize = 24;
/// Every character that a single-byte page has lies below this, but for Mac's ligatures and logo.
const TABLE_SIZE: usize = 0x2700;

/// For one character, the pages in which it is each kind of UTF-8 byte.
#[derive(Clone, Copy, Default)]
struct Roles {
    continuation: u64,
    /// The leads that announce one, two and three more bytes.
    leads: [u64; 3],
}

struct Table {
    /// Indexes into `roles`, which keeps the table small enough to build at start-up.
    index: Vec<u16>,
    roles: Vec<Roles>,
    /// The pages whose `a0` is a no-break space, which tools turn into a plain one.
    with_no_break_space: u64,
}

impl Table {
    #[inline]
    fn roles_of(&self, c: char) -> Roles {
        let index = self.index.get(slot(c));
        index.map_or(Roles::default(), |&index| self.roles[usize::from(index)])
    }

    /// The pages in which `c` may stand for a continuation byte, though only beside characters that hold without that guess.
    #[inline]
    fn stood_in_for(&self, c: char) -> u64 {
        match c {
            ' ' => self.with_no_break_space,
            '?' | '\u{fffd}' => u64::MAX,
            c if c == PASSED_THROUGH.1 => Pages::WESTERN.0,
            _ => 0,
        }
    }
}

fn slot(c: char) -> usize {
    if matches!(c, '\u{f8ff}' | '\u{fb01}' | '\u{fb02}') {
        TABLE_SIZE - 1 - (c as usize & 7)
    } else {
        c as usize
    }
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    let mut table = Table {
        index: vec![0; TABLE_SIZE],
        roles: vec![Roles::default()],
        with_no_break_space: 0,
    };
    for page in Page::all().take(SINGLE_BYTE_PAGES) {
        let bit = 1 << page.index();
        for (byte, c) in page.high_bytes() {
            if table.index[slot(c)] == 0 {
                table.index[slot(c)] = table.roles.len() as u16;
                table.roles.push(Roles::default());
            }
            let roles = &mut table.roles[usize::from(table.index[slot(c)])];
            match byte {
                0x80..=0xbf => roles.continuation |= bit,
                0xc2..=0xf4 => roles.leads[byte.leading_ones() as usize - 2] |= bit,
                _ => {}
            }
            table.with_no_break_space |= if (byte, c) == (0xa0, '\u{a0}') {
                bit
            } else {
                0
            };
        }
    }
    table
});

/// A set of pages.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pages(u64);

impl Pages {
    pub const WESTERN: Self = Self(1);

    pub fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn shared_with(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn has(self, page: Page) -> bool {
        self.0 >> page.index() & 1 == 1
    }

    pub fn iter(self) -> impl Iterator<Item = Page> {
        Page::all().filter(move |&page| self.has(page))
    }
}

/// The pages under which the field that `text` starts, or goes on, may be misread UTF-8.
pub fn pages(text: &[u8]) -> Pages {
    first_non_ascii(text).map_or(Pages(0), |start| {
        pages_from_opener(&text[start..], FieldEnds::NONE)
    })
}

/// Whether [`pages`] would give none even if `text` had other characters beyond ASCII in the same places. Such a
/// character needs another beside it, or something that stands in for one.
pub fn fails_however_spelt(text: &str) -> bool {
    // The automaton reaches this many of them for sure.
    const REACHED: usize = ENOUGH / 4;
    let bytes = text.as_bytes();
    let is_plain = |at: usize| {
        bytes
            .get(at)
            .is_none_or(|byte| byte.is_ascii() && !b" ?".contains(byte))
    };
    let others = text.char_indices().filter(|(_, c)| !c.is_ascii());
    others
        .take(REACHED)
        .any(|(at, c)| is_plain(at.wrapping_sub(1)) && is_plain(at + c.len_utf8()))
}

/// Whether only a multi-byte page has `c`.
#[inline]
fn is_wide(c: char) -> bool {
    matches!(c, '\u{3400}'..='\u{f8f0}' | '\u{f900}'..='\u{faff}' | '\u{ff61}'..='\u{ff9f}')
}

/// As [`pages`], for a text that starts with a non-ASCII character.
#[inline]
pub fn pages_from_opener(text: &[u8], ends: FieldEnds) -> Pages {
    match utf8::char_at(text, 0) {
        None => Pages(0),
        Some(first) if is_wide(first) => multi_byte_pages(text, first, ends),
        Some(_) => Pages(single_byte_pages(text, ends)),
    }
}

#[inline]
fn single_byte_pages(text: &[u8], ends: FieldEnds) -> u64 {
    let table = &*TABLE;
    // The pages in which a character is complete here, and in which one still needs one, two or three bytes.
    let mut whole = u64::MAX;
    let mut needing = [0; 3];
    let mut proven = 0;
    let mut at = 0;
    for _ in 0..ENOUGH {
        let Some(c) = utf8::char_at(text, at).filter(|&c| !ends.has(c)) else {
            return whole & proven;
        };
        let roles = table.roles_of(c);
        let continues = roles.continuation | table.stood_in_for(c);
        proven |= needing[0] & roles.continuation;
        let next_whole = needing[0] & continues | if c.is_ascii() { whole } else { 0 };
        needing = [
            whole & roles.leads[0] | needing[1] & continues,
            whole & roles.leads[1] | needing[2] & continues,
            whole & roles.leads[2],
        ];
        whole = next_whole;
        at += c.len_utf8();
        match needing[0] | needing[1] | needing[2] {
            0 if whole == 0 => return 0,
            0 if c.is_ascii() => {
                at += text[at..]
                    .iter()
                    .take_while(|&&byte| byte.is_ascii() && !ends.has(byte))
                    .count()
            }
            _ => {}
        }
    }
    (whole | needing[0] | needing[1] | needing[2]) & proven
}

#[inline]
fn multi_byte_pages(text: &[u8], first: char, ends: FieldEnds) -> Pages {
    let opens = |page: Page| {
        matches!(
            page.origin(first),
            Some((0xc2..=0xf4, None | Some(0x80..=0xbf)))
        )
    };
    let mut set = 0;
    for page in Page::MULTI_BYTE {
        set |= u64::from(opens(page) && holds(page, text, ends)) << page.index();
    }
    Pages(set)
}

/// Whether `text` is UTF-8 in `page`'s bytes, up to the first sign of a lost byte.
fn holds(page: Page, text: &[u8], ends: FieldEnds) -> bool {
    let mut needed = 0;
    let mut continuations = 0;
    for c in utf8::chars_from(text, 0)
        .take(4 * ENOUGH)
        .take_while(|&c| !ends.has(c))
    {
        if matches!(c, '?' | '\u{fffd}' | '・') && needed > 0 {
            return continuations >= 3;
        }
        let Some((first, second)) = page.origin(c) else {
            return false;
        };
        for byte in [first].into_iter().chain(second) {
            match (needed, byte) {
                (0, ..0x80) => {}
                (0, 0xc2..=0xf4) => needed = byte.leading_ones() - 1,
                (1.., 0x80..=0xbf) => (needed, continuations) = (needed - 1, continuations + 1),
                _ => return false,
            }
        }
        if continuations >= ENOUGH {
            return true;
        }
    }
    needed == 0
}
