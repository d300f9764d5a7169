//! Valid text that went through a wrong decoding: which one, and what the text was.
//!
//! Changing correct text is the worst fault that this program can have. Misread UTF-8 has a shape, so each place is
//! judged by itself, with the rest of the text as a witness. Misread legacy text has none, so its places are pooled.

mod alone;
mod legacy;
mod places;
mod quoted;
mod utf8;
mod votes;

use std::ops::Range;

use super::decision::{Answer, Features};
use super::search::{Chain, Undone};
use crate::decode::Encoding;
use crate::format::{FieldEnds, Format};
use crate::kernel::{self, Depth, Sweep};
pub use alone::{accounts, as_misread_legacy, as_misread_utf8};
use places::Place;

/// What a place was before a chain.
pub struct Undoing<'a> {
    pub start: usize,
    pub garbled: &'a str,
    /// The same as `garbled` if nothing of it can be brought back.
    pub repaired: String,
    pub chain: Chain,
    pub lossy: bool,
    pub answer: Answer,
}

impl<'a> Undoing<'a> {
    fn new(place: Place<'a>, chain: Chain, undone: Undone, answer: Answer) -> Self {
        Self {
            start: place.start,
            garbled: place.text,
            chain,
            lossy: undone.lost > 0,
            repaired: undone.text,
            answer,
        }
    }

    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.garbled.len()
    }
}

/// The chains that a text establishes, for the other blocks of its source.
#[derive(Clone, Debug, Default)]
pub struct Established {
    /// Those that start with UTF-8, each with how many places surely went through it.
    utf8: Vec<(Chain, usize)>,
    legacy: Vec<legacy::Settled>,
}

impl Established {
    /// Takes in a chain that was found with a source's encoding.
    pub fn add(&mut self, chain: Chain) {
        if chain.starts_as_utf8() {
            self.utf8.push((chain, votes::ENOUGH_VOTES));
        }
        // After a legacy step, a place has no shape by which it would be suspected.
        if chain
            .last()
            .is_some_and(|(written, _)| written != Encoding::UTF_8)
        {
            self.legacy.push(legacy::Settled::beyond_doubt(chain));
        }
    }
}

/// A text to judge.
pub struct Subject<'a> {
    pub text: &'a [u8],
    pub sweep: &'a Sweep,
    pub format: Format,
    pub field_ends: FieldEnds,
    /// It is all of a source or its head, and so is searched for misread legacy text that shows no sign.
    pub is_evidence: bool,
}

/// Is shown each decision, with the places that it would change and what they would become.
pub type Observer<'o> = &'o mut dyn FnMut(&Features, &[(&str, &str)]);

/// The mojibake in a text, in order, and the chains that it establishes. `known` is what its source has established.
pub fn find<'a>(
    subject: &Subject<'a>,
    known: &Established,
    observe: Observer,
) -> (Vec<Undoing<'a>>, Established) {
    let (mut undoings, utf8) = utf8::find(subject, &known.utf8, observe);
    let legacy = legacy::find(subject, &known.legacy, &mut undoings, observe);
    quoted::spare(&mut undoings, subject);
    (undoings, Established { utf8, legacy })
}

/// The chains that the head of a source establishes. A head that is crowded with suspects is read only as far as it
/// takes to have plenty, which keeps its memory within a block's.
pub fn establish(head: &[u8], format: Format, field_ends: FieldEnds) -> Established {
    const PLENTY: usize = 8192;
    let subject = Subject {
        text: head,
        sweep: &kernel::sweep(head, Depth::Suspects),
        format,
        field_ends,
        is_evidence: true,
    };
    let find_in = |subject: &Subject| find(subject, &Established::default(), &mut |_, _| {}).1;
    match places::suspects(&subject, PLENTY + 1).get(PLENTY) {
        None => find_in(&subject),
        Some(surplus) => {
            let text = &head[..surplus.start];
            let sweep = &kernel::sweep(text, Depth::Suspects);
            find_in(&Subject {
                text,
                sweep,
                ..subject
            })
        }
    }
}

/// What `chain` makes of each field in `range` of `text` that it fits, however doubtful that is.
pub fn undo_wherever_it_fits(
    text: &[u8],
    range: Range<usize>,
    ends: FieldEnds,
    chain: Chain,
) -> impl Iterator<Item = Undoing<'_>> {
    places::fields(text, range, ends).filter_map(move |place| {
        let undone = chain.undo(place.text)?;
        (undone.left_over == 0 || chain.is_western())
            .then(|| Undoing::new(place, chain, undone, Answer::Sure))
    })
}
