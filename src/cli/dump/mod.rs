//! `dump`: the inspector's hex and sequence views, printed.

mod hex;
mod rows;
mod slices;

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, bail};
use slices::Slices;

use super::Status;
use super::console::Console;
use super::options::{Format, InputOptions};
use super::origin::Origin;
use crate::layout::hex::offset_digits;
use crate::scan::{self, BLOCK, parse_size};

/// Print hex beside glyphs, or one sequence a row
#[derive(clap::Args, Default)]
#[command(
    after_help = "Examples:\n  mojiscope dump export.csv -s 0x1000 -n 256\n  mojiscope dump --chars --hex 'e2 82 41'"
)]
pub struct Arguments {
    /// The file to print; none or `-` reads standard input
    pub path: Option<PathBuf>,
    /// Print one row for each sequence: offset, bytes, bits, code point, glyph, and name or malformation
    #[arg(long)]
    pub chars: bool,
    /// Start at this offset
    #[arg(short, long, value_name = "OFFSET", default_value = "0", value_parser = parse_size)]
    pub skip: u64,
    /// Print this many bytes
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_size)]
    pub length: Option<u64>,
    /// How to print; JSON always has one object for each sequence
    #[arg(long, default_value = "text")]
    pub format: Format,
    #[command(flatten)]
    pub reading: InputOptions,
}

#[derive(Clone, Copy)]
struct Style {
    format: Format,
    has_colour: bool,
    offset_digits: usize,
}

/// What each thread remembers of the sequences that it has laid out.
#[derive(Default)]
struct Caches {
    cells: Option<hex::Cache>,
    rows: rows::Cache,
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    let origin = arguments.reading.origin(arguments.path.as_ref())?;
    super::destination::check_standard_output(&origin)?;
    let engine = origin.engine(&arguments.reading, arguments.reading.policy())?;
    let mut scan = engine.start_reading().with_context(|| origin.name())?;
    let past_the_end = |size: u64| {
        format!(
            "{}: offset {} is past the end, which is at {size}",
            origin.name(),
            arguments.skip
        )
    };
    if let Some(size) = scan.size.filter(|&size| arguments.skip > size) {
        bail!(past_the_end(size));
    }
    scan.first_block = (arguments.skip / BLOCK as u64).saturating_sub(1);
    let style = Style {
        format: arguments.format,
        has_colour: console.has_colour,
        offset_digits: offset_digits(scan.size.unwrap_or(0)),
    };
    let by_sequence = arguments.chars || arguments.format == Format::Json;
    let threads = if scan.verdict.head().end() < 1 << 14 {
        1
    } else {
        scan.threads()
    };
    let range = arguments.skip
        ..arguments
            .skip
            .saturating_add(arguments.length.unwrap_or(u64::MAX));
    let slices = Mutex::new(Slices::new(
        scan,
        range,
        if by_sequence { 4 << 10 } else { 32 << 10 },
    ));
    let buffers = Mutex::new(Vec::<Vec<u8>>::new());
    let next = |caches: &mut Caches| {
        let (turn, slice) = slices
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .next()?;
        let mut out = buffers
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .pop()
            .unwrap_or_default();
        let printed = slice.map(|slice| match by_sequence {
            true => rows::print(&slice, style, &mut caches.rows, &mut out),
            false => hex::print(
                &slice,
                style,
                caches.cells.get_or_insert_with(hex::Cache::new),
                &mut out,
            ),
        });
        Some((turn, printed.map(|length| (out, length))))
    };
    let sink = |printed: io::Result<(Vec<u8>, usize)>| {
        let (out, length) = printed?;
        console.out.write_all(&out[..length])?;
        buffers
            .lock()
            .unwrap_or_else(PoisonError::into_inner)
            .push(out);
        Ok(ControlFlow::Continue(()))
    };
    scan::in_order(threads, || 2 * threads, next, sink).with_context(|| Origin::name(&origin))?;
    match slices
        .into_inner()
        .unwrap_or_else(PoisonError::into_inner)
        .size()
    {
        Some(size) if arguments.skip > size => bail!(past_the_end(size)),
        _ => Ok(Status::Fine),
    }
}

/// `offset` in hex, with at least `digits` digits, as the end of an array.
#[inline]
fn offset_in_hex(offset: u64, digits: usize) -> ([u8; 16], usize) {
    let text = offset.to_be_bytes().map(crate::unicode::escape::hex_digits);
    (
        *text.as_flattened().first_chunk().unwrap_or(&[0; 16]),
        (offset.leading_zeros() as usize / 4).min(16 - digits),
    )
}
