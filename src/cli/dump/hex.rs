//! Hex beside glyphs, at speed: each sequence's cells are worked out once, and rows are written in fixed-size stores.

use super::slices::Slice;
use super::{Style, offset_in_hex};
use crate::decode::{Encoding, Sequence, sequences};
use crate::layout::hex::{Cell, GROUP, between, cells, hex_width};
use crate::layout::{Glyph, Tone};
use crate::unicode::escape::hex_digits;

const COLUMNS: usize = 16;
/// More than the longest row in colour.
const ROW_ROOM: usize = 1024;

/// Up to fifteen bytes and their count, so that writing them is one store.
type Snippet = [u8; 16];

fn snippet(bytes: &[u8]) -> Snippet {
    let mut snippet = [0; 16];
    snippet[..bytes.len()].copy_from_slice(bytes);
    snippet[15] = bytes.len() as u8;
    snippet
}

/// A [`Cell`] ready to print. Its tones are indexes into the cache's escapes.
#[derive(Clone, Copy, Default)]
#[repr(C, align(16))]
struct Printed {
    glyph: [u8; 8],
    glyph_length: u8,
    digits: [u8; 2],
    left: u8,
    right: u8,
    tone: u8,
    glyph_tone: u8,
}

pub struct Cache {
    tones: Vec<Tone>,
    escapes: [Snippet; 16],
    ascii: [Printed; 128],
    filler: Printed,
    /// By a hash of the first four bytes: those bytes with the sequence's length and encoding, and its cells.
    known: Vec<(Option<Key>, [Printed; 4])>,
    cells: Vec<Printed>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Key(u32, u8, Encoding, Option<char>);

impl Cache {
    pub fn new() -> Self {
        let mut cache = Self {
            tones: Vec::new(),
            escapes: [[0; 16]; 16],
            ascii: [Printed::default(); 128],
            filler: Printed::default(),
            known: Vec::new(),
            cells: Vec::new(),
        };
        [Tone::Plain, Tone::Faint].into_iter().for_each(|tone| _ = cache.index_of(tone));
        let ascii: [u8; 128] = std::array::from_fn(|byte| byte as u8);
        for (index, sequence) in sequences(&ascii, Encoding::UTF_8).enumerate() {
            cache.ascii[index] = cache.printed(&sequence)[0];
        }
        cache.filler = Printed {
            glyph: Glyph::FILLER.bytes,
            glyph_length: Glyph::FILLER.length,
            glyph_tone: FAINT,
            ..Printed::default()
        };
        cache
    }

    fn index_of(&mut self, tone: Tone) -> u8 {
        self.tones.iter().position(|&known| known == tone).unwrap_or_else(|| {
            // One escape that resets and sets is shorter than two.
            let codes: String = tone
                .style()
                .to_string()
                .split(['\x1b', '[', 'm'])
                .filter(|code| !code.is_empty())
                .map(|code| format!(";{code}"))
                .collect();
            self.escapes[self.tones.len()] = snippet(format!("\x1b[0{codes}m").as_bytes());
            self.tones.push(tone);
            self.tones.len() - 1
        }) as u8
    }

    #[cold]
    fn printed(&mut self, sequence: &Sequence) -> Vec<Printed> {
        let print = |Cell { byte, tone, glyph, glyph_tone, left, right }| Printed {
            glyph: glyph.bytes,
            glyph_length: glyph.length,
            digits: hex_digits(byte),
            left,
            right,
            tone: self.index_of(tone),
            glyph_tone: self.index_of(glyph_tone),
        };
        cells(sequence).map(print).collect()
    }

    /// Writes the cells of `sequence` at `at`.
    #[inline]
    fn place(&mut self, sequence: &Sequence, at: usize) {
        let length = sequence.bytes().len();
        if length > 4 {
            let long = self.printed(sequence);
            return self.cells[at..at + length].copy_from_slice(&long);
        }
        let key = Key(sequence.first_four(), length as u8, sequence.encoding, sequence.char());
        let slot = (key.0.wrapping_mul(0x9e37_79b1) >> 16) as usize & (self.known.len() - 1);
        if self.known[slot].0 != Some(key) {
            let printed = self.printed(sequence);
            self.known[slot] = (Some(key), std::array::from_fn(|index| printed[index.min(length - 1)]));
        }
        self.cells[at..at + 4].copy_from_slice(&self.known[slot].1);
    }

