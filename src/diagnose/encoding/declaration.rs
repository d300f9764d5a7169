//! Encoding declarations in XML, HTML, CSS and Python, which count as evidence and must stay true.

use std::ops::Range;

use memchr::memmem;

use crate::decode::Encoding;
use crate::diagnose::{Assumption, Cause, Spot, Verdict};

/// HTML allows 1,024 bytes, and real pages take more.
const REACH: usize = 4096;

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    /// Where the label lies.
    pub range: Range<usize>,
    pub label: String,
    pub encoding: Option<Encoding>,
}

impl Declaration {
    pub fn find(text: &[u8]) -> Option<Self> {
        text.strip_prefix(Encoding::UTF_8.bom())
            .unwrap_or(text)
            .trim_ascii_start()
            .first()
            .filter(|first| b"<@#".contains(first))?;
        let start = text[..text.len().min(REACH)].to_ascii_lowercase();
        let body = start
            .strip_prefix(Encoding::UTF_8.bom())
            .unwrap_or(&start)
            .trim_ascii_start();
        let skipped = start.len() - body.len();
        let after = |within: Range<usize>, key: &[u8]| {
            memmem::find(&start[within.clone()], key).map(|at| within.start + at + key.len())
        };
        let tag = |at: usize| {
            at..memchr::memchr(b'>', &start[at..]).map_or(start.len(), |length| at + length)
        };
        let xml = || {
            body.starts_with(b"<?xml")
                .then(|| after(tag(skipped), b"encoding"))
                .flatten()
        };
        let html = || {
            body.starts_with(b"<")
                .then(|| {
                    memmem::find_iter(&start, b"<meta").find_map(|at| html_charset(&start, tag(at)))
                })
                .flatten()
        };
        let css = || {
            body.starts_with(b"@charset ")
                .then_some(skipped + b"@charset".len())
        };
        let python = || {
            let first_end = memchr::memchr(b'\n', body).map_or(start.len(), |end| skipped + end);
            let second_end = memchr::memchr_iter(b'\n', body)
                .nth(1)
                .map_or(start.len(), |end| skipped + end);
            let comments = [skipped..first_end, first_end..second_end]
                .into_iter()
                .take_while(|line| start[line.clone()].trim_ascii().starts_with(b"#"));
            let is_other_script = body.starts_with(b"#!")
                && [b"python", &b"ruby"[..]]
                    .iter()
                    .all(|name| after(skipped..first_end, name).is_none());
            let declares = |line: Range<usize>| {
                let at = after(line.clone(), b"coding")
                    .filter(|&at| matches!(start.get(at), Some(b':' | b'=')))?;
                // Python takes any comment with these words, but so would every YAML and INI file.
                let before = &start[line.start..at];
                let is_bare = matches!(
                    before.trim_ascii()[1..].trim_ascii(),
                    b"coding" | b"encoding"
                );
                (is_bare
                    || [&b"-*-"[..], b"vim:", b"python"]
                        .iter()
                        .any(|sign| memmem::find(before, sign).is_some()))
                .then_some(at)
            };
            comments.filter(|_| !is_other_script).find_map(declares)
        };
        let key_end = xml().or_else(html).or_else(css).or_else(python)?;
        let from = key_end
            + start[key_end..]
                .iter()
                .take_while(|byte| b"=: \t\"'".contains(byte))
                .count();
        let length = start[from..]
            .iter()
            .take_while(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(byte))
            .count();
        let label = String::from_utf8_lossy(&text[from..from + length]).into_owned();
        (length > 0).then(|| Self {
            range: from..from + length,
            encoding: label.parse().ok(),
            label,
        })
    }

    /// The label of `encoding`, in this declaration's case.
    pub fn label_for(&self, encoding: Encoding) -> String {
        if self.label.contains(|c: char| c.is_ascii_uppercase()) {
            encoding.name().into()
        } else {
            encoding.name().to_ascii_lowercase()
        }
    }

