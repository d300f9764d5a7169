//! Hex beside glyphs, at speed: each sequence's cells are worked out once, and rows are written in fixed-size stores.

use super::slices::Slice;
use super::{Style, offset_in_hex};
use crate::decode::{Encoding, Sequence};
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
    filler: Printed,
    /// The cells of well-formed sequences, by a hash of their bytes; and those bytes with their encoding.
    known: Vec<[Printed; 4]>,
    keys: Vec<(u32, Option<Encoding>)>,
    cells: Vec<Printed>,
}

impl Cache {
    pub fn new() -> Self {
        let filler = Printed {
            glyph: Glyph::FILLER.bytes,
            glyph_length: Glyph::FILLER.length,
            glyph_tone: FAINT,
            ..Printed::default()
        };
        let mut cache = Self {
            tones: Vec::new(),
            escapes: [[0; 16]; 16],
            filler,
            known: Vec::new(),
            keys: Vec::new(),
            cells: Vec::new(),
        };
        [Tone::Plain, Tone::Faint]
            .into_iter()
            .for_each(|tone| _ = cache.index_of(tone));
        cache
    }

    fn index_of(&mut self, tone: Tone) -> u8 {
        self.tones
            .iter()
            .position(|&known| known == tone)
            .unwrap_or_else(|| {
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

    /// Works out the cells of `sequence`, and writes them at `at`.
    fn lay_out(&mut self, sequence: &Sequence, at: usize) {
        for (
            index,
            Cell {
                byte,
                tone,
                glyph,
                glyph_tone,
                left,
                right,
            },
        ) in cells(sequence).enumerate()
        {
            let tone = self.index_of(tone);
            let glyph_tone = self.index_of(glyph_tone);
            self.cells[at + index] = Printed {
                glyph: glyph.bytes,
                glyph_length: glyph.length,
                digits: hex_digits(byte),
                left,
                right,
                tone,
                glyph_tone,
            };
        }
    }

    /// The slot and the key for the sequence that starts `bytes`, if it has the usual length.
    #[inline(always)]
    fn look_up(&self, bytes: &[u8], length: u8) -> Option<(usize, u32)> {
        let key =
            u32::from_le_bytes(*bytes.first_chunk()?) & u32::MAX >> (32 - 8 * u32::from(length));
        Some((
            (key.wrapping_mul(0x9e37_79b1) >> 17) as usize & (self.keys.len() - 1),
            key,
        ))
    }

    /// Copies the cells of known sequences from the first `limit` of `bytes` to `at`, and gives their length.
    /// Nothing here branches on the kind of character, which is what makes mixed scripts quick.
    fn copy_known(
        &mut self,
        bytes: &[u8],
        limit: usize,
        at: usize,
        (encoding, lengths): (Encoding, &[u8; 256]),
    ) -> usize {
        let mut done = 0;
        while done < limit {
            let length = lengths[usize::from(bytes[done])];
            let Some((slot, _)) = self
                .look_up(&bytes[done..], length)
                .filter(|&(slot, key)| self.keys[slot] == (key, Some(encoding)))
            else {
                break;
            };
            self.cells[at + done..][..4].copy_from_slice(&self.known[slot]);
            done += usize::from(length);
        }
        done
    }

    /// Lays out a cell for each byte of `slice`, after [`SLACK`] others.
    fn fill(&mut self, slice: &Slice) {
        let length = (slice.range.end - slice.range.start) as usize;
        self.cells
            .resize(self.cells.len().max(length + 3 * SLACK), Printed::default());
        self.keys
            .resize(self.keys.len().max(length.next_power_of_two()), (0, None));
        self.known.resize(self.keys.len(), [Printed::default(); 4]);
        let place = |offset: u64| (offset + SLACK as u64 - slice.range.start) as usize;
        for (mut onward, wanted) in slice.runs() {
            let lengths = onward
                .clone()
                .next()
                .and_then(|first| first.encoding.usual_lengths());
            while let ((bytes, _), Some(sequence)) = (
                onward.rest(),
                onward.next().filter(|next| next.offset < wanted.end),
            ) {
                if sequence.end() <= wanted.start {
                    continue;
                }
                let at = place(sequence.offset);
                let encoding = sequence.encoding;
                self.lay_out(&sequence, at);
                let Some(lengths) = &lengths else { continue };
                let usual = lengths[usize::from(bytes[0])];
                let is_usual =
                    sequence.char().is_some() && sequence.bytes().len() == usize::from(usual);
                if is_usual && let Some((slot, key)) = self.look_up(bytes, usual) {
                    self.keys[slot] = (key, Some(encoding));
                    self.known[slot].copy_from_slice(&self.cells[at..at + 4]);
                }
                let (rest, offset) = onward.rest();
                onward.pass(self.copy_known(
                    rest,
                    wanted.end.saturating_sub(offset) as usize,
                    place(offset),
                    (encoding, lengths),
                ));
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
            self.put(
                escape,
                if tone == self.tone {
                    0
                } else {
                    escape[15].into()
                },
            );
            self.tone = tone;
        }
    }

    #[inline(always)]
    fn row(&mut self, offset: u64, digits: usize, row: &[Printed], filler: Printed) {
        let (text, start) = offset_in_hex(offset, digits);
        self.switch_to(FAINT);
        self.put(
            (u128::from_le_bytes(text) >> (8 * start)).to_le_bytes(),
            16 - start,
        );
        self.put(*b" ", 1);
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
        (hex_width(row.len())..=hex_width(COLUMNS)).for_each(|_| self.put(*b" ", 1));
        for (index, cell) in row.iter().enumerate() {
            let cell = if index == 0 && cell.glyph_length == 0 {
                &filler
            } else {
                cell
            };
            self.switch_to(cell.glyph_tone);
            self.put(cell.glyph, cell.glyph_length.into());
        }
        self.switch_to(PLAIN);
        self.put(*b"\n", 1);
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

fn write_rows<const COLOUR: bool>(
    slice: &Slice,
    style: Style,
    cache: &Cache,
    out: &mut Vec<u8>,
) -> usize {
    let (rows, rest) = cache.cells[SLACK..SLACK + (slice.range.end - slice.range.start) as usize]
        .as_chunks::<COLUMNS>();
    let mut length = 0;
    let mut offset = slice.range.start;
    for row in rows
        .iter()
        .map(|row| &row[..])
        .chain((!rest.is_empty()).then_some(rest))
    {
        if out.len() < length + 2 * ROW_ROOM {
            out.resize(2 * length + 2 * ROW_ROOM, 0);
        }
        let Some(room) = out[length..].first_chunk_mut() else {
            break;
        };
        let mut writer = RowWriter::<COLOUR> {
            out: room,
            at: 0,
            tone: PLAIN,
            escapes: &cache.escapes,
        };
        // A full row is written apart, so that its loops unroll.
        match row.as_array::<COLUMNS>() {
            Some(full) => writer.row(offset, style.offset_digits, full, cache.filler),
            None => writer.row(offset, style.offset_digits, row, cache.filler),
        }
        length += writer.at;
        offset += COLUMNS as u64;
    }
    length
}
