//! Plays every lesson as a student would: key by key, right in each notation, and wrong in the usual ways.

use super::*;
use crate::teach::lessons::Step;
use crate::tui::driver::Driver;

const PROJECTOR: (u16, u16) = (64, 18);

fn at(start: Start) -> Driver {
    Driver::of(Course::open(
        Lessons::built_in(),
        Progress::default(),
        start,
    ))
}

fn on(id: &str) -> Driver {
    let (start, _) = all_steps()
        .into_iter()
        .find(|(_, step)| step.id[1..] == *id)
        .unwrap();
    at(start)
}

fn all_steps() -> Vec<(Start, Step)> {
    let of_lesson = |(lesson, Lesson { steps, .. })| {
        steps
            .into_iter()
            .enumerate()
            .map(move |(index, step)| (Start::Step(lesson, index), step))
    };
    Lessons::built_in()
        .all
        .into_iter()
        .enumerate()
        .flat_map(of_lesson)
        .collect()
}

fn answer<'a>(driver: &'a mut Driver, step: &Step, answer: &str) -> &'a mut Driver {
    if step.task.by_editing {
        driver
            .press("x Ctrl-u")
            .type_keys(answer)
            .press("Enter Enter")
    } else {
        driver.type_keys(answer).press("Enter")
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

#[track_caller]
fn assert_says(driver: &mut Driver, prose: &crate::teach::facts::Prose) {
    let sentence = prose.line(Tone::Plain).to_string();
    assert!(
        words(driver).contains(&sentence),
        "{sentence}\n{}",
        driver.screen()
    );
}

#[test]
fn every_lesson_can_be_played_to_its_end() {
    for (width, height) in [PROJECTOR, (80, 24), (160, 45)] {
        let mut driver = at(Start::Menu).sized(width, height);
        for lesson in Lessons::built_in().all {
            driver.press("Enter").shows(&lesson.title);
            for step in &lesson.steps {
                assert_says(&mut driver, &step.text);
                assert_says(&mut driver, &step.task.ask);
                driver.lacks("PgDn").lacks("…");
                for (mistake, reply) in &step.task.mistakes {
                    assert_says(answer(&mut driver, step, mistake), reply);
                }
                answer(&mut driver, step, "7f").shows("Not yet.");
                assert_says(driver.press("Tab"), step.task.hint.as_ref().unwrap());
                assert_says(
                    answer(&mut driver, step, &step.task.answer.value.to_string()),
                    &step.task.praise,
                );
                driver.shows("Right.").press("Enter");
            }
        }
        assert_eq!(
            driver.screen().matches("done").count(),
            Lessons::built_in().all.len()
        );
    }
}

#[test]
fn every_right_notation_is_right() {
    for (start, step) in all_steps()
        .into_iter()
        .filter(|(_, step)| !step.task.by_editing)
    {
        let mut driver = at(start).sized(PROJECTOR.0, PROJECTOR.1);
        for written in step.task.answer.value.notations() {
            answer(&mut driver, &step, &written).shows("Right.");
            driver = at(start).sized(PROJECTOR.0, PROJECTOR.1);
        }
    }
}

#[test]
fn no_step_opens_with_its_answer_on_the_screen() {
    for (start, step) in all_steps()
        .into_iter()
        .filter(|(_, step)| !step.task.by_editing)
    {
        for (width, height) in [PROJECTOR, (160, 45)] {
            let screen = at(start).sized(width, height).screen();
            let (_, body) = screen.split_once('\n').unwrap();
            let words = body
                .replace(['─', '-', '.', ',', ':', '?'], " ")
                .split_whitespace()
                .collect::<Vec<_>>()
                .join(" ")
                .to_lowercase();
            let answer = step.task.answer.value.to_string().to_lowercase();
            assert!(
                !format!(" {words} ").contains(&format!(" {answer} ")),
                "{answer}\n{screen}"
            );
        }
    }
}

#[test]
fn typing_is_the_answer_and_never_a_command() {
    on("surrogates")
        .type_keys("d83d dc04")
        .shows("3d")
        .press("Enter")
        .shows("Right.");
    on("lengths")
        .type_keys("sqox?")
        .lacks("It is")
        .shows("sqox?")
        .press("Ctrl-u")
        .type_keys("six")
        .press("Enter")
        .shows("Right.");
    on("code-points")
        .paste("U+20AC")
        .press("Enter")
        .shows("Right.");
    on("latin-1")
        .type_keys("35 20 80")
        .press("Enter Enter")
        .shows("Right.");
}

#[test]
fn a_reply_is_about_the_mistake_that_was_made() {
    on("encode")
        .enter("f1")
        .shows("That is the code point itself")
        .enter("c3 31")
        .shows("c3 announces 2 bytes")
        .enter("C3A9")
        .shows("c3 a9 is U+00E9");
    on("byte-order")
        .enter("fe ff 00 48 00 69")
        .shows("byte order mark of UTF-16BE")
        .enter("00 48 00 49")
        .shows("00 49 is U+0049");
    on("decode")
        .enter("d0 96")
        .shows("Those are the bytes")
        .enter("417")
        .shows("one bit away");
    on("surrogates")
        .enter("1f404")
        .shows("too big for one unit")
        .enter("d83d")
        .shows("high surrogate U+D83D");
}

#[test]
fn feedback_goes_when_the_bytes_change() {
    on("ascii")
        .press("Enter")
        .shows("That is still A")
        .press("→")
        .shows("That is still A")
        .press("Space")
        .lacks("That is still A");
}

#[test]
fn a_refused_code_point_leaves_nothing_of_itself() {
    let mut driver = on("normalization");
    driver
        .press("c")
        .type_keys("d80")
        .shows("e0")
        .type_keys("0")
        .shows("cc")
        .press("Enter")
        .shows("nothing has changed")
        .shows("cc");
    driver.press("u").shows("nothing to undo");
}

#[test]
fn a_step_that_was_shown_does_not_count_and_a_student_can_go_back() {
    let folder = tempfile::tempdir().unwrap();
    let open = |start| {
        Driver::of(Course::open(
            Lessons::built_in(),
            Progress::at(folder.path().join("progress.json")),
            start,
        ))
    };
    let mut driver = open(Start::Lesson(0));
    driver
        .enter("42")
        .press("Enter Tab Tab")
        .shows("It is 7e")
        .press("Enter")
        .shows("step 3 of 4");
    driver
        .press("Shift-Tab")
        .shows("step 2 of 4")
        .lacks("done")
        .press("Shift-Tab")
        .shows("step 1 of 4, done");
    open(Start::Menu)
        .shows("1 of 4")
        .press("Enter")
        .shows("step 2 of 4");
    open(Start::Lesson(1))
        .press("Shift-Tab")
        .shows("step 4 of 4");
}

#[test]
fn a_broken_progress_file_is_told_of_once_and_stops_nothing() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut driver = Driver::of(Course::open(
        Lessons::built_in(),
        Progress::at(file.path().into()),
        Start::Lesson(0),
    ));
    driver
        .shows("Progress is not kept")
        .enter("42")
        .shows("Right.")
        .lacks("Progress is not kept");
    driver
        .press("Esc")
        .shows("1 of 4")
        .shows("Progress is not kept");
    assert_eq!(std::fs::read(file.path()).unwrap(), b"");
}

