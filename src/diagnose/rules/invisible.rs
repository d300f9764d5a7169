//! Characters that cannot be seen, where script, emoji and typography do not call for them.

use icu_properties::props::Script;

use super::Suspect;
use crate::decode::utf8;
use crate::diagnose::cause::Cause;
use crate::diagnose::fault::Fault;
use crate::diagnose::search::Page;
use crate::format::Format;
use crate::model::{self, Family};
use crate::text::line_near;
use crate::unicode::properties::{
    block_name, is_ignorable, is_letter, is_mark, is_pictograph, is_right_to_left, script,
};
use crate::unicode::safe::is_hidden;

/// How far along its line a character's context is searched.
const NEARBY: usize = 200;
/// How many openers and closers are followed within one isolate.
const MOST_NESTED: usize = 32;

pub fn judge(suspect: &Suspect) -> Option<Fault> {
    let is_called_for = match suspect.c {
        '\u{2010}'..='\u{2027}' => true,
        '\u{200d}' if joins_emoji(suspect) => true,
        '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}' => selects_a_variant(suspect),
        c if !is_invisible(c) => true,
        '\0'..='\x1f' | '\x7f' => control_is_called_for(suspect),
        '\u{3000}' => neighbours(suspect).any(|c| {
            model::family(c) == Some(Family::Cjk)
                || matches!(c, '\u{3001}'..='\u{303f}' | '\u{ff01}'..='\u{ff60}')
        }),
        '\u{1680}' | '\u{17b4}'..='\u{180f}' | '\u{1bca0}'..='\u{1d17a}' => {
            is_among_its_own(suspect)
        }
        c if c.is_whitespace() => {
            (space_is_typography(suspect)
                || indents_a_drawing(suspect)
                || ties_words_of_prose(suspect))
                && !suspect.is_syntax()
        }
        '\u{ad}' => {
            suspect.previous().is_alphabetic()
                && suspect.next().is_alphabetic()
                && hyphenates_throughout(suspect)
        }
        '\u{200b}' | '\u{2060}' => {
            has_neighbour(suspect, b"\xe0\xe1\xea", is_written_without_spaces)
        }
        '\u{200c}' | '\u{200d}' | '\u{34f}' => sides(suspect).into_iter().any(is_shaped_by_joiners),
        '\u{202d}' | '\u{202e}' => {
            is_right_to_left(suspect.next()) || is_right_to_left(suspect.previous())
        }
        '\u{202a}'..='\u{202c}' => neighbours(suspect).any(is_right_to_left),
        '\u{2066}'..='\u{2068}' if !is_closed(suspect) => false,
        // Marks and isolates also set the direction of a line that has no letters, among lines that do.
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{2066}'..='\u{2069}' => suspect
            .before()
            .take(NEARBY)
            .chain(suspect.after().take(NEARBY))
            .any(is_right_to_left),
        '\u{e0020}'..='\u{e007f}' => spells_a_flag(suspect),
        '\u{1160}' | '\u{3164}' | '\u{ffa0}' | '\u{115f}' => sides(suspect)
            .into_iter()
            .any(|c| matches!(c, '\u{1100}'..='\u{11ff}')),
        _ => false,
    };
    if is_called_for {
        return None;
    }
    let replacement = match suspect.c {
        // A separator or an escape means something, even if not to a reader.
        '\0' | '\x0b' | '\x1b'..='\x1f' => None,
        _ if may_be_a_misread_byte(suspect) => None,
        c if c.is_whitespace() => Some(" "),
        _ => Some(""),
    };
    Some(suspect.fault(Cause::Invisible(suspect.c), replacement))
}

