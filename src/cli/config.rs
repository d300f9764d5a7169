//! `.mojiscope.toml`: what to ignore or allow, and how to read, for the paths that each of its rules names.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::gitignore::{Gitignore, GitignoreBuilder};
use serde::Deserialize;
use toml::Spanned;

use super::origin::{Origin, name_of};
use crate::diagnose::{Assumption, Code, Codes, Policy};
use crate::format::Format;
use crate::scan::search::code_points;
use crate::text::nearest_word;

const NAME: &str = ".mojiscope.toml";
const KEYS: [&str; 6] = ["rule", "paths", "ignore", "allow", "encoding", "format"];

#[derive(Clone, Debug, thiserror::Error)]
#[error("{0}")]
pub struct BadConfig(String);

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default)]
    rule: Vec<WrittenRule>,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
struct WrittenRule {
    paths: Option<Vec<Spanned<String>>>,
    ignore: Vec<Spanned<String>>,
    allow: Vec<Spanned<String>>,
    encoding: Option<Spanned<String>>,
    format: Option<Spanned<String>>,
}

struct Rule {
    /// `None` for every path.
    paths: Option<Gitignore>,
    ignored: Codes,
    allowed: Vec<char>,
    assumption: Option<Assumption>,
    format: Option<Format>,
}

/// The rules that hold in a folder, and that folder's path from theirs.
type Found = Result<Option<(Arc<[Rule]>, PathBuf)>, BadConfig>;

/// What is wrong, and the index in the file where.
type Mistake = (usize, String);

/// A later rule's encoding or format outranks an earlier one's, and a flag outranks both.
pub fn apply(mut policy: Policy, origin: &Origin) -> Result<Policy, BadConfig> {
    let (Some(whole), Some(file)) = (origin.whole_path(), origin.file()) else {
        return Ok(policy);
    };
    let folder = file.parent().unwrap_or(file);
    let Some((rules, way)) = nearest(folder)? else {
        return Ok(policy);
    };
    let folder_length = file.as_os_str().len() - file.file_name().unwrap_or_default().len();
    let own = String::from_utf8_lossy(&whole.as_os_str().as_encoded_bytes()[folder_length..]);
    // A container is a folder, so `a.zip` and `a.zip/**` name its members as `a.zip!*` does.
    let spellings = [
        way.join(&*own),
        way.join(own.replace('!', "/").trim_start_matches('/')),
    ];
    for rule in rules.iter().rev() {
        let is_named = |paths: &Gitignore| {
            spellings
                .iter()
                .any(|path| paths.matched_path_or_any_parents(path, false).is_ignore())
        };
        if !rule.paths.as_ref().is_none_or(is_named) {
            continue;
        }
        policy.ignored = policy.ignored.with(rule.ignored);
        policy.allowed.extend(&rule.allowed);
        policy.format = policy.format.or(rule.format);
        if policy.assumption == Assumption::Detect {
            policy.assumption = rule.assumption.unwrap_or_default();
        }
    }
    Ok(policy)
}

fn nearest(folder: &Path) -> Found {
    // Paths are slow to compare, part by part, so the keys are their spellings.
    static KNOWN: Mutex<BTreeMap<OsString, Found>> = Mutex::new(BTreeMap::new());
    let known = || KNOWN.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(found) = known().get(folder.as_os_str()) {
        return found.clone();
    }
    let path = folder.join(NAME);
    let found = match (path.is_file(), folder.file_name().zip(folder.parent())) {
        (true, _) => read(&path).map(|rules| Some((rules, PathBuf::new()))),
        (false, Some((name, parent))) => {
            nearest(parent).map(|found| found.map(|(rules, way)| (rules, way.join(name))))
        }
        // Above `.` or `..`, the way up goes on from the root.
        (false, None) => match Path::new(".").join(folder).canonicalize() {
            Ok(real) if real != folder => nearest(&real),
            _ => Ok(None),
        },
    };
    known().insert(folder.into(), found.clone());
    found
}

fn read(path: &Path) -> Result<Arc<[Rule]>, BadConfig> {
    let text = std::fs::read_to_string(path)
        .map_err(|error: io::Error| BadConfig(format!("{}: {error}", name_of(path))))?;
    parse(&text).map_err(|(at, mistake)| {
        let line = 1 + bytecount::count(&text.as_bytes()[..at.min(text.len())], b'\n');
        BadConfig(format!("{}:{line}: {mistake}", name_of(path)))
    })
}

fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> Option<String> {
    nearest_word(word, known).map(|nearest| format!("; did you mean `{nearest}`?"))
}

fn parse(text: &str) -> Result<Arc<[Rule]>, Mistake> {
    let file: File = toml::from_str(text).map_err(|error| {
        let span = error.span().unwrap_or_default();
        let word = text.get(span.clone()).unwrap_or_default();
        let mistake = match suggestion(word, KEYS).filter(|_| !KEYS.contains(&word)) {
            Some(suggestion) => format!("`{word}` is no key{suggestion}"),
            None => error.message().into(),
        };
        (span.start, mistake)
    })?;
    file.rule.into_iter().map(Rule::new).collect()
}

/// What `read` makes of a value, with the value's place if it fails.
fn value<T, E: ToString>(
    written: &Spanned<String>,
    read: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, Mistake> {
    read(written.get_ref()).map_err(|error| (written.span().start, error.to_string()))
}

fn code(word: &str) -> Result<Code, String> {
    let names = Code::ALL.map(Code::name);
    let advice = || {
        suggestion(word, names).unwrap_or_else(|| format!("; the codes are {}", names.join(", ")))
    };
    Code::named(word).ok_or_else(|| format!("`{word}` is no code{}", advice()))
}

fn characters(word: &str) -> Result<String, String> {
    let itself = || {
        word.parse::<char>()
            .map(String::from)
            .map_err(|_| format!("`{word}` is no character; write it as in U+00A0"))
    };
    code_points(word).unwrap_or_else(itself)
}

impl Rule {
    fn new(written: WrittenRule) -> Result<Self, Mistake> {
        let mut rule = Self {
            paths: None,
            ignored: Codes::NONE,
            allowed: Vec::new(),
            assumption: written
                .encoding
                .map(|name| value(&name, str::parse))
                .transpose()?,
            format: written
                .format
                .map(|name| value(&name, str::parse))
                .transpose()?,
        };
        for word in &written.ignore {
            rule.ignored = rule.ignored.with(value(word, code)?.into());
        }
        for word in &written.allow {
            rule.allowed.extend(value(word, characters)?.chars());
        }
        if let Some(patterns) = &written.paths {
            let mut builder = GitignoreBuilder::new(".");
            for pattern in patterns {
                value(pattern, |pattern| {
                    let anchored = pattern
                        .strip_prefix('.')
                        .filter(|rest| rest.starts_with('/'));
                    builder
                        .add_line(None, anchored.unwrap_or(pattern))
                        .map(drop)
                })?;
            }
            rule.paths = Some(builder.build().map_err(|error| (0, error.to_string()))?);
        }
        Ok(rule)
    }
}
