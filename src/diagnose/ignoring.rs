//! The comments `mojiscope: ignore` and `mojiscope: ignore-file`, which may name codes.

use std::ops::Range;

use super::cause::Cause;
use super::code::{Code, Codes};
use super::fault::Fault;
use crate::format::{Format, IGNORE_COMMENT};
use crate::text::{line_around, line_end, nearest_word};

/// What the comments of a block turn off.
#[derive(Default)]
pub struct Ignored {
    everywhere: Codes,
    /// In order.
    lines: Vec<(Range<usize>, Codes)>,
    /// A misspelt code is a fault, and its comment turns nothing off.
    pub misspelt: Vec<Fault>,
}

struct Comment {
    at: usize,
    is_for_file: bool,
    codes: Result<Codes, Fault>,
}

fn comments(text: &[u8], format: Format) -> impl Iterator<Item = Comment> {
    memchr::memmem::find_iter(
        if format.has_comments() { text } else { &[] },
        IGNORE_COMMENT,
    )
    .filter_map(move |at| {
        let mut start = at + IGNORE_COMMENT.len();
        let is_for_file = text[start..].starts_with(b"-file");
        start += if is_for_file { "-file".len() } else { 0 };
        let rest = &text[start..text.len().min(start + 256)];
        let rest = &rest[..line_end(rest, 0)];
        let is_longer_word = rest.first().is_some_and(u8::is_ascii_alphanumeric);
        (!is_longer_word).then(|| Comment {
            at,
            is_for_file,
            codes: codes_in(rest, start),
        })
    })
}

/// The codes that `words` start with, or all if it is only prose. They start at `start` in the text.
fn codes_in(words: &[u8], start: usize) -> Result<Codes, Fault> {
    let mut codes = Codes::NONE;
    let mut at = start;
    for word in words.split(|byte| b" \t,[]()=:".contains(byte)) {
        let length = word
            .iter()
            .take_while(|byte| byte.is_ascii_alphabetic() || b"-_".contains(byte))
            .count();
        let name = str::from_utf8(&word[..length])
            .unwrap_or_default()
            .trim_end_matches('-');
        let nearest = nearest_word(name, Code::ALL.map(Code::name)).and_then(Code::named);
        match nearest {
            _ if word.is_empty() => {}
            Some(code) if code.name() == name => codes = codes.with(code.into()),
            Some(code) => {
                return Err(Fault::new(
                    at..at + name.len(),
                    Cause::MisspeltCode(name.into(), code),
                    None,
                ));
            }
            None => break,
        }
        at += word.len() + 1;
    }
    Ok(if codes == Codes::NONE {
        Codes::ALL
    } else {
        codes
    })
}

pub fn for_whole_file(head: &[u8], format: Format) -> Codes {
    let for_file = comments(head, format).filter(|comment| comment.is_for_file);
    for_file
        .filter_map(|comment| comment.codes.ok())
        .fold(Codes::NONE, Codes::with)
}

impl Ignored {
    pub fn new(text: &[u8], format: Format, everywhere: Codes) -> Self {
        let mut ignored = Self {
            everywhere,
            ..Self::default()
        };
        for comment in comments(text, format) {
            match comment.codes {
                Err(fault) => ignored.misspelt.push(fault),
                Ok(_) if comment.is_for_file => {}
                Ok(codes) => {
                    let own = line_around(text, comment.at);
                    let past = |at: usize| {
                        memchr::memchr(b'\n', &text[at..])
                            .map_or(text.len(), |length| at + length + 1)
                    };
                    ignored.lines.push((own.start..past(past(own.end)), codes));
                }
            }
        }
        ignored
    }

    pub fn is_empty(&self) -> bool {
        self.everywhere == Codes::NONE && self.lines.is_empty()
    }

    pub fn is_everywhere(&self, code: Code) -> bool {
        self.everywhere.has(code)
    }

    pub fn covers(&self, code: Code, at: usize) -> bool {
        let earlier = &self.lines[..self.lines.partition_point(|(range, _)| range.start <= at)];
        let mut here = earlier.iter().rev().take_while(|(range, _)| range.end > at);
        self.everywhere.has(code) || here.any(|(_, codes)| codes.has(code))
    }

    /// Whether nothing is left of `fault`. A region's ignored lines at its start are taken off it.
    pub fn takes(&self, fault: &mut Fault, text: &[u8]) -> bool {
        let code = fault.kind.cause.code();
        if code != Code::WrongEncoding {
            // A label must not follow a transcoding that is not made.
            let follows_nothing =
                !fault.kind.cause.is_finding() && self.everywhere.has(Code::WrongEncoding);
            return follows_nothing
                || fault.kind.cause.is_finding() && self.covers(code, fault.start());
        }
        if !self.covers(code, fault.start()) {
            return false;
        }
        let first_left = fault
            .bad_parts(text)
            .find(|part| !self.covers(code, part.start));
        first_left
            .map(|part| fault.move_to(part.start..fault.end()))
            .is_none()
    }
}
