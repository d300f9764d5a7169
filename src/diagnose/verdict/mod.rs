//! What is decided once for a whole source: its format, its encodings, and its habits.
//!
//! A block is judged from itself and this verdict alone, so a file, a pipe and any number of threads give the same
//! answer. Most sources never need the costly parts, which are worked out on first use.

mod head;
mod surveying;

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::cause::Cause;
use super::code::Codes;
use super::decision::Answer;
use super::encoding::{self, Basis, Hints, Known, Region, disguised, wide};
use super::ignoring;
use super::mojibake::{self, Established};
use super::obstacle::wide_or_obstacle;
use super::policy::{Assumption, Policy};
use super::survey::Doubt;
use crate::decode::Encoding;
use crate::format::{Format, Label, State, Structure, masked, sniff};
use crate::kernel::{self, Depth, Sweep};
use crate::source::{Block, Store};
use crate::text::{Ending, Endings, Forms};
use head::HeadText;
use surveying::Legacy;

/// How much of the start shows the format, and whether the source is wide text or no text.
const OPENING: usize = 16 << 10;

#[derive(Clone)]
pub struct Verdict {
    pub policy: Policy,
    /// The format by its name or its start. Plain text may yet have the [structure](Self::structure) of a table.
    pub format: Format,
    /// UTF-16 or UTF-32 near the start, and where its first unit lies.
    pub wide: Option<(usize, Encoding)>,
    /// Why the source cannot be read as text.
    pub obstacle: Option<Cause>,
    /// UTF-7 or EBCDIC, if the source is found to be in one of those.
    disguise: Option<Encoding>,
    head: Arc<Block>,
    /// Where the survey reads on. A stream's is [taken](Self::survey_from) by whoever reads the stream.
    store: Option<Store>,
    /// The habits of all of the source, where a repair needs those and not just the head's.
    habits: Option<Habits>,
    lazy: Arc<Lazy>,
}

/// How a text ends its lines and spells its accents.
#[derive(Clone, Debug, Default)]
pub struct Habits {
    pub endings: Endings,
    pub forms: Forms,
}

/// What a block holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Source,
    /// A block of the source after a round of repairs. Whatever could be transcoded is UTF-8 by now.
    Repaired,
}

#[derive(Default)]
struct Lazy {
    labels: OnceLock<Vec<Label>>,
    legacy: OnceLock<Legacy>,
    legacy_in_head: OnceLock<Legacy>,
    head_text: OnceLock<HeadText>,
    /// Of a source that is all one block, which is also its head.
    regions_of_whole: OnceLock<Vec<Region>>,
    structure: OnceLock<Structure>,
    line_end: OnceLock<u8>,
    ending: OnceLock<Option<Ending>>,
    forms: OnceLock<Forms>,
    established: OnceLock<Established>,
    ignored: OnceLock<Codes>,
    hindrance: OnceLock<Option<Box<str>>>,
}

impl Verdict {
    pub fn new(head: Arc<Block>, mut policy: Policy) -> Self {
        let opening = &head.bytes()[..head.bytes().len().min(OPENING)];
        if let Assumption::ByBom(unmarked) = policy.assumption {
            let marked =
                Encoding::from_bom(opening).filter(|marked| marked.unit() == unmarked.unit());
            policy.assumption = Assumption::Exactly(marked.unwrap_or(unmarked));
        }
        let format = policy.format.unwrap_or_else(|| sniff(opening));
        let mut disguise = None;
        let (wide, obstacle) = match (policy.assumption, disguised::ebcdic(opening)) {
            (Assumption::Exactly(encoding), _) => {
                (encoding.is_wide().then_some((0, encoding)), None)
            }
            // A cell may hold anything, and the table is still text.
            _ if policy.table.is_some() => (None, None),
            (_, Some((best, Some(rival)))) => (
                None,
                Some(Cause::Undecided(
                    best,
                    rival,
                    opening[..opening.len().min(240)].into(),
                )),
            ),
            (_, Some((page, None))) => {
                disguise = Some(page);
                (None, None)
            }
            _ => {
                disguise = disguised::is_utf7(head.bytes()).then_some(Encoding::UTF_7);
                let is_whole = head.is_last && head.bytes().len() <= OPENING;
                wide_or_obstacle(
                    &masked(opening, &format.binary_spans(opening, false)),
                    is_whole,
                )
            }
        };
        let mut verdict = Self {
            policy,
            format,
            wide,
            obstacle,
            disguise,
            head: Arc::clone(&head),
            store: None,
            habits: None,
            lazy: Arc::default(),
        };
        if let (None, Some((start, encoding))) =
            (verdict.policy.format, verdict.opening_without_ascii())
        {
            verdict.format = sniff(&encoding.decode(&opening[start..]));
        }
        verdict
    }

