//! After an edit, the other places that were identical to it, to change in the same step.

use std::io;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use super::target::{Sought, is_of_a_word};
use crate::decode::utf8;
use crate::diagnose::{Decoded, Verdict};
use crate::edit::ChangeSet;
use crate::layout::figures::{count, grouped};
use crate::layout::{Line, Tone, excerpt};
use crate::scan::{Scan, Turn};
use crate::source::Store;
use crate::tui::job::{Job, give_way_to_keys};

/// Each place of an edit takes some 200 bytes of memory.
const MOST_PLACES: usize = 1_000_000;

pub struct Offer {
    sought: Sought,
    /// The change that was made.
    change: (Range<usize>, Vec<u8>),
    job: Job<Vec<u64>>,
    /// Where each identical place starts, its own among them, as offsets from before that change.
    starts: Option<Vec<u64>>,
    pub is_accepted: bool,
}

impl Offer {
    /// `store` and `verdict` are from before `changes`.
    pub fn start(
        sought: Sought,
        changes: &ChangeSet,
        store: &Store,
        verdict: &Arc<Verdict>,
    ) -> Option<Self> {
        let (range, bytes) = changes.iter().next()?;
        let scan = Scan::of_store(store, Arc::clone(verdict));
        let wanted = sought.clone();
        let job = Job::start(move |progress| {
            give_way_to_keys();
            let mut all = vec![wanted.start];
            let work = |turn: &Turn| (other_places(&turn.decode(), &wanted), turn.block.end());
            scan.run(work, |(starts, end)| {
                all.extend(starts);
                if all.len() > MOST_PLACES {
                    let most = grouped(MOST_PLACES as u64);
                    return Err(io::Error::other(format!(
                        "More than {most} places are identical, too many for one edit."
                    )));
                }
                progress.reach(end).map(ControlFlow::Continue)
            })?;
            all.sort_unstable();
            Ok(all)
        });
        Some(Self {
            sought,
            change: (range, bytes.into()),
            job,
            starts: None,
            is_accepted: false,
        })
    }

    /// How many other places there are, once that is known.
    pub fn poll(&mut self) -> io::Result<Option<usize>> {
        if let Some(starts) = self.job.poll().transpose()? {
            self.starts = Some(starts);
        }
        Ok(self.starts.as_ref().map(|starts| starts.len() - 1))
    }

    /// Gives a small file's search the moment that it needs, so that a key typed ahead finds it done.
    pub fn wait(&mut self) -> io::Result<()> {
        if let Some(starts) = self
            .job
            .wait(std::time::Duration::from_millis(200))
            .transpose()?
        {
            self.starts = Some(starts);
        }
        Ok(())
    }

    pub fn is_searching(&self) -> bool {
        self.starts.is_none()
    }

    /// The same change in every place.
    pub fn changes(&self) -> ChangeSet {
        let (own, bytes) = &self.change;
        let lead = own.start - self.sought.start as usize;
        let mut changes = ChangeSet::default();
        for &start in self.starts.iter().flatten() {
            let start = start as usize + lead;
            changes.replace(start..start + own.len(), bytes);
        }
        changes
    }

    pub fn line(&self, size: u64) -> Line {
        let text = excerpt::window(&self.sought.text, 0, 24, &[]).clipped(24);
        let Some(starts) = &self.starts else {
            let progress = format!(", {}%", self.job.percent(size));
            return Line::new("Looking for more of ", Tone::Faint)
                .then(text)
                .with(progress, Tone::Faint);
        };
        let others = count(starts.len() as u64 - 1, "more place");
        text.with(format!(" is in {others}.  "), Tone::Strong)
    }
}

fn other_places(decoded: &Decoded, sought: &Sought) -> Vec<u64> {
    let text = decoded.text();
    let own = sought.start..sought.start + sought.bytes.len() as u64;
    let is_edge = |at: usize| at == text.len() || utf8::start_of(text, at) == at;
    let is_word_at = |at: usize| at < text.len() && is_of_a_word(utf8::char_at(text, at));
    let mut cursor = decoded.cursor();
    let mut starts = Vec::new();
    for start in memchr::memmem::find_iter(text, &sought.text) {
        let end = start + sought.text.len();
        let is_in_longer_word =
            start > 0 && is_word_at(utf8::start_of(text, start - 1)) || is_word_at(end);
        if !is_edge(start) || !is_edge(end) || sought.is_whole_word && is_in_longer_word {
            continue;
        }
        // The same text may be in another encoding.
        let offsets = cursor.offsets(start..end);
        let is_apart = offsets.end <= own.start || offsets.start >= own.end;
        if is_apart && decoded.source(offsets.clone()) == sought.bytes {
            starts.push(offsets.start);
        }
    }
    starts
}
