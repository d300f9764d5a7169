//! Sources of several blocks, against plain oracles that know nothing of blocks.

use fastrand::Rng;
use unicode_segmentation::UnicodeSegmentation;

use super::search::Query;
use super::*;
use crate::decode::{Encoding, Sequence, sequences};
use crate::diagnose::{Code, Decoded};
use crate::engine::Engine;
use crate::rewrite::Plan;
use crate::source::Pages;
use crate::testing::invariants::{engine_of, findings, fixed};
use crate::testing::{awkward_bytes, seeded};

const SEVERAL_BLOCKS: usize = 5 * BLOCK + 1234;

fn prose(random: &mut Rng, sentence: &str, gap: &str, ending: &str, size: usize) -> String {
    let (words, mut text): (Vec<&str>, _) = (sentence.split(' ').collect(), String::new());
    while text.len() < size {
        text += &((0..random.usize(3..12))
            .map(|_| words[random.usize(..words.len())])
            .collect::<Vec<_>>()
            .join(gap)
            + ending);
    }
    text
}

const GERMAN: &str = "die Fähre verlässt früh den Hafen und kehrt spät zurück außer bei Nebel";
const RUSSIAN: &str = "паром выходит из гавани каждое утро и возвращается до вечернего прилива";
const CHINESE: &str = "渡轮 每天 早上 七点 离开 港口， 傍晚 之前 返回。 不要 上船";
const MIXED: &str = "plain Fähre паром 港口 🐄 👩‍🍳 🇩🇪 नमस्ते 한국어";

fn exactly(encoding: Encoding) -> Policy {
    Policy::default()
        .encoding(encoding)
        .only(&[Code::Malformed])
}

/// Gives a few bytes at a time, as a slow pipe does.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = buffer.len().min(1021);
        self.0.read(&mut buffer[..length])
    }
}

fn damaged_text(random: &mut Rng, ending: &str) -> Vec<u8> {
    let mut bytes = prose(random, MIXED, " ", ending, SEVERAL_BLOCKS).into_bytes();
    for edge in (1..=5).map(|number| number * BLOCK) {
        for at in [
            edge - 3,
            edge + random.usize(..60),
            random.usize(edge - BLOCK / 2..edge),
        ] {
            drop(bytes.splice(at..at, awkward_bytes(random, 6)));
        }
    }
    bytes
}

#[test]
fn findings_depend_on_the_bytes_alone() {
    seeded(4, |random| {
        let ending = ["\n", "\r\n", " "][random.usize(..3)];
        let bytes = damaged_text(random, ending);
        let expected = findings(engine_of(&bytes, Policy::default().threads(1)), Detail::ALL);
        assert!(expected.len() > 5 && expected.is_sorted_by_key(|finding| finding.offset));
        assert_eq!(
            findings(engine_of(&bytes, Policy::default().threads(5)), Detail::ALL),
            expected
        );
        assert_eq!(
            findings(
                Engine::new(Input::from_reader(Trickle(&bytes)), Policy::default()),
                Detail::ALL
            ),
            expected
        );
    });
}

#[test]
fn every_malformed_sequence_is_placed_as_a_plain_walk_places_it() {
    for (seed, ending) in (0..).zip(["\n", "", " "]) {
        let bytes = damaged_text(&mut Rng::with_seed(seed), ending);
        let mut expected = Vec::new();
        let mut place = (1, 1);
        for sequence in sequences(&bytes, Encoding::UTF_8) {
            expected.extend(
                sequence
                    .malformation()
                    .map(|_| (sequence.offset, sequence.bytes().len() as u64, place)),
            );
            place = if sequence.is('\n') {
                (place.0 + 1, 1)
            } else {
                (place.0, place.1 + 1)
            };
        }
        if !bytes[..HEAD].contains(&b'\n') && bytes[..HEAD].contains(&b'\r') {
            continue;
        }
        let found = findings(engine_of(&bytes, exactly(Encoding::UTF_8)), Detail::ALL);
        assert_eq!(
            found
                .iter()
                .map(|found| (found.offset, found.length, (found.line, found.column)))
                .collect::<Vec<_>>(),
            expected
        );
    }
}

