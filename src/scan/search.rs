//! Finds text in whichever encoding and normalization form a region has, or finds bytes.

use std::fmt::Write;
use std::ops::Range;
use std::str::FromStr;

use memchr::arch::all::packedpair::HeuristicFrequencyRank;
use memchr::memmem::{Finder, FinderBuilder};
use regex::bytes::{Regex, RegexBuilder};
use unicode_segmentation::UnicodeSegmentation;

use crate::decode::utf8;
use crate::diagnose::Decoded;
use crate::unicode::normalize::{Form, combines};
use crate::unicode::{names, properties};
use crate::wrapper::{parse_bytes, prefixed_bytes};

const LONGEST_QUERY: usize = 1024;

#[derive(Clone, Debug)]
pub struct Query {
    pattern: Regex,
    anchor: Option<Anchor>,
    kind: Kind,
    /// The most bytes that one hit can span.
    reach: usize,
}

/// A part that every match has, which is quicker to look for than the pattern.
#[derive(Clone, Debug)]
struct Anchor {
    part: Finder<'static>,
    /// The query as typed, which most matches are, and where in it the part starts.
    typed: String,
    lead: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Kind {
    /// Matches the source's bytes, not its text.
    Bytes,
    /// Bytes as an error message quotes them, where they start a sequence of UTF-8; or that spelling itself.
    Quoted,
    CodePoints,
    /// Matches whole letters: `cafe` is not found in `café`, however that is spelt.
    Text,
}

/// A match, as a range of a block's text and the offsets of its bytes in the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Hit {
    pub text: Range<usize>,
    pub offsets: Range<u64>,
}

/// The code points that `text` spells as `U+00E9` or `\N{NAME}`, one or several, if it has that form.
pub fn code_points(text: &str) -> Option<Result<String, String>> {
    let is_notation = |word: &str| {
        word.len() > 2
            && word
                .get(..2)
                .is_some_and(|start| start.eq_ignore_ascii_case("U+"))
    };
    if let Some(name) = text.strip_circumfix("\\N{", '}') {
        return Some(
            names::character(name)
                .map(String::from)
                .ok_or_else(|| format!("no character is named `{name}`")),
        );
    }
    let one = |word: &str| match u32::from_str_radix(&word[2..], 16) {
        Ok(0xd800..=0xdfff) => Err(format!("`{word}` is only half of a UTF-16 pair")),
        code => code
            .ok()
            .and_then(char::from_u32)
            .ok_or_else(|| format!("`{word}` is not a character")),
    };
    (!text.trim().is_empty() && text.split_whitespace().all(is_notation))
        .then(|| text.split_whitespace().map(one).collect())
}

impl FromStr for Query {
    type Err = String;

    fn from_str(query: &str) -> Result<Self, String> {
        Self::new(query, Case::Exact)
    }
}

/// Whether a capital and its small letter are different.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Case {
    Exact,
    Either,
}

impl Case {
    /// As pagers have it: case matters once `query` has a capital. The letter of an escape, as in `\S`, is none.
    pub fn smart(query: &str) -> Self {
        let before = [' '].into_iter().chain(query.chars());
        let has_capital = query
            .chars()
            .zip(before)
            .any(|(c, before)| c.is_uppercase() && before != '\\');
        if has_capital {
            Self::Exact
        } else {
            Self::Either
        }
    }
}

impl Query {
    /// A regular expression, in the syntax of the `regex` crate. `^` and `$` are the ends of a line.
    pub fn regular(expression: &str, case: Case) -> Result<Self, String> {
        let built = RegexBuilder::new(expression)
            .case_insensitive(case == Case::Either)
            .multi_line(true)
            .crlf(true)
            .build();
        let pattern = built.map_err(|error| {
            let report = error.to_string();
            let cause = report
                .lines()
                .last()
                .unwrap_or_default()
                .trim_start_matches("error: ");
            format!("that is no regular expression: {cause}")
        })?;
        Ok(Self {
            pattern,
            anchor: None,
            kind: Kind::CodePoints,
            reach: LONGEST_QUERY,
        })
    }

    /// Whether it is text, and not bytes, code points or a pattern.
    pub fn is_text(&self) -> bool {
        self.kind == Kind::Text
    }

