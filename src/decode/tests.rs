//! Holds the decoders against `std` and `encoding_rs`.

use super::*;
use crate::testing::{awkward_bytes, seeded};
use crate::unicode::escape::parse_hex;

fn lossy(bytes: &[u8], encoding: Encoding) -> String {
    let spell = |sequence: Sequence| {
        sequence
            .chars()
            .chain(std::iter::repeat_n('\u{fffd}', sequence.replacements()))
    };
    sequences(bytes, encoding).flat_map(spell).collect()
}

fn every_encoding() -> impl Iterator<Item = Encoding> {
    Encoding::all().chain([Encoding::UTF_16LE_STRAY_CR, Encoding::UTF_16BE_STRAY_CR])
}

#[test]
fn each_malformation_is_cut_and_explained() {
    for (hex, length, replacements, sentence) in [
        (
            "80 80",
            1,
            1,
            "80 is a continuation byte, but no lead byte announces it",
        ),
        (
            "e2 82 41",
            2,
            1,
            "e2 announces 3 bytes, but byte 3 is 41, not a continuation (80 to bf)",
        ),
        (
            "f0 9f",
            2,
            1,
            "f0 announces 4 bytes, but the text ends after 2",
        ),
        (
            "c0 af",
            2,
            2,
            "c0 af is an overlong form of U+002F SOLIDUS; UTF-8 allows only the shortest, 2f",
        ),
        (
            "f0 8d a0 80",
            4,
            4,
            "f0 8d a0 80 is an overlong form of U+D800, which is no character either",
        ),
        (
            "ed a0 80",
            3,
            3,
            "ed a0 80 spells U+D800, a high surrogate, which only UTF-16 may hold",
        ),
        (
            "f4 90 80 80",
            4,
            4,
            "f4 90 80 80 spells 0x110000, but the last code point is U+10FFFF",
        ),
        ("f8 88 80", 1, 1, "f8 never appears in UTF-8"),
    ] {
        let first = sequences(&parse_hex(hex).unwrap(), Encoding::UTF_8)
            .next()
            .unwrap();
        assert_eq!(
            (first.bytes().len(), first.replacements()),
            (length, replacements),
            "{hex}"
        );
        assert_eq!(first.explanation().unwrap(), sentence);
    }
}

#[test]
fn units_split_into_marker_and_payload() {
    let split = |bytes: &[u8], encoding| -> Vec<String> {
        let units = sequences(bytes, encoding).next().unwrap().units();
        units
            .iter()
            .map(|unit| format!("{} {} {}", unit.role.name(), unit.split().0, unit.split().1))
            .collect()
    };
    assert_eq!(
        split("é".as_bytes(), Encoding::UTF_8),
        ["lead 110 00011", "continuation 10 101001"]
    );
    assert_eq!(
        split(b"\x3d\xd8\x04\xdc", Encoding::UTF_16LE),
        [
            "high-surrogate 110110 0000111101",
            "low-surrogate 110111 0000000100"
        ]
    );
}

#[test]
fn unicode_forms_agree_with_std() {
    seeded(2000, |random| {
        let bytes = awkward_bytes(random, 24);
        assert_eq!(
            lossy(&bytes, Encoding::UTF_8),
            String::from_utf8_lossy(&bytes)
        );
        assert_eq!(
            utf8::count(&bytes),
            sequences(&bytes, Encoding::UTF_8).count()
        );
        let (pairs, _) = bytes.as_chunks::<2>();
        let units: Vec<u16> = pairs.iter().map(|&pair| u16::from_be_bytes(pair)).collect();
        assert_eq!(
            lossy(pairs.as_flattened(), Encoding::UTF_16BE),
            String::from_utf16_lossy(&units)
        );
    });
}

