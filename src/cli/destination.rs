//! The file that `-o`, `--in-place` or `--rejects` names, and the guards for when it is the input.

use std::io::BufWriter;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::inputs::Origin;
use crate::diagnose::Cause;
use crate::rewrite::{Output, Stamp, is_same_file};
use crate::scan::Scan;

/// A file that a command writes in place of its standard output.
pub struct Destination<'a> {
    pub path: &'a Path,
    pub writer: BufWriter<Output>,
    /// The input as it was found, if this replaces it.
    original: Option<Stamp>,
}

impl<'a> Destination<'a> {
    /// Call this before reading `origin`, so that any later change to it shows.
    pub fn open(path: &'a Path, origin: &Origin) -> Result<Self> {
        let input = origin
            .path()
            .or(matches!(origin, Origin::Stdin).then_some(Path::new("/dev/stdin")));
        let name = || Origin::Path(path.into()).name();
        let original = input
            .filter(|input| is_same_file(input, path))
            .map(|_| Stamp::of(path))
            .transpose()
            .with_context(name)?;
        Ok(Self {
            path,
            writer: BufWriter::with_capacity(
                128 << 10,
                Output::create(path, input).with_context(name)?,
            ),
            original,
        })
    }

    pub fn check_replaceable(&self, scan: &Scan) -> Result<()> {
        match (scan.compression, &scan.profile.obstacle) {
            _ if self.original.is_none() => Ok(()),
            (Some(format), _) => bail!(
                "{}: will not replace a {} archive with its contents; use -o with another name",
                self.name(),
                format.name()
            ),
            (_, Some(obstacle @ Cause::Binary(_))) => {
                bail!("{}: will not change it in place: {obstacle}", self.name())
            }
            _ => Ok(()),
        }
    }

    pub fn replaces_input(&self) -> bool {
        self.original.is_some()
    }

    fn name(&self) -> String {
        Origin::Path(self.path.into()).name()
    }

    /// Puts the file in place, and gives the backup of the input if it made one.
    pub fn commit(self, keeps_backup: bool) -> Result<Option<PathBuf>> {
        let name = self.name();
        let replace = || {
            let output = self
                .writer
                .into_inner()
                .map_err(|error| error.into_error())?;
            output.secure()?;
            if self.original.is_some() && Some(Stamp::of(self.path)?) != self.original {
                bail!("it changed while it was being read, so it was left as it is");
            }
            let backup = (self.original.is_some() && keeps_backup)
                .then(|| output.back_up())
                .transpose()?;
            Ok(output.commit().map(|()| backup)?)
        };
        replace().context(name)
    }
}
