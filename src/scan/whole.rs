//! The first pass that a few repairs need, because they depend on all of a file and not just its head.

use std::io;
use std::ops::ControlFlow;
use std::sync::Arc;

use super::Scan;
use crate::decode::Encoding;
use crate::diagnose::{Code, Codes, Decoded, Endings, Forms, Profile, Settings, WholeFile};
use crate::source::Input;

/// `scan` again, now knowing what all of its source holds if the repair of `codes` depends on that.
/// A stream is spooled for this.
pub fn survey_whole_file<'a>(scan: Scan<'a>, codes: Codes) -> io::Result<Scan<'a>> {
    let profile = &scan.profile;
    // An ASCII head cannot tell whether the declaration at its start will have to follow a transcoding.
    let declares_legacy = || {
        profile.head().bytes().is_ascii()
            && profile
                .declaration()
                .is_some_and(|found| found.encoding != Some(Encoding::UTF_8))
    };
    let counts = codes.meets(Codes::of(&[Code::LineEnding, Code::Normalization]));
    if profile.head().is_last || profile.obstacle.is_some() || !counts && !declares_legacy() {
        return Ok(scan);
    }
    let head = Arc::clone(profile.head());
    let settings = profile.settings.clone();
    let threads = scan.threads;
    let compression = scan.compression;
    let store = scan.feed.into_store()?;
    let reading = Settings::reading(settings.assumption);
    let mut whole = WholeFile::default();
    Scan::open(Input::from_store(store.clone()), reading)?
        .with_threads(threads)
        .run(
            |block, profile| {
                let decoded = Decoded::new(block, profile);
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
                    Endings::of(decoded.text(), profile, block.offset == 0),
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
            Arc::new(Profile::new(head, settings).with_whole(whole)),
        )
    })
}