    pub fn new(query: &str, case: Case) -> Result<Self, String> {
        let (pattern, kind) = if let Some(hex) = query.strip_prefix("hex:") {
            (exactly(&parse_bytes(hex)?), Kind::Bytes)
        } else if let Some(bytes) = prefixed_bytes(query).filter(|bytes| !bytes.is_ascii()) {
            (
                format!("{}|{}", exactly(&bytes), regex::escape(query)),
                Kind::Quoted,
            )
        } else if let Some(property) = query.strip_circumfix("\\p{", '}') {
            let ranges = properties::members(property)
                .ok_or_else(|| format!("`{property}` is no general category, script or block"))?;
            let scalars = ranges.iter().filter_map(|range| {
                Some((
                    char::from_u32(*range.start())?,
                    char::from_u32(*range.end())?,
                ))
            });
            let class = scalars.fold(String::new(), |mut class, (first, last)| {
                let _ = write!(
                    class,
                    "\\x{{{:x}}}-\\x{{{:x}}}",
                    u32::from(first),
                    u32::from(last)
                );
                class
            });
            (format!("[{class}]"), Kind::CodePoints)
        } else if let Some(text) = code_points(query) {
            (regex::escape(&text?), Kind::CodePoints)
        } else {
            (query.graphemes(true).map(spellings).collect(), Kind::Text)
        };
        if pattern.is_empty() || query.len() > LONGEST_QUERY {
            return Err(format!("a query has from 1 to {LONGEST_QUERY} bytes"));
        }
        let has_case = query.to_lowercase() != query.to_uppercase();
        let ignores_case = case == Case::Either && kind == Kind::Text && has_case;
        let pattern = RegexBuilder::new(&pattern)
            .case_insensitive(ignores_case)
            .build()
            .map_err(|_| format!("`{query}` matches no character"))?;
        Ok(Self {
            pattern,
            anchor: (kind == Kind::Text && !ignores_case)
                .then(|| anchor(query))
                .flatten(),
            kind,
            reach: 4 * query.len(),
        })
    }
}

/// A pattern for these bytes.
fn exactly(bytes: &[u8]) -> String {
    bytes
        .iter()
        .map(|byte| format!("(?-u:\\x{byte:02x})"))
        .collect()
}

/// Whether `at` lies within a well-formed character of UTF-8.
fn is_inside_a_character(bytes: &[u8], at: usize) -> bool {
    (1..=at.min(3)).any(|back| utf8::char_at(bytes, at - back).is_some_and(|c| c.len_utf8() > back))
}

/// The longest stretch of `query` that has only one spelling, if that is not ASCII. The regex crate would look for
/// it by its lead bytes, which are rare in English but are every other byte of Russian.
fn anchor(query: &str) -> Option<Anchor> {
    struct LeadsAreCommon;
    impl HeuristicFrequencyRank for LeadsAreCommon {
        fn rank(&self, byte: u8) -> u8 {
            if utf8::is_continuation(byte) {
                0
            } else {
                byte.max(0x80)
            }
        }
    }
    let has_spellings = |c: char| Form::Nfd.change(c).is_some() || properties::is_mark(c);
    let graphemes: Vec<&str> = query.graphemes(true).collect();
    let stretches = graphemes.split(|grapheme| {
        grapheme.contains(has_spellings) || Form::Nfc.apply(grapheme) != *grapheme
    });
    let longest = stretches
        .map(<[&str]>::concat)
        .max_by_key(String::len)
        .filter(|longest| longest.len() >= 4 && !longest.is_ascii())?;
    let part = FinderBuilder::new()
        .build_forward_with_ranker(LeadsAreCommon, &longest)
        .into_owned();
    Some(Anchor {
        part,
        typed: query.into(),
        lead: query.find(&longest)?,
    })
}

/// A pattern for one grapheme as typed, composed or decomposed.
fn spellings(grapheme: &str) -> String {
    let mut forms = vec![
        grapheme.into(),
        Form::Nfc.apply(grapheme),
        Form::Nfd.apply(grapheme),
    ];
    forms.sort();
    forms.dedup();
    format!(
        "(?:{})",
        forms
            .iter()
            .map(|form| regex::escape(form))
            .collect::<Vec<_>>()
            .join("|")
    )
}

impl Query {
    fn is_of_bytes(&self) -> bool {
        matches!(self.kind, Kind::Bytes | Kind::Quoted)
    }

