//! Finds the legacy encodings in narrow text, and which pieces are in each.
//!
//! The pieces that are not UTF-8 are pooled, so that other rows settle a short one. A text has one legacy encoding
//! unless a second passes the decision by itself. Then one pass labels every piece, at a price for each change.

use std::sync::Arc;

use super::legacy::{Hints, LegacyPage};
use super::pieces::{Piece, Pieces, Shape};
use super::{Basis, Region};
use crate::decode::Encoding;
use crate::diagnose::decision::Answer;
use crate::diagnose::search::{Reading, Sample, words};
use crate::kernel::Marks;
use crate::model::{self, Bits, Score};

const MOST_PAGES: usize = 4;
/// How many pieces are looked at for a further page.
const LOOKED_AT: usize = 64;
/// A piece is judged by this much of its words.
const JUDGED: usize = 120;
/// If this much of them reads well, so does the piece.
const GLIMPSED: usize = 30;
/// Words of a language cost less than this for each byte.
const USUAL_BITS: Bits = 6.5;
/// A further page must be this sure, and save this much over those found so far.
const FURTHER_CHANCE: f32 = 0.99;
const FURTHER_SAVING: Bits = 48.0;
/// What a legacy reading must save over damaged UTF-8.
const OVER_DAMAGE: Bits = 3.0;
/// What UTF-8 costs in a legacy text, for each doubling of the legacy rows over the others.
const BY_CHANCE: Bits = 12.0;
const SWITCH_BETWEEN_LINES: Bits = 5.0;
const SWITCH_WITHIN_LINE: Bits = 9.0;
const SWITCH_OF_PAGE: Bits = 16.0;

/// What a block knows of legacy text before it looks at its own.
pub struct Known<'a> {
    pub hints: Hints,
    /// The pages that were settled for the source. No block ranks them again.
    pub pages: &'a [Arc<LegacyPage>],
    /// These were settled without this block, so it may have another.
    pub may_have_more: bool,
}

pub fn establish(bytes: &[u8], malformed: &Marks, hints: Hints) -> Vec<Arc<LegacyPage>> {
    find_pages(bytes, &Pieces::of(bytes, malformed), Vec::new(), hints)
}

/// The pieces of `bytes` that are in a legacy encoding.
pub fn regions(bytes: &[u8], malformed: &Marks, known: Known) -> Vec<Region> {
    let pieces = Pieces::of(bytes, malformed);
    let mut pages = known.pages.to_vec();
    if known.may_have_more {
        pages = find_pages(bytes, &pieces, pages, known.hints);
    }
    if pages.is_empty() {
        return Vec::new();
    }
    let pieces = pieces.all;
    let labels = labels(bytes, &pieces, &pages);
    let mut regions = Vec::new();
    let mut first = 0;
    // Only ASCII lies between one piece and the next.
    for run in labels.chunk_by(|a, b| a == b) {
        let start = pieces[first].range.start;
        first += run.len();
        let Some(page) = run[0]
            .checked_sub(1)
            .map(|index| &pages[usize::from(index)])
        else {
            continue;
        };
        let end = pieces[first - 1].range.end;
        let ending = bytes[end..]
            .iter()
            .take(2)
            .take_while(|byte| b"\r\n".contains(byte));
        regions.push(Region::new(
            start..end + ending.count(),
            page.encoding(),
            Basis::Ranked(Arc::clone(page)),
        ));
    }
    regions
}

/// The first non-ASCII words of a piece.
fn judged_part(piece: &[u8]) -> Vec<u8> {
    let mut part = Vec::with_capacity(piece.len().min(3 * JUDGED) + 1);
    for word in words(piece) {
        part.extend(&word[..word.len().min(2 * JUDGED)]);
        if part.len() > JUDGED {
            break;
        }
        part.push(b' ');
    }
    part
}

fn cost(words: &[u8], encoding: Encoding) -> Bits {
    model::remembered((words, encoding), || {
        Score::of(&encoding.decode(words)).least()
    })
}

fn cost_in(words: &[u8], page: &LegacyPage) -> Bits {
    let encoding = page.encoding();
    let plain = cost(words, encoding);
    let Some(chain) = page.best().chain else {
        return plain;
    };
    model::remembered((words, encoding, chain), || {
        let text = String::from_utf8(encoding.decode(words)).ok();
        let undone = text.and_then(|text| chain.undo(&text));
        undone.map_or(plain, |undone| {
            plain.min(Score::of(undone.text.as_bytes()).least())
        })
    })
}

fn least_cost(words: &[u8], pages: &[Arc<LegacyPage>]) -> Bits {
    pages
        .iter()
        .map(|page| cost_in(words, page))
        .fold(Bits::INFINITY, Bits::min)
}

