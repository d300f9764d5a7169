//! A letter of another script inside a word, the forms that PDFs have for letters, and typography used as syntax.

use icu_properties::props::Script;

use super::Suspect;
use crate::decode::utf8;
use crate::diagnose::cause::Cause;
use crate::diagnose::fault::Fault;
use crate::format::{Format, Zone};
use crate::model;
use crate::text::line_near;
use crate::unicode::lookalike::twin;
use crate::unicode::normalize::Form;
use crate::unicode::properties::script;

const LONGEST_WORD: usize = 40;
const NEARBY: usize = 400;

#[inline]
pub fn judge(suspect: &Suspect) -> Option<Fault> {
    match suspect.c {
        '\u{380}'..='\u{47f}' => mixed_word(suspect),
        '“' | '”' | '‘' | '’' => quote(suspect),
        '–' | '—' => dash(suspect),
        'ﬀ'..='ﬆ' | '\u{2f00}'..='\u{2fd5}' => presentation_form(suspect),
        '\u{ff01}'..='\u{ff5e}'
            if !suspect.c.is_alphanumeric()
                && is_in_strict_syntax(suspect)
                && suspect.next().is_ascii() =>
        {
            Some(suspect.fault(Cause::Typography(suspect.c), Some(&plain_form(suspect.c))))
        }
        _ => None,
    }
}

fn plain_form(c: char) -> String {
    Form::Nfkc.apply(&c.to_string()).into()
}

/// A ligature or a radical within a word. By itself, or in a program's tests, it is there on purpose.
fn presentation_form(suspect: &Suspect) -> Option<Fault> {
    let plain = plain_form(suspect.c);
    let family = model::family(plain.chars().next()?);
    let is_kin = |c: char| model::family(c) == family && Form::Nfkc.change(c).is_none();
    let is_code = matches!(suspect.verdict.format, Format::Code | Format::Python);
    (!is_code && (is_kin(suspect.previous()) || is_kin(suspect.next())))
        .then(|| suspect.fault(Cause::PresentationForm(suspect.c), Some(&plain)))
}

/// A word in two scripts, in which every letter of one has a twin in the other.
fn mixed_word(suspect: &Suspect) -> Option<Fault> {
    let mut word = Vec::with_capacity(2 * LONGEST_WORD + 1);
    for c in suspect
        .before()
        .take(LONGEST_WORD)
        .take_while(|&c| is_letter(c))
    {
        // One finding serves the word, and only its first suspect makes it.
        if is_foreign(c) && word.last().is_some_and(char::is_ascii) {
            return None;
        }
        word.push(c);
    }
    word.reverse();
    let mut start = suspect.at - word.iter().map(|c| c.len_utf8()).sum::<usize>();
    // The letters of `\n`, `%s` and roff's `\fB` are not part of the word after them.
    if matches!(
        suspect.text[..start],
        [.., b'\\' | b'%' | b'$' | b'&' | b'0'..=b'9']
    ) {
        let escape = word.iter().take_while(|c| c.is_ascii()).count();
        word.drain(..escape);
        start += escape;
    }
    word.push(suspect.c);
    word.extend(
        suspect
            .after()
            .take(LONGEST_WORD)
            .take_while(|&c| is_letter(c)),
    );
    if first_suspect(&word).is_none_or(|index| {
        start + word[..index].iter().map(|c| c.len_utf8()).sum::<usize>() != suspect.at
    }) {
        return None;
    }
    let other = script(suspect.c);
    let count = |wanted: Script| word.iter().filter(|&&c| script(c) == wanted).count();
    let passes_for = |target: Script| word.iter().all(|&c| in_script(c, target).is_some());
    let latin = count(Script::Latin);
    let foreign = count(other);
    // A Latin name with an ending, as in `LaTeXа` and `PCом`, is how these languages write.
    let name = word.iter().take_while(|c| c.is_ascii()).count();
    let has_an_ending = name == latin && name > 1 && word[name..].iter().all(|c| c.is_lowercase());
    let is_among_its_own = || {
        suspect
            .before()
            .take(LONGEST_WORD)
            .chain(suspect.after().take(LONGEST_WORD))
            .filter(|&c| script(c) == other)
            .count()
            > foreign + 2
    };
    let (target, is_sure) = match (passes_for(Script::Latin), passes_for(other)) {
        _ if has_an_ending
            && (latin >= foreign || word[..2].iter().all(char::is_ascii_uppercase))
            && is_among_its_own() =>
        {
            return None;
        }
        _ if latin == 0 || foreign == 0 || word.len() < 3 => return None,
        (true, false) if latin >= foreign => (Script::Latin, true),
        (false, true) if foreign > latin && !word[..2].iter().all(char::is_ascii_uppercase) => {
            (other, true)
        }
        (true, true) if latin > foreign => (Script::Latin, latin > 2 * foreign),
        (true, true) => (other, foreign > 2 * latin),
        _ => return None,
    };
    let is_odd = |c: &char| script(*c) != target;
    let first = word.iter().position(is_odd)?;
    let last = word.iter().rposition(is_odd)?;
    let offset = |index: usize| start + word[..index].iter().map(|c| c.len_utf8()).sum::<usize>();
    let cause = Cause::ForeignLetter {
        found: word[first],
        twin: twin(word[first], target)?,
    };
    let replacement: Option<String> = is_sure.then(|| {
        let odd_part = word[first..=last].iter();
        odd_part.filter_map(|&c| in_script(c, target)).collect()
    });
    Some(suspect.fault_over(
        offset(first)..offset(last + 1),
        cause,
        replacement.as_deref(),
    ))
}

