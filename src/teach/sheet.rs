//! Homework: exercises of all the drill's kinds as Markdown, or their worked key.

use fastrand::Rng;

use super::slide::fenced;
use super::{Question, working};
use crate::layout::figures::count;

pub const MOST_EXERCISES: u32 = 1000;
/// A kind may have fewer distinct questions than a long sheet needs.
const TRIES_FOR_A_NEW_ONE: usize = 20;
const WIDTH: usize = 72;

/// A longer sheet of the same seed starts with the shorter one.
pub fn questions(length: u32, seed: u64) -> Vec<Question> {
    let mut random = Rng::with_seed(seed);
    let mut all = Vec::new();
    for kind in 0..length {
        let mut question = Question::of_kind(kind, &mut random);
        for _ in 0..TRIES_FOR_A_NEW_ONE {
            if all.contains(&question) {
                question = Question::of_kind(kind, &mut random);
            }
        }
        all.push(question);
    }
    all
}

pub fn exercises(length: u32, seed: u64) -> Vec<String> {
    let questions = questions(length, seed);
    let mut lines = vec![
        format!(
            "# UTF-8: {} (seed {seed})",
            count(length.into(), "exercise")
        ),
        String::new(),
    ];
    lines.extend(fenced(&working::ranges()));
    lines.push(String::new());
    lines.extend(
        questions
            .iter()
            .take(Question::KINDS as usize)
            .map(|question| format!("- {}", question.reminder())),
    );
    lines.extend([String::new(), "## Exercises".into()]);
    for (question, number) in questions.iter().zip(1..) {
        lines.extend([String::new(), format!("{number}. {}", question.ask())]);
    }
    lines
}

pub fn key(length: u32, seed: u64) -> Vec<String> {
    let mut lines = vec![format!(
        "# UTF-8: the key to {} (seed {seed})",
        count(length.into(), "exercise")
    )];
    for (question, number) in questions(length, seed).iter().zip(1..) {
        let label = format!("{number}. ");
        let mut body = Vec::from_iter(
            question
                .answer()
                .map(|answer| format!("**Answer:** `{}`", answer.value)),
        );
        body.push(String::new());
        body.extend(
            question
                .working()
                .into_iter()
                .flat_map(|working| fenced(&working.lines_by_step(WIDTH).concat())),
        );
        lines.extend([
            String::new(),
            format!("{label}{}", question.ask()),
            String::new(),
        ]);
        lines.extend(body.into_iter().map(|line| {
            if line.is_empty() {
                line
            } else {
                " ".repeat(label.len()) + &line
            }
        }));
    }
    lines
}
