//! The likeliest accounts of a string. Each costs the priors of its steps, plus what the letter model charges for its text.
//!
//! Any step may follow any other, and a layer need not improve on the last, so the cheapest layer so far is peeled next
//! until none is left. Wrong decodings are judged by the same decision as in a file.

use super::decoding::decodings;
use super::layer::{self, Layer, Peel};
use crate::decode::Encoding;
use crate::diagnose::mojibake::{as_misread_legacy, as_misread_utf8};
use crate::diagnose::search::{Account, Step};
use crate::model::{self, Bits};
use crate::wrapper::{Content, Peeled, Sign, Wrapper};

const MOST_PEELED: usize = 24;
/// A long string has its likeliest layers peeled, and no more.
const MOST_BYTES_PEELED: usize = 4 << 20;
const ACCOUNTS_OF_A_LAYER: usize = 3;
/// The prior that a string is a key or a hash, and that bytes are no text.
const RANDOM: Bits = 12.0;
const NO_TEXT: Bits = 24.0;
/// Among all the legacy encodings, some one makes a word of any few random bytes.
const RANDOM_IN_LEGACY: Bits = 6.0;
/// The decision is fitted on files, where most text is sound. Who pastes a string has seen something odd in it.
const SUSPICION: Bits = 2.0;
/// An account this close to the best is given too.
const CLOSE: Bits = 4.0;
const MOST_ALTERNATIVES: usize = 2;
const WIDE_AS_NARROW: Bits = 8.0;

struct Node {
    layers: Vec<Layer>,
    content: Content,
    prior: Bits,
    /// Of the content as it stands.
    cost: Bits,
    is_peeled: bool,
    /// It cannot be what was meant.
    is_on_the_way: bool,
}

impl Node {
    fn total(&self) -> Bits {
        self.prior + self.cost
    }

    fn text(&self) -> Option<&str> {
        self.content.text()
    }

    fn of(content: Content) -> Self {
        let cost = match &content {
            Content::Text(text) => model::cost(text.as_bytes()),
            Content::Bytes(bytes) => random(bytes) + NO_TEXT,
        };
        Self {
            layers: Vec::new(),
            content,
            prior: 0.0,
            cost,
            is_peeled: false,
            is_on_the_way: false,
        }
    }

    fn under(&self, layers: Vec<Layer>, prior: Bits) -> Option<Self> {
        let content = layers.last()?.content.clone();
        Some(Self {
            layers: [self.layers.clone(), layers].concat(),
            prior: self.prior + prior,
            ..Self::of(content)
        })
    }

    fn decoded(&self, label: Option<Encoding>) -> Vec<Self> {
        let all = decodings(self.content.as_bytes(), label).into_iter();
        all.filter_map(|decoding| self.under(decoding.layers, decoding.prior))
            .collect()
    }

    /// What `wrapper` held, and if that is bytes, their texts.
    fn unwrapped(&self, wrapper: Wrapper, peeled: Peeled) -> Vec<Self> {
        let layer = Layer {
            peel: Peel::Unwrap(wrapper),
            content: peeled.content,
            conformance: peeled.conformance,
            is_quoted: peeled.is_quoted,
        };
        let Some(mut inner) = self.under(vec![layer], Bits::from(wrapper.prior() + peeled.doubt))
        else {
            return Vec::new();
        };
        let mut all = Vec::new();
        if inner.text().is_none() {
            all = inner.decoded(peeled.label);
            inner.is_peeled = true;
            if peeled.sign == Sign::MayBeRandom {
                inner.is_on_the_way = true;
                let is_utf8 = |node: &Self| {
                    node.layers[inner.layers.len()].peel == Peel::Decode(Encoding::UTF_8)
                };
                for node in all.iter_mut().filter(|node| !is_utf8(node)) {
                    node.prior += RANDOM_IN_LEGACY;
                }
            }
        }
        inner.is_on_the_way |= peeled.sign == Sign::WayIn;
        all.push(inner);
        all
    }

    /// The model's bits rank the accounts, and the decision's `chance` says on which side of the plain text they fall.
    fn undone(&self, (account, chance): (Account, f32)) -> Vec<Self> {
        let layers = self
            .text()
            .and_then(|text| layer::undo(account.chain, text))
            .unwrap_or_default();
        let Some(mut inner) = self.under(layers.clone(), 0.0) else {
            return Vec::new();
        };
        let chance = chance.clamp(1e-6, 1.0 - 1e-6);
        let suspicion = if account.undone.is_exact() {
            SUSPICION
        } else {
            0.0
        };
        let odds = (chance / (1.0 - chance)).log2() + suspicion;
        let saving = self.cost - inner.cost;
        let gain = saving - (account.saving - account.gain());
        let judged = if odds > 0.0 {
            gain.max(odds)
        } else {
            gain.min(odds)
        };
        inner.prior += saving - judged;
        // A wrapper may lie between two of its steps.
        let midway = |count: usize| {
            Some(Self {
                is_on_the_way: true,
                ..self.under(layers[..count].to_vec(), saving - judged)?
            })
        };
        (1..layers.len())
            .filter_map(midway)
            .chain([inner])
            .collect()
    }

