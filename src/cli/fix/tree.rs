//! Where each repair goes: one source to one place, or the files of folders and containers into a folder or in place.

use std::collections::HashSet;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Run;
use super::account::totals;
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::destination::{file_named, name_of};
use crate::cli::inputs::is_fatal;
use crate::cli::origin::{Origin, name_from};
use crate::cli::walk::Walk;
use crate::container::Contents;
use crate::layout::figures::count;
use crate::layout::{Line, Tone};
use crate::rewrite::Outcome;
use crate::rewrite::output::is_same_file;

const NEVER_IN_PLACE: &str = "a container is never changed in place; -o FOLDER writes its members";

pub fn run(run: &mut Run, origins: Vec<Origin>, console: &mut Console) -> Result<Status> {
    let arguments = run.arguments;
    let output = file_named(&arguments.output);
    let mut origin = match &origins[..] {
        [only] if !only.path().is_some_and(Path::is_dir) => only.clone(),
        _ => return Tree::new(run, &origins)?.fix_all(origins, console),
    };
    let input = loop {
        let container = match origin
            .contents(arguments.reading.raw)
            .with_context(|| origin.name())?
        {
            Contents::Single(input) => break input,
            Contents::Container(container) => container,
        };
        let own_extension = origin.whole_path().and_then(Path::extension);
        if arguments.in_place
            || own_extension.is_some() && output.and_then(Path::extension) == own_extension
        {
            bail!("{}: {NEVER_IN_PLACE}", origin.name());
        }
        // A workbook with one sheet, say, can go to one file.
        let is_for_one_file =
            output.is_none_or(|path| path.extension().is_some() && !path.is_dir());
        let members: Vec<Origin> = origin
            .members(container)?
            .take(2)
            .filter_map(Result::ok)
            .collect();
        match &members[..] {
            [only] if is_for_one_file => {
                origin = Origin::of_path(only.whole_path().map(Path::to_owned).unwrap_or_default())
            }
            [first, ..] if output.is_none() && !arguments.diff => {
                bail!(
                    "{}: it has several members; name one, as in{}, or give -o FOLDER",
                    origin.name(),
                    first.as_arguments()
                )
            }
            _ => return Tree::new(run, &origins)?.fix_all(origins, console),
        }
    };
    let path = match origin.path() {
        _ if arguments.diff => None,
        Some(path) if arguments.in_place && path.is_file() => Some(path),
        _ if arguments.in_place && matches!(origin, Origin::Member(_)) => {
            bail!("{}: {NEVER_IN_PLACE}", origin.name())
        }
        _ if arguments.in_place => bail!("{}: --in-place needs a regular file", origin.name()),
        _ => output,
    };
    run.fix(&origin, input, path, console)?;
    Ok(console.status_if_cut_off)
}

struct Tree<'r, 'a> {
    run: &'r mut Run<'a>,
    /// The folder to write into, if the files are not replaced or only previewed.
    output: Option<&'a Path>,
    /// The real paths of the inputs, which no output may lie in.
    inputs: Vec<PathBuf>,
    written: HashSet<PathBuf>,
    total: Outcome,
    files: u64,
    changed: u64,
    passed_over: u64,
    status: Status,
}

impl<'r, 'a> Tree<'r, 'a> {
    fn new(run: &'r mut Run<'a>, origins: &[Origin]) -> Result<Self> {
        let arguments = run.arguments;
        let output = file_named(&arguments.output);
        if arguments.rejects.is_some() || output.is_none() && !arguments.in_place && !arguments.diff
        {
            bail!("several files need -o FOLDER, --in-place or --diff, and cannot share --rejects");
        }
        let inputs: Vec<PathBuf> = origins
            .iter()
            .filter_map(|origin| origin.file()?.canonicalize().ok())
            .collect();
        if let Some(output) = output {
            let whole = std::path::absolute(output)?;
            let existing = whole
                .ancestors()
                .find_map(|folder| folder.canonicalize().ok())
                .unwrap_or_default();
            if inputs.iter().any(|input| existing.starts_with(input)) {
                bail!(
                    "{}: the output folder must lie outside the input; --in-place replaces the files",
                    name_of(output)
                );
            }
            if output.exists() && !output.is_dir() {
                bail!(
                    "{}: several files need a folder to go into",
                    name_of(output)
                );
            }
        }
        Ok(Self {
            run,
            output,
            inputs,
            written: HashSet::new(),
            total: Outcome::default(),
            files: 0,
            changed: 0,
            passed_over: 0,
            status: Status::Fine,
        })
    }

