//! Public test files, which are not part of this repository. `MOJISCOPE_DATA` names their folder.

use std::fs;

use crate::run;

fn read(name: &str) -> Vec<u8> {
    fs::read(format!(
        "{}/{name}",
        std::env::var("MOJISCOPE_DATA").unwrap()
    ))
    .unwrap()
}

#[test]
#[ignore = "needs the public test files"]
fn malformed_utf8_is_replaced_as_a_conforming_decoder_does() {
    for name in [
        "utf8tests/utf8tests.bin",
        "kuhn/UTF-8-test.txt",
        "kuhn/UTF-8-demo.txt",
    ] {
        assert_eq!(
            run("convert -f utf-8 --invalid replace", read(name)).text(),
            String::from_utf8_lossy(&read(name)),
            "{name}"
        );
    }
}

#[test]
#[ignore = "needs the public test files"]
fn no_translation_of_the_udhr_has_an_error() {
    let run = run(
        &format!(
            "check --summary --format json {}/udhr",
            std::env::var("MOJISCOPE_DATA").unwrap()
        ),
        "",
    );
    let summary = &run.rows()[0];
    assert!(summary["files"].as_u64() > Some(500));
    assert!(
        summary["counts"]
            .as_object()
            .unwrap()
            .keys()
            .all(|code| ["invisible", "normalization"].contains(&code.as_str())),
        "{summary}"
    );
}

#[test]
#[ignore = "needs the public test files"]
fn datasets_that_went_through_mac_roman_are_restored_and_nothing_is_made_up() {
    for (name, words) in [
        ("ahca_polls.csv", &["“yes"][..]),
        (
            "biopics.csv",
            &["François", "Désirée", "Joffé", "João", "RodrÃ_guez"],
        ),
        ("show-data.csv", &["Chloë", "Vélez", "Rodríguez", "Cerón"]),
        ("poll-of-pollsters-anonymous-answers-3.tsv", &["don’t"]),
        ("StarWars.csv", &["Universe?\u{a0}"]),
    ] {
        let fixed = run("fix", read(&format!("dirty/{name}")));
        for word in words {
            assert!(fixed.text().contains(word), "{name} lacks {word}");
        }
    }
}
