//! Why something is a fault, as a value and in plain words.

use std::fmt;

use super::code::{Code, Severity};
use super::search::Chain;
use crate::decode::{Encoding, Sequence};
use crate::source::Compression;
use crate::text::Ending;
use crate::unicode::normalize::Form;
use crate::unicode::properties::{script, script_name};
use crate::unicode::{describe, notation};
use crate::wrapper::Wrapper;

/// Why something is a fault. It displays in plain words.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Cause {
    /// Bytes that are no character.
    Malformed(Sequence),
    /// Malformed bytes in which nothing was lost.
    Accident(Accident),
    /// An escape for half of a UTF-16 pair, without the other half.
    LoneSurrogate(u16),
    /// Text in this encoding.
    WrongEncoding(Encoding),
    /// Not UTF-8, and no legacy reading is sure. With the best two, and some bytes that tell them apart.
    Undecided(Encoding, Encoding, Box<[u8]>),
    /// Not UTF-8, and likelier in some encoding that mojiscope lacks, or no language, than in this, its best reading.
    Unknown(Encoding),
    /// Text in this encoding, with the reason why its file's reader would go wrong if it were transcoded.
    Bound(Encoding, Box<str>),
    /// All of the source is this form of UTF-16, read as Latin-1 and saved.
    MisreadWide(Encoding),
    /// Valid text that went through a wrong decoding.
    Mojibake {
        /// The wrong decodings.
        chain: Chain,
        /// Some of its bytes were lost on the way.
        lossy: bool,
    },
    /// Text that is likelier mojibake than not, but not surely so.
    ProbableMojibake {
        /// The wrong decodings.
        chain: Chain,
        /// The start of what the text would be.
        likely: Box<str>,
    },
    /// Text that was destroyed earlier.
    Lost(Loss),
    /// An encoding label that the bytes contradict.
    Declaration {
        /// The label.
        declared: Box<str>,
        /// What the bytes are in.
        actual: Encoding,
    },
    /// A word in an ignore comment, and the code that it is a slip for.
    MisspeltCode(Box<str>, Code),
    /// What must change when its file is transcoded, such as a true label. It is a repair and never a finding.
    #[doc(hidden)]
    Transcoded,
    /// An escape that its file's format does not read.
    Escaped(Wrapper),
    /// A hidden character or an odd space.
    Invisible(char),
    /// A letter of another script than its word's.
    ForeignLetter {
        /// The letter.
        found: char,
        /// The letter of the word's script that it looks like.
        twin: char,
    },
    /// A ligature or a radical, as copied from a PDF, in place of the letters that it looks like.
    PresentationForm(char),
    /// A typographic quote or dash, or a full-width sign, where syntax is due.
    Typography(char),
    /// Another normalization form than the file has elsewhere.
    Normalization {
        /// This is the decomposed one.
        decomposed: bool,
    },
    /// A name that differs from one beside it only in its normalization.
    TwinName,
    /// Another line ending than the file's own.
    LineEnding {
        /// This line's.
        found: Ending,
        /// That of most lines.
        usual: Ending,
    },
    /// CRLF in a script that starts with `#!`.
    CrLfInScript,
    /// U+0085, U+2028 or U+2029.
    Separator(char),
    /// A byte order mark.
    Bom {
        /// It starts the file.
        at_start: bool,
    },
    /// A byte order mark before a script's `#!`.
    BomInScript,
    /// An archive, whose contents are what is read.
    Compressed(Compression),
    /// Not text. With the format's name or usual extension, if it is known.
    Binary(Option<&'static str>),
}

/// What a tool that knew nothing of UTF-8 did to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Accident {
    /// Each half of a UTF-16 pair was written as UTF-8.
    SurrogatePair,
    /// NUL was written as `c0 80`.
    JavaNul,
    /// A line was folded within a character.
    CutByLineBreak,
    /// A space was written for this byte.
    SpaceFor(u8),
    /// A line break was written for `85`.
    LineBreakFor85,
    /// Each byte was written as the escape of a lone surrogate.
    SurrogateEscapes,
}