#[test]
fn a_source_in_one_other_encoding_is_one_finding_and_is_repaired_exactly() {
    for (label, sentence, gap, ending) in [
        ("cp1252", GERMAN, " ", "\r\n"),
        ("koi8-r", RUSSIAN, " ", "\n"),
        ("gbk", CHINESE, "", "\n"),
        ("gbk", CHINESE, "", ""),
        ("utf-16le", CHINESE, "", "\r\n"),
        ("utf-16be", MIXED, " ", " "),
        ("utf-32le", MIXED, " ", "\n"),
        ("iso-2022-jp", "毎朝 七時に 港を 出て ok", " ", "\n"),
    ] {
        let text = prose(
            &mut Rng::with_seed(1),
            sentence,
            gap,
            ending,
            2 * SEVERAL_BLOCKS,
        );
        let encoding = label.parse::<Encoding>().unwrap();
        let bytes = encoding.encode(&text).unwrap();
        let found = findings(engine_of(&bytes, Policy::default()), Detail::ALL);
        assert_eq!(
            found
                .iter()
                .map(|finding| finding.cause.to_string())
                .collect::<Vec<_>>(),
            [format!("this is {encoding}, not UTF-8")]
        );
        assert!(
            fixed(&bytes, &Plan::default()).0 == text.as_bytes(),
            "{label} with {ending:?}"
        );
    }
}

#[test]
fn joined_files_are_mapped_and_repaired_exactly() {
    let parts = [
        ("utf-8", MIXED),
        ("cp1251", RUSSIAN),
        ("utf-16le", MIXED),
        ("cp1252", GERMAN),
        ("gbk", CHINESE),
        ("utf-8", RUSSIAN),
    ];
    for size in [400, BLOCK + 777] {
        let texts =
            parts.map(|(_, sentence)| prose(&mut Rng::with_seed(2), sentence, " ", "\n", size));
        let encoded: Vec<Vec<u8>> = parts
            .iter()
            .zip(&texts)
            .map(|((label, _), text)| label.parse::<Encoding>().unwrap().encode(text).unwrap())
            .collect();
        let regions = crate::detect(&encoded.concat()[..]).unwrap().regions;
        assert_eq!(
            regions
                .iter()
                .map(|region| region.encoding)
                .collect::<Vec<_>>(),
            parts.map(|(label, _)| label.parse().unwrap()),
            "{regions:?}"
        );
        assert!(fixed(&encoded.concat(), &Plan::default()).0 == texts.concat().as_bytes());
    }
}

#[test]
fn utf16_that_went_through_a_crlf_conversion_is_repaired_across_blocks() {
    let text = prose(&mut Rng::with_seed(3), CHINESE, " ", "\r\n", SEVERAL_BLOCKS);
    let bytes = Encoding::UTF_16LE
        .encode(&format!("\u{feff}{text}"))
        .unwrap();
    let damaged: Vec<u8> = bytes
        .iter()
        .flat_map(|&byte| (byte == b'\n').then_some(b'\r').into_iter().chain([byte]))
        .collect();
    assert!(fixed(&damaged, &Plan::default()).0 == text.as_bytes());
}

#[test]
fn the_reader_agrees_with_a_plain_decoding_from_any_offset_at_any_page_size() {
    for encoding in [
        "utf-8",
        "utf-16be",
        "utf-32le",
        "cp932",
        "gb18030",
        "iso-2022-jp",
        "cp1252",
    ]
    .map(|label| label.parse::<Encoding>().unwrap())
    {
        seeded(12, |random| {
            let bytes = awkward_bytes(random, 60);
            let pages = Pages::with_page_size(Store::new(bytes.clone()), random.usize(1..8));
            let reader = Reader::glimpse(pages, exactly(encoding)).unwrap();
            let all = sequences(&bytes, encoding).collect::<Vec<_>>();
            for cluster in graphemes(&all).into_iter().rev() {
                for sequence in cluster {
                    assert!(
                        sequence
                            .range()
                            .all(|offset| reader.sequence_at(offset) == Some(*sequence)),
                        "{encoding} {bytes:x?}"
                    );
                    assert_eq!(reader.grapheme_at(sequence.offset), cluster);
                }
            }
        });
    }
}

fn stats_of(bytes: &[u8]) -> Stats {
    let mut total = Stats::default();
    let count = |turn: &Turn| Stats::of(&turn.decode(), turn.verdict);
    engine_of(bytes, Policy::default())
        .start_reading()
        .unwrap()
        .run(count, |stats| {
            total.merge(stats);
            Ok(ControlFlow::Continue(()))
        })
        .unwrap();
    total
}

