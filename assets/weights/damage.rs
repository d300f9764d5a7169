//! Damage as other programs do it, made with libraries and not with mojiscope.

use std::collections::HashMap;
use std::sync::LazyLock;

use fastrand::Rng;
use icu_normalizer::{ComposingNormalizerBorrowed, DecomposingNormalizerBorrowed};

use crate::codec::Codec;
use crate::languages::{COMMON, RARE};

/// What UTF-8 is read as, each as often as it should be drawn.
const FOR_UTF8: &str = "cp1252 cp1252 cp1252 cp1252 cp1252 cp1252 latin-1 latin-1 cp1252,cp1252 cp1250 cp1251 cp1251 cp1253 \
    cp1254 cp1255 cp1256 cp1257 iso8859-2 iso8859-15 mac_roman mac_roman cp437 cp850 cp866 koi8-r gbk gbk cp932 cp932 cp949";
const FOR_LEGACY: &str = "cp1252 cp1252 cp1252 cp1252 cp1252 cp1252 cp1252 latin-1 latin-1 latin-1 cp1251 cp1251 cp1250 iso8859-2 \
    cp437 cp437 cp850 cp866 koi8-r mac_roman cp1253 cp1254 cp1255 cp1257 gbk gbk cp932 cp949 cp950";
/// Pages that mojiscope lacks.
pub const LACKING: [&str; 5] = ["cp720", "cp857", "cp861", "cp864", "cp869"];

pub fn codec(name: &str) -> &'static Codec {
    static CODECS: LazyLock<HashMap<&str, Codec>> = LazyLock::new(|| {
        let native = COMMON.iter().chain(&RARE).map(|(_, encodings)| *encodings);
        let names = native
            .chain([FOR_UTF8, FOR_LEGACY])
            .flat_map(|names| names.split([' ', ',']))
            .chain(LACKING);
        names.map(|name| (name, Codec::named(name))).collect()
    });
    &CODECS[name]
}

