//! Line endings that differ from the file's own, and the separators that only some programs honour.

use super::Suspect;
use crate::diagnose::cause::Cause;
use crate::diagnose::decoded::Decoded;
use crate::diagnose::fault::{Fault, Kinds};
use crate::diagnose::verdict::Verdict;
use crate::format::{Format, Zone};
use crate::kernel::Sweep;
use crate::text::{Ending, Endings};

pub fn find(text: &[u8], sweep: &Sweep, decoded: &Decoded, verdict: &Verdict) -> Vec<Fault> {
    let uniform = match (sweep.line_feeds, sweep.carriage_returns, sweep.crlf_pairs) {
        (0, 0, _) => return Vec::new(),
        (_, 0, _) => Some(Ending::Lf),
        (0, _, _) => Some(Ending::Cr),
        (feeds, returns, pairs) => (feeds == pairs && returns == pairs).then_some(Ending::CrLf),
    };
    if uniform == Some(Ending::Lf) && decoded.block.is_whole() {
        return Vec::new();
    }
    let is_script = verdict.structure().is_script;
    let usual = if is_script {
        Some(Ending::Lf)
    } else {
        verdict.usual_ending()
    };
    if uniform.is_some_and(|ending| usual.is_none_or(|usual| usual == ending)) {
        return Vec::new();
    }
    let usual = usual
        .or_else(|| Endings::all_in(text).commonest())
        .unwrap_or(Ending::Lf);
    // In a terminal's log, a lone CR redraws a progress bar.
    let redraws = sweep.has_nul_or_escape && memchr::memmem::find(text, b"\x1b[").is_some();
    let mut faults = Vec::new();
    let mut kinds = Kinds::default();
    for (range, found) in decoded.walk(text, verdict).endings() {
        let cause = match found {
            _ if found == usual => continue,
            Ending::Cr if redraws => continue,
            Ending::CrLf if is_script => Cause::CrLfInScript,
            _ => Cause::LineEnding { found, usual },
        };
        faults.push(kinds.fault(range, cause, Some(usual.text())));
    }
    faults
}

/// U+0085, U+2028 or U+2029. A real line break can stand for it only in prose; elsewhere it would end a string or a
/// record.
pub fn separator(suspect: &Suspect) -> Fault {
    let escape = format!("\\u{:04x}", u32::from(suspect.c));
    let replacement = match suspect.verdict.structure().format {
        Format::Json | Format::Properties => Some(escape.as_str()),
        _ if super::invisible::may_be_a_misread_byte(suspect) => None,
        Format::Text | Format::Document if suspect.zone() != Zone::Data => {
            Some(suspect.verdict.usual_ending().unwrap_or(Ending::Lf).text())
        }
        _ => None,
    };
    suspect.fault(Cause::Separator(suspect.c), replacement)
}
