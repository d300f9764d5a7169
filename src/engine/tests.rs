//! Places against independent readers of each format, and one verdict for a whole source.

use fastrand::Rng;
use serde_json::{Value, json};

use super::*;
use crate::format::{Field, Format};
use crate::testing::invariants::{engine_of, findings, fixed};
use crate::testing::seeded;

/// Marks the cells and strings that are to be found.
const LOST: char = '\u{fffd}';

/// Ends of blocks of a few bytes each, after a first one of at least `first` bytes.
fn tiny_blocks(random: &mut Rng, text: &str, first: usize, format: Format) -> Vec<usize> {
    let may_cut = |at: usize| {
        text.is_char_boundary(at)
            && !text[..at].ends_with('\r')
            && format.may_cut(text.as_bytes(), at)
    };
    let cuts = (first..text.len()).filter(|&at| may_cut(at) && random.u8(..6) == 0);
    cuts.chain([text.len()]).collect()
}

fn fields_of(scan: Scan) -> Vec<Field> {
    let mut fields = Vec::new();
    let keep = |finding: Finding| {
        assert_eq!(finding.code(), Code::LostData, "{finding:?}");
        fields.push(finding.field.unwrap());
        Ok(ControlFlow::Continue(()))
    };
    Check(scan.with_work(&|turn| (Checked::new(turn), None)))
        .run(
            &mut Collector::new(Detail::ALL),
            &mut Groups::default(),
            keep,
        )
        .unwrap();
    fields
}

#[derive(Clone, Copy, Debug)]
struct Dialect {
    separator: u8,
    quoting: Quoting,
    has_crlf: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Quoting {
    WhereNeeded,
    Always,
    Backslashed,
    Never,
}

impl Dialect {
    fn any(random: &mut Rng) -> Self {
        let quoting = *random
            .choice(&[
                Quoting::WhereNeeded,
                Quoting::Always,
                Quoting::Backslashed,
                Quoting::Never,
            ])
            .unwrap();
        let separators: &[u8] = if quoting == Quoting::Never {
            b"\t|"
        } else {
            b",;\t|"
        };
        Self {
            separator: *random.choice(separators).unwrap(),
            quoting,
            has_crlf: random.bool(),
        }
    }

    fn cell(self, random: &mut Rng) -> String {
        let separator = char::from(self.separator).to_string();
        let scraps = [
            "word", "7", " ", "é", "\"", "x\"y", "\n", "\r\n", &separator,
        ];
        let allowed = if self.quoting == Quoting::Never {
            &scraps[..6]
        } else {
            &scraps
        };
        let mut parts: Vec<String> = (0..random.usize(..5))
            .map(|_| random.choice(allowed).unwrap().to_string())
            .collect();
        if random.u8(..12) == 0 {
            parts.insert(random.usize(..=parts.len()), LOST.into());
        }
        parts.concat()
    }

    fn write(self, records: &[Vec<String>]) -> String {
        let mut writer = csv::WriterBuilder::new()
            .delimiter(self.separator)
            .terminator(if self.has_crlf {
                csv::Terminator::CRLF
            } else {
                csv::Terminator::Any(b'\n')
            })
            .double_quote(self.quoting != Quoting::Backslashed)
            .quote_style(match self.quoting {
                Quoting::Always => csv::QuoteStyle::Always,
                Quoting::Never => csv::QuoteStyle::Never,
                _ => csv::QuoteStyle::Necessary,
            })
            .from_writer(Vec::new());
        records
            .iter()
            .for_each(|record| writer.write_record(record).unwrap());
        String::from_utf8(writer.into_inner().unwrap()).unwrap()
    }

