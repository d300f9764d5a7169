//! A Parquet file as a table, through the column reader, which gives a string's bytes even if they are not UTF-8.
//!
//! Each leaf of the schema is a column, named by its path. One within a list has a JSON array in each cell.

mod values;

use std::io::{self, BufReader};

use bytes::Bytes;
use parquet::basic::{ConvertedType, Repetition};
use parquet::file::reader::{ChunkReader, FileReader, Length, SerializedFileReader};
use parquet::schema::types::Type;
use values::Values;

use super::csv::{self, Rows};
use super::limits::Allowance;
use crate::source::{Input, Store, StoreReader, Table};

/// The records that are read from each column at a time.
const BATCH: usize = 512;

struct File(Store);

impl Length for File {
    fn len(&self) -> u64 {
        self.0.size()
    }
}

impl ChunkReader for File {
    type T = BufReader<StoreReader>;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        Ok(BufReader::new(self.0.reader(start)))
    }

    fn get_bytes(&self, start: u64, length: usize) -> parquet::errors::Result<Bytes> {
        if start.saturating_add(length as u64) > self.len() {
            return Err(io::Error::other("a page lies past its end").into());
        }
        Ok(self.0.read(start, length)?.into())
    }
}

#[derive(Clone, Default)]
struct Leaf {
    name: String,
    /// The definition level of a value that is not null.
    defined: i16,
    /// For each list around it, the outermost first, the definition level from which that has an element.
    lists: Vec<i16>,
}

/// Adds the leaves under `node`. `is_named` is false for the levels that only wrap a list's elements.
fn find_leaves(node: &Type, mut leaf: Leaf, is_named: bool, leaves: &mut Vec<Leaf>) {
    let info = node.get_basic_info();
    if is_named {
        leaf.name += if leaf.name.is_empty() { "" } else { "." };
        leaf.name += node.name();
    }
    let is_repeated = info.repetition() == Repetition::REPEATED;
    leaf.defined += i16::from(info.repetition() != Repetition::REQUIRED);
    leaf.lists.extend(is_repeated.then_some(leaf.defined));
    if node.is_primitive() {
        return leaves.push(leaf);
    }
    let is_collection = matches!(
        info.converted_type(),
        ConvertedType::LIST | ConvertedType::MAP
    );
    let wraps_element = !is_named && is_repeated && node.get_fields().len() == 1;
    for field in node.get_fields() {
        find_leaves(
            field,
            leaf.clone(),
            !is_collection && !wraps_element,
            leaves,
        );
    }
}

pub fn table(store: Store, allowance: Allowance) -> io::Result<Input<'static>> {
    let file = SerializedFileReader::new(File(store))?;
    let mut leaves = Vec::new();
    for field in file.metadata().file_metadata().schema().get_fields() {
        find_leaves(field, Leaf::default(), true, &mut leaves);
    }
    Ok(csv::table(
        "Parquet file",
        Table::Headed,
        allowance,
        move |rows| {
            for leaf in &leaves {
                rows.text(leaf.name.as_bytes());
            }
            rows.end_row()?;
            (0..file.num_row_groups())
                .try_for_each(|number| write_group(&file, number, &leaves, rows))
        },
    ))
}

fn write_group(
    file: &impl FileReader,
    number: usize,
    leaves: &[Leaf],
    rows: &mut Rows,
) -> io::Result<()> {
    let group = file.get_row_group(number)?;
    let mut columns = Vec::new();
    for (index, leaf) in leaves.iter().enumerate() {
        let values = values::of(
            group.get_column_reader(index)?,
            group.metadata().column(index).column_descr(),
        );
        columns.push(Column {
            leaf,
            values,
            levels: Levels::default(),
            next_level: 0,
            next_value: 0,
            cell: Vec::new(),
        });
    }
    loop {
        let counts = columns
            .iter_mut()
            .map(Column::read)
            .collect::<io::Result<Vec<usize>>>()?;
        let count = counts.first().copied().unwrap_or(0);
        if counts.iter().any(|&other| other != count) {
            return Err(io::Error::other("its columns are not of one length"));
        }
        if count == 0 {
            return Ok(());
        }
        for _ in 0..count {
            for column in &mut columns {
                column.write_cell(rows);
            }
            rows.end_row()?;
        }
    }
}

#[derive(Default)]
struct Levels {
    definition: Vec<i16>,
    repetition: Vec<i16>,
}

struct Column<'a> {
    leaf: &'a Leaf,
    values: Box<dyn Values>,
    levels: Levels,
    next_level: usize,
    next_value: usize,
    cell: Vec<u8>,
}

impl Column<'_> {
    fn read(&mut self) -> io::Result<usize> {
        self.levels.definition.clear();
        self.levels.repetition.clear();
        self.next_level = 0;
        self.next_value = 0;
        self.values.read(BATCH, &mut self.levels)
    }

    #[inline]
    fn write_cell(&mut self, rows: &mut Rows) {
        if !self.leaf.lists.is_empty() {
            return self.write_list(rows);
        }
        let is_null =
            self.leaf.defined > 0 && self.levels.definition[self.next_level] < self.leaf.defined;
        self.next_level += 1;
        if is_null {
            rows.plain();
            return;
        }
        match self.values.text(self.next_value) {
            Some(text) => rows.text(text),
            None => self.values.spell(self.next_value, rows.plain()),
        }
        self.next_value += 1;
    }

    /// The repetition level says which list a value goes on in, and the definition level how many it then opens.
    fn write_list(&mut self, rows: &mut Rows) {
        let Leaf { lists, defined, .. } = self.leaf;
        let mut cell = std::mem::take(&mut self.cell);
        cell.clear();
        let mut depth = 0;
        loop {
            let definition = self.levels.definition[self.next_level];
            while lists.get(depth).is_some_and(|&level| definition >= level) {
                cell.push(b'[');
                depth += 1;
            }
            if definition == *defined {
                self.push_element(&mut cell);
            } else if lists.get(depth) == Some(&(definition + 1)) {
                cell.extend_from_slice(b"[]");
            } else if depth > 0 {
                cell.extend_from_slice(b"null");
            }
            self.next_level += 1;
            let goes_on_at = self
                .levels
                .repetition
                .get(self.next_level)
                .map_or(0, |&level| level as usize);
            while depth > goes_on_at {
                cell.push(b']');
                depth -= 1;
            }
            if goes_on_at == 0 {
                break;
            }
            cell.push(b',');
        }
        if cell.is_empty() {
            rows.plain();
        } else {
            rows.text(&cell);
        }
        self.cell = cell;
    }

    fn push_element(&mut self, cell: &mut Vec<u8>) {
        let index = self.next_value;
        self.next_value += 1;
        if self.values.is_number() {
            return self.values.spell(index, cell);
        }
        cell.push(b'"');
        match self.values.text(index) {
            None => self.values.spell(index, cell),
            // Any other byte stays raw, so that the rules see it.
            Some(text) => text.iter().for_each(|&byte| match byte {
                b'"' | b'\\' => cell.extend([b'\\', byte]),
                b'\n' => cell.extend(br"\n"),
                b'\r' => cell.extend(br"\r"),
                b'\t' => cell.extend(br"\t"),
                _ => cell.push(byte),
            }),
        }
        cell.push(b'"');
    }
}
