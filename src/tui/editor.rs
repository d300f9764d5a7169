//! The command that opens the user's editor at a place in a file.

use std::ffi::OsString;
use std::path::Path;
use std::process::Command;
use std::{env, io};

use crate::scan::Place;

pub fn command(path: &Path, place: Place) -> io::Result<Command> {
    let named = ["EDITOR", "VISUAL"]
        .into_iter()
        .filter_map(|name| env::var(name).ok())
        .find(|editor| !editor.trim().is_empty());
    let editor = named.unwrap_or(if cfg!(windows) { "notepad" } else { "vi" }.into());
    // A whole path cannot be taken for an option.
    let arguments = arguments(&editor, &std::path::absolute(path)?, place);
    let mut command;
    if cfg!(unix) {
        // As for Git, the variable is shell text. The file's name is an argument, which the shell never reads.
        command = Command::new("sh");
        command.args(["-c", &format!("{editor} \"$@\""), "sh"]);
    } else {
        let mut words = editor.split_whitespace();
        command = Command::new(words.next().unwrap_or_default());
        command.args(words);
    }
    command.args(arguments);
    Ok(command)
}

fn arguments(editor: &str, path: &Path, Place { line, column }: Place) -> Vec<OsString> {
    let program = Path::new(editor.split_whitespace().next().unwrap_or_default()).file_stem();
    let mut placed = OsString::from(path);
    placed.push(format!(":{line}:{column}"));
    match program.and_then(|name| name.to_str()) {
        Some("code" | "codium") => vec!["--goto".into(), placed],
        Some("hx" | "helix" | "subl" | "zed") => vec![placed],
        Some("notepad") => vec![path.into()],
        _ => vec![format!("+{line}").into(), path.into()],
    }
}
