//! A right answer as a value, and the notations in which a student may write it.

use std::fmt;

use crate::decode::{Encoding, Malformed};
use crate::unicode::escape::hex;
use crate::unicode::notation;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// With the encoding in which they are to be judged.
    Bytes(Vec<u8>, Encoding),
    /// Of UTF-16.
    Units(Vec<u32>),
    CodePoints(Vec<u32>),
    /// With the noun that may follow it, if it is known what it counts.
    Count(u32, Option<&'static str>),
    /// A byte in this radix and no other, since converting it is the task.
    Digits(u8, u32),
    /// The rules that some bytes break, the most telling first. None if they are well formed.
    Fault(Vec<Malformed>),
    /// Exactly these characters.
    Text(String),
    /// In either case.
    Words(String),
}

const NUMBER_WORDS: [&str; 13] = [
    "zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten",
    "eleven", "twelve",
];
/// Each fault's name in a lesson, and the other words for it.
const FAULTS: [(Option<Malformed>, &[&str]); 7] = [
    (None, &["valid", "well formed", "wellformed", "ok", "none"]),
    (
        Some(Malformed::StrayContinuation),
        &["stray", "stray continuation", "continuation"],
    ),
    (
        Some(Malformed::Truncated),
        &["truncated", "cut", "cut short", "incomplete"],
    ),
    (Some(Malformed::Overlong), &["overlong", "over long"]),
    (Some(Malformed::Surrogate), &["surrogate"]),
    (
        Some(Malformed::TooLarge),
        &["too large", "toolarge", "too big", "too high"],
    ),
    (
        Some(Malformed::InvalidByte),
        &["unused", "unused byte", "invalid byte", "never used"],
    ),
];

/// What stands before a number, and the radix that it gives it. `\u` comes after the longer ones that start with it.
const PREFIXES: [(&str, u32); 9] = [
    ("u+", 16),
    ("\\u{", 16),
    ("\\u", 16),
    ("\\x", 16),
    ("0x", 16),
    ("&#x", 16),
    ("&#", 10),
    ("%", 16),
    ("0b", 2),
];

/// A number as it was written: its digits, and its radix if it says so.
struct Numeral {
    digits: String,
    radix: Option<u32>,
}

fn numerals(given: &str) -> Vec<Numeral> {
    let mut spaced = given.to_lowercase().replace('_', "");
    for start in ["u+", "\\", "&#", "%", "0x"] {
        spaced = spaced.replace(start, &format!(" {start}"));
    }
    // A hyphen after a digit joins bytes, and any other is a minus.
    let before = [' '].into_iter().chain(spaced.chars());
    let spaced: String = spaced
        .chars()
        .zip(before)
        .map(|(c, before)| {
            if c == '-' && before.is_ascii_hexdigit() {
                ' '
            } else {
                c
            }
        })
        .collect();
    let words = spaced.split(|c: char| c.is_whitespace() || ",;:[]()'\"}".contains(c));
    let numeral = |word: &str| {
        let word = word.trim_end_matches('.');
        // `0b` is also a byte in hex, and starts a few units.
        let is_prefix = |&&(prefix, _): &&(&str, u32)| {
            word.starts_with(prefix) && (prefix != "0b" || word.len() > 4)
        };
        match PREFIXES.iter().find(is_prefix) {
            Some(&(prefix, radix)) => Numeral {
                digits: word[prefix.len()..].into(),
                radix: Some(radix),
            },
            None => Numeral {
                digits: word.into(),
                radix: None,
            },
        }
    };
    words
        .filter(|word| !word.is_empty() && *word != "and")
        .map(numeral)
        .collect()
}

