//! Writes a file so that it appears whole or not at all, and so that a full disk or a kill costs nothing.

#[cfg(unix)]
mod access;
mod backup;
mod destination;
mod identity;
mod packing;

use std::fs::{self, File, OpenOptions};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

pub use backup::{backed_up_by, free_backup_name};
pub use destination::{Backup, Destination};
pub use identity::{Stamp, is_same_file, is_standard_output, other_links};
use identity::{folder_of, follow_links};
pub use packing::Packing;
use tempfile::{Builder, TempPath};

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

impl Output {
    /// A new file is no more open to others than `source`, whose contents it will hold. An old one keeps its access.
    pub fn create(path: &Path, source: Option<&Path>) -> io::Result<Self> {
        let existing = fs::metadata(path).ok();
        // A file that the shell opened as this program's output may hold earlier output, so it is added to.
        let is_own_output = is_standard_output(path) || is_same_file(path, "/dev/stderr".as_ref());
        if is_own_output || existing.as_ref().is_some_and(|found| !found.is_file()) {
            return Ok(Self {
                file: OpenOptions::new().append(true).open(path)?,
                target: path.into(),
                draft: Draft::Direct,
            });
        }
        let target = follow_links(path)?;
        let (file, draft) = create_draft(folder_of(&target), source)?;
        #[cfg(unix)]
        match (existing, source) {
            (Some(_), _) => access::take_over(&file, &target)?,
            (None, Some(source)) => access::restrict_to(&file, source)?,
            (None, None) => {}
        }
        #[cfg(not(unix))]
        if let Some(existing) = existing {
            file.set_permissions(existing.permissions())?;
        }
        Ok(Self {
            file,
            target,
            draft,
        })
    }

    /// Lets only its owner read it.
    pub fn keep_private(&self) -> io::Result<()> {
        #[cfg(unix)]
        if !matches!(self.draft, Draft::Direct) {
            self.file
                .set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
        }
        Ok(())
    }

    /// Whether committing would put an end to a file that has contents.
    pub fn replaces_contents(&self) -> bool {
        !matches!(self.draft, Draft::Direct)
            && fs::metadata(&self.target).is_ok_and(|old| old.len() > 0)
    }

    /// Keeps the file that is about to be replaced, and gives the name that it is kept under.
    pub fn back_up(&self) -> io::Result<PathBuf> {
        let backup = free_backup_name(&self.target)?;
        // A backup must not change when another link to the original is edited, and some file systems have no links.
        let may_link = cfg!(unix) && other_links(&self.target) == 0;
        if !may_link || fs::hard_link(&self.target, &backup).is_err() {
            let mut copy = Self::create(&backup, Some(&self.target))?;
            io::copy(&mut File::open(&self.target)?, &mut copy.file)?;
            copy.file.sync_all()?;
            copy.commit()?;
        }
        Ok(backup)
    }

    /// Makes sure that what was written is on the disk, which must be so before anything else is given up for it.
    pub fn secure(&self) -> io::Result<()> {
        match self.draft {
            Draft::Direct => Ok(()),
            _ => self.file.sync_all(),
        }
    }

    /// Closes the file under a temporary name beside its target, which goes when it is dropped.
    pub fn close(self) -> io::Result<Option<TempPath>> {
        match self.draft {
            Draft::Direct => Ok(None),
            Draft::Named(path) => Ok(Some(path)),
            #[cfg(target_os = "linux")]
            Draft::Unnamed => {
                use rustix::fs::{AtFlags, CWD, linkat};
                let unnamed = descriptor_path(&self.file);
                let link =
                    |name: &Path| Ok(linkat(CWD, &unnamed, CWD, name, AtFlags::SYMLINK_FOLLOW)?);
                let linked = Builder::new().make_in(folder_of(&self.target), link)?;
                Ok(Some(linked.into_temp_path()))
            }
        }
    }

    /// Puts the file in its place.
    pub fn commit(self) -> io::Result<()> {
        let target = self.target.clone();
        let replaces = self.replaces_contents();
        if replaces {
            self.secure()?;
        }
        if let Some(draft) = self.close()? {
            draft.persist(&target)?;
        }
        if replaces {
            sync_folder_of(&target);
        }
        Ok(())
    }
}

/// Puts a new name on the disk. The file is in place by now, so a system that cannot do this is no failure.
pub fn sync_folder_of(path: &Path) {
    if let Ok(folder) = follow_links(path).and_then(|path| File::open(folder_of(&path))) {
        let _ = folder.sync_all();
    }
}

#[cfg(target_os = "linux")]
fn descriptor_path(file: &File) -> PathBuf {
    format!("/proc/self/fd/{}", std::os::fd::AsRawFd::as_raw_fd(file)).into()
}

#[cfg(unix)]
fn create_draft(folder: &Path, source: Option<&Path>) -> io::Result<(File, Draft)> {
    use std::os::unix::fs::PermissionsExt;
    let mode = access::mode_for_contents_of(source);
    #[cfg(target_os = "linux")]
    {
        use rustix::fs::{Mode, OFlags, open};
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        if let Ok(file) = open(folder, flags, Mode::from_raw_mode(mode)).map(File::from)
            && descriptor_path(&file).exists()
        {
            return Ok((file, Draft::Unnamed));
        }
    }
    let permissions = fs::Permissions::from_mode(mode);
    let (file, path) = Builder::new()
        .permissions(permissions)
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
