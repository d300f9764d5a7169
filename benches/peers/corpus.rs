//! The inputs, made once and kept under the target folder.

use std::collections::BTreeMap;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use std::process::Command;

use fastrand::Rng;

use crate::awkward;

/// Lines are drawn afresh for this many bytes, which then repeat.
const PERIOD: usize = 16 << 20;

pub struct Corpus {
    folder: PathBuf,
    /// Lines, by language.
    lines: BTreeMap<String, Vec<String>>,
}

/// `text` as a record of the format that `kind` ends in.
fn record(kind: &str, number: u32, text: &str) -> String {
    let escaped = |unit: u16| {
        u8::try_from(unit)
            .ok()
            .filter(u8::is_ascii)
            .map_or(format!("\\u{unit:04x}"), |byte| char::from(byte).into())
    };
    match kind.rsplit('.').next() {
        Some("csv") => format!("{number},\"{}\"", text.replace('"', "\"\"")),
        Some("jsonl") => serde_json::json!({"id": number, "text": text})
            .to_string()
            .encode_utf16()
            .map(escaped)
            .collect(),
        _ => text.into(),
    }
}

impl Corpus {
    /// With `text`, a language's lines come from its file there (`ru.txt`); otherwise they are shuffled words.
    pub fn new(text: Option<&Path>) -> Self {
        let mut random = Rng::with_seed(1);
        let mut lines = BTreeMap::new();
        for (language, words) in include_str!("words.txt")
            .lines()
            .filter_map(|line| line.split_once(' '))
        {
            let (words, gap): (Vec<&str>, _) = (
                words.split(' ').collect(),
                if matches!(language, "zh_CN" | "ja") {
                    ""
                } else {
                    " "
                },
            );
            let mut shuffled = || {
                (0..random.usize(4..16))
                    .map(|_| words[random.usize(..words.len())])
                    .collect::<Vec<_>>()
                    .join(gap)
            };
            let file = text.and_then(|folder| {
                fs::read_to_string(folder.join(format!("{}.txt", language.replace("en", "en_GB"))))
                    .ok()
            });
            let own = file.map(|file| {
                file.lines()
                    .filter(|line| line.len() > 24 && !line.contains(char::is_control))
                    .map(str::to_owned)
                    .collect()
            });
            lines.insert(
                language.to_owned(),
                own.unwrap_or_else(|| (0..20_000).map(|_| shuffled()).collect()),
            );
        }
        let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join(if text.is_some() {
            "given-text"
        } else {
            "shuffled-words"
        });
        fs::create_dir_all(&folder).unwrap();
        Self { folder, lines }
    }

    pub fn sentence(&self, languages: &[&str], random: &mut Rng) -> &str {
        let lines = &self.lines[languages[random.usize(..languages.len())]];
        &lines[random.usize(..lines.len())]
    }

    fn line(&self, kind: &str, random: &mut Rng) -> Vec<u8> {
        let number = random.u32(..1_000_000);
        let mut any = |languages: &[&str]| self.sentence(languages, random).to_owned();
        let all = [
            "en", "de", "fr", "ru", "el", "ar", "hi", "zh_CN", "ja", "ko", "emoji",
        ];
        let mut text = match kind {
            "english" => any(&["en"]),
            "russian" | "cp1251" => any(&["ru"]),
            "chinese" | "gbk" => any(&["zh_CN"]),
            "emoji" => any(&["emoji"]),
            "cp1252" => any(&["de", "fr"]),
            "code" => format!(
                "    let label = translate(\"{}\", count); // shown in the menu",
                any(&["en", "en", "en", "en", "en", "en", "en", "de", "ru"])
            ),
            "articles" | "articles.csv" | "articles.jsonl" => {
                // As in an encyclopedia: paragraphs in one language, with links and markup within the lines.
                let language = [all[number as usize % all.len()]];
                let paragraph = format!(
                    "{} [[{}]] {}<ref>https://example.org/{number}</ref> {}",
                    any(&language),
                    any(&["en"]),
                    any(&language),
                    any(&language)
                );
                let last = if number.is_multiple_of(5000) {
                    "un cafÃ© \u{200b}".into()
                } else {
                    any(&language)
                };
                record(kind, number, &format!("{paragraph}\n{last}"))
            }
            _ => format!(
                "<li class=\"item\"><a href=\"/p/view\">{}</a> <span>{}</span></li>",
                any(&all),
                any(&all)
            ),
        };
        text.push('\n');
        match kind {
            "cp1252" => encoding_rs::WINDOWS_1252.encode(&text).0.into(),
            "cp1251" => encoding_rs::WINDOWS_1251.encode(&text).0.into(),
            "gbk" => encoding_rs::GBK.encode(&text).0.into(),
            "utf-16" => text.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            "garbled" | "tenth-garbled" if kind == "garbled" || random.usize(..10) == 0 => {
                encoding_rs::WINDOWS_1252
                    .decode_without_bom_handling(text.as_bytes())
                    .0
                    .into_owned()
                    .into()
            }
            "random" => std::iter::repeat_with(|| random.u8(..)).take(100).collect(),
            "one-line" => text.replace('\n', " ").into(),
            _ => text.into(),
        }
    }

