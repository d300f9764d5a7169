//! Why two texts that look alike differ.
//!
//! Equal bytes are passed over at reading speed. Where they part, a window of each side is decoded and aligned by
//! grapheme, and each difference gets the mildest explanation that accounts for it.

use std::collections::HashMap;
use std::io;
use std::ops::Range;

use similar::DiffTag;

use super::{Reader, graphemes};
use crate::decode::{Encoding, PLACEHOLDER, Sequence};
use crate::explain::Route;
use crate::unicode::lookalike::skeleton;
use crate::unicode::normalize::Form;
use crate::unicode::safe;

/// Graphemes are aligned within this many bytes of each side.
const WINDOW: u64 = 2048;
/// Differences that are not shown are still explained, for the verdict's sake, up to this many.
const MOST_EXPLAINED: usize = 2000;
/// How many graphemes of context a difference keeps on each side.
const CONTEXT: usize = 20;

/// From the mildest to the gravest.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Kind {
    Bom,
    LineEnding,
    Normalization,
    Hidden,
    Lookalike,
    WhiteSpace,
    Case,
    /// The side that came of the other, and by what steps.
    Derived(usize, Route),
    Different,
}

#[derive(Clone, Debug)]
pub struct Difference {
    pub kind: Kind,
    pub sides: [Side; 2],
}

#[derive(Clone, Debug)]
pub struct Side {
    pub offset: u64,
    pub before: String,
    pub differing: Vec<Sequence>,
    pub after: String,
}

#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// The encodings of the two sides, where those differ over the same text.
    pub encodings: Option<[Encoding; 2]>,
    /// The first few differences, and one of each further kind.
    pub differences: Vec<Difference>,
    pub kinds: Vec<Kind>,
    /// The offset in the first side at which the comparison gave up, if it did.
    pub stopped_at: Option<u64>,
}

/// A grapheme as it compares: its characters, and the bytes of what is malformed.
pub fn spell(sequences: &[Sequence]) -> String {
    let part = |sequence: &Sequence| match sequence.malformation() {
        Some(_) => safe::bytes(sequence.bytes()),
        None => sequence.chars().collect(),
    };
    sequences.iter().map(part).collect()
}

pub fn compare(readers: [&Reader; 2], most: usize) -> io::Result<Comparison> {
    let mut comparison = Comparison::default();
    let mut at = [0, 0];
    let mut explained = 0;
    let mut routes = Routes::default();
    loop {
        at = skip_equal(readers, at, &mut comparison)?;
        let windows = [0, 1].map(|side| readers[side].sequences(at[side]..at[side] + WINDOW));
        readers.iter().try_for_each(|reader| reader.pages.check())?;
        if windows.iter().all(Vec::is_empty) {
            return Ok(comparison);
        }
        let clusters = [0, 1].map(|side| graphemes(&windows[side]));
        let spelt = [0, 1].map(|side| {
            clusters[side]
                .iter()
                .map(|cluster| spell(cluster))
                .collect::<Vec<_>>()
        });
        let is_final = (0..2).all(|side| at[side] + WINDOW >= readers[side].size());
        let offset = |side: usize, index: usize| {
            clusters[side].get(index).map_or_else(
                || windows[side].last().map_or(at[side], Sequence::end),
                |cluster| cluster[0].offset,
            )
        };
        let operations = align(&spelt);
        let is_partial = operations
            .last()
            .is_some_and(|(_, old, _)| old.end < spelt[0].len());
        // What follows the last long match may only be where the windows end, so it is left to the next ones.
        let last_match = operations
            .iter()
            .rposition(|(tag, old, _)| *tag == DiffTag::Equal && old.len() >= 8);
        let anchor = if is_final || is_partial {
            None
        } else {
            last_match
        };
        let mut next = operations
            .last()
            .map_or(at, |(_, old, new)| [offset(0, old.end), offset(1, new.end)]);
        for (index, (tag, old, new)) in operations.iter().enumerate() {
            let ranges = [old.clone(), new.clone()];
            if *tag == DiffTag::Equal {
                let pairs = clusters[0][old.clone()]
                    .iter()
                    .zip(&clusters[1][new.clone()]);
                let mut recoded = pairs
                    .filter(|(a, b)| a[0].bytes() != b[0].bytes())
                    .map(|(a, b)| [a[0].encoding, b[0].encoding]);
                comparison.encodings = comparison.encodings.or_else(|| recoded.next());
            } else if explained >= most
                && (explained >= MOST_EXPLAINED || comparison.kinds.contains(&Kind::Different))
            {
                return Ok(Comparison {
                    stopped_at: Some(offset(0, old.start)),
                    ..comparison
                });
            } else {
                let sides = [0, 1].map(|side| {
                    side_of(
                        &spelt[side],
                        &clusters[side],
                        ranges[side].clone(),
                        offset(side, ranges[side].start),
                    )
                });
                let kind = mild_kind(&sides).unwrap_or_else(|| routes.kind(&clusters, &ranges));
                let is_new = !comparison.kinds.contains(&kind);
                comparison.kinds.extend(is_new.then(|| kind.clone()));
                comparison.differences.extend(
                    (explained < most || is_new && most > 0).then_some(Difference { kind, sides }),
                );
                explained += 1;
            }
            if Some(index) == anchor {
                next = [0, 1].map(|side| offset(side, ranges[side].end - 1));
                break;
            }
        }
        at = next;
    }
}

