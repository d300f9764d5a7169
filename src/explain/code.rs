//! The line of Python, JavaScript or SQL that undoes an account. A language that cannot do that exactly gets none.

use std::collections::HashMap;
use std::fmt::Write;
use std::sync::LazyLock;

use serde::Deserialize;

use super::{Layer, Peel};
use crate::decode::Encoding;
use crate::diagnose::search::Step;
use crate::unicode::properties::is_mark;
use crate::unicode::safe;
use crate::wrapper::{Conformance, Content};

/// A longer string is not repeated in the line, which then expects it in a variable.
const LONGEST_LITERAL: usize = 400;

/// A language that a line is given in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum Language {
    Python,
    JavaScript,
    Postgres,
    MySql,
}

impl Language {
    /// Its usual name.
    pub fn name(self) -> &'static str {
        ["Python", "JavaScript", "Postgres", "MySQL"][self as usize]
    }
}

/// A line that prints the text; or in SQL, an expression that repairs the column `value`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snippet {
    /// Its language.
    pub language: Language,
    /// It holds nothing that could act on a terminal.
    pub line: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Templates {
    #[serde(default)]
    imports: Vec<String>,
    python: Option<String>,
    javascript: Option<String>,
    plain_javascript: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, default)]
struct Names {
    python: Option<String>,
    javascript: Option<String>,
    postgres: Option<String>,
    mysql: Option<String>,
    differs: String,
}

#[derive(Deserialize)]
struct Table {
    wrapper: HashMap<String, Templates>,
    encoding: HashMap<String, Names>,
}

static TABLE: LazyLock<Table> = LazyLock::new(|| {
    toml::from_str(include_str!("../../assets/snippets.toml"))
        .expect("the snippets are well formed")
});

fn is_c1(c: char) -> bool {
    ('\u{80}'..'\u{a0}').contains(&c)
}

/// What `language` calls `encoding`, if its table has all of `text` as ours does.
fn name_in(language: Language, encoding: Encoding, text: &str) -> Option<String> {
    let names = TABLE.encoding.get(encoding.name());
    let is_private = |c: char| ('\u{e000}'..'\u{f8ff}').contains(&c);
    let differs = |c: char| is_private(c) || names.is_some_and(|names| names.differs.contains(c));
    if !encoding.is_unicode() && text.contains(differs) {
        return None;
    }
    let own = || Some(encoding.name().to_lowercase());
    let name = match language {
        Language::Python => names.and_then(|names| names.python.clone()).or_else(own),
        Language::JavaScript => names
            .and_then(|names| names.javascript.clone())
            .or_else(own),
        Language::Postgres => names?.postgres.clone(),
        Language::MySql => names?.mysql.clone(),
    };
    name.filter(|name| !name.is_empty())
}

/// Whether `text` has a control that `encoding` has for a byte which the vendor's table leaves out.
fn has_gaps(encoding: Encoding, text: &str) -> bool {
    !encoding.is_unicode() && !encoding.name().starts_with("ISO") && text.contains(is_c1)
}

/// A literal that Python and JavaScript read back as `text`, and that shows as it is.
fn text_literal(language: Language, text: &str) -> String {
    let mut literal = String::from("'");
    let mut before = '\'';
    for c in text.chars() {
        let is_odd =
            safe::is_hidden(c) || is_mark(c) || safe::text(&c.to_string()) != c.to_string();
        let _ = match u32::from(c) {
            _ if matches!(c, '\\' | '\'') => write!(literal, "\\{c}"),
            _ if c == '\n' => write!(literal, "\\n"),
            // Two of them can start a command to a CI service.
            _ if !is_odd && (before, c) != ('#', '#') => write!(literal, "{c}"),
            code @ ..=0xff => write!(literal, "\\x{code:02x}"),
            code @ ..=0xffff => write!(literal, "\\u{code:04x}"),
            code if language == Language::Python => write!(literal, "\\U{code:08x}"),
            code => write!(literal, "\\u{{{code:x}}}"),
        };
        before = c;
    }
    literal + "'"
}

