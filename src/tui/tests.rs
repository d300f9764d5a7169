//! Screens as text, driven by keys.

mod explaining;

use crossterm::event::{MouseButton, MouseEventKind};
use insta::assert_snapshot;
use unicode_width::UnicodeWidthStr;

use super::driver::Driver;
use super::*;
use crate::testing::invariants::assert_inert;
use crate::testing::{awkward_bytes, seeded};

#[test]
fn the_inspector_at_80_by_24() {
    for (name, keys) in [
        ("opening", ""),
        ("hex", "g } } } }"),
        ("text_and_mojibake", "] 2"),
        ("table", "] 3"),
        ("only_damaged", "d G"),
        ("sequences", "] ] ] 4"),
        ("selection", "g } v w w w"),
        ("card", "g } Enter"),
        ("findings", "f j"),
        ("readings", "] e"),
        ("all_readings", "e Tab"),
        ("repairs", "r j j Space"),
        ("as_repaired", "2 R"),
        ("typing", "] ] ] ] 2 c ü"),
        ("writing", "x W"),
        ("leaving", "x q"),
        ("going_to", ": 6 0 1"),
        ("stats", "s"),
        ("help", "?"),
    ] {
        assert_snapshot!(name, Driver::on(Subject::sample()).press(keys).screen());
    }
    assert_snapshot!(
        "wide",
        Driver::on(Subject::sample())
            .sized(160, 30)
            .press("]")
            .screen()
    );
    assert_snapshot!(
        "tiny",
        Driver::on(Subject::sample())
            .sized(30, 8)
            .press("}")
            .screen()
    );
}

#[test]
fn each_pane_of_the_playground() {
    let mut driver = Driver::of(playground::Playground::new("é🐄".as_bytes()));
    driver.press("w w");
    for (_, name) in playground::TABS {
        assert_snapshot!(
            format!("playground_{name}"),
            driver.press("j j j j j").screen()
        );
        driver.press("Tab");
    }
}

#[test]
fn the_playground_edits_a_copy_and_undoes() {
    let mut driver = Driver::inspecting("é".as_bytes());
    driver
        .press("p w l l Space")
        .shows("LATIN CAPITAL LETTER E WITH ACUTE")
        .press("d")
        .shows("truncated");
    driver
        .press("u u")
        .shows("SMALL LETTER E")
        .press("c")
        .enter("1F404")
        .shows("COW")
        .press("g")
        .shows("SMALL LETTER ETH");
    driver
        .press("G")
        .shows("COW")
        .press("x Backspace Backspace Esc")
        .shows("COW")
        .press("q")
        .shows("c3-a9");
}

#[test]
fn movement_goes_by_byte_sequence_and_grapheme() {
    let mut driver = Driver::inspecting("a👩‍🍳é\nb".as_bytes());
    for (keys, offset) in [
        ("l", 1),
        ("l", 5),
        ("L", 6),
        ("h", 1),
        ("w", 12),
        ("b", 1),
        ("G", 15),
        ("l", 15),
        ("Ctrl-o", 1),
        ("Tab j", 15),
        ("g", 0),
    ] {
        driver.press(keys).shows(&format!("offset {offset} "));
    }
}

#[test]
fn going_to_a_place_and_searching() {
    let text =
        "a line of text\n".repeat(60_000) + "le café\n" + &"more\n".repeat(60_000) + "cafe\u{301}";
    let mut driver = Driver::inspecting(text.as_bytes());
    driver
        .press(":")
        .enter("60001:7")
        .shows("E WITH ACUTE")
        .press(":")
        .enter("0x10")
        .shows("line 2, column 2");
    driver
        .press(":")
        .enter("50%")
        .shows("offset 600,007")
        .press(":")
        .enter("9GiB")
        .shows("past the end");
    driver
        .press("/")
        .enter("café")
        .shows("line 60,001, column 4")
        .press("n")
        .shows("line 120,002, column 1");
    driver
        .press("n")
        .shows("line 60,001")
        .press("N")
        .shows("line 120,002")
        .press("{")
        .shows("line 60,001, column 7");
    driver
        .press("/")
        .enter("tea")
        .shows("No match")
        .press("]")
        .shows("warning[normalization]")
        .press("]")
        .shows("No more findings");
}

