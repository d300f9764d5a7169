//! Misread UTF-8. Each place has its own accounts; the other places then vote among them and speak for or against.

use std::cell::RefCell;

use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::places::{self, Place};
use super::{Observer, Subject, Undoing};
use crate::decode::{Encoding, utf8};
use crate::diagnose::decision::{self, Answer, Surroundings};
use crate::diagnose::search::{self, Account, Chain, Page, Undone, gate};
use crate::model::Bits;
use crate::text::line_near;

/// A place whose best account gains this much votes for that account's last step.
const CLEAR: Bits = 8.0;
/// Chance spells some UTF-8 in most texts. An account that loses this much is not put to the decision.
const HOPELESS: Bits = -14.0;
/// What each doubling of its votes is worth to an account.
const VOTE: Bits = 5.0;
/// With this many votes, a chain that plainly fits a place needs no scoring there.
pub const ENOUGH_VOTES: usize = 16;
/// How many of a text's other places show what its characters are.
const WITNESSES: usize = 200;
const NEARBY: usize = 96;
/// In a list of characters, one place in so many votes for some page by chance.
const CHANCE_VOTE_IN: usize = 50;

#[derive(Default)]
struct Votes(Vec<(Chain, usize)>);

impl Votes {
    fn add(&mut self, chain: Chain, count: usize) {
        match self.0.iter_mut().find(|(known, _)| *known == chain) {
            Some((_, votes)) => *votes += count,
            None => self.0.push((chain, count)),
        }
    }

    fn for_chain(&self, chain: Chain) -> usize {
        self.0
            .iter()
            .find(|(known, _)| *known == chain)
            .map_or(0, |&(_, votes)| votes)
    }

    fn for_last_step_of(&self, chain: Chain) -> usize {
        self.0
            .iter()
            .filter(|(known, _)| known.last() == chain.last())
            .map(|(_, votes)| votes)
            .sum()
    }

    /// What a chain with enough votes makes of `text`, if it fits so well that chance is out of the question.
    fn plain_fit(&self, text: &str) -> Option<(Chain, Undone)> {
        self.0
            .iter()
            .filter(|(_, votes)| *votes >= ENOUGH_VOTES)
            .find_map(|&(chain, _)| {
                let undone = chain.undo(text)?;
                let is_unmistakable = has_unmistakable_sign(text, chain);
                // The sign speaks for the last step only. Beneath that, a guess can make up a letter.
                let may_be_inexact = is_unmistakable && chain.steps().count() == 1;
                if undone.left_over > 0 || !undone.is_exact() && !may_be_inexact {
                    return None;
                }
                let least = if chain.steps().all(|step| step.read_as.is_single_byte()) {
                    3
                } else {
                    6
                };
                let is_plain = undone.restored >= least
                    || is_unmistakable
                    || chain.is_western() && decision::has_capital_inside_word(text);
                (is_plain && gate::pages(undone.text.as_bytes()).is_empty())
                    .then_some((chain, undone))
            })
    }
}

/// Whether it has what a Western `chain` makes of the start of a quote or a dash, which no language writes.
fn has_unmistakable_sign(text: &str, chain: Chain) -> bool {
    chain.is_western() && text.contains("â€")
}

/// Whether `text` surely has this account, with no witness at all. Only such places let others go unscored.
fn is_proof(account: &Account, text: &str) -> bool {
    let chance = || decision::of_account(text, account, 12.0, &Surroundings::alone(text)).chance();
    has_unmistakable_sign(text, account.chain) || account.undone.restored >= 3 && chance() > 0.999
}

/// The vote that a place with these accounts casts.
fn vote(accounts: &[Account]) -> Option<Chain> {
    let is_clear =
        |best: &&Account| best.gain() >= CLEAR && best.undone.left_over <= best.undone.restored;
    accounts.first().filter(is_clear).map(|best| best.chain)
}