/// Each list of numbers of `bits` bits that `given` can mean: in hex, in binary and in decimal.
fn readings(given: &str, bits: Option<usize>) -> Vec<Vec<u32>> {
    let numerals = numerals(given);
    let mut all = Vec::new();
    for radix in [2, 16, 10] {
        let digits: String = numerals
            .iter()
            .map(|numeral| numeral.digits.as_str())
            .collect();
        // A few 0s and 1s are hex or decimal.
        if radix == 2 && digits.len() < 5 {
            continue;
        }
        // Spaces may stand anywhere among bits, and need not stand between bytes.
        let size = bits.map_or(
            digits.len(),
            |bits| if radix == 2 { bits } else { bits / 4 },
        );
        let is_run = radix != 10
            && (bits.is_some() || radix == 2)
            && numerals
                .iter()
                .all(|numeral| numeral.radix.is_none_or(|own| own == radix));
        let is_grouped = radix == 2
            || numerals
                .iter()
                .all(|numeral| numeral.digits.len().is_multiple_of(2));
        if is_run
            && is_grouped
            && digits.is_ascii()
            && size > 0
            && digits.len().is_multiple_of(size)
        {
            let parts = (0..digits.len())
                .step_by(size)
                .map(|start| u32::from_str_radix(&digits[start..start + size], radix).ok());
            all.extend(parts.collect::<Option<Vec<u32>>>());
        }
        let each = numerals.iter().map(|numeral| {
            u32::from_str_radix(&numeral.digits, numeral.radix.unwrap_or(radix)).ok()
        });
        all.extend(each.collect::<Option<Vec<u32>>>());
    }
    all.retain(|numbers| {
        !numbers.is_empty()
            && numbers
                .iter()
                .all(|number| bits.is_none_or(|bits| number >> bits == 0))
    });
    all
}

/// The code points that `given` can mean. JavaScript spells one as two surrogates.
fn code_points(given: &str) -> Vec<Vec<u32>> {
    let joined = |units: &Vec<u32>| {
        let units: Vec<u16> = units
            .iter()
            .map(|&unit| unit.try_into().ok())
            .collect::<Option<_>>()?;
        Some(
            String::from_utf16(&units)
                .ok()?
                .chars()
                .map(u32::from)
                .collect(),
        )
    };
    let mut all = readings(given, None);
    if given.contains('\\') {
        all = all.iter().filter_map(joined).chain(all.clone()).collect();
    }
    all
}

fn count(given: &str, noun: Option<&str>) -> Vec<u32> {
    let [Numeral { digits, radix }, words @ ..] = &numerals(given)[..] else {
        return Vec::new();
    };
    let is_its_noun = |word: &Numeral| {
        noun.map_or(word.digits.chars().all(char::is_alphabetic), |noun| {
            word.digits.trim_end_matches('s') == noun
        })
    };
    if !words.last().is_none_or(is_its_noun) {
        return Vec::new();
    }
    let in_words = NUMBER_WORDS
        .iter()
        .position(|word| word == digits)
        .map(|number| number as u32);
    let in_binary = u32::from_str_radix(digits, 2)
        .ok()
        .filter(|_| radix.is_none() && digits.len() > 2);
    [
        u32::from_str_radix(digits, radix.unwrap_or(10)).ok(),
        in_words,
        in_binary,
    ]
    .into_iter()
    .flatten()
    .collect()
}

