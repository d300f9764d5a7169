//! The commands that only look: `dump`, `detect`, `stats`, `find`, `diff` and `char`; and bad usage.

use std::path::Path;

use serde_json::json;

use crate::{BINARY, Folder, encoded, run, run_program, utf16le};

#[test]
fn dump_shows_hex_beside_glyphs() {
    let input = [
        "id,ort\nMün".as_bytes(),
        b"\xfc\xfd",
        "\x1b.東京e\u{301}\u{200b}".as_bytes(),
    ]
    .concat();
    let expected = "\
00000000  69 64 2c 6f 72 74 0a 4d  c3-bc 6e[fc|fd]1b 2e e6- id,ort␊Mü·n✗✗␛.東
00000010 -9d-b1 e4-ba-ac 65 cc-81  e2-80-8b                 ··京·e◌\u{301}·▯··
";
    assert_eq!(run("dump -e utf-8", &input).text(), expected);
    assert_eq!(run("-e utf-8", &input).text(), expected);
    assert_eq!(
        anstream::adapter::strip_str(run("dump -e utf-8 --color always", &input).text())
            .to_string(),
        expected
    );
    assert!(
        run("dump -e utf-8 -s 16 -n 3", &input)
            .text()
            .starts_with("00000010 -9d-b1 e4-  ")
    );
}

#[test]
fn dump_gives_back_every_byte_of_a_large_input() {
    let input = "aé東🐄\n".repeat(70_000);
    let digits: String = run("dump", &input)
        .text()
        .lines()
        .flat_map(|row| row[9..59].chars().filter(char::is_ascii_hexdigit))
        .collect();
    assert!(
        digits
            == input
                .bytes()
                .map(|byte| format!("{byte:02x}"))
                .collect::<String>()
    );
    assert_eq!(
        run("dump --chars -s 300k", &input).text().lines().count(),
        input[input.floor_char_boundary(300 << 10)..]
            .chars()
            .count()
    );
}

#[test]
fn dump_chars_explains_each_sequence() {
    assert_eq!(
        run("dump --chars", "é").text(),
        "00000000  c3 a9        11000011 10101001                    U+00E9   é   LATIN SMALL LETTER E WITH ACUTE\n"
    );
    let row = &run("dump --chars --format json -e utf-8", b"\xc0\xaf").rows()[0];
    let fields = [
        "offset",
        "length",
        "bytes",
        "code_point",
        "roles",
        "malformed",
        "spells",
        "replacements",
    ]
    .map(|field| row[field].clone());
    assert_eq!(
        json!(fields),
        json!([
            0,
            2,
            "c0 af",
            null,
            ["lead", "continuation"],
            "overlong",
            47,
            2
        ])
    );
}

#[test]
fn detect_names_encodings_and_regions() {
    let page = "<html><head><title>x</title></head><body><div class=\"main content\"><p>";
    for (name, text) in [
        ("windows-1250", "Příliš žluťoučký kůň úpěl"),
        ("KOI8-R", "Съешь ещё этих мягких булок"),
        ("windows-1253", "Άλλη μια καλή μέρα στην πόλη"),
        ("EUC-KR", "오늘은 날씨가 좋습니다"),
        ("Big5", "今天的天氣很好，我們去公園"),
        ("ISO-2022-JP", "今日は良い天気です"),
        ("UTF-8", "é"),
    ] {
        assert_eq!(
            run(
                "detect --format json",
                encoded(&format!("{page}{text}</p></div>"), name)
            )
            .rows()[0]["encoding"],
            name
        );
    }
    let row = &run(
        "detect --format json",
        ["é\n".as_bytes(), &utf16le("a tail\n")].concat(),
    )
    .rows()[0];
    assert_eq!(
        row["regions"],
        json!([{"offset": 0, "length": 3, "encoding": "UTF-8"}, {"offset": 3, "length": 14, "encoding": "UTF-16LE"}])
    );
    assert_eq!(
        run("detect --format json", &utf16le("Привет, как дела")[1..]).rows()[0]["encoding"],
        "UTF-16LE"
    );
    assert_eq!(
        run("detect --format json", b"\x89PNG\r\n\x1a\n\0").rows()[0]["encoding"],
        json!(null)
    );
    assert!(
        run("detect", encoded("Grüße aus Köln", "cp1252"))
            .text()
            .contains("reads as German text")
    );
}

#[test]
fn stats_counts_in_every_unit() {
    let row = &run(
        "stats --format json",
        ["é👩‍🍳\r\nx".as_bytes(), b"\xff"].concat(),
    )
    .rows()[0];
    let fields = [
        "bytes",
        "code_points",
        "utf16_units",
        "graphemes",
        "lines",
        "malformed",
    ]
    .map(|field| row[field].clone());
    assert_eq!(json!(fields), json!([17, 7, 9, 4, 2, 1]));
    assert_eq!(
        (&row["lengths"], &row["line_endings"]["crlf"]),
        (&json!({"1": 3, "2": 1, "3": 1, "4": 2}), &json!(1))
    );
}

#[test]
fn find_searches_every_region_in_its_own_encoding() {
    let input = [
        "café cafe\u{301} déjà très élevé à côté\n".as_bytes(),
        &encoded("un café très chaud à l’hôtel\n", "cp1252"),
        &utf16le("le café\n"),
    ]
    .concat();
    let hits: Vec<_> = run("find café --format json", &input)
        .rows()
        .iter()
        .map(|hit| json!([hit["line"], hit["column"], hit["length"], hit["encoding"]]))
        .collect();
    assert_eq!(
        json!(hits),
        json!([
            [1, 1, 5, "UTF-8"],
            [1, 6, 6, "UTF-8"],
            [2, 4, 4, "windows-1252"],
            [3, 4, 8, "UTF-16LE"]
        ])
    );
    for (query, count) in [
        ("café", "3\n"),
        ("U+0301", "1\n"),
        (r"\p{Pf}", "1\n"),
        (r"\N{LF}", "3\n"),
        ("hex:e9", "2\n"),
        ("tea", "0\n"),
    ] {
        let run = run(&format!("find -c {query}"), &input);
        assert_eq!(
            (run.text(), run.status),
            (count, i32::from(count == "0\n")),
            "{query}"
        );
    }
    assert_eq!(
        run("find -c b", "a b ".repeat(300_000) + "\nb\n").text(),
        "2\n"
    );
}

