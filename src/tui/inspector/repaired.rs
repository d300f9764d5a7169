//! The source as it is, and as `fix` would write it. One of the two is on screen.

use std::io;
use std::sync::{Arc, OnceLock, PoisonError, RwLock, RwLockReadGuard};

use super::document::Document;
use super::work::Choices;
use crate::edit::Edited;
use crate::engine::Engine;
use crate::rewrite::{self, Mode, Plan, policy_for_output};
use crate::source::{Block, Input, Source, Spool, Store};
use crate::tui::job::{Job, give_way_to_keys};

/// The repaired text shows once the repair has gone this far past the cursor.
const LEAD: u64 = 2 << 20;

pub struct Documents {
    pub original: Document,
    repair: Option<Repair>,
    /// While the repaired text shows: the cursor that it was flipped at, in the original and in itself.
    flipped_at: Option<(u64, u64)>,
}

struct Repair {
    job: Job<()>,
    plan: Plan,
    /// The size of the source when it began.
    size: u64,
    output: Arc<Output>,
    document: Option<Document>,
}

/// What a repair has written so far. Only the blocks that it changes take room, in a temporary file.
#[derive(Default)]
struct Output {
    written: RwLock<Written>,
    ended: OnceLock<Result<(), String>>,
}

#[derive(Default)]
struct Written {
    bytes: Edited,
    /// Where each block starts in the source, and here.
    starts: Vec<(u64, u64)>,
}

impl Output {
    fn written(&self) -> RwLockReadGuard<'_, Written> {
        self.written.read().unwrap_or_else(PoisonError::into_inner)
    }

    fn fill(&self, engine: Engine, plan: &Plan, source: &Store) -> io::Result<()> {
        let spool = Spool::new()?;
        let changed = Store::shared(Arc::clone(&spool));
        let mut take = |block: &Block, output: &[u8]| {
            let (store, offsets) = if output == block.bytes() {
                (source.clone(), block.offset..block.end())
            } else {
                let start = spool.size();
                spool.keep(output)?;
                (changed.clone(), start..spool.size())
            };
            let mut written = self.written.write().unwrap_or_else(PoisonError::into_inner);
            let start = written.bytes.size();
            written.starts.push((block.offset, start));
            written.bytes.append(&store, offsets);
            Ok(())
        };
        engine
            .start_fix(plan)?
            .run(Mode::Blocks(&mut take))
            .map(drop)
    }
}

impl Source for Output {
    fn size(&self) -> u64 {
        self.written().bytes.size()
    }

    fn read_some(&self, offset: u64, buffer: &mut [u8]) -> io::Result<usize> {
        self.written().bytes.read_some(offset, buffer)
    }

    fn is_arriving(&self) -> bool {
        self.ended.get().is_none()
    }

    fn failure(&self) -> Option<&str> {
        self.ended.get()?.as_ref().err().map(String::as_str)
    }
}

impl Repair {
    fn start(source: Store, choices: &Choices) -> Self {
        let size = source.size();
        let output = Arc::new(Output::default());
        let shared = Arc::clone(&output);
        let Choices { policy, plan } = choices.clone();
        let job = Job::start(move |progress| {
            give_way_to_keys();
            let progress = Arc::clone(progress);
            let engine = Engine::new(Input::from_store(source.clone()), policy)
                .watched_by(move |offset| progress.reach(offset));
            let result = shared.fill(engine, &plan, &source);
            let _ = shared.ended.set(result.map_err(|error| error.to_string()));
            Ok(())
        });
        Self {
            job,
            plan: choices.plan.clone(),
            size,
            output,
            document: None,
        }
    }

    fn has_passed(&self, offset: u64) -> bool {
        let reached = self
            .output
            .written()
            .starts
            .last()
            .map_or(0, |(source, _)| *source);
        !self.output.is_arriving() || reached > offset + LEAD
    }
}

impl Documents {
    pub fn new(original: Document) -> Self {
        Self {
            original,
            repair: None,
            flipped_at: None,
        }
    }

    pub fn is_repaired(&self) -> bool {
        self.flipped_at.is_some()
    }

