//! The first pass that a few repairs need, because they depend on all of a file and not just its head.

use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::Scan;
use crate::decode::Encoding;
use crate::diagnose::{Code, Codes, Decoded, Endings, Forms, Policy, Verdict, WholeFile};
use crate::source::Input;

/// `scan` again, now knowing what all of its source holds if the repair of `codes` depends on that.
/// A stream is spooled for this.
pub fn survey_whole_file<'a>(scan: Scan<'a>, codes: Codes) -> io::Result<Scan<'a>> {
    let verdict = &scan.verdict;
    // An ASCII head cannot tell whether the declaration at its start will have to follow a transcoding.
    let declares_legacy = || {
        verdict.head().bytes().is_ascii()
            && verdict
                .declaration()
                .is_some_and(|found| found.encoding != Some(Encoding::UTF_8))
    };
    let counts = codes.meets(Codes::of(&[Code::LineEnding, Code::Normalization]));
    if verdict.head().is_last || verdict.obstacle.is_some() || !counts && !declares_legacy() {
        return Ok(scan);
    }
    let head = Arc::clone(verdict.head());
    let policy = verdict.policy.clone();
    let threads = scan.threads;
    let compression = scan.compression;
    let store = scan.feed.into_store()?;
    let reading = Policy::reading(policy.assumption);
    let mut whole = WholeFile::default();
    Scan::open(Input::from_store(store.clone()), reading)?
        .with_threads(threads)
        .run(
            |block, verdict| {
                let decoded = Decoded::new(block, verdict);
                let telling = decoded
                    .regions
                    .iter()
                    .find(|region| !decoded.text()[region.text.clone()].is_ascii());
                let has_doubt = decoded
                    .regions
                    .iter()
                    .any(|region| region.doubt().is_some());
                let encodings = (telling.map(|region| region.encoding), has_doubt);
                (
                    Endings::of(decoded.text(), verdict, block.offset == 0),
                    Forms::of(decoded.text()),
                    encodings,
                )
            },
            |(endings, forms, (first_encoding, has_doubt))| {
                whole.endings.merge(endings);
                whole.forms.merge(forms);
                whole.first_encoding = whole.first_encoding.or(first_encoding);
                whole.has_doubt |= has_doubt;
                Ok(ControlFlow::Continue(()))
            },
        )?;
    Ok(Scan {
        compression,
        threads,
        ..Scan::of_store(
            &store,
            Arc::new(Verdict::new(head, policy).with_whole(whole)),
        )
    })
}
