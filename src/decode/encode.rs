//! Text to bytes, exactly: a character that the encoding lacks is reported, never replaced.

use encoding_rs::EncoderResult;

use super::{ByteOrder, Encoding, Scheme};

impl Encoding {
    /// Appends `text` to `out` in this encoding. At a character that it lacks, stops and gives that one's index.
    pub(crate) fn encode_into(self, text: &str, out: &mut Vec<u8>) -> Result<(), usize> {
        match self.scheme() {
            Scheme::Utf8 => out.extend_from_slice(text.as_bytes()),
            Scheme::Utf16(order) | Scheme::Utf16StrayCr(order) => {
                let mut units = vec![0; text.len()];
                let count = encoding_rs::mem::convert_str_to_utf16(text, &mut units);
                let bytes = |unit: &u16| {
                    if order == ByteOrder::Little {
                        unit.to_le_bytes()
                    } else {
                        unit.to_be_bytes()
                    }
                };
                out.extend(units[..count].iter().flat_map(bytes));
            }
            Scheme::Utf32(ByteOrder::Little) => {
                out.extend(text.chars().flat_map(|c| u32::from(c).to_le_bytes()))
            }
            Scheme::Utf32(ByteOrder::Big) => {
                out.extend(text.chars().flat_map(|c| u32::from(c).to_be_bytes()))
            }
            Scheme::SingleByte(super::encoding::CodePage::Whatwg(library)) => {
                return by_library(library, text, out);
            }
            Scheme::Utf7 => super::utf7::encode(text, out),
            Scheme::SingleByte(_) | Scheme::Ebcdic(_) => {
                for (index, c) in text.char_indices() {
                    out.push(self.single_byte_for(c).ok_or(index)?);
                }
            }
            Scheme::MultiByte(library) => return self.exactly_by_library(library, text, out),
            Scheme::Iso2022Jp => {
                return self.exactly_by_library(encoding_rs::ISO_2022_JP, text, out);
            }
        }
        Ok(())
    }

    /// `text` in this encoding, if it has every character.
    pub(crate) fn encode(self, text: &str) -> Option<Vec<u8>> {
        let mut out = Vec::new();
        self.encode_into(text, &mut out).ok().map(|()| out)
    }

    fn single_byte_for(self, c: char) -> Option<u8> {
        if let Scheme::Ebcdic(table) = self.scheme() {
            return Some(table.iter().position(|&known| known == c)? as u8);
        }
        let high = || {
            self.high_half()?
                .iter()
                .position(|&known| known == Some(c))
                .map(|index| 0x80 | index as u8)
        };
        if c.is_ascii() { Some(c as u8) } else { high() }
    }

    /// The WHATWG Japanese encoders fold a few characters into others (`¥` into `\`), which is not exact.
    fn exactly_by_library(
        self,
        library: &'static encoding_rs::Encoding,
        text: &str,
        out: &mut Vec<u8>,
    ) -> Result<(), usize> {
        let start = out.len();
        let result = by_library(library, text, out);
        let written = &text[..result.err().unwrap_or(text.len())];
        let read_back = self.decode(&out[start..]);
        if read_back == written.as_bytes() {
            return result;
        }
        let same = written
            .bytes()
            .zip(read_back)
            .take_while(|(wanted, got)| wanted == got)
            .count();
        let exact = written.floor_char_boundary(same);
        out.truncate(start);
        by_library(library, &text[..exact], out).and(Err(exact))
    }
}

fn by_library(
    library: &'static encoding_rs::Encoding,
    text: &str,
    out: &mut Vec<u8>,
) -> Result<(), usize> {
    let mut encoder = library.new_encoder();
    let mut read = 0;
    let mut buffer = [0; 1024];
    loop {
        let (result, count, written) =
            encoder.encode_from_utf8_without_replacement(&text[read..], &mut buffer, true);
        out.extend_from_slice(&buffer[..written]);
        read += count;
        match result {
            EncoderResult::InputEmpty => return Ok(()),
            EncoderResult::OutputFull => {}
            EncoderResult::Unmappable(_) => {
                // ISO-2022-JP must be left in its ASCII state.
                let (.., written) =
                    encoder.encode_from_utf8_without_replacement("", &mut buffer, true);
                out.extend_from_slice(&buffer[..written]);
                return Err(text.floor_char_boundary(read - 1));
            }
        }
    }
}
