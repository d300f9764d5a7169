//! What is decided once for a whole source: its format, its encodings, and its habits.
//!
//! A block is judged from itself and this verdict alone, so a file, a pipe and any number of threads give the same
//! answer. Most sources never need the costly parts, which are worked out on first use.

use std::io::Read;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::cause::Cause;
use super::encoding::{self, Basis, Hints, Known, LegacyPage, Region, wide};
use super::mojibake::{self, Support};
use super::obstacle::obstacle;
use super::policy::{Assumption, Policy};
use super::survey::{Doubt, Lookout, Survey};
use crate::decode::{Encoding, utf8};
use crate::format::{Format, Label, State, Structure, masked, sniff};
use crate::kernel::{self, Depth, Sweep};
use crate::source::{Block, Store, fill};
use crate::text::{Ending, Endings, Forms};

/// How much of the start shows the format, and whether the source is wide text or no text.
const OPENING: usize = 16 << 10;
/// A source is searched for its first doubtful byte in steps of this size, which overlap by that.
const STEP: usize = 256 << 10;
const OVERLAP: usize = 8 << 10;

pub struct Verdict {
    pub policy: Policy,
    /// The format by its name or its start. Plain text may yet have the [structure](Self::structure) of a table.
    pub format: Format,
    /// UTF-16 or UTF-32 near the start, and where its first unit lies.
    pub wide: Option<(usize, Encoding)>,
    /// Why the source cannot be read as text.
    pub obstacle: Option<Cause>,
    head: Arc<Block>,
    /// Where the survey reads on. A stream's is [taken](Self::survey_from) by whoever reads the stream.
    store: Option<Store>,
    /// The habits of all of the source, where a repair needs those and not just the head's.
    habits: Option<Habits>,
    lazy: Lazy,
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

/// What the survey has settled.
#[derive(Default)]
struct Legacy {
    pages: Vec<Arc<LegacyPage>>,
    /// The pages that no repair acts on.
    undecided: Vec<Arc<LegacyPage>>,
    covers: u64,
    ran_out_at: Option<u64>,
    is_ascii: bool,
}

struct HeadText {
    transcoded: Option<Vec<u8>>,
    /// The first encoding in it other than UTF-8.
    foreign: Option<Encoding>,
}

#[derive(Default)]
struct Lazy {
    labels: OnceLock<Vec<Label>>,
    legacy: OnceLock<Legacy>,
    legacy_in_head: OnceLock<Legacy>,
    head_text: OnceLock<HeadText>,
    structure: OnceLock<Structure>,
    line_end: OnceLock<u8>,
    ending: OnceLock<Option<Ending>>,
    forms: OnceLock<Forms>,
    support: OnceLock<Support>,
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
        let mut format = policy.format.unwrap_or_else(|| sniff(opening));
        let (wide, obstacle) = match policy.assumption {
            Assumption::Exactly(encoding) => (encoding.is_wide().then_some((0, encoding)), None),
            _ => {
                let is_whole = head.is_last && head.bytes().len() <= OPENING;
                wide_or_obstacle(
                    &masked(opening, &format.binary_spans(opening, false)),
                    is_whole,
                )
            }
        };
        if let (None, Some((start @ ..4, encoding))) = (policy.format, wide) {
            format = sniff(&encoding.decode(&opening[start..]));
        }
        Self {
            policy,
            format,
            wide,
            obstacle,
            head,
            store: None,
            habits: None,
            lazy: Lazy::default(),
        }
    }