#[test]
fn counts_agree_with_the_standard_library() {
    seeded(500, |random| {
        let text = String::from_utf8_lossy_owned(awkward_bytes(random, 30));
        let census = Stats::of_text(text.as_bytes(), b'\n').census();
        let expected = [
            text.chars().count(),
            text.encode_utf16().count(),
            text.graphemes(true).count(),
            text.lines().count(),
        ];
        assert_eq!(
            [
                census.code_points,
                census.utf16_units,
                census.graphemes,
                census.lines
            ],
            expected.map(|count| count as u64),
            "{text:?}"
        );
    });
    for (gap, ending) in [(" ", "\r\n"), ("", "")] {
        let text = prose(&mut Rng::with_seed(4), MIXED, gap, ending, SEVERAL_BLOCKS);
        for bytes in [
            text.clone().into_bytes(),
            Encoding::UTF_16LE.encode(&text).unwrap(),
        ] {
            let census = stats_of(&bytes).census();
            assert_eq!(
                [census.code_points, census.graphemes],
                [
                    text.chars().count() as u64,
                    text.graphemes(true).count() as u64
                ]
            );
            assert_eq!(
                (1..)
                    .zip(census.lengths)
                    .map(|(length, count)| length * count)
                    .sum::<u64>(),
                bytes.len() as u64
            );
        }
    }
}

#[test]
fn a_match_is_found_wherever_the_blocks_are_cut() {
    let text = "one two café cafe\u{301} ".repeat(SEVERAL_BLOCKS / 20);
    let scan = engine_of(text.as_bytes(), Policy::default())
        .start_reading()
        .unwrap();
    let verdict = Arc::clone(&scan.verdict);
    let blocks: Vec<Decoded> = scan
        .into_blocks()
        .map(|block| Decoded::new(&block.unwrap(), &verdict))
        .collect();
    for (query, each) in [
        ("two café café one", 1),
        ("café", 2),
        ("cafe", 0),
        ("U+0301", 1),
        ("hex:20 6f", 1),
    ] {
        let parsed: Query = query.parse().unwrap();
        let within: usize = blocks
            .iter()
            .map(|block| parsed.matches(block, None).len())
            .sum();
        let across = blocks
            .windows(2)
            .filter_map(|pair| parsed.across(&pair[0], &pair[1]))
            .count();
        assert_eq!(
            within + across + usize::from(query.ends_with("one") || query.ends_with("6f")),
            each * (SEVERAL_BLOCKS / 20),
            "{query}"
        );
    }
}

#[test]
fn records_are_numbered_past_quoted_line_breaks_in_any_block() {
    let rows = SEVERAL_BLOCKS / 30;
    let row = |number: usize| {
        format!(
            "{number};\"first\nsecond; \"\"x\"\"\";{}\r\n",
            if number.is_multiple_of(9001) {
                "a\u{200b}b"
            } else {
                "ok"
            }
        )
    };
    let text = "id;address;note\r\n".to_owned() + &(2..rows).map(row).collect::<String>();
    let found = findings(engine_of(text.as_bytes(), Policy::default()), Detail::ALL);
    let expected = (9001..rows)
        .step_by(9001)
        .map(|record| format!("record {record}, column \"note\""));
    assert_eq!(
        found
            .iter()
            .map(|finding| finding.field.as_ref().unwrap().to_string())
            .collect::<Vec<_>>(),
        expected.collect::<Vec<_>>()
    );
}

#[test]
fn repairs_that_count_the_whole_file_do() {
    let text = "head\r\n".repeat(HEAD / 6 + 10) + &"tail\n".repeat(HEAD);
    let plan = Plan {
        codes: Code::LineEnding.into(),
        ..Plan::default()
    };
    assert!(fixed(text.as_bytes(), &plan).0 == text.replace('\r', "").as_bytes());
}

#[test]
#[ignore = "needs the public test files; set MOJISCOPE_DATA"]
fn graphemes_agree_with_the_standards_test_file() {
    let file = std::fs::read_to_string(
        std::env::var("MOJISCOPE_DATA").unwrap() + "/unicode/GraphemeBreakTest.txt",
    )
    .unwrap();
    let cases: Vec<&str> = file
        .lines()
        .filter_map(|line| line.split('#').next())
        .filter(|case| !case.is_empty())
        .collect();
    assert!(cases.len() > 500);
    for case in cases {
        let spell = |cluster: &str| {
            cluster
                .split('×')
                .map(|code| char::from_u32(u32::from_str_radix(code.trim(), 16).unwrap()))
                .collect::<Option<String>>()
        };
        let Some(expected) = case
            .split('÷')
            .filter(|cluster| !cluster.trim().is_empty())
            .map(spell)
            .collect::<Option<Vec<String>>>()
        else {
            continue;
        };
        let text = expected.concat();
        let all: Vec<Sequence> = sequences(text.as_bytes(), Encoding::UTF_8).collect();
        assert_eq!(
            graphemes(&all)
                .iter()
                .map(|cluster| cluster.iter().flat_map(Sequence::chars).collect())
                .collect::<Vec<String>>(),
            expected
        );
        assert_eq!(
            Stats::of_text(text.as_bytes(), b'\n').census().graphemes,
            expected.len() as u64,
            "{case}"
        );
    }
}
