//! Seeded input for property tests, and the invariants that fuzzing shares with them.
#![allow(missing_docs)]

pub mod invariants;

use fastrand::Rng;

/// Runs `check` with each of `count` fixed seeds.
pub fn seeded(count: u64, mut check: impl FnMut(&mut Rng)) {
    (0..count).for_each(|seed| check(&mut Rng::with_seed(seed)));
}

/// The inputs in `tests/cases`.
pub fn cases() -> Vec<Vec<u8>> {
    let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/cases")).unwrap();
    let paths = folder.map(|entry| entry.unwrap().path());
    let inputs = paths.filter(|path| path.extension().is_some_and(|extension| extension == "in"));
    let mut cases: Vec<Vec<u8>> = inputs.map(|path| std::fs::read(path).unwrap()).collect();
    cases.sort();
    cases
}

/// Up to `pieces` scraps of bytes, drawn from those on which decoders and rules go wrong.
pub fn awkward_bytes(random: &mut Rng, pieces: usize) -> Vec<u8> {
    const EDGES: &[u8] = b"\0\x1b\t\n\r ,\"09A\\z\x7f\x80\x85\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xd8\xdc\xdf\xe0\xed\xef\xf0\xf4\xf5\xf7\xf8\xfc\xfe\xff";
    const SCRAPS: [&str; 22] = [
        "é",
        "東",
        "🐄",
        "e\u{301}",
        "\u{200b}",
        "\u{feff}",
        "\u{fffd}",
        "\r\n",
        "word ",
        "мир",
        "Ã©",
        "â€™",
        "👩‍🍳",
        "🇩🇪",
        "क्षि",
        "\u{202e}",
        "\x1b$B",
        "\x1b(B",
        "\x1b[31m",
        "\u{a0}",
        "a\0b\0",
        "שלום",
    ];
    let mut bytes = Vec::new();
    for _ in 0..random.usize(..=pieces) {
        match random.u8(..8) {
            0 => bytes.push(random.u8(..)),
            1 => bytes.extend((0..random.u8(1..6)).map(|_| random.u8(0x80..0xc0))),
            2..5 => bytes.push(EDGES[random.usize(..EDGES.len())]),
            _ => bytes.extend(SCRAPS[random.usize(..SCRAPS.len())].as_bytes()),
        }
    }
    bytes
}
