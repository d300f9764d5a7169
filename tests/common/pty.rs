//! A program in a pseudo-terminal. The tests, the benchmark and the screenshot each use part of this.
#![allow(dead_code)]

use std::io::{Read, Write};
use std::num::NonZero;
use std::sync::mpsc::{self, Receiver};
use std::time::{Duration, Instant};

use portable_pty::{Child, CommandBuilder, MasterPty, PtySize, native_pty_system};

/// Far more than anything takes. It only keeps a broken test from hanging.
const PATIENCE: Duration = Duration::from_secs(30);

pub struct Session {
    pub terminal: Box<dyn MasterPty + Send>,
    child: Box<dyn Child + Send + Sync>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    /// All that the program has written, and how much of that has been waited past and been shown.
    pub written: Vec<u8>,
    passed: usize,
    shown: usize,
    parser: vt100::Parser,
}

/// The emulator has no screen of size 0.
fn cells(count: u16) -> NonZero<u16> {
    NonZero::new(count).unwrap_or(NonZero::<u16>::MIN)
}

impl Session {
    pub fn start(program: &str, arguments: &[&str], (cols, rows): (u16, u16)) -> Self {
        let pair = native_pty_system()
            .openpty(PtySize {
                rows,
                cols,
                ..PtySize::default()
            })
            .unwrap();
        let mut command = CommandBuilder::new(program);
        command.args(arguments);
        command.env("TERM", "xterm-256color");
        command.env_remove("NO_COLOR");
        command.cwd(std::env::current_dir().unwrap());
        let child = pair.slave.spawn_command(command).unwrap();
        let mut reader = pair.master.try_clone_reader().unwrap();
        let (sender, output) = mpsc::channel();
        std::thread::spawn(move || {
            let mut buffer = vec![0; 1 << 16];
            while reader
                .read(&mut buffer)
                .is_ok_and(|count| count > 0 && sender.send(buffer[..count].to_vec()).is_ok())
            {
            }
        });
        let keys = pair.master.take_writer().unwrap();
        let parser = vt100::Parser::new(cells(rows), cells(cols), 0);
        Self {
            terminal: pair.master,
            child,
            keys,
            output,
            written: Vec::new(),
            passed: 0,
            shown: 0,
            parser,
        }
    }

    pub fn id(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    pub fn send(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).unwrap();
    }

    pub fn resize(&mut self, cols: u16, rows: u16) {
        self.screen();
        self.parser.screen_mut().set_size(cells(rows), cells(cols));
        self.terminal
            .resize(PtySize {
                rows,
                cols,
                ..PtySize::default()
            })
            .unwrap();
    }

    pub fn screen(&mut self) -> &vt100::Screen {
        self.parser.process(&self.written[self.shown..]);
        self.shown = self.written.len();
        self.parser.screen()
    }

    /// Passes over what has been written so far.
    pub fn discard(&mut self) {
        self.written.extend(self.output.try_iter().flatten());
        self.passed = self.written.len();
    }

    fn wait_until(
        &mut self,
        wanted: &str,
        patience: Duration,
        mut is_there: impl FnMut(&mut Self) -> bool,
    ) {
        let deadline = Instant::now() + patience;
        while !is_there(self) {
            match self
                .output
                .recv_timeout(deadline.saturating_duration_since(Instant::now()))
            {
                Ok(more) => self.written.extend(more),
                Err(_) => panic!(
                    "{wanted:?} never came; the screen is:\n{}",
                    self.screen().contents()
                ),
            }
        }
    }

    pub fn wait_until_that(&mut self, wanted: &str, is_there: impl FnMut(&mut Self) -> bool) {
        self.wait_until(wanted, PATIENCE, is_there);
    }

    pub fn wait_for(&mut self, text: &str) {
        self.wait_until(text, PATIENCE, |session| {
            session.screen().contents().contains(text)
        });
    }

    pub fn wait_for_bytes(&mut self, bytes: &[u8]) {
        self.wait_for_bytes_within(bytes, PATIENCE);
    }

    pub fn wait_for_bytes_within(&mut self, bytes: &[u8], patience: Duration) {
        self.wait_until(&String::from_utf8_lossy(bytes), patience, |session| {
            let found = memchr::memmem::find(&session.written[session.passed..], bytes);
            found.map(|at| session.passed += at + bytes.len()).is_some()
        });
    }

    /// Waits for the program to end, and gives its status.
    pub fn finish(&mut self) -> portable_pty::ExitStatus {
        while let Ok(more) = self.output.recv_timeout(PATIENCE) {
            self.written.extend(more);
        }
        self.child.wait().unwrap()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
