//! The readings of a sample: as raw bytes in each legacy encoding, and as legacy text that was read in another.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;

use super::accounts::{Account, REPEAT, unscored};
use super::chain::{Chain, Step};
use super::page::Page;
use super::sample::{Sample, Word, bits_per_character};
use super::undo::bytes_behind;
use crate::decode::{Encoding, PLACEHOLDER};
use crate::model::{self, Bits, Language, Languages, Score};

/// A smaller sample is too short to rule any encoding out on a part of it.
const WORTH_HEATS: usize = 256;
/// Every encoding is tried on the first bytes, and only the close ones go on: so many bytes, and at least so many.
const HEATS: [(usize, usize); 2] = [(40, 10), (128, 4)];
const CLOSE: Bits = 70.0;
/// For a byte that the encoding does not map, on top of the model's cost for a fault.
const UNMAPPED: Bits = 16.0;
/// A word may be no language in any reading, such as a row of a table. What it costs beyond its ASCII and this much
/// for each other byte counts only in part, so that a few such words do not outvote the rest.
const BITS_FOR_A_BYTE: Bits = 10.0;
const PART_THAT_COUNTS: Bits = 0.3;
/// What each character of a real word costs at most.
const GOOD_WORD: Bits = 5.5;
/// The pages that garbled text is tried in, on its first few bytes, before the best of them are ranked in full.
const GLIMPSE: usize = 32;
const PAGES_RANKED: usize = 3;
/// A page must have the characters of this share of the words. Correct text can be unlike language too.
const ONE_WORD_IN: usize = 6;

/// Bytes taken for UTF-16: what they were, what they were read as, and the prior.
const AS_UTF_16: [(Encoding, Encoding, Bits); 3] = [
    (Encoding::UTF_8, Encoding::UTF_16LE, 10.0),
    (Encoding::UTF_16LE, Encoding::UTF_16BE, 12.0),
    (Encoding::UTF_8, Encoding::UTF_16BE, 14.0),
];

#[derive(Clone, Debug)]
pub struct Reading {
    pub encoding: Encoding,
    /// The mojibake that the text in this encoding still is.
    pub chain: Option<Chain>,
    /// The words of the sample as they then read, each with its own cost.
    pub words: Vec<(Vec<u8>, Bits)>,
    /// Of all the words in one language, with the prior.
    pub cost: Bits,
    pub prior: Bits,
    pub language: Language,
}

/// Scores the readings of one sample.
struct Scorer<'a> {
    sample: &'a Sample,
    /// The cost above which each word counts only in part.
    caps: Vec<Bits>,
    /// For each word, the hashes of the texts that it has been read as. Many encodings give the same one.
    known: Vec<Vec<(u64, usize)>>,
    /// What those index: the score of each text, with its least cost.
    scores: Vec<(Score, Bits)>,
}

/// The words of a reading so far.
struct Total {
    score: Score,
    /// What the model's cost is corrected by.
    extra: Bits,
}

impl<'a> Scorer<'a> {
    fn new(sample: &'a Sample) -> Self {
        let cap = |word: &Word| {
            let ascii: Vec<u8> = word
                .bytes
                .iter()
                .map(|&byte| if byte.is_ascii() { byte } else { b' ' })
                .collect();
            let high = word.bytes.iter().filter(|byte| !byte.is_ascii()).count();
            model::least_cost(&ascii) + BITS_FOR_A_BYTE * (1 + high) as Bits
        };
        Self {
            sample,
            caps: sample.words.iter().map(cap).collect(),
            known: vec![Vec::new(); sample.words.len()],
            scores: Vec::new(),
        }
    }

    fn empty_total(&self) -> Total {
        Total {
            score: self.sample.context.clone(),
            extra: -self.sample.context.least(),
        }
    }

    /// Adds `text` to `total` as the word at `index`, and gives that word's own cost.
    fn add(&mut self, total: &mut Total, index: usize, text: &[u8], encoding: Encoding) -> Bits {
        let hash = FixedState::default().hash_one(text);
        let known = self.known[index].iter().find(|(known, _)| *known == hash);
        let slot = known.map_or(self.scores.len(), |&(_, slot)| slot);
        if slot == self.scores.len() {
            let score = Score::of(text);
            let least = score.least();
            self.scores.push((score, least));
            self.known[index].push((hash, slot));
        }
        let (score, own) = &self.scores[slot];
        total.score.add(score);
        total.extra -= (1.0 - PART_THAT_COUNTS) * (own - self.caps[index]).max(0.0);
        if encoding != Encoding::UTF_8 {
            total.extra += UNMAPPED * bytecount::count(text, PLACEHOLDER) as Bits;
        }
        *own
    }