fn literal(language: Language, content: &Content) -> String {
    match content {
        _ if content.as_bytes().len() > LONGEST_LITERAL => "value".into(),
        Content::Text(text) => text_literal(language, text),
        Content::Bytes(bytes) if language == Language::Python => {
            format!("b'{}'", bytes.escape_ascii()).replace('#', "\\x23")
        }
        Content::Bytes(bytes) => format!(
            "Buffer.from('{}', 'hex')",
            crate::unicode::escape::hex(bytes).replace(' ', "")
        ),
    }
}

/// The code that gives the bytes which `encoding` read as `text`, the value of `code`.
fn encoded(language: Language, code: &str, encoding: Encoding, text: &str) -> Option<String> {
    let name = name_in(language, encoding, text)?;
    let has_gaps = has_gaps(encoding, text);
    // Our Western page takes any mix of windows-1252 and Latin-1.
    let is_mixed = encoding.encode(text).is_none();
    Some(match language {
        Language::Python if encoding.is_single_byte() && (has_gaps || is_mixed) => {
            let name = if encoding == Encoding::LATIN_1 {
                "cp1252"
            } else {
                &name
            };
            format!("b''.join(c.encode('latin-1' if c < '\\xa0' else '{name}') for c in {code})")
        }
        _ if is_mixed => return None,
        Language::Python if has_gaps => return None,
        Language::Python => format!("{code}.encode('{name}')"),
        Language::JavaScript if encoding == Encoding::LATIN_1 => {
            format!("Buffer.from({code}, 'latin1')")
        }
        Language::JavaScript if encoding == Encoding::UTF_16LE => {
            format!("Buffer.from({code}, 'utf16le')")
        }
        Language::JavaScript if encoding.is_single_byte() => {
            let table = decoded(
                language,
                "Uint8Array.from(Array(256).keys())",
                encoding,
                text,
            )?;
            format!("Buffer.from([...{code}].map(c => {table}.indexOf(c)))")
        }
        Language::JavaScript => return None,
        Language::Postgres if has_gaps => return None,
        Language::Postgres => format!("convert_to({code}, '{name}')"),
        Language::MySql if has_gaps && encoding != Encoding::WINDOWS_1252 => return None,
        Language::MySql => format!("CAST(CONVERT({code} USING {name}) AS BINARY)"),
    })
}

/// The code that reads the bytes of `code` in `encoding`, which gives `text`.
fn decoded(language: Language, code: &str, encoding: Encoding, text: &str) -> Option<String> {
    let name = name_in(language, encoding, text)?;
    Some(match language {
        Language::JavaScript if encoding == Encoding::UTF_8 => format!("{code}.toString()"),
        Language::JavaScript if encoding == Encoding::LATIN_1 => {
            format!("{code}.toString('latin1')")
        }
        // Unless it is told to stream, some versions of Node read this page as Latin-1.
        Language::JavaScript if encoding == Encoding::WINDOWS_1252 => {
            format!("new TextDecoder('{name}').decode({code}, {{stream: true}})")
        }
        Language::JavaScript => format!("new TextDecoder('{name}').decode({code})"),
        _ if has_gaps(encoding, text) => return None,
        Language::Python => format!("{code}.decode('{name}')"),
        Language::Postgres => format!("convert_from({code}, '{name}')"),
        Language::MySql => format!("CONVERT({code} USING {name})"),
    })
}

/// A line that is being built, from the outermost layer in.
struct Builder<'a> {
    language: Language,
    code: String,
    /// What the code gives so far.
    value: &'a Content,
    imports: Vec<&'static str>,
}

