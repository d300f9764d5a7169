//! The tables of an SQLite database, which is opened read-only. Text is read as bytes.

use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;

use rusqlite::types::ValueRef;
use rusqlite::{Connection, OpenFlags};
use tempfile::TempPath;

use super::csv::{Rows, push_hex, table};
use super::limits::Allowance;
use super::{Entries, Entry};
use crate::source::{Input, Table};

/// Views and virtual tables hold no data of their own, and could run for ever.
const TABLES: &str = r"SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0 AND name NOT LIKE 'sqlite\_%' ESCAPE '\'";
/// The header's byte that is 2 for a database with a write-ahead log.
const WRITE_VERSION: usize = 18;

struct Database {
    uri: String,
    /// SQLite needs a file, so a database within a container is copied to one.
    _copy: Option<TempPath>,
}

impl Database {
    fn new(mut input: Input<'static>, file: Option<PathBuf>) -> io::Result<Self> {
        let uses_log = input.peek(WRITE_VERSION + 1)?.get(WRITE_VERSION) == Some(&2);
        let mut copy = None;
        let path = match file {
            Some(path) => path.canonicalize()?,
            None => {
                let mut file = tempfile::NamedTempFile::new()?;
                io::copy(&mut input.into_whole_store()?.reader(0), &mut file)?;
                copy.insert(file.into_temp_path()).to_path_buf()
            }
        };
        let mut log = path.clone().into_os_string();
        log.push("-wal");
        // Even a reader would leave a log and its index behind. With no log there, the file is all that there is.
        let mode = if uses_log && !PathBuf::from(log).exists() {
            "immutable=1"
        } else {
            "mode=ro"
        };
        let bytes = path.as_os_str().as_encoded_bytes().iter();
        let escaped: String = bytes
            .map(|&byte| {
                if byte == b'/' {
                    "/".into()
                } else {
                    format!("%{byte:02x}")
                }
            })
            .collect();
        Ok(Self {
            uri: format!("file:{escaped}?{mode}"),
            _copy: copy,
        })
    }

    fn connect(&self) -> rusqlite::Result<Connection> {
        let connection = Connection::open_with_flags(
            &self.uri,
            OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI,
        )?;
        connection.pragma_update(None, "trusted_schema", false)?;
        Ok(connection)
    }
}

fn first_column(
    connection: &Connection,
    query: &str,
    parameters: impl rusqlite::Params,
) -> rusqlite::Result<Vec<Vec<u8>>> {
    let mut statement = connection.prepare(query)?;
    let values = statement.query_map(parameters, |row| Ok(row.get_ref(0)?.as_bytes()?.to_vec()))?;
    values.collect()
}

pub fn entries(
    input: Input<'static>,
    file: Option<PathBuf>,
    allowance: Allowance,
) -> io::Result<Entries> {
    let database = Arc::new(Database::new(input, file)?);
    let names = database
        .connect()
        .and_then(|connection| first_column(&connection, TABLES, []))
        .map_err(io::Error::other)?;
    Ok(Box::new(names.into_iter().map(move |name| {
        let (database, allowance, wanted) =
            (Arc::clone(&database), allowance.clone(), name.clone());
        let open = move || {
            let name = String::from_utf8(wanted.clone()).map_err(|_| {
                io::Error::other("a table whose name is not UTF-8 cannot be queried")
            })?;
            let database = Arc::clone(&database);
            Ok(table(
                "database",
                Table::Headed,
                allowance.clone(),
                move |rows| write_table(&database, &name, rows),
            ))
        };
        Ok(Entry {
            name,
            size: None,
            open: Arc::new(open),
        })
    })))
}

fn write_table(database: &Database, name: &str, rows: &mut Rows) -> io::Result<()> {
    let connection = database.connect().map_err(io::Error::other)?;
    let columns = first_column(
        &connection,
        "SELECT name FROM pragma_table_xinfo(?)",
        [name],
    )
    .map_err(io::Error::other)?;
    for column in &columns {
        rows.text(column);
    }
    rows.end_row()?;
    // An index could give the rows in another order than the table's.
    let query = format!(
        "SELECT * FROM \"{}\" NOT INDEXED",
        name.replace('"', "\"\"")
    );
    let mut statement = connection.prepare(&query).map_err(io::Error::other)?;
    let mut records = statement.raw_query();
    while let Some(record) = records.next().map_err(io::Error::other)? {
        for index in 0..columns.len() {
            match record.get_ref(index).map_err(io::Error::other)? {
                ValueRef::Null => _ = rows.plain(),
                ValueRef::Integer(number) => write!(rows.plain(), "{number}")?,
                ValueRef::Real(number) => write!(rows.plain(), "{number:?}")?,
                ValueRef::Text(bytes) => rows.text(bytes),
                ValueRef::Blob(bytes) => push_hex(bytes, rows.plain()),
            }
        }
        rows.end_row()?;
    }
    Ok(())
}
