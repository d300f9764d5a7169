//! The generated tables in `assets/unicode`: sorted lines of `FIRST;LAST;value`, parsed on first use.

use std::ops::RangeInclusive;
use std::sync::OnceLock;

pub type Row = (RangeInclusive<u32>, &'static str);

pub struct Table {
    text: &'static str,
    rows: OnceLock<Vec<Row>>,
}

impl Table {
    pub const fn new(text: &'static str) -> Self {
        Self {
            text,
            rows: OnceLock::new(),
        }
    }

    pub fn rows(&self) -> &[Row] {
        self.rows
            .get_or_init(|| self.text.lines().filter_map(parse).collect())
    }

    /// The values of every row that covers `c`.
    pub fn get(&self, c: char) -> impl Iterator<Item = &'static str> {
        let rows = self.rows();
        let code = u32::from(c);
        let first = rows.partition_point(|(range, _)| *range.end() < code);
        rows[first..]
            .iter()
            .take_while(move |(range, _)| range.contains(&code))
            .map(|(_, value)| *value)
    }
}

fn parse(line: &'static str) -> Option<Row> {
    let (first, rest) = line.split_once(';')?;
    let (last, value) = rest.split_once(';')?;
    Some((
        u32::from_str_radix(first, 16).ok()?..=u32::from_str_radix(last, 16).ok()?,
        value,
    ))
}
