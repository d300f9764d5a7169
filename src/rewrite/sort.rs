//! Parts the sound records of the output from those that still have an error.

use std::io::{self, Seek, Write};

use crate::diagnose::{Decoded, Verdict};
use crate::edit::ChangeSet;

/// A record longer than this waits in a temporary file until it is known to be sound.
const RECORD_IN_MEMORY: usize = 4 << 20;

/// A record of a block's output, or the part of one that is in the block.
pub struct Record {
    /// The index in the output at which it ends.
    end: usize,
    is_complete: bool,
    is_damaged: bool,
    role: Role,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// It comes before a table's header.
    Title,
    Header,
    Data,
}

/// The records of `output`, whose text has `errors` at these places.
pub fn records(output: &Decoded, errors: &[usize], verdict: &Verdict) -> Vec<Record> {
    let text = output.text();
    let walker = output.walk(text, verdict);
    let header = verdict.structure().header_record();
    let mut cursor = output.cursor();
    let mut errors = errors.iter().peekable();
    let mut ends = walker.record_ends();
    let complete = ends.len();
    if ends.last() != Some(&text.len()) {
        ends.push(text.len());
    }
    let mut records = Vec::with_capacity(ends.len());
    for (index, end) in ends.into_iter().enumerate() {
        let mut is_damaged = false;
        while errors.next_if(|&&at| at < end).is_some() {
            is_damaged = true;
        }
        let number = walker.first_record() + index as u64;
        records.push(Record {
            end: (cursor.offset(end) - output.block.offset) as usize,
            is_complete: index < complete || output.block.is_last,
            is_damaged,
            role: match header {
                Some(header) if number < header => Role::Title,
                Some(header) if number == header => Role::Header,
                _ => Role::Data,
            },
        });
    }
    records
}

#[derive(Default)]
pub struct Sorter {
    /// A table's header stays with the sound records, whatever is wrong with it, and heads the damaged ones too.
    header: Vec<u8>,
    /// The start of a record that a block left unfinished, and whether that has an error.
    unfinished: Option<tempfile::SpooledTempFile>,
    is_damaged: bool,
    pub rejected: u64,
}

/// For the sound records, and for the damaged ones.
type Outputs<'a> = [&'a mut (dyn Write + Send); 2];

impl Sorter {
    /// Writes the `records` of a block's `output`, which `finally` changes further.
    pub fn sort(
        &mut self,
        output: &[u8],
        finally: &ChangeSet,
        records: &[Record],
        mut outputs: Outputs,
    ) -> io::Result<()> {
        let mut start = 0;
        for record in records {
            let part = std::mem::replace(&mut start, record.end)..record.end;
            let changed =
                (!finally.is_empty()).then(|| finally.apply_to_part(output, part.clone()));
            self.take(
                changed.as_deref().unwrap_or(&output[part]),
                record,
                &mut outputs,
            )?;
        }
        Ok(())
    }

    fn take(
        &mut self,
        bytes: &[u8],
        record: &Record,
        [sound, damaged]: &mut Outputs,
    ) -> io::Result<()> {
        if record.role != Role::Data {
            if record.role == Role::Header {
                self.header.extend_from_slice(bytes);
            }
            return sound.write_all(bytes);
        }
        self.is_damaged |= record.is_damaged;
        if !record.is_complete {
            let held = self
                .unfinished
                .get_or_insert_with(|| tempfile::spooled_tempfile(RECORD_IN_MEMORY));
            return held.write_all(bytes);
        }
        let out = if std::mem::take(&mut self.is_damaged) {
            self.rejected += 1;
            damaged.write_all(&std::mem::take(&mut self.header))?;
            damaged
        } else {
            sound
        };
        if let Some(mut held) = self.unfinished.take() {
            held.rewind()?;
            io::copy(&mut held, out)?;
        }
        out.write_all(bytes)
    }
}
