//! Real text, damaged in a known way. `fix` is right if the text comes back byte for byte.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;
use fastrand::Rng;

use crate::Tally;
use crate::catalogs::Texts;
use crate::codec::Codec;
use crate::languages::{COMMON, RARE};
use crate::tool::Tool;

/// What UTF-8 is wrongly read as, with a comma between layers.
const MISREADINGS: &str = "cp1252 latin-1 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp1257 iso8859-2 mac_roman \
    cp437 cp850 cp866 koi8-r gbk cp932 cp1252,cp1252";
/// Legacy text that is wrongly read as windows-1252: its language and its encoding.
const MISREAD_LEGACY: [(&str, &str); 7] = [
    ("ru", "cp1251"),
    ("ru", "koi8-r"),
    ("el", "cp1253"),
    ("he", "cp1255"),
    ("zh_Hans", "gbk"),
    ("ja", "cp932"),
    ("ko", "cp949"),
];
/// How many draws one sample may take. Few texts survive a multi-byte misreading whole.
const TRIES: usize = 200;

struct Sample {
    row: &'static str,
    damaged: Vec<u8>,
    right: String,
}

/// `count` is the number of samples of each kind for each encoding.
pub fn score(tool: &Tool, texts: &Texts, count: usize, tally: &mut Tally) -> Result<()> {
    let mut samples = legacy(texts, count);
    samples.extend(whole_files(texts, count.div_ceil(10)));
    samples.extend(mojibake(texts, count));
    samples.extend(texts.values().map(|lines| Sample {
        row: "made: none, a language's whole text",
        damaged: lines.join("\n").into(),
        right: lines.join("\n"),
    }));
    let folder = tempfile::tempdir()?;
    let mut paths = Vec::new();
    for (number, sample) in samples.iter().enumerate() {
        paths.push(folder.path().join(number.to_string()));
        fs::write(&paths[number], &sample.damaged)?;
    }
    for (sample, fixed) in samples.iter().zip(tool.fix(&paths)?) {
        let outcome = if fixed == sample.right.as_bytes() {
            "right"
        } else if fixed == sample.damaged {
            "declined"
        } else {
            "wrong"
        };
        tally.add(sample.row, outcome, || {
            let fixed = String::from_utf8_lossy(&fixed);
            let pair = sample
                .right
                .lines()
                .zip(fixed.lines())
                .find(|(a, b)| a != b);
            format!("{pair:?}")
        });
    }
    Ok(())
}

/// For each pair of a language and an encoding: the encoding, and the non-ASCII lines that it can hold.
fn encodable(texts: &Texts, pairs: &[(&str, &str)]) -> Vec<(Codec, Vec<String>)> {
    let mut all = Vec::new();
    for (languages, labels) in pairs {
        for lines in languages
            .split(' ')
            .filter_map(|language| texts.get(language))
        {
            for codec in labels.split(' ').map(Codec::named) {
                let fits = |line: &&String| !line.is_ascii() && codec.encode(line).is_some();
                let fitting: Vec<String> = lines
                    .iter()
                    .filter(fits)
                    .map(|line| format!("{line}\n"))
                    .collect();
                // An encoding that lacks the language's letters holds only a few odd lines.
                if fitting.len() >= 60 {
                    all.push((codec, fitting));
                }
            }
        }
    }
    all
}

fn window<'a>(lines: &'a [String], length: usize, random: &mut Rng) -> &'a [String] {
    &lines[random.usize(..=lines.len() - length)..][..length]
}

/// `lines` in UTF-8, but for those at `foreign`, which are in `codec`.
fn spliced(
    row: &'static str,
    lines: &[String],
    foreign: std::ops::Range<usize>,
    codec: &Codec,
) -> Sample {
    let middle = codec
        .encode(&lines[foreign.clone()].concat())
        .expect("the lines fit");
    let before = lines[..foreign.start].concat().into_bytes();
    let after = lines[foreign.end..].concat().into_bytes();
    Sample {
        row,
        damaged: [before, middle, after].concat(),
        right: lines.concat(),
    }
}

fn legacy(texts: &Texts, count: usize) -> Vec<Sample> {
    let random = &mut Rng::with_seed(1);
    let mut samples = Vec::new();
    for (codec, lines) in encodable(texts, &COMMON) {
        let is_short = |line: &&String| {
            codec
                .encode(line)
                .is_some_and(|bytes| (20..=80).contains(&bytes.len()))
        };
        let short: Vec<String> = lines.iter().filter(is_short).cloned().collect();
        for _ in 0..count {
            samples.extend([
                spliced(
                    "made: one legacy line",
                    window(&short, 1, random),
                    0..1,
                    &codec,
                ),
                spliced(
                    "made: ten legacy lines",
                    window(&lines, 10, random),
                    0..10,
                    &codec,
                ),
                spliced(
                    "made: legacy rows among UTF-8",
                    window(&lines, 20, random),
                    8..13,
                    &codec,
                ),
                spliced(
                    "made: a UTF-16 tail",
                    window(&lines, 10, random),
                    6..10,
                    &Codec::Utf16Le,
                ),
            ]);
        }
    }
    samples
}

