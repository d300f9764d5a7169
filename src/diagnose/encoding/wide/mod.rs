//! Finds the stretches of UTF-16 and UTF-32 in bytes that may also hold narrow text.
//!
//! A NUL hints at a start, and a line feed that is not a whole unit at an end. The model decides each.

mod cost;

use std::ops::Range;

use icu_properties::props::GeneralCategory;

use crate::decode::{Encoding, sequences, utf8};
use crate::model::Bits;
use crate::text::{has_noise, is_noise, kinds_of_noise, leading_nuls};
use crate::unicode::properties::category;
use cost::{narrow_cost, wide_cost};

pub const WIDE: [Encoding; 4] = [
    Encoding::UTF_16LE,
    Encoding::UTF_16BE,
    Encoding::UTF_32LE,
    Encoding::UTF_32BE,
];
const PRIOR: Bits = 20.0;
/// How many bytes after a NUL are read to judge it, and how many before it may belong to the same stretch.
const LOOK_AHEAD: usize = 160;
const LOOK_BACK: usize = 1024;
/// After this many NULs that start nothing, only those beside a line feed or a second NUL are judged.
const PATIENCE: usize = 16;
/// Amid other controls, one such NUL counts for this many.
const MISS_IN_NOISE: usize = 4;

/// After this many stretches of one encoding, a line that plainly is another needs no model.
const HABIT: usize = 8;
/// Text in no encoding has this many different controls in a few lines.
const KINDS_IN_NOISE: u32 = 6;

pub type Stretch = (Range<usize>, Encoding);

/// What is known about the first byte.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expect {
    /// A byte order mark here is final, and text without one may be wide though it has no NUL.
    StartOfSource,
    /// The source began in this encoding, and most likely goes on in it.
    Continuing(Encoding),
    Nothing,
}

impl Expect {
    pub fn at(offset: u64, wide: Option<(usize, Encoding)>) -> Self {
        match wide {
            _ if offset == 0 => Self::StartOfSource,
            Some((_, encoding)) => Self::Continuing(without_stray_cr(encoding)),
            None => Self::Nothing,
        }
    }
}

pub fn find(bytes: &[u8], expect: Expect) -> Vec<Stretch> {
    let mut stretches: Vec<Stretch> = Vec::new();
    let mut floor = 0;
    let mut misses = 0;
    let mut opening = first_start(bytes, expect);
    let mut from = 0;
    loop {
        let habit = habit_of(&stretches);
        let Some((start, encoding)) = opening.take() else {
            let Some(nul) =
                next_lone_nul(bytes, from, misses >= PATIENCE).filter(|_| misses < 4 * PATIENCE)
            else {
                break;
            };
            opening = habit
                .and_then(|encoding| whole_line(bytes, floor, nul, encoding))
                .or_else(|| start_near(bytes, floor, nul, expect));
            if opening.is_none() {
                let ahead = &bytes[nul..bytes.len().min(nul + LOOK_AHEAD)];
                misses += if kinds_of_noise(ahead) >= KINDS_IN_NOISE {
                    MISS_IN_NOISE
                } else {
                    1
                };
            }
            from = nul + 1;
            continue;
        };
        let encoding = with_stray_cr(&bytes[start..], encoding);
        let amid = if habit == Some(encoding) {
            Amid::NarrowLines
        } else {
            Amid::Anything
        };
        let end = start + extent(&bytes[start..], encoding, amid);
        let is_announced =
            expect == Expect::StartOfSource && start == 0 && wide_bom(bytes).is_some();
        // Two units amid narrow text are stray NULs.
        let is_scrap = amid == Amid::Anything
            && end - start < 3 * encoding.unit()
            && (end < bytes.len() || !encoding.decode(&bytes[start..]).is_ascii())
            && wide_bom(&bytes[start..]).is_none()
            && !matches!(expect, Expect::Continuing(_));
        if is_scrap || !is_announced && !is_text(&bytes[start..end], encoding) {
            from = end.max(from).max(start + 1).min(bytes.len());
            misses += PATIENCE;
            continue;
        }
        if expect == Expect::StartOfSource
            && (1..encoding.unit()).contains(&start)
            && bytes[start - 1] != b'\n'
        {
            // A chunk cut from a stream starts with the end of a unit.
            stretches.push((0..start, encoding));
        }
        stretches.extend((end > start).then_some((start..end, encoding)));
        floor = end;
        if amid == Amid::NarrowLines {
            misses = 0;
        }
        from = end.max(from).max(start + 1).min(bytes.len());
        opening = wide_bom(&bytes[end..])
            .filter(|_| end > start)
            .map(|next| (end, next));
    }
    stretches
}

