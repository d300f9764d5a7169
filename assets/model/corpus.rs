//! The training text, as counted words for each language.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result};
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

use crate::format::{Family, Kind, LANGUAGES, kind};
use crate::pins;

pub type Words = BTreeMap<String, f64>;

/// The UDHR translations of each language, by their file names. Every other translation goes to a pool.
const TRANSLATIONS: &str = "en:eng fr:fra de:deu_1996 de:deu_1901 es:spa pt:por_BR pt:por_PT it:ita nl:nld sv:swe \
    da:dan no:nob no:nno fi:fin is:isl is:fao ca:cat ga:gle ga:gla cy:cym sq:als id:ind cs:ces sk:slk pl:pol hu:hun \
    hr:hrv hr:bos_latn sl:slv ro:ron_1993 ro:ron_2006 tr:tur lt:lit lv:lav et:est vi:vie eo:epo mt:mlt ru:rus uk:ukr \
    bg:bul be:bel sr:srp_cyrl mk:mkd kk:kaz el:ell_monotonic el:ell_polytonic he:heb he:ydd ar:arb fa:pes_1 ur:urd \
    th:tha th:tha2 zh:cmn_hans zh:cmn_hans_beijing zh:cmn_hans_nanjing zh:cmn_hans_harbin zh:yue zh_Hant:cmn_hant \
    ja:jpn ja:jpn_tokyo ja:jpn_osaka ko:kor";

/// CLDR elements that hold patterns, codes or foreign names rather than the language's own words.
const NOT_PROSE: [&str; 8] = [
    "exemplarCharacters",
    "exemplarCity",
    "parseLenient",
    "dateFormatItem",
    "greatestDifference",
    "pattern",
    "symbol",
    "datetimeSkeleton",
];

fn index(code: &str) -> Option<usize> {
    LANGUAGES.iter().position(|(known, ..)| *known == code)
}

pub fn read(udhr: &Path, cldr: &Path) -> Result<Vec<Words>> {
    let translations = files(udhr, "txt")?;
    let mut locales = files(&cldr.join("annotations"), "xml")?;
    locales.extend(files(&cldr.join("main"), "xml")?);
    pins::verify("udhr", translations.iter().map(|(_, text)| text))?;
    pins::verify("cldr", locales.iter().map(|(_, text)| text))?;

    let mut words = vec![Words::new(); LANGUAGES.len()];
    for (name, text) in translations {
        let language = TRANSLATIONS
            .split(' ')
            .find_map(|pair| pair.strip_suffix(&format!(":{name}")));
        add(&mut words, language.and_then(index), &text);
    }
    for (locale, xml) in locales {
        let language = index(&locale)
            .or_else(|| index(locale.strip_suffix("_PT").or(locale.strip_suffix("_HK"))?));
        if language.is_some() || !locale.contains('_') {
            add(&mut words, language, &prose(&xml).context(locale)?);
        }
    }
    derive_spellings(&mut words).context("a language is missing from the list")?;
    Ok(words)
}

fn files(folder: &Path, extension: &str) -> Result<Vec<(String, String)>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).with_context(|| folder.display().to_string())? {
        let path = entry?.path();
        if let Some(stem) = path
            .file_stem()
            .filter(|_| path.extension().is_some_and(|found| found == extension))
        {
            files.push((
                stem.to_string_lossy().into_owned(),
                fs::read_to_string(&path)?,
            ));
        }
    }
    files.sort();
    Ok(files)
}

fn prose(xml: &str) -> Result<String> {
    let options = roxmltree::ParsingOptions {
        allow_dtd: true,
        ..Default::default()
    };
    let document = roxmltree::Document::parse_with_options(xml, options)?;
    let elements = document
        .descendants()
        .filter(|node| node.is_element() && !NOT_PROSE.contains(&node.tag_name().name()));
    let mut phrases: Vec<&str> = elements
        .filter_map(|node| node.text())
        .flat_map(|text| text.split(" | "))
        .collect();
    phrases.sort_unstable();
    phrases.dedup();
    Ok(phrases.join("\n"))
}

/// Counts each word for `language` if it is in that language's script, and for its family's pool if it has no language.
fn add(words: &mut [Words], language: Option<usize>, text: &str) {
    let mut word = String::new();
    let mut family = Family::Latin;
    for c in ComposingNormalizerBorrowed::new_nfc()
        .normalize(text)
        .chars()
        .chain(['\n'])
    {
        let kind = kind(c);
        let continues = matches!(kind, Kind::Letter { family: next, .. } if next == family)
            || kind == Kind::Mark;
        if !continues && !word.is_empty() {
            let pool = family
                .languages()
                .last()
                .filter(|&last| LANGUAGES[last].0.starts_with('*'));
            let word = std::mem::take(&mut word);
            if let Some(slot) = language
                .or(pool)
                .filter(|slot| family.languages().contains(slot))
            {
                *words[slot].entry(word).or_default() += 1.0;
            }
        }
        match kind {
            Kind::Letter {
                family: next,
                folded,
                ..
            } => {
                family = next;
                word.push(folded);
            }
            Kind::Mark if !word.is_empty() => word.push(c),
            _ => {}
        }
    }
}

