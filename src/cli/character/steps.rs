//! `char --steps`: the working of an encoding or a decoding, for a terminal, a handout or a slide.

use std::io::Write;

use anyhow::{Result, anyhow, bail};
use serde_json::json;

use super::{Answer, Arguments, Format, answers};
use crate::cli::Status;
use crate::cli::console::Console;
use crate::decode::Encoding;
use crate::layout::Line;
use crate::teach::lessons::MOST_BYTES;
use crate::teach::slide;
use crate::teach::working::{self, Working};
use crate::wrapper::{parse_bytes, prefixed_bytes};

const MOST_CHARACTERS: usize = 16;

/// The bytes that the query gives, if it is not characters. One `0x41` is a code point.
fn bytes_given(query: &[String]) -> Result<Option<Vec<u8>>> {
    let query = query.join(" ");
    match query.strip_prefix("hex:") {
        Some(digits) => parse_bytes(&digits.replace("hex:", ""))
            .map(Some)
            .map_err(|cause| anyhow!(cause)),
        None => Ok(prefixed_bytes(&query).filter(|bytes| bytes.len() > 1)),
    }
}

fn workings(arguments: &Arguments) -> Result<Vec<Working>> {
    let encoding = arguments.encoding;
    let unknown = || anyhow!("--steps works in UTF-8 and UTF-16; {encoding} has no such steps");
    if let Some(bytes) = bytes_given(&arguments.query)? {
        if !(1..=MOST_BYTES).contains(&bytes.len()) {
            bail!("--steps takes from 1 to {MOST_BYTES} bytes");
        }
        return Ok(vec![
            working::decoding(&bytes, encoding).ok_or_else(unknown)?,
        ]);
    }
    let mut all = Vec::new();
    let mut characters = Vec::new();
    let is_one_word =
        matches!(&arguments.query[..], [only] if only.chars().all(char::is_alphanumeric));
    for answer in answers(arguments) {
        match answer.map_err(|cause| anyhow!(cause))? {
            // Escapes of bytes need not spell characters.
            Answer::Exact(sequences)
                if sequences.iter().any(|sequence| sequence.char().is_none()) =>
            {
                all.push(working::from_utf8(
                    &sequences
                        .iter()
                        .flat_map(|sequence| sequence.bytes().to_vec())
                        .collect::<Vec<u8>>(),
                ));
            }
            Answer::Exact(sequences) => {
                characters.extend(sequences.iter().filter_map(|sequence| sequence.char()))
            }
            // A word that is no one character's name is the text itself.
            Answer::Table(_) if is_one_word => characters.extend(arguments.query[0].chars()),
            Answer::Table(rows) => characters.extend(rows.concat().chars()),
        }
    }
    if characters.len() > MOST_CHARACTERS {
        bail!(
            "--steps takes at most {MOST_CHARACTERS} characters, and this names {}",
            characters.len()
        );
    }
    for c in characters {
        match encoding {
            Encoding::UTF_8 if c.len_utf16() == 1 => all.extend(working::to_utf8(c)),
            Encoding::UTF_8 => {
                all.extend(working::to_utf8(c).into_iter().chain(working::to_utf16(c)))
            }
            Encoding::UTF_16LE | Encoding::UTF_16BE => all.extend(working::to_utf16(c)),
            _ => return Err(unknown()),
        }
    }
    Ok(all)
}

pub fn run(arguments: &Arguments, console: &mut Console) -> Result<Status> {
    let workings = workings(arguments)?;
    if workings.is_empty() {
        return Ok(super::found_nothing(arguments, console));
    }
    match arguments.format {
        Format::Text => {
            let width = console.width();
            console.print_all(
                workings
                    .iter()
                    .map(|working| working.lines(width))
                    .collect::<Vec<_>>()
                    .join(&Line::default()),
            )?;
        }
        Format::Markdown => {
            console.print_all(slide::markdown(&workings).into_iter().map(Line::plain))?
        }
        Format::Svg => console.out.write_all(slide::svg(&workings).as_bytes())?,
        Format::Json => {
            for Working { title, steps } in workings {
                let step = |step: &working::Step| json!({"label": step.label, "lines": step.rows.iter().map(Line::to_string).collect::<Vec<_>>()});
                console.json(
                    &json!({"title": title, "steps": steps.iter().map(step).collect::<Vec<_>>()}),
                )?;
            }
        }
    }
    Ok(Status::Fine)
}
