//! PHP-serialized values, which state each string's length in bytes: `s:5:"café";`.
//!
//! They turn up inside every other format, under its quoting. A repair that changes a string must change its length
//! too, and that of each string that holds it in turn.

use std::ops::Range;

use memchr::memmem;

use crate::edit::ChangeSet;

/// A longer string is taken for chance text.
const LONGEST: usize = 16 << 20;

/// How the format around a value spells its bytes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoting {
    None,
    /// This quote is written twice, as in CSV and standard SQL.
    Doubled(u8),
    /// As in MySQL, JSON and Postgres's `COPY`.
    Backslash,
}

/// The start of a string, up to its length and the colon after that.
struct Head {
    digits: Range<usize>,
    length: usize,
}

struct Value {
    head: Head,
    body: Range<usize>,
    quoting: Quoting,
}

/// A string goes on past the text. It needs at least this many bytes more.
#[derive(Debug, PartialEq, Eq)]
pub struct Unfinished(pub usize);

fn heads(bytes: &[u8]) -> impl Iterator<Item = Head> {
    memmem::find_iter(bytes, b"s:").filter_map(|at| {
        let start = at + "s:".len();
        let end = start
            + bytes[start..]
                .iter()
                .take(10)
                .take_while(|byte| byte.is_ascii_digit())
                .count();
        let is_in_a_word = bytes[..at].last().is_some_and(u8::is_ascii_alphanumeric);
        if is_in_a_word || !matches!(bytes[end..], [b':', b'"' | b'\\', ..]) {
            return None;
        }
        let length = str::from_utf8(&bytes[start..end]).ok()?.parse().ok()?;
        (length <= LONGEST).then_some(Head {
            digits: start..end,
            length,
        })
    })
}

impl Quoting {
    fn quote(self) -> &'static [u8] {
        match self {
            Self::Doubled(b'"') => b"\"\"",
            _ => b"\"",
        }
    }

    /// How many of `bytes` spell the next part of a value, and how many bytes that part has.
    fn next(self, bytes: &[u8]) -> (usize, usize) {
        match (self, bytes) {
            (Self::Doubled(quote), [first, second, ..]) if [*first, *second] == [quote; 2] => {
                (2, 1)
            }
            (Self::Backslash, [b'\\', b'u', ..]) => {
                let digits = bytes
                    .get(2..6)
                    .and_then(|digits| str::from_utf8(digits).ok());
                match digits.and_then(|digits| u32::from_str_radix(digits, 16).ok()) {
                    // Each half of a pair stands for two of its four bytes.
                    Some(unit) => (6, char::from_u32(unit).map_or(2, char::len_utf8)),
                    None => (2, 1),
                }
            }
            (Self::Backslash, [b'\\', _, ..]) => (2, 1),
            _ => (1, 1),
        }
    }

    /// Reads `bytes` until `most` bytes of value have gone by, and gives how many of each that took.
    fn measure(self, bytes: &[u8], most: usize) -> (usize, usize) {
        let mut spelt = 0;
        let mut length = 0;
        while spelt < bytes.len() && length < most {
            let reach = &bytes[spelt..][..(bytes.len() - spelt).min(most - length)];
            let plain = match self {
                Self::None => None,
                Self::Doubled(quote) => memchr::memchr(quote, reach),
                Self::Backslash => memchr::memchr(b'\\', reach),
            };
            let plain = plain.unwrap_or(reach.len());
            let (step, part) = if plain > 0 {
                (plain, plain)
            } else {
                self.next(&bytes[spelt..])
            };
            spelt += step;
            length += part;
        }
        (spelt, length)
    }
}

/// The string at `head`, if its length is true under some quoting.
fn value_at(bytes: &[u8], head: Head) -> Result<Option<Value>, Unfinished> {
    let open = head.digits.end + 1;
    let mut shortfall = None;
    let quotings = [
        Quoting::Doubled(b'"'),
        Quoting::None,
        Quoting::Doubled(b'\''),
        Quoting::Backslash,
    ];
    for quoting in quotings {
        let is_escaped = quoting == Quoting::Backslash && bytes[open] == b'\\';
        let quote = if is_escaped { b"\\\"" } else { quoting.quote() };
        if !bytes[open..].starts_with(quote) {
            continue;
        }
        let start = open + quote.len();
        let (spelt, length) = quoting.measure(&bytes[start..], head.length);
        let rest = &bytes[start + spelt..];
        if rest.len() <= quote.len() {
            shortfall = Some(head.length.saturating_sub(length) + 1);
        } else if length == head.length && rest.starts_with(quote) && rest[quote.len()] == b';' {
            return Ok(Some(Value {
                head,
                body: start..start + spelt,
                quoting,
            }));
        }
    }
    shortfall.map_or(Ok(None), |shortfall| Err(Unfinished(shortfall)))
}