/// The misread UTF-8 in a text, in order, and how many places surely went through each chain.
pub fn find<'a>(
    subject: &Subject<'a>,
    known: &[(Chain, usize)],
    observe: Observer,
) -> (Vec<Undoing<'a>>, Vec<(Chain, usize)>) {
    let suspects = places::suspects(subject, usize::MAX);
    if suspects.is_empty() && known.is_empty() {
        return Default::default();
    }
    let mut votes = Votes(known.to_vec());
    let mut proven = Votes(known.to_vec());
    let mut undoings = Vec::new();
    // The accounts of each distinct text, the places that have them, and the words that have voted.
    let mut accounts: HashMap<&str, Vec<Account>> = HashMap::new();
    let mut open: Vec<Place> = Vec::new();
    let mut voters = HashSet::new();
    for &place in &suspects {
        if let Some((chain, undone)) = proven.plain_fit(place.text) {
            undoings.push(Undoing::new(place, chain, undone, Answer::Sure));
            continue;
        }
        let own = accounts.entry(place.text).or_insert_with(|| {
            let own = search::accounts(search::scored_part(place.text));
            if let Some(chain) = vote(&own)
                && voters.insert(
                    search::words(place.text.as_bytes())
                        .take(4)
                        .collect::<Vec<_>>(),
                )
            {
                votes.add(chain, 1);
                if is_proof(&own[0], search::scored_part(place.text)) {
                    proven.add(chain, 1);
                }
            }
            own
        });
        if !own.is_empty() {
            open.push(place);
        }
    }

    // A text that is repeated votes once, so it counts once among the places too.
    let repeats = open.len() - accounts.values().filter(|own| !own.is_empty()).count();
    let all_places = subject.sweep.field_openers.count().saturating_sub(repeats);
    let mut witnesses = None;
    // The texts that were sure under an established chain, which need not be judged again.
    let mut settled: HashMap<&str, (Chain, Undone)> = HashMap::new();
    // A column may have one garbled value in every row. That votes once, and is decided once for each setting.
    let mut answers: HashMap<(&str, bool, u32), Answer> = HashMap::new();
    for (index, &place) in open.iter().enumerate() {
        if let Some((chain, undone)) = settled.get(place.text) {
            undoings.push(Undoing::new(place, *chain, undone.clone(), Answer::Sure));
            continue;
        }
        let own = &accounts[place.text];
        let others = |chain: Chain| {
            let is_own = vote(own).is_some_and(|own| own.last() == chain.last());
            let count = votes
                .for_last_step_of(chain)
                .saturating_sub(usize::from(is_own));
            let is_chance =
                !chain.is_western() && count * CHANCE_VOTE_IN < all_places && known.is_empty();
            if is_chance { 0 } else { count }
        };
        let merit = |account: &Account| {
            let worth = |votes: usize| VOTE * (1.0 + votes.min(ENOUGH_VOTES) as Bits).log2();
            let for_all_of_it = votes
                .for_chain(account.chain)
                .saturating_sub(usize::from(vote(own) == Some(account.chain)));
            // The layers before the last are paid for once, by the places that have voted for them.
            let for_its_layers =
                worth(for_all_of_it).min(account.prior - Page::WESTERN.prior_for_utf8());
            account.gain()
                + worth(others(account.chain))
                + if account.chain.steps().count() > 1 {
                    for_its_layers
                } else {
                    0.0
                }
        };
        let mut ranked: Vec<&Account> = own.iter().collect();
        ranked.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
        let best = ranked[0];
        if merit(best) < HOPELESS {
            continue;
        }
        let witnesses = witnesses.get_or_insert_with(|| Witnesses::beside(subject, &suspects));
        let lead = ranked
            .get(1)
            .map_or(Bits::INFINITY, |next| merit(best) - merit(next));
        let line = line_near(subject.text, place.start, 4 * NEARBY + place.text.len());
        let mut neighbours = open[index.saturating_sub(2)..open.len().min(index + 3)].iter();
        let agrees = |other: &Place| {
            other.start != place.start
                && line.contains(&other.start)
                && vote(&accounts[other.text])
                    .is_some_and(|chain| chain.last() == best.chain.last())
        };
        let garbled = search::scored_part(place.text);
        let nearby = &subject.text[utf8::start_of(subject.text, place.start.saturating_sub(NEARBY))
            ..subject.text.len().min(place.start + 2 * NEARBY)];
        let around = Surroundings {
            is_in_sound_places: &|c| witnesses.have(c),
            sound_places: witnesses.count,
            all_places,
            votes: others(best.chain),
            has_a_vote_on_its_line: neighbours.any(agrees),
            order_nearby: decision::share_in_order(&String::from_utf8_lossy(nearby)),
        };
        let setting = (
            place.text,
            around.has_a_vote_on_its_line,
            around.order_nearby.to_bits(),
        );
        let answer = *answers.entry(setting).or_insert_with(|| {
            let features = decision::of_account(garbled, best, lead, &around);
            observe(&features, &[(garbled, &best.undone.text)]);
            features.answer()
        });
        if answer != Answer::No {
            // Only the start of a long place was judged, so the rest must fit too.
            let fits = |undone: &Undone| {
                8 * undone.left_over <= undone.restored || best.chain.is_western()
            };
            let Some(undone) = best.chain.undo(place.text).filter(fits) else {
                continue;
            };
            if answer == Answer::Sure && proven.for_chain(best.chain) >= ENOUGH_VOTES {
                settled.insert(place.text, (best.chain, undone.clone()));
            }
            undoings.push(Undoing::new(place, best.chain, undone, answer));
        }
    }
    undoings.sort_by_key(|undoing| undoing.start);

    let mut sure = Votes::default();
    for undoing in undoings
        .iter()
        .filter(|undoing| undoing.answer == Answer::Sure)
    {
        sure.add(undoing.chain, 1);
    }
    let commonest = sure.0.iter().chain(known).max_by_key(|(_, count)| *count);
    if let Some(&(chain, 2..)) = commonest {
        undoings.extend(remains(subject, chain, &undoings, &suspects));
        undoings.sort_by_key(|undoing| undoing.start);
    }
    (undoings, sure.0)
}

