//! The steps that turn one known text into another. What can be undone is peeled off the second, what cannot is done to
//! the first, and the route is where they meet.

use std::fmt;

use super::Damage;
use super::decoding::NOT_UTF_8;
use super::loss::{Loss, STRIPPED_ACCENTS};
use crate::decode::Encoding;
use crate::diagnose::search::{self, Chain, Page, Step};
use crate::model::{self, Bits};
use crate::wrapper::{Content, Wrapper};

const MOST_PEELED: usize = 16;
/// Some pair of code pages makes any letter of any other. This is what it costs that the texts simply differ.
const UNRELATED: Bits = 10.0;
/// For each step after the first, so that the short route wins.
const ONE_MORE: Bits = 2.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Leg {
    Lose(Loss),
    Garble(Chain),
    /// With the encoding of the bytes, if it wraps bytes and that is not UTF-8.
    Wrap(Wrapper, Option<Encoding>),
}

/// It displays in plain words.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Route(Vec<Leg>);

/// A text on the way, with the legs between it and one end, in the order that they happened.
#[derive(Clone)]
struct Stop {
    content: Content,
    legs: Vec<Leg>,
    prior: Bits,
}

impl Stop {
    fn at(text: &str) -> Self {
        Self {
            content: Content::Text(text.into()),
            legs: Vec::new(),
            prior: 0.0,
        }
    }

    fn text(&self) -> Option<&str> {
        self.content.text()
    }

    fn after(&self, leg: Leg, prior: Bits, text: String) -> Self {
        Self {
            content: Content::Text(text),
            legs: [&self.legs[..], &[leg]].concat(),
            prior: self.prior + prior + ONE_MORE,
        }
    }

    fn before(&self, leg: Leg, prior: Bits, content: Content) -> Self {
        Self {
            content,
            legs: [&[leg], &self.legs[..]].concat(),
            prior: self.prior + prior + ONE_MORE,
        }
    }
}

/// What `got` may have been, as far as steps can be undone.
fn backwards(got: &str) -> Vec<Stop> {
    let mut stops = vec![Stop::at(got)];
    let mut next = 0;
    while next < stops.len().min(MOST_PEELED) {
        let stop = stops[next].clone();
        next += 1;
        let Some(text) = stop.text() else { continue };
        let mut found = Vec::new();
        for wrapper in Wrapper::all() {
            let Some(peeled) = wrapper.peel(text) else {
                continue;
            };
            let content = match peeled.content {
                Content::Bytes(bytes) => String::from_utf8(bytes)
                    .map_or_else(|error| Content::Bytes(error.into_bytes()), Content::Text),
                text => text,
            };
            found.push(stop.before(Leg::Wrap(wrapper, None), wrapper.prior().into(), content));
        }
        if !text.is_ascii() && !matches!(stop.legs.first(), Some(Leg::Garble(_))) {
            let accounts = search::unscored(text)
                .into_iter()
                .filter(|account| account.chain.starts_as_utf8());
            found.extend(accounts.map(|account| {
                stop.before(
                    Leg::Garble(account.chain),
                    account.prior,
                    Content::Text(account.undone.text),
                )
            }));
        }
        found.retain(|new| {
            stops
                .iter()
                .all(|known| known.content != new.content || known.prior > new.prior)
        });
        stops.extend(found);
    }
    stops
}

/// What losses make of `text`: one, or one after stripped accents or after a Western misreading.
fn forwards(text: &str, ends: &[Stop]) -> Vec<Stop> {
    let start = Stop::at(text);
    let mut firsts = vec![start.clone()];
    if !text.is_ascii() {
        let western = Step::utf8_as(Encoding::WINDOWS_1252);
        firsts.extend(western.garble(text).map(|garbled| {
            start.after(
                Leg::Garble(western.into()),
                Page::WESTERN.prior_for_utf8(),
                garbled,
            )
        }));
        firsts.extend(
            Loss::Accents
                .apply(text)
                .filter(|plain| plain != text)
                .map(|plain| start.after(Leg::Lose(Loss::Accents), STRIPPED_ACCENTS, plain)),
        );
    }
    let mut stops = vec![start];
    for first in &firsts {
        let original = text;
        let Some(text) = first.text() else { continue };
        let mut losses: Vec<(Loss, Bits)> = Vec::new();
        for candidate in ends
            .iter()
            .filter_map(Stop::text)
            .flat_map(|got| Loss::candidates(text, got))
        {
            let applies = !text.is_ascii() || matches!(candidate.0, Loss::Cut(..));
            if applies && losses.iter().all(|(known, _)| *known != candidate.0) {
                losses.push(candidate);
            }
        }
        for (loss, prior) in losses {
            stops.extend(
                loss.apply(text)
                    .filter(|lost| lost != text && lost != original)
                    .map(|lost| first.after(Leg::Lose(loss), prior, lost)),
            );
        }
    }
    stops
}