/// A C1 control is nearly always that, and a soft hyphen or a no-break space is if it completes a misread lead byte.
pub fn may_be_a_misread_byte(suspect: &Suspect) -> bool {
    let byte = |c: char| Page::WESTERN.origin(c).map(|(byte, _)| byte);
    let mut before = suspect
        .before()
        .take(3)
        .map_while(byte)
        .skip_while(|&byte| utf8::is_continuation(byte));
    let needs_more = |lead: u8| {
        lead < 0xe0 || !suspect.next().is_ascii() || byte(suspect.previous()) != Some(lead)
    };
    match suspect.c {
        '\u{85}' | '\u{a0}' | '\u{ad}' => before
            .next()
            .is_some_and(|lead| (0xc2..=0xf4).contains(&lead) && needs_more(lead)),
        c => matches!(c, '\u{80}'..='\u{9f}'),
    }
}

/// Controls, spaces other than the plain one, what Unicode says to show as nothing, and the specials that are no text.
fn is_invisible(c: char) -> bool {
    let is_special = matches!(c, '\u{fff9}'..='\u{fffc}' | '\u{fffe}' | '\u{ffff}');
    !matches!(c, ' ' | '\t' | '\n' | '\r')
        && (c.is_control() || c.is_whitespace() || is_ignorable(c) || is_special)
}

/// Ogham, Khmer, Mongolian, shorthand and music each have invisible signs of their own, in their own blocks.
fn is_among_its_own(suspect: &Suspect) -> bool {
    let block = |c: char| block_name(c).replace("Shorthand Format Controls", "Duployan");
    sides(suspect).map(block).contains(&block(suspect.c))
}

/// Whether an isolate ends on its own line. An open one reorders all the rest of that.
fn is_closed(suspect: &Suspect) -> bool {
    let ahead = &suspect.text[suspect.end()..suspect.text.len().min(suspect.end() + 30 * NEARBY)];
    if memchr::memchr2(0xa9, b'\n', ahead).is_none() {
        return false;
    }
    let mut depth = 1;
    let mut signs_left = MOST_NESTED;
    for signs in ahead.array_windows::<3>() {
        match signs {
            [b'\n', ..] => break,
            [0xe2, 0x81, 0xa9] if depth == 1 => return true,
            [0xe2, 0x81, 0xa9] => depth -= 1,
            [0xe2, 0x81, 0xa6..=0xa8] => depth += 1,
            _ => continue,
        }
        signs_left -= 1;
        if depth > signs_left {
            break;
        }
    }
    false
}

/// The nearest visible character on each side.
fn sides(suspect: &Suspect) -> [char; 2] {
    let visible = |c: &char| !is_hidden(*c) || c.is_control();
    [
        suspect.before().take(4).find(visible),
        suspect.after().take(4).find(visible),
    ]
    .map(|side| side.unwrap_or('\n'))
}

/// The characters on its line, the nearest before it first.
fn neighbours<'a>(suspect: &Suspect<'a>) -> impl Iterator<Item = char> + 'a {
    let before = utf8::chars_before(suspect.text, suspect.at)
        .take(NEARBY)
        .take_while(|&c| c != '\n');
    before.chain(
        utf8::chars_from(suspect.text, suspect.end())
            .take(NEARBY)
            .take_while(|&c| c != '\n'),
    )
}

/// Whether one of its [`neighbours`] passes `test`, which only those with one of these `leads` do. Most lines have no
/// such byte, and need not be decoded.
fn has_neighbour(suspect: &Suspect, leads: &[u8; 3], test: fn(char) -> bool) -> bool {
    let text = suspect.text;
    let reach = char::MAX_LEN_UTF8 * NEARBY;
    let start = suspect.at.saturating_sub(reach);
    let start = memchr::memrchr(b'\n', &text[start..suspect.at]).map_or(start, |end| start + end);
    let ahead = &text[suspect.end()..text.len().min(suspect.end() + reach)];
    let end = suspect.end() + memchr::memchr(b'\n', ahead).unwrap_or(ahead.len());
    memchr::memchr3(leads[0], leads[1], leads[2], &text[start..end]).is_some()
        && neighbours(suspect).any(test)
}