#[test]
fn the_list_of_findings_holds_only_a_screenful_of_very_many() {
    let mut driver = Driver::inspecting(
        &"привет "
            .bytes()
            .chain([0xff, b'\n'])
            .collect::<Vec<_>>()
            .repeat(100_000),
    );
    driver
        .shows("100,000 errors")
        .press("f G k Enter")
        .shows("line 99,999, column 8")
        .shows("99,999 of 100,000")
        .press("f g PgDn Enter [")
        .shows("line 12,");
}

#[test]
fn the_mouse_clicks_drags_and_scrolls() {
    let mut driver = Driver::inspecting(&b"0123456789abcdef".repeat(100));
    driver
        .mouse(MouseEventKind::Down(MouseButton::Left), 17, 4)
        .shows("offset 18 ");
    driver
        .mouse(MouseEventKind::Drag(MouseButton::Left), 66, 4)
        .shows("selected 4 bytes")
        .press("y h");
    assert_eq!(driver.copied.as_deref(), Some("32 33 34 35"));
    driver
        .mouse(MouseEventKind::ScrollDown, 0, 4)
        .shows("offset 69 ")
        .mouse(MouseEventKind::Down(MouseButton::Left), 79, 8)
        .shows("offset 738 ")
        .mouse(MouseEventKind::Down(MouseButton::Left), 11, 1)
        .shows("glyph │");
}

#[test]
fn copying_in_each_form() {
    for (form, expected) in [
        ("t", "é"),
        ("h", "c3 a9"),
        ("c", "U+00E9"),
        ("j", "\\u00E9"),
        ("u", "%C3%A9"),
    ] {
        assert_eq!(
            Driver::inspecting("é".as_bytes())
                .press("y")
                .press(form)
                .copied
                .as_deref(),
            Some(expected)
        );
    }
}

#[test]
fn chosen_readings_and_repairs_are_what_is_written() {
    let folder = tempfile::tempdir().unwrap();
    let write = |driver: &mut Driver, name: &str| {
        driver
            .press("w Ctrl-u")
            .enter(folder.path().join(name).to_str().unwrap())
            .shows("Wrote");
        std::fs::read_to_string(folder.path().join(name)).unwrap()
    };
    let text = "un cafÃ©\na\u{200b}b\nc\u{200b}d\n";
    assert_eq!(
        write(Driver::inspecting(text.as_bytes()).press("r"), "default"),
        "un café\na\u{200b}b\nc\u{200b}d\n"
    );
    assert_eq!(
        write(
            Driver::inspecting(text.as_bytes()).press("r Space j a j Space"),
            "chosen"
        ),
        "un cafÃ©\nab\nc\u{200b}d\n"
    );
    let mut driver = Driver::inspecting("Íåò\n".as_bytes());
    assert_eq!(
        write(driver.shows("clean").press("e Enter r"), "doubtful"),
        "Нет\n"
    );
    driver
        .press("r w Ctrl-u")
        .enter(folder.path().join("default").to_str().unwrap())
        .shows("that file exists");
    Driver::inspecting(b"Gr\xfc\xdfe aus K\xf6ln")
        .press("e Tab j Enter")
        .shows("(chosen)")
        .press("e Enter")
        .shows("windows-1252");
}

#[test]
fn a_file_that_shrinks_or_grows_is_followed() {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    std::io::Write::write_all(&mut file, &b"line\n".repeat(300_000)).unwrap();
    let mut driver = Driver::on_file(file.path());
    driver.press("G").shows("line 300,000");
    std::io::Write::write_all(&mut file, "é\u{200b}".as_bytes()).unwrap();
    driver
        .press("G")
        .shows("line 300,001, column 2")
        .shows("1 warning");
    file.as_file().set_len(7).unwrap();
    driver.shows("7 bytes").shows("line 2, column 2");
    file.as_file().set_len(0).unwrap();
    driver.press("j Tab G").shows("no bytes");
}

