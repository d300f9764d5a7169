//! What a file's format means for places, rules and repairs.

use serde_json::json;

use crate::{Folder, encoded, findings, run};

#[test]
fn a_name_picks_the_format_and_as_overrides_it() {
    let rows = "a\u{200b}b\nc\n".as_bytes();
    let folder = Folder::with(&[("one.csv", rows), ("one.txt", rows)]);
    let record = |arguments: &str| {
        folder
            .run(&format!("check --format json {arguments}"))
            .rows()[0]["record"]
            .clone()
    };
    let records = [
        "one.csv",
        "one.txt",
        "one.csv --as text",
        "one.txt --as tsv",
    ]
    .map(record);
    assert_eq!(records, [json!(1), json!(null), json!(null), json!(1)]);
    assert!(
        folder
            .run("check one.csv --as nope")
            .err
            .contains("unknown format `nope`")
    );
}

#[test]
fn a_json_fault_has_its_whole_path() {
    let input = "{\"c\":[{\"d\":1},\"x\u{200b}y\"]}";
    assert!(run("check", input).text().contains("; in c[1]"));
    let found = &run("check --format json", input).rows()[0];
    assert_eq!(
        [&found["pointer"], &found["key"]],
        [&json!("/c/1"), &json!("c")]
    );
}

#[test]
fn a_dump_is_no_table_and_pipes_part_fields() {
    let dump = "INSERT INTO t VALUES (1,'a',2);\nINSERT INTO t VALUES (2,'a\u{200b}b',3);\n";
    assert_eq!(
        run("check --format json", dump).rows()[0]["record"],
        json!(null)
    );
    let table = "id|from|to\n1|KÃ¶ln|MÃ¼nchen\n2|Bonn|Ulm\n";
    let found = &run("check --format json", table).rows()[0];
    assert_eq!(
        [&found["field_name"], &found["repair"], &found["places"]],
        [&json!("from"), &json!("Köln"), &json!(2)]
    );
}