#[test]
fn find_meets_a_word_as_typed_and_in_its_other_spelling() {
    let input = "огурт и\u{306}огурт йогурт йогур";
    for query in ["йогурт", "и\u{306}огурт"] {
        let hits = run(&format!("find {query} --format json"), input).rows();
        let spans: Vec<_> = hits
            .iter()
            .map(|hit| json!([hit["offset"], hit["length"]]))
            .collect();
        assert_eq!(json!(spans), json!([[11, 14], [26, 12]]), "{query}");
    }
}

#[test]
fn diff_gives_the_mildest_verdict() {
    let long = "the same line\n".repeat(50_000);
    for (a, b, verdict) in [
        (&b"same"[..], &b"same"[..], "They are identical."),
        (
            "café".as_bytes(),
            "cafe\u{301}".as_bytes(),
            "equal after NFC",
        ),
        (
            "Grüße aus Köln".as_bytes(),
            &encoded("Grüße aus Köln", "cp1252"),
            "only in the encoding (A is UTF-8, B is windows-1252).",
        ),
        (long.as_bytes(), &utf16le(&long), "only in the encoding"),
        (b"id", "\u{feff}id".as_bytes(), "only in a BOM."),
        (
            long.as_bytes(),
            long.replace('\n', "\r\n").as_bytes(),
            "They differ only in line endings.",
        ),
        (
            format!("{long}key").as_bytes(),
            format!("{long}k\u{200b}ey").as_bytes(),
            "only in a hidden character.",
        ),
        (b"Currency", "Сurrency".as_bytes(), "only in a look-alike."),
        (
            "un café à Zürich".as_bytes(),
            "un cafÃ© Ã\u{a0} ZÃ¼rich".as_bytes(),
            "only in mojibake (A became B: UTF-8 read as windows-1252).",
        ),
        (b"cat", b"cut", "really different"),
        (b"", b"more", "really different"),
    ] {
        let run = Folder::with(&[("a", a), ("b", b)]).run("diff a b");
        assert!(
            run.text().contains(verdict) && run.status == i32::from(a != b),
            "{verdict}: {}",
            run.text()
        );
    }
    assert!(
        run("diff --text a --text а", "")
            .text()
            .contains("CYRILLIC SMALL LETTER A")
    );
}

#[test]
fn char_looks_up_in_every_way() {
    for query in [
        "€",
        "U+20AC",
        "0x20ac",
        "hex:e282ac",
        "&euro;",
        "&#8364;",
        r"\u20ac",
        "%E2%82%AC",
        "euro sign",
    ] {
        assert_eq!(
            run(&format!("char --format json {query}"), "").rows()[0]["code_point"],
            0x20ac,
            "{query}"
        );
    }
    let row = &run("char --format json é", "").rows()[0];
    let fields =
        ["category", "script", "block", "age", "utf8", "utf16"].map(|field| row[field].clone());
    assert_eq!(
        json!(fields),
        json!(["Ll", "Latin", "Latin-1 Supplement", "1.1", "c3 a9", "00e9"])
    );
    assert!(
        ["e9 in ISO-8859-1, windows-1252", "Ã© as windows-1252"]
            .iter()
            .all(|part| run("char é", "").text().contains(part))
    );
    assert_eq!(
        ["U+2500..U+250F", "box drawing"]
            .map(|query| run(&format!("char {query}"), "").text().lines().count()),
        [16, 128]
    );
    assert!(run("char woman cook", "").text().contains("👩‍🍳"));
    assert_eq!(run("char no such thing", "").status, 1);
}

#[test]
fn bad_input_gets_one_clear_line_and_status_2() {
    let folder = Folder::with(&[("file", b"abc"), ("folder/x", b"")]);
    for (arguments, cause) in [
        ("missing", "missing: "),
        ("folder", "folder: is a folder"),
        ("--hex c3z", "not pairs of hex digits"),
        ("file -e utf9", "did you mean UTF-8?"),
        ("file --at 4", "offset 4 is past the end, which is at 3"),
        ("file --at 2:1", "line 2 is past the end"),
        ("dump file -s 1x", "expected a number of bytes"),
        (r"find \p{Nope} file", "no general category"),
        ("check file --text x", "not both"),
        ("learn 99", "no lesson 99"),
    ] {
        let run = folder.run(arguments);
        assert!(
            run.status == 2
                && run.err.lines().count() == 1
                && run.err.contains(cause)
                && run.out.is_empty(),
            "{arguments}: {}",
            run.err
        );
    }
    assert!(
        !run_program(BINARY, Path::new("."), &["-e", "\x1b[2J"], b"")
            .err
            .contains('\x1b')
    );
}

#[test]
fn empty_input_is_fine_everywhere() {
    for command in [
        "dump",
        "dump --chars",
        "check",
        "detect",
        "stats",
        "fix",
        "convert",
        "split --plan --size 1",
    ] {
        assert_eq!(run(command, "").status, 0, "{command}");
    }
}

#[test]
fn completions_and_the_manual_know_every_command() {
    assert!(run("completions bash", "").text().contains("--no-ignore"));
    assert!(run("man", "").text().contains("MOJISCOPE CONVERT"));
}
