//! Cuts a text into the places that may each have a history of their own.

use std::ops::Range;

use super::Subject;
use crate::decode::utf8;
use crate::diagnose::search::gate::{self, Pages};
use crate::format::FieldEnds;
use crate::text::first_non_ascii;

/// A well-formed field or run of fields that is not ASCII.
#[derive(Clone, Copy, Debug)]
pub struct Place<'a> {
    pub start: usize,
    pub text: &'a str,
}

impl Place<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

/// The field that holds `at`, from `floor` on. A malformed sequence ends it too, so that it hides nothing else.
pub fn field_around(text: &[u8], floor: usize, at: usize, ends: FieldEnds) -> Option<Place<'_>> {
    utf8::char_at(text, at).filter(|&c| !ends.has(c))?;
    let after_an_end = ends
        .last_in(&text[floor..at])
        .map_or(floor, |end| floor + end + 1);
    let end = at + valid_length_to_end(&text[at..], ends);
    if let Some(text) = utf8::as_text(&text[after_an_end..end]) {
        return Some(Place {
            start: after_an_end,
            text,
        });
    }
    let last = text[after_an_end..end].utf8_chunks().last()?.valid();
    Some(Place {
        start: end - last.len(),
        text: last,
    })
}

/// How far `text` goes before a field end or a malformed sequence. It reads little past that, so that many faults in
/// one endless line do not each cost all of it.
fn valid_length_to_end(text: &[u8], ends: FieldEnds) -> usize {
    const STEP: usize = 256;
    let mut length = 0;
    loop {
        let ahead = &text[length..text.len().min(length + STEP)];
        let field = ends.first_in(ahead).unwrap_or(ahead.len());
        let valid = encoding_rs::Encoding::utf8_valid_up_to(&ahead[..field]);
        length += valid;
        // A step may end within a character.
        if field < STEP || valid + char::MAX_LEN_UTF8 <= STEP {
            return length;
        }
    }
}

/// The non-ASCII fields in `range`.
pub fn fields(
    text: &[u8],
    range: Range<usize>,
    ends: FieldEnds,
) -> impl Iterator<Item = Place<'_>> {
    let text = &text[..range.end];
    let mut done = range.start.min(range.end);
    std::iter::from_fn(move || {
        loop {
            let at = done + first_non_ascii(&text[done..])?;
            let field = field_around(text, done, at, ends);
            done = field.map_or(at + 1, |field| field.end());
            if field.is_some() {
                return field;
            }
        }
    })
}

/// Up to about `count` non-ASCII fields from all over a text, in order.
pub fn spread<'a>(subject: &Subject<'a>, count: usize) -> Vec<Place<'a>> {
    let openers = &subject.sweep.field_openers;
    let mut fields: Vec<Place> = Vec::new();
    // An odd step does not keep to one column of a table that has two.
    for at in openers.iter().step_by((openers.count() / count) | 1) {
        let floor = fields.last().map_or(0, Place::end);
        if at >= floor {
            fields.extend(field_around(subject.text, floor, at, subject.field_ends));
        }
    }
    fields
}

/// The places that may be misread UTF-8, in order: the kernel saw a sign of Western mojibake in them, or the gate lets
/// them through. Outside a table, neighbours on a line that one page can have made are one place. It stops at `most`.
pub fn suspects<'a>(subject: &Subject<'a>, most: usize) -> Vec<Place<'a>> {
    let Subject {
        text,
        sweep,
        field_ends,
        ..
    } = *subject;
    let is_table = subject.format.is_table();
    let mut marks = sweep.garbled.iter().peekable();
    let has_malformed = !sweep.malformed.is_empty();
    let openers = sweep
        .field_openers
        .passing(|at| has_malformed || gate::may_open(&text[at..]));
    let mut openers = openers.into_iter().map(|at| at as usize).peekable();
    let mut suspects: Vec<Place> = Vec::new();
    let mut last_pages = Pages::default();
    let mut done = 0;
    while suspects.len() < most {
        while marks.next_if(|&mark| mark < done).is_some() {}
        let next_mark = marks.peek().copied().unwrap_or(usize::MAX);
        let (at, mut pages) = match openers.next_if(|&opener| opener <= next_mark) {
            Some(opener) if opener < done => continue,
            Some(opener) => (opener, gate::pages_from_opener(&text[opener..], field_ends)),
            None if next_mark == usize::MAX => break,
            None => (next_mark, Pages::WESTERN),
        };
        if pages.is_empty() {
            continue;
        }
        let field = field_around(text, done, at, field_ends);
        done = field.map_or(at + 1, |field| field.end());
        let Some(field) = field else { continue };
        if next_mark < done {
            pages = pages.with(Pages::WESTERN);
        }
        let shared = pages.shared_with(last_pages);
        let is_neighbour = |last: &Place| {
            text[last.end()..field.start]
                .iter()
                .all(|&byte| byte.is_ascii() && !b"\r\n".contains(&byte))
        };
        match suspects.last_mut() {
            Some(last)
                if !is_table
                    && !shared.is_empty()
                    && last.text.len() < LONGEST_RUN
                    && is_neighbour(last) =>
            {
                last.text = utf8::as_text(&text[last.start..done]).unwrap_or(last.text);
                last_pages = shared;
            }
            _ => {
                suspects.push(field);
                last_pages = pages;
            }
        }
    }
    suspects
}

/// A run of fields is evidence enough at this length.
const LONGEST_RUN: usize = 400;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{awkward_bytes, seeded};

    #[test]
    fn the_fields_are_the_valid_stretches_between_field_ends() {
        seeded(200, |random| {
            let long = "é€😀".repeat(random.usize(..60)) + &"a".repeat(random.usize(..4));
            let text = [
                &awkward_bytes(random, 30),
                long.as_bytes(),
                &awkward_bytes(random, 30),
            ]
            .concat();
            let ends = FieldEnds::USUAL;
            let stretches = text
                .utf8_chunks()
                .flat_map(|chunk| chunk.valid().split(|c| ends.has(c)));
            let expected: Vec<&str> = stretches.filter(|field| !field.is_ascii()).collect();
            let found: Vec<&str> = fields(&text, 0..text.len(), ends)
                .map(|field| field.text)
                .collect();
            assert_eq!(found, expected);
        });
    }
}
