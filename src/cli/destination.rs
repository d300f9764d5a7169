//! Where a command's data goes: standard output, or the file that `-o`, `--in-place` or `--rejects` names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::origin::{Origin, name_of};
use crate::rewrite::output::{Destination, is_same_file, is_standard_output};
use crate::scan::Scan;

/// The file that an option names, unless that is `-`.
pub fn file_named(option: &Option<PathBuf>) -> Option<&Path> {
    option.as_deref().filter(|path| path.as_os_str() != "-")
}

/// Fails if the shell sends standard output to the input, which would get the output appended or is lost already.
pub fn check_standard_output(origin: &Origin) -> Result<()> {
    if origin.file().is_some_and(is_standard_output) {
        bail!(
            "{}: the input is also the output; name it with -o to replace it",
            origin.name()
        );
    }
    Ok(())
}

/// The file at `path`, or `None` for standard output. Call this before reading `origin`.
pub fn open(path: Option<&Path>, origin: &Origin) -> Result<Option<Destination>> {
    if path.is_none_or(is_standard_output) {
        check_standard_output(origin)?;
    }
    let is_its_container = |path: &Path| {
        matches!(origin, Origin::Member(_))
            && origin.file().is_some_and(|file| is_same_file(file, path))
    };
    if path.is_some_and(is_its_container) {
        bail!(
            "{}: a container is never changed in place; write to another name",
            origin.name()
        );
    }
    path.map(|path| Destination::open(path, origin.file()).with_context(|| name_of(path)))
        .transpose()
}

pub fn check_replaceable(destination: &Destination, scan: &Scan) -> Result<()> {
    destination
        .check_replaceable(scan.compression, Some(&scan.verdict))
        .with_context(|| name_of(destination.path()))
}