/// Some of a text's places that are not suspected.
struct Witnesses {
    count: usize,
    text: String,
    answers: RefCell<HashMap<char, bool>>,
}

impl Witnesses {
    fn beside(subject: &Subject, suspects: &[Place]) -> Self {
        let taken: Vec<_> = suspects
            .iter()
            .map(|place| place.start..place.end())
            .collect();
        let mut sound = places::spread(subject, WITNESSES);
        sound.retain(|place| !overlaps(&taken, place));
        Self {
            count: sound.len(),
            text: sound
                .iter()
                .map(|place| search::scored_part(place.text))
                .collect(),
            answers: RefCell::default(),
        }
    }

    fn have(&self, c: char) -> bool {
        let search = || self.text.contains(&*c.encode_utf8(&mut [0; 4]));
        *self.answers.borrow_mut().entry(c).or_insert_with(search)
    }
}

/// Whether one of `ranges`, which are in order, touches `place`.
pub fn overlaps(ranges: &[std::ops::Range<usize>], place: &Place) -> bool {
    let next = ranges.partition_point(|range| range.end <= place.start);
    ranges
        .get(next)
        .is_some_and(|range| range.start < place.end())
}

/// The gate stops at a lost byte. Once `chain` is established, the fields that it did not let through are tried too.
fn remains<'a>(
    subject: &Subject<'a>,
    chain: Chain,
    found: &[Undoing],
    suspects: &[Place<'a>],
) -> Vec<Undoing<'a>> {
    let Some((Encoding::UTF_8, Some(page))) = chain.last() else {
        return Vec::new();
    };
    // What is left of Western mojibake has a sign that the kernel marks.
    let fields: Vec<Place> = match page {
        Page::WESTERN => suspects.to_vec(),
        _ => places::fields(subject.text, 0..subject.text.len(), subject.field_ends).collect(),
    };
    let taken: Vec<_> = found.iter().map(Undoing::range).collect();
    let undo = |field: Place<'a>| {
        let saves_clearly = |undone: &Undone| {
            undone.left_over == 0
                && search::cost(field.text) - search::cost(&undone.text) >= 2.0 * CLEAR
        };
        let undone = match chain.undo(field.text) {
            Some(undone) if page != Page::WESTERN && saves_clearly(&undone) => undone,
            None if search::is_only_remains(field.text, page) => Undone {
                text: field.text.into(),
                lost: 1,
                ..Undone::default()
            },
            _ => return None,
        };
        Some(Undoing::new(field, chain, undone, Answer::Sure))
    };
    fields
        .into_iter()
        .filter(|field| !overlaps(&taken, field))
        .filter_map(undo)
        .collect()
}
