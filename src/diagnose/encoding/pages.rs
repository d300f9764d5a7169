//! Finds the legacy encodings in narrow text, and which pieces are in each.
//!
//! Pieces that are not UTF-8 are pooled and ranked, so that other rows settle a short one. Those that read badly in
//! the winner may found another page. Then one pass labels every piece, at a price for each change of encoding.

use std::sync::Arc;

use super::pieces::{self, Piece, Shape};
use super::{Basis, Ranking, Reading, Region, SURE_LEAD};
use crate::decode::Encoding;
use crate::kernel::Marks;
use crate::model::Bits;
use crate::text::condense;

const SAMPLE: usize = 1536;
/// The most that one piece gives to a sample or a score.
const PIECE_SAMPLE: usize = 240;
/// ASCII kept around each non-ASCII word, to show the language.
const CONTEXT: usize = 24;
const MOST_PAGES: usize = 6;
/// How many badly read pieces of a block are ranked on their own.
const MOST_SEEDS: usize = 12;
/// What a further page must save over those found so far.
const NEW_PAGE: Bits = 32.0;
const PROOF_PER_DOUBLING: Bits = 7.0;
/// What a legacy reading must save over damaged UTF-8.
const OVER_DAMAGE: Bits = 3.0;
/// What UTF-8 costs in a legacy file, for each doubling of the legacy rows over the others.
const BY_CHANCE: Bits = 12.0;
/// Names use ideographs that the model has hardly seen, so a few of them in one CJK page can look likelier in another.
const CJK_MARGIN: Bits = 10.0;
const DECLARED: Bits = 14.0;
const SWITCH_BETWEEN_LINES: Bits = 5.0;
const SWITCH_WITHIN_LINE: Bits = 9.0;

/// A legacy encoding that some pieces are in, with the evidence.
#[derive(Clone, Debug)]
pub struct LegacyPage {
    pub ranking: Ranking,
    pub sample: Vec<u8>,
    /// The user named it.
    given: Option<Encoding>,
    /// What it read in the survey, which blocks need not score again.
    familiar: Option<Familiar>,
}

impl LegacyPage {
    pub fn encoding(&self) -> Encoding {
        self.given.unwrap_or(self.ranking.best().encoding)
    }

    pub fn rival(&self) -> Option<Encoding> {
        // Where even the best reading is unlike any text the model knows, its lead means less.
        let strangeness =
            (self.ranking.best().cost - 5.5 * self.sample.len() as Bits - 12.0).max(0.0);
        let rival = self.ranking.readings().get(1)?.encoding;
        let both_cjk = if rival.is_single_byte() || self.encoding().is_single_byte() {
            0.0
        } else {
            CJK_MARGIN
        };
        (self.given.is_none() && self.ranking.lead() < SURE_LEAD + both_cjk + strangeness.min(40.0))
            .then_some(rival)
    }

    /// The sample from the first word that the two best readings differ on.
    pub fn telling_part(&self) -> &[u8] {
        let differs = |word: &&[u8]| matches!(self.ranking.readings(), [best, next, ..] if best.encoding.decode(word) != next.encoding.decode(word));
        let alike: usize = self
            .sample
            .split_inclusive(|&byte| byte < 0x30)
            .take_while(|word| !differs(word))
            .map(<[u8]>::len)
            .sum();
        if alike < 48 || alike == self.sample.len() {
            &self.sample
        } else {
            &self.sample[alike..]
        }
    }
}

/// The pairs of bytes that an encoding has read well, so that text made of them needs no scoring.
#[derive(Clone, Debug)]
struct Familiar(Box<[u64; 1024]>);

impl Default for Familiar {
    fn default() -> Self {
        Self(Box::new([0; 1024]))
    }
}

impl Familiar {
    fn learn(&mut self, bytes: &[u8]) {
        for pair in bytes
            .array_windows()
            .map(|&pair| usize::from(u16::from_le_bytes(pair)))
        {
            self.0[pair / 64] |= 1 << (pair % 64);
        }
    }

