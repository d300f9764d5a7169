//! `fix`: what it repairs, and what it leaves.

use crate::{Folder, encoded, run, utf16le};

fn misread(text: &str, label: &str) -> String {
    encoding_rs::Encoding::for_label(label.as_bytes())
        .unwrap()
        .decode_without_bom_handling(text.as_bytes())
        .0
        .into()
}

#[test]
fn mojibake_through_any_page_is_undone_and_named() {
    for label in [
        "windows-1252",
        "windows-1250",
        "windows-1251",
        "windows-1256",
        "ISO-8859-2",
        "macintosh",
        "KOI8-R",
        "IBM866",
        "GBK",
    ] {
        for text in ["Grüße aus Köln", "Привет, как дела", "保存设置"] {
            let run = run("fix", misread(text, label));
            assert_eq!((run.text(), run.status), (text, 0), "{label}");
        }
    }
    assert!(
        run("check", misread(&misread("für", "cp1252"), "cp1252"))
            .text()
            .ends_with("UTF-8 read as windows-1252, twice\n")
    );
}

#[test]
fn text_that_only_looks_garbled_is_kept() {
    for text in [
        "ÇOCUĞU GÜNÜ… İÇİN ÖZEL",
        "ÀÁÂÃÄÅÆÇÈÉÊËÌÍÎÏ\nàáâãäåæçèéêëìíîï\nÐÑÒÓÔÕÖ×ØÙÚÛÜÝÞß\n",
        "┌─┬─┐\n├┤\n└─┴─┘\n╔╗\n",
        "¯\\_(ツ)_/¯ ( ´◡` ) (¬‿¬) ¬´",
        "x = √π, 5×£3, ∆°",
        "a “×” sign and the Ã’s",
        "目录\n猫\n",
    ] {
        assert_eq!(run("fix", text).text(), text);
    }
}

#[test]
fn a_doubtful_chain_is_undone_on_request() {
    assert_eq!(run("fix --undo windows-1251:latin-1", "Íåò").text(), "Нет");
    assert_eq!(run("fix --undo cp1252", "MANHÃ…").text(), "MANHÅ");
}

#[test]
fn what_was_lost_is_not_invented() {
    let run = run("fix", "â€œquoted textâ€? and cafÃ©\n");
    assert_eq!((run.text(), run.status), ("“quoted textâ€? and café\n", 1));
    assert_eq!(
        crate::run("fix", b"/..\xc0\xaf..\n").out,
        b"/..\xc0\xaf..\n"
    );
}

#[test]
fn a_field_that_was_cut_short_never_swallows_the_next_record() {
    let line = |text: &str, length: usize| [&text.as_bytes()[..length], b"\n"].concat();
    let cut = [
        line("połączenie", 5),
        line("zmiany są", 9),
        line("włączona", 4),
        line("zapisane", 8),
    ]
    .concat();
    let with_a_survivor = [&cut[..], "Są dobre\n".as_bytes()].concat();
    assert_eq!(run("fix", &with_a_survivor).out, with_a_survivor);
    let at_a_limit = ["zmiany te są", "dane tu idą ", "one tak chcą"]
        .map(|text| line(text, text.find('ą').unwrap() + 1))
        .concat();
    assert_eq!(run("fix", &at_a_limit).out, at_a_limit);
}

#[test]
fn fields_and_rows_keep_their_own_encodings() {
    let input = [
        "1,Москва,".as_bytes(),
        &encoded("Grüße aus Köln\n", "cp1252"),
        "2,東京,ok\n".as_bytes(),
        &encoded("3,Düsseldorf,schön\n", "cp1252"),
    ]
    .concat();
    assert_eq!(
        run("fix", input).text(),
        "1,Москва,Grüße aus Köln\n2,東京,ok\n3,Düsseldorf,schön\n"
    );
    let input = [
        b"before\n".to_vec(),
        utf16le("\u{feff}in the middle\r\n"),
        b"after it\n".to_vec(),
    ]
    .concat();
    assert_eq!(
        run("fix", input).text(),
        "before\nin the middle\r\nafter it\n"
    );
}

