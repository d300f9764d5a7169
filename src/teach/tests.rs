//! The files that teachers write and students keep, and the answer keys against a decoder that is not ours.

use std::path::Path;

use super::lessons::Lessons;
use super::*;

const EXAMPLE: &str = include_str!("../../tests/stored/lessons-1.toml");
const PROGRESS: &str = include_str!("../../tests/stored/progress-1.json");

#[test]
fn no_code_point_is_stated_outside_a_fact() {
    for step in Lessons::built_in()
        .all
        .iter()
        .flat_map(|lesson| &lesson.steps)
    {
        let task = &step.task;
        let all = [&step.text, &task.ask, &task.praise]
            .into_iter()
            .chain(&task.hint)
            .chain(task.mistakes.iter().map(|(_, reply)| reply));
        for (shown, is_fact) in all.flat_map(|prose| &prose.parts) {
            assert!(
                *is_fact || !shown.replace("U+ ", "").contains("U+"),
                "{shown}"
            );
        }
    }
}

#[test]
fn the_manual_shows_the_stored_lessons_which_load_as_editors_save_them() {
    assert!(include_str!("../../docs/teaching.md").contains(EXAMPLE));
    for source in [
        EXAMPLE.into(),
        format!("\u{feff}{}", EXAMPLE.replace('\n', "\r\n")),
    ] {
        let lessons = Lessons::parse(&source, "a.toml").unwrap();
        let first = &lessons.all[0].steps[0];
        assert_eq!(
            first.text.line(crate::layout::Tone::Plain).to_string(),
            "€ is U+20AC, and in windows-1252 it is the byte 80."
        );
        assert_eq!(lessons.all[0].steps[1].id, "a.toml/next-sign");
    }
}

#[test]
fn a_mistake_in_a_file_gets_its_line_and_its_cause() {
    for (right, wrong, line, cause) in [
        ("version = 1", "version = 2\nnew = 1", 1, "version 1, not 2"),
        ("title = \"Week 3\"", "title = \"Week 3", 2, "string"),
        ("U+20AC=", "U+20AD=", 8, "`code €` is U+20AC, not U+20AD"),
        (
            "in windows-1252}",
            "in windows-1525}",
            8,
            "unknown encoding `windows-1525`",
        ),
        ("e2 82 ac", "e2 82 a", 9, "not pairs of hex digits"),
        ("\"encode\"", "\"encoder\"", 10, "unknown variant `encoder`"),
        ("\"size €\"", "\"sise €\"", 14, "`sise` is no kind of fact"),
        (
            "\"size €\"",
            "\"bytes 東 in latin-1\"",
            14,
            "lacks a character",
        ),
        ("hint =", "hnit =", 16, "unknown field `hnit`"),
        (
            "[\"1\",",
            "[\"three\",",
            7,
            "the mistake `three` is a right answer",
        ),
        ("\"utf-16le\"", "\"utf-61\"", 23, "unknown encoding"),
        (
            "ask = \"Flip one bit to get there.\"",
            "",
            25,
            "missing field `ask`",
        ),
        (
            "bytes ₭ in utf-16le",
            "code ₭",
            19,
            "needs an answer of `bytes`",
        ),
        (
            "by_editing = true",
            "by_editing = true\n[[lesson]]\ntitle = \"Empty\"",
            29,
            "no [[lesson.step]]",
        ),
    ] {
        let mistake = Lessons::parse(&EXAMPLE.replacen(right, wrong, 1), "a.toml").unwrap_err();
        assert!(
            mistake.line == line && mistake.cause.contains(cause),
            "{wrong}: {mistake}"
        );
    }
}

#[test]
fn a_fact_may_name_its_characters_and_other_braces_are_text() {
    let prose = facts::Prose::try_from("{=size U+200B}, {a=b}".to_owned()).unwrap();
    assert_eq!(
        prose.line(crate::layout::Tone::Plain).to_string(),
        "3, {a=b}"
    );
}

