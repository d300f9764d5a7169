//! The examples that are made: real text with damage put into it, and correct text that looks damaged.

use mojiscope::Encoding;
use mojiscope::fitting::{self, Question};

use super::{Example, Gatherer, MOST_FROM_A_DOCUMENT, Truth, shortened};
use crate::corpus::Text;
use crate::damage::{self, Garbler, codec};

impl Gatherer<'_> {
    pub fn made(&mut self, draw: u64) {
        let corpus = self.corpus;
        let mut text = corpus.any_text(&mut self.random);
        let typeset;
        if draw.is_multiple_of(7) {
            let sayings = &corpus.english[self.random.usize(..corpus.english.len() - 60)..][..60];
            let lines = sayings
                .iter()
                .map(|line| damage::typeset(line, &mut self.random))
                .filter(|line| !line.is_ascii());
            typeset = Text {
                package: "fortunes",
                encodings: vec!["cp1252", "cp1252", "mac_roman"],
                lines: lines.collect(),
            };
            text = &typeset;
        }
        self.correct(text);
        if text.package == "fortunes" && self.random.bool() {
            self.with_controls(text);
        }
        self.misread_utf8(text);
        if !text.encodings.is_empty() {
            let encoding = text.encodings[self.random.usize(..text.encodings.len())];
            self.legacy(text, encoding);
            self.misread_legacy(text, encoding);
            let lists = if encoding == "cp932" { 4 } else { 0 };
            for _ in 0..lists {
                let kana = damage::half_width(
                    &text.any_lines(8, &mut self.random).join(" "),
                    self.random.bool(),
                );
                let bytes = codec(encoding).encode(&kana).unwrap_or_default();
                self.bytes(text.package, "half-width katakana", &bytes, None, &kana);
            }
            if encoding == "cp1252" && self.random.u8(..3) == 0 {
                self.saved_as_mac(text);
            }
            if encoding == "mac_roman" && self.random.u8(..3) == 0 {
                self.partly_gone_round(text);
            }
        }
    }

    fn any_word(&mut self, text: &Text) -> String {
        let words: Vec<&str> = text.any_lines(1, &mut self.random)[0]
            .split(' ')
            .filter(|word| !word.is_ascii())
            .collect();
        words[self.random.usize(..words.len())]
            .chars()
            .take(30)
            .collect()
    }

    /// A word, a line, or a document.
    fn any_lines(&mut self, text: &Text) -> (usize, Vec<String>) {
        let size = [0, 0, 0, 1, 1, 1, 2, 4, 10, 30][self.random.usize(..10)];
        let lines = if size == 0 {
            vec![self.any_word(text)]
        } else {
            text.any_lines(size, &mut self.random).into()
        };
        (size.min(2), lines)
    }

    fn correct(&mut self, text: &Text) {
        let line_end = if self.random.u8(..50) == 0 {
            "\u{85}"
        } else {
            "\n"
        };
        let size = [1, 2, 4, 10, 30, 100][self.random.usize(..6)];
        let mut texts = vec![(
            "correct text",
            text.any_lines(size, &mut self.random).join(line_end),
        )];
        for _ in 0..6 {
            let word = self.any_word(text);
            if word.ends_with(|c: char| c.is_alphabetic() && !c.is_ascii())
                && self.random.u8(..6) == 0
            {
                texts.push((
                    "correct word with punctuation",
                    damage::dressed(&word, &mut self.random),
                ));
            }
            texts.push(("correct word", word));
        }
        let saying = &self.corpus.english[self.random.usize(..self.corpus.english.len())];
        texts.extend(
            damage::with_a_twin(saying, &mut self.random).map(|line| ("a look-alike letter", line)),
        );
        let frame = ["@", "@", "the sign @ means this", "x = @;", "n@"][self.random.usize(..5)];
        texts.push((
            "correct characters that are no word",
            frame.replace('@', &damage::no_word(&mut self.random)),
        ));
        if self.random.u8(..16) == 0 {
            texts.push(("correct formulas", damage::formulas(&mut self.random)));
        }
        for (kind, correct) in texts {
            self.text(
                text.package,
                kind,
                &correct,
                Truth::correct(&correct),
                MOST_FROM_A_DOCUMENT,
            );
        }
    }

    /// `lines` with all of them, a third of them, or about one of them garbled.
    fn garbled(&mut self, lines: &[String], garbler: &Garbler) -> Option<String> {
        let one_in = [1, 3, lines.len()][self.random.usize(..3)].min(lines.len());
        let mut garble = |line: &String| {
            let garbled = if self.random.usize(..one_in) == 0 {
                garbler.garble(line)
            } else {
                None
            };
            garbled.unwrap_or_else(|| line.clone())
        };
        let garbled: Vec<String> = lines.iter().map(&mut garble).collect();
        (garbled != lines).then(|| garbled.join("\n"))
    }

    fn misread_utf8(&mut self, text: &Text) {
        let (size, mut lines) = self.any_lines(text);
        let is_in_part = size == 1 && self.random.u8(..4) == 0;
        let garbler = if is_in_part {
            Garbler::western(&mut self.random)
        } else {
            Garbler::of_utf8(&mut self.random)
        };
        let mut garbled = self.garbled(&lines, &garbler);
        let mut kind = ["garbled word", "garbled line", "garbled document"][size];
        if is_in_part {
            let other = if self.random.bool() {
                self.any_word(text)
            } else {
                ["\u{85}", "so\u{94}", "l’an", "–"][self.random.usize(..4)].into()
            };
            garbled = garbled.map(|garbled| format!("{garbled} {other}"));
            lines[0] = format!("{} {other}", lines[0]);
            kind = "garbled part of a line";
        }
        let Some(garbled) = garbled else { return };
        let right = lines.join("\n");
        let truth = Truth {
            text: &right,
            damage: Some(Question::MisreadUtf8),
            is_lossy: garbler.is_lossy() || is_in_part,
        };
        let kind = if garbler.is_lossy() {
            "garbled with loss"
        } else {
            kind
        };
        self.text(text.package, kind, &garbled, truth, MOST_FROM_A_DOCUMENT);
    }

    fn misread_legacy(&mut self, text: &Text, encoding: &'static str) {
        let garbler = Garbler::of_legacy(encoding, &mut self.random);
        let size = [1, 2, 3, 4, 6, 10, 30, 30][self.random.usize(..8)];
        let lines = text.any_lines(size, &mut self.random);
        if let Some(garbled) = self.garbled(lines, &garbler) {
            let right = lines.join("\n");
            let kind = if size < 6 {
                "misread legacy lines"
            } else {
                "misread legacy document"
            };
            self.text(
                text.package,
                kind,
                &garbled,
                Truth {
                    text: &right,
                    damage: Some(Question::MisreadLegacy),
                    is_lossy: false,
                },
                MOST_FROM_A_DOCUMENT,
            );
        }
    }

    /// Punctuation that came through Latin-1, beside some that did not.
    fn with_controls(&mut self, text: &Text) {
        let right = self.any_lines(text).1.join("\n");
        let mut garble = |c: char| match codec("cp1252").encode(&c.to_string()).as_deref() {
            Some(&[byte]) if self.random.u8(..3) > 0 => byte.into(),
            _ => c,
        };
        let garbled: String = right.chars().map(&mut garble).collect();
        let truth = Truth {
            text: &right,
            damage: Some(Question::MisreadLegacy),
            is_lossy: false,
        };
        self.text(
            text.package,
            "controls for punctuation",
            &garbled,
            truth,
            MOST_FROM_A_DOCUMENT,
        );
    }

    fn legacy(&mut self, text: &Text, encoding: &'static str) {
        let (size, lines) = self.any_lines(text);
        let mut right = lines.join("\n");
        let mut kind = ["legacy word", "legacy line", "legacy document"][size];
        let lacking = damage::LACKING[self.random.usize(..damage::LACKING.len())];
        let mut bytes = codec(encoding).encode(&right);
        match self.random.u8(..16) {
            0 if codec(lacking).encode(&right).is_some() => {
                (bytes, kind) = (codec(lacking).encode(&right), "unknown encoding")
            }
            1 if size == 2 => {
                let mut shuffled: Vec<u8> = (0x80..=0xff).collect();
                self.random.shuffle(&mut shuffled);
                let shuffle = |byte: u8| {
                    byte.checked_sub(0x80)
                        .map_or(byte, |index| shuffled[usize::from(index)])
                };
                (bytes, kind) = (
                    bytes.map(|bytes| bytes.into_iter().map(shuffle).collect()),
                    "unknown encoding",
                );
            }
            4 => {
                right = right.to_uppercase();
                bytes = codec(encoding).encode(&right);
            }
            _ => {}
        }
        if let Some(bytes) = bytes {
            // A false label is nearly always some program's default.
            let label = match self.random.u8(..40) {
                _ if kind.contains("unknown") => None,
                0..8 => encoding.parse().ok(),
                8 => Some(Encoding::WINDOWS_1252),
                _ => None,
            };
            self.bytes(text.package, kind, &bytes, label, &right);
        }
    }

    /// Mac Roman, of which some lines were read as windows-1252 and saved again.
    fn partly_gone_round(&mut self, text: &Text) {
        let lines = text.any_lines(self.random.usize(2..12), &mut self.random);
        let garbler = Garbler::of_mac_roman();
        let garbled = self
            .garbled(lines, &garbler)
            .and_then(|garbled| codec("mac_roman").encode(&garbled));
        self.mac_bytes(text, &garbled.unwrap_or_default());
    }

    /// Western mojibake, as a spreadsheet on a Mac saves it.
    fn saved_as_mac(&mut self, text: &Text) {
        let lines = self.any_lines(text).1;
        let rounds = [1, 1, 1, 2][self.random.usize(..4)];
        let saved: Vec<Vec<u8>> = lines
            .iter()
            .enumerate()
            .map(|(index, line)| {
                damage::saved_as_mac(line, if index % 3 == 0 { rounds } else { 1 })
            })
            .collect();
        self.mac_bytes(text, &saved.join(&b'\n'));
    }

    fn mac_bytes(&mut self, text: &Text, bytes: &[u8]) {
        if let Some((features, encoding, text_read)) = fitting::decision_on_bytes(bytes, None) {
            let is_right = encoding.name() == "macintosh";
            self.examples.push(Example {
                features,
                is_of_the_kind: true,
                is_right,
                weight: 1.0,
                package: text.package,
                kind: "mojibake in a legacy encoding",
                note: shortened(&text_read),
            });
        }
    }
}
