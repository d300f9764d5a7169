//! A live pipe. Whatever lines have come are a block at once, and are judged by the evidence so far.

use std::io::{self, Read};
use std::sync::Arc;

use super::turn::Relay;
use super::{BLOCK, Flow, Turn};
use crate::decode::{Encoding, utf8};
use crate::diagnose::{Assumption, Policy, Verdict};
use crate::source::Block;

/// The verdict is taken anew for each piece of evidence up to the first size, and then when that has doubled.
const FRESH_EVIDENCE: usize = 8 << 10;
const MOST_EVIDENCE: usize = 256 << 10;

pub struct Lines<'a> {
    stream: Box<dyn Read + Send + 'a>,
    /// What has been read and is in no block yet.
    pending: Vec<u8>,
    offset: u64,
    policy: Policy,
    first: Option<(Arc<Block>, Arc<Verdict>)>,
}

impl<'a> Lines<'a> {
    /// Waits for the first line, which settles the format.
    pub fn start(
        stream: Box<dyn Read + Send + 'a>,
        policy: Policy,
    ) -> io::Result<(Arc<Verdict>, Self)> {
        let mut lines = Self {
            stream,
            pending: Vec::new(),
            offset: 0,
            policy,
            first: None,
        };
        let block = lines.next_block()?;
        let verdict = Arc::new(Verdict::new(Arc::clone(&block), lines.policy.clone()));
        lines.policy.assumption = verdict.wide.map_or(verdict.policy.assumption, |(_, wide)| {
            Assumption::Exactly(wide)
        });
        lines.first = Some((block, Arc::clone(&verdict)));
        Ok((verdict, lines))
    }

    /// The length of the whole lines that are pending.
    fn whole_lines(&self) -> Option<usize> {
        let marked = Encoding::from_bom(&self.pending).filter(|_| self.offset == 0);
        let encoding = match self.policy.assumption {
            Assumption::Exactly(encoding) => encoding,
            Assumption::ByBom(unmarked) => marked.unwrap_or(unmarked),
            _ => marked.unwrap_or(Encoding::UTF_8),
        };
        let newline = encoding.encode("\n")?;
        let mut starts = memchr::memmem::rfind_iter(&self.pending, &newline);
        let end = starts
            .find(|at| at % encoding.unit() == 0)
            .map(|at| at + newline.len());
        // A line that never ends must not fill the memory.
        end.or_else(|| {
            (self.pending.len() >= 4 * BLOCK).then(|| match encoding {
                Encoding::UTF_8 => utf8::start_of(&self.pending, self.pending.len() - 4),
                other => other.boundary(&self.pending, self.pending.len() - 8).index,
            })
        })
    }

    fn next_block(&mut self) -> io::Result<Arc<Block>> {
        let mut buffer = [0; 64 << 10];
        let (length, is_last) = loop {
            match self.stream.read(&mut buffer) {
                Ok(0) => break (self.pending.len(), true),
                Ok(count) => self.pending.extend_from_slice(&buffer[..count]),
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => return Err(error),
            }
            if let Some(length) = self.whole_lines() {
                break (length, false);
            }
        };
        let bytes = self.pending.drain(..length).collect();
        let offset = self.offset;
        self.offset += length as u64;
        Ok(Arc::new(Block {
            offset,
            is_last,
            ..Block::whole(bytes)
        }))
    }

    pub fn run<T>(
        mut self,
        relay: &Relay,
        work: &dyn Fn(&Turn) -> T,
        mut sink: impl FnMut(T) -> Flow,
    ) -> io::Result<()> {
        let Some((mut block, mut verdict)) = self.first.take() else {
            return Ok(());
        };
        let mut evidence = block.bytes().to_vec();
        for number in 0.. {
            if sink(work(&Turn {
                block: &block,
                verdict: &verdict,
                number,
                relay,
            }))?
            .is_break()
                || block.is_last
            {
                break;
            }
            block = self.next_block()?;
            if block.bytes().is_ascii() || evidence.len() >= MOST_EVIDENCE {
                continue;
            }
            evidence.extend_from_slice(block.bytes());
            if evidence.len() <= FRESH_EVIDENCE || evidence.len() >= 2 * verdict.head().range.len()
            {
                let head = Block {
                    is_last: false,
                    ..Block::whole(evidence.clone())
                };
                verdict = Arc::new(verdict.with_evidence(Arc::new(head)));
            }
        }
        Ok(())
    }
}
