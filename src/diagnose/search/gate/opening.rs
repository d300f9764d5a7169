//! A quick test before the gate, on the first two characters of a field.

use std::hint::select_unpredictable;
use std::sync::atomic::{AtomicU64, Ordering};

use super::{Page, SINGLE_BYTE_PAGES, TABLE, is_wide};

/// Whether [the gate](super::pages_from_opener) may give any page for well-formed `text`, as far as its first two characters show.
/// Most fields fail this, and it has no branch to guess wrong.
#[inline]
pub fn may_open(text: &[u8]) -> bool {
    /// For each character, the ways in which it can come first and second, or 0 until it is asked for.
    static WAYS: [[AtomicU64; 0x1_0000]; 2] = [const { [const { AtomicU64::new(0) }; _] }; _];
    #[cold]
    fn learn(position: usize, unit: u16) -> u64 {
        let c = char::from_u32(unit.into()).unwrap_or_default();
        let is_known = 1 << (62 + position);
        let ways = [ways_first, ways_second][position](c) | is_known;
        WAYS[position][usize::from(unit)].store(ways, Ordering::Relaxed);
        ways
    }
    let ways = |position: usize, unit: u16| match WAYS[position][usize::from(unit)]
        .load(Ordering::Relaxed)
    {
        0 => learn(position, unit),
        known => known,
    };
    let Some(&bytes) = text.first_chunk() else {
        return true;
    };
    let bytes = u64::from_be_bytes(bytes);
    let (first, length) = first_unit(bytes);
    let (second, _) = first_unit(bytes << (8 * length));
    ways(0, first) & ways(1, second) != 0
}

/// The character in the highest of `bytes`, and its length. No page has one beyond U+FFFF, so that stands for them.
#[inline(always)]
fn first_unit(bytes: u64) -> (u16, u32) {
    let [lead, second, third, ..] = bytes.to_be_bytes().map(u16::from);
    let of_two = (lead & 0x1f) << 6 | second & 0x3f;
    let of_three = of_two << 6 | third & 0x3f;
    let short = select_unpredictable(lead < 0x80, (lead, 1), (of_two, 2));
    let long = select_unpredictable(lead < 0xf0, (of_three, 3), (0xffff, 4));
    select_unpredictable(lead < 0xe0, short, long)
}

/// A way is a page in which the first character leaves a UTF-8 sequence open. Shifted by this, it is a multi-byte page
/// in which that character is a whole sequence.
const WHOLE: usize = 8;

fn ways_first(c: char) -> u64 {
    if !is_wide(c) {
        let [two, three, four] = TABLE.roles_of(c).leads;
        return two | three | four;
    }
    let way = |page: Page| match page.origin(c) {
        Some((0xc2..=0xdf, Some(0x80..=0xbf))) => 1 << (page.index() + WHOLE),
        Some((0xc2..=0xf4, None | Some(0x80..=0xbf))) => 1 << page.index(),
        _ => 0,
    };
    Page::MULTI_BYTE.map(way).iter().sum()
}

fn ways_second(c: char) -> u64 {
    let single_byte =
        (TABLE.roles_of(c).continuation | TABLE.stood_in_for(c)) & ((1 << SINGLE_BYTE_PAGES) - 1);
    if !c.is_ascii() && !is_wide(c) {
        // The multi-byte pages are slow to say what they lack, and such a character seldom follows one of theirs.
        return single_byte
            | Page::MULTI_BYTE
                .map(|page| (1 | 1 << WHOLE) << page.index())
                .iter()
                .sum::<u64>();
    }
    let way = |page: Page| match page.origin(c) {
        Some((0x80..=0xbf, _)) => 1 << page.index(),
        Some((..0x80, _) | (0xc2..=0xf4, None | Some(0x80..=0xbf))) => 1 << (page.index() + WHOLE),
        _ => 0,
    };
    single_byte | Page::MULTI_BYTE.map(way).iter().sum::<u64>()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::diagnose::search::gate::pages_from_opener;
    use crate::format::FieldEnds;
    use crate::testing::seeded;

    #[test]
    fn two_characters_rule_out_nothing_that_gets_through() {
        let pages: Vec<Page> = Page::all().collect();
        let mut through = 0;
        seeded(20_000, |random| {
            let ranges = [
                ' '..'@',
                '\u{a0}'..'\u{800}',
                '\u{800}'..'\u{d000}',
                '😀'..'🙏',
            ];
            let character = |_| {
                let range = ranges[random.usize(..ranges.len())].clone();
                random.char(range)
            };
            let text: String = (0..3).map(character).collect();
            let page = pages[random.usize(..pages.len())];
            let garbled = String::from_utf8_lossy_owned(page.encoding().decode(text.as_bytes()));
            let garbled = garbled
                .trim_start_matches(|c: char| c.is_ascii())
                .replace('\u{a0}', " ")
                + "\n       ";
            if !pages_from_opener(garbled.as_bytes(), FieldEnds::USUAL).is_empty() {
                through += 1;
                assert!(may_open(garbled.as_bytes()), "{garbled:?}");
            }
        });
        assert!(through > 5000);
        assert!(!may_open("été dernier".as_bytes()));
    }
}
