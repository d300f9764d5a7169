//! `learn`: the lessons, the drill and the playground, and sheets of homework.

use std::ffi::OsString;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};

use super::Status;
use super::console::Console;
use super::origin::name_of;
use crate::layout::figures::count;
use crate::layout::{Line, Tone};
use crate::teach::lessons::Lessons;
use crate::teach::{Progress, sheet};
use crate::tui::{self, Start};

const LONGEST_FILE: u64 = 4 << 20;

/// Learn UTF-8: short lessons on live bytes, a drill, a playground, and homework
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mojiscope learn 4.2
  mojiscope learn drill
  mojiscope learn week-3.toml
  mojiscope learn --sheet 12 --seed 7 > homework.md
  mojiscope learn --sheet 12 --seed 7 --answers > key.md")]
pub struct Arguments {
    /// A lesson (4), a step (4.2), `drill`, `playground`, or a file of your own lessons; with none, the menu
    #[arg(value_name = "WHAT", conflicts_with_all = ["sheet", "reset"])]
    what: Option<OsString>,

    /// After a file, the lesson or the step to open in it
    #[arg(value_name = "N")]
    within: Option<String>,

    /// Print this many exercises as Markdown
    #[arg(long, value_name = "COUNT", value_parser = clap::value_parser!(u32).range(1..=i64::from(sheet::MOST_EXERCISES)))]
    sheet: Option<u32>,

    /// Which sheet to print; the same seed gives the same sheet
    #[arg(long, value_name = "N", default_value = "1", requires = "sheet")]
    seed: u64,

    /// Print the sheet's worked key instead
    #[arg(long, requires = "sheet")]
    answers: bool,

    /// Start afresh, and keep the old progress beside its file
    #[arg(long, conflicts_with = "sheet")]
    reset: bool,
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    if let Some(length) = arguments.sheet {
        let print = if arguments.answers {
            sheet::key
        } else {
            sheet::exercises
        };
        console.print_all(print(length, arguments.seed).into_iter().map(Line::plain))?;
        return Ok(Status::Fine);
    }
    if arguments.reset {
        return reset(console);
    }
    let is_word = |what: &&str| {
        ["drill", "playground"].contains(what)
            || what
                .bytes()
                .all(|byte| byte.is_ascii_digit() || byte == b'.')
    };
    let word = arguments
        .what
        .as_ref()
        .and_then(|what| what.to_str())
        .filter(is_word);
    let (lessons, word) = match (&arguments.what, word, &arguments.within) {
        (Some(path), None, within) => (read_lessons(Path::new(path))?, within.as_deref()),
        (_, _, Some(within)) => {
            bail!("`{within}` can only follow a file of lessons; a step is written as 4.2")
        }
        _ => (Lessons::built_in(), word),
    };
    let start = match word {
        None | Some("playground") => Start::Menu,
        Some("drill") => Start::Drill,
        Some(number) => numbered(number, &lessons)?,
    };
    if !console.has_screen() {
        let titles = lessons
            .all
            .iter()
            .zip(1..)
            .map(|(lesson, number)| Line::plain(format!("{number:2}  {}", lesson.title)));
        console.print_all(titles)?;
        console.tell(&Line::new(
            "The lessons are interactive: run `mojiscope learn` in a terminal.",
            Tone::Faint,
        ));
    } else if word == Some("playground") {
        tui::play(console.has_colour)?;
    } else {
        tui::learn(
            lessons,
            Progress::in_usual_place(),
            start,
            console.has_colour,
        )?;
    }
    Ok(Status::Fine)
}

/// `4` or `4.2`.
fn numbered(number: &str, lessons: &Lessons) -> Result<Start> {
    let index = |digits: &str, length: usize| {
        digits
            .parse::<usize>()
            .ok()?
            .checked_sub(1)
            .filter(|&index| index < length)
    };
    let (first, second) = number
        .split_once('.')
        .map_or((number, None), |(lesson, step)| (lesson, Some(step)));
    let total = lessons.all.len();
    let lesson = index(first, total)
        .ok_or_else(|| anyhow!("there is no lesson {first}; they go from 1 to {total}"))?;
    let Some(second) = second else {
        return Ok(Start::Lesson(lesson));
    };
    let steps = lessons.all[lesson].steps.len();
    let step = index(second, steps).ok_or_else(|| {
        anyhow!(
            "there is no step {number}; lesson {first} has {}",
            count(steps as u64, "step")
        )
    })?;
    Ok(Start::Step(lesson, step))
}

fn read_lessons(path: &Path) -> Result<Lessons> {
    let name = name_of(path);
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(LONGEST_FILE + 1).read_to_end(&mut bytes))
        .with_context(|| name.clone())?;
    if bytes.len() as u64 > LONGEST_FILE {
        bail!("{name}: a file of lessons has at most 4 MiB");
    }
    let source = str::from_utf8(&bytes).map_err(|error| {
        let line = 1 + bytecount::count(&bytes[..error.valid_up_to()], b'\n');
        anyhow!("{name}:{line}: this is not UTF-8, which TOML must be; `mojiscope fix` converts it")
    })?;
    let own_name = path.file_name().unwrap_or_default().to_string_lossy();
    Lessons::parse(source, &own_name).map_err(|mistake| anyhow!("{name}:{mistake}"))
}

fn reset(console: &mut Console) -> Result<Status> {
    let path = Progress::usual_path()?;
    let told = match Progress::reset(&path).with_context(|| name_of(&path))? {
        Some(aside) => format!(
            "Progress starts afresh. The old one is kept as {}.",
            name_of(&aside)
        ),
        None => "There is no progress to reset.".into(),
    };
    console.tell(&Line::plain(told));
    Ok(Status::Fine)
}
