//! What the inspector opens, and whether that has since changed on disk.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use crate::diagnose::Policy;
use crate::rewrite::output::Stamp;
use crate::source::{Compression, Input, Store};

/// A file that has grown is taken to be the same if this much of its start and of its old end is.
const EDGE: u64 = 4 << 10;

#[derive(Clone)]
pub struct Subject {
    pub name: String,
    pub policy: Policy,
    path: Option<PathBuf>,
    /// The file that it is a member of.
    container: Option<PathBuf>,
    open: Arc<dyn Fn() -> io::Result<Input<'static>> + Send + Sync>,
    /// What to say first.
    pub greeting: Option<&'static str>,
}

impl Subject {
    /// `open` is called again whenever the regular file at `path` changes.
    pub fn new(
        name: String,
        path: Option<PathBuf>,
        open: impl Fn() -> io::Result<Input<'static>> + Send + Sync + 'static,
    ) -> Self {
        Self {
            name,
            policy: Policy::default(),
            container: None,
            path,
            open: Arc::new(open),
            greeting: None,
        }
    }

    pub fn read_with(self, policy: Policy) -> Self {
        Self { policy, ..self }
    }

    pub fn within(self, container: Option<PathBuf>) -> Self {
        Self { container, ..self }
    }

    pub fn built_in(name: &str, bytes: &[u8], greeting: &'static str) -> Self {
        let bytes = bytes.to_vec();
        Self {
            greeting: Some(greeting),
            ..Self::new(name.into(), None, move || Ok(Input::from_bytes(&bytes[..])))
        }
    }

    pub fn sample() -> Self {
        Self::built_in(
            "sample.csv",
            include_bytes!("../../../assets/samples/sample.csv"),
            "A sample: ] next fault, ? keys. Lessons: mojiscope learn",
        )
    }

    pub fn input(&self) -> io::Result<Input<'static>> {
        (self.open)()
    }

    pub fn open(&self) -> io::Result<Opened> {
        let path = self.path.as_ref().filter(|path| path.is_file());
        // The stamp comes first, so that a change meanwhile shows.
        let stamp = path.map(|path| Stamp::of(path)).transpose()?;
        let input = self.input()?;
        let policy = self.policy.clone().for_input(&input);
        let container = self
            .container
            .clone()
            .or(path.filter(|_| input.table.is_some()).cloned());
        let own_name = input
            .path
            .as_deref()
            .and_then(Path::file_name)
            .map(PathBuf::from);
        let compression = input.compression();
        let store = input.into_store()?;
        let size = store.size();
        let edges = edges(&store, size)?;
        let file = path.cloned().zip(stamp).map(|(path, stamp)| OnDisk {
            path,
            stamp,
            size,
            edges,
        });
        Ok(Opened {
            store,
            compression,
            policy,
            container,
            own_name,
            file,
        })
    }
}

pub struct Opened {
    pub store: Store,
    pub compression: Arc<OnceLock<Compression>>,
    pub policy: Policy,
    /// The file that it was taken out of, which is never replaced.
    pub container: Option<PathBuf>,
    /// The last part of its name, there or on disk.
    pub own_name: Option<PathBuf>,
    file: Option<OnDisk>,
}

/// A regular file as it was last seen.
#[derive(Clone)]
struct OnDisk {
    path: PathBuf,
    stamp: Stamp,
    size: u64,
    edges: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Disk {
    /// A file that has been deleted is the same too, since it stays open.
    Same,
    Grew,
    Changed,
}

fn edges(store: &Store, size: u64) -> io::Result<Vec<u8>> {
    let length = EDGE.min(size);
    Ok([
        store.read(0, length as usize)?,
        store.read(size - length, length as usize)?,
    ]
    .concat())
}

impl Opened {
    pub fn path(&self) -> Option<&Path> {
        self.file.as_ref().map(|file| file.path.as_path())
    }

    /// The file whose own bytes these are.
    pub fn plain_path(&self) -> Option<&Path> {
        self.path()
            .filter(|_| self.compression.get().is_none() && self.container.is_none())
    }

    /// How the file stood when it was last seen.
    pub fn stamp(&self) -> Option<&Stamp> {
        self.file.as_ref().map(|file| &file.stamp)
    }

    pub fn look_at_disk(&self) -> (Disk, Option<Stamp>) {
        let Some(file) = &self.file else {
            return (Disk::Same, None);
        };
        let Some(now) = Stamp::of(&file.path).ok().filter(|now| *now != file.stamp) else {
            return (Disk::Same, None);
        };
        // An archive and an empty file are read as streams, which have ended.
        let has_grown = now.continues(&file.stamp)
            && self.plain_path().is_some()
            && file.size > 0
            && edges(&self.store, file.size).is_ok_and(|edges| edges == file.edges);
        (
            if has_grown { Disk::Grew } else { Disk::Changed },
            Some(now),
        )
    }

    pub fn accept_growth(&mut self, stamp: Stamp) -> io::Result<()> {
        if let Some(file) = &mut self.file {
            file.stamp = stamp;
            file.size = self.store.size();
            file.edges = edges(&self.store, file.size)?;
        }
        Ok(())
    }
}
