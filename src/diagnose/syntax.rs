//! What kind of text a source holds, judged from its first bytes and never from its name.

use std::ops::Range;

use csv_core::{ReadFieldResult, ReaderBuilder};

use crate::kernel;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Syntax {
    /// JSON or JSON Lines.
    Json,
    /// A script with a `#!` line.
    Script,
    Markup,
    Other,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Table {
    pub separator: u8,
    /// The fields in most records.
    width: usize,
    /// The column names, if the first full record looks like a header.
    pub header: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Field {
    /// With its quotes, and the separator or line ending after it.
    pub range: Range<usize>,
    pub column: usize,
    pub ends_record: bool,
}

impl Syntax {
    pub fn of(start: &[u8]) -> Self {
        let start = start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(start);
        let mut tokens = start.iter().filter(|byte| !byte.is_ascii_whitespace());
        match (tokens.next(), tokens.next()) {
            _ if start.starts_with(b"#!") => Self::Script,
            (Some(b'{'), Some(b'"' | 0xe2)) | (Some(b'['), Some(b'{' | b'"' | b'[')) => Self::Json,
            (Some(b'<'), _) => Self::Markup,
            _ => Self::Other,
        }
    }
}

impl Table {
    /// The table that `start` is the start of, if it is one.
    pub fn of(start: &[u8]) -> Option<Self> {
        let start = Some(start.strip_prefix(b"\xef\xbb\xbf").unwrap_or(start))
            .filter(|start| Syntax::of(start) == Syntax::Other)?;
        b"\t;|,"
            .iter()
            .filter_map(|&separator| Self::with(separator, start))
            .max_by_key(|(fit, _)| *fit)
            .map(|(_, table)| table)
    }

    /// The table that `separator` makes of `start`, and how many fields fit it, if most records agree on a width.
    fn with(separator: u8, start: &[u8]) -> Option<(usize, Self)> {
        let count = bytecount::count(start, separator);
        let spaced = memchr::memmem::find_iter(start, &[separator, b' ']).count();
        // Prose has a space after its commas.
        if count < 2 || spaced >= count / 2 && separator != b'\t' {
            return None;
        }
        let mut table = Self {
            separator,
            width: 0,
            header: Vec::new(),
        };
        let fields: Vec<Field> = table.fields(start, false).collect();
        let value = |field: &Field| {
            let text = String::from_utf8_lossy(&start[field.range.clone()]);
            text.trim_matches(|c: char| c.is_whitespace() || c == '"' || c == char::from(separator))
                .to_owned()
        };
        let records: Vec<&[Field]> = fields
            .split_inclusive(|field| field.ends_record)
            .take(64)
            .collect();
        let with_width = |width: usize| records.iter().filter(move |record| record.len() == width);
        let width = records
            .iter()
            .map(|record| record.len())
            .filter(|&width| width > 1)
            .max_by_key(|&width| with_width(width).count())?;
        let names: Vec<String> = with_width(width).next()?.iter().map(value).collect();
        // Code has nothing after its semicolons and nothing before its tabs.
        let filled = |record: &&&[Field]| {
            record
                .iter()
                .filter(|field| !value(field).is_empty())
                .count()
                >= 2
        };
        let fitting = with_width(width).filter(filled).count();
        let ragged = records
            .iter()
            .filter(|record| record.len() > 1)
            .filter(filled)
            .count();
        let is_table = fitting >= 2 && fitting + ragged > records.len();
        if names
            .iter()
            .all(|name| name.len() <= 64 && name.parse::<f64>().is_err())
        {
            table.header = names;
        }
        table.width = width;
        is_table.then_some((fitting * width, table))
    }

    /// The fields of `text`, which may start inside a quoted one.
    pub fn fields<'a>(
        &self,
        text: &'a [u8],
        inside_quotes: bool,
    ) -> impl Iterator<Item = Field> + use<'a> {
        let mut reader = ReaderBuilder::new().delimiter(self.separator).build();
        let mut at = 0;
        let mut column = 0;
        let mut scratch = [0; 1024];
        if inside_quotes {
            reader.read_field(b"\"", &mut scratch);
        }
        std::iter::from_fn(move || {
            let start = at;
            loop {
                let (result, read, _) = reader.read_field(&text[at..], &mut scratch);
                at += read;
                match result {
                    ReadFieldResult::InputEmpty | ReadFieldResult::OutputFull => {}
                    ReadFieldResult::End => return None,
                    ReadFieldResult::Field { record_end } => {
                        // The reader gives the line breaks before a record to its first field.
                        let blank = text[start..at]
                            .iter()
                            .take_while(|byte| column == 0 && b"\r\n".contains(byte))
                            .count();
                        let field = Field {
                            range: start + blank..at,
                            column,
                            ends_record: record_end,
                        };
                        column = if record_end { 0 } else { column + 1 };
                        return Some(field);
                    }
                }
            }
        })
    }

    /// Whether a block from the middle of a file starts inside a quoted field: its first telling quote closes one.
    pub fn starts_inside_quotes(&self, text: &[u8]) -> bool {
        let is_edge = |at: usize| {
            text.get(at)
                .is_none_or(|byte| [self.separator, b'\r', b'\n'].contains(byte))
        };
        let mut opened = false;
        for at in memchr::memchr_iter(b'"', text) {
            let before = is_edge(at.wrapping_sub(1));
            let after = is_edge(at + 1);
            let doubled = text.get(at + 1) == Some(&b'"') || at > 0 && text[at - 1] == b'"';
            if before != after && !doubled {
                // An inch mark looks like a closing quote, but then no field is quoted and the first line is a record.
                let quotes_fields =
                    || memchr::memchr_iter(b'"', text).any(|at| is_edge(at.wrapping_sub(1)));
                let starts_with_record = || {
                    self.fields(text, false)
                        .find(|field| field.ends_record)
                        .is_some_and(|last| last.column + 1 == self.width)
                };
                return after != opened && (quotes_fields() || !starts_with_record());
            }
            opened = !opened;
        }
        false
    }

    /// Where `text` has a CR or LF inside a quoted field, in order.
    pub fn quoted_breaks(&self, text: &[u8], inside_quotes: bool) -> Vec<usize> {
        if !inside_quotes && !kernel::has_break_inside_quotes(text) && text.contains(&b'\n') {
            return Vec::new();
        }
        let breaks = |field: Field| {
            let end = field.range.end
                - usize::from(field.ends_record && field.range.end > field.range.start);
            let closed = field.range.end < text.len()
                || text[field.range.clone()].trim_ascii_end().ends_with(b"\"");
            let inside = field.range.start
                ..if closed || text.get(field.range.start) != Some(&b'"') {
                    end
                } else {
                    text.len()
                };
            memchr::memchr2_iter(b'\r', b'\n', &text[inside]).map(move |at| field.range.start + at)
        };
        self.fields(text, inside_quotes).flat_map(breaks).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn table(text: &str) -> Option<(char, String)> {
        Table::of(text.as_bytes()).map(|table| (table.separator.into(), table.header.join("/")))
    }

    #[test]
    fn tables_are_recognised_as_people_save_them() {
        assert_eq!(
            table("\u{feff}id,\"a, b\"\r\n1,x\r\n2,y"),
            Some((',', "id/a, b".into()))
        );
        assert_eq!(
            table("Report\n\nid;price\n1;2,50\n\n2;3,10;extra\n3;4\n"),
            Some((';', "id/price".into()))
        );
        assert_eq!(table("1\tone\n2\ttwo\n"), Some(('\t', String::new())));
    }

    #[test]
    fn prose_and_code_are_not_tables() {
        assert_eq!(table("Well, here it is.\nAnd then, some more.\n"), None);
        assert_eq!(table("var a = 1;\nvar b = 2;\n"), None);
        assert_eq!(table("\tone\n\ttwo\n"), None);
    }

    #[test]
    fn quoted_breaks_are_found_from_any_line() {
        let table = Table {
            separator: b',',
            width: 2,
            header: Vec::new(),
        };
        let text = b"1,\"a\n\"\"b\"\"\nc\"\r\n2,\"d\"\r\n";
        assert_eq!(table.quoted_breaks(text, false), [4, 10]);
        assert!(!table.starts_inside_quotes(text) && table.starts_inside_quotes(&text[5..]));
        assert_eq!(table.quoted_breaks(&text[5..], true), [5]);
        assert_eq!(table.quoted_breaks(&text[..5], false), [4]);
        assert!(table.starts_inside_quotes(b"rest of\na cell\"\n2,x\n"));
        assert!(!table.starts_inside_quotes(b"1,disk 5\"\n2,disk 3\"\n"));
    }
}
