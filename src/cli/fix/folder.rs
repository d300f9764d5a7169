//! The folder that many results go into. No path in it leads out of it, or over an input.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::cli::origin::{Origin, name_from, name_of};
use crate::rewrite::output::is_same_file;

pub struct Folder<'a> {
    path: &'a Path,
    /// The real paths of the inputs, which no output may lie in.
    inputs: Vec<PathBuf>,
    log: Option<&'a Path>,
    written: HashSet<PathBuf>,
}

impl<'a> Folder<'a> {
    pub fn new(path: &'a Path, origins: &[Origin], log: Option<&'a Path>) -> Result<Self> {
        let inputs: Vec<PathBuf> = origins
            .iter()
            .filter_map(|origin| origin.file()?.canonicalize().ok())
            .collect();
        let whole = std::path::absolute(path)?;
        let existing = whole
            .ancestors()
            .find_map(|folder| folder.canonicalize().ok())
            .unwrap_or_default();
        if inputs.iter().any(|input| existing.starts_with(input)) {
            bail!(
                "{}: the output folder must lie outside the input; --in-place replaces the files",
                name_of(path)
            );
        }
        if path.exists() && !path.is_dir() {
            bail!("{}: several files need a folder to go into", name_of(path));
        }
        Ok(Self {
            path,
            inputs,
            log,
            written: HashSet::new(),
        })
    }

    /// Makes the folders of `way`, and gives the file's path. No link on it is followed, so it cannot lead out.
    pub fn make_way(&mut self, way: &Path, origin: &Origin) -> Result<PathBuf> {
        let output = self.path;
        if !output.exists() {
            fs::create_dir_all(output.parent().unwrap_or(output))?;
            create_folder(output, self.inputs.first().map(PathBuf::as_path))?;
        }
        let mut path = output.to_owned();
        let depth = way.components().count();
        for (index, part) in way.components().enumerate() {
            path.push(part);
            if path.is_symlink() {
                bail!("{} is a link, which is not followed", name_of(&path));
            }
            if index + 1 < depth && !path.is_dir() {
                let model = origin
                    .path()
                    .and_then(|source| source.ancestors().nth(depth - index - 1));
                create_folder(&path, model).with_context(|| name_of(&path))?;
            }
        }
        let real = output.canonicalize()?.join(way);
        if self.inputs.iter().any(|input| real.starts_with(input))
            || self.log.is_some_and(|log| is_same_file(log, &path))
            || !self.written.insert(way.into())
        {
            bail!(
                "it would replace {}, which is an input, the log or another result",
                name_of(&path)
            );
        }
        Ok(path)
    }
}

/// The new folder is no more open to others than `model`, if that is one.
#[cfg_attr(not(unix), allow(unused))]
fn create_folder(path: &Path, model: Option<&Path>) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    if let Some(Ok(model)) = model.filter(|model| model.is_dir()).map(fs::metadata) {
        use std::os::unix::fs::{DirBuilderExt, MetadataExt};
        builder.mode(model.mode() & 0o777 | 0o700);
    }
    builder.create(path)
}

/// A member's name as a path that stays within a folder: with no root, no drive and no way up.
pub fn tamed(name: &[u8]) -> PathBuf {
    let mut path = PathBuf::new();
    // A backslash is also the second byte of some characters, but parts names only on Windows.
    for part in name.split(|&byte| std::path::is_separator(byte.into())) {
        let is_forbidden = |byte: u8| byte == 0 || cfg!(windows) && byte == b':';
        let part: Vec<u8> = part
            .iter()
            .map(|&byte| if is_forbidden(byte) { b'_' } else { byte })
            .collect();
        match &part[..] {
            b"" | b"." => {}
            b".." => path.push("__"),
            _ => path.push(name_from(&part)),
        }
    }
    if path.as_os_str().is_empty() {
        "_".into()
    } else {
        path
    }
}
