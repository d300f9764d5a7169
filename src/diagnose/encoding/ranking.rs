//! Ranks the readings of a sample: the model's cost for the text that each encoding makes of it, plus a prior.

use std::sync::LazyLock;

use crate::decode::{Encoding, PLACEHOLDER};
use crate::model::{Bits, Language, Languages, Score};

/// The lead over the next different reading at which the best one is acted on.
pub const SURE_LEAD: Bits = 6.0;
/// Every candidate is tried on this many bytes, and only the close ones on the rest.
const FIRST_ROUND: usize = 96;
const CLOSE: Bits = 70.0;
/// For a byte that the encoding does not map, on top of the model's cost for a fault.
const UNMAPPED: Bits = 16.0;

const WESTERN: &str = "en fr de es pt it nl sv da no fi is ca ga sq id et";
const CENTRAL: &str = "cs sk pl hu hr sl ro de sq";
const BALTIC: &str = "lt lv et";
const CYRILLIC: &str = "ru uk bg be sr mk";

/// Each legacy candidate, its prior in bits, and the languages that it was made for.
#[rustfmt::skip]
const CANDIDATES: [(&str, u8, &str); 42] = [
    ("windows-1252", 0, WESTERN), ("ISO-8859-15", 6, WESTERN), ("macintosh", 6, WESTERN), ("IBM850", 6, WESTERN),
    ("IBM437", 7, WESTERN), ("IBM860", 12, "pt"), ("IBM865", 12, "da no"), ("ISO-8859-14", 12, "cy ga"),
    ("ISO-8859-10", 13, "is *Latn"), ("ISO-8859-3", 11, "eo mt tr"), ("windows-1254", 3, "tr"),
    ("windows-1250", 2, CENTRAL), ("ISO-8859-2", 3, CENTRAL), ("IBM852", 8, CENTRAL), ("ISO-8859-16", 12, "ro hr sl pl hu"),
    ("windows-1257", 4, BALTIC), ("ISO-8859-13", 8, BALTIC), ("ISO-8859-4", 10, BALTIC), ("IBM775", 11, BALTIC),
    ("windows-1258", 7, "vi"),
    ("windows-1251", 1, CYRILLIC), ("KOI8-R", 4, "ru bg"), ("KOI8-U", 5, "uk be"), ("IBM866", 5, "ru uk bg be"),
    ("ISO-8859-5", 8, CYRILLIC), ("x-mac-cyrillic", 10, CYRILLIC), ("IBM855", 11, CYRILLIC),
    ("windows-1253", 3, "el"), ("ISO-8859-7", 5, "el"), ("IBM737", 10, "el"),
    ("windows-1255", 3, "he"), ("ISO-8859-8", 6, "he he-visual"), ("IBM862", 11, "he he-visual"),
    ("windows-1256", 3, "ar fa ur"), ("ISO-8859-6", 8, "ar"), ("windows-874", 4, "th"),
    ("Shift_JIS", 2, "ja"), ("EUC-JP", 4, "ja"), ("GBK", 2, "zh zh_Hant"), ("Big5", 3, "zh_Hant"), ("EUC-KR", 3, "ko"),
    ("gb18030", 3, "zh zh_Hant"),
];

#[derive(Clone, Copy)]
struct Candidate {
    encoding: Encoding,
    prior: Bits,
    native: Languages,
}

static LEGACY: LazyLock<[Candidate; 42]> = LazyLock::new(|| {
    CANDIDATES.map(|(name, prior, native)| Candidate {
        encoding: Encoding::named(name),
        prior: prior.into(),
        native: Languages::of(native),
    })
});

impl Candidate {
    fn of(encoding: Encoding) -> Self {
        let other = Self {
            encoding,
            prior: if encoding == Encoding::UTF_8 {
                0.0
            } else {
                13.0
            },
            native: Languages::ALL,
        };
        LEGACY
            .iter()
            .copied()
            .find(|candidate| candidate.encoding == encoding)
            .unwrap_or(other)
    }