#[test]
fn hard_inputs_work_in_every_view() {
    let marks = format!("e{}", "\u{301}".repeat(1_000_000));
    for bytes in [marks.as_bytes(), &b"x".repeat(3 << 20), &[0; 1 << 20]] {
        Driver::inspecting(bytes)
            .press("G k w b Tab k PgUp g j w Enter q Tab G k Tab")
            .shows("offset");
    }
}

#[test]
fn random_keys_at_random_sizes_break_nothing() {
    let names = "← → ↑ ↓ H L w b PgUp PgDn g G Tab Tab Enter Esc : Ctrl-o ] [ } { f / n N e r v y s p ? Space t x c i d u a 1 0 % 2 3 4 $ m ' F A R Ctrl-r ( ) Backspace Del";
    let names: Vec<&str> = names.split(' ').collect();
    seeded(120, |random| {
        let start = ["", "a,b\n1,2\n3,4\n5,\"", "{\"a\":1}\n{\"b\":\""][random.usize(..3)];
        let mut driver =
            Driver::inspecting(&[start.as_bytes(), &awkward_bytes(random, 200)].concat());
        for _ in 0..60 {
            match (random.u8(..12), random.u16(..100), random.u16(..30)) {
                (0, width, height) => driver.size = Size::new(width * random.u16(..3), height),
                (1, column, row) => {
                    _ = driver.mouse(MouseEventKind::Drag(MouseButton::Left), column, row)
                }
                // Accepting the name that is offered would write a file.
                _ if driver.screen().contains("Repairs")
                    || driver.size.height < 2
                    || driver.size.width < 12 =>
                {
                    _ = driver.press("j Space Esc")
                }
                _ => _ = driver.press(names[random.usize(..names.len())]),
            }
            for row in driver.screen().lines() {
                assert_inert(row);
            }
        }
    });
}

#[test]
fn columns_stay_aligned_whatever_the_script() {
    let text = "fifteen bytes..東京 👩‍🍳❤️🇩🇪 e\u{301} क्षि مرحبا שלום ｶﾞ\u{202e}\u{17d8}\n".repeat(9);
    for view in ["", "2", "2 ?"] {
        let mut driver = Driver::inspecting(text.as_bytes());
        driver.press(view).screen();
        let canvas = driver.stack.draw(driver.size, Palette::OnDark).unwrap();
        for y in 0..24 {
            let row: Vec<String> = canvas
                .row(y)
                .iter()
                .map(|cell| canvas.text_of(cell))
                .collect();
            // Each glyph is followed by exactly the empty cells that it covers.
            let covered = |x: usize| {
                row[x + 1..]
                    .iter()
                    .take_while(|cell| cell.is_empty())
                    .count()
            };
            assert!(
                (0..80)
                    .filter(|&x| !row[x].is_empty())
                    .all(|x| row[x].width() == 1 + covered(x)),
                "{}",
                canvas.text()
            );
        }
    }
}

#[test]
fn no_key_has_two_meanings() {
    keymap::assert_no_key_is_bound_twice(&[&inspector::KEYS]);
    keymap::assert_no_key_is_bound_twice(&[&keymap::BROWSE]);
    keymap::assert_no_key_is_bound_twice(&[&playground::EDITS]);
}

#[test]
fn it_opens_on_the_first_finding_if_that_is_near_the_start() {
    let after = |lines: usize| format!("\u{feff}{}M\u{fffd}ller\n", "a line\n".repeat(lines));
    Driver::inspecting(after(3).as_bytes())
        .shows("line 4, column 2")
        .shows("2 of 2");
    Driver::inspecting(after(100_000).as_bytes()).shows("line 100,001, column 2");
    Driver::inspecting(after(300_000).as_bytes()).shows("offset 0 ");
}