    /// This verdict, free to read on in the `store` that its head is from.
    pub fn reading_on(self, store: &Store) -> Self {
        Self {
            store: Some(store.clone()),
            ..self
        }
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

    // The survey.

    /// What would start a survey past the head, unless none is needed or it has been taken.
    pub fn lookout(&self) -> Option<Lookout> {
        let is_settled = self.is_settled_by_its_head() || self.is_surveyed();
        (!is_settled).then(|| Lookout(self.doubt()))
    }

    fn is_settled_by_its_head(&self) -> bool {
        let is_given = matches!(self.policy.assumption, Assumption::Exactly(_));
        is_given || self.head.is_last || self.obstacle.is_some() || self.wide.is_some()
    }

    fn doubt(&self) -> Doubt {
        if self.hints().declared.is_some() && self.head.bytes().is_ascii() {
            Doubt::NonAscii
        } else {
            Doubt::Malformed
        }
    }

    /// Takes the survey, which starts at the offset `start`, where `source` stands.
    pub fn survey_from(&self, start: u64, source: impl Read) {
        self.lazy.legacy.get_or_init(|| self.survey(start, source));
    }

    fn survey(&self, start: u64, source: impl Read) -> Legacy {
        let before = &self.head.bytes()[..start.min(self.head.end()) as usize];
        let clean = &before[..utf8::start_of(before, before.len().saturating_sub(1))];
        let survey = Survey::take(clean, start, source, self.format);
        let pages = encoding::pages_in(&survey.lines, self.hints());
        Legacy {
            undecided: pages
                .iter()
                .filter(|page| page.rival().is_some())
                .cloned()
                .collect(),
            pages,
            covers: survey.covers,
            ran_out_at: survey.ran_out_at,
            is_ascii: survey.lines.is_empty(),
        }
    }

    /// Takes the survey of all that `source` gives.
    pub fn survey_from_start(&self, source: impl Read) {
        self.lazy
            .legacy
            .get_or_init(|| self.seek_and_survey(source));
    }

    fn seek_and_survey(&self, mut source: impl Read) -> Legacy {
        let lookout = Lookout(self.doubt());
        let mut window = vec![0; STEP + OVERLAP];
        let mut kept = 0;
        for offset in (0..).step_by(STEP) {
            let length = kept + fill(&mut source, &mut window[kept..]).0;
            let is_last = length < window.len();
            if let Some(index) = lookout.start_in(&window[..length], offset == 0, is_last) {
                return self.survey(offset + index as u64, window[index..length].chain(source));
            }
            if is_last {
                break;
            }
            window.copy_within(STEP.., 0);
            kept = OVERLAP;
        }
        Legacy {
            is_ascii: true,
            ..Legacy::default()
        }
    }

    fn legacy(&self) -> &Legacy {
        match (self.lazy.legacy.get(), &self.store) {
            (Some(legacy), _) => legacy,
            (None, Some(store)) if !self.is_settled_by_its_head() => self
                .lazy
                .legacy
                .get_or_init(|| self.seek_and_survey(store.reader(0))),
            _ => self
                .lazy
                .legacy_in_head
                .get_or_init(|| self.survey(0, self.head.bytes())),
        }
    }

    pub fn is_surveyed(&self) -> bool {
        self.lazy.legacy.get().is_some()
    }

    /// The offset at which the source ended, if the survey could have used more of it.
    pub fn ran_out_at(&self) -> Option<u64> {
        self.lazy.legacy.get()?.ran_out_at
    }

    /// The source's legacy encodings.
    pub fn pages(&self) -> &[Arc<LegacyPage>] {
        &self.legacy().pages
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

    /// The encoding of all of a block at `stage`, if the user has named it.
    pub(super) fn given(&self, stage: Stage) -> Option<Encoding> {
        match self.policy.assumption {
            Assumption::Exactly(_) if stage == Stage::Repaired && self.hindrance().is_none() => {
                Some(Encoding::UTF_8)
            }
            Assumption::Exactly(encoding) => Some(encoding),
            _ => None,
        }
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
        let all_of = |encoding| vec![Region::new(0..bytes.len(), encoding, Basis::Expected)];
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
        encoding::regions(bytes, sweep, expect, known)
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
            if let Some(reason) = self.format.hindrance(&self.head) {
                return Some(reason.into());
            }
            if self.policy.assumption != Assumption::Detect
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
            return None;
        }
        if let Basis::Ranked(page) = &region.basis
            && let Some(rival) = page.rival()
        {
            let telling = page.telling_part();
            return Some(Cause::Undecided(
                region.encoding,
                rival,
                telling[..telling.len().min(96)].into(),
            ));
        }
        Some(Cause::Bound(region.encoding, self.hindrance()?.into()))
    }

    // The head as text.

    fn head_text(&self) -> &HeadText {
        self.lazy.head_text.get_or_init(|| {
            let mut bytes = self.head.bytes();
            // The head may end within a character, which is no reason for a survey.
            if !self.head.is_last {
                bytes = &bytes[..utf8::start_of(bytes, bytes.len().saturating_sub(8))];
            }
            let bytes = masked(bytes, &self.format.binary_spans(bytes, false));
            let sweep = kernel::sweep(&bytes, Depth::Validity);
            let mut regions = self.regions(&self.head, &bytes, &sweep, Stage::Source);
            let transcoded = encoding::transcode(&bytes, &mut regions);
            // All that an encoding given for a whole ASCII source says is that the source is ASCII.
            let is_only_ascii =
                self.head.is_last && sweep.is_ascii && transcoded.as_deref() == Some(&*bytes);
            let mut encodings = regions.iter().map(|region| region.encoding);
            let foreign = encodings.find(|&encoding| encoding != Encoding::UTF_8 && !is_only_ascii);
            HeadText {
                transcoded,
                foreign,
            }
        })
    }

    /// The head as UTF-8.
    fn text(&self) -> &[u8] {
        self.head_text()
            .transcoded
            .as_deref()
            .unwrap_or(self.head.bytes())
    }

    /// The head with its ASCII as ASCII, which for most sources takes no decoding.
    fn syntax(&self) -> &[u8] {
        let opening = &self.head.bytes()[..self.head.bytes().len().min(OPENING)];
        if self.wide.is_none() && utf8::valid_but_for_its_end(opening) {
            self.head.bytes()
        } else {
            self.text()
        }
    }

    /// The labels in `text`, which is the text of `block`.
    pub fn labels_in(&self, text: &[u8], block: &Block) -> Vec<Label> {
        if self.policy.format == Some(Format::Text) {
            return Vec::new();
        }
        self.format.labels(text, block)
    }

    /// The labels in the head.
    pub fn labels(&self) -> &[Label] {
        self.lazy.labels.get_or_init(|| match self.wide {
            Some((start @ ..4, encoding)) => {
                self.labels_in(&encoding.decode(&self.head.bytes()[start..]), &self.head)
            }
            _ => self.labels_in(self.head.bytes(), &self.head),
        })
    }

    pub fn structure(&self) -> &Structure {
        self.lazy.structure.get_or_init(|| match self.obstacle {
            Some(_) => Structure::new(Format::Text, true, &[], b'\n'),
            None => Structure::new(
                self.format,
                self.policy.format.is_some(),
                self.syntax(),
                self.line_end(),
            ),
        })
    }

    /// The byte that ends a line: LF, or CR in a source that uses only CR.
    pub fn line_end(&self) -> u8 {
        *self.lazy.line_end.get_or_init(|| {
            let text = if self.wide.is_some() {
                self.text()
            } else {
                self.head.bytes()
            };
            let has = |byte| memchr::memchr(byte, text).is_some();
            if !has(b'\n') && has(b'\r') {
                b'\r'
            } else {
                b'\n'
            }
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
    pub(super) fn support(&self) -> &Support {
        let find = |plain: &[u8]| mojibake::support_in(plain, self.structure().field_ends());
        self.lazy.support.get_or_init(|| self.with_plain_head(find))
    }

    fn with_plain_head<T>(&self, read: impl FnOnce(&[u8]) -> T) -> T {
        let unescaped = self.format.escapes().unescape(self.text());
        read(unescaped.as_deref().unwrap_or(self.text()))
    }
}

/// The longest stretch of wide text in a source's `opening`, or why that is no text at all.
fn wide_or_obstacle(opening: &[u8], is_whole: bool) -> (Option<(usize, Encoding)>, Option<Cause>) {
    let stretches = wide::find(opening, wide::Expect::StartOfSource);
    let Some((longest, encoding)) = stretches.iter().max_by_key(|(range, _)| range.len()) else {
        return (None, obstacle(opening, opening, is_whole));
    };
    match obstacle(opening, &wide::narrow_parts(opening, &stretches), is_whole) {
        None => (Some((longest.start, *encoding)), None),
        obstacle => (None, obstacle),
    }
}