/// What is known to lie between the stretches.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Amid {
    Anything,
    NarrowLines,
}

/// The encoding of the last few stretches, if they have the same.
fn habit_of(stretches: &[Stretch]) -> Option<Encoding> {
    let [.., (_, last)] = stretches.last_chunk::<HABIT>()?;
    stretches
        .iter()
        .rev()
        .take(HABIT)
        .all(|(_, encoding)| encoding == last)
        .then_some(*last)
}

/// The start of the line that holds `nul`, if UTF-8 comes before it and it ends as lines do in `encoding`.
fn whole_line(
    bytes: &[u8],
    floor: usize,
    nul: usize,
    encoding: Encoding,
) -> Option<(usize, Encoding)> {
    let start = floor + memchr::memrchr(b'\n', &bytes[floor..nul])? + 1;
    let ending = newline(encoding);
    let mut units = bytes[start..].chunks_exact(encoding.unit()).take(LOOK_BACK);
    let is_wide = units.find(|unit| unit.contains(&b'\n')) == Some(ending);
    let before = &bytes[floor..start];
    (is_wide && start <= nul && str::from_utf8(before).is_ok() && !has_noise(before))
        .then_some((start, encoding))
}

/// Binary data has tables and strings that start like wide text, so the middle of a stretch must be text too.
fn is_text(stretch: &[u8], encoding: Encoding) -> bool {
    let start = if encoding.has_stray_cr() {
        0
    } else {
        (stretch.len() / 2).saturating_sub(512) & !3
    };
    let mut text = Vec::with_capacity(stretch.len().min(512));
    text.extend(
        sequences(&stretch[start..], encoding)
            .take(512)
            .map(|sequence| sequence.char()),
    );
    text.dedup_by(|next, kept| next == kept && *kept == Some('\0'));
    text.pop_if(|last| *last == Some('\0'));
    // Without a line ending of its own, it has little but its characters to speak for it.
    let has_a_line = text.contains(&Some('\n'));
    let is_junk = |c: char| {
        if c.is_ascii() {
            return is_noise(c as u8) || !has_a_line && c.is_control() && c != '\t';
        }
        matches!(
            category(c),
            GeneralCategory::Unassigned | GeneralCategory::PrivateUse
        )
    };
    text.iter().filter(|c| c.is_none_or(is_junk)).count()
        <= if has_a_line {
            2 + text.len() / 20
        } else {
            usize::from(text.last() == Some(&None)) + text.len() / 200
        }
}

/// What lies outside `stretches`.
pub fn narrow_parts(bytes: &[u8], stretches: &[Stretch]) -> Vec<u8> {
    let starts = [0]
        .into_iter()
        .chain(stretches.iter().map(|(range, _)| range.end));
    let ends = stretches
        .iter()
        .map(|(range, _)| range.start)
        .chain([bytes.len()]);
    starts
        .zip(ends)
        .map(|(start, end)| &bytes[start..end])
        .collect::<Vec<_>>()
        .concat()
}

fn wide_bom(bytes: &[u8]) -> Option<Encoding> {
    Encoding::from_bom(bytes).filter(|encoding| encoding.is_wide())
}

fn first_start(bytes: &[u8], expect: Expect) -> Option<(usize, Encoding)> {
    let sample = &bytes[..bytes.len().min(2 * LOOK_AHEAD)];
    let may_be_wide = match expect {
        Expect::StartOfSource if wide_bom(bytes).is_some() => {
            return wide_bom(bytes).map(|encoding| (0, encoding));
        }
        Expect::StartOfSource => !utf8::valid_but_for_its_end(sample) || has_noise(sample),
        Expect::Continuing(_) => true,
        Expect::Nothing => false,
    };
    // With a NUL in sight, the search from that NUL does better: it weighs later starts too.
    (may_be_wide && !sample.contains(&0))
        .then(|| cheapest(bytes, 0..sample.len(), &[0, 1], expect))
        .flatten()
}

/// The next NUL that is not part of a run too long for wide text.
fn next_lone_nul(bytes: &[u8], mut from: usize, only_telling: bool) -> Option<usize> {
    loop {
        let nul = from + memchr::memchr(0, &bytes[from..])?;
        let run = leading_nuls(&bytes[nul..]);
        let telling =
            || run > 1 || bytes.get(nul + 2) == Some(&0) || nul > 0 && bytes[nul - 1] == b'\n';
        if run <= 4 && (!only_telling || telling()) {
            return Some(nul);
        }
        from = nul + run;
    }
}

