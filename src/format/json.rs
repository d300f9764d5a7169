//! JSON and JSON Lines: the path of the value that holds a place.
//!
//! The reading is lenient, since the text may be damaged. A string never goes on past a line's end.

use std::fmt::Write;
use std::ops::Range;

use serde::de::IgnoredAny;

use crate::kernel;
use crate::text::without_bom;

/// Deeper values are named by their path down to here.
const MOST_DEPTH: usize = 128;
/// A longer key is named by its start.
const LONGEST_KEY: usize = 1024;

pub fn is_json(opening: &[u8]) -> bool {
    // The faults that we are to find may stand in for its spaces and quotes.
    let text = String::from_utf8_lossy(&opening[..opening.len().min(512)]);
    let mut tokens = text.chars().filter(|c| !c.is_whitespace());
    let parses = || {
        let text = String::from_utf8_lossy(opening).replace('\u{a0}', " ");
        let mut values = serde_json::Deserializer::from_str(&text).into_iter::<IgnoredAny>();
        values.all(|value| value.err().is_none_or(|error| error.is_eof()))
    };
    match (tokens.next(), tokens.next()) {
        (Some('{'), Some('"' | '“')) | (Some('['), Some('{' | '"')) => true,
        (Some('[' | '{'), _) => parses(),
        // Without an escape, a string could as well be a table of one column.
        (Some('"'), _) => memchr::memmem::find(opening, b"\\u").is_some() && parses(),
        _ => false,
    }
}

/// Whether each line of the JSON that starts with `head` is a value by itself.
pub fn has_a_value_on_each_line(head: &[u8]) -> bool {
    let head = without_bom(head).trim_ascii_start();
    let Some(end) = memchr::memchr(b'\n', head) else {
        return false;
    };
    let mut state = State::default();
    state.pass(&head[..end]);
    state.levels.is_empty()
}

/// Where the text so far has ended.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct State {
    levels: Vec<Level>,
    /// Levels past [`MOST_DEPTH`].
    deeper: usize,
    /// The current key of each object, one after another.
    keys: Vec<u8>,
    string: Option<Role>,
    is_after_backslash: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Array {
        index: u64,
    },
    /// With where its key starts in [`State::keys`].
    Object {
        key_start: usize,
        has_key: bool,
    },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Role {
    Key,
    Value,
}

/// One step from a JSON value to a value inside it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Segment {
    /// An object's key.
    Key(String),
    /// An array's index, from 0.
    Index(u64),
}

/// The way from the top of a JSON value to one inside it. It shows as `messages[1].content`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JsonPath(pub Vec<Segment>);

impl State {
    pub fn heap_bytes(&self) -> usize {
        size_of_val(&self.levels[..]) + self.keys.len()
    }

    pub fn is_in_string(&self) -> bool {
        self.string.is_some()
    }

    /// Moves past `text`, in which each line is a value by itself.
    pub fn pass_lines(&mut self, text: &[u8]) {
        let last_line = memchr::memrchr(b'\n', text).map_or(0, |end| end + 1);
        if last_line > 0 {
            *self = Self::default();
        }
        self.pass(&text[last_line..]);
    }

    pub fn pass(&mut self, text: &[u8]) {
        // The place of the byte that a backslash escapes, and where the open string's part of `text` starts.
        let mut escaped = if self.is_after_backslash {
            0
        } else {
            usize::MAX
        };
        let mut string_start = 0;
        kernel::for_each_of(text, *b"\"\\\n,{}[]", |at| match (text[at], self.string) {
            (b'\n', _) => self.string = None,
            (_, Some(_)) if at == escaped => {}
            (b'\\', Some(_)) => escaped = at + 1,
            (b'"', Some(role)) => {
                self.note_key(role, &text[string_start..at]);
                self.string = None;
            }
            (_, Some(_)) => {}
            (b'"', None) => {
                self.open_string();
                string_start = at + 1;
            }
            (punctuation, None) => self.punctuate(punctuation),
        });
        if let Some(role) = self.string {
            self.note_key(role, &text[string_start..]);
        }
        self.is_after_backslash = escaped == text.len();
    }

    #[inline]
    fn open_string(&mut self) {
        self.string = Some(match self.levels.last_mut() {
            Some(Level::Object { has_key, .. }) if !*has_key && self.deeper == 0 => {
                *has_key = true;
                Role::Key
            }
            _ => Role::Value,
        });
    }

    #[inline]
    fn note_key(&mut self, role: Role, part: &[u8]) {
        if let (Role::Key, Some(&Level::Object { key_start, .. })) = (role, self.levels.last()) {
            let room = LONGEST_KEY - (self.keys.len() - key_start);
            self.keys.extend_from_slice(&part[..part.len().min(room)]);
        }
    }

