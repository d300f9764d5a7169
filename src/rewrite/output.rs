//! Writes a file so that it appears whole or not at all, and so that a full disk or a kill costs nothing.

use std::ffi::OsString;
use std::fs::{self, File, Metadata, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use tempfile::{Builder, TempPath};

/// As Linux allows.
const MOST_LINKS: usize = 40;

pub struct Output {
    file: File,
    /// Where the file goes, links followed.
    target: PathBuf,
    draft: Draft,
}

enum Draft {
    /// A device or a pipe, which is written to as it is.
    Direct,
    /// A file with no name yet, which vanishes with the process.
    #[cfg(target_os = "linux")]
    Unnamed,
    Named(TempPath),
}

/// Enough about a file to tell that it has changed.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamp(u64, SystemTime, Option<(u64, u64)>);

impl Stamp {
    pub fn of(path: &Path) -> io::Result<Self> {
        let metadata = fs::metadata(path)?;
        Ok(Self(
            metadata.len(),
            metadata.modified()?,
            identity(&metadata),
        ))
    }
}

#[cfg(unix)]
fn identity(metadata: &Metadata) -> Option<(u64, u64)> {
    use std::os::unix::fs::MetadataExt;
    Some((metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
fn identity(_: &Metadata) -> Option<(u64, u64)> {
    None
}

/// Where links cannot be counted, there may be some.
fn has_other_links(path: &Path) -> bool {
    #[cfg(unix)]
    return fs::metadata(path)
        .is_ok_and(|metadata| std::os::unix::fs::MetadataExt::nlink(&metadata) > 1);
    #[cfg(not(unix))]
    return path.exists();
}

/// Whether two paths lead to one regular file, or would once it is made.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    let resolved = |path: &Path| {
        follow_links(path).ok().and_then(|path| {
            Some(
                folder_of(&path)
                    .canonicalize()
                    .ok()?
                    .join(path.file_name()?),
            )
        })
    };
    match (fs::metadata(a), fs::metadata(b)) {
        (Ok(a), Ok(b)) if identity(&a).is_some() => a.is_file() && identity(&a) == identity(&b),
        _ => resolved(a).is_some() && resolved(a) == resolved(b),
    }
}

fn folder_of(path: &Path) -> &Path {
    path.parent()
        .filter(|parent| !parent.as_os_str().is_empty())
        .unwrap_or(Path::new("."))
}

/// Where `path` leads, even if nothing is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let mut path = path.to_owned();
    for _ in 0..MOST_LINKS {
        match fs::read_link(&path) {
            Ok(next) => path = folder_of(&path).join(next),
            Err(_) => return Ok(path),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

impl Output {
    /// A new file is no more open to others than `source`, whose contents it will hold. An old one keeps its mode.
    pub fn create(path: &Path, source: Option<&Path>) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        // A file that the shell opened as this program's output may hold earlier output, so it is added to.
        let is_own_output = ["/dev/stdout", "/dev/stderr"]
            .iter()
            .any(|own| is_same_file(path, own.as_ref()));
        if is_own_output
            || existing
                .as_ref()
                .is_some_and(|existing| !existing.is_file())
        {
            return Ok(Self {
                file: OpenOptions::new().append(true).open(path)?,
                target: path.into(),
                draft: Draft::Direct,
            });
        }
        let target = follow_links(path)?;
        let (file, draft) = create_draft(folder_of(&target), source)?;
        if let Some(existing) = existing {
            // Only root may give a file away, and anyone else's copy is rightly their own.
            #[cfg(unix)]
            let _ = {
                use std::os::unix::fs::{MetadataExt, fchown};
                fchown(&file, Some(existing.uid()), Some(existing.gid()))
                    .or_else(|_| fchown(&file, None, Some(existing.gid())))
            };
            file.set_permissions(existing.permissions())?;
        }
        Ok(Self {
            file,
            target,
            draft,
        })
    }

    /// Keeps the file that is about to be replaced as `NAME.orig`, or `NAME.orig.1` and so on if that is taken.
    pub fn back_up(&self) -> io::Result<PathBuf> {
        for number in 0.. {
            let mut name = OsString::from(&self.target);
            name.push(if number == 0 {
                ".orig".into()
            } else {
                format!(".orig.{number}")
            });
            // A backup must not change when another link to the original is edited.
            let linked = if has_other_links(&self.target) {
                Err(io::ErrorKind::Unsupported.into())
            } else {
                fs::hard_link(&self.target, &name)
            };
            match linked {
                Err(_) if fs::symlink_metadata(&name).is_ok() => continue,
                // Some file systems have no hard links.
                Err(_) => {
                    let mut copy = Self::create(name.as_ref(), Some(&self.target))?;
                    io::copy(&mut File::open(&self.target)?, &mut copy.file)?;
                    copy.file.sync_all()?;
                    copy.commit()?;
                }
                Ok(()) => {}
            }
            return Ok(name.into());
        }
        Err(io::ErrorKind::AlreadyExists.into())
    }

    /// Makes sure that what was written is on the disk, which must be so before it replaces anything.
    pub fn secure(&self) -> io::Result<()> {
        if matches!(self.draft, Draft::Direct) || !self.target.exists() {
            Ok(())
        } else {
            self.file.sync_all()
        }
    }

    /// Puts the file in its place.
    pub fn commit(self) -> io::Result<()> {
        self.secure()?;
        let named = match self.draft {
            Draft::Direct => return Ok(()),
            Draft::Named(path) => path,
            #[cfg(target_os = "linux")]
            Draft::Unnamed => {
                use rustix::fs::{AtFlags, CWD, linkat};
                let link = |name: &Path| {
                    Ok(linkat(
                        CWD,
                        descriptor_path(&self.file),
                        CWD,
                        name,
                        AtFlags::SYMLINK_FOLLOW,
                    )?)
                };
                Builder::new()
                    .make_in(folder_of(&self.target), link)?
                    .into_temp_path()
            }
        };
        Ok(named.persist(&self.target)?)
    }
}

#[cfg(target_os = "linux")]
fn descriptor_path(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into()
}

/// The mode for a new file that will hold the contents of `source`, before the umask.
#[cfg(unix)]
pub fn mode_for_contents_of(source: Option<&Path>) -> u32 {
    let source = source
        .and_then(|source| fs::metadata(source).ok())
        .filter(Metadata::is_file);
    source.map_or(0o666, |source| {
        std::os::unix::fs::MetadataExt::mode(&source) & 0o777 | 0o600
    })
}

#[cfg(unix)]
fn create_draft(folder: &Path, source: Option<&Path>) -> io::Result<(File, Draft)> {
    use std::os::unix::fs::PermissionsExt;
    let mode = mode_for_contents_of(source);
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags, open};
        let unnamed = open(
            folder,
            OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC,
            Mode::from_raw_mode(mode),
        )
        .map(File::from);
        if let Some(file) = unnamed.ok().filter(|file| descriptor_path(file).exists()) {
            return Ok((file, Draft::Unnamed));
        }
    }
    let (file, path) = Builder::new()
        .permissions(fs::Permissions::from_mode(mode))
        .tempfile_in(folder)?
        .into_parts();
    Ok((file, Draft::Named(path)))
}

#[cfg(not(unix))]
fn create_draft(folder: &Path, _: Option<&Path>) -> io::Result<(File, Draft)> {
    let (file, path) = Builder::new().tempfile_in(folder)?.into_parts();
    Ok((file, Draft::Named(path)))
}

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.file.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}
