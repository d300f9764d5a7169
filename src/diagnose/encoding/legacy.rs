//! A legacy encoding that some text is in, with the evidence and the decision on it.

use crate::decode::Encoding;
use crate::diagnose::decision::{self, Answer, Features, Question};
use crate::diagnose::search::{Reading, Sample, readings_of_bytes};
use crate::model::Bits;

/// What a label takes off the prior of its encoding.
const DECLARED: Bits = 14.0;
/// The share of labels that are true, where nothing speaks against them.
const TRUE_LABELS: f32 = 0.97;
const OVERRULES_A_LABEL: f32 = 0.95;
/// The model's bits overstate its knowledge, so among the runners-up they count for less.
const TRUST_IN_A_BIT: f32 = 0.6;

/// What is said of a source's legacy encoding, apart from its bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hints {
    /// By the user, whose word is final.
    pub given: Option<Encoding>,
    /// By the source's label.
    pub declared: Option<Encoding>,
}

#[derive(Clone)]
pub struct LegacyPage {
    pub sample: Sample,
    /// The best first.
    pub readings: Vec<Reading>,
    pub features: Features,
    /// The chance that the best reading is right.
    pub chance: f32,
    given: Option<Encoding>,
}

impl std::fmt::Debug for LegacyPage {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} at {}", self.encoding(), self.chance)
    }
}

impl LegacyPage {
    pub fn of(sample: Sample, hints: Hints) -> Self {
        // A file that declares Latin-1 means windows-1252, as it does to a browser.
        let declared = hints.declared.map(|declared| {
            if declared == Encoding::LATIN_1 {
                Encoding::WINDOWS_1252
            } else {
                declared
            }
        });
        let favour = |encoding| {
            if Some(encoding) == declared {
                DECLARED
            } else {
                0.0
            }
        };
        let readings = readings_of_bytes(&sample, favour);
        let is_declared = declared.map(|declared| declared == readings[0].encoding);
        let features = decision::of_bytes(&sample, &readings, is_declared);
        let mut page = Self {
            chance: features.chance(),
            sample,
            readings,
            features,
            given: hints.given,
        };
        // Against a label, nearly sure is not enough.
        if is_declared == Some(false) && page.chance < OVERRULES_A_LABEL {
            page.chance = page.chance.min(0.5);
        }
        if let Some(declared) = declared.filter(|_| page.answer() != Answer::Sure) {
            page.fall_back_on(declared);
        }
        page
    }

    /// The file's own reader goes by its label. So where the bytes are no language, the label holds unless they speak
    /// for another encoding.
    fn fall_back_on(&mut self, declared: Encoding) {
        let own = Reading::of(&self.sample, declared);
        let unaided = readings_of_bytes(&self.sample, |_| 0.0);
        let against = if unaided[0].words == own.words {
            0.0
        } else {
            decision::of_bytes(&self.sample, &unaided, None).chance()
        };
        let is_well_formed = own
            .words
            .iter()
            .all(|(text, _)| str::from_utf8(text).is_ok());
        let chance = TRUE_LABELS * (1.0 - against);
        if is_well_formed && chance > self.chance {
            self.readings.retain(|reading| reading.words != own.words);
            self.readings.insert(0, own);
            self.chance = chance;
        }
    }

    pub fn encoding(&self) -> Encoding {
        self.given.unwrap_or(self.best().encoding)
    }

    pub fn best(&self) -> &Reading {
        &self.readings[0]
    }

    pub fn answer(&self) -> Answer {
        if self.given.is_some() {
            Answer::Sure
        } else {
            Question::Encoding.answer(self.chance)
        }
    }

    /// Whether it is likelier in none of the known encodings than in some.
    pub fn is_unknown(&self) -> bool {
        self.features.chances()[0] < 0.5
    }

    /// Each reading with its chance. The others share the chance that the encoding is known and is not the best one.
    pub fn chances(&self) -> Vec<(Encoding, f32)> {
        let others = &self.readings[1..];
        let weight = |reading: &Reading| (TRUST_IN_A_BIT * (others[0].cost - reading.cost)).exp2();
        let total: f32 = others.iter().map(weight).sum();
        let left = (self.features.chances()[0] - self.chance).max(0.0);
        let other = |reading: &Reading| {
            (
                reading.encoding,
                (left * weight(reading) / total).min(self.chance),
            )
        };
        [(self.best().encoding, self.chance)]
            .into_iter()
            .chain(others.iter().map(other))
            .collect()
    }

    /// Some of the sample's words, those that the two best readings differ on first.
    pub fn telling_words(&self) -> Vec<u8> {
        let rival = self.readings.get(1).unwrap_or(self.best());
        let mut words: Vec<usize> = (0..self.sample.words.len()).collect();
        words.sort_by_key(|&index| self.best().words.get(index) == rival.words.get(index));
        let mut telling = Vec::new();
        for index in words {
            if telling.len() > 240 {
                break;
            }
            telling.extend(&self.sample.words[index].bytes);
            telling.push(b' ');
        }
        telling.pop();
        telling
    }
}