    pub fn shown(&self) -> &Document {
        let repaired = self
            .repair
            .as_ref()
            .and_then(|repair| repair.document.as_ref());
        repaired
            .filter(|_| self.is_repaired())
            .unwrap_or(&self.original)
    }

    /// How far the repair has come, while it is going.
    pub fn progress(&self) -> Option<u64> {
        let repair = self
            .repair
            .as_ref()
            .filter(|repair| repair.output.is_arriving())?;
        Some(repair.job.percent(self.original.reader.size()))
    }

    pub fn is_outgrown(&self) -> bool {
        self.repair
            .as_ref()
            .is_some_and(|repair| repair.size != self.original.reader.size())
    }

    /// Says whether what is shown now reads differently.
    pub fn tick(&mut self) -> io::Result<bool> {
        let original_differs = self.original.tick()?;
        let is_repaired = self.is_repaired();
        match self
            .repair
            .as_mut()
            .and_then(|repair| repair.document.as_mut())
        {
            Some(repaired) if is_repaired => repaired.tick(),
            _ => Ok(original_differs),
        }
    }

    /// Stops a repair that is out of date or not wanted. The original must be on screen.
    pub fn drop_repair(&mut self) {
        self.repair = None;
        self.flipped_at = None;
    }

    /// Shows the repaired text if it is ready at `cursor`, and gives the cursor in it.
    pub fn try_showing_repaired(
        &mut self,
        cursor: u64,
        choices: &Choices,
    ) -> io::Result<Option<u64>> {
        let reader = &self.original.reader;
        let repair = self.repair.get_or_insert_with(|| {
            let mut repair = Repair::start(reader.pages.store().clone(), choices);
            repair.job.poll_soon();
            repair
        });
        if !repair.has_passed(cursor) {
            return Ok(None);
        }
        if let Some(failure) = repair.output.failure() {
            return Err(io::Error::other(failure));
        }
        if repair.document.is_none() {
            let store = Store::shared(Arc::clone(&repair.output));
            let mut document =
                Document::open(store, policy_for_output(&reader.verdict), Arc::default())?;
            document.tick()?;
            repair.document = Some(document);
        }
        self.flipped_at = Some((u64::MAX, u64::MAX));
        let repaired = self.shown_offset(cursor);
        self.flipped_at = Some((cursor, repaired));
        Ok(Some(repaired))
    }

    /// Shows the original, and gives the cursor in it.
    pub fn show_original(&mut self, cursor: u64) -> u64 {
        let original = self.original_offset(cursor);
        self.flipped_at = None;
        original
    }

    /// Where the original's `offset` is in what is shown.
    pub fn shown_offset(&self, offset: u64) -> u64 {
        let Some(repair) = self.repair.as_ref().filter(|_| self.is_repaired()) else {
            return offset;
        };
        let reader = &self.original.reader;
        let block = reader.block_holding(offset);
        let written = repair.output.written();
        let later = written
            .starts
            .partition_point(|(source, _)| *source <= block.decoded().block.offset);
        let start = written.starts[..later]
            .last()
            .map_or(0, |(_, start)| *start);
        let rounds = rewrite::Repaired::new(block.diagnosis(), &reader.verdict, &repair.plan);
        (start + rounds.output_index(block.diagnosis(), offset) as u64)
            .min(written.bytes.size().saturating_sub(1))
    }

    /// Where the `offset` of what is shown is in the original.
    pub fn original_offset(&self, offset: u64) -> u64 {
        let (Some(repair), Some((original, repaired))) = (&self.repair, self.flipped_at) else {
            return offset;
        };
        if offset == repaired {
            return original;
        }
        let written = repair.output.written();
        let later = written
            .starts
            .partition_point(|(_, start)| *start <= offset);
        let (source, start) = written.starts[..later].last().copied().unwrap_or_default();
        let reader = &self.original.reader;
        let block = reader.block_holding(source);
        let rounds = rewrite::Repaired::new(block.diagnosis(), &reader.verdict, &repair.plan);
        rounds
            .source_offset(block.diagnosis(), (offset - start) as usize)
            .min(reader.size().saturating_sub(1))
    }
}
