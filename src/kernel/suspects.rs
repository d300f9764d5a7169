//! The byte patterns that send a character to the rules. Each may match too much, but never too little.

use super::patterns::{Patterns, pattern};

/// A character that a rule may object to.
const SUSPECT: usize = 0;
/// A sign of Western mojibake. `c3 82` to `c3 b4` are `Â` to `ô`, which are the lead bytes read as windows-1252.
const GARBLED: usize = 1;

/// Those beyond ASCII. Their kinds are a suspect and a sign of mojibake, in that order.
#[rustfmt::skip]
pub static PATTERNS: Patterns<2> = Patterns::new(&[
    &[
        // C1 controls, the no-break space and the soft hyphen.
        (SUSPECT, pattern!(_ => 0xc2, 0..=0xa0 | 0xad)),
        (GARBLED, pattern!(_ => 0xc2, 0..0xa0)),
        // Combining marks, and one that ends a decomposed lead.
        (SUSPECT, pattern!(_ => 0xcc..=0xcd)),
        (GARBLED, pattern!(_ => 0xcc, _, 0xc2 | 0xe2)),
        // Three characters of Latin-1 in a row. French has those too, around its guillemets and no-break spaces.
        (GARBLED, pattern!(_ => 0xc2, _, 0xc3, _, 0xc2 | 0xc3)),
        (GARBLED, pattern!(_ => 0xc2, _, 0xc2, 0..=0x9f | 0xa1..=0xaa | 0xac..=0xba | 0xbc.., 0xc2 | 0xc3)),
        // The same after `à`, `è` or `é` and a no-break space.
        (GARBLED, pattern!(0xa0 | 0xa8 | 0xa9 => 0xc2, 0xa0, 0xc2, 0..=0xaa | 0xac..=0xba | 0xbc..)),
    ],
    &[
        // Three in a row from another first character.
        (GARBLED, pattern!(_ => 0xc3, _, 0xc3, _, 0xc2 | 0xc3)),
        (GARBLED, pattern!(_ => 0xc3, _, 0xc2, 0..=0x9f | 0xa1..=0xaa | 0xac..=0xba | 0xbc.., 0xc2 | 0xc3)),
        // A lead, and then what a continuation byte reads as.
        (GARBLED, pattern!(_ => 0xc3, 0x82..=0xb4, 0xc5..=0xcb | 0xe2 | 0xef)),
        (GARBLED, pattern!(_ => 0xc3, 0x82..=0xb4, 0xc2, 0..=0x9f | 0xa1..)),
        // `à`, `è` and `é` end words before a no-break space. As leads they need one more byte, which no guillemet is.
        (GARBLED, pattern!(_ => 0xc3, 0x82..=0x9f | 0xa1..=0xa7 | 0xaa..=0xb4, 0xc2, 0xa0)),
        (GARBLED, pattern!(_ => 0xc3, 0xa0 | 0xa8 | 0xa9, 0xc2, 0xa0, 0xc5..=0xcb | 0xe2 | 0xef)),
        (SUSPECT, pattern!(_ => 0xc3, 0xa2, 0xe2)),
    ],
    // A lead whose next byte became a question mark.
    &[(SUSPECT, pattern!(_ => 0xc3, 0x82..=0xb4, b'?'))],
    &[
        // `Â` or `Ã` before ASCII, whose second byte became a space or was lost; and the `â` of `Itâs`.
        (GARBLED, pattern!(_ => 0xc3, 0x82..=0x83, 0..b'A' | b'['..0x80)),
        (SUSPECT, pattern!(_ => 0xc3, 0xa2, b'd'..=b'v')),
    ],
    // The florin, and the Arabic letter mark.
    &[(GARBLED, pattern!(_ => 0xc6, 0x92)), (SUSPECT, pattern!(_ => 0xd8, 0x9c))],
    // A Greek or Cyrillic letter beside an ASCII one.
    &[(SUSPECT, pattern!(b'A'..=b'Z' | b'a'..=b'z' => 0xce..=0xd1))],
    &[(SUSPECT, pattern!(_ => 0xce..=0xd1, _, b'A'..=b'Z' | b'a'..=b'z'))],
    // Spaces and format controls.
    &[(SUSPECT, pattern!(_ => 0xe2, 0x80, 0x80..=0x8f | 0xa8..=0xbf))],
    // Quotes and dashes pass for syntax only where a word starts.
    &[(SUSPECT, pattern!(0..b'A' | b'['..b'a' | b'{'..0x80 => 0xe2, 0x80, 0x90..=0xa7))],
    // More format controls, and the radicals.
    &[(SUSPECT, pattern!(_ => 0xe2, 0x81 | 0xbc..=0xbf))],
    // The ideographic space and the Hangul filler.
    &[(SUSPECT, pattern!(_ => 0xe3, 0x80, 0x80)), (SUSPECT, pattern!(_ => 0xe3, 0x85, 0xa4))],
    // The marks of kana, and what GBK makes of U+FFFD.
    &[(SUSPECT, pattern!(_ => 0xe3, 0x82, 0x99..=0x9a)), (SUSPECT, pattern!(_ => 0xe9, 0x94, 0x9f))],
    &[
        // Jamo, Ogham's space, Khmer's and Mongolian's invisible signs, and ligatures.
        (SUSPECT, pattern!(_ => 0xe1, 0x85..=0x87)),
        (SUSPECT, pattern!(_ => 0xe1, 0x9a, 0x80)),
        (SUSPECT, pattern!(_ => 0xe1, 0x9e, 0xb4..=0xb5)),
        (SUSPECT, pattern!(_ => 0xe1, 0xa0, 0x8b..=0x8f)),
        (SUSPECT, pattern!(_ => 0xef, 0xac)),
    ],
    // Variation selectors, the byte order mark and the specials.
    &[(SUSPECT, pattern!(_ => 0xef, 0xb8 | 0xbb | 0xbe..=0xbf))],
    // Full-width forms after ASCII.
    &[(SUSPECT, pattern!(0..0x80 => 0xef, 0xbc..=0xbd))],
    &[
        // The format controls of shorthand and of music, and the tags and selectors of plane 14.
        (SUSPECT, pattern!(_ => 0xf0, 0x9b)),
        (SUSPECT, pattern!(_ => 0xf0, 0x9d, 0x85)),
        (SUSPECT, pattern!(_ => 0xf3, 0xa0)),
    ],
]);

#[cfg(test)]
mod tests {
    use crate::decode::Encoding;
    use crate::kernel::{Depth, sweep};

    fn has_a_sign(text: &[u8]) -> bool {
        !sweep(text, Depth::Suspects).garbled.is_empty()
    }

    #[test]
    fn misread_characters_have_a_sign_and_a_french_word_before_a_no_break_space_has_none() {
        for c in '\u{a0}'..'\u{d000}' {
            let garbled = Encoding::WINDOWS_1252.decode(c.encode_utf8(&mut [0; 4]).as_bytes());
            let is_french = matches!(
                c.encode_utf8(&mut [0; 4]).as_bytes(),
                [0xe0 | 0xe8 | 0xe9, 0xa0, 0xab | 0xbb]
            );
            assert_eq!(has_a_sign(&garbled), !is_french, "{c:?}");
        }
        let french = "«\u{a0}déjà\u{a0}» est validé\u{a0}: est-il terminé\u{a0}?";
        assert!(!has_a_sign(french.as_bytes()));
    }
}