/// `c` if it is of that script, or else its twin there.
fn in_script(c: char, target: Script) -> Option<char> {
    if script(c) == target {
        Some(c)
    } else {
        twin(c, target)
    }
}

/// The basic Greek and Cyrillic letters need no table.
fn is_letter(c: char) -> bool {
    matches!(c, 'α'..='ω' | 'Ѐ'..='ѿ') || c.is_alphabetic()
}

fn is_foreign(c: char) -> bool {
    matches!(c, '\u{380}'..='\u{47f}')
}

/// The first letter of `word` that the kernel marks: a Greek or Cyrillic one beside an ASCII one.
fn first_suspect(word: &[char]) -> Option<usize> {
    let ascii_at = |index: usize| word.get(index).is_some_and(char::is_ascii);
    (0..word.len()).find(|&index| {
        is_foreign(word[index]) && (ascii_at(index.wrapping_sub(1)) || ascii_at(index + 1))
    })
}

fn quote(suspect: &Suspect) -> Option<Fault> {
    // An apostrophe, or a quote that closes.
    if suspect.text[..suspect.at]
        .last()
        .is_some_and(|&byte| !b" \t\n=({[,:".contains(&byte))
    {
        return None;
    }
    let before = suspect.text[suspect.at.saturating_sub(NEARBY)..suspect.at].trim_ascii_end();
    let follows_an_operator = match before {
        [.., name, b'='] if name.is_ascii_alphanumeric() => true,
        [.., name, b'('] if name.is_ascii_alphanumeric() && suspect.previous() == '(' => true,
        [.., b' ', b'='] => {
            let line = &suspect.text[line_near(suspect.text, suspect.at, NEARBY).start..suspect.at];
            line.trim_ascii().split(|&byte| byte == b' ').count() <= 3
        }
        _ => false,
    };
    let is_syntax =
        follows_an_operator && suspect.zone() != Zone::Data || is_in_strict_syntax(suspect);
    if !is_syntax {
        return None;
    }
    let is_double = !matches!(suspect.c, '‘' | '’');
    let closes = |c: char| {
        if is_double {
            matches!(c, '“' | '”' | '"')
        } else {
            matches!(c, '‘' | '’' | '\'')
        }
    };
    let inside: String = suspect
        .after()
        .take(NEARBY)
        .take_while(|&c| !closes(c) && c != '\n')
        .collect();
    let closer =
        utf8::char_at(suspect.text, suspect.end() + inside.len()).filter(|&c| closes(c))?;
    // A message goes on after what it quotes; a literal is followed by syntax.
    let after = utf8::char_at(
        suspect.text,
        suspect.end() + inside.len() + closer.len_utf8(),
    );
    let goes_on = |c: char| !c.is_ascii() || c.is_alphanumeric();
    let rest = utf8::chars_from(
        suspect.text,
        suspect.end() + inside.len() + closer.len_utf8(),
    );
    let next_word = rest
        .take(LONGEST_WORD)
        .take_while(|&c| c != '\n')
        .skip_while(|&c| c == ' ')
        .take_while(|&c| c != ' ')
        .collect::<String>();
    let is_message = after.is_some_and(goes_on)
        || next_word.starts_with(char::is_alphabetic)
            && !next_word.contains('=')
            && suspect.previous() == '=';
    if is_message && !is_in_strict_syntax(suspect) {
        return None;
    }
    let straight = if is_double { '"' } else { '\'' };
    let range = suspect.at..suspect.end() + inside.len() + closer.len_utf8();
    let replacement = format!("{straight}{inside}{straight}");
    Some(suspect.fault_over(range, Cause::Typography(suspect.c), Some(&replacement)))
}

/// Whether the suspect is where JSON or a script has its syntax. Other source code has too much prose outside its
/// strings, in markup and in block comments.
fn is_in_strict_syntax(suspect: &Suspect) -> bool {
    let structure = suspect.verdict.structure();
    let is_strict = structure.is_script || matches!(structure.format, Format::Json | Format::Shell);
    is_strict && suspect.is_syntax()
}

/// A dash that starts a word in a script. It may have been one hyphen or two, so there is no repair.
fn dash(suspect: &Suspect) -> Option<Fault> {
    let is_option =
        suspect.text[..suspect.at].ends_with(b" ") && suspect.next().is_ascii_alphabetic();
    // Outside a script, only a line that is nothing but a command: prose would go on, or close the dash.
    let is_bare_command = || {
        let line = &suspect.text[line_near(suspect.text, suspect.at, NEARBY)];
        let words: Vec<&[u8]> = line.trim_ascii().split(|&byte| byte == b' ').collect();
        let is_plain = |word: &&[u8]| {
            word.strip_prefix(&suspect.text[suspect.at..suspect.end()])
                .unwrap_or(word)
                .is_ascii()
        };
        (2..=6).contains(&words.len())
            && words[0].iter().all(u8::is_ascii_lowercase)
            && !words[1].is_ascii()
            && words.iter().all(is_plain)
            && !line.ends_with(b".")
    };
    (is_option
        && (is_in_strict_syntax(suspect) || is_bare_command() && suspect.zone() != Zone::Data))
        .then(|| suspect.fault(Cause::Typography(suspect.c), None))
}
