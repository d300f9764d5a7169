//! Trains the text model: letter trigrams (bigrams for CJK) with Witten-Bell smoothing.
//!
//! `cargo run --release --example generate-model -- UDHR_FOLDER CLDR_COMMON_FOLDER`

mod corpus;
#[path = "../../src/model/format.rs"]
mod format;
mod pins;

use std::collections::BTreeMap;
use std::path::Path;
use std::{env, fs};

use anyhow::{Result, bail};
use corpus::Words;
use format::{EDGE, FAMILIES, Family, LANES, LANGUAGES, SLOT_COUNT};

/// A letter that a language never uses costs this many bits more than it does in the whole family.
const FOREIGN_LETTER_BITS: f64 = 10.0;
const MOST_BITS: f64 = 27.0;
/// Word lists repeat themselves, so plain Witten-Bell trusts them too much. This gives the unseen more room.
const NOVELTY: f64 = 3.0;
/// An n-gram is kept when it saves this many bits per million letters of some language.
const WORTH: f64 = 50.0;

type Gram = [char; 3];

#[derive(Default)]
struct Counts {
    grams: BTreeMap<Gram, f64>,
    /// For each context: how often it was followed, and by how many different letters.
    contexts: BTreeMap<Gram, (f64, f64)>,
}

/// The n-gram without its last letter.
fn context([a, b, _]: Gram) -> Gram {
    ['\0', a, b]
}

/// The n-gram without its first letter.
fn shorter([a, b, c]: Gram) -> Gram {
    if a == '\0' {
        ['\0', '\0', c]
    } else {
        ['\0', b, c]
    }
}

fn is_unigram(gram: Gram) -> bool {
    gram[1] == '\0'
}

impl Counts {
    fn add(&mut self, gram: Gram, weight: f64) {
        let count = self.grams.entry(gram).or_default();
        let (total, kinds) = self.contexts.entry(context(gram)).or_default();
        *kinds += if *count == 0.0 { weight.min(1.0) } else { 0.0 };
        *total += weight;
        *count += weight;
    }

    fn of(words: &Words, family: Family) -> Self {
        let mut counts = Self::default();
        for (word, &times) in words {
            // Damping keeps the few words that CLDR repeats from standing for the language.
            let weight = if times > 1.0 { times.powf(0.6) } else { times };
            let mut a = '\0';
            let mut b = EDGE;
            for c in word.chars().chain([EDGE]) {
                counts.add(['\0', '\0', c], weight);
                counts.add(['\0', b, c], weight);
                if a != '\0' && family != Family::Cjk {
                    counts.add([a, b, c], weight);
                }
                a = b;
                b = c;
            }
        }
        counts
    }

    fn total(&self) -> f64 {
        self.contexts[&['\0'; 3]].0
    }

    fn share(&self, gram: Gram) -> f64 {
        self.grams
            .get(&gram)
            .map_or(0.0, |count| count / self.total())
    }

    /// The probability that this context leaves to the shorter one.
    fn backoff(&self, context: Gram) -> f64 {
        self.contexts.get(&context).map_or(1.0, |(total, kinds)| {
            NOVELTY * kinds / (total + NOVELTY * kinds)
        })
    }

    fn probability(&self, gram: Gram, family: &[Counts]) -> f64 {
        if is_unigram(gram) {
            let pooled =
                family.iter().map(|counts| counts.share(gram)).sum::<f64>() / family.len() as f64;
            return (self.share(gram) + pooled / FOREIGN_LETTER_BITS.exp2())
                .max((-MOST_BITS).exp2());
        }
        let seen = self
            .grams
            .get(&gram)
            .map_or(0.0, |count| count / self.contexts[&context(gram)].0);
        let backoff = self.backoff(context(gram));
        (1.0 - backoff) * seen + backoff * self.probability(shorter(gram), family)
    }

    fn worth(&self, gram: Gram, family: &[Counts]) -> f64 {
        let without = self.backoff(context(gram)) * self.probability(shorter(gram), family);
        1e6 * self.share(gram) * (self.probability(gram, family) / without).log2()
    }
}

fn eighths(probability: f64) -> u8 {
    (-8.0 * probability.log2()).round().min(255.0) as u8
}

fn rows(family: Family, words: &[Words]) -> BTreeMap<Gram, Vec<u8>> {
    let mut all: Vec<Counts> = words[family.languages()]
        .iter()
        .map(|words| Counts::of(words, family))
        .collect();
    for (counts, (code, ..)) in all.iter_mut().zip(&LANGUAGES[family.languages()]) {
        let total = counts.total();
        corpus::tiers(code)
            .into_iter()
            .for_each(|(c, share)| counts.add(['\0', '\0', c], share * total));
    }
    let mut rows = BTreeMap::new();
    for counts in &all {
        for &gram in counts
            .grams
            .keys()
            .filter(|&&gram| is_unigram(gram) || counts.worth(gram, &all) > WORTH)
        {
            rows.entry(gram).or_insert_with(|| {
                let costs = all
                    .iter()
                    .map(|counts| eighths(counts.probability(gram, &all)));
                let backoffs = all
                    .iter()
                    .filter(|_| gram[0] == '\0')
                    .map(|counts| eighths(counts.backoff(gram)));
                costs.chain(backoffs).collect()
            });
        }
    }
    rows
}

fn main() -> Result<()> {
    let [_, udhr, cldr] = &env::args_os().collect::<Vec<_>>()[..] else {
        bail!("give the folder of UDHR texts and CLDR's `common` folder");
    };
    let words = corpus::read(Path::new(udhr), Path::new(cldr))?;
    let mut file = vec![0; 8 * SLOT_COUNT];
    for family in FAMILIES {
        let rows = rows(family, &words);
        println!("{family:?}: {} n-grams", rows.len());
        for (gram, row) in rows {
            let (first, fingerprint) = format::key(family, gram);
            let free = (first..first + SLOT_COUNT)
                .map(|slot| slot % SLOT_COUNT * 8)
                .find(|&at| file[at] == 0);
            let Some(at) = free else {
                bail!("the table is full; raise WORTH or SLOT_COUNT")
            };
            let slot = [
                fingerprint.to_le_bytes(),
                u32::try_from(file.len())?.to_le_bytes(),
            ]
            .concat();
            file[at..at + 8].copy_from_slice(&slot);
            file.extend(row);
        }
    }
    file.extend([0; LANES]);
    let target = Path::new(env!("CARGO_MANIFEST_DIR")).join("assets/model/model.bin");
    fs::write(target, &file)?;
    pins::verify("model.bin", [file])
}

#[test]
fn the_model_is_the_pinned_one() {
    pins::verify("model.bin", [include_bytes!("model.bin")]).unwrap();
    assert!(pins::verify("model.bin", [b"another"]).is_err());
}
