//! Sizes and positions as users write them.

use std::io;
use std::str::FromStr;

use super::{Place, Placer, Position, Reader};

/// A number of bytes: `4096`, `0x1000`, `4k` or `5GiB`. `k`, `M` and `G` are powers of 1024; `kB`, `MB` and `GB` of 1000.
pub fn parse_size(text: &str) -> Result<u64, String> {
    let lower = text.trim().to_ascii_lowercase().replace([',', '_'], "");
    let parsed = match lower.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16).ok(),
        None if lower.ends_with('b') => parse_size::parse_size(&lower).ok(),
        None => parse_size::Config::new()
            .with_binary()
            .parse_size(&lower)
            .ok(),
    };
    parsed.ok_or_else(|| "expected a number of bytes, as in 4096, 0x1000, 4k or 5GiB".into())
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Offset(u64),
    Place(Place),
    Percent(f64),
}

impl FromStr for Target {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let number = |digits: &str| {
            digits
                .trim()
                .parse::<u64>()
                .ok()
                .filter(|&number| number > 0)
        };
        let target = match (text.trim().strip_suffix('%'), text.split_once(':')) {
            (Some(percent), _) => percent
                .parse()
                .ok()
                .filter(|percent| (0.0..=100.0).contains(percent))
                .map(Self::Percent),
            (_, Some((line, ""))) => {
                number(line).map(|line| Self::Place(Place { line, column: 1 }))
            }
            (_, Some((line, column))) => number(line)
                .zip(number(column))
                .map(|(line, column)| Self::Place(Place { line, column })),
            _ => parse_size(text).ok().map(Self::Offset),
        };
        target.ok_or_else(|| {
            "expected an offset (4096, 0x1000, 4k), LINE:COLUMN from 1:1, or a percentage up to 100%".into()
        })
    }
}

impl Target {
    /// Its offset in `reader`'s store. A place is searched for from the start of block `first`, which is at `start`.
    pub fn resolve(self, reader: &Reader, (first, mut start): (u64, Position)) -> io::Result<u64> {
        let size = reader.size();
        let wanted = match self {
            Self::Offset(offset) if offset > size => {
                return Err(io::Error::other(format!(
                    "offset {offset} is past the end, which is at {size}"
                )));
            }
            Self::Offset(offset) => return Ok(offset),
            Self::Percent(percent) => return Ok((size as f64 * percent / 100.0) as u64),
            Self::Place(place) => place,
        };
        for number in first..=reader.last_block() {
            let inspected = reader.block(number);
            let mut end = start;
            reader.pages.check()?;
            end.advance(inspected.checked.extent);
            if end.place() > wanted
                || number == reader.last_block() && end.place().line == wanted.line
            {
                let at = Placer::new(inspected.decoded(), &reader.verdict, start).find(wanted);
                return Ok(inspected.decoded().cursor().offset(at));
            }
            start = end;
        }
        Err(io::Error::other(format!(
            "line {} is past the end, which is on line {}",
            wanted.line,
            start.place().line
        )))
    }

    pub fn resolve_by_reading(self, reader: &Reader) -> io::Result<u64> {
        self.resolve(reader, Default::default())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sizes_and_positions_are_read_as_written() {
        assert_eq!(
            ["17", "0x1F", "4k", "4kB", "5GiB", "1,000"].map(|text| parse_size(text).unwrap()),
            [17, 31, 4096, 4000, 5 << 30, 1000]
        );
        assert_eq!(
            "3:4".parse(),
            Ok(Target::Place(Place { line: 3, column: 4 }))
        );
        assert_eq!("12.5%".parse(), Ok(Target::Percent(12.5)));
        assert!(
            ["", "0:1", "101%", "-1", "x"]
                .iter()
                .all(|text| text.parse::<Target>().is_err())
        );
    }
}