    /// Whether at most a fifth of the pairs that hold a high byte are new.
    fn covers(&self, bytes: &[u8]) -> bool {
        let mut high = 0;
        let mut new = 0;
        for pair in bytes
            .array_windows()
            .map(|&pair| usize::from(u16::from_le_bytes(pair)))
        {
            let is_high = usize::from(pair & 0x8080 != 0);
            high += is_high;
            new += is_high & !(self.0[pair / 64] >> (pair % 64)) as usize;
        }
        4 * new <= high && high > 0
    }
}

/// What is said of a source's legacy encoding, apart from its bytes.
#[derive(Clone, Copy, Debug, Default)]
pub struct Hints {
    /// By the user, whose word is final.
    pub given: Option<Encoding>,
    /// By the source's label.
    pub declared: Option<Encoding>,
}

/// What a block knows of legacy text before it looks at its own.
pub struct Known<'a> {
    pub hints: Hints,
    /// The pages that were settled for the source. No block ranks them again.
    pub pages: &'a [Arc<LegacyPage>],
    /// These were settled without this block, so it may have another.
    pub may_have_more: bool,
}

struct PageFinder<'a> {
    bytes: &'a [u8],
    hints: Hints,
    pages: Vec<Arc<LegacyPage>>,
}

pub fn establish(bytes: &[u8], malformed: &Marks, hints: Hints) -> Vec<Arc<LegacyPage>> {
    let mut finder = PageFinder {
        bytes,
        hints,
        pages: Vec::new(),
    };
    let invalid = pieces::of_invalid_lines(bytes, malformed);
    let unsettled = finder.find_pages(&invalid);
    if !finder.pages.is_empty() {
        let labels = finder.label(&invalid, &unsettled);
        let mut familiar = Familiar::default();
        invalid
            .iter()
            .zip(labels)
            .filter(|(_, label)| *label == 1)
            .for_each(|(piece, _)| familiar.learn(&bytes[piece.range.clone()]));
        Arc::make_mut(&mut finder.pages[0]).familiar = Some(familiar);
    }
    finder.pages
}

/// The pieces of `bytes` that are in a legacy encoding.
pub fn regions(bytes: &[u8], malformed: &Marks, known: Known) -> Vec<Region> {
    let invalid = pieces::of_invalid_lines(bytes, malformed);
    let mut finder = PageFinder {
        bytes,
        hints: known.hints,
        pages: known.pages.to_vec(),
    };
    let unsettled = if known.may_have_more {
        finder.find_pages(&invalid)
    } else {
        let foreign = invalid.iter().filter(|piece| piece.shape == Shape::Foreign);
        let (_, misfits) = finder.sort_out(foreign.collect());
        misfits.iter().map(|(_, piece)| piece.range.start).collect()
    };
    if finder.pages.is_empty() {
        return Vec::new();
    }
    let pieces = pieces::with_valid_lines(bytes, invalid);
    let labels = finder.label(&pieces, &unsettled);
    let region = |(piece, label): (Piece, usize)| {
        let page = &finder.pages[label.checked_sub(1)?];
        let ending = bytes[piece.range.end..]
            .iter()
            .take(2)
            .take_while(|byte| b"\r\n".contains(byte))
            .count();
        Some(Region::new(
            piece.range.start..piece.range.end + ending,
            page.encoding(),
            Basis::Ranked(Arc::clone(page)),
        ))
    };
    pieces.into_iter().zip(labels).filter_map(region).collect()
}

/// How much more `words` cost in `encoding` than ordinary text does.
fn excess(words: &[u8], encoding: Encoding) -> Bits {
    Reading::of(words, encoding).cost - Reading::prior(encoding) - 5.5 * words.len() as Bits - 10.0
}

