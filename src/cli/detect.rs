//! `detect`: the encoding, the evidence, the runners-up, and the regions of a mixed file.

use std::io;
use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::Arc;

use anyhow::Result;
use serde::Serialize;

use super::Status;
use super::console::Console;
use super::inputs;
use super::options::{Format, InputOptions};
use super::origin::Origin;
use super::walk::{Walk, WalkOptions};
use crate::decode::Encoding;
use crate::diagnose::decision::Answer;
use crate::diagnose::encoding::Basis;
use crate::diagnose::{Assumption, Cause, Verdict};
use crate::engine::{Detecting, Engine};
use crate::layout::figures::{count, grouped, percent, size};
use crate::layout::{Line, Tone, card, report};
use crate::scan::{RegionMap, Share, Span};

const REGIONS_SHOWN: usize = 12;

/// Name the encoding, with the evidence, the runners-up and the regions of a mixed file
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  mojiscope detect export.csv\n  mojiscope detect --format json inbox/"
)]
pub struct Arguments {
    /// Files or folders; none or `-` reads standard input
    paths: Vec<PathBuf>,
    /// How to print the verdicts
    #[arg(long, default_value = "text")]
    format: Format,
    #[command(flatten)]
    walking: WalkOptions,
    #[command(flatten)]
    reading: InputOptions,
}

#[derive(Serialize)]
struct Record<'a> {
    path: String,
    encoding: Option<&'static str>,
    bom: bool,
    confidence: f32,
    evidence: Vec<String>,
    alternatives: Vec<Alternative>,
    regions: &'a [Span],
    /// More than are listed, if there are very many.
    region_count: u64,
}

#[derive(Serialize)]
struct Alternative {
    encoding: Encoding,
    confidence: f32,
    preview: String,
}

pub fn run(arguments: Arguments, console: &mut Console) -> Result<Status> {
    let walk = Walk::new(arguments.walking);
    let origins = walk.expand(arguments.reading.origins(&arguments.paths)?);
    let reading = (&arguments.reading, &arguments.reading.policy());
    inputs::for_each(
        origins,
        reading,
        console,
        Engine::start_detection,
        |origin, detecting, console| {
            report_on(origin, detecting, arguments.format, console).map(ControlFlow::Continue)
        },
    )
}

fn report_on(
    origin: &Origin,
    detecting: Detecting,
    format: Format,
    console: &mut Console,
) -> io::Result<()> {
    let verdict = Arc::clone(&detecting.scan().verdict);
    let compression = detecting.scan().compression.map(Cause::Compressed);
    let map = detecting.run()?;
    console.progress.end();
    let shares = map.shares();
    let mut evidence: Vec<String> = compression
        .iter()
        .chain(&verdict.obstacle)
        .map(Cause::to_string)
        .collect();
    evidence.extend(
        shares
            .iter()
            .map(|share| reason(share, shares.len() > 1, &verdict)),
    );
    if verdict.obstacle.is_none()
        && let Some(label) = verdict.labels().first()
    {
        evidence.push(format!("it declares {}", label.name));
    }
    let record = record(origin.name(), &verdict, &shares, evidence, &map);
    match format {
        Format::Json => console.json(&record),
        Format::Text => console.print_all(lines(record, &shares, console.width())),
    }
}

fn record<'a>(
    path: String,
    verdict: &Verdict,
    shares: &[Share],
    evidence: Vec<String>,
    map: &'a RegionMap,
) -> Record<'a> {
    let rounded = |confidence: f32| (confidence * 1000.0).floor() / 1000.0;
    let (confidence, others) = shares.first().map_or((1.0, Vec::new()), Share::confidence);
    let sample = shares.first().map(Share::sample).unwrap_or_default();
    let alternative = |(encoding, confidence): (Encoding, f32)| Alternative {
        encoding,
        confidence: rounded(confidence),
        preview: report::preview(&sample, encoding),
    };
    let encoding = match verdict.obstacle {
        Some(Cause::Undecided(best, ..)) => Some(best.name()),
        Some(Cause::MisreadWide(_)) => Some(Encoding::UTF_8.name()),
        _ => shares.first().map(|main| main.encoding.name()),
    };
    let bom = Encoding::from_bom(verdict.head().bytes()).is_some() && verdict.obstacle.is_none();
    Record {
        path,
        encoding,
        bom,
        confidence: rounded(confidence),
        evidence,
        alternatives: others.into_iter().map(alternative).collect(),
        regions: map.spans(),
        region_count: shares.iter().map(|share| share.regions).sum(),
    }
}

