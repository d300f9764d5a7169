//! The real files, and the prose in them that damage is put into.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use fastrand::Rng;

use crate::catalogs;
use crate::labels::{Answer, answer_for};
use crate::languages::{COMMON, RARE};
use crate::packages::{Package, files_under};

/// A longer file is judged by its start, as the program judges it.
const HEAD: usize = 1 << 20;
const MOST_LINES: usize = 600;
/// The packages that are mostly translations, manuals, names and sayings.
const PROSE: [&str; 9] = [
    "ckeditor4",
    "faker",
    "pycountry",
    "manpages",
    "fortunes",
    "hunspell",
    "myspell",
    "num2words",
    "unicode-cldr",
];

pub struct File {
    pub package: &'static str,
    pub path: PathBuf,
    pub bytes: Vec<u8>,
    pub answer: Answer,
}

pub struct Text {
    pub package: &'static str,
    /// The encodings that its language is saved in, each as often as it should be drawn.
    pub encodings: Vec<&'static str>,
    pub lines: Vec<String>,
}

#[derive(Default)]
pub struct Corpus {
    pub files: Vec<File>,
    /// The texts of each package that has some.
    texts: Vec<Vec<Text>>,
    /// Sayings in plain ASCII.
    pub english: Vec<String>,
}

fn encodings_of(language: &str) -> Vec<&'static str> {
    let rows = COMMON
        .iter()
        .chain(&COMMON)
        .chain(&COMMON)
        .chain(&COMMON)
        .chain(&RARE);
    let rows = rows.filter(|(languages, _)| languages.split(' ').any(|known| known == language));
    rows.flat_map(|(_, encodings)| encodings.split(' '))
        .filter(|name| !name.starts_with("utf") && *name != "iso2022_jp")
        .collect()
}

fn is_prose(line: &str) -> bool {
    let high = line.chars().filter(|c| !c.is_ascii());
    let letters = high.clone().filter(|c| c.is_alphabetic()).count();
    !line.is_ascii()
        && line.len() < 1500
        && (2 * letters >= high.clone().count() || high.count() <= 4)
}

/// `line`, or the text of its one element.
fn without_tags(line: &str) -> &str {
    let line = line.trim();
    let inner = || line.strip_prefix('<')?.split_once('>')?.1.split_once("</");
    inner().map_or(line, |(text, _)| text.trim())
}

impl Corpus {
    pub fn read(root: &Path) -> Result<Self> {
        let mut corpus = Self::default();
        let mut seen = HashSet::new();
        for package in Package::all() {
            let folder = package.fetch(root)?;
            let mut texts = Vec::new();
            if package.name == "django" {
                for (language, mut lines) in catalogs::read(&folder)? {
                    lines.retain(|line| !line.is_ascii());
                    texts.push(Text {
                        package: package.name,
                        encodings: encodings_of(&language),
                        lines,
                    });
                }
            }
            for path in files_under(&folder)? {
                let mut bytes = std::fs::read(&path)?;
                let path = path.strip_prefix(root)?.to_owned();
                if package.name == "fortunes" && bytes.is_ascii() && !bytes.contains(&0) {
                    corpus.english.extend(
                        str::from_utf8(&bytes)?
                            .lines()
                            .filter(|line| line.len() > 20)
                            .map(String::from),
                    );
                }
                let answer = answer_for(&path, &bytes).filter(|&answer| answer != Answer::Binary);
                bytes.truncate(HEAD);
                let Some(answer) = answer else { continue };
                if bytes.is_ascii() || !seen.insert(bytes.clone()) {
                    continue;
                }
                if answer == Answer::Utf8
                    && PROSE.iter().any(|start| package.name.starts_with(start))
                {
                    let text = String::from_utf8_lossy(&bytes);
                    let lines: Vec<&str> = text
                        .lines()
                        .map(without_tags)
                        .filter(|line| is_prose(line))
                        .collect();
                    let lines = lines
                        .iter()
                        .step_by(lines.len() / MOST_LINES + 1)
                        .map(|&line| line.into())
                        .collect();
                    let name = path.to_string_lossy();
                    let encodings = name
                        .split(['/', '-', '_', '.'])
                        .map(encodings_of)
                        .find(|found| !found.is_empty());
                    texts.push(Text {
                        package: package.name,
                        encodings: encodings.unwrap_or_default(),
                        lines,
                    });
                }
                corpus.files.push(File {
                    package: package.name,
                    path,
                    bytes,
                    answer,
                });
            }
            texts.retain(|text| text.lines.len() >= 10);
            if !texts.is_empty() {
                corpus.texts.push(texts);
            }
        }
        Ok(corpus)
    }

    /// A package with many texts is drawn more often, but not in proportion. Two of them have the most languages.
    pub fn any_text(&self, random: &mut Rng) -> &Text {
        loop {
            let texts = &self.texts[random.usize(..self.texts.len())];
            let share = if ["django", "unicode-cldr-core"].contains(&texts[0].package) {
                100
            } else {
                texts.len().isqrt()
            };
            if random.usize(..100) < share {
                return &texts[random.usize(..texts.len())];
            }
        }
    }
}

impl Text {
    pub fn any_lines(&self, count: usize, random: &mut Rng) -> &[String] {
        let count = count.min(self.lines.len());
        &self.lines[random.usize(..=self.lines.len() - count)..][..count]
    }
}