fn control_is_called_for(suspect: &Suspect) -> bool {
    let text = suspect.text;
    let at = suspect.at;
    let line = || &text[line_near(text, at, NEARBY)];
    match suspect.c {
        '\x0c' => true,
        // The end of a file, under DOS.
        '\x1a' => suspect
            .after()
            .take(NEARBY)
            .all(|c| matches!(c, '\x1a' | '\r' | '\n')),
        // Bold, reverse and underline in a chat, switched on and off again.
        '\x02' | '\x16' | '\x1f' if is_a_switch(suspect) => true,
        // A terminal's colour codes, character set switches and titles.
        '\x1b' => matches!(
            suspect.next(),
            '[' | ']' | '(' | ')' | '\\' | '=' | '>' | '7' | '8' | 'M'
        ),
        '\x07' | '\x0e' | '\x0f' => line().contains(&0x1b),
        // Bold, underlines and accents, as a typewriter strikes them over a letter.
        '\x08' => {
            let other = |c: &char| *c != '\x08';
            let struck = [
                suspect.before().take(NEARBY).find(other),
                suspect.after().take(NEARBY).find(other),
            ];
            struck[0] == struck[1] || struck.iter().flatten().any(|c| "_,'`\"^~/+".contains(*c))
        }
        // The output of `find -print0`.
        '\0' => {
            suspect.verdict.format == Format::Text
                && !suspect
                    .verdict
                    .head()
                    .bytes()
                    .iter()
                    .take(4096)
                    .any(|&byte| byte == b'\n')
                && bytecount::count(line(), 0) >= 2
        }
        // Field separators, as in Hive tables and FIX messages: the first line has them too.
        '\x01' | '\x1c'..='\x1f' => {
            let head = suspect.verdict.head().bytes();
            let byte = suspect.c as u8;
            head[line_near(head, 0, NEARBY)].contains(&byte)
                && bytecount::count(&head[..head.len().min(4096)], byte) >= 3
        }
        _ => false,
    }
}

/// Whether it is one of a pair that marks up the words between them.
fn is_a_switch(suspect: &Suspect) -> bool {
    let is_within_a_word = suspect.previous().is_lowercase() && suspect.next().is_lowercase();
    let line = &suspect.text[line_near(suspect.text, suspect.at, NEARBY)];
    !is_within_a_word && bytecount::count(line, suspect.c as u8) >= 2
}

/// In a document, a translation or a comment, a no-break space between two words does what it was made for.
fn ties_words_of_prose(suspect: &Suspect) -> bool {
    let line = suspect.text[line_near(suspect.text, suspect.at, NEARBY)].trim_ascii_start();
    let is_prose = match suspect.verdict.format {
        Format::Document | Format::Gettext | Format::Tex => true,
        Format::Html | Format::Xml => {
            suspect.before().take(NEARBY).find(|c| "<>".contains(*c)) != Some('<')
        }
        Format::Code => line.starts_with(b"//") || line.starts_with(b"* "),
        Format::Python | Format::Shell | Format::Config => line.starts_with(b"# "),
        _ => false,
    };
    is_prose
        && matches!(suspect.c, '\u{a0}' | '\u{202f}')
        && !suspect.previous().is_whitespace()
        && !suspect.next().is_whitespace()
}

/// As in the output of `tree`.
fn indents_a_drawing(suspect: &Suspect) -> bool {
    matches!(
        suspect
            .before()
            .take(NEARBY)
            .find(|&c| c == '\n' || !c.is_whitespace()),
        Some('\u{2500}'..='\u{257f}')
    )
}