    fn peel(&mut self) -> Vec<Self> {
        self.is_peeled = true;
        let Content::Text(text) = self.content.clone() else {
            return self.decoded(None);
        };
        let mut inner = Vec::new();
        let trimmed = if self.layers.is_empty() {
            text.trim_ascii()
        } else {
            &text
        };
        for wrapper in Wrapper::all() {
            // Blanks around a string belong to it, unless it is only a wrapper without them.
            let Some(peeled) = wrapper
                .peel(trimmed)
                .map(|peeled| with_blanks(peeled, wrapper, &text))
            else {
                continue;
            };
            match peeled.sign {
                Sign::Certain => self.is_on_the_way = true,
                Sign::MayBeRandom => {
                    self.cost = self.cost.min(random(peeled.content.as_bytes()) + RANDOM)
                }
                Sign::Possible | Sign::WayIn => {}
            }
            inner.extend(self.unwrapped(wrapper, peeled));
        }
        if !text.is_ascii() {
            inner.extend(
                as_misread_utf8(&text, ACCOUNTS_OF_A_LAYER)
                    .into_iter()
                    .flat_map(|account| self.undone(account)),
            );
        }
        if text.contains('\0') {
            let narrowed = |written| {
                layer::undo(
                    Step {
                        written,
                        read_as: Encoding::WINDOWS_1252,
                    }
                    .into(),
                    &text,
                )
            };
            let wide = [Encoding::UTF_16LE, Encoding::UTF_16BE]
                .into_iter()
                .filter_map(narrowed);
            inner.extend(wide.filter_map(|layers| self.under(layers, WIDE_AS_NARROW)));
        }
        inner
    }

    /// Whether a legacy encoding was already chosen for it, from among all.
    fn is_chosen_reading(&self) -> bool {
        let chosen = self
            .layers
            .last()
            .filter(|layer| !matches!(layer.peel, Peel::Declared(_)))
            .and_then(|layer| layer.peel.encoding());
        chosen.is_some_and(|encoding| !encoding.is_unicode())
    }
}

fn with_blanks(peeled: Peeled, wrapper: Wrapper, text: &str) -> Peeled {
    if peeled.is_quoted || text.trim_ascii().len() == text.len() {
        return peeled;
    }
    wrapper
        .peel(text)
        .filter(|whole| whole.sign == Sign::Possible)
        .unwrap_or(peeled)
}

fn random(bytes: &[u8]) -> Bits {
    8.0 * bytes.len() as Bits
}

#[derive(Default)]
struct Search {
    nodes: Vec<Node>,
    peeled: usize,
    bytes_peeled: usize,
}

impl Search {
    /// Each text keeps its cheapest way.
    fn add(&mut self, found: Vec<Node>) {
        for node in found {
            let is_same = |known: &&mut Node| {
                known.content == node.content && known.is_on_the_way == node.is_on_the_way
            };
            match self.nodes.iter_mut().find(is_same) {
                Some(known) if node.prior < known.prior && !known.layers.is_empty() => {
                    *known = node
                }
                Some(_) => {}
                None => self.nodes.push(node),
            }
        }
    }

    fn peel_all(&mut self) {
        while self.peeled < MOST_PEELED && self.bytes_peeled < MOST_BYTES_PEELED {
            let open = self.nodes.iter_mut().filter(|node| !node.is_peeled);
            let Some(next) = open.min_by(|a, b| a.total().total_cmp(&b.total())) else {
                return;
            };
            self.peeled += 1;
            self.bytes_peeled += next.content.as_bytes().len();
            let found = next.peel();
            self.add(found);
        }
    }

    /// Those that can be what was meant, the best first.
    fn ranked(&self) -> Vec<&Node> {
        let mut ends: Vec<&Node> = self
            .nodes
            .iter()
            .filter(|node| !node.is_on_the_way)
            .collect();
        ends.sort_by(|a, b| a.total().total_cmp(&b.total()));
        ends
    }
}

/// The layers of the likeliest account of `given`, and of those close to it. An account with none leaves it as it is.
pub fn accounts(given: &Content) -> Vec<Vec<Layer>> {
    let mut search = Search::default();
    search.add(vec![Node::of(given.clone())]);
    search.peel_all();
    // Any text may be misread legacy text, and that search is slow, so only the best one is tried.
    if let Some(best) = search
        .ranked()
        .first()
        .filter(|best| !best.is_chosen_reading())
        && let Some(text) = best.text().filter(|text| !text.is_ascii())
    {
        let found = as_misread_legacy(text, ACCOUNTS_OF_A_LAYER)
            .into_iter()
            .flat_map(|account| best.undone(account))
            .collect();
        search.add(found);
        search.peel_all();
    }
    let ranked = search.ranked();
    let Some(best) = ranked.first() else {
        return Vec::new();
    };
    // A layer on the best account's own way is no rival to it.
    let is_rival = |node: &&&Node| {
        let is_passed = best
            .layers
            .iter()
            .any(|layer| layer.content == node.content);
        node.total() - best.total() < CLOSE
            && !is_passed
            && node.text().is_some()
            && !node.layers.is_empty()
    };
    let rivals = ranked[1..].iter().filter(is_rival).take(MOST_ALTERNATIVES);
    [best]
        .into_iter()
        .chain(rivals)
        .map(|node| node.layers.clone())
        .collect()
}
