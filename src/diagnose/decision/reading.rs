//! What the decision knows of a sample as legacy text. The names are those in `assets/weights/weights.tsv`.

use foldhash::{HashMap, HashMapExt};

use super::scale::{damped, flag, ln};
use super::shape::{self, share};
use super::{Features, Question};
use crate::decode::Encoding;
use crate::diagnose::search::{Misreading, Reading, Sample, bits_per_character, characters};
use crate::model::Bits;
use crate::unicode::normalize::Form;
use crate::unicode::properties::is_mark;

/// A word that costs this much for each character is unlike any language.
const UNLIKELY_WORD: Bits = 7.5;

type ScoredWord = (Vec<u8>, Bits);

fn text_of(reading: &Reading) -> String {
    let words: Vec<&[u8]> = reading.words.iter().map(|(text, _)| &text[..]).collect();
    String::from_utf8_lossy_owned(words.join(&b' '))
}

fn differ_only_in_accents(a: &Reading, b: &Reading) -> bool {
    let bare = |text: &[u8]| {
        Form::Nfd
            .apply(&String::from_utf8_lossy(text))
            .replace(is_mark, "")
    };
    let mut pairs = a.words.iter().zip(&b.words);
    pairs.all(|((a, _), (b, _))| a == b || bare(a) == bare(b))
}

fn mean_bits(reading: &Reading) -> Bits {
    let size: usize = reading
        .words
        .iter()
        .map(|(text, _)| 2 + characters(text))
        .sum();
    let cost: Bits = reading.words.iter().map(|(_, cost)| cost).sum();
    (cost / size.max(1) as Bits).clamp(2.0, 12.0)
}

/// Whether the best of the `readings` of `sample` is good text by itself, and not only the least bad.
fn of_best_reading(sample: &Sample, readings: &[Reading]) -> Vec<(&'static str, f32)> {
    let best = &readings[0];
    let text = text_of(best);
    let high = sample.high_bytes().count().max(1);
    let count = best.words.len().max(1) as f32;
    let as_unknown: Bits = sample.costs_as_unknown().iter().sum();
    let over_unknown = as_unknown - best.words.iter().map(|(_, cost)| cost).sum::<Bits>();
    let lead = readings.get(1).map_or(200.0, |next| next.cost - best.cost);
    // Where two readings differ in a few words, those few are all that tells them apart.
    let telling: Vec<&ScoredWord> = match readings.get(1) {
        Some(next) => best
            .words
            .iter()
            .zip(&next.words)
            .filter(|(own, other)| own.0 != other.0)
            .map(|(own, _)| own)
            .collect(),
        None => Vec::new(),
    };
    let bits = |(text, cost): &ScoredWord| bits_per_character(*cost, text);
    let best_telling = telling.iter().map(|word| bits(word)).fold(12.0, Bits::min);
    let share_of_words = |test: &dyn Fn(&ScoredWord) -> bool| {
        best.words.iter().filter(|word| test(word)).count() as f32 / count
    };
    let is_half_width = high >= 8 && share(&text, shape::is_well_spelt_half_width) == 1.0;
    let is_latin = share(&text, |_, c, _| c < '\u{250}') > 0.5;
    let lone_letters = share_of_words(&|(text, _)| bytecount::num_chars(text) == 1);
    vec![
        ("constant", 1.0),
        (
            "lead over none of these, for each byte",
            (over_unknown / high as Bits).clamp(-8.0, 6.0),
        ),
        ("lead over none of these", damped(over_unknown)),
        ("lead over the next reading", damped(lead.min(120.0))),
        ("small lead over the next reading", lead.min(8.0) / 4.0),
        (
            "lead for each telling word",
            damped(lead / telling.len().max(1) as Bits),
        ),
        ("cost of the best telling word", best_telling),
        ("prior", best.prior.max(0.0) / 10.0),
        ("western", flag(best.encoding == Encoding::WINDOWS_1252)),
        ("share of telling words", telling.len() as f32 / count),
        (
            "the next has the same letters with other accents",
            flag(
                readings
                    .get(1)
                    .is_some_and(|next| differ_only_in_accents(best, next)),
            ),
        ),
        ("large lead", flag(lead > 16.0)),
        ("cost of the result", mean_bits(best)),
        ("high bytes", ln(high.min(100))),
        (
            "distinct characters",
            ln(shape::distinct_characters(&text).len().min(16)),
        ),
        (
            "unlikely words",
            share_of_words(&|word| bits(word) > UNLIKELY_WORD),
        ),
        (
            "words with a capital inside",
            share_of_words(&|(text, _)| {
                shape::has_capital_inside_word(&String::from_utf8_lossy(text))
            }),
        ),
        ("words of one character", lone_letters),
        (
            "not Latin, and mostly lone letters",
            flag(!is_latin && lone_letters > 0.6),
        ),
        ("symbols", share(&text, shape::is_symbol)),
        (
            "words of one character, not Latin",
            lone_letters * flag(!is_latin),
        ),
        ("misplaced", share(&text, shape::is_misplaced)),
        ("has an unmapped byte", flag(text.contains('\u{fffd}'))),
        (
            "has a control",
            flag(text.contains(|c: char| c.is_control() && !c.is_ascii_whitespace())),
        ),
        (
            "not Latin, and few high bytes",
            flag(!is_latin && high < 12),
        ),
        ("multi-byte", flag(!best.encoding.is_single_byte())),
        ("half-width katakana, well spelt", flag(is_half_width)),
        (
            "the worst character's best word",
            if is_half_width {
                3.0
            } else {
                worst_character(best)
            },
        ),
    ]
}

