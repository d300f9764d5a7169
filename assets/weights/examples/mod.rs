//! The decisions that the program meets in the corpus, each with the right answer.

mod made;

use fastrand::Rng;
use mojiscope::Encoding;
use mojiscope::fitting::{self, Features, Question};

use crate::codec::Codec;
use crate::corpus::{Corpus, File};
use crate::labels::{Answer, essence};

const DRAWS: u64 = 40_000;
/// One table of characters can offer thousands of decisions, all alike.
const MOST_FROM_A_FILE: usize = 24;
const MOST_FROM_A_DOCUMENT: usize = 4;
/// Correct text is far commoner than the corpus makes it, and real files count for more than made ones.
const WEIGHT_OF_A_REAL_FILE: f64 = 6.0;

pub struct Example {
    pub features: Features,
    /// The text does have the kind of damage that is asked about.
    pub is_of_the_kind: bool,
    pub is_right: bool,
    pub weight: f64,
    pub package: &'static str,
    pub kind: &'static str,
    pub note: String,
}

/// What a text was before its damage.
#[derive(Clone, Copy)]
struct Truth<'a> {
    text: &'a str,
    damage: Option<Question>,
    is_lossy: bool,
}

impl<'a> Truth<'a> {
    fn correct(text: &'a str) -> Self {
        Self {
            text,
            damage: None,
            is_lossy: false,
        }
    }

    fn is_repair(self, before: &str, after: &str) -> bool {
        // With bytes lost, it is right if it makes up no character.
        let is_known = |c: char| {
            before.contains(c) || self.text.contains(c) || self.text.to_uppercase().contains(c)
        };
        match self.is_lossy {
            true => after.chars().all(is_known) && after != before,
            false => self.text.contains(after),
        }
    }
}

struct Gatherer<'a> {
    corpus: &'a Corpus,
    random: Rng,
    examples: Vec<Example>,
}

/// Each file and each draw has its own seed, so the result does not depend on how the work is shared out.
pub fn gather(corpus: &Corpus) -> Vec<Example> {
    const SHARES: usize = 8;
    let share = |first: usize| {
        let mut gatherer = Gatherer {
            corpus,
            random: Rng::new(),
            examples: Vec::new(),
        };
        for (seed, file) in (DRAWS..).zip(&corpus.files).skip(first).step_by(SHARES) {
            gatherer.random.seed(seed);
            gatherer.real(file);
        }
        for seed in (0..DRAWS).skip(first).step_by(SHARES) {
            gatherer.random.seed(seed);
            gatherer.made(seed);
        }
        gatherer.examples
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> = (0..SHARES)
            .map(|first| scope.spawn(move || share(first)))
            .collect();
        workers
            .into_iter()
            .flat_map(|worker| worker.join().unwrap())
            .collect()
    })
}

fn shortened(text: &str) -> String {
    let start = text.find(|c: char| !c.is_ascii()).unwrap_or(0);
    format!(
        "{:?}",
        text[start.saturating_sub(10)..]
            .chars()
            .take(36)
            .collect::<String>()
    )
}

impl Gatherer<'_> {
    fn real(&mut self, file: &File) {
        let first = self.examples.len();
        match file.answer {
            Answer::Legacy(label) => {
                let right = Codec::named(label).decode(&file.bytes);
                let declared = fitting::declared(&file.bytes, &file.path);
                let Some(right) = right else { return };
                self.bytes(
                    file.package,
                    "real legacy file",
                    &file.bytes,
                    declared,
                    &right,
                );
                if declared.is_some() {
                    self.bytes(
                        file.package,
                        "real legacy file without its label",
                        &file.bytes,
                        None,
                        &right,
                    );
                }
            }
            Answer::Unsupported => self.bytes(
                file.package,
                "real file in an unknown encoding",
                &file.bytes,
                None,
                "",
            ),
            _ => {
                let text = String::from_utf8_lossy(&file.bytes);
                self.text(
                    file.package,
                    "real correct file",
                    &text,
                    Truth::correct(&text),
                    MOST_FROM_A_FILE,
                );
                self.lines_alone(file.package, &text);
            }
        }
        for example in &mut self.examples[first..] {
            example.weight = WEIGHT_OF_A_REAL_FILE;
            example.note = format!(
                "{} {}",
                file.path.file_name().unwrap_or_default().display(),
                example.note
            );
        }
    }

    /// Lines of a correct file, with no other to speak for them.
    fn lines_alone(&mut self, package: &'static str, text: &str) {
        let lines: Vec<&str> = text
            .lines()
            .filter(|line| !line.is_ascii() && line.len() < 200)
            .collect();
        for line in lines.iter().step_by(lines.len() / MOST_FROM_A_FILE + 1) {
            self.text(
                package,
                "line of a real correct file",
                line,
                Truth::correct(line),
                1,
            );
        }
    }

    fn bytes(
        &mut self,
        package: &'static str,
        kind: &'static str,
        bytes: &[u8],
        declared: Option<Encoding>,
        right: &str,
    ) {
        if let Some((features, encoding, text)) = fitting::decision_on_bytes(bytes, declared) {
            let is_right = essence(&text) == essence(right);
            let telling = text
                .lines()
                .zip(right.lines())
                .find(|(read, right)| !read.is_ascii() && (is_right || read != right));
            let (read, right) = telling.unwrap_or_default();
            let note = format!("{encoding} {} for {}", shortened(read), shortened(right));
            self.examples.push(Example {
                features,
                is_of_the_kind: is_right || !kind.contains("unknown"),
                is_right,
                weight: 1.0,
                package,
                kind,
                note,
            });
        }
    }

    /// Takes up to `most` of the decisions on the places of `text`, and those on its pooled places.
    fn text(
        &mut self,
        package: &'static str,
        kind: &'static str,
        text: &str,
        truth: Truth,
        most: usize,
    ) {
        let mut found = Vec::new();
        fitting::decisions_on_text(text, |features, changes| {
            let is_damaged = |before: &str| {
                truth.damage == Some(features.question) && !truth.text.contains(before)
            };
            let mut wrong = changes
                .iter()
                .filter(|(before, after)| !is_damaged(before) || !truth.is_repair(before, after));
            // A chain that is right for many places may yet be applied to one too many.
            let is_right = 5 * wrong.clone().count() < changes.len();
            let wrong = wrong.next();
            let Some((before, after)) = wrong.or(changes.first()) else {
                return;
            };
            let note = format!("{} to {}", shortened(before), shortened(after));
            found.push(Example {
                features: features.clone(),
                is_of_the_kind: changes.iter().any(|(before, _)| is_damaged(before)),
                is_right,
                weight: 1.0,
                package,
                kind,
                note,
            });
        });
        // The likeliest mistakes of a correct file teach the most.
        self.random.shuffle(&mut found);
        if most == MOST_FROM_A_FILE {
            found.sort_by(|a, b| b.features.chance().total_cmp(&a.features.chance()));
        }
        found.sort_by_key(|example| example.features.question != Question::MisreadLegacy);
        self.examples.extend(found.into_iter().take(most + 1));
    }
}
