//! The byte patterns that send a character to the rules. Each may match too much, but never too little.

use fearless_simd::prelude::*;

use super::window::Window;

/// One bit for each suspect character, and one for each sign of Western mojibake.
///
/// The patterns are grouped by their first bytes, and a chunk that has none of those skips the group.
#[inline(always)]
pub fn find<S: Simd>(w: Window<S>) -> (u64, u64) {
    let controls = w.below(0, 0x20) & !w.within(0, b'\t', b'\n') & !w.is(0, b'\r') | w.is(0, 0x7f);
    let mut suspects = controls;
    let mut garbled = 0;
    if w.at_least(0, 0x80) == 0 {
        return (suspects, garbled);
    }
    if w.within(0, 0xc2, 0xcd) != 0 {
        let latin;
        (latin, garbled) = in_latin(w);
        suspects |= latin;
    }
    if w.within(0, 0xce, 0xd8) != 0 {
        suspects |= in_other_alphabets(w);
    }
    if w.at_least(0, 0xe1) != 0 {
        suspects |= in_longer_sequences(w);
    }
    (suspects, garbled)
}

#[inline(always)]
fn in_latin<S: Simd>(w: Window<S>) -> (u64, u64) {
    let c1_control = w.is(0, 0xc2) & w.below(1, 0xa0);
    let no_break_space_or_soft_hyphen = w.is(0, 0xc2) & (w.is(1, 0xa0) | w.is(1, 0xad));
    let combining = w.within(0, 0xcc, 0xcd);
    // `Â` to `ô`, which are the lead bytes read as windows-1252, then what a continuation byte reads as.
    let lead_like = w.is(0, 0xc3) & w.within(1, 0x82, 0xb4);
    let continuation_like = w.is(2, 0xc2) | w.within(2, 0xc5, 0xcb) | w.is(2, 0xe2) | w.is(2, 0xef);
    let lost = w.is(2, b'?') | w.is(1, 0xa2) & (w.is(2, 0xe2) | w.within(2, b'd', b'v'));
    // `Â` or `Ã` before ASCII, whose second byte became a space or was lost.
    let collapsed = w.below(2, 0x80) & !w.within(2, b'A', b'Z') & w.below(1, 0x84);
    let decomposed_lead = w.is(0, 0xcc) & (w.is(2, 0xc2) | w.is(2, 0xe2));
    // French has three in a row too, around its guillemets and no-break spaces.
    let french = w.is(2, 0xc2) & (w.is(3, 0xa0) | w.is(3, 0xab) | w.is(3, 0xbb));
    let three_latin_1 =
        w.within(0, 0xc2, 0xc3) & w.within(2, 0xc2, 0xc3) & w.within(4, 0xc2, 0xc3) & !french;
    let florin = w.is(0, 0xc6) & w.is(1, 0x92);
    let suspects = c1_control | no_break_space_or_soft_hyphen | combining | lead_like & lost;
    let garbled = lead_like & (continuation_like | collapsed)
        | c1_control
        | three_latin_1
        | florin
        | decomposed_lead;
    (suspects, garbled)
}

#[inline(always)]
fn in_other_alphabets<S: Simd>(w: Window<S>) -> u64 {
    let arabic_letter_mark = w.is(0, 0xd8) & w.is(1, 0x9c);
    let ascii_letter_beside = w.is_ascii_letter(-1) | w.is_ascii_letter(2);
    let mixed_scripts = w.within(0, 0xce, 0xd1) & ascii_letter_beside;
    arabic_letter_mark | mixed_scripts
}

#[inline(always)]
fn in_longer_sequences<S: Simd>(w: Window<S>) -> u64 {
    // Quotes and dashes pass for syntax only where a word starts.
    let within_a_word = w.at_least(-1, 0x80) | w.is_ascii_letter(-1);
    let typography = w.is(1, 0x80) & w.within(2, 0x90, 0xa7) & within_a_word;
    let punctuation_or_radical =
        w.is(0, 0xe2) & (w.within(1, 0x80, 0x81) & !typography | w.at_least(1, 0xbc));
    let cjk = w.is(0, 0xe3)
        & (w.is(1, 0x80) & w.is(2, 0x80)
            | w.is(1, 0x82) & w.within(2, 0x99, 0x9a)
            | w.is(1, 0x85) & w.is(2, 0xa4));
    let twice_replaced = w.is(0, 0xe9) & w.is(1, 0x94) & w.is(2, 0x9f);
    let common = punctuation_or_radical | cjk | twice_replaced;
    if (w.is(0, 0xe1) | w.at_least(0, 0xef)) == 0 {
        return common;
    }
    let jamo = w.is(0, 0xe1) & w.within(1, 0x85, 0x87);
    let selectors_and_specials =
        w.is(0, 0xef) & (w.is(1, 0xb8) | w.is(1, 0xbb) | w.within(1, 0xbe, 0xbf)) | w.is(0, 0xf3);
    // Ogham's space, Khmer's and Mongolian's invisible signs, and the format controls of shorthand and music.
    let rare_invisible = w.is(0, 0xe1)
        & (w.is(1, 0x9a) & w.is(2, 0x80) | w.is(1, 0x9e) & w.within(2, 0xb4, 0xb5))
        | w.is(0, 0xe1) & w.is(1, 0xa0) & w.within(2, 0x8b, 0x8f)
        | w.is(0, 0xf0) & (w.is(1, 0x9b) | w.is(1, 0x9d) & w.is(2, 0x85));
    let ligature = w.is(0, 0xef) & w.is(1, 0xac);
    let full_width_after_ascii = w.is(0, 0xef) & w.within(1, 0xbc, 0xbd) & w.below(-1, 0x80);
    common | (jamo | selectors_and_specials | rare_invisible | ligature | full_width_after_ascii)
}
