//! The public packages of `packages.txt`, fetched and unpacked into plain files.

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

/// Fonts and PDFs, which are most of the bytes and tell nothing that the other binary files do not.
const BULKY: [&str; 6] = ["afm", "otf", "pdf", "pfb", "ttf", "vf"];

pub struct Package {
    registry: &'static str,
    /// The name, with the version where the registry can pin one.
    request: &'static str,
    pub name: &'static str,
    /// It is in the part that CI runs.
    pub is_quick: bool,
}

impl Package {
    pub fn all() -> impl Iterator<Item = Self> {
        include_str!("packages.txt").lines().filter_map(|line| {
            let mut words = line.split(' ');
            let registry = words.next()?;
            let request = words.next()?;
            Some(Self {
                registry,
                request,
                name: request.split(['@', '=']).next()?,
                is_quick: words.next() == Some("quick"),
            })
        })
    }

    /// Its folder under `root`, fetched if it is not there yet.
    pub fn fetch(&self, root: &Path) -> Result<PathBuf> {
        let folder = root.join(format!("{}-{}", self.registry, self.name));
        if folder.exists() {
            return Ok(folder);
        }
        let (download, unpack) = match self.registry {
            "deb" => ("apt-get download $0", "dpkg-deb -x *.deb files"),
            "npm" => ("npm pack $0", "tar xf *.tgz --strip-components=1 -C files"),
            "pip" => (
                "python3 -m pip download --no-deps --only-binary :all: $0",
                "python3 -m zipfile -e *.whl files",
            ),
            other => bail!("unknown registry `{other}`"),
        };
        fs::create_dir_all(root)?;
        let scratch = tempfile::tempdir_in(root)?;
        let script = format!("{download} && mkdir files && {unpack}");
        let done = Command::new("sh")
            .args(["-c", &script, self.request])
            .current_dir(&scratch)
            .output()?;
        let complaint = String::from_utf8_lossy(&done.stderr);
        ensure!(
            done.status.success(),
            "could not get {}: {complaint}",
            self.request
        );
        let files = scratch.path().join("files");
        for path in files_under(&files)? {
            tidy(&path).context(path.display().to_string())?;
        }
        fs::rename(files, &folder)?;
        Ok(folder)
    }
}

/// Everything under `folder` that is no folder, in name order.
pub fn files_under(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        if entry.file_type()?.is_dir() {
            files.extend(files_under(&entry.path())?);
        } else {
            files.push(entry.path());
        }
    }
    files.sort();
    Ok(files)
}

/// Removes a link or a bulky file, and puts a compressed file's contents in its place.
fn tidy(path: &Path) -> io::Result<()> {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let extensions: Vec<&str> = name.split('.').skip(1).collect();
    if path.is_symlink() || extensions.iter().any(|found| BULKY.contains(found)) {
        return fs::remove_file(path);
    }
    let archive = File::open(path)?;
    let mut contents: Box<dyn Read> = match extensions.last() {
        Some(&"gz") => Box::new(flate2::read::MultiGzDecoder::new(archive)),
        Some(&"bz2") => Box::new(bzip2::read::MultiBzDecoder::new(archive)),
        Some(&"xz") => Box::new(lzma_rust2::XzReader::new(archive, true)),
        _ => return Ok(()),
    };
    let unpacked = path.with_extension("");
    if !extensions.contains(&"tar") && !unpacked.is_dir() && !unpacked.is_symlink() {
        io::copy(&mut contents, &mut File::create(unpacked)?)?;
    }
    fs::remove_file(path)
}
