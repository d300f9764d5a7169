//! The names on the way to each input: of folders, files and members. Each is met once.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::origin::{Origin, name_from};
use crate::engine::names::is_plain;
use crate::unicode::normalize::Form;

/// A name that is not plain ASCII.
pub struct Name {
    /// The path up to it, itself included.
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    /// An earlier name beside it differs from it only in its normalization.
    pub has_twin: bool,
}

#[derive(Default)]
pub struct Names {
    /// The paths that were given. What lies above those is not asked about.
    roots: Vec<PathBuf>,
    met: HashSet<Vec<u8>>,
    /// For each folder's path, the composed forms of its names.
    composed: HashMap<Vec<u8>, HashSet<String>>,
}

impl Names {
    pub fn under(roots: &[PathBuf]) -> Self {
        Self {
            roots: roots.into(),
            ..Self::default()
        }
    }

    /// The names in the path of `origin` that are worth a look and were not met before, the outermost first.
    pub fn new_in(&mut self, origin: &Origin) -> Vec<Name> {
        let Some(whole) = origin
            .whole_path()
            .map(bytes_of)
            .filter(|whole| !is_plain(whole))
        else {
            return Vec::new();
        };
        let roots = self
            .roots
            .iter()
            .filter(|root| whole.starts_with(bytes_of(root)));
        let first = roots
            .map(|root| root.parent().map_or(0, |above| bytes_of(above).len()))
            .min()
            .unwrap_or(0);
        let file_end = origin.file().map_or(0, |file| bytes_of(file).len());
        let mut names = Vec::new();
        let mut start = first;
        for end in first..=whole.len() {
            let is_end = whole.get(end).is_none_or(|&byte| {
                std::path::is_separator(byte.into()) || byte == b'!' && end >= file_end
            });
            if !is_end {
                continue;
            }
            let name = &whole[start..end];
            if !is_plain(name) && self.met.insert(whole[..end].into()) {
                let siblings = self.composed.entry(whole[..start].into()).or_default();
                let has_twin = str::from_utf8(name)
                    .is_ok_and(|name| !siblings.insert(Form::Nfc.apply(name).into()));
                names.push(Name {
                    path: name_from(&whole[..end]).into(),
                    bytes: name.into(),
                    has_twin,
                });
            }
            start = end + 1;
        }
        names
    }
}

fn bytes_of(path: &Path) -> &[u8] {
    path.as_os_str().as_encoded_bytes()
}