#[test]
fn a_preview_has_every_repair_of_its_line_and_tells_twins_apart() {
    let mixed = [
        "Müller,Größe\n".as_bytes(),
        b"K\xf6ln,Stra\xdfe\n",
        "MÃ¼ller,GrÃ¶ÃŸe,â€œZÃ¼richâ€\u{9d}\n".as_bytes(),
    ];
    Driver::inspecting(&mixed.concat())
        .press("r")
        .shows("+ Köln,Straße")
        .shows("+ Müller,Größe,“Zürich”");
    Driver::inspecting("café, crème, cafe\u{301}\n".as_bytes())
        .shows("U+0065 U+0301")
        .shows("café  U+00E9");
    Driver::inspecting("un cafÃ© crÃ¨me passâ€‹word\n".as_bytes())
        .press("r")
        .shows("+ un café crème password");
}

#[test]
fn only_plausible_readings_show_and_one_that_is_chosen_shows_at_once() {
    Driver::inspecting("Müller\n".as_bytes())
        .press("e")
        .lacks("체")
        .shows("unlikely readings")
        .press("Tab")
        .shows("M체ller");
    Driver::inspecting("Íåò\n".as_bytes())
        .press("2 e Enter")
        .shows("1 Нет")
        .shows("as repaired")
        .press("u")
        .shows("1 Íåò");
}

#[test]
fn the_docked_findings_follow_the_cursor() {
    let text: String = (1..=5000)
        .map(|number| format!("{}n{number}\u{fffd}\n", "filler ".repeat(30)))
        .collect();
    let mut driver = Driver::inspecting(text.as_bytes()).sized(160, 40);
    driver
        .shows("Findings · 5,000")
        .shows("n9\u{fffd}")
        .press(":")
        .enter("4000:")
        .shows("n3999\u{fffd}")
        .shows("n4005\u{fffd}");
    driver
        .mouse(MouseEventKind::Down(MouseButton::Left), 130, 6)
        .shows("4,002 of 5,000");
}

#[test]
fn the_border_of_the_dock_never_cuts_the_position() {
    let name = "n".repeat(70);
    let table = format!("id,{name}\n1,K\u{fffd}ln\n2,Bonn\n3,Ulm\n");
    let mut driver = Driver::inspecting(table.as_bytes()).sized(160, 40);
    let screen = driver.shows("Findings").screen();
    let rule = screen.lines().find(|line| line.contains("─ offset"));
    assert!(rule.is_some_and(|rule| rule.contains(&name)), "{screen}");
    Driver::inspecting(b"short").sized(160, 40).shows("─┴─");
}

#[test]
fn search_is_smart_about_case_takes_patterns_and_remembers() {
    let mut driver = Driver::inspecting("one\nÉCOLE\nécole\n1+1 a.c\nabc 42\n".as_bytes());
    driver
        .press("/")
        .enter("école")
        .shows("line 2,")
        .press("n")
        .shows("line 3,");
    driver.press("g /").enter("École").shows("No match");
    driver
        .press("/")
        .enter("a.c")
        .shows("line 4, column 5")
        .press("n")
        .shows("line 4, column 5");
    driver
        .press("g /")
        .enter(r"\d\d$")
        .shows("line 5, column 5")
        .shows("regular expression");
    driver
        .press("g /")
        .enter("re:^a.c")
        .shows("line 5, column 1");
    driver.press("/").enter("re:(").shows("unclosed group");
    driver
        .press("g / ↑ ↑ ↑ ↑ ↑ ↑ ↑")
        .shows("search école")
        .press("↓")
        .shows("search École");
}

#[test]
fn marks_and_the_ends_of_a_line() {
    let text = format!("one two\n{}\nthree\n", "x".repeat(700_000));
    let mut driver = Driver::inspecting(text.as_bytes());
    driver
        .press("$")
        .shows("offset 7 ")
        .press("m a l $")
        .shows("offset 700,008 ")
        .press("m 0")
        .shows("offset 8 ");
    driver
        .press("'")
        .shows("offset 700,008 ")
        .press("a")
        .shows("offset 7 ");
    driver
        .press("g i")
        .enter("zero ")
        .press("Esc ' a")
        .shows("offset 12 ");
}

#[test]
fn a_line_with_overrides_also_shows_as_an_editor_draws_it() {
    assert_snapshot!(
        Driver::inspecting("run invoice\u{202e}fdp.exe\n".as_bytes())
            .press("2")
            .screen()
    );
}