    #[inline]
    fn punctuate(&mut self, byte: u8) {
        match byte {
            b'{' | b'[' if self.levels.len() == MOST_DEPTH => self.deeper += 1,
            b'}' | b']' if self.deeper > 0 => self.deeper -= 1,
            _ if self.deeper > 0 => {}
            b'[' => self.levels.push(Level::Array { index: 0 }),
            b'{' => self.levels.push(Level::Object {
                key_start: self.keys.len(),
                has_key: false,
            }),
            b'}' | b']' => {
                if let Some(Level::Object { key_start, .. }) = self.levels.pop() {
                    self.keys.truncate(key_start);
                }
            }
            b',' => match self.levels.last_mut() {
                Some(Level::Array { index }) => *index += 1,
                Some(Level::Object { key_start, has_key }) => {
                    self.keys.truncate(*key_start);
                    *has_key = false;
                }
                None => {}
            },
            _ => {}
        }
    }

    /// The values at the top level of `text`, which follows this state and has no more than one line.
    pub fn members(mut self, text: &[u8]) -> Vec<(Segment, Range<usize>)> {
        let mut members = Vec::new();
        let mut start = (!self.levels.is_empty()).then_some(0);
        let mut passed = 0;
        kernel::for_each_of(text, *b",:[]}", |at| {
            self.pass(&text[passed..at]);
            passed = at;
            match (text[at], &self.levels[..]) {
                _ if self.is_in_string() => {}
                (b'[', []) | (b':', [_]) => start = Some(at + 1),
                (sign @ (b',' | b']' | b'}'), [level]) => {
                    members.extend(start.take().map(|start| (self.member(&[]), start..at)));
                    if sign == b',' && matches!(level, Level::Array { .. }) {
                        start = Some(at + 1);
                    }
                }
                _ => {}
            }
        });
        if start.is_some() || members.is_empty() && !text.trim_ascii().is_empty() {
            members.push((self.member(&[]), start.unwrap_or(0)..text.len()));
        }
        members
    }

    /// The first step of the [path](Self::path). A lone value counts as the first of an array.
    pub fn member(&self, ahead: &[u8]) -> Segment {
        self.path(ahead)
            .0
            .into_iter()
            .next()
            .unwrap_or(Segment::Index(0))
    }

    /// The path of the value here, or of the one whose key is here. `ahead` is the text that follows.
    pub fn path(&self, ahead: &[u8]) -> JsonPath {
        let mut state = self.clone();
        for byte in ahead.chunks(1).take(LONGEST_KEY) {
            if state.string != Some(Role::Key) {
                break;
            }
            state.pass(byte);
        }
        let mut segments = Vec::new();
        let mut keys = &state.keys[..];
        for level in state.levels.iter().rev() {
            match *level {
                Level::Array { index } => segments.push(Segment::Index(index)),
                Level::Object { has_key: false, .. } => {}
                Level::Object { key_start, .. } => {
                    let spelt = String::from_utf8_lossy(&keys[key_start..]);
                    let key = serde_json::from_str(&format!("\"{spelt}\""))
                        .unwrap_or_else(|_| spelt.into_owned());
                    segments.push(Segment::Key(key));
                    keys = &keys[..key_start];
                }
            }
        }
        segments.reverse();
        JsonPath(segments)
    }
}

impl JsonPath {
    /// As RFC 6901 spells it: `/messages/1/content`.
    pub fn pointer(&self) -> String {
        let spell = |segment: &Segment| match segment {
            Segment::Key(key) => format!("/{}", key.replace('~', "~0").replace('/', "~1")),
            Segment::Index(index) => format!("/{index}"),
        };
        self.0.iter().map(spell).collect()
    }

    /// The innermost key.
    pub fn key(&self) -> Option<&str> {
        self.0.iter().rev().find_map(|segment| match segment {
            Segment::Key(key) => Some(key.as_str()),
            Segment::Index(_) => None,
        })
    }

    /// The path with no indexes, as in `messages[].content`, which is to JSON what a column is to a table.
    pub(crate) fn column(&self) -> String {
        self.spell(|_| String::new())
    }

    fn spell(&self, index: impl Fn(u64) -> String) -> String {
        let is_a_name = |key: &str| {
            !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c))
        };
        let mut spelt = String::new();
        for segment in &self.0 {
            let dot = if spelt.is_empty() { "" } else { "." };
            let _ = match segment {
                Segment::Key(key) if is_a_name(key) => write!(spelt, "{dot}{key}"),
                Segment::Key(key) => write!(spelt, "[{}]", serde_json::Value::from(key.as_str())),
                Segment::Index(number) => write!(spelt, "[{}]", index(*number)),
            };
        }
        spelt
    }
}

impl std::fmt::Display for JsonPath {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.spell(|index| index.to_string()))
    }
}
