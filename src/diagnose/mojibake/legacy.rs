//! Legacy text or UTF-16 that was read in another encoding. Any bytes can be that, so one place proves little: the
//! places that are unlike language are pooled, and a chain is settled for them all.

use super::places::{self, Place};
use super::utf8::overlaps;
use super::{Observer, Subject, Undoing};
use crate::diagnose::decision::{self, Answer};
use crate::diagnose::search::{self, Chain, Sample, Undone};
use crate::model::{self, Bits};

/// How many fields of a text are looked at.
const LOOKED_AT: usize = 96;
/// Words are unlike language by what they cost over this for each character. The search is slow, and starts only if
/// in some field that comes to about the prior of a chain.
const USUAL_BITS: Bits = 5.2;
const WORTH_A_SEARCH: Bits = 8.0;
/// What the strangest of a correct text's fields reaches by chance, for each doubling of those that are not strange.
const BY_CHANCE: Bits = 5.0;
/// A text may have a garbled column of each of this many kinds.
const MOST_CHAINS: usize = 3;
/// The most that the other places can say for or against one.
const MOST_BIAS: Bits = 12.0;

#[derive(Clone, Copy, Debug)]
pub struct Settled {
    chain: Chain,
    answer: Answer,
    /// The bits by which a place that the chain can change is likelier garbled than not.
    bias: Bits,
}

impl Settled {
    pub fn beyond_doubt(chain: Chain) -> Self {
        Self {
            chain,
            answer: Answer::Sure,
            bias: 0.0,
        }
    }
}

/// Adds the misread legacy text to `undoings`, and gives the chains that this text settles.
pub fn find<'a>(
    subject: &Subject<'a>,
    known: &[Settled],
    undoings: &mut Vec<Undoing<'a>>,
    observe: Observer,
) -> Vec<Settled> {
    for settled in known {
        apply(subject, settled, undoings);
    }
    let mut found = Vec::new();
    if !subject.is_evidence && subject.sweep.garbled.is_empty() {
        return found;
    }
    let mut fields = candidates(subject);
    // Fields that were picked for a sign stand for all those that were passed over.
    let chosen_from = if subject.is_evidence {
        0
    } else {
        subject.sweep.field_openers.count().min(LOOKED_AT)
    };
    while found.len() < MOST_CHAINS {
        let is_explained =
            |undoing: &&Undoing| undoing.answer == Answer::Sure || !undoing.chain.starts_as_utf8();
        let explained: Vec<_> = undoings
            .iter()
            .filter(is_explained)
            .map(Undoing::range)
            .collect();
        fields.retain(|field| !overlaps(&explained, field));
        let Some(settled) =
            settle(&fields, chosen_from, observe).filter(|settled| settled.answer != Answer::No)
        else {
            break;
        };
        apply(subject, &settled, undoings);
        found.push(settled);
    }
    found
}

/// The fields to look at: some with a sign of Western mojibake, and in a source's evidence some from all over.
fn candidates<'a>(subject: &Subject<'a>) -> Vec<Place<'a>> {
    let mut fields: Vec<Place> = Vec::new();
    let marks = &subject.sweep.garbled;
    for at in marks.iter().step_by(marks.count() / LOOKED_AT + 1) {
        let floor = fields.last().map_or(0, Place::end);
        if at >= floor {
            fields.extend(places::field_around(
                subject.text,
                floor,
                at,
                subject.field_ends,
            ));
        }
    }
    if subject.is_evidence {
        fields.extend(places::spread(subject, LOOKED_AT));
        fields.sort_by_key(|field| field.start);
        fields.dedup_by_key(|field| field.start);
    }
    fields
}

/// How much more the non-ASCII words of `text` cost than words of a language do.
pub fn strangeness(text: &str) -> Bits {
    if decision::has_control(text) {
        return WORTH_A_SEARCH;
    }
    // A sign by itself says nothing about an encoding.
    let words = search::words(text.as_bytes())
        .filter(|word| bytecount::num_chars(word) > 1)
        .take(6);
    let mut joined = Vec::with_capacity(128);
    for word in words {
        joined.extend(&word[..crate::decode::utf8::start_of(word, word.len().min(96))]);
        joined.push(b' ');
    }
    joined.pop();
    model::least_cost(&joined) - USUAL_BITS * (1 + search::characters(&joined)) as Bits
}

/// What `chain` makes of `text`, and the bits that this saves.
fn undo(chain: Chain, text: &str) -> Option<(Undone, Bits)> {
    let undone = chain.undo(text)?;
    let part = search::scored_part(text);
    let saving = match part.len() == text.len() {
        true => model::cost(text.as_bytes()) - model::cost(undone.text.as_bytes()),
        false => {
            model::cost(part.as_bytes())
                - model::cost(
                    chain
                        .undo(part)
                        .map_or(part.into(), |part| part.text)
                        .as_bytes(),
                )
        }
    };
    Some((undone, saving))
}