    fn haystack<'a>(&self, decoded: &'a Decoded) -> &'a [u8] {
        if self.is_of_bytes() {
            decoded.block.bytes()
        } else {
            decoded.text()
        }
    }

    fn pattern_at(&self, haystack: &[u8], from: usize) -> Option<Range<usize>> {
        let Some(anchor) = &self.anchor else {
            return self
                .pattern
                .find_at(haystack, from)
                .map(|found| found.range());
        };
        anchor
            .part
            .find_iter(&haystack[from..])
            .find_map(|distance| {
                let start = distance
                    .checked_sub(anchor.lead)
                    .map(|distance| from + distance);
                if let Some(start) =
                    start.filter(|&start| haystack[start..].starts_with(anchor.typed.as_bytes()))
                {
                    return Some(start..start + anchor.typed.len());
                }
                let nearby = &haystack[..haystack.len().min(from + distance + self.reach)];
                self.pattern
                    .find_at(nearby, from + distance.saturating_sub(self.reach))
                    .map(|found| found.range())
            })
    }

    fn find_at(&self, haystack: &[u8], mut from: usize) -> Option<Range<usize>> {
        loop {
            if from > haystack.len() {
                return None;
            }
            let found = self.pattern_at(haystack, from)?;
            let is_part_of_a_letter = match self.kind {
                Kind::Text => ends_inside_a_letter(haystack, found.end),
                Kind::Quoted => {
                    is_inside_a_character(haystack, found.start)
                        || found.len() == 1 && is_inside_a_character(haystack, found.end)
                }
                Kind::Bytes | Kind::CodePoints => false,
            };
            if !is_part_of_a_letter && !found.is_empty() {
                return Some(found);
            }
            from = found.start + 1;
        }
    }

    /// Whether [`Self::matches`] can keep to each line's first, as ranges of the text.
    pub fn gives_one_match_a_line(&self, decoded: &Decoded) -> bool {
        !self.is_of_bytes() || decoded.is_all_utf8()
    }

    /// The matches in a block, as ranges of what this query searches. With `line_end`, only each line's first.
    pub fn matches(&self, decoded: &Decoded, line_end: Option<u8>) -> Vec<Range<usize>> {
        let haystack = self.haystack(decoded);
        let mut from = 0;
        let line_end = if self.gives_one_match_a_line(decoded) {
            line_end
        } else {
            None
        };
        std::iter::from_fn(|| {
            let found = self.find_at(haystack, from)?;
            let next_line = line_end.map(|end| {
                memchr::memchr(end, &haystack[found.start..])
                    .map_or(haystack.len(), |length| found.start + length + 1)
            });
            from = next_line.unwrap_or(found.end);
            Some(found)
        })
        .collect()
    }

    pub fn hits<'a>(
        &'a self,
        decoded: &'a Decoded,
        matches: impl IntoIterator<Item = Range<usize>> + 'a,
    ) -> impl Iterator<Item = Hit> + 'a {
        let mut cursor = decoded.cursor();
        matches.into_iter().map(move |found| match self.kind {
            Kind::Bytes | Kind::Quoted => {
                let offsets = decoded.block.offset + found.start as u64
                    ..decoded.block.offset + found.end as u64;
                Hit {
                    text: cursor.place(offsets.start)..cursor.clone().place(offsets.end),
                    offsets,
                }
            }
            _ => Hit {
                offsets: cursor.offsets(found.clone()),
                text: found,
            },
        })
    }

    /// The hit that starts in `left` and ends in `right`, the block after it. Its text is its part in `left`.
    pub fn across(&self, left: &Decoded, right: &Decoded) -> Option<Hit> {
        let before = self.haystack(left);
        let after = self.haystack(right);
        let tail = before.len().saturating_sub(self.reach);
        let joint = [&before[tail..], &after[..after.len().min(self.reach + 4)]].concat();
        let edge = before.len() - tail;
        let mut from = 0;
        let found =
            std::iter::from_fn(|| self.find_at(&joint, from).inspect(|found| from = found.end))
                .find(|found| found.end > edge)?;
        let first = self
            .hits(
                left,
                (found.start < edge).then_some(tail + found.start..before.len()),
            )
            .next()?;
        let last = self.hits(right, Some(0..found.end - edge)).next()?;
        Some(Hit {
            text: first.text,
            offsets: first.offsets.start..last.offsets.end,
        })
    }
}

/// Whether the character at `end` is a mark that composes with the one before it.
fn ends_inside_a_letter(text: &[u8], end: usize) -> bool {
    let Some(next) = utf8::char_at(text, end).filter(|&next| combines(next)) else {
        return false;
    };
    let before: Vec<char> = utf8::chars_before(text, end).take(3).collect();
    let before: String = before.into_iter().rev().collect();
    Form::Nfc.apply(&format!("{before}{next}")).chars().count()
        == Form::Nfc.apply(&before).chars().count()
}
