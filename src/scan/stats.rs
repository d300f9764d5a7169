//! Counts of everything in a text, and a census of its characters.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ops::Range;

use icu_properties::props::Script;

use crate::decode::{Encoding, Value, utf8};
use crate::diagnose::{Decoded, Verdict};
use crate::text::{Ending, Endings};
use crate::text::{count_where, first_non_ascii};
use crate::unicode::grapheme::{self, Joining};
use crate::unicode::properties::{script, script_name};

/// The counts of one block or of many.
#[derive(Clone, Debug, Default)]
pub struct Stats {
    pub bytes: u64,
    pub malformed: u64,
    pub endings: Endings,
    /// The encodings other than UTF-8 that it was read in.
    pub foreign: BTreeSet<Encoding>,
    ascii: u64,
    ascii_letters: u64,
    /// Characters that continue a grapheme rather than start one.
    joins: u64,
    line_ends: u64,
    ends_open: bool,
    others: HashMap<char, u64>,
    /// Well-formed sequences by their length in the source, where that is not UTF-8.
    foreign_lengths: [u64; 4],
    /// The same characters by their length in UTF-8, to be taken off the census's.
    foreign_as_utf8: [u64; 4],
}

/// The totals that come from the census.
#[derive(Clone, Debug, Default)]
pub struct Census {
    pub code_points: u64,
    pub utf16_units: u64,
    pub graphemes: u64,
    pub lines: u64,
    /// Sequences of one to four bytes.
    pub lengths: [u64; 4],
    /// Each list has its commonest first.
    pub scripts: Vec<(String, u64)>,
    pub characters: Vec<(char, u64)>,
}

thread_local! {
    /// For each code point, four times its count in this block plus its [`Joining`]. Only touched pages take memory.
    static TALLY: RefCell<Vec<u32>> = RefCell::new(vec![0; char::MAX as usize + 1]);
}

const JOININGS: [Joining; 4] = [
    Joining::Alone,
    Joining::Mark,
    Joining::Control,
    Joining::Contextual,
];

impl Stats {
    pub fn of(decoded: &Decoded, verdict: &Verdict) -> Self {
        Self::within(decoded, 0..u64::MAX, verdict)
    }

    /// The counts of the part of a block that lies at `offsets`.
    pub fn within(decoded: &Decoded, offsets: Range<u64>, verdict: &Verdict) -> Self {
        let part = decoded.place_of(offsets.start)..decoded.place_of(offsets.end);
        let bytes = decoded.source(offsets.clone()).len() as u64;
        let mut stats = Self {
            bytes,
            ..Self::of_text(&decoded.text()[part.clone()], verdict.line_end())
        };
        for region in decoded
            .regions
            .iter()
            .filter(|region| region.encoding != Encoding::UTF_8)
        {
            let text = decoded
                .text()
                .get(region.text.start.max(part.start)..region.text.end.min(part.end))
                .unwrap_or_default();
            stats
                .foreign
                .extend((!text.is_empty()).then_some(region.encoding));
            let at_least = |least: u8| count_where(text, |byte| (least..0xf8).contains(&byte));
            let two = at_least(0xc0);
            let three = at_least(0xe0);
            let four = at_least(0xf0);
            let as_utf8 = [
                count_where(text, |byte| byte < 0x80),
                two - three,
                three - four,
                four,
            ];
            let all = as_utf8.iter().sum();
            let lengths = match region.encoding.unit() {
                4 => [0, 0, 0, all],
                2 => [0, all - four, 0, four],
                _ if region.encoding.is_single_byte() => [all, 0, 0, 0],
                _ => decoded
                    .sequences(region)
                    .filter(|sequence| {
                        sequence.char().is_some() && offsets.contains(&sequence.offset)
                    })
                    .fold([0; 4], |mut lengths, sequence| {
                        lengths[sequence.bytes().len().min(4) - 1] += 1;
                        lengths
                    }),
            };
            add(&mut stats.foreign_as_utf8, as_utf8);
            add(&mut stats.foreign_lengths, lengths);
        }
        stats
    }

    /// The counts of `text`, which is UTF-8 that may be malformed.
    pub fn of_text(text: &[u8], line_end: u8) -> Self {
        let endings = Endings::all_in(text);
        let mut stats = Self {
            bytes: text.len() as u64,
            ascii: count_where(text, |byte| byte < 0x80),
            ascii_letters: count_where(text, |byte| byte.is_ascii_alphabetic()),
            joins: endings.count(Ending::CrLf) + endings.count(Ending::CrCrLf),
            line_ends: bytecount::count(text, line_end) as u64,
            ends_open: text.last().is_some_and(|&last| last != line_end),
            endings,
            ..Self::default()
        };
        TALLY.with_borrow_mut(|tally| stats.take_census(text, tally));
        stats
    }