    fn text(&self, kind: &str, size: usize, random: &mut Rng) -> Vec<u8> {
        let mut text = Vec::new();
        while text.len() < size {
            let line = awkward::part(kind, text.len(), self, random)
                .unwrap_or_else(|| self.line(kind, random));
            let passes_a_mebibyte = (text.len() + line.len()) >> 20 != text.len() >> 20;
            text.extend(
                (kind == "sparse-faults" && passes_a_mebibyte)
                    .then_some(0xff)
                    .into_iter()
                    .chain(line),
            );
        }
        text
    }

    /// A file of about `size` bytes.
    pub fn file(&self, kind: &str, size: usize) -> PathBuf {
        self.make(&format!("{size}-{kind}"), |path| {
            let period = self.text(kind, size.min(PERIOD), &mut Rng::with_seed(2));
            let mut out = BufWriter::new(File::create(path).unwrap());
            if kind == "articles.csv" {
                out.write_all(b"id,text\n").unwrap();
            }
            (0..size.div_ceil(PERIOD)).for_each(|_| out.write_all(&period).unwrap());
            out.into_inner().unwrap().sync_all().unwrap();
        })
    }

    /// The same file, packed by the program whose extension `kind` ends in.
    pub fn packed(&self, kind: &str, size: usize) -> Option<PathBuf> {
        let (plain, extension) = kind.rsplit_once('.')?;
        let program = match extension {
            "zst" => "zstd",
            "bz2" => "bzip2",
            "gz" => "gzip",
            _ => return None,
        };
        let source = File::open(self.file(plain, size)).unwrap();
        Some(self.make(&format!("{size}-{kind}"), |path| {
            assert!(
                Command::new(program)
                    .stdin(source)
                    .stdout(File::create(path).unwrap())
                    .status()
                    .unwrap()
                    .success()
            );
        }))
    }

    /// A folder of `count` small files, of each of `kinds` in turn.
    pub fn tree(&self, kinds: &[&str], count: usize) -> PathBuf {
        self.make(&format!("{}-{count}-files", kinds[0]), |root| {
            let mut random = Rng::with_seed(3);
            for (number, kind) in (0..count).zip(kinds.iter().cycle()) {
                let folder = root.join(format!("{:03}", number / 40));
                fs::create_dir_all(&folder).unwrap();
                let size = random.usize(200..8000);
                fs::write(
                    folder.join(format!("{number}.txt")),
                    self.text(kind, size, &mut random),
                )
                .unwrap();
            }
        })
    }

    /// 100 GiB that take no room: some text, and then a hole.
    pub fn sparse(&self) -> PathBuf {
        self.make("sparse", |path| {
            fs::write(path, self.text("mixed", 1 << 20, &mut Rng::with_seed(4))).unwrap();
            File::options()
                .write(true)
                .open(path)
                .unwrap()
                .set_len(100 << 30)
                .unwrap();
        })
    }

    pub fn scratch(&self) -> PathBuf {
        self.folder.join("scratch")
    }

    fn make(&self, name: &str, write: impl FnOnce(&Path)) -> PathBuf {
        let path = self.folder.join(name);
        let partial = self.folder.join(format!("{name}.partial"));
        if !path.exists() {
            write(&partial);
            fs::rename(partial, &path).unwrap();
        }
        path
    }
}