    fn read(self, bytes: &[u8]) -> Vec<Vec<String>> {
        let reader = csv::ReaderBuilder::new()
            .has_headers(false)
            .delimiter(self.separator)
            .quoting(self.quoting != Quoting::Never)
            .escape((self.quoting == Quoting::Backslashed).then_some(b'\\'))
            .from_reader(bytes);
        reader
            .into_records()
            .map(|record| record.unwrap().iter().map(String::from).collect())
            .collect()
    }
}

/// Holds the fields of the findings, and what `--rejects` parts, against the `csv` crate's reading of `text`.
fn assert_table(text: &str, dialect: Dialect, scan: impl Fn(Policy) -> Scan<'static>) {
    let records = dialect.read(text.as_bytes());
    let mut expected = Vec::new();
    for (record, cells) in (1..).zip(&records) {
        for (index, _) in cells
            .iter()
            .enumerate()
            .filter(|(_, cell)| cell.contains(LOST))
        {
            expected.push(Field::Cell {
                record,
                column: index + 1,
                name: Some(records[0][index].clone()),
            });
        }
    }
    let policy = Policy::default().format(Format::Csv);
    let start = &text[..text.floor_char_boundary(3000)];
    assert!(
        fields_of(scan(policy.clone())) == expected,
        "{dialect:?} {start:?}"
    );

    let mut sound = Vec::new();
    let mut damaged = Vec::new();
    rewrite::repair(
        scan(policy),
        None,
        &Plan::default(),
        Mode::Sort(&mut sound, &mut damaged),
        None,
    )
    .unwrap();
    let (mut lost, kept): (Vec<_>, Vec<_>) = records
        .into_iter()
        .partition(|cells| cells.concat().contains(LOST));
    if !lost.is_empty() {
        lost.insert(0, kept[0].clone());
    }
    assert!(
        dialect.read(&sound) == kept && dialect.read(&damaged) == lost,
        "{dialect:?} {start:?}"
    );
}

#[test]
fn records_fields_and_rejects_agree_with_a_csv_reader_in_any_dialect_and_any_blocks() {
    seeded(400, |random| {
        let dialect = Dialect::any(random);
        let width = random.usize(2..6);
        let mut records = vec![(0..width).map(|column| format!("name{column}")).collect()];
        records
            .extend((0..60).map(|_| (0..width).map(|_| dialect.cell(random)).collect::<Vec<_>>()));
        let text = dialect.write(&records);
        // A real block has thousands of records to show its quoting.
        let ends = tiny_blocks(random, &text, text.len() / 2, Format::Csv);
        assert_table(&text, dialect, |policy| {
            Scan::cut_at(text.as_bytes(), &ends, policy)
        });
    });
}

#[test]
fn cells_may_be_odd_or_larger_than_a_block() {
    let dialect = Dialect {
        separator: b',',
        quoting: Quoting::WhereNeeded,
        has_crlf: true,
    };
    for (cell, every) in [
        ("\nnote\n".to_string(), 1),
        ("a, b,\nc, d,\ne".into(), 1),
        ("a line, of text\n".repeat(45_000), 20_000),
    ] {
        let record = |id: usize| {
            let note = if id % every == 1 % every { &cell } else { "" };
            vec![
                id.to_string(),
                note.into(),
                if id.is_multiple_of(9973) {
                    format!("x{LOST}")
                } else {
                    "name".into()
                },
            ]
        };
        let header = ["id", "note", "name"].map(String::from).to_vec();
        let text = dialect.write(
            &[header]
                .into_iter()
                .chain((1..60_000).map(record))
                .collect::<Vec<_>>(),
        );
        assert_table(&text, dialect, |policy| {
            Scan::open(Input::from_bytes(text.clone()), policy).unwrap()
        });
    }
}

fn any_json(random: &mut Rng, depth: u32) -> Value {
    let text = |random: &mut Rng| -> String {
        let scraps = [
            "a", "b", "é", "🐄", "\"", "\\", "/", "~", "{", "]", ",", ":", " ", "\n",
        ];
        (0..random.usize(..4))
            .map(|_| *random.choice(&scraps).unwrap())
            .collect()
    };
    match random.u8(..if depth == 0 { 3 } else { 7 }) {
        0 => json!(random.u8(..)),
        1 => json!(text(random)),
        2 => json!(format!("{}{LOST}{}", text(random), text(random))),
        3 | 4 => (0..random.usize(..5))
            .map(|_| any_json(random, depth - 1))
            .collect(),
        _ => Value::Object(
            (0..random.usize(..5))
                .map(|_| (text(random), any_json(random, depth - 1)))
                .collect(),
        ),
    }
}

fn marked_strings(value: &Value) -> Vec<&Value> {
    match value {
        Value::String(text) if text.contains(LOST) => vec![value],
        Value::Array(items) => items.iter().flat_map(marked_strings).collect(),
        Value::Object(members) => members.values().flat_map(marked_strings).collect(),
        _ => Vec::new(),
    }
}

#[test]
fn json_pointers_agree_with_serde_json_in_any_blocks() {
    seeded(400, |random| {
        let values: Vec<Value> = (0..random.usize(1..4))
            .map(|_| any_json(random, 4))
            .collect();
        let mut text = match &values[..] {
            [only] if random.bool() => serde_json::to_string_pretty(only).unwrap(),
            _ => values.iter().map(|value| format!("{value}\n")).collect(),
        };
        if random.bool() {
            text = text.replace(LOST, r"\ufffd").replace('🐄', r"\ud83d\udc04");
        }
        let ends = tiny_blocks(random, &text, 1, Format::Json);
        let found = fields_of(Scan::cut_at(
            text.as_bytes(),
            &ends,
            Policy::default().format(Format::Json),
        ));
        let expected: Vec<_> = values
            .iter()
            .flat_map(|top| {
                marked_strings(top)
                    .into_iter()
                    .map(move |string| (top, string))
            })
            .collect();
        assert_eq!(found.len(), expected.len(), "{text}");
        for (field, (top, string)) in found.iter().zip(expected) {
            let Field::Value(path) = field else {
                panic!("{field:?}")
            };
            assert!(
                top.pointer(&path.pointer())
                    .is_some_and(|found| std::ptr::eq(found, string)),
                "{path} in {text}"
            );
        }
    });
}

/// `bytes` repaired as a file and as a stream, which must agree.
fn fixed_both_ways(bytes: &[u8]) -> Vec<u8> {
    let mut piped = Vec::new();
    Engine::new(Input::from_reader(bytes), Policy::default())
        .fix(&Plan::default(), &mut piped)
        .unwrap();
    assert!(piped == fixed(bytes, &Plan::default()).0);
    let streamed = findings(
        Engine::new(Input::from_reader(bytes), Policy::default()),
        Detail::ALL,
    );
    assert!(streamed == findings(engine_of(bytes, Policy::default()), Detail::ALL));
    piped
}

#[test]
fn sparse_accents_past_an_ascii_head_get_one_encoding() {
    let filler = "1,John Smith,London\n".repeat(14_000);
    let names = [
        "Žukauskas",
        "Šiauliai",
        "Kazlauskienė",
        "Panevėžys",
        "Stankevičius",
        "Jūratė",
        "Marijampolė",
        "Vaičiulis",
    ];
    let text = filler.repeat(4) + &names.map(|name| format!("2,{name},x\n{filler}")).concat();
    let bytes = Encoding::named("windows-1257").encode(&text).unwrap();
    assert!(fixed_both_ways(&bytes) == text.as_bytes());
}

#[test]
fn a_letter_that_turns_up_late_counts_for_the_whole_source() {
    let text = "Die Fähre verlässt früh den Hafen\n".repeat(90_000)
        + &"Herr Wałęsa fährt über Łódź nach Gdańsk\n".repeat(8);
    let bytes = Encoding::named("windows-1250").encode(&text).unwrap();
    assert!(fixed_both_ways(&bytes) == text.as_bytes());
}

#[test]
fn a_label_follows_text_that_starts_late() {
    let xml = |label: &str, end: &[u8]| {
        [
            format!(
                "<?xml version='1.0' encoding='{label}'?>\n{}",
                "<a/>\n".repeat(900_000)
            )
            .as_bytes(),
            end,
        ]
        .concat()
    };
    let repaired = xml("utf-8", "<a>Köln</a>".as_bytes());
    assert!(fixed_both_ways(&xml("latin1", b"<a>K\xf6ln</a>")) == repaired);
    assert!(fixed_both_ways(&xml("latin1", "<a>Köln</a>".as_bytes())) == repaired);
    assert!(fixed_both_ways(&xml("latin1", b"<a/>")) == xml("latin1", b"<a/>"));
}

#[test]
fn a_repair_inside_another_is_made_in_the_same_run() {
    let plan = Plan::default().also(&[Code::Invisible]);
    assert_eq!(
        fixed("un cafÃ©â€‹ trÃ¨s noir".as_bytes(), &plan),
        ("un café très noir".into(), 0)
    );
}

#[test]
fn one_garbled_value_is_as_sure_however_often_it_is_repeated() {
    let mut repaired = Vec::new();
    fix(
        "crÃ¨me brÃ»lÃ©e\n".repeat(60_000).as_bytes(),
        &mut repaired,
        &Options::default(),
    )
    .unwrap();
    assert!(repaired == "crème brûlée\n".repeat(60_000).as_bytes());
}

#[test]
fn two_established_layers_make_no_letter_of_text_that_has_one() {
    let twice: crate::Chain = "cp1252,cp1252".parse().unwrap();
    let row = |number: usize| {
        twice
            .garble(&format!("it’s{} déçu–\n", "o".repeat(number)))
            .unwrap()
    };
    let garbled = (0..40).map(row).collect::<String>() + "theÃ â€™\n";
    let mut repaired = Vec::new();
    fix(garbled.as_bytes(), &mut repaired, &Options::default()).unwrap();
    assert_eq!(
        str::from_utf8(&repaired).unwrap().lines().last(),
        Some("theà ’")
    );
}

#[test]
fn the_log_made_on_the_input_gives_the_output() {
    let replay = |bytes: &[u8], plan: &Plan| {
        let mut changes = crate::edit::ChangeSet::default();
        let mut log = |change: rewrite::Change| {
            let start = change.offset as usize;
            assert_eq!(change.before, &bytes[start..start + change.before.len()]);
            changes.replace(start..start + change.before.len(), change.after);
            Ok(())
        };
        let mut output = Vec::new();
        let job = Engine::new(Input::from_bytes(bytes), Policy::default())
            .start_fix(plan)
            .unwrap();
        job.run_logged(Mode::Write(&mut output), Some(&mut log))
            .unwrap();
        assert!(changes.apply(bytes) == output, "{}", bytes.escape_ascii());
    };
    let everything = Plan::default()
        .also(&Code::ALL)
        .invalid(crate::Invalid::Replace);
    for case in crate::testing::cases() {
        replay(&case, &Plan::default());
        replay(&case, &everything);
    }
    crate::testing::seeded(100, |random| {
        replay(&crate::testing::awkward_bytes(random, 100), &everything)
    });
}

#[test]
fn one_garbled_cell_is_sure_among_very_many_sound_ones() {
    for (garbled, mended) in [
        ("Herr MÃ¼ller", "Herr Müller"),
        ("donâ€™t", "don’t"),
        ("SÃ£o Paulo", "São Paulo"),
    ] {
        let table = |cell: &str| {
            format!(
                "id,name\n1,{cell}\n{}",
                "2,Zoë García\n3,Jiří Dvořák\n".repeat(5000)
            )
        };
        let mut repaired = Vec::new();
        fix(
            table(garbled).as_bytes(),
            &mut repaired,
            &Options::default(),
        )
        .unwrap();
        assert!(repaired == table(mended).as_bytes(), "{garbled}");
    }
}

#[test]
fn a_repair_that_was_made_ahead_is_only_for_the_same_bytes() {
    let plan = Plan::default();
    let engine = Engine::new(Input::from_bytes("cafÃ©"), Policy::default());
    let job = engine.start_fix(&plan).unwrap().worked_ahead();
    for (now, is_same) in [
        ("cafÃ©", true),
        ("cafÃ©s", false),
        ("caf", false),
        ("CafÃ©", false),
    ] {
        assert_eq!(
            job.is_of(&mut Input::from_bytes(now)).unwrap(),
            is_same,
            "{now}"
        );
    }
}
