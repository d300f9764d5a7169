//! `split`: cut a file into pieces that each decode alone.

use std::ffi::OsString;
use std::fs::{self, OpenOptions};
use std::panic::resume_unwind;
use std::path::PathBuf;
use std::sync::Mutex;

use anyhow::{Context, Result, bail};

use super::Status;
use super::console::Console;
use super::inputs::Origin;
use super::options::{Format, InputOptions};
use crate::diagnose::Settings;
use crate::layout::Line;
use crate::layout::figures::count;
use crate::rewrite::split::{Unit, pieces};
use crate::scan::{Reader, all_cores, parse_size};

/// How many pieces are open at once, for the cores to fill.
const BATCH: usize = 64;

/// Cut a file into pieces that each decode alone; joined, they are the input
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mojiscope split corpus.txt --size 100MiB --on line\n  mojiscope split huge.log --size 5GiB --plan"
)]
pub struct Arguments {
    /// The file to cut; none or `-` reads standard input
    path: Option<PathBuf>,
    /// The most bytes in a piece, as in 4096, 4k or 5GiB
    #[arg(long, value_name = "N", value_parser = parse_size)]
    size: u64,
    /// What must stay whole
    #[arg(long, value_name = "UNIT", default_value = "char")]
    on: Unit,
    /// What the pieces' names start with [default: FILE.]
    #[arg(long, value_name = "P")]
    prefix: Option<OsString>,
    /// Print each piece's offset and length, and write nothing
    #[arg(long)]
    plan: bool,
    /// How to print the plan
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    reading: InputOptions,
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    let origin = arguments.reading.origin(arguments.path.as_ref())?;
    let default_prefix = || {
        origin.path().map_or("piece.".into(), |path| {
            OsString::from_iter([path.as_os_str(), ".".as_ref()])
        })
    };
    let prefix = arguments.prefix.clone().unwrap_or_else(default_prefix);
    let store = origin
        .open(arguments.reading.raw)?
        .into_whole_store()
        .with_context(|| origin.name())?;
    let reader = Reader::open(
        store.clone(),
        Settings::reading(arguments.reading.assumption()),
    )
    .with_context(|| origin.name())?;
    let plan = || {
        pieces(&reader, arguments.size, arguments.on)
            .map(|piece| piece.with_context(|| origin.name()))
    };
    if arguments.plan {
        for piece in plan() {
            let (offset, length) = piece.map(|piece| (piece.start, piece.end - piece.start))?;
            match arguments.format {
                Format::Json => {
                    console.json(&serde_json::json!({"offset": offset, "length": length}))?
                }
                Format::Text => console.print(&Line::plain(format!("{offset} {length}")))?,
            }
        }
        return Ok(Status::Fine);
    }
    // Planning comes first, so that nothing is written if a unit is too large or a name is taken.
    let total = plan().try_fold(0u64, |total, piece| piece.map(|_| total + 1))?;
    let digits = total.saturating_sub(1).to_string().len().max(3);
    let name = |number: u64| {
        PathBuf::from(OsString::from_iter([
            prefix.clone(),
            format!("{number:0digits$}").into(),
        ]))
    };
    let shown = |number: u64| Origin::Path(name(number)).name();
    if let Some(taken) = (0..total).find(|&number| fs::symlink_metadata(name(number)).is_ok()) {
        bail!("{} exists already; nothing was written", shown(taken));
    }
    let mut options = OpenOptions::new();
    options.write(true).create_new(true);
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(
        &mut options,
        crate::rewrite::mode_for_contents_of(origin.path()),
    );
    let mut made = 0;
    let mut pieces = plan();
    let written = (0..total.div_ceil(BATCH as u64)).try_for_each(|_| {
        let mut batch = Vec::new();
        for piece in pieces.by_ref().take(BATCH) {
            batch.push((
                made,
                piece?,
                options.open(name(made)).with_context(|| shown(made))?,
            ));
            made += 1;
        }
        let next = Mutex::new(batch.into_iter());
        let copy = || {
            std::iter::from_fn(|| next.lock().ok()?.next()).try_for_each(
                |(number, piece, mut file)| {
                    store
                        .copy_to(piece, &mut file)
                        .with_context(|| shown(number))
                },
            )
        };
        std::thread::scope(|scope| {
            let workers: Vec<_> = (0..all_cores().min(BATCH))
                .map(|_| scope.spawn(copy))
                .collect();
            workers
                .into_iter()
                .try_for_each(|worker| worker.join().unwrap_or_else(|panic| resume_unwind(panic)))
        })
    });
    // Some of the pieces are worse than none: they would pass for the whole.
    written.inspect_err(|_| (0..made).for_each(|number| drop(fs::remove_file(name(number)))))?;
    let range = if made > 0 {
        format!(", {} to {}", shown(0), shown(made - 1))
    } else {
        String::new()
    };
    console.tell(&Line::plain(format!(
        "wrote {}{range}",
        count(made, "piece")
    )));
    Ok(Status::Fine)
}