#[test]
fn close_readings_are_offered_not_tossed_for() {
    let input = ["Grüße aus München und Köln\n".as_bytes(), b"parametr\xe8\n"].concat();
    let run = run("fix", &input);
    assert_eq!((run.status, &run.out), (1, &input));
    let choices: Vec<&str> = run
        .err
        .lines()
        .filter_map(|line| {
            line.trim_start()
                .strip_prefix("mojiscope ")?
                .split("   #")
                .next()
        })
        .collect();
    assert_eq!(choices.len(), 2, "{}", run.err);
    let results: Vec<String> = choices
        .iter()
        .map(|choice| crate::run(choice, &input).text().into())
        .collect();
    assert!(
        results[0] != results[1]
            && results
                .iter()
                .all(|text| text.starts_with("Grüße aus München und Köln\nparametr"))
    );
}

#[test]
fn a_declaration_follows_the_transcoding() {
    let xml =
        |label: &str| format!("<?xml version=\"1.0\" encoding=\"{label}\"?>\n<a>Привет, мир</a>\n");
    assert_eq!(
        run("fix", encoded(&xml("KOI8-R"), "koi8-r")).text(),
        xml("UTF-8")
    );
    assert_eq!(run("fix", utf16le(&xml("utf-16"))).text(), xml("utf-8"));
    assert_eq!(
        run("convert -t cp1251", xml("utf-8")).out,
        encoded(&xml("windows-1251"), "cp1251")
    );
}

#[test]
fn unrepairable_bytes_go_as_asked() {
    let input = ["привет".as_bytes(), b"\xe2\x82!"].concat();
    for (how, expected, status) in [
        ("keep", &b"\xe2\x82!"[..], 1),
        ("replace", "\u{fffd}!".as_bytes(), 1),
        ("drop", b"!", 0),
        ("escape", br"\xe2\x82!", 0),
    ] {
        let run = run(&format!("fix --invalid {how}"), &input);
        assert_eq!((&run.out[12..], run.status), (expected, status));
    }
}

#[test]
fn optional_repairs_are_made_only_on_request() {
    let input = "\u{feff}a\u{200b}b x=“y”\n";
    assert_eq!(run("fix", input).text(), input);
    assert_eq!(
        run("fix --also invisible", input).text(),
        "\u{feff}ab x=“y”\n"
    );
    assert_eq!(run("fix --all", input).text(), "ab x=\"y\"\n");
}

#[test]
fn rejects_take_whole_records() {
    let folder = Folder::with(&[(
        "in.csv",
        "id,note\n1,\"two\nlines \u{fffd}\"\n2,un cafÃ©\n3,\u{fffd}".as_bytes(),
    )]);
    let run = folder.run("fix in.csv --rejects bad.csv");
    assert_eq!(
        (run.text(), folder.read("bad.csv")),
        (
            "id,note\n2,un café\n",
            "id,note\n1,\"two\nlines \u{fffd}\"\n3,\u{fffd}".into()
        )
    );
    assert!(run.err.contains("2 records set aside in bad.csv"));
    assert_eq!(folder.run("fix in.csv --rejects ./in.csv").status, 2);
}

#[test]
fn the_preview_shows_each_changed_line() {
    let input = [b"same\n".to_vec(), encoded("Grüße aus Köln\n", "cp1252")].concat();
    assert_eq!(
        run("fix --diff", input).text(),
        "--- <stdin>\n@@ line 2 @@\n-Gr‹fc›‹df›e aus K‹f6›ln\n+Grüße aus Köln\n"
    );
}

#[test]
fn text_with_two_close_readings_is_not_dropped_as_invalid() {
    let names = encoded("1,田中\n2,佐藤\n3,鈴木\n", "euc-jp");
    let dropped = run("fix --invalid drop", &names);
    assert_eq!((&dropped.out, dropped.status), (&names, 1));
    assert!(run("detect", &names).text().contains("rule out"));
}

#[test]
fn utf16_that_was_read_as_latin1_is_named_and_kept() {
    let saved: String = utf16le("\u{feff}id,name\n1,Zoë\n")
        .into_iter()
        .map(char::from)
        .collect();
    let fixed = run("fix", &saved);
    assert_eq!((fixed.text(), fixed.status), (saved.as_str(), 1));
    assert!(
        fixed.err.contains("UTF-16LE read as windows-1252"),
        "{}",
        fixed.err
    );
}

