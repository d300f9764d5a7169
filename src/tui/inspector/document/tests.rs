use super::*;
use crate::diagnose::{Code, Codes};
use crate::edit::{ChangeSet, Edited};
use crate::scan::{Detail, Direction};

use crate::testing::cases;
use crate::testing::invariants::{engine_of, findings};

fn scanned(bytes: &[u8]) -> Document {
    let mut document = Document::open(
        Store::new(bytes.to_vec()),
        Policy::default(),
        Arc::default(),
    )
    .unwrap();
    // A look at the end, before the scan has got there, must leave no guess behind.
    document.tick().unwrap();
    document.field(document.reader.size().saturating_sub(1));
    finish_scan(&mut document);
    document
}

fn finish_scan(document: &mut Document) {
    while document.is_scanning() {
        std::thread::sleep(std::time::Duration::from_millis(1));
        document.tick().unwrap();
    }
}

fn assert_agrees_with_the_engine(document: &Document, bytes: &[u8]) {
    let mut key = None;
    let all = findings(engine_of(bytes, Policy::default()), Detail::ALL);
    assert_eq!(document.counts().total(), all.len() as u64);
    for (number, finding) in (1..).zip(all) {
        let Lookup::Found(found) =
            document.step(key, Direction::Forward, Wanted::Findings(Codes::ALL))
        else {
            panic!("{finding:?} is missing");
        };
        let offset = found.offsets.start;
        let place = Place {
            line: finding.line,
            column: finding.column,
        };
        assert_eq!(
            (offset, &found.fault.kind.cause),
            (finding.offset, finding.cause())
        );
        assert_eq!(
            (document.place(offset), document.field(offset)),
            (Some(place), finding.field)
        );
        assert_eq!(document.number_of(&found), Some(number));
        key = Some(found.key());
    }
    assert!(matches!(
        document.step(key, Direction::Forward, Wanted::Findings(Codes::ALL)),
        Lookup::Nothing
    ));
}

#[test]
fn the_inspector_finds_what_the_engine_finds() {
    cases()
        .iter()
        .for_each(|case| assert_agrees_with_the_engine(&scanned(case), case));
    let rows = b"1,\"\nnote,\n\",plain\n".repeat(30_000);
    let table = [
        b"id,note,name\n",
        &rows[..],
        &rows,
        b"2,,K\xf6ln\n",
        &rows,
        b"3,\"\nGr\xfc\xdfe\",a\x01b\n",
    ];
    let table = table.concat();
    assert_agrees_with_the_engine(&scanned(&table), &table);
}

#[test]
fn after_an_edit_anywhere_it_knows_what_a_new_scan_would() {
    let rows = "1,\"a\nnote\",plain\n".repeat(40_000);
    let mut bytes = format!(
        "id,note,name\n{}",
        format!("{rows}2,,M\u{fffd}ller\n").repeat(4)
    )
    .into_bytes();
    let mut document = scanned(&bytes);
    let mut edited = Edited::default();
    edited.append(&Store::new(bytes.clone()), 0..bytes.len() as u64);
    for percent in [99, 50, 80, 1] {
        let start = bytes.len() * percent / 100;
        let at = start + memchr::memmem::find(&bytes[start..], b"plain").unwrap();
        let mut changes = ChangeSet::default();
        changes.replace(at..at + 5, "\"a\u{200b}b\nc\"".as_bytes());
        edited.apply(&changes);
        bytes = changes.apply(&bytes);
        document
            .switch_to(Store::new(edited.clone()), at as u64, &Policy::default())
            .unwrap();
        finish_scan(&mut document);
        assert_agrees_with_the_engine(&document, &bytes);
        assert_eq!(
            document.index().tally.by_column,
            scanned(&bytes).index().tally.by_column
        );
    }
    assert!(
        document
            .counts()
            .iter()
            .eq([(Code::LostData, 4), (Code::Invisible, 4)])
    );
}