/// The page of `pool`. A few pieces that read better as damaged UTF-8 must not keep the rest in doubt.
fn first_page(pool: &[&[u8]], hints: Hints) -> LegacyPage {
    let page = LegacyPage::of(Sample::of(pool.iter().copied()), hints);
    if page.answer() == Answer::Sure || pool.len() > LOOKED_AT {
        return page;
    }
    let reads_better = |piece: &&[u8]| {
        let words = judged_part(piece);
        cost_in(&words, &page) < cost(&words, Encoding::UTF_8)
    };
    let rest: Vec<&[u8]> = pool.iter().copied().filter(reads_better).collect();
    if rest.is_empty() || rest.len() == pool.len() {
        return page;
    }
    LegacyPage::of(Sample::of(rest), hints)
}

/// `pages`, and those that `pieces` add to them.
fn find_pages(
    bytes: &[u8],
    pieces: &Pieces,
    mut pages: Vec<Arc<LegacyPage>>,
    hints: Hints,
) -> Vec<Arc<LegacyPage>> {
    let of_shape = |shape: Shape| {
        pieces
            .all
            .iter()
            .filter(move |piece| piece.shape == shape)
            .map(|piece| &bytes[piece.range.clone()])
    };
    let mut pool: Vec<&[u8]> = of_shape(Shape::Foreign).collect();
    if pool.is_empty() && pages.is_empty() && pieces.in_invalid_lines <= LOOKED_AT / 4 {
        // A short legacy line can be nearly valid by chance.
        pool = of_shape(Shape::Damaged)
            .filter(|piece| piece.len() < 48)
            .collect();
    }
    let inherited = pages.len();
    if pages.is_empty() && !pool.is_empty() {
        let page = first_page(&pool, hints);
        let as_utf8 = || Reading::of(&page.sample, Encoding::UTF_8).cost;
        // Nearly any one byte is a space in some page.
        let is_visible = String::from_utf8_lossy(&page.encoding().decode(&page.telling_words()))
            .starts_with(|c: char| !c.is_whitespace());
        let is_telling = page.answer() == Answer::Sure
            && (is_visible || page.encoding() == Encoding::WINDOWS_1252);
        let is_a_stray_byte = page.sample.size() == 1 && !is_telling && hints.declared.is_none();
        let is_better = page.answer() == Answer::Sure || page.best().cost + OVER_DAMAGE < as_utf8();
        if hints.given.is_some() || is_better && !is_a_stray_byte {
            pages.push(Arc::new(page));
        }
    }
    if pages.is_empty()
        || hints.given.is_some()
        || hints.declared.is_some() && pages[0].answer() == Answer::Sure
    {
        return pages;
    }
    let looked_at = || pool.iter().copied().step_by(pool.len() / LOOKED_AT + 1);
    while pages.len() < MOST_PAGES {
        let reads_badly = |piece: &&[u8]| {
            let words = judged_part(piece);
            let start = &words[..words.len().min(GLIMPSED)];
            let is_costly =
                |part: &[u8]| least_cost(part, &pages) > USUAL_BITS * part.len() as Bits;
            is_costly(start) && is_costly(&words)
        };
        let misfits: Vec<&[u8]> = looked_at().filter(reads_badly).collect();
        if misfits.iter().map(|piece| piece.len()).sum::<usize>() < 16 {
            break;
        }
        let further = LegacyPage::of(Sample::of(misfits), Hints::default());
        let saving = |page: &Arc<LegacyPage>| {
            Reading::of(&further.sample, page.encoding())
                .or_undone(&further.sample)
                .cost
                - further.best().cost
        };
        // Mojibake reads as well from one page as from another, by a longer way.
        let is_mojibake = further.best().chain.is_some() && pages[0].best().chain.is_some();
        if further.chance < FURTHER_CHANCE
            || is_mojibake
            || pages.iter().any(|page| saving(page) < FURTHER_SAVING)
        {
            break;
        }
        pages.push(Arc::new(further));
    }
    // Each new page was ranked on a mixture or on its worst rows. This ranks it on what the others leave to it.
    if pages.len() > 1 {
        let owner = |piece: &[u8]| {
            let words = judged_part(piece);
            (0..pages.len())
                .min_by(|&a, &b| cost_in(&words, &pages[a]).total_cmp(&cost_in(&words, &pages[b])))
        };
        let owned: Vec<(&[u8], Option<usize>)> = pool
            .iter()
            .step_by(pool.len() / (16 * LOOKED_AT) + 1)
            .map(|&piece| (piece, owner(piece)))
            .collect();
        for index in (inherited..pages.len()).rev() {
            let sample = Sample::of(
                owned
                    .iter()
                    .filter(|(_, owner)| *owner == Some(index))
                    .map(|&(piece, _)| piece),
            );
            if sample.words.is_empty() {
                pages.remove(index);
            } else {
                pages[index] = Arc::new(LegacyPage::of(sample, hints));
            }
        }
    }
    pages
}