    /// The cost of [`Self::read`], without its prior. It keeps no text, which makes it quicker.
    fn cost_in(&mut self, page: Page) -> Bits {
        let mut total = self.empty_total();
        let mut text = Vec::new();
        for (index, word) in self.sample.words.iter().enumerate() {
            text.clear();
            word.decode_into(page.encoding(), &mut text);
            self.add(&mut total, index, &text, page.encoding());
        }
        total.score.best(page.languages()).0 + total.extra
    }

    fn read(&mut self, encoding: Encoding, prior: Bits) -> Reading {
        let decode = |word: &Word| {
            let mut text = Vec::new();
            word.decode_into(encoding, &mut text);
            text
        };
        let native = Page::of(encoding).map_or(Languages::ALL, Page::languages);
        self.score(
            self.sample.words.iter().map(decode).collect(),
            encoding,
            prior,
            native,
        )
    }

    fn score(
        &mut self,
        texts: Vec<Vec<u8>>,
        encoding: Encoding,
        prior: Bits,
        native: Languages,
    ) -> Reading {
        let mut total = self.empty_total();
        let mut words = Vec::with_capacity(texts.len());
        for (index, text) in texts.into_iter().enumerate().take(self.caps.len()) {
            let own = self.add(&mut total, index, &text, encoding);
            words.push((text, own));
        }
        let (cost, language) = total.score.best(native);
        Reading {
            encoding,
            chain: None,
            words,
            cost: cost + total.extra + prior,
            prior,
            language,
        }
    }

    /// `reading` with its best chain of mojibake undone, if that is better still.
    fn undo(&mut self, reading: Reading) -> Reading {
        let lines: Vec<&[u8]> = reading.words.iter().map(|(text, _)| &text[..]).collect();
        let Ok(text) = String::from_utf8(lines.join(&b'\n')) else {
            return reading;
        };
        let (encoding, prior) = (reading.encoding, reading.prior);
        let plain = reading.words.clone();
        let mut best = reading;
        // Bytes that were read in a page and saved in the same are still the bytes that they were.
        let is_other = |account: &Account| {
            account.chain.last().map(|(_, page)| page) != Some(Page::of(encoding))
        };
        // Carriers alone can make any letter of any other, given enough rounds.
        let fits = |Account { chain, undone, .. }: &Account| {
            undone.left_over <= undone.restored
                && (chain.starts_as_utf8() || chain.steps().count() == 1)
        };
        for account in unscored(&text).into_iter().filter(is_other).filter(fits) {
            let mut texts: Vec<Vec<u8>> = account.undone.text.split('\n').map(Vec::from).collect();
            // Saving in the page that the last step started from is only that step's first half again.
            let is_a_repeat = account.chain.starts_as_utf8()
                && account
                    .chain
                    .last()
                    .is_some_and(|(written, _)| written == encoding);
            let mut prior = account.prior
                + if is_a_repeat {
                    prior.min(REPEAT)
                } else {
                    prior
                };
            // Any word fits a carrier, so it is undone only where that gives a good word, at a bit for each choice.
            if !account.chain.starts_as_utf8() {
                for (text, (kept, cost)) in texts.iter_mut().zip(&plain) {
                    let own = Score::of(text).least();
                    if own >= *cost || bits_per_character(own, text) > GOOD_WORD {
                        text.clone_from(kept);
                    }
                }
                prior += texts.len() as Bits;
            }
            let undone = self.score(texts, encoding, prior, Languages::ALL);
            if undone.cost < best.cost {
                best = Reading {
                    chain: Some(account.chain),
                    ..undone
                };
            }
        }
        best
    }

    /// The close readings, the best first. Those that give the same text are one, under the likeliest name.
    fn rank(&mut self, prior: impl Fn(Page) -> Bits) -> Vec<Reading> {
        let mut pages: Vec<Page> = Page::all().collect();
        for (size, least_kept) in HEATS {
            if self.sample.size() <= WORTH_HEATS {
                break;
            }
            let start = self.sample.start(size);
            let mut heat = Scorer::new(&start);
            let mut costs: Vec<(Bits, Page)> = pages
                .iter()
                .map(|&page| (heat.cost_in(page) + prior(page), page))
                .collect();
            costs.sort_by(|a, b| a.0.total_cmp(&b.0));
            let limit = (costs[0].0 + CLOSE).max(costs[least_kept - 1].0);
            pages = costs
                .into_iter()
                .take_while(|&(cost, _)| cost <= limit)
                .map(|(_, page)| page)
                .collect();
        }
        ranked(
            pages
                .into_iter()
                .map(|page| self.read(page.encoding(), prior(page)))
                .collect(),
        )
    }
}

