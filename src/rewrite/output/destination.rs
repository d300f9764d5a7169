//! A file that is written from an input, and that may replace it.

use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use super::{Output, Packing, Stamp, is_same_file, other_links, sync_folder_of};
use crate::diagnose::{Cause, Verdict};
use crate::source::{Compression, Store};

pub struct Destination {
    pub writer: Packing,
    compression: Option<Compression>,
    path: PathBuf,
    /// The input as it was found, if this replaces it.
    original: Option<Stamp>,
}

/// What becomes of an input that is replaced.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backup {
    Keep,
    Drop,
}

impl Destination {
    /// Call this before reading `input`, so that any later change to that shows.
    pub fn open(path: &Path, input: Option<&Path>) -> io::Result<Self> {
        let is_input = input.is_some_and(|input| is_same_file(input, path));
        let original = if is_input {
            Some(Stamp::of(path)?)
        } else {
            None
        };
        let by_name = Compression::of_path(path);
        // A file that is replaced stays the kind of file that it was, whatever its name.
        let is_as_named = || {
            Store::new(File::open(path)?)
                .read(0, 16)
                .map(|start| Compression::of(&start) == by_name)
        };
        let compression = if is_input && !is_as_named()? {
            None
        } else {
            by_name
        };
        Ok(Self {
            original,
            ..Self::packed(path, input, compression)?
        })
    }

    /// A file other than `input`, with this compression whatever its name.
    pub fn packed(
        path: &Path,
        input: Option<&Path>,
        compression: Option<Compression>,
    ) -> io::Result<Self> {
        Self::of(Output::create(path, input)?, path, compression)
    }

    /// A file that only its owner may read.
    pub fn private(path: &Path) -> io::Result<Self> {
        let output = Output::create(path, None)?;
        output.keep_private()?;
        Self::of(output, path, Compression::of_path(path))
    }

    fn of(output: Output, path: &Path, compression: Option<Compression>) -> io::Result<Self> {
        Ok(Self {
            writer: Packing::new(output, compression)?,
            compression,
            path: path.into(),
            original: None,
        })
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn replaces_input(&self) -> bool {
        self.original.is_some()
    }

    /// Fails if this would replace an archive with its contents, or binary data with what a `repair` makes of it.
    pub fn check_replaceable(
        &self,
        packed: Option<Compression>,
        repair: Option<&Verdict>,
    ) -> io::Result<()> {
        if !self.replaces_input() {
            return Ok(());
        }
        if repair.is_some_and(|verdict| verdict.policy.table.is_some()) {
            return Err(io::Error::other(
                "a container is never changed in place; write to another name",
            ));
        }
        if packed != self.compression {
            let format = packed.or(self.compression).map_or("", Compression::name);
            return Err(io::Error::other(format!(
                "will not replace a {format} archive with anything but one; write to another name"
            )));
        }
        if let Some(obstacle @ Cause::Binary(_)) =
            repair.and_then(|verdict| verdict.obstacle.as_ref())
        {
            return Err(io::Error::other(format!(
                "will not change it in place: {obstacle}"
            )));
        }
        Ok(())
    }

    /// Finishes the file, and makes sure that it can be put in place.
    pub fn finish(self) -> io::Result<Finished> {
        let output = self.writer.finish()?;
        if let Some(original) = &self.original {
            output.secure()?;
            if Stamp::of(&self.path)? != *original {
                return Err(io::Error::other(
                    "it changed while it was being read, so it was left as it is",
                ));
            }
            if other_links(&self.path) > 0 {
                return Err(io::Error::other(
                    "it has hard links, which replacing it would part from it; write to another name",
                ));
            }
        }
        Ok(Finished {
            path: self.path,
            output,
            replaces_input: self.original.is_some(),
        })
    }
}

/// A file that is written but not yet in its place.
pub struct Finished {
    path: PathBuf,
    output: Output,
    replaces_input: bool,
}

impl Finished {
    /// Puts the file in place, and gives the backup of the input if it made one.
    pub fn commit(self, backup: Backup) -> io::Result<Option<PathBuf>> {
        let backup = if self.replaces_input {
            backup
        } else {
            Backup::Drop
        };
        self.replace(backup)
    }

    /// Puts in place what may soon be nowhere else. So may what it replaces, whose backup it gives.
    pub fn commit_only_copy(self) -> io::Result<Option<PathBuf>> {
        let path = self.path.clone();
        self.output.secure()?;
        let backup = if self.replaces_contents() {
            Backup::Keep
        } else {
            Backup::Drop
        };
        let kept = self.replace(backup)?;
        sync_folder_of(&path);
        Ok(kept)
    }

    pub fn replaces_contents(&self) -> bool {
        self.output.replaces_contents()
    }

    fn replace(self, backup: Backup) -> io::Result<Option<PathBuf>> {
        let kept = match backup {
            Backup::Keep => Some(self.output.back_up()?),
            Backup::Drop => None,
        };
        self.output.commit()?;
        Ok(kept)
    }
}
