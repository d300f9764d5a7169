//! Inputs that are hard for their shape and not their size. None may be slow, or take more memory than any other.

use encoding_rs::{
    EUC_KR, GBK, ISO_8859_7, KOI8_R, SHIFT_JIS, WINDOWS_1251, WINDOWS_1252, WINDOWS_1256,
};
use fastrand::Rng;

use crate::corpus::Corpus;

pub const KINDS: [&str; 25] = [
    "minified.json",
    "utf-16-and-ascii-rows",
    "endless-word",
    "eight-encodings",
    "text-then-random",
    "all-ff",
    "mixed-endings",
    "zero-width-spaces",
    "lookalikes",
    "short-garbled-rows",
    "short-legacy-rows",
    "entities.csv",
    "question-marks",
    "combining-marks",
    "replacements",
    "controls",
    "random-characters",
    "quotes.csv",
    "endless-faults",
    "open-isolates",
    "stray-quotes.csv",
    "lossy-mojibake",
    "doubtful-spaces",
    "mojibake-amid-faults",
    "java-nuls.json",
];

/// The next part of such an input, which is `length` bytes long so far.
pub fn part(kind: &str, length: usize, corpus: &Corpus, random: &mut Rng) -> Option<Vec<u8>> {
    let mut word = |language: &str| {
        let words: Vec<&str> = corpus.sentence(&[language], random).split(' ').collect();
        words[random.usize(..words.len())]
            .chars()
            .take(8)
            .collect::<String>()
    };
    let english = word("en");
    let text = match kind {
        "minified.json" => format!(
            "{}{{\"id\":{length},\"a\":{:?},\"b\":{:?}}}",
            if length == 0 { '[' } else { ',' },
            english,
            word("ru")
        ),
        "utf-16-and-ascii-rows" => {
            let wide = format!("{} {}\n", word("de"), word("en"))
                .encode_utf16()
                .flat_map(u16::to_le_bytes)
                .collect::<Vec<u8>>();
            return Some([format!("{length} {english}\n").into(), wide].concat());
        }
        "endless-word" => [english, word("ru"), word("el")]
            .concat()
            .replace(|c: char| !c.is_alphabetic(), ""),
        "eight-encodings" => {
            let pages = [
                ("de", WINDOWS_1252),
                ("ru", WINDOWS_1251),
                ("ru", KOI8_R),
                ("el", ISO_8859_7),
                ("ar", WINDOWS_1256),
                ("zh_CN", GBK),
                ("ja", SHIFT_JIS),
                ("ko", EUC_KR),
            ];
            let row = |(language, page): (&str, &'static encoding_rs::Encoding)| {
                page.encode(&(word(language) + "\n")).0.into_owned()
            };
            return Some(pages.map(row).concat());
        }
        "text-then-random" if length < 64 << 10 => english + "\n",
        "text-then-random" => {
            return Some(std::iter::repeat_with(|| random.u8(..)).take(100).collect());
        }
        "all-ff" => return Some(vec![0xff; 4096]),
        "mixed-endings" => english + ["\n", "\r\n", "\r"][random.usize(..3)],
        "zero-width-spaces" => english
            .chars()
            .flat_map(|c| [c, '\u{200b}'])
            .chain(['\n'])
            .collect(),
        "lookalikes" => {
            english
                .replace('a', "а")
                .replace('e', "е")
                .replace('o', "о")
                + " "
        }
        "short-garbled-rows" => WINDOWS_1252.decode((word("ru") + "\n").as_bytes()).0.into(),
        "short-legacy-rows" => {
            return Some(
                [
                    WINDOWS_1251.encode(&word("ru")).0.into(),
                    format!("\n{}\n", word("el")).into_bytes(),
                ]
                .concat(),
            );
        }
        "entities.csv" => format!("{length},{english}&amp;rsquo;s,&eacute;{}\n", word("en")),
        "question-marks" => format!("{english}?{} ????\n", word("en")),
        "combining-marks" => english
            .chars()
            .flat_map(|c| [c, random.char('\u{300}'..'\u{30d}')])
            .chain("é\n".chars())
            .collect(),
        "replacements" => format!("{english}\u{fffd}a\u{fffd} "),
        "controls" if length < 64 << 10 => english + "\n",
        "controls" => format!("{english}{}", random.char('\0'..' ')),
        "random-characters" => (0..12)
            .map(|_| random.char('\u{a0}'..'\u{3000}'))
            .chain(['\n'])
            .collect(),
        "quotes.csv" => format!("\"\"\"\",\"é\n\",{},\n", length % 7),
        "endless-faults" => return Some([english.as_bytes(), "é".as_bytes(), b"\x80"].concat()),
        "open-isolates" => english + "\u{2066}",
        "stray-quotes.csv" => ["\"", "a", "\n"][random.usize(..3)].into(),
        // Each space may have been a byte, and the model weighs each guess.
        "lossy-mojibake" => format!("{english}Ã {}â€™\n", word("en")),
        // These three were found by a random search for time and memory.
        "doubtful-spaces" => english + ["Ã ", "Ã Ã ", "Ã \""][random.usize(..3)],
        "mojibake-amid-faults" => {
            let pieces: [&[u8]; 4] = ["Ð°".as_bytes(), b"\xe9", b"\n", english.as_bytes()];
            return Some(pieces[random.usize(..4)].into());
        }
        "java-nuls.json" if length < 64 << 10 => english + "\n",
        "java-nuls.json" => {
            let pieces: [&[u8]; 4] = [
                b"\xc0\x80",
                "\u{fffd}".as_bytes(),
                b"\n",
                english.as_bytes(),
            ];
            return Some(pieces[random.usize(..4)].into());
        }
        _ => return None,
    };
    Some(text.into())
}
