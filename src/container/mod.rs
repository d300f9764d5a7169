//! Containers are folders: zip and tar archives, workbooks and SQLite databases. A Parquet file is one table.
//!
//! A sheet or a table is read as CSV of its raw bytes, so the layers above need to know nothing of its origin. Each
//! format is a feature of its own, and without it such a file is binary data.
#![cfg_attr(not(feature = "containers"), allow(dead_code, unused))]

mod csv;
mod limits;
#[cfg(feature = "parquet")]
mod parquet;
mod reading;
#[cfg(feature = "sqlite")]
mod sqlite;
#[cfg(feature = "tar")]
mod tar;
#[cfg(feature = "workbook")]
mod workbook;
#[cfg(feature = "zip")]
mod zip;

use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use limits::Allowance;
pub use reading::is_guarded;
use reading::{failure, guarded};

use crate::source::Input;

/// A tar header is the longest of the signatures.
const SIGNATURE: usize = 512;

pub type Opener = Arc<dyn Fn() -> io::Result<Input<'static>> + Send + Sync>;
pub type Members = Box<dyn Iterator<Item = io::Result<Member>> + Send>;

/// A file in an archive, a sheet or a table.
#[derive(Clone)]
pub struct Member {
    /// As its container has it, which may be anything: not UTF-8, absolute, or full of `..`.
    pub name: Vec<u8>,
    pub is_table: bool,
    open: Opener,
    allowance: Allowance,
}

impl std::fmt::Debug for Member {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.name.escape_ascii().fmt(f)
    }
}

/// A member as its format lists it.
struct Entry {
    name: Vec<u8>,
    /// What it unpacks to. A table's is not known, and is watched as it is read.
    size: Option<u64>,
    open: Opener,
}

type Entries = Box<dyn Iterator<Item = io::Result<Entry>> + Send>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    Zip,
    Tar,
    Sqlite,
    Parquet,
    /// Encrypted, with what it is.
    Locked(&'static str),
}

impl Kind {
    fn of(start: &[u8], name: Option<&Path>) -> Option<Self> {
        let is_xlsx = || {
            name.and_then(Path::extension)
                .is_some_and(|extension| extension.eq_ignore_ascii_case("xlsx"))
        };
        match start {
            [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] if cfg!(feature = "zip") => {
                Some(Self::Zip)
            }
            // A page header or the footer follows, and each starts with a field of Thrift's.
            [b'P', b'A', b'R', b'1', 0x15, ..] if cfg!(feature = "parquet") => Some(Self::Parquet),
            [b'P', b'A', b'R', b'E', ..] if start.contains(&0) && cfg!(feature = "parquet") => {
                Some(Self::Locked("Parquet file"))
            }
            // Excel wraps an encrypted workbook in the container of its older formats.
            [0xd0, 0xcf, 0x11, 0xe0, ..] if is_xlsx() && cfg!(feature = "workbook") => {
                Some(Self::Locked("workbook"))
            }
            _ if start.starts_with(b"SQLite format 3\0") && cfg!(feature = "sqlite") => {
                Some(Self::Sqlite)
            }
            _ if matches!(start.get(257..263), Some(b"ustar\0" | b"ustar "))
                && start.contains(&0)
                && cfg!(feature = "tar") =>
            {
                Some(Self::Tar)
            }
            _ => None,
        }
    }
}

pub enum Contents {
    /// Anything that is no container, as it is; or a Parquet file, as CSV.
    Single(Input<'static>),
    Container(Container),
}

pub struct Container {
    kind: Kind,
    input: Input<'static>,
    reopen: Opener,
    /// The regular file whose own bytes it is, if it is one.
    file: Option<PathBuf>,
    allowance: Allowance,
}

impl Member {
    pub fn open_raw(&self) -> io::Result<Input<'static>> {
        Ok(guarded(&*self.open)?.named(&*String::from_utf8_lossy(&self.name)))
    }

    /// Its bytes, unpacked if it is compressed itself.
    pub fn open(&self) -> io::Result<Input<'static>> {
        let input = self.open_raw()?;
        if self.is_table {
            return Ok(input);
        }
        input.unpacked()
    }

    /// What it holds. `input` is this member, opened.
    pub fn contents(&self, input: Input<'static>) -> io::Result<Contents> {
        if self.is_table {
            return Ok(Contents::Single(input));
        }
        let member = self.clone();
        look_into(
            input,
            || Arc::new(move || member.open()),
            None,
            || Ok(self.allowance.deeper()),
        )
    }
}

/// What the regular file at `path` holds. `input` is that file, unpacked.
pub fn contents_of_file(input: Input<'static>, path: &Path) -> io::Result<Contents> {
    let reopen = || -> Opener {
        let path = path.to_owned();
        Arc::new(move || Input::open(&path)?.unpacked())
    };
    let file = input.size().is_some().then_some(path);
    look_into(input, reopen, file, || {
        Ok(Allowance::for_file(path.metadata()?.len()))
    })
}

