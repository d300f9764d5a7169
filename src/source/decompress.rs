//! Reads the contents of gzip, zstd, xz and bzip2 archives, of one member or several.

use std::io::{self, BufRead, BufReader, Cursor, Read};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use bzip2::bufread::BzDecoder;
use flate2::bufread::GzDecoder;

/// An archive is taken for a bomb once it has given this much, at more than [`BOMB_RATIO`] times its own size.
const BOMB_SIZE: u64 = 2 << 30;
const BOMB_RATIO: u64 = 500;
/// The most history that a decoder may keep; `zstd --long` and `xz -9` stay within it.
const WINDOW_LIMIT: u64 = 256 << 20;

pub const LONGEST_MAGIC: usize = 10;
pub fn is_bomb(packed: u64, unpacked: u64) -> bool {
    unpacked > BOMB_SIZE && unpacked / BOMB_RATIO > packed
}

/// `?` stands for any byte, and `_` for those from `50` to `5f`, which start the skippable frames of zstd.
const MAGICS: [(&[u8], Compression); 6] = [
    (b"\x1f\x8b\x08", Compression::Gzip),
    (b"\x28\xb5\x2f\xfd", Compression::Zstd),
    (b"_\x2a\x4d\x18", Compression::Zstd),
    (b"\xfd7zXZ\0", Compression::Xz),
    (b"BZh?1AY&SY", Compression::Bzip2),
    (b"BZh?\x17rE8P\x90", Compression::Bzip2),
];

/// A compression format.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compression {
    /// gzip, as in `.gz`.
    Gzip,
    /// Zstandard, as in `.zst`.
    Zstd,
    /// xz.
    Xz,
    /// bzip2, as in `.bz2`.
    Bzip2,
}

type Stream = Box<dyn Read + Send>;

fn agrees(magic: &[u8], start: &[u8]) -> bool {
    magic.iter().zip(start).all(|(&wanted, &got)| match wanted {
        b'?' => true,
        b'_' => matches!(got, 0x50..=0x5f),
        _ => wanted == got,
    })
}

impl Compression {
    pub(crate) fn of(start: &[u8]) -> Option<Self> {
        MAGICS
            .iter()
            .find(|(magic, _)| start.len() >= magic.len() && agrees(magic, start))
            .map(|&(_, format)| format)
    }

    /// The format that the extension of `path` stands for.
    pub(crate) fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "gz" => Some(Self::Gzip),
            "zst" => Some(Self::Zstd),
            "xz" => Some(Self::Xz),
            "bz2" => Some(Self::Bzip2),
            _ => None,
        }
    }

    /// The name of its program.
    pub fn name(self) -> &'static str {
        ["gzip", "zstd", "xz", "bzip2"][self as usize]
    }

    fn decoder(self, archive: impl BufRead + Send + 'static) -> io::Result<Stream> {
        Ok(match self {
            Self::Gzip => Members::boxed(archive, GzDecoder::new, GzDecoder::into_inner),
            Self::Bzip2 => Members::boxed(archive, BzDecoder::new, BzDecoder::into_inner),
            Self::Xz => {
                let kibibytes = (WINDOW_LIMIT >> 10) as u32;
                Box::new(lzma_rust2::XzReader::new_mem_limit(
                    archive, true, kibibytes,
                ))
            }
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(archive)?;
                decoder.window_log_max(WINDOW_LIMIT.ilog2())?;
                Box::new(decoder)
            }
        })
    }
}

/// A stream that looks at its first bytes when it is first read, and unpacks itself if they announce an archive.
pub struct Unpacking {
    stream: Stream,
    looked: bool,
    format: Arc<OnceLock<Compression>>,
    taken: Arc<AtomicU64>,
    given: u64,
    is_bomb: fn(u64, u64) -> bool,
}

impl Unpacking {
    pub fn new(stream: Stream, format: Arc<OnceLock<Compression>>) -> Self {
        Self {
            stream,
            looked: false,
            format,
            taken: Arc::default(),
            given: 0,
            is_bomb,
        }
    }

    fn look(&mut self) -> io::Result<()> {
        let mut start = Vec::new();
        // Stop as soon as no magic can match, so that a slow pipe shows its first byte at once.
        while MAGICS
            .iter()
            .any(|(magic, _)| start.len() < magic.len() && agrees(magic, &start))
        {
            if self.stream.by_ref().take(1).read_to_end(&mut start)? == 0 {
                break;
            }
        }
        let format = Compression::of(&start);
        let whole =
            Cursor::new(start).chain(std::mem::replace(&mut self.stream, Box::new(io::empty())));
        self.stream = match format {
            Some(format) => {
                let archive = Counted {
                    reader: BufReader::with_capacity(1 << 16, whole),
                    taken: Arc::clone(&self.taken),
                };
                self.format.get_or_init(|| format).decoder(archive)?
            }
            None => Box::new(whole),
        };
        self.looked = true;
        Ok(())
    }
}

impl Read for Unpacking {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if !self.looked {
            self.look()?;
        }
        let result = self.stream.read(buffer);
        let Some(format) = self.format.get().map(|format| format.name()) else {
            return result;
        };
        let taken = self.taken.load(Ordering::Relaxed);
        let given = self.given;
        let count = result.map_err(|cause| {
            io::Error::other(format!(
                "the {format} data breaks at its byte {taken}, after {given} bytes of contents: {cause}"
            ))
        })?;
        self.given += count as u64;
        if (self.is_bomb)(taken, given) {
            return Err(io::Error::other(format!(
                "refused as a decompression bomb: {taken} bytes of {format} gave {given}; to read it anyway, unpack it into a pipe"
            )));
        }
        Ok(count)
    }
}

