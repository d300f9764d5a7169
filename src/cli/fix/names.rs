//! `fix --names`: repairs the names of files and folders.

use std::collections::HashSet;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Arguments;
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::names::Names;
use crate::cli::origin::{name_from, name_of};
use crate::cli::walk::Walk;
use crate::engine::names;
use crate::layout::figures::count;
use crate::layout::{Line, Tone};

pub fn run(arguments: &Arguments, console: &mut Console) -> Result<Status> {
    let origins = arguments.reading.origins(&arguments.paths)?;
    for origin in &origins {
        let Some(path) = origin.path() else {
            bail!("{}: --names needs files or folders", origin.name())
        };
        path.symlink_metadata().with_context(|| origin.name())?;
    }
    let plan = arguments.plan();
    let mut met = Names::under(&arguments.paths);
    let mut status = Status::Fine;
    let mut renames: Vec<(PathBuf, PathBuf)> = Vec::new();
    let mut taken = HashSet::new();
    for origin in Walk::new(arguments.walking).expand(origins) {
        let origin = origin?;
        for name in met.new_in(&origin) {
            let policy = arguments.reading.configured(arguments.policy(), &origin)?;
            let (repaired, has_error) = names::repaired(&name.bytes, &policy, &plan)?;
            let new = name.path.with_file_name(name_from(&repaired));
            let is_a_name = !repaired.contains(&0)
                && new
                    .file_name()
                    .is_some_and(|last| last.as_encoded_bytes() == repaired);
            let objection = if has_error {
                "no repair is sure; -e or --undo says how to read it".into()
            } else if repaired == name.bytes {
                continue;
            } else if !is_a_name {
                "its repair is no name".into()
            } else if new.symlink_metadata().is_ok() || !taken.insert(new.clone()) {
                format!("{} exists", name_of(&new))
            } else {
                renames.push((name.path, new));
                continue;
            };
            status = Status::Negative;
            console.tell(
                &Line::new("left  ", Tone::Error)
                    .with(format!("{}: {objection}", name_of(&name.path)), Tone::Plain),
            );
        }
    }
    // What is in a folder is renamed before the folder is.
    renames.sort_by_key(|(old, _)| std::cmp::Reverse(old.components().count()));
    let is_acting = arguments.in_place && !arguments.diff;
    let mut made = 0;
    for (old, new) in &renames {
        if is_acting && let Err(error) = rename_to_new(old, new) {
            console.complain(&format!("{}: {error}", name_of(old)));
            status = Status::Trouble;
            continue;
        }
        made += 1;
        console.print(
            &Line::plain(name_of(old))
                .with(" -> ", Tone::Faint)
                .with(name_of(new), Tone::Good),
        )?;
    }
    console.tell(&Line::plain(match made {
        0 => "no name to repair".into(),
        _ if is_acting => format!("repaired {}", count(made, "name")),
        _ => format!("would repair {}; --in-place renames", count(made, "name")),
    }));
    Ok(status)
}

/// Never replaces a file, not even one that has only just appeared, where the system can promise that.
fn rename_to_new(old: &Path, new: &Path) -> io::Result<()> {
    #[cfg(any(target_os = "linux", target_os = "macos"))]
    {
        use rustix::fs::{CWD, RenameFlags, renameat_with};
        match renameat_with(CWD, old, CWD, new, RenameFlags::NOREPLACE) {
            Err(
                rustix::io::Errno::INVAL | rustix::io::Errno::NOTSUP | rustix::io::Errno::NOSYS,
            ) => {}
            result => return Ok(result?),
        }
    }
    if new.symlink_metadata().is_ok() {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    std::fs::rename(old, new)
}