impl<'a> Builder<'a> {
    fn peel(&mut self, layer: &'a Layer) -> Option<()> {
        let language = self.language;
        let before = str::from_utf8(self.value.as_bytes()).unwrap_or_default();
        let after = str::from_utf8(layer.content.as_bytes()).unwrap_or_default();
        let code = &self.code;
        self.code = match layer.peel {
            _ if layer.conformance == Conformance::Loose => return None,
            Peel::Unwrap(wrapper) => self.unwrap(TABLE.wrapper.get(wrapper.id())?, layer)?,
            Peel::Decode(encoding) | Peel::Declared(encoding) | Peel::Overrule(encoding, _) => {
                let has_bom =
                    encoding.is_wide() && self.value.as_bytes().starts_with(encoding.bom());
                // TextDecoder drops the mark by itself.
                let bom = if has_bom && language == Language::Python {
                    "[1:]"
                } else {
                    ""
                };
                decoded(language, code, encoding, after)? + bom
            }
            Peel::Malformed { .. } if language == Language::Python => {
                format!("{code}.decode('utf-8', 'replace')")
            }
            Peel::Malformed { .. } => decoded(language, code, Encoding::UTF_8, after)?,
            Peel::Cesu if language == Language::Python => format!(
                "{code}.decode('utf-8', 'surrogatepass').encode('utf-16', 'surrogatepass').decode('utf-16')"
            ),
            Peel::Undo { chain, .. } => {
                let Step { written, read_as } = chain.steps().next()?;
                // The undoing also joins the halves of a pair, and knows bytes that passed through unread.
                let bytes = crate::diagnose::search::bytes_behind(before, read_as)?;
                if written.decode(&bytes) != after.as_bytes() {
                    return None;
                }
                decoded(
                    language,
                    &encoded(language, code, read_as, before)?,
                    written,
                    after,
                )?
            }
            Peel::Quote | Peel::Mixed(_) | Peel::Cesu => return None,
        };
        self.value = &layer.content;
        Some(())
    }

    fn unwrap(&mut self, templates: &'static Templates, layer: &Layer) -> Option<String> {
        let (template, unquote) = match self.language {
            Language::Python => (templates.python.as_ref(), "[1:-1]"),
            Language::JavaScript => {
                let plain = templates
                    .plain_javascript
                    .as_ref()
                    .filter(|_| layer.conformance == Conformance::Plain);
                (templates.javascript.as_ref().or(plain), ".slice(1, -1)")
            }
            Language::Postgres | Language::MySql => return None,
        };
        self.imports
            .extend(templates.imports.iter().map(String::as_str));
        let argument = format!(
            "{}{}",
            self.code,
            if layer.is_quoted { unquote } else { "" }
        );
        Some(template?.replacen('$', &argument, 1))
    }

    fn finish(mut self) -> String {
        self.imports.sort_unstable();
        self.imports.dedup();
        match self.language {
            Language::Python if self.imports.is_empty() => format!("print({})", self.code),
            Language::Python => format!("import {}; print({})", self.imports.join(", "), self.code),
            Language::JavaScript => format!("console.log({})", self.code),
            Language::Postgres | Language::MySql => self.code,
        }
    }
}

fn line(language: Language, start: &Content, layers: &[Layer]) -> Option<Snippet> {
    let is_sql = matches!(language, Language::Postgres | Language::MySql);
    let code = if is_sql {
        "value".into()
    } else {
        literal(language, start)
    };
    let mut builder = Builder {
        language,
        code,
        value: start,
        imports: Vec::new(),
    };
    layers.iter().try_for_each(|layer| builder.peel(layer))?;
    let is_text = matches!(layers.last()?.content, Content::Text(_));
    is_text.then(|| Snippet {
        language,
        line: builder.finish(),
    })
}

pub fn snippets(given: &Content, layers: &[Layer]) -> Vec<Snippet> {
    // A program has the value itself, not the way in which it was shown.
    let is_shown = layers.first().is_some_and(|first| {
        first.is_a_display()
            || first.peel == Peel::Unwrap(crate::wrapper::Wrapper::Hex)
                && first.conformance == Conformance::Loose
    });
    let trimmed = match (given, layers.first()) {
        (Content::Text(text), Some(first)) if first.is_quoted => {
            Content::Text(text.trim_ascii().into())
        }
        _ => given.clone(),
    };
    let (start, steps) = if is_shown {
        (&layers[0].content, &layers[1..])
    } else {
        (&trimmed, layers)
    };
    let mut snippets: Vec<Snippet> = [Language::Python, Language::JavaScript]
        .into_iter()
        .filter_map(|language| line(language, start, steps))
        .collect();
    // A column holds the text that the innermost wrong decodings left.
    let decodings = layers
        .iter()
        .rev()
        .take_while(|layer| matches!(layer.peel, Peel::Undo { .. }))
        .count();
    let (outer, inner) = layers.split_at(layers.len() - decodings);
    let column = outer.last().map_or(given, |layer| &layer.content);
    snippets.extend(
        [Language::Postgres, Language::MySql]
            .into_iter()
            .filter_map(|language| line(language, column, inner)),
    );
    snippets
}
