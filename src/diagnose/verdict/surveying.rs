//! When a verdict takes its survey, and what it keeps of it.

use std::io::Read;
use std::sync::Arc;

use super::Verdict;
use crate::decode::utf8;
use crate::diagnose::decision::Answer;
use crate::diagnose::encoding::{self, LegacyPage};
use crate::diagnose::survey::{Doubt, Lookout, Survey};
use crate::source::fill;

/// A source is searched for its first doubtful byte in steps of this size, which overlap by that.
const STEP: usize = 256 << 10;
const OVERLAP: usize = 8 << 10;

/// What the survey has settled.
#[derive(Default)]
pub(super) struct Legacy {
    pub pages: Vec<Arc<LegacyPage>>,
    /// The pages that no repair acts on.
    pub undecided: Vec<Arc<LegacyPage>>,
    pub covers: u64,
    pub ran_out_at: Option<u64>,
    pub is_ascii: bool,
}

impl Verdict {
    /// What would start a survey past the head, unless none is needed or it has been taken.
    pub fn lookout(&self) -> Option<Lookout> {
        let is_settled = self.is_settled_by_its_head() || self.is_surveyed();
        (!is_settled).then(|| Lookout(self.doubt()))
    }

    pub(super) fn is_settled_by_its_head(&self) -> bool {
        self.sole_encoding().is_some()
            || self.head.is_last
            || self.obstacle.is_some()
            || self.wide.is_some()
    }

    pub(super) fn doubt(&self) -> Doubt {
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
                .filter(|page| page.answer() != Answer::Sure)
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

    pub(super) fn legacy(&self) -> &Legacy {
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

    /// Whether some of the source has been found to be in another encoding by now. Only speed may depend on this.
    pub fn is_known_to_be_foreign(&self) -> bool {
        let legacy = self.lazy.legacy.get();
        self.wide.is_some() || legacy.is_some_and(|legacy| !legacy.pages.is_empty())
    }

    /// The offset at which the source ended, if the survey could have used more of it.
    pub fn ran_out_at(&self) -> Option<u64> {
        self.lazy.legacy.get()?.ran_out_at
    }

    /// The source's legacy encodings.
    pub fn pages(&self) -> &[Arc<LegacyPage>] {
        &self.legacy().pages
    }
}
