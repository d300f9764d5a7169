//! Runs every command of docs/recipes.md, and compares what it prints with what the page shows.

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
    let page = std::fs::read_to_string("docs/recipes.md").unwrap();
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
            assert_eq!(
                folder
                    .shell(&format!("exec 2>&1; {command}"))
                    .text()
                    .trim_end(),
                shown.trim_end(),
                "{command}"
            );
            count += 1;
        }
    }
    assert!(count >= 10);
}
