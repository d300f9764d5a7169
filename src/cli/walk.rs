//! Turns folders into the files under them, in name order.
//!
//! Ignore files work as they do for Git: those of a repository stop at its root, and never leave out a tracked file.
//! Links are not followed, and devices, FIFOs and Git's own folder are passed over.

use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use anyhow::{Context, Result};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::origin::{Origin, name_from, name_of};
use crate::layout::figures::count;
use crate::rewrite::output::backed_up_by;

#[derive(clap::Args, Clone, Copy, Default)]
pub struct WalkOptions {
    /// In folders, also take what .gitignore and .ignore files leave out, and .orig backups
    #[arg(long)]
    no_ignore: bool,
}

#[derive(Default)]
pub struct Walk {
    takes_ignored: bool,
    ignored: AtomicU64,
    links: AtomicU64,
}

/// What a walk has passed over.
#[derive(Clone, Copy, Default)]
pub struct LeftOut {
    /// Files and folders that ignore files name, and backups beside their files.
    pub ignored: u64,
    pub links: u64,
}

impl LeftOut {
    /// A phrase for each kind that there is.
    pub fn phrases(self) -> Vec<String> {
        let mut phrases = Vec::new();
        if self.ignored > 0 {
            phrases.push(format!(
                "{} ignored (--no-ignore takes them in)",
                count(self.ignored, "path")
            ));
        }
        if self.links > 0 {
            phrases.push(format!("{} not followed", count(self.links, "link")));
        }
        phrases
    }
}

impl Walk {
    pub fn new(options: WalkOptions) -> Self {
        Self {
            takes_ignored: options.no_ignore,
            ..Self::default()
        }
    }

    pub fn left_out(&self) -> LeftOut {
        LeftOut {
            ignored: self.ignored.load(Ordering::Relaxed),
            links: self.links.load(Ordering::Relaxed),
        }
    }

    pub fn expand(
        &self,
        origins: Vec<Origin>,
    ) -> Box<dyn Iterator<Item = Result<Origin>> + Send + '_> {
        let is_folder = |origin: &Origin| origin.path().is_some_and(Path::is_dir);
        if !origins.iter().any(is_folder) {
            return Box::new(origins.into_iter().map(Ok));
        }
        let mut origins = origins.into_iter();
        let mut open: Vec<Folder> = Vec::new();
        Box::new(std::iter::from_fn(move || {
            loop {
                let entered = match open.last_mut() {
                    Some(folder) => match self.next_in(folder) {
                        Some(Entry::File(path)) => return Some(Ok(Origin::Walked(path))),
                        Some(Entry::Folder(inner)) => inner,
                        None => {
                            open.pop();
                            continue;
                        }
                    },
                    None => match origins.next()? {
                        Origin::Path(path) if path.is_dir() => Folder::named(path),
                        other => return Some(Ok(other)),
                    },
                };
                match entered {
                    Ok(folder) => open.push(folder),
                    Err(error) => return Some(Err(error)),
                }
            }
        }))
    }

    fn next_in(&self, folder: &mut Folder) -> Option<Entry> {
        loop {
            let (name, kind) = folder.entries.pop()?;
            if name == ".git" || !kind.is_dir() && !kind.is_file() && !kind.is_symlink() {
                continue;
            }
            let path = folder.path.join(&name);
            let is_backup =
                || kind.is_file() && backed_up_by(&path).is_some_and(|file| file.is_file());
            let mut rules = folder.rules.clone();
            if !self.takes_ignored && (!rules.admit(&folder.real_path, &name, kind) || is_backup())
            {
                self.ignored.fetch_add(1, Ordering::Relaxed);
                continue;
            }
            if kind.is_symlink() {
                self.links.fetch_add(1, Ordering::Relaxed);
                continue;
            }
            return Some(if kind.is_dir() {
                Entry::Folder(Folder::open(path, folder.real_path.join(name), rules))
            } else {
                Entry::File(path)
            });
        }
    }
}

enum Entry {
    File(PathBuf),
    Folder(Result<Folder>),
}

struct Folder {
    /// As the user would write it.
    path: PathBuf,
    /// From the root of the file system, as the rules need it.
    real_path: PathBuf,
    /// Those still to come, the last in name order first.
    entries: Vec<(OsString, FileType)>,
    rules: Rules,
}

