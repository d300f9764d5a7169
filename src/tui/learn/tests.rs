//! Plays every lesson, and holds every fact in them against the decoder.

use super::lessons::Step;
use super::*;
use crate::tui::driver::Driver;

fn prose(step: &Step) -> Vec<&str> {
    let replies = step.task.mistakes.iter().map(|(_, reply)| reply);
    [
        &step.text,
        &step.task.ask,
        &step.task.hint,
        &step.task.praise,
    ]
    .into_iter()
    .chain(replies)
    .map(String::as_str)
    .collect()
}

#[test]
fn every_fact_is_true_and_no_code_is_stated_outside_one() {
    for step in LESSONS.iter().flat_map(|lesson| &lesson.step) {
        assert!(
            facts::evaluate(&step.task.answer).is_some(),
            "{}",
            step.task.answer
        );
        for (shown, fact) in prose(step).into_iter().flat_map(facts::parts) {
            let is_byte = |word: &&str| {
                word.len() == 2
                    && word.bytes().all(|digit| digit.is_ascii_hexdigit())
                    && word.contains(char::is_numeric)
            };
            let has_code = shown.contains("U+")
                || shown
                    .split(' ')
                    .collect::<Vec<_>>()
                    .windows(2)
                    .any(|pair| pair.iter().all(is_byte));
            match fact {
                Some(fact) => assert_eq!(facts::evaluate(fact).as_deref(), Some(shown), "{fact}"),
                None => assert!(!has_code, "{shown}"),
            }
        }
    }
}

fn answer<'a>(driver: &'a mut Driver, step: &Step, answer: &str) -> &'a mut Driver {
    if step.task.by_editing {
        driver.press("x Ctrl-u").enter(answer).press("Enter")
    } else {
        driver.press("Enter").enter(answer)
    }
}

/// The screen's words, however they were wrapped.
fn words(driver: &mut Driver) -> String {
    driver
        .screen()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

#[test]
fn every_lesson_can_be_played_to_its_end_at_80_by_24() {
    let mut driver = Driver::of(Course::open(None));
    for lesson in LESSONS.iter() {
        driver.press("Enter").shows(&lesson.title);
        for step in &lesson.step {
            let shown = |text: &str| facts::render(text, Tone::Plain).to_string();
            assert!(
                words(&mut driver).contains(&shown(&step.text)),
                "{}",
                driver.screen()
            );
            for (mistake, reply) in &step.task.mistakes {
                assert!(
                    words(answer(&mut driver, step, mistake)).contains(&shown(reply)),
                    "{}",
                    driver.screen()
                );
            }
            assert!(
                words(answer(&mut driver, step, "7f")).contains(&shown(&step.task.hint)),
                "{}",
                driver.screen()
            );
            assert!(
                words(answer(&mut driver, step, &step.task.right_answer()))
                    .contains(&shown(&step.task.praise)),
                "{}",
                driver.screen()
            );
            driver.shows("Right.").press("Enter");
        }
    }
    assert_eq!(driver.screen().matches("done").count(), LESSONS.len());
}

#[test]
fn the_case_holds_the_answers_to_its_lesson() {
    let mut driver = Driver::of(Course::open(Some(LESSONS.len())));
    driver
        .press("o")
        .shows("fc never appears in UTF-8")
        .press("]")
        .shows("è is c3 a8")
        .press("]")
        .shows("U+200B")
        .press("q")
        .shows("Task");
}

#[test]
fn hints_answer_the_mistake_that_was_made() {
    let mut driver = Driver::of(Course::open(Some(4)));
    driver
        .press("s Enter Enter")
        .enter("f1")
        .shows("That is the code point itself");
    driver
        .press("Enter")
        .enter("c3 31")
        .shows("c3 announces 2 bytes")
        .press("Enter")
        .enter("C3A9")
        .shows("c3 a9 is U+00E9");
    insta::assert_snapshot!(
        "lesson",
        Driver::of(Course::open(Some(1)))
            .press("l Space Enter")
            .screen()
    );
}

#[test]
fn the_drill_goes_on_and_keeps_score() {
    let mut driver = Driver::of(Course {
        random: fastrand::Rng::with_seed(1),
        ..Course::open(None)
    });
    driver.press("G k Enter");
    let mut twin = fastrand::Rng::with_seed(1);
    for _ in 0..30 {
        driver
            .press("Enter")
            .enter(&lessons::drill(&mut twin).task.right_answer())
            .shows("Right.")
            .press("Enter");
    }
    driver
        .press("Enter")
        .enter("zz")
        .shows("Not yet")
        .press("s Enter")
        .shows("30 of 31 right");
}
