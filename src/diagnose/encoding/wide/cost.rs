//! What some bytes cost as wide text, and as narrow text.

use crate::decode::{Encoding, utf8};
use crate::model::{self, Bits};

pub fn wide_cost(bytes: &[u8], encoding: Encoding) -> Bits {
    let text = encoding.decode(bytes);
    // Runs of NUL are no sign of wide text, though they take half as many characters.
    model::cost(&text) + 12.0 * bytecount::count(&text, 0) as Bits
}

/// The cost as UTF-8 or as some legacy encoding, which is not worth ranking here.
pub fn narrow_cost(bytes: &[u8]) -> Bits {
    if bytes.is_empty() {
        return 0.0;
    }
    // Several readings end at the same line, and ask for the same rest.
    model::remembered((bytes, "as narrow text"), || narrow_cost_anew(bytes))
}

fn narrow_cost_anew(bytes: &[u8]) -> Bits {
    // A rule of one sign is also a run of one wide character. It is no evidence for that.
    let is_in_a_rule =
        |at: usize| at >= 2 && bytes[at].is_ascii_graphic() && bytes[at - 2..at] == [bytes[at]; 2];
    let bytes: Vec<u8> = (0..bytes.len())
        .filter(|&at| !is_in_a_rule(at))
        .map(|at| bytes[at])
        .collect();
    let bytes = &bytes[..];
    if utf8::valid_but_for_its_end(
        &bytes[bytes
            .iter()
            .take(3)
            .take_while(|&&byte| utf8::is_continuation(byte))
            .count()..],
    ) {
        return model::cost(bytes);
    }
    let masked: Vec<u8> = bytes
        .iter()
        .map(|&byte| if byte.is_ascii() { byte } else { b' ' })
        .collect();
    model::cost(&masked) + 6.0 * bytes.iter().filter(|byte| !byte.is_ascii()).count() as Bits
}