fn ranked(mut readings: Vec<Reading>) -> Vec<Reading> {
    readings.sort_by(|a, b| a.cost.total_cmp(&b.cost));
    let mut distinct: Vec<Reading> = Vec::new();
    for reading in readings {
        if distinct
            .iter()
            .all(|known| known.words != reading.words && known.encoding != reading.encoding)
        {
            distinct.push(reading);
        }
    }
    distinct
}

impl Reading {
    pub fn of(sample: &Sample, encoding: Encoding) -> Self {
        Scorer::new(sample).read(encoding, Page::of(encoding).map_or(0.0, Page::prior))
    }

    /// This reading of `sample`, or the same with its mojibake undone if that is better.
    pub fn or_undone(self, sample: &Sample) -> Self {
        Scorer::new(sample).undo(self)
    }
}

/// The legacy readings of raw bytes, the best first. `favour` gives the bits that other evidence takes off a prior.
pub fn readings_of_bytes(sample: &Sample, favour: impl Fn(Encoding) -> Bits) -> Vec<Reading> {
    let prior = |page: Page| page.prior() - favour(page.encoding());
    let mut scorer = Scorer::new(sample);
    let mut readings = scorer.rank(prior);
    // Mojibake that was saved in a legacy encoding is no language in that one. It is searched on from the two in which
    // such files are found.
    if sample.high_bytes().count() < sample.size() * 9 / 10 || sample.size() < WORTH_HEATS / 2 {
        for page in [Page::MAC, Page::WESTERN] {
            let plain = scorer.read(page.encoding(), prior(page));
            readings.push(scorer.undo(plain));
        }
    }
    ranked(readings)
}

/// Valid text as legacy text that was read in the wrong encoding.
pub struct Misreading {
    pub chain: Chain,
    /// The bytes behind the words that the wrong encoding can have made.
    pub bytes: Sample,
    /// Their readings, the best first, which is the chain's.
    pub readings: Vec<Reading>,
    /// The same words as they stand.
    pub original: Reading,
}

impl Misreading {
    pub fn gain(&self) -> Bits {
        self.original.cost - self.readings[0].cost
    }

    /// `None` unless `read_as` has the characters of enough of the words.
    fn of(
        sample: &Sample,
        read_as: Encoding,
        rank: impl Fn(&mut Scorer) -> Vec<Reading>,
    ) -> Option<Self> {
        let (texts, words): (Vec<Vec<u8>>, Vec<Word>) = sample
            .words
            .iter()
            .filter_map(|word| {
                let text = word.bytes.utf8_chunks().next()?.valid();
                Some((
                    text.into(),
                    Word {
                        bytes: bytes_behind(text, read_as)?,
                        is_cut: word.is_cut,
                    },
                ))
            })
            .unzip();
        if ONE_WORD_IN * words.len() < sample.words.len().max(1) {
            return None;
        }
        let bytes = Sample {
            words,
            context: sample.context.clone(),
        };
        let mut scorer = Scorer::new(&bytes);
        let mut readings = rank(&mut scorer);
        let garbled = String::from_utf8_lossy_owned(texts.concat());
        let original = scorer.score(texts, Encoding::UTF_8, 0.0, Languages::ALL);
        // The multi-byte encodings share their rows of Greek and Cyrillic, and a misreading shows in all the rest.
        let only_moves_signs = |reading: &Reading| {
            let letters = |reading: &Reading| {
                reading
                    .words
                    .iter()
                    .flat_map(|(text, _)| {
                        String::from_utf8_lossy(text)
                            .replace(|c: char| !c.is_alphabetic(), "")
                            .into_bytes()
                    })
                    .collect::<Vec<u8>>()
            };
            !read_as.is_single_byte() && letters(reading) == letters(&original)
        };
        readings.retain(|reading| reading.words != original.words);
        readings.drain(
            ..readings
                .iter()
                .take_while(|reading| only_moves_signs(reading))
                .count(),
        );
        let written = readings.first()?.encoding;
        let step = Page::of(read_as).map_or(Step { written, read_as }, |page| {
            Step::seen_in(&garbled, written, page)
        });
        Some(Self {
            chain: step.into(),
            bytes,
            readings,
            original,
        })
    }
}