/// The steps from one list of graphemes to the other. They stop at a line ending if that is the first difference: with
/// one on every line, repeated lines would otherwise be matched out of step.
fn align([a, b]: &[Vec<String>; 2]) -> Vec<(DiffTag, Range<usize>, Range<usize>)> {
    let same = a.iter().zip(b).take_while(|(a, b)| a == b).count();
    if [a, b].iter().all(|side| {
        side.get(same)
            .is_some_and(|cluster| cluster.ends_with(['\n', '\r']))
    }) {
        return vec![
            (DiffTag::Equal, 0..same, 0..same),
            (DiffTag::Replace, same..same + 1, same..same + 1),
        ];
    }
    crate::text::align(a, b)
}

fn side_of(spelt: &[String], clusters: &[&[Sequence]], range: Range<usize>, offset: u64) -> Side {
    let is_on_line = |cluster: &&String| !cluster.contains(['\n', '\r']);
    let before = spelt[..range.start]
        .iter()
        .rev()
        .take(CONTEXT)
        .take_while(is_on_line)
        .count();
    let ends_line = !spelt[range.clone()]
        .iter()
        .all(|cluster| is_on_line(&cluster));
    let after = spelt[range.end..]
        .iter()
        .take(if ends_line { 0 } else { CONTEXT })
        .take_while(is_on_line)
        .map(String::as_str)
        .collect();
    Side {
        offset,
        before: spelt[range.start - before..range.start].concat(),
        differing: clusters[range].concat(),
        after,
    }
}

/// Moves both sides past what they share, to a little before they part.
fn skip_equal(
    readers: [&Reader; 2],
    from: [u64; 2],
    comparison: &mut Comparison,
) -> io::Result<[u64; 2]> {
    let mut buffers = [vec![0; 128 << 10], vec![0; 128 << 10]];
    let mut equal = 0;
    let is_same_to_the_end = loop {
        let [a, b] = &mut buffers;
        let lengths = [
            readers[0].pages.store().read_at(from[0] + equal, a)?,
            readers[1].pages.store().read_at(from[1] + equal, b)?,
        ];
        let a = &a[..lengths[0]];
        let b = &b[..lengths[1]];
        if a != b || a.is_empty() {
            equal += a.iter().zip(b).take_while(|(a, b)| a == b).count() as u64;
            break a == b;
        }
        equal += a.len() as u64;
    };
    if is_same_to_the_end {
        return Ok(from.map(|offset| offset + equal));
    }
    let from = if equal <= 128 {
        from
    } else {
        let start = readers[0]
            .grapheme_at(from[0] + equal - 128)
            .first()
            .map_or(from[0], |first| first.offset.max(from[0]));
        [start, from[1] + start - from[0]]
    };
    Ok(skip_equal_text(readers, from, comparison))
}

/// As [`skip_equal`], for two encodings of the same text.
fn skip_equal_text(
    readers: [&Reader; 2],
    mut at: [u64; 2],
    comparison: &mut Comparison,
) -> [u64; 2] {
    // Once differing line endings have been shown, more of them tell nothing.
    let passes_endings = comparison.kinds.contains(&Kind::LineEnding);
    loop {
        let blocks = [0, 1].map(|side| readers[side].block_holding(at[side]));
        let places = [0, 1].map(|side| blocks[side].decoded().place_of(at[side]));
        let [a, b] = [0, 1].map(|side| &blocks[side].decoded().text()[places[side]..]);
        // Stopping after a line keeps the last grapheme, and the context of a difference, for the alignment.
        let lengths = shared_lines(a, b, passes_endings);
        if lengths[0] == 0 {
            return at;
        }
        let next = [0, 1].map(|side| {
            blocks[side]
                .decoded()
                .cursor()
                .offset(places[side] + lengths[side])
        });
        let [first, second] = [0, 1].map(|side| {
            blocks[side]
                .decoded()
                .region_at(places[side] + lengths[side] - 1)
                .encoding
        });
        if first != second
            && (!first.keeps_ascii() || !second.keeps_ascii() || !a[..lengths[0]].is_ascii())
        {
            comparison.encodings.get_or_insert([first, second]);
        }
        at = next;
    }
}

