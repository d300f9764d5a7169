//! The words that a text is judged on: each once, in an order that owes nothing to where they stand.

use foldhash::{HashMap, HashMapExt};

use crate::decode::{Encoding, utf8};
use crate::model::{self, Bits, Score};
use crate::text::first_non_ascii;

/// A longer word, such as a sentence in Chinese, is judged by its start.
const LONGEST_WORD: usize = 96;
/// After this many words or bytes, only words with a byte that is still rare are taken. Those tell close pages apart.
const ENOUGH_WORDS: usize = 64;
const ENOUGH_BYTES: usize = 900;
const MOST_BYTES: usize = 2400;
const EXAMPLES_OF_A_BYTE: u8 = 3;
/// How many ASCII words show the language.
const CONTEXT_WORDS: usize = 32;

#[derive(Clone, Default)]
pub struct Sample {
    pub words: Vec<Word>,
    pub context: Score,
}

#[derive(Clone, Debug)]
pub struct Word {
    pub bytes: Vec<u8>,
    /// It may end within a character.
    pub is_cut: bool,
}

impl Word {
    /// Fills the empty `text` with it as `encoding` reads it, less any character that was cut.
    pub fn decode_into(&self, encoding: Encoding, text: &mut Vec<u8>) {
        encoding.decode_into(&self.bytes, text);
        if self.is_cut && str::from_utf8(text).is_err() {
            text.truncate(utf8::start_of(text, text.len() - 1));
        }
    }
}

/// Whether `byte` parts words in every encoding: it is never the end of a multi-byte character.
#[inline]
fn is_gap(byte: u8) -> bool {
    matches!(byte, ..0x30 | b':'..=b'?')
}

/// The words of `text` that are not ASCII.
pub fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let high = first_non_ascii(rest)?;
        let start = rest[..high]
            .iter()
            .rposition(|&byte| is_gap(byte))
            .map_or(0, |gap| gap + 1);
        let end = high
            + rest[high..]
                .iter()
                .position(|&byte| is_gap(byte))
                .unwrap_or(rest.len() - high);
        let word = &rest[start.max(high.saturating_sub(LONGEST_WORD / 2))..end];
        rest = &rest[end..];
        Some(word)
    })
}

/// The length of UTF-8 `text` in characters, of which the ideographs and Hangul count twice.
pub fn characters(text: &[u8]) -> usize {
    bytecount::num_chars(text)
        + text
            .iter()
            .filter(|byte| (0xe3..=0xed).contains(*byte))
            .count()
}

/// Real words cost about 4, and a row of random letters about 9.
pub fn bits_per_character(cost: Bits, text: &[u8]) -> Bits {
    cost / (2 + characters(text)) as Bits
}

/// `word` up to where one character repeats over and over, which is no more evidence than a few of it.
fn before_any_run(word: &[u8]) -> &[u8] {
    // This is a whole number of characters of one, two or three bytes.
    const PERIOD: usize = 6;
    let is_run = |part: &[u8]| part[..PERIOD] == part[PERIOD..];
    let start = word
        .windows(2 * PERIOD)
        .position(|part| !part.is_ascii() && is_run(part));
    start.map_or(word, |start| &word[..start + PERIOD])
}

/// Words that differ only in their ASCII capitals and signs are one piece of evidence.
fn hash(word: &[u8]) -> u64 {
    let mix = |hash: u64, &byte: &u8| {
        (hash ^ u64::from(byte.to_ascii_lowercase()))
            .wrapping_mul(0x9e37_79b9_7f4a_7c15)
            .rotate_left(29)
    };
    word.iter()
        .take(LONGEST_WORD)
        .filter(|byte| !byte.is_ascii_punctuation())
        .fold(0, mix)
}

