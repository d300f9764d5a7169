//! Names and opens what a command reads.

use std::ffi::OsString;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};

use super::inert::quoted;
use super::options::InputOptions;
use crate::container::{self, Container, Contents, Member};
use crate::diagnose::{Codes, Policy};
use crate::engine::Engine;
use crate::scan::Reader;
use crate::source::Input;
use crate::unicode::escape::hex;
use crate::unicode::safe;

#[derive(Clone, Debug)]
pub enum Origin {
    Path(PathBuf),
    /// A regular file met in a folder.
    Walked(PathBuf),
    Member(Arc<Inside>),
    Stdin,
    Text(OsString),
    Hex(Vec<u8>),
}

/// A member of a container, as in `logs.zip!2024/a.csv`.
#[derive(Debug)]
pub struct Inside {
    /// The outermost container.
    file: PathBuf,
    path: PathBuf,
    /// `None` if it was named, and is still to be found.
    member: Option<Member>,
}

/// A name from a container or from a repair. Only Unix has names that are any bytes.
pub fn name_from(bytes: &[u8]) -> OsString {
    #[cfg(unix)]
    return <OsString as std::os::unix::ffi::OsStringExt>::from_vec(bytes.into());
    #[cfg(not(unix))]
    return spelt(bytes).into();
}

/// A name as text, exact if it is UTF-8.
pub fn spelt(name: &[u8]) -> String {
    str::from_utf8(name).map_or_else(|_| safe::bytes(name), str::to_owned)
}

/// A path as [`spelt`] gives it.
pub fn name_of(path: &Path) -> String {
    spelt(path.as_os_str().as_encoded_bytes())
}

impl Inside {
    /// A real file of that name wins.
    fn named(path: &Path) -> Option<Self> {
        let bytes = path.as_os_str().as_encoded_bytes();
        if !bytes.contains(&b'!') || path.symlink_metadata().is_ok() {
            return None;
        }
        let mut files =
            memchr::memrchr_iter(b'!', bytes).map(|end| PathBuf::from(name_from(&bytes[..end])));
        Some(Self {
            file: files.find(|file| file.is_file())?,
            path: path.into(),
            member: None,
        })
    }

    fn member(&self) -> io::Result<Member> {
        if let Some(member) = &self.member {
            return Ok(member.clone());
        }
        let rest = &self.path.as_os_str().as_encoded_bytes()[self.file.as_os_str().len() + 1..];
        match container::contents_of_file(Input::open(&self.file)?.unpacked()?, &self.file)? {
            Contents::Container(container) => container.find(rest, &spelt),
            Contents::Single(_) => Err(io::Error::other("what comes before the ! has no members")),
        }
    }
}

impl Origin {
    pub fn of_path(path: PathBuf) -> Self {
        if path.as_os_str() == "-" {
            return Self::Stdin;
        }
        Inside::named(&path).map_or(Self::Path(path), |inside| Self::Member(Arc::new(inside)))
    }

    /// The members of `container`, which this is.
    pub fn members(
        &self,
        container: Container,
    ) -> Result<impl Iterator<Item = Result<Self>> + Send + use<>> {
        let parent = self.clone();
        let members = container.members().with_context(|| self.name())?;
        Ok(members.map(move |member| {
            let member = member.with_context(|| parent.name())?;
            let mut path = OsString::from(parent.whole_path().unwrap_or(Path::new("")));
            path.push("!");
            path.push(name_from(&member.name));
            let file = parent.file().map(Path::to_owned).unwrap_or_default();
            Ok(Self::Member(Arc::new(Inside {
                file,
                path: path.into(),
                member: Some(member),
            })))
        }))
    }

    /// Its name in its container, if it was met in one.
    pub fn member_name(&self) -> Option<&[u8]> {
        let Self::Member(inside) = self else {
            return None;
        };
        Some(&inside.member.as_ref()?.name)
    }

    /// Whether it was met in a folder or a container, and not named.
    pub fn is_walked(&self) -> bool {
        matches!(self, Self::Walked(_)) || self.member_name().is_some()
    }

