//! Which repairs to make, and what to do with the bytes that have none.

use std::collections::BTreeMap;

use crate::diagnose::{Code, Codes};
use crate::format::{Escapes, Field};
use crate::unicode::escape::hex_digits;

/// What to do with bytes that cannot be repaired.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Invalid {
    /// Leave them as they are.
    #[default]
    Keep,
    /// Write U+FFFD.
    Replace,
    /// Leave them out.
    Drop,
    /// Write each as `\xNN`.
    Escape,
}

impl Invalid {
    /// Writes what stands for `bytes`, for which a conforming decoder writes this many U+FFFD.
    pub(super) fn write(
        self,
        bytes: &[u8],
        replacements: usize,
        escapes: Escapes,
        out: &mut Vec<u8>,
    ) {
        match self {
            Self::Keep => out.extend_from_slice(bytes),
            Self::Replace => {
                out.extend(escapes.write("\u{fffd}".repeat(replacements), b"").bytes())
            }
            Self::Drop => {}
            Self::Escape => {
                for &byte in bytes {
                    out.extend(
                        escapes
                            .backslash()
                            .bytes()
                            .chain(*b"x")
                            .chain(hex_digits(byte)),
                    );
                }
            }
        }
    }

    /// Writes `bytes`, with this in place of what is not UTF-8.
    pub(super) fn write_all(self, bytes: &[u8], escapes: Escapes, out: &mut Vec<u8>) {
        if self == Self::Keep {
            return out.extend_from_slice(bytes);
        }
        for chunk in bytes.utf8_chunks() {
            out.extend(chunk.valid().bytes());
            self.write(
                chunk.invalid(),
                usize::from(!chunk.invalid().is_empty()),
                escapes,
                out,
            );
        }
    }

    /// This for bytes that may well be text in some encoding. Dropping those would leave no trace of it.
    pub(super) fn for_unread_text(self) -> Self {
        if self == Self::Drop { Self::Keep } else { self }
    }
}

/// Which repairs to make. The default makes only those that are always right.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Plan {
    pub(crate) codes: Codes,
    pub(crate) invalid: Invalid,
    /// If there are any, only the columns or JSON keys of these names are changed.
    pub(crate) columns: Vec<String>,
    /// Single repairs that go against the choice for their code, by code and offset.
    pub(crate) exceptions: BTreeMap<(Code, u64), bool>,
}

impl Default for Plan {
    fn default() -> Self {
        Self {
            codes: Codes::REPAIRED_BY_DEFAULT,
            invalid: Invalid::Keep,
            columns: Vec::new(),
            exceptions: BTreeMap::new(),
        }
    }
}

impl Plan {
    /// Makes these optional repairs too, such as [`Code::Invisible`].
    pub fn also(self, codes: &[Code]) -> Self {
        Self {
            codes: self.codes.with(Codes::of(codes)),
            ..self
        }
    }

    /// Does this with the bytes that cannot be repaired.
    pub fn invalid(self, invalid: Invalid) -> Self {
        Self { invalid, ..self }
    }

    /// What a scan must look for: the faults to repair, and the errors that will remain.
    pub(crate) fn codes_to_find(&self) -> Codes {
        let excepted = self.exceptions.keys().map(|&(code, _)| Codes::from(code));
        let errors = Codes::REPAIRED_BY_DEFAULT.with(Codes::of(&[Code::LostData, Code::Binary]));
        excepted.fold(self.codes.with(errors), Codes::with)
    }

    /// Whether a fault in this field may be changed.
    pub(crate) fn reaches(&self, field: Option<&Field>) -> bool {
        self.columns.is_empty()
            || field.is_some_and(|field| self.columns.iter().any(|name| field.is_called(name)))
    }

    pub(crate) fn accepts(&self, code: Code, offset: u64) -> bool {
        self.exceptions
            .get(&(code, offset))
            .copied()
            .unwrap_or(self.codes.has(code))
    }
}
