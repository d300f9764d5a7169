//! Which file a path leads to, and whether that file has changed.

use std::fs::{self, Metadata};
use std::io;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// As Linux allows.
const MOST_LINKS: usize = 40;

/// Enough about a file to tell that it has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp {
    size: u64,
    modified: SystemTime,
    identity: Option<(u64, u64)>,
}

impl Stamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        Ok(Self {
            size: metadata.len(),
            modified: metadata.modified()?,
            identity: identity(&metadata),
        })
    }

    /// Whether this is the file of the `earlier` stamp, unchanged or grown as a log does.
    pub fn continues(&self, earlier: &Self) -> bool {
        self == earlier || self.identity == earlier.identity && self.size > earlier.size
    }
}

#[cfg(unix)]
fn identity(metadata: &Metadata) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    Some((metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(_: &Metadata) -> Option<(u64, u64)> {
    None
}

/// How many more names the file at `path` has. Only Unix tells.
pub fn other_links(path: &Path) -> u64 {
    #[cfg(unix)]
    if let Ok(metadata) = fs::metadata(path) {
        return std::os::unix::fs::MetadataExt::nlink(&metadata).saturating_sub(1);
    }
    let _ = path;
    0
}

/// Whether two paths lead to one regular file, or would once it is made.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let resolved = |path: &Path| {
        let path = follow_links(path).ok()?;
        Some(
            folder_of(&path)
                .canonicalize()
                .ok()?
                .join(path.file_name()?),
        )
    };
    match (fs::metadata(a), fs::metadata(b)) {
        (Ok(a), Ok(b)) if identity(&a).is_some() => a.is_file() && identity(&a) == identity(&b),
        _ => resolved(a).is_some() && resolved(a) == resolved(b),
    }
}

/// Whether `path` is the regular file that the shell opened as this program's standard output.
pub fn is_standard_output(path: &Path) -> bool {
    is_same_file(path, "/dev/stdout".as_ref())
}

pub fn folder_of(path: &Path) -> &Path {
    match path.parent() {
        Some(parent) if !parent.as_os_str().is_empty() => parent,
        _ => Path::new("."),
    }
}

/// Where `path` leads, even if nothing is there yet.
pub fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(next) => path = folder_of(&path).join(next),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}