impl PageFinder<'_> {
    fn condensed(&self, piece: &Piece, context: usize) -> Vec<u8> {
        let mut out = Vec::new();
        condense(
            &self.bytes[piece.range.clone()],
            context,
            PIECE_SAMPLE,
            &mut out,
        );
        out
    }

    /// Adds to `sample` the first pieces until it is full, and then each that shows a byte that it lacks.
    /// Those bytes are what tells close pages apart.
    fn extend_sample(&self, mut sample: Vec<u8>, pieces: &[&Piece]) -> Vec<u8> {
        let bit = |byte: u8| {
            if byte < 0x80 {
                0
            } else {
                1u128 << (byte & 0x7f)
            }
        };
        let set_of = |bytes: &[u8]| bytes.iter().fold(0, |set, &byte| set | bit(byte));
        let mut seen = set_of(&sample);
        for piece in pieces {
            let bytes = &self.bytes[piece.range.clone()];
            let start = sample.len();
            if start < SAMPLE {
                condense(bytes, CONTEXT, SAMPLE - start + PIECE_SAMPLE, &mut sample);
                seen |= set_of(&sample[start..]);
            }
            let mut at = 0;
            while let Some(novel) = bytes[at..]
                .iter()
                .position(|&byte| bit(byte) & !seen != 0)
                .map(|distance| at + distance)
            {
                let word = bytes[..novel]
                    .iter()
                    .rposition(|&byte| byte < 0x30)
                    .unwrap_or(0);
                // A word that starts far back cannot be cut short without parting a multi-byte character.
                if novel - word < 32 {
                    condense(&bytes[word..], 0, 48, &mut sample);
                }
                seen |= bit(bytes[novel]);
                at = novel + 1;
            }
        }
        sample
    }

    fn rank(&self, sample: Vec<u8>) -> LegacyPage {
        let given = self.hints.given;
        // A file that declares Latin-1 means windows-1252, as it does to a browser.
        let declared = self.hints.declared.map(|encoding| {
            if encoding == Encoding::LATIN_1 {
                Encoding::WINDOWS_1252
            } else {
                encoding
            }
        });
        LegacyPage {
            ranking: Ranking::legacy(&sample, |encoding| {
                if Some(encoding) == declared {
                    DECLARED
                } else {
                    0.0
                }
            }),
            sample,
            given,
            familiar: None,
        }
    }

    /// The least cost of `sample` in the pages found so far.
    fn known_cost(&self, sample: &[u8]) -> Bits {
        self.pages
            .iter()
            .map(|page| Reading::of(sample, page.encoding()).cost)
            .fold(Bits::INFINITY, Bits::min)
    }

    fn beats_damage(&self, page: &LegacyPage) -> bool {
        page.given.is_some()
            || page.ranking.best().cost + OVER_DAMAGE
                < Reading::of(&page.sample, Encoding::UTF_8).cost
    }

    /// Finds the pages, and gives the starts of the foreign pieces that the first page does not plainly account for.
    fn find_pages(&mut self, invalid: &[Piece]) -> Vec<usize> {
        let mut foreign: Vec<&Piece> = invalid
            .iter()
            .filter(|piece| piece.shape == Shape::Foreign)
            .collect();
        if foreign.is_empty() && self.pages.is_empty() && invalid.len() <= MOST_SEEDS {
            // A short legacy line can be nearly valid by chance.
            foreign = invalid
                .iter()
                .filter(|piece| piece.shape == Shape::Damaged && piece.range.len() < 48)
                .collect();
        }
        let inherited = !self.pages.is_empty();
        if !inherited && !foreign.is_empty() {
            let page = self.rank(self.extend_sample(Vec::new(), &foreign));
            self.pages
                .extend(self.beats_damage(&page).then(|| Arc::new(page)));
        }
        let (fitting, mut misfits) = self.sort_out(foreign);
        let unsettled = misfits.iter().map(|(_, piece)| piece.range.start).collect();
        if !inherited && !self.pages.is_empty() {
            // Damaged UTF-8 in the sample would make rivals of pages that read the real rows alike.
            let pooled = misfits.len();
            let encoding = self.pages[0].encoding();
            let is_damage = |piece: &Piece| {
                let words = self.condensed(piece, 0);
                Reading::of(&words, Encoding::UTF_8).cost
                    < Reading::of(&words, encoding).cost - Reading::prior(encoding)
            };
            let rest = misfits
                .iter()
                .map(|(_, piece)| *piece)
                .take(4 * MOST_SEEDS)
                .filter(|piece| !is_damage(piece));
            let members: Vec<&Piece> = rest.collect();
            if members.len() < pooled.min(4 * MOST_SEEDS) && members.len() + fitting.len() > 0 {
                self.pages[0] = Arc::new(
                    self.rank(self.extend_sample(Vec::new(), &[&fitting[..], &members].concat())),
                );
            }
        }
        misfits.sort_by(|(a, _), (b, _)| b.total_cmp(a));
        let before = self.pages.len();
        // Among thousands of rows, some odd one will read better in some odd page. So more rows ask for more proof.
        let proof = NEW_PAGE
            + PROOF_PER_DOUBLING
                * ((fitting.len() + misfits.len()) as Bits / 8.0)
                    .log2()
                    .max(0.0);
        self.add_pages(misfits.iter().map(|(_, piece)| *piece).collect(), proof);
        if !inherited && before == 1 && self.pages.len() > 1 {
            self.rank_first_page_again(
                fitting
                    .into_iter()
                    .chain(misfits.into_iter().map(|(_, piece)| piece))
                    .collect(),
            );
        }
        unsettled
    }

    /// Parts the pieces that read well in the first page from the rest, which come with how badly they read.
    fn sort_out<'p>(&self, pieces: Vec<&'p Piece>) -> (Vec<&'p Piece>, Vec<(Bits, &'p Piece)>) {
        let Some(page) = self.pages.first() else {
            return (
                Vec::new(),
                pieces
                    .into_iter()
                    .map(|piece| (piece.range.len() as Bits, piece))
                    .collect(),
            );
        };
        let mut familiar = page.familiar.clone().unwrap_or_default();
        let mut fitting = Vec::new();
        let mut misfits = Vec::new();
        for piece in pieces {
            let bytes = &self.bytes[piece.range.clone()];
            if !familiar.covers(bytes) {
                let excess = excess(&self.condensed(piece, 0), page.encoding());
                if excess > 0.0 {
                    misfits.push((excess, piece));
                    continue;
                }
                familiar.learn(bytes);
            }
            fitting.push(piece);
        }
        (fitting, misfits)
    }

    /// Ranks the worst misfits alone. One that has a far better reading founds a page with those that agree.
    fn add_pages(&mut self, mut misfits: Vec<&Piece>, proof: Bits) {
        let mut seen = std::collections::HashSet::new();
        misfits.retain(|piece| seen.insert(&self.bytes[piece.range.clone()]));
        for _ in 0..MOST_SEEDS {
            if misfits.is_empty() || self.pages.len() == MOST_PAGES {
                return;
            }
            let seed = misfits[0];
            let alone = self.rank(self.condensed(seed, 0));
            if alone.given.is_some() {
                return;
            }
            if alone.ranking.best().cost + NEW_PAGE / 2.0 > self.known_cost(&alone.sample)
                || !self.beats_damage(&alone)
            {
                misfits.remove(0);
                continue;
            }
            let agrees = |piece: &&Piece| {
                let words = self.condensed(piece, CONTEXT);
                let cost = Reading::of(&words, alone.encoding()).cost;
                cost + 4.0 < self.known_cost(&words)
                    && cost < Reading::of(&words, Encoding::UTF_8).cost
            };
            let (members, rest): (Vec<&Piece>, Vec<&Piece>) =
                misfits.split_off(1).into_iter().partition(agrees);
            let page = self.rank(self.extend_sample(self.condensed(seed, CONTEXT), &members));
            if page.ranking.best().cost + proof < self.known_cost(&page.sample)
                && excess(&page.sample, page.encoding()) < 0.0
            {
                self.pages.push(Arc::new(page));
            }
            misfits = rest;
        }
    }

    /// The first page was ranked on a mixture; this ranks it on what the later pages leave to it.
    fn rank_first_page_again(&mut self, mut pieces: Vec<&Piece>) {
        let first = self.pages.remove(0);
        pieces.sort_by_key(|piece| piece.range.start);
        pieces.retain(|piece| {
            let words = self.condensed(piece, CONTEXT);
            Reading::of(&words, first.encoding()).cost < self.known_cost(&words)
        });
        if !pieces.is_empty() {
            let page = self.rank(self.extend_sample(Vec::new(), &pieces));
            self.pages.insert(0, Arc::new(page));
        }
    }

    /// The cheapest labelling of `pieces`, by Viterbi's method: 0 for UTF-8, or a page's index plus one.
    fn label(&self, pieces: &[Piece], unsettled: &[usize]) -> Vec<usize> {
        const STATES: usize = MOST_PAGES + 1;
        let has_utf8 = pieces.iter().any(|piece| piece.shape == Shape::SurelyUtf8);
        // In a legacy file, a short row is valid UTF-8 by chance far more often than by design.
        let foreign = pieces
            .iter()
            .filter(|piece| piece.shape == Shape::Foreign)
            .count();
        let is_legacy_file =
            !has_utf8 && 2 * foreign > pieces.len() && self.pages[0].rival().is_none();
        let only = |state: usize| {
            std::array::from_fn(|other| if other == state { 0.0 } else { Bits::INFINITY })
        };
        let costs = |piece: &Piece| -> [Bits; STATES] {
            let bonus = match piece.shape {
                Shape::SurelyUtf8 => return only(0),
                Shape::Noise if !is_legacy_file => return only(0),
                Shape::Foreign
                    if self.pages.len() == 1
                        && unsettled.binary_search(&piece.range.start).is_err() =>
                {
                    return only(1);
                }
                _ if is_legacy_file => {
                    -BY_CHANCE
                        * (foreign as Bits / (pieces.len() - foreign).max(1) as Bits)
                            .log2()
                            .clamp(1.0, 3.0)
                }
                Shape::Foreign => 0.0,
                _ if has_utf8 => 12.0,
                _ => 2.0,
            };
            let words = self.condensed(piece, 0);
            std::array::from_fn(|state| {
                match state.checked_sub(1).map(|page| self.pages.get(page)) {
                    None => Reading::of(&words, Encoding::UTF_8).cost - bonus,
                    Some(Some(page)) => {
                        Reading::of(&words, page.encoding()).cost - Reading::prior(page.encoding())
                    }
                    Some(None) => Bits::INFINITY,
                }
            })
        };
        let cheapest = |totals: &[Bits; STATES]| {
            (0..STATES)
                .min_by(|&a, &b| totals[a].total_cmp(&totals[b]))
                .unwrap_or(0)
        };
        let mut totals = [0.0; STATES];
        let mut came_from = Vec::with_capacity(pieces.len());
        for piece in pieces {
            let best = cheapest(&totals);
            let own = costs(piece);
            let least = totals[best];
            let switch = if piece.starts_line {
                SWITCH_BETWEEN_LINES
            } else {
                SWITCH_WITHIN_LINE
            };
            came_from.push(std::array::from_fn::<u8, STATES, _>(
                |state| if totals[state] <= least + switch { state } else { best } as u8,
            ));
            totals = std::array::from_fn(|state| (totals[state] - least).min(switch) + own[state]);
        }
        let mut state = cheapest(&totals);
        let mut labels: Vec<usize> = came_from
            .iter()
            .rev()
            .map(|from| {
                let previous = usize::from(from[state]);
                std::mem::replace(&mut state, previous)
            })
            .collect();
        labels.reverse();
        labels
    }
}