#[test]
fn the_case_holds_the_answers_to_its_lesson() {
    on("case-byte")
        .press("Enter")
        .shows("fc never appears in UTF-8")
        .press("]")
        .shows("è is c3 a8")
        .press("]")
        .shows("U+200B")
        .press("q")
        .shows("Task");
}

#[test]
fn the_drill_keeps_score_and_fits_a_projector() {
    let seeded = || Drill::new(fastrand::Rng::with_seed(1));
    let course = Course {
        drill: seeded(),
        ..Course::open(Lessons::built_in(), Progress::default(), Start::Menu)
    };
    let mut driver = Driver::of(course).sized(PROJECTOR.0, PROJECTOR.1);
    driver.press("G k Enter");
    let mut twin = seeded();
    let mut next_answer = || {
        twin.next(&Progress::default())
            .0
            .answer()
            .unwrap()
            .value
            .to_string()
    };
    for _ in 0..30 {
        driver
            .lacks("PgDn")
            .lacks("…")
            .enter(&next_answer())
            .shows("Right.")
            .press("Enter");
    }
    let missed = next_answer();
    driver
        .enter("zz")
        .shows("Not yet")
        .enter(&missed)
        .press("Enter")
        .shows("30 of 31 right");
    driver
        .enter(&next_answer())
        .press("Enter")
        .enter(&next_answer())
        .press("Enter");
    driver
        .shows("one that you missed")
        .enter(&missed)
        .shows("Right.");
}

#[test]
fn lessons_on_a_projector() {
    let screens: Vec<String> = all_steps()
        .into_iter()
        .map(|(start, _)| at(start).sized(PROJECTOR.0, PROJECTOR.1).screen())
        .collect();
    insta::assert_snapshot!("projector", screens.join("\n"));
}