#[test]
fn every_fault_is_found_behind_escapes() {
    for (escape, code) in [
        (r"\ufffd", "lost-data"),
        (r"\u200b", "invisible"),
        (r"\u0000", "invisible"),
        (r"\ud83d", "malformed"),
        (r"\udcc3\udca9", "malformed"),
        (r"\u00c3\u00a9", "mojibake"),
    ] {
        for input in [
            format!("{{\"a\":\"un caf{escape}x\"}}"),
            format!("\"un caf{escape}x\""),
            format!("title=un caf{escape}x\n"),
        ] {
            let column = 1 + input.find('\\').unwrap();
            assert_eq!(
                findings("", &input),
                [format!("1:{column} {code}")],
                "{input}"
            );
        }
    }
    assert_eq!(
        findings("", r#"{"a":"\\ufffd \ud83d\udc04 \u2028 \u0022"}"#),
        [""; 0]
    );
}

#[test]
fn a_repair_keeps_json_valid() {
    for (flags, before, after) in [
        ("", &br#"["caf\udcc3\udca9"]"#[..], r#"["caf\u00e9"]"#),
        (
            " --all",
            "[1,\"a\u{2028}b\"]".as_bytes(),
            r#"[1,"a\u2028b"]"#,
        ),
        (
            " --all",
            br#"{"a":"x\u200by \u00e9"}"#,
            r#"{"a":"xy \u00e9"}"#,
        ),
        (" --invalid replace", br#"["\ud83d!"]"#, r#"["\ufffd!"]"#),
        (
            " --invalid escape",
            b"[\"\xd0\xb4\xd0\xb0\xd0\xb4\xd0\xb0\xe2\x82\"]",
            r#"["дада\\xe2\\x82"]"#,
        ),
        ("", b"[\"a\xc0\x80b\"]", r#"["a\u0000b"]"#),
    ] {
        let fixed = run(&format!("fix{flags}"), before);
        assert_eq!(fixed.text(), after);
        assert!(serde_json::from_slice::<serde_json::Value>(&fixed.out).is_ok());
    }
}

#[test]
fn syntax_takes_only_plain_spaces_and_a_script_only_lf() {
    for (input, expected) in [
        ("{\"id\":\u{a0}150}", "1:7 invisible"),
        ("port:\u{a0}8080\n", "1:6 invisible"),
        ("#!/bin/sh\nsleep\u{a0}5\n", "2:6 invisible"),
        ("#!/bin/sh\r\necho hi\r\n", "1:10 line-ending"),
    ] {
        assert_eq!(findings("", input), [expected], "{input}");
    }
    for input in [
        "{\"a\":\"150\u{a0}km\"}",
        "title: Bonjour\u{a0}!\n",
        "#!/bin/sh\necho 'à 5\u{a0}km' # 5\u{a0}km\n",
    ] {
        assert_eq!(findings("", input), [""; 0], "{input}");
    }
    assert_eq!(
        run("fix --all", "#!/bin/sh\r\necho hi\r\n").text(),
        "#!/bin/sh\necho hi\n"
    );
}

#[test]
fn invisible_signs_belong_only_among_their_own() {
    for c in [
        '\u{180b}',
        '\u{180e}',
        '\u{1680}',
        '\u{17b4}',
        '\u{1bca0}',
        '\u{1d173}',
        '\u{e0000}',
    ] {
        assert_eq!(findings("", format!("pass{c}word")), ["1:5 invisible"]);
    }
    assert_eq!(
        findings(
            "",
            "ᠬᠠᠷ\u{180e}ᠠ ᠭ\u{180b} ᚁ\u{1680}ᚂ\nשלום \u{2067}עולם\u{2069}"
        ),
        [""; 0]
    );
    assert_eq!(
        findings("", "שלום עולם\nif a \u{2067} b\n"),
        ["2:6 invisible"]
    );
}

#[test]
fn a_stray_quote_costs_one_row_and_a_damaged_header_stays() {
    let row = |id: u32| match id {
        100 => "100\t\"12 inch\tok\n".to_string(),
        700 => "700\tlost \u{fffd}\tok\n".into(),
        _ => format!("{id}\tname\tok\n"),
    };
    let header = "id\tna\u{fffd}me\tstate\n";
    let table = header.to_string() + &(1..2000).map(row).collect::<String>();
    let folder = Folder::with(&[("t.tsv", table.as_bytes())]);
    assert_eq!(
        folder.run("fix t.tsv --rejects bad").text(),
        table.replace(&row(700), "")
    );
    assert_eq!(
        folder.read("bad"),
        format!("{header}{}", row(700)).as_bytes()
    );
}

#[test]
fn binary_strings_in_a_dump_stay_as_they_are() {
    let key = b"_binary '\xe9\xfc\\0\xc3\x83\xc2\xa9\r\\'\xdf'";
    let dump = |label: &str, name: &[u8], key: &[u8]| {
        [
            format!("SET NAMES {label};\nINSERT INTO t VALUES (").as_bytes(),
            key,
            b",'",
            name,
            b"');\n",
        ]
        .concat()
    };
    let name = "Grüße aus Köln";
    let legacy = dump("latin1", &encoded(name, "cp1252"), key);
    let sound = dump("utf8mb4", name.as_bytes(), key);
    for command in ["fix", "fix --all", "convert"] {
        let fixed = run(command, &legacy);
        assert_eq!((fixed.out, fixed.status), (sound.clone(), 0), "{command}");
    }
    assert_eq!(run("check", &sound).status, 0);
    let in_hex = dump(
        "utf8mb4",
        name.as_bytes(),
        b"_binary  X'e9fc00c383c2a90d27df'",
    );
    assert_eq!(run("fix --invalid replace", &legacy).out, in_hex);
}

#[test]
fn a_binary_string_may_span_blocks() {
    let mut random = fastrand::Rng::with_seed(1);
    let mut blob = Vec::new();
    for byte in std::iter::repeat_with(|| random.u8(..)).take(1_500_000) {
        match byte {
            b'\\' | b'\'' => blob.extend([b'\\', byte]),
            _ => blob.push(byte),
        }
    }
    let dump = |name: &str| {
        [
            b"INSERT INTO t VALUES (_binary '",
            &blob[..],
            b"','",
            name.as_bytes(),
            b"');\n",
        ]
        .concat()
    };
    let fixed = run("fix", dump("GrÃ¼ÃŸe aus KÃ¶ln"));
    assert!(
        fixed.out == dump("Grüße aus Köln") && fixed.status == 0,
        "{}",
        fixed.err
    );
    let in_hex = run("fix --invalid replace", dump("Köln")).out;
    assert_eq!(
        in_hex.len(),
        3_000_000 + "INSERT INTO t VALUES (_binary  X'','Köln');\n".len()
    );
}

#[test]
fn a_serialized_length_follows_its_string_across_blocks() {
    let value = |text: &str| format!("a:1:{{i:0;s:{}:\"{text}\";}}\n", text.len());
    let long = |end: &str| value(&("a plain line\n".repeat(70_000) + end));
    assert!(run("fix", long("un cafÃ© noir")).text() == long("un café noir"));
    assert_eq!(
        run("convert -t latin-1", value("café")).out,
        b"a:1:{i:0;s:4:\"caf\xe9\";}\n"
    );
}

#[test]
fn a_file_whose_label_cannot_follow_is_left_with_the_reason() {
    for (input, reason) in [
        (&b"# -*- coding: viscii -*-\nprint('Gr\xfc\xdfe aus K\xf6ln')\n"[..], "it declares viscii"),
        (b"Content-Type: text/plain; charset=latin1\nDKIM-Signature: v=1\n\nGr\xfc\xdfe aus K\xf6ln\n", "it is signed"),
        (b"SET ISO8859-1\nTRY \xe4\xf6\xfc\nSFX \xe4 Y 1\nSFX \xe4 0 \xfcber .\n", "its flags are single bytes"),
    ] {
        for command in ["fix", "convert"] {
            let left = run(command, input);
            assert!(left.status == 1 && left.err.contains(reason), "{}", left.err);
            assert!(input.starts_with(&left.out) && (command == "convert" || left.out == input));
        }
    }
    let refused = run(
        "convert -t gbk",
        "\\documentclass{book}\n\\usepackage[utf8]{inputenc}\n",
    );
    assert!(
        refused.status == 1 && refused.err.contains("cannot name GBK"),
        "{}",
        refused.err
    );
}

#[test]
fn a_label_speaks_only_for_its_own_part() {
    let dump = "SET NAMES utf8mb4;\n/*!50003 SET character_set_client = latin1 */;\nCREATE VIEW v;\n\
                /*!50003 SET character_set_client = @saved */;\nINSERT INTO t VALUES ('Köln');\n";
    assert_eq!(findings("", dump), [""; 0]);
}

#[test]
fn a_check_of_nothing_is_not_clean() {
    let folder = Folder::with(&[("data/a.png", b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR")]);
    let nothing = folder.run("check data");
    assert!(
        nothing.status == 2
            && nothing
                .err
                .contains("no file was checked; 1 binary file skipped"),
        "{}",
        nothing.err
    );
    assert_eq!(folder.run("check --ignore binary data/a.png").status, 0);
}

#[test]
fn a_table_from_excel_for_the_mac_has_its_records() {
    let table = "id,note,name\r1,\"two\nlines\",Smith\r2,ok,M\u{fffd}ller\r";
    let found = run("check --as csv --format json", table).findings("record field_name code");
    assert_eq!(found, ["3 name lost-data"]);
}