/// No-break and thin spaces belong beside French punctuation, in numbers and units, and after short words.
fn space_is_typography(suspect: &Suspect) -> bool {
    let previous = suspect.previous();
    let next = suspect.next();
    let leans_left = matches!(
        next,
        ':' | ';'
            | '!'
            | '?'
            | '»'
            | '›'
            | '%'
            | '‰'
            | '€'
            | '–'
            | '—'
            | '…'
            | '°'
            | '/'
            | '”'
    );
    if previous.is_whitespace() || next.is_whitespace() {
        return leans_left
            && !suspect
                .before()
                .take(NEARBY)
                .take_while(|&c| c != '\n')
                .all(char::is_whitespace)
            || previous == '«';
    }
    let leans_right = matches!(
        previous,
        '«' | '‹' | '§' | '№' | '©' | '–' | '—' | '.' | ':' | '°' | '%' | '“' | '\'' | '’'
    );
    let is_punctuation = || !next.is_ascii() && !next.is_alphanumeric() && !is_hidden(next);
    leans_left
        || leans_right
        || previous.is_numeric()
        || next.is_numeric()
        || is_punctuation()
        || is_by_a_placeholder(suspect)
        || follows_a_short_word(suspect)
        || [previous, next].map(script).contains(&Script::Mongolian)
}

/// A placeholder stands for the number that a unit follows.
fn is_by_a_placeholder(suspect: &Suspect) -> bool {
    let mut word = suspect.before().take(32).take_while(char::is_ascii_graphic);
    suspect.previous() == '}' || matches!(suspect.next(), '{' | '%') || word.any(|c| c == '%')
}

fn follows_a_short_word(suspect: &Suspect) -> bool {
    let is_of_a_word = |c: &char| !c.is_whitespace() && !"(\"'>,;".contains(*c);
    let length = suspect.before().take(3).take_while(is_of_a_word).count();
    (1..=2).contains(&length)
        && suspect.previous().is_alphabetic()
        && neighbours(suspect).any(|c| !c.is_ascii())
}

/// One soft hyphen is a paste accident; a text that is hyphenated has them all over.
fn hyphenates_throughout(suspect: &Suspect) -> bool {
    let nearby = &suspect.text
        [suspect.at.saturating_sub(5 * NEARBY)..suspect.text.len().min(suspect.at + 5 * NEARBY)];
    memchr::memmem::find_iter(nearby, "\u{ad}").nth(2).is_some()
}

fn is_written_without_spaces(c: char) -> bool {
    use Script as S;
    // Thai comes first of them in Unicode.
    c >= '\u{e00}'
        && [
            S::Thai,
            S::Lao,
            S::Khmer,
            S::Myanmar,
            S::Tibetan,
            S::Javanese,
            S::Balinese,
            S::TaiTham,
            S::TaiViet,
            S::NewTaiLue,
        ]
        .contains(&script(c))
}

/// Cursive and Brahmic scripts, where a joiner chooses a letter's form.
fn is_shaped_by_joiners(c: char) -> bool {
    let family = model::family(c);
    !c.is_ascii()
        && (is_letter(c) || is_mark(c))
        && !matches!(
            family,
            Some(Family::Latin | Family::Cyrillic | Family::Greek | Family::Cjk)
        )
}

fn joins_emoji(suspect: &Suspect) -> bool {
    let is_modifier = |c: &char| matches!(c, '\u{fe0f}' | '\u{1f3fb}'..='\u{1f3ff}');
    suspect
        .before()
        .take(3)
        .find(|c| !is_modifier(c))
        .is_some_and(is_pictograph)
        && is_pictograph(suspect.next())
}

fn selects_a_variant(suspect: &Suspect) -> bool {
    let previous = suspect.previous();
    if previous.is_ascii() {
        suspect.next() == '\u{20e3}' || suspect.c == '\u{fe0f}' && "#*".contains(previous)
    } else {
        !is_hidden(previous)
    }
}

/// The flags of England, Scotland and Wales: a black flag, a few tag letters, and the cancel tag.
fn spells_a_flag(suspect: &Suspect) -> bool {
    let is_letter = |c: &char| matches!(c, '\u{e0030}'..='\u{e0039}' | '\u{e0061}'..='\u{e007a}');
    let ends = suspect.c == '\u{e007f}'
        || suspect.after().take(7).find(|c| !is_letter(c)) == Some('\u{e007f}');
    ends && suspect.before().take(8).find(|c| !is_letter(c)) == Some('🏴')
}
