//! How often `fix` gives the right text, on made damage and on real files from public packages.
//!
//! `cargo bench --bench accuracy -- [--quick] [--peer] [-v] [made] [real]`. The packages are fetched once, with
//! `apt-get`, `npm` and `pip`. `--quick` takes a part of the work, and fails if a figure is past its limit in
//! `limits.tsv`.

mod catalogs;
mod codec;
mod labels;
mod languages;
mod made;
mod packages;
mod real;
mod tool;

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use clap::Parser;
use packages::Package;
use tool::Tool;

/// The package whose translations are the text for made damage. The model is not trained on them.
const TEXT_PACKAGE: &str = "django";
const QUICK_SAMPLES: usize = 12;
const FULL_SAMPLES: usize = 100;

#[derive(Parser)]
struct Arguments {
    /// The parts to run [default: both]
    parts: Vec<Part>,
    /// Run the part that CI runs, and hold it against limits.tsv
    #[arg(long, conflicts_with_all = ["peer", "parts"])]
    quick: bool,
    /// Score chardet followed by ftfy instead (pip install chardet ftfy)
    #[arg(long)]
    peer: bool,
    /// Score this build of mojiscope
    #[arg(long, default_value = env!("CARGO_BIN_EXE_mojiscope"))]
    binary: PathBuf,
    /// Where the packages are kept
    #[arg(long, default_value = concat!(env!("CARGO_TARGET_TMPDIR"), "/packages"))]
    packages: PathBuf,
    /// List each miss
    #[arg(short, long)]
    verbose: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
enum Part {
    Made,
    Real,
}

/// For each row of the report, how often each outcome came about.
#[derive(Default)]
struct Tally {
    rows: BTreeMap<&'static str, BTreeMap<&'static str, usize>>,
    lists_misses: bool,
}

impl Tally {
    fn add(&mut self, row: &'static str, outcome: &'static str, about: impl FnOnce() -> String) {
        *self
            .rows
            .entry(row)
            .or_default()
            .entry(outcome)
            .or_default() += 1;
        if self.lists_misses && outcome != "right" {
            println!("{row}, {outcome}: {}", about());
        }
    }

    fn print(&self) {
        println!("| Input | Count | Outcomes |\n| --- | --- | --- |");
        for (row, outcomes) in &self.rows {
            let total: usize = outcomes.values().sum();
            let share = |(outcome, &count): (&&str, &usize)| {
                let percent = 100.0 * count as f64 / total as f64;
                format!("{outcome} {count} ({percent:.2}%)")
            };
            let shares: Vec<String> = outcomes.iter().map(share).collect();
            println!("| {row} | {total} | {} |", shares.join(", "));
        }
    }

    fn hold_against(&self, limits: &str) -> Result<()> {
        let mut regressions = Vec::new();
        for line in limits.lines().skip(1) {
            let [row, outcome, relation, limit] = line.split('\t').collect::<Vec<_>>()[..] else {
                bail!("limits.tsv: `{line}` does not have four fields");
            };
            let outcomes = self.rows.get(row).context(format!("no row `{row}`"))?;
            let count = outcomes.get(outcome).copied().unwrap_or(0);
            let holds = match relation {
                "at least" => count >= limit.parse()?,
                "at most" => count <= limit.parse()?,
                _ => bail!("limits.tsv: `{relation}` is no relation"),
            };
            if !holds {
                regressions.push(format!("{row}: {count} {outcome}, not {relation} {limit}"));
            }
        }
        ensure!(regressions.is_empty(), "{}", regressions.join("\n"));
        Ok(())
    }
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let runs = |part| arguments.parts.is_empty() || arguments.parts.contains(&part);
    let tool = if arguments.peer {
        Tool::Peer
    } else {
        Tool::Mojiscope(arguments.binary.clone())
    };
    let mut tally = Tally {
        lists_misses: arguments.verbose,
        ..Tally::default()
    };
    if runs(Part::Made) {
        let package = Package::all().find(|package| package.name == TEXT_PACKAGE);
        let folder = package.context("no text")?.fetch(&arguments.packages)?;
        let samples = if arguments.quick {
            QUICK_SAMPLES
        } else {
            FULL_SAMPLES
        };
        made::score(&tool, &catalogs::read(&folder)?, samples, &mut tally)?;
    }
    if runs(Part::Real) {
        let wanted = Package::all().filter(|package| package.is_quick || !arguments.quick);
        let folders = wanted.map(|package| package.fetch(&arguments.packages));
        real::score(&tool, &folders.collect::<Result<Vec<_>>>()?, &mut tally)?;
    }
    tally.print();
    if arguments.quick {
        tally.hold_against(include_str!("limits.tsv"))?;
    }
    Ok(())
}