    fn fix_all(mut self, origins: Vec<Origin>, console: &mut Console) -> Result<Status> {
        let walk = Walk::default();
        let is_one = origins.len() == 1;
        for root in origins {
            let root_path = root.whole_path().map(Path::to_owned).unwrap_or_default();
            // Several inputs each keep their own name in the output.
            let own_name = match root_path
                .canonicalize()
                .as_deref()
                .unwrap_or(&root_path)
                .file_name()
            {
                _ if is_one => PathBuf::new(),
                name => name.unwrap_or("stdin".as_ref()).into(),
            };
            for origin in walk.expand(vec![root]) {
                let result = origin.and_then(|origin| {
                    let within = origin
                        .path()
                        .and_then(|path| path.strip_prefix(&root_path).ok());
                    let way: PathBuf = own_name
                        .components()
                        .chain(within.into_iter().flat_map(Path::components))
                        .collect();
                    self.fix(&origin, &way, console)
                });
                self.go_on_after(result, console)?;
            }
        }
        let verb = if self.run.arguments.diff {
            "would change"
        } else {
            "changed"
        };
        let files = count(self.files, "file");
        let mut parts = vec![format!("{} of {files} {verb}", self.changed)];
        parts.extend(
            totals(&self.total, self.run.arguments)
                .into_iter()
                .skip(usize::from(self.changed == 0)),
        );
        parts.extend((self.passed_over > 0).then(|| format!("{} passed over", self.passed_over)));
        parts.extend(
            (walk.ignored() > 0)
                .then(|| format!("{} left out by ignore files", count(walk.ignored(), "path"))),
        );
        console.tell(&Line::new(parts.join("; "), Tone::Strong));
        self.run.check_columns()?;
        Ok(self.status.max(console.status_if_cut_off))
    }

    fn go_on_after(&mut self, result: Result<()>, console: &mut Console) -> Result<()> {
        match result {
            Err(error) if !is_fatal(&error) => {
                console.complain(&format!("{error:#}"));
                self.status = Status::Trouble;
                Ok(())
            }
            other => other,
        }
    }

    /// `way` is the path of its result within the output folder.
    fn fix(&mut self, origin: &Origin, way: &Path, console: &mut Console) -> Result<()> {
        let arguments = self.run.arguments;
        let is_in_place = arguments.in_place && !arguments.diff;
        let is_the_log = self
            .run
            .log
            .as_ref()
            .zip(origin.path())
            .is_some_and(|(log, path)| is_same_file(log.path(), path));
        if origin.is_walked()
            && (is_the_log || arguments.in_place && origin.path().is_some_and(is_backup))
        {
            self.passed_over += 1;
            return Ok(());
        }
        let contents = origin
            .contents(arguments.reading.raw)
            .with_context(|| origin.name())?;
        let is_file_of_text = origin.path().is_some()
            && matches!(&contents, Contents::Single(input) if input.table.is_none());
        if arguments.in_place && !is_file_of_text {
            if !origin.is_walked() {
                bail!("{}: {NEVER_IN_PLACE}", origin.name());
            }
            console.tell(&Line::new(
                format!("{}: {NEVER_IN_PLACE}", origin.name()),
                Tone::Warning,
            ));
            self.passed_over += 1;
            return Ok(());
        }
        let input = match contents {
            Contents::Single(input) => input,
            Contents::Container(container) => {
                for member in origin.members(container)? {
                    let result = member.and_then(|member| {
                        self.fix(
                            &member,
                            &way.join(tamed(member.member_name().unwrap_or_default())),
                            console,
                        )
                    });
                    self.go_on_after(result, console)?;
                }
                return Ok(());
            }
        };
        let path = match self.output {
            Some(output) => {
                let mut way = way.to_owned();
                if input.table.is_some() {
                    way.add_extension("csv");
                }
                Some(
                    self.make_way(output, &way, origin)
                        .with_context(|| origin.name())?,
                )
            }
            None => origin.path().filter(|_| is_in_place).map(Path::to_owned),
        };
        match self.run.fix(origin, input, path.as_deref(), console)? {
            Some(outcome) => {
                self.files += 1;
                self.changed += u64::from(outcome.is_changed);
                self.total.merge(&outcome);
            }
            None => self.passed_over += 1,
        }
        Ok(())
    }

