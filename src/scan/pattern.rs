//! What all the faults of one kind have in common, which often names the program that made them.

use std::fmt;
use std::ops::Range;

use crate::diagnose::{Cause, Code};
use crate::format::Field;

const CHUNK: u64 = 4096;
/// A cut character and what replaced it shift an offset by a few bytes.
const SLACK: u64 = 8;
const LEAST_FAULTS: u64 = 3;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Pattern {
    ChunkEdges,
    FieldLength(usize),
    Column(String),
}

impl fmt::Display for Pattern {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::ChunkEdges => write!(
                f,
                "all lie at multiples of {CHUNK} bytes: the text was handled chunk by chunk"
            ),
            Self::FieldLength(length) => write!(
                f,
                "all end a field of {length} bytes: a byte limit cut a character"
            ),
            Self::Column(name) => write!(f, "all lie in {name}"),
        }
    }
}

/// Where a fault lies, as far as patterns care.
pub struct Setting<'a> {
    pub offsets: Range<u64>,
    pub field: Option<&'a Field>,
    /// The bytes from the start of its field or line to its end, if it ends that field.
    pub field_length: Option<usize>,
}

/// The patterns that every fault so far fits.
#[derive(Clone, Debug, Default)]
pub struct Watch {
    count: u64,
    previous_end: u64,
    /// How many chunk edges had a fault.
    edges: Option<u64>,
    lengths: Option<(usize, usize)>,
    column: Option<String>,
}

impl Watch {
    /// A watch that looks for nothing.
    pub fn closed() -> Self {
        Self {
            count: 1,
            ..Self::default()
        }
    }

    pub fn is_live(&self) -> bool {
        self.count == 0 || self.edges.is_some() || self.lengths.is_some() || self.column.is_some()
    }

    pub fn see(&mut self, cause: &Cause, setting: Setting) {
        let column = setting.field.map(Field::column);
        let is_cut = matches!(cause.code(), Code::Malformed | Code::LostData);
        if self.count == 0 {
            self.edges = is_cut.then_some(0);
            self.lengths = is_cut.then_some((usize::MAX, 0));
            self.column = column.clone();
        }
        // Distances are used, not offsets, because each U+FFFD moves all that follows.
        let gap = setting.offsets.start.saturating_sub(self.previous_end);
        self.edges = match self.edges {
            Some(edges) if gap <= SLACK && self.count > 0 => Some(edges),
            Some(edges) if gap > SLACK && (gap + SLACK) % CHUNK <= SLACK => Some(edges + 1),
            _ => None,
        };
        let widened = self
            .lengths
            .zip(setting.field_length)
            .map(|((least, most), length)| (least.min(length), most.max(length)));
        self.lengths = widened.filter(|(least, most)| most - least <= 2);
        self.column = self
            .column
            .take()
            .filter(|known| Some(known) == column.as_ref());
        self.count += 1;
        self.previous_end = setting.offsets.end;
    }

    pub fn patterns(&self) -> Vec<Pattern> {
        let mut patterns = Vec::new();
        if self.edges.is_some_and(|edges| edges >= 2) {
            patterns.push(Pattern::ChunkEdges);
        }
        if self.count >= LEAST_FAULTS {
            patterns.extend(self.lengths.map(|(least, _)| Pattern::FieldLength(least)));
            patterns.extend(self.column.clone().map(Pattern::Column));
        }
        patterns
    }
}
