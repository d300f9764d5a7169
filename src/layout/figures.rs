//! Numbers as people read them.

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    indicatif::HumanCount(number).to_string()
}

/// A count with its noun: `1 byte`, `2 bytes`.
pub fn count(number: u64, noun: &str) -> String {
    format!(
        "{} {noun}{}",
        grouped(number),
        if number == 1 { "" } else { "s" }
    )
}

pub fn size(bytes: u64) -> String {
    if bytes < 10_000 {
        count(bytes, "byte")
    } else {
        indicatif::BinaryBytes(bytes).to_string()
    }
}

/// A confidence, never rounded up to certainty.
pub fn percent(share: f32) -> String {
    match (100.0 * share).floor() {
        0.0 => "<1%".into(),
        whole => format!("{whole}%"),
    }
}

/// A bar of up to `width` cells for `part` of `whole`, in eighths of a cell; anything at all shows.
pub fn bar(part: u64, whole: u64, width: usize) -> String {
    let eighths = (part as f64 / whole.max(1) as f64 * 8.0 * width as f64).ceil() as usize;
    "█".repeat(eighths / 8) + ["", "▏", "▎", "▍", "▌", "▋", "▊", "▉"][eighths % 8]
}
