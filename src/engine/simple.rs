//! The shortest ways into the engine: one call for a stream or a string.

use std::borrow::Cow;
use std::io::{self, Read, Write};
use std::ops::ControlFlow;

use super::{Detection, Engine};
use crate::decode::Encoding;
use crate::diagnose::{Code, Policy};
use crate::explain::{Explanation, LONGEST};
use crate::rewrite::{self, Invalid, Outcome, Plan};
use crate::scan::Finding;
use crate::source::Input;

/// How to read and repair. The default detects the encoding and makes only the repairs that are always right.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Read in this encoding instead of detecting it.
    pub encoding: Option<Encoding>,
    /// For [`fix`]: the optional repairs to make too, such as [`Code::Invisible`].
    pub also: Vec<Code>,
    /// For [`fix`]: what to do with bytes that cannot be repaired.
    pub invalid: Invalid,
    /// How many threads to use; all cores if `None`.
    pub threads: Option<usize>,
}

impl Options {
    fn open<'a>(&self, input: impl Read + Send + 'a) -> Engine<'a> {
        let mut policy = Policy::default();
        if let Some(encoding) = self.encoding {
            policy = policy.encoding(encoding);
        }
        if let Some(threads) = self.threads {
            policy = policy.threads(threads);
        }
        Engine::new(Input::from_reader(input), policy)
    }
}

/// Calls `found` with each finding in `input`.
///
/// ```
/// let mut findings = Vec::new();
/// mojiscope::check("id\nkey\u{200b}\n".as_bytes(), &Default::default(), |finding| findings.push(finding))?;
/// assert_eq!((findings[0].code(), findings[0].line, findings[0].column), (mojiscope::Code::Invisible, 2, 4));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn check(
    input: impl Read + Send,
    options: &Options,
    mut found: impl FnMut(Finding) + Send,
) -> io::Result<()> {
    options.open(input).check(|finding| {
        found(finding);
        ControlFlow::Continue(())
    })
}

/// Names the encoding of `input`, and of each region if it mixes several.
///
/// ```
/// let detection = mojiscope::detect(&b"\xcf\xf0\xe8\xe2\xe5\xf2, \xec\xe8\xf0"[..])?;
/// assert_eq!(detection.encoding.map(|encoding| encoding.name()), Some("windows-1251"));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn detect(input: impl Read + Send) -> io::Result<Detection> {
    Options::default().open(input).detect()
}

/// Writes `input` to `output` as UTF-8, with its repairs applied and nothing else touched.
///
/// ```
/// let options = mojiscope::Options { also: vec![mojiscope::Code::Bom], ..Default::default() };
/// let mut repaired = Vec::new();
/// let outcome = mojiscope::fix(&b"\xef\xbb\xbfGr\xfc\xdfe aus M\xfcnchen"[..], &mut repaired, &options)?;
/// assert_eq!((str::from_utf8(&repaired), outcome.remaining_errors()), (Ok("Grüße aus München"), 0));
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn fix(
    input: impl Read + Send,
    output: impl Write + Send,
    options: &Options,
) -> io::Result<Outcome> {
    let plan = Plan::default().also(&options.also).invalid(options.invalid);
    options.open(input).fix(&plan, output)
}

/// Undoes the mojibake in one string. It starts no thread and reads nothing, so it suits a loop over many values.
///
/// ```
/// assert_eq!(mojiscope::fix_str("donâ€™t"), "don’t");
/// assert!(matches!(mojiscope::fix_str("café"), std::borrow::Cow::Borrowed(_)));
/// ```
pub fn fix_str(text: &str) -> Cow<'_, str> {
    // Each part is one block, in which a place must fit 32 bits.
    fix_in_parts(text, 256 << 20)
}

fn fix_in_parts(text: &str, longest: usize) -> Cow<'_, str> {
    if text.is_ascii() && !text.contains("\\u") {
        return Cow::Borrowed(text);
    }
    if text.len() > longest {
        let half = &text[..text.ceil_char_boundary(text.len() / 2)];
        let cut = half.rfind('\n').filter(|&end| end > half.len() / 2);
        let (first, second) = text.split_at(cut.map_or(half.len(), |end| end + 1));
        return match [first, second].map(|part| fix_in_parts(part, longest)) {
            [Cow::Borrowed(_), Cow::Borrowed(_)] => Cow::Borrowed(text),
            parts => Cow::Owned(parts.concat()),
        };
    }
    rewrite::repair_text(text).map_or(Cow::Borrowed(text), Cow::Owned)
}

/// Peels the escapes, transfer encodings and wrong decodings off a pasted string, or reads a program's decoding error.
/// It fails on more than 1 MiB, which is a file's work.
///
/// ```
/// let explanation = mojiscope::explain(r"b'caf\xc3\x83\xc2\xa9'")?;
/// assert_eq!(explanation.text(), Some("café"));
/// assert_eq!(explanation.layers[2].peel.to_string(), "UTF-8 read as windows-1252");
/// # Ok::<(), std::io::Error>(())
/// ```
pub fn explain(pasted: impl AsRef<[u8]>) -> io::Result<Explanation> {
    let pasted = pasted.as_ref();
    if pasted.len() > LONGEST {
        let cause =
            "more than 1 MiB is too long to explain; `mojiscope check` reads a file of any size";
        return Err(io::Error::new(io::ErrorKind::InvalidInput, cause));
    }
    Ok(Explanation::of(pasted))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_string_that_is_too_long_for_a_block_is_repaired_in_parts() {
        let garbled = "they donâ€™t\n".repeat(100);
        assert_eq!(fix_in_parts(&garbled, 200), "they don’t\n".repeat(100));
        let sound = "café ".repeat(100);
        assert!(matches!(fix_in_parts(&sound, 200), Cow::Borrowed(same) if same == sound));
    }
}
