//! Turns folders into the files under them, in a fixed order.

use std::fs;
use std::path::Path;
use std::sync::atomic::{AtomicI64, Ordering};

use anyhow::{Result, anyhow};

use super::inputs::Origin;

#[derive(Default)]
pub struct Walk {
    takes_ignored: bool,
    /// The entries of the folders walked, less those that the walk gave.
    ignored: AtomicI64,
}

impl Walk {
    pub fn new(takes_ignored: bool) -> Self {
        Self {
            takes_ignored,
            ..Self::default()
        }
    }

    /// How many files and folders the ignore files left out.
    pub fn ignored(&self) -> u64 {
        self.ignored.load(Ordering::Relaxed).try_into().unwrap_or(0)
    }

    pub fn expand(
        &self,
        origins: Vec<Origin>,
    ) -> Box<dyn Iterator<Item = Result<Origin>> + Send + '_> {
        let is_folder = |origin: &Origin| origin.path().is_some_and(Path::is_dir);
        if !origins.iter().any(is_folder) {
            return Box::new(origins.into_iter().map(Ok));
        }
        Box::new(origins.into_iter().flat_map(move |origin| {
            let files = origin
                .path()
                .filter(|_| is_folder(&origin))
                .map(|folder| self.files_under(folder));
            let itself = files.is_none().then_some(Ok(origin));
            itself.into_iter().chain(files.into_iter().flatten())
        }))
    }

    /// Links are not followed, and devices, FIFOs and Git's own folder are passed over.
    fn files_under<'a>(&'a self, folder: &Path) -> impl Iterator<Item = Result<Origin>> + use<'a> {
        let mut builder = ignore::WalkBuilder::new(folder);
        builder
            .standard_filters(!self.takes_ignored)
            .hidden(false)
            .require_git(false)
            .filter_entry(|entry| entry.file_name() != ".git");
        builder
            .sort_by_file_path(|a, b| a.as_os_str().cmp(b.as_os_str()))
            .build()
            .filter_map(|entry| {
                let entry = match entry {
                    Ok(entry) => entry,
                    Err(error) => return Some(Err(anyhow!("{error}"))),
                };
                let kind = entry.file_type()?;
                // The walker does not say what it leaves out, so each folder's entries are counted here.
                let listed = kind
                    .is_dir()
                    .then(|| fs::read_dir(entry.path()).ok())
                    .flatten()
                    .into_iter()
                    .flatten()
                    .flatten();
                let inside = listed.filter(|listed| listed.file_name() != ".git").count() as i64;
                self.ignored
                    .fetch_add(inside - i64::from(entry.depth() > 0), Ordering::Relaxed);
                kind.is_file()
                    .then(|| Ok(Origin::Walked(entry.into_path())))
            })
    }
}
