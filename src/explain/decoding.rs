//! The texts that some bytes may be, each with what it costs to believe.

use super::layer::{self, Layer, Peel};
use crate::decode::{Encoding, utf8};
use crate::diagnose::search::{Sample, readings_of_bytes};
use crate::model::{self, Bits};
use crate::wrapper::Content;

/// The prior that bytes are not UTF-8, on top of each legacy encoding's own.
pub const NOT_UTF_8: Bits = 3.0;
const WIDE: [(Encoding, Bits); 4] = [
    (Encoding::UTF_16LE, 8.0),
    (Encoding::UTF_16BE, 10.0),
    (Encoding::UTF_32LE, 12.0),
    (Encoding::UTF_32BE, 14.0),
];
/// Any space, digit or Latin letter would leave a NUL.
const WIDE_WITHOUT_CONTROLS: Bits = 8.0;
const FALSE_LABEL: Bits = 14.0;
const UTF_8_UNDER_A_LABEL: Bits = 2.0;
const MIXED: Bits = 10.0;
const CESU: Bits = 4.0;
const ESCAPE: u8 = 0x1b;
const LEGACY_READINGS: usize = 3;

pub struct Decoding {
    /// The decoding, and any mojibake that was found with it.
    pub layers: Vec<Layer>,
    /// What it costs beyond its text.
    pub prior: Bits,
}

impl Decoding {
    fn new(peel: Peel, text: String, prior: Bits) -> Self {
        Self {
            layers: vec![Layer::new(peel, Content::Text(text))],
            prior,
        }
    }

    fn exact(encoding: Encoding, bytes: &[u8], prior: Bits) -> Option<Self> {
        let text = String::from_utf8(encoding.decode(bytes)).ok()?;
        Some(Self::new(Peel::Decode(encoding), text, prior))
    }

    fn cost_of_text(&self) -> Bits {
        self.layers
            .last()
            .map_or(0.0, |layer| model::cost(layer.content.as_bytes()))
    }
}

/// `label` is the encoding that the bytes declare.
pub fn decodings(bytes: &[u8], label: Option<Encoding>) -> Vec<Decoding> {
    if let Some(wide) = Encoding::from_bom(bytes).filter(|encoding| encoding.is_wide())
        && let Some(decoding) = Decoding::exact(wide, &bytes[wide.bom().len()..], 0.0)
    {
        return vec![decoding];
    }
    let mut all = unlabelled(bytes);
    let Some(label) = label.filter(|_| {
        !bytes.is_ascii() || label.is_some_and(|label| label.has_state() || label.is_wide())
    }) else {
        return all;
    };
    // Readers take Latin-1 for windows-1252.
    let has_windows_bytes = bytes.iter().any(|byte| (0x80..0xa0).contains(byte));
    let meant = if label == Encoding::LATIN_1 && has_windows_bytes {
        Encoding::WINDOWS_1252
    } else {
        label
    };
    let declared = String::from_utf8(meant.decode(bytes))
        .map(|text| Decoding::new(Peel::Declared(meant), text, 0.0));
    for decoding in &mut all {
        if let Peel::Decode(actual) = decoding.layers[0].peel {
            decoding.layers[0].peel = Peel::Overrule(actual, label);
            // Hardly anything else is valid UTF-8 by chance.
            decoding.prior += if actual == Encoding::UTF_8 {
                UTF_8_UNDER_A_LABEL
            } else {
                FALSE_LABEL
            };
        }
    }
    all.extend(declared);
    all
}

fn unlabelled(bytes: &[u8]) -> Vec<Decoding> {
    let mut all = Vec::from_iter(Decoding::exact(Encoding::UTF_8, bytes, 0.0));
    let is_utf8 = !all.is_empty();
    let has_controls = bytes
        .iter()
        .any(|byte| byte.is_ascii_control() && !byte.is_ascii_whitespace() && *byte != ESCAPE);
    if has_controls || !is_utf8 {
        let unlikeliness = if has_controls {
            0.0
        } else {
            WIDE_WITHOUT_CONTROLS
        };
        all.extend(WIDE.into_iter().filter_map(|(encoding, prior)| {
            Decoding::exact(encoding, bytes, prior + unlikeliness)
        }));
    }
    if bytes.is_ascii() && memchr::memmem::find(bytes, b"\x1b$").is_some() {
        all.extend(Decoding::exact(Encoding::ISO_2022_JP, bytes, NOT_UTF_8));
    }
    // Bytes with controls that no encoding of Unicode accounts for are no text.
    if !is_utf8 && !has_controls {
        all.extend(legacy(bytes));
        all.extend(mostly_utf8(bytes));
    }
    all
}

/// The best readings, as far apart as the diagnosis finds them.
fn legacy(bytes: &[u8]) -> Vec<Decoding> {
    let readings = readings_of_bytes(&Sample::of([bytes]), |_| 0.0);
    let mut all = Vec::new();
    // What the whole text costs beyond the sample that the readings were ranked on.
    let mut beyond_sample = None;
    for reading in readings.iter().take(LEGACY_READINGS) {
        let Some(mut decoding) = Decoding::exact(reading.encoding, bytes, 0.0) else {
            continue;
        };
        if let (Some(chain), Content::Text(text)) = (reading.chain, &decoding.layers[0].content) {
            let Some(undone) = layer::undo(chain, text) else {
                continue;
            };
            decoding.layers.extend(undone);
        }
        let own = decoding.cost_of_text();
        let total = reading.cost + *beyond_sample.get_or_insert(own + reading.prior - reading.cost);
        decoding.prior = total - own + NOT_UTF_8;
        all.push(decoding);
    }
    all
}

/// The readings that keep what is valid UTF-8.
fn mostly_utf8(bytes: &[u8]) -> Vec<Decoding> {
    let lossy = String::from_utf8_lossy(bytes).into_owned();
    let is_cut = utf8::valid_but_for_its_end(bytes);
    // The model prices each malformed sequence by how it may have come about, which U+FFFD no longer shows.
    let prior = model::cost(bytes) - model::cost(lossy.as_bytes());
    let has_utf8 = bytes.utf8_chunks().any(|chunk| !chunk.valid().is_ascii());
    let mut all = Vec::new();
    if has_utf8 || is_cut && bytes.len() > 1 {
        all.push(Decoding::new(Peel::Malformed { is_cut }, lossy, prior));
    }
    all.extend(joined_pairs(bytes).map(|text| Decoding::new(Peel::Cesu, text, CESU)));
    if has_utf8 {
        let mut text = Vec::new();
        for chunk in bytes.utf8_chunks() {
            text.extend(chunk.valid().bytes());
            text.extend(Encoding::WINDOWS_1252.decode(chunk.invalid()));
        }
        all.extend(
            String::from_utf8(text)
                .map(|text| Decoding::new(Peel::Mixed(Encoding::WINDOWS_1252), text, MIXED)),
        );
    }
    all
}

fn joined_pairs(mut bytes: &[u8]) -> Option<String> {
    let mut text = String::new();
    while !bytes.is_empty() {
        let plain = utf8::char_at(bytes, 0).map(|c| (c, c.len_utf8()));
        let (c, length) = plain.or_else(|| Some((utf8::surrogate_pair(bytes)?, 6)))?;
        text.push(c);
        bytes = &bytes[length..];
    }
    Some(text)
}
