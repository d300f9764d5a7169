//! The byte patterns that send a character to the rules. Each may match too much, but never too little.

use fearless_simd::prelude::*;

use super::window::Window;

/// One bit for each suspect character, and one for each sign of Western mojibake.
#[inline(always)]
pub fn find<S: Simd>(w: Window<S>) -> (u64, u64) {
    let controls =
        w.at(0).simd_lt(0x20) & !w.within(0, b'\t', b'\n') & !w.is(0, b'\r') | w.is(0, 0x7f);
    if !w.at(0).simd_ge(0x80).any_true() {
        return (controls.to_bitmask(), 0);
    }

    let c1_control = w.is(0, 0xc2) & w.at(1).simd_lt(0xa0);
    let no_break_space_or_soft_hyphen = w.is(0, 0xc2) & (w.is(1, 0xa0) | w.is(1, 0xad));
    let combining = w.within(0, 0xcc, 0xcd) | w.is(0, 0xe1) & w.within(1, 0x85, 0x87);
    let arabic_letter_mark = w.is(0, 0xd8) & w.is(1, 0x9c);
    let punctuation = w.is(0, 0xe2) & w.within(1, 0x80, 0x81);
    let cjk = w.is(0, 0xe3)
        & (w.is(1, 0x80) & w.is(2, 0x80)
            | w.is(1, 0x82) & w.within(2, 0x99, 0x9a)
            | w.is(1, 0x85) & w.is(2, 0xa4));
    let selectors_and_specials =
        w.is(0, 0xef) & (w.is(1, 0xb8) | w.is(1, 0xbb) | w.within(1, 0xbe, 0xbf)) | w.is(0, 0xf3);
    // Ogham's space, Khmer's and Mongolian's invisible signs, and the format controls of shorthand and music.
    let rare_invisible = w.is(0, 0xe1)
        & (w.is(1, 0x9a) & w.is(2, 0x80) | w.is(1, 0x9e) & w.within(2, 0xb4, 0xb5))
        | w.is(0, 0xe1) & w.is(1, 0xa0) & w.within(2, 0x8b, 0x8f)
        | w.is(0, 0xf0) & (w.is(1, 0x9b) | w.is(1, 0x9d) & w.is(2, 0x85));
    let twice_replaced = w.is(0, 0xe9) & w.is(1, 0x94) & w.is(2, 0x9f);
    let ascii_letter_beside =
        ((w.at(-1) | 0x20) - b'a').simd_lt(26) | ((w.at(2) | 0x20) - b'a').simd_lt(26);
    let mixed_scripts = w.within(0, 0xce, 0xd1) & ascii_letter_beside;

    // `Â` to `ô`, which are the lead bytes read as windows-1252, then what a continuation byte reads as.
    let lead_like = w.is(0, 0xc3) & w.within(1, 0x82, 0xb4);
    let continuation_like = w.is(2, 0xc2) | w.within(2, 0xc5, 0xcb) | w.is(2, 0xe2) | w.is(2, 0xef);
    let lost = w.is(2, b'?') | w.is(1, 0xa2) & w.is(2, 0xe2);
    let collapsed = w.is(2, b' ') & w.at(1).simd_le(0x83);
    let three_latin_1 = w.within(0, 0xc2, 0xc3) & w.within(2, 0xc2, 0xc3) & w.within(4, 0xc2, 0xc3);
    let florin = w.is(0, 0xc6) & w.is(1, 0x92);

    let invisible = controls
        | c1_control
        | no_break_space_or_soft_hyphen
        | arabic_letter_mark
        | punctuation
        | cjk;
    let suspects = invisible
        | rare_invisible
        | combining
        | selectors_and_specials
        | twice_replaced
        | mixed_scripts
        | lead_like & lost;
    let garbled = lead_like & (continuation_like | collapsed) | c1_control | three_latin_1 | florin;
    (suspects.to_bitmask(), garbled.to_bitmask())
}
