//! A table's separator, quoting and header, settled by parsing with each candidate.

use std::ops::Range;

use super::{Place, State};
use crate::source::Table;
use crate::text::{lines, without_bom};

const SEPARATORS: [u8; 6] = *b",;\t|\x01\x1f";
/// How many records the separator is judged on.
const SAMPLE: usize = 64;
/// A separator must show within this many bytes.
const OPENING: usize = 16 << 10;
/// What a quote that breaks the rules counts for, in records of the wrong width.
const BROKEN_QUOTE: usize = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Quoting {
    /// RFC 4180: `"a ""b"""`.
    #[default]
    Doubled,
    /// A quote is a character like any other, as in plain TSV and Postgres's text format.
    None,
    /// `"a \"b\""`, as Spark and MySQL's `ENCLOSED BY` write.
    Backslashed,
    /// No quotes, and a backslash before a separator or line break, as MySQL's `INTO OUTFILE` writes.
    Escaped,
}

impl Quoting {
    /// The likeliest first.
    const ALL: [Self; 4] = [Self::Doubled, Self::None, Self::Backslashed, Self::Escaped];

    pub(super) fn has_quotes(self) -> bool {
        matches!(self, Self::Doubled | Self::Backslashed)
    }

    pub(super) fn has_escapes(self) -> bool {
        matches!(self, Self::Backslashed | Self::Escaped)
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Dialect {
    pub separator: u8,
    pub line_end: u8,
    /// The fields in most records.
    width: usize,
    /// Its quoting is known.
    is_rfc_4180: bool,
    pub header: Option<Header>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Header {
    /// Its record, from 0. A title may come before it.
    pub record: u64,
    pub names: Vec<String>,
}

/// What one separator and one way of quoting make of a text.
struct Parse {
    /// The fields of each record, with their quotes.
    records: Vec<Vec<Range<usize>>>,
    broken_quotes: usize,
}

/// A dialect that the start of a text suggests.
struct Candidate {
    dialect: Dialect,
    /// The text could be nothing but a table.
    is_convincing: bool,
    /// The higher, the better it fits.
    rank: (bool, usize),
}

impl Dialect {
    /// The dialect of the text that starts with `head`, if that is a table.
    pub fn sniff(head: &[u8], line_end: u8) -> Option<Self> {
        let opening = &head[..head.len().min(OPENING)];
        let separators: Vec<u8> = SEPARATORS
            .into_iter()
            .filter(|&separator| may_part_fields(opening, separator))
            .collect();
        let convincing =
            candidates(head, &separators, line_end).filter(|found| found.is_convincing);
        Some(convincing.max_by_key(|found| found.rank)?.dialect)
    }

    /// The dialect of a text that is known to be a table, with `separator` if that is known too.
    pub fn of(head: &[u8], separator: Option<u8>, line_end: u8) -> Self {
        let separators = separator
            .as_ref()
            .map_or(&SEPARATORS[..], std::slice::from_ref);
        let best = candidates(head, separators, line_end).max_by_key(|found| found.rank);
        let one_column = || candidate(without_bom(head), separator.unwrap_or(b','), line_end);
        best.filter(|best| best.dialect.width > 1)
            .unwrap_or_else(one_column)
            .dialect
    }

    /// The dialect of CSV that was made of a table.
    pub fn of_table(table: Table, head: &[u8]) -> Self {
        let mut dialect = Self {
            is_rfc_4180: true,
            ..candidate(head, b',', b'\n').dialect
        };
        if table == Table::Headed {
            let first = dialect
                .parse(State::default(), head, 1)
                .records
                .pop()
                .unwrap_or_default();
            let name = |field: Range<usize>| match &head[field] {
                [b'"', inner @ .., b'"'] => String::from_utf8_lossy(inner).replace("\"\"", "\""),
                bare => String::from_utf8_lossy(bare).into(),
            };
            dialect.header = Some(Header {
                record: 0,
                names: first.into_iter().map(name).collect(),
            });
        }
        dialect
    }

    /// Settles the quoting of `state` if `text`, which follows it, is the first to tell the candidates apart. One stray
    /// quote, however late in a file, must not swallow the records after it.
    pub fn settle(&self, state: &mut State, text: &[u8], is_last: bool) {
        if self.is_rfc_4180 || state.quoting.is_some() || !self.tells_quoting(state, text) {
            return;
        }
        let misfits = |quoting: Quoting| {
            let mut misfits = 0;
            let start = State {
                quoting: Some(quoting),
                ..*state
            };
            let broken_quotes = self.read_records(start, text, usize::MAX, is_last, |record| {
                misfits += self.misfits_in(record, text, quoting);
            });
            misfits + self.misfits_of_quoting(broken_quotes, quoting)
        };
        let best = Quoting::ALL
            .into_iter()
            .min_by_key(|&quoting| misfits(quoting));
        // A backslash that means nothing says nothing about quotes.
        let has_quotes = state.is_quoted() || memchr::memchr(b'"', text).is_some();
        if has_quotes || best == Some(Quoting::Escaped) {
            state.quoting = best;
        }
    }

    /// Whether two ways of quoting would part `text` into different fields.
    fn tells_quoting(&self, state: &State, text: &[u8]) -> bool {
        let ends_field = |byte: &u8| [self.separator, self.line_end].contains(byte);
        let mut is_quoted = state.place == Place::Quoted;
        let mut tells = false;
        let mut closed = usize::MAX;
        if !is_quoted && memchr::memchr2(b'"', b'\\', text).is_none() {
            return false;
        }
        let signs = [b'"', b'\\', self.separator, self.line_end];
        crate::kernel::for_each_of(text, signs, |at| match text[at] {
            b'\\' => {
                tells |= text
                    .get(at + 1)
                    .is_some_and(|next| ends_field(next) || is_quoted && *next == b'"')
            }
            b'"' if is_quoted => (is_quoted, closed) = (false, at + 1),
            b'"' => {
                is_quoted = at == closed
                    || text[..at]
                        .last()
                        .map_or(state.place == Place::FieldStart, ends_field)
            }
            _ => tells |= is_quoted,
        });
        tells
    }

    /// The first few records of `head`.
    fn parse(&self, state: State, head: &[u8], most: usize) -> Parse {
        let mut records = Vec::new();
        let broken_quotes = self.read_records(state, head, most, true, |record| {
            records.push(record.to_vec())
        });
        Parse {
            records,
            broken_quotes,
        }
    }

    /// Calls `visit` with the fields of each record, up to `most`, and gives how many quotes broke the rules.
    fn read_records(
        &self,
        mut state: State,
        text: &[u8],
        mut most: usize,
        is_last: bool,
        mut visit: impl FnMut(&[Range<usize>]),
    ) -> usize {
        let mut broken_quotes = 0;
        let mut fields = vec![0..0; state.column];
        let mut start = 0;
        let mut is_sign = [false; 256];
        for sign in [b'"', b'\\', self.separator, self.line_end] {
            is_sign[usize::from(sign)] = true;
        }
        let mut bytes = text.iter().enumerate();
        loop {
            let before = state.place;
            let next = match before {
                Place::Bare | Place::Quoted => bytes.find(|&(_, &byte)| is_sign[usize::from(byte)]),
                _ => bytes.next(),
            };
            let Some((at, &byte)) = next else { break };
            state.step(byte, self);
            if state.place == Place::FieldStart {
                fields.push(start..at);
                start = at + 1;
                if state.column == 0 {
                    visit(&fields);
                    fields.clear();
                    most -= 1;
                }
                if most == 0 {
                    return broken_quotes;
                }
            } else if before == Place::AfterQuote && state.place != Place::Quoted && byte != b'\r' {
                broken_quotes += 1;
            }
        }
        let is_open = state.place == Place::Quoted;
        let last = start..text.len();
        broken_quotes +=
            usize::from(is_open && (is_last || self.swallows_records(&text[last.clone()])));
        if is_last && (!fields.is_empty() || !last.is_empty()) {
            fields.push(last);
            visit(&fields);
        }
        broken_quotes
    }

    /// How much speaks against `quoting`, which gave `parse`.
    fn misfits(&self, parse: &Parse, text: &[u8], quoting: Quoting) -> usize {
        let records = parse
            .records
            .iter()
            .map(|record| self.misfits_in(record, text, quoting));
        records.sum::<usize>() + self.misfits_of_quoting(parse.broken_quotes, quoting)
    }

    fn misfits_in(&self, record: &[Range<usize>], text: &[u8], quoting: Quoting) -> usize {
        let is_blank = matches!(record, [only] if text[only.clone()].trim_ascii().is_empty());
        let is_ragged = record.len() != self.width && !is_blank;
        let swallowing = record
            .iter()
            .filter(|&field| quoting.has_quotes() && self.swallows_records(&text[field.clone()]));
        usize::from(is_ragged) + BROKEN_QUOTE * swallowing.count()
    }

    fn misfits_of_quoting(&self, broken_quotes: usize, quoting: Quoting) -> usize {
        let is_unusual = !quoting.has_quotes() && self.is_usually_quoted();
        BROKEN_QUOTE * broken_quotes + usize::from(is_unusual)
    }

    fn is_usually_quoted(&self) -> bool {
        b",;".contains(&self.separator)
    }

    /// Whether a quoted field has a record's worth of separators for each of its line breaks. Text has commas, but
    /// hardly tabs or pipes, so there it is two stray quotes.
    fn swallows_records(&self, field: &[u8]) -> bool {
        if self.is_usually_quoted() || self.width == 1 {
            return false;
        }
        let breaks = bytecount::count(field, self.line_end);
        let separators = bytecount::count(field, self.separator);
        breaks > 0 && separators >= (self.width - 1) * (breaks - 1).max(1)
    }
}

/// Whether `separator` stands twice as only a table has it. This spares most code and prose the parsing.
fn may_part_fields(opening: &[u8], separator: u8) -> bool {
    let is_telling = |&at: &usize| {
        let neighbour = if separator == b'\t' {
            opening[..at].last()
        } else {
            opening.get(at + 1)
        };
        neighbour.is_some_and(|byte| !byte.is_ascii_whitespace())
    };
    memchr::memchr_iter(separator, opening)
        .filter(is_telling)
        .nth(1)
        .is_some()
}

fn candidates<'a>(
    head: &'a [u8],
    separators: &'a [u8],
    line_end: u8,
) -> impl Iterator<Item = Candidate> + 'a {
    let head = without_bom(head);
    // Excel reads the separator from a first line such as `sep=;`.
    let stated = match lines(head).next() {
        Some((_, [b's', b'e', b'p', b'=', separator])) if may_be_stated(*separator) => {
            Some(std::slice::from_ref(separator))
        }
        _ => None,
    };
    // Of two that fit as well, the last one wins.
    stated
        .unwrap_or(separators)
        .iter()
        .rev()
        .filter(|separator| head[..head.len().min(OPENING)].contains(separator))
        .map(move |&separator| candidate(head, separator, line_end))
}

fn may_be_stated(separator: u8) -> bool {
    separator.is_ascii() && !separator.is_ascii_alphanumeric() && !b"\"\\".contains(&separator)
}

fn candidate(head: &[u8], separator: u8, line_end: u8) -> Candidate {
    let with_quoting = |quoting: Quoting| {
        let mut dialect = Dialect {
            separator,
            line_end,
            width: 1,
            is_rfc_4180: false,
            header: None,
        };
        let state = State {
            quoting: Some(quoting),
            ..State::default()
        };
        let parse = dialect.parse(state, head, SAMPLE);
        let count = |width: &usize| {
            parse
                .records
                .iter()
                .filter(|record| record.len() == *width)
                .count()
        };
        let widths = parse
            .records
            .iter()
            .rev()
            .map(Vec::len)
            .filter(|&width| width > 1);
        dialect.width = widths.max_by_key(count).unwrap_or(1);
        (dialect.misfits(&parse, head, quoting), dialect, parse)
    };
    let mut best = with_quoting(Quoting::Doubled);
    for quoting in Quoting::ALL.into_iter().skip(1) {
        let sampled = best
            .2
            .records
            .last()
            .and_then(|last| last.last())
            .map_or(0, |last| last.end);
        if best.0 == 0 || memchr::memchr2(b'"', b'\\', &head[..sampled]).is_none() {
            break;
        }
        best = std::cmp::min_by_key(best, with_quoting(quoting), |(misfits, ..)| *misfits);
    }
    let (_, mut dialect, Parse { records, .. }) = best;

    let value = |field: &Range<usize>| {
        let value = head[field.clone()].trim_ascii();
        value.strip_circumfix(b"\"", b"\"").unwrap_or(value)
    };
    let filled = |record: &Vec<Range<usize>>| {
        record
            .iter()
            .filter(|field| !value(field).is_empty())
            .count()
    };
    // Code has nothing after its semicolons and nothing before its tabs, and prose has a space after its commas.
    let is_row = |record: &&Vec<Range<usize>>| filled(record) >= 2;
    let later_fields = records.iter().flat_map(|record| &record[1..]);
    let spaced = later_fields
        .clone()
        .filter(|field| head.get(field.start) == Some(&b' '))
        .count();
    let is_prose = separator != b'\t' && 2 * spaced >= later_fields.count();
    let rows = records.iter().filter(is_row).count();
    let fitting = records
        .iter()
        .filter(is_row)
        .filter(|record| record.len() == dialect.width)
        .count();
    let written = records.iter().filter(|record| filled(record) > 0).count();

    let is_stated = head.starts_with(b"sep=");
    let could_head = |record: &Vec<Range<usize>>| {
        record.len() == dialect.width && filled(record) >= dialect.width.min(2)
    };
    let first = (0..)
        .zip(&records)
        .skip(usize::from(is_stated))
        .find(|(_, record)| could_head(record));
    if let Some((record, fields)) = first {
        let name = |field| String::from_utf8_lossy(value(field)).replace("\"\"", "\"");
        let names: Vec<String> = fields.iter().map(name).collect();
        dialect.header = are_names(&names).then_some(Header { record, names });
    }
    let starts_at_once = first.is_some_and(|(record, _)| record == u64::from(is_stated));
    Candidate {
        is_convincing: fitting >= 2 && fitting + rows > written && !is_prose,
        rank: (
            starts_at_once && 10 * fitting >= 9 * written,
            fitting * dialect.width,
        ),
        dialect,
    }
}

/// Whether a first record names the columns. It has no numbers then, unless those are a run of years.
fn are_names(fields: &[String]) -> bool {
    let numbers = fields
        .iter()
        .filter(|field| field.contains(|c: char| c.is_ascii_digit()));
    let numbers: Vec<f64> = numbers.filter_map(|field| field.parse().ok()).collect();
    let is_a_year = |number: &f64| (1500.0..2200.0).contains(number) && number.fract() == 0.0;
    let are_years =
        numbers.len() >= 2 && numbers.iter().all(is_a_year) && numbers.is_sorted_by(|a, b| a < b);
    (numbers.is_empty() || are_years) && !fields.iter().any(|field| field == r"\N")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(text: &str) -> Option<(char, String)> {
        let dialect = Dialect::sniff(text.as_bytes(), b'\n')?;
        let names = dialect.header.map(|header| header.names.join("/"));
        Some((dialect.separator.into(), names.unwrap_or_default()))
    }

    #[test]
    fn tables_are_recognised_as_people_save_them() {
        for (text, separator, names) in [
            ("\u{feff}\"id\",\"a, b\"\r\n1,x\r\n2,y", ',', "id/a, b"),
            (
                "Report\n\nid;price\n1;2,50\n\n2;3,10;extra\n3;4\n",
                ';',
                "id/price",
            ),
            ("Report,,\n,,\nid,a,b\n1,2,3\n4,5,6\n", ',', "id/a/b"),
            ("sep=;\nid;a,b\n1;2,5\n2;3,5\n", ';', "id/a,b"),
            ("1\tone\n2\ttwo\n", '\t', ""),
            ("id\tname\n1\t\"a\n2\tb\n3\tc\n", '\t', "id/name"),
            ("land|2019|2020\nx|1|2\n", '|', "land/2019/2020"),
            (
                "id,text\n1,\"so, well, then\"\n2,\"yes, no, maybe\"\n",
                ',',
                "id/text",
            ),
        ] {
            assert_eq!(table(text), Some((separator, names.into())), "{text}");
        }
    }

    #[test]
    fn prose_and_code_are_not_tables() {
        assert_eq!(table("Well, here it is.\nAnd then, some more.\n"), None);
        assert_eq!(table("var a = 1;\nvar b = 2;\n"), None);
        assert_eq!(table("\tone\n\ttwo\n"), None);
    }
}
