//! `fix --log`: one line of JSON for each change.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use serde::Serialize;

use super::Arguments;
use crate::cli::console::Console;
use crate::cli::inert::write_json;
use crate::cli::origin::{Origin, name_of};
use crate::format::Field;
use crate::layout::{Line, Tone};
use crate::rewrite::Change;
use crate::rewrite::output::{Destination, backed_up_by, is_same_file};
use crate::unicode::escape::hex;

pub struct Log {
    path: PathBuf,
    destination: Destination,
    /// The changes to the current source, which count only once its output is in place.
    pending: BufWriter<File>,
}

#[derive(Serialize)]
struct Record<'a> {
    path: &'a str,
    offset: u64,
    length: usize,
    line: u64,
    record: Option<u64>,
    field_name: Option<String>,
    code: &'static str,
    before: String,
    after: String,
    /// The exact bytes, where those are not UTF-8.
    #[serde(skip_serializing_if = "Option::is_none")]
    before_bytes: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    after_bytes: Option<String>,
}

impl Log {
    pub fn create(path: &Path, origins: &[Origin], arguments: &Arguments) -> Result<Self> {
        let inputs = origins.iter().filter_map(Origin::file);
        let outputs = [&arguments.output, &arguments.rejects]
            .into_iter()
            .filter_map(|path| path.as_deref());
        let may_be_a_backup = arguments.in_place && backed_up_by(path).is_some();
        if path.as_os_str() == "-"
            || may_be_a_backup
            || inputs.chain(outputs).any(|other| is_same_file(other, path))
        {
            bail!("--log must be a file of its own");
        }
        // It holds parts of its inputs, so it is no more open to others than any of those.
        let destination = match origins {
            [only] if !only.path().is_some_and(Path::is_dir) => {
                Destination::open(path, only.file())
            }
            _ => Destination::private(path),
        };
        let destination = destination.with_context(|| name_of(path))?;
        Ok(Self {
            path: path.into(),
            destination,
            pending: BufWriter::new(tempfile::tempfile()?),
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn add(&mut self, path: &str, change: &Change) -> io::Result<()> {
        let text = |bytes: &[u8]| {
            let spell = |chunk: std::str::Utf8Chunk| {
                format!("{}{}", chunk.valid(), chunk.invalid().escape_ascii())
            };
            bytes.utf8_chunks().map(spell).collect()
        };
        let exact = |bytes: &[u8]| str::from_utf8(bytes).is_err().then(|| hex(bytes));
        let record = Record {
            path,
            offset: change.offset,
            length: change.before.len(),
            line: change.line,
            record: change.field.as_ref().and_then(Field::record),
            field_name: change.field.as_ref().map(Field::name),
            code: change.code.name(),
            before: text(change.before),
            after: text(change.after),
            before_bytes: exact(change.before),
            after_bytes: exact(change.after),
        };
        write_json(&mut self.pending, &record)?;
        self.pending.write_all(b"\n")
    }

    pub fn end_source(&mut self, is_written: bool) -> io::Result<()> {
        let length = self.pending.stream_position()?;
        self.pending.rewind()?;
        if is_written {
            io::copy(
                &mut self.pending.get_ref().take(length),
                &mut self.destination.writer,
            )?;
        }
        self.pending.rewind()
    }

    /// An earlier log may be the only record of its changes, so it is kept as a backup.
    pub fn finish(self, console: &mut Console) -> Result<()> {
        let name = name_of(&self.path);
        let earlier = self
            .destination
            .finish()
            .and_then(|file| file.commit_only_copy())
            .context(name.clone())?;
        if let Some(earlier) = earlier {
            console.tell(&Line::new(
                format!("what {name} held is now {}", name_of(&earlier)),
                Tone::Plain,
            ));
        }
        Ok(())
    }
}
