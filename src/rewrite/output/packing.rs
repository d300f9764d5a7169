//! Compresses what is written to a file whose name says so.

use std::io::{self, BufWriter, Write};

use super::Output;
use crate::source::Compression;

const BUFFER: usize = 128 << 10;
/// What the `xz` program uses by default.
const XZ_PRESET: u32 = 6;

pub enum Packing {
    None(BufWriter<Output>),
    Gzip(flate2::write::GzEncoder<Output>),
    Zstd(zstd::Encoder<'static, Output>),
    Xz(Box<lzma_rust2::XzWriter<Output>>),
    Bzip2(bzip2::write::BzEncoder<Output>),
}

impl Packing {
    pub fn new(output: Output, compression: Option<Compression>) -> io::Result<Self> {
        Ok(match compression {
            None => Self::None(BufWriter::with_capacity(BUFFER, output)),
            Some(Compression::Gzip) => {
                Self::Gzip(flate2::write::GzEncoder::new(output, Default::default()))
            }
            Some(Compression::Bzip2) => {
                Self::Bzip2(bzip2::write::BzEncoder::new(output, Default::default()))
            }
            Some(Compression::Zstd) => {
                let mut encoder = zstd::Encoder::new(output, zstd::DEFAULT_COMPRESSION_LEVEL)?;
                encoder.include_checksum(true)?;
                Self::Zstd(encoder)
            }
            Some(Compression::Xz) => {
                let options = lzma_rust2::XzOptions::with_preset(XZ_PRESET);
                Self::Xz(Box::new(lzma_rust2::XzWriter::new(output, options)?))
            }
        })
    }

    /// The file, with everything written to it.
    pub fn finish(self) -> io::Result<Output> {
        match self {
            Self::None(writer) => writer.into_inner().map_err(|error| error.into_error()),
            Self::Gzip(writer) => writer.finish(),
            Self::Zstd(writer) => writer.finish(),
            Self::Xz(writer) => writer.finish(),
            Self::Bzip2(writer) => writer.finish(),
        }
    }

    fn writer(&mut self) -> &mut dyn Write {
        match self {
            Self::None(writer) => writer,
            Self::Gzip(writer) => writer,
            Self::Zstd(writer) => writer,
            Self::Xz(writer) => writer,
            Self::Bzip2(writer) => writer,
        }
    }
}

impl Write for Packing {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer().flush()
    }
}