fn plain(text: &str) -> String {
    text.to_lowercase()
        .replace('-', " ")
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

impl Answer {
    /// Each value of its own kind that `given` can mean, the likeliest first.
    pub fn readings_of(&self, given: &str) -> Vec<Self> {
        match *self {
            // `U+00C3` is a character, whatever bytes it has.
            Self::Bytes(..) if given.to_lowercase().contains("u+") => Vec::new(),
            Self::Bytes(_, encoding) => {
                let literal = given.trim().strip_prefix("b'").unwrap_or(given);
                let bytes = |numbers: Vec<u32>| {
                    Self::Bytes(
                        numbers.into_iter().map(|number| number as u8).collect(),
                        encoding,
                    )
                };
                // Java's bytes have a sign.
                let signed = |numeral: &Numeral| {
                    Some(numeral.digits.parse::<i8>().ok()?.cast_unsigned().into())
                };
                let in_java = numerals(given)
                    .iter()
                    .map(signed)
                    .collect::<Option<Vec<u32>>>()
                    .filter(|_| given.contains('-'));
                readings(literal, Some(8))
                    .into_iter()
                    .chain(in_java)
                    .map(bytes)
                    .collect()
            }
            Self::Units(_) => readings(given, Some(16))
                .into_iter()
                .map(Self::Units)
                .collect(),
            Self::CodePoints(_) => code_points(given)
                .into_iter()
                .map(Self::CodePoints)
                .collect(),
            Self::Count(_, noun) => count(given, noun)
                .into_iter()
                .map(|number| Self::Count(number, noun))
                .collect(),
            Self::Digits(_, radix) => {
                let numerals = numerals(given);
                let digits: String = numerals
                    .iter()
                    .map(|numeral| numeral.digits.as_str())
                    .collect();
                let is_own = numerals
                    .iter()
                    .all(|numeral| numeral.radix.is_none_or(|own| own == radix));
                Vec::from_iter(
                    u8::from_str_radix(&digits, radix)
                        .ok()
                        .filter(|_| is_own)
                        .map(|value| Self::Digits(value, radix)),
                )
            }
            Self::Fault(_) => {
                let named = FAULTS
                    .iter()
                    .find(|(_, words)| words.contains(&plain(given).as_str()));
                Vec::from_iter(named.map(|(fault, _)| Self::Fault(Vec::from_iter(*fault))))
            }
            Self::Text(_) => vec![Self::Text(given.trim().into())],
            Self::Words(_) => vec![Self::Words(given.into())],
        }
    }

    pub fn is_met_by(&self, given: &str) -> bool {
        self.readings_of(given)
            .iter()
            .any(|reading| match (self, reading) {
                (Self::Fault(broken), Self::Fault(named)) => named
                    .first()
                    .map_or(broken.is_empty(), |named| broken.contains(named)),
                (Self::Words(right), Self::Words(given)) => plain(right) == plain(given),
                _ => reading == self,
            })
    }

    /// How such an answer is written.
    pub fn example(&self) -> &'static str {
        match self {
            Self::Bytes(..) => "bytes in hex, binary or decimal",
            Self::Units(_) => "units of four hex digits",
            Self::CodePoints(_) => "U+ and hex digits",
            Self::Count(..) => "a number",
            Self::Digits(_, 2) => "eight bits",
            Self::Digits(_, 10) => "a decimal number",
            Self::Digits(..) => "two hex digits",
            Self::Fault(_) => "the fault's name, or valid",
            Self::Text(_) => "the characters themselves",
            Self::Words(_) => "words",
        }
    }
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let spaced = |numbers: &[u32], spell: fn(u32) -> String| {
            numbers
                .iter()
                .copied()
                .map(spell)
                .collect::<Vec<_>>()
                .join(" ")
        };
        match self {
            Self::Bytes(bytes, _) => f.write_str(&hex(bytes)),
            Self::Units(units) => f.write_str(&spaced(units, |unit| format!("{unit:04x}"))),
            Self::CodePoints(codes) => f.write_str(&spaced(codes, notation)),
            Self::Count(number, _) => write!(f, "{number}"),
            Self::Digits(value, 2) => write!(f, "{value:08b}"),
            Self::Digits(value, 10) => write!(f, "{value}"),
            Self::Digits(value, _) => write!(f, "{value:02x}"),
            Self::Fault(broken) => {
                let named = FAULTS
                    .iter()
                    .find(|(fault, _)| fault.as_ref() == broken.first());
                f.write_str(named.map_or("", |(_, words)| words[0]))
            }
            Self::Text(text) | Self::Words(text) => f.write_str(text),
        }
    }
}

