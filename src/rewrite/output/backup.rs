//! The names of backups: `NAME.orig`, or `NAME.orig.1` and so on if that is taken.

use std::io;
use std::path::{Path, PathBuf};

/// The first such name for `file` that is free.
pub fn free_backup_name(file: &Path) -> io::Result<PathBuf> {
    let first = file.with_added_extension("orig");
    let later = (1..u64::MAX).map(|number| first.with_added_extension(number.to_string()));
    let mut names = [first.clone()].into_iter().chain(later);
    let free = names.find(|name| name.symlink_metadata().is_err());
    Ok(free.ok_or(io::ErrorKind::AlreadyExists)?)
}

/// The file whose backup `path` is named as.
pub fn backed_up_by(path: &Path) -> Option<PathBuf> {
    let last = path.extension()?.to_str()?;
    if last.parse::<u64>().is_ok() {
        let first = path.with_extension("");
        return (first.extension()? == "orig").then(|| first.with_extension(""));
    }
    (last == "orig").then(|| path.with_extension(""))
}
