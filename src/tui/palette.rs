//! The colours of the screens, chosen for the terminal's background so that all text has a contrast of 4.5:1.
//!
//! A terminal's own sixteen colours cannot promise that, so these are from the fixed part of the 256.

use crate::layout::{Emphasis, Tone};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Palette {
    /// No colour, only emphasis.
    Mono,
    OnDark,
    OnLight,
    /// The terminal's background is unknown or too grey, so a dark one is painted over it.
    OnOwnGround,
}

/// How a cell is drawn. The colours are among the 256, and `None` is the terminal's own.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pen {
    pub text: Option<u8>,
    pub ground: Option<u8>,
    pub is_bold: bool,
    pub is_dim: bool,
    pub is_underlined: bool,
    pub is_reversed: bool,
}

struct Colours {
    text: u8,
    /// The background of a selected row.
    band: u8,
    grey: u8,
    cyan: u8,
    green: u8,
    violet: u8,
    yellow: u8,
    red: u8,
}

const DARK: Colours = Colours {
    text: 254,
    band: 237,
    grey: 248,
    cyan: 80,
    green: 114,
    violet: 183,
    yellow: 221,
    red: 210,
};
const LIGHT: Colours = Colours {
    text: 234,
    band: 254,
    grey: 241,
    cyan: 24,
    green: 22,
    violet: 90,
    yellow: 94,
    red: 124,
};
const OWN_GROUND: u8 = 234;

/// The relative luminance of WCAG 2, of sRGB values from 0 to 1.
fn luminance(rgb: [f32; 3]) -> f32 {
    let [red, green, blue] = rgb.map(|value| {
        if value <= 0.04045 {
            value / 12.92
        } else {
            ((value + 0.055) / 1.055).powf(2.4)
        }
    });
    0.2126 * red + 0.7152 * green + 0.0722 * blue
}

/// The sRGB values of one of the 240 fixed colours, as xterm has them.
fn rgb_of(index: u8) -> [f32; 3] {
    let level = |step: u8| if step == 0 { 0 } else { 55 + 40 * step };
    let values = match index.saturating_sub(16) {
        cube @ ..216 => [cube / 36, cube / 6 % 6, cube % 6].map(level),
        grey => [8 + 10 * (grey - 216); 3],
    };
    values.map(|value| f32::from(value) / 255.0)
}

impl Palette {
    /// The palette for a terminal with this background. Text that is legible on the band is so on anything past it.
    pub fn for_background(rgb: [f32; 3]) -> Self {
        match luminance(rgb) {
            own if own <= luminance(rgb_of(DARK.band)) => Self::OnDark,
            own if own >= luminance(rgb_of(LIGHT.band)) => Self::OnLight,
            _ => Self::OnOwnGround,
        }
    }

    fn colours(self) -> Option<&'static Colours> {
        match self {
            Self::Mono => None,
            Self::OnDark | Self::OnOwnGround => Some(&DARK),
            Self::OnLight => Some(&LIGHT),
        }
    }

    /// The pen of an empty cell.
    pub fn ground(self) -> Pen {
        match self {
            Self::OnOwnGround => Pen {
                text: Some(DARK.text),
                ground: Some(OWN_GROUND),
                ..Pen::default()
            },
            _ => Pen::default(),
        }
    }

    /// What `pen` becomes in a selected row.
    pub fn in_band(self, pen: Pen) -> Pen {
        match self.colours() {
            Some(colours) => Pen {
                text: pen.text.or(Some(colours.text)),
                ground: Some(colours.band),
                ..pen
            },
            None => pen,
        }
    }

    #[inline]
    pub fn pen(self, tone: Tone, emphasis: Emphasis) -> Pen {
        let mut pen = Pen {
            is_bold: emphasis == Emphasis::Cursor
                || tone.style().get_effects().contains(anstyle::Effects::BOLD),
            is_underlined: emphasis == Emphasis::Underline,
            is_reversed: matches!(emphasis, Emphasis::Selected | Emphasis::Cursor),
            ..self.ground()
        };
        let Some(colours) = self.colours() else {
            pen.is_dim = tone == Tone::Faint && emphasis == Emphasis::None;
            return pen;
        };
        pen.text = Some(match tone {
            Tone::Plain | Tone::Strong => return pen,
            Tone::Faint => colours.grey,
            Tone::Accent | Tone::Lead | Tone::Continuation => colours.cyan,
            Tone::Blank | Tone::Good => colours.green,
            Tone::High | Tone::Low | Tone::Hidden => colours.violet,
            Tone::Warning => colours.yellow,
            Tone::Error => colours.red,
            Tone::Payload(unit) => {
                [colours.violet, colours.cyan, colours.green, colours.yellow][usize::from(unit % 4)]
            }
        });
        pen
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn contrast(a: [f32; 3], b: [f32; 3]) -> f32 {
        let [a, b] = [a, b].map(|rgb| luminance(rgb) + 0.05);
        a.max(b) / a.min(b)
    }

    #[test]
    fn the_arithmetic_agrees_with_wcag_and_xterm() {
        assert!((contrast([0.0; 3], [1.0; 3]) - 21.0).abs() < 0.01);
        assert!((contrast([118.0 / 255.0; 3], [1.0; 3]) - 4.54).abs() < 0.01);
        assert_eq!(rgb_of(124), [175.0 / 255.0, 0.0, 0.0]);
        assert_eq!(rgb_of(255), [238.0 / 255.0; 3]);
    }

    #[test]
    fn every_tone_is_legible_on_any_background() {
        let steps = || (0..=16).map(|step| step as f32 / 16.0);
        let grid = steps().flat_map(|red| {
            steps().flat_map(move |green| steps().map(move |blue| [red, green, blue]))
        });
        for background in grid {
            let palette = Palette::for_background(background);
            let Colours {
                text,
                band,
                grey,
                cyan,
                green,
                violet,
                yellow,
                red,
            } = *palette.colours().unwrap();
            let ground = if palette == Palette::OnOwnGround {
                rgb_of(OWN_GROUND)
            } else {
                background
            };
            for colour in [text, grey, cyan, green, violet, yellow, red] {
                for behind in [ground, rgb_of(band)] {
                    assert!(
                        contrast(rgb_of(colour), behind) >= 4.5,
                        "{colour} on {behind:?}"
                    );
                }
            }
        }
    }
}
