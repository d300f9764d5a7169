//! Small inputs that stand for faults in public bug reports, and for correct text that tools wrongly changed.
//!
//! In `cases.json`, `check` must report one of `codes` (none: no error or warning), first on `line` if that is given.
//! `fix` says how `NAME.in` comes back: as `NAME.want` by `default`, or only with `all`; `unchanged`; or `any`.

use std::fs;

use serde::Deserialize;

use crate::run;

#[derive(Deserialize)]
struct Case {
    name: String,
    codes: Vec<String>,
    line: Option<u64>,
    fix: String,
}

#[test]
fn every_case_is_found_and_repaired() {
    let cases: Vec<Case> =
        serde_json::from_slice(&fs::read("tests/cases/cases.json").unwrap()).unwrap();
    assert!(cases.len() >= 58);
    for Case {
        name,
        codes,
        line,
        fix,
    } in cases
    {
        let input = fs::read(format!("tests/cases/{name}.in")).unwrap();
        let want = || fs::read(format!("tests/cases/{name}.want")).unwrap();
        let fixed = run("fix", &input).out;
        match fix.as_str() {
            "default" => assert_eq!(
                fixed.strip_prefix(b"\xef\xbb\xbf").unwrap_or(&fixed),
                want(),
                "{name}"
            ),
            "all" => assert_eq!(
                (&fixed, run("fix --all", &input).out),
                (&input, want()),
                "{name}"
            ),
            "unchanged" => assert_eq!(fixed, input, "{name}"),
            _ => {}
        }
        assert_eq!(
            run("fix", &fixed).out,
            fixed,
            "{name} is changed by a second run"
        );
        let check = run("check --format json", &input);
        let first = check
            .rows()
            .iter()
            .filter(|row| codes.iter().any(|code| row["code"] == **code))
            .filter_map(|row| row["line"].as_u64())
            .min();
        if codes.is_empty() {
            assert_eq!(check.status, 0, "{name}: {}", check.text());
        } else {
            assert!(
                first.is_some() && line.is_none_or(|line| Some(line) == first),
                "{name}: {}",
                check.text()
            );
        }
    }
}
