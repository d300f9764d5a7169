//! How often `detect` is right about a whole file, in each encoding of each language.
//!
//! `cargo bench --bench detection -- FOLDER`, where FOLDER has one UTF-8 file for each language (`ru.txt`).
//! A verdict is right if it reads the file as the text that was written.

use std::collections::HashMap;

use mojiscope::{Encoding, sequences};

const FILES_EACH: usize = 10;
const LINES: usize = 60;

#[rustfmt::skip]
const PAIRS: [(&str, &str); 24] = [
    ("fr de es pt it sv da fi nl ca", "cp1252 iso-8859-15 macintosh cp850"), ("de es sv", "cp437 latin-1"), ("pt", "cp860"),
    ("da nb", "cp865"), ("is", "iso-8859-10"), ("cy ga", "iso-8859-14"), ("eo", "iso-8859-3"), ("tr", "cp1254 iso-8859-3"),
    ("cs pl hu sk hr sl", "cp1250 iso-8859-2 cp852"), ("ro", "iso-8859-16"), ("lt lv et", "cp1257 iso-8859-13 iso-8859-4 cp775"),
    ("vi", "cp1258"), ("ru bg", "cp1251 koi8-r cp866 iso-8859-5 maccyrillic cp855"), ("uk", "cp1251 koi8-u"),
    ("sr be mk", "cp1251 iso-8859-5"), ("el", "cp1253 iso-8859-7 cp737"), ("he", "cp1255 iso-8859-8 cp862"),
    ("ar", "cp1256 iso-8859-6"), ("th", "cp874"), ("ja", "cp932 euc-jp iso-2022-jp"), ("zh_CN", "gbk gb18030"), ("zh_TW", "big5"),
    ("ko", "cp949"), ("fr ru zh_CN hi", "utf-8 utf-16le utf-16be utf-32le utf-32be"),
];

fn decode(bytes: &[u8], encoding: Encoding) -> String {
    sequences(bytes, encoding)
        .flat_map(|sequence| sequence.chars())
        .collect()
}

/// Encodes a line, or gives what does not read back as it.
fn encoder(encoding: Encoding) -> impl Fn(&str) -> Vec<u8> {
    let bytes: HashMap<char, u8> = (0..=255)
        .filter_map(|byte| Some((decode(&[byte], encoding).chars().next()?, byte)))
        .collect();
    move |line| match (
        encoding.name(),
        encoding_rs::Encoding::for_label(encoding.name().as_bytes()),
    ) {
        ("UTF-16LE", _) => line.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        ("UTF-16BE", _) => line.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ("UTF-32LE", _) => line
            .chars()
            .flat_map(|c| u32::from(c).to_le_bytes())
            .collect(),
        ("UTF-32BE", _) => line
            .chars()
            .flat_map(|c| u32::from(c).to_be_bytes())
            .collect(),
        (_, Some(library)) if !library.is_single_byte() => library.encode(line).0.into(),
        _ => line
            .chars()
            .filter_map(|c| bytes.get(&c))
            .copied()
            .collect(),
    }
}

fn main() {
    let Some(folder) = std::env::args()
        .skip(1)
        .find(|argument| !argument.starts_with("--"))
    else {
        return println!("give a folder with one UTF-8 file for each language");
    };
    let (mut right, mut total) = (0, 0);
    for (language, labels) in PAIRS.iter().flat_map(|(languages, labels)| {
        languages.split(' ').map(move |language| (language, labels))
    }) {
        let text = std::fs::read_to_string(format!("{folder}/{language}.txt")).unwrap_or_default();
        for encoding in labels
            .split(' ')
            .map(|label| label.parse::<Encoding>().unwrap())
        {
            let encode = encoder(encoding);
            let lines: Vec<&str> = text
                .lines()
                .filter(|line| {
                    !line.contains(char::is_control) && decode(&encode(line), encoding) == *line
                })
                .collect();
            let documents: Vec<_> = lines
                .chunks_exact(LINES)
                .filter(|lines| lines.iter().filter(|line| !line.is_ascii()).count() >= 5)
                .collect();
            for (number, lines) in documents
                .iter()
                .step_by(documents.len().div_ceil(FILES_EACH).max(1))
                .enumerate()
            {
                // Every other file is a web page that is mostly markup, with no declaration to help.
                let markup = |line: &&str| {
                    format!(
                        "<div class=\"row entry\"><a href=\"/items/view?id=1\" rel=\"next\"><span>{line}</span></a></div>\n"
                    )
                };
                let written: String = if number % 2 == 0 {
                    lines.join("\n")
                } else {
                    lines.iter().map(markup).collect()
                };
                let bytes = encode(&written);
                let verdict = mojiscope::detect(&bytes[..]).unwrap();
                let is_right = verdict.regions.len() == 1
                    && verdict
                        .encoding
                        .is_some_and(|found| decode(&bytes, found) == written);
                (right, total) = (right + usize::from(is_right), total + 1);
                if !is_right {
                    println!(
                        "{language} in {encoding}: {:?}, {} regions",
                        verdict.encoding,
                        verdict.regions.len()
                    );
                }
            }
        }
    }
    println!(
        "{right} of {total} right: {:.2}%",
        100.0 * right as f64 / total as f64
    );
}