fn any_of(names: &'static str, random: &mut Rng) -> &'static str {
    let names: Vec<&str> = names.split(' ').collect();
    names[random.usize(..names.len())]
}

/// `None` if that would lose bytes.
fn misread(bytes: &[u8], name: &str) -> Option<String> {
    let text = codec(name).decode(bytes)?;
    (!name.starts_with("cp9") && name != "gbk" || codec(name).encode(&text)? == bytes)
        .then_some(text)
}

type Change = fn(&str) -> Option<String>;

/// What later happens to Western mojibake, as often as it should be drawn, and whether that loses bytes.
const MISHAPS: [(Change, bool); 13] = [
    (|text| Some(text.replace('\u{a0}', " ")), false),
    (|text| Some(text.replace('\u{a0}', " ")), false),
    (
        |text| Some(text.replace("\u{a0} ", " ").replace('\u{a0}', " ")),
        false,
    ),
    (|text| Some(text.to_lowercase()), true),
    (
        |text| {
            Some(text.replace(
                |c: char| codec("mac_roman").encode(&c.to_string()).is_none(),
                "_",
            ))
        },
        true,
    ),
    // Damage that has no row in the search: another layer, of which a filter then took some characters.
    (
        |text| {
            let text = Some(text).filter(|text| text.len().is_multiple_of(2))?;
            let again = misread(
                misread(&codec("cp1252").encode(text)?, "mac_roman")?.as_bytes(),
                "cp1252",
            )?;
            Some(again.replace(
                |c: char| {
                    !c.is_ascii() && (u32::from(c) as usize + text.len() / 2).is_multiple_of(3)
                },
                "",
            ))
        },
        true,
    ),
    (
        |text| {
            Some(
                DecomposingNormalizerBorrowed::new_nfd()
                    .normalize(text)
                    .into(),
            )
        },
        false,
    ),
    (
        |text| {
            Some(
                ComposingNormalizerBorrowed::new_nfkc()
                    .normalize(text)
                    .into(),
            )
        },
        true,
    ),
    (
        |text| Some(text.replace(['\u{81}', '\u{8d}', '\u{8f}', '\u{90}', '\u{9d}'], "")),
        true,
    ),
    (
        |text| Some(text.replace(['\u{81}', '\u{8d}', '\u{8f}', '\u{90}', '\u{9d}'], "?")),
        true,
    ),
    (
        |text| {
            Some(
                text.replace('\u{ad}', "")
                    .replace(['“', '”'], "\"")
                    .replace(['‘', '’'], "'"),
            )
        },
        true,
    ),
    (
        |text| misread(&codec("mac_roman").encode(text)?, "cp1252"),
        false,
    ),
    (
        |text| {
            misread(
                &codec("mac_roman")
                    .encode(&misread(&codec("mac_roman").encode(text)?, "cp1252")?)?,
                "cp1252",
            )
        },
        false,
    ),
];

pub struct Garbler {
    written: Option<&'static str>,
    read_as: &'static str,
    mishap: Option<(Change, bool)>,
}

impl Garbler {
    pub fn of_utf8(random: &mut Rng) -> Self {
        if random.u8(..6) == 0 {
            return Self {
                written: None,
                read_as: "cp1252",
                mishap: Some(MISHAPS[random.usize(..MISHAPS.len())]),
            };
        }
        Self {
            written: None,
            read_as: any_of(FOR_UTF8, random),
            mishap: None,
        }
    }

    pub fn western(random: &mut Rng) -> Self {
        Self {
            written: None,
            read_as: any_of("cp1252 cp1252 latin-1", random),
            mishap: None,
        }
    }

    pub fn of_mac_roman() -> Self {
        Self {
            written: Some("mac_roman"),
            read_as: "cp1252",
            mishap: None,
        }
    }

    pub fn of_legacy(written: &'static str, random: &mut Rng) -> Self {
        let (written, read_as) = match random.u8(..24) {
            0 => (None, "utf-16-le"),
            1 => (Some("utf-16-le"), "utf-16-be"),
            _ => (Some(written), any_of(FOR_LEGACY, random)),
        };
        Self {
            written,
            read_as,
            mishap: None,
        }
    }

    pub fn is_lossy(&self) -> bool {
        self.mishap.is_some_and(|(_, is_lossy)| is_lossy)
    }

    pub fn garble(&self, text: &str) -> Option<String> {
        let mut bytes = self
            .written
            .map_or(Some(text.into()), |written| codec(written).encode(text))?;
        for name in self.read_as.split(',') {
            bytes = misread(&bytes, name)?.into_bytes();
        }
        let garbled = String::from_utf8(bytes).ok()?;
        self.mishap
            .map_or(Some(garbled.clone()), |(change, _)| change(&garbled))
            .filter(|garbled| garbled != text)
    }
}

/// ASCII English as a word processor or a phone writes it.
pub fn typeset(line: &str, random: &mut Rng) -> String {
    let text = line
        .trim()
        .replace("--", "—")
        .replace(" - ", " – ")
        .replace("...", "…")
        .replace(" \"", " “")
        .replace('"', "”")
        .replace('\'', "’");
    let ends = [
        "",
        "",
        "",
        "",
        " 😀",
        " 👍",
        "❤️",
        " ©",
        "®",
        "™",
        " £5",
        " 5\u{a0}km",
        " 20°C",
        " €3",
        " → next",
        " • more",
        "\u{a0} Then",
        ".\u{a0} So",
        " ½",
        " ✓",
        " \u{fffd}",
        " caf\u{fffd}s",
        " ♫",
        "★",
    ];
    text + ends[random.usize(..ends.len())]
}

/// A word with the punctuation that can spell UTF-8 together with its last letter. It is correct text.
pub fn dressed(word: &str, random: &mut Rng) -> String {
    let word = if random.u8(..4) > 0 {
        word.to_uppercase()
    } else {
        word.into()
    };
    let dresses = [
        "@…",
        "“@”",
        "«@»",
        "„@“",
        "@®",
        "@™",
        "@’s",
        "@’S NEW",
        "@\u{a0}!",
        "@\u{a0}NEW",
        "@—and",
        "@–",
        "@¿",
        "¡@¡",
        "@…”",
        "@´´",
        "@©",
        "@²",
        "@§ 14",
    ];
    let lead = ["", "THE ", "and so ", "2 "][random.usize(..4)];
    format!(
        "{lead}{}",
        dresses[random.usize(..dresses.len())].replace('@', &word)
    )
}

/// A few characters that people write together without making a word: drawings, formulas, faces, initials and rare
/// ideographs. It is correct text.
pub fn no_word(random: &mut Rng) -> String {
    const GROUPS: [&str; 8] = [
        "─│┌┐└┘├┤┬┴┼═║╔╗╚╝╠╣╦╩╬╨╤╓╕",
        "█▓▒░▀▄▌▐■",
        "√∆≈∞≤≥±°πµΩ∑∏∫∂¬÷²·ƒ",
        "´¨¯¬«»°º¸§©®™•…–—‘’“”¤¡¿†",
        "абвгдежзиклмнопрстуфхцчшщыэюяВГДРС",
        "αβγδεζηθλμξπρστφχψωΓΔΞΟΒ",
        "ÀÁÄÅÆÇÈÉÊËÍÎÐÑÒÓÔÕÖØÙÚÜßàáãäåæçèéêíîñóôõøšžŠŽŒœĀāĂăĆćČč",
        "×°²³½¼¾µ£€\u{a0}±",
    ];
    let one_of = |group: &str, random: &mut Rng| random.choice(group.chars().collect::<Vec<_>>());
    let group = GROUPS[random.usize(..GROUPS.len())];
    let other = GROUPS[random.usize(..GROUPS.len())];
    match random.u8(..10) {
        7 if random.bool() => format!(
            "{}{}",
            random.char('À'..='Ý'),
            ["", "", "’s"][random.usize(..3)]
        ),
        0 => random.char('一'..='龥').into(),
        1 => random.char('가'..='힣').into(),
        4 => (0..random.usize(2..12))
            .filter_map(|_| one_of(GROUPS[1], random))
            .collect(),
        2 | 3 => [group, other]
            .into_iter()
            .filter_map(|group| one_of(group, random))
            .collect(),
        _ => (0..random.usize(2..7))
            .filter_map(|_| one_of(group, random))
            .collect(),
    }
}

/// `text` read as windows-1252 this many times, and saved as Mac Roman with `_` for what that lacks.
pub fn saved_as_mac(text: &str, rounds: usize) -> Vec<u8> {
    let garbled = (0..rounds).fold(text.to_owned(), |text, _| {
        misread(text.as_bytes(), "cp1252").unwrap_or(text)
    });
    garbled
        .chars()
        .flat_map(|c| {
            codec("mac_roman")
                .encode(&c.to_string())
                .unwrap_or(b"_".into())
        })
        .collect()
}

/// Now and then, `line` with a Cyrillic letter in place of one that looks the same. It was never misread.
pub fn with_a_twin(line: &str, random: &mut Rng) -> Option<String> {
    let (latin, cyrillic) = "aceopxyABCEHKMOPTX"
        .chars()
        .zip("асеорхуАВСЕНКМОРТХ".chars())
        .nth(random.usize(..60))?;
    Some(line.replacen(latin, &cyrillic.to_string(), 1))
}

/// The words of `text` that are in katakana, in their half-width forms. Spelt backwards, they stand for names.
pub fn half_width(text: &str, is_backwards: bool) -> String {
    let wide = |narrow: char| {
        DecomposingNormalizerBorrowed::new_nfkd()
            .normalize(&narrow.to_string())
            .into_owned()
    };
    let narrow = |c: char| ('ｦ'..='ﾟ').find(|&narrow| wide(narrow).starts_with(c));
    let is_plain = |c: &char| !"ァィゥェォャュョッー".contains(*c);
    let text: String = if is_backwards {
        text.chars().rev().filter(is_plain).collect()
    } else {
        text.into()
    };
    let decomposed = DecomposingNormalizerBorrowed::new_nfd().normalize(&text);
    let spelt: String = decomposed
        .chars()
        .map(|c| narrow(c).unwrap_or(' '))
        .collect();
    spelt
        .split(' ')
        .filter(|word| word.chars().count() > 1)
        .collect::<Vec<_>>()
        .join(" ")
}

/// A few lines of mathematics. It is correct text.
pub fn formulas(random: &mut Rng) -> String {
    let mut one_of = |signs: &str| {
        random
            .choice(signs.chars().collect::<Vec<_>>())
            .unwrap_or(' ')
    };
    let mut formula = || {
        format!(
            "y = {}{}{}\n",
            one_of("abdnrx2("),
            one_of("√≈∆¬≤±"),
            one_of("π∞µΩ∑∂°")
        )
    };
    [formula(), formula(), formula()].concat()
}
