//! Misread UTF-8. Each place has its own accounts; the other places then vote among them and speak for or against.

use std::cell::{OnceCell, RefCell};
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use foldhash::{HashMap, HashMapExt, HashSet, HashSetExt};

use super::places::{self, Place};
use super::votes::{CLEAR, ENOUGH_VOTES, Votes, is_proof, vote};
use super::{Observer, Subject, Undoing};
use crate::decode::{Encoding, utf8};
use crate::diagnose::decision::{self, Answer, Surroundings};
use crate::diagnose::search::{self, Account, Chain, Page, Undone};
use crate::model::Bits;
use crate::text::line_near;

/// Chance spells some UTF-8 in most texts. An account that loses this much is not put to the decision.
const HOPELESS: Bits = -14.0;
/// What each doubling of its votes is worth to an account.
const VOTE: Bits = 5.0;
/// How many of a text's other places show what its characters are.
const WITNESSES: usize = 200;
const NEARBY: usize = 96;
/// In a list of characters, one place in so many votes for some page by chance.
const CHANCE_VOTE_IN: usize = 50;
/// The accounts of so many distinct texts are kept at once. They are then decided, on the votes so far.
const MOST_OPEN: usize = 2048;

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
    let mut poll = Poll {
        subject,
        suspects: &suspects,
        has_known_chains: !known.is_empty(),
        votes: Votes(known.to_vec()),
        proven: Votes(known.to_vec()),
        voters: HashSet::new(),
        witnesses: OnceCell::new(),
    };
    let mut undoings = Vec::new();
    let mut unread = suspects.iter().copied();
    while unread.len() > 0 {
        let open = poll.gather(&mut unread, &mut undoings);
        poll.decide(&open, &mut undoings, observe);
    }
    undoings.sort_unstable_by_key(|undoing| undoing.start);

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
        undoings.sort_unstable_by_key(|undoing| undoing.start);
    }
    (undoings, sure.0)
}

/// What the places of one text say of each other.
struct Poll<'s, 'a> {
    subject: &'s Subject<'a>,
    suspects: &'s [Place<'a>],
    has_known_chains: bool,
    votes: Votes,
    /// The votes of the places that need no witness.
    proven: Votes,
    /// The hashes of the words that have voted.
    voters: HashSet<u64>,
    witnesses: OnceCell<Witnesses>,
}

/// Places that are yet to be decided.
#[derive(Default)]
struct Open<'a> {
    places: Vec<Place<'a>>,
    /// Of each distinct text, the best first.
    accounts: HashMap<&'a str, Vec<Account>>,
}