impl Sample {
    pub fn of<'a>(texts: impl IntoIterator<Item = &'a [u8]>) -> Self {
        let mut distinct = HashMap::new();
        let mut context: Vec<&[u8]> = Vec::new();
        for text in texts {
            for word in words(text) {
                distinct.entry(hash(word)).or_insert(word);
            }
            if context.len() < CONTEXT_WORDS {
                let is_plain = |word: &&[u8]| {
                    word.len() > 1
                        && word[1..].iter().all(u8::is_ascii_lowercase)
                        && word[0].is_ascii_alphabetic()
                };
                for word in text
                    .split(|&byte| is_gap(byte))
                    .take(4 * CONTEXT_WORDS)
                    .filter(is_plain)
                {
                    if context.len() < CONTEXT_WORDS && !context.contains(&word) {
                        context.push(word);
                    }
                }
            }
        }
        let mut all = Vec::from_iter(distinct);
        all.sort_unstable_by_key(|&(hash, _)| hash);

        let mut sample = Self {
            words: Vec::new(),
            context: Score::of(&context.join(&b' ')),
        };
        let mut examples = [0; 256];
        examples[..0x80].fill(EXAMPLES_OF_A_BYTE);
        let mut size = 0;
        for (_, word) in all {
            let start = before_any_run(&word[..word.len().min(LONGEST_WORD)]);
            let is_wanted = sample.words.len() < ENOUGH_WORDS && size < ENOUGH_BYTES
                || start
                    .iter()
                    .any(|&byte| examples[usize::from(byte)] < EXAMPLES_OF_A_BYTE);
            if is_wanted && size < MOST_BYTES {
                for &byte in start {
                    examples[usize::from(byte)] = examples[usize::from(byte)].saturating_add(1);
                }
                size += start.len();
                sample.words.push(Word {
                    bytes: start.into(),
                    is_cut: start.len() < word.len(),
                });
            }
        }
        sample
    }

    /// Its first words, up to about `size` bytes.
    pub fn start(&self, size: usize) -> Self {
        let mut words = Vec::new();
        let mut room = size;
        for word in &self.words {
            let length = word.bytes.len().min(room.max(16));
            words.push(Word {
                bytes: word.bytes[..length].into(),
                is_cut: word.is_cut || length < word.bytes.len(),
            });
            room = room.saturating_sub(length);
            if room == 0 {
                break;
            }
        }
        Self {
            words,
            context: self.context.clone(),
        }
    }

    pub fn size(&self) -> usize {
        self.words.iter().map(|word| word.bytes.len()).sum()
    }

    pub fn high_bytes(&self) -> impl Iterator<Item = u8> {
        self.words
            .iter()
            .flat_map(|word| &word.bytes)
            .copied()
            .filter(|byte| !byte.is_ascii())
    }

    /// The cost of each word under "none of these": its ASCII is language, and its other bytes are of no known kind.
    /// Each of those costs what its count so far suggests.
    pub fn costs_as_unknown(&self) -> Vec<Bits> {
        let mut counts = [0u16; 128];
        let mut total = 0.0;
        let cost = |word: &Word| {
            let mut bits = 0.0;
            let mut ascii = word.bytes.clone();
            for byte in ascii.iter_mut().filter(|byte| !byte.is_ascii()) {
                let count = &mut counts[usize::from(*byte & 0x7f)];
                bits -= ((Bits::from(*count) + 1.0 / 16.0) / (total + 8.0)).log2();
                *count += 1;
                total += 1.0;
                *byte = b' ';
            }
            bits + model::least_cost(&ascii)
        };
        self.words.iter().map(cost).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_has_each_word_once_and_every_rare_byte() {
        let common: Vec<u8> = (0..5000)
            .flat_map(|number| [format!(" n{number}").as_bytes(), b"\xe9"].concat())
            .collect();
        let sample = Sample::of([&common[..], b"caf\xe9, caf\xe9 Wa\xb3\xeasa"]);
        assert_eq!(sample.words.len(), ENOUGH_WORDS + 1);
        assert!(
            sample
                .words
                .iter()
                .any(|word| word.bytes == b"Wa\xb3\xeasa")
        );
    }
}