    /// Whether a program that believes it reads `sample`, which is in `actual`, rightly.
    fn fits(&self, declared: Encoding, actual: Encoding, sample: &[u8]) -> bool {
        let browser = encoding_rs::Encoding::for_label(self.label.as_bytes())
            .is_some_and(|standard| standard.name() == actual.name());
        match (declared.is_wide(), actual.is_wide()) {
            (false, false) => browser || declared.decode(sample) == actual.decode(sample),
            _ => declared.unit() == actual.unit(),
        }
    }
}

/// The place after `charset` in the `<meta>` at `tag` of the lower-cased `start`, if that declares the encoding.
fn html_charset(start: &[u8], tag: Range<usize>) -> Option<usize> {
    let before = &start[..tag.start];
    let inside = &start[tag.clone()];
    let is_commented_out = memmem::rfind(before, b"<!--") > memmem::rfind(before, b"-->");
    let at = memmem::find(inside, b"charset").filter(|_| !is_commented_out)?;
    let is_attribute = inside[..at]
        .iter()
        .filter(|byte| b"\"'".contains(byte))
        .count()
        % 2
        == 0
        && inside[at - 1].is_ascii_whitespace();
    (is_attribute || memmem::find(inside, b"content-type").is_some())
        .then_some(tag.start + at + b"charset".len())
}

/// The fault in the declaration that `text` starts with: the bytes contradict it, or will once they are transcoded.
pub(in crate::diagnose) fn check(text: &[u8], verdict: &Verdict) -> Option<Spot> {
    let declaration = Declaration::find(text)?;
    let declared = declaration.encoding?;
    let actual = verdict
        .first_encoding()
        .or(declared.is_wide().then_some(Encoding::UTF_8))?;
    let is_undecided = verdict.whole.as_ref().is_some_and(|whole| whole.has_doubt)
        || !actual.is_unicode()
            && verdict
                .pages()
                .first()
                .is_some_and(|page| page.rival().is_some());
    let cause = match (declared == actual
        || declaration.fits(declared, actual, verdict.head().bytes()))
        && (declared == Encoding::UTF_8) == (actual == Encoding::UTF_8)
    {
        false => Cause::Declaration {
            declared: declaration.label.as_str().into(),
            actual,
        },
        true if actual == Encoding::UTF_8 => return None,
        true => Cause::Transcoded(actual),
    };
    let is_given = matches!(verdict.policy.assumption, Assumption::Exactly(_));
    let replacement = (is_given || !is_undecided).then(|| declaration.label_for(Encoding::UTF_8));
    Some(Spot {
        range: declaration.range,
        cause,
        replacement,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_language_declares_in_its_own_way() {
        for (text, label) in [
            (
                "\u{feff}<?xml version=\"1.0\" encoding='Shift_JIS'?>",
                Some("Shift_JIS"),
            ),
            (
                "<!doctype html>\n<meta name=a><META CHARSET=koi8-r>",
                Some("koi8-r"),
            ),
            (
                "<html><meta http-equiv=\"Content-Type\" content=\"text/html; charset=gb2312\">",
                Some("gb2312"),
            ),
            ("@charset \"iso-8859-15\";", Some("iso-8859-15")),
            (
                "#!/usr/bin/python\n# -*- coding: latin-1 -*-\n",
                Some("latin-1"),
            ),
            (
                "# Notes\nUse <meta charset=latin1> or coding: latin-1\n",
                None,
            ),
            (
                "<meta name=a content=\"why charset=latin1\"><!-- <meta charset=gbk> --><meta charset=utf-8>",
                Some("utf-8"),
            ),
            ("# input encoding: cp1252\n", None),
            ("#!/bin/sh\n# coding: latin-1\n", None),
            ("<?xml version=\"1.0\"?><a encoding=\"base64\"/>", None),
        ] {
            assert_eq!(
                Declaration::find(text.as_bytes())
                    .map(|found| found.label)
                    .as_deref(),
                label,
                "{text}"
            );
        }
    }
}
