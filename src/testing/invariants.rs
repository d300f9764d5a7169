//! What must hold for any bytes at all. The seeded tests and the fuzz targets both call these.

use std::ops::ControlFlow;
use std::sync::Arc;

use crate::decode::{Encoding, sequences};
use crate::diagnose::{Assumption, Code, Codes, Policy};
use crate::kernel::{Depth, sweep};
use crate::layout::{card, excerpt};
use crate::rewrite::{Invalid, Mode, Plan, repair};
use crate::scan::{Checked, Collector, Detail, Finding, Scan};
use crate::source::Input;

/// Sequences tile the input in every encoding, the vector pass agrees with them, and all that is shown is inert.
pub fn decoding(bytes: &[u8]) {
    let encoding = Encoding::all()
        .nth(usize::from(bytes.first().map_or(0, |first| first % 64)))
        .unwrap_or(Encoding::UTF_8);
    for encoding in [Encoding::UTF_8, encoding] {
        let mut end = 0;
        for sequence in sequences(bytes, encoding) {
            assert_eq!(
                (sequence.offset, sequence.bytes()),
                (end, &bytes[end as usize..sequence.end() as usize])
            );
            assert_eq!(
                encoding.start_of(bytes, sequence.end() as usize - 1) as u64,
                end
            );
            end = sequence.end();
            card::headline(&sequence, 80)
                .iter()
                .chain(&card::diagram(&sequence, 40))
                .for_each(|line| assert_inert(&line.to_string()));
        }
        assert_eq!(end, bytes.len() as u64);
    }
    let malformed =
        sequences(bytes, Encoding::UTF_8).filter(|sequence| sequence.malformation().is_some());
    assert!(
        sweep(bytes, Depth::Suspects)
            .malformed
            .iter()
            .eq(malformed.map(|sequence| sequence.offset as usize))
    );
    assert_inert(&excerpt::text(bytes).to_string());
}

pub fn assert_inert(shown: &str) {
    let acts = |c: char| {
        c.is_control()
            || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{2028}' | '\u{2029}')
    };
    assert!(!shown.contains(acts), "{shown:?}");
}

pub fn findings(scan: Scan, detail: Detail) -> Vec<Finding> {
    let verdict = Arc::clone(&scan.verdict);
    let mut collector = Collector::new(detail);
    let mut all = Vec::new();
    let mut keep = |finding| {
        all.push(finding);
        Ok(())
    };
    scan.run(Checked::new, |checked| {
        collector
            .push(&checked, &verdict, &mut keep)
            .map(ControlFlow::Continue)
    })
    .unwrap();
    collector.finish(&mut keep).unwrap();
    all
}

pub fn scan_of(bytes: &[u8], policy: Policy) -> Scan<'static> {
    Scan::open(Input::from_bytes(bytes), policy).unwrap()
}

pub fn fixed(bytes: &[u8], plan: &Plan) -> (Vec<u8>, u64) {
    let mut out = Vec::new();
    let outcome = repair(
        scan_of(bytes, Policy::default()),
        plan,
        Mode::Write(&mut out),
    )
    .unwrap();
    (out, outcome.remaining_errors())
}