/// For each piece, 0 if it is UTF-8, or else its page's index plus one.
fn labels(bytes: &[u8], pieces: &[Piece], pages: &[Arc<LegacyPage>]) -> Vec<u8> {
    let count = |shape: Shape| pieces.iter().filter(|piece| piece.shape == shape).count();
    let foreign = count(Shape::Foreign);
    let is_legacy_text =
        |legacy: usize| 100 * count(Shape::SurelyUtf8) <= legacy && 2 * legacy > pieces.len();
    if is_legacy_text(foreign) {
        return cheapest_labels(bytes, pieces, pages, Some(foreign));
    }
    // Mojibake that was saved in a legacy encoding is mostly valid UTF-8, so only its reading shows what it is.
    let labels = cheapest_labels(bytes, pieces, pages, None);
    let legacy = labels.iter().filter(|&&label| label > 0).count();
    if is_legacy_text(legacy) && pages[0].best().chain.is_some() {
        return cheapest_labels(bytes, pieces, pages, Some(legacy));
    }
    labels
}

/// By Viterbi's method. In a text that has `legacy` pieces and is not UTF-8 at heart, a piece is valid by chance far
/// more often than by design, and what is no language follows the rest.
fn cheapest_labels(
    bytes: &[u8],
    pieces: &[Piece],
    pages: &[Arc<LegacyPage>],
    legacy: Option<usize>,
) -> Vec<u8> {
    const STATES: usize = MOST_PAGES + 1;
    let is_legacy_text = legacy.is_some();
    let foreign = legacy.unwrap_or(0);
    let has_utf8 = pieces.iter().any(|piece| piece.shape == Shape::SurelyUtf8);
    let only = |state: usize| {
        std::array::from_fn(|other| if other == state { 0.0 } else { Bits::INFINITY })
    };
    let settled_state = |piece: &Piece| match piece.shape {
        Shape::SurelyUtf8 | Shape::Noise if !is_legacy_text => Some(0),
        Shape::Foreign | Shape::Noise if is_legacy_text && pages.len() == 1 => Some(1),
        _ => None,
    };
    let costs = |piece: &Piece| -> [Bits; STATES] {
        let for_utf8 = match piece.shape {
            Shape::Foreign | Shape::Noise if is_legacy_text => Bits::INFINITY,
            _ if is_legacy_text => {
                BY_CHANCE
                    * (foreign as Bits / (pieces.len() - foreign) as Bits)
                        .log2()
                        .clamp(1.0, 3.0)
            }
            Shape::Foreign => 0.0,
            _ if has_utf8 => -12.0,
            _ => -2.0,
        };
        let words = judged_part(&bytes[piece.range.clone()]);
        std::array::from_fn(|state| match state.checked_sub(1) {
            None if for_utf8 == Bits::INFINITY => for_utf8,
            None => for_utf8 + cost(&words, Encoding::UTF_8),
            Some(page) => pages
                .get(page)
                .map_or(Bits::INFINITY, |page| cost_in(&words, page)),
        })
    };
    let cheapest = |totals: [Bits; STATES]| {
        (0..STATES)
            .min_by(|&a, &b| totals[a].total_cmp(&totals[b]))
            .unwrap_or(0)
    };
    let mut totals = [0.0; STATES];
    let mut came_from = Vec::with_capacity(pieces.len());
    let mut last_settled = None;
    for piece in pieces {
        let settled = settled_state(piece);
        // A run of settled pieces weighs no more than one of them.
        if let Some(state) = settled.filter(|_| settled == last_settled) {
            came_from.push([state as u8; STATES]);
            continue;
        }
        last_settled = settled;
        let best = cheapest(totals);
        let own = settled.map_or_else(|| costs(piece), only);
        let switch = |state: usize| match piece.starts_line {
            _ if state > 0 && best > 0 => SWITCH_OF_PAGE,
            true => SWITCH_BETWEEN_LINES,
            false => SWITCH_WITHIN_LINE,
        };
        let behind = totals.map(|total| total - totals[best]);
        came_from.push(std::array::from_fn::<u8, STATES, _>(|state| if behind[state] <= switch(state) { state } else { best } as u8));
        totals = std::array::from_fn(|state| behind[state].min(switch(state)) + own[state]);
    }
    let mut state = cheapest(totals);
    let mut labels = vec![0; pieces.len()];
    for (label, from) in labels.iter_mut().zip(came_from).rev() {
        *label = state as u8;
        state = usize::from(from[state]);
    }
    labels
}
