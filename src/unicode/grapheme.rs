//! Grapheme clusters: their width, their emoji names, and a quick way to count them.

use icu_properties::CodePointMapData;
use icu_properties::props::{GraphemeClusterBreak as Break, IndicConjunctBreak as Conjunct};
use unicode_segmentation::UnicodeSegmentation;
use unicode_width::UnicodeWidthStr;

pub fn emoji_name(cluster: &str) -> Option<&'static str> {
    emojis::get(cluster).map(emojis::Emoji::name)
}

/// The cells that `text` fills. Widths do not add up within a cluster, so each is measured whole.
pub fn width(text: &str) -> usize {
    if text.is_ascii() {
        text.len()
    } else if text.chars().nth(1).is_none() {
        text.width()
    } else {
        text.graphemes(true).map(UnicodeWidthStr::width).sum()
    }
}

/// How a character bears on the cluster boundaries around it.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Joining {
    /// There is always a boundary between two of these.
    Alone,
    /// Joins what is before it, unless that is a control, and has no bearing on what follows.
    Mark,
    /// A control: always a cluster of its own, CR LF aside.
    Control,
    /// Only the full rules can tell.
    Contextual,
}

impl Joining {
    pub fn of(c: char) -> Self {
        match CodePointMapData::<Break>::new().get(c) {
            _ if CodePointMapData::<Conjunct>::new().get(c) == Conjunct::Linker => Self::Contextual,
            Break::Other | Break::LV | Break::LVT => Self::Alone,
            Break::Extend | Break::SpacingMark => Self::Mark,
            Break::Control | Break::CR | Break::LF => Self::Control,
            _ => Self::Contextual,
        }
    }
}

pub fn count(text: &str) -> usize {
    text.graphemes(true).count()
}