/// The changes to `after` that make true again each length that was true in `before`, of which it is a rewriting.
///
/// Only the strings that start in the first `own` bytes of `before` are changed; the rest is what they reach into.
pub fn restate_lengths(
    before: &[u8],
    after: &[u8],
    own: usize,
    is_last: bool,
) -> Result<ChangeSet, Unfinished> {
    let mut values = Vec::new();
    let mut reach = own;
    for head in heads(before) {
        if head.digits.start >= reach {
            break;
        }
        match value_at(before, head) {
            Ok(Some(value)) => {
                reach = reach.max(value.body.end);
                values.push(value);
            }
            Err(unfinished) if !is_last => return Err(unfinished),
            _ => {}
        }
    }
    if values.is_empty() || before == after {
        return Ok(ChangeSet::default());
    }
    // No repair adds or drops a quote within a value, so the quotes show which place is which.
    let quotes_before: Vec<usize> = memchr::memchr_iter(b'"', before).collect();
    let quotes_after: Vec<usize> = memchr::memchr_iter(b'"', after).collect();
    if quotes_before.len() != quotes_after.len() {
        return Ok(ChangeSet::default());
    }
    let moved = |at: usize| {
        let next = quotes_before.partition_point(|&quote| quote < at);
        quotes_after[next].saturating_sub(quotes_before[next] - at)
    };
    // The last first, so that a string knows how the lengths inside it have grown.
    let mut restated: Vec<(Range<usize>, String)> = Vec::new();
    let mut later = 0;
    for Value {
        head,
        body,
        quoting,
    } in values.into_iter().rev()
    {
        let digits = moved(head.digits.start)..moved(head.digits.end);
        let body = digits.end + (body.start - head.digits.end)..moved(body.end);
        let Some(contents) = after.get(body.clone()) else {
            continue;
        };
        let mut length = quoting.measure(contents, usize::MAX).1;
        for (old, new) in restated
            .iter()
            .rev()
            .take_while(|(old, _)| old.start < body.end)
        {
            length = length + new.len() - old.len();
        }
        if length != head.length {
            later += usize::from(head.digits.start >= own);
            restated.push((digits, length.to_string()));
        }
    }
    let mut changes = ChangeSet::default();
    for (digits, length) in restated.into_iter().skip(later).rev() {
        changes.replace(digits, length.as_bytes());
    }
    Ok(changes)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn repaired(before: &str) -> String {
        let after = before
            .replace("Ã©", "é")
            .replace(r"\u00c3\u00a9", r"\u00e9");
        let changes =
            restate_lengths(before.as_bytes(), after.as_bytes(), before.len(), true).unwrap();
        String::from_utf8(changes.apply(after.as_bytes())).unwrap()
    }

    #[test]
    fn lengths_follow_a_repair_under_any_quoting() {
        for (before, after) in [
            (r#"a:1:{i:0;s:7:"cafÃ©";}"#, r#"a:1:{i:0;s:5:"café";}"#),
            (r#"'s:7:\"l\'Ã©\n\";'"#, r#"'s:5:\"l\'é\n\";'"#),
            (r#"'s:6:"l''Ã©";'"#, r#"'s:4:"l''é";'"#),
            (r#"1,"s:6:""""Ã©"""";""#, r#"1,"s:4:""""é"""";""#),
            (r#""s:4:\"\u00c3\u00a9\";""#, r#""s:2:\"\u00e9\";""#),
            (r#"s:18:"s:10:"abcdefÃ©";";"#, r#"s:15:"s:8:"abcdefé";";"#),
            // It was garbled after it was serialized, so the repair makes its length true.
            (r#"s:5:"cafÃ©";"#, r#"s:5:"café";"#),
        ] {
            assert_eq!(repaired(before), after);
        }
    }

    #[test]
    fn a_string_that_goes_on_asks_for_more() {
        assert_eq!(
            restate_lengths(b"s:9:\"abc", b"s:9:\"abc", 8, false),
            Err(Unfinished(7))
        );
    }
}