    /// Where the source's text starts and what it is in, if its syntax cannot be read without decoding it.
    fn opening_without_ascii(&self) -> Option<(usize, Encoding)> {
        let narrow = self
            .sole_encoding()
            .filter(|encoding| !encoding.keeps_ascii());
        self.wide
            .filter(|&(start, _)| start < 4)
            .or(narrow.map(|encoding| (0, encoding)))
    }

    /// This verdict, free to read on in the `store` that its head is from.
    pub fn reading_on(self, store: &Store) -> Self {
        Self {
            store: Some(store.clone()),
            ..self
        }
    }

    /// The verdict on the same source from a longer `head`. Its shape stays, so that fields go on as they began.
    pub fn with_evidence(&self, head: Arc<Block>) -> Self {
        let lazy = Lazy {
            structure: self.structure().clone().into(),
            line_end: self.line_end().into(),
            ..Lazy::default()
        };
        Self {
            head,
            lazy: Arc::new(lazy),
            ..self.clone()
        }
    }

    /// This verdict, for a first look at a source that will get another. Its head is not searched for mojibake, which is slow.
    pub fn at_a_glance(self) -> Self {
        if !self.head.is_last {
            self.lazy.established.get_or_init(Established::default);
        }
        self
    }

    pub fn with_habits(self, habits: Habits) -> Self {
        Self {
            habits: Some(habits),
            ..self
        }
    }

    pub fn head(&self) -> &Arc<Block> {
        &self.head
    }

    // Encodings.

    fn hints(&self) -> Hints {
        let given = match self.policy.assumption {
            Assumption::Utf8Or(encoding) => Some(encoding),
            _ => None,
        };
        let mut declared = self.labels().iter().filter_map(|label| label.encoding);
        Hints {
            given,
            declared: declared.find(|encoding| !encoding.is_unicode()),
        }
    }

    /// The encoding of all of the source, if the user has named it or it is one that cannot be mixed.
    pub fn sole_encoding(&self) -> Option<Encoding> {
        match self.policy.assumption {
            Assumption::Exactly(encoding) => Some(encoding),
            _ => self.disguise,
        }
    }

    /// What that makes the encoding of a block at `stage`.
    pub(super) fn given(&self, stage: Stage) -> Option<Encoding> {
        let sole = self.sole_encoding()?;
        let is_transcoded = stage == Stage::Repaired && self.hindrance().is_none();
        Some(if is_transcoded { Encoding::UTF_8 } else { sole })
    }

    /// The ranges of `block` that its format says are binary data.
    pub fn binary_spans(&self, block: &Block, starts_inside: bool) -> Vec<Range<usize>> {
        if self.policy.lists_sequences_only() {
            return Vec::new();
        }
        self.format.binary_spans(block.bytes(), starts_inside)
    }

