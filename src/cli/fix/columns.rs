//! The names that `--column` gives, and whether the sources have them.

use anyhow::{Result, bail};

use crate::diagnose::Verdict;
use crate::format::Format;

pub struct Columns<'a> {
    wanted: &'a [String],
    /// Those that no source has had so far.
    missing: Vec<&'a String>,
    /// The names that the last table had.
    met: Vec<String>,
}

impl<'a> Columns<'a> {
    pub fn new(wanted: &'a [String]) -> Self {
        Self {
            wanted,
            missing: wanted.iter().collect(),
            met: Vec::new(),
        }
    }

    /// Whether this source may have any of them, which is so if none was named.
    pub fn may_be_in(&mut self, verdict: &Verdict) -> bool {
        if self.wanted.is_empty() {
            return true;
        }
        let structure = verdict.structure();
        let names = structure.column_names().unwrap_or_default();
        // JSON may have any key, however late.
        let may_have = |wanted: &str| {
            let is_a_number = structure.is_table()
                && wanted
                    .parse::<usize>()
                    .is_ok_and(|number| number > 0 && (number <= names.len() || names.is_empty()));
            structure.format == Format::Json
                || is_a_number
                || names.iter().any(|name| name == wanted)
        };
        self.missing.retain(|wanted| !may_have(wanted));
        if !names.is_empty() {
            self.met = names.into();
        }
        self.wanted.iter().any(|wanted| may_have(wanted))
    }

    pub fn check_all_met(&self) -> Result<()> {
        match (self.missing.first(), &self.met[..]) {
            (None, _) => Ok(()),
            (Some(wanted), []) => bail!(
                "there is no column `{wanted}`: only a table with a header and JSON have names"
            ),
            (Some(wanted), met) => bail!(
                "there is no column `{wanted}`; the columns are {}",
                met.join(", ")
            ),
        }
    }
}