/// How text was destroyed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Loss {
    /// A decoder wrote U+FFFD.
    Replacement,
    /// A decoder wrote U+FFFD, which was then read as GBK.
    ReplacementAsGbk,
    /// Bytes of misread UTF-8 became question marks.
    QuestionMarks,
    /// Too little of misread UTF-8 is left to bring it back.
    Misread,
    /// An encoder wrote `?` for the letters that it lacked.
    Letters,
    /// An encoder wrote `?` for each byte or unit of an emoji.
    Emoji,
    /// NUL bytes stand in its place.
    Nuls,
}

/// How far a fault reaches to merge with the next one that has the same cause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reach {
    Alone,
    Touching,
    /// Across anything but a line ending.
    NextLine,
    /// Across ASCII, which says nothing either way.
    AcrossAscii,
    /// Across anything. It is a habit of its source, and one finding tells all that there is to know.
    Everywhere,
}

impl Cause {
    /// The kind of finding that it makes.
    pub fn code(&self) -> Code {
        match self {
            Self::Malformed(_) | Self::Accident(_) | Self::LoneSurrogate(_) => Code::Malformed,
            Self::WrongEncoding(_) | Self::Undecided(..) | Self::Unknown(_) | Self::Bound(..) => {
                Code::WrongEncoding
            }
            Self::Mojibake { .. } | Self::ProbableMojibake { .. } | Self::MisreadWide(_) => {
                Code::Mojibake
            }
            Self::Escaped(_) => Code::Escaped,
            Self::Lost(_) => Code::LostData,
            Self::Declaration { .. } | Self::MisspeltCode(..) | Self::Transcoded => {
                Code::Declaration
            }
            Self::Invisible(_) => Code::Invisible,
            Self::ForeignLetter { .. } | Self::PresentationForm(_) | Self::Typography(_) => {
                Code::Lookalike
            }
            Self::Normalization { .. } | Self::TwinName => Code::Normalization,
            Self::LineEnding { .. } | Self::CrLfInScript | Self::Separator(_) => Code::LineEnding,
            Self::Bom { .. } | Self::BomInScript => Code::Bom,
            Self::Compressed(_) => Code::Compressed,
            Self::Binary(_) => Code::Binary,
        }
    }

    /// How much it matters.
    pub fn severity(&self) -> Severity {
        match self.code() {
            _ if matches!(
                self,
                Self::ProbableMojibake { .. } | Self::Lost(Loss::Letters | Loss::Emoji)
            ) =>
            {
                Severity::Warning
            }
            Code::Malformed
            | Code::WrongEncoding
            | Code::Mojibake
            | Code::LostData
            | Code::Binary => Severity::Error,
            _ if matches!(self, Self::MisspeltCode(..)) => Severity::Error,
            Code::Compressed => Severity::Note,
            _ if *self == (Self::Bom { at_start: true }) => Severity::Note,
            _ => Severity::Warning,
        }
    }

    /// The one character that it is about, if there is one.
    pub(crate) fn character(&self) -> Option<char> {
        match *self {
            Self::Invisible(c)
            | Self::Separator(c)
            | Self::PresentationForm(c)
            | Self::Typography(c)
            | Self::ForeignLetter { found: c, .. } => Some(c),
            Self::Lost(Loss::Replacement) => Some(char::REPLACEMENT_CHARACTER),
            Self::Bom { .. } | Self::BomInScript => Some('\u{feff}'),
            _ => None,
        }
    }

    /// In words that hold for all the faults of its kind.
    pub(crate) fn in_general(&self) -> String {
        match self {
            Self::Malformed(_) => "bytes that are no character".into(),
            Self::LoneSurrogate(_) => "an escape for half of a UTF-16 pair".into(),
            Self::ProbableMojibake { chain, .. } => format!("probably {chain}"),
            Self::ForeignLetter { found, twin } => format!(
                "{} letters in {} words",
                script_name(script(*found)),
                script_name(script(*twin))
            ),
            Self::PresentationForm(_) => {
                "ligatures or radicals in place of the letters that they look like".into()
            }
            _ => self.to_string(),
        }
    }

