//! A gap in a text, for which several characters are tried.

use super::{Bits, Languages, Score};

pub struct Blank<'a> {
    /// What touches the gap on each side, up to a space.
    before: &'a str,
    after: &'a str,
    /// The words beyond those cost the same whatever fills it, so they are scored once.
    rest: Score,
}

impl<'a> Blank<'a> {
    pub fn between(before: &'a str, after: &'a str) -> Self {
        let (earlier, before) = before.split_at(before.rfind(' ').map_or(0, |space| space + 1));
        let (after, later) = after.split_at(after.find(' ').unwrap_or(after.len()));
        Self {
            before,
            after,
            rest: Score::of([earlier, later].concat().as_bytes()),
        }
    }

    /// The cost of the text with `c` and then `gap` in the blank.
    pub fn cost_with(&self, c: char, gap: &str) -> Bits {
        let filled = [self.before, c.encode_utf8(&mut [0; 4]), gap, self.after].concat();
        let mut score = Score::of(filled.as_bytes());
        score.add(&self.rest);
        score.best(Languages::ALL).0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{awkward_bytes, seeded};

    #[test]
    fn it_costs_what_the_whole_text_does() {
        seeded(500, |random| {
            let [before, after] =
                [(); 2].map(|()| String::from_utf8_lossy_owned(awkward_bytes(random, 8)));
            let c = random.char('\u{a0}'..'\u{2100}');
            assert_eq!(
                Blank::between(&before, &after).cost_with(c, ""),
                crate::model::cost(format!("{before}{c}{after}").as_bytes())
            );
        });
    }
}
