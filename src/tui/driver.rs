//! Drives a screen with keys, and reads it as text. For tests.

use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseEvent, MouseEventKind};

use super::*;
use crate::source::Input;

pub struct Driver {
    pub(super) stack: Stack,
    pub size: Size,
    pub copied: Option<String>,
}

fn key(name: &str) -> Event {
    let named = [
        KeyCode::Left,
        KeyCode::Right,
        KeyCode::Up,
        KeyCode::Down,
        KeyCode::PageUp,
        KeyCode::PageDown,
        KeyCode::Home,
        KeyCode::End,
        KeyCode::Tab,
        KeyCode::BackTab,
        KeyCode::Enter,
        KeyCode::Esc,
        KeyCode::Backspace,
        KeyCode::Delete,
        KeyCode::Char(' '),
    ];
    let typed = || {
        let modifiers = if name.starts_with("Ctrl-") {
            KeyModifiers::CONTROL
        } else {
            KeyModifiers::NONE
        };
        Event::Key(KeyEvent::new(
            KeyCode::Char(name.chars().next_back().unwrap()),
            modifiers,
        ))
    };
    named
        .map(|code| Event::Key(code.into()))
        .into_iter()
        .find(|event| keymap::key_name(event).as_deref() == Some(name))
        .unwrap_or_else(typed)
}

pub fn file(path: &std::path::Path) -> Subject {
    let owned = path.to_owned();
    let name = path.file_name().unwrap().display().to_string();
    Subject::new(name, Some(path.into()), move || {
        Input::open(&owned)?.unpacked()
    })
}

impl Driver {
    pub fn of(screen: impl Screen + 'static) -> Self {
        Self {
            stack: Stack(vec![Box::new(screen)]),
            size: Size::new(80, 24),
            copied: None,
        }
    }

    pub fn on(subject: Subject) -> Self {
        Self::of(Inspector::open(subject, None).unwrap())
    }

    pub fn on_file(path: &std::path::Path) -> Self {
        Self::on(file(path))
    }

    pub fn inspecting(bytes: &[u8]) -> Self {
        Self::on(Subject::built_in("test", bytes, "Hello"))
    }

    pub fn sized(self, width: u16, height: u16) -> Self {
        Self {
            size: Size { width, height },
            ..self
        }
    }

    fn send(&mut self, event: &Event) -> &mut Self {
        self.screen();
        self.copied = match self.stack.handle(event) {
            Some(Request::Copy(text)) => Some(text),
            _ => None,
        };
        self
    }

    /// Presses the keys with these space-separated names.
    pub fn press(&mut self, names: &str) -> &mut Self {
        names
            .split_whitespace()
            .fold(self, |driver, name| driver.send(&key(name)))
    }

    /// Presses a key for each character of `text`.
    pub fn type_keys(&mut self, text: &str) -> &mut Self {
        for c in text.chars() {
            self.stack.handle(&Event::Key(KeyCode::Char(c).into()));
        }
        self
    }

    pub fn paste(&mut self, text: &str) -> &mut Self {
        self.send(&Event::Paste(text.into()))
    }

    pub fn is_closed(&self) -> bool {
        self.stack.0.is_empty()
    }

    pub fn enter(&mut self, text: &str) -> &mut Self {
        self.paste(text).press("Enter")
    }

    pub fn mouse(&mut self, kind: MouseEventKind, column: u16, row: u16) -> &mut Self {
        self.send(&Event::Mouse(MouseEvent {
            kind,
            column,
            row,
            modifiers: KeyModifiers::NONE,
        }))
    }

    /// The screen, once all background work is done.
    pub fn screen(&mut self) -> String {
        loop {
            self.stack.draw(self.size, Palette::OnDark);
            if !self.stack.tick() {
                return self
                    .stack
                    .draw(self.size, Palette::OnDark)
                    .map(|canvas| canvas.text())
                    .unwrap_or_default();
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    #[track_caller]
    pub fn lacks(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(
            !screen.contains(text),
            "{text:?} is on the screen:\n{screen}"
        );
        self
    }

    #[track_caller]
    pub fn shows(&mut self, text: &str) -> &mut Self {
        let screen = self.screen();
        assert!(
            screen.contains(text),
            "{text:?} is not on the screen:\n{screen}"
        );
        self
    }
}
