//! The findings in the names of files, folders and members.

use std::io;

use super::Run;
use super::groups::{About, Row};
use crate::cli::console::Console;
use crate::cli::origin::{Origin, spelt};
use crate::diagnose::{Policy, Severity};
use crate::engine::{Check, names};
use crate::rewrite::Plan;
use crate::scan::{Detail, Fingerprint, Group};

impl Run<'_> {
    /// Checks the names on the way to `origin`, and says whether one has a problem.
    pub(super) fn check_names(
        &mut self,
        origin: &Origin,
        check: &Check,
        console: &mut Console,
    ) -> io::Result<bool> {
        let mut has_problems = false;
        for name in self.names.new_in(origin) {
            let own = &check.verdict().policy;
            let policy = Policy {
                ignored: own.ignored,
                allowed: own.allowed.clone(),
                ..self.policy.clone()
            };
            let named = Origin::Path(name.path.clone());
            for finding in names::findings(&name.bytes, name.has_twin, &policy)? {
                if let Some(baseline) = &mut self.baseline {
                    let key = baseline.key_of(&name.path);
                    let mut known = baseline.lend(&key);
                    let is_known = known.takes(Fingerprint::of_bytes(finding.code(), b"\0name"));
                    baseline.give_back(key, known);
                    if is_known {
                        continue;
                    }
                }
                has_problems |= finding.severity() > Severity::Note;
                self.summary
                    .counts
                    .add(finding.code(), finding.severity(), 1);
                if self.arguments.summary {
                    let plan = Plan::default().also(&[finding.code()]);
                    let repaired = finding
                        .repair
                        .as_ref()
                        .map(|_| names::repaired(&name.bytes, &policy, &plan))
                        .transpose()?;
                    let group = Group {
                        example: spelt(&name.bytes),
                        repairable: repaired.is_some().into(),
                        repaired: repaired.map(|(bytes, _)| spelt(&bytes)),
                        ..Group::about(finding.cause.clone(), 1)
                    };
                    self.report.add(Row {
                        path: named.name(),
                        group,
                        about: About::Name,
                    });
                } else if self.detail != Detail::UntilAProblem {
                    self.list(&finding, &named, console)?;
                }
            }
        }
        Ok(has_problems)
    }
}
