//! Mail and vCards: the labels of the parts that hold their text as raw bytes.
//!
//! A part in base64 or quoted-printable is ASCII, which no repair changes, so its label stays too.

use memchr::memmem;

use super::label::{Label, Vocabulary};
use crate::decode::Encoding;
use crate::text::lines;

pub fn is_mail(opening: &[u8]) -> bool {
    if opening.starts_with(b"BEGIN:VCARD") {
        return true;
    }
    let is_field = |line: &[u8]| is_header_line(line) || line.starts_with(b"From ");
    let mut header = lines(opening)
        .map(|(_, line)| line)
        .take_while(|line| is_field(line));
    header.any(|line| has_name(line, "content-type:") || has_name(line, "mime-version:"))
}

/// Whether `line` could be a header field, or the rest of one.
pub fn is_header_line(line: &[u8]) -> bool {
    let name = line
        .iter()
        .take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'-')
        .count();
    matches!(line, [b' ' | b'\t', ..]) || name > 0 && line.get(name) == Some(&b':')
}

fn has_name(line: &[u8], name: &str) -> bool {
    line.get(..name.len())
        .is_some_and(|start| start.eq_ignore_ascii_case(name.as_bytes()))
}

/// A header and the body after it.
#[derive(Default)]
struct Part {
    label: Option<Label>,
    /// Its transfer encoding, in lower case.
    transfer: Vec<u8>,
    has_raw_text: bool,
    is_complete: bool,
}

fn parts(text: &[u8]) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut part = Part::default();
    let mut is_in_header = true;
    let mut is_in_content_type = false;
    let mut all = lines(text).peekable();
    while let Some((start, line)) = all.next() {
        let starts_a_part = (line.starts_with(b"--") || line.starts_with(b"From "))
            && all
                .peek()
                .is_some_and(|(_, next)| is_header_line(next) && !next[0].is_ascii_whitespace());
        // The body of a forwarded message is a header again.
        let starts_a_header =
            !is_in_header && has_name(line, "content-type:") && !part.has_raw_text;
        if starts_a_part || starts_a_header {
            parts.push(Part {
                is_complete: true,
                ..std::mem::take(&mut part)
            });
            is_in_header = true;
        }
        is_in_header &= !line.is_empty();
        if !is_in_header {
            part.has_raw_text |= !line.is_ascii() || line.contains(&0x1b);
            if part.has_raw_text
                && let Some(label) = &mut part.label
            {
                label.scope = Some(label.range.end..start + line.len());
            }
            continue;
        }
        is_in_content_type =
            has_name(line, "content-type:") || is_in_content_type && line[0].is_ascii_whitespace();
        let lower = line.to_ascii_lowercase();
        if let Some(transfer) = lower.strip_prefix(b"content-transfer-encoding:") {
            part.transfer = transfer.trim_ascii().into();
        } else if is_in_content_type && let Some(key) = memmem::find(&lower, b"charset") {
            part.label = Label::at(text, start + key + "charset".len(), Vocabulary::Web);
        }
    }
    parts.push(part);
    parts
}

pub fn labels(text: &[u8]) -> Vec<Label> {
    let is_raw = |part: &Part| part.has_raw_text || !part.is_complete && part.transfer == b"8bit";
    let of_parts = parts(text)
        .into_iter()
        .filter(is_raw)
        .filter_map(|part| part.label);
    let of_cards = lines(text).filter_map(|(start, line)| {
        let parameters = line[..memchr::memchr(b':', line)?].to_ascii_lowercase();
        let key = memmem::find(&parameters, b";charset=")?;
        let is_encoded = memmem::find(&parameters, b"quoted-printable").is_some();
        (!is_encoded).then(|| Label::at(text, start + key + ";charset".len(), Vocabulary::Web))?
    });
    of_parts.chain(of_cards).collect()
}

/// Why the mail that starts with `head` cannot be transcoded as one text, if it cannot.
pub fn hindrance(head: &[u8], is_whole: bool) -> Option<&'static str> {
    let mut parts = parts(head);
    let is_signed = ["multipart/signed", "\nDKIM-Signature:"]
        .iter()
        .any(|sign| memmem::find(head, sign.as_bytes()).is_some());
    parts.retain(|part| part.has_raw_text);
    let mut legacy: Vec<Option<Encoding>> = parts
        .iter()
        .filter_map(|part| Some(part.label.as_ref()?.encoding))
        .collect();
    legacy.retain(|&encoding| encoding != Some(Encoding::UTF_8));
    legacy.dedup();
    if is_signed {
        Some("it is signed, and the signature covers these bytes")
    } else if legacy.len() > 1 || head.starts_with(b"From ") && !is_whole {
        Some("each of its messages and parts has an encoding of its own")
    } else if parts
        .iter()
        .any(|part| !matches!(&part.transfer[..], b"8bit" | b""))
        || legacy == [Some(Encoding::ISO_2022_JP)]
    {
        Some("a part is not sent as 8-bit text")
    } else {
        None
    }
}
