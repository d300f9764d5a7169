//! What `assets/weights/generate.rs` needs of the engine: each decision that a text gives rise to. It is no public API.

use crate::decode::Encoding;
pub use crate::diagnose::decision::{Answer, Features, Question};
use crate::diagnose::encoding::{Hints, pages_in};
use crate::diagnose::mojibake::{self, Established, Subject};
use crate::format::{FieldEnds, Format};
use crate::kernel::{Depth, sweep};

/// Shows each decision on mojibake in `text`, with the places that it would change and what they would become.
pub fn decisions_on_text(text: &str, mut observe: impl FnMut(&Features, &[(&str, &str)])) {
    let subject = Subject {
        text: text.as_bytes(),
        sweep: &sweep(text.as_bytes(), Depth::Suspects),
        format: Format::Text,
        field_ends: FieldEnds::USUAL,
        is_evidence: true,
    };
    mojibake::find(&subject, &Established::default(), &mut observe);
}

/// The decision on the legacy encoding of `bytes`, with the encoding and the text that it would give.
pub fn decision_on_bytes(
    bytes: &[u8],
    declared: Option<Encoding>,
) -> Option<(Features, Encoding, String)> {
    let page = pages_in(
        bytes,
        Hints {
            given: None,
            declared,
        },
    )
    .into_iter()
    .next()?;
    let mut text = String::from_utf8_lossy_owned(page.encoding().decode(bytes));
    if let Some(undone) = page.best().chain.and_then(|chain| chain.undo(&text)) {
        text = undone.text;
    }
    Some((page.features.clone(), page.encoding(), text))
}

/// The encoding that the label of `bytes` names, if that is a legacy one.
pub fn declared(bytes: &[u8], name: &std::path::Path) -> Option<Encoding> {
    let format = Format::of_path(name)
        .unwrap_or_else(|| crate::format::sniff(&bytes[..bytes.len().min(16 << 10)]));
    let labels = format.labels(bytes, &crate::source::Block::whole(Vec::new()));
    labels
        .iter()
        .filter_map(|label| label.encoding)
        .find(|encoding| !encoding.is_unicode())
}
