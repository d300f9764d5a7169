//! `convert` and `split`.

use std::path::Path;

use crate::{Folder, encoded, run, run_program, utf16le};

const SYNTAXES: [&str; 7] = ["xml", "js", "json", "python", "rust", "c", "url"];

fn any_text(seed: u64, length: usize) -> String {
    let mut random = fastrand::Rng::with_seed(seed);
    let ranges = [
        '\0'..='\x7f',
        '\0'..='\x7f',
        '\u{80}'..='\u{7ff}',
        '\u{800}'..='\u{ffff}',
        '\u{10000}'..=char::MAX,
    ];
    "x\\u00e9 &amp; %41 \"'\r\n"
        .chars()
        .chain((0..length).map(|index| random.char(ranges[index % 5].clone())))
        .collect()
}

#[test]
fn the_documented_examples() {
    let title = "Oracle® Database Administrator’s Guide";
    for input in [title.as_bytes(), &encoded(title, "cp1252")] {
        assert_eq!(
            run("convert --escape xml", input).text(),
            "Oracle&#x00AE; Database Administrator&#x2019;s Guide"
        );
        let run = run("convert -t latin-1", input);
        assert!(
            run.status == 1
                && run
                    .err
                    .contains("1:31: error: ISO-8859-1 has no U+2019 RIGHT SINGLE QUOTATION MARK"),
            "{}",
            run.err
        );
    }
    assert_eq!(run("convert --escape js", "🐄").text(), r"\uD83D\uDC04");
    for chunk in [
        &utf16le("请检查系统设置后重新尝试")[..],
        &utf16le("a chunk, für dich\r\n"),
    ] {
        let run = run("convert", chunk);
        assert!(
            utf16le(run.text()) == chunk && run.err.contains("read as UTF-16LE"),
            "{}",
            run.err
        );
    }
}

#[test]
fn it_stops_where_it_must_and_leaves_no_partial_file() {
    let folder = Folder::with(&[("in", b"ok\nab\xffc")]);
    let stopped = folder.run("convert -f utf-8 in -o out");
    assert!(
        stopped.status == 1
            && stopped
                .err
                .contains("in:2:3: error: ff never appears in UTF-8, at offset 5"),
        "{}",
        stopped.err
    );
    assert_eq!(folder.names(), ["in"]);
    assert_eq!(
        folder.run("convert -f utf-8 --invalid escape in").text(),
        "ok\nab\\xffc"
    );
    assert_eq!(run("convert -t ascii --invalid replace", "é!").text(), "?!");
    assert_eq!(run("convert", b"parametr\xe8\n").status, 1);
}

#[test]
fn normalization_line_endings_and_boms() {
    assert_eq!(
        run(
            "convert --normalize nfc --eol crlf --bom add",
            "e\u{301}\na\r\n"
        )
        .text(),
        "\u{feff}é\r\na\r\n"
    );
    assert_eq!(
        run(
            "convert --normalize nfkd --eol lf --bom strip",
            "\u{feff}ﬁé\r\n"
        )
        .text(),
        "fie\u{301}\n"
    );
    assert_eq!(run("convert -t utf-16", "é").out, b"\xff\xfe\xe9\0");
    assert_eq!(run("convert -f utf-16", b"\xfe\xff\0\xe9").text(), "é");
    assert_eq!(run("convert -t latin-1", "\u{feff}é").out, b"\xe9");
}

#[test]
fn a_byte_order_mark_is_written_when_named_and_never_escaped() {
    assert_eq!(run("convert -t utf-8-sig", "é").text(), "\u{feff}é");
    assert_eq!(
        run("convert --escape js", "\u{feff}é").text(),
        "\u{feff}\\u00E9"
    );
    assert_eq!(
        run("convert --escape js -t ascii", "\u{feff}é").text(),
        "\\u00E9"
    );
}

#[test]
fn a_standard_name_writes_only_what_the_standard_has() {
    for (target, text, hint) in [
        ("iso-8859-9", "€", "-t windows-1254"),
        ("ucs-2", "🐄", "-t UTF-16LE"),
        ("shift_jis", "①", "-t cp932"),
    ] {
        let refused = run(&format!("convert -t {target}"), text);
        assert!(
            refused.status == 1 && refused.err.contains(hint),
            "{}",
            refused.err
        );
    }
    assert_eq!(run("convert -t euc-jp", "〜é").out, b"\xa1\xc1\x8f\xab\xb1");
    assert_eq!(
        run("convert -t ucs-2be --invalid replace", "🐄").out,
        b"\0?"
    );
}