#[test]
fn stored_progress_opens_whole() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("progress.json");
    std::fs::write(&path, PROGRESS).unwrap();
    let mut progress = Progress::at(path.clone());
    let solved = |lessons: Lessons| {
        lessons
            .all
            .iter()
            .flat_map(|lesson| &lesson.steps)
            .filter(|step| progress.has_solved(&step.id))
            .count()
    };
    assert_eq!(
        [
            Lessons::built_in(),
            Lessons::parse(EXAMPLE, "lessons-1.toml").unwrap()
        ]
        .map(solved),
        [5, 1]
    );
    assert_eq!(progress.missed().len(), 7);
    progress.solve("/hex");
    let json = |text: &str| serde_json::from_str::<serde_json::Value>(text).unwrap();
    assert_eq!(
        json(&std::fs::read_to_string(path).unwrap()),
        json(PROGRESS)
    );
}

#[test]
fn two_windows_keep_both_their_steps() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("new/progress.json");
    let [mut first, mut second] = [(); 2].map(|()| Progress::at(path.clone()));
    first.solve("a");
    second.solve("b");
    let later = Progress::at(path);
    assert!(later.has_solved("a") && later.has_solved("b") && later.trouble.is_none());
}

#[test]
fn a_file_that_fails_is_told_of_and_left_alone() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("progress.json");
    let assert_survives = |path: &Path, cause: &str| {
        let mut progress = Progress::at(path.into());
        progress.solve("a");
        assert!(progress.has_solved("a"));
        assert!(
            progress
                .trouble
                .as_ref()
                .is_some_and(|trouble| trouble.contains(cause)),
            "{:?}",
            progress.trouble
        );
    };
    for (contents, cause) in [
        ("{\"vers", "cannot be read"),
        ("{\"version\": 2}", "version 2"),
        (
            &PROGRESS.replace("\"limit\": 8", "\"limit\": 80"),
            "no sense",
        ),
    ] {
        std::fs::write(&path, contents).unwrap();
        assert_survives(&path, cause);
        assert_eq!(std::fs::read_to_string(&path).unwrap(), contents);
    }
    assert_survives(&path.join("under a file"), "cannot be written");
    assert_survives(folder.path(), "not a file");
    let first = Progress::reset(&path).unwrap().unwrap();
    std::fs::write(&path, "again").unwrap();
    assert_ne!(Progress::reset(&path).unwrap().unwrap(), first);
    assert!(first.exists() && !path.exists());
}

#[test]
fn the_drill_comes_back_to_what_was_missed() {
    let mut progress = Progress::default();
    let mut drill = Drill::new(fastrand::Rng::with_seed(1));
    let (missed, _) = drill.next(&progress);
    drill.count_missed(&missed, &mut progress);
    let mut repeats = Vec::new();
    for turn in 0..10 {
        let (question, is_repeat) = drill.next(&progress);
        assert_eq!(is_repeat, question == missed);
        repeats.extend(is_repeat.then_some(turn));
        if is_repeat && repeats.len() == 1 {
            drill.count_missed(&question, &mut progress);
        } else {
            drill.count_right(&question, &mut progress);
        }
    }
    assert_eq!((repeats, drill.right, drill.asked), (vec![2, 5], 9, 11));
}

#[test]
fn a_seed_always_gives_the_same_sheet() {
    insta::assert_snapshot!("sheet", sheet::exercises(6, 7).join("\n"));
    insta::assert_snapshot!("key", sheet::key(6, 7).join("\n"));
}

fn numbers(hex: &str) -> Vec<u32> {
    hex.split(' ')
        .map(|number| u32::from_str_radix(number.trim_start_matches("U+"), 16).unwrap())
        .collect()
}

fn bytes_of(hex: &str) -> Vec<u8> {
    numbers(hex)
        .into_iter()
        .map(|number| number.try_into().unwrap())
        .collect()
}

/// By table 3-7 of the Unicode standard, at the first place that `std` refuses.
fn fault_in(bytes: &[u8]) -> &'static str {
    let Err(error) = str::from_utf8(bytes) else {
        return "valid";
    };
    match bytes[error.valid_up_to()..] {
        [0x80..=0xbf, ..] => "stray",
        [0xc0 | 0xc1 | 0xf5..=0xff, ..] => "unused",
        [0xe0, 0x80..=0x9f, 0x80..=0xbf, ..] => "overlong",
        [0xed, 0xa0..=0xbf, 0x80..=0xbf, ..] => "surrogate",
        [0xf4, 0x90..=0xbf, 0x80..=0xbf, 0x80..=0xbf, ..] => "too large",
        _ => "truncated",
    }
}

