//! The iterator over sequences, and the way to find a boundary from the middle of a text.

use super::legacy::{self, Shift};
use super::pairs::Pairs;
use super::{Encoding, LONGEST_SEQUENCE, Scheme, Sequence, Value, utf7, utf8, wide};

/// How far back a multi-byte legacy encoding is searched for a sure boundary.
const LEGACY_LOOKBACK: usize = 2048;

/// Cuts `bytes` into annotated sequences, with no gap and no overlap.
///
/// ```
/// use mojiscope::{Encoding, Malformed, sequences};
///
/// let all: Vec<_> = sequences(b"\xc3\xa9\xe2\x82!", Encoding::UTF_8).collect();
/// assert_eq!(all[0].name(), "LATIN SMALL LETTER E WITH ACUTE");
/// assert_eq!(all[1].malformation().map(|fault| fault.kind), Some(Malformed::Truncated));
/// assert_eq!(all[2].char(), Some('!'));
/// ```
pub fn sequences(bytes: &[u8], encoding: Encoding) -> Sequences<'_> {
    Sequences {
        rest: bytes,
        offset: 0,
        encoding,
        shift: legacy::ASCII_SHIFT,
        base64: None,
    }
}

/// The iterator that [`sequences`] returns.
#[derive(Clone, Debug)]
pub struct Sequences<'a> {
    rest: &'a [u8],
    offset: u64,
    encoding: Encoding,
    shift: Shift,
    base64: Option<utf7::Bits>,
}

impl<'a> Sequences<'a> {
    /// The bytes that are left, and the offset of the first.
    #[inline]
    pub(crate) fn rest(&self) -> (&'a [u8], u64) {
        (self.rest, self.offset)
    }

    /// Passes over whole sequences that the caller has recognised by their bytes.
    #[inline]
    pub(crate) fn pass(&mut self, length: usize) {
        self.rest = &self.rest[length..];
        self.offset += length as u64;
    }

    /// Numbers the first byte `offset` instead of 0.
    pub fn starting_at(self, offset: u64) -> Self {
        Self { offset, ..self }
    }
}

impl Iterator for Sequences<'_> {
    type Item = Sequence;

    #[inline]
    fn next(&mut self) -> Option<Sequence> {
        let bytes = Some(self.rest).filter(|rest| !rest.is_empty())?;
        let (length, value) = match self.encoding.scheme() {
            Scheme::Utf8 => utf8::first(bytes),
            Scheme::Utf16(order) => wide::first_utf16(bytes, order),
            Scheme::Utf16StrayCr(order) => wide::first_utf16_with_stray_cr(bytes, order),
            Scheme::Utf32(order) => wide::first_utf32(bytes, order),
            Scheme::SingleByte(_) => (1, legacy::single_byte(bytes[0], self.encoding.high_half()?)),
            Scheme::MultiByte(library) => Pairs::of(self.encoding, library).first(bytes),
            Scheme::Iso2022Jp => legacy::first_iso_2022_jp(bytes, &mut self.shift),
            Scheme::Utf7 => utf7::first(bytes, &mut self.base64),
            Scheme::Ebcdic(table) => (1, Value::Char(table[usize::from(bytes[0])])),
        };
        let sequence = Sequence::new(self.offset, self.encoding, bytes, length, value);
        self.rest = &bytes[length..];
        self.offset += length as u64;
        Some(sequence)
    }
}

/// Whether `byte` is never the second, third or fourth of a character, in any multi-byte encoding.
#[inline]
pub fn stands_alone(byte: u8) -> bool {
    byte < 0x30
}

/// A place from which decoding can start.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Boundary {
    pub index: usize,
    /// Nothing within reach proves that a sequence starts here.
    pub assumed: bool,
}

impl Encoding {
    /// For each first byte, the usual length of a sequence; `None` if bytes mean different things in different places.
    pub(crate) fn usual_lengths(self) -> Option<[u8; 256]> {
        let length = |byte: u8| match self.scheme() {
            Scheme::Utf8 => (byte.leading_ones() as u8).clamp(1, 4),
            Scheme::MultiByte(_) => 1 + u8::from(byte > 0x80),
            _ => self.unit() as u8,
        };
        (!self.has_state() && !self.has_stray_cr())
            .then(|| std::array::from_fn(|byte| length(byte as u8)))
    }

    /// How many bytes before an offset [`Self::boundary`] needs. It is a whole number of code units.
    pub(crate) fn lookback(self) -> usize {
        match self.scheme() {
            Scheme::MultiByte(_) => LEGACY_LOOKBACK,
            Scheme::Iso2022Jp | Scheme::Utf7 => 8 * LEGACY_LOOKBACK,
            // Each stray CR shifts all that follows, so only the start of the text is sure.
            Scheme::Utf16StrayCr(_) => 1 << 20,
            _ => LONGEST_SEQUENCE.next_multiple_of(4),
        }
    }

    /// A boundary at or before `at`. The first byte of `bytes` starts a code unit, and is the last resort.
    pub(crate) fn boundary(self, bytes: &[u8], at: usize) -> Boundary {
        let index = match self.scheme() {
            Scheme::Utf8 => Some(utf8::start_of(bytes, at)),
            Scheme::SingleByte(_) | Scheme::Ebcdic(_) => Some(at),
            Scheme::Utf7 => (0..=at).rev().find(|&index| {
                bytes
                    .get(index)
                    .is_some_and(|&byte| utf7::ends_base64(byte))
            }),
            Scheme::Utf32(_) => Some(at & !3),
            Scheme::Utf16StrayCr(_) => Some(0),
            Scheme::Utf16(order) => {
                let unit = at & !1;
                let ends_pair = unit >= 2 && wide::first_utf16(&bytes[unit - 2..], order).0 == 4;
                Some(if ends_pair { unit - 2 } else { unit })
            }
            Scheme::MultiByte(_) => (0..=at)
                .rev()
                .find(|&index| bytes.get(index).is_some_and(|&byte| stands_alone(byte))),
            Scheme::Iso2022Jp => (0..=at)
                .rev()
                .find(|&index| legacy::shift_at(&bytes[index..]).is_some()),
        };
        Boundary {
            index: index.unwrap_or(0),
            assumed: index.is_none(),
        }
    }

    /// The start of the sequence that holds byte `at`.
    pub(crate) fn start_of(self, bytes: &[u8], at: usize) -> usize {
        let from = self.boundary(bytes, at).index;
        let mut onward = sequences(&bytes[from..], self).starting_at(from as u64);
        onward
            .find(|sequence| sequence.end() > at as u64)
            .map_or(at, |sequence| sequence.offset as usize)
    }
}

impl Sequence {
    /// Whether it is the character `c`.
    #[inline]
    pub(crate) fn is(&self, c: char) -> bool {
        self.value == Value::Char(c)
    }
}
