//! The tokens of a byte-level tokenizer, such as GPT-2's. Each byte is one visible character, and `Ġ` is the space.

use super::{Content, Peeled, Sign};

fn is_visible(byte: u8) -> bool {
    matches!(byte, b'!'..=b'~' | 0xa1..=0xac | 0xae..)
}

/// The bytes that Latin-1 does not show take the characters from U+0100 on, in order.
fn byte_of(c: char) -> Option<u8> {
    match u8::try_from(c) {
        Ok(byte) => is_visible(byte).then_some(byte),
        Err(_) => (0..=u8::MAX)
            .filter(|&byte| !is_visible(byte))
            .nth(c as usize - 0x100),
    }
}

/// The tokens in a printed list, as in `['Ġcaf', 'Ã©']`.
fn listed(text: &str) -> Option<String> {
    let inner = text.strip_circumfix('[', ']')?;
    let items = inner.split(' ').filter(|item| !item.is_empty());
    items
        .map(|item| {
            let item = item.trim_suffix(',');
            ['\'', '"']
                .into_iter()
                .find_map(|quote| item.strip_circumfix(quote, quote))
        })
        .collect()
}

pub fn peel(text: &str) -> Option<Peeled> {
    if !text.contains(|c| ('\u{100}'..='\u{143}').contains(&c)) {
        return None;
    }
    let list = listed(text);
    // No token holds a real space, so one can only part them.
    let joined = list.as_deref().unwrap_or(text).replace(' ', "");
    let bytes: Vec<u8> = joined.chars().map(byte_of).collect::<Option<_>>()?;
    let is_utf8 = crate::decode::utf8::valid_but_for_its_end(&bytes);
    // Czech, Polish and Maltese have these letters too, and then the bytes are seldom UTF-8 or a space.
    let has_sign = joined.contains(['Ġ', 'Ċ']) || !bytes.is_ascii();
    if !is_utf8 || !has_sign {
        return None;
    }
    Some(Peeled::new(Content::Bytes(bytes), Sign::Possible).standard_if(list.is_none()))
}