impl Folder {
    /// A folder given on the command line, under the rules of those above it in its repository.
    fn named(path: PathBuf) -> Result<Self> {
        let real_path = path.canonicalize().with_context(|| name_of(&path))?;
        let lineage: Vec<&Path> = real_path.ancestors().collect();
        let root = lineage
            .iter()
            .position(|folder| folder.join(".git").exists());
        let mut rules = Rules::default();
        for above in lineage[1..=root.unwrap_or(0)].iter().rev() {
            rules.enter(above, |name| above.join(name).exists());
        }
        Self::open(path, real_path, rules)
    }

    fn open(path: PathBuf, real_path: PathBuf, mut rules: Rules) -> Result<Self> {
        let list = || -> io::Result<Vec<(OsString, FileType)>> {
            let describe = |entry: fs::DirEntry| Ok((entry.file_name(), entry.file_type()?));
            fs::read_dir(&path)?.map(|entry| describe(entry?)).collect()
        };
        let mut entries = list().with_context(|| name_of(&path))?;
        entries.sort_unstable_by(|(a, _), (b, _)| b.cmp(a));
        rules.enter(&real_path, |wanted| {
            entries.iter().any(|(name, _)| name == wanted)
        });
        Ok(Self {
            path,
            real_path,
            entries,
            rules,
        })
    }
}

/// The ignore files that hold in a folder, the nearest last.
#[derive(Clone, Default)]
struct Rules {
    /// `.ignore` files, which outrank Git's.
    general: Vec<Arc<Gitignore>>,
    git: Vec<Arc<Gitignore>>,
    repository: Option<Arc<Repository>>,
    /// Git ignores the folder, which is walked only for the tracked files in it.
    takes_only_tracked: bool,
}

impl Rules {
    fn enter(&mut self, folder: &Path, has: impl Fn(&str) -> bool) {
        let read = |name: &str| {
            // Git too passes over a line that it cannot read.
            let mut builder = GitignoreBuilder::new(folder);
            builder.add(folder.join(name));
            Arc::new(builder.build().unwrap_or(Gitignore::empty()))
        };
        if has(".git") {
            let users_own = GitignoreBuilder::new(folder).build_global().0;
            self.git = vec![Arc::new(users_own), read(".git/info/exclude")];
            self.takes_only_tracked = false;
            self.repository = Some(Arc::new(Repository {
                root: folder.into(),
                tracked: OnceLock::new(),
            }));
        }
        if has(".gitignore") {
            self.git.push(read(".gitignore"));
        }
        if has(".ignore") {
            self.general.push(read(".ignore"));
        }
    }

    /// Whether to take the entry `name` of `folder`. These then become the rules inside it.
    fn admit(&mut self, folder: &Path, name: &OsString, kind: FileType) -> bool {
        if self.general.is_empty() && self.git.is_empty() {
            return true;
        }
        let path = folder.join(name);
        let nearest_match = |files: &[Arc<Gitignore>]| {
            let mut matches = files
                .iter()
                .rev()
                .map(|file| file.matched(&path, kind.is_dir()));
            matches
                .find(|found| !found.is_none())
                .map(|found| found.is_ignore())
        };
        if let Some(is_ignored) = nearest_match(&self.general) {
            return !is_ignored;
        }
        self.takes_only_tracked |= nearest_match(&self.git) == Some(true);
        !self.takes_only_tracked
            || self
                .repository
                .as_ref()
                .is_some_and(|found| found.tracks(&path))
    }
}

struct Repository {
    root: PathBuf,
    /// The tracked files that an ignore file matches. Git is asked only once something is ignored.
    tracked: OnceLock<BTreeSet<PathBuf>>,
}

impl Repository {
    /// Whether the ignored `path` is a tracked file, or a folder with one in it.
    fn tracks(&self, path: &Path) -> bool {
        let tracked = self
            .tracked
            .get_or_init(|| self.ask_git().unwrap_or_default());
        let next = tracked.range(path.to_owned()..).next();
        next.is_some_and(|next| next.starts_with(path))
    }

    fn ask_git(&self) -> io::Result<BTreeSet<PathBuf>> {
        // A repository's own configuration could name a program to run as its monitor.
        let listed = Command::new("git")
            .args(["-c", "core.fsmonitor=false", "ls-files", "-z"])
            .args(["--cached", "--ignored", "--exclude-standard"])
            .current_dir(&self.root)
            .env_remove("GIT_DIR")
            .env_remove("GIT_WORK_TREE")
            .env_remove("GIT_INDEX_FILE")
            .stdin(Stdio::null())
            .output()?;
        let names = listed
            .stdout
            .split(|&byte| byte == 0)
            .filter(|name| !name.is_empty());
        let path = |name| self.root.join(name_from(name));
        Ok(names.map(path).collect())
    }
}