/// Most files are no container, so all else is made only once one is found.
fn look_into(
    mut input: Input<'static>,
    reopen: impl FnOnce() -> Opener,
    file: Option<&Path>,
    allowance: impl FnOnce() -> io::Result<Allowance>,
) -> io::Result<Contents> {
    let start = input.peek(SIGNATURE)?;
    match Kind::of(&start, input.path.as_deref()) {
        None => Ok(Contents::Single(input)),
        Some(Kind::Locked(what)) => Err(io::Error::other(format!(
            "this {what} is encrypted, so it cannot be read"
        ))),
        #[cfg(feature = "parquet")]
        Some(Kind::Parquet) => {
            let store = input.into_whole_store()?;
            let table = guarded(|| parquet::table(store, allowance()?));
            table
                .map(Contents::Single)
                .map_err(|error| failure("Parquet file", error))
        }
        Some(kind) => Ok(Contents::Container(Container {
            kind,
            input,
            reopen: reopen(),
            file: file.map(Path::to_owned),
            allowance: allowance()?,
        })),
    }
}

impl Container {
    /// Whether it is some program's own file, which that program keeps as a zip, such as a .docx or a .jar.
    pub fn is_a_document(&self) -> bool {
        let extension = self.input.path.as_deref().and_then(Path::extension);
        let holds_data = |extension: &OsStr| {
            ["zip", "xlsx", "xlsm", "ods"]
                .iter()
                .any(|known| extension.eq_ignore_ascii_case(known))
        };
        self.kind == Kind::Zip && !extension.is_none_or(holds_data)
    }

    /// The container's own bytes.
    pub fn into_input(self) -> Input<'static> {
        self.input
    }

    /// Its members in their own order. Folders, links and devices are passed over. An error ends the list.
    pub fn members(self) -> io::Result<Members> {
        let allowance = self.allowance.clone();
        allowance.check_depth()?;
        let what = match self.kind {
            Kind::Zip => "zip archive",
            Kind::Tar => "tar archive",
            _ => "database",
        };
        let mut entries = guarded(|| self.entries()).map_err(|error| failure(what, error))?;
        let mut has_failed = false;
        Ok(Box::new(std::iter::from_fn(move || {
            if has_failed {
                return None;
            }
            let entry = guarded(|| entries.next().transpose())
                .transpose()?
                .map_err(|error| failure(what, error));
            let member = entry.and_then(|Entry { name, size, open }| {
                allowance.take_member(size.unwrap_or(0))?;
                Ok(Member {
                    name,
                    is_table: size.is_none(),
                    open,
                    allowance: allowance.clone(),
                })
            });
            has_failed = member.is_err();
            Some(member)
        })))
    }

    fn entries(self) -> io::Result<Entries> {
        match self.kind {
            #[cfg(feature = "zip")]
            Kind::Zip => zip::entries(self.input.into_whole_store()?, self.allowance),
            #[cfg(feature = "tar")]
            Kind::Tar => Ok(match self.input.body {
                crate::source::Body::Store(store) => tar::entries_of_store(store),
                crate::source::Body::Stream(stream) => tar::entries_of_stream(stream, self.reopen),
            }),
            #[cfg(feature = "sqlite")]
            Kind::Sqlite => sqlite::entries(self.input, self.file, self.allowance),
            _ => Err(io::ErrorKind::Unsupported.into()),
        }
    }

    /// The member that `path` leads to, with a `!` after each container on the way. `spell` gives a name as users see it.
    pub fn find(self, path: &[u8], spell: &impl Fn(&[u8]) -> String) -> io::Result<Member> {
        let mut others = Vec::new();
        for member in self.members()? {
            let member = member?;
            let spelt = spell(&member.name);
            let names = [
                &member.name[..],
                spelt.as_bytes(),
                member.name.strip_prefix(b"./").unwrap_or(&member.name),
            ];
            if names.contains(&path) {
                return Ok(member);
            }
            let rest = names
                .into_iter()
                .find_map(|name| path.strip_prefix(name)?.strip_prefix(b"!"));
            if let Some(rest) = rest
                && let Contents::Container(inner) = member.contents(member.open()?)?
            {
                return inner.find(rest, spell);
            }
            others.extend((others.len() < 6).then_some(spelt));
        }
        if let Some(sixth) = others.get_mut(5) {
            *sixth = "…".into();
        }
        let has = if others.is_empty() {
            "none".into()
        } else {
            others.join(", ")
        };
        Err(io::Error::new(
            io::ErrorKind::NotFound,
            format!("there is no such member; it has {has}"),
        ))
    }
}