    pub(crate) fn is_finding(&self) -> bool {
        !matches!(self, Self::Transcoded)
    }

    pub(crate) fn reach(&self) -> Reach {
        match self {
            Self::WrongEncoding(encoding) if !encoding.keeps_ascii() => Reach::Touching,
            Self::Escaped(_)
            | Self::PresentationForm(_)
            | Self::Lost(Loss::Letters | Loss::Emoji) => Reach::Everywhere,
            Self::WrongEncoding(_)
            | Self::Undecided(..)
            | Self::Bound(..)
            | Self::Unknown(_)
            | Self::ProbableMojibake { .. }
            | Self::Mojibake { .. }
            | Self::Normalization { .. } => Reach::AcrossAscii,
            Self::LineEnding { .. } | Self::CrLfInScript => Reach::NextLine,
            Self::Lost(_) | Self::Invisible(_) => Reach::Touching,
            _ => Reach::Alone,
        }
    }

    #[inline]
    pub(crate) fn is_same_habit(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Invisible(a), Self::Invisible(b)) => a == b,
            (Self::PresentationForm(a), Self::PresentationForm(b)) => script(*a) == script(*b),
            _ => self == other,
        }
    }

    /// Whether a fault with the cause `next` is more of the same.
    pub(crate) fn continues_as(&self, next: &Self) -> bool {
        match (self, next) {
            (Self::Invisible(_), Self::Invisible(_)) => true,
            (Self::Undecided(best, rival, _), Self::Undecided(next_best, next_rival, _)) => {
                (best, rival) == (next_best, next_rival)
            }
            (Self::ProbableMojibake { chain, .. }, Self::ProbableMojibake { chain: next, .. }) => {
                chain == next
            }
            _ => self == next,
        }
    }
}

impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Malformed(sequence) => f.write_str(&sequence.explanation().unwrap_or_default()),
            Self::Accident(accident) => accident.fmt(f),
            Self::WrongEncoding(encoding) if encoding.has_stray_cr() => {
                write!(f, "this is {encoding}, and a CRLF conversion put a lone 0d before each 0a")
            }
            Self::WrongEncoding(encoding) => write!(f, "this is {encoding}, not UTF-8"),
            Self::Undecided(best, rival, _) => {
                write!(f, "this is not UTF-8; it may be {best}, or else {rival}")
            }
            Self::MisreadWide(wide) => write!(f, "{wide} read as windows-1252; `convert -f utf-8 -t windows-1252` gives back its bytes"),
            Self::Escaped(kind) => write!(f, "{kind} that nothing here reads, so they stay in the text"),
            Self::PresentationForm(c) => {
                write!(f, "{} looks like {}, but a search for that misses it", describe(*c), Form::Nfkc.apply(&c.to_string()))
            }
            Self::Mojibake { chain, lossy: false } => write!(f, "{chain}"),
            Self::Mojibake { chain, lossy: true } => write!(f, "{chain}; some bytes were lost on the way"),
            Self::ProbableMojibake { chain, likely } => write!(f, "this is probably “{likely}”: {chain}"),
            Self::Unknown(_) => f.write_str("this is not UTF-8, and no encoding that mojiscope knows makes language of it"),
            Self::Lost(loss) => loss.fmt(f),
            Self::Declaration { declared, actual } => {
                write!(f, "the file declares {declared}, but its bytes are {actual}")
            }
            Self::MisspeltCode(word, code) => write!(f, "`{word}` is no code, so this comment ignores nothing; did you mean `{code}`?"),
            Self::TwinName => f.write_str("another name here looks the same, but one is composed (NFC) and one decomposed (NFD)"),
            Self::Transcoded => f.write_str("this changes with the text when that becomes UTF-8"),
            Self::LoneSurrogate(unit) => write!(f, "\\u{unit:04x} is half of a UTF-16 pair, and the other half is missing"),
            Self::Bound(encoding, reason) => write!(f, "this is {encoding}, not UTF-8, but it is left so: {reason}"),
            Self::CrLfInScript => f.write_str("the line ends in CRLF, and a script's interpreter takes the CR for part of a word"),
            Self::Invisible(c) => write!(f, "{} {}", describe(*c), effect_of(*c)),
            Self::ForeignLetter { found, twin } => {
                write!(
                    f,
                    "{} in a {} word looks like {twin} ({})",
                    describe(*found),
                    script_name(script(*twin)),
                    notation(*twin)
                )
            }
            Self::Typography(c) => {
                let expected = match c {
                    '–' | '—' => "an option's hyphens",
                    '\u{ff01}'.. => "the ASCII sign",
                    _ => "a straight quote",
                };
                write!(f, "{} stands where the syntax needs {expected}", describe(*c))
            }
            Self::Normalization { decomposed: true } => f.write_str(
                "this is decomposed (NFD), but other text in the file is composed (NFC), so they do not match",
            ),
            Self::Normalization { decomposed: false } => {
                f.write_str("this is composed (NFC), but the file starts decomposed (NFD), so they do not match")
            }
            Self::LineEnding { found: Ending::CrCrLf, .. } => {
                f.write_str("the line ends in CR CR LF: its CRLF was converted again")
            }
            Self::LineEnding { found, usual } => write!(f, "the line ends in {found}, but most lines end in {usual}"),
            Self::Separator(c) => write!(f, "{} ends a line for some programs and not for others", describe(*c)),
            Self::Bom { at_start: true } => {
                f.write_str("a byte order mark starts the file; some programs read it as text")
            }
            Self::BomInScript => f.write_str("a byte order mark comes before the #!, so the system does not find the interpreter"),
            Self::Bom { at_start: false } => f.write_str("a byte order mark inside the text, as when files are joined"),
            Self::Compressed(format) => {
                write!(f, "this is {} data; the places given are in its contents", format.name())
            }
            Self::Binary(Some(format)) => write!(f, "this is a {format} file, not text"),
            Self::Binary(None) => f.write_str("this is binary data; no encoding reads it as text"),
        }
    }
}

