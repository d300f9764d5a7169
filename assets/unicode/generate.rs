//! Writes the tables that no crate provides, from the Unicode Character Database.
//!
//! `cargo run --example generate-unicode -- UCD_FOLDER`

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

use anyhow::{Context, Result};

/// The name prefix of each range that UnicodeData.txt gives by its ends (The Unicode Standard, table 4-8).
const RANGE_PREFIXES: [(&str, &str); 4] = [
    ("<CJK Ideograph", "CJK UNIFIED IDEOGRAPH-"),
    ("<Tangut Ideograph", "TANGUT IDEOGRAPH-"),
    ("<Jurchen Character", "JURCHEN CHARACTER-"),
    ("<Seal Character", "SMALL SEAL CHARACTER-"),
];

fn main() -> Result<()> {
    let folder = env::args_os()
        .nth(1)
        .context("give the folder that holds UnicodeData.txt")?;
    let read =
        |name: &str| fs::read_to_string(Path::new(&folder).join(name)).context(name.to_owned());
    let assets = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/unicode");
    fs::write(
        assets.join("names.txt"),
        missing_names(&read("UnicodeData.txt")?)?,
    )?;
    fs::write(
        assets.join("aliases.txt"),
        aliases(&read("NameAliases.txt")?)?,
    )?;
    fs::write(assets.join("ages.txt"), ages(&read("DerivedAge.txt")?)?)?;
    Ok(())
}

/// Each data line as its first and last code point and its other fields.
fn records(file: &str) -> Result<Vec<(u32, u32, Vec<&str>)>> {
    let lines = file
        .lines()
        .filter_map(|line| line.split('#').next())
        .filter(|line| !line.trim().is_empty());
    lines
        .map(|line| {
            let mut fields = line.split(';').map(str::trim);
            let range = fields.next().unwrap_or_default();
            let (first, last) = range.split_once("..").unwrap_or((range, range));
            Ok((
                u32::from_str_radix(first, 16)?,
                u32::from_str_radix(last, 16)?,
                fields.collect(),
            ))
        })
        .collect()
}

fn missing_names(file: &str) -> Result<String> {
    let mut table = String::new();
    let mut previous = 0;
    for (code, _, fields) in records(file)? {
        let name = fields[0];
        let known = char::from_u32(code)
            .and_then(unicode_names2::name)
            .is_some();
        match RANGE_PREFIXES
            .iter()
            .find(|(label, _)| name.starts_with(label))
        {
            Some((_, prefix)) if name.ends_with("Last>") => {
                writeln!(table, "{previous:X};{code:X};{prefix}")?
            }
            _ if !known && !name.starts_with('<') => writeln!(table, "{code:X};{code:X};{name}")?,
            _ => {}
        }
        previous = code;
    }
    Ok(table)
}

fn aliases(file: &str) -> Result<String> {
    let row = |(code, _, fields): (u32, u32, Vec<&str>)| {
        format!("{code:X};{code:X};{};{}\n", fields[0], fields[1])
    };
    Ok(records(file)?.into_iter().map(row).collect())
}

fn ages(file: &str) -> Result<String> {
    let mut ranges = records(file)?;
    ranges.sort();
    ranges.dedup_by(|next, kept| {
        let continues = kept.1 + 1 == next.0 && kept.2 == next.2;
        if continues {
            kept.1 = next.1;
        }
        continues
    });
    Ok(ranges
        .iter()
        .map(|(first, last, fields)| format!("{first:X};{last:X};{}\n", fields[0]))
        .collect())
}
