use std::sync::Arc;

use insta::assert_snapshot;

use super::table::records::Records;
use super::*;
use crate::decode::Encoding;
use crate::diagnose::Policy;
use crate::format::Format;
use crate::source::Store;
use crate::testing::seeded;
use crate::tui::driver::Driver;

#[test]
fn records_and_cells_agree_with_the_csv_crate_across_blocks() {
    seeded(3, |random| {
        let words = [
            "",
            "Köln",
            "a,b",
            "one\ntwo\nthree\nfour",
            "plain",
            "Grüße aus München",
        ];
        let mut writer = csv::Writer::from_writer(Vec::new());
        let rows: Vec<[&str; 3]> = (0..20_000)
            .map(|_| [(); 3].map(|()| words[random.usize(..words.len())]))
            .collect();
        rows.iter()
            .for_each(|row| writer.write_record(row).unwrap());
        let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        for encoding in [Encoding::UTF_8, Encoding::UTF_16LE] {
            let policy = Policy::default().format(Format::Csv).encoding(encoding);
            let mut document = Document::open(
                Store::new(encoding.encode(&text).unwrap()),
                policy,
                Arc::default(),
            )
            .unwrap();
            while document.is_scanning() {
                std::thread::sleep(std::time::Duration::from_millis(1));
                document.tick().unwrap();
            }
            // From the end, each record is found from its last byte.
            let records = Records::default();
            let mut end = document.reader.size();
            for (index, row) in rows.iter().enumerate().rev() {
                let record = records.at(&document, end - 1).unwrap();
                let cells = record
                    .cells
                    .iter()
                    .map(|placed| &record.text[placed.cell.value.clone()]);
                assert_eq!(cells.collect::<Vec<_>>(), row.map(str::as_bytes));
                assert_eq!(
                    (record.number, record.offsets.end),
                    (Some(index as u64 + 1), end)
                );
                end = record.offsets.start;
            }
        }
    });
}

#[test]
fn json_lines_are_a_table_of_their_keys() {
    let lines = r#"{"id":1,"user":"Ren\u00e9e","text":"ok","meta":{"tags":[1,2]}}
{"text":"un caf\u00c3\u00a9, \"noir\"","id":2}
{"id":3,"user":"pass\u200bword","extra":null}
"#;
    assert_snapshot!(Driver::inspecting(lines.as_bytes()).press("3").screen());
}

#[test]
fn only_damaged_records_show_however_far_apart() {
    let sound = "1,Paris,fine\n".repeat(50_000);
    let text = format!(
        "id,city,note\n{sound}2,K\u{fffd}ln,a\n{sound}3,Bern,b\u{200b}c\n{sound}4,Z\u{fffd}rich,d\n{sound}"
    );
    let mut driver = Driver::inspecting(text.as_bytes());
    assert_snapshot!(driver.press("d j").screen());
    driver
        .press("j j")
        .shows("line 150,004, column 4")
        .press("d")
        .shows("Paris");
}

#[test]
fn the_cursor_is_the_same_byte_in_every_view() {
    let mut driver = Driver::inspecting("\u{feff}a;b\r\n\"x;é\";2\r\n\r\n3;4\r\n5;6".as_bytes());
    for offset in 0..27 {
        driver.press(":").enter(&offset.to_string());
        for view in ["1", "2", "3", "4"] {
            driver.press(view).shows(&format!("offset {offset} "));
        }
    }
    driver
        .press("3 g j l")
        .shows("record 2, column \"b\"")
        .press("j j")
        .shows("record 4,");
}

#[test]
fn a_wide_table_scrolls_to_the_cursor_and_a_long_cell_to_its_damage() {
    let names: Vec<String> = (1..=40).map(|number| format!("name{number}")).collect();
    let row = format!(
        "{}{} K\u{fffd}ln\n",
        "value,".repeat(39),
        "long ".repeat(100)
    );
    let mut driver =
        Driver::inspecting(format!("{}\n{}", names.join(","), row.repeat(3)).as_bytes());
    driver
        .press("3")
        .shows("name40")
        .shows("◂")
        .shows("✗ 3")
        .press("0")
        .shows("name1 ")
        .shows("▸");
    Driver::inspecting(b"prose")
        .press("3")
        .shows("Only CSV, TSV and JSON Lines");
}
