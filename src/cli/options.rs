//! The flags that several commands share.

use std::ffi::OsString;
use std::path::PathBuf;

use anyhow::{Result, bail};

use super::origin::Origin;
use crate::diagnose::{Assumption, Policy};
use crate::wrapper::parse_bytes;

#[derive(Clone, Debug)]
pub struct Bytes(pub Vec<u8>);

pub fn hex_bytes(text: &str) -> Result<Bytes, String> {
    parse_bytes(text).map(Bytes)
}

/// Where the bytes come from, if not from a path, and how to read them.
#[derive(clap::Args, Clone, Debug, Default)]
#[command(next_help_heading = "Input")]
pub struct InputOptions {
    /// Read this string instead of a file
    #[arg(
        long,
        value_name = "STRING",
        conflicts_with = "hex",
        allow_hyphen_values = true
    )]
    pub text: Option<OsString>,
    /// Read these bytes instead of a file, as in 'c3 28'
    #[arg(long, value_name = "BYTES", value_parser = hex_bytes)]
    pub hex: Option<Bytes>,
    /// Read in this encoding instead of detecting it; `utf-8+NAME` for a file that mixes the two
    #[arg(short, long, value_name = "NAME")]
    pub encoding: Option<Assumption>,
    /// Read as this format, such as csv, tsv, json, sql or text [default: by the name, else the contents]
    #[arg(long = "as", value_name = "FORMAT")]
    pub read_as: Option<crate::format::Format>,
    /// Read the own bytes of an archive or another container, not its contents
    #[arg(long)]
    pub raw: bool,
    /// Do not look for .mojiscope.toml
    #[arg(long)]
    pub no_config: bool,
    /// Use this many threads [default: all cores]
    #[arg(long, value_name = "N", value_parser = clap::builder::RangedU64ValueParser::<usize>::new().range(1..=1024))]
    pub threads: Option<usize>,
}

impl InputOptions {
    pub fn assumption(&self) -> Assumption {
        self.encoding.unwrap_or_default()
    }

    pub fn policy(&self) -> Policy {
        Policy {
            assumption: self.assumption(),
            format: self.read_as,
            threads: self.threads,
            ..Policy::default()
        }
    }

    /// `policy`, with what the nearest `.mojiscope.toml` says about `origin`.
    pub fn configured(&self, policy: Policy, origin: &Origin) -> Result<Policy> {
        if self.no_config {
            Ok(policy)
        } else {
            Ok(super::config::apply(policy, origin)?)
        }
    }

    /// The flag that makes another command read in the same format, after a space.
    pub fn format_flag(&self) -> String {
        self.read_as
            .map_or(String::new(), |format| format!(" --as {format}"))
    }

    /// What to read: the paths, or the bytes given, or else standard input.
    pub fn origins(&self, paths: &[PathBuf]) -> Result<Vec<Origin>> {
        let given = self
            .text
            .clone()
            .map(Origin::Text)
            .or_else(|| self.hex.clone().map(|bytes| Origin::Hex(bytes.0)));
        Ok(match given {
            Some(_) if !paths.is_empty() => {
                bail!("give either a path or --text or --hex, not both")
            }
            Some(given) => vec![given],
            None if paths.is_empty() => vec![Origin::Stdin],
            None => paths.iter().cloned().map(Origin::of_path).collect(),
        })
    }

    pub fn origin(&self, path: Option<&PathBuf>) -> Result<Origin> {
        Ok(self
            .origins(path.map_or(&[], std::slice::from_ref))?
            .remove(0))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    #[default]
    Text,
    /// One object a line
    Json,
}