/// The lengths of the whole lines that `a` and `b` start with alike.
fn shared_lines(a: &[u8], b: &[u8], passes_endings: bool) -> [usize; 2] {
    let mut lengths = [0, 0];
    for (end_a, end_b) in memchr::memchr_iter(b'\n', a).zip(memchr::memchr_iter(b'\n', b)) {
        let lines = [&a[lengths[0]..end_a], &b[lengths[1]..end_b]];
        let [a, b] = lines.map(|line| match line {
            [rest @ .., b'\r'] if passes_endings => rest,
            _ => line,
        });
        // Placeholders are alike even where the bytes behind them are not.
        if a != b || a.contains(&PLACEHOLDER) {
            break;
        }
        lengths = [end_a + 1, end_b + 1];
    }
    lengths
}

/// The kind of a difference that leaves the text what it is, if it is one.
fn mild_kind(sides: &[Side; 2]) -> Option<Kind> {
    let texts = [0, 1].map(|side| spell(&sides[side].differing));
    let same_after = |change: &dyn Fn(&str) -> String| change(&texts[0]) == change(&texts[1]);
    let visible = |text: &str| -> String {
        let plain = Form::Nfc
            .apply(text)
            .replace(|c: char| c.is_whitespace() && !c.is_ascii(), " ");
        plain.replace(
            |c: char| safe::is_hidden(c) && !matches!(c, '\n' | '\t'),
            "",
        )
    };
    let is_at_start = sides.iter().all(|side| side.offset == 0);
    let is_on_both_sides = texts.iter().all(|text| !text.is_empty());
    if is_at_start && same_after(&|text| text.replace('\u{feff}', "")) {
        Some(Kind::Bom)
    } else if is_on_both_sides && same_after(&|text| text.replace("\r\n", "\n").replace('\r', "\n"))
    {
        Some(Kind::LineEnding)
    } else if same_after(&|text| Form::Nfc.apply(text).into_owned()) {
        Some(Kind::Normalization)
    } else if same_after(&visible) {
        Some(Kind::Hidden)
    } else if same_after(&|text| skeleton(&Form::Nfkc.apply(&visible(text)))) {
        Some(Kind::Lookalike)
    } else if same_after(&|text| text.replace(char::is_whitespace, "")) {
        Some(Kind::WhiteSpace)
    } else {
        same_after(&str::to_lowercase).then_some(Kind::Case)
    }
}

/// The kinds that pairs of texts have been found to differ in. The differences of one line share its search.
#[derive(Default)]
struct Routes(HashMap<[String; 2], Option<Kind>>);

impl Routes {
    /// The widest context is the best evidence: a step must then explain all of a line, or else of a word.
    fn kind(&mut self, clusters: &[Vec<&[Sequence]>; 2], ranges: &[Range<usize>; 2]) -> Kind {
        let ends: [fn(char) -> bool; 3] = [
            |c| matches!(c, '\n' | '\r'),
            |c| c.is_ascii_whitespace() || ",;|\"".contains(c),
            |_| true,
        ];
        let kind = ends.into_iter().find_map(|is_end| {
            let around = [0, 1].map(|side| widened(&clusters[side], ranges[side].clone(), is_end));
            self.0
                .entry(texts_of(&around))
                .or_insert_with_key(derivation)
                .clone()
        });
        kind.unwrap_or(Kind::Different)
    }
}

/// The sequences of `range`, and those on each side of it up to an end.
fn widened(
    clusters: &[&[Sequence]],
    range: Range<usize>,
    is_end: fn(char) -> bool,
) -> Vec<Sequence> {
    let goes_on = |cluster: &&&[Sequence]| !is_end(cluster[0].char().unwrap_or('\u{fffd}'));
    let start = range.start
        - clusters[..range.start]
            .iter()
            .rev()
            .take_while(goes_on)
            .count();
    let end = range.end + clusters[range.end..].iter().take_while(goes_on).count();
    clusters[start..end].concat()
}

/// The two texts. Where one is the start of the other's UTF-8, it is that, whatever it was taken for by itself.
fn texts_of(sides: &[Vec<Sequence>; 2]) -> [String; 2] {
    let bytes = sides.each_ref().map(|side| {
        side.iter()
            .flat_map(|sequence| sequence.bytes().to_vec())
            .collect::<Vec<u8>>()
    });
    [0, 1].map(|side| {
        let is_cut = str::from_utf8(&bytes[1 - side]).is_ok()
            && sides[1 - side]
                .iter()
                .all(|sequence| sequence.encoding == Encoding::UTF_8)
            && bytes[1 - side].starts_with(&bytes[side]);
        let text = if is_cut {
            bytes[side].clone()
        } else {
            crate::decode::text_of(&sides[side])
        };
        String::from_utf8_lossy(&text).into_owned()
    })
}

/// Of two texts that can each have come of the other, the less plausible one did.
fn derivation(texts: &[String; 2]) -> Option<Kind> {
    let from = |side: usize| {
        Route::between(&texts[1 - side], &texts[side])
            .map(|(route, cost)| (Kind::Derived(side, route), cost))
    };
    let best = [from(1), from(0)]
        .into_iter()
        .flatten()
        .min_by(|a, b| a.1.total_cmp(&b.1));
    best.map(|(kind, _)| kind)
}
