//! Character properties, from ICU and the generated age table.

use std::ops::RangeInclusive;

use icu_properties::props::{
    BidiClass, Block, Deprecated, ExtendedPictographic, GeneralCategory, GeneralCategoryGroup,
    Script,
};
use icu_properties::{
    CodePointMapData, CodePointSetData, PropertyNamesLong, PropertyNamesShort, PropertyParser,
};

use super::table::Table;

static AGES: Table = Table::new(include_str!("../../assets/unicode/ages.txt"));

#[inline]
pub fn category(c: char) -> GeneralCategory {
    const { CodePointMapData::<GeneralCategory>::new() }.get(c)
}

#[inline]
pub fn script(c: char) -> Script {
    // The rules ask about these far more than any others.
    match c {
        'A'..='Z' | 'a'..='z' => Script::Latin,
        'Ѐ'..='ѿ' => Script::Cyrillic,
        _ => const { CodePointMapData::<Script>::new() }.get(c),
    }
}

pub fn is_mark(c: char) -> bool {
    GeneralCategoryGroup::Mark.contains(category(c))
}

pub fn is_letter(c: char) -> bool {
    GeneralCategoryGroup::Letter.contains(category(c))
}

pub fn is_ignorable(c: char) -> bool {
    // The rules ask this of nearly every suspect, and ICU's set is slow to search. A test holds the two equal.
    matches!(c,
        '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}'..='\u{1160}' | '\u{17b4}'..='\u{17b5}' | '\u{180b}'..='\u{180f}'
        | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}'
        | '\u{feff}' | '\u{ffa0}' | '\u{fff0}'..='\u{fff8}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}'
        | '\u{e0000}'..='\u{e0fff}')
}

pub fn is_emoji(c: char) -> bool {
    CodePointSetData::new::<icu_properties::props::Emoji>().contains(c)
}

pub fn is_pictograph(c: char) -> bool {
    // The people and things that most joined emoji are made of need no search.
    matches!(c, '\u{1f324}'..='\u{1f393}' | '\u{1f400}'..='\u{1f4fd}' | '\u{1f947}'..='\u{1f9ff}')
        || CodePointSetData::new::<ExtendedPictographic>().contains(c)
}

pub fn is_deprecated(c: char) -> bool {
    CodePointSetData::new::<Deprecated>().contains(c)
}

pub fn is_right_to_left(c: char) -> bool {
    matches!(
        bidi_class(c),
        BidiClass::RightToLeft | BidiClass::ArabicLetter
    ) && !is_ignorable(c)
}

/// What is drawn for `c` in text that runs from right to left: `)` for `(`.
pub fn mirrored(c: char) -> char {
    let property = CodePointMapData::<icu_properties::props::BidiMirroringGlyph>::new();
    property.get(c).mirroring_glyph.unwrap_or(c)
}

fn bidi_class(c: char) -> BidiClass {
    CodePointMapData::<BidiClass>::new().get(c)
}

fn spaced(name: Option<&str>) -> String {
    name.unwrap_or("Unknown").replace('_', " ")
}

/// The two-letter general category, such as `Ll`.
pub fn category_code(c: char) -> &'static str {
    PropertyNamesShort::<GeneralCategory>::new()
        .get(category(c))
        .unwrap_or("Cn")
}

pub fn category_name(c: char) -> String {
    spaced(PropertyNamesLong::<GeneralCategory>::new().get(category(c)))
}

pub fn script_name(script: Script) -> String {
    spaced(PropertyNamesLong::<Script>::new().get(script))
}

pub fn block_name(c: char) -> String {
    // ICU's names have lost their hyphens and their small words.
    unicode_blocks::find_unicode_block(c)
        .map_or("No Block", |block| block.name())
        .into()
}

pub fn bidi_name(c: char) -> String {
    spaced(PropertyNamesLong::<BidiClass>::new().get(bidi_class(c)))
}

pub fn plane(c: char) -> (u32, &'static str) {
    let number = u32::from(c) >> 16;
    let name = match number {
        0 => "Basic Multilingual",
        1 => "Supplementary Multilingual",
        2 => "Supplementary Ideographic",
        3 => "Tertiary Ideographic",
        14 => "Supplementary Special-purpose",
        15 | 16 => "Private Use",
        _ => "unassigned",
    };
    (number, name)
}

/// The version of Unicode that assigned `c`.
pub fn age(c: char) -> Option<&'static str> {
    AGES.get(c).next()
}

/// The code points of a general category (`Cf`, `Letter`), a script (`Greek`) or a block (`Box Drawing`).
pub fn members(property: &str) -> Option<Vec<RangeInclusive<u32>>> {
    if let Some(group) = PropertyParser::<GeneralCategoryGroup>::new().get_loose(property) {
        return Some(
            CodePointMapData::<GeneralCategory>::new()
                .iter_ranges_for_group(group)
                .collect(),
        );
    }
    match PropertyParser::<Script>::new().get_loose(property) {
        Some(script) => Some(
            CodePointMapData::<Script>::new()
                .iter_ranges_for_value(script)
                .collect(),
        ),
        None => block(property),
    }
}

/// The code points of the block with this name.
pub fn block(name: &str) -> Option<Vec<RangeInclusive<u32>>> {
    let block = PropertyParser::<Block>::new().get_loose(name)?;
    Some(
        CodePointMapData::<Block>::new()
            .iter_ranges_for_value(block)
            .collect(),
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_shortcuts_agree_with_the_tables() {
        for c in ('\0'..'\u{20000}').chain('\u{dff00}'..'\u{e2000}') {
            let ignorable =
                CodePointSetData::new::<icu_properties::props::DefaultIgnorableCodePoint>();
            let pictographs = CodePointSetData::new::<ExtendedPictographic>();
            assert_eq!(is_ignorable(c), ignorable.contains(c), "{c:?}");
            assert_eq!(is_pictograph(c), pictographs.contains(c), "{c:?}");
        }
    }

    #[test]
    fn describes_a_character() {
        assert_eq!(
            (category_code('€'), age('€'), plane('🐄').0),
            ("Sc", Some("2.1"), 1)
        );
        assert_eq!(
            (script_name(script('ж')), block_name('─')),
            ("Cyrillic".into(), "Box Drawing".into())
        );
        assert_eq!(
            block("box drawing").unwrap(),
            std::slice::from_ref(&(0x2500..=0x257f))
        );
        assert!(is_deprecated('ŉ') && is_right_to_left('א') && !is_right_to_left('\u{200f}'));
    }
}
