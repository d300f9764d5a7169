//! Keymaps are data. Help and the hints at the foot of the screen are made from them, so neither can go stale.

use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers, MouseEventKind};

use crate::layout::{Line, Tone};

/// The keys, space-separated and by their names; what they do; and that in words.
pub type Binding<A> = (&'static str, A, &'static str);

pub struct Keymap<A: 'static>(pub &'static [(&'static str, &'static [Binding<A>])]);

/// The name of the key that `event` presses: `j`, `↓`, `PgDn`, `Ctrl-f`.
pub fn key_name(event: &Event) -> Option<String> {
    let key = event
        .as_key_event()
        .filter(|key| key.kind != KeyEventKind::Release)?;
    let name = match key.code {
        KeyCode::Char(' ') => "Space",
        KeyCode::Char(c) if key.modifiers.contains(KeyModifiers::CONTROL) => {
            return Some(format!("Ctrl-{c}"));
        }
        KeyCode::Char(c) => return Some(c.into()),
        KeyCode::Left => "←",
        KeyCode::Right => "→",
        KeyCode::Up => "↑",
        KeyCode::Down => "↓",
        KeyCode::PageUp => "PgUp",
        KeyCode::PageDown => "PgDn",
        KeyCode::Home => "Home",
        KeyCode::End => "End",
        KeyCode::Tab => "Tab",
        KeyCode::BackTab => "Shift-Tab",
        KeyCode::Enter => "Enter",
        KeyCode::Esc => "Esc",
        KeyCode::Backspace => "Backspace",
        KeyCode::Delete => "Del",
        KeyCode::Insert => "Ins",
        _ => return None,
    };
    Some(name.into())
}

impl<A: Copy + PartialEq> Keymap<A> {
    pub fn bindings(&self) -> impl Iterator<Item = &Binding<A>> {
        self.0.iter().flat_map(|(_, bindings)| *bindings)
    }

    pub fn action(&self, event: &Event) -> Option<A> {
        let name = key_name(event)?;
        self.bindings()
            .find(|(keys, ..)| keys.split(' ').any(|key| key == name))
            .map(|(_, action, _)| *action)
    }

    /// The first key for `action`.
    pub fn key(&self, action: A) -> &'static str {
        self.bindings()
            .find(|(_, bound, _)| *bound == action)
            .and_then(|(keys, ..)| keys.split(' ').next())
            .unwrap_or_default()
    }

    pub fn hints(&self, actions: &[(A, &'static str)]) -> Vec<Hint> {
        actions
            .iter()
            .map(|&(action, label)| (self.key(action), label))
            .collect()
    }

    /// Each group of bindings, as lines.
    pub fn help(&self) -> Vec<Vec<Line>> {
        let group = |(title, bindings): &(&str, &[Binding<A>])| {
            let width = bindings
                .iter()
                .map(|(keys, ..)| keys.chars().count())
                .max()
                .unwrap_or(0)
                + 2;
            let row = |(keys, _, help): &Binding<A>| {
                Line::new(keys, Tone::Accent)
                    .padded(width)
                    .with(help, Tone::Plain)
            };
            [Line::new(title, Tone::Strong)]
                .into_iter()
                .chain(bindings.iter().map(row))
                .collect()
        };
        self.0.iter().map(group).collect()
    }
}

/// A key and a word or two for what it does.
pub type Hint = (&'static str, &'static str);

/// As many of `hints` as fit, in order. The last one, which is the way out or to help, always shows.
pub fn footer(hints: &[Hint], width: usize) -> Line {
    let shown =
        |(key, label): &Hint| Line::new(key, Tone::Accent).with(format!(" {label}"), Tone::Plain);
    let Some((last, others)) = hints.split_last() else {
        return Line::default();
    };
    let room = width.saturating_sub(shown(last).width());
    let fitting = others
        .iter()
        .map(|hint| shown(hint).with("  ", Tone::Plain));
    fitting
        .fold(Line::default(), |line, hint| {
            if line.width() + hint.width() <= room {
                line.then(hint)
            } else {
                line
            }
        })
        .then(shown(last))
}

/// The keys of every list and page of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Browse {
    Rows(isize),
    Pages(isize),
    First,
    Last,
    Choose,
    Back,
}

pub const BROWSE: Keymap<Browse> = Keymap(&[(
    "In a list",
    &[
        ("↑ k", Browse::Rows(-1), "up"),
        ("↓ j", Browse::Rows(1), "down"),
        ("PgUp Ctrl-b", Browse::Pages(-1), "a page up"),
        ("PgDn Ctrl-f", Browse::Pages(1), "a page down"),
        ("g Home", Browse::First, "first"),
        ("G End", Browse::Last, "last"),
        ("Enter", Browse::Choose, "choose"),
        ("Esc q", Browse::Back, "back"),
    ],
)]);

impl Browse {
    pub fn of(event: &Event) -> Option<Self> {
        match event.as_mouse_event().map(|mouse| mouse.kind) {
            Some(MouseEventKind::ScrollUp) => Some(Self::Rows(-1)),
            Some(MouseEventKind::ScrollDown) => Some(Self::Rows(1)),
            _ => BROWSE.action(event),
        }
    }

    /// Where this takes `index`, among `count` rows of which `page` show.
    pub fn apply(self, index: usize, count: usize, page: usize) -> usize {
        let moved = match self {
            Self::Rows(rows) => index.saturating_add_signed(rows),
            Self::Pages(pages) => index.saturating_add_signed(pages * page as isize),
            Self::First => 0,
            Self::Last => usize::MAX,
            Self::Choose | Self::Back => index,
        };
        moved.min(count.saturating_sub(1))
    }
}

#[cfg(test)]
pub fn assert_no_key_is_bound_twice<A: Copy + PartialEq>(keymaps: &[&Keymap<A>]) {
    let mut keys: Vec<&str> = keymaps
        .iter()
        .flat_map(|keymap| keymap.bindings())
        .flat_map(|(keys, ..)| keys.split(' '))
        .collect();
    keys.sort_unstable();
    assert_eq!(keys.windows(2).find(|pair| pair[0] == pair[1]), None);
}