/// Where the stretch that holds the NUL at `nul` starts, if one does: at a byte order mark, a line, or right there.
fn start_near(bytes: &[u8], floor: usize, nul: usize, expect: Expect) -> Option<(usize, Encoding)> {
    let ahead = &bytes[nul..bytes.len().min(nul + LOOK_AHEAD)];
    let may_be_text = |encoding: Encoding| {
        (0..encoding.unit().min(ahead.len())).any(|start| is_text(&ahead[start..], encoding))
    };
    if kinds_of_noise(ahead) >= KINDS_IN_NOISE && !WIDE.into_iter().any(may_be_text) {
        return None;
    }
    let back = floor.max(nul.saturating_sub(LOOK_BACK));
    let lines: Vec<usize> = memchr::memrchr_iter(b'\n', &bytes[back..nul])
        .take(6)
        .map(|feed| back + feed + 1)
        .collect();
    let first = if lines.len() == 6 { lines[5] } else { back };
    let mut starts: Vec<usize> = lines
        .into_iter()
        .chain(nul.saturating_sub(3).max(first)..=nul + 1)
        .chain([first])
        .collect();
    starts.extend((first == 0).then_some(1));
    starts.extend((first..nul).find(|&at| wide_bom(&bytes[at..]).is_some()));
    // Far from any line's start, the stretch may have begun where the search did.
    let found = cheapest(
        bytes,
        first..bytes.len().min(nul + LOOK_AHEAD),
        &starts,
        expect,
    )?;
    let began_earlier =
        first > floor && found.0 <= first + 1 && !bytes[floor..first].ends_with(b"\n");
    if began_earlier {
        let line =
            memchr::memrchr(b'\n', &bytes[floor..first]).map_or(floor, |feed| floor + feed + 1);
        let line = if narrow_cost(&bytes[floor..line.min(floor + LOOK_AHEAD)])
            > wide_cost(&bytes[floor..line.min(floor + LOOK_AHEAD)], found.1)
        {
            floor
        } else {
            line
        };
        return Some((line + (found.0 - line) % found.1.unit(), found.1));
    }
    Some(found)
}

/// The start and encoding that read `window` at the least cost, unless reading it all as narrow text costs less.
fn cheapest(
    bytes: &[u8],
    window: Range<usize>,
    starts: &[usize],
    expect: Expect,
) -> Option<(usize, Encoding)> {
    let mut best = (narrow_cost(&bytes[window.clone()]), None);
    let mut starts = starts.to_vec();
    starts.sort_unstable();
    starts.dedup();
    for start in starts.into_iter().filter(|start| window.contains(start)) {
        let before = narrow_cost(&bytes[window.start..start]);
        let mid_line = match start {
            _ if start == 0 || bytes[start - 1] == b'\n' => 0.0,
            // One byte order, a byte late, reads much like the other.
            1 => 20.0,
            _ => 8.0,
        };
        let rest = &bytes[start..window.end];
        for encoding in WIDE.into_iter().filter(|encoding| {
            sequences(rest, *encoding)
                .take(2)
                .all(|first| first.char().is_some())
        }) {
            let prior = match expect {
                _ if wide_bom(rest) == Some(encoding) => -PRIOR,
                Expect::Continuing(known) if known == encoding => mid_line,
                // ASCII in one byte order is also ASCII in the other, one byte on. Windows makes little-endian likelier.
                _ if encoding.bom()[0] == 0xff => PRIOR + mid_line,
                _ => PRIOR + mid_line + 3.0,
            };
            if before + prior >= best.0 {
                continue;
            }
            let encoding = with_stray_cr(rest, encoding);
            let end = extent(rest, encoding, Amid::Anything);
            // The window may end inside a unit; the text may not.
            let whole = if end == rest.len() && window.end < bytes.len() {
                end - end % encoding.unit()
            } else {
                end
            };
            let cost = before
                + prior
                + wide_cost(&rest[..whole], encoding)
                + narrow_cost(&rest[end..])
                + 4.0 * (end - whole) as Bits;
            if cost < best.0 && whole >= 2 * encoding.unit() {
                best = (cost, Some((start, without_stray_cr(encoding))));
            }
        }
    }
    best.1
}

fn without_stray_cr(encoding: Encoding) -> Encoding {
    match encoding {
        Encoding::UTF_16LE_STRAY_CR => Encoding::UTF_16LE,
        Encoding::UTF_16BE_STRAY_CR => Encoding::UTF_16BE,
        other => other,
    }
}