    /// Makes the folders of `way` in `output`, and gives the file's path. No link on it is followed, so it cannot lead out.
    fn make_way(&mut self, output: &Path, way: &Path, origin: &Origin) -> Result<PathBuf> {
        if !output.exists() {
            fs::create_dir_all(output.parent().unwrap_or(output))?;
            create_folder(output, self.inputs.first().map(PathBuf::as_path))?;
        }
        let mut path = output.to_owned();
        let depth = way.components().count();
        for (index, part) in way.components().enumerate() {
            path.push(part);
            if path.is_symlink() {
                bail!("{} is a link, which is not followed", name_of(&path));
            }
            if index + 1 < depth && !path.is_dir() {
                let model = origin
                    .path()
                    .and_then(|source| source.ancestors().nth(depth - index - 1));
                create_folder(&path, model).with_context(|| name_of(&path))?;
            }
        }
        let real = output.canonicalize()?.join(way);
        if self.inputs.iter().any(|input| real.starts_with(input))
            || !self.written.insert(way.into())
        {
            bail!(
                "it would replace {}, which is an input or another result",
                name_of(&path)
            );
        }
        Ok(path)
    }
}

/// The new folder is no more open to others than `model`, if that is one.
#[cfg_attr(not(unix), allow(unused))]
fn create_folder(path: &Path, model: Option<&Path>) -> io::Result<()> {
    let mut builder = fs::DirBuilder::new();
    #[cfg(unix)]
    if let Some(Ok(model)) = model.filter(|model| model.is_dir()).map(fs::metadata) {
        use std::os::unix::fs::{DirBuilderExt, MetadataExt};
        builder.mode(model.mode() & 0o777 | 0o700);
    }
    builder.create(path)
}

/// `a.csv.orig` or `a.csv.orig.1`, which a second run must leave as the original.
fn is_backup(path: &Path) -> bool {
    let is_numbered = path
        .extension()
        .and_then(|last| last.to_str())
        .is_some_and(|last| last.parse::<u64>().is_ok());
    let path = if is_numbered {
        path.with_extension("")
    } else {
        path.into()
    };
    path.extension()
        .is_some_and(|extension| extension == "orig")
}

/// A member's name as a path that stays within a folder: with no root, no drive and no way up.
fn tamed(name: &[u8]) -> PathBuf {
    let mut path = PathBuf::new();
    // A backslash is also the second byte of some characters, but parts names only on Windows.
    for part in name.split(|&byte| std::path::is_separator(byte.into())) {
        let is_forbidden = |byte: u8| byte == 0 || cfg!(windows) && byte == b':';
        let part: Vec<u8> = part
            .iter()
            .map(|&byte| if is_forbidden(byte) { b'_' } else { byte })
            .collect();
        match &part[..] {
            b"" | b"." => {}
            b".." => path.push("__"),
            _ => path.push(name_from(&part)),
        }
    }
    if path.as_os_str().is_empty() {
        "_".into()
    } else {
        path
    }
}
