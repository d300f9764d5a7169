//! Runs every command that the manual shows, and compares what it prints. A last line of `…` stands for the rest.

use crate::Folder;

#[test]
fn every_recipe_prints_what_the_page_shows() {
    run_recipes(|command| !command.starts_with("python3"));
}

#[test]
#[ignore = "needs Python with duckdb"]
fn the_repaired_folder_loads() {
    run_recipes(|_| true);
}

fn run_recipes(can_run: fn(&str) -> bool) {
    let page = [
        "README.md",
        "docs/recipes.md",
        "docs/explain.md",
        "docs/teaching.md",
    ]
    .map(|path| std::fs::read_to_string(path).unwrap())
    .concat();
    let folder = Folder::with(&[]);
    let sessions = page
        .split("```console\n")
        .skip(1)
        .map(|block| format!("\n{}", block.split("```").next().unwrap()));
    let mut count = 0;
    for session in sessions {
        for step in session.split("\n$ ").skip(1) {
            let (command, shown) = step.split_once('\n').unwrap_or((step, ""));
            if !can_run(command) {
                continue;
            }
            let run = folder.shell(&format!("exec 2>&1; {command}"));
            let printed = run.text().trim_end();
            match shown.trim_end().strip_suffix("\n…") {
                Some(start) => assert!(printed.starts_with(start), "{command}\n{printed}"),
                None => assert_eq!(printed, shown.trim_end(), "{command}"),
            }
            count += 1;
        }
    }
    assert!(count >= 10);
}