#[test]
fn legacy_encodings_agree_with_encoding_rs() {
    for encoding in Encoding::all()
        .filter(|&encoding| !encoding.is_unicode() && encoding != Encoding::ISO_2022_JP)
    {
        let library = encoding_rs::Encoding::for_label(encoding.name().as_bytes());
        let Some(library) = library.filter(|library| library.name() == encoding.name()) else {
            continue;
        };
        seeded(300, |random| {
            let bytes = awkward_bytes(random, 16);
            assert_eq!(
                lossy(&bytes, encoding),
                library.decode_without_bom_handling(&bytes).0,
                "{encoding} {bytes:x?}"
            );
        });
    }
    let text = "JISの文字, ¥5\n次";
    assert_eq!(
        lossy(
            &encoding_rs::ISO_2022_JP.encode(text).0,
            Encoding::ISO_2022_JP
        ),
        text
    );
}

#[test]
fn sequences_tile_and_are_found_from_any_offset() {
    for encoding in every_encoding() {
        seeded(100, |random| {
            let bytes = awkward_bytes(random, 20);
            let all: Vec<Sequence> = sequences(&bytes, encoding).collect();
            assert_eq!(
                all.iter()
                    .flat_map(|sequence| sequence.bytes().to_vec())
                    .collect::<Vec<_>>(),
                bytes
            );
            for sequence in all {
                for at in sequence.range() {
                    assert_eq!(
                        encoding.start_of(&bytes, at as usize) as u64,
                        sequence.offset,
                        "{encoding} {bytes:x?}"
                    );
                }
                assert!(!sequence.units().is_empty() && !sequence.name().is_empty());
            }
        });
    }
}

#[test]
fn bulk_decoding_agrees_with_sequences() {
    for encoding in every_encoding().skip(1) {
        seeded(30, |random| {
            // Long stretches that are well formed take ways of their own.
            let letters: Vec<char> = "é中文あ한яא".chars().collect();
            let [ascii, others] = [(); 2].map(|()| random.usize(1..40));
            let mut character = || match random.usize(..ascii + others) {
                draw if draw < ascii => random.char(' '..'~'),
                _ => letters[random.usize(..letters.len())],
            };
            let sound = (0..400).filter_map(|_| encoding.encode(&character().to_string()));
            let mut bytes: Vec<u8> = sound.flatten().collect();
            let at = random.usize(..=bytes.len());
            bytes.splice(at..at, awkward_bytes(random, 300));
            let spell = |sequence: Sequence| match sequence.malformation() {
                Some(_) => vec![PLACEHOLDER],
                None => String::from_iter(sequence.chars()).into_bytes(),
            };
            assert_eq!(
                encoding.decode(&bytes),
                sequences(&bytes, encoding)
                    .flat_map(spell)
                    .collect::<Vec<_>>(),
                "{encoding}"
            );
        });
    }
}

#[test]
fn encoding_is_exact_or_refused() {
    for encoding in Encoding::all() {
        for text in ["plain", "é€", "¥‾−", "ｶﾞ", "日本語", "Ж", "🐄"] {
            assert!(
                encoding
                    .encode(text)
                    .is_none_or(|bytes| lossy(&bytes, encoding) == text),
                "{encoding} {text}"
            );
        }
    }
    assert_eq!(Encoding::LATIN_1.encode_into("é’", &mut Vec::new()), Err(2));
}

#[test]
fn labels_are_forgiving() {
    for (label, name) in [
        ("latin-1", "ISO-8859-1"),
        ("ascii", "US-ASCII"),
        ("CP1252", "windows-1252"),
        ("UTF_8", "UTF-8"),
        ("utf16le", "UTF-16LE"),
        ("sjis", "Shift_JIS"),
        ("mac_roman", "macintosh"),
        ("gb2312", "GBK"),
    ] {
        assert_eq!(label.parse::<Encoding>().unwrap().name(), name);
    }
    assert_eq!(
        "widnows-1251".parse::<Encoding>().unwrap_err().to_string(),
        "unknown encoding `widnows-1251`; did you mean windows-1251?"
    );
    assert_eq!(Encoding::ISO_2022_JP.name(), "ISO-2022-JP");
}