fn effect_of(c: char) -> &'static str {
    match c {
        '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' => {
            "can change the order in which text is shown"
        }
        '\u{e0000}'..='\u{e007f}' => "is part of a hidden text",
        '\u{fffc}' => "marks where a picture or another object was",
        _ if c.is_control() => "is a control character, not text",
        _ if c.is_whitespace() => "looks like a space, but does not match one",
        _ => "is invisible, but breaks matches",
    }
}

impl fmt::Display for Accident {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::SurrogatePair => {
                f.write_str("CESU-8: the two halves of a UTF-16 pair were each written as UTF-8")
            }
            Self::SurrogateEscapes => f.write_str("each byte of UTF-8 was written as a lone surrogate, as Python's surrogateescape does"),
 Self::JavaNul => f.write_str("c0 80 is NUL in Java's modified UTF-8"),
            Self::CutByLineBreak => {
                f.write_str("a line break cuts a character in two: the line was folded by bytes")
            }
            Self::SpaceFor(byte) => {
                write!(
                    f,
                    "a byte-wise tool took this character's {byte:02x} for white space, and wrote a space"
                )
            }
            Self::LineBreakFor85 => f.write_str(
                "a byte-wise tool took this character's 85 for NEL, and wrote a line break",
            ),
        }
    }
}

impl fmt::Display for Loss {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Replacement => "U+FFFD stands for text that an earlier decoder could not read",
            Self::ReplacementAsGbk => {
                "锟斤拷 is U+FFFD read as GBK: it stands for text that an earlier decoder could not read"
            }
            Self::QuestionMarks => "UTF-8 was misread, and some of its bytes were then dropped or made question marks",
            Self::Misread => "UTF-8 was misread, and too many of its bytes were lost to bring it back",
            Self::Letters => "question marks stand where letters were: the text was saved in an encoding that lacks them",
            Self::Emoji => "question marks stand where emoji were, as when a database column cannot hold them",
            Self::Nuls => "a run of NUL bytes, as left by a crash or by space that was never written",
        })
    }
}