    /// The regions of `block`, for a reader that needs no decoded text.
    pub fn regions_of(&self, block: &Block, spans: &[Range<usize>]) -> Vec<Region> {
        let bytes = masked(block.bytes(), spans);
        let sweep = match self.given(Stage::Source) {
            Some(_) => Sweep::default(),
            None => kernel::sweep(&bytes, Depth::Validity),
        };
        encoding::around_binary(self.regions(block, &bytes, &sweep, Stage::Source), spans)
    }

    /// The regions of `block`, which tile it. `bytes` are its own with any binary spans masked, and `sweep` is theirs.
    pub(super) fn regions(
        &self,
        block: &Block,
        bytes: &[u8],
        sweep: &Sweep,
        stage: Stage,
    ) -> Vec<Region> {
        let all_of = |encoding| {
            let basis = if self.disguise == Some(encoding) {
                Basis::Structure
            } else {
                Basis::Expected
            };
            vec![Region::new(0..bytes.len(), encoding, basis)]
        };
        if let Some(encoding) = self.given(stage) {
            return all_of(encoding);
        }
        let may_be_wide =
            stage == Stage::Source && (sweep.has_nul_or_escape || self.wide.is_some());
        if self.obstacle.is_some() || !may_be_wide && sweep.malformed.is_empty() {
            return all_of(Encoding::UTF_8);
        }
        let known = || {
            let hints = self.hints();
            if block.is_whole() {
                return Known {
                    hints,
                    pages: &[],
                    may_have_more: true,
                };
            }
            let legacy = self.legacy();
            let is_transcoded = stage == Stage::Repaired && self.hindrance().is_none();
            Known {
                hints,
                pages: if is_transcoded {
                    &legacy.undecided
                } else {
                    &legacy.pages
                },
                may_have_more: stage == Stage::Source && block.end() > legacy.covers,
            }
        };
        let expect = may_be_wide.then(|| wide::Expect::at(block.offset, self.wide));
        let find = || encoding::regions(bytes, sweep, expect, known);
        if stage == Stage::Source && block.is_whole() && std::ptr::eq(block, &*self.head) {
            return self.lazy.regions_of_whole.get_or_init(find).clone();
        }
        find()
    }

    /// The encoding that the source's label should name: the first in it other than UTF-8, or else UTF-8. `None` if it
    /// is ASCII as far as can be known when `block` is read.
    pub(super) fn encoding(&self, block: &Block) -> Option<Encoding> {
        if let Some(foreign) = self.head_text().foreign {
            return Some(foreign);
        }
        if !self.head.bytes().is_ascii() {
            return Some(Encoding::UTF_8);
        }
        if self.is_settled_by_its_head() || self.doubt() == Doubt::Malformed && !block.is_last {
            return None;
        }
        let first = self.pages().first().map(|page| page.encoding());
        first.or((!self.legacy().is_ascii).then_some(Encoding::UTF_8))
    }

    /// Why the source's legacy text must not be transcoded, if its reader would then go wrong.
    pub fn hindrance(&self) -> Option<&str> {
        let find = || {
            if let Some(reason) = self.policy.hindrance.or(self.format.hindrance(&self.head)) {
                return Some(reason.into());
            }
            if self.policy.assumption != Assumption::Detect
                || self.disguise.is_some()
                || self.wide.is_some()
                || self.labels().is_empty()
            {
                return None;
            }
            if let Some(unknown) = self.labels().iter().find(|label| label.encoding.is_none()) {
                return Some(
                    format!(
                        "it declares {}, which mojiscope does not know",
                        unknown.name
                    )
                    .into(),
                );
            }
            let is_in_doubt = !self.legacy().undecided.is_empty();
            is_in_doubt.then(|| "its label must name all of it, and part of it is in doubt".into())
        };
        self.lazy.hindrance.get_or_init(find).as_deref()
    }