fn reason(share: &Share, is_one_of_several: bool, verdict: &Verdict) -> String {
    let has_bom = Encoding::from_bom(verdict.head().bytes())
        .is_some_and(|marked| marked.name() == share.encoding.name());
    let main = match &share.basis {
        _ if matches!(verdict.policy.assumption, Assumption::Exactly(_)) => {
            "it was named with -e".into()
        }
        _ if has_bom => "it starts with that encoding's byte order mark".into(),
        Basis::Ranked(page) => {
            let best = page.best();
            let mojibake = best
                .chain
                .map(|chain| format!(" once its mojibake is undone ({chain})"));
            let text = format!(
                "{} text{}",
                best.language.name(),
                mojibake.unwrap_or_default()
            );
            match page.answer() {
                Answer::Sure => format!("it is not UTF-8, and reads as {text}"),
                Answer::Probable => format!(
                    "it is not UTF-8, and reads as {text}; that does not rule out others, so `fix` leaves it"
                ),
                Answer::No => format!(
                    "it is not UTF-8, and at best reads as {text}; that does not rule out others, so `fix` leaves it"
                ),
            }
        }
        Basis::Structure if share.encoding.is_wide() => {
            format!(
                "its bytes pair up into plausible {}-bit units",
                8 * share.encoding.unit()
            )
        }
        Basis::Structure if share.encoding.is_ebcdic() => {
            "its spaces, letters and digits lie where EBCDIC has them".into()
        }
        Basis::Structure => "it has that encoding's escapes".into(),
        Basis::Expected if share.encoding == Encoding::ASCII => {
            "every byte is below 80, so it is UTF-8 too".into()
        }
        Basis::Expected if share.malformed > 0 => {
            format!(
                "it is UTF-8 but for {}",
                count(share.malformed, "malformed sequence")
            )
        }
        Basis::Expected | Basis::Binary => format!(
            "it is valid UTF-8, with {}",
            count(share.continuations, "continuation byte")
        ),
    };
    let damage = if share.encoding.has_stray_cr() {
        ", and a CRLF conversion put a lone 0d before each 0a"
    } else {
        ""
    };
    if is_one_of_several {
        format!("{}: {main}{damage}", share.encoding)
    } else {
        main + damage
    }
}

fn lines(record: Record, shares: &[Share], width: usize) -> Vec<Line> {
    let verdict = if shares.is_empty() {
        record.encoding.unwrap_or("binary").into()
    } else {
        report::encodings(shares)
    };
    let sure = if shares.is_empty() {
        String::new()
    } else {
        format!(
            "  {} sure{}",
            percent(record.confidence),
            if record.bom { ", with a BOM" } else { "" }
        )
    };
    let mut lines = vec![
        Line::new(format!("{}: ", record.path), Tone::Strong)
            .with(verdict, Tone::Accent)
            .with(sure, Tone::Faint),
    ];
    let mut section = |label: &str, rows: Vec<Line>| {
        for (index, row) in rows.into_iter().enumerate() {
            lines.extend(card::labelled(
                &format!("  {}", if index == 0 { label } else { "" }),
                row,
                width,
            ));
        }
    };
    section(
        "evidence",
        record.evidence.iter().map(Line::plain).collect(),
    );
    for share in shares
        .iter()
        .filter(|share| matches!(share.basis, Basis::Ranked(_)))
    {
        let (own, others) = share.confidence();
        let sample = share.sample();
        let rated = [(share.encoding, own)].into_iter().chain(others);
        section(
            "readings",
            rated
                .map(|(encoding, confidence)| {
                    report::reading(encoding, confidence, &sample).clipped(width - 15)
                })
                .collect(),
        );
    }
    if record.regions.len() > 1 {
        let digits = record
            .regions
            .iter()
            .take(REGIONS_SHOWN)
            .map(|span| grouped(span.offset).len())
            .max()
            .unwrap_or(0);
        let row = |span: &Span| {
            Line::new(span.encoding.name(), Tone::Strong)
                .padded(15)
                .with(
                    format!(
                        "at {:>digits$}, {}",
                        grouped(span.offset),
                        size(span.length)
                    ),
                    Tone::Plain,
                )
        };
        let more = record.region_count.saturating_sub(REGIONS_SHOWN as u64);
        let rest = (more > 0).then(|| {
            Line::new(
                format!("and {} more; --format json lists them", grouped(more)),
                Tone::Faint,
            )
        });
        section(
            "regions",
            record
                .regions
                .iter()
                .take(REGIONS_SHOWN)
                .map(row)
                .chain(rest)
                .collect(),
        );
    }
    lines
}