/// The best chain for the strange ones among `fields`, with the decision on it.
fn settle(fields: &[Place], chosen_from: usize, observe: Observer) -> Option<Settled> {
    let mut texts: Vec<&str> = fields
        .iter()
        .map(|field| search::scored_part(field.text))
        .collect();
    texts.sort_unstable();
    texts.dedup();
    let mut strange: Vec<(&str, Bits)> = texts
        .iter()
        .map(|&text| (text, strangeness(text)))
        .collect();
    strange.retain(|&(_, bits)| bits > 0.0);
    let by_chance =
        BY_CHANCE * (texts.len().max(chosen_from) as Bits / strange.len().max(1) as Bits).log2();
    let is_worth_it = |&(text, bits): &(&str, Bits)| {
        bits >= WORTH_A_SEARCH + by_chance || decision::has_control(text)
    };
    if !strange.iter().any(is_worth_it) {
        return None;
    }

    let best_for = |texts: &mut dyn Iterator<Item = &str>| {
        let all = search::misreadings(&Sample::of(texts.map(str::as_bytes)));
        (all.first()?.gain() > 0.0).then_some(all)
    };
    let first = best_for(&mut strange.iter().map(|&(text, _)| text))?[0].chain;

    // The chain is settled on all the places that it improves, strange or not.
    let improves = |chain: Chain| {
        let changed: Vec<(&str, Undone, Bits)> = texts
            .iter()
            .filter_map(|&text| undo(chain, text).map(|(undone, saving)| (text, undone, saving)))
            .collect();
        let count = changed.len();
        (
            changed
                .into_iter()
                .filter(|(.., saving)| *saving > 0.0)
                .collect::<Vec<_>>(),
            count,
        )
    };
    let all = best_for(&mut improves(first).0.iter().map(|(text, ..)| *text))?;
    let best = &all[0];
    let (improved, changed) = improves(best.chain);
    let is_other_text =
        |other: &&search::Misreading| other.readings[0].words != best.readings[0].words;
    let lead = all
        .iter()
        .find(is_other_text)
        .map_or(Bits::INFINITY, |next| best.gain() - next.gain());
    let nearby: String = fields
        .iter()
        .flat_map(|field| field.text.chars().take(64))
        .take(2000)
        .collect();
    let features =
        decision::of_misreading(best, lead, [improved.len(), changed, texts.len()], &nearby);
    let changes: Vec<(&str, &str)> = improved
        .iter()
        .map(|(text, undone, _)| (*text, undone.text.as_str()))
        .collect();
    observe(&features, &changes);
    let odds = (improved.len() as Bits + 0.5) / ((changed - improved.len()) as Bits + 0.5);
    Some(Settled {
        chain: best.chain,
        answer: features.answer(),
        bias: (3.0 * odds.log2()).clamp(-MOST_BIAS, MOST_BIAS),
    })
}

/// Undoes a settled chain in each field that it makes better text of. It overrules misread UTF-8 that reads worse,
/// since legacy bytes spell some by chance.
fn apply<'a>(subject: &Subject<'a>, settled: &Settled, undoings: &mut Vec<Undoing<'a>>) {
    let mut earlier = std::mem::take(undoings).into_iter().peekable();
    let is_single_byte = settled
        .chain
        .steps()
        .all(|step| step.written.is_single_byte());
    let ends = if is_single_byte {
        subject.field_ends
    } else {
        subject.field_ends.between_characters()
    };
    for field in places::fields(subject.text, 0..subject.text.len(), ends) {
        undoings.extend(std::iter::from_fn(|| {
            earlier.next_if(|undoing| undoing.range().end <= field.start)
        }));
        let Some((undone, _)) =
            undo(settled.chain, field.text).filter(|(_, saving)| saving + settled.bias > 0.0)
        else {
            continue;
        };
        if let Some(rival) = earlier.peek().filter(|rival| rival.start < field.end()) {
            let is_same_place = rival.range() == (field.start..field.end());
            let is_weaker = rival.answer < settled.answer
                || rival.answer == settled.answer
                    && is_same_place
                    && search::cost(&undone.text) < search::cost(&rival.repaired);
            if !is_weaker {
                continue;
            }
            while earlier.next_if(|rival| rival.start < field.end()).is_some() {}
        }
        undoings.push(Undoing::new(field, settled.chain, undone, settled.answer));
    }
    undoings.extend(earlier);
}
