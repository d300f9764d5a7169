//! The library's entry points. Each reads a stream once, on all cores, in memory that does not grow with it.

use std::io::{self, Read, Write};
use std::ops::ControlFlow;
use std::sync::Arc;

use crate::decode::{Encoding, LONGEST_SEQUENCE};
use crate::diagnose::encoding::regions_of;
use crate::diagnose::{Assumption, Code, Codes, Policy};
use crate::rewrite::{self, Invalid, Mode, Outcome, Plan};
use crate::scan::{Checked, Collector, Detail, Finding, RegionMap, Scan, Span};

/// How to read and repair. The default detects the encoding and makes only the repairs that are always right.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Read in this encoding instead of detecting it.
    pub encoding: Option<Encoding>,
    /// For [`fix`]: the optional repairs to make too, such as [`Code::Invisible`].
    pub also: Vec<Code>,
    /// For [`fix`]: what to do with bytes that cannot be repaired.
    pub invalid: Invalid,
    /// How many threads to use; all cores if `None`.
    pub threads: Option<usize>,
}

impl Options {
    fn scan<'a>(&self, input: impl Read + Send + 'a, codes: Codes) -> Scan<'a> {
        let assumption = self
            .encoding
            .map_or(Assumption::Detect, Assumption::Exactly);
        Scan::of_stream(
            input,
            Policy {
                assumption,
                codes,
                undo: Vec::new(),
            },
        )
        .with_threads(self.threads.map(|threads| threads.max(1)))
    }
}

/// Calls `found` with each finding in `input`.
///
/// ```
/// let mut findings = Vec::new();
/// mojiscope::check("id\nkey\u{200b}\n".as_bytes(), &Default::default(), |finding| findings.push(finding))?;
/// assert_eq!((findings[0].code(), findings[0].line, findings[0].column), (mojiscope::Code::Invisible, 2, 4));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn check(
    input: impl Read + Send,
    options: &Options,
    mut found: impl FnMut(Finding) + Send,
) -> io::Result<()> {
    let scan = options.scan(input, Codes::ALL);
    let verdict = Arc::clone(&scan.verdict);
    let mut collector = Collector::new(Detail::All).without_patterns();
    let mut emit = |finding| {
        found(finding);
        Ok(())
    };
    let outcome = match &verdict.obstacle {
        Some(obstacle) => {
            collector.note(obstacle.clone(), verdict.head().end(), &verdict);
            Ok(())
        }
        None => scan.run(Checked::new, |checked| {
            collector
                .push(&checked, &verdict, &mut emit)
                .map(ControlFlow::Continue)
        }),
    };
    collector.finish(&mut emit).and(outcome)
}

/// What [`detect`] found.
#[derive(Clone, Debug, PartialEq)]
pub struct Detection {
    /// The encoding of most of the input; `None` if it is not text that can be read.
    pub encoding: Option<Encoding>,
    /// The chance that this is right, from 0 to 1.
    pub confidence: f32,
    /// The runners-up, with their chances.
    pub alternatives: Vec<(Encoding, f32)>,
    /// The input, cut where its encoding changes; at most 100,000 regions.
    pub regions: Vec<Span>,
}

/// Names the encoding of `input`, and of each region if it mixes several.
///
/// ```
/// let detection = mojiscope::detect(&b"\xcf\xf0\xe8\xe2\xe5\xf2, \xec\xe8\xf0"[..])?;
/// assert_eq!(detection.encoding.map(|encoding| encoding.name()), Some("windows-1251"));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn detect(input: impl Read + Send) -> io::Result<Detection> {
    let scan = Options::default().scan(input, Codes::NONE);
    let mut map = RegionMap::default();
    if scan.verdict.obstacle.is_none() {
        scan.run(
            |block, verdict| RegionMap::parts(block, &regions_of(block, verdict)),
            |parts| {
                map.add(parts);
                Ok(ControlFlow::Continue(()))
            },
        )?;
        map.close();
    }
    let main = map.shares().into_iter().next();
    let (confidence, others) = main
        .as_ref()
        .map_or((1.0, Vec::new()), |main| main.confidence());
    let alternatives = others
        .into_iter()
        .map(|(reading, confidence)| (reading.encoding, confidence))
        .collect();
    Ok(Detection {
        encoding: main.map(|main| main.encoding),
        confidence,
        alternatives,
        regions: map.spans().to_vec(),
    })
}

/// Writes `input` to `output` as UTF-8, with its repairs applied and nothing else touched.
///
/// ```
/// let options = mojiscope::Options { also: vec![mojiscope::Code::Bom], ..Default::default() };
/// let mut repaired = Vec::new();
/// let outcome = mojiscope::fix(&b"\xef\xbb\xbfGr\xfc\xdfe aus M\xfcnchen"[..], &mut repaired, &options)?;
/// assert_eq!((str::from_utf8(&repaired), outcome.remaining_errors()), (Ok("Grüße aus München"), 0));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn fix(
    input: impl Read + Send,
    output: impl Write + Send,
    options: &Options,
) -> io::Result<Outcome> {
    let plan = Plan {
        codes: Codes::REPAIRED_BY_DEFAULT.with(Codes::of(&options.also)),
        invalid: options.invalid,
        ..Plan::default()
    };
    let mut output = io::BufWriter::with_capacity(128 << 10, output);
    let outcome = rewrite::repair(
        options.scan(input, plan.codes_to_find()),
        &plan,
        Mode::Write(&mut output),
    )?;
    output.flush().map(|()| outcome)
}

/// Reads a stream in chunks that never cut a character. Joined, they are the stream, even if it is damaged.
///
/// ```
/// use mojiscope::{Chunks, Encoding};
///
/// let chunks: Vec<Vec<u8>> = Chunks::new("東京タワー".as_bytes(), Encoding::UTF_8, 8)?.collect::<Result<_, _>>()?;
/// assert_eq!(chunks, ["東京", "タワ", "ー"].map(str::as_bytes));
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Debug)]
pub struct Chunks<R> {
    reader: R,
    encoding: Encoding,
    size: usize,
    pending: Vec<u8>,
}

impl<R: Read> Chunks<R> {
    /// Chunks of at most `size` bytes. It is an error if that is under 6, or if the encoding has state.
    pub fn new(reader: R, encoding: Encoding, size: usize) -> io::Result<Self> {
        if size < LONGEST_SEQUENCE || encoding == Encoding::ISO_2022_JP {
            return Err(io::Error::new(
                io::ErrorKind::InvalidInput,
                "chunks need at least 6 bytes, and an encoding without state",
            ));
        }
        Ok(Self {
            reader,
            encoding,
            size,
            pending: Vec::new(),
        })
    }
}

impl<R: Read> Iterator for Chunks<R> {
    type Item = io::Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        let wanted = self.size.saturating_add(LONGEST_SEQUENCE) - self.pending.len();
        if let Err(error) = self
            .reader
            .by_ref()
            .take(wanted as u64)
            .read_to_end(&mut self.pending)
        {
            return Some(Err(error));
        }
        let end = if self.pending.len() <= self.size {
            self.pending.len()
        } else {
            self.encoding.start_of(&self.pending, self.size)
        };
        let rest = self.pending.split_off(end);
        (end > 0).then(|| Ok(std::mem::replace(&mut self.pending, rest)))
    }
}
