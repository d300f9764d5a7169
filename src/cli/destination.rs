//! Where a command's data goes: standard output, or the file that `-o`, `--in-place` or `--rejects` names.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::inputs::Origin;
use crate::diagnose::Cause;
use crate::rewrite::output::{self, Output, Packing, Stamp, is_same_file, is_standard_output};
use crate::scan::Scan;
use crate::source::Compression;

/// A file that a command writes in place of its standard output.
pub struct Destination<'a> {
    pub path: &'a Path,
    pub writer: Packing,
    /// The input as it was found, if this replaces it.
    original: Option<Stamp>,
}

/// What becomes of an input that is replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backup {
    Keep,
    Drop,
}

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

impl<'a> Destination<'a> {
    /// The file at `path`, or `None` for standard output. Call this before reading `origin`, so that any later change
    /// to that shows.
    pub fn open(path: Option<&'a Path>, origin: &Origin) -> Result<Option<Self>> {
        if path.is_none_or(is_standard_output) {
            check_standard_output(origin)?;
        }
        let Some(path) = path else { return Ok(None) };
        let open = || {
            let is_input = origin.file().is_some_and(|input| is_same_file(input, path));
            let original = if is_input {
                Some(Stamp::of(path)?)
            } else {
                None
            };
            // A file that is replaced stays the kind of file that it was, whatever its name.
            let compression = if is_input {
                None
            } else {
                Compression::of_path(path)
            };
            let writer = Packing::new(Output::create(path, origin.file())?, compression)?;
            anyhow::Ok(Some(Self {
                path,
                writer,
                original,
            }))
        };
        open().with_context(|| name_of(path))
    }

    pub fn check_replaceable(&self, scan: &Scan) -> Result<()> {
        if self.original.is_none() {
            return Ok(());
        }
        let name = name_of(self.path);
        if let Some(format) = scan.compression {
            let format = format.name();
            bail!(
                "{name}: will not replace a {format} archive with its contents; use -o with another name"
            );
        }
        if let Some(obstacle @ Cause::Binary(_)) = &scan.verdict.obstacle {
            bail!("{name}: will not change it in place: {obstacle}");
        }
        Ok(())
    }

    pub fn replaces_input(&self) -> bool {
        self.original.is_some()
    }

    /// Finishes the file, and makes sure that it can be put in place.
    pub fn finish(self) -> Result<Finished<'a>> {
        let Self {
            path,
            writer,
            original,
        } = self;
        let finish = || {
            let output = writer.finish()?;
            if let Some(original) = &original {
                output.secure()?;
                if Stamp::of(path)? != *original {
                    bail!("it changed while it was being read, so it was left as it is");
                }
                if output::other_links(path) > 0 {
                    bail!(
                        "it has hard links, which replacing it would part from it; use -o with another name"
                    );
                }
            }
            Ok(output)
        };
        let output = finish().with_context(|| name_of(path))?;
        Ok(Finished {
            path,
            output,
            replaces_input: original.is_some(),
        })
    }
}

/// A file that is written but not yet in its place.
pub struct Finished<'a> {
    path: &'a Path,
    output: Output,
    replaces_input: bool,
}

impl Finished<'_> {
    /// Puts the file in place, and gives the backup of the input if it made one.
    pub fn commit(self, backup: Backup) -> Result<Option<PathBuf>> {
        let keeps_old = self.replaces_input && backup == Backup::Keep;
        self.replace(keeps_old)
    }

    /// Puts records in place that may soon be nowhere else. So may those of an earlier run, whose backup it gives.
    pub fn commit_only_copy(self) -> Result<Option<PathBuf>> {
        let path = self.path;
        self.output.secure().with_context(|| name_of(path))?;
        let keeps_old = self.output.replaces_contents();
        let backup = self.replace(keeps_old)?;
        output::sync_folder_of(path);
        Ok(backup)
    }

    pub fn replaces_contents(&self) -> bool {
        self.output.replaces_contents()
    }

    fn replace(self, keeps_old: bool) -> Result<Option<PathBuf>> {
        let name = || name_of(self.path);
        let backup = if keeps_old {
            Some(self.output.back_up().with_context(name)?)
        } else {
            None
        };
        self.output.commit().with_context(name)?;
        Ok(backup)
    }
}

pub fn name_of(path: &Path) -> String {
    Origin::Path(path.into()).name()
}
