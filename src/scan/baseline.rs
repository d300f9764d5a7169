//! Faults that are known already, by what their lines hold and not by where those are.

use std::collections::BTreeMap;

use crate::diagnose::{Cause, Code, Fault};
use crate::text::line_near;

/// How much of a long line counts, on each side of the fault.
const REACH: usize = 200;

/// It is stored, so the way that it is made must never change: FNV-1a of the fault's line without the space around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Fingerprint(pub Code, pub u64);

impl Fingerprint {
    pub fn of_bytes(code: Code, bytes: &[u8]) -> Self {
        let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
        Self(code, bytes.iter().fold(0xcbf2_9ce4_8422_2325, step))
    }

    /// A region and a byte order mark belong to no one line, so they go by their code alone.
    pub fn of(fault: &Fault, text: &[u8]) -> Self {
        let code = fault.kind.cause.code();
        let is_of_line = code != Code::WrongEncoding
            && !matches!(
                fault.kind.cause,
                Cause::Bom { at_start: true } | Cause::BomInScript
            );
        let line = if is_of_line {
            &text[line_near(text, fault.start(), REACH)]
        } else {
            &[]
        };
        Self::of_bytes(code, line.trim_ascii())
    }
}

/// How many faults of each fingerprint one source is known to have.
#[derive(Clone, Debug, Default)]
pub struct Known {
    pub counts: BTreeMap<Fingerprint, u64>,
    /// Each fault is added, and so becomes known.
    pub is_learning: bool,
    /// How many faults it has covered.
    pub covered: u64,
}

impl Known {
    /// Says whether a fault is known, and uses it up if so.
    pub fn takes(&mut self, fingerprint: Fingerprint) -> bool {
        match self.counts.get_mut(&fingerprint) {
            _ if self.is_learning => *self.counts.entry(fingerprint).or_default() += 1,
            // How many regions an encoding has depends on where the blocks are cut.
            Some(_) if fingerprint.0 == Code::WrongEncoding => {}
            Some(left @ 1..) => *left -= 1,
            _ => return false,
        }
        self.covered += 1;
        true
    }
}