/// Adds the spellings that legacy encodings and macOS force on a language.
fn derive_spellings(words: &mut [Words]) -> Option<()> {
    let mut respell = |from: &str, to: &str, weight: f64, spell: &dyn Fn(&str) -> String| {
        for (word, times) in words[index(from)?].clone() {
            if let Some(spelt) = Some(spell(&word)).filter(|spelt| *spelt != word) {
                *words[index(to)?].entry(spelt).or_default() += weight * times;
            }
        }
        Some(())
    };
    let decompose = |word: &str| {
        DecomposingNormalizerBorrowed::new_nfd()
            .normalize(word)
            .into_owned()
    };
    respell("he", "he-visual", 1.0, &|word| word.chars().rev().collect())?;
    respell("ro", "ro", 1.0, &|word| {
        word.replace('ș', "ş").replace('ț', "ţ")
    })?;
    respell("fa", "fa", 0.5, &|word| word.replace('ی', "ي"))?;
    respell("vi", "vi", 0.5, &|word| {
        word.chars().map(with_tone_apart).collect()
    })?;
    respell("ja", "ja", 0.1, &half_width)?;
    for code in ["fr", "de", "es", "pt", "cs", "vi"] {
        respell(code, "*Latn", 0.2, &decompose)?;
    }
    Some(())
}

/// A Vietnamese letter as windows-1258 holds it.
fn with_tone_apart(letter: char) -> String {
    let whole = letter.to_string();
    if !encoding_rs::WINDOWS_1258.encode(&whole).2 {
        return whole;
    }
    let parts = DecomposingNormalizerBorrowed::new_nfd().normalize(&whole);
    let (tone, rest): (String, String) = parts
        .chars()
        .partition(|c| "\u{300}\u{301}\u{303}\u{309}\u{323}".contains(*c));
    ComposingNormalizerBorrowed::new_nfc()
        .normalize(&rest)
        .into_owned()
        + &tone
}

/// A katakana word in half-width forms; any other word as it is.
fn half_width(word: &str) -> String {
    let narrow = |c: char| {
        let widened = |half: &char| {
            DecomposingNormalizerBorrowed::new_nfkd()
                .normalize(&half.to_string())
                .starts_with(c)
        };
        ('\u{ff66}'..='\u{ff9f}').find(widened)
    };
    let parts = DecomposingNormalizerBorrowed::new_nfd().normalize(word);
    parts
        .chars()
        .map(narrow)
        .collect::<Option<String>>()
        .unwrap_or_else(|| word.into())
}

/// The CJK standards sort their characters into frequency tiers, which are ranges of bytes. Each character of a
/// tier gets an equal part of that tier's share of all text.
pub fn tiers(code: &str) -> Vec<(char, f64)> {
    use encoding_rs::{BIG5, EUC_JP, EUC_KR, GBK};
    let (encoding, first_trail, tiers) = match code {
        "zh" => (GBK, 0xa1, [(0xb0..=0xd7, 0.1), (0xd8..=0xf7, 0.003)]),
        "zh_Hant" => (BIG5, 0x40, [(0xa4..=0xc6, 0.1), (0xc9..=0xf9, 0.002)]),
        "ja" => (EUC_JP, 0xa1, [(0xb0..=0xcf, 0.15), (0xd0..=0xf4, 0.002)]),
        "ko" => (EUC_KR, 0xa1, [(0xb0..=0xc8, 0.02), (0xca..=0xfd, 0.002)]),
        _ => return Vec::new(),
    };
    let spread = |(leads, share): (std::ops::RangeInclusive<u8>, f64)| {
        let pairs = leads.flat_map(|lead| (first_trail..=0xfe).map(move |trail| [lead, trail]));
        let decoded =
            pairs.filter_map(|pair| encoding.decode_without_bom_handling(&pair).0.chars().next());
        let letters: Vec<char> = decoded
            .filter(|&c| {
                matches!(
                    kind(c),
                    Kind::Letter {
                        family: Family::Cjk,
                        ..
                    }
                )
            })
            .collect();
        let each = share / letters.len() as f64;
        letters.into_iter().map(move |c| (c, each))
    };
    tiers.into_iter().flat_map(spread).collect()
}
