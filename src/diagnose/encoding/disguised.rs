//! The narrow encodings in which ASCII bytes need not mean ASCII. A source is in one of them throughout, or not at all.

use std::ops::Range;

use crate::decode::{Encoding, utf8};
use crate::model::{self, Bits};

/// What each EBCDIC page in the catalog costs more than the one before it.
const NEXT_PAGE: Bits = 1.5;
/// What a reading must save over the next one.
const CLEAR: Bits = 5.0;
/// How many stretches of base64 are scored.
const MOST_SCORED: usize = 64;

/// The EBCDIC page that `opening` reads best in, and its rival if that is close.
pub fn ebcdic(opening: &[u8]) -> Option<(Encoding, Option<Encoding>)> {
    if !has_ebcdic_bytes(opening) {
        return None;
    }
    let mut readings: Vec<(Bits, Encoding, Vec<u8>)> = Vec::new();
    for (index, page) in Encoding::all().filter(|page| page.is_ebcdic()).enumerate() {
        let text = page.decode(opening);
        if readings.iter().all(|(.., known)| *known != text) {
            readings.push((model::cost(&text) + NEXT_PAGE * index as Bits, page, text));
        }
    }
    readings.sort_by(|a, b| a.0.total_cmp(&b.0));
    let (least, best, _) = readings[0];
    let rival = readings.get(1).filter(|(cost, ..)| cost - least < CLEAR);
    Some((best, rival.map(|&(_, rival, _)| rival)))
}

/// In EBCDIC the space is `40`, letters and digits lie in fixed runs above `80`, and `20` is a control.
fn has_ebcdic_bytes(bytes: &[u8]) -> bool {
    let usual = |byte: &&u8| match **byte {
        byte @ (0x81..=0xa9 | 0xc1..=0xe9) => matches!(byte & 15, 1..=9),
        byte => {
            matches!(byte, 0x05 | 0x0d | 0x15 | 0x25 | 0x40 | 0x4b..=0x50 | 0x5a..=0x61 | 0x6b..=0x6f | 0x7a..=0x7f | 0xf0..=0xf9)
        }
    };
    let has_ascii_gaps = memchr::memchr2(b' ', b'\n', bytes).is_some();
    if bytes.len() < 10 || has_ascii_gaps || utf8::valid_but_for_its_end(bytes) {
        return false;
    }
    let gaps = bytes
        .iter()
        .filter(|byte| [0x05, 0x15, 0x25, 0x40, 0x5e, 0x6b].contains(byte));
    100 * bytes.iter().filter(usual).count() >= 85 * bytes.len()
        && 100 * gaps.count() >= 3 * bytes.len()
}

/// Whether `head` is UTF-7: it has that byte order mark, or each `+` in it is well formed and most spell text.
pub fn is_utf7(head: &[u8]) -> bool {
    if head.starts_with(b"+/v8") || head.starts_with(b"+/v9") {
        return true;
    }
    let mut scored = 0;
    let mut spelling_text = 0;
    let mut done = 0;
    // The head may end within a stretch.
    let whole_lines = memchr::memrchr(b'\n', head).unwrap_or(head.len());
    for at in memchr::memchr_iter(b'+', &head[..whole_lines]) {
        if at < done || head.get(at + 1) == Some(&b'-') {
            continue;
        }
        let Some((range, text)) = utf7_stretch(head, at) else {
            return false;
        };
        done = range.end;
        if scored < MOST_SCORED {
            scored += 1;
            spelling_text += usize::from(reads_better_as(head, range, &text));
        }
    }
    spelling_text >= 2 && 2 * spelling_text > scored && head.is_ascii()
}

/// The stretch of UTF-7's base64 that starts with the `+` at `at`, and its text, if it is well formed.
pub fn utf7_stretch(bytes: &[u8], at: usize) -> Option<(Range<usize>, String)> {
    let is_digit = |byte: &&u8| byte.is_ascii_alphanumeric() || b"+/".contains(byte);
    let end = at + bytes[at..].iter().take_while(is_digit).count();
    let range = at..end + usize::from(bytes.get(end) == Some(&b'-'));
    let text = String::from_utf8(Encoding::UTF_7.decode(&bytes[range.clone()])).ok()?;
    Some((range, text))
}

/// Whether `bytes` are likelier with `text` in place of `range`. Sums such as `1e+100` and `i+AND` are not.
pub fn reads_better_as(bytes: &[u8], range: Range<usize>, text: &str) -> bool {
    const CONTEXT: usize = 24;
    let before = &bytes[range.start.saturating_sub(CONTEXT)..range.start];
    let after = &bytes[range.end..bytes.len().min(range.end + CONTEXT)];
    let cost = |middle: &[u8]| model::cost(&[before, middle, after].concat());
    cost(text.as_bytes()) + 2.0 * CLEAR < cost(&bytes[range])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn utf7_is_told_from_sums() {
        assert!(is_utf7(b"Gr+APYA3w-e und Sch+APY-nheit\n"));
        assert!(is_utf7(b"+BB8EQAQ4BDIENQRC, +BDwEOARA!\n"));
        for text in [
            "a = 1e+100;\nb = 2e+300;\n",
            "i+AND+j+ALL\n",
            "Alt+Ins, Shift+Ins\n",
            "R+AO0-o Fr+AO0-o +49 30\n",
        ] {
            assert!(!is_utf7(text.as_bytes()), "{text}");
        }
    }

    #[test]
    fn the_ebcdic_page_is_told_by_its_letters_and_brackets() {
        for (name, text) in [
            ("IBM037", "Hello, world\n"),
            ("IBM273", "Schöne Grüße aus München und Köln\n"),
            ("IBM1047", "total = price[index] + rate[index];\n"),
        ] {
            let page = Encoding::named(name);
            assert_eq!(ebcdic(&page.encode(text).unwrap()), Some((page, None)));
        }
    }
}
