//! The baseline file: the faults that a project already has, so that CI fails only on new ones.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};

use crate::cli::origin::name_of;
use crate::diagnose::Code;
use crate::rewrite::output::{Output, is_standard_output};
use crate::scan::{Fingerprint, Known};

const VERSION: u64 = 1;

#[derive(Deserialize)]
struct Versioned {
    version: u64,
}

/// For each path, how many faults it has with each `CODE:HASH`.
#[derive(Deserialize, Serialize)]
struct Stored {
    version: u64,
    files: BTreeMap<String, BTreeMap<String, u64>>,
}

pub struct Baseline {
    path: PathBuf,
    /// Paths in it start from its own folder, so it works from anywhere.
    folder: PathBuf,
    current_folder: PathBuf,
    files: BTreeMap<String, Known>,
    is_learning: bool,
    pub covered: u64,
}

/// `path` with `.` and `..` worked out by their spelling.
fn tidied(path: &Path) -> PathBuf {
    let mut tidy = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => drop(tidy.pop()),
            other => tidy.push(other),
        }
    }
    tidy
}

/// A name with `~c3` for each byte that is not plain. No rule reads that escape, so the baseline has none of its faults.
fn in_ascii(name: &[u8]) -> String {
    let spell = |&byte: &u8| match byte {
        b' '..b'~' if !b"%&?\\=<".contains(&byte) => char::from(byte).to_string(),
        _ => format!("~{byte:02x}"),
    };
    name.iter().map(spell).collect()
}

impl Baseline {
    /// One that takes in every fault, to be written to `path`.
    pub fn to_write(path: &Path) -> Result<Self> {
        // `--write-baseline *.txt` would put an end to the first of those files.
        let has_contents = path
            .metadata()
            .is_ok_and(|old| old.is_file() && old.len() > 0);
        if has_contents && !is_standard_output(path) && Self::read(path).is_err() {
            bail!(
                "{}: it is no baseline that can be read, so it is not replaced",
                name_of(path)
            );
        }
        Self::empty(path)
    }

    fn empty(path: &Path) -> Result<Self> {
        let current_folder = std::env::current_dir()?;
        let folder = tidied(&current_folder.join(path).join(".."));
        Ok(Self {
            path: path.into(),
            folder,
            current_folder,
            files: BTreeMap::new(),
            is_learning: true,
            covered: 0,
        })
    }

    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            let bytes = std::fs::read(path)?;
            let json = crate::text::without_bom(&bytes);
            let Versioned { version } =
                serde_json::from_slice(json).context("this is no baseline")?;
            if version != VERSION {
                bail!(
                    "this baseline has version {version}, and this mojiscope reads version {VERSION}"
                );
            }
            let mut files = BTreeMap::new();
            for (name, faults) in serde_json::from_slice::<Stored>(json)
                .context("this is no baseline")?
                .files
            {
                let counts = faults
                    .iter()
                    .map(|(key, count)| Ok((fingerprint(key)?, *count)));
                files.insert(
                    name,
                    Known {
                        counts: counts.collect::<Result<_>>()?,
                        ..Known::default()
                    },
                );
            }
            Ok(files)
        };
        let files = read().with_context(|| name_of(path))?;
        Ok(Self {
            files,
            is_learning: false,
            ..Self::empty(path)?
        })
    }

    pub fn key_of(&self, path: &Path) -> String {
        let whole = tidied(&self.current_folder.join(path));
        let shared = self
            .folder
            .components()
            .zip(whole.components())
            .take_while(|(a, b)| a == b)
            .count();
        let up = self.folder.components().skip(shared).map(|_| "..".into());
        let down = whole
            .components()
            .skip(shared)
            .map(|part| in_ascii(part.as_os_str().as_encoded_bytes()));
        up.chain(down).collect::<Vec<String>>().join("/")
    }

    /// What is known of one file, to be [given back](Self::give_back).
    pub fn lend(&mut self, key: &str) -> Known {
        Known {
            is_learning: self.is_learning,
            covered: 0,
            ..self.files.remove(key).unwrap_or_default()
        }
    }

    pub fn give_back(&mut self, key: String, known: Known) {
        self.covered += known.covered;
        if !known.counts.is_empty() {
            self.files.insert(key, known);
        }
    }

    pub fn write(&self) -> Result<()> {
        let spell = |(Fingerprint(code, hash), count): (&Fingerprint, &u64)| {
            (format!("{code}:{hash:016x}"), *count)
        };
        let files = self
            .files
            .iter()
            .map(|(name, known)| (name.clone(), known.counts.iter().map(spell).collect()));
        let json = serde_json::to_string_pretty(&Stored {
            version: VERSION,
            files: files.collect(),
        })?;
        let write = || -> io::Result<()> {
            let mut output = Output::create(&self.path, None)?;
            writeln!(output, "{json}")?;
            output.commit()
        };
        write().with_context(|| name_of(&self.path))
    }
}

fn fingerprint(key: &str) -> Result<Fingerprint> {
    let parts = key
        .split_once(':')
        .and_then(|(code, hash)| Code::named(code).zip(u64::from_str_radix(hash, 16).ok()));
    parts
        .map(|(code, hash)| Fingerprint(code, hash))
        .ok_or_else(|| anyhow!("`{key}` is not a code and a hash"))
}
