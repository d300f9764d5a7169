//! Archives, workbooks, databases and Parquet files, as folders and tables.

use std::io::Write;

use crate::{Folder, gzip};

const TABLE: &[u8] = "id,name\n1,Zoë\n2,un cafÃ©\n".as_bytes();
const MENDED: &[u8] = "id,name\n1,Zoë\n2,un café\n".as_bytes();

fn zip_of(members: &[(&str, &[u8])]) -> Vec<u8> {
    let mut writer = zip::ZipWriter::new(std::io::Cursor::new(Vec::new()));
    for (name, bytes) in members {
        writer
            .start_file(*name, zip::write::SimpleFileOptions::default())
            .unwrap();
        writer.write_all(bytes).unwrap();
    }
    writer.finish().unwrap().into_inner()
}

#[test]
fn a_member_is_a_path_for_every_command() {
    let large = ["a line\n".repeat(100_000).as_bytes(), TABLE].concat();
    let inner = zip_of(&[("b.csv.gz", &gzip(TABLE))]);
    let folder = Folder::with(&[
        ("d/a.csv", TABLE),
        ("d/large.txt", &large),
        ("d/in.zip", &inner),
        ("d/z.csv", TABLE),
    ]);
    folder.shell("tar --sort=name -czf t.tgz d && tar --sort=name -cf t.tar d && rm -r d");
    for archive in ["t.tgz", "t.tar"] {
        let found = folder
            .run(&format!(
                "check --format json --ignore compressed {archive}"
            ))
            .findings("path line");
        let expected = [
            "d/a.csv 3",
            "d/in.zip!b.csv.gz 3",
            "d/large.txt 100003",
            "d/z.csv 3",
        ];
        assert_eq!(found, expected.map(|place| format!("{archive}!{place}")));
        assert_eq!(
            folder.run(&format!("fix {archive}!d/in.zip!b.csv.gz")).out,
            MENDED
        );
        assert_eq!(
            folder.run(&format!("convert {archive}!d/large.txt")).out,
            large
        );
        assert_eq!(
            folder
                .run(&format!("diff {archive}!d/a.csv {archive}!d/z.csv"))
                .status,
            0
        );
        assert_eq!(
            folder
                .run(&format!("find -c Zoë {archive}"))
                .text()
                .matches(":1\n")
                .count(),
            4
        );
    }
    assert!(
        folder
            .run("dump t.tar!nothing")
            .err
            .contains("no such member; it has d/a.csv,")
    );
    std::fs::write(folder.path("t.tar!d"), "real").unwrap();
    assert_eq!(folder.run("convert t.tar!d").text(), "real");
}

#[test]
fn no_member_is_written_outside_the_output_and_no_container_in_place() {
    let names = [
        "../up.csv",
        "/root.csv",
        "a/../../b.csv",
        "link/c.csv",
        "./twice.csv",
        "twice.csv",
    ];
    let archive = zip_of(&names.map(|name| (name, TABLE)));
    let folder = Folder::with(&[("a.zip", &archive)]);
    let run = folder.shell(
        "mkdir -p deep/out aside; ln -s ../../aside deep/out/link; mojiscope fix a.zip -o deep/out",
    );
    assert!(
        run.status == 2 && run.err.contains("is a link") && run.err.contains("another result"),
        "{}",
        run.err
    );
    let written = "./a.zip\n./deep/out/__/up.csv\n./deep/out/a/__/__/b.csv\n./deep/out/root.csv\n./deep/out/twice.csv\n";
    assert_eq!(
        folder.shell("find . -type f | LC_ALL=C sort").text(),
        written
    );
    assert_eq!(folder.read("deep/out/root.csv"), MENDED);
    for arguments in [
        "a.zip --in-place",
        "a.zip!twice.csv --in-place",
        "a.zip!twice.csv -o a.zip",
        "a.zip -o b.zip",
    ] {
        let run = folder.run(&format!("fix {arguments}"));
        assert!(
            run.status == 2 && run.err.contains("never changed in place"),
            "{arguments}: {}",
            run.err
        );
    }
    assert_eq!(folder.read("a.zip"), archive);
}

