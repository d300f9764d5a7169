//! A character that a text mentions and does not use: it is quoted by itself, named, or listed in a table of them.

use foldhash::HashMap;

use super::Suspect;
use crate::diagnose::cause::{Cause, Loss};
use crate::format::Format;
use crate::text::line_near;

const NEARBY: usize = 160;
/// A character that has been a fault this often in a block is no mere mention.
const MOST_LOOKED_AT: usize = 32;

/// How often each character has been a fault in one block.
#[derive(Default)]
pub struct Mentions {
    faults: HashMap<char, usize>,
    /// The last one that was past looking at. It is the likeliest to come next.
    plentiful: Option<char>,
}

impl Mentions {
    /// Whether `suspect`, which a rule objects to for `cause`, is only mentioned. If not, it counts as a fault.
    #[inline]
    pub fn spares(&mut self, suspect: &Suspect, cause: &Cause) -> bool {
        if self.plentiful == Some(suspect.c) {
            return false;
        }
        let count = self.faults.entry(suspect.c).or_insert(0);
        if *count >= MOST_LOOKED_AT {
            self.plentiful = Some(suspect.c);
            return false;
        }
        let is_spared = is_about_one_character(cause) && is_mentioned(suspect);
        *count += usize::from(!is_spared);
        is_spared
    }
}

fn is_about_one_character(cause: &Cause) -> bool {
    matches!(
        cause,
        Cause::Invisible(_)
            | Cause::Separator(_)
            | Cause::Lost(Loss::Replacement)
            | Cause::Bom { at_start: false }
            | Cause::PresentationForm(_)
            | Cause::Normalization { .. }
    )
}

fn is_mentioned(suspect: &Suspect) -> bool {
    is_quoted_alone(suspect)
        || is_named(suspect)
        || is_listed(suspect)
        || is_in_a_code_page(suspect)
}

/// As in `'�'`. In data, that is a field with nothing else left in it.
fn is_quoted_alone(suspect: &Suspect) -> bool {
    let structure = suspect.verdict.structure();
    let is_data = structure.is_table()
        || suspect.c == '\u{fffd}'
            && matches!(
                structure.format,
                Format::Json | Format::Sql | Format::Gettext
            );
    let is_enclosed = matches!(
        (suspect.previous(), suspect.next()),
        ('\'', '\'') | ('"', '"') | ('`', '`') | ('(', ')') | ('“', '”') | ('‘', '’')
    );
    is_enclosed && !is_data
}

/// Its line has its code point. U+FFFD also goes by a name, and by what writes it.
fn is_named(suspect: &Suspect) -> bool {
    let reach = if suspect.c == '\u{fffd}' && !suspect.verdict.structure().has_state() {
        6 * NEARBY
    } else {
        0
    };
    let line = line_near(suspect.text, suspect.at, NEARBY);
    let nearby =
        &suspect.text[line.start.saturating_sub(reach)..suspect.text.len().min(line.end + reach)];
    let nearby = nearby.to_ascii_lowercase();
    let has = |word: &str| memchr::memmem::find(&nearby, word.as_bytes()).is_some();
    let code = format!("{:04x}", u32::from(suspect.c));
    let is_in_notation = ["u+", "0x", "<u", "\\u", "\\u{", "&#x"]
        .iter()
        .any(|prefix| has(&format!("{prefix}{code}")));
    let is_in_a_chart =
        suspect.previous() == '\t' && has(&format!("\t{:02x}\t", u32::from(suspect.c)));
    is_in_notation
        || is_in_a_chart
        || reach > 0
            && [
                "fffd",
                "replacement char",
                "replacement_char",
                "lossy",
                "invalid utf",
            ]
            .into_iter()
            .any(has)
}

/// It stands by itself or in a run of others, among characters that follow each other in Unicode.
fn is_listed(suspect: &Suspect) -> bool {
    const AROUND: usize = 24;
    let is_odd = |c: &char| !matches!(c, ' '..='~' | '\t' | '\r' | '\n');
    let mut codes: Vec<u32> = suspect
        .before()
        .take(4 * NEARBY)
        .filter(is_odd)
        .take(AROUND)
        .map(u32::from)
        .collect();
    codes.reverse();
    codes.push(suspect.c.into());
    codes.extend(
        suspect
            .after()
            .take(4 * NEARBY)
            .filter(is_odd)
            .take(AROUND)
            .map(u32::from),
    );
    codes.dedup();
    let in_order = codes
        .array_windows()
        .filter(|[a, b]| b.wrapping_sub(*a) == 1)
        .count();
    in_order >= 2 && 4 * in_order >= codes.len()
}

/// A whole code page in a string has the alphabet in it.
fn is_in_a_code_page(suspect: &Suspect) -> bool {
    let line = &suspect.text[line_near(suspect.text, suspect.at, 5 * NEARBY)];
    let has = |part: &str| memchr::memmem::find(line, part.as_bytes()).is_some();
    has("ABCDEFGHI") && has("abcdefghi") && has("0123456789")
}