impl<'a> Poll<'_, 'a> {
    /// Takes the votes of the next `unread` places, and undoes those that a proven chain plainly fits.
    fn gather(
        &mut self,
        unread: &mut impl Iterator<Item = Place<'a>>,
        undoings: &mut Vec<Undoing<'a>>,
    ) -> Open<'a> {
        let mut open = Open::default();
        while open.accounts.len() < MOST_OPEN
            && let Some(place) = unread.next()
        {
            if let Some((chain, undone)) = self.proven.plain_fit(place.text) {
                undoings.push(Undoing::new(place, chain, undone, Answer::Sure));
                continue;
            }
            let own = open.accounts.entry(place.text);
            if !own.or_insert_with(|| self.hear(place.text)).is_empty() {
                open.places.push(place);
            }
        }
        open
    }

    /// Gives the accounts of `text`, and counts its vote.
    fn hear(&mut self, text: &str) -> Vec<Account> {
        let scored = search::scored_part(text);
        let own = search::accounts(scored);
        let voter = || {
            let words: Vec<&[u8]> = search::words(text.as_bytes()).take(4).collect();
            FixedState::default().hash_one(words)
        };
        if let Some(chain) = vote(&own)
            && self.voters.insert(voter())
        {
            self.votes.add(chain, 1);
            if is_proof(&own[0], scored) {
                self.proven.add(chain, 1);
            }
        }
        own
    }

    fn decide(&self, open: &Open<'a>, undoings: &mut Vec<Undoing<'a>>, observe: Observer) {
        let text = self.subject.text;
        // A text that is repeated votes once, so it counts once among the places too.
        let distinct = open.accounts.values().filter(|own| !own.is_empty()).count();
        let repeats = open.places.len() - distinct;
        let all_places = self
            .subject
            .sweep
            .field_openers
            .count()
            .saturating_sub(repeats);
        // The texts that were sure under an established chain, which need not be judged again.
        let mut settled: HashMap<&str, (Chain, Undone)> = HashMap::new();
        // A column may have one garbled value in every row. That votes once, and is decided once for each setting.
        let mut answers: HashMap<(&str, bool, u32), Answer> = HashMap::new();
        for (index, &place) in open.places.iter().enumerate() {
            if let Some((chain, undone)) = settled.get(place.text) {
                undoings.push(Undoing::new(place, *chain, undone.clone(), Answer::Sure));
                continue;
            }
            let own = &open.accounts[place.text];
            let merit = |account: &Account| self.merit(account, vote(own), all_places);
            let mut ranked: Vec<&Account> = own.iter().collect();
            ranked.sort_by(|a, b| merit(b).total_cmp(&merit(a)));
            let best = ranked[0];
            if merit(best) < HOPELESS {
                continue;
            }
            let witnesses = self
                .witnesses
                .get_or_init(|| Witnesses::beside(self.subject, self.suspects));
            let lead = ranked
                .get(1)
                .map_or(Bits::INFINITY, |next| merit(best) - merit(next));
            let garbled = search::scored_part(place.text);
            let nearby = &text[utf8::start_of(text, place.start.saturating_sub(NEARBY))
                ..text.len().min(place.start + 2 * NEARBY)];
            let around = Surroundings {
                is_in_sound_places: &|c| witnesses.have(c),
                sound_places: witnesses.count,
                all_places,
                votes: self.other_votes(best.chain, vote(own), all_places),
                has_a_vote_on_its_line: open.has_a_vote_beside(index, best.chain, text),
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
            if answer == Answer::No {
                continue;
            }
            // Only the start of a long place was judged, so the rest must fit too.
            let fits = |undone: &Undone| {
                8 * undone.left_over <= undone.restored || best.chain.is_western()
            };
            let Some(undone) = best.chain.undo(place.text).filter(fits) else {
                continue;
            };
            if answer == Answer::Sure && self.proven.for_chain(best.chain) >= ENOUGH_VOTES {
                settled.insert(place.text, (best.chain, undone.clone()));
            }
            undoings.push(Undoing::new(place, best.chain, undone, answer));
        }
    }

    /// The votes for the last step of `chain`, less a place's `own`, unless they are as few as chance gives.
    fn other_votes(&self, chain: Chain, own: Option<Chain>, all_places: usize) -> usize {
        let is_own = own.is_some_and(|own| own.last() == chain.last());
        let count = self
            .votes
            .for_last_step_of(chain)
            .saturating_sub(usize::from(is_own));
        let is_chance =
            !chain.is_western() && count * CHANCE_VOTE_IN < all_places && !self.has_known_chains;
        if is_chance { 0 } else { count }
    }

    /// What an account gains, with what the votes of the other places add to that.
    fn merit(&self, account: &Account, own: Option<Chain>, all_places: usize) -> Bits {
        let worth = |votes: usize| VOTE * (1.0 + votes.min(ENOUGH_VOTES) as Bits).log2();
        let merit = account.gain() + worth(self.other_votes(account.chain, own, all_places));
        if account.chain.steps().count() == 1 {
            return merit;
        }
        // The layers before the last are paid for once, by the places that have voted for them.
        let is_own = own == Some(account.chain);
        let for_all_of_it = self
            .votes
            .for_chain(account.chain)
            .saturating_sub(usize::from(is_own));
        merit + worth(for_all_of_it).min(account.prior - Page::WESTERN.prior_for_utf8())
    }
}

impl Open<'_> {
    /// Whether a neighbour of the place at `index`, on its line of `text`, votes for the last step of `chain`.
    fn has_a_vote_beside(&self, index: usize, chain: Chain, text: &[u8]) -> bool {
        let place = self.places[index];
        let line = line_near(text, place.start, 4 * NEARBY + place.text.len());
        let agrees = |other: &Place| {
            other.start != place.start
                && line.contains(&other.start)
                && vote(&self.accounts[other.text])
                    .is_some_and(|voted| voted.last() == chain.last())
        };
        let neighbours = index.saturating_sub(2)..self.places.len().min(index + 3);
        self.places[neighbours].iter().any(agrees)
    }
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
