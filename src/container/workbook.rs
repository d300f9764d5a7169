//! The sheets of xlsx and ods workbooks. A cell's record and column are its row and column in the sheet.

use std::io::{self, Read, Write};
use std::sync::Arc;

use calamine::{Data, DataRef, ExcelDateTime, Ods, Reader, SheetType, Xlsx};
use zip::ZipArchive;

use super::csv::{Rows, table};
use super::limits::Allowance;
use super::zip::Buffered;
use super::{Entries, Entry};
use crate::source::{Store, Table};

#[derive(Clone, Copy)]
pub enum Kind {
    Xlsx,
    Ods,
}

impl Kind {
    pub fn of(archive: &mut ZipArchive<Buffered>) -> Option<Self> {
        if archive.index_for_name("xl/workbook.xml").is_some() {
            return Some(Self::Xlsx);
        }
        let media_type = io::read_to_string(archive.by_name("mimetype").ok()?.take(100)).ok()?;
        (media_type == "application/vnd.oasis.opendocument.spreadsheet").then_some(Self::Ods)
    }
}

pub fn entries(kind: Kind, store: Store, allowance: Allowance) -> io::Result<Entries> {
    let sheets = match kind {
        Kind::Xlsx => Xlsx::new(Buffered::new(&store))
            .map_err(io::Error::other)?
            .sheets_metadata()
            .to_vec(),
        Kind::Ods => Ods::new(Buffered::new(&store))
            .map_err(io::Error::other)?
            .sheets_metadata()
            .to_vec(),
    };
    let sheets = sheets
        .into_iter()
        .filter(|sheet| sheet.typ == SheetType::WorkSheet);
    Ok(Box::new(sheets.map(move |sheet| {
        let (store, allowance, name) = (store.clone(), allowance.clone(), sheet.name.clone());
        let open = move || {
            let (reader, name) = (Buffered::new(&store), name.clone());
            Ok(table(
                "workbook",
                Table::Sheet,
                allowance.clone(),
                move |rows| match kind {
                    Kind::Xlsx => write_xlsx(reader, &name, rows),
                    Kind::Ods => write_ods(reader, &name, rows),
                },
            ))
        };
        Ok(Entry {
            name: sheet.name.into(),
            size: None,
            open: Arc::new(open),
        })
    })))
}

fn write_xlsx(reader: Buffered, name: &str, rows: &mut Rows) -> io::Result<()> {
    let mut workbook = Xlsx::new(reader).map_err(io::Error::other)?;
    // The size that a sheet states is often missing or wrong, so a first pass measures it.
    let mut width = 0;
    let mut cells = workbook
        .worksheet_cells_reader(name)
        .map_err(io::Error::other)?;
    while let Some(cell) = cells.next_cell().map_err(io::Error::other)? {
        if *cell.get_value() != DataRef::Empty {
            width = width.max(cell.get_position().1.saturating_add(1));
        }
    }
    drop(cells);
    let mut grid = Grid {
        rows,
        width,
        row: 0,
        column: 0,
    };
    let mut cells = workbook
        .worksheet_cells_reader(name)
        .map_err(io::Error::other)?;
    while let Some(cell) = cells.next_cell().map_err(io::Error::other)? {
        grid.put(cell.get_position(), &cell.get_value().clone().into())?;
    }
    grid.finish()
}

fn write_ods(reader: Buffered, name: &str, rows: &mut Rows) -> io::Result<()> {
    let range = Ods::new(reader)
        .and_then(|mut workbook| workbook.worksheet_range(name))
        .map_err(io::Error::other)?;
    let (top, left) = range.start().unwrap_or_default();
    let mut grid = Grid {
        rows,
        width: left + range.width() as u32,
        row: 0,
        column: 0,
    };
    for (row, column, value) in range.used_cells() {
        grid.put((top + row as u32, left + column as u32), value)?;
    }
    grid.finish()
}

/// Fills the gaps between the cells that have a value.
struct Grid<'a, 'b> {
    rows: &'a mut Rows<'b>,
    width: u32,
    row: u32,
    column: u32,
}

impl Grid<'_, '_> {
    fn put(&mut self, (row, column): (u32, u32), value: &Data) -> io::Result<()> {
        if *value == Data::Empty {
            return Ok(());
        }
        if (row, column) < (self.row, self.column) {
            return Err(io::Error::other("its cells are out of order"));
        }
        while self.row < row {
            self.end_row()?;
        }
        self.skip_to(column);
        self.column += 1;
        match value {
            Data::String(text) => self.rows.text(text.as_bytes()),
            Data::DateTime(moment) => write_moment(moment, self.rows.plain())?,
            other => self.rows.text(other.to_string().as_bytes()),
        }
        Ok(())
    }

    fn skip_to(&mut self, column: u32) {
        for _ in self.column..column {
            self.rows.plain();
        }
        self.column = column;
    }

    fn end_row(&mut self) -> io::Result<()> {
        self.skip_to(self.width);
        self.row += 1;
        self.column = 0;
        self.rows.end_row()
    }

    fn finish(mut self) -> io::Result<()> {
        if self.column > 0 {
            self.end_row()
        } else {
            Ok(())
        }
    }
}

/// A sheet keeps a date as a count of days, which would mean nothing in CSV.
fn write_moment(moment: &ExcelDateTime, out: &mut Vec<u8>) -> io::Result<()> {
    let days = moment.as_f64();
    if days < 0.0 {
        return write!(out, "{days}");
    }
    let mut milliseconds = (days * 86_400_000.0).round() as u64;
    if !moment.is_duration() && days >= 1.0 {
        let (year, month, day, hour, minute, second, rest) = moment.to_ymd_hms_milli();
        write!(out, "{year:04}-{month:02}-{day:02}")?;
        milliseconds = ((u64::from(hour) * 60 + u64::from(minute)) * 60 + u64::from(second)) * 1000
            + u64::from(rest);
        if milliseconds == 0 {
            return Ok(());
        }
        out.push(b' ');
    }
    let seconds = milliseconds / 1000;
    write!(
        out,
        "{:02}:{:02}:{:02}",
        seconds / 3600,
        seconds / 60 % 60,
        seconds % 60
    )?;
    match milliseconds % 1000 {
        0 => Ok(()),
        rest => write!(out, ".{rest:03}"),
    }
}
