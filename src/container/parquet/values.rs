//! The values of one Parquet column, and how each type is spelt.

use core::fmt::NumBuffer;
use std::io::{self, Write};

use chrono::{DateTime, NaiveDate, NaiveTime};
use parquet::basic::{ConvertedType, LogicalType, TimeUnit};
use parquet::column::reader::{ColumnReader, ColumnReaderImpl};
use parquet::data_type::{AsBytes, DataType};
use parquet::schema::types::ColumnDescriptor;

use super::Levels;
use crate::container::csv::push_hex;

const NANOSECONDS: i128 = 1_000_000_000;

pub trait Values {
    /// Reads the next batch in place of the last, and gives its number of records.
    fn read(&mut self, records: usize, levels: &mut Levels) -> io::Result<usize>;

    /// A value's bytes, if this is a column of strings.
    fn text(&self, index: usize) -> Option<&[u8]>;

    /// Writes any other value, in ASCII that needs no quotes in CSV.
    fn spell(&self, index: usize, out: &mut Vec<u8>);

    fn is_number(&self) -> bool;
}

/// What a column's integers or bytes stand for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Meaning {
    Text,
    Binary,
    Number,
    Unsigned,
    /// With its digits after the point.
    Decimal(usize),
    Date,
    /// With the nanoseconds in its unit.
    Time(i128),
    Timestamp(i128, Zone),
    Uuid,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Zone {
    Utc,
    Local,
}

impl Meaning {
    /// `plain` is what it means with no annotation.
    fn of(column: &ColumnDescriptor, plain: Self) -> Self {
        let length = |unit: &TimeUnit| match unit {
            TimeUnit::MILLIS => 1_000_000,
            TimeUnit::MICROS => 1_000,
            TimeUnit::NANOS => 1,
        };
        match (column.logical_type_ref(), column.converted_type()) {
            (Some(LogicalType::Time(time)), _) => Self::Time(length(&time.unit)),
            (Some(LogicalType::Timestamp(stamp)), _) => Self::Timestamp(
                length(&stamp.unit),
                if stamp.is_adjusted_to_u_t_c {
                    Zone::Utc
                } else {
                    Zone::Local
                },
            ),
            (Some(LogicalType::Uuid), _) => Self::Uuid,
            (_, ConvertedType::UTF8 | ConvertedType::ENUM | ConvertedType::JSON) => Self::Text,
            (_, ConvertedType::UINT_32 | ConvertedType::UINT_64) => Self::Unsigned,
            (_, ConvertedType::DECIMAL) => {
                Self::Decimal(column.type_scale().clamp(0, 100) as usize)
            }
            (_, ConvertedType::DATE) => Self::Date,
            (_, ConvertedType::TIME_MILLIS) => Self::Time(1_000_000),
            (_, ConvertedType::TIME_MICROS) => Self::Time(1_000),
            (_, ConvertedType::TIMESTAMP_MILLIS) => Self::Timestamp(1_000_000, Zone::Utc),
            (_, ConvertedType::TIMESTAMP_MICROS) => Self::Timestamp(1_000, Zone::Utc),
            _ => plain,
        }
    }

    /// `unsigned` is the same bits without a sign.
    fn spell_integer(self, value: i128, unsigned: u64, out: &mut Vec<u8>) {
        let split = |unit: i128| {
            let all = value.checked_mul(unit)?;
            Some((
                i64::try_from(all.div_euclid(NANOSECONDS)).ok()?,
                all.rem_euclid(NANOSECONDS) as u32,
            ))
        };
        let spelt = match self {
            Self::Unsigned => Some(unsigned.to_string()),
            Self::Decimal(scale @ 1..) => {
                let digits = format!("{:01$}", value.unsigned_abs(), scale + 1);
                let (whole, fraction) = digits.split_at(digits.len() - scale);
                Some(format!(
                    "{}{whole}.{fraction}",
                    if value < 0 { "-" } else { "" }
                ))
            }
            Self::Date => NaiveDate::from_epoch_days(value as i32).map(|date| date.to_string()),
            Self::Time(unit) => split(unit)
                .and_then(|(seconds, rest)| {
                    NaiveTime::from_num_seconds_from_midnight_opt(seconds.try_into().ok()?, rest)
                })
                .map(|time| time.to_string()),
            Self::Timestamp(unit, zone) => split(unit)
                .and_then(|(seconds, rest)| DateTime::from_timestamp(seconds, rest))
                .map(|moment| {
                    format!(
                        "{}{}",
                        moment.naive_utc(),
                        if zone == Zone::Utc { "Z" } else { "" }
                    )
                }),
            _ => None,
        };
        match spelt {
            Some(spelt) => out.extend_from_slice(spelt.as_bytes()),
            None => out.extend_from_slice(value.format_into(&mut NumBuffer::new()).as_bytes()),
        }
    }

