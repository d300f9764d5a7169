//! Where each repair goes: one source to one place, or the files of folders and containers into a folder or in place.

use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use super::Run;
use super::folder::{Folder, tamed};
use super::outputs::{Target, copy_whole};
use super::report::totals;
use crate::cli::Status;
use crate::cli::console::Console;
use crate::cli::destination::file_named;
use crate::cli::inputs::is_fatal;
use crate::cli::origin::Origin;
use crate::cli::small_files::{Opened, side_by_side};
use crate::cli::walk::Walk;
use crate::container::Contents;
use crate::engine::Fix;
use crate::layout::figures::count;
use crate::layout::{Line, Tone};
use crate::rewrite::Outcome;
use crate::rewrite::output::{backed_up_by, is_same_file};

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
    run.fix(&origin, input, None, Target::Named(path), console)?;
    Ok(console.status_if_cut_off)
}

struct Tree<'r, 'a> {
    run: &'r mut Run<'a>,
    /// The folder to write into, if the files are not replaced or only previewed.
    output: Option<Folder<'a>>,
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
        let output = output
            .map(|path| Folder::new(path, origins, arguments.log.as_deref()))
            .transpose()?;
        Ok(Self {
            run,
            output,
            total: Outcome::default(),
            files: 0,
            changed: 0,
            passed_over: 0,
            status: Status::Fine,
        })
    }

    fn fix_all(mut self, origins: Vec<Origin>, console: &mut Console) -> Result<Status> {
        let walk = Walk::new(self.run.arguments.walking);
        let is_one = origins.len() == 1;
        for root in origins {
            self.fix_under(root, &walk, is_one, console)?;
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
        parts.extend(walk.left_out().phrases());
        console.tell(&Line::new(parts.join("; "), Tone::Strong));
        self.run.columns.check_all_met()?;
        Ok(self.status.max(console.status_if_cut_off))
    }

    /// Repairs `root`, or the files under it.
    fn fix_under(
        &mut self,
        root: Origin,
        walk: &Walk,
        is_only_root: bool,
        console: &mut Console,
    ) -> Result<()> {
        let root_path = root.whole_path().map(Path::to_owned).unwrap_or_default();
        // Several inputs each keep their own name in the output.
        let own_name = match root_path
            .canonicalize()
            .as_deref()
            .unwrap_or(&root_path)
            .file_name()
        {
            _ if is_only_root => PathBuf::new(),
            name => name.unwrap_or("stdin".as_ref()).into(),
        };
        let Run {
            arguments, plan, ..
        } = *self.run;
        let prepare = |opened: Result<Opened>| {
            let (origin, contents) = opened?;
            // If a job cannot be started, that is told when its turn comes.
            let job = match contents {
                Some(Contents::Single(input)) => arguments.start(&origin, input, plan).ok(),
                _ => None,
            };
            Ok((job.map(Fix::worked_ahead), origin))
        };
        let finish = |prepared: Result<(Option<Fix<'static, 'a>>, Origin)>| {
            let result = prepared.and_then(|(ahead, origin)| {
                let within = origin
                    .path()
                    .and_then(|path| path.strip_prefix(&root_path).ok());
                let way: PathBuf = own_name
                    .components()
                    .chain(within.into_iter().flat_map(Path::components))
                    .collect();
                self.fix(&origin, ahead, &way, console)
            });
            self.go_on_after(result, console).map(ControlFlow::Continue)
        };
        side_by_side(
            &mut walk.expand(vec![root]),
            &arguments.reading,
            prepare,
            finish,
        )
        .map(drop)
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
    fn fix(
        &mut self,
        origin: &Origin,
        ahead: Option<Fix<'static, 'a>>,
        way: &Path,
        console: &mut Console,
    ) -> Result<()> {
        let arguments = self.run.arguments;
        let is_in_place = arguments.in_place && !arguments.diff;
        let is_the_log = self
            .run
            .log
            .as_ref()
            .zip(origin.path())
            .is_some_and(|(log, path)| is_same_file(log.path(), path));
        if origin.is_walked()
            && (is_the_log || arguments.in_place && origin.path().and_then(backed_up_by).is_some())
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
            // As a folder of its members, its program could no longer open it.
            Contents::Container(container) if origin.is_walked() && container.is_a_document() => {
                self.passed_over += 1;
                if let Some(output) = &mut self.output {
                    let path = output.make_way(way, origin);
                    path.and_then(|path| copy_whole(container.into_input(), origin, &path))
                        .with_context(|| origin.name())?;
                }
                return Ok(());
            }
            Contents::Container(container) => {
                for member in origin.members(container)? {
                    let result = member.and_then(|member| {
                        self.fix(
                            &member,
                            None,
                            &way.join(tamed(member.member_name().unwrap_or_default())),
                            console,
                        )
                    });
                    self.go_on_after(result, console)?;
                }
                return Ok(());
            }
        };
        let in_folder;
        let target = match &mut self.output {
            Some(output) => {
                let mut way = way.to_owned();
                if input.table.is_some() {
                    way.add_extension("csv");
                }
                in_folder = output
                    .make_way(&way, origin)
                    .with_context(|| origin.name())?;
                Target::InFolder(&in_folder)
            }
            None => Target::Named(origin.path().filter(|_| is_in_place)),
        };
        match self.run.fix(origin, input, ahead, target, console)? {
            Some(outcome) => {
                self.files += 1;
                self.changed += u64::from(outcome.is_changed);
                self.total.merge(&outcome);
            }
            None => self.passed_over += 1,
        }
        Ok(())
    }
}