/// Findings lie in the input; `fix` changes only what a repair was reported for; and once it leaves no error, a
/// second run changes nothing.
pub fn repairing(bytes: &[u8]) {
    let found = findings(
        scan_of(bytes, Policy::default()),
        Detail::Examples([u64::MAX; _]),
    );
    for finding in &found {
        assert!(
            finding.offset + finding.length <= bytes.len() as u64,
            "{finding:?}"
        );
        let excerpt = finding.excerpt.as_ref().unwrap();
        assert_inert(
            &excerpt::marked(&excerpt.text, &excerpt.marked, Default::default(), 40)
                .0
                .to_string(),
        );
    }
    let (once, remaining) = fixed(bytes, &Plan::default());
    // A true declaration follows its file into UTF-8 without being a finding.
    let may_declare = scan_of(bytes, Policy::default())
        .verdict
        .declaration()
        .is_some();
    let repairs = found.iter().filter(|finding| {
        finding.repair.is_some() && Codes::REPAIRED_BY_DEFAULT.has(finding.code())
    });
    let mut kept_from = 0;
    let mut rest = &once[..];
    for span in repairs
        .map(|finding| finding.offset as usize..(finding.offset + finding.length) as usize)
        .chain(std::iter::once(bytes.len()..bytes.len()))
        .filter(|_| !may_declare)
    {
        let kept = bytes.get(kept_from..span.start).unwrap_or_default();
        let at = memchr::memmem::find(rest, kept)
            .unwrap_or_else(|| panic!("{kept:x?} was changed in {bytes:x?}"));
        kept_from = kept_from.max(span.end);
        rest = &rest[at + kept.len()..];
    }
    if remaining == 0 {
        assert!(str::from_utf8(&once).is_ok(), "{bytes:x?}");
        assert_eq!(fixed(&once, &Plan::default()).0, once, "{bytes:x?}");
    }

    let everything = Plan {
        codes: Codes::ALL,
        invalid: Invalid::Replace,
        ..Plan::default()
    };
    let (all_repaired, remaining) = fixed(bytes, &everything);
    assert!(
        str::from_utf8(&all_repaired).is_ok() || remaining > 0,
        "{bytes:x?}"
    );
    let mut sound = Vec::new();
    let mut damaged = Vec::new();
    repair(
        scan_of(bytes, Policy::default()),
        &Plan::default(),
        Mode::Sort(&mut sound, &mut damaged),
    )
    .unwrap();
    assert_eq!(sound.len() + damaged.len(), once.len());
    repair(
        scan_of(bytes, Policy::default()),
        &everything,
        Mode::Preview(&mut |_| Ok(())),
    )
    .unwrap();

    let listing = Policy {
        assumption: Assumption::Exactly(Encoding::UTF_8),
        codes: Code::Malformed.into(),
        undo: Vec::new(),
    };
    let malformed =
        sequences(bytes, Encoding::UTF_8).filter(|sequence| sequence.malformation().is_some());
    assert!(
        findings(scan_of(bytes, listing), Detail::All)
            .iter()
            .map(|finding| finding.offset)
            .eq(malformed.map(|sequence| sequence.offset))
    );
}

/// No argument makes a parser panic.
pub fn parsing(text: &str) {
    let _ = <crate::cli::Arguments as clap::Parser>::try_parse_from(
        ["mojiscope"].into_iter().chain(text.split('\n')),
    );
    let _ = (
        text.parse::<Assumption>(),
        text.parse::<crate::scan::Target>(),
        text.parse::<crate::scan::search::Query>(),
    );
    let _ = (
        text.parse::<crate::diagnose::mojibake::Chain>(),
        crate::unicode::names::character(text),
    );
    crate::unicode::escape::Syntax::ALL
        .iter()
        .for_each(|syntax| drop(syntax.read_all(text.as_bytes())));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{awkward_bytes, seeded};

    #[test]
    fn decoding_holds_on_awkward_bytes() {
        seeded(300, |random| decoding(&awkward_bytes(random, 40)));
    }

    #[test]
    fn repairing_holds_on_awkward_bytes() {
        seeded(1500, |random| repairing(&awkward_bytes(random, 24)));
    }

    #[test]
    fn repairing_holds_on_spliced_cases() {
        let folder =
            std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap();
        let mut cases: Vec<Vec<u8>> = folder
            .map(|entry| entry.unwrap().path())
            .filter(|path| path.extension().is_some_and(|end| end == "in"))
            .map(|path| std::fs::read(path).unwrap())
            .collect();
        cases.sort();
        seeded(1000, |random| {
            let mut part = || {
                let case = &cases[random.usize(..cases.len())];
                &case[random.usize(..case.len()) * random.usize(..2)..]
            };
            repairing(&[part(), part()].concat());
        });
    }

    #[test]
    fn parsing_holds_on_awkward_arguments() {
        let words = [
            "\n", "find", "--at", "--undo", "U+", "\\N{", "\\p{", "\\u{", "&#x", "}", ";", "hex:",
            "0x", "-", ":", "%", "1", "d8", "é", "utf-8", "+", ",",
        ];
        seeded(400, |random| {
            parsing(
                &(0..random.usize(..6))
                    .map(|_| words[random.usize(..words.len())])
                    .collect::<String>(),
            )
        });
    }
}
