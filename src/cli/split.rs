//! `split`: cut a file into pieces that each decode alone.

use std::ffi::OsString;
use std::fs;
use std::io;
use std::panic::resume_unwind;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::thread::ScopedJoinHandle;

use anyhow::{Context, Result, bail};
use tempfile::TempPath;

use super::Status;
use super::console::Console;
use super::interruption::Interruption;
use super::options::{Format, InputOptions};
use super::origin::name_of;
use crate::layout::Line;
use crate::layout::figures::count;
use crate::rewrite::output::Output;
use crate::rewrite::split::{Unit, pieces};
use crate::scan::{all_cores, parse_size};

/// Up to this many pieces are kept open, where they need no temporary name and even a kill leaves nothing behind.
const MOST_OPEN: u64 = 200;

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
    let reader = origin.reader(&arguments.reading)?;
    let store = reader.pages.store();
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
    let ranges = plan().collect::<Result<Vec<_>>>()?;
    let total = ranges.len() as u64;
    let digits = total.saturating_sub(1).to_string().len().max(3);
    let name = |number: u64| {
        PathBuf::from(OsString::from_iter([
            prefix.clone(),
            format!("{number:0digits$}").into(),
        ]))
    };
    let shown = |number: u64| name_of(&name(number));
    if let Some(taken) = (0..total).find(|&number| fs::symlink_metadata(name(number)).is_ok()) {
        bail!("{} exists already; nothing was written", shown(taken));
    }
    let interruption = Interruption::watch()?;
    let queue = Mutex::new((0..).zip(ranges));
    let write_pieces = || -> Result<Vec<(u64, Piece)>> {
        let mut written = Vec::new();
        while let Some((number, range)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
            let write = || {
                let mut output = Output::create(&name(number), origin.file())?;
                store.copy(range, &mut output, |_| interruption.check())?;
                if total <= MOST_OPEN {
                    Ok(Piece::Open(output))
                } else {
                    output.close().map(Piece::Closed)
                }
            };
            written.push((number, write().with_context(|| shown(number))?));
        }
        Ok(written)
    };
    let written: Result<Vec<_>> = std::thread::scope(|scope| {
        let workers: Vec<_> = (0..all_cores())
            .map(|_| scope.spawn(write_pieces))
            .collect();
        let join = |worker: ScopedJoinHandle<_>| {
            worker.join().unwrap_or_else(|panic| resume_unwind(panic))
        };
        workers.into_iter().map(join).collect()
    });
    // Some of the pieces are worse than none: they would pass for the whole. So none has its name until all are full.
    let mut named = Vec::new();
    for (number, piece) in written?.into_iter().flatten() {
        if let Err(error) = piece.name(&name(number)) {
            named
                .into_iter()
                .for_each(|path| drop(fs::remove_file(path)));
            return Err(error).context(shown(number));
        }
        named.push(name(number));
    }
    let range = match total {
        0 => String::new(),
        _ => format!(", {} to {}", shown(0), shown(total - 1)),
    };
    console.tell(&Line::plain(format!(
        "wrote {}{range}",
        count(total, "piece")
    )));
    Ok(Status::Fine)
}

/// A piece that is full, and goes away unless it gets its name.
enum Piece {
    Open(Output),
    Closed(Option<TempPath>),
}

impl Piece {
    fn name(self, path: &Path) -> io::Result<()> {
        let draft = match self {
            Self::Open(output) => output.close()?,
            Self::Closed(draft) => draft,
        };
        Ok(draft
            .ok_or(io::ErrorKind::AlreadyExists)?
            .persist_noclobber(path)?)
    }
}
