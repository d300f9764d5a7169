//! What a student has done, in a small file. Trouble with the file is told once, and never stops a lesson.

use std::collections::BTreeSet;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};

use etcetera::BaseStrategy;
use serde::{Deserialize, Serialize};

use super::Question;
use crate::rewrite::output::free_backup_name;

const VERSION: u32 = 1;
const MOST_MISSED: usize = 50;
/// Far more than any course comes to.
const LONGEST: u64 = 16 << 20;

#[derive(Default, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Record {
    version: u32,
    /// The ids of the steps that the student solved.
    solved: BTreeSet<String>,
    /// The drill's questions to come back to, the oldest first.
    missed: Vec<Question>,
}

#[derive(Default)]
pub struct Progress {
    record: Record,
    /// `None` once the file has failed. From then on, progress lasts only as long as this run.
    path: Option<PathBuf>,
    pub trouble: Option<String>,
}

fn read(path: &Path) -> io::Result<Record> {
    #[derive(Deserialize)]
    struct Header {
        version: u32,
    }
    // Opening a FIFO would wait for ever.
    match path.metadata() {
        Err(error)
            if matches!(
                error.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
            ) =>
        {
            return Ok(Record::default());
        }
        Ok(metadata) if !metadata.is_file() => return Err(io::Error::other("it is not a file")),
        other => other?,
    };
    let mut bytes = Vec::new();
    std::fs::File::open(path)?
        .take(LONGEST)
        .read_to_end(&mut bytes)?;
    let Header { version } = serde_json::from_slice(&bytes)?;
    if version != VERSION {
        return Err(io::Error::other(format!(
            "it is of version {version}, and this mojiscope reads {VERSION}"
        )));
    }
    let record: Record = serde_json::from_slice(&bytes)?;
    if record
        .missed
        .iter()
        .any(|question| question.step().is_none() || question.working().is_none())
    {
        return Err(io::Error::other("a question in it makes no sense"));
    }
    Ok(record)
}

/// Whole or not at all.
fn write(path: &Path, record: &Record) -> io::Result<()> {
    let path = path.canonicalize().unwrap_or_else(|_| path.into());
    let folder = path.parent().unwrap_or(Path::new("."));
    if path
        .metadata()
        .is_ok_and(|metadata| metadata.permissions().readonly())
    {
        return Err(io::Error::other("it is read-only"));
    }
    std::fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all((serde_json::to_string_pretty(record)? + "\n").as_bytes())?;
    draft.as_file().sync_data()?;
    draft.persist(path)?;
    Ok(())
}

impl Progress {
    pub fn usual_path() -> io::Result<PathBuf> {
        let folders =
            etcetera::base_strategy::choose_native_strategy().map_err(io::Error::other)?;
        Ok(folders
            .state_dir()
            .unwrap_or_else(|| folders.data_dir())
            .join("mojiscope")
            .join("progress.json"))
    }

    pub fn in_usual_place() -> Self {
        Self::usual_path().map_or_else(
            |error| Self {
                trouble: Some(format!("Progress is not kept: {error}.")),
                ..Self::default()
            },
            Self::at,
        )
    }

    pub fn at(path: PathBuf) -> Self {
        let mut progress = Self {
            path: Some(path),
            ..Self::default()
        };
        progress.reread();
        progress
    }

    /// Sets the file at `path` aside, and gives its new name. No earlier one is replaced.
    pub fn reset(path: &Path) -> io::Result<Option<PathBuf>> {
        if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let aside = free_backup_name(path)?;
        std::fs::rename(path, &aside)?;
        Ok(Some(aside))
    }

    fn reread(&mut self) {
        let Some(path) = &self.path else { return };
        match read(path) {
            Ok(record) => self.record = record,
            Err(error) => {
                self.trouble = Some(format!(
                    "Progress is not kept: {} cannot be read ({error}). It is left as it is; `mojiscope learn --reset` sets it aside.",
                    path.display()
                ));
                self.path = None;
            }
        }
    }

    /// The file is read again first, since a lesson in another window may have changed it.
    fn change(&mut self, change: impl FnOnce(&mut Record)) {
        self.reread();
        self.record.version = VERSION;
        change(&mut self.record);
        if let Some(path) = &self.path
            && let Err(error) = write(path, &self.record)
        {
            self.trouble = Some(format!(
                "Progress is not kept: {} cannot be written ({error}).",
                path.display()
            ));
            self.path = None;
        }
    }

    pub fn has_solved(&self, id: &str) -> bool {
        self.record.solved.contains(id)
    }

    pub fn solve(&mut self, id: &str) {
        self.change(|record| _ = record.solved.insert(id.into()));
    }

    pub fn missed(&self) -> &[Question] {
        &self.record.missed
    }

    /// Puts `question` last among those to come back to.
    pub fn miss(&mut self, question: &Question) {
        self.change(|record| {
            record.missed.retain(|missed| missed != question);
            record.missed.push(question.clone());
            record
                .missed
                .drain(..record.missed.len().saturating_sub(MOST_MISSED));
        });
    }

    pub fn master(&mut self, question: &Question) {
        if self.missed().contains(question) {
            self.change(|record| record.missed.retain(|missed| missed != question));
        }
    }
}
