//! One step that was undone, and what lay under it.

use std::fmt;

use super::Damage;
use crate::decode::Encoding;
use crate::diagnose::search::Chain;
use crate::wrapper::{Conformance, Content, Wrapper};

/// A step, and what undoing it gives.
#[derive(Clone, Debug)]
pub struct Layer {
    /// The step.
    pub peel: Peel,
    /// What lay under it.
    pub content: Content,
    /// Whether the step's usual decoder gives just this.
    pub(crate) conformance: Conformance,
    /// The step took a pair of quotes with it.
    pub(crate) is_quoted: bool,
}

/// What was done to get from one layer to the next. It displays in plain words.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Peel {
    /// A wrapper was read.
    Unwrap(Wrapper),
    /// The bytes were taken out of an error message.
    Quote,
    /// The bytes were decoded.
    Decode(Encoding),
    /// The bytes were decoded in the encoding that they declare.
    Declared(Encoding),
    /// The bytes were decoded in the first encoding, although they declare the second.
    Overrule(Encoding, Encoding),
    /// The bytes are UTF-8, but for some in this encoding.
    Mixed(Encoding),
    /// The bytes are UTF-8, but for some that are no character.
    Malformed {
        /// Only the last character is cut short.
        is_cut: bool,
    },
    /// The bytes are UTF-8, but each half of a UTF-16 pair was written by itself.
    Cesu,
    /// One wrong decoding was taken back.
    Undo {
        /// It, with what befell the text right after it.
        chain: Chain,
        /// Some bytes were lost on the way.
        lossy: bool,
    },
}

impl Peel {
    /// The encoding that all the bytes were decoded in, if that is the step.
    pub fn encoding(self) -> Option<Encoding> {
        match self {
            Self::Decode(encoding) | Self::Declared(encoding) | Self::Overrule(encoding, _) => {
                Some(encoding)
            }
            _ => None,
        }
    }

    /// Its kind, for scripts.
    pub fn id(self) -> &'static str {
        match self {
            Self::Unwrap(wrapper) => wrapper.id(),
            Self::Quote => "error-message",
            Self::Decode(_)
            | Self::Declared(_)
            | Self::Overrule(..)
            | Self::Mixed(_)
            | Self::Malformed { .. }
            | Self::Cesu => "decode",
            Self::Undo { .. } => "mojibake",
        }
    }
}

impl Layer {
    pub(crate) fn new(peel: Peel, content: Content) -> Self {
        Self {
            peel,
            content,
            conformance: Conformance::Plain,
            is_quoted: false,
        }
    }

    pub(crate) fn is_a_display(&self) -> bool {
        matches!(self.peel, Peel::Unwrap(wrapper) if wrapper.is_a_display())
    }

    pub(crate) fn damage(&self) -> Option<Damage> {
        match self.peel {
            Peel::Unwrap(wrapper) => Some(Damage::Wrapped(wrapper)),
            Peel::Quote
            | Peel::Declared(_)
            | Peel::Decode(Encoding::UTF_8)
            | Peel::Malformed { is_cut: false } => None,
            Peel::Decode(encoding) | Peel::Mixed(encoding) => Some(Damage::of_encoding(encoding)),
            Peel::Overrule(Encoding::UTF_8, declared) => Some(Damage::of_utf8_as(declared)),
            Peel::Overrule(..) => Some(Damage::LegacyAsLegacy),
            Peel::Malformed { is_cut: true } => Some(Damage::Cut),
            Peel::Cesu => Some(Damage::Cesu),
            Peel::Undo { chain, .. } => Damage::of_chain(chain),
        }
    }
}

impl fmt::Display for Peel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unwrap(wrapper) => wrapper.fmt(f),
            Self::Quote => f.write_str("the bytes in the message"),
            Self::Decode(Encoding::UTF_8) => f.write_str("valid UTF-8"),
            Self::Decode(encoding) => write!(f, "{encoding}, not UTF-8"),
            Self::Declared(encoding) => write!(f, "{encoding}, as it declares"),
            Self::Overrule(actual, declared) => {
                write!(f, "{actual}, although it declares {declared}")
            }
            Self::Mixed(encoding) => write!(f, "UTF-8 mixed with {encoding}"),
            Self::Malformed { is_cut: true } => f.write_str("UTF-8 that is cut within a character"),
            Self::Malformed { is_cut: false } => {
                f.write_str("UTF-8 with bytes that are no character")
            }
            Self::Cesu => f.write_str("CESU-8, which writes each half of a UTF-16 pair as UTF-8"),
            Self::Undo {
                chain,
                lossy: false,
            } => chain.fmt(f),
            Self::Undo { chain, lossy: true } => {
                write!(f, "{chain}; some bytes were lost on the way")
            }
        }
    }
}

/// The layers that undoing `chain` takes off `text`, one for each step.
pub fn undo(chain: Chain, text: &str) -> Option<Vec<Layer>> {
    let mut layers: Vec<Layer> = Vec::new();
    let mut text = text.to_owned();
    for link in chain.links().rev() {
        let undone = link.undo(&text)?;
        let is_exact = undone.is_exact() && link.mishap.is_none();
        let peel = Peel::Undo {
            chain: link,
            lossy: undone.lost > 0,
        };
        text = undone.text;
        let mut layer = Layer::new(peel, Content::Text(text.clone()));
        if !is_exact {
            layer.conformance = Conformance::Loose;
        }
        layers.push(layer);
    }
    Some(layers)
}