    /// Lays out a cell for each byte of `slice`, after [`SLACK`] others.
    fn fill(&mut self, slice: &Slice) {
        let length = (slice.range.end - slice.range.start) as usize;
        self.cells.resize(self.cells.len().max(length + 3 * SLACK), Printed::default());
        self.known.resize(self.known.len().max((length / 2).next_power_of_two()), (None, [Printed::default(); 4]));
        for (mut onward, wanted) in slice.runs() {
            let place = |offset: u64| (offset + SLACK as u64 - slice.range.start) as usize;
            while let Some(sequence) = onward.next().filter(|sequence| sequence.offset < wanted.end) {
                if sequence.end() > wanted.start {
                    self.place(&sequence, place(sequence.offset));
                    let ascii = onward.take_ascii(wanted.end.saturating_sub(sequence.end()) as usize);
                    for (cell, &byte) in self.cells[place(sequence.end())..].iter_mut().zip(ascii) {
                        *cell = self.ascii[usize::from(byte & 0x7f)];
                    }
                }
            }
        }
    }
}

const PLAIN: u8 = 0;
const FAINT: u8 = 1;
/// Room for the part of a sequence that lies outside a slice.
const SLACK: usize = 8;

struct RowWriter<'a, const COLOUR: bool> {
    out: &'a mut [u8; ROW_ROOM + 16],
    at: usize,
    tone: u8,
    escapes: &'a [Snippet; 16],
}

impl<const COLOUR: bool> RowWriter<'_, COLOUR> {
    /// Stores all of `bytes`, and keeps the first `length`.
    #[inline(always)]
    fn put<const N: usize>(&mut self, bytes: [u8; N], length: usize) {
        self.out[self.at % ROW_ROOM..][..N].copy_from_slice(&bytes);
        self.at += length;
    }

    #[inline(always)]
    fn switch_to(&mut self, tone: u8) {
        if COLOUR {
            let escape = self.escapes[usize::from(tone % 16)];
            self.put(escape, if tone == self.tone { 0 } else { escape[15].into() });
            self.tone = tone;
        }
    }

    #[inline(always)]
    fn row(&mut self, offset: u64, digits: usize, row: &[Printed], filler: Printed) {
        let (text, start) = offset_in_hex(offset, digits);
        self.switch_to(FAINT);
        self.put((u128::from_le_bytes(text) >> (8 * start)).to_le_bytes(), 16 - start);
        self.put([b' '], 1);
        for group in row.chunks(GROUP) {
            let mut right = b' ';
            for cell in group {
                let gap = between(right, cell.left);
                // A bracket has the tone of the fault that it closes or opens.
                let gap_is_last = COLOUR && right == b']';
                self.put([gap], usize::from(gap_is_last));
                self.switch_to(cell.tone);
                self.put([gap], usize::from(!gap_is_last));
                self.put(cell.digits, 2);
                right = cell.right;
            }
            self.put([right], 1);
        }
        (hex_width(row.len())..=hex_width(COLUMNS)).for_each(|_| self.put([b' '], 1));
        for (index, cell) in row.iter().enumerate() {
            let cell = if index == 0 && cell.glyph_length == 0 { &filler } else { cell };
            self.switch_to(cell.glyph_tone);
            self.put(cell.glyph, cell.glyph_length.into());
        }
        self.switch_to(PLAIN);
        self.put([b'\n'], 1);
    }
}

/// Lays `slice` out in `out`, and gives the length.
pub fn print(slice: &Slice, style: Style, cache: &mut Cache, out: &mut Vec<u8>) -> usize {
    cache.fill(slice);
    if style.has_colour {
        write_rows::<true>(slice, style, cache, out)
    } else {
        write_rows::<false>(slice, style, cache, out)
    }
}

fn write_rows<const COLOUR: bool>(slice: &Slice, style: Style, cache: &Cache, out: &mut Vec<u8>) -> usize {
    let (rows, rest) =
        cache.cells[SLACK..SLACK + (slice.range.end - slice.range.start) as usize].as_chunks::<COLUMNS>();
    let (mut length, mut offset) = (0, slice.range.start);
    for row in rows.iter().map(|row| &row[..]).chain((!rest.is_empty()).then_some(rest)) {
        if out.len() < length + 2 * ROW_ROOM {
            out.resize(2 * length + 2 * ROW_ROOM, 0);
        }
        let Some(room) = out[length..].first_chunk_mut() else { break };
        let mut writer = RowWriter::<COLOUR> { out: room, at: 0, tone: PLAIN, escapes: &cache.escapes };
        // A full row is written apart, so that its loops unroll.
        match row.as_array::<COLUMNS>() {
            Some(full) => writer.row(offset, style.offset_digits, full, cache.filler),
            None => writer.row(offset, style.offset_digits, row, cache.filler),
        }
        (length, offset) = (length + writer.at, offset + COLUMNS as u64);
    }
    length
}
