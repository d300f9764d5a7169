//! `find`: search in whichever encoding and normalization form each region has.

use std::io;
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::Status;
use super::console::Console;
use super::inputs;
use super::options::{Format, InputOptions};
use super::walk::{Walk, WalkOptions};
use crate::decode::Encoding;
use crate::diagnose::{Cause, Decoded};
use crate::engine::Engine;
use crate::layout::{Line, Tone, excerpt};
use crate::scan::search::{Hit, Query};
use crate::scan::{Excerpt, Extent, Pass, Placer, Position, Turn};

/// Search for text, code points or bytes, in any encoding and normalization form
#[derive(clap::Args)]
#[command(after_help = "Examples:
  mojiscope find café menu.txt       Composed or decomposed, UTF-8 or not
  mojiscope find U+200B src/         Also \\N{ZERO WIDTH SPACE} or \\p{Cf}
  mojiscope find '0xe9 0x20' a.csv   The bytes that an error message names
  mojiscope find 'hex:c3 83' -c dump.sql")]
pub struct Arguments {
    /// Text, `U+200B`, `\N{NAME}`, `\p{Cf}` or `hex:c3 a9`
    query: Query,
    /// Files or folders; none or `-` reads standard input
    paths: Vec<PathBuf>,
    /// Print only the number of matching lines
    #[arg(short, long)]
    count: bool,
    /// How to print matches
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    walking: WalkOptions,
    #[command(flatten)]
    reading: InputOptions,
}

#[derive(Serialize)]
struct Record<'a> {
    path: &'a str,
    offset: u64,
    length: u64,
    line: u64,
    column: u64,
    encoding: Encoding,
}

struct Searched {
    decoded: Decoded,
    extent: Extent,
    matches: Vec<Range<usize>>,
}

/// Counts matching lines, of which the first and last in a block may be shared with its neighbours.
#[derive(Default)]
struct Lines {
    count: u64,
    last: u64,
}

impl Lines {
    fn add(&mut self, first: u64, last: u64, count: usize) {
        self.count += count as u64 - u64::from(first == self.last);
        self.last = last;
    }
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    let walk = Walk::new(arguments.walking);
    let policy = arguments.reading.policy();
    let origins = walk.expand(arguments.reading.origins(&arguments.paths)?);
    let is_several = origins.size_hint().1 != Some(1);
    let work = |turn: &Turn| {
        let verdict = turn.verdict;
        let decoded = turn.decode();
        let matches = arguments
            .query
            .matches(&decoded, arguments.count.then(|| verdict.line_end()));
        Searched {
            extent: Extent::of(&decoded, verdict),
            matches,
            decoded,
        }
    };
    let mut total = 0;
    let status = inputs::for_each(
        origins,
        (&arguments.reading, &policy),
        console,
        |engine: Engine<'static>| Ok(engine.start_reading()?.with_work(&work)),
        |origin, pass, console| {
            if origin.is_walked() && matches!(pass.scan.verdict.obstacle, Some(Cause::Binary(_))) {
                return Ok(ControlFlow::Continue(()));
            }
            let name = origin.name();
            let count = search(&name, pass, &arguments, console)?;
            total += count;
            match arguments.format {
                _ if !arguments.count => {}
                Format::Json => console.json(&serde_json::json!({"path": name, "count": count}))?,
                Format::Text => {
                    console.print(&Line::plain(if is_several || origin.is_walked() {
                        format!("{name}:{count}")
                    } else {
                        count.to_string()
                    }))?
                }
            }
            Ok(ControlFlow::Continue(()))
        },
    )?;
    Ok(status.max(Status::negative_if(total == 0)))
}

/// Lists the hits unless they are only to be counted, and gives the number of lines that have one.
fn search(
    name: &str,
    pass: Pass<Searched>,
    arguments: &Arguments,
    console: &mut Console,
) -> io::Result<u64> {
    let verdict = Arc::clone(&pass.scan.verdict);
    let query = &arguments.query;
    let mut position = Position::default();
    let mut lines = Lines::default();
    let mut previous = None::<(Decoded, Position)>;
    let list = |hit: &Hit,
                decoded: &Decoded,
                placer: &mut Placer,
                lines: &mut Lines,
                console: &mut Console| {
        let place = placer.place(hit.text.start);
        lines.add(place.line, place.line, 1);
        let offset = hit.offsets.start;
        let encoding = decoded.region_at(hit.text.start).encoding;
        let record = Record {
            path: name,
            offset,
            length: hit.offsets.end - offset,
            line: place.line,
            column: place.column,
            encoding,
        };
        if arguments.count {
            Ok(())
        } else {
            print(&record, decoded, hit, arguments.format, console)
        }
    };
    pass.run(
        |Searched {
             decoded,
             extent,
             matches,
         }| {
            if let Some((before, start)) = previous.take()
                && let Some(hit) = query.across(&before, &decoded)
            {
                list(
                    &hit,
                    &before,
                    &mut Placer::new(&before, &verdict, start),
                    &mut lines,
                    console,
                )?;
            }
            let start = position;
            position.advance(extent);
            if let (true, Some(first), Some(last)) = (
                arguments.count && query.gives_one_match_a_line(&decoded),
                matches.first(),
                matches.last(),
            ) {
                // Only a match on the block's first or last line needs its line's number.
                let has_no_end = |text: &[u8]| memchr::memchr(verdict.line_end(), text).is_none();
                let first = if has_no_end(&decoded.text()[..first.start]) {
                    start.place().line
                } else {
                    u64::MAX
                };
                lines.add(
                    first,
                    if has_no_end(&decoded.text()[last.start..]) {
                        position.place().line
                    } else {
                        0
                    },
                    matches.len(),
                );
            } else {
                let mut placer = Placer::new(&decoded, &verdict, start);
                query
                    .hits(&decoded, matches)
                    .try_for_each(|hit| list(&hit, &decoded, &mut placer, &mut lines, console))?;
            }
            previous = Some((decoded, start));
            Ok(ControlFlow::Continue(()))
        },
    )?;
    Ok(lines.count)
}

fn print(
    record: &Record,
    decoded: &Decoded,
    hit: &Hit,
    format: Format,
    console: &mut Console,
) -> io::Result<()> {
    if format == Format::Json {
        return console.json(record);
    }
    let place = Line::new(
        format!("{}:{}:{}: ", record.path, record.line, record.column),
        Tone::Strong,
    );
    let context = Excerpt::around(decoded, &hit.text);
    let room = console.width().saturating_sub(place.width()).max(40);
    console.print(&place.then(excerpt::marked(&context.text, &context.marked, Tone::Error, room).0))
}