/// The ways in which a sample of valid text may be misread legacy text or UTF-16, the best first.
pub fn misreadings(sample: &Sample) -> Vec<Misreading> {
    let in_page = |sample: &Sample, page: Page| {
        Misreading::of(sample, page.encoding(), |scorer| {
            scorer.rank(|written| page.prior_for(written))
        })
    };
    let by_gain = |a: &Misreading, b: &Misreading| b.gain().total_cmp(&a.gain());
    // Pages that have the same bytes behind the text are one, under the likeliest name.
    let mut pages: Vec<Page> = Page::all().collect();
    pages.sort_by(|a, b| {
        a.prior_for(Page::WESTERN)
            .total_cmp(&b.prior_for(Page::WESTERN))
    });
    pages.sort_by_key(|&page| page != Page::WESTERN);
    let mut seen = Vec::new();
    pages.retain(|page| {
        let behind = |word: &Word| page.bytes_behind(word.bytes.utf8_chunks().next()?.valid());
        let bytes: Vec<Option<Vec<u8>>> = sample.words.iter().map(behind).collect();
        let is_new =
            ONE_WORD_IN * bytes.iter().flatten().count() >= bytes.len() && !seen.contains(&bytes);
        seen.push(bytes);
        is_new
    });
    if sample.size() > 2 * GLIMPSE {
        let with_gain = |page: Page| {
            let is_in_page = |word: &&Word| {
                str::from_utf8(&word.bytes).is_ok_and(|text| page.bytes_behind(text).is_some())
            };
            let own = Sample {
                words: sample.words.iter().filter(is_in_page).cloned().collect(),
                context: sample.context.clone(),
            };
            let start = own.start(GLIMPSE);
            let saving =
                in_page(&start, page).map_or(0.0, |found| found.gain() + found.readings[0].prior);
            // The text as it stands is in this heat too. It mostly wins by far, and then the search is over.
            if saving < -CLOSE && own.size() > 2 * GLIMPSE {
                return None;
            }
            // What the first few words save, the rest that the page has should save too.
            let in_all = saving * own.size() as Bits / start.size().max(1) as Bits;
            Some((in_all - page.prior_for(Page::WESTERN), page))
        };
        let mut gains: Vec<(Bits, Page)> = pages.into_iter().filter_map(with_gain).collect();
        gains.sort_by(|a, b| b.0.total_cmp(&a.0));
        gains.sort_by_key(|&(_, page)| page != Page::WESTERN);
        pages = gains
            .into_iter()
            .take(PAGES_RANKED)
            .map(|(_, page)| page)
            .collect();
    }
    let mut all: Vec<Misreading> = pages
        .into_iter()
        .filter_map(|page| in_page(sample, page))
        .collect();
    // Pairs of printable bytes read as characters from U+2020 on, with hardly any ASCII.
    if sample.high_bytes().filter(|&byte| byte >= 0xe2).count() * 4 > sample.size() {
        for (written, read_as, prior) in AS_UTF_16 {
            all.extend(Misreading::of(sample, read_as, |scorer| {
                vec![scorer.read(written, prior)]
            }));
        }
    }
    all.sort_by(by_gain);
    all
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn raw_bytes_are_read_through_any_mojibake() {
        for (bytes, encoding, chain) in [
            (&b"Gr\xfc\xdfe aus K\xf6ln"[..], "windows-1252", None),
            (b"\xf0\xd2\xc9\xd7\xc5\xd4, \xcd\xc9\xd2", "KOI8-R", None),
            (
                b"We\x89\xdb\xaare in the caf\xcc\xa9",
                "macintosh",
                Some("windows-1252"),
            ),
        ] {
            let best = readings_of_bytes(&Sample::of([bytes]), |_| 0.0).remove(0);
            assert_eq!(
                (
                    best.encoding.name(),
                    best.chain.map(|chain| chain.flag()).as_deref()
                ),
                (encoding, chain)
            );
        }
    }

    #[test]
    fn any_encoding_may_have_been_read_as_any_other() {
        for (text, flag) in [
            ("Yarýn sabah erken çýkacaðýz", "windows-1254:windows-1252"),
            ("чУФТЕЮБ РЕТЕОПУЙФУС ОБ ЧФПТОЙЛ", "KOI8-R:windows-1251"),
            ("偼偠傔偵偍撉傒偔偩偝偄", "Shift_JIS:GBK"),
            ("倀爀攀猀猀\u{2000}愀渀礀", "UTF-16LE:UTF-16BE"),
        ] {
            assert_eq!(
                misreadings(&Sample::of([text.as_bytes()]))[0].chain.flag(),
                flag
            );
        }
    }
}
