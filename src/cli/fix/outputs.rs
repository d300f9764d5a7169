//! Where one source's repair is written, and its rejects.

use std::io::{self, Write};
use std::path::Path;

use anyhow::{Context, Result, bail};

use super::Arguments;
use crate::cli::destination::{self, file_named};
use crate::cli::origin::{Origin, name_of};
use crate::diagnose::Policy;
use crate::layout::figures::count;
use crate::rewrite::output::{Backup, Destination, is_same_file, is_standard_output};
use crate::rewrite::{Mode, Outcome};
use crate::scan::Scan;
use crate::source::Input;

#[derive(Clone, Copy)]
pub enum Target<'a> {
    /// The file that the user named, whose name says how to compress it; or standard output.
    Named(Option<&'a Path>),
    /// A file in an output folder. It has its source's name, so it is compressed as that is.
    InFolder(&'a Path),
}

/// `None` stands for standard output.
pub struct Outputs<'a> {
    file: Option<Destination>,
    rejects: Option<Destination>,
    arguments: &'a Arguments,
}

impl<'a> Outputs<'a> {
    pub fn open(
        target: Target,
        origin: &Origin,
        input: &Input,
        arguments: &'a Arguments,
    ) -> Result<Self> {
        let (path, file) = match target {
            Target::Named(path) => (path, destination::open(path, origin)?),
            Target::InFolder(path) => (Some(path), Some(in_folder(path, origin, input)?)),
        };
        let mut rejects = None;
        if arguments.rejects.is_some() {
            let rejects_path = file_named(&arguments.rejects);
            rejects = destination::open(rejects_path, origin)?;
            if is_same_place(path, rejects_path)
                || rejects.as_ref().is_some_and(Destination::replaces_input)
            {
                bail!("--rejects must be another file than the input and the output");
            }
        }
        Ok(Self {
            file,
            rejects,
            arguments,
        })
    }

    pub fn is_in_place(&self) -> bool {
        self.file.as_ref().is_some_and(Destination::replaces_input)
    }

    pub fn check_replaceable(&self, scan: &Scan) -> Result<()> {
        self.file
            .as_ref()
            .map_or(Ok(()), |file| destination::check_replaceable(file, scan))
    }

    pub fn take_file(&mut self) -> Option<Destination> {
        self.file.take()
    }

    pub fn mode<'m>(&'m mut self, standard_output: &'m mut (dyn Write + Send)) -> Mode<'m> {
        match (self.file.as_mut(), self.rejects.as_mut()) {
            (Some(sound), Some(damaged)) => Mode::Sort(&mut sound.writer, &mut damaged.writer),
            (Some(file), None) => match self.arguments.rejects {
                Some(_) => Mode::Sort(&mut file.writer, standard_output),
                None => Mode::Write(&mut file.writer),
            },
            (None, Some(damaged)) => Mode::Sort(standard_output, &mut damaged.writer),
            (None, None) => Mode::Write(standard_output),
        }
    }

    /// Puts the files in place, the rejects first, and says where everything went.
    pub fn commit(self, outcome: &Outcome) -> Result<Vec<String>> {
        let Self {
            file,
            rejects,
            arguments,
        } = self;
        let is_unchanged = !outcome.is_changed && outcome.rejected_records == 0;
        let output = match file {
            Some(destination) if destination.replaces_input() && is_unchanged => None,
            Some(destination) => {
                let name = name_of(destination.path());
                Some((destination.finish().context(name.clone())?, name))
            }
            None => None,
        };
        let mut notes = Vec::new();
        let set_aside = format!("{} set aside", count(outcome.rejected_records, "record"));
        if let Some(rejects) = rejects {
            let name = name_of(rejects.path());
            let rejects = rejects.finish().context(name.clone())?;
            if outcome.rejected_records == 0 && rejects.replaces_contents() {
                notes.push(format!("{set_aside}, so {name} keeps what it held"));
            } else {
                notes.push(format!("{set_aside} in {name}"));
                if let Some(earlier) = rejects.commit_only_copy().context(name)? {
                    notes.push(format!("what it held is now {}", name_of(&earlier)));
                }
            }
        } else if arguments.rejects.is_some() {
            notes.push(set_aside);
        }
        let backup = if arguments.no_backup {
            Backup::Drop
        } else {
            Backup::Keep
        };
        if let Some((output, name)) = output
            && let Some(original) = output.commit(backup).context(name)?
        {
            notes.push(format!("the original is {}", name_of(&original)));
        }
        Ok(notes)
    }
}

fn in_folder(path: &Path, origin: &Origin, input: &Input) -> Result<Destination> {
    let compression = input.compression().get().copied();
    Destination::packed(path, origin.file(), compression).with_context(|| name_of(path))
}

/// Copies a source into an output folder, whatever encoding was named for the run.
pub fn copy_whole(input: Input<'static>, origin: &Origin, path: &Path) -> Result<()> {
    let file = in_folder(path, origin, &input)?;
    Ok(copy(Scan::open(input, Policy::default())?, file)?)
}

/// Writes a source as it is.
pub fn copy(scan: Scan, mut file: Destination) -> io::Result<()> {
    for block in scan.into_blocks() {
        file.writer.write_all(block?.bytes())?;
    }
    file.finish()?.commit(Backup::Keep).map(drop)
}

/// Whether two outputs are one. `None` is standard output.
fn is_same_place(a: Option<&Path>, b: Option<&Path>) -> bool {
    match (a, b) {
        (Some(a), Some(b)) => is_same_file(a, b),
        (Some(file), None) | (None, Some(file)) => is_standard_output(file),
        (None, None) => true,
    }
}