    fn read(self, text: &[u8], score: &Score) -> Reading {
        let (cost, language) = score.best(self.native);
        let unmapped = if self.encoding == Encoding::UTF_8 {
            0
        } else {
            bytecount::count(text, PLACEHOLDER)
        };
        Reading {
            encoding: self.encoding,
            cost: cost + self.prior + UNMAPPED * (unmapped * self.encoding.unit()) as Bits,
            language,
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Reading {
    pub encoding: Encoding,
    pub cost: Bits,
    pub language: Language,
}

impl Reading {
    pub fn of(sample: &[u8], encoding: Encoding) -> Self {
        let text = encoding.decode(sample);
        Candidate::of(encoding).read(&text, &Score::of(&text))
    }

    /// The part of a reading's cost that is only for its encoding being rare.
    pub fn prior(encoding: Encoding) -> Bits {
        Candidate::of(encoding).prior
    }
}

/// Readings, the best first. Those that give the same text are one reading, under the likeliest name.
#[derive(Clone, Debug)]
pub struct Ranking(Vec<Reading>);

impl Ranking {
    /// The close legacy readings of `sample`. `favour` gives the bits that other evidence takes off an encoding's cost.
    pub fn legacy(sample: &[u8], favour: impl Fn(Encoding) -> Bits) -> Self {
        let favoured = |candidate: Candidate| Candidate {
            prior: candidate.prior - favour(candidate.encoding),
            ..candidate
        };
        let mut candidates = LEGACY.map(favoured).to_vec();
        if let Some(gap) = sample
            .iter()
            .skip(FIRST_ROUND)
            .position(|&byte| byte < 0x30)
            .filter(|_| sample.len() > 2 * FIRST_ROUND)
        {
            let costs: Vec<Bits> = read_all(&sample[..FIRST_ROUND + gap], &candidates)
                .iter()
                .map(|(_, reading)| reading.cost)
                .collect();
            let mut sorted = costs.clone();
            sorted.sort_by(Bits::total_cmp);
            let limit = (sorted[0] + CLOSE).max(sorted[3]);
            let mut costs = costs.into_iter();
            candidates.retain(|_| costs.next().is_some_and(|cost| cost <= limit));
        }
        Self::of(sample, &candidates)
    }

    /// Every reading of `sample`, the Unicode forms included. `first` wins among those that give its text.
    pub fn all(sample: &[u8], first: Encoding) -> Self {
        let is_valid = crate::decode::utf8::valid_but_for_its_end(sample);
        let favour = |encoding| {
            if encoding == Encoding::UTF_8 && is_valid {
                24.0
            } else if encoding == first {
                4.0
            } else {
                0.0
            }
        };
        let favoured = |candidate: Candidate| Candidate {
            prior: candidate.prior - favour(candidate.encoding),
            ..candidate
        };
        Self::of(
            sample,
            &Encoding::all()
                .map(Candidate::of)
                .map(favoured)
                .collect::<Vec<_>>(),
        )
    }

    fn of(sample: &[u8], candidates: &[Candidate]) -> Self {
        let mut readings = read_all(sample, candidates);
        readings.sort_by(|(_, a), (_, b)| a.cost.total_cmp(&b.cost));
        let mut seen = 0u64;
        readings.retain(|(text, _)| {
            let is_new = seen >> text & 1 == 0;
            seen |= 1 << text;
            is_new
        });
        Self(readings.into_iter().map(|(_, reading)| reading).collect())
    }

    pub fn best(&self) -> Reading {
        self.0[0]
    }

    pub fn readings(&self) -> &[Reading] {
        &self.0
    }

    /// How many bits better the best reading is than the next.
    pub fn lead(&self) -> Bits {
        self.0
            .get(1)
            .map_or(Bits::INFINITY, |next| next.cost - self.0[0].cost)
    }

    /// The chance that `reading` is the right one. The model's bits overstate its knowledge, so they count for less.
    pub fn confidence(&self, reading: &Reading) -> f32 {
        let weight = |reading: &Reading| (0.6 * (self.0[0].cost - reading.cost)).exp2();
        weight(reading) / self.0.iter().map(weight).sum::<f32>()
    }
}

/// Each candidate's reading, with a number that is the same for the same text.
fn read_all(sample: &[u8], candidates: &[Candidate]) -> Vec<(usize, Reading)> {
    let mut scored: Vec<(Vec<u8>, Score)> = Vec::new();
    let read = |candidate: &Candidate| {
        let text = candidate.encoding.decode(sample);
        let number = scored
            .iter()
            .position(|(known, _)| *known == text)
            .unwrap_or_else(|| {
                let score = Score::of(&text);
                scored.push((text, score));
                scored.len() - 1
            });
        (number, candidate.read(&scored[number].0, &scored[number].1))
    };
    candidates.iter().map(read).collect()
}
