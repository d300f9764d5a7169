//! Character names and aliases, in both directions.

use std::fmt::Write;

use icu_properties::CodePointSetData;
use icu_properties::props::{GeneralCategory, NoncharacterCodePoint};

use super::properties::category;
use super::table::Table;

/// What `unicode_names2` lacks. A value that ends in `-` is a prefix for the code point.
static NAMES: Table = Table::new(include_str!("../../assets/unicode/names.txt"));
static ALIASES: Table = Table::new(include_str!("../../assets/unicode/aliases.txt"));

/// The name of `c`. It is never blank: a control gets its alias, and the rest a label such as `<private-use-E000>`.
pub fn name(c: char) -> String {
    let mut name = String::new();
    write_name(c, &mut name);
    name
}

fn write_name(c: char, out: &mut String) {
    let code = u32::from(c);
    let _ = match category(c) {
        GeneralCategory::PrivateUse => write!(out, "<private-use-{code:04X}>"),
        GeneralCategory::Control => write!(out, "{}", aliases(c).next().unwrap_or("<control>")),
        _ if CodePointSetData::new::<NoncharacterCodePoint>().contains(c) => {
            write!(out, "<noncharacter-{code:04X}>")
        }
        _ => match unicode_names2::name(c) {
            Some(name) => write!(out, "{name}"),
            None => match NAMES.get(c).next() {
                Some(prefix) if prefix.ends_with('-') => write!(out, "{prefix}{code:04X}"),
                Some(name) => write!(out, "{name}"),
                None => write!(out, "<unassigned-{code:04X}>"),
            },
        },
    };
}

/// Corrections, control names and abbreviations, in the order of NameAliases.txt.
pub fn aliases(c: char) -> impl Iterator<Item = &'static str> {
    ALIASES.get(c).filter_map(|row| row.split(';').next())
}

/// The usual short form, such as `ZWSP`.
pub fn abbreviation(c: char) -> Option<&'static str> {
    ALIASES
        .get(c)
        .find_map(|row| row.strip_suffix(";abbreviation"))
}

/// The character with exactly this name or alias, in any case.
pub fn character(wanted: &str) -> Option<char> {
    let wanted = wanted.trim().to_ascii_uppercase();
    let listed = || {
        let mut rows = ALIASES.rows().iter().chain(NAMES.rows());
        rows.find(|(_, row)| row.split(';').next() == Some(&wanted))
            .and_then(|(codes, _)| char::from_u32(*codes.start()))
    };
    let numbered = || {
        let c = char::from_u32(u32::from_str_radix(wanted.rsplit_once('-')?.1, 16).ok()?)?;
        (name(c) == wanted).then_some(c)
    };
    // `unicode_names2` overflows on a name that starts with a hyphen.
    let standard = wanted
        .starts_with(char::is_alphabetic)
        .then(|| unicode_names2::character(&wanted))
        .flatten();
    standard.or_else(listed).or_else(numbered)
}

/// Every character whose name or alias holds all of `words`, in code point order.
/// Ideographs and Hangul syllables are left out: their names only repeat their code or spelling.
pub fn search(words: &[String]) -> Vec<char> {
    let matches = |name: &str| words.iter().all(|word| name.contains(word.as_str()));
    let spelt_out = ('\0'..'\u{3400}')
        .chain('\u{4dc0}'..'\u{4e00}')
        .chain('\u{a000}'..'\u{ac00}')
        .chain('\u{d7b0}'..'\u{e000}')
        .chain('\u{fb00}'..'\u{17000}')
        .chain('\u{1a000}'..'\u{20000}')
        .chain('\u{e0000}'..'\u{e0200}');
    let mut buffer = String::new();
    let mut found: Vec<char> = spelt_out
        .filter(|&c| category(c) != GeneralCategory::Unassigned)
        .filter(|&c| {
            buffer.clear();
            write_name(c, &mut buffer);
            matches(&buffer)
        })
        .collect();
    let aliased = ALIASES.rows().iter().filter(|(_, row)| matches(row));
    found.extend(aliased.filter_map(|(codes, _)| char::from_u32(*codes.start())));
    found.sort_unstable();
    found.dedup();
    found
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_kind_of_code_point_has_a_name() {
        for (c, expected) in [
            ('\n', "LINE FEED"),
            ('\u{80}', "PADDING CHARACTER"),
            ('東', "CJK UNIFIED IDEOGRAPH-6771"),
            ('한', "HANGUL SYLLABLE HAN"),
            ('\u{17000}', "TANGUT IDEOGRAPH-17000"),
            ('\u{e000}', "<private-use-E000>"),
            ('\u{ffff}', "<noncharacter-FFFF>"),
            ('\u{378}', "<unassigned-0378>"),
        ] {
            assert_eq!(name(c), expected);
        }
    }

    #[test]
    fn only_unassigned_code_points_are_called_so() {
        let misnamed = |&c: &char| {
            category(c) != GeneralCategory::Unassigned && name(c).starts_with("<unassigned")
        };
        assert_eq!(('\0'..=char::MAX).find(misnamed), None);
    }

    #[test]
    fn names_and_aliases_lead_back() {
        assert_eq!(character("zwsp"), Some('\u{200b}'));
        assert_eq!(character("Snowman"), Some('☃'));
        assert_eq!(character("TANGUT IDEOGRAPH-17001"), Some('\u{17001}'));
        assert_eq!(character("-a"), None);
        assert!(search(&["ORDER".into(), "MARK".into()]).contains(&'\u{feff}'));
    }
}