#[test]
fn escapes_are_read_as_their_language_reads_them() {
    for (flags, escaped, plain) in [
        ("js", r"a\012b\400", "a\nb 0"),
        ("c", r"caf\x00e9 caf\xc3\xa9", "café café"),
        ("url -f latin-1", "caf%E9", "café"),
        ("url -f sjis", "%83e%83X%83g ok", "テスト ok"),
        ("url -f utf-8+latin-1", "caf%E9 caf%C3%A9", "café café"),
    ] {
        assert_eq!(
            run(&format!("convert --unescape {flags}"), escaped).text(),
            plain
        );
    }
}

#[test]
fn escapes_round_trip_across_blocks() {
    for (seed, syntax) in (0..).zip(SYNTAXES) {
        let text = any_text(seed, 70_000);
        let escaped = run(
            &format!("convert -f utf-8 --escape {syntax} --escape-all"),
            &text,
        )
        .out;
        assert!(
            escaped.is_ascii()
                && run(&format!("convert --unescape {syntax}"), escaped).text() == text,
            "{syntax}"
        );
    }
}

/// Every character that `encoding` has, among the scripts that legacy encodings cover.
fn repertoire(name: &str) -> String {
    let all: String = (' '..'\u{7f}')
        .chain('\u{a0}'..'\u{d7a4}')
        .chain('\u{ff01}'..'\u{ffe7}')
        .flat_map(|c| [c, ' '])
        .collect();
    let kept = run(&format!("convert -f utf-8 -t {name} --invalid drop"), all).out;
    run(&format!("convert -f {name}"), kept)
        .text()
        .split(' ')
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("\n")
}

