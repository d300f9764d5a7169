//! Holds the model and its sources against the checksums in `pins.txt`.

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};

/// Fails unless `parts`, joined, are what is pinned under `name`.
pub fn verify(name: &str, parts: impl IntoIterator<Item = impl AsRef<[u8]>>) -> Result<()> {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update(part);
    }
    let digits: String = hasher
        .finalize()
        .iter()
        .map(|byte| format!("{byte:02x}"))
        .collect();
    let found = format!("{name} {digits}");
    let is_pinned = include_str!("pins.txt").lines().any(|pin| pin == found);
    ensure!(
        is_pinned,
        "{name} is not the pinned one; if that is meant, put `{found}` in pins.txt"
    );
    Ok(())
}