/// The damaged form of `encoding` if a byte-wise conversion to CRLF went over `bytes`: `0d 0a` is U+0A0D or
/// U+0D0A, which text does not hold.
fn with_stray_cr(bytes: &[u8], encoding: Encoding) -> Encoding {
    let (damaged, newline) = match encoding {
        Encoding::UTF_16LE => (Encoding::UTF_16LE_STRAY_CR, b"\r\n\0"),
        Encoding::UTF_16BE => (Encoding::UTF_16BE_STRAY_CR, b"\0\r\n"),
        _ => return encoding,
    };
    let mut feeds = memchr::memchr_iter(b'\n', bytes).take(8).peekable();
    let all_converted = feeds.peek().is_some() && feeds.all(|at| bytes[..at].ends_with(b"\r"));
    if all_converted && memchr::memmem::find(&bytes[..bytes.len().min(1 << 16)], newline).is_some()
    {
        damaged
    } else {
        encoding
    }
}

/// The bytes of a line feed.
pub fn newline(encoding: Encoding) -> &'static [u8] {
    match encoding {
        Encoding::UTF_16LE => b"\n\0",
        Encoding::UTF_16BE => b"\0\n",
        Encoding::UTF_16LE_STRAY_CR => b"\r\n\0",
        Encoding::UTF_16BE_STRAY_CR => b"\0\r\n",
        Encoding::UTF_32LE => b"\n\0\0\0",
        Encoding::UTF_32BE => b"\0\0\0\n",
        _ => b"\n",
    }
}

/// How many bytes stay in `encoding`: up to narrow text, or another byte order mark.
fn extent(bytes: &[u8], encoding: Encoding, amid: Amid) -> usize {
    let newline = newline(encoding);
    let unit = encoding.unit();
    let lead = newline.iter().position(|&byte| byte == b'\n').unwrap_or(0);
    let mut line = 0;
    let mut judged = 0;
    for feed in memchr::memchr_iter(b'\n', bytes).chain([bytes.len()]) {
        let aligned = |at: &usize| {
            *at >= line && (encoding.has_stray_cr() || (at - line).is_multiple_of(unit))
        };
        if let Some(at) = feed
            .checked_sub(lead)
            .filter(aligned)
            .filter(|&at| bytes[at..].starts_with(newline))
        {
            line = at + newline.len();
            if wide_bom(&bytes[line..]).is_some_and(|next| next != without_stray_cr(encoding)) {
                return line;
            }
        } else if feed >= judged && feed > line {
            // Narrow text has no controls, so it could only have started after the last one.
            let reach = line.max(judged);
            let start = bytes[reach..feed]
                .iter()
                .rposition(|&byte| is_noise(byte))
                .map_or(reach, |noise| reach + noise + 1);
            let start = if start == line {
                line
            } else {
                line + (start - line).next_multiple_of(unit)
            }
            .min(feed);
            let rest = &bytes[start
                ..bytes
                    .len()
                    .min(feed + 1 + LOOK_AHEAD)
                    .min(start + 2 * LOOK_AHEAD)];
            let sample = &rest[..rest
                .iter()
                .position(|&byte| byte == 0)
                .unwrap_or(rest.len())];
            // It ends with its last line feed, unless nothing follows.
            let sample = if start + sample.len() == bytes.len() {
                sample
            } else {
                &sample[..memchr::memrchr(b'\n', sample).map_or(sample.len(), |last| last + 1)]
            };
            // A CJK character can hold `0a`, and then its line goes on to end as wide lines do.
            let ends_wide = rest.iter().position(|&byte| byte == 0).is_some_and(|nul| {
                let at = start + nul - (start + nul - line) % unit;
                encoding.has_stray_cr()
                    || bytes[at..].starts_with(newline)
                    || bytes
                        .get(at + unit..)
                        .is_some_and(|next| next.starts_with(newline))
            });
            let doubts = [
                start != line,
                ends_wide,
                !utf8::valid_but_for_its_end(sample),
            ];
            let least = if start == line { 2 } else { 8 };
            let margin = 4.0 + PRIOR * doubts.iter().filter(|&&doubt| doubt).count() as Bits;
            if sample.len() >= least && !has_noise(sample) {
                if amid == Amid::NarrowLines && sample.is_ascii() && doubts == [false; 3] {
                    return start;
                }
                let whole_units = &sample[..sample.len() - sample.len() % unit];
                if narrow_cost(sample) + margin
                    < wide_cost(whole_units, encoding) + 10.0 * (sample.len() % unit) as Bits
                {
                    return start;
                }
            }
            judged = feed;
        }
    }
    bytes.len()
}
