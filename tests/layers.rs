//! The folders of `src/` are layers, and so are the parts of `diagnose/`: each uses only those before it.

use std::path::Path;

const LAYERS: &str = "source unicode decode wrapper kernel model text edit format diagnose explain scan rewrite engine container layout teach tui cli";
const DIAGNOSE: &str = "code search decision encoding mojibake cause fault ignoring obstacle policy survey verdict decoded plain rules diagnosis";

/// The code of the module at `path`, without its tests, and how many folders deep in it each file lies.
fn files(path: &Path, depth: usize) -> Vec<(String, usize)> {
    if path.ends_with("tests") {
        return Vec::new();
    }
    if path.is_dir() {
        let entries = path.read_dir().unwrap().map(|entry| entry.unwrap().path());
        return entries
            .flat_map(|entry| files(&entry, depth + usize::from(!entry.ends_with("mod.rs"))))
            .collect();
    }
    if path.extension().is_some_and(|extension| extension != "rs") || path.ends_with("tests.rs") {
        return Vec::new();
    }
    let code = std::fs::read_to_string(path.with_extension("rs")).unwrap();
    vec![(
        code.split("#[cfg(test)]\nmod ").next().unwrap().into(),
        depth,
    )]
}

fn assert_ordered(folder: &str, module: &str, order: &str) {
    let parts: Vec<&str> = order.split(' ').collect();
    for (index, part) in parts.iter().enumerate() {
        for (code, depth) in files(&Path::new(folder).join(part), 1) {
            for way in [
                format!("{module}::"),
                format!(" {}", "super::".repeat(depth)),
            ] {
                for (at, _) in code.match_indices(&way) {
                    let rest = &code[at + way.len()..];
                    let name = &rest[..rest.find(|c: char| !c.is_alphanumeric()).unwrap()];
                    assert!(
                        parts[..=index].contains(&name),
                        "{folder}/{part} uses {way}{name}"
                    );
                }
            }
        }
    }
}

#[test]
fn no_import_runs_backwards() {
    assert_ordered("src", "crate", LAYERS);
    assert_ordered("src/diagnose", "crate::diagnose", DIAGNOSE);
}
