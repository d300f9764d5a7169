//! `stats`: counts, and a census of the characters.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::PathBuf;

use anyhow::Result;
use serde_json::json;

use super::Status;
use super::console::Console;
use super::inputs;
use super::options::{Format, InputOptions};
use super::walk::{Walk, WalkOptions};
use crate::engine::Engine;
use crate::layout::{Line, Tone, report};
use crate::scan::{Stats, Turn};
use crate::text::Ending;
use crate::unicode::names;

/// Count bytes, code points, graphemes and lines, with a census of scripts and characters
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mojiscope stats corpus.txt\n  mojiscope stats --text '👩‍🍳' --format json"
)]
pub struct Arguments {
    /// Files or folders; none or `-` reads standard input
    paths: Vec<PathBuf>,
    /// Show this many scripts and characters; JSON has them all
    #[arg(long, value_name = "N", default_value = "10")]
    top: usize,
    /// How to print the counts
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    walking: WalkOptions,
    #[command(flatten)]
    reading: InputOptions,
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    let walk = Walk::new(arguments.walking);
    let origins = walk.expand(arguments.reading.origins(&arguments.paths)?);
    let reading = (&arguments.reading, &arguments.reading.policy());
    let count = |turn: &Turn| Stats::of(&turn.decode(), turn.verdict);
    let start = |engine: Engine<'static>| Ok(engine.start_reading()?.with_work(&count));
    let mut is_first = true;
    inputs::for_each(origins, reading, console, start, |origin, pass, console| {
        let mut stats = Stats::default();
        pass.run(|more| {
            stats.merge(more);
            Ok(ControlFlow::Continue(()))
        })?;
        console.progress.end();
        if arguments.format == Format::Json {
            console.json(&record(origin.name(), &stats))?;
        } else {
            if !std::mem::take(&mut is_first) {
                console.print(&Line::default())?;
            }
            console.print(&Line::new(origin.name(), Tone::Accent))?;
            console.print_all(report::statistics(&stats, arguments.top))?;
        }
        Ok(ControlFlow::Continue(()))
    })
}

fn record(path: String, stats: &Stats) -> serde_json::Value {
    let census = stats.census();
    let character = |&(c, count): &(char, u64)| json!({"code_point": u32::from(c), "name": names::name(c), "count": count});
    let ending = |ending: Ending| {
        (
            ending.to_string().to_lowercase().replace(' ', ""),
            stats.endings.count(ending),
        )
    };
    json!({
        "path": path,
        "bytes": stats.bytes,
        "code_points": census.code_points,
        "utf16_units": census.utf16_units,
        "graphemes": census.graphemes,
        "lines": census.lines,
        "malformed": stats.malformed,
        "other_encodings": stats.foreign,
        "line_endings": BTreeMap::from(Ending::ALL.map(ending)),
        "lengths": (1..).zip(census.lengths).collect::<BTreeMap<u8, u64>>(),
        "scripts": census.scripts.into_iter().collect::<BTreeMap<_, _>>(),
        "characters": census.characters.iter().map(character).collect::<Vec<_>>(),
    })
}