#[test]
fn binary_data_inside_a_text_is_kept() {
    let mut random = fastrand::Rng::with_seed(5);
    let binary: Vec<u8> = std::iter::repeat_with(|| random.u8(..))
        .take(100_000)
        .collect();
    let filler = "a line of the log\n".repeat(1000);
    let with = |first: &str| {
        [
            first.as_bytes(),
            filler.as_bytes(),
            &binary,
            filler.as_bytes(),
        ]
        .concat()
    };
    assert!(run("fix", with("un cafÃ© crÃ¨me\n")).out == with("un café crème\n"));
}

#[test]
fn utf7_and_ebcdic_are_found_and_decoded_in_every_block() {
    let text = "id;Straße;Größe\n1;Am Mühlbach 4;für später\n".repeat(20_000);
    for label in ["utf-7", "cp273"] {
        let fixed = run("fix", run(&format!("convert -t {label}"), &text).out);
        assert!(
            fixed.text() == text && fixed.status == 0,
            "{label}: {}",
            fixed.err
        );
    }
    let lines = "A first line\u{85}and a second one\u{85}";
    assert_eq!(run("fix", run("convert -t cp037", lines).out).text(), lines);
}

#[test]
fn all_repairs_together_keep_the_parts_of_mojibake() {
    for text in ["x Ã\u{ad}\u{81} y\n", "a \u{9d} b\n", "IRMÃ\u{a0}DO\n"] {
        let fixed = run("fix --all", text);
        assert_eq!(fixed.text().replace('í', "Ã\u{ad}"), text);
    }
}

#[test]
fn escapes_in_data_are_read_on_request() {
    let table = "id,title\n1,Caf&amp;eacute; Zo=C3=AB\n";
    assert_eq!(run("fix --as csv", table).text(), table);
    assert_eq!(
        run("fix --as csv --also escaped", table).text(),
        "id,title\n1,Café Zoë\n"
    );
}

#[test]
fn no_other_page_makes_up_a_letter_for_a_dropped_soft_hyphen() {
    for garbled in ["JarnÃ dny a krÃ¡snÃ© lÃ©to\n", "PrvnÃ den ve Å¡kole\n"] {
        assert!(!run("fix", garbled).text().contains('à'), "{garbled}");
    }
}

#[test]
fn a_test_or_a_lesson_about_mojibake_keeps_its_examples() {
    let test = "assert mend(\"cafÃ©\") == \"café\"\n";
    let lesson = "If you see Ã© instead of é, say why. What about â€™?\n";
    let folder = Folder::with(&[
        ("t.py", test.as_bytes()),
        ("hw.md", lesson.as_bytes()),
        ("a.csv", "a,b\ncafÃ©,café\n".as_bytes()),
    ]);
    assert_eq!(folder.run("fix t.py").text(), test);
    assert_eq!(folder.run("fix hw.md").text(), lesson);
    assert_eq!(folder.run("fix a.csv").text(), "a,b\ncafé,café\n");
}

#[test]
fn thousands_of_rows_that_alternate_with_utf16_are_all_converted() {
    let words = ["Straße", "a", "nicht öffnen", "für", "Fehler beim Lesen"];
    let mut mixed = Vec::new();
    let mut expected = String::new();
    for number in 0..3000 {
        // The first rows are long enough to show the habit.
        let word = words[if number < 20 { 4 } else { number % words.len() }];
        mixed.extend(
            format!("{number} status\n")
                .bytes()
                .chain(crate::utf16le(&format!("{word}\n"))),
        );
        expected += &format!("{number} status\n{word}\n");
    }
    assert_eq!(run("fix", mixed).text(), expected);
}

#[test]
fn a_long_run_of_one_hidden_character_is_one_place() {
    let text = format!("a{}b\n", "\u{a0}".repeat(500));
    assert_eq!(
        run("check --format json", &text).findings("code length places"),
        ["invisible 1000 1"]
    );
    assert_eq!(
        run("fix --also invisible", &text).text(),
        format!("a{}b\n", " ".repeat(500))
    );
}

#[test]
fn every_garbled_apostrophe_of_many_is_repaired() {
    let line = |number: u32| format!("the GtkFileChooser{number}x’s colour of the day\n");
    let text: String = (0..300).map(line).collect();
    assert_eq!(run("fix", text.replace('’', "â€™")).text(), text);
}