    /// Its path, or that of a member with its `!`.
    pub fn whole_path(&self) -> Option<&Path> {
        match self {
            Self::Member(inside) => Some(&inside.path),
            _ => self.path(),
        }
    }

    /// Its path in the file system.
    pub fn path(&self) -> Option<&Path> {
        if let Self::Path(path) | Self::Walked(path) = self {
            Some(path)
        } else {
            None
        }
    }

    /// The path of the file behind it, which for standard input may be no regular one.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::Stdin => Some(Path::new("/dev/stdin")),
            Self::Member(inside) => Some(&inside.file),
            _ => self.path(),
        }
    }

    /// Its name, exact if that is UTF-8. It is not yet safe to show.
    pub fn name(&self) -> String {
        match self {
            Self::Path(path) | Self::Walked(path) => name_of(path),
            Self::Member(inside) => name_of(&inside.path),
            Self::Stdin => "<stdin>".into(),
            Self::Text(_) => "<text>".into(),
            Self::Hex(_) => "<hex>".into(),
        }
    }

    /// The words that give it to another command, each after a space.
    pub fn as_arguments(&self) -> String {
        match (self, self.whole_path()) {
            (_, Some(path)) if path.as_os_str().as_encoded_bytes().starts_with(b"-") => {
                format!(" {}", quoted(Path::new(".").join(path).as_os_str()))
            }
            (_, Some(path)) => format!(" {}", quoted(path.as_os_str())),
            (Self::Text(text), _) => format!(" --text {}", quoted(text)),
            (Self::Hex(bytes), _) => format!(" --hex '{}'", hex(bytes)),
            _ => String::new(),
        }
    }

    /// Opens it, and reads nothing yet of a stream.
    pub fn input(&self, is_raw: bool) -> io::Result<Input<'static>> {
        let input = match self {
            Self::Member(inside) if is_raw => return inside.member()?.open_raw(),
            Self::Member(inside) => return inside.member()?.open(),
            Self::Path(path) => Input::open(path)?,
            Self::Walked(path) => Input::snapshot(path)?,
            Self::Stdin => Input::stdin()?,
            Self::Text(text) => Input::from_bytes(text.as_encoded_bytes()),
            Self::Hex(bytes) => Input::from_bytes(&bytes[..]),
        };
        if is_raw { Ok(input) } else { input.unpacked() }
    }

    /// What its `input` holds. A pipe is never a container, since that must be read more than once.
    pub fn look_into(&self, input: Input<'static>, is_raw: bool) -> io::Result<Contents> {
        match self {
            _ if is_raw => Ok(Contents::Single(input)),
            Self::Member(inside) => inside.member()?.contents(input),
            Self::Walked(path) => container::contents_of_file(input, path),
            Self::Path(path) if path.is_file() => container::contents_of_file(input, path),
            _ => Ok(Contents::Single(input)),
        }
    }

    pub fn contents(&self, is_raw: bool) -> io::Result<Contents> {
        match self {
            Self::Member(inside) if !is_raw => {
                let member = inside.member()?;
                member.contents(member.open()?)
            }
            _ => self.look_into(self.input(is_raw)?, is_raw),
        }
    }

    /// It as one source, which for a container is its own bytes. An error does not name it.
    pub fn open_unnamed(&self, is_raw: bool) -> io::Result<Input<'static>> {
        Ok(match self.contents(is_raw)? {
            Contents::Single(input) => input,
            Contents::Container(container) => container.into_input(),
        })
    }

    pub fn open(&self, is_raw: bool) -> Result<Input<'static>> {
        self.open_unnamed(is_raw).with_context(|| self.name())
    }

    /// All of it, to be read anywhere with no rule run.
    pub fn reader(&self, reading: &InputOptions) -> Result<Reader> {
        let policy = Policy {
            codes: Codes::NONE,
            ..reading.configured(reading.policy(), self)?
        };
        let store = self.open(reading.raw)?.into_whole_store();
        store
            .and_then(|store| Reader::open(store, policy))
            .with_context(|| self.name())
    }

    pub fn engine(&self, reading: &InputOptions, policy: Policy) -> Result<Engine<'static>> {
        Ok(Engine::new(
            self.open(reading.raw)?,
            reading.configured(policy, self)?,
        ))
    }
}
