//! The lines of code that are printed, run by their own languages.

use std::io::Write;
use std::process::{Command, Stdio};

use super::*;

/// Each line in `language`, with the text that it must print. Some texts would be code if their quotes were not escaped.
fn lines_in(language: Language) -> Vec<(String, String)> {
    let hostile = [
        "'); print('é",
        "\\'); raise SystemExit #é",
        "`${é}` $& \u{202e}é\n##[error]",
        "\"é\\",
    ];
    let mut all: Vec<String> = hostile
        .iter()
        .flat_map(|text| STEPS.map(|step| step(text)))
        .collect();
    all.extend(
        [
            "xn--caf-dma.com",
            "caf%E9+cr%E8me",
            "5%u20AC",
            r"'caf\xe9 \U0001f600'",
            "caf<e9>",
            "a_x00E9_b",
            "Gr+APYA3w-e",
            r"b'\xff\xfeh\x00i\x00'",
            r"b'caf\xc3'",
            "Ïðèâåò",
            "M³ller",
            "淇濆瓨璁剧疆",
            "caf├⌐ cr├¿me",
        ]
        .map(String::from),
    );
    seeded(600, |random| all.push(wrapped(random).1));
    let line = |pasted: &String| {
        let explanation = Explanation::of(pasted.as_bytes());
        let snippet = explanation
            .snippets()
            .into_iter()
            .find(|snippet| snippet.language == language)?;
        assert_eq!(crate::unicode::safe::text(&snippet.line), snippet.line);
        assert!(!snippet.line.contains("##"));
        (!snippet.line.contains("value")).then_some((snippet.line, explanation.text()?.to_owned()))
    };
    let lines: Vec<_> = all.iter().filter_map(line).collect();
    assert!(
        2 * lines.len() > all.len(),
        "{} lines for {} texts",
        lines.len(),
        all.len()
    );
    lines
}

/// `runner` reads a JSON list of lines, and prints a list of what each printed.
fn assert_lines_print_their_texts(language: Language, program: &str, runner: [&str; 2]) {
    let (lines, texts): (Vec<String>, Vec<String>) = lines_in(language).into_iter().unzip();
    let mut child = Command::new(program)
        .args(runner)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    child
        .stdin
        .take()
        .unwrap()
        .write_all(&serde_json::to_vec(&lines).unwrap())
        .unwrap();
    let printed: Vec<String> =
        serde_json::from_slice(&child.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(printed.len(), lines.len());
    for ((line, text), printed) in lines.iter().zip(texts).zip(printed) {
        assert_eq!(printed, text, "{line}");
    }
}

#[test]
#[ignore = "needs python3"]
fn the_python_lines_print_the_text() {
    let runner = "import json, sys\nout = []\nfor line in json.load(sys.stdin.buffer): exec(line, {'print': out.append})\nprint(json.dumps(out))";
    assert_lines_print_their_texts(Language::Python, "python3", ["-c", runner]);
}

#[test]
#[ignore = "needs node"]
fn the_javascript_lines_print_the_text() {
    let runner = "const out = []; for (const line of JSON.parse(require('fs').readFileSync(0))) new Function('console', 'require', line)({log: text => out.push(text)}, require); console.log(JSON.stringify(out))";
    assert_lines_print_their_texts(Language::JavaScript, "node", ["-e", runner]);
}
