//! Fits `weights.tsv`: `cargo run --release --example generate-weights -- PACKAGES [-v]`.
//!
//! `PACKAGES` is where the packages of the accuracy benchmark are kept; those that it lacks are fetched. Correct files
//! give the negative examples, and labelled legacy files and damage put into real text give the positive ones. Each
//! package is then reported with weights that were fitted without it. Which places are pooled depends on the weights
//! that the program was built with, so after a change to the features, run this twice.
//!
//! `generate-weights --explain` prints what each feature adds to the decisions on its standard input.

#[path = "../../benches/accuracy/catalogs.rs"]
mod catalogs;
#[path = "../../benches/accuracy/codec.rs"]
mod codec;
mod corpus;
mod damage;
mod examples;
#[path = "../../benches/accuracy/labels.rs"]
mod labels;
#[path = "../../benches/accuracy/languages.rs"]
mod languages;
#[path = "../../benches/accuracy/packages.rs"]
#[allow(dead_code)]
mod packages;
mod regression;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result};
use examples::Example;
use mojiscope::fitting::{self, Answer, Features, Question};
use regression::Point;

const QUESTIONS: [Question; 3] = [
    Question::Encoding,
    Question::MisreadUtf8,
    Question::MisreadLegacy,
];

fn main() -> Result<()> {
    if std::env::args().any(|argument| argument == "--explain") {
        return explain();
    }
    let root = PathBuf::from(
        std::env::args_os()
            .nth(1)
            .context("give the folder of the packages")?,
    );
    let is_verbose = std::env::args().any(|argument| argument == "-v");
    let corpus = corpus::Corpus::read(&root)?;
    let all = examples::gather(&corpus);
    let mut table =
        String::from("question\tfeature\tweight for the kind\tweight for the hypothesis\n");
    for question in QUESTIONS {
        let examples: Vec<&Example> = all
            .iter()
            .filter(|example| example.features.question == question)
            .collect();
        let weights = fit(&examples, None);
        for (index, (name, _)) in examples[0].features.values.iter().enumerate() {
            let [kind, best] = weights.each_ref().map(|weights| weights[index]);
            writeln!(table, "{}\t{name}\t{kind:.3}\t{best:.3}", question.name())?;
        }
        report(question, &held_out(&examples, &weights), is_verbose);
    }
    Ok(std::fs::write(
        concat!(env!("CARGO_MANIFEST_DIR"), "/assets/weights/weights.tsv"),
        table,
    )?)
}

/// The weights for whether there is damage of the kind, and for whether the hypothesis is then the right one.
type Weights = [Vec<f64>; 2];

fn point(example: &Example, is_so: bool) -> Point<'_> {
    Point {
        values: &example.features.values,
        is_so,
        weight: example.weight,
    }
}

fn fit(examples: &[&Example], near: Option<&Weights>) -> Weights {
    let kinds: Vec<Point> = examples
        .iter()
        .map(|example| point(example, example.is_of_the_kind))
        .collect();
    let of_the_kind = examples.iter().filter(|example| example.is_of_the_kind);
    let hypotheses: Vec<Point> = of_the_kind
        .map(|example| point(example, example.is_right))
        .collect();
    [(kinds, 0), (hypotheses, 1)]
        .map(|(points, index)| regression::fit(&points, near.map(|near| &near[index][..])))
}

/// Each example with its chance under weights that were fitted without its package.
fn held_out<'a>(examples: &[&'a Example], weights: &Weights) -> Vec<(&'a Example, f32)> {
    let packages: BTreeSet<&str> = examples.iter().map(|example| example.package).collect();
    let mut scored = Vec::new();
    for package in packages {
        let (own, others): (Vec<&Example>, Vec<&Example>) = examples
            .iter()
            .partition(|example| example.package == package);
        let weights = fit(&others, Some(weights));
        for example in own {
            let chances = weights
                .iter()
                .map(|weights| regression::chance(&point(example, true), weights));
            scored.push((example, chances.product::<f64>() as f32));
        }
    }
    scored
}

fn explain() -> Result<()> {
    let mut bytes = Vec::new();
    std::io::stdin().read_to_end(&mut bytes)?;
    let show = |features: &Features, about: String| {
        println!(
            "{}, {:.3}: {about}",
            features.question.name(),
            features.chance()
        );
        for (name, [kind, best]) in features.terms().filter(|(_, terms)| *terms != [0.0; 2]) {
            println!("{kind:7.2} {best:7.2}  {name}");
        }
    };
    if let Ok(text) = str::from_utf8(&bytes) {
        fitting::decisions_on_text(text, |features, changes| {
            show(features, format!("{:?}", changes.first()))
        });
    } else if let Some((features, encoding, _)) = fitting::decision_on_bytes(&bytes, None) {
        show(&features, encoding.to_string());
    }
    Ok(())
}

fn report(question: Question, scored: &[(&Example, f32)], is_verbose: bool) {
    println!(
        "\n{}: right and wrong hypotheses that are called sure, probable, or neither",
        question.name()
    );
    let mut rows: BTreeMap<String, [[usize; 3]; 2]> = BTreeMap::new();
    let mut shown: BTreeMap<(String, bool), usize> = BTreeMap::new();
    for &(example, chance) in scored {
        let answer = question.answer(chance);
        let mut names = vec![example.kind.to_owned()];
        if example.kind.starts_with("real") && (answer == Answer::Sure) != example.is_right {
            names.push(format!(
                "{}, the misses in {}",
                example.kind, example.package
            ));
        }
        for name in names {
            rows.entry(name).or_default()[usize::from(!example.is_right)][2 - answer as usize] += 1;
        }
        if is_verbose && (answer == Answer::Sure) != example.is_right {
            let count = shown
                .entry((example.kind.into(), example.is_right))
                .or_default();
            *count += 1;
            if *count <= 12 || example.kind.starts_with("real") && !example.is_right {
                println!(
                    "  {} {chance:.2} {}: {}",
                    example.is_right, example.kind, example.note
                );
            }
        }
    }
    for (name, [right, wrong]) in rows {
        println!("{name:60} right {right:6?}  wrong {wrong:6?}");
    }
    let confident = || scored.iter().filter(|(_, chance)| *chance >= 0.99);
    let right = confident().filter(|(example, _)| example.is_right).count();
    println!(
        "of {} called 99% sure, {:.2}% are right",
        confident().count(),
        100.0 * right as f64 / confident().count() as f64
    );
}
