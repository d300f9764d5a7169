//! The command and the library are one engine. `src/tui/inspector/document.rs` shows the same of the inspector.

use std::ops::ControlFlow;

use mojiscope::{Engine, Input, Plan, Policy};
use serde_json::{Value, json};

use crate::run;

#[test]
fn the_command_and_the_library_agree_on_every_case() {
    let paths = std::fs::read_dir("tests/cases")
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "in")) {
        let name = path.display();
        let engine = || {
            Engine::new(
                Input::open(&path).unwrap().unpacked().unwrap(),
                Policy::default(),
            )
        };

        let mut found = Vec::new();
        let checked = engine().check(|finding| {
            found.push(json!([
                finding.offset,
                finding.length,
                finding.line,
                finding.column,
                finding.message(),
                finding.places()
            ]));
            ControlFlow::Continue(())
        });
        let command = run(&format!("check --format json {name}"), "");
        let fields = |row: &Value| {
            json!(["offset", "length", "line", "column", "message", "places"].map(|key| &row[key]))
        };
        let listed: Vec<Value> = command
            .rows()
            .iter()
            .filter(|row| row["type"] == "finding")
            .map(fields)
            .collect();
        assert_eq!(
            (found, checked.is_err()),
            (listed, command.status == 2),
            "{name}"
        );
        if checked.is_err() {
            continue;
        }

        let mut repaired = Vec::new();
        let outcome = engine().fix(&Plan::default(), &mut repaired).unwrap();
        let command = run(&format!("fix {name}"), "");
        assert_eq!(
            (repaired, outcome.remaining_errors() > 0),
            (command.out, command.status == 1),
            "{name}"
        );

        let regions = json!(engine().detect().unwrap().regions);
        assert_eq!(
            regions,
            run(&format!("detect --format json {name}"), "").rows()[0]["regions"],
            "{name}"
        );
    }
}