/// The answer to a printed question, by `std` and `encoding_rs` alone.
fn solve(question: &str) -> String {
    let given = question.split('`').nth(1).unwrap();
    let character = || char::from_u32(numbers(given)[0]).unwrap();
    let code = |text: &str| format!("U+{:04X}", u32::from(text.parse::<char>().unwrap()));
    let spaced = |words: Vec<String>| words.join(" ");
    match question
        .split('`')
        .next()
        .unwrap()
        .split_once(". ")
        .unwrap()
        .1
    {
        "Encode " => spaced(
            character()
                .to_string()
                .bytes()
                .map(|byte| format!("{byte:02x}"))
                .collect(),
        ),
        "Which code point is the UTF-8 " => code(str::from_utf8(&bytes_of(given)).unwrap()),
        "Is " => fault_in(&bytes_of(given)).into(),
        "What are the two UTF-16 units of " => spaced(
            character()
                .encode_utf16(&mut [0; 2])
                .iter()
                .map(|unit| format!("{unit:04x}"))
                .collect(),
        ),
        "Which code point is the UTF-16 pair " => code(
            &String::from_utf16(
                &numbers(given)
                    .iter()
                    .map(|&unit| unit as u16)
                    .collect::<Vec<_>>(),
            )
            .unwrap(),
        ),
        "UTF-8 read as Latin-1 shows " => {
            assert_eq!(
                question.split('`').nth(3).map(numbers),
                Some(given.chars().map(u32::from).collect())
            );
            code(str::from_utf8(&encoding_rs::mem::encode_latin1_lossy(given)).unwrap())
        }
        field => {
            let limit = field
                .strip_prefix("A field holds ")
                .unwrap()
                .split(' ')
                .next()
                .unwrap();
            String::from_utf8(bytes_of(given))
                .unwrap()
                .floor_char_boundary(limit.parse().unwrap())
                .to_string()
        }
    }
}

#[test]
fn the_keys_of_1000_seeds_agree_with_another_decoder() {
    let is_question = |line: &String| line.starts_with(|c: char| c.is_ascii_digit());
    for seed in 0..1000 {
        let key = sheet::key(6, seed);
        let questions: Vec<String> = sheet::exercises(6, seed)
            .into_iter()
            .filter(is_question)
            .collect();
        let worked: Vec<String> = key
            .split(is_question)
            .skip(1)
            .map(|lines| lines.join("\n"))
            .collect();
        assert_eq!(
            key.iter()
                .filter(|line| is_question(line))
                .collect::<Vec<_>>(),
            Vec::from_iter(&questions)
        );
        assert_eq!(worked.len(), 6);
        for (question, worked) in questions.iter().zip(worked) {
            let answer = solve(question);
            let (stated, working) = worked.split_once("```text").unwrap();
            assert_eq!(
                stated.trim(),
                format!("**Answer:** `{answer}`"),
                "{question}"
            );
            if question.contains("Is ") {
                let replacements =
                    String::from_utf8_lossy(&bytes_of(question.split('`').nth(1).unwrap()))
                        .matches('\u{fffd}')
                        .count();
                assert_eq!(
                    working.matches("write U+FFFD").count(),
                    replacements,
                    "{question}"
                );
            } else {
                assert!(
                    answer.split(' ').all(|part| working.contains(part)),
                    "{question}\n{working}"
                );
            }
        }
    }
}

#[test]
fn each_question_takes_its_answer_in_every_notation() {
    for question in sheet::questions(300, 1) {
        let task = question.step().unwrap().task;
        for written in task.answer.value.notations() {
            assert!(task.check(&written).is_ok(), "{question:?}: {written}");
        }
    }
}

#[test]
fn a_slide_is_well_formed_and_says_what_the_text_does() {
    let workings = ['<', '🐄'].map(|c| working::to_utf8(c).unwrap());
    let svg = slide::svg(&workings);
    let picture = roxmltree::Document::parse(&svg).unwrap();
    let drawn: String = picture
        .descendants()
        .filter(|node| node.has_tag_name("text"))
        .filter_map(|node| node.text())
        .collect();
    let lines = workings.iter().flat_map(|working| working.lines(64));
    assert_eq!(
        drawn,
        lines
            .map(|line| line.to_string().replace(' ', ""))
            .collect::<String>()
    );
}
