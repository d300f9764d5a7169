//! What a piece of text is, and how a command shows it. The screens have a palette of their own.
//!
//! Only the terminal's own sixteen colours are used, and never a background, so dark and light themes both work.
//! No meaning rests on colour alone: joins, brackets and words say the same.

use anstyle::{AnsiColor, Style};

use crate::decode::{Role, Sequence};
use crate::diagnose::Severity;
use crate::unicode::safe::is_hidden;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Tone {
    #[default]
    Plain,
    Faint,
    Strong,
    Accent,
    /// White space and ASCII controls.
    Blank,
    /// Any other character that cannot be seen.
    Hidden,
    Lead,
    Continuation,
    High,
    Low,
    Good,
    Warning,
    Error,
    /// The payload bits of the first, second, third and fourth unit.
    Payload(u8),
}

impl Tone {
    pub fn style(self) -> Style {
        let colour = |colour: AnsiColor| colour.on_default();
        match self {
            Self::Plain => Style::new(),
            Self::Faint => Style::new().dimmed(),
            Self::Strong => Style::new().bold(),
            Self::Accent | Self::Lead => colour(AnsiColor::Cyan).bold(),
            Self::Continuation => colour(AnsiColor::Cyan),
            Self::Blank | Self::Good => colour(AnsiColor::Green),
            Self::High => colour(AnsiColor::Magenta).bold(),
            Self::Low | Self::Hidden => colour(AnsiColor::Magenta),
            Self::Warning => colour(AnsiColor::Yellow).bold(),
            Self::Error => colour(AnsiColor::Red).bold(),
            Self::Payload(unit) if unit % 2 == 0 => colour(AnsiColor::Green).bold(),
            Self::Payload(_) => colour(AnsiColor::Cyan).bold(),
        }
    }

    pub fn of_severity(severity: Severity) -> Self {
        match severity {
            Severity::Error => Self::Error,
            Severity::Warning => Self::Warning,
            Severity::Note => Self::Accent,
        }
    }

    /// The tone of a sequence as a whole.
    #[inline]
    pub fn of_glyph(sequence: &Sequence) -> Self {
        match sequence.char() {
            _ if sequence.malformation().is_some() => Self::Error,
            Some('!'..='~') => Self::Plain,
            Some('\0'..='\x7f') => Self::Blank,
            Some(c) if !is_hidden(c) => Self::Continuation,
            _ => Self::Hidden,
        }
    }

    /// The tone of one of a sequence's bytes, given that of its glyph.
    #[inline]
    pub fn of_byte(sequence: &Sequence, index: usize, glyph: Self) -> Self {
        match sequence.role(index) {
            _ if glyph == Self::Error => Self::Error,
            Role::Single | Role::Shift => glyph,
            Role::Lead => Self::Lead,
            Role::Continuation => Self::Continuation,
            Role::HighSurrogate => Self::High,
            Role::LowSurrogate => Self::Low,
            Role::Invalid => Self::Error,
        }
    }
}
