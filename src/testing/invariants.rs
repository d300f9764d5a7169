//! What must hold for any bytes at all. The seeded tests and the fuzz targets both call these.

use std::ops::ControlFlow;

use crate::decode::{Encoding, sequences};
use crate::diagnose::{Assumption, Code, Codes, Policy, Severity};
use crate::engine::Engine;
use crate::kernel::{Depth, sweep};
use crate::layout::{card, excerpt, explanation};
use crate::rewrite::{Invalid, Mode, Plan};
use crate::scan::{Collector, Detail, Finding};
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

pub fn engine_of(bytes: &[u8], policy: Policy) -> Engine<'static> {
    Engine::new(Input::from_bytes(bytes), policy)
}

pub fn findings(engine: Engine, detail: Detail) -> Vec<Finding> {
    let mut all = Vec::new();
    let keep = |finding| {
        all.push(finding);
        Ok(ControlFlow::Continue(()))
    };
    engine
        .start_check()
        .unwrap()
        .run(&mut Collector::new(detail), &mut Default::default(), keep)
        .unwrap();
    all
}

pub fn fixed(bytes: &[u8], plan: &Plan) -> (Vec<u8>, u64) {
    let mut out = Vec::new();
    let outcome = engine_of(bytes, Policy::default())
        .fix(plan, &mut out)
        .unwrap();
    (out, outcome.remaining_errors())
}

/// Findings lie in the input; `fix` changes nothing unless a repair was reported; its status is that of a check of its
/// output; and a second run changes nothing.
pub fn repairing(bytes: &[u8]) {
    let found = findings(
        engine_of(bytes, Policy::default()),
        Detail::Examples([u64::MAX; _]),
    );
    for finding in &found {
        assert!(
            finding.offset + finding.length <= bytes.len() as u64,
            "{finding:?}"
        );
        if let Some(excerpt) = &finding.excerpt {
            let (line, _) = excerpt::marked(&excerpt.text, &excerpt.marked, Default::default(), 40);
            assert_inert(&line.to_string());
        }
    }

    let everything = Plan {
        codes: Codes::ALL,
        ..Plan::default()
    }
    .invalid(Invalid::Replace);
    for plan in [Plan::default(), everything] {
        let (once, remaining) = fixed(bytes, &plan);
        let left = findings(engine_of(&once, Policy::default()), Detail::ALL);
        let has_error = left
            .iter()
            .any(|finding| finding.severity() == Severity::Error);
        assert!(remaining > 0 || !has_error, "{bytes:x?} leaves {left:?}");
        assert!(fixed(&once, &plan).0 == once, "{}", bytes.escape_ascii());
        if plan.invalid == Invalid::Replace {
            assert!(str::from_utf8(&once).is_ok(), "{bytes:x?}");
        } else if !found
            .iter()
            .any(|finding| finding.repair.is_some() && plan.codes.has(finding.code()))
        {
            assert_eq!(once, bytes);
        }
        previewing(bytes, &plan, &once);
    }

    let listing = Policy::default()
        .encoding(Encoding::UTF_8)
        .only(&[Code::Malformed]);
    let listed = findings(engine_of(bytes, listing), Detail::ALL);
    let malformed =
        sequences(bytes, Encoding::UTF_8).filter(|sequence| sequence.malformation().is_some());
    assert!(
        listed
            .iter()
            .map(|finding| finding.offset)
            .eq(malformed.map(|sequence| sequence.offset))
    );
}

/// The preview shows all that changes, and the rejects hold all that is not in the output.
fn previewing(bytes: &[u8], plan: &Plan, output: &[u8]) {
    let job = || engine_of(bytes, Policy::default()).start_fix(plan).unwrap();
    if job().scan.verdict.obstacle.is_some() {
        return;
    }
    let mut growth = 0;
    let mut add = |line: crate::rewrite::ChangedLine| {
        growth += line.after.len() as isize - line.before.len() as isize;
        Ok(())
    };
    job().run(Mode::Preview(&mut add)).unwrap();
    assert_eq!(
        bytes.len() as isize + growth,
        output.len() as isize,
        "{bytes:x?}"
    );

    let mut sound = Vec::new();
    let mut damaged = Vec::new();
    job().run(Mode::Sort(&mut sound, &mut damaged)).unwrap();
    let header = (sound.len() + damaged.len())
        .checked_sub(output.len())
        .unwrap();
    assert!(
        memchr::memmem::find(&sound, &damaged[..header]).is_some(),
        "{bytes:x?}"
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
        text.parse::<crate::diagnose::search::Chain>(),
        crate::unicode::names::character(text),
    );
    crate::unicode::escape::Syntax::ALL
        .iter()
        .for_each(|syntax| drop(syntax.read_all(text.as_bytes())));
}

/// Any string is explained, all that is said of it is inert, and any two halves of it can be compared.
pub fn explaining(pasted: &[u8]) {
    let found = crate::explain(pasted).unwrap();
    let ladder = explanation::ladder(&found, 40)
        .into_iter()
        .map(|(line, _)| line);
    for line in ladder.chain(explanation::remarks(&found, 40)) {
        assert_inert(&line.to_string());
    }
    for snippet in found.snippets() {
        assert_inert(&snippet.line);
    }
    if let Some(error) = &found.error {
        let scan = engine_of(pasted, Policy::default())
            .start_judging()
            .unwrap();
        let located = crate::scan::locate(scan, error).unwrap();
        assert!(located.is_none_or(|located| located.offset < pasted.len() as u64));
    }
    let (text, got) = pasted.split_at(pasted.len() / 2);
    crate::explain::Route::between(
        &String::from_utf8_lossy(text),
        &String::from_utf8_lossy(got),
    );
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
        let cases = crate::testing::cases();
        seeded(1000, |random| {
            let mut part = || {
                let case = &cases[random.usize(..cases.len())];
                &case[random.usize(..case.len()) * random.usize(..2)..]
            };
            let mut bytes = [part(), part()].concat();
            let at = random.usize(..bytes.len());
            match random.u8(..4) {
                0 => bytes[at] = random.u8(..),
                1 => drop(bytes.remove(at)),
                _ => {}
            }
            repairing(&bytes);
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