/// Each character should be at home in some word. A close but wrong page has one that is at home in none.
fn worst_character(reading: &Reading) -> Bits {
    let mut best_words: HashMap<char, Bits> = HashMap::with_capacity(64);
    for (text, cost) in &reading.words {
        let bits = bits_per_character(*cost, text);
        for c in String::from_utf8_lossy(text)
            .chars()
            .filter(|c| !c.is_ascii())
        {
            let best = best_words.entry(c).or_insert(bits);
            *best = best.min(bits);
        }
    }
    best_words.into_values().fold(3.0, Bits::max).min(12.0)
}

/// Of the best of the `readings` of raw bytes. `is_declared` is `None` for a source with no legacy label.
pub fn of_bytes(sample: &Sample, readings: &[Reading], is_declared: Option<bool>) -> Features {
    let mut values = of_best_reading(sample, readings);
    let over_utf8 = Reading::of(sample, Encoding::UTF_8).cost - readings[0].cost;
    values.extend([
        ("lead over UTF-8", damped(over_utf8.min(40.0))),
        ("declared", flag(is_declared == Some(true))),
        ("another is declared", flag(is_declared == Some(false))),
        (
            "it is misread UTF-8 too",
            flag(
                readings[0]
                    .chain
                    .is_some_and(|chain| chain.starts_as_utf8()),
            ),
        ),
        (
            "it is misread legacy text too",
            flag(
                readings[0]
                    .chain
                    .is_some_and(|chain| !chain.starts_as_utf8()),
            ),
        ),
    ]);
    Features {
        question: Question::Encoding,
        values,
    }
}

/// Of a misreading that improves `improved` places, would change `changed`, and leads the next page's by `lead`.
pub fn of_misreading(
    misreading: &Misreading,
    lead: Bits,
    [improved, changed, all]: [usize; 3],
    nearby: &str,
) -> Features {
    let mut values = of_best_reading(&misreading.bytes, &misreading.readings);
    let original = &misreading.original;
    let before = text_of(original);
    let high = misreading.bytes.high_bytes().count().max(1);
    let pairs = original.words.iter().zip(&misreading.readings[0].words);
    let worse = pairs.filter(|(before, after)| after.1 > before.1).count();
    let after = text_of(&misreading.readings[0]);
    let mut gone = shape::distinct_characters(&before);
    gone.retain(|&c| !after.contains(c));
    let commonest_gone = gone
        .iter()
        .map(|&c| shape::rarity(c) / 10.0)
        .fold(3.2, f32::min);
    values.extend([
        ("characters that change", ln(gone.len().min(12))),
        ("only NEL changes", flag(gone == ['\u{85}'])),
        (
            "only NEL changes, and ends no word",
            flag(
                gone == ['\u{85}']
                    && share(nearby, |_, c, next| c == '\u{85}' && !next.is_whitespace()) > 0.0,
            ),
        ),
        ("one character changes", flag(gone.len() <= 1)),
        (
            "rarity of the few that change",
            commonest_gone * flag(gone.len() <= 2),
        ),
        (
            "share that stays",
            share(&before, |_, c, _| !gone.contains(&c)),
        ),
        (
            "original is from Latin-1",
            share(&before, |_, c, _| c < 'Ā'),
        ),
        (
            "letters change their script",
            flag(
                (share(&before, |_, c, _| c < '\u{250}') > 0.5)
                    != (share(&after, |_, c, _| c < '\u{250}') > 0.5),
            ),
        ),
        ("gain", damped(misreading.gain().min(400.0))),
        (
            "gain for each byte",
            (misreading.gain() / high as Bits).clamp(0.0, 16.0) / 4.0,
        ),
        ("lead over the next page", damped(lead.min(40.0))),
        ("cost of the original", mean_bits(original)),
        (
            "words that get worse",
            worse as f32 / original.words.len() as f32,
        ),
        ("original misplaced", share(&before, shape::is_misplaced)),
        (
            "original has a capital inside",
            flag(shape::has_capital_inside_word(&before)),
        ),
        ("original has a control", flag(shape::has_control(&before))),
        ("original draws", share(&before, shape::is_drawing)),
        ("original is in order", shape::share_in_order(nearby)),
        ("places improved", ln(improved.min(16))),
        ("one place", flag(improved == 1)),
        (
            "only controls change",
            flag(misreading.chain.steps().all(|step| {
                step.read_as == Encoding::LATIN_1 && step.written == Encoding::WINDOWS_1252
            })),
        ),
        (
            "share of the changed places improved",
            improved as f32 / changed.max(1) as f32,
        ),
        (
            "share of all places improved",
            improved as f32 / all.max(1) as f32,
        ),
        (
            "read as UTF-16",
            flag(
                misreading
                    .chain
                    .last()
                    .is_some_and(|(_, page)| page.is_none()),
            ),
        ),
    ]);
    Features {
        question: Question::MisreadLegacy,
        values,
    }
}
