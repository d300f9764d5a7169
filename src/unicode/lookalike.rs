//! Characters that pass for one another.

use std::sync::LazyLock;

use icu_properties::props::Script;

/// Letters that common fonts draw the same, as (Latin, Cyrillic) and (Latin, Greek). The confusables of UTS #39 are much wider
/// (`г` for `r`, `α` for `a`), which suits a list of look-alikes but not a repair.
const TWINS: [(&str, &str); 2] = [
    ("aceijopsxyABCEHIJKMOPSTXY", "асеіјорѕхуАВСЕНІЈКМОРЅТХУ"),
    ("oABEHIKMNOPTXYZ", "οΑΒΕΗΙΚΜΝΟΡΤΧΥΖ"),
];

/// The letter of `target` that is drawn like `c`.
pub fn twin(c: char, target: Script) -> Option<char> {
    /// For each character up to the last that has a twin: those twins, in Latin, Cyrillic and Greek.
    static TABLE: LazyLock<Vec<[Option<char>; 3]>> = LazyLock::new(|| {
        let mut table = vec![[None; 3]; 0x460];
        for (column, (latin, other)) in (1..).zip(TWINS) {
            for (latin, other) in latin.chars().zip(other.chars()) {
                table[latin as usize][column] = Some(other);
                table[other as usize][0] = Some(latin);
            }
        }
        table
    });
    let column = [Script::Latin, Script::Cyrillic, Script::Greek]
        .iter()
        .position(|&script| script == target)?;
    TABLE.get(c as usize)?[column]
}

/// The UTS #39 skeleton: equal for texts that a reader may confuse.
pub fn skeleton(text: &str) -> String {
    unicode_security::skeleton(text).collect()
}

/// The characters in everyday blocks that a reader may take for `c`.
pub fn lookalikes(c: char) -> Vec<char> {
    let wanted = skeleton(&c.to_string());
    let everyday = ('!'..'\u{700}')
        .chain('\u{1d00}'..'\u{2800}')
        .chain('\u{3000}'..'\u{3100}')
        .chain('\u{ff00}'..'\u{fff0}');
    let alike = |other: &char| {
        unicode_security::skeleton(other.encode_utf8(&mut [0; 4])).eq(wanted.chars())
    };
    everyday.filter(|&other| other != c).filter(alike).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn twins_are_confusable_by_the_standard_too() {
        for (latin, other) in TWINS {
            assert_eq!(skeleton(latin), skeleton(other));
        }
        assert_eq!(twin('С', Script::Latin), Some('C'));
        assert_eq!(twin('o', Script::Greek), Some('ο'));
        assert!(lookalikes('a').contains(&'а'));
    }
}