    /// Why `region` must not be written in another encoding, if that is so.
    pub fn objection(&self, region: &Region) -> Option<Cause> {
        if region.encoding.is_unicode() {
            let reason = self
                .policy
                .hindrance
                .filter(|_| region.encoding.is_wide())?;
            return Some(Cause::Bound(region.encoding, reason.into()));
        }
        if let Basis::Ranked(page) = &region.basis
            && page.answer() != Answer::Sure
        {
            let rival = page.chances().get(1).copied();
            return Some(match rival {
                Some((rival, _)) if !page.is_unknown() => {
                    Cause::Undecided(region.encoding, rival, page.telling_words().into())
                }
                _ => Cause::Unknown(region.encoding),
            });
        }
        Some(Cause::Bound(region.encoding, self.hindrance()?.into()))
    }

    /// The codes that the policy or a comment in the head turns off for all of the source.
    pub fn ignored(&self) -> Codes {
        let by_comment = || ignoring::for_whole_file(self.syntax(), self.format);
        *self
            .lazy
            .ignored
            .get_or_init(|| self.policy.ignored.with(by_comment()))
    }

    // What the head shows.

    /// The labels in `text`, which is the text of `block`.
    pub fn labels_in(&self, text: &[u8], block: &Block) -> Vec<Label> {
        if self.policy.format == Some(Format::Text) {
            return Vec::new();
        }
        self.format.labels(text, block)
    }

    /// The labels in the head.
    pub fn labels(&self) -> &[Label] {
        self.lazy
            .labels
            .get_or_init(|| match self.opening_without_ascii() {
                Some((start, encoding)) => {
                    self.labels_in(&encoding.decode(&self.head.bytes()[start..]), &self.head)
                }
                _ => self.labels_in(self.head.bytes(), &self.head),
            })
    }

    pub fn structure(&self) -> &Structure {
        self.lazy.structure.get_or_init(|| match self.obstacle {
            Some(_) => Structure::new(Format::Text, true, &[], b'\n'),
            None if let Some(table) = self.policy.table => {
                Structure::of_table(table, self.syntax())
            }
            None => Structure::new(
                self.format,
                self.policy.format.is_some(),
                self.syntax(),
                self.line_end(),
            ),
        })
    }

    /// Whether its lines are parts of one whole, which taking any out would break.
    pub fn is_one_document(&self) -> bool {
        let is_one_value = self.format == Format::Json && !self.structure().has_columns();
        (is_one_value || self.format.is_markup()) && self.syntax().trim_ascii().contains(&b'\n')
    }

    /// The byte that ends a line: LF, or CR in a source that uses only CR.
    pub fn line_end(&self) -> u8 {
        *self.lazy.line_end.get_or_init(|| {
            let text = if self.hides_ascii() {
                self.text()
            } else {
                self.head.bytes()
            };
            self.format.line_end(text)
        })
    }

    /// `None` if the head has no line ending.
    pub(super) fn usual_ending(&self) -> Option<Ending> {
        *self.lazy.ending.get_or_init(|| {
            if let Some(habits) = &self.habits {
                return habits.endings.commonest();
            }
            let structure = self.structure();
            let entry = structure.pass(&mut State::default(), self.syntax(), &self.head);
            structure
                .walk(&entry, self.syntax(), &self.head)
                .count_endings()
                .commonest()
        })
    }

    pub(super) fn forms(&self) -> Forms {
        match &self.habits {
            Some(habits) => habits.forms,
            None => *self
                .lazy
                .forms
                .get_or_init(|| self.with_plain_head(Forms::of)),
        }
    }

    /// The chains of mojibake that the head establishes.
    pub(super) fn established(&self) -> &Established {
        let find = |text: &[u8]| {
            let structure = self.structure();
            mojibake::establish(text, structure.format, structure.field_ends())
        };
        self.lazy
            .established
            .get_or_init(|| self.with_plain_head(find))
    }

    fn with_plain_head<T>(&self, read: impl FnOnce(&[u8]) -> T) -> T {
        let unescaped = self.format.escapes().unescape(self.text());
        read(unescaped.as_deref().unwrap_or(self.text()))
    }
}
