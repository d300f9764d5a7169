//! A line as an editor draws it once direction controls have had their way.

use unicode_bidi::ParagraphBidiInfo;
use unicode_segmentation::UnicodeSegmentation;

use crate::unicode::properties::mirrored;

/// The embeddings, overrides and isolates.
pub fn is_direction_control(c: char) -> bool {
    matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// `line` from left to right by UAX #9, in a left-to-right paragraph and without its controls.
pub fn as_drawn(line: &str) -> String {
    let line = line.trim_end_matches(['\r', '\n']);
    if line.is_empty() {
        return String::new();
    }
    let paragraph = ParagraphBidiInfo::new(line, Some(unicode_bidi::Level::ltr()));
    let (levels, runs) = paragraph.visual_runs(0..line.len());
    let mut drawn = String::new();
    for run in runs {
        if levels[run.start].is_rtl() {
            drawn.extend(
                line[run]
                    .graphemes(true)
                    .rev()
                    .flat_map(str::chars)
                    .map(mirrored),
            );
        } else {
            drawn += &line[run];
        }
    }
    drawn.replace(is_direction_control, "")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_known_tricks_come_out_as_their_victims_see_them() {
        assert_eq!(as_drawn("invoice\u{202e}fdp.exe\n"), "invoiceexe.pdf");
        let trojan = "/*\u{202e} } \u{2066}if (isAdmin)\u{2069} \u{2066} begin admins only */";
        assert_eq!(as_drawn(trojan), "/* begin admins only */ if (isAdmin) { ");
    }
}
