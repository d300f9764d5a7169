//! A character that the kernel marked, with what a rule may ask about it.

use std::cell::RefCell;
use std::ops::Range;

use crate::decode::utf8;
use crate::diagnose::cause::Cause;
use crate::diagnose::decoded::Decoded;
use crate::diagnose::fault::{Fault, Kinds};
use crate::diagnose::verdict::Verdict;
use crate::format::{Walker, Zone};

/// What all the suspects of one text share.
pub struct Context<'a> {
    text: &'a [u8],
    decoded: &'a Decoded,
    verdict: &'a Verdict,
    /// Most texts never need one.
    walker: RefCell<Option<Walker<'a>>>,
    kinds: RefCell<Kinds>,
}

/// Hides the lifetime of a [`Context`], which its cell makes invariant.
trait Zones {
    fn zone(&self, at: usize) -> Zone;
}

pub struct Suspect<'a> {
    pub text: &'a [u8],
    pub at: usize,
    pub c: char,
    pub verdict: &'a Verdict,
    zones: &'a dyn Zones,
    kinds: &'a RefCell<Kinds>,
}

impl<'a> Context<'a> {
    pub fn new(text: &'a [u8], decoded: &'a Decoded, verdict: &'a Verdict) -> Self {
        Self {
            text,
            decoded,
            verdict,
            walker: RefCell::new(None),
            kinds: RefCell::default(),
        }
    }

    #[inline]
    pub fn suspect(&self, at: usize, c: char) -> Suspect<'_> {
        Suspect {
            text: self.text,
            at,
            c,
            verdict: self.verdict,
            zones: self,
            kinds: &self.kinds,
        }
    }
}

impl Zones for Context<'_> {
    fn zone(&self, at: usize) -> Zone {
        let mut walker = self.walker.borrow_mut();
        walker
            .get_or_insert_with(|| self.decoded.walk(self.text, self.verdict))
            .zone(at)
    }
}

impl Suspect<'_> {
    pub fn end(&self) -> usize {
        self.at + self.c.len_utf8()
    }

    /// The characters before it, nearest first.
    pub fn before(&self) -> impl Iterator<Item = char> + Clone {
        utf8::chars_before(self.text, self.at)
    }

    pub fn after(&self) -> impl Iterator<Item = char> + Clone {
        utf8::chars_from(self.text, self.end())
    }

    /// The character before it; a line feed if there is none.
    pub fn previous(&self) -> char {
        self.before().next().unwrap_or('\n')
    }

    pub fn next(&self) -> char {
        self.after().next().unwrap_or('\n')
    }

    pub fn zone(&self) -> Zone {
        self.zones.zone(self.at)
    }

    /// Whether its zone is [`Zone::Syntax`], which most formats need not look for.
    pub fn is_syntax(&self) -> bool {
        self.verdict.structure().has_syntax() && self.zone() == Zone::Syntax
    }

    pub fn fault(&self, cause: Cause, replacement: Option<&str>) -> Fault {
        self.fault_over(self.at..self.end(), cause, replacement)
    }

    /// A fault that takes in more than it.
    pub fn fault_over(
        &self,
        range: Range<usize>,
        cause: Cause,
        replacement: Option<&str>,
    ) -> Fault {
        self.kinds.borrow_mut().fault(range, cause, replacement)
    }
}