#[cfg(test)]
impl Answer {
    /// It in each notation that is right, written without the code that reads them.
    pub fn notations(&self) -> Vec<String> {
        let each = |numbers: &[u32], gap: &str, spell: &dyn Fn(u32) -> String| {
            numbers
                .iter()
                .map(|&number| spell(number))
                .collect::<Vec<_>>()
                .join(gap)
        };
        let mut all = vec![
            self.to_string(),
            self.to_string().to_uppercase(),
            format!(" {self} "),
        ];
        match self {
            Self::Bytes(bytes, _) => {
                let bytes: Vec<u32> = bytes.iter().map(|&byte| byte.into()).collect();
                all.extend([
                    each(&bytes, "", &|byte| format!("{byte:02x}")),
                    each(&bytes, ", ", &|byte| format!("{byte:#04X}")),
                    each(&bytes, "", &|byte| format!("\\x{byte:02x}")),
                    each(&bytes, "", &|byte| format!("%{byte:02X}")),
                    each(&bytes, " ", &|byte| format!("{byte:08b}")),
                    each(&bytes, " ", &|byte| {
                        format!("{byte:#b}").replace("0b0", "0b000")
                    }),
                    each(&bytes, " ", &|byte| {
                        format!("{:03b} {:05b}", byte >> 5, byte & 31)
                    }),
                    each(&bytes, "-", &|byte| format!("{byte:02X}")),
                    each(&bytes, " ", &|byte| (byte as u8 as i8).to_string()),
                    format!("[{}]", each(&bytes, ", ", &|byte| byte.to_string())),
                ]);
            }
            Self::Units(units) => all.extend([
                each(units, "", &|unit| format!("\\u{unit:04X}")),
                each(units, " ", &|unit| format!("U+{unit:04X}")),
                each(units, ", ", &|unit| format!("{unit:#x}")),
                each(units, "", &|unit| format!("{unit:04x}")),
                each(units, " ", &|unit| unit.to_string()),
                each(units, " ", &|unit| format!("{unit:016b}")),
            ]),
            Self::CodePoints(codes) => {
                let units = |code| {
                    char::from_u32(code)
                        .unwrap()
                        .encode_utf16(&mut [0; 2])
                        .iter()
                        .map(|unit| format!("\\u{unit:04X}"))
                        .collect()
                };
                all.extend([
                    each(codes, " ", &|code| format!("u+{code:x}")),
                    each(codes, " ", &|code| format!("{code:x}")),
                    each(codes, " ", &|code| format!("{code:#x}")),
                    each(codes, " ", &|code| code.to_string()),
                    each(codes, " ", &|code| format!("{code:b}")),
                    each(codes, "", &|code| format!("\\u{{{code:x}}}")),
                    each(codes, "", &|code| format!("\\U{code:08x}")),
                    each(codes, "", &|code| format!("&#{code};")),
                    each(codes, "", &units),
                ]);
            }
            Self::Count(number, noun) => {
                all.extend([
                    format!("{number} {}s", noun.unwrap_or("bit")),
                    format!("{number:#x}"),
                    format!("{number:#05b}"),
                ]);
                all.extend(
                    NUMBER_WORDS
                        .get(*number as usize)
                        .map(|word| word.to_string()),
                );
            }
            Self::Digits(value, 16) => all.push(format!("{value:#04x}")),
            _ => {}
        }
        all
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn another_value_or_another_kind_is_not_accepted() {
        let cow = Answer::Units(vec![0xd83d, 0xdc04]);
        let bytes = Answer::Bytes(vec![0, 0x48, 0, 0x69], Encoding::UTF_16BE);
        for (answer, wrong) in [
            (&cow, "U+1F404"),
            (&cow, "dc04 d83d"),
            (&bytes, "48 00 69"),
            (&bytes, "48 69"),
            (&bytes, ""),
            (&Answer::Count(2, None), "10"),
            (&Answer::Count(6, None), "6 7"),
            (&Answer::Count(6, None), "-6"),
            (&Answer::Count(6, Some("byte")), "6 characters"),
            (&Answer::Digits(42, 10), "-42"),
            (&Answer::Text("É".into()), "é"),
            (&bytes, "U+0000 U+0048 U+0000 U+0069"),
            (&Answer::CodePoints(vec![0xe9]), "c3 a9"),
            (&Answer::CodePoints(vec![0x41]), "U+65"),
            (&Answer::CodePoints(vec![0x1f404]), "d83d dc04"),
            (&Answer::Digits(0x2a, 10), "00101010"),
            (&Answer::Digits(0x2a, 10), "0x2a"),
            (&Answer::Fault(vec![Malformed::Overlong]), "valid"),
            (&Answer::Fault(Vec::new()), "invalid"),
        ] {
            assert!(!answer.is_met_by(wrong), "{wrong}");
        }
    }
}