    fn take_census(&mut self, text: &[u8], tally: &mut [u32]) {
        let mut seen = Vec::new();
        let mut at = 0;
        // Graphemes are counted by the full rules up to here.
        let mut settled = 0;
        while let Some(&byte) = text.get(at) {
            if byte.is_ascii() {
                at += 1;
                if text.get(at).is_some_and(u8::is_ascii) {
                    at += first_non_ascii(&text[at..]).unwrap_or(text.len() - at);
                }
                continue;
            }
            let (length, value) = utf8::first(&text[at..]);
            if let Value::Char(c) = value {
                let entry = &mut tally[c as usize];
                if *entry == 0 {
                    *entry = Joining::of(c) as u32;
                    seen.push(c);
                }
                *entry += 4;
                match JOININGS[*entry as usize % 4] {
                    Joining::Alone | Joining::Control => {}
                    _ if at < settled => {}
                    Joining::Mark => self.joins += u64::from(follows_a_base(text, at, tally)),
                    Joining::Contextual => settled = self.join_by_the_rules(text, at),
                }
            } else {
                self.malformed += 1;
            }
            at += length;
        }
        self.others.extend(
            seen.into_iter()
                .map(|c| (c, u64::from(std::mem::take(&mut tally[c as usize]) / 4))),
        );
    }

    /// Counts the joins from `at` to the next character that stands alone, and gives the place after that one.
    fn join_by_the_rules(&mut self, text: &[u8], at: usize) -> usize {
        let reach = |chars: &mut dyn Iterator<Item = char>| {
            let mut found_base = false;
            let mut related = |c: &char| {
                Joining::of(*c) != Joining::Control
                    && !std::mem::replace(&mut found_base, Joining::of(*c) == Joining::Alone)
            };
            chars
                .take_while(|c| related(c))
                .map(char::len_utf8)
                .sum::<usize>()
        };
        let start = at - reach(&mut utf8::chars_before(text, at));
        let end = at + reach(&mut utf8::chars_from(text, at));
        let joins = |bytes| {
            str::from_utf8(bytes).map_or(0, |text| text.chars().count() - grapheme::count(text))
        };
        self.joins += (joins(&text[start..end]) - joins(&text[start..at])) as u64;
        end
    }

    pub fn merge(&mut self, later: Self) {
        self.ends_open = if later.bytes == 0 {
            self.ends_open
        } else {
            later.ends_open
        };
        self.bytes += later.bytes;
        self.malformed += later.malformed;
        self.ascii += later.ascii;
        self.ascii_letters += later.ascii_letters;
        self.joins += later.joins;
        self.line_ends += later.line_ends;
        self.endings.merge(later.endings);
        self.foreign.extend(later.foreign);
        add(&mut self.foreign_lengths, later.foreign_lengths);
        add(&mut self.foreign_as_utf8, later.foreign_as_utf8);
        later
            .others
            .into_iter()
            .for_each(|(c, count)| *self.others.entry(c).or_default() += count);
    }

    pub fn census(&self) -> Census {
        let mut lengths = [self.ascii, 0, 0, 0];
        let mut scripts = BTreeMap::from([
            (Script::Latin, self.ascii_letters),
            (Script::Common, self.ascii - self.ascii_letters),
        ]);
        for (&c, &count) in &self.others {
            lengths[c.len_utf8() - 1] += count;
            *scripts.entry(script(c)).or_default() += count;
        }
        let code_points: u64 = lengths.iter().sum();
        let mut census = Census {
            code_points,
            utf16_units: code_points + lengths[3],
            graphemes: code_points - self.joins,
            lines: self.line_ends + u64::from(self.ends_open),
            lengths: std::array::from_fn(|index| {
                lengths[index] - self.foreign_as_utf8[index] + self.foreign_lengths[index]
            }),
            scripts: scripts
                .into_iter()
                .filter(|&(_, count)| count > 0)
                .map(|(script, count)| (script_name(script), count))
                .collect(),
            characters: self.others.iter().map(|(&c, &count)| (c, count)).collect(),
        };
        census
            .scripts
            .sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        census
            .characters
            .sort_unstable_by_key(|&(c, count)| (std::cmp::Reverse(count), c));
        census
    }
}

fn follows_a_base(text: &[u8], at: usize, tally: &[u32]) -> bool {
    utf8::chars_before(text, at).next().is_some_and(|c| {
        !c.is_ascii_control() && JOININGS[tally[c as usize] as usize % 4] != Joining::Control
    })
}

fn add(totals: &mut [u64; 4], more: [u64; 4]) {
    totals
        .iter_mut()
        .zip(more)
        .for_each(|(total, more)| *total += more);
}