/// Counts the bytes that a decoder has taken from the archive.
struct Counted<R> {
    reader: BufReader<R>,
    taken: Arc<AtomicU64>,
}

impl<R: Read> Read for Counted<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.fill_buf()?.read(buffer)?;
        self.consume(count);
        Ok(count)
    }
}

impl<R: Read> BufRead for Counted<R> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        self.reader.fill_buf()
    }

    fn consume(&mut self, count: usize) {
        self.reader.consume(count);
        self.taken.fetch_add(count as u64, Ordering::Relaxed);
    }
}

/// Each member of an archive in turn. The libraries' own readers fail on the zeros that tapes and `dd` pad one with.
struct Members<R, D> {
    member: Option<D>,
    open: fn(R) -> D,
    close: fn(D) -> R,
}

impl<R: BufRead + 'static, D: Read + Send + 'static> Members<R, D> {
    fn boxed(archive: R, open: fn(R) -> D, close: fn(D) -> R) -> Stream {
        let member = Some(open(archive));
        Box::new(Self {
            member,
            open,
            close,
        })
    }
}

impl<R: BufRead, D: Read> Read for Members<R, D> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while let Some(mut member) = self.member.take() {
            let result = member.read(buffer);
            if !matches!(result, Ok(0)) || buffer.is_empty() {
                self.member = Some(member);
                return result;
            }
            let mut archive = (self.close)(member);
            if has_more_after_zeros(&mut archive)? {
                self.member = Some((self.open)(archive));
            }
        }
        Ok(0)
    }
}

fn has_more_after_zeros(archive: &mut impl BufRead) -> io::Result<bool> {
    loop {
        let ahead = archive.fill_buf()?;
        let zeros = ahead.iter().take_while(|&&byte| byte == 0).count();
        if zeros == 0 {
            return Ok(!ahead.is_empty());
        }
        archive.consume(zeros);
    }
}

#[cfg(test)]
mod tests {
    use std::io::Write;

    use super::*;

    fn pack(format: Compression, contents: &[u8]) -> Vec<u8> {
        let mut archive = Vec::new();
        match format {
            Compression::Gzip => drop(
                flate2::read::GzEncoder::new(contents, Default::default())
                    .read_to_end(&mut archive),
            ),
            Compression::Bzip2 => drop(
                bzip2::read::BzEncoder::new(contents, Default::default()).read_to_end(&mut archive),
            ),
            Compression::Zstd => archive = zstd::encode_all(contents, 1).unwrap(),
            Compression::Xz => {
                let mut writer =
                    lzma_rust2::XzWriter::new(&mut archive, lzma_rust2::XzOptions::with_preset(1))
                        .unwrap();
                writer.write_all(contents).unwrap();
                writer.finish().unwrap();
            }
        }
        archive
    }

    fn unpacking(archive: &[u8]) -> Unpacking {
        Unpacking::new(Box::new(Cursor::new(archive.to_vec())), Arc::default())
    }

    const FORMATS: [Compression; 4] = [
        Compression::Gzip,
        Compression::Zstd,
        Compression::Xz,
        Compression::Bzip2,
    ];

    #[test]
    fn every_member_is_read() {
        for format in FORMATS {
            let archive = [pack(format, b"one\n"), pack(format, b"two\n")].concat();
            assert_eq!(
                io::read_to_string(unpacking(&archive)).unwrap(),
                "one\ntwo\n",
                "{format:?}"
            );
        }
    }

    #[test]
    fn padding_and_skippable_frames_are_passed_over() {
        for format in [Compression::Gzip, Compression::Bzip2, Compression::Xz] {
            let archive = [pack(format, b"one\n"), vec![0; 512]].concat().repeat(2);
            assert_eq!(
                io::read_to_string(unpacking(&archive)).unwrap(),
                "one\none\n",
                "{format:?}"
            );
        }
        for first in 0x50..=0x5f {
            let skipped = [first, 0x2a, 0x4d, 0x18, 2, 0, 0, 0, 7, 7];
            let archive = [&skipped[..], &pack(Compression::Zstd, b"one\n")].concat();
            assert_eq!(io::read_to_string(unpacking(&archive)).unwrap(), "one\n");
        }
    }

    #[test]
    fn a_cut_archive_says_where_it_broke() {
        for format in FORMATS {
            let archive = [pack(format, b"one\n"), pack(format, b"two and some more\n")].concat();
            let mut contents = Vec::new();
            let error = unpacking(&archive[..archive.len() - 12])
                .read_to_end(&mut contents)
                .unwrap_err();
            assert!(
                error
                    .to_string()
                    .contains(&format!("the {} data breaks at its byte", format.name())),
                "{error}"
            );
            assert!(contents.starts_with(b"one\n"), "{format:?}");
        }
    }

    #[test]
    fn text_that_starts_like_an_archive_is_text() {
        for text in ["", "B", "BZh is not enough", "(x)"] {
            assert_eq!(
                io::read_to_string(unpacking(text.as_bytes())).unwrap(),
                text
            );
        }
    }

    #[test]
    fn a_bomb_is_refused() {
        let mut bomb = Unpacking {
            is_bomb: |packed, unpacked| is_bomb(packed << 11, unpacked << 11),
            ..unpacking(&pack(Compression::Gzip, &vec![0; 4 << 20]))
        };
        assert!(
            io::copy(&mut bomb, &mut io::sink())
                .unwrap_err()
                .to_string()
                .contains("decompression bomb")
        );
    }
}