/// The ways in which `end` is `text` in a legacy encoding: wrapped as bytes, or read in another encoding.
fn by_legacy(text: &str, end: &Stop) -> Vec<Stop> {
    let mut found = Vec::new();
    let behind: Vec<(Page, Vec<u8>)> = match end.text() {
        Some(got) => Page::all()
            .filter_map(|page| Some((page, page.bytes_behind(got)?)))
            .collect(),
        None => Vec::new(),
    };
    for written in Page::all() {
        let Some(bytes) = written.bytes_behind(text) else {
            continue;
        };
        if let (Content::Bytes(wrapped), Some(Leg::Wrap(wrapper, _))) =
            (&end.content, end.legs.first())
            && *wrapped == bytes
        {
            let mut stop = end.clone();
            stop.legs[0] = Leg::Wrap(*wrapper, Some(written.encoding()));
            stop.prior += written.prior() + NOT_UTF_8;
            found.push(stop);
        }
        let Some(got) = end.text().filter(|got| *got != text) else {
            continue;
        };
        for &(page, _) in behind.iter().filter(|(_, theirs)| *theirs == bytes) {
            let prior = page.prior_for(written);
            if prior <= UNRELATED + model::cost(got.as_bytes()) - model::cost(text.as_bytes()) {
                let step = Step::seen_in(got, written.encoding(), page);
                found.push(end.before(Leg::Garble(step.into()), prior, Content::Text(text.into())));
            }
        }
    }
    found
}

impl Route {
    /// The likeliest steps from `text` to `got`, and what it costs to believe in them and in `text`.
    pub fn between(text: &str, got: &str) -> Option<(Self, Bits)> {
        let ends = backwards(got);
        let mut routes: Vec<(Vec<Leg>, Bits)> = Vec::new();
        for start in forwards(text, &ends) {
            for end in ends.iter().filter(|end| end.content == start.content) {
                routes.push((
                    [&start.legs[..], &end.legs].concat(),
                    start.prior + end.prior,
                ));
            }
        }
        if !text.is_ascii() {
            routes.extend(
                ends.iter()
                    .flat_map(|end| by_legacy(text, end))
                    .map(|stop| (stop.legs, stop.prior)),
            );
        }
        // Quotes alone are a real difference.
        let is_a_step = |leg: &Leg| *leg != Leg::Wrap(Wrapper::StringLiteral, None);
        let (legs, prior) = routes
            .into_iter()
            .filter(|(legs, _)| legs.iter().any(is_a_step))
            .min_by(|a, b| a.1.total_cmp(&b.1))?;
        Some((Self(legs), prior + model::cost(text.as_bytes())))
    }

    /// Its gravest kind of step, for scripts.
    pub fn id(&self) -> &'static str {
        let has = |test: fn(&Leg) -> bool| self.0.iter().any(test);
        if has(|leg| matches!(leg, Leg::Lose(_))) {
            "lost-data"
        } else if has(|leg| matches!(leg, Leg::Garble(_))) {
            "mojibake"
        } else {
            "escaped"
        }
    }

    /// Each step in words, in the order that they happened.
    pub fn steps(&self) -> Vec<String> {
        let words = |leg: &Leg| match leg {
            Leg::Lose(loss) => loss.to_string(),
            Leg::Garble(chain) => chain.to_string(),
            Leg::Wrap(wrapper, None) => format!("written as {wrapper}"),
            Leg::Wrap(wrapper, Some(encoding)) => format!("written in {encoding}, as {wrapper}"),
        };
        self.0.iter().map(words).collect()
    }

    pub fn damage(&self) -> impl Iterator<Item = Damage> {
        self.0.iter().filter_map(|leg| match *leg {
            Leg::Lose(loss) => Some(loss.damage()),
            Leg::Garble(chain) => Damage::of_chain(chain),
            Leg::Wrap(wrapper, _) => Some(Damage::Wrapped(wrapper)),
        })
    }
}

impl fmt::Display for Route {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.steps().join(", then "))
    }
}