/// Sixty lines, as they are and as a web page that is mostly markup and has no label.
fn whole_files(texts: &Texts, count: usize) -> Vec<Sample> {
    let random = &mut Rng::with_seed(2);
    let mut samples = Vec::new();
    let in_markup = |line: &String| {
        let line = line.trim_end();
        format!(
            "<div class=\"row entry\"><a href=\"/items/view?id=1\"><span>{line}</span></a></div>\n"
        )
    };
    for (codec, lines) in encodable(texts, &[&COMMON[..], &RARE].concat()) {
        for number in 0..count {
            let mut lines = window(&lines, 60, random).to_vec();
            if number % 2 == 1 {
                lines = lines.iter().map(in_markup).collect();
            }
            samples.push(spliced(
                "made: a whole file, rare encodings too",
                &lines,
                0..60,
                &codec,
            ));
        }
    }
    samples
}

/// `text` after it was written in the first encoding and read in each of the others, if no byte is lost on the way.
fn garble(text: &str, written: &Codec, misreadings: &[Codec]) -> Option<String> {
    let mut bytes = written.encode(text)?;
    for wrong in misreadings {
        let read = wrong.decode(&bytes)?;
        if wrong.encode(&read)? != bytes {
            return None;
        }
        bytes = read.into_bytes();
    }
    String::from_utf8(bytes)
        .ok()
        .filter(|garbled| garbled != text)
}

/// Up to `count` samples, drawn evenly from the languages in `pools`.
fn draw(
    pools: &[Vec<String>],
    count: usize,
    random: &mut Rng,
    make: impl Fn(&[String], &mut Rng) -> Option<Sample>,
) -> Vec<Sample> {
    let attempts =
        (0..count * TRIES).filter_map(|_| make(&pools[random.usize(..pools.len())], random));
    attempts.take(count).collect()
}

fn mojibake(texts: &Texts, count: usize) -> Vec<Sample> {
    let random = &mut Rng::with_seed(3);
    let documents: Vec<Vec<String>> = texts.values().cloned().collect();
    let non_ascii = |parts: BTreeSet<&str>| -> Option<Vec<String>> {
        let parts: Vec<String> = parts
            .into_iter()
            .filter(|part| !part.is_ascii())
            .map(String::from)
            .collect();
        (!parts.is_empty()).then_some(parts)
    };
    let mut lines = Vec::new();
    let mut words = Vec::new();
    for text in &documents {
        lines.extend(non_ascii(text.iter().map(String::as_str).collect()));
        let all_words = text.iter().flat_map(|line| line.split_whitespace());
        words.extend(non_ascii(
            all_words
                .filter(|word| word.chars().count() <= 30)
                .collect(),
        ));
    }
    let utf8 = Codec::named("utf-8");
    let mut samples = Vec::new();
    for chain in MISREADINGS.split_whitespace() {
        let misreadings: Vec<Codec> = chain.split(',').map(Codec::named).collect();
        let garble = |text: &str| garble(text, &utf8, &misreadings);
        for (row, pools) in [
            ("made: mojibake, a line", &lines),
            ("made: mojibake, a word", &words),
        ] {
            samples.extend(draw(pools, count, random, |pool, random| {
                let right = format!("{}\n", random.choice(pool)?);
                let damaged = garble(&right)?.into();
                Some(Sample {
                    row,
                    damaged,
                    right,
                })
            }));
        }
        samples.extend(draw(&documents, count / 4, random, |pool, random| {
            in_part(pool, random, garble)
        }));
    }
    for (language, label) in MISREAD_LEGACY {
        let garble = |text: &str| garble(text, &Codec::named(label), &[Codec::named("cp1252")]);
        let pools = [texts[language].clone()];
        samples.extend(draw(&pools, count / 4, random, |pool, random| {
            in_part(pool, random, garble)
        }));
    }
    samples
}

/// Thirty lines, of which about a third are garbled.
fn in_part(
    lines: &[String],
    random: &mut Rng,
    garble: impl Fn(&str) -> Option<String>,
) -> Option<Sample> {
    let lines = window(lines, 30, random);
    let mut damaged = lines.to_vec();
    for line in &mut damaged {
        if random.usize(..3) == 0
            && let Some(garbled) = garble(line)
        {
            *line = garbled;
        }
    }
    (damaged != lines).then(|| Sample {
        row: "made: mojibake, a document",
        damaged: damaged.join("\n").into(),
        right: lines.join("\n"),
    })
}
