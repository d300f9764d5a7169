//! A file of lessons. Ours is `assets/lessons.toml`, and a teacher's has the same format: see docs/teaching.md.

use std::fmt;

use serde::Deserialize;
use toml::Spanned;

use super::facts::Prose;
use super::task::Task;
use crate::decode::Encoding;
use crate::unicode::escape::parse_hex;

const VERSION: u32 = 1;
/// The most live bytes, here and in the playground.
pub const MOST_BYTES: usize = 256;
pub const CASE: &[u8] = include_bytes!("../../assets/samples/case.csv");

/// What shows under the live bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Pane {
    Bits,
    Lengths,
    Encode,
    Utf16,
    Decode,
    Ranges,
    Map,
    Pages,
    Garble,
    Binary,
    Hex,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct File {
    #[serde(default, rename = "version")]
    _version: u32,
    title: Option<String>,
    #[serde(default)]
    lesson: Vec<Spanned<WrittenLesson>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct WrittenLesson {
    title: String,
    #[serde(default)]
    step: Vec<Spanned<Step>>,
}

#[derive(Debug)]
pub struct Lessons {
    pub title: String,
    pub all: Vec<Lesson>,
}

#[derive(Debug)]
pub struct Lesson {
    pub title: String,
    pub steps: Vec<Step>,
}

#[derive(Clone, Debug, Default, Deserialize)]
#[serde(try_from = "String")]
pub struct Bytes(pub Vec<u8>);

impl TryFrom<String> for Bytes {
    type Error = String;

    fn try_from(digits: String) -> Result<Self, String> {
        let bytes = parse_hex(&digits)?;
        if bytes.len() > MOST_BYTES {
            return Err(format!("a step has at most {MOST_BYTES} bytes"));
        }
        Ok(Self(bytes))
    }
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(try_from = "String")]
pub struct Label(pub Encoding);

impl Default for Label {
    fn default() -> Self {
        Self(Encoding::UTF_8)
    }
}

impl TryFrom<String> for Label {
    type Error = crate::decode::UnknownEncoding;

    fn try_from(label: String) -> Result<Self, Self::Error> {
        label.parse().map(Self)
    }
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Step {
    /// What progress knows it by. Loading makes it unique among all files.
    #[serde(default)]
    pub id: String,
    pub text: Prose,
    #[serde(default)]
    pub bytes: Bytes,
    #[serde(default)]
    pub encoding: Label,
    pub pane: Option<Pane>,
    /// The bytes and their pane would give the answer away, so this pane shows in their place until it is found.
    pub until_solved: Option<Pane>,
    /// The step is solved in the inspector, on the built-in case.
    #[serde(default)]
    pub opens_case: bool,
    pub task: Task,
}

impl Step {
    fn flaw(&self) -> Option<String> {
        let wanted = self.task.wanted_bytes();
        if wanted.is_some() && (self.until_solved.is_some() || self.opens_case) {
            Some("a task that is solved by editing needs its bytes on the screen".into())
        } else if wanted.is_some_and(|wanted| wanted.len() > MOST_BYTES) {
            Some(format!(
                "the answer has more than the {MOST_BYTES} bytes that a student can make"
            ))
        } else {
            self.task.flaw()
        }
    }
}

/// What is wrong in a file of lessons, and on which line.
#[derive(Debug, thiserror::Error)]
pub struct Mistake {
    pub line: usize,
    pub cause: String,
}

impl fmt::Display for Mistake {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.line, self.cause)
    }
}

impl Lessons {
    pub fn built_in() -> Self {
        Self::parse(include_str!("../../assets/lessons.toml"), "")
            .expect("the tests read the same lessons")
    }

    /// `name` is the file's, which keeps its steps apart from those of other files.
    pub fn parse(source: &str, name: &str) -> Result<Self, Mistake> {
        #[derive(Deserialize)]
        struct Header {
            version: Option<Spanned<u32>>,
        }
        let at = |offset: usize, cause: String| Mistake {
            line: 1 + bytecount::count(&source.as_bytes()[..offset.min(source.len())], b'\n'),
            cause,
        };
        let from_toml = |error: toml::de::Error| {
            at(
                error.span().map_or(0, |span| span.start),
                error.message().into(),
            )
        };
        // A later format may have other keys, which would be the wrong thing to complain of.
        let header: Header = toml::from_str(source).map_err(from_toml)?;
        if let Some(version) = header
            .version
            .filter(|version| *version.get_ref() != VERSION)
        {
            return Err(at(
                version.span().start,
                format!(
                    "this mojiscope reads lessons of version {VERSION}, not {}",
                    version.get_ref()
                ),
            ));
        }
        let file: File = toml::from_str(source).map_err(from_toml)?;
        let mut ids: Vec<String> = Vec::new();
        let mut all = Vec::new();
        for lesson in file.lesson {
            let start = lesson.span().start;
            let WrittenLesson {
                title,
                step: written,
            } = lesson.into_inner();
            let mut steps = Vec::new();
            for step in written {
                let start = step.span().start;
                let mut step = step.into_inner();
                if let Some(flaw) = step.flaw() {
                    return Err(at(start, flaw));
                }
                let own = if step.id.is_empty() {
                    format!("{title}: {}", step.task.answer.source)
                } else {
                    step.id
                };
                let earlier = ids.iter().filter(|id| **id == own).count();
                step.id = if earlier == 0 {
                    format!("{name}/{own}")
                } else {
                    format!("{name}/{own} ({})", earlier + 1)
                };
                ids.push(own);
                steps.push(step);
            }
            if steps.is_empty() {
                return Err(at(start, "this lesson has no [[lesson.step]]".into()));
            }
            all.push(Lesson { title, steps });
        }
        if all.is_empty() {
            return Err(at(0, "there is no [[lesson]]".into()));
        }
        Ok(Self {
            title: file.title.unwrap_or_else(|| name.into()),
            all,
        })
    }
}