#[test]
fn a_corrupt_or_endless_container_is_an_error_and_the_run_goes_on() {
    let whole = zip_of(&[("a.csv", TABLE)]);
    let nested = (0..9).fold(whole.clone(), |inner, _| zip_of(&[("z", &inner)]));
    let twins = zip_of(&[("one.txt", TABLE), ("two.txt", b"fine")]);
    let twins = regex::bytes::Regex::new("two")
        .unwrap()
        .replace_all(&twins, b"one");
    let mut bomb = whole.clone();
    let declared_size = memchr::memmem::find(&bomb, b"PK\x01\x02").unwrap() + 24;
    bomb[declared_size..declared_size + 4].copy_from_slice(&0xf000_0000_u32.to_le_bytes());
    let folder = Folder::with(&[
        ("a.zip", &whole[..whole.len() - 30]),
        ("b.parquet", b"PAR1\x15\0\x15\x04 and no footer"),
        (
            "c.db",
            &[b"SQLite format 3\0".as_slice(), &[7; 2000]].concat(),
        ),
        ("d.xlsx", b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1\0\0"),
        ("e.zip", &nested),
        ("f.zip", &bomb),
        ("g.csv", TABLE),
        ("h.zip", &twins),
    ]);
    let run = folder.run("check .");
    let causes = [
        "zip archive is corrupt",
        "Parquet file is corrupt",
        "database is corrupt",
        "encrypted",
        "nested more than 8",
        "bomb",
        "same name",
    ];
    assert!(run.err.lines().count() > causes.len());
    for (line, cause) in run.err.lines().zip(causes) {
        assert!(line.contains(cause), "{cause}: {}", run.err);
    }
    assert!(run.status == 2 && run.text().starts_with("./g.csv:3:"));
}

#[test]
#[ignore = "needs zip, and Python with pyarrow, openpyxl, odfpy and duckdb"]
fn what_other_programs_write_is_placed_counted_and_repaired() {
    let folder = Folder::with(&[
        ("containers.py", include_bytes!("containers.py")),
        ("a.csv", TABLE),
    ]);
    let made = folder.shell("mkdir data && python3 containers.py write && zip -q -P secret locked.zip a.csv && zip -qj both.zip data/app.db data/book.xlsx");
    assert_eq!(made.status, 0, "{}", made.err);
    let groups = folder
        .run("check --summary --format json data")
        .groups("path field_name code records total_records");
    let parquet = ["brotli", "gzip", "lz4", "none", "snappy", "v2", "zstd"]
        .map(|codec| format!("data/{codec}.parquet"));
    let with_raw_bytes = [&["data/app.db!us\"ers".to_owned()], &parquet[..]].concat();
    let mut expected = vec!["data/book.xlsx!Notes 3 mojibake 1 5".to_owned()];
    for path in with_raw_bytes
        .iter()
        .map(String::as_str)
        .chain(["data/book.ods!People", "data/book.xlsx!People"])
    {
        expected.push(format!("{path} name mojibake 30 3000"));
    }
    expected.extend(
        with_raw_bytes
            .iter()
            .map(|path| format!("{path} name wrong-encoding 1 3000")),
    );
    let sorted = |mut all: Vec<String>| {
        all.sort();
        all
    };
    assert_eq!(sorted(groups), sorted(expected));
    let found = folder
        .run("check --format json --only wrong-encoding both.zip data/zstd.parquet")
        .findings("path record field");
    assert_eq!(
        found,
        ["both.zip!app.db!us\"ers 1236 2", "data/zstd.parquet 1236 2"]
    );
    assert!(
        folder
            .run("check locked.zip")
            .err
            .contains("locked.zip!a.csv: this member is encrypted")
    );
    assert_eq!(folder.shell("ls data | grep -c app.db").text(), "1\n");

    let nested = r#"tags,grid,address.city,address.zip,price,day,at,big,key
"[""a"",""un café""]","[[1,2],[],null]",Köln,1,-0.05,2024-02-29,2024-02-29 12:30:01.500,18446744073709551615,00000000-0000-0000-0000-0000000000ff
[],[[3]],,,12.30,,,,
,,,2,,,,,
[null],[],"",3,,,,,
"#;
    assert_eq!(folder.run("fix nested.parquet").text(), nested);
    assert!(
        folder
            .run("fix data/book.xlsx!People")
            .text()
            .contains("\n7,Herr Müller,2024-02-29\n")
    );

    let json_lines = "for n in $(seq 3000); do printf '{\"id\":%s,\"name\":\"Herr M\\\\u00c3\\\\u00bcller\"}\\n' $n; done > data/a.jsonl";
    let loaded = folder.shell(&format!(
        "{json_lines}; mojiscope fix data -o out && python3 containers.py load out/lz4.parquet.csv out/app.db/*.csv out/book.*/People.csv out/a.jsonl"
    ));
    assert_eq!(
        loaded.text(),
        "3000 3 30\n3000 3 30\n3000 2 30\n3000 3 30\n3000 2 3000\n",
        "{}",
        loaded.err
    );
}

#[test]
#[ignore = "needs Python with pyarrow, openpyxl and odfpy"]
fn no_damage_to_a_container_is_a_panic() {
    let folder = Folder::with(&[("containers.py", include_bytes!("containers.py"))]);
    assert_eq!(
        folder
            .shell("mkdir data bad && python3 containers.py write")
            .status,
        0
    );
    let mut random = fastrand::Rng::with_seed(1);
    for (kind, name) in [
        "nested.parquet",
        "data/none.parquet",
        "data/app.db",
        "data/book.xlsx",
    ]
    .into_iter()
    .enumerate()
    {
        for number in 0..60 {
            let mut bytes = folder.read(name);
            for _ in 0..4 {
                let at = random.usize(16..bytes.len());
                bytes[at] = random.u8(..);
            }
            std::fs::write(folder.path(&format!("bad/{kind}-{number}")), bytes).unwrap();
        }
    }
    let run = folder.run("check --summary bad");
    assert!(
        run.status == 2 && !run.err.contains("panicked") && run.text().contains("errors"),
        "{}",
        run.err
    );
}
