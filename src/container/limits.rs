//! What one file may unpack to, over all the containers within it.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use crate::source::is_bomb;

const MOST_LEVELS: u32 = 8;
const MOST_MEMBERS: u64 = 1_000_000;

#[derive(Clone)]
pub struct Allowance {
    shared: Arc<Shared>,
    level: u32,
}

struct Shared {
    packed: u64,
    unpacked: AtomicU64,
    members: AtomicU64,
}

/// A limit was passed, which is no fault of the container's.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Refusal(String);

fn refuse(reason: String) -> io::Result<()> {
    Err(io::Error::other(Refusal(reason)))
}

impl Allowance {
    pub fn for_file(size: u64) -> Self {
        let shared = Shared {
            packed: size,
            unpacked: AtomicU64::new(0),
            members: AtomicU64::new(0),
        };
        Self {
            shared: Arc::new(shared),
            level: 1,
        }
    }

    pub fn deeper(&self) -> Self {
        Self {
            level: self.level + 1,
            ..self.clone()
        }
    }

    pub fn check_depth(&self) -> io::Result<()> {
        if self.level > MOST_LEVELS {
            return refuse(format!(
                "containers are nested more than {MOST_LEVELS} deep here, so this one is not opened"
            ));
        }
        Ok(())
    }

    pub fn take_member(&self, size: u64) -> io::Result<()> {
        if self.shared.members.fetch_add(1, Ordering::Relaxed) >= MOST_MEMBERS {
            return refuse("it has more than 1,000,000 members, so the rest are not read".into());
        }
        let add = |total: u64| total.saturating_add(size);
        self.check_size(add(self.shared.unpacked.update(
            Ordering::Relaxed,
            Ordering::Relaxed,
            add,
        )))
    }

    pub fn check_size(&self, unpacked: u64) -> io::Result<()> {
        let packed = self.shared.packed;
        if is_bomb(packed, unpacked) {
            return refuse(format!(
                "refused as a decompression bomb: {packed} bytes give {unpacked}; to read it anyway, unpack it first"
            ));
        }
        Ok(())
    }
}
