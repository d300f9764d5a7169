//! Real text in many languages: the translations in a package's gettext catalogs.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::Path;

use anyhow::Result;

use crate::packages::files_under;

/// A language with fewer lines is left out.
const LEAST_LINES: usize = 300;

/// The distinct lines of each language, by its code.
pub type Texts = BTreeMap<String, Vec<String>>;

pub fn read(folder: &Path) -> Result<Texts> {
    let mut texts = Texts::new();
    for path in files_under(folder)? {
        // The path ends in `LANGUAGE/LC_MESSAGES/NAME.po`.
        let language = path.iter().rev().nth(2).unwrap_or_default();
        if path.extension().is_some_and(|extension| extension == "po") {
            let lines = texts.entry(language.to_string_lossy().into()).or_default();
            lines.extend(translations(&fs::read_to_string(&path)?));
        }
    }
    for lines in texts.values_mut() {
        let mut seen = HashSet::new();
        lines.retain(|line| seen.insert(line.clone()));
    }
    texts.retain(|_, lines| lines.len() >= LEAST_LINES);
    Ok(texts)
}

/// The lines of each `msgstr` but the first, which is the catalog's header.
fn translations(catalog: &str) -> Vec<String> {
    let mut messages: Vec<String> = Vec::new();
    let mut is_translation = false;
    for line in catalog.lines() {
        if line.starts_with("msgstr") {
            messages.push(String::new());
            is_translation = true;
        } else if !line.starts_with('"') {
            is_translation = false;
        }
        let literal = line.find('"').map(|quote| &line[quote..]);
        if is_translation && let (Some(message), Some(literal)) = (messages.last_mut(), literal) {
            *message += &serde_json::from_str::<String>(literal).unwrap_or_default();
        }
    }
    let lines = messages.iter().skip(1).flat_map(|message| message.lines());
    lines
        .filter(|line| !line.is_empty())
        .map(String::from)
        .collect()
}
