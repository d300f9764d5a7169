//! Where one block ends and the next starts: after a line if one ends nearby, and never inside a character.
//!
//! The answer depends only on the bytes around the nominal edge, so the blocks on its two sides agree on it.

use crate::decode::{Encoding, Scheme, Sequence, sequences, utf8};
use crate::diagnose::encoding::wide::{self, Expect};
use crate::diagnose::{Assumption, Verdict};
use crate::format::{Format, IGNORE_COMMENT};
use crate::model;
use crate::unicode::grapheme::Joining;

/// The bytes that are looked at before the nominal edge and after it. Both are whole numbers of any code unit.
pub const BEHIND: usize = 16;
pub const MARGIN: usize = 8 << 10;
/// How far unbroken text is searched for a place between two graphemes.
const MOST_SEQUENCES: usize = 512;

/// The index of the cut in `window`, which starts `BEHIND` bytes before the nominal edge, at `offset`.
pub fn cut(window: &[u8], offset: u64, verdict: &Verdict) -> usize {
    let given = if let Assumption::Exactly(encoding) = verdict.policy.assumption {
        Some(encoding)
    } else {
        None
    };
    if let Some(encoding) = verdict
        .sole_encoding()
        .filter(|encoding| !encoding.keeps_ascii() && !encoding.is_wide())
    {
        let newline = encoding.encode("\n").unwrap_or_default();
        let line_end = memchr::memmem::find(window, &newline).map(|at| at + 1);
        return line_end.unwrap_or_else(|| encoding.boundary(window, window.len() / 2).index);
    }
    if let Some((start, encoding)) = verdict.wide {
        let phase = start % encoding.unit();
        if let Some(index) = after_wide_line(window, phase, encoding) {
            return index;
        }
        if given.is_some() {
            return in_wide_line(window, phase, encoding, verdict.format);
        }
    }
    let may_be_wide = given.is_none()
        && verdict.obstacle.is_none()
        && (verdict.wide.is_some() || memchr::memchr(0, window).is_some());
    let stretches = if may_be_wide {
        wide::find(window, Expect::at(offset, verdict.wide))
    } else {
        Vec::new()
    };
    match stretches.first() {
        Some((range, encoding)) if range.start <= BEHIND => {
            let stretch = &window[..range.end];
            let phase = range.start % encoding.unit();
            let ends = (range.end < window.len()).then_some(range.end);
            after_wide_line(stretch, phase, *encoding)
                .or(ends)
                .unwrap_or_else(|| in_wide_line(stretch, phase, *encoding, verdict.format))
        }
        Some((range, _)) => range.start,
        None => in_narrow_text(window, given, verdict),
    }
}

fn after_wide_line(window: &[u8], phase: usize, encoding: Encoding) -> Option<usize> {
    let newline = wide::newline(encoding);
    let lead = newline.iter().position(|&byte| byte == b'\n')?;
    let starts = memchr::memchr_iter(b'\n', window).filter_map(|feed| feed.checked_sub(lead));
    let mut aligned = starts.filter(|at| encoding.has_stray_cr() || at % encoding.unit() == phase);
    aligned
        .find(|&at| window[at..].starts_with(newline))
        .map(|at| at + newline.len())
}

/// Before the first character that joins nothing: not the end of a pair, of a grapheme, or of CR LF.
fn in_wide_line(window: &[u8], phase: usize, encoding: Encoding, format: Format) -> usize {
    between_graphemes(window, phase, encoding, format).unwrap_or(phase)
}

fn between_graphemes(
    window: &[u8],
    start: usize,
    encoding: Encoding,
    format: Format,
) -> Option<usize> {
    let onward = sequences(window.get(start..)?, encoding).starting_at(start as u64);
    let all: Vec<Sequence> = onward
        .take_while(|next| next.end() + 8 < window.len() as u64)
        .take(MOST_SEQUENCES)
        .collect();
    // The format's syntax is ASCII, whatever the encoding.
    let as_ascii = |sequence: &Sequence| {
        sequence
            .char()
            .filter(char::is_ascii)
            .map_or(0x80, |c| c as u8)
    };
    let syntax: Vec<u8> = all.iter().map(as_ascii).collect();
    let stands_alone = |sequence: &Sequence| {
        sequence
            .char()
            .is_none_or(|c| matches!(Joining::of(c), Joining::Alone | Joining::Control))
    };
    let may_part = |&index: &usize| {
        let (left, right) = (&all[index - 1], &all[index]);
        stands_alone(left)
            && stands_alone(right)
            && !left.is('\r')
            && !right.is('\u{feff}')
            && left.malformation().is_none()
            && format.may_cut(&syntax, index)
    };
    let index = (5..all.len()).find(may_part).unwrap_or(5);
    Some(all.get(index)?.offset as usize)
}

