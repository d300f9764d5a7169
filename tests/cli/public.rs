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