#[test]
fn it_agrees_with_encoding_rs_in_every_encoding_that_they_share() {
    for name in run("convert --list", "")
        .text()
        .lines()
        .filter(|name| !name.starts_with("UTF-16"))
    {
        let Some(library) = encoding_rs::Encoding::for_label(name.as_bytes())
            .filter(|library| library.name() == name)
        else {
            continue;
        };
        // The library writes the vendors' pages, which have names of their own here.
        let vendors = [
            ("Shift_JIS", "cp932"),
            ("EUC-JP", "cp51932"),
            ("ISO-2022-JP", "cp50221"),
            ("EUC-KR", "cp949"),
            ("GBK", "cp936"),
            ("Big5", "cp950"),
        ];
        let name = vendors
            .iter()
            .find(|(standard, _)| *standard == name)
            .map_or(name, |(_, vendor)| vendor);
        let text = repertoire(name);
        let ours = run(&format!("convert -f utf-8 -t {name}"), &text).out;
        assert!(
            text.len() > 180
                && library.decode_without_bom_handling(&ours).0 == text
                && library.encode(&text).0 == ours,
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs GNU iconv"]
fn it_agrees_with_iconv_but_for_the_listed_differences() {
    let mut unlisted = Vec::new();
    let listed = std::fs::read_to_string("docs/encodings.md").unwrap();
    for name in run("convert --list", "")
        .text()
        .lines()
        .filter(|name| !["x-user-defined", "ISO-8859-8-I"].contains(name))
    {
        let theirs = [
            ("x-mac-cyrillic", "MAC-CYRILLIC"),
            ("IBM737", "CP737"),
            ("IBM01140", "IBM1140"),
        ];
        let theirs = theirs
            .iter()
            .find(|(ours, _)| *ours == name)
            .map_or(name, |(_, theirs)| theirs);
        let text = repertoire(name);
        let read = run_program(
            "iconv",
            Path::new("."),
            &["-c", "-f", theirs, "-t", "UTF-8"],
            &run(&format!("convert -f utf-8 -t {name}"), &text).out,
        );
        let read: std::collections::HashSet<&str> = read.text().split('\n').collect();
        let differing: Vec<String> = text
            .split('\n')
            .filter(|c| !read.contains(c))
            .flat_map(str::chars)
            .map(|c| format!("U+{:04X}", u32::from(c)))
            .collect();
        let row = match differing.len() {
            0 => continue,
            1..=8 => format!("| {name} | {theirs} | {} |", differing.join(" ")),
            count => format!(
                "| {name} | {theirs} | {count} characters, such as {} |",
                differing[..3].join(" ")
            ),
        };
        if !listed.contains(&row) {
            unlisted.push(row);
        }
    }
    assert!(
        unlisted.is_empty(),
        "docs/encodings.md lacks:\n{}",
        unlisted.join("\n")
    );
}

#[test]
#[ignore = "needs Python and Node"]
fn python_and_node_read_the_escapes_back() {
    let text = any_text(9, 2000).replace(
        |c: char| {
            c.is_control() && !c.is_whitespace()
                || matches!(c, '\x0b' | '\x0c' | '\u{fffe}' | '\u{ffff}')
        },
        "",
    );
    let python = |expression: &str| {
        format!(
            "import sys, ast, json, urllib.parse, xml.etree.ElementTree as x; s = sys.stdin.read(); sys.stdout.buffer.write({expression}.encode())"
        )
    };
    let node = |expression: &str| {
        format!(
            "const s = require('fs').readFileSync(0, 'utf8'); process.stdout.write({expression})"
        )
    };
    for (syntax, program, flag, script) in [
        (
            "python",
            "python3",
            "-c",
            python("ast.literal_eval(f'\"{s}\"')"),
        ),
        ("json", "python3", "-c", python("json.loads(f'\"{s}\"')")),
        ("url", "python3", "-c", python("urllib.parse.unquote(s)")),
        (
            "xml",
            "python3",
            "-c",
            python("x.fromstring(f'<a>{s}</a>').text"),
        ),
        ("js", "node", "-e", node("eval(`\"${s}\"`)")),
        ("json", "node", "-e", node("JSON.parse(`\"${s}\"`)")),
        ("url", "node", "-e", node("decodeURIComponent(s)")),
    ] {
        let escaped = run(
            &format!("convert -f utf-8 --escape {syntax} --escape-all"),
            &text,
        )
        .out;
        assert!(
            run_program(program, Path::new("."), &[flag, &script], &escaped).text() == text,
            "{syntax} in {program}"
        );
    }
}

fn lengths(flags: &str, input: &[u8]) -> Vec<u64> {
    run(&format!("split --plan --format json {flags}"), input)
        .rows()
        .iter()
        .map(|piece| piece["length"].as_u64().unwrap())
        .collect()
}

#[test]
fn split_never_cuts_its_unit() {
    assert_eq!(
        lengths("--size 17", "東".repeat(18).as_bytes()),
        [15, 15, 15, 9]
    );
    assert_eq!(lengths("--size 7", &utf16le("\u{feff}a🐄🐄b")), [4, 4, 6]);
    assert_eq!(
        lengths("--size 5 -e sjis", &encoded("ソソソ表", "sjis")),
        [4, 4]
    );
    assert_eq!(
        lengths("--size 12 --on grapheme", "ab👩‍🍳c".as_bytes()),
        [2, 12]
    );
    assert_eq!(lengths("--size 8 --on line", b"one\ntwo\nthree\n"), [8, 6]);
    assert!(
        run("split --plan --size 3 --on line", "a\nlong line\n")
            .err
            .contains("the line at offset 2 is larger than --size 3")
    );
    assert!(
        run("split --plan --size 99", encoded("日本語", "iso-2022-jp"))
            .err
            .contains("has state")
    );
}

#[test]
fn pieces_join_to_the_input_and_overwrite_nothing() {
    let input = ["é東".repeat(1500).as_bytes(), b"\xff\xe2\x82"].concat();
    let folder = Folder::with(&[("in", &input)]);
    assert_eq!(folder.run("split in --size 6").status, 0);
    let pieces: Vec<Vec<u8>> = folder.names()[1..]
        .iter()
        .map(|name| folder.read(name))
        .collect();
    assert!(
        pieces.len() > 1000
            && pieces.concat() == input
            && pieces[..1499]
                .iter()
                .all(|piece| str::from_utf8(piece).is_ok())
    );
    assert!(
        folder
            .run("split in --size 6")
            .err
            .contains("in.0000 exists already")
    );
}