    fn spell_bytes(self, bytes: &[u8], out: &mut Vec<u8>) {
        match (self, bytes.len()) {
            (Self::Decimal(_), 1..=16) => {
                let sign = i128::from(bytes[0] as i8);
                self.spell_integer(
                    bytes[1..]
                        .iter()
                        .fold(sign, |value, &byte| value << 8 | i128::from(byte)),
                    0,
                    out,
                );
            }
            (Self::Uuid, 16) => {
                for part in [0..4, 4..6, 6..8, 8..10, 10..16] {
                    out.extend((part.start > 0).then_some(b'-'));
                    push_hex(&bytes[part], out);
                }
            }
            _ => push_hex(bytes, out),
        }
    }
}

struct Typed<T: DataType> {
    reader: ColumnReaderImpl<T>,
    batch: Vec<T::T>,
    meaning: Meaning,
    spell: fn(&T::T, Meaning, &mut Vec<u8>),
}

impl<T: DataType> Values for Typed<T> {
    fn read(&mut self, records: usize, levels: &mut Levels) -> io::Result<usize> {
        self.batch.clear();
        let Levels {
            definition,
            repetition,
        } = levels;
        Ok(self
            .reader
            .read_records(records, Some(definition), Some(repetition), &mut self.batch)?
            .0)
    }

    fn text(&self, index: usize) -> Option<&[u8]> {
        (self.meaning == Meaning::Text).then(|| self.batch[index].as_bytes())
    }

    fn spell(&self, index: usize, out: &mut Vec<u8>) {
        (self.spell)(&self.batch[index], self.meaning, out);
    }

    fn is_number(&self) -> bool {
        matches!(
            self.meaning,
            Meaning::Number | Meaning::Unsigned | Meaning::Decimal(_)
        )
    }
}

pub fn of(reader: ColumnReader, column: &ColumnDescriptor) -> Box<dyn Values> {
    fn typed<T: DataType>(
        reader: ColumnReaderImpl<T>,
        meaning: Meaning,
        spell: fn(&T::T, Meaning, &mut Vec<u8>),
    ) -> Box<dyn Values> {
        Box::new(Typed {
            reader,
            batch: Vec::new(),
            meaning,
            spell,
        })
    }
    fn debug(value: &impl std::fmt::Debug, _: Meaning, out: &mut Vec<u8>) {
        let _ = write!(out, "{value:?}");
    }
    let number = Meaning::of(column, Meaning::Number);
    let bytes = Meaning::of(column, Meaning::Binary);
    match reader {
        ColumnReader::BoolColumnReader(reader) => typed(reader, number, debug),
        ColumnReader::FloatColumnReader(reader) => typed(reader, number, debug),
        ColumnReader::DoubleColumnReader(reader) => typed(reader, number, debug),
        ColumnReader::Int32ColumnReader(reader) => typed(reader, number, |&value, meaning, out| {
            meaning.spell_integer(value.into(), (value as u32).into(), out)
        }),
        ColumnReader::Int64ColumnReader(reader) => typed(reader, number, |&value, meaning, out| {
            meaning.spell_integer(value.into(), value as u64, out)
        }),
        ColumnReader::Int96ColumnReader(reader) => typed(
            reader,
            Meaning::Timestamp(1, Zone::Local),
            |value, meaning, out| {
                // The nanoseconds of the day, and then its Julian number.
                const UNIX_EPOCH: i128 = 2_440_588;
                let [low, high, day] = [0, 1, 2].map(|index| i128::from(value.data()[index]));
                meaning.spell_integer(
                    (day - UNIX_EPOCH) * 86_400 * NANOSECONDS + (high << 32 | low),
                    0,
                    out,
                );
            },
        ),
        ColumnReader::ByteArrayColumnReader(reader) => {
            typed(reader, bytes, |value, meaning, out| {
                meaning.spell_bytes(value.data(), out)
            })
        }
        ColumnReader::FixedLenByteArrayColumnReader(reader) => {
            typed(reader, bytes, |value, meaning, out| {
                meaning.spell_bytes(value.data(), out)
            })
        }
    }
}