fn in_narrow_text(window: &[u8], given: Option<Encoding>, verdict: &Verdict) -> usize {
    let onward = &window
        [BEHIND.min(window.len())..window.len().saturating_sub(4).max(BEHIND.min(window.len()))];
    let after = |byte: u8| memchr::memchr_iter(byte, onward).map(|at| BEHIND + at + 1);
    // A line that ends in half a character may have the other half on the next.
    let ends_whole = |&at: &usize| {
        let end = window[..at - 1]
            .strip_suffix(b"\r")
            .unwrap_or(&window[..at - 1]);
        end[end.len() - 1].is_ascii() || utf8::chars_before(end, end.len()).next().is_some()
    };
    let is_allowed = |&at: &usize| verdict.format.may_cut(window, at);
    let starts_grapheme = |at: &usize| {
        utf8::char_at(window, *at).is_none_or(|c| Joining::of(c) == Joining::Alone)
            && is_allowed(at)
    };
    // An ignore comment covers the next line too. Only after the first line in sight can one be ruled out.
    let follows_no_comment = |&at: &usize| {
        let start = memchr::memrchr(b'\n', &window[..at - 1]);
        start.is_some_and(|start| {
            memchr::memmem::find(&window[start..at], IGNORE_COMMENT.as_bytes()).is_none()
        })
    };
    let line_ends = || after(b'\n').filter(is_allowed).filter(ends_whole);
    let line = line_ends()
        .find(follows_no_comment)
        .or_else(|| line_ends().next());
    if line.is_none()
        && given.is_none_or(|given| given == Encoding::UTF_8)
        && after(b'\n').next().is_some()
    {
        // Every line is folded, or this is legacy text. Only in the first is there UTF-8 to cut between.
        let is_inside_utf8 = |&at: &usize| {
            utf8::chars_before(window, at)
                .take(3)
                .chain(utf8::chars_from(window, at).take(3))
                .filter(|c| !c.is_ascii())
                .count()
                == 6
        };
        return (BEHIND..BEHIND + onward.len().min(256))
            .find(is_inside_utf8)
            .or(after(b'\n').find(is_allowed))
            .or(after(b'\n').next())
            .unwrap_or(BEHIND);
    }
    let line = line.or_else(|| after(b'\n').next());
    line.or_else(|| after(b'\r').find(|&at| !b"\r\n".contains(&window[at])))
        .or_else(|| {
            after(b' ')
                .filter(|&at| window[at - 2].is_ascii())
                .find(starts_grapheme)
        })
        .or_else(|| after(b' ').find(starts_grapheme))
        .or_else(|| after(0x1b).next().map(|at| at - 1))
        .or_else(|| {
            (BEHIND + 1..BEHIND + onward.len())
                .filter(|&at| {
                    crate::decode::stands_alone(window[at - 1]) && window[at - 1] != b'\r'
                })
                .find(starts_grapheme)
        })
        .or_else(|| in_unbroken_text(window, given, verdict))
        .unwrap_or(BEHIND.min(window.len()))
}

/// With no sure boundary in sight, a multi-byte encoding is cut at the alignment that reads best.
fn in_unbroken_text(window: &[u8], given: Option<Encoding>, verdict: &Verdict) -> Option<usize> {
    let is_utf8 = || {
        utf8::valid_but_for_its_end(
            &window[window
                .iter()
                .take(3)
                .take_while(|&&byte| utf8::is_continuation(byte))
                .count()..],
        )
    };
    let encoding = given
        .or_else(|| (!is_utf8()).then(|| verdict.pages().first().map(|page| page.encoding()))?)
        .unwrap_or(Encoding::UTF_8);
    let start = match encoding.scheme() {
        Scheme::MultiByte(_) => {
            let cost = |&start: &usize| {
                model::cost(&encoding.decode(&window[start..window.len().min(start + 256)])) as u32
            };
            (0..4).min_by_key(cost)?
        }
        _ => 0,
    };
    between_graphemes(window, start, encoding, verdict.format)
}
