//! What a conversion changes besides the text: byte order marks, labels and binary spans.

use std::ops::Range;

use super::{Bom, Conversion, Refusal, Stop};
use crate::decode::Encoding;
use crate::diagnose::{Decoded, Verdict};
use crate::edit::ChangeSet;
use crate::rewrite::patch::binary_edit;
use crate::text::without_bom;

impl Conversion {
    /// The changes to byte order marks, labels and binary spans. What they write is in the target's bytes already, and
    /// is not text to escape or normalize.
    pub(super) fn edits(&self, decoded: &Decoded, verdict: &Verdict) -> Result<ChangeSet, Stop> {
        let text = decoded.text();
        let target = self.to.encoding;
        let mut texts = self.marks(decoded);
        // Escaped text is ASCII, which is as true to any narrow label as it was.
        if self.escape.is_none() || !target.keeps_ascii() {
            texts.extend(self.labels(decoded, verdict)?);
        }
        let encode = |text: &str| target.encode(text).unwrap_or_default();
        let mut edits = Vec::new();
        for region in &decoded.regions {
            if region.is_binary() {
                let (range, bytes) = binary_edit(decoded, region, !target.keeps_ascii());
                edits.push((
                    range,
                    if target.keeps_ascii() {
                        bytes
                    } else {
                        encode(&String::from_utf8_lossy(&bytes))
                    },
                ));
            } else if region.encoding != target && self.escape.is_none() && self.unescape.is_none()
            {
                texts.extend(
                    verdict
                        .format
                        .escapes()
                        .for_raw_text(text, region.text.clone()),
                );
            }
        }
        edits.extend(
            texts
                .into_iter()
                .map(|(range, text)| (range, encode(&text))),
        );
        edits.sort_by_key(|(range, _)| (range.start, range.end));
        let mut changes = ChangeSet::default();
        for (range, bytes) in edits {
            if range.start >= changes.end() {
                changes.replace(range, &bytes);
            }
        }
        Ok(changes)
    }

    fn marks(&self, decoded: &Decoded) -> Vec<(Range<usize>, String)> {
        let starts_a_region = |mark: &Range<usize>| {
            mark.start > 0 && decoded.region_at(mark.start).text.start == mark.start
        };
        let mut marks: Vec<_> = decoded
            .wide_boms()
            .filter(starts_a_region)
            .map(|mark| (mark, String::new()))
            .collect();
        if decoded.block.offset == 0 {
            let old = 0..decoded.text().len() - without_bom(decoded.text()).len();
            let target = self.to.encoding;
            let suits = target.is_wide()
                || target == Encoding::UTF_8 && decoded.regions[0].encoding.keeps_ascii();
            let wants_one = self
                .bom
                .map_or(self.to.has_bom || !old.is_empty() && suits, |bom| {
                    bom == Bom::Add
                });
            if wants_one || !old.is_empty() {
                marks.push((old, if wants_one { "\u{feff}" } else { "" }.into()));
            }
        }
        marks
    }

    /// The labels that must change, and the one to add if the format's reader would otherwise assume UTF-8.
    fn labels(
        &self,
        decoded: &Decoded,
        verdict: &Verdict,
    ) -> Result<Vec<(Range<usize>, String)>, Stop> {
        let has_bom = self.bom.map_or(self.to.has_bom, |bom| bom == Bom::Add);
        let to = self.to.with_bom(has_bom);
        let unnameable = |at: usize| (at, Refusal::Unnameable(verdict.format, to));
        let mut edits = Vec::new();
        let labels = verdict.labels_in(decoded.text(), &decoded.block);
        for label in labels.iter().filter(|label| !label.names(to)) {
            let name = label.respelt(to).ok_or(unnameable(label.range.start))?;
            edits.push((label.range.clone(), name));
        }
        let is_assumed = [Encoding::UTF_8, Encoding::ASCII].contains(&to.encoding);
        if decoded.block.offset == 0
            && labels.is_empty()
            && !is_assumed
            && verdict.format.required_vocabulary().is_some()
        {
            let (at, label) = verdict
                .format
                .new_label(decoded.text(), to)
                .ok_or(unnameable(0))?;
            edits.push((at..at, label));
        }
        Ok(edits)
    }
}
