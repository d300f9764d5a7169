//! What the start of a source says about all of it.
//!
//! A block is judged from itself and this verdict alone, so a file, a pipe and any number of threads give the same
//! answer. Most sources never need the costly parts, which are worked out on first use.

use std::sync::{Arc, OnceLock};

use super::encoding::declaration::Declaration;
use super::encoding::{self, LegacyPage, wide};
use super::mojibake::{self, Support};
use super::rules::{Endings, Forms};
use super::syntax::{Syntax, Table};
use super::{Assumption, Cause, Ending, Policy, format};
use crate::decode::Encoding;
use crate::kernel::{self, Depth};
use crate::source::Block;

/// How much of the start shows the syntax, a declaration, and whether the text is wide.
const OPENING: usize = 16 << 10;

pub struct Verdict {
    pub policy: Policy,
    head: Arc<Block>,
    /// UTF-16 or UTF-32 near the start, and where its first unit lies.
    pub wide: Option<(usize, Encoding)>,
    /// Why the source cannot be read as text.
    pub obstacle: Option<Cause>,
    /// Facts from a first pass over the whole source, where a repair needs them.
    pub whole: Option<WholeFile>,
    lazy: Lazy,
}

#[derive(Clone, Debug, Default)]
pub struct WholeFile {
    pub endings: Endings,
    pub forms: Forms,
    /// The encoding of the first non-ASCII text.
    pub first_encoding: Option<Encoding>,
    /// Some region's encoding is undecided, so its bytes will be kept.
    pub has_doubt: bool,
}

#[derive(Default)]
struct Lazy {
    opening: OnceLock<Vec<u8>>,
    text: OnceLock<Option<Vec<u8>>>,
    table: OnceLock<Option<Table>>,
    line_end: OnceLock<u8>,
    ending: OnceLock<Option<Ending>>,
    forms: OnceLock<Forms>,
    pages: OnceLock<Vec<Arc<LegacyPage>>>,
    support: OnceLock<Support>,
}

impl Verdict {
    pub fn new(head: Arc<Block>, mut policy: Policy) -> Self {
        let opening = &head.bytes()[..head.bytes().len().min(OPENING)];
        if let Assumption::ByBom(unmarked) = policy.assumption {
            let marked =
                Encoding::from_bom(opening).filter(|marked| marked.unit() == unmarked.unit());
            policy.assumption = Assumption::Exactly(marked.unwrap_or(unmarked));
        }
        let (wide, obstacle) = match policy.assumption {
            Assumption::Exactly(encoding) => (encoding.is_wide().then_some((0, encoding)), None),
            _ => {
                let stretches = wide::find(opening, wide::Expect::StartOfSource);
                let obstacle = match stretches.first() {
                    None => format::obstacle(opening, opening),
                    Some(_) => format::obstacle(opening, &wide::narrow_parts(opening, &stretches)),
                };
                let longest = stretches
                    .iter()
                    .max_by_key(|(range, _)| range.len())
                    .filter(|_| obstacle.is_none());
                (
                    longest.map(|(range, encoding)| (range.start, *encoding)),
                    obstacle,
                )
            }
        };
        Self {
            policy,
            head,
            wide,
            obstacle,
            whole: None,
            lazy: Lazy::default(),
        }
    }

    pub fn with_whole(self, whole: WholeFile) -> Self {
        Self {
            whole: Some(whole),
            lazy: Lazy::default(),
            ..self
        }
    }

    pub fn head(&self) -> &Arc<Block> {
        &self.head
    }

    /// The start as UTF-8, however much of it is wide. Legacy bytes stay as they are.
    fn opening(&self) -> &[u8] {
        let bytes = &self.head.bytes()[..self.head.bytes().len().min(OPENING)];
        match self.wide {
            Some((start @ ..4, encoding)) => self
                .lazy
                .opening
                .get_or_init(|| encoding.decode(&bytes[start..])),
            _ => bytes,
        }
    }

    /// The head as UTF-8.
    fn text(&self) -> &[u8] {
        let decode = || {
            let sweep = kernel::sweep(self.head.bytes(), Depth::Validity);
            encoding::transcode(
                self.head.bytes(),
                &mut encoding::regions(&self.head, &sweep, self),
            )
        };
        self.lazy
            .text
            .get_or_init(decode)
            .as_deref()
            .unwrap_or(self.head.bytes())
    }

    pub fn syntax(&self) -> Syntax {
        Syntax::of(self.opening())
    }

    pub fn table(&self) -> Option<&Table> {
        let sniff = || {
            let text = if crate::decode::utf8::valid_but_for_its_end(self.opening()) {
                self.opening()
            } else {
                self.text()
            };
            Table::of(&text[..text.len().min(OPENING)])
        };
        self.lazy.table.get_or_init(sniff).as_ref()
    }

    /// Where a block's `text` has a CR or LF inside a quoted field, in order.
    pub fn quoted_breaks(&self, text: &[u8], is_first_block: bool) -> Vec<usize> {
        self.table().map_or(Vec::new(), |table| {
            table.quoted_breaks(text, !is_first_block && table.starts_inside_quotes(text))
        })
    }

    /// The byte that ends a line: LF, or CR in a source that uses only CR.
    pub fn line_end(&self) -> u8 {
        let has = |text: &[u8], byte| memchr::memchr(byte, text).is_some();
        let only_cr =
            || !has(self.opening(), b'\n') && !has(self.text(), b'\n') && has(self.text(), b'\r');
        *self
            .lazy
            .line_end
            .get_or_init(|| if only_cr() { b'\r' } else { b'\n' })
    }

    /// `None` if the head has no line ending.
    pub fn usual_ending(&self) -> Option<Ending> {
        let endings = || {
            self.whole.as_ref().map_or_else(
                || Endings::of(self.text(), self, true),
                |whole| whole.endings,
            )
        };
        *self.lazy.ending.get_or_init(|| endings().commonest())
    }

    pub fn forms(&self) -> Forms {
        self.whole.as_ref().map_or_else(
            || *self.lazy.forms.get_or_init(|| Forms::of(self.text())),
            |whole| whole.forms,
        )
    }

    pub fn declaration(&self) -> Option<Declaration> {
        Declaration::find(self.opening())
    }

    /// The legacy encodings in the head.
    pub fn pages(&self) -> &[Arc<LegacyPage>] {
        self.lazy
            .pages
            .get_or_init(|| encoding::pages_in(self.head.bytes(), self))
    }

    /// The chains of mojibake that the head establishes.
    pub(super) fn support(&self) -> &Support {
        self.lazy
            .support
            .get_or_init(|| mojibake::support_in(self.text()))
    }

    /// The first stretch of the head that is neither ASCII nor read as UTF-8, or UTF-8 if it has only that.
    pub(super) fn first_encoding(&self) -> Option<Encoding> {
        let wide = self
            .wide
            .filter(|(start, _)| *start < 4)
            .map(|(_, encoding)| encoding);
        match self.policy.assumption {
            _ if self.head.bytes().is_ascii() && wide.is_none() => {
                self.whole.as_ref()?.first_encoding
            }
            Assumption::Exactly(encoding) => Some(encoding),
            _ => wide
                .or_else(|| self.pages().first().map(|page| page.encoding()))
                .or(Some(Encoding::UTF_8)),
        }
    }
}
